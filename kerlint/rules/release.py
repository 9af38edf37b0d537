"""Which Keras runs a model: a project may have `keras` and `tf_keras` side by side."""

from kerlint.model.events.api import ApiCall, Package
from kerlint.model.graph import Graph
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.rules.context import Context


def keras_of(context: Context, graph: Graph | None) -> Target:
    """By the import that made the model, or else by the only one that the program uses."""
    package = context.ask(packages_by_place).get(graph.span) if graph else None
    return context.target.behind(package or context.ask(_sole_package))


def packages_by_place(context: Context) -> dict[Span, Package]:
    calls = context.facts.events_of(ApiCall)
    return {call.span: call.package for call in calls if call.package != "bare"}


def _sole_package(context: Context) -> Package:
    used = set(context.ask(packages_by_place).values())
    return used.pop() if len(used) == 1 else "bare"


def backend_of(context: Context, graph: Graph | None) -> str:
    """TensorFlow, unless the program or the live model says otherwise."""
    facts = context.facts
    told = [each.backend for each in facts.compiles if each.graph is graph]
    chosen = next((each for each in (*told, facts.backend) if isinstance(each, str)), "tensorflow")
    return chosen if keras_of(context, graph).major > 2 else "tensorflow"
