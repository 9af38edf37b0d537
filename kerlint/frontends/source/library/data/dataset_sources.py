"""Where datasets come from."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source.library.data import algebra
from kerlint.frontends.source.library.data.arrays import ArrayValue, number
from kerlint.frontends.source.library.data.calls import dtype_of, family, shape_of, size_of
from kerlint.frontends.source.library.data.datasets import Dataset
from kerlint.frontends.source.library.data.describing import Faint, described, is_unknown
from kerlint.frontends.source.library.data.elements import arrays_in, call_back, each_array
from kerlint.frontends.source.library.data.generators import yielded
from kerlint.frontends.source.library.data.tree_queries import argument_node, variable_name
from kerlint.frontends.source.library.data.uses import Shuffle
from kerlint.frontends.source.library.registry import function, handler
from kerlint.frontends.source.values.base import Arguments, Bag, Value
from kerlint.frontends.source.values.constants import attempt
from kerlint.frontends.source.values.dicts import DictValue
from kerlint.frontends.source.values.functions import Function, Generator
from kerlint.frontends.source.values.lists import ListValue
from kerlint.frontends.source.values.lost import Lost, Text, is_whole
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.events.arrays import Embedded
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter

_DATASET = "tensorflow.data.Dataset."
_MOST_PARTS = 64
_READERS = frozenset({
    "open", "load", "loadtxt", "imread", "load_img", "read", "read_file", "read_csv", "File",
})  # fmt: skip


def note_embedded(
    vm: Interpreter, function: str, value: object, node: object, paths: bool = False
) -> None:
    """Each collection in the value, which the node spells, becomes one tensor."""
    parts = [value]
    if isinstance(value, (tuple, DictValue)):
        parts = list(value if isinstance(value, tuple) else value.parts())[:_MOST_PARTS]
    spelt = node.elts if isinstance(node, (nodes.Tuple, nodes.List)) else [node]
    names = [variable_name(each) for each in spelt]
    if any(isinstance(item, Text) for part in parts for item in _items(part)):
        return  # paths, and the labels that go with them
    for part, name in zip(parts, names if len(names) == len(parts) else repeat(None), strict=False):
        if isinstance(part, ListValue) or (isinstance(part, ArrayValue) and not part.tensor):
            lengths = [len(item) for item in _items(part) if isinstance(item, str)]
            longest = max(lengths) if len(lengths) == len(_items(part)) > 0 else UNKNOWN
            vm.emit(Embedded(function, name, described(vm, part), longest, vm.span, paths))


def _items(value: object) -> tuple[object, ...]:
    return tuple(value.parts()) if isinstance(value, ListValue) else ()


def as_tensor(vm: Interpreter, value: object) -> object:
    """Where Python's own numbers become tensors, they take 32 bits."""
    vm.spend(1)
    if isinstance(value, tuple):
        return tuple(as_tensor(vm, part) for part in value)
    if not isinstance(value, (ListValue, int, float)):
        return value
    array = described(vm, value)
    plain = not any(isinstance(part, ArrayValue) for part in _items(value))
    narrow = {"int64": "int32", "float64": "float32"}.get(str(array.dtype)) if plain else None
    return ArrayValue(vm, replace(array, dtype=narrow or array.dtype))


@function(_DATASET + "from_tensor_slices")
def _from_tensor_slices(vm: Interpreter, tensors: object, name: object = None) -> object:
    note_embedded(vm, "from_tensor_slices", tensors, argument_node(vm, 0, "tensors"))
    whole = as_tensor(vm, tensors)
    rows = next((a.rows for a in arrays_in(vm, whole) if isinstance(a.rows, int)), UNKNOWN)
    return Dataset(vm.span, each_array(vm, whole, algebra.row_of), rows, shuffled=False)


@function(_DATASET + "from_tensors")
def _from_tensors(vm: Interpreter, tensors: object, name: object = None) -> object:
    note_embedded(vm, "from_tensors", tensors, argument_node(vm, 0, "tensors"))
    return Dataset(
        vm.span, each_array(vm, as_tensor(vm, tensors), lambda array: array), 1, shuffled=False
    )


@function(_DATASET + "range")
def _range(vm: Interpreter, *bounds: object, output_type: object = None) -> object:
    known = all(isinstance(each, int) for each in bounds) and not vm.arguments.starred
    steps = attempt(range, *bounds) if known else None
    count = size_of(attempt(len, steps))
    ends = (steps[0], steps[-1]) if isinstance(steps, range) and steps else ()
    values = Range(min(ends), max(ends)) if ends else UNKNOWN
    array = Array((), dtype_of(output_type, "int64"), values, span=vm.span)
    element = ArrayValue(vm, array, tensor=True)
    return Dataset(vm.span, element, count, shuffled=False, counted_out=True)


@function(_DATASET + "zip")
def _zip(vm: Interpreter, *given: object, datasets: object = None, name: object = None) -> object:
    members: list[object] = []

    def element_of(value: object) -> object:
        vm.spend(1)
        if isinstance(value, tuple):
            return tuple(map(element_of, value))
        members.append(value)
        vm.escape(value)
        return value.element if isinstance(value, Dataset) else Lost()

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
def _tensor_spec(
    vm: Interpreter, shape: object, dtype: object = None, name: object = None
) -> object:
    return _TensorSpec(
        UNKNOWN if shape is None else shape_of(vm, shape), dtype_of(dtype, "float32")
    )


def _declared(vm: Interpreter, element: object, spec: object) -> object:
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
    vm: Interpreter,
    generator: object,
    output_types: object = None,
    output_shapes: object = None,
    args: object = None,
    output_signature: object = None,
    name: object = None,
) -> object:
    span, given = vm.span, () if args is None else vm.elements(args)
    if isinstance(given, Bag):
        return Dataset(span)
    paths = isinstance(generator, Function) and not _READERS.isdisjoint(generator.mentions.called)
    note_embedded(vm, "from_generator", given, argument_node(vm, 3, "args"), paths)
    # Strings reach the generator as bytes.
    source = call_back(vm, generator, *(Lost() if isinstance(a, str) else a for a in given))
    if isinstance(source, Generator):
        items = Bag(yielded(vm, source), source.count(vm))
    else:
        items = vm.bag(vm.elements(source))
    spec = output_types if output_signature is None else output_signature
    return Dataset(span, _declared(vm, items.one(), spec), items.count)


@handler(_DATASET + "list_files")
def _list_files(vm: Interpreter, given: Arguments) -> object:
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
def _opaque(_: None, vm: Interpreter, given: Arguments) -> object:
    vm.escape(given.values)
    return Dataset(vm.span)


@function("tensorflow.data.experimental.cardinality")
def _cardinality(vm: Interpreter, dataset: object) -> object:
    return number(vm.length(dataset) if isinstance(dataset, Dataset) else UNKNOWN)


def windows(
    vm: Interpreter, data: object, targets: object, length: Maybe[int], rows: Maybe[int]
) -> object:
    """A batch of stretches of a series, each with its target."""
    x = algebra.stacked(algebra.with_rows(described(vm, data), length), rows)
    if isinstance(x.shape, Unknown):
        x = algebra.with_rows(x, rows)
    return with_targets(vm, ArrayValue(vm, x, tensor=True), targets, rows, tensor=True)


def with_targets(
    vm: Interpreter, batch: object, targets: object, rows: Maybe[int], tensor: bool
) -> object:
    """A loader's element, given the argument that may hold its targets."""
    if targets is None or targets is UNKNOWN:  # they were not given, or `**` may have given them
        return batch if targets is None else Lost()
    if is_unknown(targets) and not isinstance(targets, Faint):
        return batch, Lost(harmless=True)
    return batch, ArrayValue(vm, algebra.with_rows(described(vm, targets), rows), tensor=tensor)


def batched(vm: Interpreter, sample: object, batch_size: object) -> object:
    """A loader's element. An unknown `batch_size` may be `None`, which adds no axis."""

    def batch(array: Array) -> Array:
        if is_whole(batch_size):
            return algebra.stacked(array, size_of(batch_size))
        return replace(array, shape=UNKNOWN, first_axis=UNKNOWN)

    return sample if batch_size is None else each_array(vm, sample, batch)


@function("keras.utils.timeseries_dataset_from_array")
def _timeseries(
    vm: Interpreter,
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
    if not is_whole(batch_size):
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
def _load(vm: Interpreter, given: Arguments) -> object:
    name, split = given.get(0, "name"), given.get(None, "split")
    with_info, size = given.get(None, "with_info", False), given.get(None, "batch_size")
    if not isinstance(with_info, bool) or size is not None or "decoders" in given.keywords:
        return Lost(harmless=True)

    def one(part: object) -> object:
        if not isinstance(part, (str, Text)):
            return Lost(harmless=True)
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
    return (result, Lost(harmless=True)) if with_info else result
