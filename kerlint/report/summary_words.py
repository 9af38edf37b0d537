"""What the text and the HTML summary both say. Users' text is not yet escaped here."""

from collections.abc import Sequence

from kerlint.memory.profile import Profile, Row
from kerlint.memory.remedies import Remedy
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown
from kerlint.model.wording import format_bytes, format_shape, plural

COLUMNS = ("Layer", "Type", "Line", "Output shape", "Parameters", "Activations")
NUMBER_COLUMNS = ("Line", "Parameters", "Activations")
SHARE = "Share of memory"


def title(profile: Profile) -> str:
    graph = profile.graph
    name = graph.layer.type if isinstance(graph.layer.name, Unknown) else graph.layer.name
    return f"{name} ({where(graph.span)})" if graph.span.path else name


def where(span: Span) -> str:
    parts = (span.path, span.cell and f"cell {span.cell}", span.line)
    return ":".join(str(part) for part in parts if part)


def cells(row: Row, home: Span) -> tuple[str, ...]:
    """One for each of `COLUMNS`. A line in another file than the model's names that file."""
    line = where(row.span)
    if row.span.path == home.path:
        line = line.removeprefix(home.path or "").removeprefix(":")
    return (
        "?" if isinstance(row.name, Unknown) else row.name,
        row.type,
        line,
        ", ".join(map(format_shape, row.shapes)),
        "?" if isinstance(row.params, Unknown) else f"{row.params:,}",
        "?" if isinstance(row.activations, Unknown) else format_bytes(row.activations),
    )


def shares(profile: Profile, rows: Sequence[Row]) -> list[float]:
    """Each row's weights, optimizer slots and activations, as a share of the total."""
    total = sum(row.bytes for row in rows) or 1
    return [row.bytes * _is_priced(profile) / total for row in rows]


def headline(profile: Profile) -> str:
    estimate, replicas = profile.estimate, profile.workload.replicas
    params = profile.graph.params
    count = "" if isinstance(params, Unknown) else f"{plural(params, 'parameter')}. "
    if not _is_priced(profile):
        return "Its sizes are not known, and so neither is its memory."
    cost = f"{_hedge(profile)} {format_bytes(estimate.peak)}"
    if replicas != 1:
        unknown = isinstance(replicas, Unknown)
        cost += " if one device takes it all" if unknown else f" on each of {replicas} devices"
    return f"{count}A training step on a batch of {estimate.batch_size:,} needs {cost}."


def verdict(profile: Profile) -> str:
    """Whether the step fits, if that is known."""
    memory = format_bytes(profile.device_memory)
    largest = profile.largest_batch if _is_priced(profile) else None
    if largest == 0:
        return f"No batch fits in {memory}."
    if largest is None or not profile.sized:
        return ""
    hedge = "at most" if profile.estimate.at_least else "about"
    if largest < profile.estimate.batch_size:
        return f"That does not fit in {memory}. The largest batch that does is {hedge} {largest:,}."
    return f"The largest batch that fits in {memory} is {hedge} {largest:,}."


def remedies(profile: Profile) -> list[tuple[str, str, str, str]]:
    """Each change, what a step then needs, whether that is enough, and the edit."""

    def outcome(remedy: Remedy) -> str:
        if remedy.peak <= profile.device_memory:
            return "fits"
        largest = remedy.largest_batch
        return f"fits at a batch of {largest:,}" if largest else "still too much"

    return [(r.change, format_bytes(r.peak), outcome(r), r.edit) for r in profile.remedies]


def kinds(profile: Profile) -> dict[str, int]:
    """The parts of the peak."""
    if not _is_priced(profile):
        return {}
    estimate = profile.estimate
    return {
        "weights": estimate.weights,
        f"optimizer ({profile.workload.optimizer.name})": estimate.optimizer,
        "activations": estimate.activations,
        "gradients and scratch": estimate.transient,
    }


def notes(profile: Profile) -> list[str]:
    estimate = profile.estimate
    gaps = [f"Not followed at {where(gap.span)}: {gap.reason}." for gap in profile.graph.gaps]
    if not _is_priced(profile):
        return gaps or ["Declare its input's shape, or name a call: 'file.py:build((64, 64, 3))'."]
    inference = f"{_hedge(profile)} {format_bytes(profile.inference_peak)}"
    lines = [f"Inference on that batch needs {inference}."]
    if estimate.omissions:
        lines.append(f"It may be more: {'; '.join(estimate.omissions)}.")
    return [*lines, *gaps, _assumptions(profile)]


def _is_priced(profile: Profile) -> bool:
    """Whether there is anything to count: the weights, or some layer's output."""
    return bool(profile.estimate.outputs) or isinstance(profile.graph.params, int)


def _assumptions(profile: Profile) -> str:
    workload = profile.workload
    optimizer = "Adam, as the optimizer is not known, and " if workload.optimizer.assumed else ""
    if workload.device == "cpu":
        return f"Assumes {optimizer}TensorFlow's graph mode on a CPU, without XLA."
    runtime = workload.runtime
    how = "with XLA" if runtime.compiled else f"without XLA, as {runtime.obstacle}"
    where = f"{runtime.backend_name} on a GPU"
    return f"Assumes {optimizer}{where}, {how}. cuDNN's workspace can add to it."


def _hedge(profile: Profile) -> str:
    return "at least" if profile.estimate.at_least else "about"
