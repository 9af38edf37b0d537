"""Text for terminals: users' words made safe, places, and colour."""

import os
import re
from typing import TextIO

from kerlint.model.finding import Finding, Related

# Control characters, line separators, overrides of direction, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "error": "1;31", "warning": "1;33", "advice": "1;36"}
_STYLES |= {"-": "31", "+": "32", "@": "2"}


def one_line(text: str) -> str:
    """With what would break the line or drive the terminal spelt out, as `\\n` or `\\x1b`."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def for_terminal(text: str) -> str:
    """As `one_line`, for each line. Tabs stay."""
    lines = (line.removesuffix("\r").split("\t") for line in text.split("\n"))
    return "\n".join("\t".join(map(one_line, parts)) for parts in lines)


def for_markdown(text: str) -> str:
    """Character references are never read as markup, in a table or out of one."""
    markup = r"[\\`*\[\]<>|&~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    return re.sub(markup, lambda match: f"&#{ord(match[0])};", one_line(text))


def place(at: Finding | Related) -> str:
    """`train.py:3:5`, `nb.ipynb:cell 2:3:5`, or as much of it as is known."""
    column = at.column if isinstance(at, Finding) else None
    path = at.path or "<model>"
    if path.lstrip().startswith("::"):  # at the start of a line, a command to GitHub's runner
        path = f"./{path}"
    parts = (path, at.cell and f"cell {at.cell}", at.line, column)
    return ":".join(str(part) for part in parts if part)


def paint(text: str, style: str, colour: bool) -> str:
    """`style` is "bold", "dim", a severity, or the first character of a line of a diff."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
