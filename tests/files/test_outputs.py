"""A notebook's saved outputs, as real pandas and NumPy print them, when its file is elsewhere."""

import ast
import contextlib
import io
import json
import os

import numpy as np
import pandas as pd
import pytest

from tests.files.programs import IMPORTS, codes

LOAD = f"{IMPORTS}df = pd.read_csv('beans.csv')"
SPLIT = "x, y = df.drop(columns='kind').values, df['kind'].values"
TRAIN = """
model = keras.Sequential([keras.Input(({},)), keras.layers.Dense({}, activation="softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(x, y)
"""
WIDTH = 21


@pytest.fixture
def notebook(project):
    """Runs the cells, saves them with a last one that is not run, and takes the file away."""
    values = np.random.default_rng(0).random((90, WIDTH))
    table = pd.DataFrame(values, columns=[f"bean size {n}" for n in range(WIDTH)])
    table.assign(kind=np.arange(90) % 3).to_csv("beans.csv", index=False)

    def save(*sources, last, counts=None, keep_file=False, edit=("", "")):
        variables = {}
        cells = [
            {"cell_type": "code", "source": source.replace(*edit), "execution_count": count}
            | {"outputs": outputs_of(source, variables)}
            for source, count in zip(sources, counts or range(1, 9), strict=False)
        ]
        cells.append({"cell_type": "code", "source": last})
        if not keep_file:
            os.remove("beans.csv")
        return project.write({"n.ipynb": json.dumps({"cells": cells})})

    return save


def outputs_of(source, variables):
    *statements, last = ast.parse(source).body
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(ast.unparse(statements), variables)
        is_value = isinstance(last, ast.Expr)
        result = (eval if is_value else exec)(ast.unparse(last), variables)
        shown = {"output_type": "execute_result", "data": {"text/plain": repr(result)}}
    stream = {"output_type": "stream", "name": "stdout", "text": printed.getvalue()}
    return [stream, shown] if result is not None else [stream]


def only_warning(project, code, cell):
    (finding,) = project.report()["findings"]
    assert (finding["code"], finding["severity"]) == (code, "warning")
    assert f"assumes that the saved output of cell {cell} is up to date" in finding["message"]
    assert codes(project, "--no-data") == []
    return finding["message"]


@pytest.mark.parametrize(
    "cell",
    [
        "df.shape",
        "df.head()",
        "print(df.tail(3))",
        "df",
        "df.info()",
        "print('rows', len(df))\nprint(f'shape: {df.shape}')",
        "print('%d columns' % df.shape[1])",
        "len(df), df.shape",
    ],
)  # fmt: skip
def test_the_width_is_learnt(notebook, cell):
    project = notebook(LOAD, "len(df)", cell, SPLIT, last=TRAIN.format(8, 3))
    assert f"{WIDTH}) and the model takes (None, 8)" in only_warning(project, "KL305", 3)


@pytest.mark.parametrize(
    "cell",
    [
        "df['kind'].value_counts()",
        "print(df.kind.value_counts())",
        "df.kind.nunique()",
        "df['kind'].unique()",
        "df.head()",
    ],
)
def test_the_classes_are_learnt(notebook, cell):
    project = notebook(LOAD, cell, SPLIT, last=TRAIN.format(WIDTH, 2))
    assert "3 units" in only_warning(project, "KL104", 2)


def test_a_shape_is_that_of_the_moment_it_was_printed(notebook):
    cell = f"{SPLIT}\nprint(x.shape)\nx = x[:, :5]\nprint(y.shape)"
    assert codes(notebook(LOAD, cell, last=TRAIN.format(5, 3))) == []


def test_lines_that_cannot_be_told_apart_are_left(notebook):
    cell = f"{SPLIT}\nfor part in [x[:, :2]]:\n    print(part.shape)\nprint(x.shape)"
    assert codes(notebook(LOAD, cell, last=TRAIN.format(8, 3))) == []


@pytest.mark.parametrize("counts", [(3, 2, 4), (1, 4, 3)])
def test_a_cell_that_ran_out_of_turn_is_not_trusted(notebook, counts):
    assert codes(notebook(LOAD, "df.shape", SPLIT, last=TRAIN.format(8, 3), counts=counts)) == []


def test_the_source_overrides_an_output(notebook):
    edit = ("df.drop(columns='kind')", "df[['bean size 0', 'bean size 1']]")
    assert codes(notebook(LOAD, SPLIT, "x.shape", last=TRAIN.format(2, 3), edit=edit)) == []


def test_the_file_overrides_an_output(notebook):
    project = notebook(LOAD, "df.shape", SPLIT, last=TRAIN.format(WIDTH, 3), keep_file=True)
    project.write({"beans.csv": "a,kind\n" + "0.5,0\n1.5,1\n2.5,2\n" * 9})
    (finding,) = project.report()["findings"]
    assert (finding["severity"], "(27, 1)" in finding["message"]) == ("error", True)


def test_an_error_stays_one(notebook):
    project = notebook(LOAD, "df.info()", SPLIT, last=TRAIN.format(WIDTH, 1))
    assert {each["severity"] for each in project.report()["findings"]} == {"error"}


def saved_cell(source, printed):
    stream = {"output_type": "stream", "name": "stdout", "text": printed}
    return json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": [stream]}]})


def test_a_loader_says_how_many_classes_it_found(project):
    source = f"""{IMPORTS}
test = keras.utils.image_dataset_from_directory("/kaggle/input/test")
x, y = keras.utils.image_dataset_from_directory("/kaggle/input/train"), None
{TRAIN.format("256, 256, 3", 4).replace("keras.layers", "keras.layers.Flatten(), keras.layers")}"""
    found = "Found 90 files belonging to 1 classes.\nFound 2000 files belonging to 5 classes.\n"
    assert "5 units" in only_warning(
        project.write({"n.ipynb": saved_cell(source, found)}), "KL104", 1
    )


def test_no_count_is_taken_from_a_saved_summary(project):
    source = f"{IMPORTS}model = keras.Sequential([keras.Input((size,)), keras.layers.Dense(2)])\n"
    printed = " dense (Dense)   (None, 2)   18\nTotal params: 18\n18\n"
    project.write(
        {"n.ipynb": saved_cell(source + "model.summary()\nprint(model.count_params())", printed)}
    )
    (model,) = json.loads(project.run("summary", "--format", "json", "n.ipynb").out)["models"]
    assert model["params"] is None
