"""The data sets that come with scikit-learn, and those that it generates."""

import math

from kerlint.model.columns import Order
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.heap import Store
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue
from ..arrays import algebra
from ..arrays.arguments import family, size_of
from ..arrays.samples import features, labels, measured
from ..arrays.values import ArrayValue, made
from ..numpy.random import normal
from ..registry import function, handler


@dataclass(eq=False)
class _Bunch(Value):
    entries: Store

    def attribute(self, vm: Runtime, name: str) -> object:
        return self.entries.get(name, UnknownValue(harmless=True))

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.heap.write(self.entries, name, value)

    def item(self, vm: Runtime, key: object) -> object:
        return self.attribute(vm, str(key))

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        for name in [key] if isinstance(key, str) else list(self.entries):
            self.assign_attribute(vm, name, value if name is key else UnknownValue())

    def parts(self) -> list[object]:
        return list(self.entries.values())


_COVER_TYPES = Array((581_012,), "int32", Range(1, 7), "ids", 7)
_SKLEARN = {
    "load_iris": (measured((150, 4), 0.1, 7.9), labels(150, 3, mixed=False)),
    "load_wine": (measured((178, 13), 0.13, 1680), labels(178, 3, mixed=False)),
    "load_breast_cancer": (measured((569, 30), 0, 4254), labels(569, 2)),
    "load_digits": (Array((1797, 64), "float64", Range(0, 16), mixed=True), labels(1797, 10)),
    "load_diabetes": (features((442, 10)), measured((442,), 25, 346)),
    "load_linnerud": (measured((20, 3), 1, 251), measured((20, 3), 31, 247)),
    "load_boston": (features((506, 13)), measured((506,), 5, 50)),
    "fetch_california_housing": (features((20_640, 8)), measured((20_640,), 0.14999, 5.00001)),
    "fetch_covtype": (features((581_012, 54)), _COVER_TYPES),
    "fetch_olivetti_faces": (features((400, 4096), "float32"), labels(400, 40, mixed=False)),
}
# By the shape of the features.
_SORTED: dict[object, Order] = {
    (150, 4): Order(((0, 50), (1, 50), (2, 50)), 0, 150),
    (178, 13): Order(((0, 59), (1, 71), (2, 48)), 0, 178),
    (400, 4096): Order(tuple((person, 10) for person in range(40)), 0, 400),
}


@family("sklearn.datasets.", _SKLEARN)
def _load(arrays: tuple[Array, Array], vm: Runtime, given: Arguments) -> object:
    as_pair = given.get(0, "return_X_y", False)
    plain = given.get(None, "as_frame", False) is False and given.get(None, "n_class", 10) == 10
    if not plain or not isinstance(as_pair, bool):
        return UnknownValue(harmless=True)
    features, labels = (replace(array, span=vm.span) for array in arrays)
    labels = replace(
        labels,
        order=_SORTED.get(features.shape) if given.get(None, "shuffle", False) is False else None,
    )
    x, y = ArrayValue(vm, replace(features, mixed=labels.mixed)), ArrayValue(vm, labels)
    if as_pair:
        return x, y
    entries: dict[str, object] = {"data": x, "target": y}
    if isinstance(labels.classes, int) and labels.classes <= 10 and labels != _COVER_TYPES:
        entries["target_names"] = ListValue(vm, AbstractSequence(UnknownString(""), labels.classes))
    if isinstance(features.shape, tuple) and features.shape[1] != 4096:
        names = AbstractSequence(UnknownString(""), size_of(features.shape[1]))
        entries["feature_names"] = ListValue(vm, names)
    if features.shape == (1797, 64):
        entries["images"] = x.view(vm, algebra.reshaped(features, (1797, 8, 8)))
    return _Bunch(vm.heap.store(**entries))


def _synthetic(
    vm: Runtime, rows: object, width: object, classes: object, given: Arguments
) -> object:
    count, kinds = size_of(rows), size_of(classes)
    x = Array((count, size_of(width)), "float64", encoding="continuous", span=vm.span)
    y = Array((count,), "int64", encoding="ids", span=vm.span)
    if isinstance(kinds, int) and kinds:
        y = algebra.labels((count,), "int64", kinds, vm.span)
        if not algebra.fair_sample(count, kinds):
            y = algebra.filtered(y)
    mixed = given.get(None, "shuffle", True) is True
    return made(vm, replace(x, mixed=mixed)), made(vm, replace(y, mixed=mixed))


@family("sklearn.datasets.", {"make_moons make_circles": None})
def _make_rings(_: None, vm: Runtime, given: Arguments) -> object:
    return _synthetic(vm, given.get(0, "n_samples", 100), 2, 2, given)


@handler("sklearn.datasets.make_classification")
def _make_classification(vm: Runtime, given: Arguments) -> object:
    rows, width = given.get(0, "n_samples", 100), given.get(1, "n_features", 20)
    if given.get(None, "return_X_y", True) is not True:
        return UnknownValue(harmless=True)
    return _synthetic(vm, rows, width, given.get(5, "n_classes", 2), given)


@handler("sklearn.datasets.make_blobs")
def _make_blobs(vm: Runtime, given: Arguments) -> object:
    rows, centres = given.get(0, "n_samples", 100), given.get(2, "centers")
    if given.get(None, "return_centers", False) is not False:
        return UnknownValue(harmless=True)
    counted = isinstance(rows, int) and (centres is None or isinstance(centres, int))
    width = given.get(1, "n_features", 2) if counted else UNKNOWN
    return _synthetic(vm, rows, width, (centres or 3) if counted else UNKNOWN, given)


@function("sklearn.datasets.make_regression")
def _make_regression(
    vm: Runtime,
    n_samples: object = 100,
    n_features: object = 100,
    *,
    n_targets: object = 1,
    coef: object = False,
    **rest: object,
) -> object:
    if coef is not False:
        return UnknownValue(harmless=True)
    rows = size_of(n_samples)
    shape: Maybe[Shape] = (rows,) if n_targets == 1 else (rows, size_of(n_targets))
    x = Array(
        (rows, size_of(n_features)), "float64", encoding="continuous", span=vm.span, mixed=True
    )
    y = replace(x, shape=shape if isinstance(n_targets, int) else UNKNOWN)
    if rest.keys() <= {"noise", "random_state", "shuffle"} and vm.arguments.complete:
        # Its weights are drawn from 0 to 100: that all of three are below 3 is very unlikely.
        reach = 3 if isinstance(n_features, int) and n_features >= 3 else 1e-3
        if algebra.fair_sample(rows, UNKNOWN):
            y = replace(y, values=Range(-math.inf, math.inf, False, (-reach, reach)))
    features = (
        x if "effective_rank" in rest or not vm.arguments.complete else normal(vm, x.shape, 0, 1)
    )
    return made(vm, features), made(vm, y)


@handler("sklearn.datasets.make_multilabel_classification")
def _make_multilabel(vm: Runtime, given: Arguments) -> object:
    if any(name.startswith(("return_", "sparse")) for name in given.keywords):
        return UnknownValue(harmless=True)
    rows, width = (
        size_of(given.get(*each)) for each in ((0, "n_samples", 100), (1, "n_features", 20))
    )
    shape = (rows, size_of(given.get(None, "n_classes", 5)))
    y = Array(shape, "int64", algebra.UNIT, "multi-label", span=vm.span, mixed=True)
    return made(vm, Array((rows, width), "float64", span=vm.span, mixed=True)), made(vm, y)
