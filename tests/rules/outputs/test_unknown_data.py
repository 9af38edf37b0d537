"""Faults of the output that show even though the data comes from a file."""

import pytest

from tests.support import lint

TABLE = "table = pd.read_csv('wells.csv')\n"
FRAME = "ImageDataGenerator().flow_from_dataframe(table, target_size=(4, 4){})"


def codes(data, layers, loss, run="fit(x, y)"):
    model = f"model = Sequential([{layers}])\nmodel.compile('adam', '{loss}')\nmodel.{run}"
    return [finding.code for finding in lint(f"{TABLE}{data}\n{model}", "KL1", keras=2)]


@pytest.mark.parametrize(
    "column",
    [
        "table.kind.values",
        "table.loc[:, 'kind']",
        "table.iloc[:, -1:]",
        "table['kind'].astype('category').cat.codes",
        "table['kind'].apply(lambda name: len(name))",
        "pd.concat([table, other]).reset_index()['kind']",
        "pd.read_excel('wells.xlsx')['kind']",
        "pd.DataFrame(rows)['kind']",
        "pd.factorize(names)[0]",
    ],
)
def test_a_column_is_not_one_hot(column):
    head = "Dense(3, 'softmax', input_dim=4)"
    assert codes(f"y = {column}", head, "categorical_crossentropy") == ["KL103"]
    assert codes(f"y = {column}", head, "sparse_categorical_crossentropy") == []


@pytest.mark.parametrize(
    "labels", ["table.T", "table.loc[3]", "table['kind'].apply(lambda row: pd.Series(row))"]
)
def test_what_need_not_be_a_column(labels):
    assert codes(f"y = {labels}", "Dense(3, 'softmax')", "categorical_crossentropy") == []


def test_one_hot_labels_of_unknown_shape():
    head = "Dense(5, '{}', input_dim=4)".format
    assert codes("y = to_categorical(a)", head("sigmoid"), "binary_crossentropy") == ["KL107"]
    assert codes("y = to_categorical(a, 7)", head("softmax"), "mse") == ["KL109"]
    assert codes("y = to_categorical(a, 5)", head("softmax"), "mse") == []


def test_a_loader_of_frames_gives_rows_of_classes():
    head = "Flatten(input_shape=(4, 4, 3)), Dense({}, 'sigmoid')".format
    rows, numbers = (f"x = {FRAME.format(mode)}" for mode in ("", ", class_mode='binary'"))
    assert codes(rows, head(1), "binary_crossentropy", "fit(x)") == ["KL109"]
    assert codes(rows, head(5), "binary_crossentropy", "fit(x)") == []
    assert codes(numbers, head(1), "binary_crossentropy", "fit(x)") == []


def test_an_autoencoder_has_to_restore_its_input():
    assert codes("", "Dense(9, input_dim=10)", "mse", "fit(x, x)") == ["KL109"]
    assert codes("", "Dense(10, input_dim=10)", "mse", "fit(x, x)") == []
    assert codes("", "Dense(9, input_dim=10)", "mse", "fit(x, y)") == []


def test_a_missing_flatten_before_one_sigmoid():
    stack = "Conv1D(4, 3, input_shape=(20, 1)), {}Dense(1, 'sigmoid')".format
    hidden, loss = "Dense(8, 'relu'), ", "binary_crossentropy"
    assert codes("", stack(hidden), loss) == ["KL109"]
    assert codes("", stack("Flatten(), " + hidden), loss) == []
    assert codes("", stack(""), loss) == []
    assert codes("", stack(hidden), loss, "train_on_batch(x, y)") == []


def test_labels_that_do_no_harm():
    assert codes("", "Dense(3, input_dim=4)", "categorical_crossentropy", "predict(x)") == []
    masked = "y = np.array([0, 1, -1])", "Dense(1, 'sigmoid')", "binary_crossentropy"
    assert codes(*masked) == ["KL104"]
    assert codes(*masked, "fit(x, y, sample_weight=y >= 0)") == []
