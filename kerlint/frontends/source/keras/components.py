"""Losses, metrics, optimizers, callbacks and initializers."""

from dataclasses import replace

from kerlint.model.component import Component
from kerlint.model.events.api import Package
from kerlint.model.events.structure import CallbackMade
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler
from ..python.values.classes import Instance
from ..python.values.unknowns import UnknownValue
from .api import noted_method
from .convert import FactValue, KerasBase, written
from .gradients import optimizers
from .gradients.tapes import is_recording
from .layers import LayerValues, in_layer
from .losses import loss_by_hand, loss_of
from .rates import RATES, note_rate
from .session import builder_of

# The leading parameters that programs give by position, by class or else by module.
_POSITIONAL = {
    "EarlyStopping": "monitor min_delta patience verbose mode",
    "ModelCheckpoint": "filepath monitor verbose save_best_only save_weights_only mode",
    "ReduceLROnPlateau": "monitor factor patience verbose mode",
    "TensorBoard": "log_dir",
    "LearningRateScheduler": "schedule verbose",
    "losses.BinaryCrossentropy": "from_logits",
    "losses.CategoricalCrossentropy": "from_logits",
    "losses.SparseCategoricalCrossentropy": "from_logits",
    "AUC": "num_thresholds curve",
    "Precision": "thresholds",
    "Recall": "thresholds",
    "metrics.Accuracy": "name",
    "metrics.BinaryAccuracy": "name",
    "metrics.CategoricalAccuracy": "name",
    "metrics.SparseCategoricalAccuracy": "name",
    "Constant": "value",
    "SGD": "learning_rate momentum",
    "RMSprop": "learning_rate rho",
    "Adam": "learning_rate beta_1 beta_2",
    "optimizers": "learning_rate",
}


@dataclass(eq=False)
class ComponentValue(FactValue):
    component: Component
    section: str  # "losses", "callbacks"...
    package: Package
    made: CallbackMade | None = None

    def fact(self) -> Component:
        return self.component

    def attribute(self, vm: Runtime, name: str) -> object:
        self.escape(vm)
        if self.section == "optimizers" and name in optimizers.METHODS:
            return Handler(
                lambda vm, given: optimizers.call_method(vm, self.component, name, given)
            )
        if self.section == "metrics" and name == "update_state" and is_recording(vm):
            return Handler(lambda vm, given: UnknownValue(harmless=True))  # it has no gradient
        if name in RATES:
            self.use_rate(vm, name)
        if self.section == "metrics" and name == "reset_states":
            return noted_method(f"keras.metrics.Metric.{name}", self.package)
        return MISSING if self.section == "callbacks" else UnknownValue(harmless=True)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.component.config = {**self.component.config, name: UNKNOWN}
        if name in RATES:
            self.use_rate(vm, name)

    def use_rate(self, vm: Runtime, name: str) -> None:
        """Whoever reaches for the learning rate may set it."""
        if self.section == "optimizers" and self.component.form != "custom":
            note_rate(vm, name, self.package)
        config = self.component.config
        self.component.config = {key: UNKNOWN if key in RATES else config[key] for key in config}

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        if self.section == "metrics" and is_recording(vm):  # its result has no gradient
            for tensor in () if vm.site.is_statement else vm.tensors_under(arguments.values):
                builder_of(vm).sink("a metric", tensor, vm.span)
            return UnknownValue(harmless=True)
        if self.section == "losses":
            loss_by_hand(vm, self.component, arguments)
            if (loss := loss_of(vm, arguments)) is not None:
                return loss
        return vm.unknown_call(f"{self.component.name}, called by hand", arguments, harmless=True)

    def is_a(self, name: str) -> Maybe[bool]:
        return UNKNOWN if name.startswith(f"keras.{self.section}") else False

    def escape(self, vm: Runtime) -> None:
        if self.made:
            self.made.escaped = True

    def taint(self, vm: Runtime) -> None:
        if self.section == "optimizers":  # whoever has it may build it
            optimizers.note_update(vm, self.component, ())

    offered = escape  # of a menu to choose from, nothing is forgotten


class OwnCallback(FactValue, KerasBase):
    """The core of a subclass of a callback."""

    def __init__(self, vm: Runtime, instance: Instance) -> None:
        self._made = CallbackMade(Component(instance.of.name, "custom", span=vm.span))
        vm.emit(self._made)

    def fact(self) -> Component:
        return self._made.callback

    def asked_for(self, vm: Runtime, name: str) -> None:
        if vm.frame.function is None or vm.frame.function.name != "__init__":
            self.escape(vm)  # the program uses it by hand

    def escape(self, vm: Runtime) -> None:
        self._made.escaped = True


def make_component(
    vm: Runtime, name: str, package: Package, arguments: Arguments
) -> ComponentValue:
    _, section, *_, last = name.split(".")
    keys = (f"{section}.{last}", last, section)
    names = next((_POSITIONAL[key] for key in keys if key in _POSITIONAL), "").split()
    given = dict(zip(names, arguments.positional, strict=False)) | arguments.keywords
    config = {key: written(vm, value) for key, value in given.items()}
    known = arguments.complete and len(arguments.positional) <= len(names)
    vm.escape(arguments.values)
    value = ComponentValue(Component(last, "object", config, vm.span, known), section, package)
    if section == "metrics" and in_layer(vm):
        vm.service(LayerValues).logs_more = True  # Keras logs the metrics that a layer holds
    if section == "callbacks":
        value.made = CallbackMade(value.component)
        vm.emit(value.made)
    return value


def components(vm: Runtime, value: object, span: Span) -> object:
    """What `compile` was given, in its own nesting, with each name made a component."""

    def convert(item: object) -> object:
        if isinstance(item, (list, tuple)):
            return [convert(each) for each in item]
        if isinstance(item, dict):
            return {key: convert(each) for key, each in item.items()}
        if isinstance(item, str):
            return Component(item, "string", span=span)
        if isinstance(item, Component):
            return item if item.form == "object" else replace(item, span=span)
        return None if item is None else UNKNOWN

    return convert(written(vm, value))
