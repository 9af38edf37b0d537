"""KL604: a file name whose ending Keras 3 refuses to save under."""

import posixpath
import re
from collections.abc import Hashable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from kerlint.model.changes import Change, InsertStatement, Remedy, RenameFile, literal, unsafe
from kerlint.model.events.api import ApiCall, PartialText
from kerlint.model.span import Span
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall, checked_calls
from kerlint.rules.api.wording import callee, once_a_file
from kerlint.rules.context import Context, Hit

# The first of each is the one to recommend.
_MODEL = (".keras", ".h5", ".hdf5")
_CHECKPOINT = (".keras", ".h5")
_WEIGHTS = (".weights.h5",)
_HDF5 = (".h5", ".hdf5", ".hdf", ".keras")
_OLD_ENDINGS = (*_HDF5, ".ckpt", ".model", ".tf", ".pb", ".weights")
_SAVED_MODEL_OPTIONS = {"signatures", "options", "save_traces"}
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
    remedies: dict[Span, Remedy | None] = {}
    for checked in context.ask(checked_calls):
        if checked.keras.major != 3 or checked.call.name not in _SAVERS:
            continue
        if path := _refused_path(checked):
            loads = _loads_of(context, checked, path)
            related = [(load.span, "the file is loaded here") for load in loads]
            message = _message(checked, path, _endings(checked), loads)
            ending = PurePosixPath(_as_text(path, "a")).suffix
            if (at := _path_span(checked)) not in remedies:
                remedies[at] = _remedy(context, checked)
            hit = Hit(at, message, related, remedy=remedies[at])
            yield (checked.callee, ending, bool(loads)), hit


def _refused_path(checked: CheckedCall) -> str | PartialText | None:
    position = int(checked.call.name in _SAVE_MODEL)
    given = dict(enumerate(checked.call.positional)).get(position)
    path, endings = checked.call.keywords.get("filepath", given), _endings(checked)
    refused = endings and isinstance(path, (str, PartialText)) and _surely_lacks(path, endings)
    return path if refused and isinstance(path, (str, PartialText)) else None


def _path_span(checked: CheckedCall) -> Span:
    by_keyword = "filepath" in checked.call.keywords
    return checked.span_of("filepath" if by_keyword else int(checked.call.name in _SAVE_MODEL))


def _as_text(path: str | PartialText, unknown: str) -> str:
    return path if isinstance(path, str) else unknown + path.suffix


def _stem(text: str) -> str:
    stem = text.rstrip("/")
    while PurePosixPath(stem).suffix in _OLD_ENDINGS:
        stem = stem.rpartition(".")[0]
    return stem


def _remedy(context: Context, checked: CheckedCall) -> Remedy | None:
    """One for all the names that this place saves under."""
    paths = [path for each in checked.same_place if (path := _refused_path(each))]
    texts = tuple(dict.fromkeys(_as_text(path, "*") for path in paths))
    olds = {text.rstrip("/").removeprefix(_stem(text)) for text in texts}
    news = {_endings(each)[:1] for each in checked.same_place}
    if len(olds) > 1 or len(news) > 1 or _SAVED_MODEL_OPTIONS & checked.call.keywords.keys():
        return None
    loads = [
        load.spans[key]
        for path in paths
        for load in _loads_of(context, checked, path)
        for key in ("filepath", 0)
        if key in load.spans and isinstance(_path_read(load), (str, PartialText))
    ]
    at, old, (new,) = _path_span(checked), olds.pop(), news.pop()
    changes: list[Change] = [RenameFile(at, texts, old, new, tuple(dict.fromkeys(loads)))]
    if (folder := _folder_to_make(checked)) and _is_first_in(context, checked, folder):
        changes.append(InsertStatement(at, f"{{os.makedirs}}({literal(folder)}, exist_ok=True)"))
    return unsafe(f"end the name in {new}, wherever the file is saved or loaded", *changes)


def _folder_to_make(checked: CheckedCall) -> str | None:
    """TensorFlow's own formats made the folders that they needed, as only a checkpoint now does."""
    path = _refused_path(checked) if checked.call.name in _SAVERS[1:] else None
    if not isinstance(path, str) or path.endswith(_HDF5):
        return None
    folder = posixpath.dirname(_stem(path))
    return folder if folder.strip("./") else None


def _is_first_in(context: Context, save: CheckedCall, folder: str) -> bool:
    """Of the saves that stand in a row."""
    at = save.call.span
    above = (at.path, at.cell, (at.line or 0) - 1)
    calls = (each for each in context.ask(checked_calls) if _folder_to_make(each) == folder)
    return all((c.call.span.path, c.call.span.cell, c.call.span.end_line) != above for c in calls)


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


def _path_read(load: ApiCall) -> object:
    return load.keywords.get("filepath", next(iter(load.positional), None))


def _loads_of(context: Context, save: CheckedCall, path: str | PartialText) -> list[ApiCall]:
    """The calls that may read the file, and so would fail if only the save were renamed."""
    written = re.sub(r"\{.*?\}", "*", _as_text(path, "*"))
    calls = context.facts.events_of(ApiCall)
    later = calls[calls.index(save.call) :]
    loaders = _LOADERS[:1] if _endings(save) is _WEIGHTS else _LOADERS

    def reads_it(load: ApiCall) -> bool:
        read = _path_read(load)
        if isinstance(read, str):
            return read == path or fnmatchcase(read, written)
        if isinstance(read, PartialText):
            return written.endswith(read.suffix) or fnmatchcase(read.suffix, written)
        return load in later

    return [call for call in calls if call.name.endswith(loaders) and reads_it(call)]


def _message(
    checked: CheckedCall, path: str | PartialText, endings: tuple[str, ...], loads: list[ApiCall]
) -> str:
    text = _as_text(path, "...")
    edit = f"write {_stem(text) + endings[0]!r}"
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
