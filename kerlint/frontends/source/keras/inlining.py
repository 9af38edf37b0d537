"""Calls of nested models, custom layers and Lambdas, whose own calls go into the graph."""

from collections.abc import Callable

from kerlint.model.nodes import Gap, Layer, Tensor

from ..python import limits
from ..python.runtime import Runtime
from ..python.values.base import Arguments, Raised
from ..python.values.constants import is_scalar
from ..python.values.unknowns import UnknownValue
from .layers import as_inputs
from .session import builder_of
from .tensors import TensorValue, as_tensor, leaves, map_leaves, package_of


def apply_inlined(
    vm: Runtime, layer: Layer, arguments: Arguments, body: Callable[[Arguments], object]
) -> object:
    """Call a nested model, a custom layer or a Lambda: `body` makes the calls inside it."""
    if (around := builder_of(vm).scope) and len(around.chain()) >= limits.CALL_DEPTH:
        return vm.unknown_call(f"{layer.type}, which is nested too deeply", arguments, True)
    keywords = {name: _entering(vm, value) for name, value in arguments.keywords.items()}
    if arguments.positional:
        first, *others = arguments.positional
        positional = (as_inputs(vm, first), *(_entering(vm, each) for each in others))
    else:
        positional = ()
        keywords |= {name: as_inputs(vm, keywords[name]) for name in list(keywords)[:1]}
    arguments = Arguments(positional, keywords, arguments.complete, starred=arguments.starred)
    inputs, span = vm.tensors_under(arguments.values), vm.span
    package = package_of(leaves(vm, arguments.values))
    mode = arguments.get(None, "training")
    training = None if mode is None else vm.truth(mode)
    with builder_of(vm).inside(layer, inputs, span, training) as scope:
        try:
            result = body(arguments)
        except Raised:
            result = UnknownValue(Gap(span, f"{layer.type}, which raises an exception here"))
        outputs: list[Tensor] = []

        def leave(leaf: object) -> object:
            if is_scalar(leaf) and leaf is not result:
                return leaf
            if not isinstance(leaf, TensorValue) and not vm.tensors_under(leaf):
                if leaf is not result:
                    return leaf
                gap = leaf.gap if isinstance(leaf, UnknownValue) else None
                leaf = UnknownValue(gap or Gap(span, f"what {layer.type} returns"), inputs)
            builder_of(vm).leave(scope, as_tensor(vm, leaf))
            outputs.extend(scope.outputs)
            return TensorValue(outputs[-1], package)

        returned = map_leaves(vm, result, leave)
        scope.outputs = tuple(outputs)
    if layer.built_for is None:
        layer.built_for = tuple(tensor.shape for tensor in inputs)
    return returned


def _entering(vm: Runtime, value: object) -> object:
    """A gap before a call belongs to the caller, not to what is called."""
    carries = type(value) is UnknownValue and value.tensors
    return TensorValue(as_tensor(vm, value)) if carries else value
