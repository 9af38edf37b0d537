"""The models of `keras.applications`, replayed from data that was recorded from Keras."""

from collections.abc import Mapping, Sequence

from kerlint.layers.applications.images import input_shape, objection
from kerlint.layers.applications.pixels import InputRange, input_range
from kerlint.layers.applications.recording import Record, Recording, application_names, recording_of
from kerlint.layers.applications.replay import Replay, image_axes
from kerlint.layers.applications.widths import rewiden
from kerlint.layers.builder import GraphBuilder
from kerlint.layers.signature import bind
from kerlint.layers.spec import Refused
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call, Gap, Tensor
from kerlint.model.shape import Dim, differ
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

__all__ = ["InputRange", "application_names", "build_application", "input_range"]


def build_application(
    builder: GraphBuilder,
    name: str,
    positional: Sequence[object],
    keywords: Mapping[str, object],
    complete: bool,
    span: Span,
) -> Graph:
    """The model that a call of `keras.applications.<name>` gives."""
    recording = recording_of(name)
    arguments = bind(recording.signature, positional, keywords, complete)
    refusal = objection(name, recording, arguments, builder.data_format)
    images = arguments["input_tensor"]
    if not isinstance(images, Tensor):
        shape = input_shape(name, recording, arguments, builder.data_format)
        images = builder.input((None, *[UNKNOWN] * 3) if refusal else shape, span=span)
    rows, _, channels = image_axes(images.shape, builder.data_format)

    config = arguments | {"input_tensor": None, "name": _model_name(name, arguments, rows)}
    model = builder.composite(name, config, span)
    model.kind, model.application, model.named = "model", name, True

    head = _head(arguments)
    steps = _steps(name, recording, arguments, head, rows, channels)
    output = Replay(builder, model, span).run(steps, images)
    if head is None:
        gap = Gap(span, f"include_top or pooling of {name} is not known")
        output = builder.opaque([output], gap).output
    if refusal:
        call = Call(model, {}, (images,), span, len(builder.facts.calls), builder.scope)
        call.branch = builder.facts.branch
        call.conditional = not images.branch.implies(call.branch)
        builder.refuse(call, Refused("argument", refusal))

    # An `input_tensor` that is no `Input` brings the layers before it into the model.
    sources = Graph(model, [], [images]).missing_inputs or [images]
    graph = Graph(model, sources, [output], scope=builder.scope)
    listed = (step.layer for step in graph.listed if not isinstance(step, Tensor))
    model.sublayers = list(dict.fromkeys(layer for layer in listed if layer.kind != "op"))
    model.built_for = tuple(tensor.shape for tensor in sources)
    return graph


def _model_name(name: str, arguments: Mapping[str, object], rows: Dim) -> Maybe[object]:
    if arguments["name"] is not None:
        return arguments["name"]
    alpha = arguments.get("alpha")
    if arguments["weights"] == "imagenet" and rows not in (96, 128, 160, 192, UNKNOWN):
        rows = 224
    if not isinstance(alpha, (int, float)) or abs(alpha) > 1000 or isinstance(rows, Unknown):
        return UNKNOWN
    return f"{name.lower()}_{alpha:0.2f}_{rows}"


def _head(arguments: Mapping[str, object]) -> str | None:
    top, pooling = arguments["include_top"], arguments["pooling"]
    if not isinstance(top, (int, str)):
        return None
    if top:
        return "top"
    if isinstance(pooling, Unknown):
        return None
    return str(pooling) if pooling in ("avg", "max") else "none"


def _steps(
    name: str,
    recording: Recording,
    arguments: Mapping[str, object],
    head: str | None,
    rows: Dim,
    channels: Dim,
) -> list[Record]:
    minimalistic = arguments.get("minimalistic", False)
    kind = "minimalistic" if minimalistic is True else "unsized" if rows is None else "standard"
    variant = recording.variants.get(kind, recording.variants["standard"])
    if arguments.get("include_preprocessing") is False:
        stem = "plain"
    elif differ(channels, 3):
        stem = "other channels"
    else:
        stem = "pretrained" if arguments["weights"] == "imagenet" else "default"
    recorded = variant["stems"][stem] + variant["body"] + variant["heads"].get(head, [])
    steps = [Record(*step) for step in recorded]
    if arguments.get("dropout_rate") == 0:
        steps = [step for step in steps if step.type != "Dropout"]
    if not isinstance(minimalistic, bool):  # the sizes of the maps are the same either way
        arguments = {**arguments, "alpha": UNKNOWN}
    return rewiden(name, steps, arguments) if "alpha" in arguments else steps
