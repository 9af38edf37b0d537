"""Subclasses of `Layer`: `__init__`, `build`, `add_weight` and `call`."""

from kerlint.layers.registry import layer_specs
from kerlint.model.events.api import Package
from kerlint.model.shape import as_shape
from kerlint.model.unknown import UNKNOWN

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler
from ..python.values.classes import Instance
from ..python.values.dicts import DictValue
from ..python.values.functions import Function
from ..python.values.unknowns import UnknownValue
from .api import noted_method
from .attention import AttentionParts
from .convert import plain
from .creations import Creations, make_variable
from .inlining import apply_inlined
from .layers import (
    BuiltinLayer,
    InheritedMode,
    LayerValue,
    LayerValues,
    new_layer,
    shapes_of,
)
from .names import imported
from .session import builder_of, is_keras3
from .tensors import TensorValue

_LISTS_OF_WEIGHTS = ("trainable_variables", "trainable_weights", "weights")


class Extensible(LayerValue):
    """A layer or a model whose class the program may have extended."""

    package: Package

    def forward(self, vm: Runtime, arguments: Arguments) -> object:
        """The base class's `call`."""
        return vm.unknown_call(f"{self.layer.type}, which has no call method", arguments, True)

    def own_method(self, name: str) -> Function | None:
        method = self.instance.of.find(name) if self.instance else None
        return method if isinstance(method, Function) else None

    def overrides(self, name: str) -> bool:
        """With a method, a property or anything else."""
        if self.instance is None:
            return name in self.state
        return name in self.instance.attributes or self.instance.of.find(name) is not MISSING

    def extends_only(self, *bases: str) -> bool:
        """Its class is the program's own, on no other base than these."""
        foreign = self.instance.of.foreign_bases if self.instance else [None]
        return all(getattr(each, "name", None) in bases for each in foreign)

    def configure(self, vm: Runtime, arguments: Arguments) -> None:
        """Take `name`, `trainable` and the like from the base class's constructor."""
        config = {name: plain(vm, value) for name, value in arguments.keywords.items()}
        layer = self.layer
        layer.config = config
        if isinstance(name := config.get("name"), str):
            layer.name, layer.named = name, True
        elif name is not None or not arguments.complete:
            layer.name = UNKNOWN
        if (trainable := config.get("trainable", True)) is not True:
            layer.trainable = False if trainable is False else UNKNOWN
        if (policy := config.get("dtype")) is not None:
            layer.policy = policy if isinstance(policy, str) else UNKNOWN

    def apply(self, vm: Runtime, arguments: Arguments) -> object:
        result = apply_inlined(vm, self.layer, arguments, lambda given: self._run(vm, given))
        self.track_sublayers(vm)
        return result

    def _run(self, vm: Runtime, arguments: Arguments) -> object:
        call = self.own_method("call")
        self._build(vm, arguments, call)
        self._note_mode(vm, arguments, call)
        if call is None:
            return self.forward(vm, arguments)
        keywords = dict(arguments.keywords)
        if not call.takes("training") and not call.takes_any_keyword:
            keywords.pop("training", None)
        elif "training" not in call.parameters[: len(arguments.positional) + 1]:
            keywords.setdefault("training", InheritedMode(harmless=True))
        given = arguments.after(self.instance)
        given.keywords = keywords
        return vm.service(Creations).watch(self, call, given)

    def _note_mode(self, vm: Runtime, arguments: Arguments, call: Function | None) -> None:
        """`training` may also come by position, or from a default."""
        positions = range(1, len(arguments.positional))
        given = [arguments.positional[n] for n in positions if self.parameter_at(n) == "training"]
        default = call.defaults.get("training") if call else None
        told = any(type(each) is not InheritedMode for each in given)
        scope = builder_of(vm).scope
        if scope and scope.training is None and (told or default not in (None, False)):
            scope.training = UNKNOWN

    def parameter_at(self, position: int) -> str | None:
        call = self.own_method("call")
        if call is None:
            return super().parameter_at(position)
        return next(iter(call.parameters[position + 1 :]), None)

    def takes_only_tensors(self) -> bool:
        if self.instance is None:
            return self.layer.type in ("Sequential", "Functional")
        lenient = any(map(self.overrides, ("_allow_non_tensor_positional_args", "__call__")))
        plain = self.extends_only("keras.Model", "keras.layers.Layer")
        return plain and not lenient and self.overrides("call")

    def _build(self, vm: Runtime, arguments: Arguments, call: Function | None) -> None:
        build = self.own_method("build")
        if build is None or self.state.get("built") is True:
            return
        if self.layer.built_for is not None:  # once in each arm of a condition
            self.layer.weights_known = False
        self.asked_for(vm, "build")
        names = call.parameters[1:] if call else []
        given = dict(zip(names, arguments.positional, strict=False)) | arguments.keywords
        shapes = {f"{name}_shape": shapes_of(vm, value) for name, value in given.items()}
        wanted = build.parameters[1:]
        if len(wanted) > 1:
            chosen = Arguments((), {name: shapes[name] for name in wanted if name in shapes})
        else:
            chosen = Arguments((shapes_of(vm, next(iter(arguments.values), UNKNOWN)),))
        creations = vm.service(Creations)
        before = creations.mark()
        vm.call(build, chosen.after(self.instance))
        creations.accounted.update(made for made, _, _ in creations.since(before))

    def asked_for(self, vm: Runtime, name: str) -> None:
        if name == "build":
            vm.heap.write(self.state, "built", True)

    def constructed(self, vm: Runtime) -> None:
        self.track_sublayers(vm)

    def track_sublayers(self, vm: Runtime) -> None:
        """Keras counts the weights of every layer and variable that an attribute leads to."""
        if self.instance is None:
            return
        held, layer = self.held(vm), self.layer
        sublayers = [
            each.layer for each in held if isinstance(each, LayerValue) and each is not self
        ]
        layer.sublayers = list(dict.fromkeys([*layer.sublayers, *sublayers]))
        variables = [each for each in held if isinstance(each, TensorValue)]
        creations = vm.service(Creations)
        if creations.of_tensorflow and is_keras3(vm, self.package):
            untracked = [each for each in variables if each in creations.of_tensorflow]
            variables = [each for each in variables if each not in untracked]
            for each in () if any(map(self.overrides, _LISTS_OF_WEIGHTS)) else untracked:
                creations.note_untracked(layer, each)
        weights = [each.tensor.weight for each in variables]
        layer.weights = list(dict.fromkeys([*layer.weights, *filter(None, weights)]))

    def attribute(self, vm: Runtime, name: str) -> object:
        found = Handler(self.forward) if name == "call" else super().attribute(vm, name)
        if name == "add_weight":
            return noted_method("keras.layers.Layer.add_weight", self.package, found)
        return found

    def get_built(self, vm: Runtime) -> object:
        return self.layer.built_for is not None

    def do_get_config(self, vm: Runtime) -> object:
        """What `super().get_config()` gives. Without an override, Keras adds the arguments."""
        modern = is_keras3(vm, self.package) and self.overrides("call")
        plain = self.extends_only("keras.layers.Layer", *["keras.Model"] * modern)
        if not plain or not self.overrides("get_config"):
            return UnknownValue(harmless=True)
        keys = ("name", "trainable", "dtype")
        return DictValue(vm, {key: UnknownValue(harmless=True) for key in keys})

    def do_build(self, vm: Runtime, *shapes: object, **named: object) -> None:
        return None

    def do_add_weight(self, vm: Runtime, *positional: object, **options: object) -> object:
        # Keras 2 takes the name first, and Keras 3 the shape.
        shape = options.get(
            "shape", next((p for p in positional[:2] if not isinstance(p, str)), ())
        )
        listed = plain(vm, shape)
        size = as_shape((listed,) if isinstance(listed, int) else () if listed is None else listed)
        name = options.get("name", next(iter(positional), None))
        variable = make_variable(
            vm,
            size if vm.arguments.complete or "shape" in options else UNKNOWN,
            name if isinstance(name, str) else "variable",
            options.get("trainable", True),
            options.get("dtype"),
        )
        assert variable.tensor.weight is not None
        vm.service(LayerValues).adds_losses |= options.get("regularizer") is not None
        self.layer.weights.append(variable.tensor.weight)
        if not self.layer.branch.implies(vm.facts.branch) or vm.frame.repeats != 1:
            self.layer.weights_known = False
        return variable

    do_add_variable = do_add_weight

    def do_add_loss(self, vm: Runtime, *losses: object, **options: object) -> None:
        vm.escape(losses)
        vm.service(LayerValues).adds_losses = True

    def do_add_update(self, vm: Runtime, *updates: object, **options: object) -> None:
        vm.escape(updates)

    def do_add_metric(self, vm: Runtime, *values: object, **options: object) -> None:
        vm.escape(values)
        vm.service(LayerValues).logs_more = True


class CustomLayer(Extensible):
    """The core of a subclass of `Layer`, or of one of Keras's own layers."""

    def __init__(self, vm: Runtime, instance: Instance, base: str, package: Package) -> None:
        super().__init__(vm, builder_of(vm).composite(instance.of.name, {}, vm.span), instance)
        vm.service(Creations).note(vm, self)
        self.package = package
        self._base = base
        self._inherited: BuiltinLayer | None = None
        self._private: AttentionParts | None = None

    def initialize(self, vm: Runtime, arguments: Arguments) -> None:
        self.configure(vm, arguments)
        if self._base in layer_specs():
            self._inherited = BuiltinLayer(vm, new_layer(vm, self._base, arguments, keras1=False))
            self._inherited.do_build(vm)
            self.layer.sublayers.append(self._inherited.layer)
            if self._base == "MultiHeadAttention":
                self._private = AttentionParts(self.layer, self._inherited.layer)
        elif self._base == "Wrapper" and self.instance:
            self.instance.assign_attribute(vm, "layer", arguments.get(0, "layer"))
        elif self._base not in ("Layer", "AbstractRNNCell"):
            self.layer.weights_known = False

    def forward(self, vm: Runtime, arguments: Arguments) -> object:
        if self._inherited is None:
            return super().forward(vm, arguments)
        return self._inherited.apply(vm, arguments)

    def attribute(self, vm: Runtime, name: str) -> object:
        found = super().attribute(vm, name)
        if found is MISSING and self._inherited and name == "backend":  # of a preprocessing layer
            return imported("keras.ops", "private")
        if found is MISSING and self._private:
            found = self._private.attribute(vm, name)
        if found is MISSING and (self._inherited or self._base != "Layer"):
            return self._inherited.attribute(vm, name) if self._inherited else UnknownValue()
        return found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        super().assign_attribute(vm, name, value)
        if self._inherited and name in self._inherited.layer.config:
            self._inherited.layer.config[name] = plain(vm, value)
