"""A model as Keras holds it: nested, and with the shapes that Keras worked out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from typing import Literal, TypeAlias

from kerlint.model.graph import Style
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe

# Follows one call of a custom layer, given arguments that hold `Tensor`s. A string says why not.
Tracer: TypeAlias = Callable[[Sequence[object], Mapping[str, object]], "Body | str"]


@dataclass(eq=False, repr=False)
class Part:
    """A layer, a model or an op. Wrappers have other parts in their `config`."""

    type: str  # the class name; for an op, a path for `resolve_op`
    kind: Literal["layer", "op", "custom", "model"]
    config: dict[str, object] = field(default_factory=dict)
    span: Span = NOWHERE
    body: Body | None = None
    trace: Tracer | None = None
    members: list[Part] = field(default_factory=list)  # the layers of a model


@dataclass(eq=False, repr=False)
class Port:
    """A symbolic tensor: an output of an invocation or, without one, an input."""

    shape: Maybe[Shape] = UNKNOWN
    dtype: Maybe[str] = UNKNOWN
    producer: Invocation | None = None
    index: int = 0
    name: str | None = None
    span: Span = NOWHERE


@dataclass(eq=False, repr=False)
class Invocation:
    """One call of a part. The arguments hold ports, nested in any way."""

    part: Part
    positional: Sequence[object] = ()
    keywords: Mapping[str, object] = field(default_factory=dict)
    span: Span = NOWHERE
    accepted: bool = True  # Keras has made this call, so no spec may refuse it
    outputs: list[Port] = field(default_factory=list)  # at least those that are used

    @property
    def inputs(self) -> list[Port]:
        return list(ports_in([self.positional, dict(self.keywords)]))

    def output(self, index: int = 0) -> Port:
        while len(self.outputs) <= index:
            self.outputs.append(Port(producer=self, index=len(self.outputs)))
        return self.outputs[index]


@dataclass(eq=False, repr=False)
class Body:
    """What a model or a custom layer does. Dicts are in the order of their sorted keys."""

    inputs: list[Port]
    outputs: list[Port]
    style: Style = "functional"
    input_keys: tuple[str, ...] | None = None
    output_keys: tuple[str, ...] | None = None


def chain(source: Port, parts: Sequence[Part], accepted: bool) -> Body:
    """A Sequential."""
    last = source
    for part in parts:
        last = Invocation(part, [last], span=part.span, accepted=accepted).output()
    return Body([source], [last], "sequential")


def leaves(value: object) -> Iterator[object]:
    """In the order in which Keras flattens them."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    elif isinstance(value, slice):
        value = [value.start, value.stop, value.step]
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(change: Callable[[object], object], value: object) -> object:
    if isinstance(value, dict):
        return {key: map_leaves(change, item) for key, item in value.items()}
    if isinstance(value, slice):
        return slice(change(value.start), change(value.stop), change(value.step))
    if isinstance(value, (list, tuple)):
        items = [map_leaves(change, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def ports_in(value: object) -> Iterator[Port]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, Port))


def keys_of(value: object) -> tuple[str, ...] | None:
    """The keys of a dict that has one leaf under each."""
    if isinstance(value, dict) and len(value) == len(list(leaves(value))):
        return tuple(sorted(map(str, value)))
    return None
