"""Reading an op's arguments, any of which may be unknown or of the wrong kind."""

from collections.abc import Callable, Mapping

from kerlint.model.data import Array
from kerlint.model.nodes import Tensor
from kerlint.model.shape import Dim, Shape, as_dim, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

MAX_RANK = 32
MAX_OUTPUTS = 4096


class Unsure(Exception):
    """The arguments do not tell the output's shape."""


class OpArguments:
    """Each getter raises `Unsure` unless the argument is known and of the kind asked for."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self.values = values

    def __getitem__(self, name: str) -> object:
        return self.values.get(name)

    @property
    def first(self) -> object:
        return next(iter(self.values.values()))

    def is_given(self, name: str) -> bool:
        """Whether it is other than `None`, which an unknown argument may well be."""
        require(not isinstance(self[name], Unknown))
        return self[name] is not None

    def attempt(self, rule: Callable[["OpArguments"], Shape]) -> Maybe[Shape]:
        try:
            return rule(self)
        except Unsure:
            return UNKNOWN

    def shape(self, name: str | None = None, min_rank: int = 0) -> Shape:
        """The shape of an operand; by default of the first."""
        shape = known_shape(self[name] if name else self.first)
        require(len(shape) >= min_rank)
        return shape

    def operands(self, name: str) -> list[object]:
        value = self[name]
        if not isinstance(value, (list, tuple)) or not value:
            raise Unsure
        return list(value)

    def integer(self, name: str) -> int:
        return integer(self[name])

    def integers(self, name: str) -> list[int]:
        value = self[name]
        return [integer(item) for item in (value if isinstance(value, (list, tuple)) else [value])]

    def flag(self, name: str) -> bool:
        value = self[name]
        if value is not None and not isinstance(value, int):
            raise Unsure
        return bool(value)

    def text(self, name: str) -> str:
        value = self[name]
        if not isinstance(value, str):
            raise Unsure
        return value

    def axis(self, name: str, rank: int) -> int:
        return from_start(self.integer(name), rank)

    def axes(self, name: str, rank: int) -> list[int]:
        """All of them if the argument is `None`."""
        if self[name] is None:
            return list(range(rank))
        axes = [from_start(axis, rank) for axis in self.integers(name)]
        require(len(set(axes)) == len(axes))
        return axes

    def sizes(self, name: str) -> Shape:
        """An argument that spells out a shape, or one number for each axis."""
        value = self[name]
        if isinstance(value, (list, tuple)):
            return tuple(map(as_dim, value))
        if value is None or isinstance(value, int):
            return (as_dim(value),)
        shape = known_shape(value)  # a tensor of sizes tells only how many there are
        require(len(shape) <= 1)
        rank = integer(shape[0]) if shape else 1
        require(rank <= MAX_RANK)
        return (UNKNOWN,) * rank


def require(condition: bool) -> None:
    if not condition:
        raise Unsure


def integer(value: object) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise Unsure
    return value


def from_start(axis: int, rank: int) -> int:
    require(-rank <= axis < rank)
    return axis % rank


def shape_of(operand: object, depth: int = 0) -> Maybe[Shape]:
    """`None` is a size that is set at run time, and so a scalar."""
    if isinstance(operand, (Tensor, Array)):
        return operand.shape
    if operand is None or isinstance(operand, (int, float, complex, str)):
        return ()
    if not isinstance(operand, (list, tuple)) or depth > MAX_RANK:
        return UNKNOWN
    inner = shape_of(operand[0], depth + 1) if operand else ()
    return inner if isinstance(inner, Unknown) else (len(operand), *inner)


def known_shape(operand: object) -> Shape:
    shape = shape_of(operand)
    if isinstance(shape, Unknown):
        raise Unsure
    return shape


def unsized(*dims: Dim) -> Dim:
    """The result of arithmetic on axes of which one has no size."""
    return UNKNOWN if any(isinstance(dim, Unknown) for dim in dims) else None


def product(*dims: Dim) -> Dim:
    count = element_count(dims)
    return count if isinstance(count, int) else unsized(*dims)


def summed(*dims: Dim) -> Dim:
    sizes = [dim for dim in dims if isinstance(dim, int)]
    return sum(sizes) if len(sizes) == len(dims) else unsized(*dims)


def spliced(shape: Shape, axis: int, *dims: Dim) -> Shape:
    """The shape with one axis replaced by any number of others."""
    return (*shape[:axis], *dims, *shape[axis + 1 :])
