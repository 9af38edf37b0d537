"""TensorFlow's functions that make tensors, or that tell something of any value they are given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kerlint.frontends.source.library.data import algebra, numpy_joining
from kerlint.frontends.source.library.data.arrays import ArrayValue
from kerlint.frontends.source.library.data.calls import dtype_of, family, shape_of
from kerlint.frontends.source.library.data.dataset_sources import as_tensor, note_embedded
from kerlint.frontends.source.library.data.describing import Faint, described, is_unknown
from kerlint.frontends.source.library.data.elements import Draws
from kerlint.frontends.source.library.data.numpy_random import integers, normal, uniform
from kerlint.frontends.source.library.data.tree_queries import argument_node
from kerlint.frontends.source.library.registry import constant, function, handler
from kerlint.frontends.source.values.base import Arguments
from kerlint.frontends.source.values.lost import Lost
from kerlint.model.copying import replace
from kerlint.model.data import Array, Range
from kerlint.model.unknown import Unknown

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


constant("tensorflow.newaxis", None)
constant("tensorflow.experimental.numpy.newaxis", None)


def _tensor(vm: Interpreter, array: Array) -> object:
    return Faint(vm, array) if array.shape == () else ArrayValue(vm, array, tensor=True)


@family(
    "",
    {
        "tensorflow.constant": "constant",
        "tensorflow.convert_to_tensor keras.ops.convert_to_tensor": "convert_to_tensor",
    },
)
def _constant(name: str, vm: Interpreter, given: Arguments) -> object:
    value, dtype = given.get(0, "value", Lost()), given.get(1, "dtype")
    if is_unknown(value) and not isinstance(value, Faint):
        return vm.lost(f"{name}() of a value that is not known", value)
    if name == "constant":
        note_embedded(vm, name, value, argument_node(vm, 0, "value"))
    array = described(vm, as_tensor(vm, value))
    if name == "constant" and (shape := given.get(2, "shape")) is not None:
        array = algebra.reshaped(array, shape_of(vm, shape))
    return _tensor(vm, array if dtype is None else algebra.cast(array, dtype_of(dtype)))


@family("", {"tensorflow.zeros keras.ops.zeros": 0, "tensorflow.ones keras.ops.ones": 1})
def _filled(fill: int, vm: Interpreter, given: Arguments) -> object:
    shape, dtype = shape_of(vm, given.get(0, "shape")), dtype_of(given.get(1, "dtype"), "float32")
    return _tensor(vm, Array(shape, dtype, Range(fill, fill), span=vm.span))


@handler("tensorflow.random.normal", "tensorflow.random_normal", "keras.random.normal")
def _normal(vm: Interpreter, given: Arguments) -> object:
    vm.service(Draws).note("random.normal")
    shape = shape_of(vm, given.get(0, "shape"))
    array = normal(vm, shape, given.get(1, "mean", 0), given.get(2, "stddev", 1))
    return _tensor(vm, replace(array, dtype=dtype_of(given.get(3, "dtype"), "float32")))


@handler("tensorflow.random.uniform", "tensorflow.random_uniform", "keras.random.uniform")
def _uniform(vm: Interpreter, given: Arguments) -> object:
    vm.service(Draws).note("random.uniform")
    shape, dtype = shape_of(vm, given.get(0, "shape")), dtype_of(given.get(3, "dtype"), "float32")
    low, high = given.get(1, "minval", 0), given.get(2, "maxval")
    if isinstance(dtype, Unknown):
        return _tensor(vm, Array(shape, span=vm.span))
    if algebra.is_whole(dtype):
        return _tensor(vm, integers(vm, shape, low, high, dtype))
    return _tensor(vm, replace(uniform(vm, shape, low, 1 if high is None else high), dtype=dtype))


@function("tensorflow.concat")
def _concat(vm: Interpreter, values: object, axis: object, name: object = None) -> object:
    array = described(vm, numpy_joining.concatenate(vm, values, axis))
    # Parts of which nothing is known may be symbolic.
    return Faint(vm, array) if isinstance(array.shape, Unknown) else _tensor(vm, array)
