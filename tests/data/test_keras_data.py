"""Keras's data sets, encoders and loaders. All but the downloads are checked against Keras."""

# ruff: noqa: E501 - each program keeps to one line of its table

import math

import numpy as np
import pytest

from kerlint.model.data import Range
from kerlint.model.unknown import UNKNOWN
from tests.data.oracle import agree, assert_true_of, executed, feed, followed
from tests.support import facts_of

GIVEN = """
import keras
import tensorflow as tf
from tensorflow.keras.preprocessing.image import ImageDataGenerator
from tensorflow.keras.preprocessing.sequence import TimeseriesGenerator
from tensorflow.keras.preprocessing.text import Tokenizer
x = np.random.rand(60, 5).astype("float32")
y = np.random.randint(0, 3, 60)
images = np.random.randint(0, 256, (60, 8, 8, 3), dtype=np.uint8)
slices = tf.data.Dataset.from_tensor_slices
"""


DOWNLOADS = [
    ("mnist.load_data()", (60_000, 28, 28), (60_000,), Range(0, 9)),
    ("fashion_mnist.load_data()", (60_000, 28, 28), (60_000,), Range(0, 9)),
    ("cifar10.load_data()", (50_000, 32, 32, 3), (50_000, 1), Range(0, 9)),
    ("cifar100.load_data('coarse')", (50_000, 32, 32, 3), (50_000, 1), Range(0, 19)),
    ("boston_housing.load_data()", (404, 13), (404,), Range(5, 50)),
    ("imdb.load_data()", UNKNOWN, (25_000,), Range(0, 1)),
    ("reuters.load_data(num_words=500)", UNKNOWN, (8_982,), Range(0, 45)),
]


@pytest.mark.parametrize(("call", "x_shape", "y_shape", "labels"), DOWNLOADS)
def test_downloads_are_as_documented(call, x_shape, y_shape, labels):
    program = f"import keras\n(x, y), _ = keras.datasets.{call}\nunseen.fit(x, y, epochs=1)"
    data = facts_of(program).runs[0].data
    assert (data.x[0].shape, data.y[0].shape, data.y[0].values) == (x_shape, y_shape, labels)


def test_padded_reviews_keep_their_vocabulary():
    tokens = followed("""
        import keras
        (reviews, _), _ = keras.datasets.imdb.load_data(num_words=5000)
        result = keras.utils.pad_sequences(reviews, maxlen=80)
    """)
    assert (tokens.shape, tokens.values, tokens.encoding) == ((25_000, 80), Range(0, 4999), "ids")


EXPRESSIONS = """
keras.utils.to_categorical(y)
keras.utils.to_categorical(y.reshape(-1, 1), 7)
keras.utils.to_categorical(y.reshape(6, 10) + 1)
keras.utils.to_categorical([0, 5, 2])
keras.utils.pad_sequences([[1, 2, 3], [4]])
keras.utils.pad_sequences([[1, 2, 3], [4]], maxlen=5, value=-1)
keras.utils.pad_sequences(images[:, 0], 12, dtype="float32")
keras.utils.pad_sequences([[1, 2], [3, 4, 900]], maxlen=2, truncating="post")
keras.utils.pad_sequences([[1, 2], [900, 3, 4]], maxlen=2)
keras.utils.pad_sequences([[5, 6], [7, 8]])
keras.utils.pad_sequences(np.array([[900, 1, 2]]), 2)
keras.utils.to_categorical(tf.constant(y), 3)
keras.utils.normalize(x)
keras.applications.mobilenet_v2.preprocess_input(images)
keras.applications.vgg16.preprocess_input(images)
keras.applications.densenet.preprocess_input(images)
keras.applications.efficientnet.preprocess_input(images)
keras.layers.Rescaling(1 / 127.5, -1)(images)
keras.layers.RandomFlip()(images)
tf.constant([[1, 2], [3, 4]])
tf.constant(x) * 2
tf.convert_to_tensor(images) / 255
tf.cast(images, tf.float32) / 255
tf.image.convert_image_dtype(images, tf.float32)
tf.image.resize(images, (4, 6))
tf.one_hot(y, 3)
tf.argmax(tf.one_hot(y, 3), axis=1)
tf.expand_dims(y, -1)
tf.reshape(images, (60, -1))
tf.subtract(x, 1)
tf.concat([x, x], 0)
tf.zeros((3, 2))
tf.random.normal((80, 2), 5)
tf.random.uniform((80,), maxval=4, dtype=tf.int32)
keras.ops.sum(x, axis=1)
tf.constant(x)[..., tf.newaxis]
tf.image.flip_left_right(images)
tf.one_hot(y, 3, on_value=0.9, off_value=0.05)
tf.one_hot(y, 3, axis=0)
np.zeros(int(tf.data.experimental.cardinality(slices(x)) + slices(y).cardinality()))
slices(x).batch(4).as_numpy_iterator().next()
tf.data.Dataset.from_tensors(x).get_single_element()
next(ImageDataGenerator().flow(images, batch_size=6))
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_gives_the_shape_and_no_false_fact(expression):
    agree(f"{GIVEN}result = {expression}")


@pytest.mark.parametrize(
    "expression",
    [
        "images / np.float32(255)",
        "keras.utils.to_categorical(tf.constant(y), 3)",
        "keras.utils.to_categorical(y, 3)",
        "OneHotEncoder(dtype=np.float32, sparse_output=False).fit_transform(y[:, None])",
    ],
)
def test_a_dtype_is_known(expression):
    program = f"{GIVEN}from sklearn.preprocessing import OneHotEncoder\nresult = {expression}"
    assert followed(program).dtype == np.asarray(executed(program)).dtype.name


def test_anything_that_is_encoded_is_one_hot():
    labels = followed(GIVEN + "result = keras.utils.to_categorical(np.load('y.npy'), 7)")
    assert (labels.shape, labels.encoding, labels.classes) == (UNKNOWN, "one-hot", 7)


TOKENIZERS = [("", 6), ("oov_token='?'", 7), ("num_words=4", 3)]
TOKENIZED = """
texts = ["Well done!", "good work, well done", "poor effort"]
tokenizer = Tokenizer({})
tokenizer.fit_on_texts(texts)
result = keras.utils.pad_sequences(tokenizer.texts_to_sequences(texts), maxlen=5)
"""


@pytest.mark.parametrize(("settings", "highest"), TOKENIZERS)
def test_a_tokenizer_counts_the_words_of_known_texts(settings, highest):
    program = GIVEN + TOKENIZED.format(settings)
    assert agree(program).values.high == executed(program).max() == highest


def assert_same_batches(program):
    """The first batch, and the number of batches where it is stated."""
    data, source = feed(program), executed(program)
    first = source[0] if data.kind == "sequence" else next(iter(source))
    parts = first if isinstance(first, tuple) else (first,)
    real = [a for part in parts for a in (part.values() if isinstance(part, dict) else [part])]
    for array, batch in zip((*data.x, *data.y), real, strict=True):
        assert len(array.shape) == np.ndim(batch)
        bound = (
            array.values
            if array.values is UNKNOWN
            else Range(array.values.low, array.values.high, False)
        )
        assert_true_of(type(array)(array.shape, array.dtype, bound, array.encoding), batch)
    assert data.batch_size == len(real[0])
    if data.batches is not UNKNOWN and data.batches < math.inf:
        assert data.batches == (
            len(source)
            if data.kind == "sequence"
            else 1 + sum(1 for _ in source) - (data.kind != "generator")
        )
    return data


PIPELINES = [
    ("slices((x, y)).shuffle(60).batch(16).prefetch(1)", 4),
    ("slices((x, y)).batch(16, drop_remainder=True).cache()", 3),
    ("slices(({'a': x, 'b': images}, y)).repeat(2).batch(100)", 2),
    ("slices((x, y)).batch(8).repeat()", math.inf),
    ("slices((x, y)).skip(50).batch(32)", 1),
    ("slices(x).take(25).batch(4).map(lambda a: (a, a))", 7),
    ("slices((x, y)).batch(6).batch(2)", 5),
    ("slices((x, y)).batch(7).unbatch().batch(5)", UNKNOWN),
    ("slices((x, y)).filter(lambda a, b: b > 0).batch(4)", UNKNOWN),
    ("slices(([1.0, 2.0], [0, 1])).batch(2)", 1),
    ("tf.data.Dataset.zip((slices(x), slices(y).take(30))).batch(10)", 3),
    ("tf.data.Dataset.from_generator(lambda: zip(x * 9, y), (tf.int32, tf.float32)).batch(25)", 3),
    ("slices((x, y)).take(2).batch(2)", 1),
    ("slices((x, y)).padded_batch(6)", 10),
    ("slices(x).apply(lambda rows: rows.batch(6))", 10),
    ("keras.utils.timeseries_dataset_from_array(x, None, 7, batch_size=None).batch(2)", UNKNOWN),
    ("slices(x).concatenate(slices(x)).batch(50)", 3),
    ("tf.data.Dataset.range(3, 40).batch(5)", 8),
    ("slices((images, y)).map(lambda a, b: (tf.cast(a, 'float32') / 255, tf.one_hot(b, 3))).batch(9)", 7),
    ("slices(x).window(6, 1, drop_remainder=True).flat_map(lambda w: w.batch(6)).map(lambda w: (w[:-1], w[-1, 0])).batch(8)", 7),
    ("tf.data.Dataset.from_generator(lambda: zip(x, y), output_signature=(tf.TensorSpec((5,)), tf.TensorSpec((), tf.int32))).batch(25)", 3),
    ("keras.utils.timeseries_dataset_from_array(x, y, 7, batch_size=10)", UNKNOWN),
    ("TimeseriesGenerator(x, y, 7, batch_size=10)", 6),
    ("ImageDataGenerator(rescale=1 / 255, horizontal_flip=True).flow(images, y, batch_size=25)", 3),
    ("ImageDataGenerator(samplewise_center=True).flow(images)", 2),
]  # fmt: skip


@pytest.mark.parametrize(("pipeline", "batches"), PIPELINES)
def test_pipelines(pipeline, batches):
    assert assert_same_batches(f"{GIVEN}result = {pipeline}").batches == batches


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from PIL import Image

    root = tmp_path_factory.mktemp("photos")
    for name in ("cat", "dog"):
        (root / name).mkdir()
        for number in range(4):
            pixels = np.random.default_rng(number).integers(0, 256, (9, 9, 3), dtype="uint8")
            Image.fromarray(pixels).save(root / name / f"{number}.png")
    return root


LOADERS = [
    "keras.utils.image_dataset_from_directory(root, batch_size=3)",
    "keras.utils.image_dataset_from_directory(root, label_mode=None, batch_size=3, shuffle=False)",
    "ImageDataGenerator().flow_from_directory(root, class_mode=None, batch_size=3)",
    "keras.utils.image_dataset_from_directory(root, label_mode='binary', color_mode='grayscale', batch_size=3, image_size=(6, 4))",
    "keras.utils.image_dataset_from_directory(root, label_mode='categorical', class_names=['dog', 'cat'], batch_size=3)",
    "keras.utils.image_dataset_from_directory(root, labels=None, batch_size=None).batch(2)",
    "keras.utils.image_dataset_from_directory(root, batch_size=2, validation_split=0.5, subset='both', seed=1)[1]",
    "ImageDataGenerator(rescale=1.0 / 255).flow_from_directory(root, (6, 4), batch_size=3)",
    "ImageDataGenerator().flow_from_directory(root, class_mode='binary', batch_size=3)",
    "ImageDataGenerator().flow_from_directory(root, color_mode='grayscale', class_mode='sparse', batch_size=3)",
    "ImageDataGenerator(preprocessing_function=keras.applications.xception.preprocess_input).flow_from_directory(root, class_mode='input', batch_size=3)",
]  # fmt: skip


@pytest.mark.parametrize("loader", LOADERS)
def test_loaders(folder, loader):
    assert_same_batches(f"{GIVEN}root = {str(folder)!r}\nresult = {loader}")


SINGLE_IMAGES = [
    "keras.utils.img_to_array(keras.utils.load_img(path, target_size=(6, 4)))[None] / 255",
    "np.array(keras.utils.load_img(path, color_mode='grayscale', target_size=(6, 4)))",
    "tf.image.resize(tf.io.decode_png(tf.io.read_file(path), channels=3), (5, 5))",
]


@pytest.mark.parametrize("expression", SINGLE_IMAGES)
def test_single_images(folder, expression):
    assert (
        agree(f"{GIVEN}path = {str(folder / 'cat' / '0.png')!r}\nresult = {expression}").encoding
        == "pixels"
    )


def test_a_generator():
    data = assert_same_batches(f"""{GIVEN}
def batches(size):
    for start in range(0, len(x), size):
        yield x[start : start + size], y[start : start + size]
result = batches(25)
""")
    assert (data.kind, data.batches, data.y[0].encoding) == ("generator", 3, "ids")


def test_a_py_dataset():
    data = assert_same_batches(f"""{GIVEN}
class Pairs(keras.utils.PyDataset):
    def __init__(self, size, **options):
        super().__init__(**options)
        self.size = size
    def __len__(self):
        return int(np.ceil(len(x) / self.size))
    def __getitem__(self, index):
        rows = slice(index * self.size, (index + 1) * self.size)
        return x[rows], keras.utils.to_categorical(y[rows], 3)
result = Pairs(16)
""")
    assert (data.kind, data.batches, data.y[0].encoding) == ("sequence", 4, "one-hot")


def test_validation_split_cuts_the_rows():
    run = facts_of(
        f"import numpy as np{GIVEN}unseen.fit(x, y, epochs=1, batch_size=8, validation_split=0.15)"
    ).runs[0]
    assert (run.data.x[0].rows, run.data.batches, run.validation.y[0].shape) == (51, 7, (9,))
