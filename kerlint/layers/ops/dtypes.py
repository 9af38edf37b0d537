"""The element types of ops' results. Where the backends differ, they are unknown."""

from collections.abc import Callable, Iterator

from kerlint.layers.ops.arguments import OpArguments
from kerlint.model.data import Array
from kerlint.model.nodes import Tensor
from kerlint.model.shape import ITEM_BYTES
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

DtypeRule = Callable[[OpArguments], Maybe[str]]

_OPERANDS = ("x1", "x2", "xs", "operands")


def is_float(dtype: Maybe[str]) -> bool:
    return isinstance(dtype, str) and "float" in dtype


def kept(arguments: OpArguments) -> Maybe[str]:
    """That of the `dtype` argument if there is one, or else of the first operand."""
    return _of(arguments.first) if arguments["dtype"] is None else _named(arguments["dtype"])


def floating(arguments: OpArguments) -> Maybe[str]:
    dtype = kept(arguments) if "x1" not in arguments.values else promoted(arguments)
    return dtype if is_float(dtype) else UNKNOWN


def summed(arguments: OpArguments) -> Maybe[str]:
    """Narrow integers are widened by some backends."""
    dtype = kept(arguments)
    return dtype if is_float(dtype) or dtype == "int32" else UNKNOWN


def promoted(arguments: OpArguments) -> Maybe[str]:
    operands = list(_leaves([arguments[name] for name in _OPERANDS]))
    typed = [each for each in operands if not isinstance(each, int | float | None)]
    dtypes = set(map(_of, typed))
    if any(isinstance(dtype, Unknown) for dtype in dtypes):
        return UNKNOWN
    floats = set(filter(is_float, dtypes))
    if floats:
        return floats.pop() if len(floats) == 1 else UNKNOWN
    widened = any(isinstance(operand, float) for operand in operands)
    return dtypes.pop() if len(dtypes) == 1 and not widened else UNKNOWN


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def fixed(default: Maybe[str]) -> DtypeRule:
    """The same whatever the operands are, unless a `dtype` argument says otherwise."""
    return lambda given: default if given["dtype"] is None else _named(given["dtype"])


def counted(arguments: OpArguments) -> Maybe[str]:
    """Of a range."""
    if arguments["dtype"] is not None:
        return _named(arguments["dtype"])
    bounds = [arguments[name] for name in ("start", "stop", "step")]
    if any(isinstance(bound, float) for bound in bounds):
        return "float32"
    whole = all(bound is None or bound is ... or isinstance(bound, int) for bound in bounds)
    return "int32" if whole else UNKNOWN


def _named(dtype: object) -> Maybe[str]:
    return dtype if isinstance(dtype, str) and dtype in ITEM_BYTES else UNKNOWN


def _of(operand: object) -> Maybe[str]:
    if isinstance(operand, (Tensor, Array)):
        return operand.dtype
    return "float32" if isinstance(operand, float) else UNKNOWN
