"""KL703: the held-out rows are prepared in another way than those that are trained on."""

from collections.abc import Iterator

from kerlint.model.columns import Preparation, Reading
from kerlint.model.data import Array
from kerlint.model.span import Span
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.held_out import HeldOut, held_out

_SCALES = ("scaler", "factor")
_ONE_HOT = ("OneHotEncoder", "LabelBinarizer", "MultiLabelBinarizer")


def check(context: Context) -> Iterator[Hit]:
    firsts: dict[object, Hit] = {}
    for held in context.ask(held_out):
        for side in ("x", "y"):
            theirs = getattr(held.feed, side)
            ours = [getattr(run.data, side) for run in held.trainings]
            if any(
                isinstance(each, Unknown) or len(each) != len(ours[0]) for each in (*ours, theirs)
            ):
                continue
            for place, array in enumerate(theirs):
                # Data that suits any earlier training suits the model.
                found = [_difference(held, side, each[place], array) for each in ours]
                if all(found) and found[-1] and context.admits(found[-1][1]):
                    firsts.setdefault(*found[-1])
    yield from firsts.values()


def steps_of(array: Array) -> list[Preparation]:
    """Those that were applied to its columns."""
    names = {each.name for each in array.columns}
    steps = array.lineage.steps if array.lineage else ()
    return [each for each in steps if each.names is None or each.names & names]


def _difference(held: HeldOut, side: str, trained: Array, other: Array) -> tuple[Span, Hit] | None:
    first, second = trained.lineage, other.lineage
    if not first or not second or "pixels" in (trained.encoding, other.encoding):
        return None
    ours, theirs = steps_of(trained), steps_of(other)
    what = "features" if side == "x" else "targets"
    for step in theirs if first.rows != second.rows else ():
        namesakes = [each for each in ours if each.how == step.how and each.fitting]
        if step.own and namesakes and all(_may_differ(each, step) for each in namesakes):
            return step.span, _refitted(held, what, step, namesakes[0])
    names = [[each.name for each in array.columns] for array in (trained, other)]
    files = first.loaded and second.loaded and names[0] == names[1]
    only_ours = [each for each in ours if each not in theirs]
    only_theirs = [each for each in theirs if each not in ours]
    scaling = next((each for each in (*only_ours, *only_theirs) if each.kind in _SCALES), None)
    both = any(s.kind != "encoder" for s in only_ours) and any(
        s.kind != "encoder" for s in only_theirs
    )
    if not (first.root == second.root or files) or scaling is None or both:
        return None
    scaled = f"{what} scaled by {scaling.how}"
    words = (scaled, "unscaled ones") if scaling in ours else (f"unscaled {what}", scaled)
    edit = (
        "pass both through the same scaler"
        if scaling.kind == "scaler"
        else "scale both in the same way"
    )
    message = (
        f"the model is trained on {words[0]} and {held.use} on {words[1]}, so its results there "
        f"mean little; {edit}"
    )
    related = [(scaling.span, "only these are scaled")]
    return scaling.span, Hit(held.span, message, related, branches=held.branches)


def _may_differ(first: Preparation, second: Preparation) -> bool:
    if first.fitting is second.fitting:
        return False
    if first.classes and second.classes:
        return first.classes != second.classes
    if _may_be_same_rows(first.fitted_rows, second.fitted_rows):
        return False
    # With a class less, one-hot rows are narrower, which Keras refuses at once.
    return first.how not in _ONE_HOT


def _may_be_same_rows(first: object, second: object) -> bool:
    """A file that is read twice may give the same rows twice."""
    ours, theirs = _reading(first), _reading(second)
    if ours and theirs and ours is not theirs:
        return ours.path is not None and ours.path == theirs.path
    return first is not None and first == second


def _reading(rows: object) -> Reading | None:
    while isinstance(rows, tuple):  # the rows that these were chosen from, and the choice
        rows = rows[0]
    return rows if isinstance(rows, Reading) else None


def _refitted(held: HeldOut, what: str, step: Preparation, earlier: Preparation) -> Hit:
    if step.kind == "scaler":
        effect = "they are scaled by other numbers than the training rows"
    elif step.classes and earlier.classes:
        effect = "they get other codes than the training rows, which hold other classes"
    else:
        effect = "their codes match the training rows' only if both hold the same classes"
    return Hit(
        step.span,
        f"{step.how} is fitted again on the {what} that the model is {held.use} on, so {effect}; "
        "call transform on the one that was fitted for training",
        [(earlier.span, "the training rows are prepared here"), (held.span, "these are used here")],
        branches=held.branches,
    )
