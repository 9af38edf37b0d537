from dataclasses import replace

import pytest

from kerlint.catalogue import load_catalogue
from kerlint.model.target import Target
from kerlint.model.unknown import UNKNOWN
from kerlint.rules import run_rules
from kerlint.rules.context import Machine
from tests.support import check, facts_of

START = "import keras\nimport numpy as np\nimport tensorflow as tf\nfrom keras import layers\n"
FEATURES = f"""{START}
inputs = keras.Input((32, 64, 1))
x = layers.Conv2D(32, 3, activation="relu")(inputs)
x = layers.MaxPooling2D()(layers.Conv2D(32, 3, activation="relu")(x))
"""
HEAD = "model = keras.Model(inputs, layers.Dense(1)(x))\n"
DENSE = 'x = layers.Dense(500, activation="relu")(x)  # expect: KL401\n'
FLATTEN = "x = layers.Flatten()(x)\n"


def test_the_message_gives_the_cost_and_the_edit():
    [finding] = check(FEATURES + FLATTEN + DENSE + HEAD, "KL40")
    assert finding.message == (
        "Flatten feeds 13,440 values into Dense(500): 6.7M weights, 99% of the model, "
        "about 128 MiB to train with Adam; GlobalAveragePooling2D would leave 16,500"
    )
    assert finding.memory_bytes == 6_720_500 * 4 * 5


def test_the_cost_follows_the_optimizer():
    [finding] = check(FEATURES + FLATTEN + DENSE + HEAD + "model.compile('sgd', 'mse')", "KL40")
    assert finding.memory_bytes == 6_720_500 * 4 * 3
    assert "with SGD" in finding.message


@pytest.mark.parametrize(
    "flatten",
    [
        "layers.Reshape((-1,))(x)",
        "keras.ops.reshape(x, (-1, 13440))",
        "layers.Dropout(0.5)(layers.Flatten()(x))",
        "layers.BatchNormalization()(layers.Flatten()(x))",
        "layers.Concatenate()([layers.Flatten()(x), layers.GlobalMaxPooling2D()(x)])",
    ],
)
def test_every_way_to_flatten_is_found(flatten):
    check(f"{FEATURES}x = {flatten}\n{DENSE}{HEAD}", "KL40")


def test_an_unknown_number_of_classes_hides_only_the_share():
    head = "model = keras.Model(inputs, layers.Dense(count_classes())(x))"
    [finding] = check(FEATURES + FLATTEN + DENSE + head, "KL40")
    assert "%" not in finding.message


def test_the_share_is_of_the_outermost_model():
    whole = """
branch = keras.Model(inputs, x)
model = keras.Model(inputs, layers.Dense({})(branch(inputs)))"""
    [finding] = check(FEATURES + FLATTEN + DENSE + whole.format(5000), "KL40")
    assert "73% of the model" in finding.message
    check(FEATURES + FLATTEN + DENSE.replace("# expect", "#") + whole.format(20_000), "KL40")


@pytest.mark.parametrize(
    ("shape", "before", "after", "edit"),
    [
        ((400,), "layers.Embedding(9, 64)", "", "GlobalAveragePooling1D would leave 33,280"),
        (
            (3, 32, 32),
            "layers.Conv2D(16, 1, data_format='channels_first')",
            "",
            "GlobalAveragePooling2D would leave 8,704",
        ),
        ((128, 128, 3), "layers.Rescaling(0.1)", "", "put convolutions and pooling before it"),
        (
            (32, 32, 3),
            "layers.Conv2D(16, 1)",
            "layers.Reshape((16, 16, 2))",
            "one more pooling by 2 before it would leave 2,097,664",
        ),
    ],
)
def test_the_edit_suits_the_model(shape, before, after, edit):
    stack = f"keras.Input({shape}), {before}, layers.Flatten(), layers.Dense(512), {after}"
    [finding] = check(f"{START}model = keras.Sequential([{stack}])  # expect: KL401", "KL40")
    assert edit in finding.message


@pytest.mark.parametrize(
    "stack",
    [
        "keras.Input((28, 28, 8)), layers.Flatten(), layers.Dense(512)",
        "keras.Input((8192,)), layers.Flatten(), layers.Dense(4096)",
        "keras.Input((1, 1, 8192)), layers.Flatten(), layers.Dense(4096)",
        "keras.Input((8192, 4)), layers.Permute((2, 1)), layers.Dense(4096)",
        "keras.Input((10, 50)), layers.Flatten(), layers.Dense(30000)",
        "keras.Input((side(), 64, 64)), layers.Flatten(), layers.Dense(4096)",
        "keras.Input((9,)), layers.Embedding(10**5, 2048), layers.Flatten(), layers.Dense(512)",
        "keras.applications.VGG16(weights=None)",
    ],
)
def test_look_alikes_of_an_oversized_dense_are_silent(stack):
    check(f"{START}model = keras.Sequential([{stack}])", "KL40")


NETWORK = f"""{START}
model = keras.Sequential([
    keras.Input((512, 512, 1)),
    *[layers.Conv2D(64, 3, padding="same", activation="relu") for _ in range(8)],
    layers.GlobalAveragePooling2D(),
    layers.Dense(1),
])
x, y = np.zeros((4000, 512, 512, 1), "uint8"), np.zeros(4000)
"""
COMPILED = NETWORK + "model.compile('adam', 'mse')\n"


def test_a_batch_that_cannot_fit_is_reported_with_one_that_does():
    [finding] = check(COMPILED + "model.fit(x, y, batch_size=64)  # expect: KL402", "KL402")
    assert "Conv2D(64) makes 4.0 GiB of shape (64, 512, 512, 64)" in finding.message
    assert finding.memory_bytes > 32 * 2**30
    fitting = int(finding.message.rpartition(" ")[2])
    assert 16 < fitting < 32
    check(COMPILED + f"model.fit(x, y, batch_size={fitting})", "KL402")


@pytest.mark.parametrize(
    "use",
    [
        "model(x)",
        "model.predict(x, batch_size=2000)",
        "model.train_on_batch(x[:100], y[:100])",
        "model.fit(tf.data.Dataset.from_tensor_slices((x, y)).batch(64))",
    ],
)
def test_every_kind_of_step_is_checked(use):
    check(f"{COMPILED}{use}  # expect: KL402", "KL402")


@pytest.mark.parametrize(
    "use",
    [
        "model.predict(x, batch_size=64)",
        "model.fit(x, y, batch_size=choose())",
        "model.fit(x[:8], y[:8], batch_size=64)",
        "model.fit(x, y, batch_size=30)",  # the estimate is only a little too large
        "model.fit(x, y, steps_per_epoch=10)",  # the steps are the cause
        "for layer in model.layers[:-1]: layer.trainable = False\n"
        "model.compile('adam', 'mse')\nmodel.fit(x, y, batch_size=64)",
        "strategy = tf.distribute.MirroredStrategy()\nmodel.fit(x, y, batch_size=64)",
    ],
)
def test_steps_that_may_fit_are_silent(use):
    check(COMPILED + use, "KL402")


def test_weights_that_cannot_fit_are_reported_once_for_any_batch():
    [finding] = check(
        f"""{START}
model = keras.Sequential([keras.Input((9,)), layers.Embedding(10**7, 256), layers.Dense(1)])
model.compile("adam", "mse")
model.fit(load())  # expect: KL402
model.fit(load())""",
        "KL402",
    )
    assert "the weights of Embedding and their optimizer slots take 28.6 GiB" in finding.message
    assert "no batch fits" in finding.message


def test_an_excess_that_flatten_explains_is_left_to_that_rule():
    check(
        f"""{START}
stack = [keras.Input((512, 512, 3)), layers.Conv2D(32, 3), layers.Flatten()]
model = keras.Sequential([*stack, layers.Dense(1024)])  # expect: KL401
model.compile("adam", "mse")
model.fit(load(), batch_size=4)""",
        "KL40",
    )


def test_a_model_with_its_own_training_step_is_silent():
    own = """
class Accumulating(keras.Model):
    def train_step(self, data):
        return in_small_parts(self, data)

model = Accumulating(model.inputs, model.outputs)
model.compile("adam", "mse")
model.fit(x, y, batch_size=64)"""
    check(NETWORK + own, "KL402")
    check(NETWORK + own.replace("train_step", "describe") + "  # expect: KL402", "KL402")


# Most of what it keeps is not in the lower bound, which a compiler could get down to.
ATTENDING = f"""{START}
inputs = x = keras.Input((4096, 64))
for _ in range(4):
    x = layers.MultiHeadAttention(8, 16)(x, x)
model = keras.Model(inputs, x)
model.compile("adam", "mse")
model.fit(np.zeros((100, 4096, 64)), targets, batch_size=8)
"""


def found(facts, gibibytes=16, level="warning"):
    rule = replace(load_catalogue()["KL402"], level=level)
    return run_rules(facts, [rule], Target(), Machine(int(gibibytes * 2**30)))


def test_an_estimate_counts_from_one_and_a_half_times_the_device():
    facts = facts_of(ATTENDING)
    [finding] = found(facts)
    assert "by kerlint's estimate" in finding.message
    needed = finding.memory_bytes / 2**30
    assert len(found(facts, needed / 1.51)) == 1
    assert found(facts, needed / 1.49) == []


def test_an_estimate_never_gives_an_error():
    assert found(facts_of(ATTENDING), level="error")[0].severity == "warning"
    [sure] = found(facts_of(COMPILED + "model.fit(x, y, batch_size=64)"), level="error")
    assert (sure.severity, "estimate" in sure.message) == ("error", False)


@pytest.mark.parametrize(
    ("known", "unknown"),
    [
        ("8, 16", "8, 16, flash_attention=choose()"),
        ('"mse"', '"mse", jit_compile=choose()'),
        ("model.compile", "model.trainable = choose()\nmodel.compile"),
        ("inputs = x", "keras.config.set_dtype_policy(choose())\ninputs = x"),
    ],
)
def test_an_estimate_that_rests_on_an_unknown_is_silent(known, unknown):
    assert found(facts_of(ATTENDING.replace(known, unknown))) == []


@pytest.mark.parametrize(("replicas", "count"), [(2, 1), (8, 0), (UNKNOWN, 0)])
def test_each_replica_gets_its_share_of_the_batch(replicas, count):
    strategy = "strategy = tf.distribute.MirroredStrategy()\n"
    facts = facts_of(f"{COMPILED}{strategy}model.fit(x, y, batch_size=128)")
    facts.compiles[0].replicas = replicas
    assert ["on each of 2 devices" in each.message for each in found(facts)] == [True] * count
