"""Following the `call` of a custom layer, a Lambda or a subclassed model on symbolic tensors."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kerlint.frontends.built.patching import around, patched
from kerlint.frontends.plan.parts import Body, Invocation, Part, Port, leaves, map_leaves
from kerlint.model.nodes import Tensor
from kerlint.model.shape import Shape
from kerlint.model.unknown import UNKNOWN, Maybe, Unknown

if TYPE_CHECKING:
    from kerlint.frontends.built.inspector import Inspector

# Code that computes with the batch size fails on None. It gets this prime, which no model uses.
_ANY_SIZE = 409


def trace(
    inspector: Inspector, layer: Any, positional: Sequence[object], keywords: Mapping[str, object]
) -> Body | str:
    """What one call of the layer does, or why that is not known."""
    name = type(layer).__name__
    given = [leaf for leaf in leaves([positional, keywords]) if isinstance(leaf, Tensor)]
    if any(_has_unknown(tensor.shape) for tensor in given):
        return f"the shape of the input of {name} is not known"
    first = _Attempt(inspector, layer, positional, keywords)
    if body := first.run(None) or _Attempt(inspector, layer, positional, keywords).run(_ANY_SIZE):
        return body
    return first.up_to_refusal() or f"{name}.call could not be traced: {first.reason}"


def _has_unknown(shape: Maybe[Shape]) -> bool:
    return isinstance(shape, Unknown) or any(isinstance(dim, Unknown) for dim in shape)


class _Attempt:
    def __init__(
        self,
        inspector: Inspector,
        layer: Any,
        positional: Sequence[object],
        keywords: Mapping[str, object],
    ) -> None:
        self._inspector, self._layer, self._dialect = inspector, layer, inspector.dialect
        self._arguments: Any = [list(positional), dict(keywords)]
        self._refusals: list[tuple[Any, Any, Any]] = []
        self.reason = "it returns no tensor that depends on its input"

    def run(self, any_size: int | None) -> Body | None:
        def symbolic(leaf: Any) -> object:
            if not isinstance(leaf, Tensor) or isinstance(leaf.shape, Unknown):
                return leaf
            shape = tuple(dim if isinstance(dim, int) else any_size for dim in leaf.shape)
            dtype = leaf.dtype if isinstance(leaf.dtype, str) else "float32"
            return self._dialect.symbolic(shape, dtype)

        self._arguments = map_leaves(symbolic, self._arguments)
        with self._dialect.sandbox():
            try:
                outputs = self._call(*self._arguments)
            except Exception as error:
                self.reason = _first_line(error)
                return None
        results = [leaf for leaf in leaves(outputs) if leaf is not None]
        if not results or not all(map(self._dialect.is_symbolic, results)):
            return None
        body = self._inspector.body(self._arguments, outputs)
        if any_size:
            _forget_size(body.outputs, any_size)
        return body

    def _call(self, positional: list[Any], keywords: dict[str, Any]) -> Any:
        layer = self._layer
        if not layer.built:
            with suppress(Exception):  # the call below fails too, and shows where
                layer(*positional, **keywords)
        if "training" in list(inspect.signature(layer.call).parameters)[len(positional) :]:
            keywords = {**keywords, "training": keywords.get("training") is not False}
        base = self._dialect.keras.layers.Layer
        with patched(base, "__call__", around(base.__call__, self._note_refusal)):
            return layer.call(*positional, **keywords)

    def _note_refusal(self, call: Any, layer: Any, /, *positional: Any, **keywords: Any) -> Any:
        try:
            return call(layer, *positional, **keywords)
        except Exception:
            if any(map(self._dialect.is_symbolic, leaves(positional))):
                self._refusals.append((layer, positional, keywords))
            raise

    def up_to_refusal(self) -> Body | None:
        """The calls up to a layer that raised, where a spec may be able to say why it did."""
        if not self._refusals or self._dialect.op(self._refusals[-1][0]):
            return None
        refused = self._inspector.refused(*self._refusals[-1])
        name, span = type(self._layer).__name__, self._inspector.span_of(self._layer)
        reason = f"{name}.call could not be traced: {self.reason}"
        rest = Part("unknown", "custom", {"name": UNKNOWN}, span, trace=lambda *_: reason)
        return Body(
            self._inspector.ports(self._arguments),
            [Invocation(rest, [refused], span=span).output()],
        )


def _first_line(error: Exception) -> str:
    text = re.sub(r"\x1b\[[\d;]*m|Exception encountered when calling .*", "", str(error))
    return f"{type(error).__name__}: {text.strip().partition(chr(10))[0]:.120}"


def _forget_size(outputs: list[Port], size: int) -> None:
    """Put None back wherever the stand-in size, or a multiple, has got to."""

    def forget(leaf: object) -> object:
        if isinstance(leaf, Tensor):
            leaf.shape = forget_in(leaf.shape)
        return None if isinstance(leaf, int) and leaf and leaf % size == 0 else leaf

    def forget_in(value: Any) -> Any:
        return map_leaves(forget, value)

    pending, seen = list(outputs), set()
    while pending:
        port = pending.pop()
        port.shape = forget_in(port.shape)
        if (invocation := port.producer) and invocation not in seen:
            seen.add(invocation)
            invocation.positional, invocation.keywords = (
                forget_in(invocation.positional),
                forget_in(invocation.keywords),
            )
            if invocation.part.kind == "op":
                invocation.part.config = forget_in(invocation.part.config)
            pending += [*invocation.inputs, *invocation.outputs]
