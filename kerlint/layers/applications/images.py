"""The images that an application is built for, and the arguments that Keras refuses."""

from collections.abc import Mapping

from kerlint.layers.applications.recording import Recording
from kerlint.layers.applications.replay import image_axes
from kerlint.model.shape import Dim, Shape, as_shape, differ
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import format_shape


def input_shape(
    name: str, recording: Recording, arguments: Mapping[str, object], data_format: Maybe[str]
) -> Shape:
    """The shape of the application's input, batch axis included."""
    given, top = as_shape(arguments["input_shape"]), arguments["include_top"]
    size: Dim = UNKNOWN
    channels: Dim = 3 if arguments["weights"] == "imagenet" else UNKNOWN
    if arguments["input_tensor"] is None:
        if not isinstance(given, Unknown) and len(given) == 3:
            return (None, *given)
        if arguments["input_shape"] is None:
            channels = 3
            if isinstance(top, int):
                size = recording.default_size if top or name == "NASNetMobile" else None
    if isinstance(data_format, Unknown):
        return (None, UNKNOWN, UNKNOWN, UNKNOWN)
    if data_format == "channels_first":
        return (None, channels, size, size)
    return (None, size, size, channels)


def objection(
    name: str, recording: Recording, arguments: Mapping[str, object], data_format: Maybe[str]
) -> str | None:
    """Why Keras surely refuses these arguments, as a clause about the application."""
    pretrained = arguments["weights"] == "imagenet"
    with_top = pretrained and arguments["include_top"] is True
    classes = arguments["classes"]
    if with_top and isinstance(classes, int) and classes != 1000:
        return (
            f"has ImageNet weights for 1000 classes, not {classes}; "
            "pass include_top=False and add your own Dense"
        )
    given = as_shape(arguments["input_shape"])
    if isinstance(given, Unknown) or len(given) != 3:
        return None
    rows, columns, channels = image_axes((None, *given), data_format)
    shown, least, size = format_shape(given), recording.min_size, recording.default_size
    if any(isinstance(side, int) and side < least for side in (rows, columns)):
        return f"needs images of at least {least}x{least}, and input_shape is {shown}; resize them"
    if pretrained and differ(channels, 3):
        return (
            f"has ImageNet weights for 3 channels, and input_shape is {shown}; "
            "convert the images to RGB, or pass weights=None"
        )
    if (
        with_top
        and not name.startswith("MobileNet")
        and (differ(rows, size) or differ(columns, size))
    ):
        return (
            f"has an ImageNet classifier for {size}x{size} images, and input_shape is {shown}; "
            "pass include_top=False"
        )
    return None
