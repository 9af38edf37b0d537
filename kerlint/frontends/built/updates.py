"""Seeing which weights an optimizer is given gradients for, on any backend."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from kerlint.frontends.built.dialect import Dialect
from kerlint.frontends.built.patching import around, patched
from kerlint.model.records import dataclass

# PyTorch gives these a gradient of 0, where TensorFlow and JAX give none.
_FLAT_NODES = tuple(f"{op}Backward" for op in ("Round", "Floor", "Ceil", "Trunc", "Sign"))


@dataclass(frozen=True)
class Update:
    """One call of an optimizer. A weight that the loss has no path to has the gradient None."""

    optimizer: Any
    weights: list[Any]
    gradients: list[Any]
    refused: bool = False  # no gradient is there, and the optimizer raises for that

    @property
    def is_empty(self) -> bool:
        return all(gradient is None for gradient in self.gradients)


# Is told of an update, and given a function that carries it out.
Listener: TypeAlias = Callable[[Update, Callable[[], Any]], Any]


class Updates:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._hooks = ExitStack()
        self._behind_flat_ops: set[int] = set()  # PyTorch's parameters, by id

    @contextmanager
    def watching(self, dialect: Dialect) -> Iterator[None]:
        with self._hooks:
            self.watch_methods(dialect.update_methods)
            if dialect.backend == "torch":
                self.watch_torch(sys.modules["torch"])
            yield

    def watch_methods(self, methods: list[tuple[Any, str]]) -> None:
        for cls, name in methods:
            self._hooks.enter_context(patched(cls, name, around(getattr(cls, name), self._apply)))

    def watch_torch(self, torch: Any) -> None:
        from torch.optim.optimizer import register_optimizer_step_pre_hook

        backward = around(torch.Tensor.backward, self._backward)
        self._hooks.enter_context(patched(torch.Tensor, "backward", backward))
        self._hooks.enter_context(register_optimizer_step_pre_hook(self._torch_step))

    def _apply(self, apply: Any, optimizer: Any, /, *positional: Any, **keywords: Any) -> Any:
        call = inspect.signature(apply).bind(optimizer, *positional, **keywords)
        given = call.arguments
        if "grads_and_vars" in given:
            pairs = given["grads_and_vars"] = list(given["grads_and_vars"])
            gradients, weights = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        else:
            gradients = list(given["grads"])
            if given.get("trainable_variables") is None:  # those that it was built for
                weights = getattr(optimizer, "_trainable_variables", [])
            else:
                weights = given["trainable_variables"] = list(given["trainable_variables"])
        if not weights or len(weights) != len(gradients):
            return apply(*call.args, **call.kwargs)
        refused = all(gradient is None for gradient in gradients)
        update = Update(
            optimizer, list(weights), list(map(self._real, weights, gradients)), refused
        )
        return self._listener(update, lambda: apply(*call.args, **call.kwargs))

    def _torch_step(self, optimizer: Any, positional: Any, keywords: Any) -> None:
        groups = optimizer.param_groups
        weights = [each for group in groups for each in group["params"] if each.requires_grad]
        if any(map(callable, (*positional[1:], *keywords.values()))):
            weights = []  # a closure has yet to compute the gradients
        gradients = [self._real(weight, weight.grad) for weight in weights]
        self._listener(Update(optimizer, weights, gradients), lambda: None)

    def _backward(self, backward: Any, loss: Any, /, *positional: Any, **keywords: Any) -> Any:
        self._behind_flat_ops |= _parameters(loss, ()) - _parameters(loss, _FLAT_NODES)
        return backward(loss, *positional, **keywords)

    def _real(self, weight: Any, gradient: Any) -> Any:
        """None for zeros that stand for no gradient."""
        if self._behind_flat_ops and gradient is not None:
            parameter = getattr(weight, "value", weight)
            if id(parameter) in self._behind_flat_ops and not gradient.any():
                return None
        return None if _is_jax_filler(gradient) else gradient


def _parameters(loss: Any, blocking: tuple[str, ...]) -> set[int]:
    """Those in PyTorch's graph of a loss, short of the blocking nodes."""
    seen, pending = set(), [loss.grad_fn]
    while pending:
        node = pending.pop()
        if node is not None and node not in seen and not node.name().startswith(blocking):
            seen.add(node)
            pending += [before for before, _ in node.next_functions]
    return {id(node.variable) for node in seen if hasattr(node, "variable")}


def _is_jax_filler(gradient: Any) -> bool:
    """Under `jit`, JAX makes the gradient of a weight with no path out of a literal 0."""
    try:
        made_by = gradient.parent
        if made_by is not None and made_by.primitive.name == "broadcast_in_dim":
            gradient = made_by.in_tracers[0]
        return not gradient.val.val.any()
    except AttributeError:  # another backend, a JAX that does not show it, or no literal
        return False
