"""KL306: ids at or past the `input_dim` of an Embedding."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from kerlint.model.data import Array, Range
from kerlint.model.events.arrays import SizeShown
from kerlint.model.finding import Severity
from kerlint.model.nodes import Call, Tensor
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.wording import HIGHEST_IS_KEPT, place_of
from kerlint.rules.shapes.model_inputs import model_inputs
from kerlint.rules.structure.flow import core, placed_calls

_EFFECT = "the lookup fails, or on a GPU or JAX silently gives wrong vectors"
_KEEP_ALL_IDS = ("Flatten", "Reshape", "Masking", "Identity", "cast", "reshape", "pass_on")
# Layers that make ids, with the argument that counts them.
_ID_COUNTS = {
    "Hashing": "num_bins",
    "TextVectorization": "max_tokens",
    "StringLookup": "max_tokens",
    "IntegerLookup": "max_tokens",
}


def check(context: Context) -> Iterator[Hit]:
    shown = {each.symbol: each.value for each in context.facts.events_of(SizeShown)}
    for graph, call in context.ask(placed_calls):
        rows = core(call.layer).config.get("input_dim")
        if call.role != "embedding":
            continue
        ids, branches = _source_of(call.inputs[0]), (call.branch, call.inputs[0].branch)
        if ids.producer is not None and isinstance(rows, int):
            hits = _from_layer(call, rows, ids.producer)
            yield from (replace(hit, branches=branches) for hit in hits)
        found = []
        for model_input in context.ask(model_inputs):
            array = _fed(ids, model_input.given) if model_input.graph is graph else None
            if array and array.top in shown and isinstance(array.values, Range):
                high = min(array.values.high, shown[array.top])
                array = replace(array, values=Range(0, high, reached=False), top=None)
            if array is not None and (hit := _from_data(call, rows, array, model_input.subject)):
                places = [
                    (array.span, "the ids come from here"),
                    (model_input.run.span, "they reach the model here"),
                ]
                run = model_input.run.span
                found.append(replace(hit, related=places, branches=branches, fails_at=[run]))
        # Of the parts of a split, one may surely have the id that another only may have.
        yield from sorted(found, key=lambda hit: hit.assumes is not None)


def _fed(ids: Tensor, given: dict[Tensor, Array]) -> Array | None:
    """The data of an input, or of one of its columns, as in `x[:, 1]`."""
    call = ids.producer
    if call is None or call.layer.type != "get_item" or len(call.inputs) != 1:
        return given.get(ids)
    table, key = given.get(_source_of(call.inputs[0])), call.arguments.get("key")
    if not (table and table.aligned and isinstance(key, tuple) and key[:-1] == (slice(None),)):
        return None
    if call.inputs[0].shape != (None, len(table.columns)) or key[1] not in range(
        len(table.columns)
    ):
        return None
    column = table.columns[key[1]]
    return Array(values=column.values, span=table.span, columns=(column,), highest=column.highest)


def _from_data(call: Call, rows: object, array: Array, subject: str) -> Hit | None:
    values, highest, span = array.values, array.highest, call.layer.span
    # A Tokenizer's highest id may not occur in the texts, or may be cut off.
    level: Severity = "error" if array.top is None else "warning"
    if isinstance(values, Range) and _only_limited(array):
        high = int(values.high)
        source = f"Tokenizer(num_words={high + 1}) can give ids up to {high:,}"
        if not isinstance(rows, int) or rows > high:
            return None
        return Hit(span, _message(rows, source, high), level=level)
    if array.top is not None and rows is array.top:
        message = (
            "input_dim is the number of words, but a Tokenizer numbers them from 1, so the last "
            f"one has no row: {_EFFECT}; add 1 to input_dim"
        )
        return Hit(span, message, level=level)
    subject = place_of(array.column) or subject
    assumes = None if highest is None or highest.sure else HIGHEST_IS_KEPT
    if highest and isinstance(rows, Unknown) and rows is highest.value:
        message = (
            f"input_dim is the highest id in {subject}, but rows are numbered from 0, so that id "
            f"has none: {_EFFECT}; add 1 to input_dim"
        )
        return Hit(span, message, assumes=assumes)
    sure = (
        values.attained[1]
        if isinstance(values, Range) and (values.reached or array.columns)
        else -1
    )
    top = max(sure, highest.value) if highest and not isinstance(highest.value, Unknown) else sure
    if not isinstance(rows, int) or not isfinite(top) or top < rows:
        return None
    message = _message(rows, f"{subject} has ids up to {int(top):,}", int(top))
    return Hit(span, message, level=level, assumes=assumes if sure < rows else None)


def _only_limited(array: Array) -> bool:
    """Ids from a Tokenizer with `num_words`, on a vocabulary of unknown size."""
    return array.top is not None and isinstance(array.values, Range) and isfinite(array.values.high)


def _source_of(tensor: Tensor) -> Tensor:
    while (call := tensor.producer) and call.inputs and call.layer.type in _KEEP_ALL_IDS:
        tensor = call.inputs[0]
    return tensor


def _from_layer(call: Call, rows: int, maker: Call) -> Iterator[Hit]:
    argument = _ID_COUNTS.get(maker.layer.type, "")
    count = maker.config.get(argument)
    if isinstance(count, int) and count > rows and maker.config.get("output_mode") == "int":
        source = f"{maker.layer.type}({argument}={count}) can give ids up to {count - 1:,}"
        yield Hit(
            call.layer.span,
            _message(rows, source, count - 1),
            [(maker.layer.span, "the ids come from here")],
            level="warning",  # the data may hold fewer tokens
        )


def _message(rows: int, source: str, high: int) -> str:
    return (
        f"Embedding has rows for ids up to {rows - 1:,}, but {source}: {_EFFECT}; "
        f"set input_dim={high + 1}"
    )
