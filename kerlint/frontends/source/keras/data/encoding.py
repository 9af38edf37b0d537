"""Keras's helpers that encode labels and text."""

import math

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...libraries.arrays import algebra
from ...libraries.arrays.arguments import dtype_of, size_of
from ...libraries.arrays.arithmetic import common_dtype
from ...libraries.arrays.describing import ArrayLike, described, items_of
from ...libraries.arrays.values import ArrayValue, is_tensor, like, made
from ...libraries.registry import function, handler
from ...python.heap import MISSING
from ...python.runtime import Runtime
from ...python.values.base import Arguments, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue
from ...syntax.site import fingerprint
from ..session import target_of

_PUNCTUATION = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n', " "))


@function("keras.utils.to_categorical")
def _to_categorical(
    vm: Runtime,
    x: object = UNKNOWN,
    num_classes: object = None,
    dtype: object = None,
    *,
    y: object = MISSING,
    nb_classes: object = None,
) -> object:
    value = x if y is MISSING else y
    ids = described(vm, value)
    given = nb_classes if num_classes is None else num_classes
    width = size_of(given) if given is not None else _highest(vm, value, ids)
    if isinstance(ids.shape, tuple) and len(ids.shape) > 1:
        last = ids.shape[-1]
        shape = ids.shape[:-1] if last == 1 else ids.shape if isinstance(last, int) else UNKNOWN
        ids = algebra.with_rows(replace(ids, shape=shape), ids.rows)
    # Keras 3 encodes a tensor as a tensor, and anything else with NumPy.
    tensor = target_of(vm).major == 3 and is_tensor(value)
    default: Maybe[str] = "float32"
    if target_of(vm).major == 3 and not tensor:
        default = "float64" if isinstance(value, (ArrayLike, ListValue, tuple, range)) else UNKNOWN
    hot = algebra.one_hot(ids, width, dtype_of(dtype, default), vm.span)
    return made(vm, hot, ids, tensor=tensor)


def _highest(vm: Runtime, value: object, ids: Array) -> Maybe[int]:
    """One more than the highest id."""
    if items := items_of(vm, value):
        return size_of(int(max(items)) + 1)
    if ids.aligned and isinstance(values := ids.values, Range) and ids.columns[0].cells:
        return size_of(int(values.high) + 1) if values.attained[1] == values.high else UNKNOWN
    ends = algebra.exact_ends(ids)
    return ends[1] + 1 if ends else UNKNOWN


@function("keras.utils.pad_sequences")
def _pad_sequences(
    vm: Runtime,
    sequences: object,
    maxlen: object = None,
    dtype: object = "int32",
    padding: object = "pre",
    truncating: object = "pre",
    value: object = 0,
) -> object:
    limit = None if maxlen is None else size_of(maxlen)
    listed = vm.elements(sequences) if isinstance(sequences, (ListValue, tuple)) else None
    if isinstance(listed, tuple) and listed:
        source, lengths = _kept_of_each(vm, listed, limit, truncating)
    else:
        source = described(vm, sequences)
        shape = source.shape
        lengths = [shape[1] if isinstance(shape, tuple) and shape[1:] else UNKNOWN]
    sizes = [length for length in lengths if isinstance(length, int)]
    longest = max(sizes) if len(sizes) == len(lengths) else UNKNOWN
    steps = longest if limit is None else limit
    reach = sequences.longest if isinstance(sequences, _Tokens) else longest
    if limit is not None and not _is_within(reach, limit):
        fair = source.mixed and algebra.fair_sample(source.rows, source.classes)
        source = source if fair else replace(source, values=algebra.bound(source.values))
    if isinstance(source.shape, tuple) and len(source.shape) > 1:
        shape = (source.rows, steps, *source.shape[2:])
    else:  # lists of ids; anything else may have a vector for each step
        ragged = source.dtype == "object" and source.encoding == "ids"
        shape = (source.rows, steps) if ragged else UNKNOWN
    source = algebra.plain(source)
    padded = algebra.cast(replace(source, shape=shape, join=None), dtype_of(dtype))
    values = padded.values
    if not all(_is_within(steps, length) for length in lengths):  # the filler may occur
        values = algebra.hull([values, described(vm, value).values])
    if isinstance(values, Range) and isinstance(padded.values, Range) and values != padded.values:
        filled = any(_is_within(size + 1, steps) for size in sizes)
        values = replace(values, reached=filled and padded.values.reached, seen=None)
    encoding = padded.encoding if padded.encoding == "ids" and value == 0 else UNKNOWN
    full = all(_is_within(steps, length) for length in lengths)
    if isinstance(value, (int, float)) and value % 1 == 0 and not full:
        padded = replace(padded, filler=(value, vm.span))
    return made(vm, replace(padded, values=values, encoding=encoding, classes=UNKNOWN), source)


def _kept_of_each(
    vm: Runtime, rows: tuple[object, ...], limit: Maybe[int] | None, truncating: object
) -> tuple[Array, list[Dim]]:
    """The rows together, and their lengths. Those that are written out are cut to the limit."""
    vm.spend(len(rows))
    if isinstance(limit, int) and limit and truncating in ("pre", "post"):
        kept = slice(limit) if truncating == "post" else slice(-limit, None)
        rows = tuple(row if (ids := items_of(vm, row)) is None else ids[kept] for row in rows)
    arrays = [described(vm, row) for row in rows]
    filled = [array for array in arrays if array.rows != 0] or arrays
    whole = algebra.together(filled, algebra.common_shape(filled), common_dtype(filled))
    return algebra.stacked(replace(whole, mixed=False), len(rows)), [a.rows for a in arrays]


def _is_within(length: Dim, limit: Dim) -> bool:
    return isinstance(length, int) and isinstance(limit, int) and length <= limit


class _Tokens(ArrayValue):
    """Lists of ids that differ in length."""

    longest: Maybe[int] = UNKNOWN


@function("keras.utils.one_hot", "keras.utils.hashing_trick")
def _hashed_words(vm: Runtime, input_text: object, n: object, **how: object) -> object:
    values = Range(1, n - 1 if isinstance(n, int) and n > 1 else math.inf, reached=False)
    return ArrayValue(vm, Array((UNKNOWN,), "int64", values, "ids", span=vm.span))


@function("keras.utils.normalize")
def _normalize(vm: Runtime, x: object, axis: object = -1, order: object = 2) -> object:
    source = described(vm, x)
    values = Range(-1, 1, reached=False)
    return like(vm, x, Array(source.shape, UNKNOWN, values, span=vm.span, mixed=source.mixed))


@dataclass(eq=False)
class _Vocabulary(Value):
    """`word_index`."""

    size: object

    def length(self, vm: Runtime) -> Maybe[int]:
        return self.size if isinstance(self.size, (int, Unknown)) else UNKNOWN

    def truth(self, vm: Runtime) -> Maybe[bool]:
        return UNKNOWN

    def item(self, vm: Runtime, key: object) -> object:
        return UnknownInteger()

    def taint(self, vm: Runtime) -> None:
        self.size = UnknownValue(harmless=True)  # an entry for padding makes its size the right one

    def attribute(self, vm: Runtime, name: str) -> object:
        return (
            UnknownValue(harmless=True) if name in ("get", "items", "keys", "values") else MISSING
        )


@dataclass(eq=False)
class _Fitted(Value):
    """The texts that a tokenizer was fitted to."""

    texts: object
    source: object  # `table["text"]` gives a new value each time, but the same texts


class _Tokenizer(Value):
    def __init__(self, vm: Runtime, settings: Arguments) -> None:
        self._settings = settings
        limit = settings.get(0, "num_words", settings.get(None, "nb_words"))
        self._state = vm.heap.store(limit=limit, fitted=None, words=_Vocabulary(0))

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in ("num_words", "word_index"):
            return self._state["limit" if name == "num_words" else "words"]
        found = super().attribute(vm, name)
        return UnknownValue(harmless=True) if found is MISSING else found

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.taint(vm)

    def taint(self, vm: Runtime) -> None:
        for key in self._state:
            vm.heap.write(self._state, key, UnknownValue(harmless=True))

    def do_fit_on_texts(self, vm: Runtime, texts: object) -> None:
        first = self._state["fitted"] is None
        lines = self._words(vm, texts) if first else None
        marker = {self._settings.get(None, "oov_token")} - {None} if lines else set()
        size = UnknownInteger() if lines is None else len(marker.union(*lines))
        vm.heap.write(self._state, "words", _Vocabulary(size))
        fitted = _Fitted(texts, fingerprint(vm.site.argument(0, "texts")))
        vm.heap.write(self._state, "fitted", fitted if first else UnknownValue())

    def _is_fitted_to(self, vm: Runtime, texts: object) -> bool:
        fitted = self._state["fitted"]
        if not isinstance(fitted, _Fitted) or texts is fitted.texts:
            return isinstance(fitted, _Fitted)
        source = fingerprint(vm.site.argument(0, "texts"))
        return isinstance(texts, (ArrayLike, Unknown)) and source == fitted.source is not None

    def _words(self, vm: Runtime, texts: object) -> list[list[str]] | None:
        """Of each text, where all are known."""
        listed = vm.elements(texts) if isinstance(texts, (ListValue, tuple)) else None
        settings = self._settings
        plain = (
            settings.keywords.keys() <= {"num_words", "oov_token"} and len(settings.positional) < 2
        )
        marker = settings.get(None, "oov_token")
        if not (plain and isinstance(listed, tuple) and isinstance(marker, str | None)):
            return None
        lines = [line.lower().translate(_PUNCTUATION) for line in listed if isinstance(line, str)]
        if len(lines) < len(listed):
            return None
        vm.spend(sum(map(len, lines)) // 100)
        return [[word for word in line.split(" ") if word] for line in lines]

    def do_texts_to_sequences(self, vm: Runtime, texts: object) -> object:
        """The lists differ in length, so their shape is left unknown."""
        limit, words = self._state["limit"], self._state["words"]
        size = words.size if isinstance(words, _Vocabulary) else UNKNOWN
        whole = self._is_fitted_to(vm, texts) and (limit is None or isinstance(limit, int))
        highs = [
            each
            for each in (size, limit - 1 if isinstance(limit, int) else None)
            if isinstance(each, int) and each > 0
        ]
        values = Range(
            0, min(highs, default=math.inf), whole and isinstance(size, int) and size > 0
        )
        by_word = self._settings.get(4, "char_level", False) is False
        bounded = (whole and limit is None) or (by_word and isinstance(limit, int) and limit > 1)
        top = size if bounded and isinstance(size, UnknownInteger) else None
        rows = size_of(vm.length(texts))
        # The highest id is the rarest word, so only a very large sample is sure to hold it.
        ids = Array(UNKNOWN, "object", values, "ids", size_of(size), vm.span, first_axis=rows)
        tokens = _Tokens(vm, replace(ids, mixed=True, top=top))
        if lines := self._words(vm, texts):
            tokens.longest = max(map(len, lines))
        return tokens

    def do_texts_to_matrix(self, vm: Runtime, texts: object, mode: object = "binary") -> object:
        shape = (size_of(vm.length(texts)), size_of(self._state["limit"]))
        return made(vm, Array(shape, "float64", span=vm.span))

    def do_sequences_to_matrix(
        self, vm: Runtime, sequences: object, mode: object = "binary"
    ) -> object:
        return self.do_texts_to_matrix(vm, sequences)


@handler("keras.preprocessing.text.Tokenizer")
def _tokenizer(vm: Runtime, given: Arguments) -> object:
    return _Tokenizer(vm, given)
