"""Reading the arguments of a library's call."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from kerlint.layers.ops import arguments as op_arguments
from kerlint.layers.ops import resolve_op
from kerlint.layers.ops.table import OPS
from kerlint.layers.spec import Refused
from kerlint.model.origin import Assumption
from kerlint.model.shape import ITEM_BYTES, Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.lists import ListValue
from ...python.values.unknowns import is_integer
from ...syntax.idioms import columns_read
from ..external import External
from ..registry import handler
from .describing import UnknownArray, described, is_unknown
from .values import ArrayValue

T = TypeVar("T")

_MOST_AXES = 32
_LARGEST_AXIS = 2**63
_DTYPES = {name: name for name in ITEM_BYTES} | {
    "int": "int64", "long": "int64", "int_": "int64", "float": "float64", "double": "float64",
    "float_": "float64", "single": "float32", "f": "float32", "f4": "float32", "f8": "float64",
    "half": "float16", "bool_": "bool", "str": "string", "string": "string", "object": "object",
}  # fmt: skip


def family(
    prefix: str, table: dict[str, T]
) -> Callable[[Callable[[T, Runtime, Arguments], object]], None]:
    """Model each name in the table's keys, which are lists of words, with that key's value."""

    def register(model: Callable[[T, Runtime, Arguments], object]) -> None:
        for names, value in table.items():
            handler(*(prefix + name for name in names.split()))(partial(model, value))

    return register


def dtype_of(value: object, default: Maybe[str] = UNKNOWN) -> Maybe[str]:
    """The type that an argument names; `default` if it is `None`."""
    if value is None:
        return default
    name = value.name.rpartition(".")[2] if isinstance(value, External) else value
    return _DTYPES.get(name, UNKNOWN) if isinstance(name, str) else UNKNOWN


def size_of(value: object) -> Maybe[int]:
    return value if type(value) is int and 0 <= value < _LARGEST_AXIS else UNKNOWN


def shape_of(vm: Runtime, value: object) -> Maybe[Shape]:
    """The shape that an argument spells out: one size, or a sequence of them."""
    if value is None:
        return ()
    if is_integer(value) or (isinstance(value, UnknownArray) and value.array.shape == ()):
        return (size_of(value),)
    sizes = vm.elements(value) if isinstance(value, (tuple, ListValue, ArrayValue)) else None
    if not isinstance(sizes, tuple) or len(sizes) > _MOST_AXES:
        return UNKNOWN
    return tuple(map(size_of, sizes))


def batches_in(rows: Dim | float, size: Maybe[int], drop: Maybe[bool] = False) -> Maybe[float]:
    if isinstance(rows, float):  # without end
        return rows
    if not isinstance(rows, int) or not isinstance(size, int) or size < 1:
        return UNKNOWN
    if isinstance(drop, Unknown) and rows % size:
        return UNKNOWN
    return rows // size if drop is True else -(-rows // size)


def op_shape(vm: Runtime, op: str, *positional: object, **keywords: object) -> Maybe[Shape]:
    """The shape that NumPy's function gives, by the spec of its namesake in `keras.ops`."""
    shapes = op_shapes(vm, op, *positional, **keywords)
    return shapes[0] if len(shapes) == 1 else UNKNOWN


def op_shapes(vm: Runtime, op: str, *positional: object, **keywords: object) -> list[Maybe[Shape]]:
    given = [_operand(vm, each) for each in positional]
    named = {name: _operand(vm, each) for name, each in keywords.items()}
    resolved = resolve_op(f"keras.ops.{op}", given, named)
    if resolved is None:
        return []
    try:
        shapes = OPS[resolved[0]].shapes(op_arguments.OpArguments(resolved[1]))
    except Refused:
        return []
    return [each if isinstance(each, Unknown) else tuple(map(size_of, each)) for each in shapes]


def _operand(vm: Runtime, value: object, depth: int = 0) -> object:
    if isinstance(value, (ArrayValue, UnknownArray)):
        items = value.items if isinstance(value, ArrayValue) else None
        return value.array if items is None else list(items)
    if isinstance(value, Unknown) and is_integer(value):
        return described(vm, value)
    if isinstance(value, (tuple, ListValue)):
        listed = vm.elements(value)
        if isinstance(listed, tuple) and len(listed) <= _MOST_AXES and depth < 2:
            return [_operand(vm, each, depth + 1) for each in listed]
        return described(vm, value)
    return UNKNOWN if is_unknown(value) else value


def column_count(vm: Runtime, columns: object) -> Maybe[int]:
    """A slice may end past the last column, unless the program reads one that far to the right."""
    if isinstance(columns, ListValue):
        listed = columns.contents
        numbers = isinstance(listed, tuple) and all(type(each) is int for each in listed)
        return columns.length(vm) if numbers else UNKNOWN
    if not isinstance(columns, slice) or columns.step is not None:
        return UNKNOWN
    start, stop = 0 if columns.start is None else columns.start, columns.stop
    if start == -1 and stop is None:
        return 1
    if not isinstance(start, int) or not isinstance(stop, int) or not 0 <= start < stop:
        return UNKNOWN
    if stop == start + 1 or stop <= columns_read(vm.site):
        return stop - start
    wide_enough = Assumption("usual", f"the table has at least {stop:,} columns")
    return stop - start if vm.assume(wide_enough) else UNKNOWN
