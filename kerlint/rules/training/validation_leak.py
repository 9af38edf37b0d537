"""KL507: the model is judged on rows that it has been trained on."""

from collections.abc import Iterator

from kerlint.model.columns import Subset
from kerlint.model.events.api import ApiCall
from kerlint.model.events.pipelines import ReshuffledSplit
from kerlint.model.events.structure import ModelMade
from kerlint.model.training import Loop, Run
from kerlint.model.unknown import UNKNOWN, Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.held_out import held_out

_JUDGING = {"validation", "evaluate", "predict"}


def check(context: Context) -> Iterator[Hit]:
    for split in context.facts.events_of(ReshuffledSplit):
        if _matters(split):
            yield _reshuffled(split)
    for run in context.facts.runs:
        for loop in run.loops if run.method in ("fit", "train_on_batch") else ():
            if loop.over == "folds" and (hit := _through_folds(context, run, loop)):
                yield hit
    for held in context.ask(held_out):
        trained, other = held.trainings[-1].data.subset, held.feed.subset
        if trained and other and (difference := _other_order(trained, other)):
            yield Hit(
                other.span,
                f"{difference}, so each puts the files in another order before it takes its share, "
                "and most validation files are trained on too; give both the same seed and "
                'shuffle, or use subset="both"',
                [(trained.span, "the training subset is taken here")],
                branches=held.branches,
            )


def _other_order(trained: Subset, other: Subset) -> str | None:
    same_folder = trained.folder == other.folder and trained.folder is not UNKNOWN
    if not same_folder or (trained.name, other.name) != ("training", "validation"):
        return None
    if {trained.shuffled, other.shuffled} == {True, False}:
        return "of the training and the validation subset, only one is loaded with shuffle=True"
    seeded = isinstance(trained.seed, int) and isinstance(other.seed, int)
    if trained.shuffled is other.shuffled is True and seeded and trained.seed != other.seed:
        return f"the training subset has seed={trained.seed} and the other seed={other.seed}"
    return None


def _matters(split: ReshuffledSplit) -> bool:
    halves = (split.take_uses, split.skip_uses)
    for first, second in (halves, halves[::-1]):
        if "training" in first and (second & _JUDGING or "escape" in second):
            return True
        # Trained on in a loop of the program's own, or in code that is not seen.
        if not split.by_loader and first & {"loop", "escape"} and second & _JUDGING:
            return True
    return not split.by_loader and all("escape" in uses for uses in halves)


def _reshuffled(split: ReshuffledSplit) -> Hit:
    count = "" if isinstance(split.count, Unknown) else f"{split.count:,}"
    if split.by_loader:
        what, edit = "the loader", "use its validation_split and subset, with one seed"
    else:
        what, edit = "shuffle", "pass reshuffle_each_iteration=False, or split before shuffling"
    return Hit(
        split.shuffle,
        f"{what} draws a new order for each pass, so take({count}) and skip({count}) get other "
        f"rows each time, and the held-out rows are trained on too; {edit}",
        [(split.take, "one part is cut here"), (split.skip, "and the other here")],
    )


def _through_folds(context: Context, run: Run, loop: Loop) -> Hit | None:
    facts = context.facts
    if run.graph is None or isinstance(run.frozen, Unknown) or loop.rounds == 1:
        return None
    if not any(loop in each.loops and (each.validation or not each.trains) for each in facts.runs):
        return None  # nothing is scored: the folds are only portions of the data
    trained = {
        layer
        for layer in run.graph.layers
        if layer not in run.frozen and (layer.weights or not layer.weights_known)
    }
    older = [made.layer for made in facts.events_of(ModelMade) if loop not in made.loops]
    kept = next((model for model in older[::-1] if trained.intersection(model.family())), None)
    if kept is None or any(_restores(call, loop) for call in facts.events_of(ApiCall)):
        return None
    folds = (
        f"all {loop.rounds:,.0f} folds" if isinstance(loop.rounds, (int, float)) else "all folds"
    )
    what = "one model" if kept is run.graph.layer else "one part of the model"
    return Hit(
        run.span,
        f"{what} is trained on through {folds}, so each later fold is scored on rows that it has "
        "already learnt; build it anew inside the loop",
        [(kept.span, "it is built once, here"), (loop.span, "the loop over the folds")],
    )


def _restores(call: ApiCall, loop: Loop) -> bool:
    """Whether weights are put back in the loop's body: below its head, and further in."""
    head = loop.span
    return call.name.endswith(("load_weights", "set_weights")) and any(
        (place.path, place.cell) == (head.path, head.cell)
        and (place.line or 0) >= (head.line or 0)
        and (place.column or 0) > (head.column or 0)
        for place in (call.span, *call.span.callers)
    )
