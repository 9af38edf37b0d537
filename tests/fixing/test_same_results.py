"""Each safe fix keeps the meaning: old code on Keras 2 and new code on Keras 3 compute the same.

The last Keras 2 had itself dropped some spellings. For those, a row gives its words for the same
thing, as the compatibility code of Keras 2.2 translated them.
"""

# ruff: noqa: E501 - each line of a table is one program

import re

import numpy as np
import pytest
import tf_keras

from kerlint.rules.api import ops, tables
from kerlint.rules.api.successors import NEW_MEANING, RENAMED, SYNONYMS
from tests.rules.api.test_ops import ARGUMENTS, IDS, X

pytestmark = pytest.mark.filterwarnings("ignore")

PREAMBLE = """\
import numpy as np
import tensorflow as tf
import keras
from keras import backend as K
from keras import layers, optimizers
x = np.linspace(-1, 1, 24, dtype="float32").reshape(8, 3)
y = (x[:, :1] > 0).astype("float32")
def settled(model):
    model.set_weights([np.cos(np.arange(w.size) * 2.0).reshape(w.shape) ** 2 - 0.3 for w in model.get_weights()])
    return model
def net(units=1, activation="sigmoid"):
    return settled(keras.Sequential([keras.Input((3,)), layers.Dense(units, activation)]))
def compiled(optimizer="sgd", metrics=None):
    model = net()
    model.compile(optimizer, "binary_crossentropy", metrics=metrics, run_eagerly=True)
    return model
def trained(model, **options):
    model.fit(x, y, shuffle=False, verbose=0, **options)
    return model.get_weights()[0]
def batches():
    while True:
        yield x[:4], y[:4]
        yield x[4:], y[4:]
"""
LEGACY = {"optimizers.": "optimizers.legacy."}  # the optimizers that heed `lr`
CLASSES = "(lambda p: p.argmax(-1) if p.shape[-1] > 1 else (p > 0.5).astype('int32'))(m.predict(x, verbose=0))"
BY_PREDICT = {"m.predict_classes(x, verbose=0)": CLASSES}
STATEFUL = "m = keras.Sequential()\nm.add({})\nsettled(m)\nseq = x.reshape(2, 4, 3)\nm(seq)\n{}\nresult = m(seq)"
IMAGES = "x.reshape(1, 4, 6, 1)"
STOP = "stop = keras.callbacks.EarlyStopping({})\ntrained(compiled(metrics=[{}]), epochs=2, validation_data=(x, y), callbacks=[stop])\nresult = stop.best"


def on_keras_2(source):
    source = source.replace("import keras\n", "import tf_keras as keras\n")
    source = re.sub(r"from (tensorflow\.)?keras", "from tf_keras", source)
    return source.replace("tf.keras", "keras")


def result_of(source, **names):
    exec(source, names)
    return names["result"]


@pytest.fixture
def compare(fixed):
    def check(code, last_keras_2={}, **names):  # noqa: B006
        new = fixed(f"{PREAMBLE}{code}\n", "--select", "KL502,KL6")
        assert not new.endswith(f"{code}\n")
        for old, later in last_keras_2.items():
            assert old in code
            code = code.replace(old, later)
        expected, found = result_of(on_keras_2(PREAMBLE + code), **names), result_of(new, **names)
        pairs = (
            zip(found, expected, strict=True) if isinstance(found, list) else [(found, expected)]
        )
        for index, (one, other) in enumerate(pairs):
            assert np.shape(one) == np.shape(other), (index, new)
            np.testing.assert_allclose(one, other, 1e-4, 1e-6, err_msg=f"{index} of\n{new}")
        return new

    return check


@pytest.mark.parametrize(
    ("code", "last_keras_2"),
    [
        ("result = trained(compiled(optimizers.SGD(lr=0.5, momentum=0.9)), epochs=2)", LEGACY),
        ("result = trained(compiled(optimizers.Adam(lr=0.1)), epochs=2)", LEGACY),
        ("result = trained(compiled(optimizers.Adam(0.1, epsilon=None)), epochs=2)", LEGACY),
        ("result = trained(compiled(optimizers.legacy.SGD(0.5)))", {}),
        ("layer = net(2).layers[0]\nresult = [layer.input_shape == (None, 3), layer.output_shape == (None, 2)]", {}),
        ("a = keras.Input((3,))\nresult = [a.get_shape().as_list() == [None, 3], a._keras_shape[1]]", {"_keras_shape": "shape"}),
        ("m = compiled()\nresult = m.fit(x, y, validation_data=batches(), validation_steps=eval('3') / 2, verbose=0).history['val_loss']", {}),
        ("result = trained(compiled(optimizers.experimental.SGD(0.5)))", {}),
        ("result = trained(compiled(optimizers.SGD(1)))", {}),
        ("m = compiled()\nm.fit(x, y, nb_epoch=3, shuffle=False, verbose=0)\nresult = m(x)", {"nb_epoch": "epochs"}),
        ("m = compiled()\nm.fit_generator(batches(), 3, 2, 0)\nresult = m(x)", {}),
        ("m = compiled()\nm.fit_generator(generator=batches(), steps_per_epoch=3, verbose=0)\nresult = m(x)", {}),
        ("m = compiled()\nm.fit(batches(), steps_per_epoch=8 / 3, verbose=0)\nresult = m(x)", {}),
        ("result = compiled().evaluate_generator(batches(), 1)", {}),
        ("result = net().predict_generator(batches(), 3)", {}),
        ("result = net().predict_proba(x, verbose=0)", {"_proba": ""}),
        ("m = net(1)\nresult = m.predict_classes(x, verbose=0)", BY_PREDICT),
        ("m = net(3)\nresult = m.predict_classes(x, verbose=0)", BY_PREDICT),
        ("def classes(m): return m.predict_classes(x, verbose=0)\nresult = [classes(net(1)), classes(net(3))]", BY_PREDICT),
        ("m = net()\nm.compile('sgd', 'mse', metrics='mae')\nresult = m.evaluate(x, y, verbose=0)", {}),
        ("m = net()\nm.compile('sgd', 'mse', ['mae'])\nresult = m.evaluate(x, y, verbose=0)", {}),
        ("m = net(2)\nm.compile('sgd', 'cosine_proximity')\nresult = m.evaluate(x, x[:, :2], verbose=0)", {"proximity": "similarity"}),
        ("m = compiled()\nK.set_value(m.optimizer.lr, K.get_value(m.optimizer.lr) * 9)\nresult = trained(m)", {}),
        ("m = compiled()\ntf.keras.backend.set_value(m.optimizer.learning_rate, 0.7)\nresult = trained(m)", {}),
        ("class Boost(keras.callbacks.Callback):\n    def on_epoch_end(self, epoch, logs):\n        self.model.optimizer.lr = 0.9\nresult = trained(compiled(), epochs=2, callbacks=[Boost()])", {}),
        ("a = keras.Input((3,))\nm = settled(keras.Model(a, [layers.Dense(1, name='p')(a), layers.Dense(1, name='q')(a)]))\nm.compile('sgd', 'mse', metrics=['mae'])\nlogs = m.evaluate(x, [y, y], verbose=0, return_dict=True)\nresult = [logs['p_mae'], logs['q_mae']]", {}),
        ("class Gate(layers.Layer):\n    def call(self, t, training, scale):\n        return t * scale if training else t\nresult = Gate()(tf.constant(x), True, 3.0)", {}),
        ("mean = keras.metrics.Mean()\nmean(3.0)\nmean.reset_states()\nresult = mean(5.0)", {}),
        (STATEFUL.format("layers.GRU(2, batch_input_shape=(2, 4, 3), stateful=True)", ""), {}),
        (STATEFUL.format("layers.GRU(2, input_shape=(4, 3), batch_size=2, stateful=True)", "m.reset_states()"), {}),
        (STATEFUL.format("layers.SimpleRNN(2, input_length=4, input_dim=3)", ""), {}),
        ("result = keras.Input(shape=(7)).shape[1:]", {}),
        ("result = layers.Dense(9 / 2)(x).shape[1]", {}),
        ("a = keras.Input((3,))\nresult = settled(keras.Model(input=a, output=layers.Dense(2)(a)))(x)", {"put=": "puts="}),
        (f"result = layers.MaxPool2D(3, padding='SAME')({IMAGES})", {}),
        (f"result = layers.Convolution2D(2, 3, 3, init='ones', border_mode='same')({IMAGES})", {"3, 3, init": "(3, 3), kernel_initializer", "border_mode": "padding"}),
        (f"result = layers.Conv2D(2, nb_row=2, nb_col=3, init='ones', dim_ordering='tf')({IMAGES})", {"nb_row=2, nb_col=3, init": "(2, 3), kernel_initializer", ", dim_ordering='tf'": ""}),
        ("result = keras.activations.relu(x, alpha=0.2)", {}),
        ("result = keras.regularizers.l2(l=0.3)(x)", {}),
        ("rows = keras.utils.to_categorical([0, 2], dtype='uint8')\nresult = [rows, rows.itemsize]", {}),
        ("class Scale(layers.Layer):\n    def build(self, shape):\n        self.w = self.add_weight('w', (3,), initializer='ones')\n    def call(self, t):\n        return t * self.w\nresult = Scale()(x)", {}),
        ("from keras.utils import np_utils\nresult = np_utils.to_categorical([0, 2])", {"keras.utils import": "keras.src.utils import"}),
        ("from keras.layers.core import Dense\nresult = Dense(2, kernel_initializer='ones')(x)", {"keras.layers.core": "keras.src.layers.core"}),
        ("from keras.optimizers import sgd\nresult = trained(compiled(sgd(0.5)))", {"import sgd": "import SGD as sgd"}),
        ("from keras.preprocessing.text import Tokenizer\nt = Tokenizer()\nt.fit_on_texts(['a b b'])\nresult = t.texts_to_sequences(['a b'])", {}),
        ("from keras.preprocessing import image\nresult = next(image.ImageDataGenerator(rescale=2).flow(x.reshape(1, 4, 6, 1)))", {}),
        ("result = layers.experimental.preprocessing.Rescaling(2.0, 1.0)(x)", {}),
        ("result = [keras.losses.mse(x, -x), tf.keras.losses.mean_absolute_error(x, -x)]", {}),
        ("result = [K.sqrt(tf.constant(x)), K.concatenate([tf.constant(x)] * 2), K.argmax(x), K.expand_dims(x), K.gather(x, [1])]", {}),
        ("def step(t): return [K.tile(t, K.stack([1, K.shape(t)[0]])), K.concatenate([K.shape(t)[:-1], [1]]), K.argmax(t) + tf.argmax(t, 1), K.random_uniform([2], 3, 4, 'int32')]\nresult = tf.function(step, [tf.TensorSpec((None, 3))], autograph=False)(x)", {}),
        ("result = [K.clip(x, min_value=0, max_value=0.5), K.clip(x, 0, None), K.relu(x, alpha=0.1, max_value=0.5), K.reshape(x, shape=(4, 6))]", {}),
        ("result = [K.dtype(net().weights[0]) == 'float32', K.dtype(keras.Input((1,), dtype='int8')) == 'int8']", {}),
        ("K.set_image_dim_ordering('th')\nresult = K.image_dim_ordering() == 'th'\nK.set_image_data_format('channels_last')", {"dim_ordering('th')": "data_format('channels_first')", "dim_ordering() == 'th'": "data_format() == 'channels_first'"}),
        ("a = keras.Input((3,))\nresult = keras.Model(a, [tf.reduce_mean(input_tensor=a, axis=1, name='m'), tf.concat([a, a], 1), tf.argmax(a), tf.gather(a, [1]), tf.nn.gelu(a), tf.clip_by_value(a, clip_value_min=0, clip_value_max=0.5), tf.transpose(a, perm=[1, 0]), tf.one_hot(tf.cast(a, tf.int32), depth=2), tf.keras.backend.expand_dims(a)])(x)", {}),
        ("h = compiled(metrics=['accuracy']).fit(x, y, validation_data=(x, y), verbose=0).history\nresult = h['acc'] + h['val_acc']", {"acc']": "accuracy']"}),
        ("h = compiled().fit(x, y, verbose=0, callbacks=[keras.callbacks.LearningRateScheduler(lambda n: 0.3)])\nresult = h.history['lr']", {}),
        (STOP.format("'val_acc'", "'accuracy'"), {"val_acc": "val_accuracy"}),  # logged as val_acc up to 2.2
        ("def gap(a, b): return b * 0 + 1 - tf.abs(a - b)\ndef my_acc(a, b): return gap(a, b)\n" + STOP.format("'val_my_acc'", "my_acc"), {}),
    ],
    ids=lambda value: value[-50:] if isinstance(value, str) else "",
)  # fmt: skip
def test_program(compare, code, last_keras_2):
    compare(code, last_keras_2)


MORE_ARGUMENTS = {
    "arange": (4,),
    "batch_dot": (X, X),
    "constant": ([1, 2],),
    "cast_to_floatx": ([1, 2],),
    "ctc_batch_cost": (IDS[:, None], X[:, None], [[1], [1]], [[1], [1]]),
    "in_top_k": (X, IDS, 1),
    "repeat": (X, 2),
    "reverse": (X, 1),
    "switch": (X > 0.25, X, -X),
    "truncated_normal": ((2,), 3.0, 0.0),
    "batch_get_value": ([X],),
}


def test_every_function_of_the_old_backend(compare):
    names = sorted({*ops.SUCCESSORS["keras.backend"], *ops.KEPT_BY_TENSORFLOW} - {"zeros", "ones"})
    given = {name: (ARGUMENTS | MORE_ARGUMENTS).get(name, (X,)) for name in names}
    calls = [
        f"K.{name}({', '.join(f'given[{name!r}][{n}]' for n in range(len(given[name])))})"
        for name in names
        if hasattr(tf_keras.backend, name)
    ]
    assert len(calls) > 70
    assert "K." not in compare(f"result = [{', '.join(calls)}]", given=given)


def test_a_renamed_keyword_is_taken_by_the_last_keras_2_under_its_new_name():
    """So it means in Keras 3 what it meant there, like any argument that needs no fix."""
    modules = ("layers", "optimizers", "regularizers", "utils")
    paths = [f"keras.{m}.{name}" for m in modules for name in dir(getattr(tf_keras, m))]
    taken = {key for p in [*paths, "keras.Model.fit"] for key in tables.keywords2(p) or ()}
    new_names = {new for old in RENAMED.keys() - NEW_MEANING.keys() for new in RENAMED[old]}
    assert new_names - taken <= {"inputs", "outputs", "l1", "l2", "crop_to_aspect_ratio"}


def test_synonyms_are_one_object_in_keras_2():
    compared = 0
    for name, others in SYNONYMS.items():
        for module in (tf_keras.losses, tf_keras.src.constraints):
            for other in (
                each for each in others if hasattr(module, name) and hasattr(module, each)
            ):
                assert getattr(module, name) is getattr(module, other)
                compared += 1
    assert compared > 30
