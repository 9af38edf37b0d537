"""What runs a step: the device, the backend, and whether XLA compiles it."""

from __future__ import annotations

from typing import Literal, TypeAlias

from kerlint.layers.cost_recurrent import suits_cudnn
from kerlint.model.graph import Graph
from kerlint.model.records import dataclass
from kerlint.model.training import Compile
from kerlint.model.unknown import Unknown

Device: TypeAlias = Literal["gpu", "cpu"]
DEFAULT_BACKEND = "tensorflow"
_BACKEND_NAMES = {"tensorflow": "TensorFlow", "jax": "JAX", "torch": "PyTorch"}

# The layers whose `supports_jit` is false. One of them keeps the whole model from being compiled.
OPTS_OUT = frozenset((
    "RandomCrop", "RandomPerspective", "RandomRotation", "RandomShear", "RandomTranslation",
    "RandomZoom", "HashedCrossing", "Hashing", "IntegerLookup", "StringLookup", "TextVectorization",
))  # fmt: skip


@dataclass(frozen=True)
class StepRuntime:
    device: Device = "gpu"
    backend: str = DEFAULT_BACKEND
    obstacle: str | None = None  # why XLA does not compile the step, as a clause
    known: bool = True  # False if an option that decides this is unknown

    @property
    def compiled(self) -> bool:
        return self.obstacle is None

    @property
    def backend_name(self) -> str:
        return _BACKEND_NAMES.get(self.backend, self.backend)


def runtime_of(
    graph: Graph, compile: Compile | None, device: Device, direct: bool, backend: str
) -> StepRuntime:
    """How Keras would run the step. `backend` applies unless the program chooses its own."""
    if device == "cpu":
        return StepRuntime(device, obstacle="it runs on a CPU")
    compile = compile or Compile(graph)
    chosen = "tensorflow" if compile.keras_major < 3 else compile.backend
    backend = chosen if isinstance(chosen, str) else backend
    flash = any(layer.config.get("flash_attention") is True for layer in graph.layers)
    if backend == "tensorflow" and flash:
        backend = "jax"  # TensorFlow's backend raises for it
    jit, eager = compile.options.get("jit_compile", "auto"), compile.options.get("run_eagerly")
    known = not any(isinstance(each, Unknown) for each in (compile.backend, jit, eager))
    obstacle = None
    if direct:
        obstacle = "the program calls the model itself"
    elif backend == "torch":
        obstacle = "Keras does not compile for it"
    elif eager is True or jit is False:
        obstacle = "run_eagerly is on" if eager is True else "jit_compile is off"
    elif compile.keras_major < 3 and jit is not True:
        obstacle = "Keras 2 leaves it off"
    elif backend == "tensorflow" and compile.replicas != 1 and jit is not True:
        obstacle = "tf.distribute turns it off"
    elif opting_out := _opting_out(graph, backend):
        obstacle = f"{opting_out} turns it off"
    return StepRuntime(device, backend, obstacle, known)


def _opting_out(graph: Graph, backend: str) -> str | None:
    for layer in graph.layers:
        if layer.type in OPTS_OUT or (backend == "tensorflow" and suits_cudnn(layer)):
            return layer.type
    return None
