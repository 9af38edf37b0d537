"""Where statements end and comments lie. Unlike `tokenize`, it reads any text to its end."""

import re
from collections.abc import Iterator
from itertools import islice

from kerlint.model.records import dataclass

_STRING = "|".join(
    [
        rf"{quote}{{3}}(?:[^{quote}\\]++|\\.|{quote}(?!{quote}{{2}}))*+(?:{quote}{{3}})?"
        for quote in "'\""
    ]
    + [rf"{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}?" for quote in "'\""]
)
_LANDMARK = rf"(?s){_STRING}|#[^\n]*|\\\n|[(\[{{}}\])\n]"
_TOKEN = rf"(?s){_STRING}|#[^\n]*|\w+|\S"


@dataclass(frozen=True)
class Comment:
    text: str
    line: int
    column: int
    statement: range  # the lines of the statement that it is in; empty if it stands alone


def scan_statement(code: str, start: int) -> tuple[int, list[re.Match[str]]]:
    """The offset of the line end that closes a logical line, and the comments up to it."""
    depth = 0
    comments: list[re.Match[str]] = []
    for match in re.compile(_LANDMARK).finditer(code, start):
        first = code[match.start()]
        if first == "\n" and depth <= 0:
            return match.start(), comments
        if first == "#":
            comments.append(match)
        depth += (first in "([{") - (first in ")]}")
    return len(code), comments


def comments_in(code: str) -> Iterator[Comment]:
    start, first_line = 0, 1
    while start < len(code):
        end, comments = scan_statement(code, start)
        lines = range(first_line, first_line + code.count("\n", start, end) + 1)
        alone = bool(comments) and not code[start : comments[0].start()].strip()
        line, counted = first_line, start
        for match in comments:
            line += code.count("\n", counted, match.start())
            counted = match.start()
            column = counted - code.rfind("\n", 0, counted)
            yield Comment(match[0], line, column, range(0) if alone else lines)
        start, first_line = end + 1, lines.stop


def next_line_for_a_comment(code: str, line: int) -> int:
    """The first from this one on that ends neither inside a string nor in a backslash."""
    start = len("\n".join(code.split("\n")[:line]))
    ends = (match.start() for match in re.finditer(_LANDMARK, code) if match[0] == "\n")
    return code.count("\n", 0, next((end for end in ends if end >= start), len(code))) + 1


def has_more_tokens(code: str, limit: int) -> bool:
    return len(code) > limit and any(islice(re.finditer(_TOKEN, code), limit, None))
