"""KL103, KL104 and KL109: the targets against the loss and the output."""

import pytest

from tests.rules.programs import BINARY, IDS, ONE_HOT, PRICES, codes, only, stack, trained
from tests.support import check

BCE, CCE = "'binary_crossentropy'", "'categorical_crossentropy'"
SPARSE = "'sparse_categorical_crossentropy'"
FIVE = "Dense(5, 'softmax')"


@pytest.mark.parametrize(
    ("layers", "loss", "y"),
    [
        (FIVE, CCE, IDS),
        (FIVE, CCE, IDS + ".reshape(-1, 1)"),
        (FIVE, CCE, "np.zeros(64)"),
        ("Dense(count(), 'softmax')", CCE, IDS),
        (FIVE, SPARSE, ONE_HOT),
        (FIVE, SPARSE, "to_categorical(load())"),
        (FIVE, SPARSE, "np.zeros((64, 5))"),
    ],
)
def test_labels_in_the_other_encoding(layers, loss, y):
    assert only(trained(layers, loss, y), "KL103").line == 9


@pytest.mark.parametrize(
    ("loss", "y", "expected"),
    [
        (SPARSE, "np.random.randint(0, 5, (64, 12))", []),
        (SPARSE, "np.random.randint(0, 5, (64, 12, 1))", []),
        (CCE, "np.zeros((64, 12, 5))", []),
        (CCE, "np.random.randint(0, 5, (64, 12))", ["KL103"]),
        (SPARSE, "np.zeros((64, 12, 5))", ["KL103"]),
        (SPARSE, "np.zeros((64, 11))", ["KL109"]),
    ],
)
def test_labels_for_each_step(loss, y, expected):
    assert codes(trained(FIVE, loss, y, sample=(12, 8))) == expected


def test_only_the_validation_labels_were_not_encoded():
    (finding,) = check(
        """
        (x, y), (x_test, y_test) = keras.datasets.mnist.load_data()
        model = Sequential([Input((28, 28)), Flatten(), Dense(10, activation="softmax")])
        model.compile("adam", "categorical_crossentropy")
        model.fit(x, to_categorical(y), validation_data=(x_test, y_test))  # expect: KL103
        """,
        "KL1",
    )
    assert "the validation targets of shape (10000,)" in finding.message


@pytest.mark.parametrize(
    ("layers", "loss", "y", "words"),
    [
        ("Dense(3, 'softmax')", SPARSE, IDS, "give the last layer 5 units"),
        (FIVE, SPARSE, IDS + " + 1", "subtract 1"),
        (FIVE, SPARSE, IDS + " - 2", "start at 0"),
        (FIVE, SPARSE, PRICES, "regression loss"),
        (FIVE, SPARSE, IDS + " / 255", "scale only the inputs"),
        ("Dense(1, 'sigmoid')", BCE, IDS, "5 softmax units"),
        ("Dense(1, 'sigmoid')", BCE, BINARY + " * 2 - 1", "map them to 0 and 1"),
        ("Dense(1, 'sigmoid')", BCE, PRICES, "from 400 to 2,500"),
    ],
)
def test_labels_out_of_range(layers, loss, y, words):
    assert words in only(trained(layers, loss, y), "KL104").message


@pytest.mark.parametrize(
    ("layers", "loss", "y"),
    [
        (FIVE, SPARSE, IDS),
        (FIVE, CCE, ONE_HOT),
        (FIVE, SPARSE, "load()"),
        (FIVE, CCE, "load()"),
        ("Dense(6, 'softmax')", SPARSE, IDS),
        ("Dense(2, 'softmax')", SPARSE, IDS + " % 2"),
        (FIVE, "losses.SparseCategoricalCrossentropy(ignore_class=-1)", IDS + " - 1"),
        ("Dense(1, 'sigmoid')", BCE, BINARY),
        ("Dense(1, 'sigmoid')", BCE, IDS + " == 3"),
        ("Dense(1, 'sigmoid')", BCE, BINARY + " + 0.05 * np.random.rand(64)"),
        ("Dense(1)", "'mse'", PRICES),
        ("Dense(count())", "'mse'", PRICES),
        ("Dense(3)", "lambda y, p: y[:, None] * p", PRICES),
    ],
)
def test_labels_that_fit_or_may(layers, loss, y):
    assert codes(trained(layers, loss, y)) == []


@pytest.mark.parametrize(
    ("layers", "loss", "y", "sample", "words"),
    [
        ("Dense(3)", "'mse'", "np.zeros((64, 1))", (8,), "silently broadcasts"),
        ("Dense(1)", "'mse'", "np.zeros((64, 3))", (8,), "give the last layer 3 units"),
        ("Dense(4, 'softmax')", CCE, ONE_HOT, (8,), "give the last layer 5 units"),
        ("Dense(1, 'sigmoid')", BCE, f"to_categorical({BINARY}, 2)", (8,), "are one-hot"),
        ("Dense(1, 'sigmoid')", BCE, "to_categorical(load())", (8,), "are one-hot"),
        (FIVE, CCE, f"to_categorical({ONE_HOT})", (8,), "encoded twice"),
        (FIVE, SPARSE, "np.random.uniform(0, 9, (16, 8))", (8,), "order of what a split"),
        ("Dense(2, 'softmax')", BCE, BINARY, (8,), 'one "sigmoid" unit'),
        (FIVE, "'mse'", IDS, (8,), "sparse cross-entropy"),
        (f"Conv2D(4, 3, activation='relu'), {FIVE}", CCE, ONE_HOT, (8, 8, 1), "put Flatten"),
        (FIVE, SPARSE, IDS, (8, 8), "put Flatten"),
        ("GRU(4, return_sequences=True), Dense(1)", "'mse'", PRICES, (9, 2), "remove return_seq"),
        ("GRU(4), Dense(2)", "'mse'", "np.zeros((64, 9, 2))", (9, 2), "pass return_sequences"),
        ("Conv2D(1, 3)", "'mse'", "np.zeros((64, 8, 8, 1))", (8, 8, 1), "padding"),
        ("Dense(1)", "'mse'", "np.zeros(60)", (8,), "64 samples and 60 targets"),
        ("Dense(1)", "'mse'", "None", (8,), "0 arrays of targets"),
    ],
)
def test_target_shapes(layers, loss, y, sample, words):
    assert words in only(trained(layers, loss, y, sample=sample), "KL109").message


def test_spare_units_are_a_warning():
    (finding,) = check(
        """
        (x, y), _ = keras.datasets.cifar10.load_data()
        model = Sequential([Input((32, 32, 3)), Flatten()])
        model.add(Dense(100, activation="softmax"))  # expect: KL109
        model.compile("adam", "sparse_categorical_crossentropy")
        model.fit(x, y)
        """,
        "KL1",
    )
    assert finding.severity == "warning"
    assert "100 units for 10 classes" in finding.message


def test_units_are_compared_without_an_input_shape():
    check(
        """
        model = Sequential([Dense(4, activation="softmax")])  # expect: KL109
        model.compile("adam", "categorical_crossentropy")
        model.fit(load(), to_categorical(np.random.randint(0, 5, 64), 5))

        model = Sequential([Dense(3)])  # expect: KL109
        model.compile("adam", "mse")
        model.fit(load(), np.zeros(64))

        model = Sequential([Dense(1)])
        model.compile("adam", "mse")
        model.fit(load(), np.zeros((64, 12)))
        """,
        "KL1",
    )


def test_a_missing_flatten_shows_without_the_targets():
    image = (28, 28, 1)
    finding = only(trained(f"MaxPool2D(), {FIVE}", CCE, sample=image), "KL109")
    assert finding.severity == "warning"
    assert "(None, 14, 14, 5)" in finding.message
    assert (
        codes(trained(f"MaxPool2D(), {FIVE}", CCE, "np.zeros((64, 14, 14, 5))", sample=image)) == []
    )
    assert codes(trained(FIVE, CCE, sample=image)) == []
    assert (
        codes(trained("MaxPool2D(), Conv2D(5, 1, activation='softmax')", CCE, sample=image)) == []
    )


def test_the_output_follows_the_data_where_keras_allows_another_length():
    check(
        """
        model = Sequential([Input((13, 2)), GRU(4, return_sequences=True), Dense(1)])
        model.compile("adam", "mse")
        model.fit(np.zeros((64, 4, 2)), np.zeros((64, 4, 1)))
        """,
        ("KL1", "KL3"),
    )


def test_broadcasting_outside_compile():
    check(
        """
        model = Sequential([Input((5,)), Dense(1)])
        x, y = np.random.rand(128, 5), np.random.rand(128)
        error = np.mean((model.predict(x) - y) ** 2)  # expect: KL109
        error = np.mean((model.predict(x).ravel() - y) ** 2)
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(y - model(x)))  # expect: KL109
            loss = tf.reduce_mean(tf.square(y[:, None] - model(x)))
        """,
        "KL1",
    )


@pytest.mark.parametrize(
    ("loss", "version", "expected"),
    [("mse", 2, ["KL109"]), ("mse", 3, []), ("MeanSquaredError()", 2, [])],
)
def test_only_a_loss_function_of_keras_2_broadcasts_a_vector(loss, version, expected):
    source = stack("Dense(1)") + (
        f"with tf.GradientTape():\n    losses.{loss}(np.zeros(64), model(np.zeros((64, 8))))\n"
    )
    assert codes(source, version) == expected
