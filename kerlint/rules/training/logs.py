"""The names that `fit` logs, and which way each is better."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

from kerlint.model.component import Component, snake_case
from kerlint.model.events.api import ApiCall
from kerlint.model.graph import Graph
from kerlint.model.records import dataclass
from kerlint.model.target import ANY_MINOR, Target
from kerlint.model.training import Run
from kerlint.rules.context import Context
from kerlint.rules.release import keras_of

Mode: TypeAlias = Literal["min", "max"]

_ANY_OUTPUT = "<output>"
_DEFAULT_NAMES = {  # of the classes whose name is not simply put in snake case
    "KLDivergence": ("kl_divergence", "kullback_leibler_divergence"),
    "LogCoshError": ("logcosh",),
    "FBetaScore": ("fbeta_score",),
    "Huber": ("huber_loss", "huber"),
}
_FIRST_TO_LOG_EACH_LOSS = (3, 5)  # of Keras 3, in a model with several outputs
_FIRST_TO_KEEP_SPELLINGS = (2, 3)  # before it, "accuracy" was logged as "acc", and "mae" in full
_NEWER_THAN_THAT = re.compile(
    r"\.(Rescaling|Resizing|Normalization|TextVectorization|MultiHeadAttention|Random(Flip|Zoom)"
    r"|RandomRotation|\w+_dataset_from_directory|EfficientNet\w+|MobileNetV3\w+)$"
)
_LOWER_IS_BETTER = re.compile(
    r"(\w+_)?(loss|error|crossentropy|hinge|divergence|r?mse|mae|mape|msle|kld|logcosh|poisson)"
)
_HIGHER_IS_BETTER = re.compile(
    r"(\w+_)?(acc|accuracy|auc|precision|recall|sensitivity|specificity|io_?u|psnr|dice_coef\w*)"
    r"|(\w+_)?(f1|fbeta|r2|iou|dice)_score|f1(_m)?|cosine_similarity"
)
_REVERSED = re.compile(r"neg|minus|inv|loss|err|false|miss")


@dataclass(frozen=True)
class Entry:
    """One value in the logs, without the `val_` that validation adds."""

    name: str
    metric: Component | None = None  # None for a loss
    variants: tuple[str, ...] = ()  # what other releases call it
    output: str = ""  # in a model with several

    def __str__(self) -> str:
        return f"{self.output}_{self.name}" if self.output else self.name

    @property
    def is_certain(self) -> bool:
        """It is logged under exactly the name that `str` gives."""
        return self.output != _ANY_OUTPUT and set(self.variants) <= {self.name}

    def answers_to(self, name: str) -> bool:
        """Keras numbers the names that repeat, and marks weighted metrics."""
        names = "|".join(map(re.escape, (self.name, *self.variants)))
        output = "(?!val_).+" if self.output == _ANY_OUTPUT else re.escape(self.output)
        prefix = output and f"{output}_"
        return re.fullmatch(rf"{prefix}(weighted_)?({names})(_\d+)?", name) is not None


@dataclass(frozen=True)
class Logs:
    entries: tuple[Entry, ...]
    closed: bool  # False if the user's own layers may log more

    def find(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.answers_to(name)), None)

    def spelt_as(self, name: str) -> list[Entry]:
        """Those that measure what the name stands for."""
        kind = Component(re.sub(r"^(val(id|idation)?|train)[-_ ]", "", name.lower())).kind
        return [
            entry
            for entry in self.entries
            if any(
                each == kind or each.endswith(f"_{kind}")
                for each in (entry.name.lower(), entry.metric.kind if entry.metric else "loss")
            )
        ]

    def alike(self, name: str) -> list[Entry]:
        """As `spelt_as`, or else those spelt much like it."""
        from difflib import get_close_matches

        near = get_close_matches(name, list(map(str, self.entries)), cutoff=0.8)
        return self.spelt_as(name) or [entry for entry in self.entries if str(entry) in near]


def oldest_target(context: Context, graph: Graph | None) -> Target:
    """A program that uses newer parts of Keras 2 cannot meet the releases that renamed metrics."""
    target = keras_of(context, graph)
    if target.major > 2 or target.release or target.tensorflow1 or not context.ask(_is_recent):
        return target
    return replace(target, release=_FIRST_TO_KEEP_SPELLINGS, newest=(2, ANY_MINOR))


def _is_recent(context: Context) -> bool:
    return any(
        _NEWER_THAN_THAT.search(call.name)
        or (call.package == "keras" and "learning_rate" in call.keywords)
        for call in context.facts.events_of(ApiCall)
    )


def logs_of(run: Run, target: Target) -> Logs | None:
    """`None` if any name at all might be logged."""
    compile, graph = run.compile, run.graph
    if compile is None or graph is None or compile.own_step or compile.by_hand:
        return None
    closed = graph.followed and graph.style != "subclassed"
    closed = closed and all(layer.kind != "custom" for layer in graph.layers)
    if not closed and compile.loss is None:  # the layers do the measuring
        return None
    entries = [Entry("loss")]
    for index, output in _outputs(graph):
        if output and (target.major == 2 or target.since(*_FIRST_TO_LOG_EACH_LOSS)):
            entries.append(Entry("loss", output=output))
        given = (compile.metrics, compile.options.get("weighted_metrics"))
        for metric in _leaves([_share(each, index, output, graph, target) for each in given]):
            if not isinstance(metric, Component) or not (names := _names(metric, target)):
                return None
            entries.append(Entry(names[0], metric, names[1:], output))
    return Logs(tuple(entries), closed)


def _outputs(graph: Graph) -> list[tuple[int, str]]:
    """Each output, with the name that is put before its metrics."""
    calls = [graph.producer(output) for output in graph.outputs]
    if len(calls) < 2:  # what could not be followed may have given several
        sure = calls and calls[0] and calls[0].role != "opaque"
        return [(0, "")] if sure else [(0, ""), (0, _ANY_OUTPUT)]
    layers = {graph.step_of(call).layer: None for call in calls if call}
    names = [layer.name for layer in layers if layer.named and isinstance(layer.name, str)]
    if len(names) < len(calls) or graph.output_keys or graph.style != "functional":
        names = [_ANY_OUTPUT] * len(calls)
    return list(enumerate(names))


def _share(metrics: object, index: int, output: str, graph: Graph, target: Target) -> object:
    """The metrics of one output, or all of them where that is in doubt."""
    if output in ("", _ANY_OUTPUT):
        return metrics
    if isinstance(metrics, dict):
        return metrics.get(output)
    if isinstance(metrics, (list, tuple)) and len(metrics) == len(graph.outputs):
        nested = all(isinstance(each, (list, tuple)) for each in metrics)
        return metrics[index] if nested or target.major > 2 else metrics
    return metrics


def _leaves(given: object) -> Iterator[object]:
    if isinstance(given, (list, tuple, dict)):
        for each in given.values() if isinstance(given, dict) else given:
            yield from _leaves(each)
    elif given is not None:
        yield Component(given) if isinstance(given, str) else given


def _names(metric: Component, target: Target) -> tuple[str, ...]:
    """What it may be logged as, likeliest first; empty if that is not known."""
    written = metric.name
    if metric.form == "string":
        if target.major > 2:
            return (written,)
        old = target.tensorflow1 or not target.since(*_FIRST_TO_KEEP_SPELLINGS)
        if metric.kind == "accuracy":
            return (written, "acc") if old else (written,)
        return (written, metric.kind) if old or written[:1].isupper() else (written,)
    if metric.form == "function":
        return (written if written.islower() and "_" in written else metric.kind, metric.kind)
    if (given := metric.option("name")) is not None:
        return (given,) if isinstance(given, str) else ()
    if metric.form == "custom":
        return (written,) if is_own_function(metric) else ()
    if written == "MeanMetricWrapper":
        return ()
    return _DEFAULT_NAMES.get(written, (snake_case(written),))


def is_own_function(metric: Component) -> bool:
    """As against an object of the user's own class, which chooses its name."""
    plain = metric.form == "custom" and metric.config_known and not metric.config
    return plain and metric.name.isidentifier() and metric.name[0].islower()


def better(name: str) -> Mode | None:
    """For Keras's own metrics, and for those of the user's whose name leaves no doubt."""
    name = re.sub(r"_\d+$", "", snake_case(name))
    if _LOWER_IS_BETTER.fullmatch(name):
        return None if re.search("neg|minus|inv", name) else "min"
    return "max" if _HIGHER_IS_BETTER.fullmatch(name) and not _REVERSED.search(name) else None
