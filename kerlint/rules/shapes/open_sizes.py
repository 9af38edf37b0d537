"""The edit for a layer that needs a size which the model's input leaves open."""

from kerlint.model.facts import ShapeFault
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.context import Context
from kerlint.rules.shapes.model_inputs import model_inputs
from kerlint.rules.shapes.resizing import model_of, sole_input, works_with


def fixed_size_edit(context: Context, fault: ShapeFault) -> str | None:
    """`None` if fixing the sizes does not mend the model."""
    graph = model_of(context.facts, fault)
    tensor = sole_input(graph)
    if graph is None or tensor is None or isinstance(tensor.shape, Unknown):
        return None
    declared = tensor.shape[1:]
    if None not in declared:
        return None
    application = next((each.layer.application for each in graph.consumers(tensor)), None)
    made_by_it = application and any(each.layer.span == tensor.span for each in tensor.consumers)
    edit = f"give {application} an input_shape" if made_by_it else "give the input a fixed shape"
    for model_input in context.ask(model_inputs):
        data = model_input.given[tensor].shape if tensor in model_input.given else UNKNOWN
        sample = data[1:] if isinstance(data, tuple) else ()
        sized = len(sample) == len(declared) and all(isinstance(size, int) for size in sample)
        if sized and works_with(graph, (None, *sample)):
            return f"{edit}, the data's {sample}"
    some_size = tuple(UNKNOWN if size is None else size for size in declared)
    return edit if works_with(graph, (None, *some_size)) else None
