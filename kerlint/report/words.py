"""Users' text made safe for a terminal, and places as they are written in every format."""

import re

from kerlint.model.finding import Finding, Related

# Control characters, line separators, overrides of direction, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """With what would break the line or drive the terminal spelt out, as `\\n` or `\\x1b`."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def place(at: Finding | Related) -> str:
    """`train.py:3:5`, `nb.ipynb:cell 2:3:5`, or as much of it as is known."""
    column = at.column if isinstance(at, Finding) else None
    parts = (at.path or "<model>", at.cell and f"cell {at.cell}", at.line, column)
    return ":".join(str(part) for part in parts if part)
