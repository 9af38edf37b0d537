"""Tables of numbers in text files."""

from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ..arrays.arguments import column_count, family
from ..arrays.values import ArrayValue

_FRAME = (UNKNOWN, UNKNOWN)


class Numbers(ArrayValue):
    """A text file gives one axis or two; a key of two parts tells which."""

    def item(self, vm: Runtime, key: object) -> object:
        if not isinstance(key, tuple) or len(key) != 2 or any(p is None or p is ... for p in key):
            return super().item(vm, key)
        known = isinstance(self.array.shape, tuple)
        table = self.view(vm, self.array if known else Array(_FRAME, span=self.array.span))
        part = table.item(vm, key)
        if (
            isinstance(part, ArrayValue)
            and part.array.shape == _FRAME
            and isinstance(key[0], slice)
        ):
            return part.view(vm, replace(part.array, shape=(UNKNOWN, column_count(vm, key[1]))))
        return part


@family("numpy.", {"loadtxt genfromtxt": None})
def _read_numbers(_: None, vm: Runtime, given: Arguments) -> object:
    return Numbers(vm, Array(span=vm.span))
