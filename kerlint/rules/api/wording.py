"""Parts of the messages that the API rules share."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from kerlint.model.events.api import ApiCall
from kerlint.rules.context import Hit

_LONGEST_SHOWN = 40


def nearest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Case, underscores, hyphens and spaces count for nothing."""
    from difflib import get_close_matches

    # Of two spellings of one name, the one in lower case is the usual one.
    ordered = sorted(known, key=lambda name: (name.islower(), name))
    spellings = {_plain(name): name for name in ordered}
    matches = get_close_matches(_plain(word[:100]), spellings, 1, cutoff)
    return spellings[matches[0]] if matches else None


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def shown(value: object) -> str:
    """A value as the user would write it, or dots."""
    items = value if isinstance(value, (tuple, list)) else [value]
    plain = all(
        item is None
        or isinstance(item, (str, float))
        or (isinstance(item, int) and abs(item) < 1e18)
        for item in items
    )
    text = (
        (f"{value:.6g}" if isinstance(value, float) and value % 1 else repr(value)) if plain else ""
    )
    return text if 0 < len(text) <= _LONGEST_SHOWN else "..."


def callee(call: ApiCall) -> str:
    return call.path.rpartition(".")[2]


def once_a_file(hits: Iterable[tuple[Hashable, Hit]]) -> Iterator[Hit]:
    """The hits, marked so that those of one spelling in a file are reported as one."""
    return (replace(hit, spelling=spelling) for spelling, hit in hits)
