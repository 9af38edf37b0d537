"""The types and ranges that arithmetic on arrays gives."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias

from kerlint.model.copying import replace
from kerlint.model.data import Array, Encoding, Range, Scaling
from kerlint.model.scaling import operation_text, shrinks_pixels
from kerlint.model.shape import ITEM_BYTES, Shape, broadcast
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from . import algebra

Operand: TypeAlias = Array | float
Kind: TypeAlias = Maybe[str] | type  # a dtype, or a Python number's type, which gives way to one

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})


def is_number(value: object) -> bool:
    """One that floating-point arithmetic can take."""
    return isinstance(value, (int, float)) and abs(value) < 1e100


def promoted(first: Maybe[str], second: Maybe[str]) -> Maybe[str]:
    """NumPy's common type of two arrays."""
    if first == second or second == "bool":
        return first
    if first == "bool":
        return second
    if not (isinstance(first, str) and isinstance(second, str)):
        return UNKNOWN
    kinds = {dtype.rstrip("0123456789") for dtype in (first, second)}
    if not kinds <= {"int", "uint", "float"} or not {first, second} <= ITEM_BYTES.keys():
        return UNKNOWN
    kind = "float" if "float" in kinds else "int" if "int" in kinds else "uint"
    # To hold a number of a lesser kind takes twice its bytes.
    size = max(ITEM_BYTES[d] * (1 if d.startswith(kind) else 2) for d in (first, second))
    return f"{kind}{8 * size}" if size <= 8 else "float64"


def floating(dtype: Maybe[str], tensor: bool = False) -> Maybe[str]:
    """The type of a quotient."""
    if not algebra.is_integer(dtype):
        return dtype
    return "float32" if tensor and dtype in ("uint8", "int8", "uint16", "int16") else "float64"


def result_dtype(operator: str, left: Kind, right: Kind, tensor: bool) -> Maybe[str]:
    if operator in COMPARISONS:
        return "bool"
    if isinstance(left, type):
        left, right = right, left
    if isinstance(left, type):
        left = "float64" if left is float else "int64"
    dtype = left
    if not isinstance(right, type):
        dtype = promoted(left, right)
    elif right is float:
        dtype = floating(left, tensor)
    elif left == "bool":
        dtype = "int64"
    return floating(dtype, tensor) if operator == "/" else dtype


def combined(operator: str, first: Array, second: Array, dtype: Maybe[str], span: Span) -> Array:
    """The result of an operator."""
    shape = broadcast(first.shape, second.shape)
    left: Operand = first
    right: Operand = second
    if second.number is not None:
        right = second.number
    elif first.number is not None:
        left = first.number
    arrays = [each for each in (left, right) if isinstance(each, Array)]
    trail = algebra.trail_of(arrays)
    # Beside anything but a number, an array of unknown rank may gain rows.
    rows = first.first_axis if second.shape == () else UNKNOWN
    rows = second.first_axis if first.shape == () else rows
    first, last = arrays[0], arrays[-1]
    result = Array(
        UNKNOWN if shape is None else shape,
        dtype,
        span=first.span,
        join=first.join or last.join,
        first_axis=rows,
        mixed=first.mixed and last.mixed,
        trail=replace(trail, widened=True) if first.rows == 1 and shape is UNKNOWN else trail,
    )
    if operator in COMPARISONS:
        if operator in ("==", "!=") and first.encoding == "continuous":  # hardly ever equal
            return replace(result, values=algebra.WITHIN_UNIT)
        return _verdicts(result, first, right if first is left else left)
    if line := _line(operator, left, right):
        factor, offset = line
        step = Scaling(operation_text(factor), span, factor)
        return mapped(replace(first, dtype=result.dtype), factor, offset, step)
    ends = algebra.exact_ends(first)
    if operator == "%" and type(right) is int and ends and 1 < right <= ends[1] - ends[0] + 1:
        return replace(result, values=Range(0, right - 1), encoding="ids", classes=right)
    values = _range(operator, _values(left), _values(right))
    if isinstance(values, Range) and not algebra.holds(result.dtype, values):
        values = UNKNOWN
    smooth = operator in ("+", "-", "*", "/", "**") and any(
        array.encoding == "continuous" for array in arrays
    )
    return replace(result, values=values, encoding="continuous" if smooth else UNKNOWN)


def _verdicts(result: Array, array: Array, threshold: Operand) -> Array:
    """Labels are often made by comparing measurements with a threshold."""
    shape, values = array.shape, array.values
    result = replace(result, values=algebra.WITHIN_UNIT)
    if isinstance(threshold, Array) or array.trail.predicted:
        return result
    if array.encoding not in ("continuous", "ids"):
        return result
    if isinstance(values, Range) and values.attained[0] < threshold < values.attained[1]:
        result = replace(result, values=algebra.UNIT)
    if isinstance(shape, tuple) and shape[1:] in ((), (1,)):
        return replace(result, encoding="ids", classes=2)
    wide = isinstance(shape, tuple) and len(shape) == 2 and isinstance(shape[1], int)
    marks = wide and shape != (array.rows, 2) and array.encoding == "continuous"
    return replace(result, encoding="multi-label") if marks else result


def mapped(array: Array, factor: float, offset: float, step: Scaling) -> Array:
    """`factor * array + offset`."""
    if factor == 1 and offset == 0:
        return algebra.plain(array)
    values = _linear(array.values, factor, offset)
    if isinstance(values, Range) and not algebra.holds(array.dtype, values):
        return algebra.forgotten(array)
    array = replace(algebra.plain(array), top=None, filler=None)
    encoding, scalings = array.encoding, array.scalings
    if encoding in ("one-hot", "multi-label"):  # smoothed, or turned to -1 and 1
        return replace(algebra.forgotten(array), values=values)
    if encoding == "ids" and (factor != 1 or offset % 1 or _negative(values)):
        encoding = UNKNOWN
    if factor == 1:
        return replace(array, values=values, encoding=encoding)
    if array.encoding in ("pixels", "ids") or shrinks_pixels(factor) or scalings:
        last = scalings[-1].factor if scalings else UNKNOWN
        undone = not isinstance(last, Unknown) and 0.4 < last * factor < 2.5 and factor > 2
        scalings = scalings[:-1] if undone else (*scalings, step) if factor < 50 else ()
    return replace(array, values=values, encoding=encoding, scalings=scalings)


def _linear(values: Maybe[Range], factor: float, offset: float) -> Maybe[Range]:
    result = monotone(values, lambda value: factor * value + offset, rising=factor > 0)
    if isinstance(result, Range) and isinstance(values, Range) and values.mean is not None:
        return replace(result, mean=factor * values.mean + offset)
    return result


def weighted_sum(values: Maybe[Range], weights: Sequence[float]) -> Maybe[Range]:
    """Of values that each lie in the range."""
    if isinstance(values, Unknown):
        return values
    each = algebra.bound(values) if values.mean is None else values
    result: Maybe[Range] = Range(0, 0, mean=0)
    for weight in filter(None, weights):
        result = _range("+", result, _linear(each, weight, 0))
    return result


def monotone(
    values: Maybe[Range], function: Callable[[float], float], rising: bool = True
) -> Maybe[Range]:
    if isinstance(values, Unknown):
        return values
    order = 1 if rising else -1
    try:
        # Rounded, so that 255 * (1 / 255) is 1.
        low, high = (round(function(end), 12) for end in (values.low, values.high)[::order])
        seen = [function(end) for end in values.seen or ()][::order]
    except (ArithmeticError, ValueError):
        return UNKNOWN
    if not low <= high or any(1e100 < abs(end) < math.inf for end in (low, high)):
        return UNKNOWN
    return Range(low, high, values.reached, (seen[0], seen[1]) if seen else None)


def _negative(values: Maybe[Range]) -> bool:
    return isinstance(values, Range) and values.low < 0


def _line(operator: str, left: Operand, right: Operand) -> tuple[float, float] | None:
    """The factor and the offset of arithmetic with a number."""
    if not isinstance(right, Array):
        lines = {"+": (1, right), "-": (1, -right)}
        return (lines | {"*": (right, 0), "/": (1 / right, 0)} if right else lines).get(operator)
    if not isinstance(left, Array):
        return {"+": (1, left), "-": (-1, left), "*": (left, 0) if left else None}.get(operator)
    return None


def _values(operand: Operand) -> Maybe[Range]:
    return operand.values if isinstance(operand, Array) else Range(operand, operand)


def _range(operator: str, left: Maybe[Range], right: Maybe[Range]) -> Maybe[Range]:
    if operator == "-":
        operator, right = "+", _linear(right, -1, 0)
    if isinstance(right, Unknown):
        return UNKNOWN
    if operator == "%" and right.low > 0:
        return Range(0, right.high, reached=False)
    if isinstance(left, Unknown) or not all(map(is_number, (left.low, left.high, right.low))):
        return UNKNOWN
    if operator == "**" and right.low == right.high > 0 and left.low >= 0:
        power = float(right.low)
        return monotone(left, lambda value: math.pow(value, power))
    if operator == "**" and right.low == right.high == 2:
        return Range(0, max(left.low**2, left.high**2), left.reached and left.high >= 0)
    if not is_number(right.high):
        return UNKNOWN
    if operator == "+":
        (low, high), (other_low, other_high) = left.attained, right.attained
        seen = (
            min(low + right.high, other_low + left.high),
            max(high + right.low, other_high + left.low),
        )
        mean = None if left.mean is None or right.mean is None else left.mean + right.mean
        shifted = left.low == left.high or right.low == right.high
        reached = shifted and left.reached and right.reached
        return Range(
            left.low + right.low, left.high + right.high, reached, None if reached else seen, mean
        )
    if operator == "*":
        ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        return Range(min(ends), max(ends), reached=False)
    return UNKNOWN


def common_dtype(arrays: Sequence[Array]) -> Maybe[str]:
    return reduce(promoted, (array.dtype for array in arrays))


def product(left: Array, right: Array, weights: Sequence[float] | None) -> Array:
    """Of matrices or vectors; `weights` are the values on the right, if they are known."""
    first, second = left.shape, right.shape
    shape: Maybe[Shape] = UNKNOWN
    if isinstance(first, tuple) and isinstance(second, tuple) and first and len(second) in (1, 2):
        shape = (*first[:-1], *second[1:])
    smooth = "continuous" in (left.encoding, right.encoding)
    encoding: Maybe[Encoding] = "continuous" if smooth else UNKNOWN
    dtype = promoted(left.dtype, right.dtype)
    values = weighted_sum(left.values, weights) if weights and smooth else UNKNOWN
    return Array(
        shape,
        dtype,
        values,
        encoding,
        span=left.span,
        mixed=left.mixed,
        trail=algebra.trail_of([left, right]),
    )
