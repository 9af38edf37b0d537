"""KL706: the folders that a directory loader takes for classes are not the classes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kerlint.model.columns import ClassFolders, listed
from kerlint.model.data import Feed
from kerlint.rules.context import Context, Hit
from kerlint.rules.data.held_out import held_out

_PARTS = frozenset({
    "train", "training", "val", "valid", "validation", "test", "testing", "dev", "eval",
})  # fmt: skip


def check(context: Context) -> Iterator[Hit]:
    for run in context.facts.runs:
        if run.trains and (folders := _folders(run.data)) and (hit := _parent(folders)):
            yield replace(hit, related=[(run.span, "the model is trained on them here")])
    for held in context.ask(held_out):
        ours, theirs = _folders(held.trainings[-1].data), _folders(held.feed)
        if not (ours and theirs and held.run.method in ("fit", "evaluate")):
            continue
        if not _numbered_alike(ours, theirs) and not _parent(ours):
            related = [
                (ours.span, "the training classes come from here"),
                (held.span, f"the model is {held.use} here"),
            ]
            yield Hit(theirs.span, _difference(ours, theirs), related, branches=held.branches)


def _folders(feed: Feed) -> ClassFolders | None:
    column = feed.y[0].column if isinstance(feed.y, tuple) and feed.y else None
    return column.origin if column and isinstance(column.origin, ClassFolders) else None


def _parent(folders: ClassFolders) -> Hit | None:
    parts = [name for name in folders.classes if _PARTS & set(re.findall("[a-z]+", name.lower()))]
    # Among vehicles, "train" is a class. A part of a data set has its classes in folders again.
    inner = [name for name in parts if name in folders.nested]
    wrapped = folders.classes == folders.nested and len(folders.classes) == 1
    if not (wrapped or len(inner) > 1 or (inner and 2 * len(parts) > len(folders.classes))):
        return None
    inner = inner or list(folders.nested)
    wanted = next((name for name in inner if "train" in name.lower()), inner[0])
    return Hit(
        folders.span,
        f"the loader takes the folders in {folders.path} for the classes, and they are "
        f"{listed(folders.classes)}, so the model learns nothing of the real ones; aim it at "
        f"{listed([f'{folders.path}/{wanted}'.removeprefix('./')])}",
    )


def _numbered_alike(ours: ClassFolders, theirs: ClassFolders) -> bool:
    """The names differ only in how they are spelt, as "Cat" and "cat" do."""
    return [name.lower() for name in ours.classes] == [name.lower() for name in theirs.classes]


def _difference(ours: ClassFolders, theirs: ClassFolders) -> str:
    lacking = [name for name in ours.classes if name not in theirs.classes]
    extra = [name for name in theirs.classes if name not in ours.classes]
    facts = [
        f"{verb} {listed(names)}" for verb, names in (("lacks", lacking), ("has", extra)) if names
    ]
    return (
        f"unlike {ours.path}, {theirs.path} {' and '.join(facts)}, and each loader numbers its own "
        "folders, so the labels do not match; give both the same class folders"
    )
