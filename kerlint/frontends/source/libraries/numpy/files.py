"""Arrays in files: tables of numbers in text, `.npy` and `.npz`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.model.columns import Highest, Lineage
from kerlint.model.copying import replace
from kerlint.model.data import Array
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Elements, Value
from ...python.values.lists import ListValue
from ...python.values.unknowns import UnknownInteger, UnknownValue
from ..arrays import algebra
from ..arrays.arguments import column_count, family
from ..arrays.values import ArrayValue
from ..files.access import DataAccess
from ..files.tables import read_text_table
from ..registry import constant, handler

if TYPE_CHECKING:
    from kerlint.workspace.data.tables import Contents

_FRAME = (UNKNOWN, UNKNOWN)

for _name in ("nan", "NaN"):
    constant(f"numpy.{_name}", float("nan"))


class Numbers(ArrayValue):
    """A text file gives one axis or two; a key of two parts tells which."""

    def item(self, vm: Runtime, key: object) -> object:
        if not isinstance(key, tuple) or len(key) != 2 or any(p is None or p is ... for p in key):
            return super().item(vm, key)
        known = isinstance(self.array.shape, tuple)
        table = self.view(vm, self.rooted if known else Array(_FRAME, span=self.array.span))
        part = table.item(vm, key)
        if not isinstance(part, ArrayValue) or not isinstance(key[0], slice):
            return part
        if part.array.shape != (part.array.rows, UNKNOWN) or part.array.aligned:
            return part
        return part.view(vm, replace(part.array, shape=(part.array.rows, column_count(vm, key[1]))))


def _of_file(vm: Runtime, contents: Contents | None, path: object = None) -> Array:
    if contents is None:
        return Array(span=vm.span, highest=Highest(UnknownInteger()))
    lineage = Lineage.of_file(path)
    array = Array(contents.shape, contents.dtype, span=vm.span, lineage=lineage)
    array = algebra.restated(array, contents.columns)
    if array.aligned:
        return array
    (whole,) = contents.columns
    classes = contents.shape[-1] if whole.encoding == "one-hot" else UNKNOWN
    return replace(array, values=whole.values, encoding=whole.encoding, classes=classes)


@family("numpy.", {
    "loadtxt": ("loadtxt", "dtype comments delimiter converters skiprows usecols"),
    "genfromtxt": ("genfromtxt", "dtype comments delimiter skip_header skip_footer"),
})  # fmt: skip
def _read_numbers(reader: tuple[str, str], vm: Runtime, given: Arguments) -> object:
    contents = read_text_table(vm, reader[0], "fname", reader[1].split(), given)
    return Numbers(vm, _of_file(vm, contents, given.get(0, "fname")))


@handler("numpy.load")
def _load(vm: Runtime, given: Arguments) -> object:
    from kerlint.workspace.data.arrays import Archive, read_array

    access, path = vm.service(DataAccess), given.get(0, "file")
    contents = access.read(path, read_array, with_name=True)
    if isinstance(contents, Archive):
        return _Archive(path, contents.names)
    return ArrayValue(vm, _of_file(vm, contents, path))


@dataclass(eq=False)
class _Archive(Value):
    path: object
    names: tuple[str, ...]

    def attribute(self, vm: Runtime, name: str) -> object:
        return ListValue(vm, self.names) if name == "files" else UnknownValue(harmless=True)

    def elements(self, vm: Runtime) -> Elements:
        return self.names

    def contains(self, vm: Runtime, item: object) -> Maybe[bool]:
        return item in self.names if isinstance(item, str) else UNKNOWN

    def item(self, vm: Runtime, key: object) -> object:
        from kerlint.workspace.data.arrays import Archive, read_array

        if not isinstance(key, str):
            return ArrayValue(vm, _of_file(vm, None))
        contents = vm.service(DataAccess).read(self.path, read_array, key, with_name=True)
        return ArrayValue(vm, _of_file(vm, None if isinstance(contents, Archive) else contents))
