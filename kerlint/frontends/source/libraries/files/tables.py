"""The arguments of a call that reads a text table, as pandas and NumPy may be given them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.dicts import DictValue
from ...python.values.lists import ListValue
from ..arrays.arguments import dtype_of
from ..external import External
from .access import DataAccess

if TYPE_CHECKING:
    from kerlint.workspace.data.tables import Contents

_DEEPEST = 3


class _NotPlain(Exception):
    pass


def read_text_table(
    vm: Runtime, function: str, path_keyword: str, parameters: Sequence[str], given: Arguments
) -> Contents | None:
    """`parameters` are those that may follow the path by position."""
    from kerlint.workspace.data.tables import ARGUMENTS, Pairs, read_table

    access, path = vm.service(DataAccess), given.get(0, path_keyword)
    named = dict(zip(parameters, given.positional[1:], strict=False)) | given.keywords
    named.pop(path_keyword, None)
    options = []
    for name, value in sorted(named.items()):
        try:
            if name not in ARGUMENTS[function]:
                raise _NotPlain
            options.append((name, _plain(vm, value, name == "dtype")))
        except _NotPlain:
            access.note_unread(f"{function} is given {name}=, which kerlint does not pass on")
            return None
    if not given.complete or len(given.positional) > len(parameters) + 1:
        access.note_unread(f"not all arguments of {function} are known")
        return None
    return access.read(path, read_table, function, Pairs(options), with_name=True)


def _plain(vm: Runtime, value: object, is_dtype: bool, depth: int = 0) -> object:
    from kerlint.workspace.data.tables import Pairs

    if is_dtype and isinstance(value, (str, External)):
        dtype = "category" if value == "category" else dtype_of(value)
        if isinstance(dtype, str):
            return "str" if dtype == "string" else dtype
    elif isinstance(value, str | int | float | None):
        return value
    elif isinstance(value, DictValue) and value.entries.closed and depth < _DEEPEST:
        entries = value.entries.known.items()
        return Pairs((key, _plain(vm, each, is_dtype, depth + 1)) for key, each in entries)
    elif isinstance(value, (ListValue, tuple, range)):
        listed = vm.elements(value)
        if isinstance(listed, tuple) and depth < _DEEPEST:
            return tuple(_plain(vm, each, is_dtype, depth + 1) for each in listed)
    raise _NotPlain
