"""The data sets that come with Keras and scikit-learn."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kerlint.frontends.source.heap import Store
from kerlint.frontends.source.library.data import algebra
from kerlint.frontends.source.library.data.arrays import ArrayValue, made
from kerlint.frontends.source.library.data.calls import family, size_of
from kerlint.frontends.source.library.registry import function, handler
from kerlint.frontends.source.values.base import Arguments, Bag, Value
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Text
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import NOWHERE
from kerlint.model.unknown import UNKNOWN, Maybe

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


def _measured(shape: Shape, low: float, high: float, dtype: str = "float64") -> Array:
    return Array(shape, dtype, Range(low, high), "continuous", mixed=True)


def _features(shape: Shape, dtype: str = "float64") -> Array:
    """Columns of any kind: one of them may well be a label."""
    return Array(shape, dtype, mixed=True)


def _labels(rows: Dim, classes: int, mixed: bool = True) -> Array:
    return replace(algebra.labels((rows,), "int64", classes, NOWHERE), mixed=mixed)


def _halves(vm: Interpreter, x: Array, y: Array, *rows: Dim) -> object:
    return tuple(
        tuple(ArrayValue(vm, replace(algebra.with_rows(a, count), span=vm.span)) for a in (x, y))
        for count in rows
    )


def _split_rows(total: int, test_split: object) -> tuple[Dim, Dim]:
    if not isinstance(test_split, (int, float)) or not 0 <= test_split <= 1:
        return UNKNOWN, UNKNOWN
    train = int(total * (1 - test_split))
    return train, total - train


@family("keras.datasets.", {"mnist.load_data fashion_mnist.load_data": None})
def _mnist(_: None, vm: Interpreter, given: Arguments) -> object:
    x = algebra.pixels((None, 28, 28), "uint8", vm.span)
    return _halves(vm, x, algebra.labels((None,), "uint8", 10, vm.span), 60_000, 10_000)


@family("keras.datasets.", {"cifar10.load_data": 10, "cifar100.load_data": 100})
def _cifar(classes: int, vm: Interpreter, given: Arguments) -> object:
    layouts: dict[object, Shape] = {"channels_last": (32, 32, 3), "channels_first": (3, 32, 32)}
    image = layouts.get(vm.builder.data_format, (UNKNOWN, 32, UNKNOWN))
    mode, dtype = given.get(0, "label_mode", "fine"), "uint8" if classes == 10 else "int64"
    y = algebra.labels((None, 1), dtype, 20 if mode == "coarse" else classes, vm.span)
    if mode not in ("fine", "coarse"):
        y = algebra.filtered(y)
    return _halves(vm, algebra.pixels((None, *image), "uint8", vm.span), y, 50_000, 10_000)


@family("keras.datasets.", {"imdb.load_data": 88_587, "reuters.load_data": 30_982})
def _texts(vocabulary: int, vm: Interpreter, given: Arguments) -> object:
    """The sequences differ in length, so their shape is left unknown."""
    reviews = vocabulary > 50_000
    words = given.get(1, "num_words", given.get(None, "nb_words"))
    words = vocabulary if words is None else words
    tokens = Array(UNKNOWN, "object", Range(0, math.inf, False), "ids", mixed=True)
    if isinstance(words, int) and words > 3 and given.get(None, "index_from", 3) == 3:
        tokens = replace(tokens, values=Range(0, min(words, vocabulary) - 1))
    rows = (25_000, 25_000) if reviews else _split_rows(11_228, given.get(4, "test_split", 0.2))
    if given.get(3, "maxlen") is not None:
        rows = (UNKNOWN, UNKNOWN)
    return _halves(vm, tokens, _labels(None, 2 if reviews else 46), *rows)


@handler("keras.datasets.boston_housing.load_data")
def _boston(vm: Interpreter, given: Arguments) -> object:
    rows = _split_rows(506, given.get(1, "test_split", 0.2))
    return _halves(vm, _features((None, 13)), _measured((None,), 5, 50), *rows)


@handler("keras.datasets.california_housing.load_data")
def _california(vm: Interpreter, given: Arguments) -> object:
    total = {"large": 20_640, "small": 600}.get(str(given.get(0, "version", "large")))
    rows = _split_rows(total, given.get(2, "test_split", 0.2)) if total else (UNKNOWN, UNKNOWN)
    prices = _measured((None,), 14_999, 500_001, "float32")
    if total != 20_640:
        prices = algebra.filtered(prices)
    return _halves(vm, _features((None, 8), "float32"), prices, *rows)


@dataclass(eq=False)
class _Bunch(Value):
    entries: Store

    def attribute(self, vm: Interpreter, name: str) -> object:
        return self.entries.get(name, Lost(harmless=True))

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        vm.heap.write(self.entries, name, value)

    def item(self, vm: Interpreter, key: object) -> object:
        return self.attribute(vm, str(key))

    def assign_item(self, vm: Interpreter, key: object, value: object) -> None:
        for name in [key] if isinstance(key, str) else list(self.entries):
            self.assign_attribute(vm, name, value if name is key else Lost())

    def parts(self) -> list[object]:
        return list(self.entries.values())


_COVER_TYPES = Array((581_012,), "int32", Range(1, 7), "ids", 7)
_SKLEARN = {
    "load_iris": (_measured((150, 4), 0.1, 7.9), _labels(150, 3, mixed=False)),
    "load_wine": (_measured((178, 13), 0.13, 1680), _labels(178, 3, mixed=False)),
    "load_breast_cancer": (_measured((569, 30), 0, 4254), _labels(569, 2)),
    "load_digits": (Array((1797, 64), "float64", Range(0, 16), mixed=True), _labels(1797, 10)),
    "load_diabetes": (_features((442, 10)), _measured((442,), 25, 346)),
    "load_linnerud": (_measured((20, 3), 1, 251), _measured((20, 3), 31, 247)),
    "load_boston": (_features((506, 13)), _measured((506,), 5, 50)),
    "fetch_california_housing": (_features((20_640, 8)), _measured((20_640,), 0.14999, 5.00001)),
    "fetch_covtype": (_features((581_012, 54)), _COVER_TYPES),
    "fetch_olivetti_faces": (_features((400, 4096), "float32"), _labels(400, 40, mixed=False)),
}


@family("sklearn.datasets.", _SKLEARN)
def _load(arrays: tuple[Array, Array], vm: Interpreter, given: Arguments) -> object:
    as_pair = given.get(0, "return_X_y", False)
    plain = given.get(None, "as_frame", False) is False and given.get(None, "n_class", 10) == 10
    if not plain or not isinstance(as_pair, bool):
        return Lost(harmless=True)
    features, labels = (replace(array, span=vm.span) for array in arrays)
    x, y = ArrayValue(vm, replace(features, mixed=labels.mixed)), ArrayValue(vm, labels)
    if as_pair:
        return x, y
    entries: dict[str, object] = {"data": x, "target": y}
    if isinstance(labels.classes, int) and labels.classes <= 10 and labels != _COVER_TYPES:
        entries["target_names"] = ListValue(vm, Bag(Text(""), labels.classes))
    if features.shape == (1797, 64):
        entries["images"] = x.view(vm, algebra.reshaped(features, (1797, 8, 8)))
    return _Bunch(vm.heap.store(**entries))


def _synthetic(
    vm: Interpreter, rows: object, width: object, classes: object, given: Arguments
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
def _make_rings(_: None, vm: Interpreter, given: Arguments) -> object:
    return _synthetic(vm, given.get(0, "n_samples", 100), 2, 2, given)


@handler("sklearn.datasets.make_classification")
def _make_classification(vm: Interpreter, given: Arguments) -> object:
    rows, width = given.get(0, "n_samples", 100), given.get(1, "n_features", 20)
    if given.get(None, "return_X_y", True) is not True:
        return Lost(harmless=True)
    return _synthetic(vm, rows, width, given.get(5, "n_classes", 2), given)


@handler("sklearn.datasets.make_blobs")
def _make_blobs(vm: Interpreter, given: Arguments) -> object:
    rows, centres = given.get(0, "n_samples", 100), given.get(2, "centers")
    if given.get(None, "return_centers", False) is not False:
        return Lost(harmless=True)
    counted = isinstance(rows, int) and (centres is None or isinstance(centres, int))
    width = given.get(1, "n_features", 2) if counted else UNKNOWN
    return _synthetic(vm, rows, width, (centres or 3) if counted else UNKNOWN, given)


@function("sklearn.datasets.make_regression")
def _make_regression(
    vm: Interpreter,
    n_samples: object = 100,
    n_features: object = 100,
    *,
    n_targets: object = 1,
    coef: object = False,
    **rest: object,
) -> object:
    if coef is not False:
        return Lost(harmless=True)
    rows = size_of(n_samples)
    shape: Maybe[Shape] = (rows,) if n_targets == 1 else (rows, size_of(n_targets))
    x = Array(
        (rows, size_of(n_features)), "float64", encoding="continuous", span=vm.span, mixed=True
    )
    return made(vm, x), made(vm, replace(x, shape=shape if isinstance(n_targets, int) else UNKNOWN))


@handler("sklearn.datasets.make_multilabel_classification")
def _make_multilabel(vm: Interpreter, given: Arguments) -> object:
    if any(name.startswith(("return_", "sparse")) for name in given.keywords):
        return Lost(harmless=True)
    rows, width = (
        size_of(given.get(*each)) for each in ((0, "n_samples", 100), (1, "n_features", 20))
    )
    shape = (rows, size_of(given.get(None, "n_classes", 5)))
    y = Array(shape, "int64", algebra.UNIT, "multi-label", span=vm.span, mixed=True)
    return made(vm, Array((rows, width), "float64", span=vm.span, mixed=True)), made(vm, y)
