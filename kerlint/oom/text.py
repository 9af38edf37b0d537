"""A log with the marks of terminals, mail and forums taken out."""

import re
from bisect import bisect_left

# The escape character is often lost in a paste, or spelt out.
_COLOUR = re.compile(
    r"\x1b\[[0-9;?]{0,40}[A-Za-z]|(?:\\u001b|\\x1b|\\033|[\ufffd\u241b\u2190])?\[[0-9;]{1,40}m"
)
_QUOTING = re.compile(r"\n ?(?:> ?){1,8}")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": " "}
_INVISIBLE = "\u200b\ufeff\xad\x00`"


class LogText:
    """`plain` has single spaces and line ends, and `packed` has neither.

    Pastes are wrapped anywhere, even inside a number, so messages are sought in `packed`.
    """

    def __init__(self, text: str) -> None:
        text = _COLOUR.sub("", text)
        for mark, meaning in (*_ENTITIES.items(), *((each, "") for each in _INVISIBLE)):
            text = text.replace(mark, meaning)
        lines = (" ".join(line.split()) for line in text.splitlines())
        self.plain = _QUOTING.sub("\n", "\n" + "\n".join(filter(None, lines)))
        self.packed = self.plain.replace(" ", "").replace("\n", "")

    def in_plain(self, offset: int) -> int:
        """Where an offset into `packed` lies in `plain`."""

        def packed_length(end: int) -> int:
            return end - self.plain.count(" ", 0, end) - self.plain.count("\n", 0, end)

        return bisect_left(range(len(self.plain)), offset, key=packed_length)


def wording(pattern: str) -> re.Pattern[str]:
    """A pattern for `packed` text: its spaces are only for the reader.

    Every repeat in one must have a bound, so that a search takes linear time.
    """
    return re.compile(pattern, re.VERBOSE | re.ASCII)
