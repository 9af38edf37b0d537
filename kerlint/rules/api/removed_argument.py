"""KL601: a keyword that an earlier Keras took, and the target rejects or ignores."""

from collections.abc import Hashable, Iterator

from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall, checked_calls
from kerlint.rules.api.successors import INPUT_KEYWORDS, KEYWORD_EDITS
from kerlint.rules.api.wording import callee, once_a_file, shown
from kerlint.rules.context import Context, Hit

_WITH_OTHER_CHANGES = ("keras.optimizers.", "keras.layers.Layer.add_weight")


def check(context: Context) -> Iterator[Hit]:
    suspects = filter(_is_suspect, context.ask(checked_calls))
    return once_a_file(hit for checked in suspects for hit in _hits(checked))


def _is_suspect(checked: CheckedCall) -> bool:
    return bool(checked.rejected) or checked.call.name.startswith(_WITH_OTHER_CHANGES)


def _hits(checked: CheckedCall) -> Iterator[tuple[Hashable, Hit]]:
    keras = tables.label(checked.keras)
    first = next(iter(checked.call.positional), None)
    if checked.callee == "add_weight" and checked.keras.major == 3 and isinstance(first, str):
        message = f"add_weight({shown(first)}, ...) raises: {keras} takes the shape first"
        yield "add_weight", Hit(checked.span_of(0), f"{message}; write name={shown(first)}")
    for keyword, value in checked.call.keywords.items():
        span = checked.span_of(keyword)
        if keyword in checked.rejected and checked.once_took(keyword):
            written = f"{callee(checked.call)}({keyword}={shown(value)})"
            message = f"{written} raises: {keras} no longer takes {keyword}"
            yield keyword, Hit(span, f"{message}; {_edit(checked, keyword)}{_kernel_edit(checked)}")
        elif effect := _effect_of_ignoring(checked, keyword, value):
            message = f"{keras} ignores {keyword}={shown(value)} in {callee(checked.call)}{effect}"
            yield (keyword,), Hit(span, f"{message}; {_edit(checked, keyword)}", level="warning")


def _effect_of_ignoring(checked: CheckedCall, keyword: str, value: object) -> str | None:
    if checked.keras.major == 2:
        default = 0.01 if checked.callee == "SGD" else 0.001
        lost = keyword == "lr" and checked.is_new_optimizer and value != default
        return ", and trains at the default rate" if lost else None
    if value is None or value == 0:
        return None
    if keyword == "decay" and checked.is_new_optimizer:
        return ", so the learning rate never falls"
    return None


def _kernel_edit(checked: CheckedCall) -> str:
    """Once its keywords are mended, Keras 1's `Convolution2D(32, 3, 3)` runs with strides of 3."""
    sides = checked.call.positional[1:3]
    split = checked.callee in ("Conv2D", "Convolution2D") and list(map(type, sides)) == [int, int]
    return f", and the kernel size as {shown(sides)}" if split else ""


def _edit(checked: CheckedCall, keyword: str) -> str:
    successor = checked.successor(keyword)
    if successor in checked.call.keywords:
        return f"remove it, as {successor} is given too"
    if successor is None:
        of_inputs = keyword in INPUT_KEYWORDS and checked.family != "layers"
        return "remove it" if of_inputs else KEYWORD_EDITS.get(keyword, "remove it")
    if keyword in _NEW_MEANING:
        return f"use {successor}, {_NEW_MEANING[keyword]}"
    return f"write {successor}={shown(checked.call.keywords[keyword])}"


_NEW_MEANING = {
    "nb_row": "as (rows, columns)",
    "nb_col": "as (rows, columns)",
    "dim_ordering": "with 'channels_last' or 'channels_first'",
    "forget_bias_init": "with True or False",
    "samples_per_epoch": "which counts batches",
    "nb_val_samples": "which counts batches",
    "val_samples": "which counts batches",
}
