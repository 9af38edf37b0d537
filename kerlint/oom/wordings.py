"""How TensorFlow, XLA, JAX, PyTorch and NumPy say that memory ran out."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import prod

from kerlint.model.records import dataclass
from kerlint.model.shape import ITEM_BYTES, byte_count
from kerlint.model.unknown import UNKNOWN, or_none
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


def shape_in(match: re.Match[str]) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", match["shape"])))


def size_in(match: re.Match[str]) -> tuple[int, int]:
    """The bytes, and by how much their rounding may have moved them."""
    whole, _, decimals = match["size"].partition(".")
    unit = 1024 ** ("KMGTPE".find(match["unit"][0]) + 1)
    scale = 10 ** len(decimals)
    return int(whole + decimals) * unit // scale, unit // scale // 2


def _tensor(failure: Failure, match: re.Match[str], after: str) -> Failure:
    old = _OLD_DTYPE.search(after)
    dtype = _SPELLINGS.get(match.groupdict().get("dtype") or (old[1].lower() if old else ""))
    size = or_none(byte_count(shape_in(match), dtype or UNKNOWN))
    return replace(failure, shape=shape_in(match), dtype=dtype, bytes=size)


def _exact_size(failure: Failure, match: re.Match[str], after: str) -> Failure:
    exact = _EXACT.match(after)
    return replace(failure, bytes=int(exact[1]), slack=0) if exact else failure


def _torch(failure: Failure, match: re.Match[str], after: str) -> Failure:
    """PyTorch's allocator rounds a large tensor up, and reports that size."""
    large = (failure.bytes or 0) > _TORCH_LARGE
    return replace(failure, slack=failure.slack + _TORCH_STEP) if large else failure


def _allocator(failure: Failure, match: re.Match[str], after: str) -> Failure:
    rounded = _ROUNDED.match(after)
    return replace(failure, bytes=int(rounded[1]), slack=_ALLOCATOR_STEP) if rounded else failure


def _xla(failure: Failure, match: re.Match[str], after: str) -> Failure:
    """XLA's dump lists the largest buffers first. One of them may be what was asked for."""
    buffers = []
    for buffer in _BUFFER.finditer(after.partition("Peakbuffers:")[2]):
        dtype = _XLA_DTYPES.get(buffer["family"], "bool") + buffer["bits"]
        listed = replace(failure, shape=shape_in(buffer), dtype=dtype, node=buffer["node"])
        size = or_none(byte_count(shape_in(buffer), dtype))
        if size and abs(size - (failure.bytes or 0)) <= failure.slack:
            return replace(listed, kind="tensor", bytes=size, slack=0)
        buffers.append(listed)
    return buffers[0] if buffers else failure


def _numpy(failure: Failure, match: re.Match[str], after: str) -> Failure:
    failure = replace(failure, shape=shape_in(match))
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
    rank: int  # of several messages in a log, one of the lowest rank is explained
    kind: Kind
    pattern: str  # see `wording`
    # Adds what the message says besides its size. It is also given the text after the match.
    refine: Callable[[Failure, re.Match[str], str], Failure] | None = None

    def read(self, match: re.Match[str], after: str) -> Failure:
        size, slack = size_in(match) if match.groupdict().get("size") else (None, 0)
        failure = Failure(self.kind, bytes=size, slack=slack)
        return self.refine(failure, match, after) if self.refine else failure


_ALLOCATOR = rf"ran out of memory trying to allocate {SIZE}"
_HARMLESS = r"(?: with freed_by_count=\d{1,19} )? \. The caller indicates that this is not a fail"
ALLOCATOR = Wording(3, "tensor", rf"{_ALLOCATOR} (?!{_HARMLESS})", _allocator)

WORDINGS = (
    Wording(
        0,
        "tensor",
        rf"""OOM when allocating (?:temporary)? tensor (?:with|of) shape \[{SHAPE}\]
        (?: and type (?P<dtype>{_DTYPE}) )?""",
        _tensor,
    ),
    Wording(0, "step", rf"Out of memory (?:while trying to allocate|allocating) {SIZE}", _xla),
    Wording(0, "step", rf"Failed to allocate request for {SIZE}", _exact_size),
    Wording(0, "step", rf"out of memory in memory space \w{{1,8}} \. Used {SIZE}"),
    Wording(
        0,
        "tensor",
        rf"out of memory (?: \( [^)]{{0,200}} \) )? \. Tried to allocate {SIZE}",
        _torch,
    ),
    Wording(0, "tensor", rf"memory: you tried to allocate {SIZE}"),
    Wording(
        0,
        "array",
        rf"""Unable to allocate (?: {SIZE} for an )? array with shape \({SHAPE}\) and data type
        (?: (?P<dtype>{_DTYPE}|object) | (?P<text>[<>|]?[US]) (?P<length>\d{{1,12}}) )?""",
        _numpy,
    ),
    Wording(
        0,
        "graph",
        rf"""Cannot create a tensor proto whose content is larger than 2GB
        (?: \. Size of tensor is {SIZE} )?""",
    ),
    Wording(1, "graph", r"GraphDef cannot be larger than 2GB"),
    Wording(1, "graph", r"exceed(?:ed|s) maximum protobuf size of 2GB"),
    Wording(1, "copy", r"Dst tensor is not initialized"),
    Wording(1, "tensor", r"failed to allocate memory (?!for|of)"),
    Wording(1, "array", r"array is too big;"),
    # From a web page that was translated into another language, message and all.
    Wording(
        2,
        "tensor",
        rf"ExhaustedError: (?:OOM|MOO) [^\[\]]{{0,80}}+ \[ (?=\d{{1,19}},) {SHAPE} \]",
        _tensor,
    ),
    ALLOCATOR,
    Wording(
        4,
        "tensor",
        rf"[Ff]ailed to allocate {SIZE} (?= \( \d{{1,19}} bytes \) from device )",
        _exact_size,
    ),
    Wording(4, "tensor", r"OOM when allocating"),
    Wording(4, "tensor", r"CUDA (?:error:)? out of memory"),
    Wording(4, "tensor", r"(?<!fromdevice:) CUDA_ERROR_OUT_OF_MEMORY"),
    Wording(4, "array", r"MemoryError (?<!OutOfMemoryError) (?<!exceptMemoryError)"),
    Wording(5, "warning", rf"{_ALLOCATOR} {_HARMLESS}", _allocator),
)
