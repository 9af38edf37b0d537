"""KL515: sequences are padded with one value, and the model masks another."""

from collections.abc import Iterator

from kerlint.model.nodes import Call
from kerlint.rules.context import Context, Hit
from kerlint.rules.training.pixels import fed_inputs


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        graph = run.graph
        fed = [*fed_inputs(graph, run.data), *fed_inputs(graph, run.validation)]
        for array, tensor in fed:
            if array.filler is None or graph is None or tensor is None:
                continue
            # Whatever else takes the sequences may make a mask of its own from them.
            takers = graph.consumers(tensor)
            if len(takers) != 1 or (first := takers[0]).conditional or _has_mask(graph.calls):
                continue
            (filler, padded_at), masked = array.filler, _masked_by(first)
            if isinstance(masked, (int, float)) and masked != filler:
                masker = f"Masking(mask_value={masked})"
                masker = "Embedding(mask_zero=True)" if first.layer.type == "Embedding" else masker
                yield Hit(
                    padded_at,
                    f"the sequences are padded with {filler}, but {masker} masks only {masked}, so "
                    f"the padding is read as data; pad with {masked}",
                    [(first.layer.span, f"this masks {masked}"), (run.span, "they meet here")],
                )


def _masked_by(call: Call) -> object:
    if call.layer.type == "Embedding":
        return 0 if call.config.get("mask_zero") is True else None
    return call.config.get("mask_value") if call.layer.type == "Masking" else None


def _has_mask(calls: list[Call]) -> bool:
    masks = (value for call in calls for name, value in call.arguments.items() if "mask" in name)
    return any(mask is not None for mask in masks)
