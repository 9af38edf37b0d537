"""Single images: reading, resizing and `preprocess_input`."""

from kerlint.layers.applications.pixels import input_range
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range, Scaling
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...libraries.arrays import algebra
from ...libraries.arrays.arguments import family, shape_of, size_of
from ...libraries.arrays.describing import UnknownArray, described
from ...libraries.arrays.values import ArrayValue, like
from ...libraries.external import External
from ...libraries.registry import function, handler
from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.unknowns import UnknownValue
from ..session import builder_of

_CHANNELS: dict[object, int] = {"grayscale": 1, "rgb": 3, "rgba": 4}
_APPLICATIONS = """convnext densenet efficientnet efficientnet_v2 inception_resnet_v2 inception_v3
    mobilenet mobilenet_v2 mobilenet_v3 nasnet regnet resnet resnet50 resnet_rs resnet_v2 vgg16
    vgg19 xception"""


def from_file(vm: Runtime, shape: Maybe[Shape], dtype: Maybe[str]) -> Array:
    """It may be a mask of class ids, and so need not come near 255."""
    return replace(algebra.pixels(shape, dtype, vm.span), values=algebra.bound(algebra.PIXELS))


def image_shape(vm: Runtime, size: object, color_mode: object, data_format: object) -> Shape:
    sides = (size, size) if isinstance(size, int) else shape_of(vm, size)
    if not isinstance(sides, tuple) or len(sides) != 2:
        sides = (UNKNOWN, UNKNOWN)
    channels = _CHANNELS.get(color_mode, UNKNOWN) if isinstance(color_mode, str) else UNKNOWN
    layout = builder_of(vm).data_format if data_format is None else data_format
    if layout == "channels_first":
        return (channels, *sides)
    return (*sides, channels) if layout == "channels_last" else (UNKNOWN,) * 3


@handler("keras.utils.load_img")
def _load_img(vm: Runtime, given: Arguments) -> object:
    """A PIL image, which has no channel axis when it is grey."""
    if len(given.positional) > 1:  # Keras 2 and 3 order the rest differently
        return UnknownArray(vm, from_file(vm, UNKNOWN, "uint8"))
    grey = given.get(None, "grayscale", False)
    mode = (
        "grayscale"
        if grey is True
        else given.get(None, "color_mode", "rgb")
        if grey is False
        else UNKNOWN
    )
    size = given.get(None, "target_size")
    sides = shape_of(vm, size)
    shape = image_shape(vm, sides[:2] if isinstance(sides, tuple) else size, mode, "channels_last")
    known = shape[:2] if mode == "grayscale" else shape if isinstance(mode, str) else UNKNOWN
    return UnknownArray(vm, from_file(vm, known, "uint8"))


@function("keras.utils.img_to_array")
def _img_to_array(vm: Runtime, img: object, data_format: object = None) -> object:
    array = described(vm, img)
    shape = (
        array.shape
        if isinstance(array.shape, tuple) and len(array.shape) in (2, 3)
        else (UNKNOWN,) * 3
    )
    shape = (*shape, 1)[:3]
    if (builder_of(vm).data_format if data_format is None else data_format) != "channels_last":
        shape = (UNKNOWN,) * 3
    return ArrayValue(vm, replace(algebra.reshaped(array, shape), dtype="float32"))


def _flag(value: object) -> object:
    return value.name.rpartition(".")[2] if isinstance(value, External) else value


@function("cv2.imread")
def _imread(vm: Runtime, filename: object, flags: object = 1) -> object:
    """It gives `None` for a file that it cannot read."""
    if _flag(flags) in (1, "IMREAD_COLOR"):
        return UnknownArray(vm, from_file(vm, (UNKNOWN, UNKNOWN, 3), "uint8"))
    grey = _flag(flags) in (0, "IMREAD_GRAYSCALE")
    return (
        UnknownArray(vm, from_file(vm, (UNKNOWN, UNKNOWN), "uint8"))
        if grey
        else UnknownValue(harmless=True)
    )


@function("cv2.resize")
def _resize(vm: Runtime, src: object, dsize: object, **how: object) -> object:
    array, size = described(vm, src), shape_of(vm, dsize)
    if isinstance(array.shape, Unknown) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        return ArrayValue(vm, algebra.reshaped(array, UNKNOWN))
    given = isinstance(size, tuple) and len(size) == 2 and 0 not in size
    sides: Shape = size[::-1] if isinstance(size, tuple) and given else (UNKNOWN, UNKNOWN)
    channels = () if array.shape[2:] == (1,) else array.shape[2:]
    resized = algebra.reshaped(array, (*sides, *channels))
    return ArrayValue(vm, resized if array.encoding == "pixels" else algebra.forgotten(resized))


@function("cv2.cvtColor")
def _convert_colours(vm: Runtime, src: object, code: object) -> object:
    array, name = described(vm, src), str(_flag(code))
    sides = array.shape[:2] if isinstance(array.shape, tuple) else (UNKNOWN, UNKNOWN)
    if not name.startswith("COLOR_") or not name.endswith(("2GRAY", "2RGB", "2BGR")):
        return UnknownValue(harmless=True)
    result = algebra.reshaped(array, sides if name.endswith("GRAY") else (*sides, 3))
    return ArrayValue(vm, result if array.encoding == "pixels" else algebra.forgotten(result))


@family(
    "tensorflow.",
    {
        f"{module}.decode_{kind}": kind
        for module in ("io", "image")
        for kind in ("jpeg", "png", "bmp", "image")
    },
)
def _decode(kind: str, vm: Runtime, given: Arguments) -> object:
    count = size_of(given.get(1, "channels"))
    channels: Dim = UNKNOWN if count == 0 else count
    still = kind != "image" or given.get(None, "expand_animations", True) is False
    shape = (UNKNOWN, UNKNOWN, channels) if still else UNKNOWN
    typed = kind in ("png", "image") and given.get(2, "dtype") is not None
    return ArrayValue(
        vm, Array(shape, span=vm.span) if typed else from_file(vm, shape, "uint8"), tensor=True
    )


@family("keras.applications.", {f"{name}.preprocess_input": name for name in _APPLICATIONS.split()})
def _preprocess_input(application: str, vm: Runtime, given: Arguments) -> object:
    value, wanted = given.get(0, "x", UNKNOWN), input_range(application)
    if isinstance(wanted, Unknown) or wanted.rescales_itself:
        return value
    source = described(vm, value)
    if source.dtype != "uint8":
        vm.taint(value)  # it works in place where it can
    factor = (wanted.high - wanted.low) / 255
    step = Scaling(f"{application}.preprocess_input", vm.span, 1 if factor > 1 else factor)
    reached = isinstance(source.values, Range) and source.values.reached and wanted.high == 1
    result = replace(
        algebra.plain(source),
        dtype="float32" if algebra.is_integer(source.dtype) else source.dtype,
        values=Range(wanted.low, wanted.high, reached) if source.raw_pixels else UNKNOWN,
        encoding="pixels",
        classes=UNKNOWN,
        scalings=(*source.scalings, step),
    )
    if isinstance(value, Unknown) and vm.tensors_under(value):
        return vm.unknown("preprocess_input of a value that is not known", value)
    return UnknownArray(vm, result) if isinstance(value, Unknown) else like(vm, value, result)
