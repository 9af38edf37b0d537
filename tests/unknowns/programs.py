"""The calls that other tests compare with the real libraries, as programs to blank."""

# ruff: noqa: E501 - each program keeps to one line of its table

import ast

from kerlint.catalogue import load_catalogue
from tests.data import test_keras_data, test_numpy, test_sklearn, test_tables
from tests.data.oracle import followed
from tests.layers import calls
from tests.layers.calls import IMAGE, ROW, STEPS, on
from tests.ops import test_ops
from tests.rules.steps.oracle import whole
from tests.rules.steps.test_gradients import OWN_STEP
from tests.unknowns import probes
from tests.unknowns.blanking import (
    ANY_SIZE,
    ANY_VALUE,
    WHOLE_NUMBER,
    Probe,
    Program,
    without_unused,
)

# These have no real counterpart that runs here, or none that gives one fixed shape.
OTHER_LAYERS = [
    *on(STEPS, "CuDNNGRU(3)", "CuDNNLSTM(3, return_sequences=True)", "JZS1(3)", "TimeDistributedDense(3)"),
    *on(ROW, "Highway()", "MaxoutDense(3)", "InputLayer((6,))", "Lambda(lambda a: a[:, :2])", "Lambda(f, (2,))"),
    *on(ROW, "TFSMLayer('saved')", "JaxLayer(f)", "FlaxLayer(m)", "TorchModuleWrapper(m)", "DenseFeatures([])"),
    *on(IMAGE, "RandomHeight(0.1)", "RandomWidth(0.1)"),
]  # fmt: skip

# These download, need a package or a file that the tests do without, or differ from run to run.
OTHER_DATA = """
import cv2, tensorflow_datasets as tfds, pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn import metrics, model_selection, preprocessing
from sklearn.utils.class_weight import compute_class_weight
words = Tokenizer(num_words=4)
"""
OTHER_ARRAYS = """
keras.datasets.california_housing.load_data("small", test_split=0.5)[0][1]
keras.utils.pad_sequences(keras.datasets.imdb.load_data(num_words=500)[0][0], 80)
cv2.cvtColor(cv2.resize(cv2.imread(path, 1), (6, 4)), cv2.COLOR_BGR2GRAY)
cv2.imread(path, cv2.IMREAD_GRAYSCALE)
tf.io.decode_image(path, 3, expand_animations=False)
np.load(path)
np.fromfile(path)
np.isnan(x)
pd.api.types.is_numeric_dtype(pd.Series(y))
SMOTE().fit_resample(x, y)[1]
ImageDataGenerator().flow(images, y).next()[0]
pd.read_excel(path, sheet_name=0)
keras.preprocessing.text.one_hot("a b", 50)
words.texts_to_matrix(["a b", "c"])
words.sequences_to_matrix([[1], [2]])
preprocessing.MultiLabelBinarizer().fit_transform([[1, 2], [2, 3]])
np.zeros(model_selection.LeaveOneOut().get_n_splits(x))
metrics.accuracy_score(y, y)
model_selection.cross_val_score(estimator, x, y)
model_selection.GridSearchCV(estimator, {"units": [2, 4]}).fit(x, y)
compute_class_weight("balanced", classes=np.unique(y), y=y)
""".strip().splitlines()
OTHER_FEEDS = """
tfds.load("mnist", split="train", as_supervised=True).batch(8)
tf.data.Dataset.list_files(root).batch(2)
tf.data.TFRecordDataset(path).batch(2)
keras.utils.text_dataset_from_directory(root, label_mode="binary", batch_size=3)
keras.utils.audio_dataset_from_directory(root, batch_size=3, output_sequence_length=90)
""".strip().splitlines()
SHORTER_THAN_A_BATCH = ("slices((x, y)).skip(50).batch(32)",)

FILES = "import numpy as np\nroot, path = 'photos', 'photos/cat/0.png'\n"
OP_IMPORTS = """
import keras, numpy as np, tensorflow as tf
from keras import activations as act, losses, ops, random as rand
from tf_keras import backend as K
"""


def of_layers():
    refused = [case[1:] for case in calls.REFUSALS]
    tables = {3: calls.COMMON + calls.ONLY_KERAS3 + refused, 2: calls.ONLY_KERAS2 + OTHER_LAYERS}
    for major, table in tables.items():
        for layer, shapes, how in table:
            inputs = [
                f"{name} = Input(batch_shape={shape}, dtype={how['dtype']!r})"
                for name, shape in zip("xyz", shapes, strict=False)
            ]
            lines = ["from keras.layers import *", *inputs, f"result = {layer}({how['call']})"]
            mixed = shapes == [calls.OPEN_STEPS, STEPS] and layer != "Concatenate(1)"
            yield Program("\n".join(lines), probes.OPEN_TENSORS if mixed else probes.TENSORS, major)


def _of_ops(operand, probe):
    """`operand` is the text that makes a tensor, given its shape and dtype."""
    operands = [
        f"{name} = {operand.format(shape, repr(dtype))}"
        for name, (shape, dtype) in test_ops.OPERANDS.items()
    ]
    tables = (test_ops.EXPRESSIONS, test_ops.PARTLY_KNOWN, test_ops.REFUSED)
    for expression in (each for table in tables for each in test_ops.each(table)):
        call = ast.parse(expression, mode="eval").body
        if expression.startswith("ops.get_item"):  # as a program writes it: `x[0]`
            tensor, key = call.args
            call = ast.Subscript(tensor, getattr(key, "slice", key))
        text = without_unused(OP_IMPORTS + "\n".join(operands), f"result = {ast.unparse(call)}")
        yield Program(text, probe)


def of_symbolic_ops():
    return _of_ops("keras.Input(batch_shape={}, dtype={})", probes.TENSORS)


def of_eager_ops():
    return _of_ops("tf.ones({}, {})", probes.ARRAYS)


def _of_data(given, statements, probe=probes.ARRAY, writes=False):
    text = without_unused(FILES + given, statements)
    more = () if writes else tuple(_with_vaguer_arrays(text))
    return Program(text, probe, writes=writes, more=more)


def of_arrays():
    downloads = [f"keras.datasets.{call}[0][1]" for call, *_ in test_keras_data.DOWNLOADS]
    of_keras = test_keras_data.EXPRESSIONS + test_keras_data.SINGLE_IMAGES + downloads
    tables = {
        test_numpy.GIVEN: test_numpy.EXPRESSIONS + test_numpy.PARTLY_KNOWN,
        test_sklearn.GIVEN: test_sklearn.EXPRESSIONS,
        test_tables.WITH_FILE: test_tables.EXPRESSIONS,
        test_keras_data.GIVEN + OTHER_DATA: of_keras + OTHER_ARRAYS,
    }
    for given, expressions in tables.items():
        yield from (_of_data(given, f"result = {expression}") for expression in expressions)
    for program in test_numpy.WRITES:
        yield _of_data(test_numpy.GIVEN, program, writes=True)
    for program, _ in test_tables.PROGRAMS:
        yield _of_data(test_tables.GIVEN.format(path="path"), program, writes="\n" in program)
    for settings, _ in test_keras_data.TOKENIZERS:
        program = test_keras_data.TOKENIZED.format(settings)
        yield _of_data(test_keras_data.GIVEN, program.strip(), writes=True)


def of_feeds():
    pipelines = [pipeline for pipeline, _ in test_keras_data.PIPELINES]
    for expression in pipelines + test_keras_data.LOADERS + OTHER_FEEDS:
        probe = probes.SHORT_FEED if expression in SHORTER_THAN_A_BATCH else probes.FEED
        yield _of_data(test_keras_data.GIVEN + OTHER_DATA, f"result = {expression}", probe)


def of_steps():
    """Tapes, losses, files and histories give no value to compare, only findings."""
    codes = "111 210 211 307 512 513 514 515 606 607 608"
    programs = [load_catalogue()[f"KL{number}"].good for number in codes.split()]
    step = OWN_STEP.replace("p = self(x)", "pass").format("self(x)[:, 0] - y")
    programs.append(whole(step))
    return (Program(text, Probe("", lambda facts: ANY_SIZE)) for text in programs)


def _with_vaguer_arrays(program):
    """With one thing forgotten of one array: its dtype, its values, its rank or an axis."""
    lines = program.split("\n")
    for statement in ast.parse(program).body[:-1]:
        before = "\n".join(lines[: statement.end_lineno])
        after = "\n".join(lines[statement.end_lineno :])
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        for name in (n.id for target in targets for n in ast.walk(target) if type(n) is ast.Name):
            shape = followed(f"{before}\nresult = {name}").shape
            if not isinstance(shape, tuple) or not shape or not all(type(d) is int for d in shape):
                continue
            steps = [f"{name} = {name}.{method}({ANY_VALUE})" for method in ("astype", "reshape")]
            steps.append(f"elsewhere.change({name})")
            for axis in range(len(shape)):
                sizes = [WHOLE_NUMBER if at == axis else str(dim) for at, dim in enumerate(shape)]
                steps.append(f"{name} = {name}.reshape([{', '.join(sizes)}])")
            yield from (f"{before}\n{step}\n{after}" for step in steps)


GROUPS = {
    "layers": of_layers,
    "symbolic ops": of_symbolic_ops,
    "eager ops": of_eager_ops,
    "arrays": of_arrays,
    "feeds": of_feeds,
    "steps": of_steps,
}
