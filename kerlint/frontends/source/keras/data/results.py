"""The arrays that models, layers and ops give for arrays."""

from collections.abc import Sequence

from kerlint.model.copying import replace
from kerlint.model.data import Array, Scaling, Trail
from kerlint.model.nodes import Call, Tensor
from kerlint.model.scaling import keeps_scale, linear_map, scaling_by
from kerlint.model.shape import Shape, differ
from kerlint.model.training import Run
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

from ...libraries.arrays import algebra, arithmetic
from ...libraries.arrays.arguments import size_of
from ...libraries.arrays.describing import UnknownArray, array_of, described
from ...libraries.arrays.elements import Draws
from ...libraries.arrays.values import ArrayValue, operate
from ...python.runtime import Runtime

_OPERATORS = {
    "add": "+", "subtract": "-", "squared_difference": "-", "multiply": "*", "divide": "/",
    "equal": "==", "not_equal": "!=",
}  # fmt: skip
_RANDOM_OPS = frozenset({"uniform", "normal", "truncated_normal", "randint", "random_crop"})
_LONGEST_CHAIN = 100


def result_of(vm: Runtime, output: Tensor, given: Sequence[object], run: Run | None) -> object:
    """The concrete array that a model (with its `run`), a layer or an op gives for `given`.

    For `predict`, and for a model with a graph of its own, `output` is the graph's output, with
    `None` for the rows. Otherwise its producers lead back to tensors whose source is "data".
    """
    arrays = [each for each in given if array_of(each) is not None]
    chain = _chain(output)
    _note_draws(vm, chain, run)
    if run is None and chain and chain[-1].layer.type in _OPERATORS and len(chain) == 1:
        return _operator(vm, chain[-1], output)
    sources = [described(vm, each) for each in arrays]
    result = Array(
        _shape(output, sources, run), output.dtype, span=vm.span, trail=algebra.trail_of(sources)
    )
    if chain and chain[-1].layer.type == "expand_dims" and chain[-1].arguments.get("axis") == 0:
        result = replace(result, first_axis=1) if isinstance(result.shape, Unknown) else result
    whole = bool(chain) and chain[0].inputs[:1] != () and chain[0].inputs[0].producer is None
    followed = _through(vm, chain, sources[0]) if whole and len(sources) == 1 else None
    if followed is not None:
        result = replace(followed, shape=result.shape, dtype=result.dtype, first_axis=UNKNOWN)
    elif run is not None:
        bounded = bool(chain) and chain[-1].activation in ("sigmoid", "softmax")
        trail = Trail(predicted=run.span, shuffled=run.data.shuffle_span)
        result = replace(result, values=algebra.WITHIN_UNIT if bounded else UNKNOWN, trail=trail)
    return ArrayValue(vm, result, tensor=run is None or run.method == "call")


def _chain(output: Tensor) -> list[Call]:
    """The last calls that led to the tensor, each through its first input; the earliest first."""
    calls: list[Call] = []
    while output.producer and len(calls) < _LONGEST_CHAIN:
        calls.append(output.producer)
        if not output.producer.inputs:
            break
        output = output.producer.inputs[0]
    return calls[::-1]


def _shape(output: Tensor, sources: Sequence[Array], run: Run | None) -> Maybe[Shape]:
    if isinstance(output.shape, Unknown):
        return UNKNOWN
    shape = tuple(map(size_of, output.shape))
    layered = output.producer is not None and output.producer.layer.kind != "op"
    if run is None and layered and any(isinstance(each.shape, Unknown) for each in sources):
        return UNKNOWN  # a layer takes it for a batch, and it may be one sample
    if run is None or run.graph is None or not shape or output.shape[0] is not None:
        return shape
    fed = run.data.x if isinstance(run.data.x, tuple) else ()
    for array, expected in zip(fed, run.graph.inputs, strict=False):
        found, wanted = array.shape, expected.shape
        if isinstance(found, Unknown):
            if not run.graph.declared_input or run.method == "call":  # it may be one sample
                return UNKNOWN
        elif isinstance(wanted, tuple) and (
            len(found) != len(wanted) or any(map(differ, found, wanted))
        ):
            return UNKNOWN
    return (size_of(fed[0].rows) if fed and run.data.kind == "arrays" else UNKNOWN, *shape[1:])


def _operator(vm: Runtime, call: Call, output: Tensor) -> object:
    name, given = call.layer.type, vm.arguments.values
    by_position = len(vm.arguments.positional) == 2 == len(given)
    result = operate(vm, _OPERATORS[name], given[0], given[1], True) if by_position else None
    array = (
        result.array
        if isinstance(result, (ArrayValue, UnknownArray))
        else Array(output.shape, span=vm.span)
    )
    return ArrayValue(
        vm, algebra.forgotten(array) if name == "squared_difference" else array, tensor=True
    )


def _through(vm: Runtime, chain: Sequence[Call], array: Array) -> Array | None:
    """What the calls make of the values; `None` if one of them is not of a kind that is known."""
    for call in chain:
        name, output = call.layer.type, call.output
        if name not in ("cast", "convert_to_tensor", "one_hot", "expand_dims"):
            array = algebra.plain(array)  # an op may cut rows or columns out
        if line := linear_map(call):
            array = arithmetic.mapped(
                replace(array, dtype="float32"), *line, scaling_by(call, line[0])
            )
        elif name in ("cast", "convert_to_tensor"):
            array = array if call.arguments["dtype"] is None else algebra.cast(array, output.dtype)
        elif name == "convert_image_dtype" and array.dtype == "uint8" and output.dtype == "float32":
            step = Scaling("convert_image_dtype", call.span, 1 / 255)
            array = arithmetic.mapped(replace(array, dtype="float32"), 1 / 255, 0, step)
        elif name == "one_hot" and call.arguments.get("axis") in (None, -1):
            smoothed = any(call.arguments.get(key) is not None for key in ("on_value", "off_value"))
            hot = algebra.one_hot(
                array, size_of(call.arguments["num_classes"]), output.dtype, vm.span
            )
            array = algebra.forgotten(hot) if smoothed else hot
        elif name == "argmax":
            array = algebra.positions(array, output.shape, call.arguments.get("axis"), vm.span)
        elif name == "expand_dims":
            array = algebra.widened(array)
        elif call.role == "reshape" and len(call.inputs) == 1:
            array = algebra.reshaped(
                array, UNKNOWN if name in ("transpose", "Permute") else output.shape
            )
        elif array.encoding == "pixels" and (keeps_scale(call) or "flip" in _function(call)):
            continue
        else:
            return None
    return array


def _function(call: Call) -> str:
    """The library's own name for the function behind an op: "random_flip_left_right"."""
    path = call.config.get("function") if call.layer.kind == "op" else None
    return path.rpartition(".")[2] if isinstance(path, str) else ""


def _note_draws(vm: Runtime, chain: Sequence[Call], run: Run | None) -> None:
    if vm.arguments.keywords.get("training", True) is not True:
        return
    for call in chain:
        name, called = call.layer.type, _function(call)
        if name.startswith("Rand") and call.layer.kind == "layer":
            vm.service(Draws).note(name)
        elif run is None and called.startswith("random") and name in (*_RANDOM_OPS, "adjust_image"):
            vm.service(Draws).note(called)
