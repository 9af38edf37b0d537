"""`compile`, `fit` and the other methods that run a model."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kerlint.model.component import Component
from kerlint.model.data import Feed
from kerlint.model.events.saving import ModelLoaded
from kerlint.model.nodes import Tensor
from kerlint.model.origin import Assumption, Branch
from kerlint.model.records import dataclass
from kerlint.model.training import Compile, Method, Run
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.describing import described
from ..libraries.arrays.pairing import is_taped
from ..libraries.arrays.values import ArrayValue
from ..python import limits
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Value
from ..python.values.classes import Instance
from ..python.values.dicts import DictValue
from ..python.values.lists import ListValue
from ..python.values.unknowns import Either, Undefined, UnknownValue
from . import members, readiness
from .api import note_call
from .components import OwnCallback, components
from .convert import written
from .custom import Extensible
from .data.feeds import feeds_of
from .data.results import result_of
from .freezing import Freezing
from .gradients.objectives import follow_objectives
from .gradients.optimizers import Optimizers, note_update
from .gradients.own_step import follow_step
from .gradients.tapes import unrecorded
from .gradients.variables import unfrozen
from .history import History, follow_callback
from .layers import LayerValues, layer_value
from .losses import Predictions, underlying_loss
from .returns import NoResult, Scores
from .saving.files import save, save_checkpoints
from .session import Session, note_runtime, target_of
from .tensors import TensorValue, leaves, map_leaves

if TYPE_CHECKING:
    from .models import ModelValue
    from .wiring import Wiring

_FIT = "batch_size epochs verbose callbacks validation_split validation_data shuffle"
_FIT_GENERATOR = "x steps_per_epoch epochs verbose callbacks validation_data validation_steps"
_RUNS: dict[str, tuple[Method, str]] = {
    "fit": ("fit", f"x y {_FIT}"),
    "fit_generator": ("fit", _FIT_GENERATOR),
    "evaluate": ("evaluate", "x y batch_size verbose"),
    "evaluate_generator": ("evaluate", "x steps"),
    "predict": ("predict", "x batch_size verbose steps"),
    "predict_proba": ("predict", "x batch_size verbose"),
    "predict_classes": ("predict", "x batch_size verbose"),
    "predict_generator": ("predict", "x steps"),
    "train_on_batch": ("train_on_batch", "x y"),
    "test_on_batch": ("test_on_batch", "x y"),
    "predict_on_batch": ("predict_on_batch", "x"),
    "call": ("call", "x training"),
}
METHODS = frozenset({"compile", *_RUNS}) - {"call"}

_RENAMED = {"generator": "x", "inputs": "x", "nb_epoch": "epochs"}
_COUNTED_IN_SAMPLES = {"samples_per_epoch": "steps_per_epoch", "nb_val_samples": "validation_steps"}
_UNSEEN = (*_FIT.split(), "steps_per_epoch", "validation_steps", "steps")
_MARKS_OF_FIT = frozenset({"epochs", "nb_epoch", "steps_per_epoch", "validation_steps"})
_ONLY_KERAS = ("fit_generator", "evaluate_generator", "predict_generator", "predict_classes")
_STEPS = ("train_step", "test_step", "predict_step")
_DATA_REACHES_CALL = Assumption("data", "the model's own step gives the data to call() as it is")
OWN_STEPS = ("train_step", "test_step", "compute_loss", "compute_metrics")


@dataclass(eq=False)
class Compiled(Value):
    compile: Compile
    branch: Branch
    loss: object = UNKNOWN  # as the program holds them
    metrics: object = UNKNOWN
    load: ModelLoaded | None = None  # that brought it back
    has_trained: bool = False  # Keras keeps the step that it made the first time

    def merge(self, vm: Runtime, other: object) -> object:
        """When each arm of a condition has its own `compile`, only what they share is sure."""
        if not isinstance(other, Compiled):
            return NotImplemented
        first, second = self.compile, other.compile
        shared = {
            name: UNKNOWN
            for name in ("optimizer", "loss", "metrics")
            if _outline(getattr(first, name)) != _outline(getattr(second, name))
        }
        if not any(map(vm.facts.branch.implies, (self.branch, other.branch))):
            vars(first).update(shared)
            vars(second).update(shared)
        frozen = first.frozen if first.frozen == second.frozen else UNKNOWN
        merged = replace(first, frozen=frozen)
        vars(merged).update(shared)
        return Compiled(merged, vm.facts.branch)


def _outline(given: object) -> object:
    if isinstance(given, (list, dict)):
        return [_outline(each) for each in (given.items() if isinstance(given, dict) else given)]
    return (given.kind, given.config) if isinstance(given, Component) else given


def method(vm: Runtime, model: ModelValue, name: str, arguments: Arguments) -> object:
    note_call(vm, f"keras.Model.{name}", f"keras.Model.{name}", model.package, arguments)
    if name == "compile":
        vm.service(Session).compiled.add(model.layer)
        _compile(vm, model, arguments)
        return NoResult(vm, name) if vm.site.is_kept else None
    return run(vm, model, name, arguments)


def on_unknown_object(vm: Runtime, receiver: object, name: str, arguments: Arguments) -> object:
    """Record a call that its name or keywords show to be Keras's; `MISSING` for any other."""
    if name == "compile":
        vm.service(Session).compiled.add(None)
    if isinstance(receiver, Either) and name in METHODS:
        _note_on_any(vm, receiver, name, arguments)
    if name.startswith("save") and isinstance(arguments.get(0, "filepath"), str):
        save(vm, None, arguments, whole=True)
    marked = name == "fit" and _MARKS_OF_FIT & arguments.keywords.keys()
    if not marked and name not in _ONLY_KERAS:
        return MISSING
    # An object from elsewhere may be a wrapper with methods of its own; an undefined one is not.
    if isinstance(receiver, Undefined):
        note_call(vm, f"keras.Model.{name}", f"keras.Model.{name}", "bare", arguments)
    return run(vm, None, name, arguments)


def _note_on_any(vm: Runtime, models: Either, name: str, arguments: Arguments) -> None:
    """Whichever model it is, the method is Keras's."""
    cores = [layer_value(each) for each in models.present]
    plain = [e for e in cores if isinstance(e, Extensible) and e.layer.kind == "model"]
    packages = [each.package for each in plain if not each.overrides(name)]
    if len(packages) == len(cores) and len(set(packages)) == 1:
        note_call(vm, f"keras.Model.{name}", f"keras.Model.{name}", packages.pop(), arguments)


def _compile(vm: Runtime, model: ModelValue, arguments: Arguments) -> None:
    def given(position: int | None, name: str, default: object = None) -> object:
        value = arguments.get(position, name, default)
        return components(vm, value, vm.site.argument_span(name, position))

    vm.escape(arguments.values)
    optimizer = given(0, "optimizer", "rmsprop")
    by_position = target_of(vm).behind(model.package).major > 2 and len(arguments.positional) > 2
    settings = {"optimizer", "loss", "metrics"}
    record = Compile(
        model.graph(vm),
        optimizer if isinstance(optimizer, Component) else UNKNOWN,
        underlying_loss(vm, arguments.get(1, "loss")) or given(1, "loss"),
        UNKNOWN if by_position else given(2, "metrics"),
        {k: written(vm, v) for k, v in arguments.keywords.items() if k not in settings},
        vm.service(Freezing).frozen(model.layer),
        any(model.own_method(name) or name in model.state for name in OWN_STEPS)
        or vm.service(LayerValues).logs_more,
        vm.span,
        options_known=arguments.complete,
    )
    if model.instance and not all(
        getattr(b, "package", None) for b in model.instance.of.foreign_bases
    ):
        record.own_step = True
    if isinstance(optimizer, Component) and optimizer.form == "string":
        vm.service(Optimizers).add(vm, optimizer)
    note_runtime(vm, record, model.package)
    record.replicas = model.replicas if isinstance(model.replicas, int) else UNKNOWN
    if record.graph is None:
        model.waiting.append(record)
    vm.facts.compiles.append(record)
    metrics = UNKNOWN if by_position else arguments.get(2, "metrics")
    compiled = Compiled(record, vm.facts.branch, arguments.get(1, "loss"), metrics)
    vm.heap.write(model.state, "compiled", compiled)


def run(vm: Runtime, model: ModelValue | None, name: str, arguments: Arguments) -> object:
    vm.spend(limits.MODEL_STEPS)
    kind, parameters = _RUNS[name]
    positions = dict(enumerate(parameters.split()))
    options = _options(positions, arguments)
    x, y = (
        options.pop("x", UnknownValue()),
        options.pop("y", None if arguments.complete else UNKNOWN),
    )
    site = vm.site
    spans = {
        _RENAMED.get(label, label): site.argument_span(place)
        for place in site.argument_keys
        if (label := positions.get(place, "") if isinstance(place, int) else place)
    }
    span = vm.span
    feed, validation = feeds_of(vm, kind, x, y, options)
    given_callbacks = options.pop("callbacks", None)
    callbacks = _callbacks(vm, given_callbacks)
    options.pop("validation_data", None)
    compile = in_force(model)  # before a step of its own can make that unknown
    if kind == "fit" and model and model.instance and model.own_method("train_step"):
        compile = compile or Compile(None, frozen=UNKNOWN, own_step=True, span=span)
        plain = all(options.get(key) is None for key in ("sample_weight", "class_weight"))
        follow_step(vm, model.instance.method(vm, "train_step"), x, y, feed, plain)
    with unrecorded(vm):
        wiring = _build(vm, model, kind, x, feed) if model else None
    record = Run(
        kind,
        wiring.graph if wiring else None,
        compile,
        feed,
        validation,
        {key: _option(vm, key, value) for key, value in options.items()},
        arguments.complete,
        callbacks,
        vm.service(Freezing).frozen(model.layer) if model else UNKNOWN,
        span,
        spans,
        vm.loops,
        is_taped(vm),
        branch=vm.facts.branch,
    )
    vm.facts.runs.append(record)
    if model:
        members.note_missing_step(vm, model, record)
    if kind not in ("predict", "predict_on_batch", "call"):
        if model:
            readiness.note_uncompiled(vm, model, name)
            _take_step(vm, model, record)
        if kind != "fit":
            return Scores(vm, record)
        _follow_callbacks(vm, given_callbacks, record)
        return _fitted(vm, model, record, x, y)
    given = leaves(vm, x)
    if wiring is None or name == "predict_classes":
        return result_of(vm, Tensor(UNKNOWN), given, record)

    def predicted(output: object) -> object:
        tensor = output.tensor if isinstance(output, TensorValue) else Tensor(UNKNOWN)
        return result_of(vm, tensor, given, record)

    outputs = wiring.outputs
    if len(wiring.graph.outputs) == 1 and not isinstance(outputs, DictValue):
        outputs = TensorValue(wiring.graph.outputs[0])
    result = map_leaves(vm, outputs, predicted)
    vm.service(Predictions).runs[id(result)] = (result, record)
    return result


def _fitted(vm: Runtime, model: ModelValue | None, record: Run, x: object, y: object) -> object:
    members.note_lists(vm, record, {"x": x, "y": y})
    save_checkpoints(vm, model, record)
    history = History(vm, record, of_keras=model is not None)
    if model:
        vm.heap.write(model.state, "history", history)
    return history


def _option(vm: Runtime, name: str, value: object) -> object:
    is_array = name == "class_weight" and type(value) is ArrayValue
    return described(vm, value) if is_array else written(vm, value)


def _take_step(vm: Runtime, model: ModelValue, record: Run) -> None:
    if (compiled := model.compiled()) is None:
        return
    compile = compiled.compile
    if compiled.load:
        compiled.load.needs_loss = True
    if record.method in ("fit", "train_on_batch") and isinstance(compile.optimizer, Component):
        if not compiled.has_trained:
            # Keras 2 trains what was trainable at `compile`.
            frozen = record.frozen if compile.keras_major > 2 else compile.frozen
            known = not compile.own_step and record.graph and record.graph.certain
            note_update(vm, compile.optimizer, unfrozen(model.layer, frozen) if known else ())
        compiled.has_trained = True
    if vm.service(Session).is_first_time(vm, f"step of {id(compile)}"):
        follow_objectives(vm, record, compiled)


def _build(vm: Runtime, model: ModelValue, kind: Method, x: object, feed: Feed) -> Wiring | None:
    """Give a model that declares no input the shapes of its data."""
    model.forget_other_arms(vm)
    own_step = kind != "call" and any(model.own_method(name) for name in _STEPS)
    with vm.assumptions_end():
        if own_step and model.wiring(vm) is None and not vm.assume(_DATA_REACHES_CALL):
            return model.build_for(vm, _inputs_for(vm, UnknownValue(), Feed()))
        return model.build_for(vm, _inputs_for(vm, x, feed))


def _options(positions: dict[int, str], arguments: Arguments) -> dict[str, object]:
    options: dict[str, object] = {} if arguments.complete else dict.fromkeys(_UNSEEN, UNKNOWN)
    options |= dict(zip(positions.values(), arguments.positional, strict=False))
    for key, value in arguments.keywords.items():
        if key in _COUNTED_IN_SAMPLES:
            options[_COUNTED_IN_SAMPLES[key]] = UNKNOWN
        else:
            options[_RENAMED.get(key, key)] = value
    return options


def in_force(model: ModelValue | None) -> Compile | None:
    compiled = model.compiled() if model else None
    return compiled.compile if compiled else None


def _callbacks(vm: Runtime, given: object) -> Maybe[tuple[Maybe[Component], ...]]:
    if given is None:
        return ()
    listed = written(vm, tuple(leaves(vm, given)))
    assert isinstance(listed, tuple)
    if any(not isinstance(each, Component) for each in listed):
        vm.escape(given)
    return tuple(each if isinstance(each, Component) else UNKNOWN for each in listed)


def _follow_callbacks(vm: Runtime, given: object, record: Run) -> None:
    for each in leaves(vm, given):
        if isinstance(each, Instance) and isinstance(each.core, OwnCallback):
            follow_callback(vm, each, each.core.fact(), record)


def _inputs_for(vm: Runtime, x: object, feed: Feed) -> object:
    """`Input` tensors shaped like the data, for a model that declares none."""

    def like(shape: object, dtype: Maybe[str]) -> TensorValue:
        batch = (None, *shape[1:]) if isinstance(shape, tuple) and shape else UNKNOWN
        floating = isinstance(dtype, Unknown) or dtype.startswith("float")
        kind = "float32" if floating else dtype
        return TensorValue(Tensor(batch, kind, "input", span=feed.span, branch=vm.facts.branch))

    if isinstance(feed.x, Unknown) or not feed.x:
        return map_leaves(vm, x, lambda _: like(UNKNOWN, UNKNOWN))
    inputs = tuple(like(array.shape, array.dtype) for array in feed.x)
    if feed.x_keys:
        return DictValue(vm, dict(zip(feed.x_keys, inputs, strict=False)))
    return inputs[0] if len(inputs) == 1 else ListValue(vm, inputs)


def note_unknown_call(vm: Runtime, model: ModelValue, arguments: Arguments) -> Run:
    """`model(x)` while gradients are recorded, on something that is not known to be symbolic."""
    frozen = vm.service(Freezing).frozen(model.layer)
    record = Run("call", model.graph(vm), in_force(model), Feed(), frozen=frozen)
    record.span, record.loops, record.taped = vm.span, vm.loops, is_taped(vm)
    record.options = {name: written(vm, v) for name, v in arguments.keywords.items()}
    record.branch = vm.facts.branch
    vm.facts.runs.append(record)
    return record
