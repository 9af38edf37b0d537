"""Tables in text files, read by pandas or NumPy with the program's own arguments."""

from __future__ import annotations

import io
import re
import warnings
from typing import Any, TypeAlias

from kerlint.model.columns import Column
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe
from kerlint.workspace.data import Unread
from kerlint.workspace.data.streams import START_BYTES, WHOLE_BYTES, unpacked
from kerlint.workspace.files import Workspace

MOST_COLUMNS = 2_500
_MOST_CELLS = 2_000_000
_SLOWER = 8  # a parser that is written in Python gets so many times less
_PLAIN_SEPARATOR = re.compile(r"(?s)\\s\+|\\t|(\\s\*)?[^\\(\[{*+?]{1,3}(\\s\*)?|.")
_NOT_A_TABLE = ("version https://git-lfs", "<!doctype html", "<html", "<<<<<<< ")

# Those that hold nothing but data: none names a function, another file or a way to unpickle.
_OF_PANDAS = """sep delimiter header names index_col usecols dtype engine true_values false_values
    skipinitialspace skiprows skipfooter nrows na_values keep_default_na na_filter skip_blank_lines
    parse_dates dayfirst date_format thousands decimal lineterminator quotechar quoting doublequote
    escapechar comment encoding encoding_errors on_bad_lines low_memory float_precision"""
_OF_NUMPY = "dtype comments delimiter usecols unpack ndmin encoding max_rows"
ARGUMENTS = {
    "read_csv": _OF_PANDAS.split(),
    "read_table": _OF_PANDAS.split(),
    "read_json": ["orient", "lines", "encoding", "nrows", "convert_dates", "precise_float"],
    "loadtxt": f"{_OF_NUMPY} skiprows quotechar".split(),
    "genfromtxt": f"{_OF_NUMPY} skip_header skip_footer missing_values filling_values".split(),
}


class Pairs(tuple[tuple[Any, Any], ...]):
    """A dict among the arguments, which must be hashable. Any other tuple is a list."""


Options: TypeAlias = Pairs


@dataclass(frozen=True)
class Contents:
    """Of a table or an array."""

    shape: tuple[Maybe[int], ...]
    dtype: Maybe[str]
    columns: tuple[Column, ...]
    numbered: bool = True  # its index counts the rows


def read_table(
    workspace: Workspace, path: str, shown: str, function: str, frozen: Options
) -> Contents:
    options = _thawed(frozen)
    separator = options.get("sep", options.get("delimiter", "\t" if "table" in function else ","))
    if isinstance(separator, str) and not _PLAIN_SEPARATOR.fullmatch(separator):
        raise Unread("is split by a regular expression")
    fast = isinstance(separator, str) and (len(separator) == 1 or separator == r"\s+")
    slow = not fast or options.get("engine") == "python" or "skipfooter" in options
    slow = function == "genfromtxt" or (slow and function != "loadtxt")
    if function == "read_json":
        text, more = _json_text(workspace, path, options)
    else:
        text, more = _text(workspace, path, options, _SLOWER if slow else 1)
    # Lines that are skipped at the end, or picked by number, need the whole file.
    if more and options.keys() & {"skipfooter", "skip_footer", "unpack"}:
        raise Unread("is too large to be read with these arguments")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        by_pandas = function.startswith("read_")
        data = (_by_pandas if by_pandas else _by_numpy)(function, text, options)
    if not data.size or data.ndim not in (1, 2) or data.size > _MOST_CELLS:
        raise Unread("holds no table")
    if data.ndim == 2 and data.shape[1] > MOST_COLUMNS:
        raise Unread(f"has more than {MOST_COLUMNS:,} columns")
    more = more and len(data) != options.get("nrows", options.get("max_rows"))

    from kerlint.model.cells import columns_in

    shape = (UNKNOWN if more else len(data), *data.shape[1:])
    columns = columns_in(data, shown, more)
    if by_pandas:
        return Contents(shape, UNKNOWN, columns, type(data.index).__name__ == "RangeIndex")
    return Contents(shape, columns[0].dtype, columns)


def _thawed(value: object) -> Any:
    if isinstance(value, Pairs):
        return {key: _thawed(each) for key, each in value}
    return list(map(_thawed, value)) if isinstance(value, tuple) else value


def _text(
    workspace: Workspace, path: str, options: dict[str, Any], slower: int
) -> tuple[str, bool]:
    """Whole lines, and whether there are more."""
    import codecs

    with unpacked(workspace, path) as stream:
        data = stream.read(WHOLE_BYTES // slower + 1)
    more = len(data) > WHOLE_BYTES // slower
    encoding = options.pop("encoding", None) or "utf-8"
    b"".decode(encoding)  # refuses the codecs that are not for text, such as zlib
    errors = options.pop("encoding_errors", "strict")
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    text = decoder.decode(data[:START_BYTES] if more else data, final=not more)
    if "\0" in text or text[:100].lstrip().lower().startswith(_NOT_A_TABLE):
        raise Unread("is not a table")
    end = "\n" if "\n" in text else "\r"
    # Short rows are filled up to the width of the longest, which is one of the first.
    lines = text.split(end, 100)[:100] if text.count(end) >= 100 else text.split(end)
    width = max(_fields(line, options) for line in lines)
    width = max(width, len(options.get("names") or ()))
    if width > 2 * MOST_COLUMNS:
        raise Unread(f"has more than {MOST_COLUMNS:,} columns")
    most = _MOST_CELLS // slower // width
    if text.count(end) > most:
        text, more = end.join(text.split(end, most // 4)[:-1]) + end, True
    return (text[: text.rfind(end) + 1] if more else text), more


def _json_text(workspace: Workspace, path: str, options: dict[str, Any]) -> tuple[str, bool]:
    """Only a whole one: a later record may bring columns of its own."""
    with unpacked(workspace, path) as stream:
        data = stream.read(START_BYTES + 1)
    keys = set(re.findall(rb'"([^"]{0,100})"\s*:', data))
    if len(data) > START_BYTES or len(keys) * data.count(b"{") > _MOST_CELLS:
        raise Unread("is too large to be read as JSON")
    return data.decode(options.pop("encoding", None) or "utf-8"), False


def _fields(line: str, options: dict[str, Any]) -> int:
    """At most so many are in the line."""
    separator = options.get("sep", options.get("delimiter"))
    marks = separator if isinstance(separator, str) and len(separator) == 1 else ",;:|\t "
    return 1 + max(map(line.count, marks))


def _by_pandas(function: str, text: str, options: dict[str, Any]) -> Any:
    import pandas

    if options.get("engine") not in (None, "c", "python"):
        raise Unread("is read by an engine that kerlint does not use")
    if isinstance(skipped := options.get("skiprows"), int) and skipped > len(text):
        raise Unread("holds no table")
    table = getattr(pandas, function)(io.BytesIO(text.encode()), **options)
    if table.columns.nlevels > 1 or not table.columns.is_unique:
        raise Unread("has columns of several levels")
    return table


def _by_numpy(function: str, text: str, options: dict[str, Any]) -> Any:
    import numpy

    # NumPy pads each text to the longest, and reserves `max_rows` at once.
    if numpy.dtype(options.get("dtype", float) or "O").kind not in "biuf":
        raise Unread("is not read as numbers")
    limit = {"max_rows": min(options["max_rows"], len(text))} if options.get("max_rows") else {}
    return getattr(numpy, function)(io.StringIO(text, newline=None), **options | limit)
