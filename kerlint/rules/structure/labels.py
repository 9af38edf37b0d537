"""How layers are named in messages."""

from kerlint.model.nodes import Call, Layer
from kerlint.rules.structure.flow import core


def label(layer: Layer) -> str:
    """A layer much as the user wrote it: Dense(300). With no line to point at, its name too."""
    if layer.application:
        return layer.application
    inner = core(layer)
    size = inner.config.get("units", inner.config.get("filters"))
    activation = inner.config.get("activation")
    text = inner.type
    if isinstance(size, int):
        text += f"({size})"
    elif inner.type == "Activation" and isinstance(activation, str):
        text += f'("{activation}")'
    if inner is not layer:
        text = f"{layer.type}({text})"
    if layer.span.line is None and layer.kind != "op" and isinstance(layer.name, str):
        text += f" '{layer.name}'"
    return text


def activation_label(call: Call) -> str:
    """The activation of a call: "softmax on Dense(10)", or the layer that is nothing else."""
    name = label(call.layer)
    return name if call.role == "activation" else f"{call.activation} on {name}"
