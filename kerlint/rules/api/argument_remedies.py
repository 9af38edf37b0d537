"""What to change for a keyword that an earlier Keras took."""

from kerlint.model.changes import (
    DropArgument,
    InsertLayer,
    NameArgument,
    Remedy,
    Rewrite,
    Substitute,
    safe,
    unsafe,
)
from kerlint.model.span import Span
from kerlint.rules.api.arguments import CheckedCall
from kerlint.rules.api.successors import (
    DATA_FORMATS,
    DISPENSABLE,
    KEYWORD_EDITS,
    NEW_MEANING,
    full_name,
)
from kerlint.rules.context import Context

_RECURRENT = ("LSTM", "GRU", "SimpleRNN")


def keyword_remedy(context: Context, checked: CheckedCall, keyword: str) -> Remedy | None:
    call = checked.call
    if (at := call.spans.get(keyword)) is None:
        return None
    if any(
        keyword in other.call.keywords and keyword not in other.rejected
        for other in checked.same_place
    ):
        return None
    successor = checked.successor(keyword)
    if successor in call.keywords:
        return drop(at, keyword)
    if keyword in NEW_MEANING and successor:
        return _with_new_meaning(context, checked, keyword, successor)
    if successor:
        return safe(f"rename {keyword} to {successor}", NameArgument(at, keyword, successor))
    if checked.family == "layers" and keyword in (
        "batch_input_shape",
        "batch_size",
        "input_length",
    ):
        return _declared_input(context, checked, keyword)
    if checked.callee == "to_categorical" and keyword == "dtype":
        astype = Rewrite(call.span, "{it}.astype({0})", (at,))
        return safe("convert the result with astype", DropArgument(at, keyword), astype)
    dispensable = keyword in DISPENSABLE or keyword.endswith("_layout")
    is_off = call.keywords[keyword] is None or call.keywords[keyword] is False
    return drop(at, keyword) if dispensable or is_off or _was_ignored(checked, keyword) else None


def drop(at: Span, keyword: str) -> Remedy:
    loss = ", and keep the learning rate constant" if keyword == "decay" else ""
    return unsafe(f"remove {keyword}{loss}", DropArgument(at, keyword))


def kernel_remedy(checked: CheckedCall) -> Remedy | None:
    """For Keras 1's `Convolution2D(32, 3, 3)`."""
    rows, columns = checked.call.spans.get(1), checked.call.spans.get(2)
    if rows is None or columns is None:
        return None
    return safe(
        "write the kernel size as a pair", Rewrite(rows, "({it}"), Rewrite(columns, "{it})")
    )


def _was_ignored(checked: CheckedCall, keyword: str) -> bool:
    split_kernel = checked.callee.startswith(("Separable", "Depthwise"))
    if checked.family == "callbacks":
        return keyword in KEYWORD_EDITS or keyword.startswith("embeddings_")
    return (split_kernel and keyword.startswith("kernel_")) or (checked.callee, keyword) in (
        ("Embedding", "dropout"),
        ("BatchNormalization", "mode"),
    )


def _with_new_meaning(
    context: Context, checked: CheckedCall, keyword: str, successor: str
) -> Remedy | None:
    call, at, value = checked.call, checked.call.spans[keyword], checked.call.keywords[keyword]
    message, rename = f"replace {keyword} with {successor}", NameArgument(at, keyword, successor)
    if keyword == "dim_ordering" and isinstance(value, str) and value in DATA_FORMATS:
        return safe(message, rename, Substitute(at, value, DATA_FORMATS[value]))
    if keyword in ("nb_row", "nb_col") and {"nb_row", "nb_col"} <= call.spans.keys():
        rows, columns = call.spans["nb_row"], call.spans["nb_col"]
        pair = (NameArgument(rows, "nb_row", successor), Rewrite(rows, "({it}, {0})", (columns,)))
        return safe("write the kernel size as a pair", *pair, DropArgument(columns, "nb_col"))
    run = next((run for run in context.facts.runs if run.span == call.span), None)
    feed = run and (run.validation if keyword == "nb_val_samples" else run.data)
    if keyword.count("samples") and feed and isinstance(feed.batch_size, int):
        steps = Rewrite(at, f"{{math.ceil}}({{it}} / {feed.batch_size})")
        return unsafe(f"{message}, in batches of {feed.batch_size}", rename, steps)
    return None


def _declared_input(context: Context, checked: CheckedCall, keyword: str) -> Remedy | None:
    call, at = checked.call, checked.call.spans[keyword]
    given = {key: span for key, span in call.spans.items() if isinstance(key, str)}
    if keyword == "input_length" and checked.callee in _RECURRENT and "input_dim" in given:
        shape = Rewrite(at, "({it}, {0})", (given["input_dim"],))
        changes = (NameArgument(at, keyword, "input_shape"), shape)
        return safe("declare input_shape", *changes, DropArgument(given["input_dim"], "input_dim"))
    if keyword == "input_length":
        return drop(at, keyword) if "input_shape" in given else None
    starts = context.ask(_starts_a_sequential).get(call.span)
    if starts is False:  # Keras 2 read the keyword only there
        return drop(at, keyword)
    arguments = {"batch_shape": "batch_input_shape"}
    if keyword == "batch_size":
        arguments = {"shape": "input_shape", "batch_size": "batch_size"}
    if not starts or not all(old in given for old in arguments.values()):
        return None
    listed = ", ".join(f"{new}={{{index}}}" for index, new in enumerate(arguments))
    template = f"{{{full_name('keras.Input', call.package)}}}({listed})"
    first = InsertLayer(call.span, template, tuple(given[old] for old in arguments.values()))
    dropped = (DropArgument(given[old], old) for old in arguments.values())
    return safe("start the model with an Input", first, *dropped)


def _starts_a_sequential(context: Context) -> dict[Span, bool]:
    """By the place where each layer of a model is made."""
    starts: dict[Span, bool] = {}
    for graph in context.facts.graphs:
        for index, step in enumerate(graph.steps):
            first = index == 0 and graph.style == "sequential"
            starts[step.layer.span] = first or starts.get(step.layer.span, False)
    return starts
