"""KL604: a file name whose ending Keras 3 refuses to save under."""

import re
from collections.abc import Hashable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from kerlint.model.events.api import ApiCall, PartialText
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall, checked_calls
from kerlint.rules.api.wording import callee, once_a_file
from kerlint.rules.context import Context, Hit

# The first of each is the one to recommend.
_MODEL = (".keras", ".h5", ".hdf5")
_CHECKPOINT = (".keras", ".h5")
_WEIGHTS = (".weights.h5",)
_OLD_ENDINGS = (".h5", ".hdf5", ".hdf", ".ckpt", ".keras", ".model", ".tf", ".pb", ".weights")
_SAVE_MODEL = ("keras.saving.save_model", "keras.models.save_model")
_SAVERS = (
    "keras.callbacks.ModelCheckpoint",
    "keras.Model.save_weights",
    "keras.Model.save",
    *_SAVE_MODEL,
)
_LOADERS = (".load_weights", ".load_model")


def check(context: Context) -> Iterator[Hit]:
    return once_a_file(_hits(context))


def _hits(context: Context) -> Iterator[tuple[Hashable, Hit]]:
    for checked in context.ask(checked_calls):
        if checked.keras.major != 3 or checked.call.name not in _SAVERS:
            continue
        endings = _endings(checked)
        position = int(checked.call.name in _SAVE_MODEL)
        given = dict(enumerate(checked.call.positional)).get(position)
        path = checked.call.keywords.get("filepath", given)
        if endings and isinstance(path, (str, PartialText)) and _surely_lacks(path, endings):
            span = checked.span_of(position if given is not None else "filepath")
            ending = PurePosixPath(path if isinstance(path, str) else f"a{path.suffix}").suffix
            loads = _loads_of(context, checked.call, path)
            related = [(load.span, "the file is loaded here") for load in loads]
            message = _message(checked, path, endings, loads)
            yield (checked.callee, ending, bool(loads)), Hit(span, message, related)


def _endings(checked: CheckedCall) -> tuple[str, ...]:
    """Those that the call takes; none if any name may do."""
    call, options = checked.call, checked.arguments
    if not call.complete:
        return ()
    if call.name == "keras.callbacks.ModelCheckpoint":
        weights_only = options.get("save_weights_only", False)
        if not isinstance(weights_only, int):
            return ()
        if weights_only:
            return _WEIGHTS
        return _CHECKPOINT if checked.keras.since(3, 8) else _CHECKPOINT[:1]
    if call.name == "keras.Model.save_weights":
        return _WEIGHTS if options.get("max_shard_size") is None else ()
    return _MODEL if options.get("zipped") in (None, True) else ()


def _surely_lacks(path: str | PartialText, endings: tuple[str, ...]) -> bool:
    if isinstance(path, str):
        return not path.endswith(endings) and not path.startswith("hf://")
    return not any(path.suffix.endswith(end) or end.endswith(path.suffix) for end in endings)


def _loads_of(context: Context, save: ApiCall, path: str | PartialText) -> list[ApiCall]:
    """The calls that may read the file, and so would fail if only the save were renamed."""
    written = re.sub(r"\{.*?\}", "*", path) if isinstance(path, str) else f"*{path.suffix}"
    calls = context.facts.events_of(ApiCall)
    later = calls[calls.index(save) :]

    def reads_it(load: ApiCall) -> bool:
        read = load.keywords.get("filepath", next(iter(load.positional), None))
        if isinstance(read, str):
            return read == path or fnmatchcase(read, written)
        if isinstance(read, PartialText):
            return written.endswith(read.suffix) or fnmatchcase(read.suffix, written)
        return load in later

    return [call for call in calls if call.name.endswith(_LOADERS) and reads_it(call)]


def _message(
    checked: CheckedCall, path: str | PartialText, endings: tuple[str, ...], loads: list[ApiCall]
) -> str:
    text = path if isinstance(path, str) else f"...{path.suffix}"
    stem = text.rstrip("/")
    while PurePosixPath(stem).suffix in _OLD_ENDINGS:
        stem = stem.rpartition(".")[0]
    edit = f"write {stem + endings[0]!r}"
    if loads:
        edit += f" here and where {callee(loads[0])} reads it"
    elif endings is _MODEL and "." not in PurePosixPath(text.lstrip(".")).name:
        edit += ", or call export for a SavedModel"
    saver = callee(checked.call)
    if endings is _WEIGHTS and checked.family == "callbacks":
        saver += " with save_weights_only=True"
    needed = " or ".join(endings[:2])
    keras = tables.label(checked.keras)
    return f"{saver} needs a name that ends in {needed} in {keras}, so {text!r} raises; {edit}"
