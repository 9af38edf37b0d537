"""Where datasets come from."""

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.records import dataclass
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Arguments, Value
from ...python.values.constants import attempt
from ...python.values.dicts import DictValue
from ...python.values.functions import Function, Generator
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownString, UnknownValue, is_integer
from ..arrays import algebra
from ..arrays.arguments import dtype_of, family, shape_of, size_of
from ..arrays.describing import ArrayLike, UnknownArray, described, is_unknown
from ..arrays.elements import arrays_in, call_back, each_array
from ..arrays.generators import yielded
from ..arrays.tensors import as_tensor, note_embedded
from ..arrays.values import ArrayValue, number
from ..registry import function, handler
from .datasets import Dataset
from .uses import Shuffle

_DATASET = "tensorflow.data.Dataset."
_READERS = frozenset({
    "open", "load", "loadtxt", "imread", "load_img", "read", "read_file", "read_csv", "File",
})  # fmt: skip


@function(_DATASET + "from_tensor_slices")
def _from_tensor_slices(vm: Runtime, tensors: object, name: object = None) -> object:
    note_embedded(vm, "from_tensor_slices", tensors, vm.site.argument(0, "tensors"))
    whole = as_tensor(vm, tensors)
    rows = next((a.rows for a in arrays_in(vm, whole) if isinstance(a.rows, int)), UNKNOWN)
    return Dataset(vm.span, each_array(vm, whole, algebra.row_of), rows, shuffled=False)


@function(_DATASET + "from_tensors")
def _from_tensors(vm: Runtime, tensors: object, name: object = None) -> object:
    note_embedded(vm, "from_tensors", tensors, vm.site.argument(0, "tensors"))
    return Dataset(
        vm.span, each_array(vm, as_tensor(vm, tensors), lambda array: array), 1, shuffled=False
    )


@function(_DATASET + "range")
def _range(vm: Runtime, *bounds: object, output_type: object = None) -> object:
    known = all(isinstance(each, int) for each in bounds) and not vm.arguments.starred
    steps = attempt(range, *bounds) if known else None
    count = size_of(attempt(len, steps))
    ends = (steps[0], steps[-1]) if isinstance(steps, range) and steps else ()
    values = Range(min(ends), max(ends)) if ends else UNKNOWN
    array = Array((), dtype_of(output_type, "int64"), values, span=vm.span)
    element = ArrayValue(vm, array, tensor=True)
    return Dataset(vm.span, element, count, shuffled=False, counted_out=True)


@function(_DATASET + "zip")
def _zip(vm: Runtime, *given: object, datasets: object = None, name: object = None) -> object:
    members: list[object] = []

    def element_of(value: object) -> object:
        vm.spend(1)
        if isinstance(value, tuple):
            return tuple(map(element_of, value))
        members.append(value)
        vm.escape(value)
        return value.element if isinstance(value, Dataset) else UnknownValue()

    element = element_of(datasets if not given else given[0] if len(given) == 1 else given)
    sources = [each for each in members if isinstance(each, Dataset)]
    counts = [each.count for each in sources if not isinstance(each.count, Unknown)]
    if not sources or vm.arguments.starred:
        return Dataset(vm.span)
    return Dataset(
        vm.span,
        element,
        min(counts) if len(counts) == len(members) else UNKNOWN,
        sources[0].batch_size,
        sources[0].batch_span,
        watchers=tuple(uses for each in sources for uses in each.watchers),
    )


@dataclass(eq=False)
class _TensorSpec(Value):
    shape: Maybe[Shape]
    dtype: Maybe[str]


@function("tensorflow.TensorSpec")
def _tensor_spec(vm: Runtime, shape: object, dtype: object = None, name: object = None) -> object:
    return _TensorSpec(
        UNKNOWN if shape is None else shape_of(vm, shape), dtype_of(dtype, "float32")
    )


def _declared(vm: Runtime, element: object, spec: object) -> object:
    """A generator's item, as its signature has it."""
    vm.spend(1)
    if isinstance(spec, tuple):
        parts = vm.elements(element) if isinstance(element, (tuple, ListValue)) else None
        if not isinstance(parts, tuple) or len(parts) != len(spec):
            parts = (UNKNOWN,) * len(spec)
        return tuple(_declared(vm, *pair) for pair in zip(parts, spec, strict=True))
    if not isinstance(spec, _TensorSpec):  # a dtype, as in `output_types`
        return each_array(vm, element, lambda array: algebra.cast(array, dtype_of(spec)))
    array = algebra.cast(described(vm, element), spec.dtype)
    if isinstance(spec.shape, tuple):
        alike = isinstance(array.shape, tuple) and len(array.shape) == len(spec.shape)
        found = (
            array.shape
            if isinstance(array.shape, tuple) and alike
            else (UNKNOWN,) * len(spec.shape)
        )
        shape = tuple(
            a if isinstance(a, int) else b for a, b in zip(spec.shape, found, strict=True)
        )
        array = replace(array, shape=shape)
    return ArrayValue(vm, array, tensor=True)


@function(_DATASET + "from_generator")
def _from_generator(
    vm: Runtime,
    generator: object,
    output_types: object = None,
    output_shapes: object = None,
    args: object = None,
    output_signature: object = None,
    name: object = None,
) -> object:
    span, given = vm.span, () if args is None else vm.elements(args)
    if isinstance(given, AbstractSequence):
        return Dataset(span)
    paths = isinstance(generator, Function) and not _READERS.isdisjoint(generator.mentions.called)
    note_embedded(vm, "from_generator", given, vm.site.argument(3, "args"), paths)
    # Strings reach the generator as bytes.
    source = call_back(vm, generator, *(UnknownValue() if isinstance(a, str) else a for a in given))
    if isinstance(source, Generator):
        items = AbstractSequence(yielded(vm, source), source.count(vm))
    else:
        items = vm.summarize(vm.elements(source))
    spec = output_types if output_signature is None else output_signature
    return Dataset(span, _declared(vm, items.one(), spec), items.count)


@handler(_DATASET + "list_files")
def _list_files(vm: Runtime, given: Arguments) -> object:
    path = ArrayValue(vm, Array((), "string", span=vm.span), tensor=True)
    shuffle = given.get(1, "shuffle")
    anew = shuffle is None or shuffle is True
    return Dataset(vm.span, path, shuffle=Shuffle(vm, by_loader=True) if anew else None)


@family(
    "tensorflow.data.",
    {"TFRecordDataset TextLineDataset FixedLengthRecordDataset Dataset.load Dataset.random "
     "Dataset.counter Dataset.sample_from_datasets Dataset.choose_from_datasets "
     "experimental.make_csv_dataset experimental.CsvDataset experimental.load": None},
)  # fmt: skip
def _opaque(_: None, vm: Runtime, given: Arguments) -> object:
    vm.escape(given.values)
    return Dataset(vm.span)


@function("tensorflow.data.experimental.cardinality")
def _cardinality(vm: Runtime, dataset: object) -> object:
    return number(vm.length(dataset) if isinstance(dataset, Dataset) else UNKNOWN)


def windows(
    vm: Runtime, data: object, targets: object, length: Maybe[int], rows: Maybe[int]
) -> object:
    """A batch of stretches of a series, each with its target."""
    x = algebra.stacked(algebra.with_rows(described(vm, data), length), rows)
    if isinstance(x.shape, Unknown):
        x = algebra.with_rows(x, rows)
    if isinstance(targets, ArrayLike):  # those at one end belong to no stretch
        targets = ArrayValue(vm, algebra.thinned(targets.array))
    return with_targets(vm, ArrayValue(vm, x, tensor=True), targets, rows, tensor=True)


def with_targets(
    vm: Runtime, batch: object, targets: object, rows: Maybe[int], tensor: bool
) -> object:
    """A loader's element, given the argument that may hold its targets."""
    if targets is None or targets is UNKNOWN:  # they were not given, or `**` may have given them
        return batch if targets is None else UnknownValue()
    if is_unknown(targets) and not isinstance(targets, UnknownArray):
        return batch, UnknownValue(harmless=True)
    return batch, ArrayValue(vm, algebra.with_rows(described(vm, targets), rows), tensor=tensor)


def batched(vm: Runtime, sample: object, batch_size: object) -> object:
    """A loader's element. An unknown `batch_size` may be `None`, which adds no axis."""

    def batch(array: Array) -> Array:
        if is_integer(batch_size):
            return algebra.stacked(array, size_of(batch_size))
        return replace(array, shape=UNKNOWN, first_axis=UNKNOWN)

    return sample if batch_size is None else each_array(vm, sample, batch)


@function("keras.utils.timeseries_dataset_from_array")
def _timeseries(
    vm: Runtime,
    data: object,
    targets: object,
    sequence_length: object,
    sequence_stride: object = 1,
    sampling_rate: object = 1,
    batch_size: object = 128,
    shuffle: object = False,
    **rest: object,
) -> object:
    size = size_of(batch_size)
    element = windows(vm, data, targets, size_of(sequence_length), size)
    if not is_integer(batch_size):
        element = batched(vm, each_array(vm, element, algebra.row_of), batch_size)
    reshuffle = Shuffle(vm, by_loader=True) if shuffle is True else None
    return Dataset(vm.span, element, UNKNOWN, size, vm.span, vm.truth(shuffle), reshuffle)


# Name: the image, the classes, and the rows of "train" and of "test".
_CATALOGUE: dict[object, tuple[Shape, int, dict[object, int]]] = {
    "mnist": ((28, 28, 1), 10, {"train": 60_000, "test": 10_000}),
    "fashion_mnist": ((28, 28, 1), 10, {"train": 60_000, "test": 10_000}),
    "cifar10": ((32, 32, 3), 10, {"train": 50_000, "test": 10_000}),
    "cifar100": ((32, 32, 3), 100, {"train": 50_000, "test": 10_000}),
}


@handler("tensorflow_datasets.load")
def _load(vm: Runtime, given: Arguments) -> object:
    name, split = given.get(0, "name"), given.get(None, "split")
    with_info, size = given.get(None, "with_info", False), given.get(None, "batch_size")
    if not isinstance(with_info, bool) or size is not None or "decoders" in given.keywords:
        return UnknownValue(harmless=True)

    def one(part: object) -> object:
        if not isinstance(part, (str, UnknownString)):
            return UnknownValue(harmless=True)
        if (
            not isinstance(name, str)
            or name not in _CATALOGUE
            or given.get(None, "as_supervised") is not True
        ):
            return Dataset(vm.span)
        image, classes, rows = _CATALOGUE[name]
        pair = (
            algebra.pixels(image, "uint8", vm.span),
            algebra.labels((), "int64", classes, vm.span),
        )
        element = tuple(ArrayValue(vm, array, tensor=True) for array in pair)
        return Dataset(vm.span, element, rows.get(part, UNKNOWN))

    parts = vm.elements(split) if isinstance(split, (tuple, ListValue)) else None
    result = tuple(map(one, parts)) if isinstance(parts, tuple) else one(split)
    if split is None:
        result = DictValue(vm, {part: one(part) for part in ("train", "test")}, closed=False)
    return (result, UnknownValue(harmless=True)) if with_info else result
