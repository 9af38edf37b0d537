"""KL601: a keyword that an earlier Keras took, and the target rejects or ignores."""

from collections.abc import Hashable, Iterator

from kerlint.model.changes import NameArgument, Remedy, safe
from kerlint.model.component import Component
from kerlint.rules.api import tables
from kerlint.rules.api.argument_remedies import drop, kernel_remedy, keyword_remedy
from kerlint.rules.api.arguments import CheckedCall, checked_calls
from kerlint.rules.api.successors import INPUT_KEYWORDS, KEYWORD_EDITS, NEW_MEANING
from kerlint.rules.api.wording import callee, once_a_file, shown
from kerlint.rules.context import Context, Hit

_OF_KERAS_1 = frozenset(
    {"nb_epoch", "samples_per_epoch", "border_mode", "subsample", "dim_ordering", "init"}
    | {"output_dim", "W_regularizer", "W_constraint", "input", "output"}
)


def check(context: Context) -> Iterator[Hit]:
    calls = context.ask(checked_calls)
    keras1 = {each.call.span.path for each in calls if _OF_KERAS_1.intersection(each.rejected)}
    return once_a_file(
        hit
        for checked in calls
        for hit in (*_keywords(context, checked), *_positions(checked, keras1))
    )


def _keywords(context: Context, checked: CheckedCall) -> Iterator[tuple[Hashable, Hit]]:
    keras = tables.label(checked.keras)
    for keyword, value in checked.call.keywords.items():
        if keyword in checked.rejected and checked.once_took(keyword):
            written = f"{callee(checked.call)}({keyword}={shown(value)})"
            message = f"{written} raises: {keras} no longer takes {keyword}"
            message += f"; {_edit(checked, keyword)}{_kernel_edit(checked)}"
            remedy = keyword_remedy(context, checked, keyword)
            yield keyword, Hit(checked.span_of(keyword), message, remedy=remedy)
        elif checked.family == "optimizers" and (
            effect := _effect_of_ignoring(checked, keyword, value)
        ):
            message = f"{keras} ignores {keyword}={shown(value)} in {callee(checked.call)}{effect}"
            span, message = checked.span_of(keyword), f"{message}; {_edit(checked, keyword)}"
            remedy = drop(span, keyword)
            if successor := checked.successor(keyword):  # training changes once it is heeded
                remedy = Remedy(
                    f"write {successor}", (NameArgument(span, keyword, successor),), False
                )
            yield (keyword,), Hit(span, message, level="warning", remedy=remedy)


def _positions(checked: CheckedCall, keras1: set[str | None]) -> Iterator[tuple[Hashable, Hit]]:
    """Arguments whose places other parameters have taken."""
    given, keras = checked.call.positional, tables.label(checked.keras)
    if checked.keras.major != 3 or not given:
        return
    if checked.callee == "add_weight" and isinstance(given[0], str):
        message = f"add_weight({shown(given[0])}, ...) raises: {keras} takes the shape first"
        remedy = _named(checked, 0, ["name", "shape", "dtype", "initializer"])
        hit = Hit(checked.span_of(0), f"{message}; write name={shown(given[0])}", remedy=remedy)
        yield "add_weight", hit
    elif checked.call.name == "keras.Model.compile" and len(given) > 2 and _are_metrics(given[2]):
        message = f"compile takes loss_weights third in {keras}, so with metrics there fit raises"
        remedy = _named(checked, 2, ["metrics", "loss_weights"])
        yield "compile", Hit(checked.span_of(2), f"{message}; write metrics=", remedy=remedy)
    elif checked.call.span.path in keras1 and _has_split_kernel(checked):
        message = (
            f"this file is written for Keras 1, and {keras} takes the {given[2]} in "
            f"{callee(checked.call)}({shown(given[0])}, {given[1]}, {given[2]}) for the strides; "
            f"write the kernel size as {shown(given[1:3])}"
        )
        hit = Hit(checked.span_of(2), message, level="warning", remedy=kernel_remedy(checked))
        yield "kernel", hit


def _has_split_kernel(checked: CheckedCall) -> bool:
    """As the releases read it that still took the keywords of Keras 1."""
    newer = {"padding", "strides", "data_format"} & checked.call.keywords.keys()
    return bool(_kernel_edit(checked)) and checked.call.package == "keras" and not newer


def _are_metrics(value: object) -> bool:
    items = value if isinstance(value, (list, tuple)) else ()
    return any(isinstance(item, (str, Component)) for item in items)


def _named(checked: CheckedCall, first: int, names: list[str]) -> Remedy | None:
    """Each argument from a position on gets the name that Keras 2 had for its place."""
    spans = [checked.call.spans.get(index) for index in range(first, len(checked.call.positional))]
    changes = [NameArgument(at, None, name) for at, name in zip(spans, names, strict=False) if at]
    return safe(f"write {names[0]}=", *changes) if len(changes) == len(spans) else None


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
    if keyword in NEW_MEANING:
        return f"use {successor}, {NEW_MEANING[keyword]}"
    return f"write {successor}={shown(checked.call.keywords[keyword])}"
