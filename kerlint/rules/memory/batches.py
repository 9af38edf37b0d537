"""What a batch of some size costs, for the rules about batches that are larger than meant."""

from kerlint.memory import Workload
from kerlint.model.graph import Graph
from kerlint.model.nodes import Call
from kerlint.model.records import dataclass
from kerlint.model.training import Run
from kerlint.model.wording import format_bytes

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Price:
    bytes: int  # of the largest tensor
    tensors: str  # "25.0 GiB in the first Conv2D"
    step: str  # "about 8.3 GiB"
    lower_bound: int


def price(run: Run, batch_size: int) -> Price | None:
    """`None` if the model, or the size of its tensors, is unknown."""
    workload = Workload.of(run)
    estimate = workload.estimate(batch_size) if workload else None
    if workload is None or estimate is None or estimate.largest is None:
        return None
    largest = estimate.largest
    sizes = {largest.call: largest.bytes}
    # The first layer's output is where a batch that is far too large fails.
    first = next((call for call in workload.graph.calls if call.layer.weights), largest.call)
    if first.serial < largest.call.serial and 4 * estimate.outputs.get(first, 0) > largest.bytes:
        own = estimate.outputs[first]
        sizes = {first: own} if own == largest.bytes else {first: own} | sizes
    tensors = (
        f"{format_bytes(size)} in {_place(workload.graph, at)}" for at, size in sizes.items()
    )
    step = f"{'at least' if estimate.at_least else 'about'} {format_bytes(estimate.peak)}"
    return Price(largest.bytes, " and ".join(tensors), step, estimate.lower_bound)


def _place(graph: Graph, call: Call) -> str:
    alike = [each for each in graph.calls if each.layer.type == call.layer.type]
    index = alike.index(call) if call in alike else len(_ORDINALS)
    if index < len(_ORDINALS):
        return f"the {_ORDINALS[index]} {call.layer.type}"
    return f"one {call.layer.type}"
