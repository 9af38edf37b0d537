"""What all layers have in common, and Keras's own."""

from dataclasses import replace

from kerlint.layers.registry import layer_specs, spec_of
from kerlint.layers.signature import parameters
from kerlint.layers.spec import Spec, compute_dtype
from kerlint.model.events.members import SettingByPosition, ShapeRead
from kerlint.model.events.results import StatesUnpacked
from kerlint.model.events.structure import Misplaced
from kerlint.model.nodes import Call, Layer, Tensor
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ..libraries.arrays.describing import array_of
from ..libraries.external import External
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler, Value
from ..python.values.classes import Class, Instance
from ..python.values.constants import is_constant, is_scalar
from ..python.values.lists import ListValue
from ..python.values.merging import reachable
from ..python.values.unknowns import UnknownValue
from .api import note_call
from .convert import FactValue, KerasBase, operand, plain
from .data.results import result_of
from .eager import note_results
from .freezing import Freezing
from .gradients.tapes import is_recording
from .gradients.variables import Variables, trainable_layers
from .session import Session, builder_of, target_of
from .tensors import TensorValue, as_tensor, leaves, map_leaves, outputs_of, package_of, shape_value


class LayerValues:
    """The value that stands for each layer of a run."""

    def __init__(self, vm: Runtime) -> None:
        self.values: dict[Layer, LayerValue] = {}
        self.made: list[LayerValue] = []
        self.logs_more = False  # some layer calls `add_metric`
        self.adds_losses = False  # or `add_loss`


class InheritedMode(UnknownValue):
    """The `training` that Keras gives a `call` when its caller passes none."""

    __slots__ = ()


class LayerValue(FactValue, KerasBase):
    """A layer or a model. As a `Core` it is the Keras half of an object of a subclass."""

    def __init__(self, vm: Runtime, layer: Layer, instance: Instance | None = None) -> None:
        self.layer = layer
        self.instance = instance
        self.state = vm.heap.store()
        registry = vm.service(LayerValues)
        registry.values[layer] = self
        registry.made.append(self)
        if vm.loops:
            always = tuple(loop for loop in vm.loops if loop.branch is vm.facts.branch)
            vm.service(Session).loops_around[layer] = always

    @property
    def public(self) -> Value:
        """What the program holds."""
        return self.instance or self

    @property
    def first_use(self) -> tuple[object, object] | None:
        """Its input and its output."""
        use = self.state.get("<first use>")
        return use if use is None or isinstance(use, tuple) else (use, use)

    def note_use(self, vm: Runtime, given: object, result: object) -> None:
        if "<first use>" not in self.state:
            vm.heap.write(self.state, "<first use>", (given, result))

    def fact(self) -> Layer:
        return self.layer

    def held(self, vm: Runtime) -> list[object]:
        return (
            list(reachable(vm, tuple(self.instance.attributes.values()))) if self.instance else []
        )

    def declared_inputs(self, vm: Runtime) -> list[tuple[Maybe[Shape], Maybe[str]]]:
        """The shapes and dtypes that a Sequential takes from it as its first layer."""
        shape = (spec_of(self.layer) or Spec()).declared_input(self.layer.config)
        dtype = self.layer.config.get("dtype") if self.layer.type == "InputLayer" else None
        return [] if shape is None else [(shape, dtype if isinstance(dtype, str) else "float32")]

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        """Call it on tensors."""
        raise NotImplementedError

    def call(self, vm: Runtime, arguments: Arguments) -> object:
        given = leaves(vm, arguments.positional[:1])
        for each in given:
            if type(each) is not TensorValue:
                note_misplaced(vm, each, self.layer.type, expects="tensor")
        if len(arguments.positional) > 1:
            self.note_positional(vm, arguments)
        if type(arguments.keywords.get("training")) is InheritedMode:  # as if it were not passed
            keywords = {key: v for key, v in arguments.keywords.items() if key != "training"}
            arguments = replace(arguments, keywords=keywords)
        result = self.apply(vm, arguments)
        if arguments.positional:
            self.note_use(vm, arguments.positional[0], result)
        if is_recording(vm) and not package_of(given) and self.joins_tape(vm, arguments):
            note_results(vm, result, None)
            return result
        if not is_concrete(vm, given):
            return result
        return map_leaves(vm, result, lambda each: _concrete(vm, each, given))

    def joins_tape(self, vm: Runtime, arguments: Arguments) -> bool:
        """A step that only prepares data has no part in the gradient."""
        weighted = any(each.weights or not each.weights_known for each in self.layer.family())
        return weighted or bool(vm.tensors_under(arguments.values))

    def takes_only_tensors(self) -> bool:
        """By position, in Keras 3."""
        return self.layer.type == "BatchNormalization" or "Dropout" in self.layer.type

    def note_positional(self, vm: Runtime, arguments: Arguments) -> None:
        for position, value in enumerate(arguments.positional):
            plain = type(value) in (bool, int, float, InheritedMode)
            if position and plain and self.takes_only_tensors():
                name, package = self.parameter_at(position), getattr(self, "package", None)
                span = vm.site.argument_span(position)
                places = range(position + 1, len(arguments.positional))
                later = tuple((self.parameter_at(at), vm.site.argument_span(at)) for at in places)
                vm.emit(SettingByPosition(self.layer, name, package, span, later))
                return

    def parameter_at(self, position: int) -> str | None:
        return "training" if position == 1 else None

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in self.state:
            return self.state[name]
        if name == "losses":  # they may depend on any weight
            vm.unfollowed += 1
        if name == "__call__":
            return Handler(self.call)
        if name in _RESETTING:  # as loops do to start afresh
            note_call(
                vm,
                "keras.Model.set_weights",
                "keras.Model.set_weights",
                "bare",
                Arguments(complete=False),
            )
        found = super().attribute(vm, name)
        if found is MISSING and name.startswith(_READ_ONLY):
            vm.service(Session).loose_weights |= name in ("weights", "non_trainable_weights")
            return UnknownValue(harmless=True)
        return found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        if name == "trainable":
            vm.service(Freezing).set(self.layer, vm.truth(value))
        elif name in ("name", "_name"):
            sure = self.layer.branch.implies(vm.facts.branch)
            self.layer.name = value if isinstance(value, str) and sure else UNKNOWN
        elif self.instance is None:
            vm.heap.write(self.state, name, value)
            if name in self.layer.config:  # as in `model.layers[-1].activation = ...`
                self.reconfigured(vm, name)

    def reconfigured(self, vm: Runtime, name: str) -> None:
        self.layer.config[name] = UNKNOWN
        for call in vm.facts.calls if name == "activation" else ():
            if call.layer is self.layer:
                call.activation = UNKNOWN

    def owns(self, name: str) -> bool:
        return name in ("trainable", "name")

    def is_a(self, name: str) -> Maybe[bool]:
        if not name.startswith("keras."):
            return UNKNOWN if name.endswith(("Module", "Callable")) else False
        spec = layer_specs().get(name.rpartition(".")[2])
        if name == "keras.layers.Layer" or (spec and spec.type == self.layer.type):
            return True
        return UNKNOWN if self.instance or name.endswith(("RNN", "Wrapper")) else False

    def binary(self, vm: Runtime, operator: str, other: object, reflected: bool) -> object:
        if operator in ("==", "!=") and not isinstance(other, Unknown):
            return (self is other) == (operator == "==")
        return NotImplemented

    def escape(self, vm: Runtime) -> None:
        """Its `output` may be read, unless that was made in the `call` of another."""
        for tensor in vm.tensors_under(self.first_use[1]) if self.first_use else ():
            scope = tensor.producer.scope if tensor.producer else None
            tensor.escaped |= scope is None or scope.chain()[0].layer is self.layer

    def taint(self, vm: Runtime) -> None:
        if self.layer.sublayers:
            vm.service(Freezing).set(self.layer, UNKNOWN)

    def get_name(self, vm: Runtime) -> object:
        return self.layer.name

    get__name = get_name

    def get_trainable(self, vm: Runtime) -> object:
        return vm.service(Freezing).is_trainable(self.layer)

    def get_trainable_weights(self, vm: Runtime) -> object:
        layers = trainable_layers(vm, self.layer) if builder_of(vm).scope is None else ()
        vm.service(Session).loose_weights |= not layers
        return Variables(layers) if layers else UnknownValue(harmless=True)

    get_trainable_variables = get_trainable_weights

    def get_compute_dtype(self, vm: Runtime) -> object:
        return compute_dtype(self.layer)

    def get_dtype_policy(self, vm: Runtime) -> object:
        return self.layer.policy

    def get_dtype(self, vm: Runtime) -> object:
        policy = self.layer.policy
        return "float32" if isinstance(policy, str) and policy.startswith("mixed") else policy

    get_variable_dtype = get_dtype

    def get_input(self, vm: Runtime) -> object:
        return self.first_use[0] if self.first_use else vm.unknown("the input of an uncalled layer")

    def get_output(self, vm: Runtime) -> object:
        return (
            self.first_use[1] if self.first_use else vm.unknown("the output of an uncalled layer")
        )

    def get_input_shape(self, vm: Runtime) -> object:
        return shapes_of(vm, self.get_input(vm))

    def get_output_shape(self, vm: Runtime) -> object:
        return shapes_of(vm, self.get_output(vm))

    def do_count_params(self, vm: Runtime) -> object:
        return UnknownValue(harmless=True)

    def do_build(self, vm: Runtime, *shapes: object, **named: object) -> None:
        """Its weights are worked out at its first call; without one they are not known."""
        self.layer.weights_known = self.layer.built_for is not None and self.layer.weights_known


_RESETTING = ("set_weights", "kernel_initializer", "weights", "variables", "trainable_weights")
_READ_ONLY = ("get_", "set_", "compute_", "reset_", "trainable_", "non_trainable_", "weights")


class BuiltinLayer(LayerValue):
    """A layer that has a spec."""

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        layer, spec = self.layer, spec_of(self.layer)
        names = list(parameters(spec.call_signature)) if spec else ["inputs"]
        given = dict(zip(names, arguments.positional, strict=False)) | arguments.keywords
        # Where a tensor is required, an unknown value is taken for one.
        required = names[: 2 if names[:2] == ["query", "value"] else 1]
        for name in required:
            given[name] = as_inputs(vm, given[name] if name in given else UnknownValue())
        if layer.built_for is None:
            layer.weights_known = True
        vm.spend(5)
        converted = {name: operand(vm, value) for name, value in given.items()}
        if not arguments.complete:
            converted = dict.fromkeys(names, UNKNOWN) | converted
        call = builder_of(vm).apply(layer, (), converted, vm.span)
        result = outputs_of(vm, call, package_of(leaves(vm, tuple(given.values()))))
        if call.role == "recurrent" and "initial_state" in names:
            _note_unpacking(vm, call, result)
        if "states" in names and isinstance(result, ListValue):  # a cell: its output, its states
            return vm.item(result, 0), vm.item(result, slice(1, None))
        return result

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("input_shape", "output_shape") and name not in self.state:
            if vm.site.is_call:
                return UnknownValue(harmless=True)  # what `hasattr` finds depends on the release
            self._note_shape_read(vm, name)
        found = super().attribute(vm, name)
        if found is not MISSING:
            return found
        if name == "call":
            return Handler(self.apply)
        for weight in self.layer.weights:
            if weight.name == name:
                return TensorValue(Tensor(weight.shape, weight.dtype, "weight", weight=weight))
        setting = self.layer.config.get(name.removeprefix("_"), MISSING)
        if isinstance(setting, Layer):
            return value_of(vm, setting)
        is_plain = name != "activation" and setting is not None and is_constant(setting)
        return setting if is_plain else UnknownValue(harmless=True)

    def _note_shape_read(self, vm: Runtime, name: str) -> None:
        if self.first_use:
            tensors = self.first_use[name == "output_shape"]
            listed = type(tensors) is not TensorValue or self.layer.type == "InputLayer"
            vm.emit(ShapeRead(name, self.layer, vm.span, listed))


def _note_unpacking(vm: Runtime, call: Call, result: object) -> None:
    """One tensor can be unpacked along its batch, if that has a size."""
    count, shape = vm.site.unpacked_into, call.output.shape
    sure = not call.failed and not call.gap and isinstance(shape, tuple) and shape[0] is None
    if count and sure and count != len(call.outputs) and package_of(leaves(vm, result)):
        vm.emit(StatesUnpacked(call, count))


def value_of(vm: Runtime, layer: Layer) -> Value:
    return (vm.service(LayerValues).values.get(layer) or BuiltinLayer(vm, layer)).public


def in_layer(vm: Runtime) -> bool:
    """A method of one of the program's layers or models is running."""
    return isinstance(getattr(vm.frame.receiver, "core", None), LayerValue)


def layer_value(value: object) -> LayerValue | None:
    core = value.core if isinstance(value, Instance) else value
    return core if isinstance(core, LayerValue) else None


def new_layer(vm: Runtime, type_name: str, arguments: Arguments, keras1: Maybe[bool]) -> Layer:
    positional = [plain(vm, each) for each in arguments.positional]
    keywords = {name: plain(vm, each) for name, each in arguments.keywords.items()}
    config = layer_specs()[type_name].configure(positional, keywords, arguments.complete, keras1)
    if (
        target_of(vm).major == 2
        and type_name.endswith("1D")
        and config.get("data_format", "") is None
    ):
        config["data_format"] = "channels_last"  # there, the global setting is for images only
    return builder_of(vm).layer(type_name, config, vm.span)


def as_inputs(vm: Runtime, value: object) -> object:
    """Nested values, with arrays and unknown values made tensors."""
    if type(value) is TensorValue:
        return value

    def convert(leaf: object) -> object:
        if isinstance(leaf, TensorValue) or is_scalar(leaf):
            return leaf
        return TensorValue(as_tensor(vm, leaf))

    return map_leaves(vm, value, convert)


def shapes_of(vm: Runtime, value: object) -> object:
    def shape(leaf: object) -> object:
        return shape_value(leaf.tensor.shape if isinstance(leaf, TensorValue) else UNKNOWN)

    return map_leaves(vm, value, shape)


def is_concrete(vm: Runtime, given: list[object]) -> bool:
    """The call is on data, not a part of a model."""
    if builder_of(vm).scope is not None or any(isinstance(each, TensorValue) for each in given):
        return False
    return any(array_of(each) is not None for each in given)


def _concrete(vm: Runtime, value: object, given: list[object]) -> object:
    return result_of(vm, value.tensor, given, None) if isinstance(value, TensorValue) else value


def note_misplaced(vm: Runtime, value: object, given_to: str, expects: str) -> None:
    """`expects` is "tensor" or "layer"."""
    core = layer_value(value)
    if core is not None and expects == "tensor":
        vm.emit(Misplaced("layer", core.layer.type, core.layer.span, given_to, vm.span))
    elif isinstance(value, External) and value.name.removeprefix("keras.layers.") in layer_specs():
        vm.emit(Misplaced("class", value.name.rpartition(".")[2], vm.span, given_to, vm.span))
    elif isinstance(value, Class) and any(
        isinstance(base, External) and base.name == "keras.layers.Layer" for base in value.order
    ):
        vm.emit(Misplaced("class", value.name, vm.span, given_to, vm.span))
