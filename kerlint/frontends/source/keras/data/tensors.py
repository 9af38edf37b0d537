"""TensorFlow's functions that make tensors, or that tell something of any value they are given."""

from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.unknown import Unknown

from ...libraries.arrays import algebra
from ...libraries.arrays.arguments import dtype_of, family, shape_of
from ...libraries.arrays.describing import UnknownArray, described, is_unknown
from ...libraries.arrays.elements import Draws
from ...libraries.arrays.tensors import as_tensor, note_embedded
from ...libraries.arrays.values import ArrayValue
from ...libraries.numpy import joining as numpy_joining
from ...libraries.numpy.random import integers, normal, uniform
from ...libraries.registry import constant, function, handler
from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ...python.values.unknowns import UnknownValue

constant("tensorflow.newaxis", None)
constant("tensorflow.experimental.numpy.newaxis", None)


def _tensor(vm: Runtime, array: Array) -> object:
    return UnknownArray(vm, array) if array.shape == () else ArrayValue(vm, array, tensor=True)


@family(
    "",
    {
        "tensorflow.constant": "constant",
        "tensorflow.convert_to_tensor keras.ops.convert_to_tensor": "convert_to_tensor",
    },
)
def _constant(name: str, vm: Runtime, given: Arguments) -> object:
    value, dtype = given.get(0, "value", UnknownValue()), given.get(1, "dtype")
    if is_unknown(value) and not isinstance(value, UnknownArray):
        return vm.unknown(f"{name}() of a value that is not known", value)
    if name == "constant":
        note_embedded(vm, name, value, vm.site.argument(0, "value"))
    array = described(vm, as_tensor(vm, value))
    if name == "constant" and (shape := given.get(2, "shape")) is not None:
        array = algebra.reshaped(array, shape_of(vm, shape))
    return _tensor(vm, array if dtype is None else algebra.cast(array, dtype_of(dtype)))


@family("", {"tensorflow.zeros keras.ops.zeros": 0, "tensorflow.ones keras.ops.ones": 1})
def _filled(fill: int, vm: Runtime, given: Arguments) -> object:
    shape, dtype = shape_of(vm, given.get(0, "shape")), dtype_of(given.get(1, "dtype"), "float32")
    return _tensor(vm, Array(shape, dtype, Range(fill, fill), span=vm.span))


@handler("tensorflow.random.normal", "tensorflow.random_normal", "keras.random.normal")
def _normal(vm: Runtime, given: Arguments) -> object:
    vm.service(Draws).note("random.normal")
    shape = shape_of(vm, given.get(0, "shape"))
    array = normal(vm, shape, given.get(1, "mean", 0), given.get(2, "stddev", 1))
    return _tensor(vm, replace(array, dtype=dtype_of(given.get(3, "dtype"), "float32")))


@handler("tensorflow.random.uniform", "tensorflow.random_uniform", "keras.random.uniform")
def _uniform(vm: Runtime, given: Arguments) -> object:
    vm.service(Draws).note("random.uniform")
    shape, dtype = shape_of(vm, given.get(0, "shape")), dtype_of(given.get(3, "dtype"), "float32")
    low, high = given.get(1, "minval", 0), given.get(2, "maxval")
    if isinstance(dtype, Unknown):
        return _tensor(vm, Array(shape, span=vm.span))
    if algebra.is_integer(dtype):
        return _tensor(vm, integers(vm, shape, low, high, dtype))
    return _tensor(vm, replace(uniform(vm, shape, low, 1 if high is None else high), dtype=dtype))


@function("tensorflow.concat")
def _concat(vm: Runtime, values: object, axis: object, name: object = None) -> object:
    array = described(vm, numpy_joining.concatenate(vm, values, axis))
    # Parts of which nothing is known may be symbolic.
    return UnknownArray(vm, array) if isinstance(array.shape, Unknown) else _tensor(vm, array)
