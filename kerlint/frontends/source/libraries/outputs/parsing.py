"""Tables, series and reports, as pandas prints them."""

from __future__ import annotations

import re
from dataclasses import field

from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe

_LONGEST = 30_000  # characters
_GAP = ("...", "..")
_FOOTER = re.compile(r"\[(\d{1,15}) rows x (\d{1,9}) columns\]")
_SERIES_FOOTER = re.compile(r"(?:Name: .{1,200}?, )?(?:Length: (\d{1,15}), )?dtype: \w+")
_INFO_ROW = re.compile(r"(?: *\d+ +)?(\S.{0,200}?) +(\d{1,15}) non-null +(\S+) *")


@dataclass
class PrintedTable:
    rows: Maybe[int] = UNKNOWN
    width: Maybe[int] = UNKNOWN
    cells: dict[str, list[str]] = field(default_factory=dict)  # some, of the columns that it shows
    dtypes: dict[str, str] = field(default_factory=dict)
    filled: dict[str, int] = field(default_factory=dict)  # how many cells are not missing


def frame(text: str) -> PrintedTable | None:
    """A wide one comes in several blocks, each with the index."""
    blocks = [each.split("\n") for each in text[:_LONGEST].strip("\n").split("\n\n")]
    table = PrintedTable()
    if footer := _FOOTER.fullmatch(text[-60:].strip().rpartition("\n")[2]):
        table.rows, table.width = int(footer[1]), int(footer[2])
        blocks.pop()
    found = [_block(block, block is not blocks[-1]) for block in blocks]
    columns = [column for block in found for column in block or ()]
    names = [name for name, _ in columns if name not in _GAP]
    # Numbers as names may be numbers or texts, and a long name is cut short.
    sound = all(found) and len(set(names)) == len(names) and len(text) <= _LONGEST
    if not sound or not names:
        return table if footer else None
    if not footer and len(names) == len(columns):
        table.width = len(names)
    table.cells = {
        name: cells for name, cells in columns if not (name.isdigit() or name.endswith(_GAP))
    }
    return table


def _block(lines: list[str], goes_on: bool) -> list[tuple[str, list[str]]] | None:
    """A name and the cells below it end at the same place."""
    header, *rows = (
        line.rstrip().removesuffix("\\").rstrip() if goes_on else line.rstrip() for line in lines
    )
    if rows and len(rows[0]) < len(header) and rows[0][:1].strip():
        del rows[0]  # the name of the index
    rows = [row for row in rows if not row.startswith(_GAP)]
    if not rows or not header.startswith(" ") or any(len(row) != len(header) for row in rows):
        return None
    ends = sorted(
        set.intersection(
            *({m.end() for m in re.finditer(r"\S+", line)} for line in (header, *rows))
        )
    )
    # Words that happen to end together are one column, if no more than a space parts their names.
    if any(
        header[end : end + 2].strip() and all(row[end : end + 2].strip() for row in rows)
        for end in ends
    ):
        return None
    found = [
        (header[a:b].strip(), [row[a:b].strip() for row in rows])
        for a, b in zip([0, *ends], ends, strict=False)
    ]
    if any("  " in name for name, _ in found):
        return None
    name, cells = found[0]  # with the index before them
    return [(name, [each.split()[1] for each in cells if len(each.split()) == 2]), *found[1:]]


def series(text: str) -> tuple[list[tuple[str, str]], Maybe[int], bool] | None:
    """Its labels and values, its length if that is printed, and whether all of them are shown."""
    *lines, last = text[:_LONGEST].strip().split("\n")
    if not (footer := _SERIES_FOOTER.fullmatch(last)):
        return None
    if lines and len(lines[0].rstrip()) != len(lines[-1]):
        del lines[0]  # the name of the index
    pairs = [line.rsplit(None, 1) for line in lines]
    shown = [(pair[0].strip(), pair[1]) for pair in pairs if len(pair) == 2 and pair[1] not in _GAP]
    return shown, int(footer[1]) if footer[1] else UNKNOWN, len(shown) == len(lines)


def info(text: str) -> PrintedTable | None:
    size = re.search(
        r"Index: (\d{1,15}) entries.*\n(?:Data columns \(total|Columns:) (\d{1,9})", text[:1000]
    )
    if not size:
        return None
    table = PrintedTable(int(size[1]), int(size[2]))
    for line in text[:_LONGEST].partition("\ndtypes:")[0].split("\n"):
        if (row := _INFO_ROW.fullmatch(line)) and not row[1].isdigit():
            table.cells[row[1]], table.filled[row[1]], table.dtypes[row[1]] = (
                [],
                int(row[2]),
                row[3],
            )
    return table


def number(text: str) -> float | None:
    if re.fullmatch(r"-?\d{1,15}", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?\d{1,15}\.\d{0,20}(e[-+]\d\d)?", text) else None


def is_word(text: str) -> bool:
    """Not a number, a date, a list or a missing value."""
    return text[:1].isalpha() and text not in ("NaN", "NaT", "None", "True", "False", "inf", "nan")


def vector(text: str) -> list[float] | None:
    """The numbers of a short array or set."""
    found = re.fullmatch(
        r"(?:array\()?[\[{]([-\d.,\s]{1,5000})[\]}](?:,\s+dtype=\w+)?\)?", text.strip()
    )
    numbers = [number(each) for each in found[1].replace(",", " ").split()] if found else [None]
    return None if None in numbers else [each for each in numbers if each is not None]


def shape(text: str) -> tuple[int, ...] | None:
    """Of a tensor, or of a long array since NumPy 2.2."""
    if not text.startswith(("<tf.Tensor:", "tf.Tensor(", "array(")):
        return None
    found = re.search(r"shape=\((\d{1,15}(?:, \d{1,15})*),?\)", text[:100] + text[-100:])
    return tuple(map(int, found[1].split(","))) if found else None
