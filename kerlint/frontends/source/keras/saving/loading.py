"""`load_model`: of what the program has saved, of a file that is there, or of one unknown."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from kerlint.layers.copying import Copier
from kerlint.model.copying import replace
from kerlint.model.errors import KerlintError
from kerlint.model.events.api import Package, Registration
from kerlint.model.events.saving import CustomObject, Format, ModelFile, ModelLoaded, NotAModelFile
from kerlint.model.graph import Graph
from kerlint.model.nodes import Layer, Tensor
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler
from ...python.values.dicts import DictValue
from ..models import Models, ModelValue
from ..session import is_keras3, note_runtime
from ..tensors import TensorValue, wrap
from ..training import Compiled
from ..wiring import Wiring
from . import contents
from .files import Files, Saved, note_read, path_of

_REASON = "a model that is loaded from a file"


class UnknownModel(ModelValue):
    """Surely a Keras model, but nothing else is known."""

    was_loaded = True

    def __init__(self, vm: Runtime, package: Package, compiled: bool = True) -> None:
        super().__init__(vm, Layer("Model", UNKNOWN, vm.span, weights_known=False), package)
        self.state["compiled"] = UNKNOWN if compiled else None

    @property
    def has_only_keras_methods(self) -> bool:
        return False

    def forward(self, vm: Runtime, arguments: Arguments) -> object:
        return vm.unknown_call(_REASON, arguments, harmless=True)

    def get_layers(self, vm: Runtime) -> object:
        return vm.unknown(_REASON)

    def _end(self, vm: Runtime, outputs: bool, listed: bool) -> object:
        return vm.unknown(_REASON)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN


class LoadedModel(ModelValue):
    """A copy of a graph that is known."""

    style = "functional"
    was_loaded = True

    def __init__(self, vm: Runtime, graph: Graph, package: Package) -> None:
        super().__init__(vm, graph.layer, package)
        self._style = graph.style

        def nested(tensors: tuple[Tensor, ...], keys: Sequence[str] | None) -> object:
            if keys is None:
                return wrap(vm, tensors, package, listed=False)
            return DictValue(vm, dict(zip(keys, map(TensorValue, tensors), strict=True)))

        ends = nested(graph.inputs, graph.input_keys), nested(graph.outputs, graph.output_keys)
        self.wired = Wiring(graph, *ends, vm.facts.branch)

    @property
    def has_only_keras_methods(self) -> bool:
        return self._style != "subclassed"

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("add", "pop") and self._style == "sequential":
            return Handler(self._change)
        return super().attribute(vm, name)

    def _change(self, vm: Runtime, arguments: Arguments) -> object:
        self.wired, self.layer.weights_known = None, False
        return vm.unknown_call(f"{_REASON} and changed", arguments, harmless=True)

    def get_layers(self, vm: Runtime) -> object:
        if self._style == "subclassed" or self.wired is None:
            return vm.unknown(_REASON)
        layers = super().get_layers(vm)
        return vm.item(layers, slice(1, None)) if self._style == "sequential" else layers

    def is_a(self, name: str) -> Maybe[bool]:
        is_sequential = name == "keras.Sequential" and self._style == "sequential"
        return name == "keras.Model" or is_sequential or UNKNOWN


def load_model(vm: Runtime, arguments: Arguments, package: Package) -> ModelValue:
    names = _names(vm, arguments.get(1, "custom_objects"))
    for name in names if isinstance(names, frozenset) else [None]:
        vm.emit(Registration(name, lasting=False))
    compile, safe = (vm.truth(arguments.get(*e, True)) for e in ((2, "compile"), (3, "safe_mode")))
    if (path := path_of(vm, given := arguments.get(0, "filepath"))) is None:
        return UnknownModel(vm, package)
    if isinstance(given, str) and is_keras3(vm, package):
        _note_other_format(vm, given, path)
    event = ModelLoaded(path, package, names, compile, safe, vm.span)
    vm.emit(event)
    note_read(vm, "load_model", path)
    files = vm.service(Files)
    saved = files.saved.get(path)
    if saved is None and not files.may_be_written(path):
        saved = _from_disk(vm, event)
    if saved is None:
        vm.at_end.append(partial(_match_later_save, files, event))
    if not isinstance(saved, Saved):
        return UnknownModel(vm, package, compiled=compile is not False)
    event.file = saved.file
    model = _restored(vm, saved, event)
    if compile is True and saved.compile:
        record = replace(saved.compile, graph=model.graph(vm), optimizer=UNKNOWN, metrics=UNKNOWN)
        record.frozen = UNKNOWN
        note_runtime(vm, record, package)
        vm.facts.compiles.append(record)
        model.state["compiled"] = Compiled(record, vm.facts.branch, load=event)
    else:  # one that was compiled in a way that is not known comes back so
        model.state["compiled"] = None if compile is False else UNKNOWN
    return model


def _note_other_format(vm: Runtime, given: str, path: str) -> None:
    """Keras 3 also reads a folder that `save(zipped=False)` wrote, and one from a hub."""
    if path.endswith((".keras", ".h5", ".hdf5")) or "://" in given or not given:
        return
    files, is_there = vm.service(Files), vm.import_path.data_file
    if path in files.exported or is_there(f"{path}/saved_model.pb"):
        vm.emit(NotAModelFile(given, vm.span, is_saved_model=True))
    elif not is_there(f"{path}/config.json"):
        span = vm.span

        def report() -> None:  # a save under that name has a finding of its own
            if not files.may_be_written(path):
                vm.emit(NotAModelFile(given, span, is_saved_model=False))

        vm.at_end.append(report)


def _names(vm: Runtime, custom_objects: object) -> Maybe[frozenset[str]]:
    listed = () if custom_objects is None else vm.elements(custom_objects)
    if isinstance(listed, tuple) and all(isinstance(name, str) for name in listed):
        return frozenset(map(str, listed))
    return UNKNOWN


def _restored(vm: Runtime, saved: Saved, event: ModelLoaded) -> ModelValue:
    if saved.graph is None or saved.file is None or any(call.failed for call in saved.graph.calls):
        return UnknownModel(vm, event.package)
    vm.spend(3 * len(saved.graph.calls))
    graph = Copier(vm.facts, saved.frozen).graph(saved.graph)
    graph.layer.span = vm.span
    if graph.style != "subclassed":  # a Sequential may have grown since
        graph.layer.sublayers = list(dict.fromkeys(step.layer for step in graph.steps))
    model = LoadedModel(vm, graph, event.package)
    if saved.file.saved_at is None:  # the program has no other model with this graph
        graph.layer.config["file"] = event.path
        vm.service(Models).add(model)
    return model


def _match_later_save(files: Files, event: ModelLoaded) -> None:
    """A program that resumes, or predicts in another function, loads what an earlier run saved."""
    saves = files.history.get(event.path, [])
    found = {each.file if each else None for each in saves}
    if len(found) == 1:
        event.file, event.assumes = found.pop(), "the file is the one that this program saves"


def _from_disk(vm: Runtime, event: ModelLoaded) -> Saved | None:
    """A file that cannot be read is left to Keras, which may make more of it."""
    if (path := vm.import_path.data_file(event.path)) is None:
        return None
    from kerlint.frontends.plan.training import frozen_layers
    from kerlint.frontends.saved import facts_from
    from kerlint.frontends.saved.files import open_saved

    try:
        document = open_saved(path)
        facts = facts_from(document, vm.span)
    except KerlintError:
        return None
    graph, compile = facts.graphs[0], next(iter(facts.compiles), None)
    for layer in graph.layers:
        layer.named = True  # whoever chose the names, they are fixed now
    own = (each for each in graph.layers if each.kind == "custom" and each.type != "Lambda")
    objects = [CustomObject(layer.type, "layer", vm.span) for layer in own]
    objects += [each for layer in graph.layers for each in contents.settings_of(layer)]
    objects += contents.compiled_objects(compile, compile.loss) if compile else ()
    # One that was saved under a package's name is registered when that package is imported.
    text = str(document) if objects else ""
    objects = [each for each in objects if f">{each.name}" not in text and each.name.isidentifier()]
    if not dict(vm.frame.variables()).keys() >= {each.name for each in objects}:
        event.assumes = "no library that the program imports registers it"
    format: Format = "keras" if path.endswith(".keras") else "h5"
    file = ModelFile(format, tuple(dict.fromkeys(objects)))
    return Saved(file, vm.span, graph, frozen_layers(graph, document.major), compile)
