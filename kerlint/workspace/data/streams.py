"""The bytes of a data file, which may be compressed."""

import bz2
import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from kerlint.workspace.data import Unread
from kerlint.workspace.files import Workspace

WHOLE_BYTES = 8 * 2**20  # of a larger file, only the start is read
START_BYTES = 2**20
_MOST_COMPRESSED = 2 * WHOLE_BYTES  # a stream of empty blocks gives nothing, however long it is
_LONGEST_INDEX = 2**20  # of a ZIP archive, which `zipfile` takes in with one call


class _Metered(io.FileIO):
    left = _MOST_COMPRESSED

    def read(self, size: int | None = -1, /) -> bytes:
        if self.left < 0 or (size or 0) > self.left:
            raise Unread("is an archive past the limits")
        data = super().read(size)
        self.left -= len(data)
        return data


@contextmanager
def archive(workspace: Workspace, path: str) -> Iterator[zipfile.ZipFile]:
    with _Metered(workspace.opened_elsewhere(path)) as file:
        file.left = _LONGEST_INDEX
        with zipfile.ZipFile(file) as opened:
            file.left = _MOST_COMPRESSED
            # `zipfile` unpacks a block of the other kinds at once, whatever it grows to.
            if any(each.compress_type > zipfile.ZIP_DEFLATED for each in opened.infolist()):
                raise Unread("is compressed in a way that is not read")
            yield opened


@contextmanager
def unpacked(workspace: Workspace, path: str) -> Iterator[IO[bytes]]:
    """As pandas opens a file: by its suffix."""
    suffix = path.lower().rpartition(".")[2]
    if path in workspace.buffers:
        yield io.BytesIO(workspace.text(path, WHOLE_BYTES).encode())
    elif suffix in ("xz", "zst", "tar", "tgz") or ".tar." in path[-8:].lower():
        raise Unread("is compressed in a way that is not read")
    elif suffix == "zip":
        with archive(workspace, path) as opened:
            (member,) = opened.namelist()
            with opened.open(member) as stream:
                yield stream
    elif opener := {"gz": gzip.open, "bz2": bz2.open}.get(suffix):
        with _Metered(workspace.opened_elsewhere(path)) as file, opener(file) as stream:  # type: ignore[operator]
            file.left = WHOLE_BYTES // 2
            yield cast(IO[bytes], stream)
    else:
        with open(workspace.opened_elsewhere(path), "rb") as stream:
            yield stream
