"""The frames of a traceback, as Python and each generation of IPython print them."""

import re
from itertools import pairwise

from kerlint.oom.failure import LogFrame

_HEADING = re.compile(r"Traceback\s\(most\srecent")
_REVERSED = re.compile(r"Exception\shas\soccurred|most\srecent\scall\sfirst")
_FRAME = re.compile(
    r"""File\s"(?P<quoted>[^"]{1,400})",\sline\s(?P<line>\d{1,9})(?:,\sin\s(?P<name>\S{1,100}))?
    | ^File\s(?P<path>[^"\n]{1,400}?):(?P<line2>\d{1,9})(?:,\sin\s(?P<name2>[\w.<>]{1,100}))?
    | (?:Cell|Input)\sIn\s?\[\d{0,9}\](?:,\sline\s(?P<line3>\d{1,9}))?
      (?:,\sin\s(?P<name3>[\w.<>]{1,100}))?
    | (?:(?P<cell><ipython-input-[\w-]{1,60}>) | ^(?P<old>[^\n"]{1,400}?\.py))
      \sin\s(?P<name4>[\w.<>]{1,100})
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_ARROW = re.compile(r"->\s(\d{1,9})\s(.)")
_NOTEBOOK = re.compile(r"<ipython-input-|ipykernel_\d|ipython-input-\d")
_LIBRARY = re.compile(
    r"-packages[/\\]|(?i:[/\\]lib[/\\])|^<frozen|(?:^|[/\\])(?:tensorflow|keras)[/\\](?:python|src)"
)
_LONGEST_CODE = 300
_REACH = 100_000  # characters on each side of a message that its traceback may take


def frames_around(text: str, position: int) -> tuple[LogFrame, ...]:
    """Those of the traceback that the message at `position` ends, or else of the next one."""
    start = max(position - _REACH, 0)
    near, position = text[start : position + _REACH], position - start
    headings = [heading.start() for heading in _HEADING.finditer(near)]
    before = [heading for heading in headings if heading <= position]
    bounds = [before[-1] if before else 0, *headings[len(before) :][:3], len(near)]
    frames: list[LogFrame] = []
    for first, last in pairwise(bounds):
        # TensorFlow 1 follows the message with the stack in which the op was made.
        frames += _frames(near[first:last])
        if not all(frame.library for frame in frames):
            break
    return tuple(frames)


def _frames(text: str) -> list[LogFrame]:
    matches = list(_FRAME.finditer(text))
    ends = [match.start() for match in matches[1:]] + [len(text)]
    frames = [_frame(m, text[m.end() : end]) for m, end in zip(matches, ends, strict=False)]
    return frames[::-1] if frames and _is_innermost_first(text, frames) else frames


def _is_innermost_first(text: str, frames: list[LogFrame]) -> bool:
    """As VS Code's debugger and `faulthandler` print them."""
    if _HEADING.match(text):
        return False
    outermost = [frame.function == "<module>" for frame in (frames[0], frames[-1])]
    return outermost == [False, True] or (not outermost[0] and bool(_REVERSED.search(text)))


def _frame(match: re.Match[str], body: str) -> LogFrame:
    path = (match["quoted"] or match["path"] or match["old"] or "").replace("\n", "")
    line = match["line"] or match["line2"] or match["line3"]
    function = match["name"] or match["name2"] or match["name3"] or match["name4"] or ""
    code = ""
    if match["quoted"]:
        code = "".join(body.split("\n", 2)[1:2])[:_LONGEST_CODE]
    elif arrow := _ARROW.search(body):
        line, code = arrow[1], _statement(body[arrow.start(2) : arrow.start(2) + _LONGEST_CODE])
    return LogFrame(
        None if _NOTEBOOK.search(path) else path or None,
        int(line) if line else None,
        function.rpartition(".")[2],
        code,
        library=bool(_LIBRARY.search(path)),
    )


def _statement(text: str) -> str:
    """The first line, and those that follow while a bracket is open, less their numbers."""
    code, *rest = text.split("\n")
    for line in rest:
        if code.count("(") <= code.count(")") or _FRAME.search(line):
            break
        code += " " + re.sub(r"^\d+ ", "", line)
    return code
