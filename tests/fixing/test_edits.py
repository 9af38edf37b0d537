"""The very text that each fix writes, and the look-alikes that it leaves."""

# ruff: noqa: E501 - each line of a table is one program

import pytest

UNSAFE = "--unsafe-fixes"
HEAD = "import keras\nfrom keras import layers, backend as K\nm = keras.Sequential([keras.Input((3,)), layers.Dense(2)])\n"
FIT = "m.compile('sgd', 'mse', metrics=['accuracy'])\nm.fit(x, y, validation_split=0.2, callbacks=[keras.callbacks.{}])"
NET = "a = keras.Input((4,))\n{}\nkeras.Model(a, layers.Dense(2)({}))"
LOSS = "import numpy as np\nm.add(layers.Softmax())\nm.compile('sgd', {})\nm.fit(np.ones((6, 3)), np.arange(6) % 2)"
HISTORY = (
    "m.compile('sgd', 'mse', metrics=['accuracy'])\nh = m.fit(x, y, validation_split=0.2).history\n"
)
GRAPHS = HISTORY + "def plot(key): print(h[key], h['val_' + key])\nplot('{}')\nplot('loss')"
FOREST = "from sklearn.ensemble import RandomForestClassifier as Forest\n"
PLOT = "def plot(h): print(h.history['{}'])\nfor name in ('accuracy', '{}'):\n    m.compile('sgd', 'mse', metrics=[name])\n    plot(m.fit(x, y))"


def short(value):
    return value[:45] if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("keras.optimizers.Adam( lr = lr ,beta_1=.5)  # lr=1", "keras.optimizers.Adam( learning_rate = lr ,beta_1=.5)  # lr=1"),
        ("é = '日本'; keras.optimizers.SGD(lr=1.); keras.optimizers.SGD(lr=2.)", "é = '日本'; keras.optimizers.SGD(learning_rate=1.); keras.optimizers.SGD(learning_rate=2.)"),
        ("def make(lr=0.1):\n    return keras.optimizers.Adam(lr=lr)", "def make(lr=0.1):\n    return keras.optimizers.Adam(learning_rate=lr)"),
        ("(m\n  .fit_generator(g, (n), 2))", "(m\n  .fit(g, steps_per_epoch=(n), epochs=2))"),
        ("m.fit_generator(g, nb_epoch=2)", "m.fit(g, epochs=2)"),
        ("print(f'{m.predict_classes(x)[0]}')", "print(f'{m.predict(x).argmax(axis=-1)[0]}')"),
        ('m.add(layers.Dense(1))\nprint(f"{m.predict_classes(x)}", "")', 'm.add(layers.Dense(1))\nprint(f"{(m.predict(x) > 0.5).astype(\'int32\')}", "")'),
        ("K.sqrt(K.mean(K.square(x)))", "keras.ops.sqrt(keras.ops.mean(keras.ops.square(x)))"),
        ("K.argmax(K.concatenate([x, y]),)", 'keras.ops.cast(keras.ops.argmax(keras.ops.concatenate([x, y], axis=-1), axis=-1,), "int64")'),
        ("K.equal(K.argmax(x), y)", "keras.ops.equal(keras.ops.argmax(x, axis=-1), y)"),
        ("K.int_shape(x + y)[1]", "tuple((x + y).shape)[1]"),
        ("keras.Input(shape=(784)); keras.Input(28 * 28)", "keras.Input(shape=(784,)); keras.Input((28 * 28,))"),
        ("from keras.layers.core import (Dense,  # one\n    Flatten as F)", "from keras.layers import (Dense,  # one\n    Flatten as F)"),
        ("from keras.utils import np_utils, plot_model", "from keras import utils as np_utils\nfrom keras.utils import plot_model"),
        ("from keras.utils import plot_model, \\\n    np_utils", "from keras import utils as np_utils\nfrom keras.utils import plot_model"),
        ("if x: from keras.preprocessing import sequence, text", "if x: from tensorflow.keras.preprocessing import text; from keras.preprocessing import sequence"),
        ("from keras.layers.core import Dense, Merge\nMerge()", "from keras.layers import Dense\nfrom keras.layers.core import Merge\nMerge()"),
        ("import keras.layers.core\nkeras.layers.core.Dense(1)", "import keras.layers\nlayers.Dense(1)"),
        ("import keras.layers.core as core", "import keras.layers as core"),
        ("from keras.optimizers import adam_v2\nadam_v2.Adam()", "from keras import optimizers as adam_v2\nadam_v2.Adam()"),
        ("from tensorflow.keras.layers.experimental import preprocessing\npreprocessing.Rescaling(2)", "from tensorflow.keras import layers as preprocessing\npreprocessing.Rescaling(2)"),
        ("from keras.backend import mean", "from tensorflow.keras.backend import mean"),
        ("keras.Sequential([\n    layers.GRU(2, batch_input_shape=s),\n])", "keras.Sequential([\n    keras.Input(batch_shape=s),\n    layers.GRU(2),\n])"),
        ("keras.Sequential([layers.GRU(2, batch_size=1, input_shape=s)])", "keras.Sequential([keras.Input(shape=s, batch_size=1), layers.GRU(2)])"),
        (FOREST + "c = Forest()\nc.predict_proba(x)\nc = m\nif x: c.predict_proba(x)", FOREST + "c = Forest()\nc.predict_proba(x)\nc = m\nif x: c.predict(x)"),
        ("for kind in (keras.optimizers.SGD, keras.optimizers.Adam): kind(lr=0.1)", "for kind in (keras.optimizers.SGD, keras.optimizers.Adam): kind(learning_rate=0.1)"),
        (HISTORY + "for key in ('loss', 'acc'): h[key]", HISTORY + "for key in ('loss', 'accuracy'): h[key]"),
        ("for layer in x:\n\tm.reset_states()  # anew", "for layer in x:\n\tfor layer_ in m.layers:\n\t\tif getattr(layer_, \"stateful\", False):\n\t\t\tlayer_.reset_state()  # anew"),
        (FIT.format("ModelCheckpoint(f'{x}/' + '{val_acc:.2f}.keras')"), None),
        (FIT.format("ModelCheckpoint('{val_acc:.2f}.keras', 'val_acc', save_best_only=True)"), FIT.format("ModelCheckpoint('{val_accuracy:.2f}.keras', 'val_accuracy', save_best_only=True)")),
        (PLOT.format("acc", "accuracy"), PLOT.format("accuracy", "accuracy")),
        ("def weighted(w):\n    def loss(a, b): return K.mean(a) * w\n    return loss\nif False: m.fit_generator(g)", "def weighted(w):\n    def loss(a, b): return keras.ops.mean(a) * w\n    return loss\nif False: m.fit(g)"),
        ("watched = 'val_acc'\n" + FIT.format("EarlyStopping(watched)"), "watched = 'val_accuracy'\n" + FIT.format("EarlyStopping(watched)")),
    ],
    ids=short,
)  # fmt: skip
def test_safe(fixed, old, new):
    assert fixed(f"{HEAD}{old}\n") == f"{HEAD}{new or old}\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("m.fit(x, workers=2, verbose=0)", "m.fit(x, verbose=0)"),
        ("m.fit(x, workers=(2), use_multiprocessing=True)", "m.fit(x)"),
        ("m.fit((x),\n      workers=2)", "m.fit((x))"),
        ("m.fit(x,\n      workers=2,\n)", "m.fit(x,\n)"),
        ("m.fit(x,  # data\n      workers=2)", "m.fit(x,  # data\n      )"),
        ("m.fit(x,\n      workers=2,  # cores\n      verbose=0)", "m.fit(x,\n      # cores\n      verbose=0)"),
        ("m.fit(x, workers=2,\n      verbose=0)", "m.fit(x,\n      verbose=0)"),
        ("keras.optimizers.SGD(decay=1e-6)", "keras.optimizers.SGD()"),
        ("keras.optimizers.legacy.SGD(0.1, decay=1e-6)", "keras.optimizers.SGD(0.1)"),
        ("import numpy as np\nm.fit(x, class_weight=np.ones(2))", "import numpy as np\nm.fit(x, class_weight=dict(enumerate(np.ones(2))))"),
        ("m.save_weights('a.weights.h5', save_format='h5')", "m.save_weights('a.weights.h5')"),
        ("m.add(layers.ReLU(name='a/b/c')); m.get_layer('a/b/c'); open('a/b')", "m.add(layers.ReLU(name='a_b_c')); m.get_layer('a_b_c'); open('a/b')"),
        ("layers.ReLU(name=x + '/relu'); open(x + '/relu')", "layers.ReLU(name=x + '_relu'); open(x + '/relu')"),
        ("layers.merge([x, y], mode='mul', concat_axis=1); layers.merge([x, y], mode='cos')", "layers.multiply([x, y]); layers.merge([x, y], mode='cos')"),
        ("from keras.layers import merge\nmerge([x, y], mode='concat', concat_axis=3)", "from keras import layers as merge\nlayers.concatenate([x, y], axis=3)"),
        ("def score(net): return net.predict_proba(x)\nscore(m)", "def score(net): return net.predict(x)\nscore(m)"),
        ("def make(kind): return kind(lr=0.1)\nmake(keras.optimizers.SGD)", "def make(kind): return kind(learning_rate=0.1)\nmake(keras.optimizers.SGD)"),
        (GRAPHS.format("acc"), GRAPHS.format("accuracy")),
        (HISTORY + "key = 'acc'\nh[key], scores[key]", HISTORY + "key = 'accuracy'\nh[key], scores[key]"),
        ("m.fit(x, epoch=2)", "m.fit(x, epochs=2)"),
        ("layers.Dense(20, 4); layers.Dense(4, 'Relu')", "layers.Dense(4); layers.Dense(4, 'relu')"),
        ("from keras.layers.core import *", "from keras.layers import *"),
        ("from keras.layers import Merge, Dense, Highway", "from keras.layers import Dense"),
        ("from keras.models import Graph\nx = 1", "x = 1"),
        ("if x:\n    K.set_session(s)  # old\n    K.set_learning_phase(0)", "if x:\n    pass  # old"),
        ("from keras.layers import CuDNNLSTM", "from keras.layers import LSTM as CuDNNLSTM"),
        ("from keras.wrappers.scikit_learn import KerasClassifier\nKerasClassifier(build, nb_epoch=9)", "from scikeras.wrappers import KerasClassifier\nKerasClassifier(build, epochs=9)"),
        ("def make(n): return keras.Input(n)\nmake(3)", "def make(n): return keras.Input((n,))\nmake(3)"),
        (FIT.format("EarlyStopping('val_accuracy', mode='min')"), FIT.format("EarlyStopping('val_accuracy', mode='max')")),
        (FIT.format("EarlyStopping('val_acuracy')"), FIT.format("EarlyStopping('val_accuracy')")),
        ("m.add(layers.Dense(1, 'softmax', name='softmax_out'))", "m.add(layers.Dense(1, 'sigmoid', name='softmax_out'))"),
        ("m.add(layers.Dense(1, activation=keras.activations.softmax))", "m.add(layers.Dense(1, activation=keras.activations.sigmoid))"),
        ("m.add(layers.Dense(1)); m.add(layers.Softmax())", 'm.add(layers.Dense(1)); m.add(layers.Activation(activation="sigmoid"))'),
        (LOSS.format("'categorical_crossentropy'"), LOSS.format("'sparse_categorical_crossentropy'")),
        (LOSS.format("keras.losses.CategoricalCrossentropy()"), LOSS.format("keras.losses.SparseCategoricalCrossentropy()")),
        (NET.format("h = layers.Dense(9)(a)", "a"), NET.format("h = layers.Dense(9)(a)", "h")),
        (NET.format("h = layers.Dense(9)(a)\nh = layers.Dense(8)(a)", "a"), NET.format("h = layers.Dense(9)(a)\nh = layers.Dense(8)(h)", "h")),
        (NET.format("h = layers.Dense(9)(a)\nlayers.Dropout(0.5)(h)", "h"), NET.format("h = layers.Dense(9)(a)\nh = layers.Dropout(0.5)(h)", "h")),
        ("m.add(layers.Dense(4))\nlayers.Dropout(0.5)\nm.add(layers.Dense(2))", "m.add(layers.Dense(4))\nm.add(layers.Dropout(0.5))\nm.add(layers.Dense(2))"),
    ],
    ids=short,
)  # fmt: skip
def test_unsafe(fixed, old, new):
    assert fixed(f"{HEAD}{old}\n") == f"{HEAD}{old}\n"
    assert fixed(f"{HEAD}{old}\n", UNSAFE) == f"{HEAD}{new}\n"


@pytest.mark.parametrize(
    "code",
    [
        "if keras.__version__ < '3':\n    keras.optimizers.SGD(lr=0.1, decay=0.1)\n    m.add(layers.Dense(1, 'softmax'))",
        "def old(): return keras.optimizers.SGD(lr=0.1)\nif keras.__version__ < '3':\n    old()\nold()",
        "try:\n    from keras.utils import np_utils\nexcept ImportError:\n    np_utils = None",
        "def make(units=1): return keras.Sequential([keras.Input((3,)), layers.Dense(units, 'softmax')])",
        "for n in (1, 5): keras.Sequential([keras.Input((3,)), layers.Dense(n, 'softmax')])",
        "act = 'softmax'\nm.add(layers.Dense(3, act))\nm.add(layers.Dense(1, act))",
        "for shape in (3, (3, 3)): keras.Input(shape)",
        "options = {'lr': 0.1}\nkeras.optimizers.SGD(**options)",
        "def make(module): return module.mean(x)\nmake(K)",
        "layers.LSTM(2, time_major=True); layers.Dense(2, weights=w)",
        "K.gradients(y, x); K.learning_phase(); K.set_learning_phase(1)",
        "K.l2_normalize(keras.Input((3,)))",
        "import tensorflow as tf\ntf.split(keras.Input((3,)), [1, 2], 1); tf.matmul(keras.Input((3,)), w, True)",
        "from keras.layers import Merge\nMerge()",
        "from keras.layers.normalization import LRN2D\nLRN2D()",
        PLOT.format("acc", "acc"),
        "o = keras.optimizers.legacy.SGD()\nm.compile(o, 'mse')\nkeras.Sequential([m]).compile(o, 'mse')",
        "m.optimizer.lr = m.optimizer.learning_rate\nprint(m.optimizer.lr)",
        "m.fit(x, workers=(1 +  # spare\n  2))",
        "a, add = keras.Input((3,)), layers.Add()\nadd([a, a])\nadd.input_shape",
        "class Net(keras.Model):\n    def fit(self, g): return self.fit_generator(g)\nNet().fit(x)",
        FOREST + "def score(c): return c.predict_proba(x)\nscore(m), score(Forest())",
        FOREST + "for name, c in {'net': m, 'forest': Forest()}.items(): c.predict_proba(x)",
        FOREST + "if x: c = Forest()\nelse: c = m\nc.predict_proba(x)",
        "import torch\nfor kind in (keras.optimizers.SGD, torch.optim.SGD): kind(lr=0.1)",
        "m.fit_generator(g, 1, 1, 0, None, None, None, None, 10)",
        LOSS.format("'categorical_crossentropy', metrics=['categorical_accuracy']"),
        "a = keras.Input((8, 1))\nh = layers.MaxPooling1D()(a)\nkeras.Model(a, layers.Dense(2)(a))",
        NET.format("h = layers.Dense(9)(a)\nh = None", "a"),
    ],
    ids=short,
)  # fmt: skip
def test_left_as_it_is(fixed, code):
    assert fixed(f"{HEAD}{code}\n", UNSAFE) == f"{HEAD}{code}\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import os\nos.environ['A'] = ''\nimport keras.backend as K\nK.sum(x)\nK.abs(x)", "import os\nos.environ['A'] = ''\nfrom keras import ops\nimport keras.backend as K\nops.sum(x)\nops.abs(x)"),
        ("import keras.backend as K\nops = K.sum(x)", "import keras\nimport keras.backend as K\nops = keras.ops.sum(x)"),
        ("def f(x):\n    from keras import backend\n    return backend.eval(x)", "def f(x):\n    import tensorflow as tf\n    from keras import backend\n    return tf.keras.backend.eval(x)"),
        ("import keras.backend as K\nK.sum(x)\nimport keras", "from keras import ops\nimport keras.backend as K\nops.sum(x)\nimport keras"),
        ("import keras.backend as K\nif y:\n    import keras\nK.sum(x)", "from keras import ops\nimport keras.backend as K\nif y:\n    import keras\nops.sum(x)"),
    ],
)  # fmt: skip
def test_an_import_is_added_where_it_runs_first_and_hides_nothing(fixed, old, new):
    assert fixed(old) == new


def test_tensorflow_is_not_brought_into_a_program_for_jax(fixed):
    code = f"import os\nos.environ['KERAS_BACKEND'] = 'jax'\n{HEAD}K.batch_dot(x, y)\n"
    assert fixed(code, UNSAFE) == code


def test_keras_1_kernels_are_mended_only_in_a_file_for_keras_1(fixed):
    layer = f"{HEAD}layers.Convolution2D(8, 3, 3)\n"
    assert fixed(layer) == layer
    new = fixed(f"{layer}m.fit(x, nb_epoch=1)\nlayers.Conv2D(8, 3, 2, padding='same')")
    assert "(8, (3, 3))" in new and "(8, 3, 2, padding" in new


def test_samples_are_counted_in_batches(fixed):
    flow = "from tensorflow.keras.preprocessing.image import ImageDataGenerator\ng = ImageDataGenerator().flow(x, y, batch_size=16)\n"
    new = fixed(f"{HEAD}{flow}m.fit_generator(g, samples_per_epoch=n + 1)\n", UNSAFE)
    assert new == f"import math\n{HEAD}{flow}m.fit(g, steps_per_epoch=math.ceil((n + 1) / 16))\n"
