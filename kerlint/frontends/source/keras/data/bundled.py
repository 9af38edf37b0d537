"""The data sets that come with Keras."""

import math

from kerlint.model.columns import Lineage
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN

from ...libraries.arrays import algebra
from ...libraries.arrays.arguments import family
from ...libraries.arrays.samples import features, labels, measured
from ...libraries.arrays.values import ArrayValue
from ...libraries.registry import handler
from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ..session import builder_of


def _halves(vm: Runtime, x: Array, y: Array, *rows: Dim) -> object:
    def half(array: Array, count: Dim, lineage: Lineage) -> ArrayValue:
        return ArrayValue(
            vm, replace(algebra.with_rows(array, count), span=vm.span, lineage=lineage)
        )

    root = object()
    lineages = [Lineage(root, place) for place in ((root, "train"), (root, "test"))]
    return tuple((half(x, *part), half(y, *part)) for part in zip(rows, lineages, strict=True))


def _split_rows(total: int, test_split: object) -> tuple[Dim, Dim]:
    if not isinstance(test_split, (int, float)) or not 0 <= test_split <= 1:
        return UNKNOWN, UNKNOWN
    train = int(total * (1 - test_split))
    return train, total - train


@family("keras.datasets.", {"mnist.load_data fashion_mnist.load_data": None})
def _mnist(_: None, vm: Runtime, given: Arguments) -> object:
    x = algebra.pixels((None, 28, 28), "uint8", vm.span)
    return _halves(vm, x, algebra.labels((None,), "uint8", 10, vm.span), 60_000, 10_000)


@family("keras.datasets.", {"cifar10.load_data": 10, "cifar100.load_data": 100})
def _cifar(classes: int, vm: Runtime, given: Arguments) -> object:
    layouts: dict[object, Shape] = {"channels_last": (32, 32, 3), "channels_first": (3, 32, 32)}
    image = layouts.get(builder_of(vm).data_format, (UNKNOWN, 32, UNKNOWN))
    mode, dtype = given.get(0, "label_mode", "fine"), "uint8" if classes == 10 else "int64"
    y = algebra.labels((None, 1), dtype, 20 if mode == "coarse" else classes, vm.span)
    if mode not in ("fine", "coarse"):
        y = algebra.filtered(y)
    return _halves(vm, algebra.pixels((None, *image), "uint8", vm.span), y, 50_000, 10_000)


@family("keras.datasets.", {"imdb.load_data": 88_587, "reuters.load_data": 30_982})
def _texts(vocabulary: int, vm: Runtime, given: Arguments) -> object:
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
    return _halves(vm, tokens, labels(None, 2 if reviews else 46), *rows)


@handler("keras.datasets.boston_housing.load_data")
def _boston(vm: Runtime, given: Arguments) -> object:
    rows = _split_rows(506, given.get(1, "test_split", 0.2))
    return _halves(vm, features((None, 13)), measured((None,), 5, 50), *rows)


@handler("keras.datasets.california_housing.load_data")
def _california(vm: Runtime, given: Arguments) -> object:
    total = {"large": 20_640, "small": 600}.get(str(given.get(0, "version", "large")))
    rows = _split_rows(total, given.get(2, "test_split", 0.2)) if total else (UNKNOWN, UNKNOWN)
    prices = measured((None,), 14_999, 500_001, "float32")
    if total != 20_640:
        prices = algebra.filtered(prices)
    return _halves(vm, features((None, 8), "float32"), prices, *rows)
