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

# The code pages of Korean, Chinese and Japanese Windows, and the bytes of their common characters.
_DOUBLE_BYTE = (
    ("cp949", rb"[\xa1\xa4\xb0-\xc8][\xa1-\xfe]"),
    ("gbk", rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]"),
    ("cp932", rb"[\x81-\x83\x88-\x98][\x40-\xfc]"),
    ("cp950", rb"[\xa1\xa4-\xc6][\x40-\xfe]"),
)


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
    return data.decode(_likeliest_encoding(data), "replace")


def _likeliest_encoding(data: bytes) -> str:
    """Of text that is not sound UTF-8. What matters most is where its characters end."""
    # Whole lines, since a character's second byte may be ASCII.
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[: _SAMPLE * 16]
    as_utf8 = _beyond_ascii(sample.decode("utf-8", "replace"))
    if as_utf8.count("\ufffd") < len(as_utf8) / 4:
        return "utf-8"
    for encoding, common in _DOUBLE_BYTE:
        text = sample.decode(encoding, "replace")
        letters = _beyond_ascii(text)
        usual = sum(
            bool(re.fullmatch(common, each.encode(encoding, "replace"))) for each in letters
        )
        if usual >= 0.9 * len(letters) and re.search(r"[^\x00-\x7f]{2}", text):
            return encoding
    # In western text, letters with accents seldom come three in a row.
    return "cp1251" if re.search(rb"[\xe0-\xff]{3}", sample) else "cp1252"


def _beyond_ascii(text: str) -> str:
    return re.sub(r"[\x00-\x7f]+", "", text)


def _unmarked_utf16(sample: bytes) -> str | None:
    """Mostly ASCII in UTF-16 has a zero in every other byte."""
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
