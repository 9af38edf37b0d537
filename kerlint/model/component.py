"""Losses, metrics, optimizers, callbacks and initializers, however they were spelt."""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from kerlint.model.records import dataclass
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN

# Keyed by the name in lower case and without underscores.
_ALIASES = {
    "mse": "mean_squared_error",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "msle": "mean_squared_logarithmic_error",
    "kld": "kl_divergence",
    "kullbackleiblerdivergence": "kl_divergence",
    "bce": "binary_crossentropy",
    "cce": "categorical_crossentropy",
    "logcosh": "log_cosh",
    "huberloss": "huber",
    "acc": "accuracy",
    "rmsprop": "rmsprop",
    "adamw": "adamw",
}
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


@dataclass(eq=False)
class Component:
    name: str  # as written: "mse", "Adam", or the name of the user's own function or class
    # A "class" was not instantiated. Nothing is known of what a "custom" one does.
    form: Literal["string", "function", "class", "object", "custom"] = "string"
    config: Mapping[str, object] = field(default_factory=dict)  # the arguments given, by name
    span: Span = NOWHERE
    config_known: bool = True  # False after `**options` that could not be read

    @property
    def kind(self) -> str:
        """One name for all spellings: "mse" and `MeanSquaredError()` are "mean_squared_error"."""
        if self.form == "custom":
            return "custom"
        return _ALIASES.get(self.name.lower().replace("_", "")) or snake_case(self.name)

    def option(self, name: str, default: object = None) -> object:
        """An argument's value: `default` only if it surely was not given."""
        return self.config.get(name, default if self.config_known else UNKNOWN)
