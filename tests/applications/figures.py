"""The figures by which an application in kerlint is compared with the one in Keras."""

import hashlib


def figures(name, params, input_shape, output_shape, layers):
    """`layers` has the name and output shape of each, in the order of `model.layers`."""
    return {
        "name": name,
        "params": params,
        "input": list(input_shape),
        "output": list(output_shape),
        "layers": len(layers),
        "digest": hashlib.sha256(repr(layers).encode()).hexdigest()[:12],
    }


def figures_of_keras(model):
    layers = [
        (layer.name, tuple(layer._inbound_nodes[-1].outputs[0].shape))
        for layer in model.layers
        if type(layer).__name__ != "InputLayer"
    ]
    return figures(model.name, model.count_params(), model.input_shape, model.output_shape, layers)


def figures_of_graph(graph):
    shapes = {step.layer: step.outputs[0].shape for step in graph.steps}
    layers = [(layer.name, shapes[layer]) for layer in graph.layer.sublayers]
    ends = graph.inputs[0].shape, graph.outputs[0].shape
    return figures(graph.layer.name, graph.params, *ends, layers)
