"""KL210, and the shapes inside a loss of the user's own."""

import numpy as np
import pytest

from tests.rules.steps.oracle import codes, fails, findings, run, works

NONE = "No gradients provided"
MSE = "tf.reduce_mean(tf.square(y - {}))"


def loop(inside, before="", after="", weights="model.trainable_variables"):
    return (
        f"model = stack(layers.Dense(2, 'tanh'))\nfor _ in range(2):\n    {before or 'pass'}\n"
        f"    with tf.GradientTape() as tape:\n        {inside}\n    {after or 'pass'}\n"
        f"    update(tape, loss, {weights})\n"
    )


CUT = [
    (loop(f"loss = {MSE.format('p')}", before="p = model(x)"), "inside the GradientTape"),
    (loop("loss = keras.losses.Huber()(y, p)", before="p = model(x)"), "inside the"),
    (loop("p = model(x)", after=f"loss = {MSE.format('p')}"), "inside the GradientTape"),
    (loop("p = model(x)", after="loss = keras.losses.Huber()(y, p)"), "inside the"),
    (loop(f"loss = {MSE.format('model.predict(x, verbose=0)')}"), "inside the GradientTape"),
    (loop(f"loss = {MSE.format('model(x).numpy()')}"), "through numpy"),
    (loop("loss = tf.constant(np.mean(np.abs(model(x) - y)))"), "through numpy"),
    (loop("loss = tf.constant(float(tf.reduce_mean(model(x))))"), "through numpy"),
    (loop(f"loss = {MSE.format('tf.round(model(x))')}"), "through round"),
    (loop("loss = keras.losses.huber(y, tf.cast(model(x) > 0.5, 'float32'))"), "through greater"),
    (loop("loss = tf.numpy_function(np.abs, [model(x)], 'float32')"), "through numpy_function"),
    (loop("loss = tf.Variable(model(x))"), "through Variable"),
    (loop("loss = keras.metrics.MeanSquaredError()(y, model(x))"), "through a metric"),
    (loop("p = model(x); keras.metrics.Mean().update_state(p); loss = tf.floor(p)"), "floor"),
    (loop("loss = tf.cast(tf.argmax(model(x), 0), 'float32')"), "through argmax"),
    (loop("loss = tf.cast(tf.cast(model(x), tf.int32), tf.float32)"), "through cast"),
    (
        loop("loss = model(x)", "other = stack()", weights="other.trainable_weights"),
        "inside the GradientTape",
    ),
]
REACHED = [
    loop(f"loss = {MSE.format('model(x)')}"),
    loop("p = model(x); print(p.numpy(), np.mean(p)); loss = keras.losses.Huber()(y, p)"),
    loop("p = model(x); seen = keras.metrics.MeanSquaredError()(y, p); loss = p**2"),
    loop("p = model(x); loss = p + tf.stop_gradient(tf.round(p) - p)"),
    loop("p = model(x); loss = tf.where(p > 0, p, tf.round(p))"),
    loop("p = model(x); loss = max(tf.reduce_sum(p**2), -1.0) + np.sum(p.numpy())"),
    loop("loss = model(x) - teacher(x).numpy()", before="teacher = stack()"),
    loop("loss = model.layers[1](model.layers[0](x))"),
    loop("loss = tf.add_n([tf.nn.l2_loss(w) for w in model.trainable_weights])"),
    loop("loss = w * 2", before="w = model.trainable_weights[0]"),
    loop("loss = w * 2", before="w = model.layers[0].kernel"),
    loop("loss = [tf.round(model(x)), model(inputs=x)]"),
    loop("loss = tf.map_fn(lambda row: model(row[None]), tf.constant(x))"),
    loop("loss = tf.concat([model(x) for _ in range(np.random.randint(1, 3))], 0)"),
    loop("loss = sum(model(x[i : i + 1]) for i in range(np.random.randint(1, 3)))"),
    loop("loss = head(model(x))", before="head = keras.Sequential([layers.Dense(2)])"),
    "@tf.custom_gradient\ndef hard(p):\n    return tf.round(p), lambda up: up\n"
    + loop("loss = hard(model(x))"),
    "model = stack()\nwith tf.GradientTape() as tape:\n    loss = tf.round(model(x))\n"
    "print(tape.gradient(loss, model.trainable_weights))",
    """
    model = stack(layers.Dense(2, "tanh", kernel_regularizer="l2"))
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.round(model(x))) + sum(model.losses)
    update(tape, loss, model.trainable_weights)
    """,
    """
    model, point = stack(layers.Dense(2, "tanh")), tf.constant(x)
    with tf.GradientTape() as tape:
        with tf.GradientTape() as inner:
            inner.watch(point)
            p = model(point)
        loss = inner.gradient(p, point) ** 2
    update(tape, loss, model.trainable_weights)
    """,
]


@pytest.mark.parametrize(("program", "saying"), CUT)
def test_a_tape_that_reaches_no_weight(program, saying):
    assert saying in fails(program, "KL210", NONE).message


@pytest.mark.parametrize("program", REACHED)
def test_a_tape_that_reaches_a_weight(program):
    works(program)


@pytest.mark.parametrize("program", [program for program, _ in CUT[2:4] + CUT[5:]] + REACHED[:7])
def test_the_data_need_not_be_known(program):
    assert codes("from data import x, y\n" + program) == codes(program)


def test_a_step_that_nobody_calls():
    program = """
    model, adam = stack(), keras.optimizers.Adam()
    @tf.function
    def step(batch, labels):
        with tf.GradientTape() as tape:
            loss = keras.losses.huber(labels, tf.round(model(batch)))
        slopes = tape.gradient(loss, model.trainable_weights)
        slopes, _ = tf.clip_by_global_norm(slopes, 1.0)
        adam.apply(slopes, model.trainable_weights)
    """
    assert codes(program) == ["KL210"]


OWN_STEP = """
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.head = layers.Dense(1)
    def call(self, x):
        return self.head(x)
    def train_step(self, data):
        x, y = data
        p = self(x)
        with tf.GradientTape() as tape:
            loss = {}
        update(tape, loss, self.trainable_variables, self.optimizer)
        return {{"loss": loss}}
fit(Net(), targets=y[:, 0])
"""


@pytest.mark.parametrize("version", [2, 3])
def test_an_own_train_step(version):
    fails(OWN_STEP.format("self.compute_loss(x, y, p)"), "KL210", NONE, version)
    works(OWN_STEP.format("self.compute_loss(x, y, self(x))"), version)


def test_an_own_train_step_gets_the_real_shapes():
    (finding,) = findings(OWN_STEP.format("tf.reduce_mean((y - self(x)) ** 2)"))
    assert finding.code == "KL109"
    assert "(8, 1) and an array of shape (8,) broadcasts to (8, 8)" in finding.message


CLASS = "class Own(keras.losses.Loss):\n    def call(self, t, p):\n        return {}\n"


@pytest.mark.parametrize(
    "program",
    [
        "fit(stack(), lambda t, p: tf.abs(t - tf.round(p)))",
        "fit(stack(), lambda t, p: tf.cast(tf.not_equal(t, p), 'float32'))",
        "fit(stack(), lambda t, p: tf.constant(np.abs(t.numpy() - p.numpy())))",
        "fit(stack(), lambda t, p: tf.abs(t))",
        "def made(k):\n    return lambda t, p: k * tf.floor(p)\nfit(stack(), made(2))",
        CLASS.format("tf.round(p)") + "fit(stack(), Own())",
        "fit(stack(layers.Dense(1), last=layers.Lambda(lambda p: tf.round(p))))",
    ],
)
def test_a_fit_that_reaches_no_weight(program):
    fails(program, "KL210", NONE)


@pytest.mark.parametrize(
    "program",
    [
        "fit(stack(), compile={'metrics': [lambda t, p: tf.round(p)]})",
        "fit(stack(), lambda t, p: tf.cast(p > t, 'float32') * (p - t))",
        "fit(stack(), lambda t, p: keras.losses.Huber()(tf.round(t), p))",
        "fit(stack(), lambda t, p: tf.py_function(lambda q: q * 2, [p], 'float32'))",
        "fit(stack(layers.Dense(2), layers.Lambda(lambda p: tf.stop_gradient(p))))",
        "m = stack(); m.compile('sgd', lambda t, p: tf.round(p)); m.evaluate(x, y, verbose=0)",
        """
        class Penalty(layers.Layer):
            def call(self, p):
                self.add_loss(tf.reduce_sum(p))
                return p
        fit(stack(layers.Dense(1), last=Penalty()), lambda t, p: tf.zeros_like(p))
        """,
    ],
)
def test_a_fit_that_reaches_a_weight(program):
    works(program)


def test_layers_before_a_cut_are_a_warning():
    program = """
    model = stack(layers.Dense(2), layers.Lambda(lambda p: tf.round(p)))
    before = model.get_weights()[0]
    fit(model)
    """
    names = run(program)
    assert np.array_equal(names["before"], names["model"].get_weights()[0])
    (finding,) = findings(program)
    assert (finding.code, finding.severity) == ("KL210", "warning")
    assert "Dense(2) (kernel, bias)" in finding.message


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("use", "difference"),
    [
        ("own", "t - p"),
        ("own", "t[:, 0] - p"),
        ("own", "tf.squeeze(t, -1) - p"),
        ("own", "tf.reshape(t, [-1]) - tf.reshape(p, [-1])"),
        ("Own()", "t - p"),
        ("compile={'metrics': [own]}", "t - p"),
    ],
)
def test_broadcasting_inside_a_loss(use, difference, version):
    program = (
        f"seen = []\ndef own(t, p):\n    gap = {difference}\n    seen.append(gap.shape)\n"
        f"    return gap**2\n{CLASS.format('own(t, p)')}fit(stack(), {use}, targets=y[:, 0])"
    )
    crossed = run(program, version)["seen"][-1] == (8, 8)
    assert codes(program, version) == ["KL109"] * crossed


def test_pairs_that_are_meant():
    works("fit(stack(), lambda t, p: tf.abs(t[:, 0] - p[:, 0][:, None]))")
