"""A model: the calls that lie between its inputs and its outputs, and questions about them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypeVar

from kerlint.model.lazy import lazy
from kerlint.model.nodes import Call, Gap, Layer, Scope, Tensor
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe

N = TypeVar("N", bound=Hashable)
Style: TypeAlias = Literal["sequential", "functional", "subclassed"]


@dataclass(frozen=True)
class Head:
    """How an output of a model comes about, looking through reshapes and dropout."""

    output: Tensor
    call: Call  # the last call that changes the values

    @property
    def activation(self) -> Maybe[str]:
        """Unknown unless the call is a layer that ends in an activation, or in none."""
        ends_plainly = self.call.role in ("affine", "activation", "recurrent")
        return self.call.activation if ends_plainly else UNKNOWN


class Graph:
    """Immutable once made. A Sequential that grows gets a new graph around the same `layer`."""

    def __init__(
        self,
        layer: Layer,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        style: Style = "functional",
        scope: Scope | None = None,
        input_keys: Sequence[str] | None = None,
        output_keys: Sequence[str] | None = None,
        declared_input: bool = True,
    ) -> None:
        self.layer = layer
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)
        self.style = style
        self.scope = scope  # the scope that the model's own layers were called in
        self.input_keys = input_keys  # when the inputs, or the outputs, are a dict
        self.output_keys = output_keys
        self.declared_input = declared_input  # False when the shapes were taken from the data

    @property
    def span(self) -> Span:
        return self.layer.span

    @lazy
    def calls(self) -> list[Call]:
        """In an order in which they can run."""
        seen, calls = set(self.inputs), set()
        pending = list(self.outputs)
        while pending:
            tensor = pending.pop()
            if tensor not in seen and tensor.producer is not None:
                seen.add(tensor)
                calls.add(tensor.producer)
                pending.extend(tensor.producer.inputs)
        return sorted(calls, key=lambda call: call.serial)

    @lazy
    def _members(self) -> frozenset[Call]:
        return frozenset(self.calls)

    def __contains__(self, call: Call) -> bool:
        return call in self._members

    @lazy
    def steps(self) -> list[Call | Scope]:
        """The calls as `model.summary()` has them: a nested model or custom layer is one step."""
        return list(dict.fromkeys(map(self.step_of, self.calls)))

    def step_of(self, call: Call) -> Call | Scope:
        if call.scope is None or call.scope is self.scope:
            return call
        around = self.scope.chain() if self.scope else []
        return next((scope for scope in call.scope.chain() if scope not in around), call)

    @lazy
    def listed(self) -> list[Tensor | Call | Scope]:
        """The inputs and steps in the order of `model.layers`.

        That is farthest from the outputs first, then as a walk back from the outputs meets them.
        """

        def sources(tensors: Sequence[Tensor]) -> list[Tensor | Call | Scope]:
            found = [(tensor, self.producer(tensor)) for tensor in tensors]
            return [self.step_of(c) if c else t for t, c in found if c or t in self.inputs]

        depths: dict[Tensor | Call | Scope, int] = dict.fromkeys([*self.inputs, *self.steps], 0)
        for step in reversed(self.steps):
            for source in sources(step.inputs):
                depths[source] = max(depths.get(source, 0), depths[step] + 1)
        met: dict[Tensor | Call | Scope, None] = {}
        pending = [*reversed(self.inputs), *reversed(sources(self.outputs))]
        while pending:
            if (node := pending.pop()) not in met and node in depths:
                met[node] = None
                pending += () if isinstance(node, Tensor) else reversed(sources(node.inputs))
        return sorted(met, key=lambda node: -depths[node])

    @lazy
    def layers(self) -> list[Layer]:
        """Every layer at any depth, the model's own first, and each once."""
        roots = [self.layer, *(step.layer for step in self.steps)]
        roots += [call.layer for call in self.calls]
        found: dict[Layer, None] = {}
        for root in roots:
            if root not in found:
                found.update(dict.fromkeys(root.family()))
        return list(found)

    @lazy
    def gaps(self) -> list[Gap]:
        return list(dict.fromkeys(call.gap for call in self.calls if call.gap))

    @property
    def followed(self) -> bool:
        """Every call from the inputs to the outputs is known, though sizes may not be."""
        return not self.gaps

    @lazy
    def certain(self) -> bool:
        """Followed, accepted by Keras, and the same layers whichever way conditions go."""
        return self.followed and self._settled

    @property
    def _settled(self) -> bool:
        return not any(
            call.failed or (call.conditional and call.layer.params != 0) for call in self.calls
        )

    @lazy
    def params(self) -> Maybe[int]:
        """As Keras's `count_params()`."""
        return Layer("", "", sublayers=self.layers).params if self._settled else UNKNOWN

    @lazy
    def missing_inputs(self) -> list[Tensor]:
        """`Input` tensors that the outputs need and the model does not list."""
        needed = [*(tensor for call in self.calls for tensor in call.inputs), *self.outputs]
        return [t for t in dict.fromkeys(needed) if t.source == "input" and t not in self.inputs]

    def consumers(self, tensor: Tensor) -> list[Call]:
        return [call for call in dict.fromkeys(tensor.consumers) if call in self]

    def producer(self, tensor: Tensor) -> Call | None:
        """`None` at the model's inputs, even where they were cut from another model."""
        return None if tensor in self.inputs else tensor.producer

    def head(self, output: Tensor) -> Head | None:
        call = self.producer(output)
        while call and call.role in ("reshape", "dropout") and call.inputs and not call.failed:
            call = self.producer(call.inputs[0])
        return Head(output, call) if call else None

    def output_name(self, index: int) -> Maybe[str]:
        """The name by which `compile` and `fit` refer to an output."""
        if self.output_keys is not None:
            return self.output_keys[index]
        call = self.producer(self.outputs[index])
        return self.step_of(call).layer.name if call else UNKNOWN


def connected_groups(calls: Iterable[Call]) -> list[list[Call]]:
    """Split calls into the groups that tensors join, each in running order."""
    import networkx

    links: networkx.Graph[Call] = networkx.Graph()
    links.add_nodes_from(sorted(calls, key=lambda call: call.serial))
    pairs = [(call, tensor.producer) for call in links for tensor in call.inputs]
    links.add_edges_from((call, source) for call, source in pairs if source and source in links)
    groups = networkx.connected_components(links)
    return [sorted(group, key=lambda call: call.serial) for group in groups]


def heights(parents: Mapping[N, Iterable[N]]) -> dict[N, int]:
    """For each node, the length of the longest way from it to one that nothing follows."""
    import networkx

    backwards: networkx.DiGraph[N] = networkx.DiGraph(dict(parents))
    rows = networkx.topological_generations(backwards)
    return {node: height for height, row in enumerate(rows) for node in row}
