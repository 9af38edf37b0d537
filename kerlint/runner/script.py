"""`kerlint run`: a script's findings from its source and from a child process that runs it."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.runner.analysis import in_order
from kerlint.runner.outcome import Outcome
from kerlint.runner.script_merge import merged
from kerlint.runner.settings import Settings

_GRACE_SECONDS = 10  # for the child to report what it has, once its time is up


@dataclass(frozen=True)
class Job:
    script: str
    arguments: Sequence[str]
    settings: Settings


@dataclass(frozen=True)
class Result:
    """What the child found. It writes one again each time that it knows more."""

    findings: Sequence[Finding] = ()
    followed: int = 0
    partial: int = 0
    release: tuple[int, int] | None = None  # of the Keras that the script used
    notice: str | None = None  # why the script was not inspected at a `fit`
    failed: bool = False  # that was not a normal end
    fault: str | None = None  # of kerlint's own
    final: bool = False


def run_script(job: Job, timeout: float | None) -> tuple[Outcome, Result]:
    from kerlint.frontends.source.syntax.sources import Sources
    from kerlint.runner.many_files import lint_files

    if not os.path.isfile(job.script):
        raise KerlintError(f"{job.script}: no such file")
    if job.script.endswith(".ipynb"):
        raise KerlintError(
            f"{job.script}: run takes a script; use kerlint.LintCallback in notebooks"
        )
    if not any(map(find_spec, ("keras", "tf_keras"))):
        raise KerlintError(
            "run needs Keras in kerlint's own environment: 'pip install tensorflow', "
            "or install kerlint where the script normally runs"
        )
    result = _in_child(job, timeout)
    version = job.settings.keras_version or result.release
    static = lint_files([job.script], replace(job.settings, keras_version=version), Sources())
    reached = result.notice is None
    outcome = replace(
        static,
        findings=in_order(merged(static.findings, result.findings, reached)),
        errors=[*static.errors, *filter(None, [result.fault])],
    )
    if result.followed + result.partial:
        outcome = replace(outcome, followed=result.followed, partial=result.partial)
    return outcome, result


def _in_child(job: Job, timeout: float | None) -> Result:
    with tempfile.TemporaryDirectory(prefix="kerlint-") as folder:
        Path(folder, "job").write_bytes(pickle.dumps(job))
        command = [sys.executable, "-P", "-u", "-m", "kerlint.runner.script_child", folder]
        # A session of its own, so that the workers that the script starts can be ended with it.
        child = subprocess.Popen(command, stdout=sys.__stderr__, start_new_session=True)
        try:
            late = not _ends(child, timeout)
            if late:
                child.terminate()
                _ends(child, _GRACE_SECONDS)
        finally:
            _kill(child)
        written = Path(folder, "result")
        result: Result = pickle.loads(written.read_bytes()) if written.exists() else Result()
    if late and (result.notice or not result.final):
        notice = f"{result.notice or 'reached no fit'} within the timeout of {timeout:g} s"
        return replace(result, notice=notice, failed=True)
    if not result.final:
        code = child.returncode
        how = f"exited with status {code}" if code >= 0 else f"was killed by signal {-code}"
        return replace(result, notice=f"{how} before it could be inspected", failed=True)
    return result


def _ends(child: subprocess.Popen[bytes], seconds: float | None) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


def _kill(child: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
