"""Keras's loaders of batches: from folders, from frames, and ImageDataGenerator."""

from kerlint.model.columns import Subset
from kerlint.model.copying import replace
from kerlint.model.data import Array, Scaling
from kerlint.model.records import dataclass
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
from ...python.values.base import AbstractSequence, Arguments, Handler, Value
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue
from ...syntax.site import fingerprint
from . import folders
from .images import image_shape
from .sequences import Batches
from .unused import label_of

_STANDARDISING = (
    "featurewise_center", "samplewise_center", "featurewise_std_normalization",
    "samplewise_std_normalization", "zca_whitening",
)  # fmt: skip


def _unlabelled(image: Array) -> Array:
    """Images without labels may themselves be masks of class ids."""
    return replace(image, values=algebra.bound(image.values))


def _from_directory(
    vm: Runtime,
    given: Arguments,
    sample: Array,
    suffixes: tuple[str, ...],
    batch_at: int,
    shuffle_at: int,
) -> object:
    labels, mode = given.get(1, "labels", "inferred"), given.get(2, "label_mode", "int")
    directory, names = given.get(0, "directory"), given.get(3, "class_names")
    inferred = labels == "inferred" and names is None and mode is not None
    found = folders.in_folder(vm, directory, suffixes) if inferred else folders.named(vm, names)
    batch_size, subset = given.get(batch_at, "batch_size", 32), given.get(None, "subset")
    size, shuffled = size_of(batch_size), vm.truth(given.get(shuffle_at, "shuffle", True))
    if (
        given.get(None, "follow_links", False) is not False
        or len(given.positional) > shuffle_at + 2
    ):
        found = replace(found, samples=UNKNOWN)
    classes, ids = found.classes, found.ids(vm, "int32")
    ids = ids if subset is None or shuffled is True else algebra.filtered(ids)
    targets = {
        "int": ids if labels == "inferred" else Array(span=vm.span),
        "binary": replace(
            algebra.labels((1,), "float32", 2, vm.span), columns=ids.columns if classes == 2 else ()
        ),
        "categorical": algebra.one_hot(ids, classes, "float32", vm.span),
    }
    element: object = UNKNOWN
    if labels is None or mode is None:
        element = ArrayValue(vm, _unlabelled(sample), tensor=True)
    elif isinstance(mode, str) and mode in targets and not is_unknown(labels):
        element = tuple(ArrayValue(vm, each, tensor=True) for each in (sample, targets[mode]))
    if found.folders:
        names = ListValue(vm, found.folders.classes)
    elif inferred:
        names = ListValue(vm, AbstractSequence(UnknownString(""), classes))

    def part(name: object, shuffles: Maybe[bool]) -> Dataset:
        samples = _in_subset(found.samples, given.get(None, "validation_split"), name)
        rows = (
            min(size, samples) if isinstance(size, int) and isinstance(samples, int) else batch_size
        )
        seed = given.get(shuffle_at + 1, "seed")
        seed = seed if isinstance(seed, int | None) else UNKNOWN
        return Dataset(
            vm.span,
            batched(vm, element, rows),
            samples if batch_size is None else batches_in(samples, size),
            size_of(rows),
            vm.site.argument_span("batch_size", batch_at),
            shuffles,
            Shuffle(vm, by_loader=True) if shuffles is True else None,
            label=label_of(directory, name),
            class_names=names if isinstance(classes, int) else UNKNOWN,
            subset=Subset(directory, name, shuffled, seed, vm.span)
            if isinstance(name, str)
            else None,
        )

    if subset == "both":
        both = (part("training", shuffled), part("validation", False))
        return ListValue(
            vm,
            tuple(
                replace(each, label=name)
                for each, name in zip(both, ("training", "validation"), strict=True)
            ),
        )
    plain = given.get(None, "format", "tf") == "tf" and isinstance(subset, str | None)
    return part(subset, shuffled) if plain else UnknownValue(harmless=True)


def _in_subset(samples: Maybe[int], share: object, subset: object) -> Maybe[int]:
    if subset is None:
        return samples
    if not isinstance(samples, int) or not isinstance(share, float) or not 0 < share < 1:
        return UNKNOWN
    sizes = {"validation": int(share * samples), "training": samples - int(share * samples)}
    return sizes.get(str(subset)) or UNKNOWN


@handler("keras.utils.image_dataset_from_directory")
def _image_dataset(vm: Runtime, given: Arguments) -> object:
    size, colours = given.get(6, "image_size", (256, 256)), given.get(4, "color_mode", "rgb")
    shape = image_shape(vm, size, colours, given.get(None, "data_format"))
    resampled = given.get(None, "interpolation", "bilinear") == "bilinear"
    image = algebra.pixels(shape, "float32" if resampled else UNKNOWN, vm.span)
    return _from_directory(vm, given, image, folders.IMAGES, batch_at=5, shuffle_at=7)


@handler("keras.utils.text_dataset_from_directory")
def _text_dataset(vm: Runtime, given: Arguments) -> object:
    return _from_directory(
        vm, given, Array((), "string", span=vm.span), (".txt",), batch_at=4, shuffle_at=6
    )


@handler("keras.utils.audio_dataset_from_directory")
def _audio_dataset(vm: Runtime, given: Arguments) -> object:
    shape = (size_of(given.get(6, "output_sequence_length")), UNKNOWN)
    return _from_directory(
        vm, given, Array(shape, "float32", span=vm.span), (".wav",), batch_at=4, shuffle_at=8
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
        sides, colours = (
            given.get(at, "target_size", (256, 256)),
            given.get(at + 1, "color_mode", "rgb"),
        )
        shape = image_shape(vm, sides, colours, self.settings.get(None, "data_format"))
        from_frame, found = at > 1, _flow_finds(vm, given, at)
        classes = found.classes
        mode, batch_size = (
            given.get(at + 3, "class_mode", "categorical"),
            given.get(at + 4, "batch_size", 32),
        )
        raw = algebra.pixels(shape, "float32", vm.span)
        image = self._standardized(vm, raw if mode is not None else _unlabelled(raw))
        one_hot = algebra.one_hot(found.ids(vm, "float32"), classes, "float32", vm.span)
        targets = {
            # A frame's cell may list several classes.
            "categorical": replace(one_hot, encoding=UNKNOWN) if from_frame else one_hot,
            "binary": (folders.Found(2) if from_frame else found).ids(vm, "float32"),
            "sparse": found.ids(vm, "float32" if not from_frame else "int64"),
            "input": image,
        }
        if isinstance(names := given.get(3, "y_col"), ListValue) and from_frame:
            targets["raw"] = Array((size_of(names.length(vm)),), span=vm.span)
        arrays = [image] if mode is None else [image, targets.get(str(mode), Array(span=vm.span))]
        size, samples = size_of(batch_size), found.samples
        rows = min(size, samples) if isinstance(size, int) and isinstance(samples, int) else size
        batch = tuple(ArrayValue(vm, algebra.stacked(array, rows)) for array in arrays)
        element = UnknownValue() if is_unknown(mode) else batch if batch[1:] else batch[0]
        ids = ArrayValue(vm, replace(algebra.stacked(found.ids(vm, "int32"), samples), mixed=False))
        files = UnknownValue(harmless=True)
        files.length = ids.length(vm)
        settings = vm.heap.store(
            shuffle=given.get(at + 5, "shuffle", True),
            batch_size=batch_size,
            image_shape=tuple(map(number, shape)),
            num_classes=number(classes),
            n=ids.length(vm),
            samples=ids.length(vm),
            filenames=files,
            filepaths=files,
        )
        if mode in ("categorical", "binary", "sparse"):
            settings.update(classes=ids, labels=ids)
        if found.folders:
            places = {name: place for place, name in enumerate(found.folders.classes)}
            settings.update(class_indices=DictValue(vm, dict(places.items())))
        elif isinstance(classes, int):
            settings.update(class_indices=(indices := UnknownValue(harmless=True)))
            indices.length = classes
        label = label_of(given.get(from_frame, "directory"), given.get(None, "subset"))
        return Batches(
            vm.span,
            element,
            rows,
            batches_in(samples, size),
            settings,
            vm.site.argument_span("batch_size"),
            label,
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


def _flow_finds(vm: Runtime, given: Arguments, at: int) -> folders.Found:
    """`at` is the place of `target_size`. A frame's classes are those in its `y_col`."""
    if (names := given.get(at + 2, "classes")) is not None:
        return folders.named(vm, names)
    if at > 1:
        labels = given.get(3, "y_col", "class")
        column = vm.item(given.get(0, "dataframe"), labels) if isinstance(labels, str) else None
        array = described(vm, column)
        known = array.dtype == "string" and isinstance(array.classes, int)
        return folders.Found(array.classes) if known else folders.in_output(vm)
    found = folders.in_folder(vm, given.get(0, "directory"), folders.FLOWING_IMAGES, hidden=True)
    # Keras says how many are in a subset, but a folder does not.
    whole = given.get(None, "subset") is None and given.get(None, "follow_links", False) is False
    return found if whole or not found.folders else replace(found, samples=UNKNOWN)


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
