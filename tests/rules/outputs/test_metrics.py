"""KL110: metrics against the output and the targets."""

import pytest

from tests.rules.programs import BINARY, IDS, ONE_HOT, PRICES, UNKNOWN, codes, only, trained
from tests.support import check

REGRESSION = ("Dense(1)", "'mse'")
SIGMOID = ("Dense(1, 'sigmoid')", "'binary_crossentropy'")
LOGIT = ("Dense(1)", "losses.BinaryCrossentropy(from_logits=True)")
SOFTMAX = ("Dense(5, 'softmax')", "'categorical_crossentropy'")
SPARSE = ("Dense(5, 'softmax')", "'sparse_categorical_crossentropy'")


@pytest.mark.parametrize(
    ("head", "y", "metric", "words"),
    [
        (REGRESSION, PRICES, "'accuracy'", "regression"),
        (REGRESSION, UNKNOWN, "'acc'", "regression"),
        (("Dense(1, 'sigmoid')", "'mse'"), "np.random.rand(64)", "'accuracy'", "regression"),
        (SIGMOID, BINARY, "metrics.Accuracy()", "exactly"),
        (LOGIT, BINARY, "metrics.AUC()", "AUC(from_logits=True)"),
        (LOGIT, BINARY, "metrics.Recall()", "thresholds=0"),
        (SPARSE, IDS, "metrics.Precision()", "shapes clash"),
        (SPARSE, IDS, "'categorical_accuracy'", "use sparse_categorical_accuracy"),
        (SPARSE, IDS, "metrics.MeanIoU(num_classes=5)", "sparse_y_pred=False"),
        (SOFTMAX, ONE_HOT, "metrics.SparseCategoricalAccuracy()", "use categorical_accuracy"),
        (SOFTMAX, ONE_HOT, "'binary_accuracy'", "scores 80%"),
        (SIGMOID, BINARY, "'categorical_accuracy'", "use binary_accuracy"),
    ],
)
def test_unsuitable(head, y, metric, words):
    assert words in only(trained(*head, y, f"[{metric}]"), "KL110").message


@pytest.mark.parametrize(
    ("head", "y", "metric"),
    [
        (REGRESSION, PRICES, "'mae'"),
        (REGRESSION, BINARY, "'accuracy'"),
        (("Dense(1, 'sigmoid')", "'mse'"), UNKNOWN, "'accuracy'"),
        (("Dense(5)", "'mse'"), ONE_HOT, "'accuracy'"),
        (SIGMOID, BINARY, "'accuracy', metrics.AUC(), metrics.Precision()"),
        (LOGIT, BINARY, "metrics.AUC(from_logits=True), metrics.Recall(thresholds=0)"),
        (SIGMOID, BINARY, "'Accuracy'"),
        (REGRESSION, UNKNOWN, "metrics.BinaryAccuracy()"),
        (LOGIT, BINARY, "metrics.AUC(**options())"),
        (SOFTMAX, ONE_HOT, "metrics.AUC(), 'categorical_accuracy'"),
        (SPARSE, IDS, "'accuracy', metrics.MeanIoU(num_classes=5, sparse_y_pred=False)"),
    ],
)
def test_suitable(head, y, metric):
    assert codes(trained(*head, y, f"[{metric}]")) == []


def test_several_outputs():
    check(
        """
        x = Input((8,))
        heads = [Dense(1, name="age")(x), Dense(1, activation="sigmoid", name="ill")(x)]
        model, both = Model(x, heads), ["mse", "binary_crossentropy"]
        model.compile("adam", both, metrics=["accuracy"])
        prices = Model(x, [Dense(1)(x), Dense(1)(x)])
        prices.compile("adam", "mse", metrics=["acc", "mae"])  # expect: KL110
        model.compile("adam", both, metrics={"age": "mae", "ill": "accuracy"})
        model.compile("adam", both, metrics={"age": "accuracy"})  # expect: KL110
        """,
        "KL1",
        keras=2,
    )


def test_least_squares_discriminator():
    check(
        """
        judge = Sequential([Input((8,)), Dense(1)])
        judge.compile("adam", "mse", metrics=["accuracy"])
        for samples, verdicts in batches():
            judge.train_on_batch(samples, verdicts)
        """,
        "KL1",
    )
