"""Random chains of what people do to a table, and what must be true of each result."""

import math

import numpy as np
import pandas as pd

from kerlint.model.columns import OtherColumns
from kerlint.model.data import Range
from kerlint.model.unknown import Unknown

PRELUDE = """\
import numpy as np, pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import *
from sklearn.utils import shuffle
df = pd.read_csv("table.csv")
"""
# {c} is any column, {n} one of numbers, {t} one of text, {k} a small number and {i} a place.
ON_FRAMES = """
df = df.drop(columns={c})
df.drop([{c}], axis=1, inplace=True)
df = df.drop(columns=["absent", {c}], errors="ignore")
del df[{c}]
df.pop({c})
df = df[[{n}, {t}]]
df = df.iloc[:, {i}:]
df = df.iloc[{k}:, :-1]
df = df.loc[:, {c}:]
df = df[df.columns[:-1]]
df = df[[c for c in df.columns if c != {c}]]
df = df[{k}:{k}0]
df = df.head({k}0)
df = df.tail({k}0)
df = df.dropna()
df.dropna(subset=[{c}], inplace=True)
df = df.dropna(how="all")
df = df.dropna(axis=1)
df = df.fillna({k})
df = df.fillna({{{n}: 0}})
df = df.fillna(df.mean(numeric_only=True))
df = df.ffill()
df[{n}] = df[{n}].fillna(df[{n}].median())
df[{t}] = df[{t}].fillna("none")
df[{n}].fillna(0, inplace=True)
df = df[df[{n}] > {k}]
df = df[df[{t}] != "b"]
df = df[(df[{n}] < {k}) | (df[{t}] == "a")]
df = df[~df[{t}].isin(["a", "x"])]
df = df.loc[df[{c}].notna()]
df = df.query("kind > 0")
df = df.drop(df[df[{n}] > {k}].index)
df = df.drop_duplicates({c})
df = df.drop_duplicates([{c}, {t}]).drop_duplicates()
df = df[df[{n}].between(1, {k})]
df = df.sample(frac=1, random_state={k})
df = df.sample(frac=0.6, random_state={k})
df = df.sample({k}0, replace=True, random_state=0)
df = shuffle(df, random_state={k})
df = df.sort_values({c})
df = df.sort_values({c}, ascending=False)
df = df.reset_index(drop=True)
df = df.reset_index()
df = df.set_index({c})
df = df.rename(columns={{{c}: "other"}})
df.columns = [c.upper() for c in df.columns]
df, rest = train_test_split(df, test_size=0.3, random_state={k})
rest, df = train_test_split(df, random_state={k})
df, rest = train_test_split(df, shuffle=False)
rest, df = train_test_split(df, shuffle=False)
df[{t}] = df[{t}].map({{"a": 0, "b": 1, "x": 2}})
df[{t}] = df[{t}].str.lower()
df[{c}] = df[{c}].replace({{"a": 0, "b": 1, "C": 2, 1: 7}})
df = df.replace("x", np.nan)
df.replace([0, 2], [5, 6], inplace=True)
df[{t}] = df[{t}].apply(lambda v: 1 if v == "a" else 0)
df[{c}] = df[{c}].astype("category")
df[{c}] = df[{c}].astype("category").cat.codes
df[{c}] = df[{c}].astype(str)
df[{n}] = df[{n}].astype(int)
df[{n}] = df[{n}].astype("float32")
df[{c}] = pd.factorize(df[{c}])[0]
df[{c}] = LabelEncoder().fit_transform(df[{c}])
df[[{n}]] = StandardScaler().fit_transform(df[[{n}]])
df[[{n}]] = MinMaxScaler().fit_transform(df[[{n}]])
df[[{n}]] = SimpleImputer().fit_transform(df[[{n}]])
df["new"] = np.where(df[{n}] > {k}, 1, 0)
df["new"] = np.where(df[{t}] == "a", 0, df[{n}])
df["new"] = df[{n}] / df[{n}]
df["new"] = df[{n}] * {k} - 1
df["new"] = df[{n}] > df[{n}].mean()
df["new"] = np.log(df[{n}])
df["new"] = df[{n}].shift({k})
df["new"] = df[{n}].sort_values()
df["new"] = df[{n}].sort_values().values
df["new"] = df[{n}].reset_index(drop=True)
df["new"] = {k}
df[{n}] -= 1
df = df.assign(more=df[{n}] + 1)
df.loc[df[{n}] > {k}, {n}] = 0
df.loc[df[{t}] == "a", {t}] = "b"
df.iloc[:{k}, {i}] = np.nan
df.insert(0, "first", 1)
df = pd.get_dummies(df)
df = pd.get_dummies(df, columns=[{c}], drop_first=True, dtype=int)
df = pd.concat([df.drop(columns={t}), pd.get_dummies(df[{t}], prefix="p")], axis=1)
df = pd.concat([df, df[{n}].dropna().rename("again")], axis=1)
df = pd.concat([df, df.head({k})])
df = df.join(pd.get_dummies(df[{t}]))
df = df.select_dtypes("number")
df = df.select_dtypes(include=[np.number]) / {k}
df = df.select_dtypes("number"); df = (df - df.mean()) / df.std()
df = df.loc[:, df.columns != {c}]
df = df.loc[:, ~df.columns.isin([{c}, {t}])]
df = df[df.columns.difference([{c}])]
df = df.drop(df.columns[[0, {i}]], axis=1)
df = df.filter([{n}, "absent", {t}])
df.columns = df.columns.str.strip().str.upper()
df[{c}] = pd.to_numeric(df[{c}], errors="coerce")
df = df.replace("a", "7").apply(pd.to_numeric, errors="coerce")
df[{c}] = pd.Categorical(df[{c}])
df[{c}] = pd.Categorical(df[{c}]).codes
df["new"] = df[{n}].rolling({k}).mean()
df = pd.DataFrame(df.values, columns=df.columns)
if len(str(df)) % 2: df = df.dropna()
if len(str(df)) % 2: df["new"] = df[{n}] + 1
""".strip().splitlines()
TO_ARRAYS = """
x = df
x = df.values
x = df[{c}]
x = df[{c}].to_numpy()
x = df[{n}].values
x = np.array(df[[{n}]])
x = df.select_dtypes("number").to_numpy("float32")
x = df.select_dtypes("number").values
x = pd.get_dummies(df[{c}]).values
x = LabelEncoder().fit_transform(df[{c}])
x = np.unique(df[{c}], return_inverse=True)[1]
x = np.array(df[{c}].tolist())
x = np.array([int(v) - 1 for v in df[{n}]])
x = np.array([int(v) for v in df[{n}] if v > 1])
x = np.array([{{"a": 0, "b": 1, "c": 2}}[v.lower()] for v in df[{t}]])
x = np.array([["x", "C", "b", "a"].index(v) for v in df[{t}]][{i}:])
x = np.array([[float(a), b] for a, b in zip(df[{n}], df[{n}])])
x = LabelBinarizer().fit_transform(df[{t}])
x = OneHotEncoder(sparse_output=False).fit_transform(df[[{c}]])
x = OneHotEncoder(drop="first").fit_transform(df[[{t}, "kind"]]).toarray()
x = OrdinalEncoder().fit_transform(df[[{t}]])
x = MinMaxScaler().fit_transform(df.select_dtypes("number"))
x = ColumnTransformer([("c", OneHotEncoder(sparse_output=False), [{t}])], remainder="passthrough").fit_transform(df)
x = np.zeros((df[{c}].nunique(), len(df[{t}].unique()), len(df), df["kind"].max()))
""".strip().splitlines()  # noqa: E501
ON_ARRAYS = """
x = x[:, {i}]
x = x[:, :-1]
x = x[:, [0, {i}]]
x = x[{k}:]
x = x[:{k}0]
x = x[::-1]
x = x[x[:, 0] > {k}]
x = x[x != 1]
x = x[np.random.RandomState({k}).permutation(len(x))]
x = x.astype("float32")
x = x.astype(int)
x = x - 1
x = x / {k}
x = x.reshape(-1, 1)
x = x.T
x = x.argmax(axis=1)
x = np.split(x, [{k}], axis=1)[{i} % 2]
x = np.delete(x, {i}, axis=1)
x = np.hstack([x, x])
x = np.nan_to_num(x)
x = x.copy(); np.nan_to_num(x, copy=False)
x = np.sort(x, axis=0)
x = np.where(x == 1, 0, 1)
x = x.copy(); x[:, {i}] = LabelEncoder().fit_transform(x[:, {i}])
x = x.copy(); x[:{k}] = 0
x = x.copy(); y = x[:, 0]; np.random.RandomState(0).shuffle(x); x = y
x = train_test_split(x, random_state={k})[0]
x = StandardScaler().fit_transform(x)
""".strip().splitlines()


def write_table(seed):
    random, rows = np.random.default_rng(seed), 120
    kinds = random.choice(4, rows, p=[0.5, 0.3, 0.18, 0.02])
    table = pd.DataFrame({
        "size": random.normal(3, 2, rows).round(2),
        "colour": random.choice(["a", "b", "C"], rows),
        "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 9, rows)),
        "town": np.where(random.random(rows) < 0.03, None, random.choice(["a", "x"], rows)),
        "ok": random.random(rows) < 0.5,
        "kind": np.sort(kinds) if seed % 2 else kinds,
    })  # fmt: skip
    table.to_csv("table.csv", index=False)
    table.to_json("table.json", orient="records")


def step(chance, templates, frame):
    """One of the templates, filled in with columns that the frame has."""
    names = list(frame.columns)
    numbers = list(frame.select_dtypes("number").columns) or names
    pools = {"c": names, "n": numbers, "t": [n for n in names if n not in numbers] or names}
    parts = chance.choice(templates).replace("{{", "\0").replace("}}", "\1").split("{")
    pools |= {"k": range(1, 6), "i": range(3)}
    filled = parts[0] + "".join(repr(chance.choice(pools[p[0]])) + p[2:] for p in parts[1:])
    return filled.replace("\0", "{").replace("\1", "}")


def assert_true_of(array, real):
    assert all(isinstance(a, Unknown) or a == b for a, b in _axes(array, real))
    values = np.asarray(real)
    if isinstance(array.dtype, str) and not isinstance(real, pd.DataFrame):
        is_text = array.dtype == "string" and values.dtype.kind in "OU"
        assert is_text or array.dtype == values.dtype.name
    flat = pd.Series(values.ravel())
    _assert_values(array, flat if array.encoding != "one-hot" else None)
    if array.encoding == "one-hot":
        marks = values.astype(int).sum(axis=-1)
        seen = all(each.cells and not each.cells.more for each in array.columns)
        assert marks.max() <= 1 and (marks.min() == 1 or not seen)  # an unseen NaN marks no class
    if array.order and not array.mixed:
        _assert_order(array.order, values.argmax(-1) if array.encoding == "one-hot" else flat)
    frame = real if isinstance(real, pd.DataFrame) else pd.DataFrame(values.reshape(len(real), -1))
    for place, column in enumerate(array.columns):
        if array.aligned:
            if isinstance(real, pd.DataFrame) and not isinstance(column.name, Unknown):
                assert column.name == real.columns[place]
            _assert_column(column, frame.iloc[:, place], isinstance(real, pd.DataFrame))
        elif isinstance(real, pd.DataFrame) and not isinstance(column.origin, OtherColumns):
            _assert_column(column, frame[column.name], True)
        elif column.non_finite and column.non_finite.sure:
            assert _non_finite(flat)


def _axes(array, real):
    if isinstance(array.shape, Unknown):
        return [(array.rows, len(real))]
    return zip(array.shape, real.shape, strict=True)


def _non_finite(cells):
    return sum(each is None or each != each or each in (math.inf, -math.inf) for each in cells)


def _assert_column(column, cells, typed):
    if typed and isinstance(column.dtype, str):
        assert str(cells.dtype) in {"string": ("str", "object")}.get(column.dtype, [column.dtype])
    _assert_values(column, cells)
    present = cells.dropna()
    if isinstance(column.classes, int):
        assert present.nunique() == column.classes
    if column.levels:
        assert (
            np.allclose(sorted(set(present)), column.levels)
            if _are_numbers(column.levels)
            else set(present) == set(column.levels)
        )
    if column.text:
        assert all(isinstance(each, str) for each in present)
    if column.non_finite and column.non_finite.sure:
        assert _non_finite(cells)
    if column.order:
        _assert_order(column.order, cells)


def _are_numbers(levels):
    return all(isinstance(each, (int, float)) for each in levels)


def _assert_values(facts, cells):
    present = None if cells is None else cells.dropna()
    if present is None or present.empty:
        return
    if isinstance(facts.values, Range):
        low, high, slack = float(min(present)), float(max(present)), 1e-4
        assert facts.values.low - slack <= low and high <= facts.values.high + slack
        assert low <= facts.values.attained[0] + slack and high >= facts.values.attained[1] - slack
    if facts.encoding == "ids":
        assert all(each >= 0 and each % 1 == 0 for each in cells)
    if facts.highest and facts.highest.sure and not isinstance(facts.highest.value, Unknown):
        assert max(present) >= facts.highest.value - 1e-4


def _assert_order(order, cells):
    expected = np.repeat(range(len(order.runs)), [count for _, count in order.runs])
    held = pd.factorize(expected[order.start : order.stop])[0]
    assert pd.factorize(np.asarray(cells))[0].tolist() == held.tolist()
