"""KL607, KL608, and the kinds of KL305, KL508 and KL605 that need a model."""

import subprocess
import sys

import pytest

from tests.rules.steps.oracle import codes, fails, failure, findings, run, whole, works
from tests.support import check, lint

both = pytest.mark.parametrize("version", [2, 3])
KEYS = ("loss", "val_loss", "acc", "accuracy", "val_accuracy", "mae", "mean_absolute_error", "lr")


def agree(program, code, version):
    assert codes(program, version) == [code] * bool(failure(program, version))


@both
@pytest.mark.parametrize(
    "options",
    [
        "",
        "compile={'metrics': ['accuracy']}, validation_split=0.5",
        "compile={'metrics': ['acc', 'mae']}",
        "callbacks=[keras.callbacks.ReduceLROnPlateau('loss')]",
    ],
)
def test_history_keys(options, version):
    program = f"log = fit(stack(), 'binary_crossentropy', {options})\n".replace(
        "stack()", "stack(last=layers.Dense(1, 'sigmoid'))"
    )
    logged = run(program, version)["log"].history
    for key in (*KEYS, "learning_rate"):
        expected = ["KL607"] * (key not in logged)
        assert codes(f"{program}log.history[{key!r}]", version) == expected, key


@pytest.mark.parametrize(
    ("use", "reported"),
    [
        ("print(log.history.keys()); log.history['acc']", True),
        ("model.history.history['acc']", True),
        ("for key in ('loss', 'acc'):\n    log.history[key]", True),
        ("import pandas as pd; pd.DataFrame(log.history)[['loss', 'acc']].plot()", True),
        ("import pandas as pd; pd.DataFrame(log.history).loc[1:, ['val_loss']]", True),
        ("import pandas as pd; t = pd.DataFrame(log.history); t['acc'] = 1; t['acc']", False),
        ("if verbose():\n    log.history['acc']", True),
        ("if 'acc' in log.history:\n    log.history['acc']", False),
        ("log.history['mae' if 'mae' in log.history.keys() else 'acc']", False),
        ("if 'val_mae' in list(log.history):\n    log.history['val_loss']", False),
        ("try:\n    log.history['acc']\nexcept KeyError:\n    pass", False),
        ("log.history['acc'] = [1]; log.history['acc']", False),
        ("log.history.update(more()); log.history['acc']", False),
        ("add_scores(log); log.history['acc']", False),
        ("log.history.get('acc')", False),
        ("fit(model, callbacks=[mine()]).history['acc']", False),
        ("fit(model, compile={'metrics': [mine()]}).history['acc']", False),
    ],
)
def test_ways_to_read_a_history(use, reported):
    assert codes(f"model = stack()\nlog = fit(model)\n{use}") == ["KL607"] * reported


TWO = """
i = keras.Input((3,))
two = keras.Model(i, [layers.Dense(1, name="a")(i), layers.Dense(1, name="b")(i)])
"""
TRAINER = """
class Trainer(keras.Model):
    def train_step(self, data):
        return {"loss": 0.0}
"""


@both
@pytest.mark.parametrize(
    "program",
    [
        "fit(stack(), targets=np.arange(8) % 2, class_weight=np.array([1.0, 2.0]))",
        "fit(stack(), targets=[0.5] * 8, validation_split=0.5)",
        TWO + "fit(two, ['mse'] * 3, targets=[y, y])",
        TWO + "fit(two, ['mse'], targets=[y, y])",
        TWO + "fit(two, targets=[y, y], compile={'metrics': ['mae']})",
        TWO + "fit(two, targets=[y, y], compile={'metrics': [['mae']]})",
        TWO + "fit(two, {'a': 'mse', 'c': 'mse'}, targets=[y, y])",
        TWO + "two.compile('sgd', 'mse', metrics=['mae']); two.predict_on_batch(x)",
        TWO + "two.add(layers.Dense(1))",
        TWO + "two.get_layer('c')",
        TWO + "two.get_layer('b')",
        TRAINER + "fit(Trainer())",
        TRAINER + "fit(Trainer(), validation_data=(x, y))",
        TRAINER + "    def test_step(self, data):\n        return {}\n"
        "fit(Trainer(), validation_split=0.5)",
        "layers.Dropout(0.5)(x, True)",
        "stack()(x, False)",
        TWO + "two(x, False)",
        "stack().load('m.keras')",
        "model = stack(); model.load = print; model.load('m.keras')",
        "model = stack(); hasattr(model, 'load') and model.load('m.keras')",
        "stack(keras.Sequential([layers.Dense(2, 'relu', name='in')])).get_layer('in')",
    ],
)
def test_what_a_model_takes(program, version):
    agree(program, "KL605", version)


def test_a_name_that_keras_makes_up():
    program = "keras.backend.clear_session()\nstack(layers.Dense(2, 'relu')).get_layer({!r})"
    works(program.format("dense_1"))
    assert "No such layer" in failure(program.format("dense_7"))
    (finding,) = findings(program.format("dense_7"))
    assert "(dense, dense_1) is named 'dense_7'" in finding.message
    assert finding.severity == "warning"


def test_the_flag_that_keras_passes_to_call():
    program = """
    class Block(layers.Layer):
        def build(self, shape):
            self.drop = layers.Dropout(0.5)
        def call(self, x, training=None):
            return self.drop(x, training)
    fit(stack(Block()))
    """
    assert "write training=" in fails(program, "KL605", "positional").message


@both
@pytest.mark.parametrize(
    ("layer", "states"),
    [
        ("LSTM(4)", "h"),
        ("LSTM(4)", "[h, h]"),
        ("GRU(4)", "[h, h]"),
        ("GRU(4)", "tf.ones((2, 5, 4))"),
        ("Bidirectional(layers.LSTM(4))", "[h, h]"),
        ("Bidirectional(layers.GRU(4))", "[h, h]"),
    ],
)
def test_initial_states(layer, states, version):
    program = f"h = tf.ones((2, 4))\nlayers.{layer}(tf.ones((2, 5, 3)), initial_state={states})"
    agree(program, "KL305", version)


@pytest.mark.parametrize("first", ["keras", "tensorflow"])
def test_the_backend_is_set_too_late(first):
    source = f"import os, {first}\nos.environ['KERAS_BACKEND'] = 'jax'  # expect: KL608\n"
    check(source + "import keras")
    check(source.replace("'jax'  # expect: KL608", "'tensorflow'"))
    check(source.replace("['KERAS_BACKEND'] = 'jax'", ".setdefault('KERAS_BACKEND', 'jax')"))


ON_JAX = "import os\nos.environ['KERAS_BACKEND'] = 'jax'\n"


def test_tensorflow_in_a_model_on_jax():
    program = ON_JAX + whole("fit(stack(layers.Lambda(lambda p: tf.square(p), (3,))))")
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Tracer" in done.stderr
    assert "use keras.ops.square" in lint(program, "KL608")[0].message


@pytest.mark.parametrize(
    ("program", "reported"),
    [
        ("fit(stack(), own)", True),
        ("model = stack()\nwith tf.GradientTape():\n    model(x)", True),
        ("fit(stack(), lambda t, p: keras.ops.abs(t - p))", False),
        ("tf.data.Dataset.from_tensor_slices(x).map(layers.Lambda(lambda p: tf.abs(p)))", False),
        ("if keras.backend.backend() == 'tensorflow':\n    fit(stack(), own)", False),
    ],
)
def test_tensorflow_on_another_backend(program, reported):
    program = f"own = lambda t, p: tf.abs(t - p)\n{program}"
    assert bool(lint(ON_JAX + whole(program), "KL608")) == reported
    assert not lint(whole(program), "KL608")


@pytest.mark.parametrize(
    ("network", "pixels", "before", "saying"),
    [
        ("MobileNetV2", "raw", "i", "from 0 to 255"),
        ("MobileNetV2", "apps.resnet50.preprocess_input(raw)", "i", "after resnet50"),
        ("ResNet50", "load()", "apps.xception.preprocess_input(i)", "after xception"),
        ("ResNet50", "raw / 255", "i", "scaled down by '/ 255'"),
        ("VGG16", "apps.vgg16.preprocess_input(raw)", "apps.vgg16.preprocess_input(i)", "again"),
        ("MobileNetV2", "raw / 255", "apps.mobilenet_v2.preprocess_input(i)", "again"),
        ("MobileNetV2", "raw", "apps.mobilenet_v2.preprocess_input(i)", None),
        ("MobileNetV2", "raw", "layers.Rescaling(1 / 127.5, -1)(i)", None),
        ("MobileNetV2", "apps.xception.preprocess_input(raw)", "i", None),
        ("MobileNetV2", "raw / 255", "i", None),
        ("MobileNetV2", "load()", "i", None),
        ("ResNet50", "apps.vgg16.preprocess_input(raw)", "i", None),
        ("ResNet50", "raw", "i - 120.0", None),
        ("EfficientNetB0", "raw", "apps.efficientnet.preprocess_input(i)", None),
    ],
)
def test_pixels_for_pretrained_weights(network, pixels, before, saying):
    program = f"""
    apps, i = keras.applications, keras.Input((32, 32, 3))
    raw = keras.datasets.cifar10.load_data()[0][0]
    base = apps.{network}(include_top=False, input_shape=(32, 32, 3), weights="imagenet")
    keras.Model(i, base({before})).predict({pixels})
    """
    messages = [finding.message for finding in findings(program)]
    assert len(messages) == bool(saying)
    assert all(saying in message for message in messages)
    if saying != "again":
        assert codes(program.replace('"imagenet"', "None")) == []
