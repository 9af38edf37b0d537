"""No rule speaks because something is unknown."""

# ruff: noqa: E501 - each line of a table is one program

import ast

import pytest

from kerlint.catalogue import load_catalogue
from tests.rules.programs import IDS, IMPORTS, stack, trained
from tests.support import lint

CCE, SPARSE = "'categorical_crossentropy'", "'sparse_categorical_crossentropy'"
FIT = "\nmodel.compile('adam', 'mse')\nmodel.fit({})\n".format
ROWS = "tf.data.Dataset.from_tensor_slices((np.zeros((900, 8)), np.zeros(900)))"
LOGITS = "losses.SparseCategoricalCrossentropy(from_logits=True)"
TWO_HEADS = IMPORTS + "x = Input((8,))\nmodel = Model(x, [Dense(1)(x), Dense(3)(x)])\n"


@pytest.mark.parametrize(
    ("code", "program", "faulty", "sound"),
    [
        ("KL102", stack("Dense(1)", "@") + f"model.compile('adam', {LOGITS})", "(8,)", "(5, 8)"),
        ("KL104", trained("Dense(1, 'sigmoid')", "'bce'", IDS).replace("x, y)", "x, y, **@)"), "{}", "{'sample_weight': w}"),
        ("KL105", trained("Dense(3, trainable=@)", CCE), "True", "False"),
        ("KL105", TWO_HEADS + f"model.compile('adam', ['mse', {CCE}], loss_weights=[1, @])", "1", "0"),
        ("KL109", trained("Dense(9, 'softmax')", SPARSE).replace("fit(x, y)", "fit(load(), np.random.randint(0, 3, @))"), "64", "4"),
        ("KL109", stack("Dense(1)", (13, 2)) + FIT("np.zeros(@), np.zeros((64, 4, 1))"), "(64, 13, 2)", "(64, 4, 2)"),
        ("KL109", stack("Dense(1)", (13, 2)) + FIT("np.zeros((64, @, 2)), np.zeros((64, 4, 1))"), "13", "4"),
        ("KL109", stack("Dense(1)", (4, 4, 2)) + FIT("np.zeros((9, 4, 4, 2)), np.zeros((9, 1, @, 1))"), "4", "1"),
        ("KL204", stack("Conv2D(4, 3), Conv2D(4, @, activation='relu')", (9, 9, 1)), "3", "(1, 7)"),
        ("KL204", stack("Dense(8), Dense(4), Activation(@)"), "'relu'", "'linear'"),
        ("KL205", stack("Dense(4, 'softmax'), Dense(2, use_bias=@)"), "True", "False"),
        ("KL205", stack("Dense(4, 'softmax'), Dense(2, trainable=@)"), "True", "False"),
        ("KL207", trained("Dense(1), Dropout(@)", "'mse'"), "0.5", "0"),
        ("KL207", trained("Dense(1), Dropout(0.5)", "@"), "'mse'", "lambda y, p: p"),
        ("KL208", stack("Dense(@, 'tanh', kernel_initializer='zeros'), Dense(1)"), "4", "1"),
        ("KL501", stack("Dense(1)") + FIT(f"{ROWS}.batch(2), steps_per_epoch=15, epochs=@"), "1", "30"),
        ("KL506", stack("Dense(1)") + FIT(f"{ROWS}.shuffle(9).batch(2).cache(), epochs=@"), "5", "1"),
        ("KL510", trained("Dense(256, 'relu'), @, Dense(256, 'relu'), Dense(1)", "'mse'").replace("'adam'", "keras.optimizers.Adam(0.1)").replace("Dense(256, 'relu'), Dense(1)", "Reshape((256,)), Dense(256, 'relu'), Dense(256, 'relu'), Dense(1)"), "Identity()", "BatchNormalization()"),
    ],
    ids=lambda value: value if value.startswith("KL") else "",
)  # fmt: skip
def test_what_may_be_sound_is_not_reported(code, program, faulty, sound):
    counts = [len(lint(program.replace("@", each), code)) for each in (faulty, sound, "hidden()")]
    assert counts == [1, 0, 0]


def test_scaled_columns_of_unknown_number_are_no_rows_of_classes():
    program = stack("GRU(4), Dense(1)", (12, 1)) + (
        "from sklearn.preprocessing import MinMaxScaler\n"
        "scaled = MinMaxScaler().fit_transform(pd.read_csv('tides.csv'))\n"
    )
    windows = "tf.keras.preprocessing.sequence.TimeseriesGenerator(scaled, scaled, length=12)"
    assert lint(program + FIT(windows)) == []


def with_one_value_hidden(source):
    """The program again and again, each time with another literal that is not known."""
    tree = ast.parse(source)
    hidden = ast.parse("hidden()", mode="eval").body
    for node in list(ast.walk(tree)):
        for name in ("args", "elts"):
            values = getattr(node, name, None) if isinstance(node, ast.expr) else None
            for index, value in enumerate(values if isinstance(values, list) else ()):
                if isinstance(value, (ast.Constant, ast.Tuple)):
                    values[index] = hidden
                    yield ast.unparse(tree)
                    values[index] = value
        if isinstance(node, ast.keyword):
            value, node.value = node.value, hidden
            if isinstance(value, (ast.Constant, ast.Tuple)):
                yield ast.unparse(tree)
            node.value = value


def test_hiding_a_value_of_a_good_example_brings_no_finding():
    programs = [p for rule in load_catalogue().values() for p in with_one_value_hidden(rule.good)]
    assert len(programs) > 300
    assert [(program, found) for program in programs if (found := lint(program))] == []


def test_an_input_of_unknown_name_may_be_any_key():
    program = IMPORTS + (
        "a, b = Input((4,), name=NAME), Input((2,), name='b')\n"
        "Model([a, b], Concatenate()([a, b])).predict({'a': load(), 'b': load()})\n"
    )
    counts = [len(lint(program.replace("NAME", name))) for name in ("'c'", "'a'", "hidden()")]
    assert counts == [1, 0, 0]


@pytest.mark.parametrize("inputs", ["[a, b]", "[unknown(), b]", "[unknown(), other()]", "both()"])
def test_an_input_that_is_not_known_keeps_its_place(inputs):
    source = f"""
    import keras, numpy as np
    b, a = keras.Input((None,)), keras.Input((None,))
    model = keras.Model({inputs}, [keras.layers.ReLU()(b), keras.layers.ReLU()(a)])
    model.compile("sgd", "mse")
    wide, narrow = np.zeros((8, 4)), np.zeros((8, 3))
    model.fit([wide, narrow], [narrow, wide])
    """
    assert lint(source) == []
