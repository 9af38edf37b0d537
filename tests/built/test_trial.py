"""The trial step, on the backend that Keras has in this process, and on tf-keras."""

import re

import numpy
import pytest

from kerlint.catalogue import load_catalogue
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.places import Places
from kerlint.live import check_fit
from kerlint.model.span import Span
from kerlint.runner.settings import load_settings

X = numpy.random.default_rng(0).random((100, 4), "float32")
Y = (X[:, :1] > 0.5).astype("float32")


def tried(model, x=X, y=Y, settings=None, **arguments):
    fit = Fit({"x": x, "y": y, **arguments}, span=Span("train.py", 1))
    return check_fit(model, fit, load_settings(settings or {}), Places())


def found(model, *data, **arguments):
    findings, skipped = tried(model, *data, **arguments)
    assert skipped is None
    return [f"{each.code} {each.severity}: {each.message}" for each in findings]


def assert_one(findings, pattern):
    assert len(findings) == 1 and re.match(pattern, findings[0]), findings


def backend(keras):
    return keras.backend.backend()


def ops_of(keras):
    if hasattr(keras, "ops"):
        return keras.ops
    import tensorflow as tf

    return type("ops", (), {**vars(tf.math), **vars(tf), "sum": tf.reduce_sum})


def network(keras, *middle, loss="mse", optimizer="sgd", **options):
    dense = keras.layers.Dense
    model = keras.Sequential([keras.Input((4,)), dense(3, "tanh"), *middle, dense(1)])
    model.compile(optimizer, loss=loss, **options)
    return model


def log_of_negative(keras):
    return lambda y, p: p * ops_of(keras).log(y - 2)


@pytest.mark.parametrize("code", ["KL210", "KL609"])
def test_the_examples_in_the_catalogue(code):
    def found_in(example):
        names = {}
        exec(example.replace("model.fit(", "data = ("), names)
        return [finding[:5] for finding in found(names["model"], *names["data"])]

    rule = load_catalogue()[code]
    assert (found_in(rule.bad), found_in(rule.good)) == ([code], [])


def test_a_step_leaves_no_trace_in_later_training(keras):
    def weights_after_fit(try_first):
        keras.utils.set_random_seed(0)
        model = network(keras, keras.layers.BatchNormalization(), optimizer="adam", metrics=["mae"])
        if try_first:
            assert found(model, validation_split=0.2) == []
        model.fit(X, Y, batch_size=50, shuffle=False, verbose=0)
        return [weight.tolist() for weight in model.get_weights()]

    assert weights_after_fit(True) == weights_after_fit(False)


def test_a_model_that_has_been_trained_is_tried(keras):
    model = network(keras, optimizer="adam")
    model.train_on_batch(X, Y)
    assert found(model) == []


def test_a_loss_with_no_gradient(keras):
    def error_rate(y, p):
        return (y - ops_of(keras).round(p)) ** 2

    effect = "the first step raises" if backend(keras) == "tensorflow" else "nothing is learnt"
    assert_one(found(network(keras, loss=error_rate)), f"KL210 error: .*{effect}.*loss error_rate")


def test_a_comparison_on_the_only_path(keras):
    ops = ops_of(keras)
    step = keras.layers.Lambda(lambda x: ops.cast(ops.greater(x, 0), "float32"))
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1), step])
    model.compile("sgd", "mse")
    assert_one(found(model), "KL210 error: .*goes through greater")


def test_layers_before_a_cut_are_a_warning(keras):
    model = network(keras, keras.layers.Lambda(lambda x: ops_of(keras).round(x)))
    assert_one(found(model), r"KL210 warning: .*Dense\(3\) .*\(kernel, bias\).*: round has none")


def test_weights_that_are_meant_to_get_no_gradient(keras):
    ops, layers = ops_of(keras), keras.layers
    inputs = keras.Input((4,))
    fixed = layers.Lambda(lambda x: ops.stop_gradient(x))(layers.Dense(3)(inputs))
    x = layers.Dense(3)(inputs)
    straight_through = layers.Lambda(lambda x: x + ops.stop_gradient(ops.round(x) - x))(x)
    scored = layers.Dense(1)(layers.Concatenate()([fixed, straight_through]))
    model = keras.Model(inputs, [scored, layers.Dense(1)(x)])
    model.compile("sgd", ["mse", None])
    assert found(model, X, [Y, Y]) == []


def test_a_weight_that_is_never_used_but_not_a_layer_that_is_sometimes_skipped(keras):
    class Block(keras.layers.Layer):
        def build(self, shape):
            self.shift = self.add_weight(name="shift", shape=())
            self.dense = keras.layers.Dense(3, "tanh")
            self.dense.build(shape)

        def call(self, x):
            # Like a coin that falls one way for the trace, and the other way for the step.
            return self.dense(x) if "KerasTensor" in type(x).__name__ else x * 2

    findings = found(network(keras, Block()), settings={"select": "KL210"})
    assert_one(findings, r"KL210 warning: trainable weights of Block '\w+' \(shift\) get no")


def test_a_tensorflow_train_step_with_a_teacher(keras):
    import tensorflow as tf

    class Distiller(keras.Model):
        def __init__(self, records_student):
            super().__init__()
            self.teacher, self.student = network(keras), network(keras)
            self.records_student = records_student

        def train_step(self, data):
            target, early = self.teacher(data[0]), self.student(data[0])
            with tf.GradientTape() as tape:
                predicted = self.student(data[0]) if self.records_student else early
                loss = tf.reduce_mean((predicted - target) ** 2)
            weights = self.trainable_weights
            self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
            return {"loss": loss}

    right, wrong = Distiller(True), Distiller(False)
    right.compile("sgd")
    wrong.compile("sgd")
    assert found(right) == []
    assert_one(found(wrong), "KL210 error: .*inside the GradientTape")


def test_an_error_stands_on_the_users_line(keras):
    def weighted(y, p):
        return (y - p) ** 2 * {"high": 2.0}["low"]

    (finding,), _ = tried(network(keras, loss=weighted))
    assert finding.message == "the first training step raises KeyError: 'low'"
    assert (finding.code, finding.line) == ("KL609", weighted.__code__.co_firstlineno + 1)


def test_a_validation_batch_is_tried(keras):
    class Normalizing(keras.layers.Layer):
        def call(self, x, training=None):
            return x if training else x - self.moving_mean

        def compute_output_shape(self, shape):
            return shape

    model = keras.Sequential([Normalizing(), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    # The other backends build the model in inference mode, before the first step.
    step = "validation batch" if backend(keras) == "tensorflow" else "training step"
    findings = found(model, validation_split=0.2)
    assert_one(findings, f"KL609 error: the first {step} raises AttributeError: .*moving_mean'$")


def test_a_loss_that_is_not_finite(keras):
    assert_one(
        found(network(keras, loss=log_of_negative(keras))),
        "KL609 error: the loss of a trial step is nan",
    )


def test_one_row_with_nan_is_enough(keras):
    x = numpy.tile(X, (50, 1))
    x[4321, 2] = numpy.nan
    findings = found(network(keras), x, numpy.tile(Y, (50, 1)), settings={"select": "KL609"})
    assert_one(findings, "KL609 error: the loss of a trial step is nan")


def test_gradients_that_are_not_finite(keras):
    model = network(keras, loss=lambda y, p: ops_of(keras).sqrt((p - p) ** 2))
    assert_one(found(model), "KL609 error: the gradients of a trial step are not finite")


def test_a_failure_that_a_rule_explains_is_reported_once(keras):
    assert_one(found(network(keras), X[:, :3]), "KL305")
    assert_one(found(network(keras), X[:, :3], settings={"ignore": "KL305"}), "KL609")


def test_code_may_count_on_a_whole_batch_and_on_its_callbacks(keras):
    schedule = {}

    class Warmup(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            schedule["weight"] = 0.1

    def loss(y, p):
        return schedule["weight"] * ops_of(keras).reshape(y - p, (50,)) ** 2

    assert found(network(keras, loss=loss), batch_size=50, callbacks=[Warmup()]) == []


def test_a_sequence_is_tried(keras):
    class Batches(keras.utils.Sequence):
        def __len__(self):
            return 2

        def __getitem__(self, index):
            return X[index::2], Y[index::2]

    model = network(keras, loss=log_of_negative(keras))
    findings = found(model, Batches(), None)
    assert_one(findings, "KL609 error: the loss of a trial step is nan")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"settings": {"no_step": True}}, "no-step is set"),
        ({"settings": {"host_memory": "0.1KiB"}}, r"2 rows may need .*, with 102 bytes to be had"),
        ({"epochs": 0}, "this fit runs no epoch"),
        ({"x": iter([(X, Y)]), "y": None}, "its data cannot be read without being used up"),
    ],
)
def test_a_step_that_is_skipped_says_why(keras, arguments, reason):
    findings, skipped = tried(network(keras, loss=lambda y, p: 1 / 0), **arguments)
    assert [each.code for each in findings] == ["KL512"] * ("epochs" in arguments)
    assert re.fullmatch(reason, skipped)
