"""Each output of each compiled model, with its loss and the targets that it is given."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

from kerlint.model.component import Component
from kerlint.model.data import Array, Range
from kerlint.model.events.feeding import InputsAsTargets
from kerlint.model.graph import Graph
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape
from kerlint.model.span import Span
from kerlint.model.training import Compile
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.wording import place_of_labels
from kerlint.rules.outputs.output_activations import (
    OutputActivation,
    output_activation,
    softmax_size,
)
from kerlint.rules.shapes.model_inputs import ModelInput, model_inputs
from kerlint.rules.structure.flow import width

Family: TypeAlias = Literal["binary", "categorical", "sparse", "regression", "other"]

_FAMILIES: dict[str, Family] = {
    "binary_crossentropy": "binary",
    "binary_focal_crossentropy": "binary",
    "categorical_crossentropy": "categorical",
    "categorical_focal_crossentropy": "categorical",
    "sparse_categorical_crossentropy": "sparse",
    "mean_squared_error": "regression",
    "mean_absolute_error": "regression",
    "mean_absolute_percentage_error": "regression",
    "mean_squared_logarithmic_error": "regression",
    "huber": "regression",
    "log_cosh": "regression",
}
CROSS_ENTROPIES: tuple[Family, ...] = ("binary", "categorical", "sparse")
_WITH_TARGETS = ("fit", "evaluate", "train_on_batch", "test_on_batch")


@dataclass(frozen=True)
class Labels:
    """The targets of one output in one run."""

    model_input: ModelInput
    array: Array
    predicted: Maybe[Shape]  # the shape of the output on this data

    @property
    def reached(self) -> Range | None:
        values = self.array.values
        return values if isinstance(values, Range) and values.reached else None

    @property
    def marks_classes(self) -> bool:
        """A row of two classes or more. A loader of frames may mark one in it, or several."""
        array, feed = self.array, self.model_input.feed
        loaded = feed.kind == "sequence" and array.span == feed.span  # the loader's own labels
        rows = isinstance(array.shape, tuple) and len(array.shape) == 2
        return (loaded and rows and array.values == Range(0, 1)) or array.encoding == "one-hot"

    @property
    def subject(self) -> str:
        validation = self.model_input.feed is self.model_input.run.validation
        return "the validation targets" if validation else "the targets"

    @property
    def named(self) -> str:
        """The subject, with its column and its file."""
        place = place_of_labels(self.array)
        return f"{self.subject} in {place}" if place else self.subject

    def blame(self, hit: Hit | None) -> Hit | None:
        """The hit, as one that makes this run fail."""
        return hit and replace(hit, fails_at=[self.model_input.run.span])

    @property
    def places(self) -> list[tuple[Span, str]]:
        return [
            (self.array.span, "the targets come from here"),
            (self.model_input.run.span, "they reach the model here"),
        ]


@dataclass(frozen=True)
class Objective:
    compile: Compile
    graph: Graph
    index: int  # of the output
    loss: Component
    family: Family
    final: OutputActivation | None
    labels: list[Labels]

    @property
    def activation(self) -> str | None:
        return self.final.activation if self.final else None

    @property
    def units(self) -> Dim:
        """The size of the axis that holds the classes."""
        plain = self.loss.option("axis", -1) == -1
        return width(self.graph.outputs[self.index]) if plain else UNKNOWN

    @property
    def from_logits(self) -> Maybe[bool]:
        given = self.loss.option("from_logits", False)
        return bool(given) if isinstance(given, int) else UNKNOWN

    @property
    def loss_span(self) -> Span:
        return self.loss.span if self.loss.span.line else self.compile.span

    @property
    def units_span(self) -> Span:
        return self.final.scores.span if self.final else self.loss_span

    @property
    def loss_place(self) -> tuple[Span, str]:
        return self.loss_span, f"the loss is {self.loss.kind}"

    @property
    def output_place(self) -> tuple[Span, str]:
        return (self.final.call.span if self.final else self.graph.span), "the model's output"

    @property
    def constant(self) -> bool:
        """A softmax over one unit, which hides every other fault of the activation."""
        return self.final is not None and softmax_size(self.final.call) == 1

    @property
    def single_class(self) -> bool:
        """A categorical loss on one unit, which hides every fault of the labels."""
        if self.family not in ("categorical", "sparse") or self.units != 1:
            return False
        # Keras drops the last axis of (batch, steps, 1), and the steps become the classes.
        shape = self.graph.outputs[self.index].shape
        # Whatever the rank, a loss that takes probabilities has no use for this unit.
        useless = self.activation is not None and self.from_logits is False
        flat = useless if isinstance(shape, Unknown) else len(shape) == 2
        if self.activation == "softmax" and not self.constant:
            return False
        return flat or self.constant or self.activation == "sigmoid"


def objectives(context: Context) -> list[Objective]:
    fed: dict[Compile | None, list[ModelInput]] = defaultdict(list)
    for model_input in context.ask(model_inputs):
        if model_input.run.method in _WITH_TARGETS or (
            model_input.run.compile and model_input.run.compile.by_hand
        ):
            fed[model_input.run.compile].append(model_input)
    compiles = list(context.facts.compiles)
    if not fed:  # in a program that only predicts, the loss is there out of habit
        idle = {run.compile for run in context.facts.runs if run.method == "predict"}
        trains = any(run.trains for run in context.facts.runs)
        compiles = [each for each in compiles if trains or each not in idle]
    copying = {event.fit for event in context.facts.events_of(InputsAsTargets)}
    return [found for each in compiles for found in _objectives(each, fed[each], copying)]


def _objectives(compile: Compile, fed: list[ModelInput], copying: set[Span]) -> Iterator[Objective]:
    # A Sequential can grow between `compile` and `fit`.
    graph = fed[0].graph if fed else compile.graph
    if graph is None or compile.own_step:
        return
    for index, output in enumerate(graph.outputs):
        loss = compile.loss_for(index)
        if isinstance(loss, Component) and not _may_weigh_nothing(compile, graph, index):
            family = "other" if loss.form == "class" else _FAMILIES.get(loss.kind, "other")
            labels = [
                Labels(model_input, array, model_input.outputs[index])
                for model_input in fed
                if (array := _copied(model_input, copying) or _targets(model_input, graph, index))
                is not None
            ]
            yield Objective(
                compile, graph, index, loss, family, output_activation(graph, output), labels
            )


def _may_weigh_nothing(compile: Compile, graph: Graph, index: int) -> bool:
    weight = compile.options.get("loss_weights")
    if isinstance(weight, dict):
        name = graph.output_name(index)
        weight = UNKNOWN if isinstance(name, Unknown) else weight.get(name)
    elif isinstance(weight, (list, tuple)):
        weight = weight[index] if index < len(weight) else None
    return weight == 0 or (isinstance(weight, Unknown) and len(graph.outputs) > 1)


def _copied(model_input: ModelInput, copying: set[Span]) -> Array | None:
    """Targets that are the inputs have the declared shape, even if the data is unknown."""
    graph = model_input.graph
    if model_input.run.span not in copying or not model_input.trains or not graph.declared_input:
        return None
    if not len(graph.inputs) == len(graph.outputs) == 1 or isinstance(
        graph.inputs[0].shape, Unknown
    ):
        return None
    array = model_input.given.get(graph.inputs[0], Array(span=model_input.run.span))
    sized = isinstance(array.shape, tuple) and all(isinstance(n, int) for n in array.shape[1:])
    return None if sized else replace(array, shape=graph.inputs[0].shape)


def _targets(model_input: ModelInput, graph: Graph, index: int) -> Array | None:
    arrays, keys = model_input.feed.y, model_input.feed.y_keys
    if (
        isinstance(arrays, Unknown)
        or len(model_input.outputs) != len(graph.outputs)
        or model_input.unpaired_targets
    ):
        return None
    if keys is not None:
        name = graph.output_name(index)
        return arrays[keys.index(name)] if name in keys else None
    return arrays[index] if len(arrays) == len(graph.outputs) and not graph.output_keys else None
