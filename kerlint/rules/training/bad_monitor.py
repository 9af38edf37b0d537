"""KL502: a callback watches a name that is not logged, or watches it the wrong way."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kerlint.model.changes import AddArgument, Change, Remedy, Substitute, literal
from kerlint.model.component import Component
from kerlint.model.events.pipelines import UnusedSource
from kerlint.model.records import dataclass
from kerlint.model.span import Span
from kerlint.model.target import Target
from kerlint.model.training import Run
from kerlint.model.unknown import Unknown
from kerlint.rules.context import Context, Hit
from kerlint.rules.training.arguments import argument_span
from kerlint.rules.training.logs import (
    Entry,
    Logs,
    Mode,
    better,
    is_own_function,
    logs_of,
    oldest_target,
)

# What each does when its name is missing, and when its mode is the wrong one.
_EFFECTS = {
    "EarlyStopping": ("never stops training", "stops training while the model improves"),
    "ReduceLROnPlateau": ("never lowers the rate", "lowers the rate while the model improves"),
    "ModelCheckpoint": ("never saves", "keeps the worst model"),
}
_LOG_NOTHING = {*_EFFECTS, "TensorBoard", "CSVLogger", "LearningRateScheduler", "TerminateOnNaN"}
_FROM_KERAS_ITSELF = re.compile(r"lr|learning_rate\w*|epoch|batch")
_FIELD = re.compile(r"(?<!\{)\{([A-Za-z_]\w*)[:}]")
_FIRST_TO_SAVE_BLIND = (3, 10)  # from here on, a checkpoint saves when its name is not logged
_FIRST_WHERE_ALL_ASK = (3, 11)  # before it, only EarlyStopping asks a metric for its direction
_WORDS = {"min": "lower", "max": "higher"}


@dataclass(frozen=True)
class _Watch:
    """A name that a callback looks up in the logs of one `fit`."""

    callback: Component
    name: str
    span: Span
    run: Run
    keras: Target
    logs: Logs | None
    helped: bool  # a callback that runs before it may add to the logs
    in_path: bool = False

    @property
    def base(self) -> str:
        return self.name.removeprefix("val_")

    @property
    def entry(self) -> Entry | None:
        return (self.logs.find(self.name) or self.logs.find(self.base)) if self.logs else None

    @property
    def idle(self) -> bool:
        """A checkpoint that saves every epoch makes no use of its monitor."""
        saves = self.callback.name == "ModelCheckpoint" and not self.in_path
        return saves and self.callback.option("save_best_only") is not True

    def __str__(self) -> str:
        if self.in_path:
            return f"ModelCheckpoint puts {{{self.name}}} in its path"
        return f"{self.callback.name} monitors '{self.name}'"


def check(context: Context) -> Iterator[Hit]:
    left_out = {each.fit for each in context.facts.events_of(UnusedSource) if each.for_validation}
    for run in context.facts.runs:
        watches = list(_watches(context, run)) if run.method == "fit" else []
        if (starved := list(filter(_lacks_validation, watches))) and run.span not in left_out:
            yield _no_validation(starved)
        misspelt = set()
        for watch in watches:
            if (watch.callback, watch.name) in misspelt:
                continue
            if hit := _not_logged(context, watch) or _between_batches(context, watch):
                misspelt.add((watch.callback, watch.name))
                yield hit
            elif not watch.in_path and (hit := _wrong_mode(context, watch)):
                yield hit


def _watches(context: Context, run: Run) -> Iterator[_Watch]:
    if isinstance(run.callbacks, Unknown) or not run.callbacks:
        return
    keras = oldest_target(context, run.graph)
    logs, helped = logs_of(run, keras), False
    for callback in run.callbacks:
        if isinstance(callback, Unknown) or callback.form != "object":
            helped = True
            continue
        saves = callback.name == "ModelCheckpoint"
        if callback.name in _EFFECTS and isinstance(
            name := callback.option("monitor", "val_loss"), str
        ):
            span = argument_span(context, callback, "monitor", int(saves))
            yield _Watch(callback, name, span, run, keras, logs, helped)
        if saves and isinstance(path := callback.option("filepath"), str):
            span = argument_span(context, callback, "filepath", 0)
            for name in _FIELD.findall(path):
                yield _Watch(callback, name, span, run, keras, logs, helped, in_path=True)
        helped = helped or callback.name not in _LOG_NOTHING


def _lacks_validation(watch: _Watch) -> bool:
    run = watch.run
    if not watch.name.startswith("val_") or watch.helped or watch.idle:
        return False
    if run.validation or not run.options_known or run.option("validation_split") not in (None, 0):
        return False
    own_step = run.compile is not None and run.compile.own_step
    return not own_step and not (watch.logs and watch.logs.find(watch.name))


def _no_validation(watches: list[_Watch]) -> Hit:
    first = watches[0]
    split = " or validation_split" if first.run.data.kind == "arrays" else ""
    return Hit(
        first.run.span,
        f"{first}, but this fit has no validation data, so {_without_it(first)}; pass "
        f"validation_data{split}, or use '{first.base}'",
        [(watch.span, str(watch)) for watch in watches],
    )


def _without_it(watch: _Watch) -> str:
    if watch.in_path or (_decides(watch) and watch.logs and not watch.entry):
        return "fit raises after the first epoch"
    if watch.callback.name == "ModelCheckpoint" and watch.keras.since(*_FIRST_TO_SAVE_BLIND):
        return "it saves every epoch, best or not"
    return f"it {_EFFECTS[watch.callback.name][0]}"


def _decides(watch: _Watch) -> bool:
    """Keras 3 asks the metric which way is better, and raises if it gets no answer."""
    first = (3, 0) if watch.callback.name == "EarlyStopping" else _FIRST_WHERE_ALL_ASK
    return watch.keras.since(*first) and watch.callback.option("mode", "auto") == "auto"


def _not_logged(context: Context, watch: _Watch) -> Hit | None:
    logs, compile = watch.logs, watch.run.compile
    if logs is None or compile is None or watch.helped or watch.entry:
        return None
    if _FROM_KERAS_ITSELF.fullmatch(watch.name) or (watch.idle and not _decides(watch)):
        return None
    meant = _meant(watch.base, logs)
    if not logs.closed and (meant is None or meant.metric is None) and "acc" not in watch.base:
        return None
    val = "val_" if watch.name.startswith("val") else ""
    names = [f"'{val}{entry}'" for entry in logs.entries]
    edit = "monitor one of those, or add the metric to compile"
    if meant:
        renamed = replace(watch, name=f"{val}{meant}")
        edit = f"write '{renamed.name}'"
        if not watch.in_path and _wrong_mode(context, renamed):
            edit += f", and pass {_right_mode(renamed)}"
    return Hit(
        watch.span,
        f"{watch}, but fit logs only {', '.join(dict.fromkeys(names))}, so "
        f"{_without_it(watch)}; {edit}",
        [(compile.span, "the metrics are chosen here"), (watch.run.span, "it is used here")],
        remedy=_renaming(context, watch, f"{val}{meant}") if meant else None,
    )


def _renaming(context: Context, watch: _Watch, name: str) -> Remedy | None:
    """Safe if the old name is another spelling of one metric, and no slip of the hand."""
    renamed = replace(watch, name=name)
    same = context.ask(_watches_by_place)[watch.span]
    if any(w.logs and w.name == watch.name and not replace(w, name=name).entry for w in same):
        return None  # another fit logs the old name, or not the new one
    old, new = (f"{{{each}" if watch.in_path else each for each in (watch.name, name))
    changes: list[Change] = [Substitute(watch.span, old, new, shared=True, within=watch.in_path)]
    if not watch.in_path and _decides(renamed) and (hit := _wrong_mode(context, renamed)):
        changes += hit.remedy.changes if hit.remedy else ()
    sure = watch.logs and len(watch.logs.spelt_as(watch.base)) == 1
    return Remedy(f"write '{name}'", tuple(changes), bool(sure))


def _watches_by_place(context: Context) -> dict[Span, list[_Watch]]:
    watches: dict[Span, list[_Watch]] = {}
    for run in context.facts.runs:
        for watch in _watches(context, run) if run.method == "fit" else ():
            watches.setdefault(watch.span, []).append(watch)
    return watches


def _mode_remedy(context: Context, watch: _Watch) -> Remedy | None:
    """Safe if it only spells out what Keras 2 took for granted."""
    mode, wanted = watch.callback.option("mode"), _wanted(watch)
    if wanted is None:
        return None
    change: Change = AddArgument(watch.callback.span, "mode", literal(wanted))
    if isinstance(mode, str):
        change = Substitute(argument_span(context, watch.callback, "mode"), mode, wanted)
    as_before = mode in (None, "auto") and _guess_by_name(watch) == wanted
    return Remedy(f"pass mode='{wanted}'", (change,), as_before)


def _between_batches(context: Context, watch: _Watch) -> Hit | None:
    """The logs of a batch hold nothing from validation."""
    every = watch.callback.option("save_freq")
    if not isinstance(every, int) or not watch.name.startswith("val_") or not watch.run.validation:
        return None
    if watch.idle or watch.helped:
        return None
    blind = watch.keras.since(*_FIRST_TO_SAVE_BLIND)
    effect = "saves every time, best or not" if blind else "never saves"
    return Hit(
        argument_span(context, watch.callback, "save_freq"),
        f"{watch}, but save_freq={every} counts batches, after which there is no validation, so "
        f"{'fit raises' if watch.in_path else f'it {effect}'}; remove save_freq",
        [(watch.run.span, "it is used here")],
    )


def _meant(name: str, logs: Logs) -> Entry | None:
    from difflib import get_close_matches

    if spellings := logs.spelt_as(re.sub(r"(?i)^val(id|idation)?[-_ ]?", "", name)):
        return spellings[0]
    by_name = {str(entry): entry for entry in logs.entries}
    nearest = get_close_matches(name, by_name, n=1, cutoff=0.7)
    return by_name[nearest[0]] if nearest else None


def _wrong_mode(context: Context, watch: _Watch) -> Hit | None:
    mode, wanted = watch.callback.option("mode", "auto"), _wanted(watch)
    span = argument_span(context, watch.callback, "mode") if mode != "auto" else watch.span
    if _decides(watch):
        if not _has_no_direction(watch):
            return None
        message = f"{watch}, and Keras 3 cannot tell which way is better, so fit raises after the"
        message += f" first epoch; pass {_right_mode(watch)}"
        return Hit(span, message, remedy=_mode_remedy(context, watch))
    chosen = _guess_by_name(watch) if mode == "auto" else mode
    if watch.idle or wanted is None or chosen not in ("min", "max") or chosen == wanted:
        return None
    keras = "Keras 2" if watch.keras.major == 2 else "Keras before 3.11"
    how = f"mode='{mode}'" + (f", which {keras} takes for '{chosen}'" if mode == "auto" else "")
    return Hit(
        span,
        f"{watch} with {how}, but {_WORDS[wanted]} is better, so it "
        f"{_EFFECTS[watch.callback.name][1]}; use mode='{wanted}'",
        [(watch.run.span, "it is used here")],
        remedy=_mode_remedy(context, watch),
    )


def _right_mode(watch: _Watch) -> str:
    wanted = _wanted(watch)
    return f"mode='{wanted}'" if wanted else "mode='min' or mode='max'"


def _wanted(watch: _Watch) -> Mode | None:
    metric = watch.entry.metric if watch.entry else None
    if metric is None:
        return better(watch.base)
    if metric.form != "custom":
        return better(metric.kind)
    loss = watch.run.compile and watch.run.compile.loss
    return None if isinstance(loss, Component) and loss.name == metric.name else better(watch.base)


def _has_no_direction(watch: _Watch) -> bool:
    entry = watch.entry
    if entry is None or watch.helped:
        return False
    if entry.output:  # it looks for the metric under its bare name
        return watch.logs is not None and watch.logs.closed
    metric = entry.metric
    return metric is not None and (
        is_own_function(metric) or metric.kind.endswith(("_positives", "_negatives"))
    )


def _guess_by_name(watch: _Watch) -> Mode | None:
    """As a callback that does not ask the metric does. `None` where releases disagree."""
    name, stops = watch.name, watch.callback.name == "EarlyStopping"
    if "acc" in name:
        return "max" if not stops or name.endswith(("acc", "accuracy")) else None
    return None if (stops and name.endswith("auc")) or name.startswith("fmeasure") else "min"
