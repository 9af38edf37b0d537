"""One-hot columns."""

from __future__ import annotations

from kerlint.frontends.source.libraries.arrays import algebra
from kerlint.frontends.source.libraries.arrays.arguments import dtype_of
from kerlint.frontends.source.libraries.arrays.describing import described
from kerlint.frontends.source.libraries.arrays.samples import class_ids
from kerlint.frontends.source.libraries.pandas.tables import Table, is_frame
from kerlint.frontends.source.libraries.registry import function
from kerlint.frontends.source.python.runtime import Runtime
from kerlint.frontends.source.python.values.unknowns import UnknownValue
from kerlint.frontends.source.syntax.idioms import is_keyed_by_text
from kerlint.model.unknown import UNKNOWN


@function("pandas.get_dummies")
def _get_dummies(
    vm: Runtime, data: object, *, dtype: object = None, prefix: object = None, **rest: object
) -> object:
    """Of one column; of a frame, too little is known."""
    array = described(vm, data)
    if is_frame(data):
        return Table(vm, (UNKNOWN, UNKNOWN))
    named = isinstance(data, UnknownValue) and is_keyed_by_text(vm.site.argument(0, "data"))
    if rest or not (named or (isinstance(array.shape, tuple) and len(array.shape) == 1)):
        return UnknownValue(harmless=True)
    ids = class_ids(array, array, vm.span)
    hot = algebra.one_hot(ids, ids.classes, dtype_of(dtype), vm.span)
    return Table(vm, hot)
