"""What a log says of an allocation that failed."""

from pathlib import PureWindowsPath
from typing import Literal, TypeAlias

from kerlint.memory import Device
from kerlint.model.records import dataclass

TensorRole: TypeAlias = Literal["activation", "weight", "optimizer", "gradient", "data"]

# "tensor": a framework's own allocation. "step": XLA's, which may be one buffer for a whole step.
# "copy": of data to the device. "array": NumPy's or Python's. "graph": protobuf's limit of 2 GB.
# "warning": an allocation that the framework did without.
Kind: TypeAlias = Literal["tensor", "step", "copy", "array", "graph", "warning"]


@dataclass(frozen=True)
class LogFrame:
    """One step of a traceback."""

    path: str | None  # None in a notebook
    line: int | None
    function: str = ""
    code: str = ""
    library: bool = False
    cell: int | None = None

    def holds(
        self, path: str | None, cell: int | None, first: int | None, last: int | None
    ) -> bool:
        """Whether it is on these lines. The log may come from another folder or machine."""
        if self.line is None or first is None or not first <= self.line <= (last or first):
            return False
        return self.is_in(path) if self.path else cell is not None and cell == self.cell

    def is_in(self, path: str | None) -> bool:
        names = {PureWindowsPath(each).name if each else None for each in (self.path, path)}
        return len(names) == 1 and None not in names


@dataclass(frozen=True)
class Failure:
    kind: Kind
    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    bytes: int | None = None
    slack: int = 0  # by how much `bytes` may be off, where the log rounds it
    device: Device | None = None
    capacity: int | None = None  # of the device
    node: str | None = None  # in the graph: "sequential/conv2d/Relu"
    op: str | None = None
    layer_type: str | None = None  # of the layer that Keras says it was calling
    layer_name: str | None = None
    layer_input: tuple[int, ...] | None = None
    frames: tuple[LogFrame, ...] = ()  # outermost first
    others: int = 0  # how many different failures the log has besides

    @property
    def own_frames(self) -> list[LogFrame]:
        return [frame for frame in self.frames if not frame.library]

    @property
    def from_tensorflow1(self) -> bool:
        """Only on TensorFlow 1 does Keras run its steps in a session."""
        return any(frame.library and frame.is_in("session.py") for frame in self.frames)

    @property
    def in_inference(self) -> bool:
        return self.passes_through("predict", "evaluate") and not self.passes_through("fit")

    def passes_through(self, *functions: str) -> bool:
        return any(frame.function in functions for frame in self.frames)

    def is_inside(self, function: str) -> bool:
        """The user's last line counts too, as a debugger leaves out libraries' frames."""
        last = self.own_frames[-1:]
        return self.passes_through(function) or any(f"{function}(" in each.code for each in last)
