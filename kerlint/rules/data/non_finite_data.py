"""KL701: NaN or infinity in what a model is trained on."""

from collections.abc import Iterator

from kerlint.model.columns import Column, NonFinite
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.inputs import Computed, computed
from kerlint.rules.data.wording import place_of


def check(context: Context) -> Iterator[Hit]:
    reported: set[object] = set()
    # What is sure comes first, as one finding covers all the runs that meet the same cells.
    hits = [pair for each in context.ask(computed) if (pair := _hit(each))]
    for cause, hit in sorted(hits, key=lambda pair: pair[1].assumes is not None):
        if cause not in reported and context.admits(hit):
            reported.add(cause)
            yield hit


def _hit(data: Computed) -> tuple[object, Hit] | None:
    faulty = [(each, each.non_finite) for each in data.array.columns if each.non_finite]
    if not faulty or data.model_input.run.method not in ("fit", "train_on_batch"):
        return None
    column, cells = max(faulty, key=lambda pair: (pair[1].sure, pair[1].count))
    loss = "loss" if data.model_input.trains else "validation loss"
    others = f", like {plural(len(faulty) - 1, 'other column')}" if faulty[1:] else ""
    fact, edit = _fact(data, column, cells), _edit(data, column, cells)
    message = f"{fact}{others}, so the {loss} becomes NaN; {edit}"
    related = [*data.places, (cells.span, "they become so here")]
    assumes = None if cells.sure else "the random split leaves one of them in this part"
    return column.origin, Hit(data.span, message, related, assumes=assumes)


def _fact(data: Computed, column: Column, cells: NonFinite) -> str:
    count = f"{'at least ' * cells.at_least}{plural(cells.count, f'{cells.kind} value')}"
    why = f" ({cells.cause})" if cells.cause else ""
    if place := place_of(column):
        return f"{place}, among {data.subject}, has {count}{why}"
    return f"{data.subject} have {count}{why}"


def _edit(data: Computed, column: Column, cells: NonFinite) -> str:
    if cells.cause and cells.cause.startswith("map"):
        return "give map a key for every value"
    if cells.kind == "infinite":
        return "drop those rows, or clip the values"
    in_table = isinstance(column.name, str)
    drop, fill = (" with dropna", "fillna") if in_table else ("", "nan_to_num")
    return f"drop those rows{drop}" + ("" if data.way is None else f", or fill them with {fill}")
