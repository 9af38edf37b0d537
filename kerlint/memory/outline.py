"""Views that depend only on how a graph is wired, so that all front ends give the same."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Scope, Tensor

Node: TypeAlias = Tensor | Call | Scope  # an input, or a step of `Graph.steps`


def running_order(graph: Graph) -> list[Call]:
    """Depth first: each branch is finished before the next is begun."""
    order: list[Call] = []
    entered: set[Call] = set()
    pending: list[Tensor | Call] = list(reversed(graph.outputs))
    while pending:
        item = pending.pop()
        if isinstance(item, Call):
            order.append(item)
        elif (call := graph.producer(item)) and call not in entered:
            entered.add(call)
            pending += [call, *reversed(call.inputs)]
    return order


class Outline:
    """A model as `model.summary()` shows it: a nested model or a custom layer is one node."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.calls: dict[Node, list[Call]] = {tensor: [] for tensor in graph.inputs}
        for call in graph.calls:
            self.calls.setdefault(graph.step_of(call), []).append(call)
        listed = dict.fromkeys(node for node in graph.listed if node in self.calls)
        # A step whose result reaches a custom layer through a closure is not listed.
        self.nodes = [*(node for node in self.calls if node not in listed), *listed]
        self.parents = {node: self._parents(node) for node in self.nodes}

    def nodes_of(self, tensors: Iterable[Tensor]) -> list[Node]:
        """The nodes that make the tensors, each once."""
        graph = self._graph
        makers = (graph.step_of(c) if (c := graph.producer(t)) else t for t in tensors)
        return [node for node in dict.fromkeys(makers) if node in self.calls]

    def _parents(self, node: Node) -> list[Node]:
        read = (tensor for call in self.calls[node] for tensor in call.inputs)
        return [parent for parent in self.nodes_of(read) if parent is not node]
