"""The models of `keras.applications`, replayed from data that was recorded from Keras."""

from collections.abc import Collection, Mapping, Sequence

from kerlint.layers.applications.pixels import InputRange, input_range
from kerlint.layers.builder import GraphBuilder
from kerlint.model.graph import Graph
from kerlint.model.nodes import Gap
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN

__all__ = ["InputRange", "application_names", "build_application", "input_range"]


def application_names() -> Collection[str]:
    """The functions that make a model: "ResNet50", "VGG16"..."""
    return ()


def build_application(
    builder: GraphBuilder,
    name: str,
    positional: Sequence[object],
    keywords: Mapping[str, object],
    complete: bool,
    span: Span,
) -> Graph:
    """The model that a call of `keras.applications.<name>` gives."""
    model = builder.composite(name, keywords, span)
    model.kind, model.application = "model", name
    images = builder.input(UNKNOWN, span=span)
    call = builder.opaque([images], Gap(span, f"{name} is not an application that kerlint knows"))
    return Graph(model, [images], call.outputs, scope=builder.scope)
