"""The explanation of an out-of-memory error, as text and as JSON."""

from kerlint.model.unknown import or_none
from kerlint.oom.diagnosis import Diagnosis
from kerlint.oom.matching import Match
from kerlint.report.json import finding_json
from kerlint.report.oom_sentences import explain
from kerlint.report.words import one_line

NO_ERROR = "The log holds no out-of-memory error."
_SILENT_DEATH = (
    "A process that ends with only 'Killed' or a segmentation fault may still have run out: "
    "`kerlint summary` gives what its model needs."
)
_FIELDS = ("shape", "dtype", "bytes", "role", "batch_size", "max_batch_size", "layer")


def oom_text(diagnosis: Diagnosis | None) -> str:
    if diagnosis is None:
        return f"{NO_ERROR}\n{_SILENT_DEATH}"
    return "\n".join(one_line(f"{topic + ':':<8}{text}") for topic, text in explain(diagnosis))


def oom_json(diagnosis: Diagnosis | None) -> dict[str, object]:
    if diagnosis is None or diagnosis.failure.kind == "warning":
        values: dict[str, object] = dict.fromkeys(_FIELDS)
    else:
        failure, clues = diagnosis.failure, diagnosis.clues
        logged = {"name": clues.layer_name, "type": clues.layer_type}
        layer = logged | dict.fromkeys(("path", "cell", "line")) if any(logged.values()) else None
        values = {
            "shape": None if failure.shape is None else list(failure.shape),
            "dtype": failure.dtype,
            "bytes": failure.bytes,
            "role": diagnosis.role,
            "batch_size": diagnosis.batch_size,
            "max_batch_size": diagnosis.max_batch_size,
            "layer": _layer(diagnosis.match) if diagnosis.match else layer,
        }
    return values | {
        "alternatives": [_layer(match) for match in diagnosis.matches[1:]] if diagnosis else [],
        "findings": [finding_json(finding) for finding in diagnosis.findings] if diagnosis else [],
        "explanation": oom_text(diagnosis),
    }


def _layer(match: Match) -> dict[str, object]:
    layer, span = match.layer, match.span
    place = {"path": span.path, "cell": span.cell, "line": span.line}
    return {"name": or_none(layer.name), "type": layer.type, **place}
