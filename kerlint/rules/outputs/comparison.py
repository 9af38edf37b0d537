"""What a loss makes of targets and predictions of two shapes."""

from typing import Literal

from kerlint.model.shape import Shape, broadcast, differ
from kerlint.rules.outputs.objectives import Family

Outcome = Literal["fits", "fails", "broadcasts"]
_ROWS = -1  # a size for the batch axis that matches no other


def compare(target: Shape, predicted: Shape, family: Family, major: int) -> Outcome:
    """Says "fits" unless the shapes surely do not."""
    if not target or not predicted:
        return "fits"
    if family == "sparse":
        return "fits" if _ids_fit(target[1:], predicted[1:], major) else "fails"
    first, second = _same_rank((_ROWS, *target[1:]), (_ROWS, *predicted[1:]))
    if len(first) == len(second) and not any(map(differ, first, second)):
        return "fits"
    longer = max(first, second, key=len)
    if abs(len(first) - len(second)) == 1 and not isinstance(longer[-1], int):
        return "fits"
    if major < 3 and len(first) == 1 and len(second) == 2:
        first = (*first, 1)
    strict = family == "categorical" or (family == "binary" and major >= 3)
    if strict or broadcast(first, second) is None:
        return "fails"
    # One value for a whole map, as a PatchGAN's target, is broadcast on purpose.
    one_value = len(first) == len(second) > 3 and not any(differ(size, 1) for size in first[1:])
    return "fits" if one_value else "broadcasts"


def _same_rank(first: Shape, second: Shape) -> tuple[Shape, Shape]:
    """Keras adds or drops a last axis of 1."""
    if len(first) == len(second) + 1 and first[-1] == 1:
        return first[:-1], second
    if len(second) == len(first) + 1 and second[-1] == 1:
        return first, second[:-1]
    return first, second


def _ids_fit(ids: Shape, scores: Shape, major: int) -> bool:
    """Without the batch axis. Keras 2 flattens both, so axes of size 1 do not count."""
    steps = scores[:-1]
    if major < 3:
        if not all(isinstance(size, int) for size in (*ids, *steps)):
            return True
        ids, steps = (tuple(size for size in shape if size != 1) for shape in (ids, steps))
    if len(ids) == len(steps) + 1 and not differ(ids[-1], 1):
        ids = ids[:-1]
    return len(ids) == len(steps) and not any(map(differ, ids, steps))
