"""Plain Python from what people type into notebooks and paste from the web, line for line."""

import re

from .lexing import scan_statement
from .parsing import parses

_PYTHON_CELL_MAGICS = frozenset(
    ("time", "timeit", "capture", "prun", "debug", "python", "python3", "pypy", "ipytest", "memit")
)
_UNKNOWN_NAME = "_ipython_result"
_LONGEST_GUESS = 4000  # characters

_PREAMBLE = r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+"
_CELL_MAGIC = re.compile(rf"{_PREAMBLE}%%(\w+)")
_FIRST_PROMPT = re.compile(rf"{_PREAMBLE}>>> ")

# Magics that IPython runs without their "%".
_COMMAND = r"(?:pip3?|conda|cd|ls|ll|mkdir|rm|cp|mv|cat|run|env|load_ext|matplotlib|tensorboard)"
_TARGETS = r"[\w.]++(?:, *+[\w.]++)*+ *+= *+"
_MAGIC = (
    rf"(?P<indent>[ \t]*+)(?:(?P<targets>{_TARGETS})?(?:!(?!=)|%%?[A-Za-z_])"
    r"|\?|[\w.*]++\?\??[ \t]*$"
    rf"|(?P<bare>{_COMMAND} ++(?:[\w~$'\"]|[-./][\w./-]|/)))"
)
_ANY_MAGIC = re.compile(f"^{_MAGIC}", re.MULTILINE)
# Every magic has one of these, which are much quicker to look for.
_HINTS = [re.compile(each) for each in (rf"\n[ \t]*+(?:[!%]|{_COMMAND} )", r"= *+[!%]", r"\?")]
_CONTINUED_LINE = r"(?:[^\n\\]++|\\\n?)*+"
_TIMED = r"%(?:time|timeit|prun|memit)(?: +-[nrpl] *\d+| +-[a-z]\b)* +"

_WIDE_SPACES = "\xa0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u3000"
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff\x1a"


def cell_as_python(text: str) -> str:
    """As `as_python`. A cell in another language, such as `%%bash`, is left blank."""
    magic = _CELL_MAGIC.match(text)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return "\n" * text.count("\n")
    if magic:  # a comment, as the body may be indented
        start = magic.start(1) - len("%%")
        text = f"{text[:start]}#{text[start + 1 :]}"
    return as_python(text)


def as_python(text: str) -> str:
    """Python that is there keeps its lines and columns, and valid Python is not changed."""
    odd_spaces = any(space in text for space in _WIDE_SPACES + _INVISIBLE)
    if odd_spaces and not parses(text):
        text = text.translate(str.maketrans(_WIDE_SPACES, " " * len(_WIDE_SPACES), _INVISIBLE))
    if _FIRST_PROMPT.match(text):
        text = re.sub(r"(?m)^([ \t]*)(?:>>>|\.\.\.)(?= |$)", r"\1   ", text)
    hinted = any(hint.search(f"\n{text}") for hint in _HINTS)
    return _without_magics(text) if hinted and _ANY_MAGIC.search(text) else text


def _without_magics(text: str) -> str:
    pieces, start = [], 0
    while start <= len(text):
        replaced = _replace_magic(text, start)
        if replaced is None:
            end, _ = scan_statement(text, start)
            replaced = text[start:end], end
        pieces.append(replaced[0])
        start = replaced[1] + 1
    return "\n".join(pieces)


def _replace_magic(text: str, start: int) -> tuple[str, int] | None:
    """If a magic starts here, the Python that stands for it and the offset of its end."""
    magic = _ANY_MAGIC.match(text, start)
    if not magic:
        return None
    head = magic["indent"] + (magic["targets"] or "")
    if timed := re.compile(_TIMED).match(text, start + len(head)):
        end = _end_nearby(text, timed.end())
        padding = ("" if magic["targets"] else "pass;").ljust(len(timed[0]))
        if parses(statement := head + padding + text[timed.end() : end]):
            return statement, end
    if magic["bare"] and parses(text[start : _end_nearby(text, start)]):
        return None  # `run if ready else wait`, `ls -a`
    line = next(re.compile(_CONTINUED_LINE).finditer(text, start))
    stand_in = _UNKNOWN_NAME if magic["targets"] else "pass"
    return head + stand_in + "\n" * line[0].count("\n"), line.end()


def _end_nearby(text: str, start: int) -> int:
    """Of what may be a statement. If it is not, a bracket may stay open to the end of the file."""
    stop = text.find("\n", start + _LONGEST_GUESS)
    return start + scan_statement(text[start : max(stop, 0) or None], 0)[0]
