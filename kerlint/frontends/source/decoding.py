"""Text from bytes, however the file was saved."""

import codecs
import re

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CODING_LINE = re.compile(rb"(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_SAMPLE = 4096


def decode(data: bytes) -> str:
    """Never fails. The result has no byte order mark, and "\\n" ends its lines."""
    return with_plain_line_ends(_decode(data))


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes) -> str:
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding := marked or _unmarked_utf16(data[:_SAMPLE]):
        return data.decode(encoding, "replace")
    # UTF-8 before the coding line: editors save a file anew and leave the line as it was.
    declared = _CODING_LINE.match(data[:_SAMPLE])
    for encoding in ("utf-8", *([declared[1].decode()] if declared else [])):
        try:
            return data.decode(encoding)
        except (ValueError, LookupError):
            continue
    return data.decode("cp1252", "replace")


def _unmarked_utf16(sample: bytes) -> str | None:
    """Mostly ASCII in UTF-16 has a zero in every other byte."""
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
