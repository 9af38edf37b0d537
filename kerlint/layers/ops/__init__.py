"""The specs of functions on tensors: `keras.ops`, TensorFlow's, and the old backend's."""

from collections.abc import Mapping, Sequence

from kerlint.layers.ops.spec import OpSpec
from kerlint.layers.ops.spellings import KEYWORDS, LOSS_FUNCTIONS, LOSS_MODULES, MODULES
from kerlint.layers.ops.table import OPS
from kerlint.layers.signature import bind, parameters
from kerlint.layers.spec import Spec
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN


def op_spec(name: str) -> Spec | None:
    """The spec of an op, by the name in `Layer.type`."""
    return OpSpec(name, OPS[name]) if name in OPS else None


@dataclass(frozen=True)
class Spelling:
    """An op as one library has it."""

    name: str
    signature: str
    of_tensorflow: bool

    def bind(
        self, positional: Sequence[object], keywords: Mapping[str, object], complete: bool = True
    ) -> dict[str, object]:
        """The arguments under the op's own names. In a shape, `None` is a size set at run time."""
        defaults = parameters(self.signature)
        if variadic := OPS[self.name].variadic:
            start = list(defaults).index(variadic)
            rest = list(positional[start:])
            keywords = keywords if complete else {**keywords, "rest": rest}  # there may be more
            positional = [*positional[:start], rest if complete else UNKNOWN]
        if keywords:
            keywords = _renamed(keywords, list(defaults)[len(positional) :])
        arguments = bind(self.signature, positional, keywords, complete)
        if len(positional) > len(defaults):  # they do not change the shape, but may hold tensors
            arguments["rest"] = list(positional[len(defaults) :])
        if self.of_tensorflow and arguments.get("axis", 0) is None:
            arguments["axis"] = defaults.get("axis")  # there, None means the default
        return arguments


def spelling_of(path: str) -> Spelling | None:
    """`path` is "keras.ops.sum", "keras.backend.sum", "keras.activations.relu" or
    "tensorflow.reduce_sum". Python's operators come as "keras.ops.add" and so on, and indexing
    as "keras.ops.get_item".
    """
    name, _, signature = _entry(path).partition(": ")
    if name not in OPS:
        return None
    return Spelling(name, signature or OPS[name].signature, path.startswith("tensorflow."))


def resolve_op(
    path: str, positional: Sequence[object], keywords: Mapping[str, object], complete: bool = True
) -> tuple[str, dict[str, object]] | None:
    """The op behind a call of `path`, and its arguments."""
    op = spelling_of(path)
    return (op.name, op.bind(positional, keywords, complete)) if op else None


def _entry(path: str) -> str:
    module, _, function = path.replace(".compat.v1", "").replace(".compat.v2", "").rpartition(".")
    if module in LOSS_MODULES:
        return LOSS_FUNCTIONS.get(function, "")
    return MODULES[module].get(function, function) if module in MODULES else ""


def _renamed(keywords: Mapping[str, object], unfilled: list[str]) -> dict[str, object]:
    free = [name for name in unfilled if name not in keywords]
    renamed = {}
    for keyword, value in keywords.items():
        ours = () if keyword in unfilled else KEYWORDS.get(keyword, ())
        name = next((name for name in ours if name in free), keyword)
        if name in free:
            free.remove(name)
        renamed[name] = value
    return renamed
