"""Variables that a live model does not track, or that its optimizer does not know."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

from kerlint.frontends.built.dialect import Dialect, is_keras_class
from kerlint.frontends.plan.parts import leaves
from kerlint.model.events.training import UntrackedVariable
from kerlint.model.nodes import Layer

_LISTS_OF_WEIGHTS = ("trainable_variables", "trainable_weights", "weights")


def untracked(dialect: Dialect, live: Any, layer: Layer) -> Iterator[UntrackedVariable]:
    tf = sys.modules.get("tensorflow")
    own = [cls for cls in type(live).__mro__ if not is_keras_class(cls)]
    if dialect.major < 3 or tf is None or not own:
        return
    if any(name in vars(cls) for cls in own for name in _LISTS_OF_WEIGHTS):
        return
    tracked = {id(getattr(each, "value", each)) for each, _ in dialect.own_variables(live)}
    held = leaves([value for name, value in vars(live).items() if not name.startswith("_")])
    variables = (each for each in held if isinstance(each, tf.Variable) and id(each) not in tracked)
    if any(each.trainable and each.dtype.is_floating for each in variables):
        yield UntrackedVariable(layer, layer.span)


def unknown_to_optimizer(
    dialect: Dialect, model: Any, layer_of: Callable[[Any], Layer | None]
) -> tuple[Layer, ...]:
    """An optimizer that checks its variables keeps a table of them, once it is built."""
    optimizer = getattr(model.optimizer, "inner_optimizer", model.optimizer)
    known = getattr(optimizer, "_trainable_variables_indices", None)
    known = known or getattr(optimizer, "_index_dict", None)  # of Keras 2
    if not known:
        return ()
    trained = {id(v) for v in model.trainable_variables if optimizer._var_key(v) not in known}
    holders = (
        live
        for live in dialect.family(model)
        if any(id(variable) in trained for variable, _ in dialect.own_variables(live))
    )
    return tuple(filter(None, map(layer_of, holders)))
