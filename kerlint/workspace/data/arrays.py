"""NumPy's `.npy` and `.npz` files. One that holds objects is a pickle, and is never loaded."""

from __future__ import annotations

import math
import os
from typing import IO, Any

from kerlint.model.columns import Column, NonFinite
from kerlint.model.copying import replace
from kerlint.model.data import Encoding, Range
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe
from kerlint.workspace.data import Unread
from kerlint.workspace.data.streams import START_BYTES, WHOLE_BYTES, archive
from kerlint.workspace.data.tables import MOST_COLUMNS, Contents
from kerlint.workspace.files import Workspace

_LONGEST_HEADER = 10_000


@dataclass(frozen=True)
class Archive:
    names: tuple[str, ...]


def read_array(
    workspace: Workspace, path: str, shown: str, member: str | None = None
) -> Contents | Archive:
    with open(workspace.opened_elsewhere(path), "rb") as file:
        if file.read(2) != b"PK":
            file.seek(0)
            return _contents(file, os.path.getsize(path), shown)
    with archive(workspace, path) as opened:
        if member is None:
            return Archive(tuple(name.removesuffix(".npy") for name in opened.namelist()))
        entry = opened.getinfo(f"{member}.npy")
        with opened.open(entry) as stream:
            return _contents(stream, entry.file_size, shown)


def _contents(stream: IO[bytes], size: int, shown: str) -> Contents:
    import io

    import numpy
    from numpy.lib import format

    from kerlint.model.cells import columns_in

    start = io.BytesIO(stream.read(_LONGEST_HEADER))
    first = format.read_magic(start) == (1, 0)
    read_header = format.read_array_header_1_0 if first else format.read_array_header_2_0
    shape, by_column, dtype = read_header(start)
    if dtype.kind not in "biufU":
        raise Unread("holds objects or records, which are not read")
    length = math.prod(shape) * dtype.itemsize
    if not shape or min(shape) < 1 or start.tell() + length > size:
        raise Unread("is empty or cut short")
    name = "string" if dtype.kind == "U" else dtype.name
    more = length > WHOLE_BYTES
    rows = START_BYTES * shape[0] // length if more else shape[0]
    if not rows or (more and by_column):
        return Contents(shape, name, (Column(None, shown, name),))
    wanted = length // shape[0] * rows
    data = start.read()
    data = (data + stream.read(max(0, wanted - len(data))))[:wanted]
    values = numpy.frombuffer(data, dtype).reshape(
        rows, *shape[1:], order="F" if by_column else "C"
    )
    if len(shape) == 1 or (len(shape) == 2 and shape[1] <= MOST_COLUMNS):
        return Contents(shape, name, columns_in(values, shown, more))
    whole = Column(None, shown, name)
    return Contents(shape, name, (whole if name == "string" else _summed_up(whole, values, more),))


def _summed_up(whole: Column, values: Any, more: bool) -> Column:
    """An array of many axes counts as one column."""
    import numpy

    if faulty := int(numpy.isnan(values).sum()):
        return replace(whole, non_finite=NonFinite(faulty, at_least=more))
    if faulty := int(numpy.isinf(values).sum()):
        return replace(whole, non_finite=NonFinite(faulty, "infinite", at_least=more))
    ends = values.min().item() + 0, values.max().item() + 0
    if values.dtype == "uint8" and values.ndim > 2 and ends[1] > 250 and _is_varied(values):
        exact = not more and ends == (0, 255)
        return replace(
            whole, values=Range(0, 255, exact, None if exact else ends), encoding="pixels"
        )
    if more:
        return replace(whole, values=Range(-math.inf, math.inf, False, ends))
    encoding: Maybe[Encoding] = UNKNOWN
    if values.dtype.kind == "f" and (values % 1).any():
        encoding = "continuous"
    elif ends == (0, 1) and values.shape[-1] > 1 and (values.sum(-1) == 1).all():
        encoding = "one-hot"
    return replace(whole, values=Range(*ends), encoding=encoding)


def _is_varied(values: Any) -> bool:
    """Unlike a mask, which has a few class ids and 255."""
    import numpy

    return len(numpy.unique(values[:16])) > 64
