"""The MobileNets at another `alpha`. They are recorded at 1, and each rounds in its own way."""

from collections.abc import Mapping

from kerlint.layers.applications.recording import Record
from kerlint.model.unknown import UNKNOWN

_WIDEST = 1000


def rewiden(name: str, steps: list[Record], arguments: Mapping[str, object]) -> list[Record]:
    alpha = arguments["alpha"]
    if name == "MobileNet":
        depth = arguments["depth_multiplier"]
        steps = [
            _with(step, depth_multiplier=depth) if step.type == "DepthwiseConv2D" else step
            for step in steps
        ]
    if not isinstance(alpha, (int, float)) or not 0 < alpha < _WIDEST:
        return [_with(step, filters=UNKNOWN) if _scales(step) else step for step in steps]
    if name == "MobileNet":
        return [
            _with(step, filters=int(step.config["filters"] * alpha)) if _scales(step) else step
            for step in steps
        ]
    return _inverted_residuals(steps, alpha, version=2 if name == "MobileNetV2" else 3)


def _inverted_residuals(steps: list[Record], alpha: float, version: int) -> list[Record]:
    """A block has a shortcut if it keeps the size and the width, so shortcuts come and go."""
    result: list[Record] = []
    width = recorded_width = block_width = depthwise_width = 0
    block_start, strided = -1, False
    for step in steps:
        name = step.config.get("name", "")
        if step.type == "Add":
            continue
        if name.endswith("_expand") or name == "expanded_conv_depthwise":
            block_start, block_width = len(result) - 1, width
        if step.type == "DepthwiseConv2D":
            strided, depthwise_width = step.config["strides"] != 1, width
        if _scales(step):
            recorded = step.config["filters"]
            if name.endswith("_expand") or name == "conv_1":
                width = _rounded(width * (recorded / recorded_width))
            elif name.endswith("squeeze_excite_conv"):
                width = _rounded(depthwise_width / 4)
            elif name.endswith("squeeze_excite_conv_1"):
                width = depthwise_width
            elif name.endswith("_project"):
                width = _rounded(int(recorded * alpha) if version == 2 else recorded * alpha)
            elif name == "Conv1" or (name != "conv" and alpha > 1):
                width = _rounded(recorded * alpha)
            else:
                width = recorded
            step, recorded_width = _with(step, filters=width), recorded
        result.append(step)
        if name.lower().endswith("project_bn") and not strided and width == block_width:
            config = {"name": f"{name[: -len('project_bn')]}add"}
            result.append(Record("Add", config, [len(result) - block_start, 1]))
    return result


def _scales(step: Record) -> bool:
    return isinstance(step.config.get("filters"), int)


def _with(step: Record, **changes: object) -> Record:
    return step._replace(config={**step.config, **changes})


def _rounded(width: float) -> int:
    """To a multiple of 8, and never more than a tenth down."""
    nearest = max(8, int(width + 4) // 8 * 8)
    return nearest + 8 if nearest < 0.9 * width else nearest
