"""KL210: no differentiable path leads from weights to the loss."""

from collections.abc import Iterator, Mapping

from kerlint.model.component import Component
from kerlint.model.events.gradients import NoGradient, TapeSpent
from kerlint.model.nodes import Layer
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.structure.labels import label

_USUAL_CUTS = "round, argmax, a comparison or .numpy()"
_NAMED_LAYERS = 3


def check(context: Context) -> Iterator[Hit]:
    for event in context.facts.events_of(NoGradient):
        yield _no_weight(event) if event.weights is None else _some_weights(event, event.weights)
    for spent in context.facts.events_of(TapeSpent):
        yield Hit(
            spent.span,
            "this tape has given its one gradient already, so it raises; make it with "
            "persistent=True, or record on a second tape",
            [(spent.first, "the first gradient is taken here")],
        )


def _no_weight(event: NoGradient) -> Hit:
    effect = "the first step raises" if event.raises else "nothing is learnt"
    fact = f"no weight gets a gradient, so {effect}"
    if event.cut:
        name = event.cut.layer.type
        edit = f"every path to the loss goes through {name}; train on the values before it"
        return Hit(event.cut.span, f"{fact}: {edit}", [(event.span, "the step is taken here")])
    compile = event.compile
    if compile is None or compile.own_step:
        edit = (
            "run the forward pass and the loss inside the GradientTape (on PyTorch, then call "
            f"backward), with no {_USUAL_CUTS} on the way"
        )
        return Hit(event.span, f"{fact}; {edit}")
    loss = compile.loss
    if loss is None:
        edit = "give compile a loss"
    elif isinstance(loss, Component) and loss.form == "custom":
        name = f"the loss {loss.name}" if loss.name.isidentifier() else "the loss"
        edit = f"write {name} on the predictions as they are, with no {_USUAL_CUTS}"
    elif isinstance(loss, Component) and event.by_metric:
        edit = f"{loss.name} is a metric; give compile a loss of keras.losses"
    else:
        edit = f"compute the loss from the layers' outputs, with no {_USUAL_CUTS}"
    return Hit(event.span, f"{fact}; {edit}", [(compile.span, "the loss is chosen here")])


def _some_weights(event: NoGradient, weights: Mapping[Layer, tuple[str, ...]]) -> Hit:
    """Keras warns and trains the others, which may be enough: this is no error."""
    named = [f"{label(layer)} ({', '.join(names)})" for layer, names in weights.items()]
    if rest := named[_NAMED_LAYERS:]:
        named[_NAMED_LAYERS:] = [plural(len(rest), "more layer")]
    fact = f"trainable weights of {', '.join(named)} get no gradient, so they are never trained"
    related = [(layer.span, "these weights get no gradient") for layer in weights]
    if event.cut is None:
        edit = f"use them in the output, with no {_USUAL_CUTS} on the way, or freeze them"
        return Hit(related[0][0], f"{fact}; {edit}", related[1:], level="warning")
    edit = f"{event.cut.layer.type} has none; use a smooth function in its place, or freeze them"
    return Hit(event.cut.span, f"{fact}: {edit}", related, level="warning")
