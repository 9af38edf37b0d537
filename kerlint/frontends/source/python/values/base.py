"""The protocol of values: one method for each thing that Python can do with an object."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import field, replace
from types import MethodType
from typing import TYPE_CHECKING, TypeAlias

from kerlint.model.nodes import Tensor
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..heap import MISSING
from .unknowns import LinearInteger, UnknownValue

if TYPE_CHECKING:
    from astroid import nodes

    from ..runtime import Runtime


class Raised(Exception):
    """The program raises, or exits."""


@dataclass(slots=True)
class Arguments:
    positional: tuple[object, ...] = ()
    keywords: dict[str, object] = field(default_factory=dict)
    complete: bool = True  # False after a `*` or `**` of something unknown
    places: dict[str | int, nodes.NodeNG] = field(default_factory=dict)  # by keyword or position
    starred: bool = False  # it was a `*`, so there may be more by position
    made_up: bool = False  # by kerlint, for a function that nobody calls: `*` and `**` are unknown

    @property
    def values(self) -> tuple[object, ...]:
        return (*self.positional, *self.keywords.values()) if self.keywords else self.positional

    def after(self, *first: object) -> Arguments:
        positional = first + self.positional
        return Arguments(
            positional, self.keywords, self.complete, self.places, self.starred, self.made_up
        )

    def get(self, position: int | None, name: str, default: object = None) -> object:
        """An argument's value: `default` only if it surely was not given."""
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(name, default if self.complete else UNKNOWN)


class Value:
    """Override what is known; every default gives unknown.

    A method `get_shape(self, vm)` is the attribute `shape`, and `do_append(self, vm, item)` is the
    method `append`. State that changes must live in a `Store`.
    """

    has_history = False  # what was done to this very object matters, as for a layer

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        """The edge of a model's graph that it stands for, if it does."""
        return ()

    def attribute(self, vm: Runtime, name: str) -> object:
        """`MISSING` if it is not modelled."""
        if getter := getattr(self, f"get_{name}", None):
            return getter(vm)
        method = getattr(self, f"do_{name}", None)
        return Native(method) if method else MISSING

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        vm.escape(value)

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        return vm.unknown_call("an object that is not followed", arguments)

    def item(self, vm: Runtime, key: object) -> object:
        return vm.unknown("an item that is not known", self, key)

    def assign_item(self, vm: Runtime, key: object, value: object) -> None:
        vm.escape(value)
        self.taint(vm)

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        """Arithmetic and comparisons; `NotImplemented` lets the other operand try."""
        return NotImplemented

    def augment(self, vm: Runtime, operator: str, other: object) -> object:
        """What `x += other` binds `x` to; `operator` is "+"."""
        return vm.binary(operator, self, other)

    def unary(self, vm: Runtime, operator: str) -> object:
        return vm.unknown("arithmetic that is not followed", self)

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        return UNKNOWN

    def elements(self, vm: Runtime) -> Elements:
        return AbstractSequence(vm.unknown("an item that is not known", self))

    def advance(self, vm: Runtime) -> object:
        """What `next` gives; `MISSING` unless it keeps how far it has got."""
        return MISSING

    def length(self, vm: Runtime) -> Maybe[int]:
        return UNKNOWN

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return True

    def enter(self, vm: Runtime) -> object:
        """At the start of a `with` block."""
        return self

    def exit(self, vm: Runtime) -> None:
        """At its end."""

    def offered(self, vm: Runtime) -> None:
        """It is written into a dict, from which the program picks what it needs."""

    def is_a(self, name: str) -> Maybe[bool]:
        """`isinstance` against a library's class: "builtins.list", "keras.Model"."""
        return False if name.startswith("builtins.") else UNKNOWN

    def merge(self, vm: Runtime, other: object) -> object:
        """What holds whether it is this or `other`; `NotImplemented` to keep both as options."""
        return NotImplemented

    def forget(self, vm: Runtime, in_place: bool) -> object:
        """What a variable holds once rounds of a loop, which are skipped, have assigned it.

        `in_place`: one of the assignments is like `+=`.
        """
        return NotImplemented

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        """One round of a loop turned `before` into this: what do all its rounds give?"""
        return NotImplemented

    def parts(self) -> Iterable[object]:
        """The values that it holds."""
        return ()

    def escape(self, vm: Runtime) -> None:
        """Code that is not followed may use it."""

    def taint(self, vm: Runtime) -> None:
        """Code that is not followed may change it."""


class Lazy:
    """What a name is bound to until it is first read. It is not a value."""

    __slots__ = ()

    def resolve(self) -> object:
        raise NotImplementedError


def resolved(bound: object) -> object:
    return bound.resolve() if isinstance(bound, Lazy) else bound


@dataclass(frozen=True, eq=False)
class AbstractSequence(Value):
    """Elements that cannot be listed: each is like `like`."""

    like: object = UNKNOWN
    count: Maybe[float] = UNKNOWN  # `math.inf` if they never end
    over: str | None = None  # becomes `Loop.over`

    def one(self) -> object:
        return self.like.derived() if type(self.like) is UnknownValue else self.like

    def length(self, vm: Runtime) -> Maybe[int]:
        return self.count if isinstance(self.count, (int, Unknown)) else UNKNOWN

    def parts(self) -> Iterable[object]:
        return (self.like,)

    def merge(self, vm: Runtime, other: object) -> object:
        bag = (
            vm.summarize(other)
            if isinstance(other, (AbstractSequence, tuple))
            else AbstractSequence(other)
        )
        likes = [each.like for each in (self, bag) if each.like is not MISSING]
        return AbstractSequence(
            vm.typical(likes), self.count if self.count == bag.count else UNKNOWN
        )

    def repeated(self, vm: Runtime, before: object, rounds: Maybe[float]) -> object:
        """A list that grew by so much in one round grows by that in each."""
        start = (
            vm.summarize(before)
            if isinstance(before, (AbstractSequence, tuple))
            else AbstractSequence()
        )
        growth = self.count.offset if isinstance(self.count, LinearInteger) else None
        if growth is not None and isinstance(rounds, int) and isinstance(start.count, int):
            return replace(self, count=start.count + growth * rounds)
        return replace(self, count=UNKNOWN)


Elements: TypeAlias = tuple[object, ...] | AbstractSequence


class Native(Value):
    """A library function, modelled by `function(vm, ...)` with the library's own parameters.

    A call that does not fit them gives unknown. After `**unknown`, parameters that were not
    seen are unknown, not at their defaults; after `*unknown`, `*args` ends in an unknown.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        function, given, keywords = self.function, len(arguments.positional), arguments.keywords
        code = function.__code__
        skipped = 2 if type(function) is MethodType else 1
        most = code.co_argcount - skipped
        least = max(0, most - len(function.__defaults__ or ()))
        fits = given <= most or bool(code.co_flags & _TAKES_ARGS)
        if keywords or given < least or not arguments.complete:
            names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            taken = skipped + min(given, most)
            if not arguments.complete:
                keywords = dict.fromkeys(names[taken:], UNKNOWN) | keywords
            named = keywords.keys()
            fits &= named >= set(names[taken : skipped + least]) and named.isdisjoint(names[:taken])
            fits &= bool(code.co_flags & _TAKES_KEYWORDS) or named <= set(names)
        if not fits:
            return vm.unknown_call(f"this call of {code.co_name}", arguments, harmless=True)
        unseen = arguments.starred and given >= most and code.co_flags & _TAKES_ARGS
        return function(vm, *arguments.positional, *[UNKNOWN] * bool(unseen), **keywords)


class Handler(Value):
    """Like `Native`, for a `function(vm, arguments)` that reads its arguments itself."""

    def __init__(self, function: Callable[[Runtime, Arguments], object]) -> None:
        self.function = function

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        return self.function(vm, arguments)


_TAKES_ARGS, _TAKES_KEYWORDS = 0x04, 0x08  # flags of a code object
