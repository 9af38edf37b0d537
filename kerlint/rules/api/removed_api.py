"""KL602: a module, class, function or method that the target Keras lacks."""

from collections.abc import Collection, Iterator

from kerlint.model.events.api import ApiCall, ApiName
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.successors import METHOD_EDITS, NAME_EDITS
from kerlint.rules.api.wording import keras_op_for, nearest, once_a_file
from kerlint.rules.context import Context, Hit

_METHOD = "keras.Model."
_BACKEND = "keras.backend"
_LEGACY = "keras.optimizers.legacy"
_UNDOCUMENTED = ("src", "api")
_TYPO = 0.85


def check(context: Context) -> Iterator[Hit]:
    found: list[tuple[str, Hit]] = []
    for event in context.facts.events:
        if not isinstance(event, ApiName | ApiCall):
            continue
        keras = tables.keras_behind(event.package, context.target)
        if keras and (hit := _method(event, keras) or _legacy(event, keras) or _name(event, keras)):
            found.append(hit)
    # What is tried under a guard in one place is no surprise to the author in another.
    tried = {(hit.span.path, spelling) for spelling, hit in found if hit.span.guard == "try"}
    return once_a_file(each for each in found if (each[1].span.path, each[0]) not in tried)


def _method(event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    path = event.name if isinstance(event, ApiCall) else event.path
    method = path.removeprefix(_METHOD)
    if method not in METHOD_EDITS or method in tables.model_members3():
        return None
    if keras.major == 2 and tables.model_members2()[method] > tables.minor(keras):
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


def _name(event: ApiName | ApiCall, keras: Target) -> tuple[str, Hit] | None:
    if event.package == "bare":  # the import that is not shown could be from anywhere
        return None
    missing = _first_missing(event, keras)
    if missing is None:
        return None
    module, _, name = missing.rpartition(".")
    existed = name in tables.modules2().get(module, ())
    in_keras3 = name in tables.modules3(event.package).get(module, ())
    typo = None if existed or in_keras3 else nearest(name, _members(module, event, keras), _TYPO)
    if keras.major == 2 and not existed:
        # Not every release of Keras 2 is on record, and many projects run on both.
        sure = keras.release is not None if in_keras3 else typo or name in NAME_EDITS
        if not sure:
            return None
    root = {"tf.keras": "tf.keras", "tf_keras": "tf_keras"}.get(event.package, "keras")
    importing = isinstance(event, ApiName) and event.imported
    message = (
        f"{root}{missing.removeprefix('keras')} does not exist in {tables.label(keras)}, "
        f"so this {'import fails' if importing else 'raises AttributeError'}"
    )
    if in_keras3 and keras.major == 2:
        edit = "it needs Keras 3"
    else:
        edit = _successor(event, missing, root) or (typo and f"did you mean {typo}?") or _NO_HEIR
    # One edit of the import brings the whole of the old backend back.
    whole_backend = module == _BACKEND and name in tables.modules3("tf.keras")[_BACKEND]
    return _BACKEND if whole_backend else missing, Hit(event.span, f"{message}; {edit}")


_NO_HEIR = "it has no successor"


def _members(module: str, event: ApiName | ApiCall, keras: Target) -> Collection[str]:
    current = tables.modules3(event.package).get(module, [])
    if keras.major == 3:
        return current
    known = tables.modules2().get(module, {})
    return [name for name, gone in known.items() if gone > tables.minor(keras)]


def _first_missing(event: ApiName | ApiCall, keras: Target) -> str | None:
    """The shortest start of the path that does not exist. Classes are not looked into."""
    modules = tables.modules3(event.package) if keras.major == 3 else tables.modules2()
    path, *parts = event.path.split(".")
    for part in parts:
        if path not in modules or part.startswith("_") or part in _UNDOCUMENTED:
            return None
        if part not in _members(path, event, keras):
            return f"{path}.{part}"
        path = f"{path}.{part}"
    return None


def _successor(event: ApiName | ApiCall, missing: str, root: str) -> str | None:
    module, _, _ = missing.rpartition(".")
    parts = event.path.split(".")[missing.count(".") :]
    if event.package == "keras" and module == _BACKEND:
        op = keras_op_for(missing)
        if parts[0] in tables.modules3("tf.keras")[_BACKEND]:
            kept = "import the backend from tensorflow.keras"
            return f"use {op} and its kin, or {kept}" if op else kept
    for part in reversed(parts):
        if home := _home_of(part, event):
            return f"use {home.replace('keras', root, 1) if home.startswith('keras') else home}"
        if part in NAME_EDITS:
            return NAME_EDITS[part]
    if missing in tables.modules2():
        return f"take what it held from {root}{_public_parent(module).removeprefix('keras')}"
    return None


def _public_parent(module: str) -> str:
    return "keras.layers or keras.models" if module == "keras" else module


def _home_of(name: str, event: ApiName | ApiCall) -> str | None:
    """Where Keras 3 keeps a name: as near to the old place as can be."""
    if name in NAME_EDITS or name == "experimental":
        return None
    for package, prefix in ((event.package, ""), ("tf.keras", "tensorflow.")):
        modules = tables.modules3(package)
        homes = [
            module
            for module, members in modules.items()
            if name in members
            and f"{module}.{name}" not in modules
            and not module.startswith(("keras.ops", "keras.applications.", _LEGACY))
        ]
        if homes:
            home = min(
                homes, key=lambda module: (module == "keras", module not in event.path, len(module))
            )
            return f"{prefix}{home}.{name}"
    return None
