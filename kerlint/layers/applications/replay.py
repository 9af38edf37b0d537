"""Turning recorded steps into layers and calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from kerlint.layers.applications.recording import Record
from kerlint.layers.builder import GraphBuilder
from kerlint.layers.registry import layer_specs
from kerlint.model.nodes import Layer, Tensor, Weight
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown


@dataclass(frozen=True)
class Replay:
    builder: GraphBuilder
    model: Layer
    span: Span

    def run(self, steps: Iterable[Record], start: Tensor, owner: Layer | None = None) -> Tensor:
        tensors = [start]
        for step in steps:
            inputs = [tensors[-back] for back in step.inputs]
            if step.type.islower():
                operands = dict(zip(("x1", "x2"), inputs, strict=False))
                tensors.append(self._operate(step.type, {**operands, **step.config}))
            else:
                layer = self._layer(step, inputs[0])
                tensors.append(self._call(layer, inputs))
                if owner:
                    owner.sublayers.append(layer)
        return tensors[-1]

    def _operate(self, op: str, arguments: Mapping[str, object]) -> Tensor:
        call = self.builder.operate(op, arguments, self.span)
        call.layer.application = self.model.application
        return call.output

    def _layer(self, step: Record, first_input: Tensor) -> Layer:
        config = {key: self._value(value) for key, value in step.config.items()}
        if "for_kernel" in config:
            config["padding"] = self._padding(config.pop("for_kernel"), first_input)
        if self.builder.data_format != "channels_last":
            config |= self._channels_first(config)
        if spec := layer_specs().get(step.type):
            layer = self.builder.layer(step.type, spec.configure([], config), self.span)
        else:
            layer = self.builder.composite(step.type, config, self.span)
        layer.application = self.model.application
        return layer

    def _value(self, value: object) -> Any:
        if isinstance(value, list):
            return tuple(map(self._value, value))
        if not isinstance(value, str):
            return value
        if value.startswith("$"):
            return self.model.config[value[1:]]
        if "{name}" in value:
            name = self.model.name
            return name if isinstance(name, Unknown) else value.replace("{name}", name)
        return value

    def _channels_first(self, config: Mapping[str, Any]) -> dict[str, object]:
        sure = self.builder.data_format == "channels_first"
        if "axis" in config:
            return {"axis": 1 if sure else UNKNOWN}
        if len(config.get("target_shape", ())) == 3:
            return {"target_shape": config["target_shape"][::-1] if sure else UNKNOWN}
        return {}

    def _padding(self, kernel: int, tensor: Tensor) -> object:
        """What makes a convolution of stride 2 come out as with "same" padding."""
        rows, columns, _ = image_axes(tensor.shape, self.builder.data_format)
        if rows is None:
            rows = columns = 0
        return tuple(
            (kernel // 2 - 1 + size % 2 if isinstance(size, int) else UNKNOWN, kernel // 2)
            for size in (rows, columns)
        )

    def _call(self, layer: Layer, inputs: list[Tensor]) -> Tensor:
        if layer.kind == "layer":
            given = inputs if len(inputs) > 1 else inputs[0]
            return self.builder.apply(layer, [given], span=self.span).output
        with self.builder.inside(layer, inputs, self.span) as scope:
            output = self._body(layer, inputs)
            self.builder.leave(scope, output)
        layer.built_for = tuple(tensor.shape for tensor in inputs)
        return output

    def _body(self, layer: Layer, inputs: list[Tensor]) -> Tensor:
        """The few layers that the applications define for themselves."""
        config: dict[str, Any] = layer.config
        if layer.type == "Sequential":
            layer.kind = "model"
            return self.run((Record(*step) for step in config.pop("layers")), inputs[0], layer)
        if layer.type == "LayerScale":
            weight = Weight("gamma", (config["projection_dim"],))
            layer.weights.append(weight)
            gamma = Tensor(weight.shape, inputs[0].dtype, "weight", span=self.span, weight=weight)
            return self._operate("multiply", {"x1": inputs[0], "x2": gamma})
        assert layer.type == "CustomScaleLayer", layer.type
        scaled = self._operate("multiply", {"x1": inputs[1], "x2": config["scale"]})
        return self._operate("add", {"x1": inputs[0], "x2": scaled})


def image_axes(shape: Maybe[tuple[Dim, ...]], data_format: Maybe[str]) -> tuple[Dim, Dim, Dim]:
    """Rows, columns and channels of a batch of images."""
    if isinstance(shape, Unknown) or isinstance(data_format, Unknown) or len(shape) != 4:
        return (UNKNOWN, UNKNOWN, UNKNOWN)
    if data_format == "channels_first":
        return (shape[2], shape[3], shape[1])
    return (shape[1], shape[2], shape[3])
