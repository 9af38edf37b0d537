"""The hooks on the libraries in one process, and the findings in what they have seen."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from typing import Any, NoReturn

from kerlint.frontends.built.dialect import dialect_for
from kerlint.frontends.built.errors import is_missing_gradient
from kerlint.frontends.built.fitting import Fit
from kerlint.frontends.built.loops import FirstUpdate
from kerlint.frontends.built.patching import wrap
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.recorder import Recorder
from kerlint.frontends.built.steps import TURNED_OFF, UNFILLED, StepResult, has_unfilled_weights
from kerlint.frontends.built.updates import Update
from kerlint.model.errors import KerlintError
from kerlint.model.facts import Facts
from kerlint.runner.faults import describe_fault
from kerlint.runner.script.job import Job, Result
from kerlint.runner.script.memory import step_memory

# Weights are filled up to this many elements, for scripts that use them before `fit`, or up to an
# eighth of the memory in float32, past which no step would fit.
_FILLED_ELEMENTS = 2**27
_BYTES_FOR_EACH_ELEMENT = 8 * 4


class Inspection:
    """`stop` ends the script with the result of a function, and `report` gives one meanwhile."""

    def __init__(
        self,
        job: Job,
        places: Places,
        stop: Callable[[Callable[[], Result]], NoReturn],
        report: Callable[[Result], None],
    ) -> None:
        self._job, self._places, self._stop, self._report = job, places, stop, report
        self._recorders: list[Recorder] = []
        self._stepping_thread: int | None = None  # in which kerlint itself is training
        self._first_update = FirstUpdate(places, self._at_update, self._is_stepping)
        self._inherited = 0
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def watch(self, library: Any) -> None:
        updates = self._first_update.updates
        if library.__name__ == "torch":
            updates.watch_torch(library)
        elif library.__name__ == "tensorflow":
            updates.watch_methods([(library.compat.v1.train.Optimizer, "apply_gradients")])
            if not self._job.settings.no_step:
                self._first_update.watch_functions(library)
        else:
            self._watch_keras(library)

    @property
    def has_made_layers(self) -> bool:
        """In this process, and not before a fork."""
        return sum(each.made for each in self._recorders) > self._inherited

    def _forked(self) -> None:
        self._inherited = sum(each.made for each in self._recorders)

    def at_end(self, result: Result, error: BaseException | None) -> Result:
        """Of a script that got to no update. On PyTorch, a missing gradient ends it before one."""
        span = error and is_missing_gradient(error) and self._places.raised_at(error)
        step = StepResult(span, error=error) if span else None
        return self._guarded(result, lambda: self._all_models(result, error, step, []))

    def _watch_keras(self, keras: Any) -> None:
        dialect = dialect_for(keras)
        memory = step_memory(self._job.settings) or 0
        filled = max(_FILLED_ELEMENTS, memory // _BYTES_FOR_EACH_ELEMENT)
        recorder = Recorder(dialect, self._places, self._at_fit, self._is_stepping, filled)
        try:
            if dialect.too_old:
                raise KerlintError(dialect.too_old)
            recorder.install()
            with dialect.checked():
                self._first_update.updates.watch_methods(dialect.update_methods)
        except KerlintError as error:
            # TensorFlow imports Keras 3 also for a script that uses only tf-keras.
            result = Result("stopped", fault=str(error))
            wrap(keras.layers.Layer, "__init__", lambda *_, **__: self._stop(lambda: result))
        else:
            self._recorders.append(recorder)

    def _is_stepping(self) -> bool:
        """Under a distribution strategy, the step has threads of its own."""
        thread = threading.current_thread()
        is_replica = type(thread).__name__ == "_MirroredReplicaThread"
        return self._stepping_thread is not None and (
            is_replica or thread.ident == self._stepping_thread
        )

    def _at_fit(self, recorder: Recorder, model: Any, fit: Fit) -> NoReturn:
        result = Result("stopped")
        self._stop(lambda: self._guarded(result, lambda: self._trained_model(recorder, model, fit)))

    def _trained_model(self, recorder: Recorder, model: Any, fit: Fit) -> Result:
        from kerlint.frontends.built.trial import try_step

        def report(notice: str, facts: Facts) -> None:
            """What comes next runs the user's code, which may hang or take all the memory."""
            self._report(self._with_findings(Result("inspecting", notice), recorder, facts))

        self._report(Result("inspecting", "was not inspected"))
        report("gave no first batch", recorder.read(model, None, None).facts)
        reading = recorder.read(model, fit, None)
        report("did not finish its trial step (--no-step skips it)", reading.facts)
        self._stepping_thread = threading.get_ident()
        step = try_step(model, fit, reading.facts, self._places, step_memory(self._job.settings))
        facts = step.added_to(reading.facts, reading.layer_of, self._places)
        return self._with_findings(Result("stopped", skipped=step.obstacle), recorder, facts)

    def _at_update(self, step: StepResult, updates: list[Update]) -> NoReturn:
        result = Result("stopped", "was stopped at the first step of its own training loop")
        self._stop(
            lambda: self._guarded(result, lambda: self._all_models(result, None, step, updates))
        )

    def _all_models(
        self,
        result: Result,
        error: BaseException | None,
        step: StepResult | None,
        updates: list[Update],
    ) -> Result:
        for recorder in (each for each in self._recorders if each.made):
            reading = recorder.read(None, None, error)
            facts = reading.facts
            if step:
                judged = self._judged(step, recorder, updates)
                facts = judged.added_to(facts, reading.layer_of, self._places)
                result = replace(result, skipped=judged.obstacle)
            result = self._with_findings(result, recorder, facts)
        return result

    def _judged(self, step: StepResult, recorder: Recorder, updates: list[Update]) -> StepResult:
        if self._job.settings.no_step:
            return replace(step, skipped=TURNED_OFF)
        if has_unfilled_weights(recorder.dialect, recorder.whole_models):
            return replace(step, skipped=UNFILLED)
        return step.with_updates(recorder.dialect, recorder.whole_models, updates)

    def _with_findings(self, result: Result, recorder: Recorder, facts: Facts) -> Result:
        from kerlint.runner.analysis import findings_for

        target = recorder.dialect.target
        with chdir(self._job.home):
            found = findings_for(facts, self._job.settings, target)
        followed = sum(graph.followed for graph in facts.graphs)
        return replace(
            result,
            findings=[*result.findings, *found],
            release=target.release,
            followed=result.followed + followed,
            partial=result.partial + len(facts.graphs) - followed,
            knows_data=any(run.method == "fit" and not run.data.unseen for run in facts.runs),
        )

    def _guarded(self, result: Result, inspect: Callable[[], Result]) -> Result:
        try:
            return inspect()
        except KerlintError as problem:
            return replace(result, fault=f"{self._job.script}: {problem}")
        except SystemExit:
            return replace(result, notice="exited during its first step", failed=True)
        except BaseException as fault:
            return replace(result, fault=f"{self._job.script}: {describe_fault(fault)}")
