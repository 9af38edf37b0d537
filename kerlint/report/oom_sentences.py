"""What is said of an out-of-memory error, topic by topic."""

from collections.abc import Iterator
from math import prod

from kerlint.memory import Estimate
from kerlint.model.finding import Related
from kerlint.model.unknown import or_none
from kerlint.model.wording import format_bytes, plural
from kerlint.oom.diagnosis import Diagnosis
from kerlint.oom.failure import Failure
from kerlint.oom.matching import Match
from kerlint.report.text import finding_line
from kerlint.report.words import place

_MOST_ALTERNATIVES = 3
_UNUSUAL_BATCH = 2048  # more than people choose by hand
_SMALLER_LAYER = "Make the layer smaller: give it fewer units or fewer inputs, as by pooling."
_HARMLESS = (
    "The log holds no out-of-memory error, only a harmless warning: TensorFlow did without {} of "
    "scratch space, and may run slower."
)
_DEVICES = {"gpu": "GPU memory", "cpu": "Main memory", None: "Memory"}
_ROLES = {
    "activation": "a batch of activations",
    "weight": "a weight",
    "optimizer": "a tensor of the optimizer's, in the shape of a weight",
    "gradient": "a gradient",
    "data": "input data",
}
_DERIVED = {"gradient": "the gradient of ", "optimizer": "the optimizer's state for "}
_ONE_HOT_ADVICE = "Keep the labels as ids, and use sparse_categorical_crossentropy."
_DATA_ADVICE = {
    "array": "Load or encode the data a batch at a time, or keep it in a smaller type.",
    "graph": "Keep the data out of the graph: feed it from a generator or from files.",
    "copy": (
        "fit, predict and from_tensor_slices copy a whole array to the device, whatever the batch "
        "size. Feed it from a generator, or make the dataset under tf.device('/CPU:0')."
    ),
}


def explain(known: Diagnosis) -> Iterator[tuple[str, str]]:
    failure = known.failure
    if failure.kind == "warning":
        yield "Note", _HARMLESS.format(format_bytes(failure.bytes or 0))
        return
    yield "Error", _error(failure)
    lines = [
        ("Tensor", " ".join(_tensor(known))),
        ("Where", _where(known)),
        *(("Cause", cause) for cause in _causes(known)),
        ("Fix", _fix(known)),
        ("Note", " ".join(_notes(known))),
    ]
    yield from ((topic, text) for topic, text in lines if text)


def _error(failure: Failure) -> str:
    size = _size(failure)
    if failure.kind == "graph":
        return f"Data {f'of {size} ' if size else ''}does not fit in a graph, which holds 2 GB."
    event = f"{_DEVICES[failure.device]} ran out{' in a copy to it' * (failure.kind == 'copy')}"
    if size is None:
        return f"{event}. The log does not say how much was asked for."
    if failure.shape is None:
        return f"{event} when asked for {size}."
    noun = {"array": "an array", "step": "a step whose largest buffer is a tensor"}
    what = f"{noun.get(failure.kind, 'a tensor')} of shape {failure.shape}"
    dtype = f" and type {failure.dtype}" if failure.dtype else ""
    return f"{event} when asked for {size}, for {what}{dtype}."


def _size(failure: Failure) -> str | None:
    if failure.bytes is not None:
        exact = f" ({failure.bytes:,} bytes)" if failure.bytes >= 1024 and not failure.slack else ""
        return format_bytes(failure.bytes) + exact
    if failure.shape is not None:
        count = prod(failure.shape)
        return f"{plural(count, 'value')} ({format_bytes(4 * count)} if they are float32)"
    return None


def _tensor(known: Diagnosis) -> Iterator[str]:
    failure, clues, match = known.failure, known.clues, known.match
    if match:
        how = f", {match.layout.how}" if match.layout.how else ""
        yield f"{_sentence_case(_describe(match, known.role))}{how}."
        if others := known.matches[1:]:
            listed = "; ".join(_describe(m, m.role) for m in others[:_MOST_ALTERNATIVES])
            more = len(others) - _MOST_ALTERNATIVES
            rest = f"; or {more} more" if more > 0 else ""
            yield f"The match is ambiguous. It may as well be {listed}{rest}."
    elif known.role and failure.kind in ("tensor", "step"):
        layer = " ".join(filter(None, (clues.layer_type, clues.layer_name)))
        yield f"By the log alone, {_ROLES[known.role]}{f' in {layer}' if layer else ''}."
    elif failure.node or failure.op:
        yield f"It was needed by {failure.node or failure.op}."
    elif known.searched and known.batch_size and failure.kind == "tensor":
        yield "It matches no tensor that kerlint knows of."
    if known.of_a_weight and known.role:
        crowded = known.max_batch_size and not known.should_fit
        effect = "only leaves more room for it" if crowded else "will not help"
        yield f"It has the shape of a weight, whatever the batch, so a smaller batch {effect}."
    elif known.batch_size:
        each = _bytes_a_sample(known)
        cost = f", at {format_bytes(each)} a sample in this tensor" if each else ""
        yield f"The batch is {known.batch_size:,}{cost}."


def _bytes_a_sample(known: Diagnosis) -> float | None:
    failure = known.failure
    if failure.kind != "tensor" or not (failure.shape or known.match):
        return None
    return failure.bytes / known.batch_size if failure.bytes and known.batch_size else None


def _describe(match: Match, role: str | None) -> str:
    layer, span = match.layer, match.span
    name = or_none(layer.name)
    title = f"{layer.type} {name}" if name and name != layer.type else layer.type
    where = place(Related(span.path, span.cell, span.line, ""))
    return f"{_DERIVED.get(role or '', '')}{match.part} of {title} at {where}"


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _where(known: Diagnosis) -> str | None:
    """The last line of the user's own that ran."""
    if not (frames := known.failure.own_frames):
        return None
    frame = frames[-1]
    where = place(Related(frame.path, None, frame.line, ""))
    if frame.path is None:
        cell = f"cell {frame.cell}" if frame.cell else "a notebook's cell"
        where = f"line {frame.line} of {cell}" if frame.line else cell
    return f"{where}: {frame.code}" if frame.code else where


def _causes(known: Diagnosis) -> Iterator[str]:
    yield from map(finding_line, known.findings)
    batch, run = known.batch_size, known.run
    if batch is None or any(finding.code in ("KL403", "KL404") for finding in known.findings):
        return
    planned = or_none(run.data.batch_size) if run else None
    if run and isinstance(run.data.kind, str):
        by_steps = run.data.kind == "arrays" and "steps_per_epoch" in run.options
    else:
        by_steps = any("steps_per_epoch" in frame.code for frame in known.failure.own_frames)
    if by_steps and batch != planned and (planned or batch > _UNUSUAL_BATCH):
        yield (
            "Given arrays and steps_per_epoch, fit makes its batch from rows / steps, and from "
            "all the rows on TensorFlow 1. Remove steps_per_epoch and pass batch_size."
        )
    elif planned and batch > planned:
        yield f"The source asks for a batch of {planned:,}, so the log may be from another version."


def _fix(known: Diagnosis) -> str | None:
    if known.failure.kind in _DATA_ADVICE:
        encodes = known.failure.is_inside("to_categorical")
        advice = _ONE_HOT_ADVICE if encodes else _DATA_ADVICE[known.failure.kind]
        return None if known.findings else advice
    if known.estimate is not None:
        fits = _what_fits(known, known.estimate)
        return f"{_SMALLER_LAYER} {fits}" if known.of_a_weight and not known.findings else fits
    if known.of_a_weight:
        return _SMALLER_LAYER
    if not (each := _bytes_a_sample(known)):
        return None
    limit, room = int(known.capacity.bytes // each), _room(known)
    if limit == 0:
        return f"Even at a batch of 1, this tensor is larger than {room}: make the layer smaller."
    if limit >= (known.batch_size or 0):
        return "Use a smaller batch: memory was nearly full when this tensor was asked for."
    return (
        f"This tensor alone fills {room} at a batch of {limit:,}. "
        "A whole step needs several such, so go well below that."
    )


def _what_fits(known: Diagnosis, estimate: Estimate) -> str:
    room, largest = _room(known), known.max_batch_size
    need = f"{'at least' if estimate.at_least else 'about'} {format_bytes(estimate.peak)}"
    step = f"A step at a batch of {estimate.batch_size:,} needs {need}"
    causes = {finding.code for finding in known.findings}
    if known.should_fit and estimate.at_least:
        return f"{step}. Some sizes are not known, so neither is the batch that fits."
    if known.should_fit and "KL408" in causes:
        return f"{step}, which is within {room}: free each model before the next is made."
    if known.should_fit:
        return (
            f"{step}, which is within {room}. Either the device has less, or something else "
            "holds it: another process, or models made earlier in this one."
        )
    if largest == 0:
        held = format_bytes(estimate.weights + estimate.optimizer)
        return (
            f"{step}, with {held} of weights and optimizer state. No batch fits in {room}: "
            "make the model smaller."
        )
    if largest is None:
        return f"{step}."
    bound = "at most" if estimate.at_least else "about"
    fits = f"The largest batch that fits in {room} is {bound} {largest:,}."
    # A finding gives the size on a GPU, and a second size for the same step would only confuse.
    priced_above = known.failure.device == "cpu" and causes & {"KL402", "KL403", "KL404"}
    return fits if priced_above else f"{step}. {fits}"


def _room(known: Diagnosis) -> str:
    size = format_bytes(known.capacity.bytes)
    return {
        "settings": size,
        "log": f"the {size} that the log shows",
        "default": f"an assumed {size} (set --device-memory)",
    }[known.capacity.source]


def _notes(known: Diagnosis) -> Iterator[str]:
    failure = known.failure
    if failure.kind == "step" and not known.match:
        yield "XLA may ask for a whole step's memory at once, which matches no one tensor."
    if failure.others:
        more = plural(failure.others, "other failure")
        yield f"This is the first in the log, which has {more}."
    if failure.kind not in ("tensor", "step") or known.match:
        return
    if not known.searched:
        yield "Give the source as well, to learn the layer's line and the batch that fits."
    elif failure.shape is not None:
        yield "No model that kerlint could follow in the source has a tensor of this shape."
