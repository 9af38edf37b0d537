"""KL702: text, or an array of objects, where a model needs numbers."""

from collections.abc import Iterator

from kerlint.model.columns import shown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.inputs import Computed, computed
from kerlint.rules.data.wording import place_of

# Before this, Keras took objects that are numbers, and `get_dummies` gave no booleans.
_FIRST_WITH_PANDAS_2 = (2, 13)


def check(context: Context) -> Iterator[Hit]:
    firsts: dict[object, Hit] = {}
    for data in context.ask(computed):
        if problem := _text(data) or _objects(data):
            fact, edit = problem
            hit = Hit(data.span, f"{fact}, so {data.model_input.failure}; {edit}", data.places)
            if context.admits(hit):
                firsts.setdefault((data.model_input.graph.layer, data.way is None), hit)
    yield from firsts.values()


def _text(data: Computed) -> tuple[str, str] | None:
    array = data.array
    texts = [each for each in array.columns if each.dtype == "string" or each.text]
    if array.dtype != "string" and not texts:
        return None
    column = next((each for each in texts if each.text), next(iter(texts), None))
    # The oldest releases let NumPy read digits as numbers.
    if not (column and column.text) and not data.model_input.keras.since(2, 4):
        return None
    example = f" such as {shown(column.text)}" if column and column.text else ""
    place = place_of(column)
    fact = f"{place}, among {data.subject}, holds" if place else f"{data.subject} hold"
    if column and column.cells and (filler := column.cells.tally.filler):
        edit = f"read it with na_values={shown(filler)}, and drop or fill those cells"
        return f"{fact} numbers as text, because of {shown(filler)}", edit
    edit = "encode it with get_dummies, or drop it"
    return (
        f"{fact} text{example}",
        "number the classes with LabelEncoder" if data.way is None else edit,
    )


def _objects(data: Computed) -> tuple[str, str] | None:
    array = data.array
    if (
        array.dtype != "object"
        or not array.columns
        or not data.model_input.keras.since(*_FIRST_WITH_PANDAS_2)
    ):
        return None
    flags = next((place_of(each) for each in array.columns if each.dtype == "bool"), None)
    why = f", as the booleans in {flags} stand beside numbers" if flags else ""
    return f"{data.subject} are an array of objects{why}", 'convert them with astype("float32")'
