"""The data that a model is judged on, beside what it was trained on."""

from collections.abc import Iterator

from kerlint.model.data import Feed
from kerlint.model.origin import Branch
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.training import Run
from kerlint.rules.context import Context

_USES = {"fit": "validated", "evaluate": "evaluated", "test_on_batch": "evaluated"}


@dataclass(frozen=True)
class HeldOut:
    run: Run
    feed: Feed
    trainings: tuple[Run, ...]  # of the same model so far, the latest last

    @property
    def use(self) -> str:
        return _USES.get(self.run.method, "asked to predict")

    @property
    def span(self) -> Span:
        return self.run.option_spans.get("validation_data", self.run.span)

    @property
    def branches(self) -> list[Branch]:
        ours, theirs = self.run.branch, self.trainings[-1].branch
        return [] if ours.implies(theirs) or theirs.implies(ours) else [ours, theirs]


def held_out(context: Context) -> list[HeldOut]:
    return list(_held_out(context))


def _held_out(context: Context) -> Iterator[HeldOut]:
    trained: dict[object, tuple[Run, ...]] = {}
    for run in context.facts.runs:
        model = run.graph.layer if run.graph else run
        if run.trains:
            trained[model] = (*trained.get(model, ())[-9:], run)
        feed = run.validation if run.trains else run.data
        if feed and model in trained:
            yield HeldOut(run, feed, trained[model])
