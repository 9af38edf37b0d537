"""Predictions that meet the wrong values: by broadcasting, or in another order."""

from kerlint.model.data import Array, Range
from kerlint.model.events.arrays import Broadcast, Misaligned
from kerlint.model.shape import Shape, broadcast
from kerlint.model.unknown import Unknown

from ...python.runtime import Runtime
from ...syntax.idioms import is_only_averaged


class Gradients:
    def __init__(self, vm: Runtime) -> None:
        self.tapes = 0  # that are recording


def is_taped(vm: Runtime) -> bool:
    return vm.service(Gradients).tapes > 0


def note_operator(vm: Runtime, operator: str, first: Array, second: Array) -> bool:
    """True if predictions were broadcast."""
    predicted, other = (first, second) if first.trail.predicted else (second, first)
    made_at = predicted.trail.predicted
    if made_at is None:
        return False
    if operator in ("==", "!=") and other.encoding in ("ids", "one-hot") and other.shape != ():
        note_comparison(vm, operator, predicted, other)
    ours, theirs = predicted.shape, other.shape
    if isinstance(ours, Unknown) or isinstance(theirs, Unknown) or not _cross(ours, theirs):
        return False
    if isinstance(ours[0], int) != isinstance(theirs[0], int) and not other.mixed:
        return False  # more likely a grid of thresholds, or a few levels, than samples
    both = broadcast(ours, theirs)
    if first.trail.widened or second.trail.widened or not isinstance(both, tuple):
        return False
    if operator in ("+", "-") and is_only_averaged(vm.site):
        return False  # the mean over all pairs is the mean over the pairs that belong together
    vm.emit(Broadcast(ours, theirs, both, operator, vm.span, made_at, other.span, is_taped(vm)))
    return True


def _cross(first: Shape, second: Shape) -> bool:
    """They are (N,) and (N, 1), so broadcasting pairs each value with every other."""
    flat, column = sorted((first, second), key=len)
    if len(flat) != 1 or len(column) != 2 or column[1] != 1:
        return False
    sizes = {dim for dim in (flat[0], column[0]) if isinstance(dim, int)}
    return len(sizes) <= 1 and 1 not in sizes


def note_comparison(vm: Runtime, comparison: str, *arrays: Array) -> None:
    """The arrays are compared row by row."""
    shuffled = [array.trail for array in arrays if array.trail.shuffled]
    if any(
        isinstance(each.values, Range) and each.values.low == each.values.high for each in arrays
    ):
        return  # one label for all, so that the order does not matter
    if len(shuffled) == 1 and shuffled[0].predicted and shuffled[0].shuffled:
        vm.emit(Misaligned(comparison, vm.span, shuffled[0].predicted, shuffled[0].shuffled))
