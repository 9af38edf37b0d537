"""Telling the conditions that ask which Keras is installed from all others.

A version string, a `hasattr` or the like gives a `VersionTest`. An expression that reads one and
comes out unknown gives one too, so the mark survives parsing, helpers and flags.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from kerlint.model.unknown import Unknown

from ..values.lists import ListValue
from ..values.unknowns import Either, VersionTest

if TYPE_CHECKING:
    from astroid import nodes

    from ..interpreter import Interpreter


def evaluate_marked(vm: Interpreter, node: nodes.NodeNG) -> object:
    """For an expression whose value is kept."""
    before = vm.versions_read
    value = vm.evaluate(node)
    return VersionTest() if vm.versions_read != before and _is_opaque(value) else value


def _is_opaque(value: object) -> bool:
    """Nothing is known of it that the mark would lose."""
    if isinstance(value, ListValue):
        return all(map(_is_opaque, value.parts())) and value.contents != ()
    if isinstance(value, tuple):
        return bool(value) and all(map(_is_opaque, value))
    return (
        isinstance(value, Unknown)
        and type(value) is not Either
        and not getattr(value, "tensors", ())
    )


class Condition:
    """A value that decides between arms."""

    __slots__ = ("_about_version", "_backend_reads", "_node", "_vm", "value")

    def __init__(self, vm: Interpreter, node: nodes.NodeNG) -> None:
        before, self._backend_reads = vm.versions_read, vm.unreached.backend_reads
        self._node = node
        self._vm, self.value = vm, vm.evaluate(node)
        self._about_version = vm.versions_read != before

    def skip(self, code: Sequence[nodes.NodeNG]) -> None:
        """It is known, and leaves this code out."""
        if not self._about_version:
            self._vm.unreached.skip(self._vm, code, self._node, self._backend_reads)

    def undecided(self) -> AbstractContextManager[None]:
        """To run the arms in, if it is unknown. Those of a version test may suit other releases."""
        return self._vm.circumstances(version_test=True) if self._about_version else nullcontext()
