"""The arrays that a model computes with as they are."""

from collections.abc import Iterator

from kerlint.model.data import Array
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Tensor
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.rules.context import Context
from kerlint.rules.outputs.objectives import objectives
from kerlint.rules.shapes.model_inputs import ModelInput, model_inputs

# They hand on every value of their input, in some form.
_PASSING = frozenset({
    "Flatten", "Reshape", "Permute", "Identity", "Concatenate", "Dropout", "GaussianNoise",
    "Normalization", "BatchNormalization", "LayerNormalization", "Rescaling",
})  # fmt: skip
_LONGEST_WAY = 20


@dataclass(frozen=True)
class Computed:
    """Inputs that reach a layer with weights, or targets that reach a loss of Keras's."""

    model_input: ModelInput
    array: Array
    way: tuple[Call, ...] | None  # from the input to that layer; `None` for targets

    @property
    def subject(self) -> str:
        held_out = self.model_input.feed is self.model_input.run.validation
        return f"the {'validation ' * held_out}{'targets' if self.way is None else 'features'}"

    @property
    def span(self) -> Span:
        return self.model_input.run.span

    @property
    def places(self) -> list[tuple[Span, str]]:
        return [(self.array.span, f"{self.subject} come from here")]


def computed(context: Context) -> list[Computed]:
    return list(_computed(context))


def _computed(context: Context) -> Iterator[Computed]:
    for model_input in context.ask(model_inputs):
        for tensor, array in model_input.given.items():
            if way := _way_to_weights(model_input.graph, tensor):
                yield Computed(model_input, array, way)
    for objective in context.ask(objectives):
        if objective.family != "other" and objective.loss.option("ignore_class") is None:
            yield from (Computed(each.model_input, each.array, None) for each in objective.labels)


def _way_to_weights(graph: Graph, tensor: Tensor) -> tuple[Call, ...] | None:
    way: list[Call] = []
    while len(way) < _LONGEST_WAY:
        calls = [each for each in graph.consumers(tensor) if not (each.conditional or each.gap)]
        if weighted := [each for each in calls if each.role in ("affine", "recurrent")]:
            return (*way, weighted[0])
        passing = [each for each in calls if each.layer.type in _PASSING and each.outputs]
        if not passing:
            break
        way.append(passing[0])
        tensor = passing[0].output
    return None
