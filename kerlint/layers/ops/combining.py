"""Shapes of ops that combine several tensors: broadcasting, joining and products."""

from collections.abc import Callable, Sequence
from string import ascii_letters

from kerlint.layers.ops.arguments import (
    OpArguments,
    Unsure,
    from_start,
    integer,
    known_shape,
    product,
    require,
    shape_of,
    spliced,
    summed,
    unsized,
)
from kerlint.layers.spec import Refused
from kerlint.model.shape import Dim, Shape, broadcast, differ
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.model.wording import format_shape


def _clash(problem: str, shapes: Sequence[Shape], axis: int | None) -> Refused:
    listed = " and ".join(map(format_shape, shapes))
    return Refused("merge", f"gets {listed}, {problem}", shapes=list(shapes), axis=axis)


def broadcast_all(shapes: Sequence[Shape]) -> Shape:
    result: Shape = ()
    for shape in shapes:
        both = broadcast(result, shape)
        if both is None or isinstance(both, Unknown):
            pairs = enumerate(zip(reversed(result), reversed(shape), strict=False), 1)
            back = next(i for i, (a, b) in pairs if differ(a, b) and 1 not in (a, b))
            axis = max(len(result), len(shape)) - back
            raise _clash("which do not broadcast", [result, shape], axis)
        result = both
    return result


def broadcasting(*names: str) -> Callable[[OpArguments], Shape]:
    return lambda given: broadcast_all([given.shape(name) for name in names])


def add_n(given: OpArguments) -> Shape:
    return _alike(given.operands("xs"))


def where(given: OpArguments) -> Shape:
    require(given["x1"] is not None or given["x2"] is not None)
    condition, values = given.shape(), broadcasting("x1", "x2")(given)
    # TensorFlow 1 and `K.switch` line a shorter condition up with the first axes, not the last.
    if 0 < len(condition) < len(values):
        both = broadcast(condition, values)
        require(both is None or both == values)
        return values
    return broadcast_all([condition, values])


def _alike(operands: list[object], free_axis: int | None = None) -> Shape:
    """The shape that all operands must have, but for one axis."""
    shapes = [shape for shape in map(shape_of, operands) if not isinstance(shape, Unknown)]
    require(bool(shapes))
    if len({len(shape) for shape in shapes}) > 1:
        raise _clash("which differ in rank", shapes, None)
    free = None if free_axis is None else from_start(free_axis, len(shapes[0]))
    result: list[Dim] = []
    for axis, dims in enumerate(zip(*shapes, strict=True)):
        sizes = {dim for dim in dims if isinstance(dim, int)}
        if len(sizes) > 1 and axis != free:
            raise _clash(f"which differ on axis {axis}", shapes, axis)
        result.append(min(sizes) if sizes else None if None in dims else UNKNOWN)
    return tuple(result)


def _joined(operands: list[object], axis: int) -> Shape:
    shape = _alike(operands, axis)
    axis = from_start(axis, len(shape))
    sizes = (UNKNOWN if isinstance(s, Unknown) else s[axis] for s in map(shape_of, operands))
    return spliced(shape, axis, summed(*sizes))


def concatenate(given: OpArguments) -> Shape:
    return _joined(given.operands("xs"), given.integer("axis"))


def append(given: OpArguments) -> Shape:
    if given["axis"] is None:
        return (summed(product(*given.shape("x1")), product(*given.shape("x2"))),)
    return _joined([given["x1"], given["x2"]], given.integer("axis"))


def joining(axis: int) -> Callable[[OpArguments], Shape]:
    """`vstack` and its kin, which first add axes to vectors."""

    def shape(given: OpArguments) -> Shape:
        operands = given.operands("xs")
        require(all(len(known_shape(operand)) > max(axis, 1) for operand in operands))
        return _joined(operands, axis)

    return shape


def stack(given: OpArguments) -> Shape:
    operands = given.operands("xs")
    shape = _alike(operands)
    axis = given.axis("axis", len(shape) + 1)
    return (*shape[:axis], len(operands), *shape[axis:])


def _contracted(first: Shape, second: Shape, ours: Sequence[int], theirs: Sequence[int]) -> Shape:
    """The axes of both that are left after summing over pairs of them."""
    require(len(ours) == len(theirs))
    for a, b in zip(ours, theirs, strict=True):
        if differ(first[a], second[b]):
            raise _clash(f"whose inner sizes {first[a]} and {second[b]} differ", [first, second], a)
    left = [dim for axis, dim in enumerate(first) if axis not in ours]
    return (*left, *(dim for axis, dim in enumerate(second) if axis not in theirs))


def _dot(first: Shape, second: Shape) -> Shape:
    if not first or not second:
        return first or second
    return _contracted(first, second, [len(first) - 1], [max(len(second) - 2, 0)])


def dot(given: OpArguments) -> Shape:
    return _dot(given.shape("x1"), given.shape("x2"))


def matmul(given: OpArguments) -> Shape:
    def operand(name: str, letter: str) -> Shape:
        shape = given.shape(name, min_rank=1)
        turned = given.flag(f"transpose_{letter}") or given.flag(f"adjoint_{letter}")
        return (*shape[:-2], *reversed(shape[-2:])) if turned else shape

    first, second = operand("x1", "a"), operand("x2", "b")
    whole = _dot(first, second)
    if len(first) == 1 or len(second) == 1:
        return whole
    return (*broadcast_all([first[:-2], second[:-2]]), first[-2], second[-1])


def inner(given: OpArguments) -> Shape:
    first, second = given.shape("x1", min_rank=1), given.shape("x2", min_rank=1)
    return _contracted(first, second, [len(first) - 1], [len(second) - 1])


def outer(given: OpArguments) -> Shape:
    return (product(*given.shape("x1")), product(*given.shape("x2")))


def tensordot(given: OpArguments) -> Shape:
    first, second = given.shape("x1"), given.shape("x2")
    if isinstance(count := given["axes"], int):
        require(0 <= count <= min(len(first), len(second)))
        return _contracted(first, second, range(len(first) - count, len(first)), range(count))
    pair = OpArguments(dict(zip("ab", given.operands("axes"), strict=False)))
    return _contracted(first, second, pair.axes("a", len(first)), pair.axes("b", len(second)))


def batch_dot(given: OpArguments) -> Shape:
    first, second = given.shape("x1", min_rank=2), given.shape("x2", min_rank=2)
    # Standalone Keras multiplied deeper tensors as `matmul` does, and tf.keras does not.
    require(max(len(first), len(second)) <= 3)
    axes = [len(first) - 1, 1] if given["axes"] is None else given.integers("axes")
    require(bool(axes))
    ours, theirs = from_start(axes[0], len(first)), from_start(axes[-1], len(second))
    require(ours > 0 and theirs > 0)
    left = _contracted(first, (None, *second[1:]), [ours], [theirs])
    return spliced(left, len(first) - 1) if len(left) > 2 else (first[0], 1)


def einsum(given: OpArguments) -> Shape:
    terms, arrow, result = given.text("subscripts").replace(" ", "").partition("->")
    operands = given.operands("operands")
    require(terms.count(",") == len(operands) - 1)
    found: dict[str, list[Dim]] = {}
    elided = []
    for term, operand in zip(terms.split(","), operands, strict=True):
        before, dots, after = term.partition("...")
        require(set(before + after) <= set(ascii_letters))
        shape = shape_of(operand)
        if isinstance(shape, Unknown):
            require(not dots)
            shape = (UNKNOWN,) * len(term)
        end = len(shape) - len(after)
        require(end >= len(before) if dots else end == len(before))
        elided.append(shape[len(before) : end])
        for letter, dim in zip(before + after, shape[: len(before)] + shape[end:], strict=True):
            found.setdefault(letter, []).append(dim)
    if not arrow:
        result = "..." + "".join(sorted(k for k, dims in found.items() if len(dims) == 1))
    before, dots, after = result.partition("...")
    require(set(before + after) <= set(found))
    size = {letter: _agreed_size(dims) for letter, dims in found.items()}
    middle = broadcast_all(elided) if dots else ()
    return (*(size[letter] for letter in before), *middle, *(size[letter] for letter in after))


def _agreed_size(dims: list[Dim]) -> Dim:
    sizes = {dim for dim in dims if isinstance(dim, int) and dim != 1}
    if len(sizes) > 1:
        raise Unsure
    if sizes:
        return sizes.pop()
    return 1 if all(dim == 1 for dim in dims) else unsized(*dims)


def attention(given: OpArguments) -> Shape:
    return (*given.shape(min_rank=1)[:-1], given.shape("value", min_rank=1)[-1])


def loss_per_sample(given: OpArguments) -> Shape:
    """Keras squeezes or adds a last axis of 1 before it compares, so only equal ranks are sure."""
    truth, predicted = given.shape("y_true"), given.shape("y_pred", min_rank=1)
    both = broadcast(truth, predicted)
    if both is None or isinstance(both, Unknown) or len(truth) != len(predicted):
        raise Unsure
    return spliced(both, from_start(integer(given.values.get("axis", -1)), len(both)))


def crossentropy(given: OpArguments) -> Shape:
    shape = given.shape("output")
    return spliced(shape, given.axis("axis", len(shape)))


def ctc_batch_cost(given: OpArguments) -> Shape:
    return (given.shape("y_pred", min_rank=1)[0], 1)
