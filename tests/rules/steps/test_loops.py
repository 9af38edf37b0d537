"""KL111, KL211, KL307 and KL512 to KL515."""

import numpy as np
import pytest

from kerlint.model.target import Target
from tests.rules.steps.oracle import codes, fails, findings, run, whole, works
from tests.support import lint

both = pytest.mark.parametrize("version", [2, 3])


@pytest.mark.parametrize(
    "choice",
    [
        "np.argmax(p, axis=1)",
        "p.argmax(-1)",
        "(p > 0).argmax(axis=1)",
        "tf.argmax(model(x), 1)",
        "keras.ops.argmax(p, axis=-1)",
        "[np.argmax(row) for row in p]",
        "np.argmax(p[3])",
        "np.argmax(model(x[:1]))",
    ],
)
def test_argmax_on_one_unit(choice):
    program = f"model = stack()\np = model.predict_on_batch(x)\nchosen = {choice}"
    assert not np.any(run(program)["chosen"])
    assert codes(program) == ["KL111"]
    assert codes(program.replace("stack()", "stack(last=layers.Dense(2))")) == []
    assert codes(program.replace("stack()", "stack(last=layers.Dense(width()))")) == []


@pytest.mark.parametrize(
    "choice",
    [
        "np.argmax(p)",
        "p.argmax(axis=0)",
        "tf.argmax(p)",
        "np.argmax(np.hstack([1 - p, p]), 1)",
        "np.argmax(y, 1)",
        "p.argmax(1) if p.shape[1] > 1 else p > 0",
        "p.argmax(1) if several() else p > 0",
    ],
)
def test_argmax_that_chooses(choice):
    assert codes(f"p = stack().predict(x)\nchosen = {choice}") == []


def test_argmax_in_a_metric():
    assert codes("fit(stack(), compile={'metrics': [lambda t, p: tf.argmax(p, -1)]})") == ["KL111"]


GAIN = """
class Gain(layers.Layer):
    def {}(self{}):
        self.gain = {}
    def call(self, x):
        {}
        return x * self.gain
model = stack(Gain())
"""


@both
@pytest.mark.parametrize(
    "variable", ["tf.Variable(1.0)", "tf.Variable(tf.ones(3), trainable=True)"]
)
def test_a_variable_of_tensorflow(variable, version):
    program = GAIN.format("build", ", shape", variable, "pass")
    model = run(program, version)["model"]
    assert codes(program, version) == ["KL211"] * (len(model.weights) == 2)


@pytest.mark.parametrize(
    ("variable", "step"),
    [
        ("tf.Variable(1.0, trainable=False)", "pass"),
        ("tf.Variable(1.0, False)", "pass"),
        ("tf.Variable(1.0, **options)", "pass"),
        ("keras.Variable(1.0)", "pass"),
        ("self.add_weight(shape=())", "pass"),
        ("tf.Variable(0.0)", "self.gain.assign_add(0.1)"),
    ],
)
def test_variables_that_are_as_meant(variable, step):
    assert codes(GAIN.format("build", ", shape", variable, step)) == []


MIXED = "keras.mixed_precision.set_global_policy('mixed_float16')\nt = tf.constant(y)\n"
IN_LAYER = "class Own(layers.Layer):\n    def call(self, p):\n        return {}\nstack(Own())(x)"
IN_TAPE = "m = stack()\nwith tf.GradientTape():\n    p = m(x)\n    {}"


@pytest.mark.parametrize(
    "program",
    [
        "t - stack()(x)",
        "tf.math.squared_difference(stack()(x), t)",
        IN_TAPE.format("tf.square(p) * t"),
        IN_TAPE.format("tf.concat([p, t], 1)"),
        IN_TAPE.format("tf.cast(y, tf.float32) - p"),
        IN_LAYER.format("p + tf.random.normal((3,))"),
        "class Own(layers.Layer):\n    def call(self, pair):\n"
        "        return pair[1] * tf.random.normal((1,))\n"
        "i = keras.Input((3,)); Own()([layers.Dense(1)(i), layers.Dense(1)(i)])",
        IN_LAYER.format("p * tf.cast(p > 0, tf.float32)"),
    ],
)
def test_half_meets_full(program):
    fails(MIXED + program, "KL307", "float")


def test_keras_2_gives_a_loss_the_half_precision_predictions():
    program = MIXED + "fit(stack(), lambda t, p: tf.cast(t, tf.float32) * p)"
    fails(program, "KL307", "float", 2)
    works(program)


@pytest.mark.parametrize(
    "program",
    [
        "y - stack()(x) * 2.0",
        "t - stack(last=layers.Dense(1, dtype='float32'))(x)",
        "t - stack().predict(x, verbose=0)",
        "m = stack(); m(x) * y - m(x)",
        IN_TAPE.format("t - tf.cast(p, 'float32')"),
        IN_TAPE.format("tf.cast(t, p.dtype) - p"),
        IN_TAPE.format("keras.ops.subtract(t, p), keras.losses.Huber()(t, p), y * p - p"),
        IN_LAYER.format("p * tf.cast(p > 0, p.dtype) + tf.ones_like(p)"),
        IN_LAYER.format("p + tf.random.normal((3,), dtype=self.compute_dtype)"),
        "fit(stack(), lambda t, p: tf.square(t - p) * tf.constant(2.0))",
        "i = keras.Input((3,)); keras.Model(i, layers.Dense(3)(i) + i)",
    ],
)
def test_precisions_that_agree(program):
    works(MIXED + program)


@pytest.mark.parametrize(
    "program",
    [
        "fit(model, epochs=2, initial_epoch=2)",
        "fit(model, initial_epoch=1)",
        "fit(model, epochs=3, initial_epoch=2)",
        "model.trainable = False\nfit(model)",
        "for layer in model.layers:\n    layer.trainable = False\nfit(model)",
        "model.layers[0].trainable = False\nfit(model)",
        "log = fit(stack(), epochs=3)\nfit(model, epochs=2, initial_epoch=log.epoch[-1])",
        "log = fit(stack(), epochs=2)\nfit(model, epochs=2, initial_epoch=log.epoch[-1])",
    ],
)
def test_nothing_is_trained(program):
    program = f"model = stack(layers.Dense(2, 'tanh'))\nbefore = model.get_weights()[-1]\n{program}"
    names = run(program)
    same = np.array_equal(names["before"], names["model"].get_weights()[-1])
    assert codes(program) == ["KL512"] * same


NET = """
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.norm, self.head = layers.BatchNormalization(), layers.Dense(1)
    def call(self, x{}):
        return self.head(self.norm(x{}))
model = Net(); norm = model.norm
"""
PLAIN = "norm = layers.BatchNormalization()\nmodel = stack(norm)\n"
STEP = "with tf.GradientTape() as tape:\n    loss = {}\nupdate(tape, loss, model.trainable_weights)"


@both
@pytest.mark.parametrize(
    ("model", "call"),
    [
        (PLAIN, "model(x)"),
        (PLAIN, "model(x, training=True)"),
        (NET.format("", ""), "model(x)"),
        (NET.format(", training=None", ", training=training"), "model(x)"),
        (NET.format(", training=False", ", training=training"), "model(x, training=True)"),
        (NET.format(", training=True", ", training=training"), "model(x)"),
        (NET.format("", ", training=True"), "model(x)"),
    ],
)
def test_the_training_flag(model, call, version):
    program = model + STEP.format(call)
    idle = not np.any(run(program, version)["norm"].moving_mean)
    assert codes(program, version) == ["KL513"] * idle


@pytest.mark.parametrize(
    "program",
    [
        PLAIN + STEP.format("model(x, training=False)"),
        PLAIN + STEP.format("model(x, **options)"),
        PLAIN + STEP.format("model(x, training=True) - model(x)"),
        PLAIN + "norm.trainable = False\n" + STEP.format("model(x)"),
        PLAIN + "critic, model = model, stack()\n" + STEP.format("critic(model(x) * x)"),
        PLAIN + "with tf.GradientTape() as tape:\n    p = model(x)\nupdate(tape, p, [image])",
        "model = stack(layers.Dropout(0.0))\n" + STEP.format("model(x)"),
    ],
)
def test_inference_that_is_meant(program):
    assert codes(program) == []


ADAM = "adam, a, b = keras.optimizers.Adam(), stack(layers.Dense(2, 'tanh')), stack()\n"
TAPE = "with tf.GradientTape(persistent=True) as tape:\n    loss = a(x) + b(x)\n"
EACH = "for m in (a, b):\n    update(tape, loss, m.trainable_weights, adam)\n"


@both
@pytest.mark.parametrize(
    "program",
    [
        TAPE + EACH,
        "fit(a, optimizer=adam); fit(b, optimizer=adam)",
        "for m in (a, b):\n    m.compile(adam, 'mse', run_eagerly=True)\n"
        "    m.train_on_batch(x, y)",
        "from sklearn.model_selection import KFold\n"
        "for rows in KFold(2).split(x):\n    fit(stack(), optimizer=adam)",
        "a.layers[0].trainable = False; fit(a, optimizer=adam)\n"
        "a.layers[0].trainable = True; fit(a, optimizer=adam)",
    ],
)
def test_an_optimizer_is_reused(program, version):
    fails(ADAM + program, "KL514", "variable", version)


@pytest.mark.parametrize(
    "program",
    [
        "adam.build(a.trainable_weights + b.trainable_weights)\n" + TAPE + EACH,
        "adam.build([*a.trainable_weights, *b.trainable_weights])\n" + TAPE + EACH,
        "fit(a, optimizer=adam); a.layers[0].trainable = False; fit(a, optimizer=adam)",
        "m = None\nfor n in range(300):\n    if m is None:\n"
        "        m = stack(); fit(m, optimizer=adam)",
        "a.compile(adam, 'mse'); fit(b, optimizer=adam)",
        "if np.random.rand() < 2:\n    fit(a, optimizer=adam)\nelse:\n    fit(b, optimizer=adam)",
        # On TensorFlow, Keras 3 ignores this assignment, since the model's own flag is True.
        "a.layers[0].trainable = False; fit(a, optimizer=adam)\n"
        "a.trainable = True; fit(a, optimizer=adam)",
    ],
)
def test_an_optimizer_that_serves(program):
    works(ADAM + program)


def test_older_optimizers_take_any_weights():
    program = ADAM + TAPE + EACH
    works(program.replace("optimizers.Adam", "optimizers.legacy.Adam"), 2)
    assert lint(whole(program), "KL514", Target(2)) == []


@pytest.mark.parametrize(
    ("masking", "filler"),
    [
        ("layers.Embedding(9, 2, mask_zero=True)", 8),
        ("layers.Embedding(9, 2, mask_zero=True)", 0),
        ("layers.Masking(-1.0)", 0),
        ("layers.Masking()", -1),
        ("layers.Masking(-1.0)", -1),
    ],
)
def test_padding(masking, filler):
    rows = [[1, 2], [3]] if "Embedding" in masking else [[[1], [2]], [[3]]]
    program = f"""
    model = keras.Sequential([{masking}, layers.GlobalAveragePooling1D()])
    def mean(length):
        return model(keras.utils.pad_sequences({rows}, length, "float32", value={filler}))
    short, long = mean(3), mean(9)
    """
    names = run(program)
    assert codes(program) == ["KL515"] * (not np.allclose(names["short"], names["long"]))


def test_padding_is_followed_until_it_is_changed():
    program = """
    from sklearn.model_selection import train_test_split
    ids = keras.utils.pad_sequences(load(), 9, value=-1)
    train, test = train_test_split({})
    keras.Sequential([layers.Embedding(9, 2, mask_zero=True), layers.GRU(1)]).predict(train)
    """
    assert "padded with -1" in findings(program.format("ids"))[0].message
    for mapped in ("ids + 1", "np.where(ids < 0, 0, ids)", "np.maximum(ids, 0)", "table[ids]"):
        assert codes(program.format(mapped)) == [], mapped


@pytest.mark.parametrize("filler", [0, 8])
@pytest.mark.parametrize(
    "padded",
    [
        "np.pad(np.ones((2, 2), 'int32'), ((0, 0), (0, length)), constant_values={})",
        "tf.data.Dataset.from_tensors(np.ones(2, 'int32')).padded_batch(1, [length], {})",
    ],
)
def test_other_ways_to_pad(padded, filler):
    program = f"""
    embedding = layers.Embedding(9, 2, mask_zero=True)
    model = keras.Sequential([embedding, layers.GlobalAveragePooling1D()])
    model.compile(run_eagerly=True)
    short, long = (model.predict({padded.format(filler)}, verbose=0) for length in (3, 9))
    """
    names = run(program)
    assert codes(program) == ["KL515"] * (not np.allclose(names["short"], names["long"]))


TWO = "two = range(len(np.unique(y > 0.5)))  # of a length that kerlint does not know\n"


@pytest.mark.parametrize(
    "program",
    [
        "a, b = [keras.optimizers.SGD() for _ in two]\nfit(stack(), optimizer=a)\n"
        "fit(stack(), optimizer=b)",
        "models = [stack() for _ in two]\nmodels[0].trainable = False\nfit(models[1])",
        "hidden = [layers.Dense(8, 'relu') for _ in two]\nhidden[1](hidden[0](keras.Input((3,))))",
    ],
)
def test_the_items_of_a_list_of_unknown_length_are_not_one_object(program):
    works("y[:2, 0] = 0, 1\n" + TWO + program)


def test_an_optimizer_may_serve_either_of_two_models():
    works("""
        shared = keras.optimizers.SGD()
        if y.sum() > 4:
            fit(stack(), optimizer=shared)
        if y.sum() <= 4:
            fit(stack(), optimizer=shared)
    """)
