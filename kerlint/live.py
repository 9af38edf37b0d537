"""Linting and summarizing a Keras model that has been built, from Python."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from typing import Any, Self

from kerlint.frontends.built.dialect import dialect_of
from kerlint.frontends.built.fitting import Fit, running_fit
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.reading import read_model, reading_of
from kerlint.frontends.built.trial import try_step
from kerlint.memory import summary
from kerlint.memory.profile import Profile
from kerlint.model.errors import KerlintError
from kerlint.model.finding import SEVERITIES, Finding, Severity
from kerlint.model.target import Target
from kerlint.model.wording import plural
from kerlint.report import jupyter
from kerlint.report.findings_list import Findings
from kerlint.report.text import finding_line
from kerlint.rules.api.first_step_fails import without_explained
from kerlint.rules.context import Machine
from kerlint.rules.structure.dead_calls import dead_chains, live_calls
from kerlint.runner.analysis import findings_for
from kerlint.runner.pins import target_for
from kerlint.runner.script.memory import step_memory
from kerlint.runner.settings import Settings, load_settings


def check_model(
    model: object,
    x: object = None,
    y: object = None,
    batch_size: int | None = None,
    **settings: object,
) -> list[Finding]:
    """Lint a model of Keras 3 or tf-keras, with the data that `fit` will be given.

    Neither is changed, and an iterator is not advanced. `settings` are those of `[tool.kerlint]`,
    with underscores. Raises `KerlintError` for bad settings, or if `model` is not a Keras model.
    """
    chosen = load_settings({**settings, "batch_size": batch_size})
    arguments = {"x": x, "y": y, "batch_size": chosen.batch_size}
    given = any(value is not None for value in arguments.values())
    return _findings(model, Fit(arguments, complete=False) if given else None, chosen)


def summarize(model: object, batch_size: int = 32) -> summary.Summary:
    """The layers, shapes and parameters of a model, and the memory that training it takes."""
    settings = load_settings({"batch_size": batch_size})
    facts, target = read_model(model), _target(model, settings)
    memory = settings.device_memory or Machine().device_memory
    profile = Profile(facts, facts.graphs[0], settings.batch_size, memory, settings.device)

    def draw() -> str:
        dead = [call for chain in dead_chains(facts, live_calls(facts)) for call in chain.calls]
        return jupyter.summary_section(profile, dead, findings_for(facts, settings, target))

    return jupyter.Summary.drawn_by(draw, summary.summary_of(profile))


def check_fit(
    model: object, fit: Fit, settings: Settings, places: Places
) -> tuple[list[Finding], str | None]:
    """What `kerlint run` finds at a `fit`, without its hooks; and why no step was tried, if so."""
    reading = reading_of(model, fit)
    step = try_step(model, fit, reading.facts, places, step_memory(settings))
    facts = step.added_to(reading.facts, reading.layer_of, places)
    return without_explained(findings_for(facts, settings, _target(model, settings))), step.obstacle


def _findings(model: object, fit: Fit | None, settings: Settings) -> list[Finding]:
    return Findings(findings_for(read_model(model, fit), settings, _target(model, settings)))


def _target(model: object, settings: Settings) -> Target:
    return target_for(None, settings) if settings.keras_version else dialect_of(model).target


class LintCallback:
    """A Keras callback that prints the findings when training starts.

    If one is at the level `fail_on` or worse, it raises `KerlintError` before the first step;
    `None` never stops. `settings` are as for `check_model`.
    """

    def __new__(cls, *positional: object, **keywords: object) -> Self:
        # Which Keras to extend is known only once the program has imported one.
        name = "tf_keras" if "tf_keras" in sys.modules and "keras" not in sys.modules else "keras"
        classes: Any = cls, import_module(name).callbacks.Callback
        made: Self = object.__new__(_extending(*classes))
        return made

    def __init__(self, fail_on: Severity | None = "error", **settings: object) -> None:
        super().__init__()
        self._settings = load_settings({**settings, "fail_on": fail_on})
        self._stopping = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
        self.findings: list[Finding] = []

    def set_model(self, model: object) -> None:
        self._model = model

    def on_train_begin(self, logs: object = None) -> None:
        self.findings = _findings(self._model, running_fit(self._model), self._settings)
        for finding in self.findings:
            print(finding_line(finding), flush=True)
        if grave := [each.code for each in self.findings if each.severity in self._stopping]:
            codes = ", ".join(dict.fromkeys(grave))
            raise KerlintError(f"training was stopped by {plural(len(grave), 'finding')}: {codes}")


@cache
def _extending(cls: type, base: Any) -> Any:
    if issubclass(cls, base):
        return cls
    # With these, Keras 2 also takes a callback of Keras 3.
    hooks = (f"_implements_{mode}_batch_hooks" for mode in ("train", "test", "predict"))
    members: dict[str, object] = dict.fromkeys(hooks, lambda self: False)
    return type(cls.__name__, (cls, base), members | {"_supports_tf_logs": True})
