"""The code of the linted file that following the program passes over."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kerlint.model.origin import Origin
from kerlint.model.records import dataclass

from ..syntax.mentions import mentions

if TYPE_CHECKING:
    from astroid import nodes

    from ..syntax.tree import Unit
    from .frames import Namespace
    from .interpreter import Interpreter
    from .values.functions import Function


@dataclass(frozen=True)
class Passage:
    code: Sequence[nodes.NodeNG]  # statements, or one expression
    unit: Unit
    origin: Origin
    values: dict[str, object]  # of the variables that it reads
    function: Function | None = None  # if it is the definition of one


class Unreached:
    def __init__(self) -> None:
        self.reached: set[nodes.NodeNG] = set()
        self.backend_reads = 0  # how often the program has asked which backend it runs on
        self.backend_flags = {"TYPE_CHECKING"}  # variables that hold an answer to such a question
        self._skipped: dict[nodes.NodeNG, Passage] = {}
        self._defined: dict[nodes.NodeNG, tuple[Function, Origin]] = {}

    def skip(
        self, vm: Interpreter, code: Sequence[nodes.NodeNG], test: nodes.NodeNG, reads: int
    ) -> None:
        """A known condition leaves it out. `reads` is `backend_reads` from before the test."""
        frame = vm.frame
        if not code or code[0] in self._skipped or frame.unit.path != vm.path:
            return
        asked = frame.unit.ask(mentions, test)
        if reads != self.backend_reads or self.backend_flags & {*asked.read, *asked.attributes}:
            return
        values = _values(frame.namespace, frame.unit, code)
        self._skipped[code[0]] = Passage(code, frame.unit, vm.origin, values)

    def define(self, vm: Interpreter, function: Function) -> None:
        self._defined.setdefault(function.node, (function, vm.origin))

    def take(self, vm: Interpreter) -> Iterator[Passage]:
        """Each that has not been reached since, and then those that are added meanwhile."""
        while self._skipped or self._defined:
            skipped, defined = self._skipped, self._defined
            self._skipped, self._defined = {}, {}
            for node, passage in skipped.items():
                if node not in self.reached:
                    self.reached.add(node)
                    yield passage
            for node, (function, origin) in defined.items():
                if node not in vm.called:
                    vm.called[node] = []
                    values = _values(function.closure, function.unit, [node])
                    yield Passage([node], function.unit, origin, values, function)


def _values(namespace: Namespace, unit: Unit, code: Sequence[nodes.NodeNG]) -> dict[str, object]:
    names = {name for node in code for name in unit.ask(mentions, node).read}
    holders = ((name, namespace.holder(name)) for name in sorted(names))
    return {name: holder.variables[name] for name, holder in holders if holder}
