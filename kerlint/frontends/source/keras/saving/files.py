"""The files that the program saves models in."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from kerlint.model.component import Component
from kerlint.model.events.saving import Format, ModelFile, WrongFileLoaded
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import Unknown

from ...libraries.files.access import DataAccess
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.classes import Objects
from ...python.values.unknowns import UnknownString, UnknownValue
from ..convert import written
from ..freezing import Freezing
from ..session import is_keras3
from . import contents

if TYPE_CHECKING:
    from ..models import ModelValue

_ENDING = re.compile(r"(\.weights)?\.(keras|h5|hdf5|hdf|h5py|tf|model|ckpt)$")


@dataclass(eq=False)
class Saved(Value):
    file: ModelFile | None  # None for weights alone
    span: Span
    graph: Graph | None = None
    frozen: frozenset[Layer] = frozenset()
    compile: Compile | None = None
    weights: Graph | None = None  # whose weights it holds

    def merge(self, vm: Runtime, other: object) -> object:
        return self if isinstance(other, Saved) and vars(other) == vars(self) else UnknownValue()


class Files:
    def __init__(self, vm: Runtime) -> None:
        self.saved = vm.heap.lasting_store()  # by path, as the program has left each
        self.history: dict[str, list[Saved | None]] = {}  # in any arm or function
        self.patterns: set[str] = set()  # of other paths that may have been written
        self.loaded: set[str] = set()
        self.exported: set[str] = set()  # as a SavedModel
        self.checkpoints: dict[Component, object] = {}  # the path of each
        self.folders: dict[UnknownValue, int] = {}

    def may_be_written(self, path: str) -> bool:
        return path in self.history or any(fnmatchcase(path, each) for each in self.patterns)


def path_of(vm: Runtime, value: object) -> str | None:
    """Dots stand for a folder that is not known: three for the first, four for the next..."""
    if isinstance(value, UnknownString) and value.start is not None and "." in value.suffix:
        folders = vm.service(Files).folders
        value = "." * folders.setdefault(value.start, 3 + len(folders)) + value.suffix
    return os.path.normpath(value) if isinstance(value, str) and "\0" not in value else None


def _note_possible_write(vm: Runtime, given: object) -> None:
    """The path may have fields, as that of a checkpoint does."""
    if isinstance(given, str):
        pattern = os.path.normpath(given)
    else:
        pattern = f"*{given.suffix.lstrip('/')}" if isinstance(given, UnknownString) else "*"
    vm.service(Files).patterns.add(re.sub(r"\{.*?\}|\[", "*", pattern))


def save(vm: Runtime, model: ModelValue | None, arguments: Arguments, whole: bool) -> None:
    """`None` stands for a model that is not known."""
    given = arguments.get(0, "filepath")
    usual = arguments.complete and arguments.keywords.keys() <= {"filepath", "overwrite"}
    _write(vm, model if usual and len(arguments.positional) < 2 else None, given, whole, vm.span)


def export(vm: Runtime, given: object) -> None:
    _write(vm, None, given, True, vm.span)
    vm.service(Files).exported.update(filter(None, [path_of(vm, given)]))


def note_checkpoint(vm: Runtime, checkpoint: Component, path: object) -> None:
    vm.service(Files).checkpoints[checkpoint] = path
    _note_possible_write(vm, path)


def save_checkpoints(vm: Runtime, model: ModelValue | None, run: Run) -> None:
    for each in run.callbacks if isinstance(run.callbacks, tuple) else ():
        if isinstance(each, Component) and each in vm.service(Files).checkpoints:
            path, alone = vm.service(Files).checkpoints[each], each.option("save_weights_only", 0)
            if "{" not in (path_of(vm, path) or "{"):
                known = isinstance(alone, int)
                _write(vm, model if known else None, path, known and not alone, each.span)


def _write(vm: Runtime, model: ModelValue | None, given: object, whole: bool, at: Span) -> None:
    files, path = vm.service(Files), path_of(vm, given)
    if path is None or not isinstance(given, str):
        _note_possible_write(vm, given)
    if path is None:
        return
    saved = None if model is None else _whole(vm, model, path, at) if whole else Saved(None, at)
    if saved and model:
        saved.weights = model.graph(vm)
    files.history.setdefault(path, []).append(saved if model and not model.was_loaded else None)
    vm.heap.write(files.saved, path, saved or UnknownValue())


def _whole(vm: Runtime, model: ModelValue, path: str, at: Span) -> Saved | None:
    endings: dict[str, Format] = {".keras": "keras", ".h5": "h5", ".hdf5": "h5"}
    format = endings.get(os.path.splitext(path)[1], "SavedModel")
    if format == "SavedModel" and is_keras3(vm, model.package):
        return None  # it raises
    layers, compiled = list(contents.in_config(vm, model.layer)), model.compiled()
    objects = [each for layer in layers for each in contents.objects_of(vm, layer)]
    if compiled:
        objects += contents.compiled_objects(compiled.compile, written(vm, compiled.loss))
    unsure = vm.service(Objects).decorated  # a decorator that is not followed may register it
    objects = [each for each in objects if each.name not in unsure]
    configs = [contents.rejected_config(vm, layer) for layer in layers]
    configs += [contents.rejected_loss(vm, compiled.loss)] if compiled else []
    rejected = filter(None, configs)
    file = ModelFile(format, tuple(dict.fromkeys(objects)), tuple(dict.fromkeys(rejected)), at)
    frozen, wiring = vm.service(Freezing).frozen(model.layer), model.wiring(vm)
    if wiring is None or not wiring.is_flat or isinstance(frozen, Unknown) or model.has_own_steps:
        return Saved(file, at)
    return Saved(file, at, wiring.graph, frozen, compiled.compile if compiled else None)


def note_read(vm: Runtime, function: str, given: object) -> None:
    """Has the program saved the model under nearly this name, or only its weights under it?"""
    files, path = vm.service(Files), path_of(vm, given)
    if path is None:
        return
    saved = files.saved.get(path)
    if isinstance(saved, Saved) and saved.file is None and function == "load_model":
        vm.emit(WrongFileLoaded(function, path, path, vm.span, saved.span))
    if files.may_be_written(path) or path in files.loaded:
        return
    stem = _ENDING.sub("", path)
    twins = [(p, s) for p, s in files.saved.items() if _ENDING.sub("", p) == stem]
    there = twins and (
        vm.import_path.data_file(path) or vm.service(DataAccess).may_be_written(path)
    )
    if twins and isinstance(twin := twins[-1][1], Saved) and not there:
        vm.emit(WrongFileLoaded(function, path, twins[-1][0], vm.span, twin.span))
    else:
        files.loaded.add(path)
