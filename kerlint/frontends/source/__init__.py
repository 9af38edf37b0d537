"""Facts from Python source, by following the program without running it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from kerlint.workspace.files import Workspace
from kerlint.workspace.imports import Resolver

if TYPE_CHECKING:
    from kerlint.model.facts import Facts
    from kerlint.model.origin import Source
    from kerlint.model.target import Target

    from .syntax.document import Document
    from .syntax.trees import Trees

T = TypeVar("T")

_RECURSION_LIMIT = 12_000  # the program's own nesting, times the frames that following it takes


def read_source(
    document: Document,
    target: Target,
    expression: str | None = None,
    trees: Trees | None = None,
    arguments: Sequence[str] = (),
    workspace: Workspace | None = None,
) -> Facts:
    """With `expression`, a call such as `unet(classes=3)`, only the models that it makes.

    Files that are read with the same `trees` share what was parsed. `arguments` are the
    script's command line; without any, it is unknown. `workspace` is for a reading without `trees`.
    """
    from .program import Program
    from .syntax.trees import Trees

    shared = trees or Trees(Resolver(workspace or Workspace()))

    def read(allowed: frozenset[Source] | None, may_assume: bool) -> Facts:
        program = Program(document, target, shared, may_assume, allowed)
        if arguments:
            program.give_arguments(arguments)
        facts = _on_a_deep_stack(lambda: program.follow(expression))
        files = frozenset(each for each in facts.sources if each.assumption is None)
        again = partial(read, files, False) if program.vm.has_assumed else None
        return replace(facts, without_assumptions=again, with_only=read)

    return read(None, may_assume=True)


def _on_a_deep_stack(action: Callable[[], T]) -> T:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        return action()
    finally:
        sys.setrecursionlimit(limit)


# CPython maps and unmaps 16 KiB each time that calls cross the edge of its stack of frames. One
# huge frame makes it map a megabyte at once, and the calls under it use the half that is left.
_on_a_deep_stack.__code__ = _on_a_deep_stack.__code__.replace(co_stacksize=2**16)
