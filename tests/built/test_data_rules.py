"""The rules on data, from the values that a built model is given."""

import numpy
import pandas
import pytest
import tensorflow as tf
from PIL import Image
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import kerlint
from tests.built.zoo import codes

RANDOM = numpy.random.default_rng(0)
X, IDS = RANDOM.normal(size=(120, 2)), RANDOM.permutation(120) % 3
RAW, SORTED = X * [9, 300] + [40, 2_000], numpy.sort(IDS)
SERIES = numpy.exp(numpy.linspace(0, 9, 120))[:, None] * [1, 2] + X / 100
TABLE = pandas.DataFrame({
    "area": X[:, 0],
    "age": numpy.where(numpy.arange(120) % 10, X[:, 1], numpy.nan),
    "ripe": X[:, 1] > 0,
    "variety": numpy.array(["sira", "cali", "horoz"])[IDS],
    "digits": IDS.astype(str),
    "kind": IDS,
})  # fmt: skip


def classifier(keras, loss="sparse_categorical_crossentropy", shape=(2,), units=3):
    layers = keras.layers
    model = keras.Sequential([keras.Input(shape), layers.Flatten(), layers.Dense(units, "softmax")])
    model.compile("adam", loss)
    return model


def batched(*arrays):
    return tf.data.Dataset.from_tensor_slices(arrays).batch(8)


def at_fit(keras, model, *data, **options):
    """What the callback finds. It ends the fit there, so that nothing has to be compiled."""
    callback = kerlint.LintCallback(fail_on=None)
    stop = keras.callbacks.LambdaCallback(on_train_begin=lambda logs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.fit(*data, callbacks=[callback, stop], verbose=0, **options)
    return callback.findings


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        ((TABLE[["area", "age"]], IDS), "KL701", "'age', among the features, has 12 NaN values"),
        ((TABLE[["ripe", "age"]], IDS), "KL701", "'age'"),
        ((TABLE[["area", "age"]].values, IDS), "KL701", "column 1, among the features"),
        ((numpy.where(X > 2, numpy.inf, X), IDS), "KL701", "infinite"),
        ((X, TABLE.kind.map({0: 0, 1: 1})), "KL701", "'kind', among the targets, has 40 NaN"),
        ([batched(TABLE[["area", "age"]].values, IDS)], "KL701", "12 NaN"),
        ((X, TABLE.variety), "KL702", "'variety', among the targets, holds text such as 'cali'"),
        ((X, TABLE.variety.to_numpy()), "KL702", "text such as 'cali'"),
        ((TABLE[["area", "variety"]], IDS), "KL702", "get_dummies"),
        ((TABLE[["area", "ripe"]].values, IDS), "KL702", "array of objects"),
        ((X, TABLE.kind.astype(object)), "KL702", "array of objects"),
        ([batched(X, TABLE.variety.tolist())], "KL702", "text"),
        ((TABLE[["area", "kind"]], TABLE.kind), "KL704", "the target, 'kind', is among"),
        ((numpy.c_[X[:, 0], IDS / 2 - 3], IDS), "KL704", "as column 1"),
        ((X, TABLE.kind + 1), "KL104", "the targets in 'kind' reach 3"),
    ],
)
def test_a_fault_in_the_data_is_found_and_is_real(keras, data, code, words):
    model = classifier(keras)
    (finding,) = kerlint.check_model(model, *data)
    assert finding.code == code
    assert words in finding.message
    if code == "KL702":
        with pytest.raises(Exception, match=r"(?i)string|dtype|convert|not supported"):
            model.fit(*data, verbose=0)


@pytest.mark.parametrize(
    "data",
    [
        (TABLE[["area", "ripe"]], IDS),
        (TABLE[["area", "digits"]], TABLE.digits.astype(int)),
        (TABLE[["area", "age"]].fillna(0), TABLE.kind),
        (numpy.c_[X[:, 0], IDS == 1], IDS),
        (numpy.c_[X[:, 0], IDS][:12], IDS[:12]),
    ],
)
def test_look_alikes_are_silent(keras, data):
    assert kerlint.check_model(classifier(keras), *data) == []


def test_the_target_is_found_behind_its_encoding_and_in_batches(keras):
    model = classifier(keras, "categorical_crossentropy")
    data = batched(numpy.c_[X[:, 0], IDS], numpy.eye(3)[IDS])
    assert codes(kerlint.check_model(model, data)) == ["KL704"]


def test_large_features_are_named(keras):
    table = pandas.DataFrame(RAW, columns=["age", "pay"])
    (finding,) = kerlint.check_model(classifier(keras), table, IDS, select=["KL707"])
    assert finding.message.startswith("'pay' reaches")


def test_sorted_rows(keras):
    model = classifier(keras)
    (finding,) = at_fit(keras, model, X, SORTED, validation_split=0.4)
    assert "holds out the last 48 of them, so the model is never trained on class 2" in str(finding)
    cut = at_fit(keras, model, X[:80], SORTED[:80], validation_data=(X[80:], SORTED[80:]))
    assert codes(cut) == ["KL705"]
    assert not at_fit(keras, model, X, IDS, validation_split=0.4)
    assert not at_fit(keras, model, X[::2], SORTED[::2], validation_data=(X[1::2], SORTED[1::2]))


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler])
def test_scaling(keras, scaler):
    def found(trained, held_out):
        findings = at_fit(keras, model, trained, IDS[:80], validation_data=(held_out, IDS[80:]))
        return [each.message for each in findings]

    model, fitted = classifier(keras), scaler().fit(RAW[:80])
    scaled = fitted.transform(RAW)
    (unscaled,) = found(scaled[:80], RAW[80:])
    assert "scaler and validated on unscaled ones" in unscaled
    (refitted,) = found(scaled[:80], scaler().fit_transform(RAW[80:]))
    assert "is fitted again" in refitted
    assert not found(scaled[:80], scaled[80:])
    rising = scaler().fit(SERIES[:80]).transform(SERIES)
    assert not found(rising[:80], rising[80:])
    assert not at_fit(keras, model, scaled[:80], IDS[:80], validation_data=(scaled[:80], IDS[:80]))


def test_class_folders(keras, tmp_path, monkeypatch):
    def photos(folder):
        loaded = keras.utils.image_dataset_from_directory(folder, image_size=(4, 4))
        return loaded.map(lambda images, labels: (images / 255, labels))

    monkeypatch.chdir(tmp_path)
    for folder in ("train/cat", "train/dog", "val/cat", "val/fox"):
        (tmp_path / "pets" / folder).mkdir(parents=True)
        Image.new("RGB", (4, 4), "red").save(tmp_path / "pets" / folder / "1.png")
    model = classifier(keras, shape=(4, 4, 3), units=2)
    (parent,) = kerlint.check_model(model, photos("pets"))
    assert parent.message.endswith("aim it at 'pets/train'")
    assert not kerlint.check_model(model, photos("pets/train"))
    (unlike,) = at_fit(keras, model, photos("pets/train"), validation_data=photos("pets/val"))
    assert "pets/val lacks 'dog' and has 'fox'" in unlike.message
