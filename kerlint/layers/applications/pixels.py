"""The scale of pixels that each application was trained on."""

from collections.abc import Mapping

from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe


@dataclass(frozen=True)
class InputRange:
    low: float
    high: float
    rescales_itself: bool = False  # it takes raw pixels, and its `preprocess_input` does nothing


_RAW = InputRange(0, 255, rescales_itself=True)
_SIGNED = InputRange(-1, 1)
_CENTRED = InputRange(-123.68, 151.061)  # ImageNet's mean is taken off, and nothing more
_STANDARDISED = InputRange(-2.118, 2.64)

# By the start of the name, in lower case and without underscores. The first that fits holds.
_FAMILIES = (
    (("efficientnet", "convnext", "mobilenetv3", "regnet", "resnetrs"), _RAW),
    (("resnetv2", "resnet50v2", "resnet101v2", "resnet152v2"), _SIGNED),
    (("inception", "xception", "mobilenet", "nasnet"), _SIGNED),
    (("resnet", "vgg"), _CENTRED),
    (("densenet",), _STANDARDISED),
)


def input_range(name: str, config: Mapping[str, object] | None = None) -> Maybe[InputRange]:
    """What a model ("ResNet50") expects, or a module's ("resnet50") `preprocess_input` gives.

    `config` is that of the model's layer, where `include_preprocessing` may be off.
    """
    if config and config.get("include_preprocessing", True) is not True:
        return UNKNOWN
    plain = name.lower().replace("_", "")
    return next((scale for starts, scale in _FAMILIES if plain.startswith(starts)), UNKNOWN)
