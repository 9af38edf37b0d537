"""KL101, KL102 and KL105 to KL108: the last activation against the loss and the targets."""

import pytest

from tests.rules.programs import BINARY, IDS, IMPORTS, ONE_HOT, PRICES, codes, only, stack, trained
from tests.support import check

BCE, CCE = "'binary_crossentropy'", "'categorical_crossentropy'"
SPARSE = "'sparse_categorical_crossentropy'"
LOGITS = "losses.SparseCategoricalCrossentropy(from_logits=True)"


@pytest.mark.parametrize(
    "layers",
    [
        "Dense(1, activation='softmax')",
        "Dense(1, 'softmax')",
        "Dense(1, activation=tf.nn.softmax)",
        "Dense(1, activation=keras.activations.softmax)",
        "Dense(1), Activation('softmax')",
        "Dense(1), BatchNormalization(), Softmax()",
        "Dense(1), Lambda(lambda t: tf.nn.softmax(t))",
        "Sequential([Dense(4, 'relu'), Dense(1, 'softmax')])",
    ],
)
def test_softmax_on_one_unit_in_any_spelling(layers):
    assert "1.0 whatever the input" in only(trained(layers, BCE), "KL101").message


def test_softmax_on_one_unit_in_call_on_one_head_and_with_no_input_shape():
    check(
        """
        class Net(keras.Model):
            def __init__(self):
                super().__init__()
                self.score = layers.Dense(1)

            def call(self, x):
                return tf.nn.softmax(self.score(x))  # expect: KL101

        Net().compile("adam", "binary_crossentropy")

        x = Input((8,))
        kind = Dense(4, activation="softmax")(x)
        flag = Dense(1, activation="softmax")(x)  # expect: KL101
        Model(x, [kind, flag])

        model = Sequential([Dense(8, activation="relu")])
        model.add(Dense(1, activation="softmax"))  # expect: KL101
        """,
        "KL1",
    )


@pytest.mark.parametrize(
    ("layers", "sample"),
    [
        ("Dense(1), Softmax(axis=1)", (30, 8)),
        ("Dense(1), Flatten(), Activation('softmax')", (30, 8)),
        ("Dense(1), Softmax(axis=1)", (1, 8)),
        ("Dense(1), Flatten(), Activation('softmax')", (1, 8)),
        ("Dense(count(), 'softmax')", (8,)),
    ],
)
def test_softmax_over_steps_or_an_unknown_count_is_fine(layers, sample):
    assert codes(stack(layers, sample)) == []


def test_softmax_edit_follows_the_task():
    assert "5 units" in only(trained("Dense(1, 'softmax')", "'mse'", IDS), "KL101").message
    assert "remove the" in only(trained("Dense(1, 'softmax')", "'mse'", PRICES), "KL101").message
    assert "axis=1" in only(stack("Dense(1, 'softmax')", (30, 8)), "KL101").message


def test_softmax_and_sparse_loss_on_one_unit_need_two_edits_and_no_more():
    assert codes(trained("Dense(1, 'softmax')", SPARSE, BINARY)) == ["KL101", "KL102"]


@pytest.mark.parametrize(
    "loss",
    [
        CCE,
        SPARSE,
        "losses.categorical_crossentropy",
        "losses.CategoricalCrossentropy()",
        f"[{CCE}]",
    ],
)
def test_categorical_loss_on_one_unit(loss):
    assert only(trained("Dense(1, 'sigmoid')", loss, BINARY), "KL102").line == 9


def test_one_unit_for_many_classes_is_the_layers_fault():
    finding = only(trained("Dense(1)", LOGITS, IDS), "KL102")
    assert finding.line == 8
    assert "5 units" in finding.message


def test_losses_by_output_name():
    check(
        """
        x = Input((8,))
        kind = Dense(4, activation="softmax", name="kind")(x)
        flag = Dense(1, activation="sigmoid", name="flag")(x)
        model = Model(x, [kind, flag])
        model.compile("adam", {"flag": "binary_crossentropy", "kind": "categorical_crossentropy"})
        model.compile("adam", "categorical_crossentropy")  # expect: KL102
        model.compile("adam", "categorical_crossentropy", loss_weights=[1, 0])
        """,
        "KL1",
    )


@pytest.mark.parametrize(
    ("layers", "loss"),
    [
        ("Dense(5)", SPARSE),
        ("Dense(5, 'relu')", CCE),
        ("Dense(1, 'tanh')", BCE),
        ("Dense(1), LeakyReLU()", BCE),
        ("Dense(5, 'log_softmax')", SPARSE),
        ("Dense(5), BatchNormalization()", SPARSE),
        ("Dense(count())", "losses.CategoricalCrossentropy(label_smoothing=0.1)"),
    ],
)
def test_loss_needs_probabilities(layers, loss):
    assert only(trained(layers, loss), "KL105").line == 8


@pytest.mark.parametrize(
    ("layers", "loss"),
    [
        ("Dense(5)", LOGITS),
        ("Dense(5)", "losses.SparseCategoricalCrossentropy(from_logits=flag())"),
        ("Dense(5)", "losses.SparseCategoricalCrossentropy(**options())"),
        ("Dense(5)", "lambda y, p: losses.categorical_crossentropy(y, p, from_logits=True)"),
        ("Dense(5), Activation('softmax')", SPARSE),
        ("Dense(5, 'softmax'), Activation('linear', dtype='float32')", SPARSE),
        ("Dense(5, pick())", SPARSE),
        ("Dense(5), mystery()", SPARSE),
        ("Dense(5, 'softplus')", CCE),
        ("Dense(1), ReLU(max_value=1)", BCE),
        ("Dense(1, kernel_constraint='non_neg')", BCE),
        ("Dense(2, 'softmax')", BCE),
        ("Dense(5, 'sigmoid')", BCE),
        ("Dense(count(), 'softmax')", BCE),
        ("Dense(5)", "'hinge'"),
    ],
)
def test_heads_that_suit_their_loss_or_may(layers, loss):
    assert codes(trained(layers, loss)) == []


def test_activation_under_an_unknown_condition_or_a_step_of_its_own():
    check(
        """
        model = Sequential([Input((8,)), Dense(5)])
        if wanted():
            model.add(Softmax())
        model.compile("adam", "categorical_crossentropy")

        class Distiller(keras.Model):
            def train_step(self, data):
                return work(self, data)

        x = Input((8,))
        Distiller(x, Dense(5)(x)).compile("adam", "categorical_crossentropy")
        """,
        "KL1",
    )


def test_a_compile_that_is_not_the_one_trained_with():
    check(
        """
        model = Sequential([Input((8,)), Dense(5)])
        model.compile("adam", "categorical_crossentropy")
        model.add(Softmax())
        model.fit(x, y)

        features = keras.applications.VGG16(include_top=False)
        features.compile("adam", "categorical_crossentropy")
        """,
        "KL1",
    )


def test_a_loss_that_is_called_in_a_tape_loop():
    check(
        """
        model = Sequential([Input((8,)), Dense(5)])  # expect: KL105
        loss = keras.losses.SparseCategoricalCrossentropy()
        for x, y in batches():
            with tf.GradientTape() as tape:
                value = loss(y, model(x, training=True))
        """,
        "KL1",
    )


@pytest.mark.parametrize("activation", ["softmax", "sigmoid"])
def test_from_logits_on_probabilities(activation):
    assert only(trained(f"Dense(5, '{activation}')", LOGITS), "KL106").line == 9


@pytest.mark.parametrize(
    ("layers", "loss", "y", "words"),
    [
        ("Dense(5, 'sigmoid')", CCE, ONE_HOT, 'use "softmax"'),
        ("Dense(count(), 'sigmoid')", SPARSE, "load()", 'use "softmax"'),
        ("Dense(5, 'softmax')", BCE, ONE_HOT, "use categorical_crossentropy"),
        ("Dense(5, 'softmax')", BCE, IDS, "use sparse_categorical_crossentropy"),
        ("Dense(5, 'sigmoid')", BCE, ONE_HOT, "one-hot"),
        ("Dense(5, 'relu'), Softmax()", CCE, ONE_HOT, "negative logits"),
        ("Dense(1, 'relu'), Activation('sigmoid')", BCE, BINARY, "negative logits"),
        ("Dense(5, 'tanh')", LOGITS, IDS, "between -1 and 1"),
    ],
)
def test_activation_and_loss_disagree(layers, loss, y, words):
    assert words in only(trained(layers, loss, y), "KL107").message


def test_softmax_on_several_labels_a_sample():
    source = IMPORTS + (
        "from sklearn.datasets import make_multilabel_classification\n"
        "x, y = make_multilabel_classification(n_features=8, n_classes=5)\n"
        "model = Sequential([Input((8,)), Dense(5, '{}')])\n"
        "model.compile('adam', '{}_crossentropy')\n"
        "model.fit(x, y)\n"
    )
    assert "several" in only(source.format("softmax", "categorical"), "KL107").message
    assert "use binary" in only(source.format("sigmoid", "categorical"), "KL107").message
    assert codes(source.format("sigmoid", "binary")) == []


def test_relu_then_pooling_then_softmax_is_a_design():
    layers = "Conv2D(5, 1, activation='relu'), GlobalAveragePooling2D(), Softmax()"
    assert codes(trained(layers, CCE, ONE_HOT, sample=(4, 4, 3))) == []


@pytest.mark.parametrize(
    ("activation", "y", "expected"),
    [
        ("sigmoid", PRICES, ["KL108"]),
        ("sigmoid", IDS, ["KL108"]),
        ("sigmoid", "np.random.uniform(-1, 1, 64)", ["KL108"]),
        ("relu", "np.random.uniform(-5, 5, 64)", ["KL108"]),
        ("relu", "StandardScaler().fit_transform(load())", ["KL108"]),
        ("tanh", "StandardScaler().fit_transform(load())", []),
        ("relu", PRICES, []),
        ("tanh", "np.random.rand(64)", []),
        ("sigmoid", PRICES + " / 2500", []),
        ("sigmoid", "load()", []),
    ],
)
def test_range_of_the_output(activation, y, expected):
    assert codes(trained(f"Dense(1, '{activation}')", "'mse'", y)) == expected
