"""The specs of functions on tensors: `keras.ops`, TensorFlow's, and the old backend's."""

from collections.abc import Mapping, Sequence

from kerlint.layers.spec import Spec


def op_spec(name: str) -> Spec | None:
    """The spec of an op, by the name in `Layer.type`."""
    return None


def resolve_op(
    path: str, positional: Sequence[object], keywords: Mapping[str, object], complete: bool = True
) -> tuple[str, dict[str, object]] | None:
    """The op behind a call of `path`, and its arguments under the op's own names.

    `path` is "keras.ops.sum", "keras.backend.sum", "keras.activations.relu", "keras.random.normal"
    or "tensorflow.reduce_sum". Python's operators come as "keras.ops.add" and so on, and indexing
    as "keras.ops.get_item". In a shape argument, `None` is an axis whose size is set at run time.
    """
    return None
