"""KL602: a module, class, function or method that the target Keras lacks."""

from collections.abc import Iterator
from functools import lru_cache

from kerlint.model.changes import Remedy, RenameAttribute, ReplaceName, safe
from kerlint.model.component import Component
from kerlint.model.events.api import ApiCall, ApiName
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import registered_names
from kerlint.rules.api.learning_rate import old_rate_uses
from kerlint.rules.api.merge_remedies import MERGE, merge_remedy
from kerlint.rules.api.method_remedies import method_remedy
from kerlint.rules.api.moved_names import Use, first_missing, members, new_place
from kerlint.rules.api.name_remedies import import_remedy, name_remedy
from kerlint.rules.api.old_shapes import old_shape_reads
from kerlint.rules.api.op_remedies import backend_remedy
from kerlint.rules.api.ops import successor_of
from kerlint.rules.api.successors import BACKEND_EDITS, METHOD_EDITS, NAME_EDITS, full_name
from kerlint.rules.api.wording import nearest, once_a_file
from kerlint.rules.context import Context, Hit

_METHOD = "keras.Model."
_METRIC_RESET = "keras.metrics.Metric.reset_states"
_BACKEND = "keras.backend"
_LEGACY = "keras.optimizers.legacy"
_TYPO = 0.85


def check(context: Context) -> Iterator[Hit]:
    found = [*old_rate_uses(context), *old_shape_reads(context)]
    patched = tuple(f"{name}." for name in context.ask(registered_names))
    sound = set()
    for event in context.facts.events:
        if not isinstance(event, (ApiName, ApiCall)):
            continue
        use = type(event), event.path, event.package
        if use in sound or f"{event.path}.".startswith(patched):
            continue
        keras = tables.keras_behind(event.package, context.target)
        hit = keras and (
            _method(context, event, keras)
            or _legacy(context, event, keras)
            or _name(context, event, keras)
        )
        if not hit:
            sound.add(use)
        elif not _follows_from_import(context, event, hit[0]):
            found.append(hit)
    # What is tried under a guard in one place is no surprise to the author in another.
    tried = {(hit.span.path, spelling) for spelling, hit in found if not context.admits(hit)}
    return once_a_file(each for each in found if (each[1].span.path, each[0]) not in tried)


def _follows_from_import(context: Context, event: ApiName | ApiCall, missing: str) -> bool:
    """Then the import is the line to change, or to silence."""
    if isinstance(event, ApiName) and event.imported:
        return False
    imports = context.ask(_failing_imports).get(event.span.path, {}).values()
    failing = {first_missing(use) for statement in imports for _, use in statement}
    return (missing if missing != _BACKEND else event.path) in failing


def _failing_imports(context: Context) -> dict[str | None, dict[Span, list[tuple[ApiName, Use]]]]:
    """By file and statement."""
    failing: dict[str | None, dict[Span, list[tuple[ApiName, Use]]]] = {}
    for event in context.facts.events_of(ApiName):
        keras = event.imported and tables.keras_behind(event.package, context.target)
        if keras and _verdict(use := Use(event.path, event.package, keras)):
            failing.setdefault(event.span.path, {}).setdefault(event.span, []).append((event, use))
    return failing


def _method(context: Context, event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    path = event.name if isinstance(event, ApiCall) else event.path
    if path == _METRIC_RESET and keras.major == 3:
        message = "a metric has no reset_states in Keras 3, so this raises AttributeError"
        remedy = safe(
            "call reset_state", RenameAttribute(event.span, "reset_states", "reset_state")
        )
        return path, Hit(event.span, f"{message}; call reset_state", remedy=remedy)
    method = path.removeprefix(_METHOD)
    if method not in METHOD_EDITS or method in tables.model_members3(keras):
        return None
    if keras.major == 2 and not keras.since(2, tables.model_members2()[method]):
        return None
    message = f"a model has no {method} in {tables.label(keras)}, so this raises AttributeError"
    edit = method_remedy(context, event, method) if isinstance(event, ApiCall) else None
    return method, Hit(event.span, f"{message}; {METHOD_EDITS[method]}", remedy=edit)


def _legacy(context: Context, event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    """Keras 3 keeps these names, and raises when one is called."""
    if keras.major == 2 or isinstance(event, ApiName) or not event.path.startswith(f"{_LEGACY}."):
        return None
    name = event.path.rpartition(".")[2]
    message = f"optimizers.legacy.{name} raises ImportError in Keras 3; use keras.optimizers.{name}"
    change = ReplaceName(event.span, full_name(f"keras.optimizers.{name}", event.package))
    remedy = Remedy(f"use keras.optimizers.{name}", (change,), "decay" not in event.keywords)
    known = name in tables.modules3(event.package, keras)["keras.optimizers"]
    fits = known and event.span not in context.ask(_shared_optimizers)
    return _LEGACY, Hit(event.span, message, remedy=remedy if fits else None)


def _shared_optimizers(context: Context) -> set[Span]:
    """Where those are made that serve several models, as only a legacy one can."""
    models: dict[Component, set[object]] = {}
    for each in context.facts.compiles:
        if isinstance(each.optimizer, Component):
            models.setdefault(each.optimizer, set()).add(each.graph.layer if each.graph else each)
    return {optimizer.span for optimizer, served in models.items() if len(served) > 1}


def _name(context: Context, event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    verdict = _verdict(use := Use(event.path, event.package, keras))
    if verdict is None:
        return None
    missing, edit = verdict
    importing = isinstance(event, ApiName) and event.imported
    fact = (
        f"{_spelt(missing, event.package)} does not exist in {tables.label(keras)}, "
        f"so this {'import fails' if importing else 'raises AttributeError'}"
    )
    module, _, name = missing.rpartition(".")
    # The old backend went as a whole, and is ported as a whole.
    if module == _BACKEND and keras.major == 3 and name in tables.modules2()[_BACKEND]:
        missing, edit = _BACKEND, _ported(context, missing, keras) or edit
    return missing, Hit(event.span, f"{fact}; {edit}", remedy=_remedy(context, event, use))


def _remedy(context: Context, event: ApiName | ApiCall, use: Use) -> Remedy | None:
    if isinstance(event, ApiCall):  # its name has a hit of its own, or stands in a variable
        return None
    if event.imported:
        return import_remedy(context, context.ask(_failing_imports)[event.span.path][event.span])
    here = context.ask(_calls_by_callee).get(_callee_at(event), ())
    if event.path == MERGE:
        return merge_remedy(here)
    if event.path.startswith(f"{_BACKEND}.") and use.keras.major == 3:
        remedies = {backend_remedy(context, call, use.keras) for call in here}
        if len(remedies) == 1 and None not in remedies:
            return remedies.pop()
    # TensorFlow's copy of the old backend takes no symbolic tensor.
    return None if any(call.symbolic for call in here) else name_remedy(context, event, use)


def _callee_at(event: ApiName | ApiCall) -> object:
    """The same for a call and the name that it starts with."""
    return event.path, event.span.path, event.span.cell, event.span.line, event.span.column


def _calls_by_callee(context: Context) -> dict[object, list[ApiCall]]:
    calls: dict[object, list[ApiCall]] = {}
    for call in context.facts.events_of(ApiCall):
        calls.setdefault(_callee_at(call), []).append(call)
    return calls


def _ported(context: Context, path: str, keras: Target) -> str:
    """The ways to go on with a function of the old backend; empty if there are none."""
    if advice := BACKEND_EDITS.get(path.rpartition(".")[2]):
        return advice
    successor = successor_of(path, keras, context.ask(_calls_by_path).get(path, ()))
    edits = [f"use {successor}"] if successor else []
    if tables.may_have(keras, "tf.keras", _BACKEND, path.rpartition(".")[2]):
        edits.append("import the backend from tensorflow.keras")
    return ", or ".join(edits)


def _calls_by_path(context: Context) -> dict[str, list[ApiCall]]:
    """One of each form."""
    calls: dict[str, list[ApiCall]] = {}
    forms = {(c.path, len(c.positional), *c.keywords): c for c in context.facts.events_of(ApiCall)}
    for call in forms.values():
        calls.setdefault(call.path, []).append(call)
    return calls


@lru_cache(maxsize=4096)  # a project spells the same few names again and again
def _verdict(use: Use) -> tuple[str, str] | None:
    """The name that is missing, and the edit."""
    # Of a bare name, the import that is not shown could be from anywhere.
    missing = None if use.package == "bare" else first_missing(use)
    if missing is None:
        return None
    keras, (module, _, name) = use.keras, missing.rpartition(".")
    existed = name in tables.modules2().get(module, ())
    in_keras3 = name in tables.modules3(use.package).get(module, ())
    # A name that once existed is no slip of the hand, but may live on with other capitals.
    likeness = 1 if existed or in_keras3 else _TYPO
    typo = nearest(name.removesuffix("_v2"), members(use, module), likeness)
    if keras.major == 2 and not existed:
        # Not every release of Keras 2 is on record, and many projects run on both.
        if in_keras3:
            return (missing, "it needs Keras 3") if keras.release else None
        if not typo and name not in NAME_EDITS:
            return None
    return missing, _edit(use, missing, typo)


def _edit(use: Use, missing: str, typo: str | None) -> str:
    for name in reversed(use.path.split(".")[missing.count(".") :]):
        if place := new_place(use, name):
            return f"use {_spelt(place, use.package)}"
        if name in NAME_EDITS:
            return NAME_EDITS[name]
    if typo:
        return f"did you mean {typo}?"
    if later := tables.first_later(use.keras, lambda k: not first_missing(use._replace(keras=k))):
        return f"it needs {tables.label(later)}"
    if use.keras.major == 3 and missing in tables.modules3("tf.keras", use.keras):
        return f"use tensorflow.{missing}"
    if missing not in tables.modules2():
        return "nothing else in Keras has that name"
    parent = missing.rpartition(".")[0]
    homes = ["keras.layers", "keras.models"] if parent == "keras" else [parent]
    return f"take what it held from {' or '.join(_spelt(home, use.package) for home in homes)}"


def _spelt(path: str, package: str) -> str:
    """With the root by which the program reaches Keras."""
    other_root = package in ("tf.keras", "tf_keras") and path.startswith("keras")
    return package + path.removeprefix("keras") if other_root else path
