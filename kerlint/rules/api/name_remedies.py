"""What to write for a module, class or function that the target Keras lacks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kerlint.model.changes import Change, MoveImports, NameArgument, Remedy, ReplaceName
from kerlint.model.events.api import ApiCall, ApiName
from kerlint.model.span import Span
from kerlint.rules.api import tables
from kerlint.rules.api.merge_remedies import MERGE, merge_remedy
from kerlint.rules.api.moved_names import Use, first_missing, members, new_place
from kerlint.rules.api.ops import KEPT_BY_TENSORFLOW
from kerlint.rules.api.successors import NEAR_ENOUGH, SYNONYMS, full_name
from kerlint.rules.api.wording import nearest
from kerlint.rules.context import Context

_SCIKERAS = ("KerasClassifier", "KerasRegressor")
_MAKE_VARIABLES = ("variable", "zeros", "ones")  # which a layer of Keras 3 would not train
_TYPO = 0.85


class _Home(NamedTuple):
    name: str  # in full, as an import has it
    safe: bool


def name_remedy(context: Context, event: ApiName, use: Use) -> Remedy | None:
    home = _home(context, use)
    return home and Remedy(f"use {home.name}", (ReplaceName(event.span, home.name),), home.safe)


def import_remedy(context: Context, failing: Sequence[tuple[ApiName, Use]]) -> Remedy | None:
    """For the names of one statement. Those with a safe home move first."""
    homes: dict[str, _Home] = {}
    homeless, at = [], failing[0][0].span
    for event, use in failing:
        whole = event.path == event.module
        name = full_name(use.path, use.package) if whole else event.path.rpartition(".")[2]
        if home := _home(context, use):
            homes[name] = home
        else:
            homeless.append(name)
    sure = {name: home for name, home in homes.items() if home.safe}
    moved = tuple((name, home.name) for name, home in (sure or homes).items())
    if not moved and any(event.path == MERGE for event, _ in failing):
        calls = (call for call in context.facts.events_of(ApiCall) if call.path == MERGE)
        if remedy := merge_remedy(call for call in calls if call.span.path == at.path):
            return remedy
    if not moved:
        unused = MoveImports(at, (), tuple(homeless))
        return (
            Remedy("remove the import, which is not used", (unused,), False) if homeless else None
        )
    message = f"import {moved[0][1]}" + (" and the rest" if len(moved) > 1 else "")
    changes: list[Change] = [MoveImports(at, moved)]
    if "scikeras" in message:
        message += ", from the scikeras package, which has to be installed"
        changes += _epochs_for_scikeras(context, at)
    return Remedy(message, tuple(changes), bool(sure))


def _epochs_for_scikeras(context: Context, imported: Span) -> Iterable[Change]:
    """The old wrappers let `nb_epoch` pass, and SciKeras hands it to the builder, which raises."""
    return dict.fromkeys(
        NameArgument(call.spans["nb_epoch"], "nb_epoch", "epochs")
        for call in context.facts.events_of(ApiCall)
        if call.path.endswith(_SCIKERAS) and call.span.path == imported.path
        if "nb_epoch" in call.spans and "epochs" not in call.keywords
    )


def _home(context: Context, use: Use) -> _Home | None:
    if use.package not in ("keras", "tf.keras"):
        return None
    paths, called = context.ask(_paths_in_use)
    inside = [path for path in paths if path.startswith(f"{use.path}.")]
    is_module = inside or (use.path in tables.modules2() and use.path not in called)
    last = use.path.rpartition(".")[2]
    home = None if inside and last.islower() else _home_of_member(use)
    if home is None and is_module:
        home = _home_of_module(use, inside)
    needs_tensorflow = home and use.package == "keras" and home.name.startswith("tensorflow.")
    if needs_tensorflow and (context.facts.backend != "tensorflow" or use.keras.standalone):
        return None
    return home


def _paths_in_use(context: Context) -> tuple[list[str], set[str]]:
    names = dict.fromkeys(event.path for event in context.facts.events_of(ApiName))
    return list(names), {call.path for call in context.facts.events_of(ApiCall)}


def _home_of_module(use: Use, inside: Sequence[str]) -> _Home | None:
    """Where most of what the program takes from it has gone, or else most of what it held."""
    if home := _home_of_member(use):  # it was misspelt, or is kept by TensorFlow
        moved = use._replace(path=home.name.removeprefix("tensorflow."), package="tf.keras")
        if moved.path in tables.modules3("tf.keras", use.keras):
            return home
    held = inside or [f"{use.path}.{name}" for name in tables.modules2().get(use.path, ())]
    homes = (_home_of_member(use._replace(path=path)) for path in held)
    modules = Counter(home._replace(name=home.name.rpartition(".")[0]) for home in homes if home)
    return max(modules, key=lambda each: (each.safe, modules[each]), default=None)


def _home_of_member(use: Use) -> _Home | None:
    parts = use.path.split(".")
    # What follows a class is a member of it, and stays.
    end = next((index for index, part in enumerate(parts) if part[:1].isupper()), len(parts) - 1)
    module, name = ".".join(parts[:end]), parts[end]
    home = _find(use._replace(path=f"{module}.{name}"), module, name)
    return home and home._replace(name=".".join([home.name, *parts[end + 1 :]]))


@lru_cache(maxsize=4096)
def _find(use: Use, module: str, name: str) -> _Home | None:
    existed = _existed(f"{module}.{name}")
    if name in _SCIKERAS:
        return _Home(f"scikeras.wrappers.{name}", False)
    if module.startswith("keras.backend") and name not in members(use, "keras.backend"):
        kept = (name in KEPT_BY_TENSORFLOW or name in _MAKE_VARIABLES) and use.keras.major == 3
        return (
            _Home(f"tensorflow.keras.backend.{name}", name in KEPT_BY_TENSORFLOW) if kept else None
        )
    for other in SYNONYMS.get(name, ()):
        if other in members(use, module):
            return _Home(full_name(f"{module}.{other}", use.package), True)
    if use.keras.major == 3 and tables.may_have(use.keras, "tf.keras", module, name):
        return _Home(f"tensorflow.{use.path}", True)
    for each in (name, *SYNONYMS.get(name, ()), *NEAR_ENOUGH.get(name, ())):
        place = new_place(use, each)
        # Where Keras 2 did not have it as well, an old name may stand for something new.
        if place and (not existed or _existed(place.removeprefix("tensorflow."))):
            return _Home(full_name(place, use.package), existed and name not in NEAR_ENOUGH)
    missing = first_missing(use) or use.path
    parent, _, wrong = missing.rpartition(".")
    if typo := nearest(wrong, members(use, parent), 1 if existed else _TYPO):
        meant = f"{parent}.{typo}{use.path.removeprefix(missing)}"
        is_a_class_for_a_module = typo[0].isupper() and missing != use.path
        if not is_a_class_for_a_module and not first_missing(use._replace(path=meant)):
            return _Home(full_name(meant, use.package), existed)
    return None


def _existed(path: str) -> bool:
    """In some Keras 2. The members of a module that went under an alias are not on record."""
    module, _, name = path.rpartition(".")
    return name in tables.modules2()[module] if module in tables.modules2() else _existed(module)
