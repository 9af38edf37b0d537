"""What `fit` and its kin are given."""

import math
from collections.abc import Mapping

from kerlint.model.copying import replace
from kerlint.model.data import Array, Feed, Range
from kerlint.model.events.feeding import InputsAsTargets, StepsCountSamples, WholeShapeDeclared
from kerlint.model.events.pipelines import Use
from kerlint.model.shape import differ
from kerlint.model.training import Method, array_batch_size
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...libraries.arrays import algebra
from ...libraries.arrays.arguments import batches_in, size_of
from ...libraries.arrays.describing import ArrayLike, UnknownArray, described, has_axes
from ...libraries.arrays.elements import BatchSource
from ...libraries.arrays.generators import makes_one_pass, yielded
from ...libraries.arrays.views import View
from ...python.runtime import Runtime
from ...python.values.base import AbstractSequence, Raised, Value
from ...python.values.dicts import DictValue
from ...python.values.functions import Generator
from ...python.values.lists import ListValue, StandIns
from ...python.values.unknowns import Undefined, UnknownInteger, narrowed
from ...syntax import idioms
from ...syntax.site import fingerprint
from .sequences import Batches, is_sequence
from .unused import watch_for_unused

_MOST_INPUTS = 64
_USES: dict[Method, Use] = {"fit": "training", "evaluate": "evaluate", "predict": "predict"}


def feeds_of(
    vm: Runtime, method: Method, x: object, y: object, options: Mapping[str, object]
) -> tuple[Feed, Feed | None]:
    """The data and the validation data of a run.

    `options` holds the other arguments under their Keras 3 names; after `**unknown`, those that
    were not seen are there as unknown. `y` is `None` when it was not given.
    """
    x, y = narrowed(x), narrowed(y)
    if method not in _USES:
        feed = _arrays(vm, x, y)
        return replace(feed, batch_size=feed.rows, batches=1, shuffled=False), None
    held_out = narrowed(options.get("validation_data"))
    feed = _source(vm, x, _USES[method]) or _arrays(vm, x, y)
    validation: Feed | None = None
    if held_out is not None:
        validation = _source(vm, held_out, "validation") or _pair(vm, held_out)
    elif (share := options.get("validation_split", 0)) not in (0, None):
        feed, validation = _split(feed, share)
    elif method == "fit":
        watch_for_unused(vm, x)
    for option, sources in (("steps_per_epoch", (x, y)), ("validation_steps", (held_out,))):
        count = options.get(option)
        if isinstance(count, Unknown) and _counts_samples(vm, option, count, *sources):
            vm.emit(StepsCountSamples(option, vm.span))
    if method == "fit" and feed.kind == "arrays":
        _note_wording(vm, feed, x, y)
    size = options.get("batch_size")
    steps = options.get("steps_per_epoch" if method == "fit" else "steps")
    if feed.kind == "arrays":
        shuffled = vm.truth(options.get("shuffle", True)) if method == "fit" else False
        divided = idioms.is_quotient(vm.site.argument("steps_per_epoch"))
        feed = replace(_batched(vm, feed, size, steps), shuffled=shuffled, steps_divided=divided)
    if validation and validation.kind == "arrays":
        own_size = options.get("validation_batch_size")
        size = size if own_size is None else own_size
        validation = replace(
            _batched(vm, validation, size, options.get("validation_steps")), shuffled=False
        )
    return feed, validation


def _note_wording(vm: Runtime, feed: Feed, x: object, y: object) -> None:
    inputs = vm.site.argument(0, "x")
    targets = fingerprint(vm.site.argument(1, "y"))
    # A variable that is never assigned gives a new value each time that it is read.
    undefined = isinstance(x, Undefined) and isinstance(y, Undefined)
    same = x is y and x is not UNKNOWN and x not in vm.service(StandIns)
    if same or (undefined and fingerprint(inputs) == targets):
        vm.emit(InputsAsTargets(vm.span))
    if isinstance(_first(feed.x).shape, Unknown):
        for span in idioms.shape_declarations(inputs):
            vm.emit(WholeShapeDeclared(span, vm.span))


def _counts_samples(
    vm: Runtime, option: str, steps: Unknown, source: object, targets: object = None
) -> bool:
    """Whether the steps are the number of samples in their source."""
    if isinstance(source, Batches):
        counts, arrays = [source.settings.get("n")], source.arrays
    elif option == "steps_per_epoch" and (isinstance(source, ArrayLike) or targets is not None):
        counts = [vm.length(each) for each in (source, targets) if isinstance(each, ArrayLike)]
        arrays = tuple(fingerprint(vm.site.argument(*at)) for at in ((0, "x"), (1, "y")))
    else:
        return False
    if isinstance(steps, UnknownInteger) and any(steps is count for count in counts):
        return True
    # An unknown array gives a new number each time that it is measured.
    measured = idioms.measured_by(vm.site.argument(option))
    return bool(measured) and all(fingerprint(each) in arrays for each in measured)


def _batched(vm: Runtime, feed: Feed, size: object, steps: object) -> Feed:
    rows = feed.rows
    batch_size = array_batch_size(rows, size, steps)
    return replace(
        feed,
        batch_size=batch_size,
        batches=batches_in(rows, batch_size),
        batch_span=vm.site.argument_span("batch_size"),
    )


def _split(feed: Feed, share: object) -> tuple[Feed, Feed]:
    """Whichever part holds a label, the run meets it, so both keep what is known of the whole."""
    if feed.kind != "arrays":
        return feed, Feed()
    rows = feed.rows
    sizes: tuple[Maybe[int], ...] = (UNKNOWN, UNKNOWN)
    if isinstance(rows, int) and isinstance(share, float) and 0 < share < 1:
        sizes = (kept := math.floor(rows * (1 - share)), rows - kept)

    def cut(arrays: Maybe[tuple[Array, ...]], size: Maybe[int]) -> Maybe[tuple[Array, ...]]:
        if isinstance(arrays, Unknown) or isinstance(rows, Unknown):
            return arrays
        return tuple(algebra.with_rows(array, size) for array in arrays)

    first, second = (replace(feed, x=cut(feed.x, size), y=cut(feed.y, size)) for size in sizes)
    return first, second


def _pair(vm: Runtime, value: object) -> Feed:
    parts = vm.elements(value) if isinstance(value, (tuple, ListValue)) else None
    if isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], ArrayLike):
        parts = (value[0], None)
    if not isinstance(parts, tuple) or len(parts) not in (2, 3):
        return Feed()
    return _arrays(vm, narrowed(parts[0]), narrowed(parts[1]))


def _arrays(vm: Runtime, x: object, y: object) -> Feed:
    """Only arrays come with targets of their own."""
    feed = _with_parts(vm, Feed(span=vm.span), x, y)
    plain = isinstance(feed.x, tuple) and not isinstance(x, Unknown | None)
    with_targets = y is not None and y is not UNKNOWN
    foreign = isinstance(x, Value) and not isinstance(x, (ArrayLike, ListValue, DictValue))
    if foreign or not (plain or with_targets):
        return Feed(span=vm.span)
    first = _first(feed.x)
    if isinstance(feed.x, tuple) and isinstance(feed.y, tuple) and all(map(_is_coin_flips, feed.x)):
        feed = replace(feed, y=tuple(map(_as_placeholder, feed.y)))
    return replace(feed, kind="arrays", span=first.span if first.span.line else vm.span)


def _is_coin_flips(array: Array) -> bool:
    values = array.values
    return array.encoding == "multi-label" and isinstance(values, Range) and values.mean == 0.5


def _as_placeholder(targets: Array) -> Array:
    """Random bits on both sides stand for any data, and say nothing of the task."""
    return replace(targets, encoding=UNKNOWN) if _is_coin_flips(targets) else targets


def _with_parts(vm: Runtime, feed: Feed, x: object, y: object) -> Feed:
    (inputs, x_keys), (targets, y_keys) = _parts(vm, x), _parts(vm, y)
    several = isinstance(x, (ListValue, tuple)) and isinstance(inputs, tuple) and len(inputs) > 1
    if several and y is None and not any(map(_is_array, _listed(vm, x))):
        inputs = UNKNOWN  # they may be the numbers of one sample
    return replace(feed, x=inputs, y=targets, x_keys=x_keys, y_keys=y_keys)


def _listed(vm: Runtime, value: object) -> tuple[object, ...]:
    elements = vm.elements(value)
    return elements if isinstance(elements, tuple) else (elements.like,)


def _is_array(value: object) -> bool:
    return isinstance(value, (ArrayLike, UnknownArray)) and value.array.shape != ()


def _parts(vm: Runtime, value: object) -> tuple[Maybe[tuple[Array, ...]], tuple[str, ...] | None]:
    """One array for each input, or each output, and their keys."""
    value = narrowed(value)
    if value is None:
        return (), None
    if isinstance(value, (ArrayLike, UnknownArray)):
        array = _fed(vm, value)
        if isinstance(value, ArrayLike) and has_axes(array) and isinstance(array.rows, Unknown):
            array = replace(algebra.with_rows(array, value.counted_rows), join=array.join)
        opaque = algebra.plain(array) == Array(span=array.span) and not array.highest
        return (UNKNOWN if opaque else (array,)), None  # it may be a list of arrays
    if isinstance(value, DictValue):
        known = value.entries.known
        keys = tuple(key for key in known if isinstance(key, str))
        if value.entries.closed and len(keys) == len(known):
            return tuple(_fed(vm, known[key]) for key in keys), keys
    elif isinstance(value, (ListValue, tuple)):
        elements = vm.elements(value)
        listed = _listed(vm, value)
        wrapped = isinstance(elements, tuple) and len(elements) == 1
        if (
            wrapped
            and isinstance(listed[0], ListValue)
            and any(map(_is_array, _listed(vm, *listed)))
        ):
            return UNKNOWN, None  # to early Keras, `[[a, b]]` is one input with two samples
        if not any(_is_array(each) or isinstance(each, Unknown) for each in listed):
            array = described(vm, value)
            return ((array,) if isinstance(array.shape, tuple) else UNKNOWN), None
        if isinstance(elements, tuple) and len(elements) <= _MOST_INPUTS:
            return tuple(_fed(vm, each) for each in elements), None
    return UNKNOWN, None


def _fed(vm: Runtime, value: object) -> Array:
    if isinstance(value, View):
        return value.fed
    return described(vm, value)


def _source(vm: Runtime, value: object, use: Use) -> Feed | None:
    """`None` unless it is a source of batches."""
    try:
        found = _read_source(vm, value, use)
    except Raised:
        return Feed()
    if found is None:
        return None
    feed, element = found
    element = narrowed(element)
    if isinstance(element, tuple) and 1 <= len(element) <= 3:
        feed = _with_parts(vm, feed, element[0], element[1] if element[1:] else None)
    elif isinstance(element, (ArrayLike, DictValue)):
        feed = _with_parts(vm, feed, element, None)
    return _sized(vm, feed, *feed.x) if isinstance(feed.x, tuple) and feed.x else feed


def _sized(vm: Runtime, feed: Feed, first: Array, *others: Array) -> Feed:
    """With the rows that the model gets in one step."""
    targets = _first(feed.y)
    if first.join is None and not differ(first.rows, targets.rows):
        first = replace(first, join=targets.join)
    rows = first.rows
    if first.join and not isinstance(rows, int):
        rows = size_of(vm.binary("*", first.join.parts, first.join.rows_each))
    size = rows if isinstance(rows, int) else feed.batch_size
    return replace(feed, x=(first, *others), batch_size=size)


def _first(arrays: Maybe[tuple[Array, ...]]) -> Array:
    return arrays[0] if isinstance(arrays, tuple) and arrays else Array()


def _read_source(vm: Runtime, value: object, use: Use) -> tuple[Feed, object] | None:
    """What is known of the source as a whole, and one of its elements."""
    if isinstance(value, BatchSource):
        value.note(vm, use)
        shuffled, shuffle_span = value.order()
        feed = Feed(
            value.kind,
            batch_size=value.batch_size,
            batches=value.count,
            shuffled=shuffled,
            span=value.span,
            batch_span=value.batch_span,
            shuffle_span=shuffle_span,
            subset=value.subset,
        )
        return feed, value.element
    if isinstance(value, Generator):
        feed = Feed("generator", batches=value.count(vm), span=value.span, batch_span=value.span)
        return replace(feed, one_pass=makes_one_pass(vm, value)), yielded(vm, value)
    if is_sequence(value):
        vm.escape(value)
        feed = Feed("sequence", span=value.span, batch_span=value.span)
        return replace(feed, batches=size_of(vm.length(value))), vm.item(value, UnknownInteger())
    if isinstance(value, ListValue):  # `zip` of sources, or a generator expression
        elements = value.contents
        if isinstance(elements, AbstractSequence) and elements.count == math.inf:
            return Feed(
                "generator", batches=math.inf, span=vm.span, batch_span=vm.span
            ), elements.like
    return None
