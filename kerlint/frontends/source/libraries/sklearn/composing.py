"""Transformers that are made of others: `Pipeline` and `ColumnTransformer`."""

from __future__ import annotations

from collections.abc import Sequence

from kerlint.model.columns import Column, Preparation
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.shape import total
from kerlint.model.unknown import UNKNOWN

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ..arrays import algebra, columns, picking, rows
from ..arrays.arguments import size_of
from ..arrays.describing import described
from ..arrays.values import ArrayValue
from ..arrays.views import View
from ..pandas.labels import names_in
from ..pandas.tables import Table
from ..registry import function
from .transformers import Transformer


class _Composite(Value):
    def __init__(self, vm: Runtime) -> None:
        self._state = vm.heap.store(altered=False)

    def apply(self, vm: Runtime, method: str, data: object) -> object:
        raise NotImplementedError

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("set_output", "set_params"):
            self.taint(vm)
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING else found

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "altered", True)

    def do_fit(self, vm: Runtime, X: object, y: object = None) -> object:
        self.do_fit_transform(vm, X)
        return self

    def do_fit_transform(self, vm: Runtime, X: object, y: object = None) -> object:
        known = self._state["altered"] is False
        return self.apply(vm, "fit_transform", X) if known else UnknownValue(harmless=True)

    def do_transform(self, vm: Runtime, X: object) -> object:
        known = self._state["altered"] is False
        return self.apply(vm, "transform", X) if known else UnknownValue(harmless=True)


def _cloned(vm: Runtime, step: object) -> object:
    """A `ColumnTransformer` fits copies of what it is given."""
    if isinstance(step, Transformer):
        return Transformer(vm, step.name, step.transform, step.settings)
    return (
        _Pipeline(vm, [_cloned(vm, each) for each in step.steps])
        if isinstance(step, _Pipeline)
        else step
    )


def _through(vm: Runtime, step: object, method: str, data: object) -> object:
    if step == "passthrough":
        return data
    if isinstance(step, (Transformer, _Composite)):
        return vm.invoke(vm.attribute(step, method), data)
    return UnknownValue(harmless=True)


class _Pipeline(_Composite):
    def __init__(self, vm: Runtime, steps: Sequence[object]) -> None:
        super().__init__(vm)
        self.steps = steps

    def apply(self, vm: Runtime, method: str, data: object) -> object:
        for step in self.steps:
            data = _through(vm, step, method, data)
        return data


class _ByColumns(_Composite):
    def __init__(
        self, vm: Runtime, parts: Sequence[tuple[object, object]], remainder: object
    ) -> None:
        super().__init__(vm)
        self._parts = [(_cloned(vm, step), key) for step, key in parts]
        self._remainder = _cloned(vm, remainder)

    def apply(self, vm: Runtime, method: str, data: object) -> object:
        array = data.rooted if isinstance(data, View) else Array()
        picks = [_places(vm, data, array, key) for _, key in self._parts]
        if None in picks:
            return ArrayValue(vm, Array((array.rows, UNKNOWN), span=vm.span))
        used = {place for places in picks for place in places or ()}
        steps = [*(step for step, _ in self._parts), self._remainder]
        picks.append([place for place in range(len(array.columns)) if place not in used])
        results = []
        for step, places in zip(steps, picks, strict=True):
            if places and step != "drop":
                part = rows.some_columns(array, [array.columns[place] for place in places])
                results.append(described(vm, _through(vm, step, method, ArrayValue(vm, part))))
        return ArrayValue(vm, _side_by_side(vm, array, results))


def _places(vm: Runtime, data: object, array: Array, key: object) -> list[int] | None:
    if (
        not array.aligned
        or array.shape != (array.rows, len(array.columns))
        or isinstance(key, (str, int))
    ):
        return None
    names = names_in(vm, key)
    if names is None or not any(isinstance(name, str) for name in names):
        return [] if names == [] else picking.positions(vm, key, len(array.columns))
    places = {each.name: place for place, each in enumerate(array.columns)}
    return (
        [places[name] for name in names]
        if isinstance(data, Table) and set(names) <= places.keys()
        else None
    )


def _side_by_side(vm: Runtime, given: Array, parts: Sequence[Array]) -> Array:
    """Its type is left open: the result may be a sparse matrix, or hold objects."""
    widths = [
        size_of(each.shape[1]) if isinstance(each.shape, tuple) else UNKNOWN for each in parts
    ]
    result = Array((given.rows, total(widths)), span=vm.span, mixed=given.mixed)
    if not isinstance(total(widths), int) or not given.lineage:
        return result
    kept: list[Column] = []
    steps: dict[Preparation, None] = dict.fromkeys(given.lineage.steps)
    for part, width in zip(parts, widths, strict=True):
        assert isinstance(width, int)
        kept += part.columns if part.aligned else [columns.unknown() for _ in range(width)]
        steps |= dict.fromkeys(part.lineage.steps if part.lineage else ())
    whole = all(each.lineage and each.lineage.root == given.lineage.root for each in parts)
    lineage = replace(given.lineage, steps=tuple(steps)) if whole else None
    return algebra.restated(replace(result, lineage=lineage), kept)


def _tuples(vm: Runtime, given: object, length: int) -> list[tuple[object, ...]] | None:
    listed = vm.elements(given) if isinstance(given, (ListValue, tuple)) else None
    if not isinstance(listed, tuple):
        return None
    found = [each for each in listed if isinstance(each, tuple) and len(each) == length]
    return found if len(found) == len(listed) else None


@function("sklearn.pipeline.Pipeline")
def _pipeline(vm: Runtime, steps: object) -> object:
    vm.escape(steps)
    named = _tuples(vm, steps, 2)
    return _Pipeline(vm, [step for _, step in named]) if named else UnknownValue(harmless=True)


@function("sklearn.pipeline.make_pipeline")
def _make_pipeline(vm: Runtime, *steps: object) -> object:
    vm.escape(steps)
    return _Pipeline(vm, steps)


@function("sklearn.compose.ColumnTransformer")
def _column_transformer(
    vm: Runtime, transformers: object, remainder: object = "drop", *, sparse_threshold: object = 0
) -> object:
    parts = _tuples(vm, transformers, 3)
    return (
        _ByColumns(vm, [(step, key) for _, step, key in parts], remainder)
        if parts
        else UnknownValue(harmless=True)
    )


@function("sklearn.compose.make_column_transformer")
def _make_column_transformer(
    vm: Runtime, *transformers: object, remainder: object = "drop"
) -> object:
    parts = _tuples(vm, transformers, 2)
    return (
        _ByColumns(vm, [(step, key) for step, key in parts], remainder)
        if parts
        else UnknownValue(harmless=True)
    )
