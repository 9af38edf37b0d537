"""The names that are modelled. Each module registers its own when one of them is first used."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, TypeVar

from ..python.heap import MISSING
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Handler, Native

if TYPE_CHECKING:
    from ..python.values.classes import Core, Instance

F = TypeVar("F", bound=Callable[..., object])
H = TypeVar("H", bound=Callable[["Runtime", Arguments], object])
C = TypeVar("C", bound=Callable[["Runtime", "Instance"], "Core"])

# How names start, and the modules or packages that model them.
HOMES = {
    "": "libraries.builtins libraries.standard",
    "builtins.open io. codecs. gzip. os. pathlib. glob. tensorflow.io.": "libraries.files.paths",
    "json. yaml. toml configparser.": "libraries.files.configs",
    "csv.": "libraries.files.records",
    "omegaconf. hydra.": "libraries.files.hydra",
    "argparse.": "libraries.argparse",
    "numpy. random.": "libraries.numpy",
    "pandas.": "libraries.pandas",
    "sklearn. imblearn. tensorflow.math.confusion_matrix": "libraries.sklearn",
    "tensorflow.data. tensorflow.TensorSpec tensorflow_datasets.": "libraries.tfdata",
    "tensorflow. keras.ops. keras.random.": "keras.data.tensors",
    "cv2. tensorflow.image. tensorflow.io. keras.applications. keras.utils.": "keras.data.images",
    "keras.utils.timeseries_dataset keras.utils.split_dataset": "libraries.tfdata",
    "tensorflow.distribute. keras.distribution.": "keras.distribution",
    "keras_tuner. kerastuner. scikeras. keras.wrappers.": "keras.tuning",
    "keras.datasets.": "keras.data.bundled",
    "keras.utils. keras.preprocessing.": "keras.data.encoding keras.data.loaders",
}

_MODELS: dict[str, Native | Handler] = {}
_CONSTANTS: dict[str, object] = {}
_CORES: dict[str, Callable[[Runtime, Instance], Core]] = {}


def function(*names: str) -> Callable[[F], F]:
    """Model the named functions or classes as `model(vm, ...)`; see `Native`."""

    def register(model: F) -> F:
        _MODELS.update(dict.fromkeys(names, Native(model)))
        return model

    return register


def handler(*names: str) -> Callable[[H], H]:
    """Model the named functions as `model(vm, arguments)`."""

    def register(model: H) -> H:
        _MODELS.update(dict.fromkeys(names, Handler(model)))
        return model

    return register


def register(model: Native | Handler, *names: str) -> None:
    _MODELS.update(dict.fromkeys(names, model))


def base_class(*names: str) -> Callable[[C], C]:
    """Give objects of the program's subclasses of the named classes a `core(vm, instance)`."""

    def register(core: C) -> C:
        _CORES.update(dict.fromkeys(names, core))
        return core

    return register


def constant(name: str, value: object) -> None:
    _CONSTANTS[name] = value


def model_of(name: str) -> Native | Handler | None:
    _load_for(name)
    return _MODELS.get(name)


def constant_of(name: str) -> object:
    _load_for(name)
    return _CONSTANTS.get(name, MISSING)


def core_of(name: str) -> Callable[[Runtime, Instance], Core] | None:
    _load_for(name)
    return _CORES.get(name)


@lru_cache(maxsize=4096)
def _load_for(name: str) -> None:
    for starts, homes in HOMES.items():
        for home in homes.split() if matches(name, starts) else ():
            load(home)


def matches(name: str, starts: str) -> bool:
    return name.startswith(tuple(starts.split()) or "")


@cache
def load(home: str) -> None:
    """A module, or each module of a package."""
    module = import_module(f"kerlint.frontends.source.{home}")
    for inner in iter_modules(getattr(module, "__path__", ()), f"{module.__name__}."):
        import_module(inner.name)
