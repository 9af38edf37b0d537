"""Keras's loaders of batches: from folders, from frames, and ImageDataGenerator."""

import math
from dataclasses import dataclass

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range, Scaling
from kerlint.model.scaling import factor_text
from kerlint.model.span import Span
from kerlint.model.unknown import UNKNOWN, Maybe

from ...libraries.arrays import algebra, arithmetic
from ...libraries.arrays.arguments import batches_in, dtype_of, size_of
from ...libraries.arrays.describing import described, is_unknown
from ...libraries.arrays.elements import call_back
from ...libraries.arrays.values import ArrayValue, number
from ...libraries.registry import function, handler
from ...libraries.tfdata.datasets import Dataset
from ...libraries.tfdata.sources import batched, windows, with_targets
from ...libraries.tfdata.uses import Shuffle
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownValue
from ...syntax.site import fingerprint
from .images import image_shape
from .sequences import Batches
from .unused import label_of

_STANDARDISING = (
    "featurewise_center", "samplewise_center", "featurewise_std_normalization",
    "samplewise_std_normalization", "zca_whitening",
)  # fmt: skip


def _class_count(vm: Runtime, names: object) -> Maybe[int]:
    return size_of(vm.length(names)) if isinstance(names, (ListValue, tuple)) else UNKNOWN


def _class_id(vm: Runtime, classes: Maybe[int], dtype: str) -> Array:
    if isinstance(classes, int) and classes:
        return algebra.labels((), dtype, classes, vm.span)
    return Array((), dtype, Range(0, math.inf, reached=False), "ids", span=vm.span, mixed=True)


def _unlabelled(image: Array) -> Array:
    """Images without labels may themselves be masks of class ids."""
    return replace(image, values=algebra.bound(image.values))


def _from_directory(
    vm: Runtime, given: Arguments, sample: Array, batch_at: int, shuffle_at: int
) -> object:
    labels, mode = given.get(1, "labels", "inferred"), given.get(2, "label_mode", "int")
    names = given.get(3, "class_names")
    classes = _class_count(vm, names)
    targets = {
        "int": _class_id(vm, classes, "int32") if labels == "inferred" else Array(span=vm.span),
        "binary": algebra.labels((1,), "float32", 2, vm.span),
        "categorical": algebra.one_hot(
            _class_id(vm, classes, "int32"), classes, "float32", vm.span
        ),
    }
    element: object = UNKNOWN
    if labels is None or mode is None:
        element = ArrayValue(vm, _unlabelled(sample), tensor=True)
    elif isinstance(mode, str) and mode in targets and not is_unknown(labels):
        element = tuple(ArrayValue(vm, each, tensor=True) for each in (sample, targets[mode]))
    batch_size, subset = given.get(batch_at, "batch_size", 32), given.get(None, "subset")
    size = size_of(batch_size)
    shuffled = vm.truth(given.get(shuffle_at, "shuffle", True))
    dataset = Dataset(
        vm.span,
        batched(vm, element, batch_size),
        batch_size=size,
        batch_span=vm.site.argument_span("batch_size", batch_at),
        shuffled=shuffled,
        shuffle=Shuffle(vm, by_loader=True) if shuffled is True else None,
        label=label_of(given.get(0, "directory"), subset),
        class_names=names if isinstance(classes, int) else UNKNOWN,
    )
    if subset == "both":
        held_out = replace(dataset, shuffled=False, shuffle=None, label="validation")
        return ListValue(vm, (replace(dataset, label="training"), held_out))
    plain = given.get(None, "format", "tf") == "tf" and isinstance(subset, str | None)
    return dataset if plain else UnknownValue(harmless=True)


@handler("keras.utils.image_dataset_from_directory")
def _image_dataset(vm: Runtime, given: Arguments) -> object:
    size, colours = given.get(6, "image_size", (256, 256)), given.get(4, "color_mode", "rgb")
    shape = image_shape(vm, size, colours, given.get(None, "data_format"))
    resampled = given.get(None, "interpolation", "bilinear") == "bilinear"
    image = algebra.pixels(shape, "float32" if resampled else UNKNOWN, vm.span)
    return _from_directory(vm, given, image, batch_at=5, shuffle_at=7)


@handler("keras.utils.text_dataset_from_directory")
def _text_dataset(vm: Runtime, given: Arguments) -> object:
    return _from_directory(vm, given, Array((), "string", span=vm.span), batch_at=4, shuffle_at=6)


@handler("keras.utils.audio_dataset_from_directory")
def _audio_dataset(vm: Runtime, given: Arguments) -> object:
    shape = (size_of(given.get(6, "output_sequence_length")), UNKNOWN)
    return _from_directory(
        vm, given, Array(shape, "float32", span=vm.span), batch_at=4, shuffle_at=8
    )


@dataclass(eq=False)
class _ImageDataGenerator(Value):
    settings: Arguments
    rescale_span: Span

    def attribute(self, vm: Runtime, name: str) -> object:
        flows = {"flow_from_directory": 1, "flow_from_dataframe": 5}  # where `target_size` stands
        if name in flows:
            return Handler(lambda vm, given: self._from_files(vm, given, flows[name]))
        if name == "flow":
            return super().attribute(vm, name)
        return UnknownValue(harmless=name != "standardize")  # which works in place

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        if name not in ("mean", "std"):  # forgetting need not be undone with a branch
            self.settings = Arguments(complete=False)

    def _standardized(self, vm: Runtime, image: Array) -> Array:
        """The preprocessing function comes first, and then `rescale`."""
        settings = self.settings
        image = replace(image, dtype=dtype_of(settings.get(None, "dtype"), "float32"))
        if settings.positional or not settings.complete:
            return algebra.forgotten(image)
        if (prepare := settings.get(None, "preprocessing_function")) is not None:
            prepared = described(vm, call_back(vm, prepare, ArrayValue(vm, image)))
            image = replace(prepared, shape=image.shape, dtype=image.dtype, span=image.span)
        factor = settings.get(None, "rescale")
        if isinstance(factor, (int, float)) and arithmetic.is_number(factor) and factor:
            step = Scaling(f"rescale={factor_text(factor)}", self.rescale_span, factor)
            image = arithmetic.mapped(image, factor, 0, step)
        elif factor is not None and factor != 0:
            image = algebra.forgotten(image)
        standardised = any(settings.get(None, name, False) is not False for name in _STANDARDISING)
        return algebra.forgotten(image) if standardised else image

    def _from_files(self, vm: Runtime, given: Arguments, at: int) -> object:
        size, colours = (
            given.get(at, "target_size", (256, 256)),
            given.get(at + 1, "color_mode", "rgb"),
        )
        shape = image_shape(vm, size, colours, self.settings.get(None, "data_format"))
        classes = _class_count(vm, given.get(at + 2, "classes"))
        mode, batch_size = (
            given.get(at + 3, "class_mode", "categorical"),
            given.get(at + 4, "batch_size", 32),
        )
        raw = algebra.pixels(shape, "float32", vm.span)
        image = self._standardized(vm, raw if mode is not None else _unlabelled(raw))
        one_hot = algebra.one_hot(_class_id(vm, classes, "float32"), classes, "float32", vm.span)
        from_frame = at > 1
        targets = {
            # A frame's cell may list several classes.
            "categorical": replace(one_hot, encoding=UNKNOWN) if from_frame else one_hot,
            "binary": _class_id(vm, 2 if from_frame else classes, "float32"),
            "sparse": _class_id(vm, classes, "float32" if not from_frame else "int64"),
            "input": image,
        }
        arrays = [image] if mode is None else [image, targets.get(str(mode), Array(span=vm.span))]
        rows = size_of(batch_size)
        batch = tuple(ArrayValue(vm, algebra.stacked(array, rows)) for array in arrays)
        element = UnknownValue() if is_unknown(mode) else batch if batch[1:] else batch[0]
        ids = ArrayValue(
            vm, replace(algebra.stacked(_class_id(vm, classes, "int32"), UNKNOWN), mixed=False)
        )
        files = UnknownValue(harmless=True)
        files.length = ids.counted_rows
        settings = vm.heap.store(
            shuffle=given.get(at + 5, "shuffle", True),
            batch_size=batch_size,
            image_shape=tuple(map(number, shape)),
            num_classes=number(classes),
            n=ids.counted_rows,
            samples=ids.counted_rows,
            filenames=files,
            filepaths=files,
        )
        if mode in ("categorical", "binary", "sparse"):
            settings.update(classes=ids, labels=ids)
        label = label_of(given.get(from_frame, "directory"), given.get(None, "subset"))
        return Batches(
            vm.span, element, rows, UNKNOWN, settings, vm.site.argument_span("batch_size"), label
        )

    def do_flow(
        self,
        vm: Runtime,
        x: object,
        y: object = None,
        batch_size: object = 32,
        shuffle: object = True,
        *,
        subset: object = None,
        **rest: object,
    ) -> object:
        images, size = described(vm, x), size_of(batch_size)
        arrays = (vm.site.argument(0, "x"), vm.site.argument(1, "y")) if subset is None else ()
        total = images.rows if subset is None and isinstance(images.rows, int) else UNKNOWN
        rows = min(size, total) if isinstance(size, int) and isinstance(total, int) else size
        image = self._standardized(vm, algebra.row_of(images))
        batch: object = ArrayValue(vm, algebra.stacked(image, rows))
        if isinstance(x, (tuple, ListValue)):  # the images, and other inputs beside them
            batch, total = UnknownValue(), UNKNOWN
        count = x.length(vm) if isinstance(x, ArrayValue) and subset is None else number(total)
        settings = vm.heap.store(shuffle=shuffle, batch_size=batch_size, n=count)
        return Batches(
            vm.span,
            with_targets(vm, batch, y, rows, tensor=False),
            rows,
            batches_in(total, size),
            settings,
            vm.site.argument_span("batch_size"),
            label_of(subset),
            arrays=tuple(fingerprint(node) for node in arrays if node),
        )


@handler("keras.preprocessing.image.ImageDataGenerator")
def _image_data_generator(vm: Runtime, given: Arguments) -> object:
    return _ImageDataGenerator(given, vm.site.argument_span("rescale"))


@function("keras.preprocessing.sequence.TimeseriesGenerator")
def _timeseries_generator(
    vm: Runtime,
    data: object,
    targets: object,
    length: object,
    sampling_rate: object = 1,
    stride: object = 1,
    *,
    shuffle: object = False,
    batch_size: object = 128,
    **rest: object,
) -> object:
    size, steps, total = size_of(batch_size), size_of(length), size_of(vm.length(data))
    plain = stride == 1 and not rest.keys() & {"start_index", "end_index"}
    samples = size_of(vm.binary("-", total, steps)) if plain else UNKNOWN
    rows = min(size, samples) if isinstance(size, int) and isinstance(samples, int) else size
    element = windows(vm, data, targets, steps if sampling_rate == 1 else UNKNOWN, rows)
    settings = vm.heap.store(shuffle=shuffle, batch_size=batch_size)
    return Batches(
        vm.span,
        element,
        rows,
        batches_in(samples, size),
        settings,
        vm.site.argument_span("batch_size"),
    )
