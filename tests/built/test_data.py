"""What is learnt from real data, and that it is left as it was."""

import math

import numpy
import pandas
import pytest
import tensorflow as tf

import kerlint
from kerlint.frontends.built.fitting import Fit
from kerlint.model.data import Range
from kerlint.model.unknown import UNKNOWN
from tests.built.zoo import codes

X = numpy.linspace(0, 1, 600 * 4, dtype="float32").reshape(600, 4)
IDS = numpy.arange(600) % 5
ONE_HOT = numpy.eye(5)[IDS]


def feed_of(x, y=None, output=(None, 5), **arguments):
    return Fit({"x": x, "y": y, **arguments}, complete=False).data[0].judged([output])


def classifier(keras, units=5, loss="sparse_categorical_crossentropy"):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(units, activation="softmax")])
    model.compile("adam", loss)
    return model


@pytest.mark.parametrize(
    ("y", "output", "encoding", "classes"),
    [
        (IDS, (None, 5), "ids", 5),
        (IDS.tolist(), (None, 5), "ids", 5),
        (pandas.Series(IDS), (None, 5), "ids", 5),
        (tf.constant(IDS), (None, 5), "ids", 5),
        (IDS[:12], (None, 9), "ids", UNKNOWN),  # too few to have shown every class
        (ONE_HOT, (None, 5), "one-hot", 5),
        (ONE_HOT + numpy.roll(ONE_HOT, 1, 1), (None, 5), "multi-label", 5),
        (ONE_HOT, (None, 5, 2), "ids", 2),  # a tag for each of 5 steps
        (ONE_HOT * 0.9 + 0.02, (None, 5), UNKNOWN, UNKNOWN),  # smoothed
        (IDS / 3, (None, 1), "continuous", UNKNOWN),
        (IDS * numpy.nan, (None, 1), UNKNOWN, UNKNOWN),
        (IDS.astype(str), (None, 1), UNKNOWN, UNKNOWN),
    ],
)
def test_the_encoding_of_labels(y, output, encoding, classes):
    (labels,) = feed_of(X, y, output).y
    assert (labels.encoding, labels.classes) == (encoding, classes)


def test_arrays_by_name():
    feed = feed_of({"b": X, "a": pandas.DataFrame(X[:, :2])}, IDS, batch_size=50)
    assert (feed.kind, feed.batch_size, feed.batches) == ("arrays", 50, 12)
    assert (feed.x_keys, [array.shape for array in feed.x]) == (("a", "b"), [(600, 2), (600, 4)])


def test_a_huge_array_is_sampled():
    (images,) = feed_of(numpy.broadcast_to(numpy.uint8(255), (800_000, 400, 400, 3))).x
    assert (images.rows, images.values, images.encoding) == (800_000, Range(255, 255), "pixels")


def test_the_same_faults_are_found_in_every_kind_of_data(keras):
    class Batches(keras.utils.Sequence):
        def __init__(self, y):
            super().__init__()
            self.y = y

        def __len__(self):
            return 6

        def __getitem__(self, index):
            return X[index::6], self.y[index::6]

    def found(model, y):
        dataset = tf.data.Dataset.from_tensor_slices((X, y)).shuffle(600).batch(100)
        results = [codes(kerlint.check_model(model, *x)) for x in ((X, y), [dataset], [Batches(y)])]
        assert results[0] == results[1] == results[2]
        return results[0]

    assert found(classifier(keras), IDS) == []
    assert found(classifier(keras), ONE_HOT) == ["KL103"]
    assert found(classifier(keras, units=4), IDS) == ["KL104"]
    assert codes(kerlint.check_model(classifier(keras), X[:, :3], IDS)) == ["KL305"]


def test_a_dataset_is_shuffled_as_it_would_have_been():
    def make():
        rows = tf.data.Dataset.from_tensor_slices((X, IDS))
        return rows.shuffle(600, seed=1).batch(64).map(lambda x, y: (x * 2, y)).repeat()

    dataset = make()
    feed = feed_of(dataset)
    assert (feed.batch_size, feed.batches, feed.y[0].values) == (64, math.inf, Range(0, 4))
    assert feed.y[0].classes is UNKNOWN
    assert next(iter(dataset))[1].numpy().tolist() == next(iter(make()))[1].numpy().tolist()


def test_a_one_shot_iterator_is_never_advanced():
    import keras

    class Streaming(keras.utils.PyDataset):
        def __init__(self, stream):
            super().__init__()
            self.stream = stream

        def __len__(self):
            return 3

        def __getitem__(self, index):
            return next(self.stream)

    stream = ((X[index], index) for index in range(3))
    spec = tf.TensorSpec((4,)), tf.TensorSpec((), tf.int64)
    wrapped = tf.data.Dataset.from_generator(lambda: stream, output_signature=spec).batch(2)
    assert feed_of(stream).x is feed_of(Streaming(stream)).x is UNKNOWN
    assert (feed_of(wrapped).batch_size, feed_of(wrapped).x[0].shape) == (2, (None, 4))
    assert next(stream)[1] == 0


def test_a_sequence_keeps_its_state():
    import keras

    class Changing(keras.utils.PyDataset):
        def __init__(self):
            super().__init__()
            self.x, self.served, self.rng = X.copy(), [], numpy.random.default_rng(0)

        def __len__(self):
            return 2

        def __getitem__(self, index):
            self.served.append(index)
            self.x += self.rng.random()
            return self.x[:7], IDS[:7]

    sequence = Changing()
    assert feed_of(sequence).batch_size == 7
    assert (sequence.served, sequence.x.tolist()) == ([], X.tolist())
    assert sequence.rng.random() == numpy.random.default_rng(0).random()


def test_a_batch_that_cannot_fit_is_priced(keras):
    model = keras.Sequential(
        [keras.Input((400, 400, 1)), keras.layers.Conv2D(84, 3, padding="same")]
    )
    model.compile("adam", "mse")
    assert kerlint.check_model(model, batch_size=4) == []
    (finding,) = kerlint.check_model(model, batch_size=500)
    assert finding.code == "KL402"
    assert "25.0 GiB" in finding.message
    assert kerlint.check_model(model, batch_size=500, device_memory="500GiB") == []


def test_the_callback_stops_training_before_the_first_step(keras, capsys):
    model = classifier(keras, units=4)
    before = model.get_weights()[0].tolist()
    callback = kerlint.LintCallback()
    with pytest.raises(kerlint.KerlintError, match="stopped by 1 finding: KL104"):
        model.fit(X, IDS, callbacks=[callback], verbose=0)
    assert "KL104" in capsys.readouterr().out
    assert codes(callback.findings) == ["KL104"]
    assert model.get_weights()[0].tolist() == before


def test_the_callback_lets_milder_findings_through(keras, capsys):
    model = classifier(keras, loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    options = {"batch_size": 600, "validation_split": 0.2, "verbose": 0}
    assert model.fit(X, IDS, callbacks=[kerlint.LintCallback()], **options).history["loss"]
    assert "KL106" in capsys.readouterr().out
    with pytest.raises(kerlint.KerlintError, match="KL106"):
        model.fit(X, IDS, callbacks=[kerlint.LintCallback("warning")], **options)


def test_the_callback_sees_the_other_callbacks(keras):
    callbacks = [keras.callbacks.EarlyStopping("val_loss"), kerlint.LintCallback("warning")]
    with pytest.raises(kerlint.KerlintError, match="KL502"):
        classifier(keras).fit(X, IDS, callbacks=callbacks, verbose=0)


def test_a_level_that_does_not_exist_is_refused():
    with pytest.raises(kerlint.KerlintError, match="warning"):
        kerlint.LintCallback(fail_on="warn")
