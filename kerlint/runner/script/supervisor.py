"""Starts a script, waits for what its processes find, and joins that with its source's findings."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.runner.analysis import in_order
from kerlint.runner.many_files import lint_files
from kerlint.runner.outcome import Outcome
from kerlint.runner.script import processes
from kerlint.runner.script.children import with_site
from kerlint.runner.script.job import Job, Result, Scratch
from kerlint.runner.script.merge import merged

_GRACE_SECONDS = 10  # for the script to report what it has, once its time is up
_POLL_SECONDS = 0.05


def run_script(job: Job, timeout: float | None) -> tuple[Outcome, Result]:
    if not os.path.isfile(job.script):
        raise KerlintError(f"{job.script}: no such file")
    if not any(map(find_spec, ("keras", "tf_keras"))):
        raise KerlintError(
            "run needs Keras in kerlint's own environment: 'pip install tensorflow', "
            "or install kerlint where the script normally runs"
        )
    with (
        processes.exit_on_signals(),
        tempfile.TemporaryDirectory(prefix="kerlint-", ignore_cleanup_errors=True) as folder,
    ):
        result = _supervise(job, Scratch(Path(folder).resolve()), timeout)
    version = job.settings.keras_version or result.release
    settings = replace(job.settings, keras_version=version, no_cache=True)
    static = lint_files([job.script], settings, Sources())
    reached = result.notice is None
    outcome = replace(
        static,
        findings=in_order(merged(static.findings, result.findings, reached)),
        errors=[*static.errors, *filter(None, [result.fault])],
    )
    if result.followed + result.partial:
        outcome = replace(outcome, followed=result.followed, partial=result.partial)
    if result.knows_data and not outcome.fits_with_data:
        outcome = replace(outcome, fits=max(outcome.fits, 1), fits_with_data=1)
    return outcome, result


def _supervise(job: Job, scratch: Scratch, timeout: float | None) -> Result:
    child = _start(job, scratch)
    try:
        late = not _wait(child, scratch, timeout)
        if late:
            child.terminate()
            _wait(child, scratch, _GRACE_SECONDS, for_workers=False)
        status = child.poll()
    finally:
        processes.kill_tree(child.pid)
        child.wait()
    results = scratch.read_results()
    deciding = _deciding(results)
    if late and (deciding is None or deciding.stage != "stopped"):
        at_fit = deciding and deciding.stage == "inspecting"
        notice = deciding.notice if deciding and at_fit else "reached no fit"
        deciding = Result(notice=f"{notice} within the timeout of {timeout:g} s", failed=True)
    elif deciding is None or deciding.stage == "inspecting":
        how = "lost a process" if status is None else processes.describe_exit(status)
        notice = (
            f"{deciding.notice}: it {how}" if deciding else f"{how} before it could be inspected"
        )
        deciding = Result(notice=notice, failed=True)
    return _joined(deciding, results)


def _start(job: Job, scratch: Scratch) -> subprocess.Popen[bytes]:
    here = Path(__file__).parent
    scratch.write_job(job)
    scratch.site.mkdir()
    shutil.copyfile(here / "sitecustomize.py", scratch.site / "sitecustomize.py")
    (scratch.site / "kerlint-package").write_bytes(os.fsencode(here.parents[1]))
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", f"{__package__}.launcher", scratch.folder],
        env=with_site(os.environ, str(scratch.site)),
        stdout=sys.__stderr__,
        start_new_session=True,
    )


def _wait(
    child: subprocess.Popen[bytes],
    scratch: Scratch,
    seconds: float | None,
    for_workers: bool = True,
) -> bool:
    """Until the script has ended, or any of its processes has stopped. False if time runs out."""
    start = time.monotonic()
    while seconds is None or time.monotonic() - start < seconds:
        has_exited = child.poll() is not None
        results = scratch.read_results()
        busy = [each for each in results if each.stage == "inspecting"]
        done = (each.stage == "stopped" or each.is_main for each in results if each not in busy)
        if (has_exited or any(done)) and not (
            for_workers and any(processes.is_running(each.pid) for each in busy)
        ):
            return True
        time.sleep(_POLL_SECONDS)
    return False


def _deciding(results: list[Result]) -> Result | None:
    """The one that says how the run went."""
    if at_training := [each for each in results if each.stage != "ended"]:
        return max(at_training, key=lambda each: (each.stage == "stopped", each.failed))
    ended = [each for each in results if each.failed or each.is_main]
    return max(ended, key=lambda each: (each.failed, each.is_main), default=None)


def _joined(deciding: Result, results: list[Result]) -> Result:
    """Workers often build the same model, which counts once."""
    ordered = sorted(results, key=lambda each: each is not deciding)
    findings: dict[object, Finding] = {}
    for finding in (finding for each in ordered for finding in each.findings):
        place = finding.path, finding.cell, finding.line, finding.column or finding.message
        findings.setdefault((finding.code, place), finding)
    fullest = max(ordered, key=lambda each: each.followed + each.partial, default=deciding)
    return replace(
        deciding,
        findings=list(findings.values()),
        fault=next((each.fault for each in ordered if each.fault), None),
        followed=fullest.followed,
        partial=fullest.partial,
        release=fullest.release,
    )
