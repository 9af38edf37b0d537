"""`argmax` on predictions."""

from kerlint.model.data import Array
from kerlint.model.events.training import ArgmaxOfOne
from kerlint.model.unknown import Unknown

from ...python.runtime import Runtime


def note_argmax(vm: Runtime, array: Array, axis: object) -> None:
    shape, predicted = array.shape, array.trail.predicted
    if predicted is None or isinstance(shape, Unknown) or not shape:
        return
    if axis is None:
        single = all(size == 1 for size in shape)
    else:  # axis 0 picks among the samples, however few there are
        axes = range(-len(shape), len(shape))
        single = any(each == axis != 0 and shape[each] == 1 for each in axes)
    if single:
        made_in = [run.branch for run in vm.facts.runs if run.span == predicted][-1:]
        vm.emit(ArgmaxOfOne(shape, vm.span, predicted, (*made_in, vm.facts.branch)))
