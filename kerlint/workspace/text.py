"""Text from bytes, however the file was saved."""

from typing import BinaryIO

# Unicode, and the code pages of Western, Cyrillic, Japanese, Chinese and Korean Windows.
ENCODINGS = "utf_8 utf_16 utf_16_be utf_16_le utf_32 cp1252 cp1251 cp932 gb18030 cp949 cp950"
_MOST_CHAOS = 3.0  # code and saved outputs look messy to a detector that is made for prose


def decode(data: bytes) -> str:
    """Never fails. The result has no byte order mark, and "\\n" ends its lines."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, threshold=_MOST_CHAOS, cp_isolation=ENCODINGS.split())
    # They come best first, but Python reads what is sound UTF-8 as that.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    return with_plain_line_ends(data.decode(errors="replace") if best is None else str(best))


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(stream: BinaryIO, limit: int) -> str:
    """Of more than `limit` bytes, just enough to show that: a text that is longer than `limit`."""
    data = bytearray()
    while len(data) <= limit and (chunk := stream.read(2**16)):
        data += chunk
    return decode(bytes(data)) if len(data) <= limit else data.decode("latin-1")
