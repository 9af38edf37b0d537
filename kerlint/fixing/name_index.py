"""Which files may name a saved file, told from their bytes: decoding them all takes far longer."""

import re
from collections.abc import Sequence
from functools import cache

from kerlint.frontends.source.syntax.sources import Sources

# Searched for backwards, since a pattern that starts at a quote is quick.
_BEFORE_A_QUOTE = re.compile(rb"""['"][/\\]*+([\w.%}*?-]++)""")
_FILLED_IN = re.compile(r"[%}*?]")


class NameIndex:
    """Generous: it may give a file too many, and never one too few."""

    def __init__(self, paths: Sequence[str], sources: Sources) -> None:
        self._ends: dict[str, set[str]] = {}  # the last word of each string
        self._loading: list[str] = []
        for path in paths:
            stored = sources.stored(path).replace(b"\0", b"")  # ASCII in UTF-16 has these between
            ends = set(_BEFORE_A_QUOTE.findall(stored[::-1]))
            self._ends[path] = {end[::-1].decode() for end in ends}
            if b"load_weights" in stored or b"load_model" in stored:
                self._loading.append(path)
        self.ending_in = cache(self._ending_in)

    def naming(self, patterns: Sequence[str], ending: str) -> list[str]:
        """The files that may name one of these paths. Without an ending, only a load counts."""
        known, ends = tuple(map(_plain_end, patterns)), self.ending_in(ending)
        return [
            path
            for path in (ends if ending else self._loading)
            if any(end.endswith(known) or _FILLED_IN.search(end) for end in ends[path] or [""])
        ]

    def _ending_in(self, ending: str) -> dict[str, list[str]]:
        plain = _plain_end(ending)
        found = {p: [end for end in ends if end.endswith(plain)] for p, ends in self._ends.items()}
        return {path: ends for path, ends in found.items() if ends or not plain}


def _plain_end(pattern: str) -> str:
    return re.split(r"(?a)[^\w.-]", pattern)[-1]
