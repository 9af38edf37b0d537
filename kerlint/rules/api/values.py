"""Arguments whose value is of the wrong kind, out of range, or none of the allowed words."""

from collections.abc import Callable, Hashable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from kerlint.model.changes import DropArgument, Remedy, Respell, Rewrite, Substitute, safe, unsafe
from kerlint.model.component import Component
from kerlint.model.events.api import PartialText, Quotient
from kerlint.model.nodes import Layer
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.target import Release, Target
from kerlint.rules.api import tables
from kerlint.rules.api.arguments import CheckedCall
from kerlint.rules.api.wording import callee, nearest, shown
from kerlint.rules.context import Hit


@dataclass(frozen=True)
class Limit:
    """What is wrong with some values of some parameters."""

    callees: str  # patterns for the name under `keras`
    parameters: str
    edit: Callable[[object], str | None]  # gives the edit, if the value is wrong
    majors: tuple[int, ...] = (2, 3)
    effect: str | None = None  # where Keras does not raise
    before: Release | None = None  # the release that lifts it
    unless: str | None = None  # a name that the patterns should not match
    beside: str | None = None  # a parameter without which this one is not read

    def covers(self, name: str, parameter: str, keras: Target) -> bool:
        return (
            parameter in self.parameters.split()
            and keras.major in self.majors
            and (self.before is None or keras.before(*self.before))
            and name != self.unless
            and any(fnmatchcase(name, pattern) for pattern in self.callees.split())
        )


def _one_of(words: str, any_case: bool = False) -> Callable[[object], str | None]:
    allowed = words.split()

    def edit(value: object) -> str | None:
        if not isinstance(value, str) or (value.lower() if any_case else value) in allowed:
            return None
        starts = (word for word in allowed if value and value.lower().startswith(word))
        near = nearest(value, allowed, 0.6) or next(starts, None)
        return f"did you mean {near!r}?" if near else f"use {' or '.join(map(repr, allowed))}"

    return edit


def _whole(value: object) -> str | None:
    wrong = isinstance(value, (float, Quotient))
    return "it must be a whole number: use // or int()" if wrong else None


def _no_default(value: object) -> str | None:
    return "None no longer stands for the default: write 1e-7" if value is None else None


def _without_slash(value: object) -> str | None:
    text = value.suffix if isinstance(value, PartialText) else value
    return "a name cannot hold '/': write '_'" if isinstance(text, str) and "/" in text else None


def _one_number(value: object) -> str | None:
    return "it must be one number" if isinstance(value, (tuple, list)) else None


def _sizes(value: object) -> str | None:
    return f"it must be a tuple: write ({shown(value)},)" if isinstance(value, int) else None


def _not_text(value: object) -> str | None:
    return "name the argument that the string is meant for" if isinstance(value, str) else None


def _share(value: object) -> str | None:
    wrong = isinstance(value, (int, float)) and not 0 <= value <= 1
    return "it must be a fraction between 0 and 1" if wrong else None


def _below_one(value: object) -> str | None:
    return "it must be below 1" if isinstance(value, (int, float)) and value >= 1 else None


def _rate(value: object) -> str | None:
    return "it must be a float" if isinstance(value, (int, str)) else None


def _listed(value: object) -> str | None:
    return "put it in a list" if isinstance(value, (str, Component, Layer)) else None


def _by_class(value: object) -> str | None:
    wrong = isinstance(value, (str, list)) and value != "auto" and len(value) > 0
    return "pass a dict from class id to weight" if wrong else None


def _made(value: object) -> str | None:
    for item in value if isinstance(value, (list, tuple)) else [value]:
        if isinstance(item, Component) and item.form == "class":
            return f"{item.name} is a class: write {item.name}()"
    return None


def _no_layer(value: object) -> str | None:
    return "add each layer in a call of its own" if isinstance(value, Layer) else None


def _not_a_number(value: object) -> str | None:
    wrong = isinstance(value, (int, float)) and not isinstance(value, bool) and value != 0
    return "it must be a name or a function; Dense takes no input size" if wrong else None


_WRAPPERS: dict[Callable[[object], str | None], tuple[str, str]] = {
    _listed: ("put it in a list", "[{it}]"),
    _sizes: ("make it a tuple", "({it},)"),
    _whole: ("make it a whole number", "int({it})"),
    _rate: ("make it a float", "float({it})"),
}

_CONV = "layers.Conv?D layers.Conv?DTranspose layers.SeparableConv?D layers.DepthwiseConv?D"
_POOL = "layers.MaxPool*D layers.AveragePooling?D layers.AvgPool?D"
_RECURRENT = "layers.LSTM layers.GRU layers.SimpleRNN"
_SIZED = f"layers.Dense layers.Embedding {_RECURRENT} {_CONV}"
_ADAPTIVE = "optimizers.Ada[dgm]* optimizers.Nadam optimizers.RMSprop"
_RUNS = "Model.fit Model.evaluate Model.predict"
_WATCHERS = "callbacks.EarlyStopping callbacks.ModelCheckpoint callbacks.ReduceLROnPlateau"
_FOLDERS = "*.image_dataset_from_directory *.text_dataset_from_directory"

LIMITS = (
    Limit("layers.Conv1D layers.SeparableConv1D", "padding", _one_of("valid same causal", True)),
    # The earliest Keras 2 had "full" on Theano.
    Limit("layers.Conv[23]D*", "padding", _one_of("valid same", True), (3,)),
    Limit("layers.Conv[23]D*", "padding", _one_of("valid same full", True), (2,)),
    Limit(_POOL, "padding", _one_of("valid same"), (3,)),
    Limit(_POOL, "padding", _one_of("valid same", True), (2,)),
    Limit(f"{_CONV} {_POOL}", "data_format", _one_of("channels_last channels_first", True), (3,)),
    Limit("layers.Bidirectional", "merge_mode", _one_of("concat sum mul ave")),
    Limit("*.pad_sequences", "padding truncating", _one_of("pre post")),
    Limit(_FOLDERS, "label_mode", _one_of("int categorical binary")),
    Limit(_FOLDERS, "color_mode", _one_of("rgb rgba grayscale")),
    Limit("losses.[A-Z]*", "reduction",
          _one_of("sum_over_batch_size sum mean mean_with_sample_weight none"), (3,)),
    Limit(_WATCHERS, "mode", _one_of("auto min max"), effect="is replaced by 'auto'"),
    Limit("applications.*", "pooling", _one_of("avg max None none"), effect="does no pooling"),
    Limit(_SIZED, "units filters input_dim output_dim", _whole, (3,)),
    Limit(_SIZED, "units filters input_dim", _one_number),
    Limit(_CONV, "strides", _not_text),
    Limit("layers.Dense", "activation", _not_a_number),
    Limit("Input layers.Input", "shape", _sizes, (3,)),
    Limit("layers.InputLayer", "input_shape", _sizes, (3,)),
    Limit("layers.*", "input_shape target_shape", _sizes, unless="layers.InputLayer"),
    Limit("layers.Dropout", "rate", _share, (3,)),
    Limit("optimizers.[A-Z]*", "learning_rate", _rate, (3,)),
    Limit(_ADAPTIVE, "epsilon", _no_default, (3,)),
    Limit("Input layers.*", "name", _without_slash, (3,)),
    Limit("callbacks.ReduceLROnPlateau", "factor", _below_one),
    Limit("Sequential models.Sequential", "layers", _listed, (3,)),
    Limit("Model.add", "rebuild", _no_layer, (3,), "drops the second layer"),
    Limit("Model.compile", "metrics", _listed, (3,)),
    Limit("Model.compile", "optimizer", _made, (2,)),
    Limit("Model.compile", "optimizer", _made, (3,), before=(3, 16)),
    Limit(_RUNS, "callbacks", _made),
    Limit(_RUNS, "epochs steps_per_epoch steps", _whole, (3,)),
    Limit("Model.fit", "validation_steps", _whole, (3,), beside="validation_data"),
    Limit("Model.fit", "class_weight", _by_class, (3,)),
)  # fmt: skip


@lru_cache(maxsize=4096)
def _limits_on(path: str, parameter: str, keras: Target) -> list[Limit]:
    name = path.removeprefix("keras.")
    return [limit for limit in LIMITS if limit.covers(name, parameter, keras)]


def wrong_values(checked: CheckedCall) -> Iterator[tuple[Hashable, Hit]]:
    """Each with its spelling: what Keras 2 took is one habit, however often it is written."""
    for name, value in checked.arguments.items():
        for limit in _limits_on(checked.call.name, name, checked.keras):
            is_read = limit.beside is None or checked.arguments.get(limit.beside) is not None
            if is_read and (edit := limit.edit(value)):
                written = f"{callee(checked.call)}({name}={shown(value)})"
                version = f" in {tables.label(checked.keras)}" if len(limit.majors) == 1 else ""
                message = f"{written} {limit.effect or 'raises'}{version}; {edit}"
                span = checked.span_of(name)
                hit = Hit(
                    span,
                    message,
                    level="warning" if limit.effect else None,
                    remedy=_remedy(checked, limit, name, span),
                )
                yield span if 2 in limit.majors else (limit, name), hit
                break


def _remedy(checked: CheckedCall, limit: Limit, name: str, at: Span) -> Remedy | None:
    """Safe where Keras 2 made the same change to the value itself."""
    value = checked.arguments[name]
    others = (each.arguments.get(name) for each in checked.same_place)
    if at == checked.call.span or limit.effect or not all(map(limit.edit, others)):
        return None
    if limit.edit is _not_a_number:
        return without_input_size(checked)
    if limit.edit is _no_default:
        return safe("write the default", Rewrite(at, "1e-7", by_value=True))
    if limit.edit is _without_slash:  # weights that are loaded by name no longer find the layer
        return unsafe("write '_' for '/'", Respell(at, "/", "_"))
    if isinstance(value, str) and not limit.edit(value.lower()):
        return safe(f"write {value.lower()!r}", Substitute(at, value, value.lower()))
    if limit.edit is _whole and "steps" in name:
        return safe("round it up", Rewrite(at, "{math.ceil}({it})"))
    if limit.edit not in _WRAPPERS or (limit.edit is _rate and isinstance(value, str)):
        return None
    message, template = _WRAPPERS[limit.edit]
    return Remedy(message, (Rewrite(at, template, by_value=True),), 2 not in limit.majors)


def without_input_size(checked: CheckedCall) -> Remedy | None:
    """The first Keras had `Dense(inputs, units)`."""
    at, given = checked.call.spans.get(0), checked.call.positional
    if at is None or checked.callee != "Dense" or list(map(type, given)) != [int, int]:
        return None
    return unsafe("remove the size of the input", DropArgument(at, None))
