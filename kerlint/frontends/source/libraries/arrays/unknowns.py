"""What is certain of a result, whatever the unknown value that it came from holds."""

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.constants import calculate, is_constant
from ...python.values.functions import Bound, Function
from ...python.values.lists import ListValue
from ...python.values.unknowns import Either, UnknownValue, is_integer
from .. import registry
from ..files.access import note_written
from .describing import UnknownArray
from .turns import Cell
from .values import ArrayValue, operate

_PIXEL_DIVISORS = (255, 256, 127.5)
_ON_TEXT = ("strip", "lower", "upper")


class NextBatch(Value):
    """The tensors of a TensorFlow 1 iterator: `fit` takes them as `x` and `y`, like arrays."""

    def item(self, vm: Runtime, key: object) -> object:
        return self

    def elements(self, vm: Runtime) -> AbstractSequence:
        return AbstractSequence(self)


def method_of_unknown(vm: Runtime, receiver: object, name: str, arguments: Arguments) -> object:
    """`MISSING`, unless the method's name tells what it gives."""
    note_written(vm, name, arguments)
    if not isinstance(receiver, UnknownValue) or isinstance(receiver, Either) or receiver.tensors:
        return MISSING
    if isinstance(receiver, Cell) and name in _ON_TEXT and arguments.complete:
        plain = not arguments.keywords and is_constant(arguments.positional)
        return receiver.edited(name, *arguments.positional) if plain else MISSING
    sized = isinstance(receiver, UnknownArray) or isinstance(receiver.length, int)
    if name == "reshape" or (sized and name in ("astype", "numpy", "copy")):
        result = vm.call(registry.model_of(f"numpy.ndarray.{name}"), arguments.after(receiver))
        return (
            UnknownArray(vm, result.array)
            if isinstance(result, ArrayValue) and name != "reshape"
            else result
        )
    if name in ("readlines", "splitlines") or (name == "split" and arguments.positional == ("\n",)):
        return ListValue(vm, AbstractSequence(UnknownValue(harmless=True)))
    if name == "get_next":
        return NextBatch()
    if _is_dataset_method(name, arguments):
        from ..tfdata.datasets import Dataset

        return vm.call(Dataset(vm.span).method(vm, name), arguments)
    return MISSING


def _is_dataset_method(name: str, arguments: Arguments) -> bool:
    """pandas has a `map`, and many things have a `shuffle` or a `batch`."""
    first = arguments.get(0, "buffer_size" if name == "shuffle" else "batch_size")
    if name in ("batch", "shuffle"):
        return type(first) is int or (name == "shuffle" and is_integer(first))
    if name == "map":
        return "num_parallel_calls" in arguments.keywords and isinstance(first, (Function, Bound))
    return name in ("prefetch", "padded_batch", "unbatch")


def arithmetic_on_unknown(vm: Runtime, operator: str, left: object, right: object) -> object:
    """`MISSING`, unless an operand is known to be data, or is divided as pixels are."""
    if isinstance(left, Cell) and operator in ("+", "-") and type(right) is int:
        return left.mapped(lambda each: calculate(operator, each, right))
    scaled = operator == "/" and isinstance(right, (int, float)) and right in _PIXEL_DIVISORS
    if not (
        isinstance(left, UnknownArray)
        or isinstance(right, UnknownArray)
        or (scaled and type(left) is UnknownValue)
    ):
        return MISSING
    result = operate(vm, operator, left, right)
    return MISSING if result is NotImplemented else result
