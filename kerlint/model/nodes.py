"""The parts of a model graph: layers, their calls, and the tensors between calls.

Graphs are flat. A nested model or a custom layer is inlined, and leaves a `Scope` on the calls
made inside it, so rules and the memory model see through nesting without trying.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field
from typing import Literal, TypeAlias

from kerlint.model.origin import ALWAYS, Branch
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape, element_count, total
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe

# What a call does, as far as rules care.
Role: TypeAlias = Literal[
    "affine",  # Dense, convolutions: a learnt linear map, then `Call.activation`
    "activation",  # only `Call.activation`
    "reshape",  # the same values, rearranged, repeated, cut or cast
    "dropout",  # noise in training, the identity otherwise
    "normalization",
    "pooling",
    "merge",
    "recurrent",
    "attention",
    "embedding",
    "preprocessing",
    "choice",  # one of its inputs, picked by a condition that is unknown
    "opaque",  # could not be followed; `Call.gap` says why
    "other",
]


@dataclass(unsafe_hash=True, slots=True)
class Gap:
    """Where the trail of a model was lost, and why."""

    span: Span
    reason: str
    by_limit: bool = False  # kerlint could have gone on, but for one of its limits


@dataclass(eq=False, slots=True)
class Weight:
    name: str
    shape: Maybe[Shape]
    trainable: bool = True  # False for moving averages and the like, whatever the layer's flag
    dtype: Maybe[str] = "float32"


@dataclass(eq=False, repr=False, slots=True)
class Layer:
    """A layer, a model, or one use of an op.

    `config` holds constructor arguments under their Keras 3 names, with defaults filled in. Values
    are plain Python (sequences as tuples or lists), `Layer` (in wrappers), `Component` (an
    initializer object, say) or unknown. Keras's own activation functions are given by name.
    """

    type: str  # the class name; for an op, its `keras.ops` name
    name: Maybe[str]
    span: Span = NOWHERE
    config: dict[str, object] = field(default_factory=dict)
    kind: Literal["layer", "op", "custom", "model"] = "layer"
    named: bool = False  # the user chose the name
    trainable: Maybe[bool] = True
    policy: Maybe[str] = "float32"  # or "mixed_float16", and so on
    weights: list[Weight] = field(default_factory=list)  # its own, once built
    weights_known: bool = True
    sublayers: list[Layer] = field(default_factory=list)
    built_for: tuple[Maybe[Shape], ...] | None = None  # the input shapes of its first call
    application: str | None = None  # the keras.applications model that it is, or is a part of
    branch: Branch = ALWAYS  # where it was made
    original: Layer | None = None  # of one that was saved and loaded again

    def family(self) -> Iterator[Layer]:
        """This layer and all below it, each once."""
        seen, pending = {self}, [self]
        while pending:
            layer = pending.pop()
            yield layer
            if layer.sublayers:
                fresh = [sub for sub in dict.fromkeys(layer.sublayers) if sub not in seen]
                seen.update(fresh)
                pending.extend(reversed(fresh))

    @property
    def params(self) -> Maybe[int]:
        """As Keras's `count_params()`."""
        layers = list(self.family())
        if not all(layer.weights_known for layer in layers):
            return UNKNOWN
        weights = {weight for layer in layers for weight in layer.weights}
        return total(element_count(weight.shape) for weight in weights)

    def __repr__(self) -> str:
        return f"<{self.type} {self.name}>"


@dataclass(eq=False, repr=False, slots=True)
class Tensor:
    shape: Maybe[Shape]  # with the batch axis, which is None in a model's inputs
    dtype: Maybe[str] = "float32"
    # "data" is a concrete array given to a layer; only a "result" has a producer.
    source: Literal["input", "result", "weight", "constant", "data"] = "result"
    producer: Call | None = None
    span: Span = NOWHERE
    name: str | None = None  # of an input
    weight: Weight | None = None
    consumers: list[Call] = field(default_factory=list)  # in any model, or in none
    escaped: bool = False  # given to code that was not followed, which may use it
    branch: Branch = ALWAYS  # where the inputs that it comes from were made

    def __repr__(self) -> str:
        return f"<tensor {self.shape}>"


@dataclass(eq=False, repr=False, slots=True)
class Scope:
    """One call of a nested model, a custom layer or a Lambda."""

    layer: Layer
    span: Span
    parent: Scope | None
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    training: Maybe[bool] | None = None  # as passed to the call

    def chain(self) -> list[Scope]:
        """From the outermost scope to this one."""
        scopes = [self]
        while (parent := scopes[-1].parent) is not None:
            scopes.append(parent)
        return scopes[::-1]


@dataclass(eq=False, repr=False, slots=True)
class Call:
    """One application of a layer or an op: a node of the graph."""

    layer: Layer
    arguments: dict[str, object]  # by parameter name; tensors may be inside lists and dicts
    inputs: tuple[Tensor, ...]  # the tensors in `arguments`, in order
    span: Span
    serial: int  # calls sorted by it are in an order in which they can run
    scope: Scope | None = None
    outputs: tuple[Tensor, ...] = ()
    role: Role = "other"
    activation: Maybe[str] = "linear"  # the last thing that it does to its output
    activation_axis: Maybe[int | tuple[int, ...]] = -1  # of a softmax
    branch: Branch = ALWAYS
    conditional: bool = False  # under an unknown condition that its inputs were not under
    failed: bool = False  # Keras would refuse it; the outputs are unknown
    gap: Gap | None = None

    @property
    def config(self) -> dict[str, object]:
        return self.layer.config

    @property
    def output(self) -> Tensor:
        return self.outputs[0]

    def __repr__(self) -> str:
        return f"<call of {self.layer!r}>"


def tensors_in(value: object) -> list[Tensor]:
    found: list[Tensor] = []
    items = value.values() if isinstance(value, dict) else value
    for item in items if isinstance(value, _NESTS) else [value]:  # type: ignore[attr-defined]
        if type(item) is Tensor:
            found.append(item)
        elif item is not None and isinstance(item, _NESTS):
            found += tensors_in(item)
    return found


def map_tensors(change: Callable[[Tensor], object], value: object) -> object:
    """A copy of nested lists, tuples and dicts with each tensor changed."""
    if isinstance(value, Tensor):
        return change(value)
    if isinstance(value, dict):
        return {key: map_tensors(change, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(map_tensors(change, item) for item in value)
    return value


_NESTS = (list, tuple, dict)
