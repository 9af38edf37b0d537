"""How TensorFlow, XLA, JAX, PyTorch and NumPy say that memory ran out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import prod

from kerlint.model.shape import ITEM_BYTES
from kerlint.oom.failure import Failure, Kind
from kerlint.oom.text import wording

SHAPE = r"(?P<shape> (?: \d{1,19}+ L? (?:,|(?!\d)) ){0,12}+ )"
SIZE = r"(?P<size> \d{1,19}(?:\.\d{0,6})? ) (?P<unit> (?> [KMGTPE]i?B | bytes | B | [KMGT] ) )"

_SPELLINGS = {
    **{name: name for name in ITEM_BYTES},
    "float": "float32",
    "half": "float16",
    "double": "float64",
}
_DTYPE = "|".join(sorted(_SPELLINGS, key=len, reverse=True))
_XLA_DTYPES = {"f": "float", "bf": "bfloat", "s": "int", "u": "uint", "c": "complex"}
_OLD_DTYPE = wording(rf"(?i: \b (?:T|dtype) = DT_({_DTYPE}) )")
_BUFFER = wording(
    rf"""(?: op_name="(?P<node>[^"]{{1,300}})" .{{0,600}}? )?
    Shape: (?P<family>bf|[fsuc]|pred) (?P<bits>\d{{0,3}}) \[{SHAPE}\]"""
)
_ROUNDED = wording(r"\( rounded to (\d{1,19}) \)")
_EXACT = wording(r"\( (\d{1,19}) (?:B|bytes) \)")
_ALLOCATOR_STEP = 256
_TORCH_STEP, _TORCH_LARGE = 2 * 2**20, 20 * 2**20

Match = re.Match[str]


def shape_in(match: Match) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", match["shape"])))


def size_in(match: Match) -> tuple[int, int]:
    """The bytes, and by how much their rounding may have moved them."""
    whole, _, decimals = match["size"].partition(".")
    unit = 1024 ** ("KMGTPE".find(match["unit"][0]) + 1)
    scale = 10 ** len(decimals)
    return int(whole + decimals) * unit // scale, unit // scale // 2


def _bytes(shape: tuple[int, ...], dtype: str | None) -> int | None:
    return prod(shape) * ITEM_BYTES[dtype] if dtype in ITEM_BYTES else None


def _tensor(match: Match, after: str) -> Failure:
    old = _OLD_DTYPE.search(after)
    dtype = _SPELLINGS.get(match.groupdict().get("dtype") or (old[1].lower() if old else ""))
    return Failure("tensor", shape_in(match), dtype, _bytes(shape_in(match), dtype))


def _sized(kind: Kind) -> Callable[[Match, str], Failure]:
    def read(match: Match, after: str) -> Failure:
        size, slack = size_in(match) if match.groupdict().get("size") else (None, 0)
        return Failure(kind, bytes=size, slack=slack)

    return read


def _with_exact_size(kind: Kind) -> Callable[[Match, str], Failure]:
    def read(match: Match, after: str) -> Failure:
        exact = _EXACT.match(after)
        return Failure(kind, bytes=int(exact[1])) if exact else _sized(kind)(match, after)

    return read


def _torch(match: Match, after: str) -> Failure:
    """Its allocator rounds a large tensor up, and reports that size."""
    size, slack = size_in(match)
    return Failure("tensor", bytes=size, slack=slack + _TORCH_STEP * (size > _TORCH_LARGE))


def _allocator(match: Match, after: str) -> Failure:
    failure = _sized("warning" if match["harmless"] else "tensor")(match, after)
    rounded = _ROUNDED.match(after)
    return replace(failure, bytes=int(rounded[1]), slack=_ALLOCATOR_STEP) if rounded else failure


def _xla(match: Match, after: str) -> Failure:
    """Its dump lists the largest buffers first. One of them may be what was asked for."""
    failure = _sized("step")(match, after)
    buffers = []
    for buffer in _BUFFER.finditer(after.partition("Peakbuffers:")[2]):
        dtype = _XLA_DTYPES.get(buffer["family"], "bool") + buffer["bits"]
        listed = replace(failure, shape=shape_in(buffer), dtype=dtype, node=buffer["node"])
        size = _bytes(shape_in(buffer), dtype)
        if size and abs(size - (failure.bytes or 0)) <= failure.slack:
            return replace(listed, kind="tensor", bytes=size, slack=0)
        buffers.append(listed)
    return buffers[0] if buffers else failure


def _numpy(match: Match, after: str) -> Failure:
    failure = replace(_sized("array")(match, after), shape=shape_in(match))
    count, dtype = prod(shape_in(match)), match["dtype"]
    if dtype in ITEM_BYTES or dtype == "object":
        return replace(failure, dtype=dtype, bytes=count * ITEM_BYTES.get(dtype, 8), slack=0)
    if not match["text"]:
        return failure
    # With the line ends gone, digits from the next line may follow the strings' length.
    lengths = [int(match["length"][:end]) for end in range(len(match["length"]), 0, -1)]
    each = count * (4 if "U" in match["text"] else 1)
    length = min(lengths, key=lambda n: abs(n * each - failure.bytes) if failure.bytes else 0)
    return replace(failure, dtype=f"{match['text']}{length}", bytes=length * each, slack=0)


@dataclass(frozen=True)
class Wording:
    pattern: re.Pattern[str]
    read: Callable[[Match, str], Failure]  # also given the text that follows the match
    rank: int  # of several messages in a log, one of the lowest rank is explained


_ALLOCATOR = rf"ran out of memory trying to allocate {SIZE}"
_HARMLESS = r"(?: with freed_by_count=\d{1,19} )? \. The caller indicates that this is not a fail"
ALLOCATOR = Wording(wording(rf"{_ALLOCATOR} (?!{_HARMLESS}) (?P<harmless>)"), _allocator, 3)

WORDINGS = (
    Wording(
        wording(
            rf"""OOM when allocating (?:temporary)? tensor (?:with|of) shape \[{SHAPE}\]
            (?: and type (?P<dtype>{_DTYPE}) )?"""
        ),
        _tensor,
        0,
    ),
    Wording(wording(rf"Out of memory (?:while trying to allocate|allocating) {SIZE}"), _xla, 0),
    Wording(wording(rf"Failed to allocate request for {SIZE}"), _with_exact_size("step"), 0),
    Wording(wording(rf"out of memory in memory space \w{{1,8}} \. Used {SIZE}"), _sized("step"), 0),
    Wording(
        wording(rf"out of memory (?: \( [^)]{{0,200}} \) )? \. Tried to allocate {SIZE}"), _torch, 0
    ),
    Wording(wording(rf"memory: you tried to allocate {SIZE}"), _sized("tensor"), 0),
    Wording(
        wording(
            rf"""Unable to allocate (?: {SIZE} for an )? array with shape \({SHAPE}\) and data type
            (?: (?P<dtype>{_DTYPE}|object) | (?P<text>[<>|]?[US]) (?P<length>\d{{1,12}}) )?"""
        ),
        _numpy,
        0,
    ),
    Wording(
        wording(
            rf"""Cannot create a tensor proto whose content is larger than 2GB
            (?: \. Size of tensor is {SIZE} )?"""
        ),
        _sized("graph"),
        0,
    ),
    Wording(wording(r"GraphDef cannot be larger than 2GB"), _sized("graph"), 1),
    Wording(wording(r"exceed(?:ed|s) maximum protobuf size of 2GB"), _sized("graph"), 1),
    Wording(wording(r"Dst tensor is not initialized"), _sized("copy"), 1),
    Wording(wording(r"failed to allocate memory (?!for|of)"), _sized("tensor"), 1),
    Wording(wording(r"array is too big;"), _sized("array"), 1),
    # A message that was translated with the page that it was on.
    Wording(
        wording(rf"ExhaustedError: (?:OOM|MOO) [^\[\]]{{0,80}}+ \[ (?=\d{{1,19}},) {SHAPE} \]"),
        _tensor,
        2,
    ),
    ALLOCATOR,
    Wording(
        wording(rf"[Ff]ailed to allocate {SIZE} (?= \( \d{{1,19}} bytes \) from device )"),
        _with_exact_size("tensor"),
        4,
    ),
    Wording(wording(r"OOM when allocating"), _sized("tensor"), 4),
    Wording(wording(r"CUDA (?:error:)? out of memory"), _sized("tensor"), 4),
    Wording(wording(r"(?<!fromdevice:) CUDA_ERROR_OUT_OF_MEMORY"), _sized("tensor"), 4),
    Wording(
        wording(r"MemoryError (?<!OutOfMemoryError) (?<!exceptMemoryError)"), _sized("array"), 4
    ),
    Wording(wording(rf"{_ALLOCATOR} (?P<harmless>{_HARMLESS})"), _allocator, 5),
)
