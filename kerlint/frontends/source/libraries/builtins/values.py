"""Python's built-in functions on numbers, strings and collections."""

import builtins
from collections.abc import Callable
from functools import partial

from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Elements, Raised, Value
from ...python.values.constants import attempt, is_constant, is_scalar
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue, count_of, sliced
from ...python.values.primitives import as_tuple
from ...python.values.unknowns import (
    LinearInteger,
    UnknownInteger,
    UnknownString,
    UnknownValue,
    difference,
)
from ..arrays.describing import ArrayLike, Maximum
from ..arrays.samples import has_every_class
from ..arrays.turns import Cell
from ..registry import function, handler, model_of


def pure(compute: Callable[..., object], vm: Runtime, arguments: Arguments) -> object:
    """Call one of Python's own functions, if every argument is known."""
    values = [vm.elements(v) if isinstance(v, ListValue) else v for v in arguments.positional]
    if arguments.complete and all(map(is_constant, (*values, *arguments.keywords.values()))):
        return attempt(compute, *values, **arguments.keywords)
    return UnknownValue(harmless=True)


for _name in ("divmod", "ord", "chr"):
    handler(f"builtins.{_name}")(partial(pure, getattr(builtins, _name)))


@handler("builtins.float")
def _float(vm: Runtime, arguments: Arguments) -> object:
    value = arguments.get(0, "")
    return value.cast("float64") if isinstance(value, Cell) else pure(float, vm, arguments)


@handler("builtins.min")
def _min(vm: Runtime, arguments: Arguments) -> object:
    return UnknownValue() if _has_range(arguments) else pure(min, vm, arguments)


@handler("builtins.max")
def _max(vm: Runtime, arguments: Arguments) -> object:
    if len(arguments.values) == 1 and isinstance(ids := arguments.get(0, ""), ArrayLike):
        is_vector = isinstance(ids.array.shape, tuple) and len(ids.array.shape) == 1
        return vm.invoke(model_of("numpy.max"), ids) if is_vector else UnknownValue(harmless=True)
    return UnknownValue() if _has_range(arguments) else pure(max, vm, arguments)


def _has_range(arguments: Arguments) -> bool:
    """Python would go through all of it, however long."""
    return any(isinstance(value, range) for value in arguments.positional)


@function("builtins.round")
def _round(vm: Runtime, number: object, ndigits: object = None) -> object:
    modest = ndigits is None or (isinstance(ndigits, int) and abs(ndigits) < 100)
    return attempt(round, number, ndigits) if is_scalar(number) and modest else UnknownValue()


@function("builtins.int")
def _int(vm: Runtime, value: object = 0) -> object:
    if is_scalar(value):
        return attempt(int, value)
    if isinstance(value, Cell):
        return value.cast("int64")
    if isinstance(value, Maximum):
        return value.whole
    return value if isinstance(value, (LinearInteger, UnknownInteger)) else UnknownInteger()


@function("builtins.str")
def _str(vm: Runtime, value: object = "") -> object:
    if is_constant(value):
        return attempt(str, value)
    return value if isinstance(value, UnknownString) else UnknownString("")


@function("builtins.bool")
def _bool(vm: Runtime, value: object = False) -> object:
    return vm.truth(value)


@function("builtins.abs")
def _abs(vm: Runtime, value: object) -> object:
    if isinstance(value, Value):
        return value.unary(vm, "abs")
    return attempt(abs, value) if is_scalar(value) else vm.unknown("abs()", value)


@function("builtins.pow")
def _pow(vm: Runtime, base: object, exp: object) -> object:
    return vm.binary("**", base, exp)


@function("builtins.sum")
def _sum(vm: Runtime, iterable: object, start: object = 0) -> object:
    elements = vm.elements(iterable)
    if isinstance(elements, AbstractSequence):
        return vm.unknown("a sum of items that are not known", elements, start)
    vm.spend(len(elements))
    for element in elements:
        start = vm.binary("+", start, element)
    return start


@function("builtins.len")
def _len(vm: Runtime, value: object) -> object:
    length = vm.length(value)
    return length if isinstance(length, (int, UnknownValue)) else UnknownInteger()


@function("builtins.range", "builtins.xrange", "tqdm.trange")
def _range(vm: Runtime, *bounds: object, **display: object) -> object:
    if all(isinstance(bound, int) for bound in bounds):
        return attempt(range, *bounds)
    count = difference(bounds[1], bounds[0]) if len(bounds) == 2 else UNKNOWN
    if isinstance(count, int) and 0 <= count <= 1024:
        return tuple(vm.binary("+", bounds[0], step) for step in range(count))
    return ListValue(vm, AbstractSequence(UnknownInteger()))


@function("builtins.slice")
def _slice(vm: Runtime, *bounds: object) -> object:
    return attempt(slice, *bounds)


@function("builtins.list")
def _list(vm: Runtime, iterable: object = ()) -> object:
    return ListValue(vm, vm.elements(iterable))


class _ClassSet(Value):
    """The distinct labels, of which only the number is known. Any method may change that."""

    def __init__(self, vm: Runtime, size: Maybe[int]) -> None:
        self._state = vm.heap.store(size=size)

    def length(self, vm: Runtime) -> Maybe[int]:
        size = self._state["size"]
        return size if isinstance(size, int) else UNKNOWN

    def elements(self, vm: Runtime) -> Elements:
        return AbstractSequence(UnknownValue(harmless=True), self.length(vm))

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN

    def taint(self, vm: Runtime) -> None:
        vm.heap.write(self._state, "size", UNKNOWN)


@handler("builtins.set")
def _set(vm: Runtime, arguments: Arguments) -> object:
    labels = arguments.get(0, "")
    array = labels.array if isinstance(labels, ArrayLike) else Array()
    if isinstance(array.shape, tuple) and len(array.shape) == 1 and has_every_class(array):
        return _ClassSet(vm, array.classes)
    return vm.unknown_call("a set", arguments, harmless=True)


@function("builtins.tuple")
def _tuple(vm: Runtime, iterable: object = ()) -> object:
    return as_tuple(vm, vm.elements(iterable))


@handler("builtins.dict", "collections.OrderedDict")
def _dict(vm: Runtime, arguments: Arguments) -> object:
    result = DictValue(vm)
    result.update(vm, arguments)
    return result


@function("builtins.reversed")
def _reversed(vm: Runtime, sequence: object) -> object:
    return ListValue(vm, sliced(vm, vm.elements(sequence), slice(None, None, -1)))


@function("builtins.sorted")
def _sorted(vm: Runtime, iterable: object, key: object = None, reverse: object = False) -> object:
    elements = vm.elements(iterable)
    if key is None and isinstance(reverse, bool) and is_constant(elements):
        ordered = attempt(sorted, elements, reverse=reverse)
        if isinstance(ordered, list):
            return ListValue(vm, tuple(ordered))
    return ListValue(vm, vm.summarize(elements) if count_of(elements) != 0 else ())


@function("builtins.enumerate")
def _enumerate(vm: Runtime, iterable: object, start: object = 0) -> object:
    elements = vm.elements(iterable)
    if isinstance(elements, AbstractSequence):
        return ListValue(
            vm, AbstractSequence((UnknownInteger(), elements.one()), elements.count, elements.over)
        )
    vm.spend(len(elements) // 20)
    if isinstance(start, int):
        return ListValue(vm, tuple(enumerate(elements, start)))
    return ListValue(vm, tuple((UnknownInteger(), each) for each in elements))


@function("builtins.zip")
def _zip(vm: Runtime, *iterables: object, strict: object = False) -> ListValue:
    columns = [vm.elements(each) for each in iterables]
    listed = [each for each in columns if isinstance(each, tuple)]
    if len(listed) == len(columns):
        vm.spend(sum(map(len, listed)) // 20)
        return ListValue(vm, tuple(zip(*listed, strict=False)))
    bags = [vm.summarize(each) for each in columns]
    counts = [bag.count for bag in bags if not isinstance(bag.count, Unknown)]
    count = min(counts) if len(counts) == len(bags) or 0 in counts else UNKNOWN
    over = next((bag.over for bag in bags if bag.over), None)
    return ListValue(vm, AbstractSequence(tuple(bag.one() for bag in bags), count, over))


@function("builtins.map")
def _map(vm: Runtime, change: object, *iterables: object) -> object:
    def apply(row: object) -> object:
        return vm.call(change, Arguments(row if isinstance(row, tuple) else (row,)))

    rows: Elements = _zip(vm, *iterables).contents
    if isinstance(rows, tuple) and len(rows) <= 256:
        return ListValue(vm, tuple(map(apply, rows)))
    bag = vm.summarize(rows)
    return ListValue(vm, AbstractSequence(apply(bag.one()), bag.count))


def _quantifier(decisive: bool, vm: Runtime, arguments: Arguments) -> object:
    elements = vm.elements(arguments.get(0, "iterable"))
    if isinstance(elements, AbstractSequence):
        return UnknownValue()
    verdicts = [vm.truth(each) for each in elements]
    if any(verdict is decisive for verdict in verdicts):
        return decisive
    return (
        UnknownValue()
        if any(isinstance(verdict, Unknown) for verdict in verdicts)
        else not decisive
    )


handler("builtins.any")(partial(_quantifier, True))
handler("builtins.all")(partial(_quantifier, False))


@function("builtins.iter", "tqdm.tqdm", "tqdm.auto.tqdm", "tqdm.notebook.tqdm")
def _iter(vm: Runtime, iterable: object, **display: object) -> object:
    return iterable


@function("builtins.next")
def _next(vm: Runtime, iterator: object, *default: object) -> object:
    """Few iterators keep how far they have got, so this is mostly any of the items."""
    if isinstance(iterator, Value) and (item := iterator.advance(vm)) is not MISSING:
        return item
    elements = vm.elements(iterator)
    if count_of(elements) == 0:
        return UnknownValue()
    return vm.typical([vm.summarize(elements).one(), *default])


@handler("builtins.print", "builtins.repr", "builtins.id", "IPython.display.display")
def _show(vm: Runtime, arguments: Arguments) -> object:
    """To look at a tensor is not to use it, unless it was made only for that."""
    for position, value in enumerate(arguments.positional):
        if (given := vm.site.argument(position)) and given.is_call:
            vm.escape(value)
    return UnknownValue(harmless=True)


@handler("builtins.exit", "builtins.quit", "sys.exit", "os._exit")
def _exit(vm: Runtime, arguments: Arguments) -> object:
    raise Raised
