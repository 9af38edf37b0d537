"""Tables read from files. What they hold is unknown, but a column surely has one axis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data.arrays import ArrayValue, number
from kerlint.frontends.source.library.data.calls import family
from kerlint.frontends.source.library.data.describing import Concrete, Items
from kerlint.frontends.source.values.base import Arguments, Handler, Value
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Text
from kerlint.model.data import Array
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_COLUMN: Shape = (UNKNOWN,)
_FRAME: Shape = (UNKNOWN, UNKNOWN)
_KEEP_THE_AXES = frozenset({
    "astype", "copy", "drop", "dropna", "drop_duplicates", "fillna", "map", "replace", "sample",
    "sort_values",
})  # fmt: skip


class Table(Concrete):
    """A pandas DataFrame, or a Series."""

    def __init__(self, vm: Interpreter, contents: Shape | Array) -> None:
        self._array = contents if isinstance(contents, Array) else Array(contents, span=vm.span)

    @property
    def _shape(self) -> Shape:
        return self._array.shape if isinstance(self._array.shape, tuple) else _FRAME

    @property
    def array(self) -> Array:
        return self._array

    @property
    def items(self) -> Items | None:
        return None

    def similar(self, vm: Interpreter) -> Table:
        """With other rows and values."""
        return Table(vm, (UNKNOWN, *self._shape[1:]))

    def taint(self, vm: Interpreter) -> None:
        self._array = Array(_FRAME[: len(self._shape)], span=self._array.span)

    def truth(self, vm: Interpreter) -> Maybe[bool]:
        return UNKNOWN

    def merge(self, vm: Interpreter, other: object) -> object:
        alike = isinstance(other, Table) and len(other._shape) == len(self._shape)
        return Table(vm, _FRAME[: len(self._shape)]) if alike else Lost(harmless=True)

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name == "values":
            return ArrayValue(vm, self.array)
        if name == "to_numpy":
            return Handler(lambda vm, given: ArrayValue(vm, self.array))
        if name == "shape":
            return tuple(map(number, self._shape))
        if name == "iloc" and len(self._shape) == 2:
            return _Positions()
        if name not in ("columns", "head", "astype", "copy"):
            self.taint(vm)  # a method may change it in place
        if name in _KEEP_THE_AXES:
            return Handler(lambda vm, given: self.similar(vm))
        if name == "pop" and len(self._shape) == 2:
            return Handler(lambda vm, given: self.item(vm, given.get(0, "item")))
        return Lost(harmless=True)

    def item(self, vm: Interpreter, key: object) -> object:
        if isinstance(key, slice):
            return self.similar(vm)
        if isinstance(key, Table) and len(key._shape) == 1:  # a mask, or the names of columns
            return Table(vm, _FRAME[: len(self._shape)])
        if len(self._shape) == 1:
            return Lost(harmless=True)
        if isinstance(key, ListValue):
            names = key.contents
            named = isinstance(names, tuple) and all(isinstance(name, str) for name in names)
            return Table(vm, (UNKNOWN, key.length(vm) if named else UNKNOWN))
        return Table(vm, _COLUMN) if isinstance(key, str | Text) else Lost(harmless=True)

    def binary(self, vm: Interpreter, operator: str, other: object, reflected: bool) -> object:
        if operator == "/" and other == 255 and not reflected:  # pixels, whose scale is followed
            return vm.binary(operator, Lost(harmless=True), other)
        return self.similar(vm) if isinstance(other, int | float | str) else Lost(harmless=True)


class _Positions(Value):
    """`iloc`."""

    def item(self, vm: Interpreter, key: object) -> object:
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if not isinstance(rows, slice) or not isinstance(columns, int | slice | ListValue):
            return Lost(harmless=True)
        return Table(vm, _COLUMN if isinstance(columns, int) else _FRAME)


@family("pandas.", {"read_csv read_table read_parquet": None})
def _read(_: None, vm: Interpreter, given: Arguments) -> object:
    whole = given.complete and not given.keywords.keys() & {"chunksize", "iterator", "squeeze"}
    flat = not isinstance(given.get(None, "header"), ListValue | tuple)
    return Table(vm, _FRAME) if whole and flat else Lost(harmless=True)


class _Numbers(ArrayValue):
    """A text file gives one axis or two; a key of two parts tells which."""

    def item(self, vm: Interpreter, key: object) -> object:
        if (
            isinstance(key, tuple)
            and len(key) == 2
            and not any(part is None or part is ... for part in key)
        ):
            return self.view(vm, Array(_FRAME, span=self.array.span)).item(vm, key)
        return super().item(vm, key)


@family("numpy.", {"loadtxt genfromtxt": None})
def _read_numbers(_: None, vm: Interpreter, given: Arguments) -> object:
    return _Numbers(vm, Array(span=vm.span))
