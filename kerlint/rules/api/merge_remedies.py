"""What to write for Keras 1's `merge(tensors, mode=...)`."""

from collections.abc import Iterable

from kerlint.model.changes import Change, DropArgument, NameArgument, Remedy, ReplaceName, unsafe
from kerlint.model.events.api import ApiCall
from kerlint.model.span import Span
from kerlint.rules.api.successors import full_name

MERGE = "keras.layers.merge"
_FUNCTIONS = {
    "sum": "add", "mul": "multiply", "ave": "average", "max": "maximum", "concat": "concatenate",
}  # fmt: skip


def merge_remedy(calls: Iterable[ApiCall]) -> Remedy | None:
    """For those of the calls that a function of today can stand for."""
    by_place: dict[Span, set[tuple[Change, ...]]] = {}
    for call in calls:
        by_place.setdefault(call.span, set()).add(_changes(call))
    changes = {
        change: None for each in by_place.values() if len(each) == 1 for change in each.pop()
    }
    return unsafe("call the function for its mode", *changes) if changes else None


def _changes(call: ApiCall) -> tuple[Change, ...]:
    mode, spans = call.keywords.get("mode", "sum"), call.spans
    plain = call.complete and call.keywords.keys() <= {"mode", "concat_axis", "name"} & spans.keys()
    if (
        not plain
        or len(call.positional) != 1
        or not isinstance(mode, str)
        or mode not in _FUNCTIONS
    ):
        return ()
    changes: list[Change] = [
        ReplaceName(call.span, full_name(f"keras.layers.{_FUNCTIONS[mode]}", call.package))
    ]
    if "mode" in spans:
        changes.append(DropArgument(spans["mode"], "mode"))
    if axis := spans.get("concat_axis"):
        joins = mode == "concat"
        changes.append(
            NameArgument(axis, "concat_axis", "axis")
            if joins
            else DropArgument(axis, "concat_axis")
        )
    return tuple(changes)
