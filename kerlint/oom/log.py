"""Finding the out-of-memory error in a log."""

import re
from dataclasses import replace
from itertools import islice

from kerlint.memory import Device
from kerlint.model.records import dataclass
from kerlint.oom.failure import Failure
from kerlint.oom.frames import frames_around
from kerlint.oom.text import LogText, wording
from kerlint.oom.wordings import ALLOCATOR, SHAPE, SIZE, WORDINGS, Wording, shape_in, size_in

_MOST_MATCHES = 200  # of one wording; later ones repeat the first
_NEAR, _FAR = 1_000, 20_000  # characters: to a message's node, and across its stack or dump

_NAME = r"[\w./:\-]{1,300}?"
_NODE = wording(
    rf"""\[\[ (?:\{{\{{)? (?:Node:|node) (?P<node>{_NAME}) (?=\}}\}}|\]\]|=|\(defined)
    (?: \}}\}} | \(defined at [^)]{{0,300}}\) )? (?: = (?P<op>\w{{1,80}}) \[ )?"""
)
_DETECTED = wording(rf"Detected at node '? (?P<node>{_NAME}) '? defined at")
_REQUESTED = re.compile(r"requested\sby\sop\s([\w./:\-]{1,300})")
_OP = wording(r"\[Op: (?!__) (?P<op>\w{1,80}) \]")
_CALLING = wording(
    r"""Exception encountered when calling
    (?: (?P<class>\w{1,80}) \.call | layer ["'](?P<name>[^"']{1,200})["'] (?:"f")?
    \(type (?P<type>\w{1,80}) \) )"""
)
_INPUT = wording(rf"rguments received .{{0,200}}? =tf\.Tensor\(shape=\({SHAPE}\)")
_DEVICE = wording(r"(?i: device: | allocator\(? | Default | /) (CPU|GPU|cpu|gpu) | (CUDA|MPS) ")
_CAPACITIES = (
    wording(rf"total capa(?:city|cty) of {SIZE}"),
    wording(rf"; {SIZE} total capacity"),
    wording(rf"max allowed: {SIZE}"),
    wording(rf"Used [\d.]{{1,20}} [KMGT] of {SIZE} hbm"),
    wording(r"Limit: (?P<size>\d{1,19}) InUse"),
    wording(rf"device:GPU:\d with {SIZE} memory"),
)


@dataclass(frozen=True)
class _Message:
    wording: Wording
    start: int
    failure: Failure


def read_log(text: str) -> Failure | None:
    """The most informative message; of equals the first, as later ones tend to follow from it."""
    log = LogText(text)
    messages = [message for each in WORDINGS for message in _messages(log.packed, each)]
    if not messages:
        return None
    chosen = min(messages, key=_precedence)
    failure = _with_allocator_line(log, chosen, messages)
    different = {(m.failure.shape, m.failure.bytes) for m in messages if _is_peer(m, chosen)}
    return replace(
        _with_calling_layer(failure, log.packed, chosen.start),
        capacity=None if failure.device == "cpu" else _capacity(log.packed),
        frames=frames_around(log.plain, log.in_plain(chosen.start)),
        others=len(different),
    )


def _precedence(message: _Message) -> tuple[int, bool, int]:
    # A title or a warning may give the message ahead of the exception, without its node.
    failure = message.failure
    bare = failure.kind == "tensor" and not (failure.node or failure.op)
    return message.wording.rank, bare, message.start


def _is_peer(message: _Message, chosen: _Message) -> bool:
    ours, theirs = chosen.failure, message.failure
    same = ours.shape == theirs.shape and (ours.shape is not None or ours.bytes == theirs.bytes)
    return _precedence(message)[:2] == _precedence(chosen)[:2] and not same


def _messages(packed: str, each: Wording) -> list[_Message]:
    matches = list(islice(wording(each.pattern).finditer(packed), _MOST_MATCHES))
    messages = []
    for index, match in enumerate(matches):
        previous = matches[index - 1].end() if index else 0
        following = matches[index + 1].start() if index + 1 < len(matches) else len(packed)
        after = packed[match.end() : min(match.end() + _FAR, following)]
        before = packed[max(match.start() - _FAR, previous) : match.start()]
        failure = each.read(match, after)
        device = _device(failure, before[-60:] + match[0], after[:_NEAR])
        failure = _with_node(replace(failure, device=device), before, after[:_NEAR])
        messages.append(_Message(each, match.start(), failure))
    return messages


def _device(failure: Failure, before: str, after: str) -> Device | None:
    if failure.kind in ("array", "graph"):
        return "cpu"
    if failure.kind == "copy":
        return "gpu"
    named = _DEVICE.search(after[:120]) or _DEVICE.search(before) or _DEVICE.search(after)
    return named and ("cpu" if (named[1] or "").lower() == "cpu" else "gpu")


def _with_node(failure: Failure, before: str, after: str) -> Failure:
    if failure.node or failure.kind in ("array", "graph", "warning"):
        return failure
    node = _NODE.search(after) or _last(_DETECTED, before)
    op = node.groupdict().get("op") if node else None
    if not op and (eager := _OP.search(after)):
        op = eager["op"]
    return replace(failure, node=node["node"] if node else None, op=op)


def _with_allocator_line(log: LogText, chosen: _Message, messages: list[_Message]) -> Failure:
    """The allocator's own line may have the size and the op that the exception lacks."""
    failure = chosen.failure
    lines = [m for m in messages if m.wording is ALLOCATOR and m.start <= chosen.start]
    if not lines or failure.kind not in ("tensor", "copy") or failure.shape is not None:
        return failure
    line = lines[-1]
    if failure.bytes is None:
        failure = replace(failure, bytes=line.failure.bytes, slack=line.failure.slack)
    start = log.in_plain(line.start)
    if (name := _REQUESTED.search(log.plain, start, start + 400)) and not failure.node:
        in_graph = "/" in name[1]
        failure = replace(failure, node=name[1]) if in_graph else replace(failure, op=name[1])
    return replace(failure, device=failure.device or line.failure.device)


def _with_calling_layer(failure: Failure, packed: str, start: int) -> Failure:
    """Keras wraps an eager failure once for each layer around it, the innermost last."""
    calling = _last(_CALLING, packed[max(start - _NEAR, 0) : start])
    if calling is None:
        return failure
    given = _INPUT.search(packed, start, start + _NEAR)
    return replace(
        failure,
        layer_type=calling["class"] or calling["type"],
        layer_name=calling["name"],
        layer_input=shape_in(given) if given else None,
    )


def _capacity(packed: str) -> int | None:
    for pattern in _CAPACITIES:
        if match := pattern.search(packed):
            return (size_in(match)[0] if "unit" in pattern.groupindex else int(match[1])) or None
    return None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None
