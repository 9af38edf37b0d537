"""KL602: a module, class, function or method that the target Keras lacks."""

from collections.abc import Iterator
from functools import lru_cache

from kerlint.model.events.api import ApiCall, ApiName
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import registered_names
from kerlint.rules.api.moved_names import Use, first_missing, members, new_place
from kerlint.rules.api.ops import successor_of
from kerlint.rules.api.successors import METHOD_EDITS, NAME_EDITS
from kerlint.rules.api.wording import nearest, once_a_file
from kerlint.rules.context import Context, Hit

_METHOD = "keras.Model."
_METRIC_RESET = "keras.metrics.Metric.reset_states"
_BACKEND = "keras.backend"
_LEGACY = "keras.optimizers.legacy"
_TYPO = 0.85


def check(context: Context) -> Iterator[Hit]:
    found: list[tuple[str, Hit]] = []
    patched = tuple(f"{name}." for name in context.ask(registered_names))
    sound = set()
    for event in context.facts.events:
        if not isinstance(event, (ApiName, ApiCall)):
            continue
        use = type(event), event.path, event.package
        if use in sound or f"{event.path}.".startswith(patched):
            continue
        keras = tables.keras_behind(event.package, context.target)
        if keras and (
            hit := _method(event, keras) or _legacy(event, keras) or _name(context, event, keras)
        ):
            found.append(hit)
        else:
            sound.add(use)
    # What is tried under a guard in one place is no surprise to the author in another.
    tried = {(hit.span.path, spelling) for spelling, hit in found if not context.admits(hit)}
    return once_a_file(each for each in found if (each[1].span.path, each[0]) not in tried)


def _method(event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    path = event.name if isinstance(event, ApiCall) else event.path
    if path == _METRIC_RESET and keras.major == 3:
        message = "a metric has no reset_states in Keras 3, so this raises AttributeError"
        return path, Hit(event.span, f"{message}; call reset_state")
    method = path.removeprefix(_METHOD)
    if method not in METHOD_EDITS or method in tables.model_members3(keras):
        return None
    if keras.major == 2 and not keras.since(2, tables.model_members2()[method]):
        return None
    message = f"a model has no {method} in {tables.label(keras)}, so this raises AttributeError"
    return method, Hit(event.span, f"{message}; {METHOD_EDITS[method]}")


def _legacy(event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    """Keras 3 keeps these names, and raises when one is called."""
    if keras.major == 2 or isinstance(event, ApiName) or not event.path.startswith(f"{_LEGACY}."):
        return None
    name = event.path.rpartition(".")[2]
    message = f"optimizers.legacy.{name} raises ImportError in Keras 3; use keras.optimizers.{name}"
    return _LEGACY, Hit(event.span, message)


def _name(context: Context, event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    verdict = _verdict(Use(event.path, event.package, keras))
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
    return missing, Hit(event.span, f"{fact}; {edit}")


def _ported(context: Context, path: str, keras: Target) -> str:
    """The ways to go on with a function of the old backend; empty if there are none."""
    successor = successor_of(path, keras, context.ask(_calls_by_path).get(path, ()))
    edits = [f"use {successor}"] if successor else []
    if tables.may_have(keras, "tf.keras", _BACKEND, path.rpartition(".")[2]):
        edits.append("import the backend from tensorflow.keras")
    return ", or ".join(edits)


def _calls_by_path(context: Context) -> dict[str, list[ApiCall]]:
    calls: dict[str, list[ApiCall]] = {}
    for call in context.facts.events_of(ApiCall):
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
