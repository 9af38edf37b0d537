"""KL707: features in the thousands go into a stack that does not normalize them."""

from collections.abc import Iterator

from kerlint.model.columns import Column
from kerlint.model.data import Range
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.inputs import computed
from kerlint.rules.data.wording import place_of


def check(context: Context) -> Iterator[Hit]:
    for data in context.ask(computed):
        graph, array = data.model_input.graph, data.array
        if not (data.way and data.model_input.trains and graph.followed):
            continue
        if any(
            call.role == "normalization" or call.layer.type in ("Normalization", "Rescaling")
            for call in graph.calls
        ):
            continue
        largest = max(array.columns or [Column(values=array.values)], key=_size)
        if _size(largest) >= context.thresholds["least_value"]:
            subject = f"{place} reaches" if (place := place_of(largest)) else "the features reach"
            yield Hit(
                data.span,
                f"{subject} {_size(largest):,.0f}, and the initial weights of "
                f"{data.way[-1].layer.type} are made for values near 1, so training is slow or "
                "stalls; scale the features, or start the model with a Normalization layer",
                data.places,
            )


def _size(column: Column) -> float:
    if not isinstance(column.values, Range):
        return 0
    least, most = column.values.attained
    return max(-least, most, 0)
