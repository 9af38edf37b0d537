"""What the supervisor and the watchers tell each other, through files in the scratch folder."""

from __future__ import annotations

import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from kerlint.model.finding import Finding
from kerlint.model.records import dataclass
from kerlint.runner.settings import Settings


@dataclass(frozen=True)
class Job:
    script: str  # the file, also of a module
    module: str | None
    arguments: Sequence[str]
    settings: Settings
    home: str  # the folder that paths are relative to
    supervisor: int  # the id of its process


@dataclass(frozen=True)
class Result:
    """What one process found. It writes one again each time that it knows more."""

    # "inspecting": it has got to its training, and "stopped": it is done with that, and waits.
    stage: Literal["inspecting", "stopped", "ended"] = "ended"
    notice: str | None = None  # why the script was not inspected at a `fit`
    failed: bool = False  # that was not a normal end
    skipped: str | None = None  # why no step was tried
    fault: str | None = None  # of kerlint's own
    findings: Sequence[Finding] = ()
    followed: int = 0
    partial: int = 0
    knows_data: bool = False  # of the `fit` that it stopped at
    release: tuple[int, int] | None = None  # of the Keras that the script used
    pid: int = 0
    is_main: bool = False  # the process is the one that the supervisor started


@dataclass(frozen=True)
class Scratch:
    folder: Path

    @property
    def saves(self) -> Path:
        return self.folder / "saves"

    @property
    def site(self) -> Path:
        """The folder that every Python of the run has on its path."""
        return self.folder / "site"

    def write_job(self, job: Job) -> None:
        (self.folder / "job").write_bytes(pickle.dumps(job))

    def read_job(self) -> Job:
        job: Job = pickle.loads((self.folder / "job").read_bytes())
        return job

    def write_result(self, result: Result) -> None:
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_bytes(pickle.dumps(result))
        draft.replace(draft.with_suffix(".result"))

    def read_results(self) -> list[Result]:
        results = [pickle.loads(path.read_bytes()) for path in sorted(self.folder.glob("*.result"))]
        for note in self.site.glob("unwatched"):  # see `sitecustomize`
            cause = note.read_text(encoding="utf-8")
            notice = f"was stopped, as it uses Keras in a Python that cannot load kerlint: {cause}"
            results.append(Result("stopped", notice, failed=True))
        return results
