"""One-hot columns."""

from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from ...python.values.unknowns import UnknownValue
from ...syntax.idioms import is_keyed_by_text
from ..arrays import algebra
from ..arrays.arguments import dtype_of
from ..arrays.describing import described
from ..arrays.samples import class_ids
from ..registry import function
from .tables import Table, is_frame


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
