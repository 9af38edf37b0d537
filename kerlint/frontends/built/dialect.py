"""What differs between Keras 2 and Keras 3. Their private attributes are read nowhere else."""

from __future__ import annotations

import inspect
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from kerlint.model.errors import KerlintError
from kerlint.model.target import Target
from kerlint.model.unknown import UNKNOWN, Maybe

_STEP_METHODS = ("train_step", "compute_loss", "compute_metrics")
OLDEST = {2: (2, 13), 3: (3, 7)}  # the releases from which on everything works


class Application(NamedTuple):
    """A node of Keras's graph: one call of a layer or an op on symbolic tensors."""

    operation: Any
    positional: Sequence[Any]
    keywords: Mapping[str, Any]
    outputs: list[Any]


class Dialect(ABC):
    major: int

    def __init__(self, keras: ModuleType) -> None:
        self.keras: Any = keras

    @property
    def target(self) -> Target:
        return Target(self.major, (self.major, int(self.version.split(".")[1])))

    @property
    def version(self) -> str:
        return str(self.keras.__version__)

    @property
    def too_old(self) -> str | None:
        """A message, if this release is."""
        oldest = OLDEST[self.major]
        if (self.target.release or oldest) >= oldest:
            return None
        name = ".".join(map(str, oldest))
        return f"Keras {self.version} is too old for kerlint to inspect; it needs {name} or newer"

    @property
    def backend(self) -> str:
        return str(self.keras.backend.backend())

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Turn the lack of a private attribute into a message."""
        try:
            yield
        except (AttributeError, ImportError) as error:
            files = {frame.filename for frame in traceback.extract_tb(error.__traceback__)[1:]}
            if files.isdisjoint(map(inspect.getfile, type(self).__mro__[:2])):
                raise
            raise KerlintError(
                self.too_old
                or f"kerlint cannot inspect the models of Keras {self.version}: {error}"
            ) from error

    def private(self, module: str) -> Any:
        return import_module(f"{self.keras.__name__}.src.{module}")

    def is_layer(self, value: object) -> bool:
        return isinstance(value, self.keras.layers.Layer)

    def is_model(self, value: object) -> bool:
        return isinstance(value, self.keras.Model)

    def is_sequential(self, value: object) -> bool:
        return isinstance(value, self.keras.Sequential)

    def sublayers(self, layer: Any) -> list[Any]:
        skipped = (self.keras.layers.InputLayer, self.keras.metrics.Metric)
        direct = layer._flatten_layers(include_self=False, recursive=False)
        return [each for each in direct if not isinstance(each, skipped)]

    def family(self, layer: Any) -> list[Any]:
        return list(layer._flatten_layers())

    def producer(self, tensor: Any) -> tuple[Any, int] | None:
        """The node that made a symbolic tensor and the tensor's index there; None for an input."""
        operation, node, index = getattr(tensor, "_keras_history", (None, 0, 0))
        if operation is None or isinstance(operation, self.keras.layers.InputLayer):
            return None
        return operation._inbound_nodes[node], index

    def maker(self, tensor: Any) -> Any:
        """The layer or op that made a symbolic tensor, if any did."""
        return getattr(tensor, "_keras_history", (None,))[0]

    def nodes_after(self, tensor: Any) -> list[Any]:
        """The nodes that take any output of what made this tensor."""
        maker = self.maker(tensor)
        return [] if maker is None else list(maker._outbound_nodes)

    def compile_settings(self, model: Any) -> dict[str, Any] | None:
        if getattr(model, "optimizer", None) is None and getattr(model, "loss", None) is None:
            return None
        if self.major == 2 and not model._is_compiled:  # a SavedModel brings its optimizer along
            return None
        return {**model._compile_config.config, "optimizer": model.optimizer}

    def has_own_step(self, model: Any, inside_fit: bool) -> bool:
        """Inside Keras's `fit`, one of the model's own has already done its work on the data."""
        own = [cls for cls in type(model).__mro__ if not is_keras_class(cls)]
        methods = _STEP_METHODS if inside_fit else (*_STEP_METHODS, "fit")
        return any(name in vars(holder) for holder in (model, *own) for name in methods)

    def optimizers(self, model: Any) -> list[Any]:
        """All that a model holds: a GAN has two, and one that scales the loss holds another."""
        kinds = tuple(cls for cls, _ in self.update_methods)
        holders = self.family(model)
        found: dict[int, Any] = {}
        for holder in holders:
            held = [each for each in vars(holder).values() if isinstance(each, kinds)]
            holders += [each for each in held if id(each) not in found]
            found |= {id(each): each for each in held}
        return list(found.values())

    def variables(self, model: Any, optimizers: list[Any]) -> list[Any]:
        """All that a step can change."""
        found = [each for layer in self.family(model) for each, _ in self.own_variables(layer)]
        for holder in (*model.metrics, *optimizers):
            found += holder.variables() if callable(holder.variables) else holder.variables
        return found

    def name_of(self, variable: Any) -> str:
        return str(variable.name).rpartition("/")[2].partition(":")[0]

    def native(self, variable: Any) -> Any:
        """The backend's own object."""
        return getattr(variable, "_value", variable)

    def replicas(self, model: Any) -> Maybe[int]:
        """How many devices share each batch."""
        distribution = getattr(self.keras, "distribution", None)
        if chosen := distribution and distribution.distribution():
            data_parallel = isinstance(chosen, self.keras.distribution.DataParallel)
            return int(chosen.device_mesh.devices.size) if data_parallel else UNKNOWN
        strategy = getattr(model, "distribute_strategy", None)
        return int(strategy.num_replicas_in_sync) if strategy else 1

    def is_making_inner_model(self) -> bool:
        """Whether the model that is being made is one that Keras keeps inside another."""
        return False

    @property
    @abstractmethod
    def node_class(self) -> type: ...

    @property
    @abstractmethod
    def update_methods(self) -> list[tuple[Any, str]]:
        """The classes of optimizers, each with the method through which its updates go."""

    @abstractmethod
    def is_symbolic(self, value: object) -> bool: ...

    @abstractmethod
    def is_variable(self, value: object) -> bool: ...

    @abstractmethod
    def is_unfilled(self, variable: Any) -> bool:
        """See `withhold_weights`."""

    @abstractmethod
    def symbolic(self, shape: tuple[int | None, ...], dtype: str) -> Any: ...

    @abstractmethod
    def application(self, node: Any) -> Application: ...

    @abstractmethod
    def op(self, operation: Any) -> tuple[str, dict[str, Any]] | None:
        """The path and the settings of an op; None for a layer."""

    @abstractmethod
    def ends(self, model: Any) -> tuple[Any, Any] | None:
        """The inputs and outputs, nested as the user gave them, of a model that has a graph."""

    @abstractmethod
    def built_shapes(self, model: Any) -> Any:
        """The shapes of the first argument that a subclassed model was built for, or None."""

    @abstractmethod
    def own_variables(self, layer: Any) -> list[tuple[Any, bool]]:
        """Each with whether it would be trained if the layer were not frozen."""

    @abstractmethod
    def global_state(self) -> list[object]:
        """The containers that hold the counters of names, and the like."""

    @abstractmethod
    def sandbox(self) -> AbstractContextManager[None]:
        """A scope in which no variable changes or is filled, and TensorFlow's ops are symbolic."""

    @abstractmethod
    def withhold_weights(self, is_spared: Callable[[int], bool]) -> None:
        """From now on, leave a new weight unfilled if `is_spared` says so of its element count."""


def is_keras_class(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("keras", "tf_keras", "tensorflow", "builtins")


def dialect_for(keras: ModuleType) -> Dialect:
    if str(keras.__version__).startswith(("1.", "2.")):
        from kerlint.frontends.built.keras2 import Keras2

        return Keras2(keras)
    from kerlint.frontends.built.keras3 import Keras3

    return Keras3(keras)


def dialect_of(model: object) -> Dialect:
    for cls in type(model).__mro__:
        package = cls.__module__.partition(".")[0]
        if cls.__name__ == "Model" and package in ("keras", "tf_keras"):
            return dialect_for(import_module(package))
    raise KerlintError(f"expected a Keras model, not {type(model).__name__}")
