"""KL504: a model is trained with other `trainable` flags than the program thinks.

Keras 2 trains by the flags as they were at `compile`. Keras 3 goes by the flags at the first
training step after it. A later change is ignored on TensorFlow and raises on JAX. On PyTorch,
freezing takes effect at once, and unfreezing raises.
"""

from collections.abc import Iterator

from kerlint.model.events.structure import TrainableSet
from kerlint.model.nodes import Layer
from kerlint.model.shape import element_count, total
from kerlint.model.training import Compile, Run
from kerlint.model.unknown import Unknown
from kerlint.model.wording import plural
from kerlint.rules.context import Context, Hit
from kerlint.rules.release import keras_of


def check(context: Context) -> Iterator[Hit]:
    facts = context.facts
    changes = facts.events_of(TrainableSet)
    numbers = {compile: n for n, compile in enumerate(facts.compiles) if _fixes_flags(compile)}
    firsts: dict[Compile, Run] = {}
    for index, run in enumerate(facts.runs if changes else ()):
        compile = run.compile
        if run.method not in ("fit", "train_on_batch") or compile is None or compile not in numbers:
            continue
        since = [
            c for c in changes if c.compiles_before > numbers[compile] and c.runs_before <= index
        ]
        if keras_of(context, run.graph).major == 2:
            yield from _ignored(context, run, compile, compile, since)
        elif compile in firsts and run.branch.implies(firsts[compile].branch):
            yield from _ignored(context, run, compile, firsts[compile], since)
        else:
            firsts[compile] = run  # any earlier one is in an arm that need not have run
            yield from _frozen_for_another(context, run, compile, since)


def _fixes_flags(compile: Compile) -> bool:
    eager = compile.options.get("run_eagerly") not in (None, False)
    return not (compile.own_step or compile.by_hand or eager)


def _ignored(
    context: Context, run: Run, compile: Compile, fixed: Run | Compile, since: list[TrainableSet]
) -> Iterator[Hit]:
    changed = _changed(run, fixed)
    causes = _causes(changed, since)
    stuck = [layer for layer in changed if layer in causes]
    stuck = [layer for layer in stuck if not _meant_for(context, causes[layer], compile)]
    backend = context.facts.backend if isinstance(fixed, Run) else "tensorflow"
    if backend == "torch":
        stuck = [layer for layer in stuck if causes[layer].value]
    if not stuck or backend not in ("tensorflow", "jax", "torch"):
        return
    cause = causes[stuck[0]]
    weights = _weights([layer for layer in stuck if causes[layer].value is cause.value])
    related = [(compile.span, "compiled here"), (run.span, "trained here, with the old flags")]
    since_when = "training began" if isinstance(fixed, Run) else "compile"
    effect = f"{weights} {'stay frozen' if cause.value else 'are still trained'}"
    if backend != "tensorflow":
        effect = f"{run.method} raises on the {backend} backend"
    yield Hit(
        cause.span,
        f"trainable is set to {cause.value} after {since_when}, and the model is not compiled "
        f"again, so {effect}; call compile before the next {run.method}",
        related,
    )


def _frozen_for_another(
    context: Context, run: Run, compile: Compile, since: list[TrainableSet]
) -> Iterator[Hit]:
    """The GAN of Keras 2, which counts on each model keeping the flags it was compiled with."""
    causes = _causes(_changed(run, compile), since)
    frozen = [layer for layer, cause in causes.items() if cause.value is False]
    if not frozen or run.graph is None:
        return
    cause = causes[frozen[0]]
    other = _meant_for(context, cause, compile)
    trained = [layer for layer in run.graph.layers if _has_weights(layer)]
    if isinstance(run.frozen, Unknown) or not run.frozen.issuperset(trained):
        return
    edit = "set it to True before this model's steps"
    yield Hit(
        cause.span,
        f"trainable is still False when the model is trained, and Keras 3 goes by that, not by the "
        f"flags at compile, so its {_weights(frozen)} never change; {edit}"
        + (", and to False before those of the model around it" if other else ""),
        [(compile.span, "compiled here"), (run.span, "this trains nothing")],
    )


def _changed(run: Run, before: Run | Compile) -> list[Layer]:
    if isinstance(run.frozen, Unknown) or isinstance(before.frozen, Unknown) or run.graph is None:
        return []
    differing = run.frozen ^ before.frozen
    return [layer for layer in run.graph.layers if layer in differing and _has_weights(layer)]


def _has_weights(layer: Layer) -> bool:
    if layer.weights_known or layer.sublayers:
        return any(weight.trainable for weight in layer.weights)
    return True


def _causes(layers: list[Layer], changes: list[TrainableSet]) -> dict[Layer, TrainableSet]:
    """The assignment that gave each layer its flag."""
    last = {layer: change for change in changes if layers for layer in change.layer.family()}
    return {
        each: last[each] for each in layers if each in last and isinstance(last[each].value, bool)
    }


def _meant_for(context: Context, change: TrainableSet, compile: Compile) -> bool:
    """Whether another model with that layer is compiled after the change."""
    return any(
        other.graph is None or change.layer in other.graph.layers or not other.graph.followed
        for other in context.facts.compiles[change.compiles_before :]
        if other.graph is None
        or compile.graph is None
        or other.graph.layer is not compile.graph.layer
    )


def _weights(layers: list[Layer]) -> str:
    weights = {weight for layer in layers for weight in layer.weights if weight.trainable}
    count = total(element_count(weight.shape) for weight in weights)
    if isinstance(count, int) and all(layer.weights_known for layer in layers):
        return plural(count, "weight")
    return f"weights in {plural(len(layers), 'layer')}"
