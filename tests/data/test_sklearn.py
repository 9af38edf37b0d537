"""scikit-learn's data sets, splits and transformers, against scikit-learn."""

import pytest

from kerlint.model.data import Range
from kerlint.model.unknown import UNKNOWN
from tests.data.oracle import agree, assert_true_of, executed, followed
from tests.support import facts_of

GIVEN = """
from sklearn import datasets, preprocessing as pre
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold, RepeatedKFold, StratifiedKFold, train_test_split
from sklearn.utils import shuffle
x, y = datasets.load_iris(return_X_y=True)
"""


@pytest.mark.parametrize("part", ["data", "target"])
@pytest.mark.parametrize(
    "name", ["iris", "wine", "breast_cancer", "digits", "diabetes", "linnerud"]
)
def test_bundled_data_sets(name, part):
    agree(f"{GIVEN}result = datasets.load_{name}().{part}")


EXPRESSIONS = """
datasets.load_digits()["images"]
datasets.make_moons(120)[1]
datasets.make_circles(n_samples=60)[0]
datasets.make_blobs(90, 5, centers=4)[0]
datasets.make_blobs(90, centers=4)[1]
datasets.make_classification(200, 8, n_informative=4, n_classes=3)[1]
datasets.make_regression(50, 3)[1]
datasets.make_regression(50, 3, n_targets=2)[1]
datasets.make_multilabel_classification(70, n_classes=4)[1]
train_test_split(x, y)[0]
train_test_split(x, y, test_size=0.33, random_state=0)[3]
train_test_split(x, y, train_size=0.95)[1]
train_test_split(x, train_size=0.5, test_size=0.21)[1]
train_test_split(x, y, test_size=40, shuffle=False)[2]
np.array(train_test_split(list(range(17)), test_size=0.1)[0])
shuffle(x, y)[1]
shuffle(x, n_samples=20)
pre.MinMaxScaler().fit_transform(x)
pre.MinMaxScaler((-1, 1)).fit(x).transform(x)
pre.MinMaxScaler().fit(x[:50]).transform(x)
pre.MinMaxScaler().fit_transform(y.reshape(-1, 1))
pre.StandardScaler().fit_transform(x.astype("float32"))
pre.MaxAbsScaler().fit_transform(x)
pre.RobustScaler().fit_transform(x)
pre.scale(x)
pre.LabelEncoder().fit_transform(y + 5)
pre.OneHotEncoder().fit_transform(y.reshape(-1, 1)).toarray()
pre.OneHotEncoder(sparse_output=False).fit(y[:, None]).transform(y[:60, None])
pre.LabelBinarizer().fit_transform(y)
pre.LabelBinarizer().fit_transform(datasets.load_breast_cancer().target)
pre.OneHotEncoder(dtype=np.float32, sparse_output=False).fit_transform(y[:, None])
pre.OneHotEncoder(dtype=int, sparse_output=False).fit_transform(y[:, None])
pre.minmax_scale(x, (2, 3))
pre.StandardScaler(with_mean=False).fit_transform(x)
pre.MinMaxScaler().fit(x).inverse_transform(x)
datasets.make_classification(200, shuffle=False)[1][:40]
train_test_split(y, test_size=2)[1]
x[list(KFold(5).split(x))[0][1]]
np.zeros(StratifiedKFold(3).get_n_splits())
np.zeros(RepeatedKFold(n_splits=2, n_repeats=3).get_n_splits())
PCA(n_components=2).fit_transform(x)
""".strip().splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_gives_the_shape_and_no_false_fact(expression):
    agree(f"{GIVEN}result = {expression}")


def test_a_run_of_sorted_labels_may_lack_classes():
    assert followed(GIVEN + "result = y[:100]").classes is UNKNOWN
    assert followed(GIVEN + "result = shuffle(y)[:100]").classes == 3


def test_a_scaler_bounds_only_what_it_was_fitted_to():
    scaled = "import pandas as pd\ntable = pd.read_csv('a.csv')\nscaler = pre.MinMaxScaler()\n"
    assert followed(GIVEN + scaled + "result = scaler.fit_transform(table)").values == Range(0, 1)
    assert followed(GIVEN + scaled + "result = scaler.fit(x).transform(table)").values is UNKNOWN


@pytest.mark.parametrize("folds", ["KFold(5)", "KFold(4, shuffle=True)", "StratifiedKFold(3)"])
def test_folds(folds):
    program = f"{GIVEN}for train, test in {folds}.split(x, y):\n    result = x[train]\n"
    assert_true_of(followed(program), executed(program))
    run = facts_of(program + "    unseen.fit(result, y[train], epochs=1)").runs[0]
    assert (run.loops[-1].over, run.data.x[0].shape[1], run.data.y[0].classes) == ("folds", 4, 3)
