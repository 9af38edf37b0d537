"""scikit-learn's scalers and encoders."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from kerlint.model.copying import replace
from kerlint.model.data import Array, Encoding, Range, Scaling
from kerlint.model.origin import Assumption
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.heap import MISSING, Store
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra
from ..arrays.arguments import dtype_of, family, size_of
from ..arrays.describing import described, items_of
from ..arrays.samples import class_ids
from ..arrays.values import ArrayValue, made

_AROUND_ZERO = Range(-math.inf, math.inf, False, seen=(-1e-3, 1e-3))


@dataclass(frozen=True)
class _Job:
    vm: Runtime
    name: str
    settings: Arguments
    fitted: Array
    given: Array
    same: bool  # it transforms the very data that it was fitted to

    @property
    def table(self) -> Shape:
        shape = self.given.shape
        return shape if isinstance(shape, tuple) and len(shape) == 2 else (self.given.rows, UNKNOWN)

    @property
    def classes(self) -> Maybe[int]:
        return self.ids.classes

    @property
    def ids(self) -> Array:
        return class_ids(self.fitted, self.given, self.vm.span)


_Transform: TypeAlias = Callable[[_Job], Array]


def _scaled(job: _Job, values: Maybe[Range] = UNKNOWN) -> Array:
    given, span = job.given, job.vm.span
    marked = given.encoding in ("ids", "pixels")
    return Array(
        job.table,
        given.dtype if given.dtype in ("float32", UNKNOWN) else "float64",
        values if job.same else UNKNOWN,
        given.encoding if given.encoding in ("continuous", "pixels") else UNKNOWN,
        given.classes if given.encoding == "ids" else UNKNOWN,
        span,
        (*given.scalings, Scaling(job.name, span)) if marked else (),
        mixed=given.mixed,
    )


def _min_max(job: _Job) -> Array:
    ends = items_of(job.vm, job.settings.get(0, "feature_range", (0, 1)))
    if ends is None or len(ends) != 2:
        return _scaled(job)
    result = _scaled(job, Range(min(ends), max(ends)))
    if ends == (0, 1) and algebra.exact_ends(job.fitted) == (0, 1):
        return algebra.cast(job.given, result.dtype)
    return result


def _standard(job: _Job) -> Array:
    return _scaled(
        job, _AROUND_ZERO if job.settings.get(None, "with_mean", True) is True else UNKNOWN
    )


def _within_one(job: _Job) -> Array:
    return _scaled(job, Range(-1, 1, reached=False))


def _one_hot(job: _Job) -> Array:
    plain = (
        not {"drop", "categories", "max_categories", "min_frequency"} & job.settings.keywords.keys()
    )
    dtype = dtype_of(job.settings.get(None, "dtype"), "float64")
    if job.table[1] == 1 and plain and job.settings.complete and not job.settings.positional:
        return algebra.one_hot(job.ids, job.classes, dtype, job.vm.span)
    return Array((job.table[0], UNKNOWN), span=job.vm.span)


def _binarized(job: _Job) -> Array:
    classes = job.classes
    if job.settings.values or not isinstance(classes, int):
        return Array((job.given.rows, UNKNOWN), span=job.vm.span)
    if classes <= 2:
        return algebra.reshaped(job.ids, (job.given.rows, 1))
    return algebra.one_hot(job.ids, classes, "int64", job.vm.span)


def _multi_label(job: _Job) -> Array:
    encoding: Maybe[Encoding] = "one-hot"
    if job.table[1] != 1:
        several = job.vm.assume(Assumption("usual", "some samples have several labels"))
        encoding = "multi-label" if several else UNKNOWN
    return Array((job.given.rows, UNKNOWN), "int64", algebra.UNIT, encoding, span=job.vm.span)


def _projected(job: _Job) -> Array:
    shape = (job.given.rows, size_of(job.settings.get(0, "n_components")))
    return Array(shape, encoding="continuous", span=job.vm.span, mixed=job.given.mixed)


class _Transformer(Value):
    def __init__(self, vm: Runtime, name: str, transform: _Transform, settings: Arguments) -> None:
        self.name, self.transform, self.settings = name, transform, settings
        self._state: Store = vm.heap.store(altered=False)

    def _job(self, vm: Runtime, data: object) -> _Job:
        given, fitted = described(vm, data), self._state.get("facts")
        known = fitted.array if isinstance(fitted, ArrayValue) else Array()
        same = self._state.get("data", MISSING) is data and known.values == given.values
        return _Job(vm, self.name, self.settings, known, given, same)

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING and name != "partial_fit" else found

    def taint(self, vm: Runtime) -> None:
        self.do_fit(vm, UnknownValue())

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.heap.write(self._state, "altered", True)

    def get_classes_(self, vm: Runtime) -> object:
        return ListValue(
            vm, AbstractSequence(UnknownValue(harmless=True), self._job(vm, None).classes)
        )

    def do_fit(self, vm: Runtime, X: object, y: object = None) -> object:
        vm.heap.write(self._state, "data", X)
        vm.heap.write(self._state, "facts", ArrayValue(vm, described(vm, X)))
        return self

    def do_transform(self, vm: Runtime, X: object) -> object:
        job = self._job(vm, X)
        if self.settings.get(None, "copy", True) is not True:
            vm.taint(X)
        result = self.transform(job) if self._state["altered"] is False else Array(span=vm.span)
        return ArrayValue(vm, result) if self._gives_sparse() else made(vm, result, job.given)

    def _gives_sparse(self) -> bool:
        """A sparse matrix takes little memory, whatever its shape."""
        default = self.settings.get(None, "sparse", self.name == "OneHotEncoder")
        return self.settings.get(None, "sparse_output", default) is not False

    def do_fit_transform(self, vm: Runtime, X: object, y: object = None) -> object:
        self.do_fit(vm, X)
        return self.do_transform(vm, X)

    def do_inverse_transform(self, vm: Runtime, X: object) -> object:
        given = described(vm, X)
        shape = given.shape if self.name.endswith(("Scaler", "Transformer")) else UNKNOWN
        return ArrayValue(vm, Array(shape, span=vm.span, trail=given.trail))


_TRANSFORMS: dict[str, _Transform] = {
    "preprocessing.MinMaxScaler": _min_max,
    "preprocessing.StandardScaler": _standard,
    "preprocessing.MaxAbsScaler": _within_one,
    "preprocessing.Normalizer": _within_one,
    "preprocessing.RobustScaler": _scaled,
    "preprocessing.QuantileTransformer": _scaled,
    "preprocessing.PowerTransformer": _scaled,
    "preprocessing.LabelEncoder": lambda job: job.ids,
    "preprocessing.OneHotEncoder": _one_hot,
    "preprocessing.LabelBinarizer": _binarized,
    "preprocessing.MultiLabelBinarizer": _multi_label,
    "decomposition.PCA": _projected,
    "decomposition.TruncatedSVD": _projected,
}


@family("sklearn.", {path: path for path in _TRANSFORMS})
def _transformer(path: str, vm: Runtime, given: Arguments) -> object:
    return _Transformer(vm, path.partition(".")[2], _TRANSFORMS[path], given)


@family("sklearn.preprocessing.", {"scale": _standard, "minmax_scale": _min_max})
def _at_once(transform: _Transform, vm: Runtime, given: Arguments) -> object:
    array = described(vm, given.get(0, "X", UNKNOWN))
    settings = replace(given, positional=given.positional[1:])
    result = transform(_Job(vm, "scale", settings, array, array, same=True))
    return made(vm, replace(result, shape=array.shape), array)
