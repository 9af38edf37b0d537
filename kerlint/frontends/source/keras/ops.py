"""Functions and operators on tensors."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from ..python.runtime import Runtime
from .convert import operand
from .eager import note_op
from .precision import STRICT_OPS, note_operands
from .session import builder_of
from .tensors import leaves, outputs_of, package_of

if TYPE_CHECKING:
    from kerlint.layers.ops import Spelling

    from ..python.values.base import Arguments


@lru_cache(maxsize=4096)
def op_at(path: str) -> Spelling | None:
    from kerlint.layers.ops import spelling_of

    return spelling_of(path)


def operate(vm: Runtime, path: str, arguments: Arguments) -> object:
    """Apply a function on tensors. One that has no spec is not followed."""
    op = op_at(path)
    if op is None:
        return vm.unknown_call(f"{path}(), which kerlint does not know", arguments, harmless=True)
    positional = [operand(vm, each) for each in arguments.positional]
    keywords = {name: operand(vm, each) for name, each in arguments.keywords.items()}
    bound = op.bind(positional, keywords, arguments.complete)
    vm.spend(5)
    if bound.get("data_format", "") is None and path.startswith("keras."):
        bound["data_format"] = builder_of(vm).data_format
    call = builder_of(vm).operate(op.name, bound, vm.span)
    call.layer.config["function"] = path  # several functions may share one op
    given = leaves(vm, arguments.values)
    if op.of_tensorflow and op.name in STRICT_OPS:
        note_operands(vm, "tf" + path.removeprefix("tensorflow"), given)
    if call.scope is None:
        note_op(vm, call, given)
    return outputs_of(vm, call, package_of(given))
