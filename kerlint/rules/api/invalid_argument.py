"""KL605: an argument that no Keras takes: misspelt, misplaced, or of the wrong kind."""

from collections.abc import Hashable, Iterator

from kerlint.model.changes import NameArgument, Remedy, unsafe
from kerlint.model.training import Run
from kerlint.model.wording import plural
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall, checked_calls
from kerlint.rules.api.fitting import unsuitable_arguments
from kerlint.rules.api.members import misused_members
from kerlint.rules.api.names import misspelt_names
from kerlint.rules.api.results import mistaken_results
from kerlint.rules.api.values import without_input_size, wrong_values
from kerlint.rules.api.wording import callee, nearest, once_a_file, shown
from kerlint.rules.context import Context, Hit
from kerlint.rules.shapes.open_sizes import fixed_size_edit

_SLIP = 0.8
# Where a keyword that strayed most likely belongs.
_HOMES = {
    "keras.Model.fit": "fit",
    "keras.Model.compile": "compile",
    "keras.optimizers.Adam": "the optimizer",
    "keras.optimizers.SGD": "SGD",
    "keras.layers.Dense": "a layer such as Dense",
    "keras.layers.Conv2D": "a layer such as Conv2D",
    "keras.layers.LSTM": "a layer such as LSTM",
}


def check(context: Context) -> Iterator[Hit]:
    hits = list(misspelt_names(context))
    values: list[tuple[Hashable, Hit]] = []
    for checked in context.ask(checked_calls):
        miscounted = list(_miscounted(checked))
        hits += _stray_keywords(checked) if checked.rejected else miscounted
        values += () if miscounted else wrong_values(checked)
    hits += once_a_file(values)
    yield from hits
    yield from misused_members(context)
    yield from mistaken_results(context)
    yield from unsuitable_arguments(context)
    for run in context.facts.runs:
        yield from _split_of_a_stream(run)
    reported = {(hit.span.path, hit.span.cell, hit.span.line) for hit in hits}
    for fault in context.facts.faults:
        layer, span = fault.call.layer, fault.call.span
        # A value that was lost stands as one tensor, though it may be a list of them.
        lost = any(tensor.producer and tensor.producer.gap for tensor in fault.call.inputs)
        if (
            fault.kind == "argument"
            and not lost
            and (span.path, span.cell, span.line) not in reported
        ):
            edit = fixed_size_edit(context, fault)
            yield Hit(span, f"{layer.type} {fault.detail}" + (f"; {edit}" if edit else ""))


def _stray_keywords(checked: CheckedCall) -> Iterator[Hit]:
    for keyword in checked.rejected:
        if not checked.once_took(keyword):
            message = f"{callee(checked.call)} takes no argument {keyword}, so this call raises"
            at, edit = checked.span_of(keyword), _edit(checked, keyword)
            yield Hit(at, f"{message}; {edit}", remedy=_respelling(checked, keyword, edit))


def _respelling(checked: CheckedCall, keyword: str, edit: str) -> Remedy | None:
    """Only for a slip of a letter or two, which the message names."""
    near = nearest(keyword, set(checked.accepted) - set(checked.arguments), _SLIP)
    if near is None or near not in edit or any(keyword in o.arguments for o in checked.same_place):
        return None
    return unsafe(f"write {near}", NameArgument(checked.span_of(keyword), keyword, near))


def _edit(checked: CheckedCall, keyword: str) -> str:
    if later := checked.first_to_take(keyword):
        return f"it needs {tables.label(later)}"
    if keyword == "dropout" and checked.family == "layers":
        return "add a Dropout layer instead"
    unused = set(checked.accepted) - set(checked.call.keywords)
    for name, home in _HOMES.items():
        signature = tables.signature3(name)
        plausible = checked.family == "Model" or name.split(".")[1] in (checked.family, "Model")
        belongs = signature and keyword in signature.positional and plausible
        if belongs and not nearest(keyword, unused, 0.85):
            return f"give it to {home}"
    if keyword == "lr":
        return "give learning_rate to the optimizer"
    near = nearest(keyword, unused)
    return f"did you mean {near}?" if near else "remove it"


def _miscounted(checked: CheckedCall) -> Iterator[Hit]:
    call, signature = checked.call, checked.signature
    if checked.keras.major != 3 or not signature or checked.rejected or not call.complete:
        return
    name, count = callee(call), len(call.positional)
    if count > len(signature.positional) and not signature.variadic:
        most = plural(len(signature.positional), "positional argument")
        edit = "remove the rest"
        if checked.callee in ("Reshape", "Permute"):
            edit = f"write {name}({shown(call.positional)})"
        elif not signature.positional and checked.family == "layers":
            edit = f"write {name}()(...) to call it on tensors"
        yield Hit(call.span, f"{name} takes {most} and gets {count}, so it raises; {edit}")
    elif twice := [key for key in signature.positional[:count] if key in call.keywords]:
        position = signature.positional.index(twice[0])
        message = (
            f"{name} gets {twice[0]} twice, so it raises: its argument number {position + 1}, "
            f"{shown(call.positional[position])}, is {twice[0]} too"
        )
        if twice[0] == "strides" and signature.positional[1] == "kernel_size":
            message += f"; write the kernel size as {shown(call.positional[1:3])}"
        yield Hit(checked.span_of(twice[0]), message, remedy=without_input_size(checked))
    elif lacking := [
        key for key in signature.positional[count : signature.required] if key not in call.keywords
    ]:
        yield Hit(call.span, f"{name} is not given {' or '.join(lacking)}, so it raises; add it")


def _split_of_a_stream(run: Run) -> Iterator[Hit]:
    share, data = run.options.get("validation_split"), run.data
    streamed = data.kind in ("dataset", "generator", "sequence")
    alone = run.option("validation_data") is None
    if run.method == "fit" and streamed and alone and isinstance(share, float) and share > 0:
        yield Hit(
            run.option_spans.get("validation_split", run.span),
            f"validation_split={shown(share)} only cuts arrays, and fit is given a {data.kind}, "
            "so it raises; split the data first and pass validation_data",
        )
