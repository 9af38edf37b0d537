"""`sklearn.utils.class_weight`."""

from kerlint.model.data import Array
from kerlint.model.unknown import UNKNOWN

from ...python.runtime import Runtime
from ..arrays.arguments import size_of
from ..arrays.values import made
from ..registry import function


@function("sklearn.utils.class_weight.compute_class_weight", "sklearn.utils.compute_class_weight")
def _class_weights(
    vm: Runtime, class_weight: object, classes: object, y: object, sample_weight: object = None
) -> object:
    return made(vm, Array((size_of(vm.length(classes)),), "float64", UNKNOWN, span=vm.span))
