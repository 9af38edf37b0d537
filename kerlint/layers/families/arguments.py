"""Reading a layer's arguments, any of which may be unknown or of the wrong type."""

from collections.abc import Mapping

from kerlint.layers.spec import Refused, Untraceable
from kerlint.model.nodes import Call, Tensor
from kerlint.model.shape import Dim, Shape, element_count
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown
from kerlint.model.wording import plural

Config = Mapping[str, object]


def whole(value: object, least: int | None = None) -> Maybe[int]:
    if isinstance(value, int) and not isinstance(value, bool) and (least is None or value >= least):
        return value
    return UNKNOWN


def size(config: Config, key: str) -> Maybe[int]:
    return whole(config.get(key), least=1)


def flag(config: Config, key: str) -> Maybe[bool]:
    value = config.get(key)
    return bool(value) if value is None or isinstance(value, (int, str)) else UNKNOWN


def decided(config: Config, key: str) -> bool:
    """A flag that must be known, because it decides which weights or outputs there are."""
    value = flag(config, key)
    if isinstance(value, Unknown):
        raise Untraceable(f"the value of {key} is not known")
    return value


def listed(value: object) -> list[object]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def per_axis(config: Config, key: str, rank: int) -> list[object]:
    """An argument that is one value for all spatial axes, or one for each."""
    value = config.get(key)
    if not isinstance(value, (list, tuple)):
        return [value] * rank
    if len(value) != rank:
        wanted = plural(rank, "number")
        raise Refused("argument", f"needs {wanted} for {key}, and gets {len(value)}")
    return list(value)


def sizes(config: Config, key: str, rank: int) -> list[Maybe[int]]:
    return [whole(value, least=1) for value in per_axis(config, key, rank)]


def times(*factors: Dim) -> Dim:
    """As Keras multiplies axes: a product with `None` in it is `None`."""
    return None if None in factors else element_count(factors)


def plus(*terms: Dim) -> Dim:
    if None in terms:
        return None
    known = [term for term in terms if isinstance(term, int)]
    return sum(known) if len(known) == len(terms) else UNKNOWN


def axis_size(shape: Maybe[Shape], axis: int) -> Dim:
    if isinstance(shape, Unknown) or not -len(shape) <= axis < len(shape):
        return UNKNOWN
    return shape[axis]


def shape_of(value: object) -> Maybe[Shape]:
    return value.shape if isinstance(value, Tensor) else UNKNOWN


def sole_input(call: Call) -> Tensor:
    """The first argument of a layer that takes one tensor."""
    given = listed(next(iter(call.arguments.values()), None))
    if len(given) != 1 or not isinstance(given[0], Tensor):
        raise Untraceable(f"{call.layer.type} is not called on one tensor")
    return given[0]


def input_list(call: Call) -> list[Maybe[Shape]]:
    """The shapes in the first argument of a layer that takes several tensors."""
    given = next(iter(call.arguments.values()), None)
    # A tensor of unknown shape may stand for a list that a front end lost track of.
    if isinstance(given, Tensor) and given.source != "data" and isinstance(given.shape, tuple):
        raise Refused("argument", "needs its inputs in one list, and gets a single tensor")
    if not isinstance(given, (list, tuple)) or not given:
        raise Untraceable(f"{call.layer.type} is not called on a list of tensors")
    return [shape_of(item) for item in given]
