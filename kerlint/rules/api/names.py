"""Strings that should name a loss, a metric, an activation, an optimizer or the like."""

from collections.abc import Hashable, Iterator

from kerlint.model.changes import Remedy, Substitute
from kerlint.model.component import Component
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall, checked_calls, registered_names
from kerlint.rules.api.wording import nearest, once_a_file, shown
from kerlint.rules.context import Context, Hit

_IN_COMPILE = {
    "optimizer": "optimizer",
    "loss": "loss",
    "metrics": "metric",
    "weighted_metrics": "metric",
}
_BY_ENDING = ("activation", "initializer", "regularizer", "constraint")
_IN_ANY_CASE = ("acc", "accuracy", "ce", "crossentropy")
_KINDS = ("loss", "metric", "optimizer", *_BY_ENDING)
_SLIP = 0.8
# Short forms that people expect to work, and that no likeness of spelling would resolve.
_MEANT = {
    ("metric", "rmse"): "root_mean_squared_error",
    ("metric", "f1"): "f1_score",
    ("metric", "r2"): "r2_score",
    ("metric", "crossentropy"): "categorical_crossentropy",
    ("metric", "cosine"): "cosine_similarity",
    ("metric", "cosine_proximity"): "cosine_similarity",
    ("loss", "cosine_proximity"): "cosine_similarity",
    ("loss", "kullback_leibler_divergence"): "kl_divergence",
    ("activation", "none"): "linear",
    ("activation", "identity"): "linear",
    ("activation", "lrelu"): "leaky_relu",
    ("activation", "logistic"): "sigmoid",
    ("initializer", "xavier"): "glorot_uniform",
}


def misspelt_names(context: Context) -> Iterator[Hit]:
    registered = context.ask(registered_names)
    if None in registered:
        return iter(())
    # A module that only builds models may rely on names that its importer registers.
    stands_alone = bool(context.facts.runs) and context.facts.complete
    return once_a_file(
        hit
        for checked in context.ask(checked_calls)
        for hit in _hits(checked, registered, stands_alone)
    )


def _hits(
    checked: CheckedCall, registered: set[str | None], stands_alone: bool
) -> Iterator[tuple[Hashable, Hit]]:
    for parameter, value in checked.arguments.items():
        kind = _kind_of(checked, parameter)
        for name in _strings_in(value) if kind else ():
            if not kind or name in registered or ">" in name or _known(checked.keras, kind, name):
                continue
            edit = _edit(checked.keras, kind, name)
            if edit or stands_alone:
                fact = f"{tables.label(checked.keras)} has no {kind} named {shown(name)}"
                edit = edit or f"pass the {kind} itself, or register the name"
                old_spelling = name in tables.names(2, kind)
                at = checked.span_of(parameter)
                remedy = _remedy(checked.keras, kind, name, at)
                hit = Hit(at, f"{fact}, so this raises; {edit}", remedy=remedy)
                yield (kind, name) if old_spelling else hit.span, hit


def _kind_of(checked: CheckedCall, parameter: str) -> str | None:
    if checked.call.name == "keras.Model.compile":
        return _IN_COMPILE.get(parameter)
    ending = parameter.rpartition("_")[2]
    if ending not in _BY_ENDING or checked.family not in ("layers", "applications"):
        return None
    return ending if parameter in checked.accepted else None


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Component) and value.form == "string":
        yield value.name
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _strings_in(item)
    elif isinstance(value, dict) and "class_name" not in value:  # by output, not a saved config
        yield from _strings_in(list(value.values()))


def _known(keras: Target, kind: str, name: str) -> bool:
    any_case = name.lower() in _IN_ANY_CASE or (kind == "optimizer" and keras.before(3, 16))
    if (name.lower() if any_case else name) in tables.names(3, kind, keras):
        return True
    if keras.major == 3:
        return False
    return (name.lower() if kind == "optimizer" else name) in tables.names(2, kind)


def _remedy(keras: Target, kind: str, name: str, at: Span) -> Remedy | None:
    """Safe for a loss under its old name. A metric's name is also its key in the logs."""
    known = tables.names(3, kind, keras) & tables.names(keras.major, kind, keras)
    meant = _MEANT.get((kind, name.lower())) or nearest(name, known, _SLIP)
    if meant is None or repr(meant) not in (_edit(keras, kind, name) or ""):
        return None
    is_old = kind == "loss" and (kind, name) in _MEANT
    return Remedy(f"write {meant!r}", (Substitute(at, name, meant),), is_old)


def _edit(keras: Target, kind: str, name: str) -> str | None:
    known = tables.names(3, kind, keras) & tables.names(keras.major, kind, keras)
    if keras.major == 3 and (later := tables.first_later(keras, lambda k: _known(k, kind, name))):
        return f"it needs {tables.label(later)}"
    meant = _MEANT.get((kind, name.lower()))
    if meant in known:
        return f"write {meant!r}"
    if name in ("PReLU", "prelu"):
        return "add a PReLU layer instead"
    if name == "loss" and kind == "metric":
        return "remove it: the loss is always reported"
    others = [other for other in _KINDS if name in tables.names(3, other, keras)]
    near = nearest(name, known, 0.95 if others else 0.65)
    if near:
        return f"did you mean {near!r}?"
    return (
        f"that is the name of {'an' if others[0][0] in 'aio' else 'a'} {others[0]}"
        if others
        else None
    )
