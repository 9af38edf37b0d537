"""The arguments of each call of Keras, set against what that Keras takes."""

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


class CheckedCall:
    def __init__(self, call: ApiCall, keras: Target) -> None:
        self.call, self.keras = call, keras
        self.same_place = [self]  # an edit there has to suit them all
        self.signature = tables.signature3(call.name, keras)
        # The keywords for which the call surely raises.
        self.rejected = [keyword for keyword in call.keywords if self._rejects(keyword)]
        self._by_position = self._sure_positions()
        self.arguments = dict(zip(self._by_position, call.positional, strict=False))  # by name
        self.arguments.update(call.keywords)
        for keyword in self.rejected:
            del self.arguments[keyword]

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
        """Of an argument, by its position, or by its name however it was given."""
        if key not in self.call.keywords and isinstance(key, str) and key in self._by_position:
            key = self._by_position.index(key)
        return self.call.spans.get(key, self.call.span)

    @property
    def is_new_optimizer(self) -> bool:
        """Of the kind that knows neither `lr` nor `decay`."""
        if self.family != "optimizers" or self.call.name.count(".") != 2:
            return False
        new = self.keras.since(2, _NEW_OPTIMIZERS[self.call.package])
        return new and "legacy" not in self.call.path

    def _rejects(self, keyword: str) -> bool:
        if self.call.name in _MODELS:  # it ignores most keywords, but needs these two
            return self.keras.since(2, 4) and keyword in ("input", "output")
        if "legacy" in self.call.path:
            return False
        if self.keras.major == 3:
            return self.signature is not None and keyword not in self.accepted
        if keyword == "decay" and self.is_new_optimizer:
            return True
        known = tables.keywords2(self.call.name)
        if known is None or (keyword not in known and keyword in self.accepted):
            return False
        return self.keras.since(2, known.get(keyword, 0))

    def successor(self, keyword: str) -> str | None:
        return next((name for name in RENAMED.get(keyword, ()) if name in self.accepted), None)

    def first_to_take(self, keyword: str) -> Target | None:
        """The later Keras 3 that brings a keyword which this one rejects."""

        def takes(keras: Target) -> bool:
            signature = tables.signature3(self.call.name, keras)
            return signature is not None and keyword in signature.accepted

        return tables.first_later(self.keras, takes) if self.keras.major == 3 else None

    def once_took(self, keyword: str) -> bool:
        """Whether some earlier Keras took the keyword in this call."""
        if self.successor(keyword) or keyword in (tables.keywords2(self.call.name) or ()):
            return True
        if self.family == "callbacks":
            return keyword in ("period", "write_grads", "batch_size", "options", "embeddings_data")
        return self.family == "Model" and keyword in _KERAS_0_KEYWORDS

    def _sure_positions(self) -> list[str]:
        names = self.signature.positional if self.signature and not self.rejected else []
        if self.keras.major == 2:
            names = names[: _STABLE_POSITIONS if self.family != "applications" else 0]
        return names


def registered_names(context: Context) -> set[str | None]:
    """Custom objects, and the paths at which the program patches Keras."""
    return {event.name for event in context.facts.events_of(Registration)}


def checked_calls(context: Context) -> list[CheckedCall]:
    patched = context.ask(registered_names)
    checked, latest = [], dict[Span, ApiCall]()
    by_place: dict[Span, list[CheckedCall]] = {}
    for call in context.facts.events_of(ApiCall):
        if call.path in patched or _repeats(call, latest.get(call.span)):
            continue
        latest[call.span] = call
        if keras := tables.keras_behind(call.package, context.target):
            checked.append(new := CheckedCall(call, keras))
            new.same_place = by_place.setdefault(call.span, [])
            new.same_place.append(new)
    return checked


def _repeats(call: ApiCall, earlier: ApiCall | None) -> bool:
    """The same place is reached again, and with nothing new to judge."""
    return earlier is not None and _essence(call) == _essence(earlier)


def _essence(call: ApiCall) -> object:
    values = [*call.positional, *call.keywords, *call.keywords.values()]
    form = call.path, call.package, call.complete, call.span.origin, len(call.positional)
    return form, values, list(map(type, values))
