"""What kerlint must know about a kind of layer or op."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from kerlint.layers.cost import GUESS, Sizes, Stage
from kerlint.layers.signature import bind
from kerlint.model.facts import FaultKind
from kerlint.model.nodes import Call, Layer, Role, Weight
from kerlint.model.shape import Shape, as_dim, as_shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


class Refused(Exception):
    """Keras would surely raise at this call.

    `numbers` by kind. collapse: axis, size, needed. merge: shapes, axis. rank: expected (a rank,
    or the least one), found. reshape: found, wanted. weights: expected, found (sizes or shapes).
    """

    def __init__(self, kind: FaultKind, detail: str, **numbers: object) -> None:
        super().__init__(detail)
        self.kind, self.detail, self.numbers = kind, detail, numbers


class Untraceable(Exception):
    """Not even the number of outputs is known. The message says why."""


class ConstructorCall(NamedTuple):
    positional: Sequence[object]
    keywords: Mapping[str, object]
    complete: bool  # False if an unknown `*args` or `**kwargs` may add to them
    keras1: Maybe[bool]  # the positional arguments are in Keras 1's order


class Spec:
    """Stateless. Any argument, axis or rank may be unknown; only `Refused` may be raised for it."""

    type: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    signature: ClassVar[str] = ""  # of the constructor, as in Python: "units, activation=None"
    call_signature: ClassVar[str] = "inputs"
    renamed: ClassVar[Mapping[str, str]] = {}  # keywords of Keras 1 and 2, with today's names
    unlisted: ClassVar[tuple[str, ...]] = ("dtype",)  # keywords that matter, beyond the signature
    role: ClassVar[Role] = "other"
    cost: ClassVar[Stage] = GUESS  # in multiples of the output

    def configure(
        self,
        positional: Sequence[object],
        keywords: Mapping[str, object],
        complete: bool = True,
        keras1: Maybe[bool] = False,
    ) -> dict[str, object]:
        return self.config_from(ConstructorCall(positional, keywords, complete, keras1))

    def config_from(self, given: ConstructorCall) -> dict[str, object]:
        positional, keywords, complete, _ = given
        if not self.renamed.keys().isdisjoint(keywords):
            keywords = {self.renamed.get(key, key): value for key, value in keywords.items()}
        config = bind(self.signature, positional, keywords, complete)
        return config if complete else dict.fromkeys(self.unlisted, UNKNOWN) | config

    def declared_input(self, config: Mapping[str, object]) -> Maybe[Shape] | None:
        """The input shape, with its batch axis, that a first layer declares; `None` if none."""
        for key in ("batch_input_shape", "batch_shape"):
            if config.get(key) is not None:
                return as_shape(config[key])
        sample = self.declared_sample(config)
        if sample is None or isinstance(sample, Unknown):
            return sample
        return (as_dim(config.get("batch_size")), *sample)

    def declared_sample(self, config: Mapping[str, object]) -> Maybe[Shape] | None:
        if config.get("input_shape") is not None:
            return as_shape(config["input_shape"])
        return None if config.get("input_dim") is None else (as_dim(config["input_dim"]),)

    def output_shapes(self, call: Call) -> list[Maybe[Shape]]:
        return [call.inputs[0].shape]

    def output_dtype(self, call: Call) -> Maybe[str]:
        return compute_dtype(call.layer)

    def returns_list(self, call: Call) -> bool:
        return len(call.outputs) != 1

    def weights(self, call: Call) -> list[Weight]:
        """Made at the first call. Raise `Untraceable` if it is not known which there are."""
        return []

    def build(self, call: Call) -> None:
        """Give the layer its weights, if this is its first call."""
        layer = call.layer
        if layer.built_for is None:
            try:
                layer.weights = self.weights(call)
            except Untraceable:
                layer.weights_known = False
            layer.built_for = tuple([tensor.shape for tensor in call.inputs])

    def role_of(self, call: Call) -> Role:
        return self.role

    def activation(self, call: Call) -> Maybe[str]:
        return activation_name(call.config.get("activation"))

    def activation_axis(self, call: Call) -> Maybe[int | tuple[int, ...]]:
        return -1

    def costs(self, call: Call, sizes: Sizes) -> list[Stage]:
        """What a call needs in memory, where `cost` cannot say it."""
        return [self.cost.times(sizes.output)]


def compute_dtype(layer: Layer) -> Maybe[str]:
    return UNKNOWN if isinstance(layer.policy, Unknown) else layer.policy.removeprefix("mixed_")


def activation_name(activation: object) -> Maybe[str]:
    if activation is None:
        return "linear"
    return activation if isinstance(activation, str) else UNKNOWN
