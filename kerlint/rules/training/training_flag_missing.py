"""KL513: a tape loop trains a model in inference mode."""

from collections.abc import Iterator

from kerlint.model.events.api import ApiCall
from kerlint.model.events.training import TrainedInInferenceMode
from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterator[Hit]:
    facts = context.facts
    events = facts.events_of(TrainedInInferenceMode)
    if not events or any("learning_phase" in call.name for call in facts.events_of(ApiCall)):
        return
    # Whoever passes it in one step has left it out of another on purpose.
    taped = [run for run in facts.runs if run.taped and run.option("training") is True]
    told = {run.graph.layer for run in taped if run.graph}
    for event in events:
        if event.model in told:
            continue
        drops = [layer for layer in event.idle if "Dropout" in layer.type]
        effects = [f"its {drops[0].type} drops nothing"] if drops else []
        if len(drops) < len(event.idle):
            effects.insert(0, "its BatchNormalization never learns the mean and variance")
        yield Hit(
            event.span,
            f"{'the model' if event.model.kind == 'model' else event.model.type} is trained by "
            "this call, which runs in inference mode, so "
            f"{' and '.join(effects)}; pass training=True",
            [(layer.span, "this acts only in training") for layer in event.idle],
        )
