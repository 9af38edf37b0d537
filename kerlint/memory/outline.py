"""Orders that depend only on how a graph is wired, so that all front ends give the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Scope, Tensor

T = TypeVar("T")

Node: TypeAlias = Tensor | Call | Scope  # an input, or a step of `Graph.steps`


def running_order(graph: Graph) -> list[Call]:
    """Each branch is finished before the next is begun."""

    def producers(tensors: Iterable[Tensor]) -> list[Call]:
        return [call for call in map(graph.producer, tensors) if call]

    return _walk(producers(graph.outputs), lambda call: producers(call.inputs))[1]


class Outline:
    """A model as `model.summary()` shows it: a nested model or a custom layer is one node."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.calls: dict[Node, list[Call]] = {tensor: [] for tensor in graph.inputs}
        for call in running_order(graph):
            self.calls.setdefault(graph.step_of(call), []).append(call)
        self.parents = {node: self._parents(node) for node in self.calls}
        ends = [*self.nodes_of(graph.outputs), *self.calls]
        entered, finished = _walk(ends, self.parents.__getitem__)
        self.depths = dict.fromkeys(entered, 0)  # the longest way to an output
        for node in reversed(finished):
            for parent in self.parents[node]:
                self.depths[parent] = max(self.depths[parent], self.depths[node] + 1)
        self.nodes = sorted(entered, key=lambda node: -self.depths[node])  # in Keras's order

    def nodes_of(self, tensors: Iterable[Tensor]) -> list[Node]:
        """Those that make the tensors, each once."""
        graph = self._graph
        makers = (graph.step_of(c) if (c := graph.producer(t)) else t for t in tensors)
        return [node for node in dict.fromkeys(makers) if node in self.calls]

    def _parents(self, node: Node) -> list[Node]:
        given = () if isinstance(node, Tensor) else node.inputs
        read = (tensor for call in self.calls[node] for tensor in call.inputs)
        return [parent for parent in self.nodes_of([*given, *read]) if parent is not node]


def _walk(ends: Sequence[T], before: Callable[[T], Sequence[T]]) -> tuple[list[T], list[T]]:
    """Depth first, without recursion: the order in which nodes are entered, and finished."""
    entered: dict[T, None] = {}
    finished: list[T] = []
    pending = [(node, False) for node in reversed(ends)]
    while pending:
        node, leaving = pending.pop()
        if leaving:
            finished.append(node)
        elif node not in entered:
            entered[node] = None
            pending.append((node, True))
            pending.extend((earlier, False) for earlier in reversed(before(node)))
    return list(entered), finished
