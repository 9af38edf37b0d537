"""KerasTuner and SciKeras, which call a function of the program's to make each model."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from kerlint.model.origin import Assumption

from ..libraries.registry import handler
from ..libraries.sklearn.searching import Wrapper
from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import AbstractSequence, Arguments, Handler, Value
from ..python.values.classes import Instance
from ..python.values.functions import Function
from ..python.values.lists import ListValue
from ..python.values.unknowns import UnknownInteger, UnknownValue
from .layers import layer_value
from .models import ModelValue
from .saving.loading import UnknownModel

_IS_SPACE = Assumption("name", "the object that gives its sizes is KerasTuner's HyperParameters")
_TUNERS = ("RandomSearch", "Hyperband", "BayesianOptimization", "GridSearch")
_PACKAGES = ("keras_tuner", "kerastuner", "keras_tuner.tuners", "kerastuner.tuners")
_WRAPPERS = [
    f"{module}.Keras{task}"
    for module in ("scikeras.wrappers", "keras.wrappers.scikit_learn")
    for task in ("Classifier", "Regressor")
]


class HyperParameters(Value):
    """A tuner first builds the model with every default, so those sizes are real ones.

    Switches, rates and names are left unknown: the model is followed whichever they are.
    """

    def __init__(self, at_defaults: bool) -> None:
        self._at_defaults = at_defaults

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("Int", "Choice", "Fixed"):
            return Handler(lambda vm, given: self._value(vm, name, given))
        return UnknownValue(harmless=True)

    def _value(self, vm: Runtime, kind: str, given: Arguments) -> object:
        if kind == "Fixed":
            return given.get(1, "value") if self._at_defaults else UnknownValue(harmless=True)
        if not self._at_defaults or given.get(None, "parent_name") is not None:
            return UnknownInteger() if kind == "Int" else UnknownValue(harmless=True)
        default = given.get(5 if kind == "Int" else 3, "default")
        if default is None:
            first = given.get(1, "min_value" if kind == "Int" else "values")
            default = first if kind == "Int" else vm.item(first, 0)
        return default if type(default) is int else UnknownValue(harmless=True)


def on_unknown_object(vm: Runtime, name: str, arguments: Arguments) -> object:
    """As in a `build_model(hp)` that is given to a tuner elsewhere."""
    named = isinstance(arguments.get(0, "name"), str) and len(arguments.values) > 1
    if not named or not vm.assume(_IS_SPACE):
        return MISSING
    return vm.call(HyperParameters(at_defaults=True).attribute(vm, name), arguments)


class _HyperModel(Value):
    """What a tuner wraps a function in."""

    def __init__(self, build: Function) -> None:
        self._build = build

    def attribute(self, vm: Runtime, name: str) -> object:
        return self._build if name == "build" else UnknownValue(harmless=True)


class Tuner(Value):
    def __init__(self, hypermodel: object, plain: bool) -> None:
        self._hypermodel = hypermodel
        self._plain = plain  # it does not change the space, or how each model is compiled

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "search":
            return Handler(self._search)
        if name == "get_best_models":
            best = AbstractSequence(UnknownModel(vm, "keras"))
            return Handler(lambda vm, arguments: ListValue(vm, best))
        if name == "get_best_hyperparameters":
            chosen = AbstractSequence(HyperParameters(at_defaults=False))
            return Handler(lambda vm, arguments: ListValue(vm, chosen))
        if name == "hypermodel" and isinstance(self._hypermodel, Function):
            return _HyperModel(self._hypermodel)
        is_own = name == "hypermodel" and isinstance(self._hypermodel, Instance)
        return self._hypermodel if is_own else UnknownValue(harmless=True)

    def _search(self, vm: Runtime, arguments: Arguments) -> None:
        hypermodel, space = self._hypermodel, HyperParameters(at_defaults=self._plain)
        own = hypermodel if isinstance(hypermodel, Instance) else None
        model = vm.invoke(own.attribute(vm, "build") if own else hypermodel, space)
        if not self._plain and (core := layer_value(model)):
            vm.heap.write(core.state, "compiled", UnknownValue())
        if own and (fit := own.method(vm, "fit")):
            vm.call(fit, arguments.after(space, model))
        else:
            vm.call(vm.attribute(model, "fit"), arguments)

    def parts(self) -> tuple[object, ...]:
        return (self._hypermodel,)


@handler(*(f"{package}.{name}" for package in _PACKAGES for name in _TUNERS))
def _tuner(vm: Runtime, given: Arguments) -> object:
    overriding = ("hyperparameters", "loss", "metrics", "optimizer")
    plain = all(given.get(None, name) is None for name in overriding)
    return Tuner(given.get(0, "hypermodel"), plain and len(given.positional) < 4)


class Estimator(Wrapper):
    """SciKeras encodes the targets, and may compile the model itself."""

    def __init__(self, settings: Arguments) -> None:
        self._settings = settings

    def attribute(self, vm: Runtime, name: str) -> object:
        if name == "set_params":
            self.taint(vm)
        return Handler(self.fit) if name == "fit" else UnknownValue(harmless=True)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.taint(vm)

    def taint(self, vm: Runtime) -> None:
        self._settings = Arguments(complete=False)

    def fit_copy(self, vm: Runtime, x: object, varied: Collection[str]) -> None:
        keywords = self._settings.keywords | dict.fromkeys(varied, UnknownValue(harmless=True))
        Estimator(replace(self._settings, keywords=keywords)).fit(vm, Arguments((x,)))

    def fit(self, vm: Runtime, arguments: Arguments) -> object:
        settings = self._settings
        build = settings.get(0, "model", settings.get(None, "build_fn"))
        if not isinstance(build, Function) or not settings.complete:
            return vm.unknown_call("a model that SciKeras makes", arguments, harmless=True)
        given = {key.removeprefix("model__"): value for key, value in settings.keywords.items()}
        given |= dict.fromkeys(("meta", "compile_kwargs", "params"), UnknownValue(harmless=True))
        model = vm.invoke(build, **{key: value for key, value in given.items() if build.takes(key)})
        if isinstance(layer_value(model), ModelValue):
            data = (arguments.get(0, "X"), UnknownValue())
            vm.call(vm.attribute(model, "fit"), Arguments(data, complete=False))
        return self

    def parts(self) -> tuple[object, ...]:
        return self._settings.values


@handler(*_WRAPPERS)
def _estimator(vm: Runtime, given: Arguments) -> object:
    return Estimator(replace(given, places={}))
