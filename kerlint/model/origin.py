"""What a fact rests on. `kerlint.rules.gate` decides from it what may be reported."""

from __future__ import annotations

from typing import Literal

from kerlint.model.records import dataclass

ANY_EXCEPTION = "*"


@dataclass(frozen=True)
class Assumption:
    """Something that kerlint takes to be so, though the program does not say it.

    "default": a function that nobody calls gets its defaults. "state": a method that nobody calls
    finds its object as the script left it. "data": a `train_step` hands the data of `fit` to `call`
    as it is. "name": an unknown object with the members of a Keras module is that module.
    "usual": unknown data is as such data nearly always is. "output": what a notebook has saved of
    a cell's output is up to date.
    """

    kind: Literal["default", "state", "data", "name", "usual", "output"]
    claim: str  # completes "this assumes that"


@dataclass(frozen=True)
class Source:
    """Something besides code that facts were taken from: a file, a folder or a cell's output."""

    path: str | None = None  # as a message shows it
    cell: int | None = None

    @property
    def assumption(self) -> Assumption | None:
        claim = f"the saved output of cell {self.cell} is up to date"
        return None if self.cell is None else Assumption("output", claim)


@dataclass(frozen=True)
class Origin:
    """The circumstances in which a place in the program was reached."""

    assumptions: tuple[Assumption, ...] = ()
    caught: frozenset[str] = frozenset()  # the exceptions that the program expects here, by name
    version_test: bool = False  # the code may be meant for another release than the target
    in_test: bool = False


PROGRAM = Origin()  # reached by running the program, with nothing in the way


class Branch:
    """An arm of a condition that is not known, inside the arms around it."""

    __slots__ = ("depth", "outer")

    def __init__(self, outer: Branch | None = None) -> None:
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 0

    def implies(self, other: Branch) -> bool:
        """Whenever this arm runs, `other` has been entered too."""
        branch = self
        while branch.outer and branch.depth > other.depth:
            branch = branch.outer
        return branch is other


ALWAYS = Branch()
