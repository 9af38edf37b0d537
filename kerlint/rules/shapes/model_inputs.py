"""Whether Keras accepts the data that a model is given, and what the model then returns."""

from collections.abc import Iterator

from kerlint.model.data import Array, Feed
from kerlint.model.graph import Graph
from kerlint.model.nodes import Tensor
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape, differ
from kerlint.model.target import Target
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.rules.context import Context
from kerlint.rules.release import keras_of
from kerlint.rules.shapes.retrace import retrace


@dataclass(frozen=True)
class ModelInput:
    """One model with one set of data."""

    run: Run
    graph: Graph
    keras: Target
    feed: Feed
    given: dict[Tensor, Array]  # by the model's input, as far as they can be paired
    refused: list[Tensor]  # the inputs whose data Keras does not accept
    outputs: list[Maybe[Shape]]  # on this data

    @property
    def subject(self) -> str:
        return "the validation data" if self.feed is self.run.validation else "the data"

    @property
    def shapes(self) -> dict[Tensor, Maybe[Shape]]:
        """Those that the inputs take from the data, where Keras accepts its rank."""
        fed = {t: _as_fed(a.shape, t.shape, self.keras.major) for t, a in self.given.items()}
        return {tensor: shape for tensor, shape in fed.items() if isinstance(shape, tuple)}

    def outputs_on(self, tensor: Tensor, shape: Shape) -> list[Maybe[Shape]] | None:
        """If one input's data had that shape; `None` if Keras would refuse it."""
        given = self.given | {tensor: Array(shape)}
        refused, outputs = _verdict(self.graph, given, self.keras.major, self.feed.kind)
        return None if refused else outputs

    @property
    def unpaired_targets(self) -> Array | None:
        """An array of targets with more or fewer rows than there are samples."""
        feed = self.feed
        if feed.kind != "arrays" or isinstance(feed.x, Unknown) or isinstance(feed.y, Unknown):
            return None
        return next((y for x in feed.x[:1] for y in feed.y if differ(x.rows, y.rows)), None)

    @property
    def failure(self) -> str:
        return "the call fails" if self.run.method == "call" else f"{self.run.method} fails"

    @property
    def trains(self) -> bool:
        return self.run.trains and self.feed is self.run.data


def model_inputs(context: Context) -> list[ModelInput]:
    return list(_model_inputs(context))


def _model_inputs(context: Context) -> Iterator[ModelInput]:
    verdicts: dict[object, tuple[list[Tensor], list[Maybe[Shape]]]] = {}
    for run in context.facts.runs:
        for feed in (run.data, run.validation):
            graph = run.graph
            if graph is None or feed is None:
                continue
            # A step of the model's own may unpack and reshape the data in any way.
            own_step = run.compile and run.compile.own_step and run.method != "call"
            given = {} if own_step else _paired(graph, feed)
            keras = keras_of(context, graph)
            key = (graph, feed.kind, *((tensor, array.shape) for tensor, array in given.items()))
            if key not in verdicts:
                verdicts[key] = _verdict(graph, given, keras.major, feed.kind)
            yield ModelInput(run, graph, keras, feed, given, *verdicts[key])


def input_names(graph: Graph) -> list[str | None]:
    return list(graph.input_keys or (tensor.name for tensor in graph.inputs))


def checks_sizes(graph: Graph, major: int) -> bool:
    """A Sequential of Keras 3 leaves sizes to its layers, as a subclassed model does."""
    return graph.style == "functional" or (graph.style == "sequential" and major < 3)


def _paired(graph: Graph, feed: Feed) -> dict[Tensor, Array]:
    if isinstance(feed.x, Unknown):
        return {}
    if feed.x_keys is not None:
        arrays: dict[str | None, Array] = dict(zip(feed.x_keys, feed.x, strict=False))
        named = zip(graph.inputs, input_names(graph), strict=False)
        return {tensor: arrays[name] for tensor, name in named if name in arrays}
    if len(feed.x) != len(graph.inputs) or graph.input_keys:
        return {}
    return dict(zip(graph.inputs, feed.x, strict=True))


def _verdict(
    graph: Graph, given: dict[Tensor, Array], major: int, kind: Maybe[str]
) -> tuple[list[Tensor], list[Maybe[Shape]]]:
    """The inputs that are refused, and the shapes of the outputs."""
    lost: list[Maybe[Shape]] = [UNKNOWN] * len(graph.outputs)
    fed = {tensor: _as_fed(array.shape, tensor.shape, major) for tensor, array in given.items()}
    misranked = [tensor for tensor, shape in fed.items() if shape is None]
    if misranked and (major > 2 or not graph.declared_input):
        return (misranked if graph.declared_input else []), lost
    # Keras 2 compares the leading axes, and leaves the rank to the layers.
    fed.update((tensor, _as_traced(given[tensor].shape, kind)) for tensor in misranked)
    shapes = {t: shape for t, shape in fed.items() if isinstance(shape, tuple)}
    resized = [t for t, shape in shapes.items() if _resized(shape, t.shape)]
    checked = [t for t in resized if major > 2 or _resized(*_squeezed(shapes[t], t.shape))]
    if checked and checks_sizes(graph, major) and graph.declared_input:
        return checked, lost
    opened = any(isinstance(t.shape, tuple) and None in t.shape[1:] for t in shapes)
    changed = resized or misranked
    if any(call.failed for call in graph.calls) or not (changed or opened):
        return [], lost if changed else [tensor.shape for tensor in graph.outputs]
    retraced = retrace(graph, shapes)
    if retraced.faults:
        return changed or list(shapes)[:1], lost
    return [], retraced.outputs if graph.followed else lost


def _as_fed(data: Maybe[Shape], declared: Maybe[Shape], major: int) -> Maybe[Shape] | None:
    """The shape once Keras has added or dropped a last axis of 1; `None` if the rank is wrong."""
    if isinstance(data, Unknown) or isinstance(declared, Unknown) or not declared:
        return UNKNOWN
    if len(data) == len(declared):
        return (declared[0], *data[1:])
    if len(data) == len(declared) + 1 and not differ(data[-1], 1):
        return (declared[0], *data[1:-1]) if data[-1] == 1 else UNKNOWN
    if data and len(data) == len(declared) - 1 and declared[-1] == 1:
        return (declared[0], *data[1:], 1)
    if len(data) == len(declared) - 1 and isinstance(declared[-1], Unknown):
        return UNKNOWN
    if major < 3 and len(data) == 1 and all(size in (1, None) for size in declared[1:]):
        return UNKNOWN  # early releases of Keras 2 turn a vector into a column first
    return None


def _as_traced(shape: Maybe[Shape], kind: Maybe[str]) -> Maybe[Shape]:
    """In a dataset that is batched twice, the second axis has no fixed size for Keras to check."""
    if kind != "dataset" or isinstance(shape, Unknown) or len(shape) < 3:
        return shape
    return (shape[0], UNKNOWN, *shape[2:])


def _squeezed(*shapes: Maybe[Shape]) -> Iterator[Maybe[Shape]]:
    """Keras 2 drops a last axis of 1 from each shape before it compares them."""
    for shape in shapes:
        yield shape[:-1] if isinstance(shape, tuple) and shape[-1:] == (1,) else shape


def _resized(shape: Maybe[Shape], declared: Maybe[Shape]) -> bool:
    if isinstance(shape, Unknown) or isinstance(declared, Unknown):
        return False
    return any(map(differ, shape[1:], declared[1:]))
