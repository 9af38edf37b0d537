"""The rules on data from a table, each beside its look-alikes."""

# ruff: noqa: E501 - each program keeps to one line of its table

import keras
import numpy as np
import pytest

from kerlint.catalogue import load_catalogue
from tests.rules.data.programs import START
from tests.support import lint

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

SPLIT = "a, b, p, q = train_test_split(x, y)\nm, s = net(2), StandardScaler()\n"
IDS = """
def lookup(rows):
    model = keras.Sequential([keras.Input((1,)), layers.Embedding(rows, 2), layers.Flatten(), layers.Dense(1)])
    model.compile("adam", "mse")
    return model
"""

# A code, the program, and a part of the message. Real Keras fails on each, or its loss is NaN.
ERRORS = [
    ("KL701", "h = net(2).fit(df[['area', 'age']], y)", "'age' of beans.csv, among the features, has 12 NaN values"),
    ("KL701", "h = net(2).fit(StandardScaler().fit_transform(df[['area', 'age']]), y)", "12 NaN"),
    ("KL701", "h = net(2).fit(df.iloc[:, 1:3].to_numpy('float32') / 9, y)", "'age'"),
    ("KL701", "a, _, p, _ = train_test_split(df[['age']], y)\nh = net(1).fit(a, p)", "12 NaN"),
    ("KL701", "h = net(2, 1, 'mse', None).fit(x, df.ripe.map({'yes': 1, 'no': 0}))", "map has no key 'Yes'"),
    ("KL701", "h = net(1).fit((df.area / df.kind).values[:, None], y)", "40 infinite values ('/' gives them)"),
    ("KL701", "df['l'] = np.log(df['kind'])\nh = net(1).fit(df[['l']], df.farm % 3)", "log gives them"),
    ("KL701", "df['d'] = df.area.diff()\nh = net(1).fit(df[['d']], y)", "diff leaves them"),
    ("KL701", "df['m'] = df.area.rolling(4).mean()\nh = net(1).fit(df[['m']], y)", "at least 3 NaN"),
    ("KL701", "h = net(1).fit(df[['ripe']].apply(pd.to_numeric, errors='coerce'), y)", "to_numeric"),
    ("KL701", "df.dropna()\nh = net(1).fit(df[['age']], y)", "dropna"),
    ("KL701", "rows = tf.data.Dataset.from_tensor_slices((df[['age']].values, y))\nh = net(1).fit(rows.batch(8))", "12 NaN"),
    ("KL701", "t = np.genfromtxt('beans.csv', delimiter=',', skip_header=1)\nh = net(3).fit(t[:, :3], y)", "column 2 of beans.csv"),
    ("KL702", "net(2).fit(x, df['variety'].to_numpy())", "'variety' of beans.csv, among the targets, holds text such as 'cali'"),
    ("KL702", "net(2).fit(df[['area', 'ripe']], y)", "get_dummies"),
    ("KL702", "net(4).fit(pd.get_dummies(df[['area', 'ripe']]).values, y)", "booleans in 'ripe_Yes'"),
    ("KL702", "net(2).fit(df.values[:, :2], y)", "array of objects"),
    ("KL702", "df['farm'] = df.farm.astype(str).replace('3', '?')\nnet(1).fit(df[['farm']].values, y)", "na_values='?'"),
    ("KL702", "net(2).fit(x[:4], np.array(['a', 'b', 'a', 'c']))", "the targets hold text"),
    ("KL104", "net(2, 2).fit(x, LabelEncoder().fit_transform(df.variety))", "beans.csv has 3 classes in 'variety', and the last layer has 2 units"),
    ("KL104", "net(2, 2).fit(x, pd.factorize(df.variety)[0])", "3 classes"),
    ("KL104", "d = df.dropna()\nnet(1, 2).fit(d[['age']], d.variety.astype('category').cat.codes)", "3 classes"),
    ("KL104", "net(2).fit(x, y + 1)", "subtract 1"),
    ("KL109", "net(2, 4, 'categorical_crossentropy').fit(x, pd.get_dummies(df.variety, dtype=float))", "beans.csv"),
    ("KL305", "net(3).fit(pd.get_dummies(df[['area', 'ripe']], dtype=int), y)", "(120, 4)"),
    ("KL305", "MinMaxScaler().fit(x).inverse_transform(net(2, 1, 'mse', None).predict(x))", "fitted on 2 columns"),
    ("KL305", "StandardScaler().fit(x).inverse_transform(np.ones((5, 3)))", "is given 3"),
    ("KL306", IDS + "lookup(df.farm.nunique()).fit(df.farm.values, x[:, 0])", "'farm' of beans.csv has ids up to 117"),
    ("KL306", "i = keras.Input((2,))\nm = keras.Model(i, layers.Embedding(3, 1)(i[:, 0]) + layers.Embedding(40, 1)(i[:, 1]))\nm.compile('adam', 'mse')\nm.fit(df[['kind', 'farm']].values, x[:, 0])", "'farm' of beans.csv"),
    ("KL306", IDS + "a, _, p, _ = train_test_split(df.farm.values, x[:, 0])\nlookup(40).fit(a, p)", "input_dim=118"),
]  # fmt: skip

WARNINGS = [
    ("KL701", "a, _, p, _ = train_test_split(df[['age']][:20], y[:20])\nnet(1).fit(a, p)", "assumes that the random split"),
    ("KL306", IDS + "a, _, p, _ = train_test_split(df.farm.values, x[:, 0])\nlookup(df.farm.max()).fit(a, p)", "assumes"),
    ("KL104", "for i, j in KFold(7, shuffle=True).split(x):\n    net(2, 2).fit(x[i], y[i])", "'kind' of beans.csv"),
    ("KL703", SPLIT + "m.fit(s.fit_transform(a), p)\nm.evaluate(b, q)", "scaled by StandardScaler and evaluated on unscaled"),
    ("KL703", SPLIT + "m.fit(a, p, validation_data=(s.fit(a).transform(b), q))", "trained on unscaled features"),
    ("KL703", SPLIT + "m.fit((a - a.mean(0)) / a.std(0), p)\nm.predict(b)", "scaled by '/'"),
    ("KL703", SPLIT + "m.fit(s.fit_transform(a), p)\nm.evaluate(s.fit_transform(b), q)", "fitted again on the features"),
    ("KL703", "m, e = net(2), LabelEncoder()\nm.fit(x, e.fit_transform(df.variety))\nm.evaluate(x[40:], e.fit_transform(df.variety[40:]))", "which hold other classes"),
    ("KL703", "load = lambda path: StandardScaler().fit_transform(pd.read_csv(path)[['area']])\nm = net(1)\nm.fit(load('beans.csv'), y)\nm.predict(load('later.csv'))", "fitted again"),
    ("KL703", SPLIT + "m.fit(a * 0.001, p)\nm.predict(b)", "scaled by '*'"),
    ("KL703", SPLIT + "m.fit(make_pipeline(SimpleImputer(), s).fit_transform(a), p)\nm.predict(b)", "StandardScaler"),
    ("KL703", "a, b = train_test_split(df[['area', 'price']])\na[['price']] = MinMaxScaler().fit_transform(a[['price']])\nm = net(2)\nm.fit(a, y[:90])\nm.predict(b)", "MinMaxScaler"),
    ("KL704", "net(2).fit(df[['area', 'kind']], y)", "the target, 'kind' of beans.csv, is among the features"),
    ("KL704", "net(2, 3, 'categorical_crossentropy').fit(StandardScaler().fit_transform(df[['area', 'kind']]), keras.utils.to_categorical(y))", "'kind'"),
    ("KL704", "df['copy'] = df['kind']\nnet(2).fit(df[['area', 'copy']], y)", "as 'copy'"),
    ("KL704", "net(4).fit(pd.get_dummies(df[['area', 'variety']]), LabelEncoder().fit_transform(df.variety))", "as 'variety_cali'"),
    ("KL704", "t = pd.read_csv('absent.csv')\nnet(4).fit(t.drop(columns='id').values, t['kind'])", "the target, 'kind', is"),
    ("KL705", "net(2).fit(x, y, validation_split=0.4)", "holds out the last 48 of them, so the model is never trained on class 2"),
    ("KL705", "net(2).fit(x, LabelEncoder().fit_transform(df.variety), validation_split=0.2)", "never scored on classes 'sira' and 'cali'"),
    ("KL705", "a, b, p, q = train_test_split(x, y, shuffle=False)\nnet(2).fit(a, p, validation_data=(b, q))", "never scored"),
    ("KL705", "m = net(2)\nm.fit(x[:80], y[:80])\nm.evaluate(x[80:], y[80:])", "never trained on class 2"),
    ("KL705", "d = df.sample(frac=1).sort_values('kind')\nnet(1).fit(d[['area']], d.kind, validation_split=0.4)", "class 2"),
    ("KL705", "from sklearn.datasets import load_iris\nnet(4).fit(*load_iris(return_X_y=True), validation_split=0.2)", "classes 0 and 1"),
    ("KL705", "net(2).fit(x, np.repeat([0, 1, 2], 40), validation_split=0.4)", "class 2"),
    ("KL705", "net(2).fit(x, np.concatenate([np.zeros(90), np.ones(30)]), validation_split=0.25)", "class 1"),
    ("KL305", "t = pd.read_csv('absent.csv')\nnet(4).fit(t.iloc[:, 0:3], t.iloc[:, -1])", "the table has at least 3 columns"),
]  # fmt: skip

# These train on real Keras.
LOOK_ALIKES = [
    "d = df.dropna()\nh = net(1).fit(d[['age']], d.kind)",
    "df.fillna({'age': 0}, inplace=True)\nh = net(1).fit(df[['age']], y)",
    "df['age'] = df.age.fillna(df.age.median())\nh = net(1).fit(df[['age']], y)",
    "d = df[df.age > 0]\nh = net(1).fit(d[['age']], d.kind)",
    "h = net(1).fit(SimpleImputer().fit_transform(df[['age']]), y)",
    "a = df[['age']].to_numpy(copy=True)\na[np.isnan(a)] = 0\nh = net(1).fit(a, y)",
    "a = df[['age']].to_numpy(copy=True)\nnp.nan_to_num(a, copy=False)\nh = net(1).fit(a, y)",
    "h = net(1, first=[layers.Lambda(keras.ops.nan_to_num)]).fit(df[['age']], y)",
    "skip = lambda t, p: keras.ops.square(keras.ops.nan_to_num(t) - p)\nh = net(1, 1, skip, None).fit(x[:, :1], df.age)",
    "h = net(4).fit(pd.get_dummies(df[['area', 'ripe']]), y)",
    "h = net(2).fit(df.values[:, :2].astype('float32'), y)",
    "a = df[['area', 'ripe']].values\na[:, 1] = LabelEncoder().fit_transform(a[:, 1])\nh = net(2).fit(StandardScaler().fit_transform(a), y)",
    "h = net(2).fit(x, df.ripe.str.lower().map({'yes': 1, 'no': 0}))",
    "d = df[df.kind < 2]\nh = net(1, 2).fit(d[['area']], d.kind)",
    "h = net(2, 2).fit(x, np.where(y == 2, 1, 0))",
    SPLIT + "h = m.fit(s.fit_transform(a), p, validation_data=(s.transform(b), q))",
    SPLIT + "h = m.fit(s.fit_transform(a), p)\nm.predict((b - s.mean_) / s.scale_)",
    SPLIT + "h = m.fit(a, LabelEncoder().fit_transform(p))\nm.evaluate(b, LabelEncoder().fit_transform(q))",
    SPLIT + "h = m.fit(Normalizer().fit_transform(a), p)\nm.predict(Normalizer().fit_transform(b))",
    "a, b = train_test_split(df)\na['price'] = a.price / 1000\nm = net(1, 1, 'mse', None)\nh = m.fit(a[['area']], a.price)\nm.predict(b[['area']])",
    "for i, j in KFold(2, shuffle=True).split(x):\n    s = StandardScaler()\n    h = net(2).fit(s.fit_transform(x[i]), y[i], validation_data=(s.transform(x[j]), y[j]))",
    "a = df[['age']].to_numpy(copy=True)\nnp.fmax(a, 0, out=a)\nh = net(1).fit(a, y)",
    "for c in ['age', 'area']:\n    if df[c].isna().any(): continue\n    h = net(1).fit(df[[c]], y)",
    "a = df[['age']].values\nh = net(1).fit(x[:, :1], y)\nif not np.isnan(a).any(): h = net(1).fit(a, y)",
    "for c in ['ripe', 'area']:\n    if pd.api.types.is_numeric_dtype(df[c]): h = net(1).fit(df[[c]], y)",
    "h = net(4).fit(np.array(pd.get_dummies(df[['area', 'ripe']]).values.tolist()), y)",
    "h = net(2).fit(x, np.array([k for k in df[['kind', 'ripe']].values[:, 0]]))",
    "a, p = map(np.array, zip(*zip(x, y)))\nh = net(2).fit(a, p)",
    "parts = [np.array(each) for each in zip(*zip(x, y))]\nh = net(2).fit(parts[0], parts[1])",
    SPLIT + "h = m.fit(a * 1.0, p)\nm.predict(b)",
    SPLIT + "h = m.fit(a, p)\nm.predict(b * 1.1)\nm.predict(b * np.array([1, 0]))",
    SPLIT + "h = m.fit(s.fit_transform(x), y)\nm.predict(s.fit_transform(x)[:5])",
    "load = lambda: StandardScaler().fit_transform(pd.read_csv('beans.csv')[['area']])\nm = net(1)\nh = m.fit(load(), y)\nm.predict(load())",
    "h = net(2, 2, 'mse', None).fit(x, x)",
    "h = net(2, 1, 'mse', None).fit(x[:-1], x[1:, 0])",
    "df['next'] = df.area.shift(-1)\nd = df.dropna()\nh = net(2, 1, 'mse', None).fit(d[['area', 'price']], d['next'])",
    "d = df.sample(frac=1)\nh = net(1).fit(d[['area']], d.kind, validation_split=0.4)",
    "t = df[['area', 'kind']].to_numpy(copy=True)\na, p = t[:, :1], t[:, 1]\nnp.random.shuffle(t)\nh = net(1).fit(a, p, validation_split=0.4)",
    "h = net(2, 1, 'mse', None).fit(x, y, validation_split=0.4)",
    "MinMaxScaler().fit(x[:, :1]).inverse_transform(x)\nh = net(2).fit(x, y)",
    IDS + "h = lookup(int(df.farm.max()) + 1).fit(df.farm.values, x[:, 0])",
]  # fmt: skip


def loss_of(program):
    keras.utils.set_random_seed(0)
    variables = {}
    exec(START + program, variables)
    return variables["h"].history["loss"][-1]


def only_finding(program, code):
    (finding,) = lint(START + program)
    assert finding.code == code
    return finding


@pytest.mark.parametrize(("code", "program", "words"), ERRORS)
def test_an_error_is_reported_and_is_real(code, program, words):
    finding = only_finding(program, code)
    assert finding.severity == "error"
    assert words in finding.message
    if code == "KL701":
        assert not np.isfinite(loss_of(program))
    else:
        with pytest.raises(Exception, match=r"(?i)string|dtype|range|shape|not in|broadcast"):
            loss_of(program)


@pytest.mark.parametrize(("code", "program", "words"), WARNINGS)
def test_a_warning_is_reported(code, program, words):
    finding = only_finding(program, code)
    assert finding.severity == "warning"
    assert words in finding.message


@pytest.mark.parametrize("program", LOOK_ALIKES)
def test_a_look_alike_is_silent_and_trains(program):
    assert lint(START + program) == []
    assert np.isfinite(loss_of(program))


@pytest.mark.parametrize(
    ("ids", "size"),
    [
        ("pd.read_csv('absent.csv')['user']", "ids.max()"),
        ("pd.read_csv('absent.csv')['user'].values", "int(np.max(ids))"),
        ("pd.read_csv('absent.csv').user.to_numpy().reshape(-1, 1)", "ids.max()"),
        ("pd.read_csv('absent.csv')['user']", "max(ids)"),
        ("np.load('absent.npy')", "int(ids.max())"),
    ],
)
def test_an_embedding_of_the_highest_id_is_one_short_whatever_that_is(ids, size):
    program = f"{IDS}ids = {ids}\nlookup({size}%s).fit(ids, np.load('stars.npy'))"
    finding = only_finding(program % "", "KL306")
    assert (finding.severity, "add 1 to input_dim" in finding.message) == ("error", True)
    assert lint(START + program % " + 1") == []


@pytest.mark.parametrize(
    "targets",
    ["make_regression(120, 5)[1]", "np.random.randn(120)", "np.sin(np.linspace(0, 20, 120))"],
)
def test_generated_targets_have_the_range_of_their_generator(targets):
    program = f"from sklearn.datasets import *\nnet(2, 1, 'mse', 'sigmoid').fit(x, {targets})"
    only_finding(program, "KL108")


def test_advice():
    (unscaled,) = lint(START + "net(2).fit(x, y)", "KL707")
    assert unscaled.message.startswith("'price' of beans.csv reaches 8,9")
    assert not lint(START + "net(2, first=[layers.BatchNormalization()]).fit(x, y)", "KL707")
    (early,) = lint(START + "x = StandardScaler().fit_transform(x)\n" + SPLIT, "KL708")
    assert "all 120 rows" in early.message


@pytest.mark.parametrize("code", ["KL701", "KL702", "KL703", "KL704", "KL705", "KL707", "KL708"])
def test_the_good_example_trains(code):
    variables = {}
    exec(load_catalogue()[code].good, variables)
    assert all(np.isfinite(each).all() for each in variables["model"].get_weights())
