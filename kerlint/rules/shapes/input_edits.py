"""The change that makes data and the input of a model agree."""

from kerlint.model.nodes import Tensor
from kerlint.model.shape import Shape, differ, element_count
from kerlint.model.unknown import Maybe, Unknown
from kerlint.rules.shapes.model_inputs import ModelInput
from kerlint.rules.shapes.resizing import channels_first, starts_with_channels
from kerlint.rules.shapes.retrace import Edit, retrace

ADD_AXIS = "add that last axis to the data with x[..., None]"
_WITH_TARGETS = ("fit", "evaluate")


def input_edit(model_input: ModelInput, tensor: Tensor, found: Shape, wanted: Shape) -> str:
    sample, declared = found[1:], wanted[1:]
    if edit := _batching(model_input, found, declared):
        return edit
    if not sample:
        return "give it one row for each sample"
    if _agree(sample, declared):
        return "a layer of the model cannot take data of this size: resize or pad it"
    if starts_with_channels(sample) and not channels_first(model_input.graph):
        return _channels_last(model_input, tensor, sample, declared)
    redeclare = (
        f"declare the input as {sample}" if can_declare(model_input, tensor, sample) else None
    )
    if change := _rearranged(sample, declared):
        return f"{redeclare}, or {change}" if redeclare else change
    if sample[0] == 1 and _agree(sample[1:], declared):
        return "remove the second axis of the data with x[:, 0]"
    if len(sample) == len(declared):
        change = f"bring each sample to {declared}"
        return f"{redeclare}, or {change}" if redeclare else change
    if not redeclare and can_declare(model_input, tensor, (*sample, 1)):
        redeclare = f"declare the input as {(*sample, 1)}, and {ADD_AXIS}"
    if _agree(found, declared) and isinstance(found[0], int):
        return f"an input shape leaves out the number of samples: {redeclare or 'remove it'}"
    return redeclare or f"the layers need samples of {len(declared)} axes, such as {declared}"


def can_declare(model_input: ModelInput, tensor: Tensor, sample: Shape) -> bool:
    """Whether the model builds on such an input, and is no further from the targets for it."""
    others = {each: _batch(model_input.given[each].shape) for each in model_input.refused}
    tried = retrace(model_input.graph, others | {tensor: (None, *sample)}, Edit())
    targets = () if isinstance(model_input.feed.y, Unknown) else model_input.feed.y
    return not tried.faults and all(
        _alike(new, old.shape) or not targets or any(_alike(new, y.shape) for y in targets)
        for new, old in zip(tried.outputs, model_input.graph.outputs, strict=True)
    )


def _batching(model_input: ModelInput, found: Shape, declared: Shape) -> str | None:
    if model_input.feed.kind != "dataset":
        # Beside targets, the first axis counts samples, and it is the input that has one too many.
        one_sample = _agree(found, declared) and not (
            found and model_input.run.method in _WITH_TARGETS
        )
        return "it has no batch axis: add one with x[None]" if one_sample else None
    if _agree(found, declared) and not model_input.feed.batch_span.line:
        return "it has no batch axis: add .batch(32)"
    twice = len(found) > 2 and _agree(found[2:], declared)
    return "it is batched twice: remove one .batch()" if twice else None


def _channels_last(model_input: ModelInput, tensor: Tensor, sample: Shape, declared: Shape) -> str:
    """Declared as they are, such images would pass, and be read with their columns as channels."""
    moved = (*sample[1:], sample[0])
    edit = f"the channels come first: transpose the data by {(0, *range(2, len(moved) + 1), 1)}"
    if _agree(moved, declared):
        return edit
    if can_declare(model_input, tensor, moved):
        return f"{edit}, and declare the input as {moved}"
    return f"{edit}, and bring each sample to {declared}"


def _rearranged(sample: Shape, declared: Shape) -> str | None:
    """Where a sample has all the values that the input takes, in another layout."""
    count = element_count(sample)
    if not isinstance(count, int) or count != element_count(declared):
        return None
    if sorted(sample, key=str) != sorted(declared, key=str) or 1 in sample[-1:] + declared[-1:]:
        return f"reshape the data to {(-1, *declared)}"
    # A reshape would give the right shape too, with the values in the wrong places.
    axes = list(enumerate(sample, 1))
    order = [axes.pop([size for _, size in axes].index(each))[0] for each in declared]
    return f"transpose the data by {(0, *order)}"


def _batch(shape: Maybe[Shape]) -> Maybe[Shape]:
    return shape if isinstance(shape, Unknown) else (None, *shape[1:])


def _alike(first: Maybe[Shape], second: Maybe[Shape]) -> bool:
    if isinstance(first, Unknown) or isinstance(second, Unknown):
        return True
    return _agree(first[1:] or (1,), second[1:] or (1,))


def _agree(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and not any(map(differ, first, second))
