"""scikit-learn's transformers as objects, which remember what they were fitted on."""

from __future__ import annotations

from collections.abc import Hashable

from kerlint.model.columns import Preparation
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.events.arrays import OtherWidthUnscaled
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN

from ...python.heap import MISSING, Store
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra, rows, tracking
from ..arrays.arguments import family
from ..arrays.describing import described
from ..arrays.values import ArrayValue, made
from ..arrays.views import View
from .transforms import TRANSFORMS, Job, Transform

_SCALERS = ("Scaler", "Transformer")  # as their names end
_ENCODERS = ("Encoder", "Binarizer")


@dataclass(eq=False)
class _Fitting(Value):
    data: object
    array: Array
    span: Span


class Transformer(Value):
    def __init__(self, vm: Runtime, name: str, transform: Transform, settings: Arguments) -> None:
        self.name, self.transform, self.settings = name, transform, settings
        self._state: Store = vm.heap.store(altered=False, fitting=None)

    @property
    def _fitting(self) -> _Fitting | None:
        fitting = self._state["fitting"]
        return fitting if isinstance(fitting, _Fitting) else None

    def _job(self, vm: Runtime, data: object) -> Job:
        given, fitting = _rooted(vm, data), self._fitting
        known = fitting.array if fitting else Array()
        same = fitting is not None and fitting.data is data and known.values == given.values
        same |= (
            bool(known.columns) and known.columns == given.columns and rows.same_rows(known, given)
        )
        return Job(vm, self.name, self.settings, known, given, same)

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("set_output", "set_params"):
            self.assign_attribute(vm, name, None)
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING and name != "partial_fit" else found

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "fitting", UnknownValue())

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.heap.write(self._state, "altered", True)

    def get_classes_(self, vm: Runtime) -> object:
        return ListValue(
            vm, AbstractSequence(UnknownValue(harmless=True), self._job(vm, None).classes)
        )

    def do_fit(self, vm: Runtime, X: object, y: object = None) -> object:
        vm.heap.write(self._state, "fitting", _Fitting(X, _rooted(vm, X), vm.span))
        return self

    def do_transform(self, vm: Runtime, X: object) -> object:
        job = self._job(vm, X)
        if self.settings.get(None, "copy", True) is not True:
            vm.taint(X)
        if self._state["altered"] is not False:
            return UnknownValue(harmless=True)
        result = self._with_lineage(vm, job, self.transform(job))
        return ArrayValue(vm, result) if self._gives_sparse() else made(vm, result, job.given)

    def _with_lineage(self, vm: Runtime, job: Job, result: Array) -> Array:
        lineage = rows.rooted(job.given, object()).lineage
        if not self.name.endswith((*_SCALERS, *_ENCODERS, "Normalizer")):
            return replace(
                result, lineage=lineage if "Imputer" in self.name else tracking.renewed(lineage)
            )
        learns = self.name != "Normalizer" and not self.settings.keywords.keys() & {
            "categories",
            "classes",
        }
        fitting = self._fitting if learns and self.settings.complete else None
        step = Preparation(self.name, "scaler", vm.span, fitting, job.same and fitting is not None)
        step = replace(step, fitted_rows=job.fitted.lineage and job.fitted.lineage.rows)
        if self.name.endswith(_ENCODERS):
            step = replace(step, kind="encoder", classes=_classes_in(job.fitted))
        return replace(result, lineage=tracking.prepared(lineage, step))

    def _gives_sparse(self) -> bool:
        """A sparse matrix takes little memory, whatever its shape."""
        default = self.settings.get(None, "sparse", self.name == "OneHotEncoder")
        return self.settings.get(None, "sparse_output", default) is not False

    def do_fit_transform(self, vm: Runtime, X: object, y: object = None) -> object:
        self.do_fit(vm, X)
        return self.do_transform(vm, X)

    def do_inverse_transform(self, vm: Runtime, X: object) -> object:
        given, fitting = described(vm, X), self._fitting
        if not self.name.endswith(_SCALERS):
            return ArrayValue(vm, Array(span=vm.span, trail=given.trail))
        widths = [_width(given), _width(fitting.array) if fitting else None]
        # What was learnt of a single column is broadcast over any number of them.
        if (
            fitting
            and widths[0]
            and widths[1]
            and widths[1] not in (1, widths[0])
            and self._is_plain()
        ):
            vm.emit(OtherWidthUnscaled(self.name, widths[1], widths[0], vm.span, fitting.span))
            return ArrayValue(vm, Array(span=vm.span))
        return ArrayValue(vm, Array(given.shape, span=vm.span, trail=given.trail))

    def _is_plain(self) -> bool:
        switches = any(name.startswith("with_") for name in self.settings.keywords)
        return self._state["altered"] is False and self.settings.complete and not switches


def _classes_in(array: Array) -> Hashable:
    if array.aligned and all(each.levels for each in array.columns):
        return tuple(each.levels for each in array.columns)
    ends = algebra.exact_ends(array)
    return ends and (tuple(range(ends[0], ends[1] + 1)),) if _width(array) in (None, 1) else None


def _width(array: Array) -> int | None:
    shape = array.shape
    return (
        shape[1]
        if isinstance(shape, tuple) and len(shape) == 2 and isinstance(shape[1], int)
        else None
    )


def _rooted(vm: Runtime, data: object) -> Array:
    return data.rooted if isinstance(data, View) else described(vm, data)


@family("sklearn.", {path: path for path in TRANSFORMS})
def _transformer(path: str, vm: Runtime, given: Arguments) -> object:
    return Transformer(vm, path.partition(".")[2], TRANSFORMS[path], given)


@family("sklearn.preprocessing.", {"scale": "StandardScaler", "minmax_scale": "MinMaxScaler"})
def _at_once(scaler: str, vm: Runtime, given: Arguments) -> object:
    array = described(vm, given.get(0, "X", UNKNOWN))
    settings = replace(given, positional=given.positional[1:])
    result = TRANSFORMS[f"preprocessing.{scaler}"](
        Job(vm, "scale", settings, array, array, same=True)
    )
    result = result if given.get(None, "axis", 0) == 0 else algebra.plain(result)
    return made(vm, replace(result, shape=array.shape), array)
