"""What a program does with its models: `compile`, then `fit` and its kin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Literal, TypeAlias

from kerlint.model.component import Component
from kerlint.model.data import Feed
from kerlint.model.graph import Graph
from kerlint.model.nodes import Gap, Layer
from kerlint.model.origin import ALWAYS, Branch
from kerlint.model.records import dataclass
from kerlint.model.span import NOWHERE, Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

DEFAULT_BATCH_SIZE = 32

Method: TypeAlias = Literal[
    "fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch", "call"
]


@dataclass(eq=False)
class Compile:
    """`loss` and `metrics` keep the user's nesting: lists and dicts of `Component` or unknown."""

    graph: Graph | None  # None for a model that is unknown
    optimizer: Maybe[Component] = UNKNOWN
    loss: object = UNKNOWN
    metrics: object = UNKNOWN
    options: Mapping[str, object] = field(default_factory=dict)  # the other arguments given
    frozen: Maybe[frozenset[Layer]] = frozenset()  # the layers that were not trainable then
    own_step: bool = False  # the model overrides `train_step`, `compute_loss` or the like
    span: Span = NOWHERE
    by_hand: bool = False  # not a `compile`, but a loss that the program calls on a model's output
    backend: Maybe[str] | None = None  # "jax", say; None if the program does not choose one
    keras_major: int = 3
    options_known: bool = True  # False after `**options` that could not be read
    replicas: Maybe[int] = 1  # how many devices share each batch, in data-parallel training

    def loss_for(self, output: int) -> Maybe[Component] | None:
        """The loss on one output; `None` if it has none."""
        loss = self._for_output(self.loss, output)
        return loss if loss is None or isinstance(loss, Component) else UNKNOWN

    def metrics_for(self, output: int) -> list[Maybe[Component]]:
        metrics = self.metrics
        flat = isinstance(metrics, (list, tuple)) and not any(
            isinstance(metric, (list, tuple)) for metric in metrics
        )
        # Keras 2 gives a flat list to every output, and Keras 3 one entry to each.
        several = self.graph is not None and len(self.graph.outputs) > 1
        if flat and several and isinstance(metrics, (list, tuple)) and len(metrics) > 1:
            return [UNKNOWN]
        chosen = metrics if flat else self._for_output(metrics, output)
        listed = chosen if isinstance(chosen, (list, tuple)) else [chosen]
        return [m if isinstance(m, Component) else UNKNOWN for m in listed if m is not None]

    def _for_output(self, given: object, output: int) -> object:
        if not isinstance(given, (list, tuple, dict)):
            return given
        if self.graph is None:
            return UNKNOWN
        if isinstance(given, dict):
            name = self.graph.output_name(output)
            return UNKNOWN if isinstance(name, Unknown) else given.get(name)
        return given[output] if len(given) == len(self.graph.outputs) else UNKNOWN


@dataclass(eq=False)
class Run:
    """One use of a model on data. "call" is `model(x)` on a concrete array."""

    method: Method
    graph: Graph | None  # None for a model that is unknown
    compile: Compile | None  # the one in force, if known
    data: Feed
    validation: Feed | None = None
    # The other arguments given, by name: epochs, steps_per_epoch, batch_size, training...
    options: Mapping[str, object] = field(default_factory=dict)
    options_known: bool = True  # False after `**options` that could not be read
    callbacks: Maybe[tuple[Maybe[Component], ...]] = ()
    frozen: Maybe[frozenset[Layer]] = frozenset()  # the layers that were not trainable then
    span: Span = NOWHERE
    option_spans: Mapping[str, Span] = field(default_factory=dict)
    loops: tuple[Loop, ...] = ()  # around it, outermost first
    taped: bool = False  # inside a `GradientTape`
    branch: Branch = ALWAYS

    def option(self, name: str, default: object = None) -> object:
        """An argument's value: `default` only if it surely was not given."""
        return self.options.get(name, default if self.options_known else UNKNOWN)

    @property
    def trains(self) -> bool:
        return self.taped or self.method in ("fit", "train_on_batch")


@dataclass(eq=False)
class Loop:
    """One execution of a loop statement, with all its rounds."""

    span: Span
    rounds: Maybe[float]  # `math.inf` for `while True`
    over: str | None = None  # what it goes through, where that matters: "folds"
    branch: Branch = ALWAYS  # where it began
    surely_repeats: bool = False  # one round stands for several, which nothing cuts short


def skipped_rounds(loops: Sequence[Loop], span: Span) -> Gap:
    """For what the innermost loop makes in the rounds that are not unrolled."""
    if loops and isinstance(loops[-1].rounds, int):
        return Gap(span, "a loop that takes too many steps to unroll", by_limit=True)
    return Gap(span, "a loop whose rounds are not known")


def array_batch_size(rows: object, batch_size: object, steps: object) -> Maybe[int]:
    """The batch that Keras 2 and 3 cut from arrays; `None` stands for an argument not given."""
    if batch_size is None and steps is not None:
        if isinstance(rows, int) and isinstance(steps, int) and steps > 0:
            return -(-rows // steps)
        return UNKNOWN
    size = DEFAULT_BATCH_SIZE if batch_size is None else batch_size
    if not isinstance(size, int) or size < 1:
        return UNKNOWN
    return min(size, rows) if isinstance(rows, int) and rows > 0 else size
