"""Facts from Python source, by following the program without running it."""

from __future__ import annotations

import gc
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kerlint.frontends.source.document import Document
    from kerlint.model.facts import Facts
    from kerlint.model.target import Target

_YOUNG_OBJECTS = 200_000  # nearly all that a run makes lives to its end: collecting is wasted
_RECURSION_LIMIT = 12_000  # the program's own nesting, times the frames that following it takes


def read_source(document: Document, target: Target, expression: str | None = None) -> Facts:
    """With `expression`, a call such as `unet(classes=3)`, only the models that it makes."""
    from kerlint.frontends.source.program import Program

    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        return Program(document, target).follow(expression)
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)
