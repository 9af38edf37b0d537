"""The arguments of each call of Keras, set against what that Keras takes."""

from dataclasses import dataclass
from functools import cached_property

from kerlint.model.events.api import ApiCall, Registration
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.rules.api import tables
from kerlint.rules.api.successors import RENAMED
from kerlint.rules.context import Context

_MODELS = ("keras.Model", "keras.models.Model")
# Keras 1 ordered the later positional arguments differently, and Keras 2.0 still took that.
_STABLE_POSITIONS = 2
_KERAS_0_KEYWORDS = ("show_accuracy", "class_mode")
# The minor release from which the rewritten optimizers are the default.
_NEW_OPTIMIZERS = {"tf.keras": 11, "tf_keras": 11, "keras": 13, "bare": 13}


@dataclass(frozen=True)
class Argument:
    name: str
    value: object
    span: Span


@dataclass(frozen=True)
class CheckedCall:
    call: ApiCall
    keras: Target

    @cached_property
    def signature(self) -> tables.Signature | None:
        return tables.signature3(self.call.name)

    @property
    def family(self) -> str:
        """The module of the callee, such as "layers", or "Model" for a model's method."""
        return self.call.name.removeprefix("keras.").partition(".")[0]

    @property
    def callee(self) -> str:
        """Its current name, whatever the program calls it."""
        return self.call.name.rpartition(".")[2]

    @property
    def accepted(self) -> list[str]:
        if self.call.name in _MODELS:
            return ["inputs", "outputs", "name"]
        return self.signature.accepted if self.signature else []

    def span_of(self, key: str | int) -> Span:
        return self.call.spans.get(key, self.call.span)

    @property
    def is_new_optimizer(self) -> bool:
        """Of the kind that knows neither `lr` nor `decay`."""
        if self.family != "optimizers" or self.call.name.count(".") != 2:
            return False
        since = _NEW_OPTIMIZERS[self.call.package]
        new = self.keras.major == 3 or tables.minor(self.keras) >= since
        return new and "legacy" not in self.call.path

    @cached_property
    def rejected(self) -> list[str]:
        """The keywords for which the call surely raises."""
        return [keyword for keyword in self.call.keywords if self._rejects(keyword)]

    def _rejects(self, keyword: str) -> bool:
        if self.call.name in _MODELS:  # it ignores most keywords, but needs these two
            gone = self.keras.major == 3 or tables.minor(self.keras) >= 4
            return gone and keyword in ("input", "output")
        if "legacy" in self.call.path:
            return False
        if self.keras.major == 3:
            return self.signature is not None and keyword not in self.accepted
        if keyword == "decay" and self.is_new_optimizer:
            return True
        known = tables.keywords2(self.call.name)
        if known is None or (keyword not in known and keyword in self.accepted):
            return False
        return known.get(keyword, 0) <= tables.minor(self.keras)

    def successor(self, keyword: str) -> str | None:
        return next((name for name in RENAMED.get(keyword, ()) if name in self.accepted), None)

    def once_took(self, keyword: str) -> bool:
        """Whether some earlier Keras took the keyword in this call."""
        if self.successor(keyword) or keyword in (tables.keywords2(self.call.name) or ()):
            return True
        if self.family == "callbacks":
            return keyword in ("period", "write_grads", "batch_size", "options", "embeddings_data")
        return self.family == "Model" and keyword in _KERAS_0_KEYWORDS

    @cached_property
    def arguments(self) -> dict[str, Argument]:
        """Those whose meaning is sure, by name."""
        names = self.signature.positional if self.signature and not self.rejected else []
        if self.keras.major == 2:
            names = names[: _STABLE_POSITIONS if self.family != "applications" else 0]
        given: dict[str | int, object] = dict(enumerate(self.call.positional[: len(names)]))
        given |= {key: v for key, v in self.call.keywords.items() if key not in self.rejected}
        found = (
            Argument(names[key] if isinstance(key, int) else key, value, self.span_of(key))
            for key, value in given.items()
        )
        return {argument.name: argument for argument in found}


def registered_names(context: Context) -> set[str | None]:
    """Custom objects, and the paths at which the program patches Keras."""
    return {event.name for event in context.facts.events_of(Registration)}


def checked_calls(context: Context) -> list[CheckedCall]:
    patched = context.ask(registered_names)
    return [
        CheckedCall(call, keras)
        for call in context.facts.events_of(ApiCall)
        if (keras := tables.keras_behind(call.package, context.target)) and call.path not in patched
    ]
