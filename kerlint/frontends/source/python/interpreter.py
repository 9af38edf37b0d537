"""Walks the tree of one program: which node is under way, in which frame."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from astroid import nodes
from astroid.nodes import Name

from kerlint.model.origin import ALWAYS, PROGRAM, Branch
from kerlint.model.span import NOWHERE, Span
from kerlint.workspace.imports import ImportPath

from ..syntax.site import Site
from .evaluate import branches, statements
from .evaluate.expressions import HANDLERS
from .evaluate.imports import Modules
from .frames import Frame, Namespace
from .heap import MISSING
from .plugins import Plugins
from .runtime import Runtime
from .values.base import Lazy
from .values.classes import Class, Objects
from .values.functions import Function
from .values.unknowns import VersionTest

if TYPE_CHECKING:
    from ..syntax.tree import Unit
    from ..syntax.trees import Trees


T = TypeVar("T")

_ELSEWHERE = Lazy()


class Interpreter(Runtime):
    frame: Frame

    def __init__(self, path: str, trees: Trees, plugins: Plugins, may_assume: bool) -> None:
        super().__init__(plugins, ImportPath(trees.resolver, path), may_assume)
        self.path, self.trees = path, trees  # of the file that is linted
        self.modules = Modules(self)
        self.node: nodes.NodeNG | None = None
        self.place: Span | None = None  # stands for the node in a call that a library makes
        self.versions_read = 0  # how often an expression has given a `VersionTest`
        # For each function that was called: the branch of each of its calls that still run.
        self.called: dict[nodes.NodeNG, list[Branch]] = {}
        self.uncalled_definitions: list[Function | Class] = []

    @property
    def span(self) -> Span:
        return (self.place or NOWHERE) if self.node is None else self.span_of(self.node)

    def span_of(self, node: nodes.NodeNG) -> Span:
        return self.frame.unit.span(node, self.frame.caller, self.origin)

    @property
    def site(self) -> Site:
        frame, places = self.frame, self.arguments.places
        return Site(self.node, frame.unit, self.span, self.origin, places, frame.value_of)

    @contextmanager
    def at(self, span: Span | None) -> Iterator[None]:
        outer = self.node, self.place
        self.node, self.place = None, span
        try:
            yield
        finally:
            self.node, self.place = outer

    def at_import(self, unit: Unit, namespace: Namespace, action: Callable[[], T]) -> T:
        """Run code of an imported module in the state that it had when it was imported."""
        objects = self.service(Objects)
        place = self.frame, self.node, self.loops, self.origin
        around = self.facts.branch, self.heap.open_trial, objects.on_made
        self.frame = Frame(unit, namespace, None, self.frame.depth)
        self.loops, self.origin = (), PROGRAM
        self.facts.branch, self.heap.open_trial, objects.on_made = ALWAYS, None, None
        try:
            with self.plugins.at_import(self):
                return action()
        finally:
            self.frame, self.node, self.loops, self.origin = place
            self.facts.branch, self.heap.open_trial, objects.on_made = around

    def evaluate(self, node: nodes.NodeNG) -> object:
        self.steps_left -= 1
        if type(node) is Name:  # a local variable is the commonest expression by far
            value = self.frame.namespace.variables.get(node.name, _ELSEWHERE)
            if isinstance(value, Lazy):
                value = HANDLERS[Name](self, node)
        else:
            value = HANDLERS[type(node)](self, node)
        if type(value) is VersionTest:
            self.versions_read += 1
        return value

    run_block = statements.run_block
    run_body = statements.run_body
    run_module = statements.run_module

    def either(self, *arms: Callable[[], object]) -> object:
        result = MISSING
        for value in branches.explore(self, arms):
            result = self.merge(result, value)
        return result
