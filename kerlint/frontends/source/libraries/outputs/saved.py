"""The saved output of the cell that is being followed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kerlint.model.events.arrays import SizeShown
from kerlint.model.origin import Source
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.heap import Store
from ...python.runtime import Runtime
from ...python.values.unknowns import LinearInteger
from ..files.access import DataAccess

if TYPE_CHECKING:
    from ...syntax.showing import Shown

_FOUND = re.compile(r"Found (\d{1,12}) [a-z ]{1,30}?(?: belonging to (\d{1,6}) classes)?\.")


class SavedOutputs:
    def __init__(self, vm: Runtime) -> None:
        self._vm, self._access = vm, vm.service(DataAccess)
        self._source: Source | None = None
        self._printed = ""
        self._stale = False  # once one output is, the later ones are not trusted either

    def enter(self, cell: int | None, printed: str = "") -> bool:
        """Whether the output of that cell may be used."""
        usable = cell is not None and not self._stale and self._access.permits(Source(cell=cell))
        self._source, self._printed = Source(cell=cell) if usable else None, printed
        return usable

    def learn(self, variables: Store, shown: Iterable[Shown]) -> None:
        from .learning import Contradicted, learnt

        for each in shown:
            if self._source is None or each.variable not in variables:
                continue
            before = variables[each.variable]
            try:
                after = learnt(self._vm, before, each)
            except Contradicted:
                self._source, self._stale = None, True
                return
            if isinstance(after, int) and isinstance(before, LinearInteger) and before.scale == 1:
                self._vm.emit(SizeShown(before.base, after - before.offset))
            elif isinstance(after, int) and isinstance(before, Unknown):
                self._vm.emit(SizeShown(before, after))
            if after is not None:
                self._access.sources[self._source] = None
                for name in [name for name, value in variables.items() if value is before]:
                    self._vm.heap.write(variables, name, after)

    def found(self) -> tuple[Maybe[int], int] | None:
        """The samples and the classes that the loader under way has said it found."""
        from ...syntax.showing import loader_place

        lines = _FOUND.findall(self._printed) if self._source else []
        place = loader_place(self._vm.site) if lines else None
        if place and place[1] == len(lines):
            samples, classes = int(lines[place[0]][0]), lines[place[0]][1]
        elif len({classes for _, classes in lines}) == 1:
            samples, classes = 0, lines[0][1]
        else:
            return None
        if not (classes and int(classes) and self._source):
            return None
        self._access.sources[self._source] = None
        return samples or UNKNOWN, int(classes)
