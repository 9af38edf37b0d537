"""One name for each thing in a library, however the program reached it."""

from functools import lru_cache

from kerlint.model.events.api import Package
from kerlint.model.records import dataclass

_KERAS_ROOTS: dict[str, Package] = {
    "tensorflow.keras": "tf.keras",
    "tensorflow.compat.v1.keras": "tf_keras",
    "tensorflow.compat.v2.keras": "tf.keras",
    "tensorflow.python.keras": "private",
    "tensorflow.contrib.keras.python.keras": "private",
    "tensorflow.contrib.keras": "private",
    "tensorflow_core.python.keras": "private",
    "keras._tf_keras.keras": "private",
    "keras.api._v2.keras": "private",
    "keras.api": "private",
    "keras.src": "private",
    "keras_core": "private",
    "tf_keras.src": "private",
    "tf_keras": "tf_keras",
    "keras": "keras",
}
_TENSORFLOW_ALIASES = ("losses", "metrics", "optimizers", "initializers")  # tf.losses and so on
_FLAT_SECTIONS = frozenset({
    "layers", "optimizers", "losses", "metrics", "callbacks", "initializers", "regularizers",
    "constraints", "activations", "mixed_precision", "backend", "models", "saving", "config",
})  # fmt: skip
_OLD_SECTIONS = {
    "objectives": "losses",
    "initializations": "initializers",
    "optimizer_v2": "optimizers",
    "optimizer_v1": "optimizers",
    "preprocessing": "utils",
    "engine": "layers",
}
_BY_LAST_NAME = {
    "Model": "keras.Model",
    "Functional": "keras.Model",
    "Sequential": "keras.Sequential",
    "Input": "keras.Input",
    "Layer": "keras.layers.Layer",
    "InputSpec": "keras.layers.InputSpec",
    "load_model": "keras.models.load_model",
    "clear_session": "keras.backend.clear_session",
    "register_keras_serializable": "keras.saving.register_keras_serializable",
    "get_custom_objects": "keras.saving.get_custom_objects",
    "ImageDataGenerator": "keras.preprocessing.image.ImageDataGenerator",
    "Tokenizer": "keras.preprocessing.text.Tokenizer",
    "TimeseriesGenerator": "keras.preprocessing.sequence.TimeseriesGenerator",
}


@dataclass(frozen=True)
class Name:
    canonical: str
    path: str  # for Keras: as written, but under "keras"
    package: Package | None  # None outside Keras


@lru_cache(maxsize=4096)
def resolve(dotted: str) -> Name:
    for root, package in _KERAS_ROOTS.items():
        if dotted == root or dotted.startswith(root + "."):
            path = "keras" + dotted[len(root) :]
            return Name(_keras_name(path), path, package)
    root, *rest = dotted.split(".")
    if root == "keras_preprocessing":
        return Name(_keras_name(".".join(["keras.preprocessing", *rest])), dotted, None)
    if root == "tensorflow" and len(rest) > 1 and rest[0] in _TENSORFLOW_ALIASES:
        if rest[1][0].isupper() or rest[0] == "optimizers":
            return resolve(".".join(["tensorflow.keras", *rest]))
    elif root == "tensorflow" and rest[:1] == ["compat"] and rest[1:2] in (["v1"], ["v2"]):
        return Name(".".join([root, *rest[2:]]), dotted, None)
    return Name(dotted, dotted, None)


def _keras_name(path: str) -> str:
    parts = [part for part in path.split(".")[1:] if part != "legacy"]
    if not parts:
        return path
    section, last = _OLD_SECTIONS.get(parts[0], parts[0]), parts[-1]
    if last in _BY_LAST_NAME:
        return _BY_LAST_NAME[last]
    if len(parts) == 1 or any(part[:1].isupper() for part in parts[:-1]):  # or a class's member
        return path
    if "schedules" in parts or "learning_rate_schedule" in parts:
        return f"keras.optimizers.schedules.{last}"
    if section in _FLAT_SECTIONS or section == "utils":
        return f"keras.{section}.{last}"
    if section == "applications" and last[:1].isupper():
        return f"keras.applications.{last}"
    return path
