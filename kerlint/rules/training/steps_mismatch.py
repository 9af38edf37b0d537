"""KL501: the steps of an epoch do not match the batches that there are."""

import math
from collections.abc import Iterator

from kerlint.model.data import Feed
from kerlint.model.events.feeding import StepsCountSamples
from kerlint.model.records import dataclass
from kerlint.model.target import Target
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of
from kerlint.rules.training.arguments import calls_by_place

_FIRST_NOT_TO_CYCLE = (2, 4)  # before it, `fit_generator` starts a Sequence again when it ends
_FIRST_TO_RESTART_IN_TIME = (3, 7)  # before it, data that ends with an epoch leaves the next empty
_SOURCES = {"arrays": "data", "dataset": "dataset", "sequence": "sequence"}


@dataclass(frozen=True)
class _Drawn:
    """One source of batches, and how many are taken from it."""

    run: Run
    keras: Target
    feed: Feed
    option: str  # the argument that gives the steps
    epochs: int | None

    @property
    def steps(self) -> object:
        return self.run.option(self.option)

    @property
    def validates(self) -> bool:
        return self.option == "validation_steps"

    @property
    def repeated(self) -> bool:
        return self.epochs is not None and self.epochs > 1


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        for drawn in _sources(run, keras_of(context, run.graph)):
            if message := _fault(context, drawn):
                span = run.option_spans.get(drawn.option, run.span)
                made = drawn.feed.span
                related = [] if made == run.span else [(made, "the batches come from here")]
                once = (
                    "one pass over the data is meant for one epoch" if drawn.feed.one_pass else None
                )
                yield Hit(span, message, related, assumes=once)


def _sources(run: Run, keras: Target) -> Iterator[_Drawn]:
    if run.method in ("evaluate", "predict"):
        yield _Drawn(run, keras, run.data, "steps", 1)
    elif run.method == "fit":
        last, first = run.option("epochs", 1), run.option("initial_epoch", 0)
        epochs = last - first if isinstance(last, int) and isinstance(first, int) else None
        yield _Drawn(run, keras, run.data, "steps_per_epoch", epochs)
        if run.validation:
            each_epoch = run.option("validation_freq", 1) == 1
            rounds = epochs if each_epoch else None
            yield _Drawn(run, keras, run.validation, "validation_steps", rounds)


def _fault(context: Context, drawn: _Drawn) -> str | None:
    feed, steps = drawn.feed, drawn.steps
    if feed.batches == math.inf:
        return _endless(drawn) if steps is None else None
    if feed.kind == "generator":
        return _used_up(drawn)
    if isinstance(steps, Unknown):
        return _in_samples(context, drawn)
    if not isinstance(steps, (int, float)) or isinstance(feed.batches, Unknown):
        return None
    if drawn.option == "steps" or not 0 < steps < math.inf or feed.batches < 1:
        return None
    if feed.kind == "arrays" and drawn.run.option("batch_size") is None and feed.batch_size != 1:
        return None  # Keras cuts the batches to suit the steps
    if context.facts.distributed:
        return None
    steps, batches = math.ceil(steps), int(feed.batches)
    effect = _effect(context, drawn, steps, batches)
    if effect is None:
        return None
    size = f" of {feed.batch_size:,}" if isinstance(feed.batch_size, int) else ""
    edit = f"remove {drawn.option}"
    if feed.kind == "dataset" and not drawn.validates:
        edit += ", or call repeat() on the dataset" if steps * 10 >= batches else ""
    return (
        f"{drawn.option}={steps}, but the {_SOURCES.get(str(feed.kind), 'data')} has "
        f"{plural(batches, 'batch', 'batches')}{size}: {effect}; {edit}"
    )


def _in_samples(context: Context, drawn: _Drawn) -> str | None:
    counted = {(each.fit, each.option) for each in context.facts.events_of(StepsCountSamples)}
    size = drawn.feed.batch_size
    if (drawn.run.span, drawn.option) not in counted or not isinstance(size, int) or size < 2:
        return None
    if _may_cycle(context, drawn):
        if size * context.thresholds["share"] < 1:
            return None
        effect = f"an epoch asks for {size:,} passes over the data"
    elif drawn.validates and (drawn.keras.major > 2 or not drawn.repeated):
        return None
    else:
        effect = f"the data runs out after 1/{size} of the steps"
    return (
        f"{drawn.option} is the number of samples, but each step takes a batch of {size:,}, so "
        f"{effect}; divide it by {size}, or remove it"
    )


def _endless(drawn: _Drawn) -> str:
    source = "generator" if drawn.feed.kind == "generator" else "dataset"
    part = "the first epoch" if drawn.option == "steps_per_epoch" else drawn.run.method
    effect = f"{'validation' if drawn.validates else part} never ends"
    if source == "dataset" and drawn.keras.major == 2:
        effect = f"{drawn.run.method} raises"
    return (
        f"the {'validation ' * drawn.validates}{source} repeats for ever and no {drawn.option} "
        f"is given, so {effect}; set {drawn.option} to the number of batches in one pass"
    )


def _used_up(drawn: _Drawn) -> str | None:
    """A Python generator cannot start again."""
    feed, steps, epochs = drawn.feed, drawn.steps, drawn.epochs
    if drawn.option == "steps" or epochs is None:
        return None
    count = None if isinstance(feed.batches, Unknown) else int(feed.batches)
    edit = "put its loop inside `while True:`"
    if count is not None and isinstance(steps, (int, float)):
        if not 0 < count < steps * epochs < math.inf:
            return None
        fact = (
            f"yields {plural(count, 'batch', 'batches')} once, and {plural(epochs, 'epoch')} of "
            f"{plural(math.ceil(steps), 'step')} need {math.ceil(steps) * epochs:,}"
        )
    elif not drawn.repeated:
        return None
    elif steps is None and count is None and not feed.one_pass:
        return (
            f"a Python generator is given for {epochs:,} epochs without {drawn.option}, so the "
            f"first epoch uses it up or never ends; make it loop for ever, and set {drawn.option}"
        )
    elif feed.one_pass or (steps is None and count):
        fact = f"goes through its data once, and there are {epochs:,} epochs"
        edit += f" and set {drawn.option}" if steps is None else ""
    else:
        return None
    effect = "later epochs get no new data"
    if drawn.keras.major == 2:
        effect = "validation stops there" if drawn.validates else "training stops there"
    return (
        f"the {'validation ' * drawn.validates}generator {fact}: it runs out, and {effect}; {edit}"
    )


def _effect(context: Context, drawn: _Drawn, steps: int, batches: int) -> str | None:
    old = drawn.keras.major == 2
    if steps > batches and _may_cycle(context, drawn):
        far = steps * context.thresholds["share"] >= batches
        return f"an epoch asks for {steps // batches:,} passes over it" if far else None
    if drawn.validates:  # it starts afresh each epoch, and a sample of it is often meant
        return "Keras 2 validates only once" if steps > batches and old and drawn.repeated else None
    # A dataset goes on where the last epoch stopped, so short epochs can get through it together.
    epochs = math.inf if drawn.epochs is None else drawn.epochs
    covered = drawn.feed.kind == "dataset" and steps * epochs >= batches
    if steps < batches * context.thresholds["share"] and not covered:
        return f"an epoch covers only {100 * steps / batches:.2g}% of it"
    return (_in_keras_2 if old else _in_keras_3)(drawn, steps, batches)


def _in_keras_3(drawn: _Drawn, steps: int, batches: int) -> str | None:
    """An epoch goes on where the last one stopped, and ends where the data does."""
    if steps > batches:
        return f"every epoch runs out of data after {plural(batches, 'step')}"
    short = batches // steps + 1
    if drawn.epochs is None or drawn.epochs < short:
        return None
    if batches % steps:
        return (
            f"Keras 3 carries the rest over, so one epoch in {short} runs out of data after "
            f"{plural(batches % steps, 'step')}"
        )
    if drawn.keras.before(*_FIRST_TO_RESTART_IN_TIME):
        return f"before Keras 3.7, one epoch in {short} finds the data used up and trains nothing"
    return None


def _in_keras_2(drawn: _Drawn, steps: int, batches: int) -> str | None:
    """Arrays last for as many passes as there are epochs, and a dataset for just one."""
    kind, epochs = drawn.feed.kind, drawn.epochs
    if steps == batches or (steps < batches and kind != "dataset"):
        return None
    if epochs is None:
        return "it runs out, and training stops early" if steps > batches else None
    last = batches * (epochs if kind == "arrays" else 1) // steps + 1
    return (
        f"it runs out, and training stops in epoch {last:,} of {epochs:,}"
        if last <= epochs
        else None
    )


def _may_cycle(context: Context, drawn: _Drawn) -> bool:
    target, call = drawn.keras, context.ask(calls_by_place).get(drawn.run.span)
    if target.major > 2 or drawn.feed.kind != "sequence":
        return False
    by_old_name = call is None or call.name.endswith("_generator")
    old_loop = target.tensorflow1 or target.standalone
    return old_loop or (by_old_name and not target.since(*_FIRST_NOT_TO_CYCLE))
