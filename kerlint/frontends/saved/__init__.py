"""Saved models, read without Keras: only their JSON, and never their weights or bytecode."""

import os

from kerlint.frontends.plan.applications import mark_applications
from kerlint.frontends.plan.assembler import Assembler
from kerlint.frontends.plan.training import read_compile
from kerlint.frontends.saved.files import Saved, open_saved
from kerlint.frontends.saved.topology import Topology
from kerlint.model.errors import KerlintError
from kerlint.model.facts import Draft, Facts
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown


def read_saved(path: str | os.PathLike[str]) -> Facts:
    """The facts of a .keras or HDF5 file. Raises `KerlintError` if it holds no model to read."""
    name = os.fspath(path)
    try:
        return facts_from(open_saved(name), Span(name))
    except KerlintError as error:
        raise KerlintError(f"{name}: {error}") from error


def facts_from(saved: Saved, span: Span) -> Facts:
    facts = Draft("saved")
    # Any value of the JSON may be missing or of the wrong type.
    try:
        model = Topology(span, saved.major).part(saved.model)
        if model.body is None:
            raise KerlintError(
                f"{model.type} is a subclassed model, which saves no graph; "
                "lint its source, or use 'kerlint run' or kerlint.check_model"
            )
        declared = not any(isinstance(port.shape, Unknown) for port in model.body.inputs)
        graph = Assembler(facts).graph(model, model.body, declared)
        mark_applications(facts)
        if saved.training:
            facts.compiles.append(read_compile(graph, saved.training, span, saved.major))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise KerlintError(f"the model's description is damaged: {detail:.100}") from error
    return facts.frozen()
