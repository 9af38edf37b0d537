"""KL407: an array of training data is joined onto itself, round after round."""

from collections.abc import Iterator

from kerlint.model.data import Array
from kerlint.model.shape import byte_count
from kerlint.model.wording import format_bytes
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        parts = (run.data.x, run.data.y) if run.trains else ()
        for array in (array for part in parts if isinstance(part, tuple) for array in part):
            if array.trail.grown:
                size = _size(array)
                peak = f"{format_bytes(2 * size)}, twice its size," if size else "twice its size"
                message = (
                    "each round copies the whole array so far, so the time grows with the square "
                    f"of the rounds and it takes {peak} at the end; append to a list, and call "
                    "np.concatenate once after the loop"
                )
                related = [(run.span, "the array is trained on here")]
                yield Hit(array.trail.grown, message, related, 2 * size if size else None)


def _size(array: Array) -> int | None:
    """Only while it is as the loop left it."""
    size = byte_count(array.shape, array.dtype)
    return size if isinstance(size, int) and array.join else None
