"""scikit-learn's ways to split data, and to score predictions."""

import math
from collections.abc import Callable
from functools import partial

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.events.arrays import FittedBeforeSplit
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra
from ..arrays import rows as selected
from ..arrays.arguments import family, size_of
from ..arrays.describing import UnknownArray, described
from ..arrays.pairing import note_comparison
from ..arrays.values import ArrayValue
from ..pandas.tables import Table
from ..registry import function, handler

_WHOLE = 1000  # rows that stand for an unknown number, to work out shares


def _part(vm: Runtime, value: object, rows: Maybe[int], cut: Callable[[Array], Array]) -> object:
    """So many rows, in the kind of container that they came in."""
    if isinstance(value, Table):
        return value.like(vm, cut(value.array))
    if isinstance(value, ArrayValue):
        return ArrayValue(vm, cut(value.rooted))
    if isinstance(value, UnknownArray):
        return UnknownArray(vm, algebra.plain(cut(value.array)))
    if isinstance(value, (ListValue, tuple, range)):
        return ListValue(vm, AbstractSequence(vm.summarize(vm.elements(value)).like, rows))
    part = vm.unknown("a part of data that is not known", value)
    part.harmless, part.length = True, rows
    return part


def _sizes(rows: Maybe[int], train: object, test: object) -> tuple[Maybe[int], Maybe[int]]:
    if train is None and test is None:
        test = 0.25
    sizes = [size_of(train), size_of(test)]
    if isinstance(rows, int):
        for index, (share, rounded) in enumerate(((train, math.floor), (test, math.ceil))):
            if isinstance(share, float) and 0 < share < 1:
                sizes[index] = rounded(share * rows)
        for index, given in enumerate((train, test)):
            if given is None and isinstance(other := sizes[1 - index], int):
                sizes[index] = size_of(rows - other)
    return sizes[0], sizes[1]


def _rows(vm: Runtime, arrays: tuple[object, ...]) -> Maybe[int]:
    lengths = (vm.length(each) for each in arrays)
    return next((length for length in lengths if isinstance(length, int)), UNKNOWN)


@function("sklearn.model_selection.train_test_split", "sklearn.cross_validation.train_test_split")
def _train_test_split(
    vm: Runtime,
    *arrays: object,
    test_size: object = None,
    train_size: object = None,
    shuffle: object = True,
    **rest: object,
) -> object:
    if vm.arguments.starred:
        return UnknownValue(harmless=True)
    total = _rows(vm, arrays)
    sizes = _sizes(total, train_size, test_size)
    shares = (
        _sizes(_WHOLE, train_size, test_size)
        if int not in map(type, (train_size, test_size))
        else sizes[:0]
    )
    places = (slice(sizes[0]), slice(sizes[0], vm.binary("+", *sizes)))
    choices = object(), object()

    def cut(side: int, array: Array) -> Array:
        array = algebra.with_rows(array, total) if isinstance(total, int) else array
        if shuffle is False and isinstance(sizes[0], int) and isinstance(sizes[1], int):
            return algebra.with_rows(selected.sliced(array, places[side]), sizes[side])
        if shuffle is not True:
            return algebra.some_rows(array, sizes[side])
        part = shares[side] if shares and not isinstance(total, int) else UNKNOWN
        share = part / _WHOLE if isinstance(part, int) and 0 < part < _WHOLE else UNKNOWN
        return selected.drawn(array, sizes[side], choices[side], share)

    lineage = described(vm, arrays[0]).lineage if arrays else None
    for step in lineage.steps if lineage else ():
        if step.kind == "scaler" and step.own:
            vm.emit(FittedBeforeSplit(step, total, vm.span))
    parts = (_part(vm, a, sizes[side], partial(cut, side)) for a in arrays for side in (0, 1))
    return ListValue(vm, tuple(parts))


@function("sklearn.utils.shuffle")
def _shuffle(vm: Runtime, *arrays: object, n_samples: object = None, **rest: object) -> object:
    if vm.arguments.starred:
        return UnknownValue(harmless=True)
    rows = _rows(vm, arrays) if n_samples is None else size_of(n_samples)
    share = 1.0 if n_samples is None else UNKNOWN
    cut = partial(selected.drawn, count=rows, choice=object(), share=share)
    parts = tuple(_part(vm, each, rows, cut) for each in arrays)
    return parts[0] if len(parts) == 1 else ListValue(vm, parts)


@dataclass(eq=False)
class _Folds(Value):
    count: Maybe[int]
    even: bool  # each fold holds out the same share of the rows

    def get_n_splits(self, vm: Runtime) -> object:
        return self.count if self.even else UNKNOWN

    def do_get_n_splits(self, vm: Runtime, *data: object) -> object:
        return self.count

    def do_split(self, vm: Runtime, X: object, y: object = None, groups: object = None) -> object:
        rows = vm.length(X)
        sizes: tuple[Maybe[int], Maybe[int]] = (UNKNOWN, UNKNOWN)
        if (
            self.even
            and isinstance(rows, int)
            and isinstance(self.count, int)
            and not rows % self.count
        ):
            sizes = (rows - rows // self.count, rows // self.count)
        # Between them the folds reach every row.
        values = Range(0, rows - 1) if isinstance(rows, int) and rows else UNKNOWN
        indices = Array(UNKNOWN, "int64", values, span=vm.span, mixed=True)
        pair = tuple(ArrayValue(vm, replace(indices, shape=(size,))) for size in sizes)
        return ListValue(vm, AbstractSequence(pair, self.count, over="folds"))


@family(
    "sklearn.model_selection.",
    {"StratifiedKFold GroupKFold StratifiedGroupKFold GroupShuffleSplit": 5,
     "ShuffleSplit StratifiedShuffleSplit": 10},
)  # fmt: skip
def _folds(default: int, vm: Runtime, given: Arguments) -> object:
    count = size_of(given.get(0, "n_splits", default))
    if count == 1 or count == 0:  # one split is no cross-validation
        return UnknownValue(harmless=True)
    return _Folds(count, even=False)


@handler("sklearn.model_selection.KFold")
def _k_fold(vm: Runtime, given: Arguments) -> object:
    count = size_of(given.get(0, "n_splits", 5))
    return _Folds(count, even=isinstance(count, int) and count > 1)


@family("sklearn.model_selection.", {"RepeatedKFold RepeatedStratifiedKFold": None})
def _repeated_folds(_: None, vm: Runtime, given: Arguments) -> object:
    count = vm.binary("*", given.get(0, "n_splits", 5), given.get(1, "n_repeats", 10))
    return _Folds(size_of(count), even=False)


@handler("sklearn.model_selection.LeaveOneOut")
def _leave_one_out(vm: Runtime, given: Arguments) -> object:
    return _Folds(UNKNOWN, even=False)


_SCORES = """confusion_matrix classification_report accuracy_score balanced_accuracy_score f1_score
    fbeta_score precision_score recall_score precision_recall_fscore_support roc_auc_score
    roc_curve precision_recall_curve average_precision_score cohen_kappa_score matthews_corrcoef
    log_loss top_k_accuracy_score multilabel_confusion_matrix mean_squared_error
    mean_absolute_error root_mean_squared_error r2_score ConfusionMatrixDisplay.from_predictions"""


_SCORERS = {f"sklearn.metrics.{name}": name for name in _SCORES.split()}


@family("", _SCORERS | {"tensorflow.math.confusion_matrix": "confusion_matrix"})
def _score(name: str, vm: Runtime, given: Arguments) -> object:
    named = [
        value for key, value in given.keywords.items() if key.startswith(("y", "pred", "labels"))
    ]
    pair = [*given.positional, *named][:2]
    if len(pair) == 2:
        note_comparison(vm, name, *(described(vm, each) for each in pair))
    return UnknownValue(harmless=True)


@dataclass(eq=False)
class _Resampler(Value):
    """One of imbalanced-learn's. It repeats, invents or drops rows, and keeps every class."""

    def do_fit_resample(self, vm: Runtime, X: object, y: object) -> object:
        def labels(array: Array) -> Array:
            return replace(algebra.reordered(algebra.with_rows(array, UNKNOWN)), mixed=False)

        def uncounted(array: Array) -> Array:
            kept = tuple(replace(each, cells=None, non_finite=None) for each in array.columns)
            return replace(array, columns=kept)

        def features(array: Array) -> Array:
            return replace(algebra.filtered(algebra.with_rows(array, UNKNOWN)), mixed=False)

        return _part(vm, X, UNKNOWN, features), _part(
            vm, y, UNKNOWN, lambda a: labels(uncounted(a))
        )


@family(
    "imblearn.",
    {"over_sampling.RandomOverSampler over_sampling.SMOTE over_sampling.ADASYN "
     "under_sampling.RandomUnderSampler": None},
)  # fmt: skip
def _resampler(_: None, vm: Runtime, given: Arguments) -> object:
    return _Resampler()
