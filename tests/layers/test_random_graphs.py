"""Random models, read from source, are what real Keras makes of the same source.

For a longer run, set KERLINT_SEEDS to the number of models.
"""

import os

import pytest

from tests.layers.random_programs import Program
from tests.support import facts_of


@pytest.mark.parametrize("seed", range(int(os.environ.get("KERLINT_SEEDS", "150"))))
def test_shapes_parameters_and_refusals(seed):
    program = Program(seed)
    facts = facts_of(program.source)
    refused_at = {fault.call.span.line for fault in facts.faults}
    assert refused_at == {program.refused_at} - {None}, program.source
    if not program.refused_at:
        model = program.names["model"]
        (graph,) = [each for each in facts.graphs if each.span.line == program.model_line]
        shapes = [tensor.shape for tensor in graph.outputs]
        assert shapes == [tensor.shape for tensor in model.outputs], program.source
        assert graph.params == model.count_params(), program.source
