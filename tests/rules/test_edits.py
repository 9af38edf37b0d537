"""An edit that a finding offers works: once it is made, the program trains on real Keras."""

# ruff: noqa: E501 - each line of a table is one program

import keras
import pytest

from tests.rules.programs import IMPORTS
from tests.support import lint

pytestmark = pytest.mark.filterwarnings("ignore")

MSE, BCE = "'mse'", "'binary_crossentropy'"
CCE, SPARSE = "'categorical_crossentropy'", "'sparse_categorical_crossentropy'"
ONE, IDS = "np.zeros((6, 1))", "np.arange(6) % 4"
MANY_IDS = "np.random.randint(0, 4, 64)"
ONE_HOT = f"to_categorical({IDS}, 4)"
PRICES = "np.random.uniform(400, 2500, 6)"
MOBILENET = "keras.applications.MobileNet(alpha=0.25, include_top=False, weights=None{})".format


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(sample, layers, loss=MSE, y=ONE, x=None, fit="x, y"):
    return IMPORTS + (
        f"x, y = np.ones({x or (6, *sample)}), {y}\n"
        f"model = Sequential([Input({sample}), {layers}])\n"
        f"model.compile('sgd', {loss}, run_eagerly=True)\n"
        f"model.fit({fit}, verbose=0)\n"
    )


def assert_mended(source, code, edit, changes):
    (message,) = [each.message for each in lint(source, code)]
    assert message.endswith(f"; {edit}"), message
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    assert [each for each in lint(source) if each.severity == "error"] == []
    exec(source, {})


POOLED = "GlobalAveragePooling1D(), Dense(1)"
BATCHES = "tf.data.Dataset.from_tensor_slices((x, y)).batch(2)"
ADD_AXIS = "add that last axis to the data with x[..., None]"
SAME = ", padding='same')"


@pytest.mark.parametrize(
    ("code", "source", "edit", "changes"),
    [
        ("KL301", program((3, 2), f"Conv1D(2, 5), {POOLED}"), 'use padding="same", a smaller window or fewer layers, or an input of at least (5, 2)', {"5)": "5" + SAME}),
        ("KL301", program((3, 2), f"Conv1D(2, 5), Conv1D(3, 5), {POOLED}"), 'use padding="same" from here on, a smaller window or fewer layers, or an input of at least (9, 2)', {"5)": "5" + SAME}),
        ("KL303", program((5,), f"Conv1D(2, 3), {POOLED}"), "declare the input as (5, 1), and reshape the data to match", {"(5,)": "(5, 1)", "(6, 5)": "(6, 5, 1)"}),
        ("KL303", program((16,), "Conv2D(2, 3), Flatten(), Dense(1)"), "give each sample 3 axes", {"(16,)": "(4, 4, 1)", "(6, 16)": "(6, 4, 4, 1)"}),
        ("KL303", program((5, 2), "Bidirectional(GRU(2)), GRU(3), Dense(1)"), "pass return_sequences=True here", {"GRU(2)": "GRU(2, return_sequences=True)"}),
        ("KL304", program((5,), "Dense(12, 'relu'), Reshape((2, 5)), Flatten(), Dense(1)"), "give Dense(12) 10 units, or reshape to (2, 6)", {"(2, 5)": "(2, 6)"}),
        ("KL304", program((5,), "Dense(13, 'relu'), Reshape((2, 5)), Flatten(), Dense(1)"), "give Dense(13) 10 units", {"13": "10"}),
        ("KL305", program((8, 8, 3), "Conv2D(2, 3), Flatten(), Dense(1)", x=(6, 3, 8, 8)), "the channels come first: transpose the data by (0, 2, 3, 1)", {"fit(x": "fit(x.transpose(0, 2, 3, 1)"}),
        ("KL305", program((8, 8, 3), "Conv2D(2, 3), Flatten(), Dense(1)", x=(6, 3, 9, 9)), "the channels come first: transpose the data by (0, 2, 3, 1), and declare the input as (9, 9, 3)", {"fit(x": "fit(x.transpose(0, 2, 3, 1)", "8, 8": "9, 9"}),
        ("KL305", program((7, 2), f"Conv1D(2, 3), {POOLED}", x=(6, 2, 7)), "transpose the data by (0, 2, 1)", {"fit(x": "fit(x.transpose(0, 2, 1)"}),
        ("KL305", program((6, 7), f"Conv1D(2, 3), {POOLED}", x=(6, 7)), f"an input shape leaves out the number of samples: declare the input as (7, 1), and {ADD_AXIS}", {"Input((6, 7))": "Input((7, 1))", "fit(x": "fit(x[..., None]"}),
        ("KL305", program((6, 7), "GRU(2), Dense(1)", x=(6, 7), fit=BATCHES), f"declare the input as (7, 1), and {ADD_AXIS}", {"Input((6, 7))": "Input((7, 1))", "((x,": "((x[..., None],"}),
        ("KL305", program((2, 7), "GRU(2), Dense(1)", x=(6, 7), fit=BATCHES), f"an input shape leaves out the number of samples: declare the input as (7, 1), and {ADD_AXIS}", {"Input((2, 7))": "Input((7, 1))", "((x,": "((x[..., None],"}),
        ("KL305", program((None, 2), "GRU(1)", x=(6, 1, 7, 2)), "remove the second axis of the data with x[:, 0]", {"fit(x": "fit(x[:, 0]"}),
        ("KL305", program((5,), "Dense(1)", x=(6, 7)), "declare the input as (7,), or bring each sample to (5,)", {"(5,)": "(7,)"}),
        ("KL109", program((32, 32, 3), MOBILENET(""), CCE, ONE_HOT), 'end the model with GlobalAveragePooling2D and Dense(4, activation="softmax")', {"None)]": "None), GlobalAveragePooling2D(), Dense(4, 'softmax')]"}),
        ("KL109", program((5, 5, 1), "Conv2D(4, 3, activation='softmax')", CCE, ONE_HOT), "end the model with GlobalAveragePooling2D", {"')]": "'), GlobalAveragePooling2D()]"}),
        ("KL109", program((5, 2), "Dense(3, 'softmax')", CCE, ONE_HOT), "put Flatten or GlobalAveragePooling1D before Dense(3), and give the last layer 4 units", {"Dense(3": "Flatten(), Dense(4"}),
        ("KL109", program((None, 2), "Dense(4, 'softmax')", CCE, ONE_HOT, (6, 5, 2)), "put GlobalAveragePooling1D before Dense(4)", {"Dense(4": "GlobalAveragePooling1D(), Dense(4"}),
        ("KL109", program((5, 2), "GRU(3, return_sequences=True), TimeDistributed(Dense(1))"), "end the model with GlobalAveragePooling1D", {"(1))]": "(1)), GlobalAveragePooling1D()]"}),
        ("KL109", program((5, 2), "GRU(3), Dense(2)", y="np.zeros((6, 3, 2))"), "end the model with Dense(6) and Reshape((3, 2))", {"(2)]": "(2), Dense(6), Reshape((3, 2))]"}),
        ("KL109", program((5, 2), "Conv1D(2, 3)", y="np.zeros((6, 5, 2))"), 'use padding="same" in every layer', {"2, 3)": "2, 3" + SAME}),
        ("KL109", program((5, 2), "Conv1D(2, 1)", y="np.zeros((6, 5, 3))"), "give the last layer 3 filters", {"Conv1D(2": "Conv1D(3"}),
        ("KL109", program((5,), "Dense(4), Reshape((2, 2))", y="np.zeros((6, 2, 3))"), "end the model with Dense(3)", {"2))]": "2)), Dense(3)]"}),
        ("KL102", program((5,), "Dense(1)", CCE, PRICES), 'the targets are measurements: use a regression loss such as "mse"', {CCE: MSE}),
        ("KL102", program((5,), "Dense(1, 'sigmoid')", SPARSE, "np.random.randint(400, 2500, 6)"), 'the targets are measurements: use no activation and a regression loss such as "mse"', {SPARSE: MSE, ", 'sigmoid'": ""}),
        ("KL102", program((5,), "Dense(1, 'sigmoid')", CCE, MANY_IDS, (64, 5)), "give the last layer 4 units, one for each class, and a softmax, and use sparse_categorical_crossentropy", {"1, 'sigmoid'": "4, 'softmax'", CCE: SPARSE}),
        ("KL102", program((5,), "Dense(1, 'sigmoid')", CCE, "to_categorical(np.arange(6) % 2, 2)"), "give the last layer 2 units, one for each class, and a softmax", {"1, 'sigmoid'": "2, 'softmax'"}),
        ("KL101", program((5,), "Dense(1, 'softmax')", BCE, MANY_IDS, (64, 5)), "give the last layer 4 units, one for each class, and use sparse_categorical_crossentropy", {"Dense(1": "Dense(4", BCE: SPARSE}),
        ("KL103", program((5,), "Dense(7, 'softmax')", CCE, IDS), "use sparse_categorical_crossentropy, or encode them with to_categorical(y, 7)", {"fit(x, y": "fit(x, to_categorical(y, 7)"}),
        ("KL103", program((5,), "Dense(3, 'softmax')", SPARSE, ONE_HOT), "use categorical_crossentropy, or pass the ids, and give the last layer 4 units", {SPARSE: CCE, "Dense(3": "Dense(4"}),
        ("KL103", program((5,), "Dense(3, 'softmax')", CCE, PRICES), 'the targets are measurements: use one unit with no activation and a regression loss such as "mse"', {"3, 'softmax'": "1", CCE: MSE}),
        ("KL108", program((5, 2), "GRU(1)", y=PRICES), "add a Dense layer after it, or scale the targets", {"GRU(1)": "GRU(1), Dense(1)"}),
        ("KL605", program((None, 2), "Flatten(), Dense(1)", x=(6, 5, 2)), "give the input a fixed shape, the data's (5, 2)", {"None, 2": "5, 2"}),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and "\n" not in value else "",
)  # fmt: skip
def test_edit_of_a_model(code, source, edit, changes):
    assert_mended(source, code, edit, changes)


def test_an_application_is_given_the_size_of_the_data():
    source = IMPORTS + (
        f"trunk = {MOBILENET('')}\n"
        "Model(trunk.input, Dense(1)(Flatten()(trunk.output)))(np.ones((1, 32, 32, 3)))\n"
    )
    edit = "give MobileNet an input_shape, the data's (32, 32, 3)"
    assert_mended(source, "KL605", edit, {MOBILENET(""): MOBILENET(", input_shape=(32, 32, 3)")})


def test_a_monitor_that_is_renamed_gets_the_mode_that_it_needs():
    source = "def closeness(truth, guess): return guess\n" + program(
        (5,), "Dense(1)", f"{MSE}, metrics=[closeness]", fit="x, y, callbacks=[keras.callbacks.EarlyStopping('closenes')]"
    )  # fmt: skip
    edit = "write 'closeness', and pass mode='min' or mode='max'"
    assert_mended(source, "KL502", edit, {"'closenes'": "'closeness', mode='max'"})


@pytest.mark.parametrize(
    ("saved", "loaded"), [("'best.h5'", "'best.h5'"), ("'{epoch}.h5'", "'1.h5'")]
)
def test_a_checkpoint_is_renamed_where_it_is_loaded_too(saved, loaded):
    keep = f"keras.callbacks.ModelCheckpoint({saved}, save_weights_only=True)"
    source = program((5,), "Dense(1)", fit=f"x, y, callbacks=[{keep}]")
    assert lint(source + "model.load_weights('other.keras')", "KL604")[0].related == ()
    source += f"model.load_weights({loaded})\n"
    assert [place.line for place in lint(source, "KL604")[0].related] == [11]
    edit = f"write {saved.replace('.h5', '.weights.h5')} here and where load_weights reads it"
    assert_mended(source, "KL604", edit, {".h5": ".weights.h5"})


@pytest.mark.parametrize(
    ("statement", "code", "edit", "changes"),
    [
        ("keras.backend.relu(np.ones(2), max_value=6)", "KL602", "use keras.activations.relu, or import the backend from tensorflow.keras", {"backend": "activations"}),
        ("keras.backend.relu(np.ones(2), alpha=0.1)", "KL602", "import the backend from tensorflow.keras", {"keras.b": "tf.keras.b"}),
        ("keras.initializations.normal", "KL602", "use keras.initializers", {"initializations.normal": "initializers.get('normal')"}),
        ("tf.clip_by_norm(Input((2,)), 1)", "KL603", "move it into a Lambda or a layer's call", {"tf.clip_by_norm(Input((2,)), 1)": "Lambda(lambda t: tf.clip_by_norm(t, 1))(Input((2,)))"}),
        ("keras.callbacks.TensorBoard(batch_size=8)", "KL601", "remove it", {"batch_size=8": ""}),
        ("keras.optimizers.SGD(learning_rate=0.1, lr=0.1)", "KL601", "remove it, as learning_rate is given too", {", lr=0.1": ""}),
    ],
)  # fmt: skip
def test_edit_of_a_call(statement, code, edit, changes):
    assert_mended(IMPORTS + statement, code, edit, changes)


def test_a_dead_layer_is_not_sent_to_one_that_refuses_it():
    source = (IMPORTS + "x = Input((4,))\nDense({})(x)\nModel(x, Reshape((2, 2))(x))\n").format
    assert "pass it on" in lint(source(4), "KL201")[0].message
    assert "Reshape cannot take it" in lint(source(5), "KL201")[0].message


def test_relu_before_softmax_clamps_but_can_be_sure():
    (finding,) = lint(program((5,), "Dense(4, 'relu'), Softmax()", CCE, ONE_HOT), "KL107")
    assert "clamps negative logits to 0" in finding.message
    assert "sure" not in finding.message
    assert keras.ops.softmax(keras.ops.relu([30.0, -1.0]))[0] == 1
