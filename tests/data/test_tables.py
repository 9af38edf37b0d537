"""What is certain of a table, whatever its file holds."""

# ruff: noqa: E501 - each program keeps to one line of its table

import numpy as np
import pytest

from kerlint.model.unknown import UNKNOWN
from tests.data import chains
from tests.data.oracle import assert_true_of, executed, followed
from tests.support import facts_of

GIVEN = """
import pandas as pd
from sklearn.model_selection import train_test_split
table = pd.read_csv({path})
numbers = np.loadtxt({path}, delimiter=",", skiprows=1)
"""


@pytest.fixture
def given(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b,c\n" + "".join(f"{i},{i / 2},{i % 3}\n" for i in range(12)))
    return GIVEN.format(path=repr(str(path)))


PROGRAMS = [
    ("result = table['c']", (UNKNOWN,)),
    ("result = table.dropna().pop('c').astype('float32').values", (UNKNOWN,)),
    ("result = table[table['a'] > 3].iloc[:, -1].to_numpy()", (UNKNOWN,)),
    ("result = table.values[:, 2].reshape(-1, 1)", (UNKNOWN, 1)),
    ("result = train_test_split(table[['a', 'b']])[0]", (UNKNOWN, 2)),
    ("result = table.drop(columns='c')", (UNKNOWN, UNKNOWN)),
    ("result = pd.get_dummies(table['c']).values", (UNKNOWN, UNKNOWN)),
    ("result = numbers[:, 2]", (UNKNOWN,)),
    ("result = numbers", UNKNOWN),
    ("result = pd.factorize(table['c'])[0]", (UNKNOWN,)),
    ("result = pd.DataFrame(numbers, columns=['p', 'q', 'r'])['q']", (UNKNOWN,)),
    ("result = pd.DataFrame(numbers, columns=[['p', 'p', 'q'], ['r', 's', 't']])['p']", UNKNOWN),
    ("result = table['c'].apply(lambda c: 1 if c else 0)", (UNKNOWN,)),
    ("pair = pd.Series\nresult = table['c'].apply(lambda c: pair([c, c]))", UNKNOWN),
    ("result = numbers[:, 0:2]\nlabels = numbers[:, 2]", (UNKNOWN, 2)),
    ("result = table.iloc[:, 1:3]\nlabels = table.iloc[:, 0]", (UNKNOWN, 2)),
    ("result = table.iloc[:, [0, 2]]", (UNKNOWN, 2)),
    ("result = table.values[:, -1:]", (UNKNOWN, 1)),
    ("result = table.loc[table.a > 3, 'c']", (UNKNOWN,)),
    ("result = pd.get_dummies(pd.concat([table, table]), columns=['c']).a", (UNKNOWN,)),
    ("result = table[['a', 'b']].copy()\nresult['d'] = 1", (UNKNOWN, 3)),
    ("result = table[['a', 'b']].copy()\nresult.insert(0, 'd', 1)", (UNKNOWN, UNKNOWN)),
    ("result = np.stack(table['a'].map(lambda a: [a, a]).values)", UNKNOWN),
    ("result = np.array(table['a'].map(lambda a: [a, a]).values.tolist())", UNKNOWN),
    ("result = np.array(list(table['a'].map(lambda a: [a, a])))", UNKNOWN),
    ("result = table['a'].map(lambda a: np.ones(2)).values[0]", UNKNOWN),
]


@pytest.mark.parametrize(("program", "shape"), PROGRAMS)
def test_axes(given, program, shape):
    array = followed(given + program)
    assert_true_of(array, np.asarray(executed(given + program)))
    assert array.shape == shape


WITH_FILE = """
import pandas as pd
from sklearn import compose, impute, pipeline, preprocessing as pre
df = pd.read_csv("table.csv")
"""
# Each of the functions that `PROGRAMS` leaves out. `tests/unknowns` blanks these too.
EXPRESSIONS = """
df.age.fillna(df.age.median()).to_frame()
df[["age"]].ffill().round().assign(one=1).rename(columns={"one": "two"})
df.colour.replace({"a": "b"}).isin(["b"])
df[df.age.notna()].filter(["kind"]).reset_index(drop=True)
df.set_index("town").select_dtypes("number").head(9)
df.sample(frac=1).sort_values("kind")[["kind"]].join(df.ok)
df.drop_duplicates("kind").kind.unique()
np.zeros((df.kind.nunique(), len(df.town.value_counts()), len(df.ok.tolist())))
pd.Categorical(df.colour).codes
pd.to_numeric(df.colour, errors="coerce").shift(2).rolling(3).mean()
df[df.columns.drop("ok").difference(["age"]).tolist()]
df.loc[:, df.columns.isin(["age"])]
pipeline.make_pipeline(impute.SimpleImputer()).fit(df[["age"]]).transform(df[["age"]])
pipeline.Pipeline([("s", pre.MinMaxScaler())]).fit_transform(df[["age"]])
compose.ColumnTransformer([("c", pre.OrdinalEncoder(), ["colour"])]).fit_transform(df)
compose.make_column_transformer((pre.StandardScaler(), ["age"])).fit_transform(df)
df[df.age.between(1, 5)].query("kind > 0")
pd.read_json("table.json")[["age", "kind"]]
pd.DataFrame([{"a": 1, "b": 2}, {"a": 3, "b": 4}])
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_gives_the_width_and_no_false_fact(expression, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chains.write_table(1)
    program = f"{WITH_FILE}result = {expression}"
    array, real = followed(program), executed(program)
    chains.assert_true_of(array, real)
    assert array.shape[1:] == real.shape[1:]


ROWS = """import csv
file = open("table.csv")
rows, kinds = csv.reader(file), []
"""


@pytest.mark.parametrize(
    ("program", "shape", "classes"),
    [
        ("next(rows)\nresult = np.array([int(row[-1]) for row in rows])", (120,), 4),
        ("result = np.array([int(row['kind']) for row in csv.DictReader(open('table.csv'))])", (120,), 4),
        ("result = np.array([int(row[-1]) for row in list(rows)[1:]])", (120,), UNKNOWN),
        ("next(rows)\nresult = np.array([int(row[5]) for row in rows][:50])", (50,), UNKNOWN),
        ("next(rows)\nresult = np.array([[float(v) for v in r[::5]] for r in rows])", (120, 2), UNKNOWN),
        ("next(rows)\nfor row in rows:\n    kinds.append(int(row.pop()))\nresult = np.array(kinds)", (120,), 4),
        ("next(rows)\nfor row in rows:\n    if row[5] != '3':\n        kinds.append(int(row[5]))\nresult = np.array(kinds)", (UNKNOWN,), UNKNOWN),
        ("next(rows), next(rows)\nresult = np.array([int(row[5]) for row in rows])", (UNKNOWN,), UNKNOWN),
        ("file.readline()\nresult = np.array([int(row[5]) for row in rows])", (UNKNOWN,), UNKNOWN),
    ],
)  # fmt: skip
def test_the_rows_of_the_csv_module(program, shape, classes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chains.write_table(1)
    array = followed(ROWS + program)
    chains.assert_true_of(array, executed(ROWS + program))
    assert (array.shape, array.classes) == (shape, classes)


def test_a_dict_of_a_table_has_its_columns(given):
    program = f"{given}unseen.fit(dict(table[['a', 'b']]), epochs=1)"
    assert facts_of(program).runs[0].data.x_keys == ("a", "b")


def test_the_dummies_of_a_column_are_one_hot(given):
    program = "result = train_test_split(pd.get_dummies(table['c']))[0].values"
    assert followed(given + program).encoding == "one-hot"
    dropped = "result = pd.get_dummies(table['c'], drop_first=True)"
    assert followed(given + dropped).encoding is UNKNOWN
