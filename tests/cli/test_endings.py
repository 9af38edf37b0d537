"""The pool, and every way in which a run can be cut short."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from kerlint.catalogue import read_entries
from kerlint.runner import one_file, selection
from kerlint.runner.pool import run_pool
from tests.cli.samples import BUILDER, CALLER, CLEAN, FAULTY, HEAVY, KERLINT

# The command, in a process without threads, with a hook on the reading of each file.
HOOKED = """
import os, signal, sys, time
from kerlint.cli import main
from kerlint.runner import one_file

def read(path, workspace, read=one_file.read_document):
    if path == "m07.py":
        {}
    return read(path, workspace)

one_file.read_document = read
sys.exit(main(["--jobs", "2"]))
"""


@pytest.fixture
def many(project):
    return project.write({f"m{number:02}.py": FAULTY for number in range(24)})


def test_the_output_is_the_same_for_any_number_of_jobs(project):
    kinds = [FAULTY, CLEAN, HEAVY, CALLER, "x = 1"]
    project.write({f"m{n:02}.py": kinds[n % 5] for n in range(25)} | {"builder.py": BUILDER})
    alone = project.run("--format", "json", "--jobs", "1")
    shared = subprocess.run([*KERLINT, "--format", "json", "-j3"], capture_output=True, text=True)
    assert (shared.stdout, shared.stderr) == (alone.out, alone.err)
    assert "11 findings in 26 files; 16 models followed fully" in alone.err


def test_the_pool_without_fork_does_each_path_once(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    paths = [f"p{number}" for number in range(50)]
    results = run_pool(partial(os.path.join, "done"), paths, 2, lost=None)
    assert sorted(results) == sorted(f"done/{path}" for path in paths)


def die_at_seven(path):
    return os._exit(3) if path == "7" else path


def test_the_files_that_a_worker_held_with_the_fatal_one_are_done_again():
    paths = [str(number) for number in range(400)]
    results = run_pool(die_at_seven, paths, 2, lost=lambda path, ending: f"{path}: {ending}")
    assert sorted(results) == sorted({*paths, "7: exit code 3"} - {"7"})


def test_a_dead_worker_costs_one_file(many):
    script = HOOKED.format("os.kill(os.getpid(), signal.SIGKILL)")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 23)
    assert "m07.py: the worker process that checked it died (signal 9)" in done.stderr


def test_ctrl_c_stops_the_workers_and_prints_one_line(many):
    script = HOOKED.format("print('waiting', flush=True); time.sleep(60)")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as run:
        assert run.stdout.readline() == "waiting\n"
        os.killpg(run.pid, signal.SIGINT)
        # A worker that lived on would hold the pipes open.
        assert run.communicate(timeout=30) == ("", "kerlint: interrupted\n")
    assert run.returncode == 130


def test_a_broken_catalogue_is_one_line(many, monkeypatch):
    many.write({"rules.yaml": "rules: ["})
    monkeypatch.setattr(selection, "load_catalogue", lambda: read_entries(Path("rules.yaml")))
    assert many.refusal("--jobs", "1").startswith("kerlint: rules.yaml: ")


def test_a_closed_pipe_ends_quietly(project):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*KERLINT, "rule"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (PermissionError(13, "Permission denied"), 1, "a.py:1:1: KL001 the file cannot be read: P"),
        (ZeroDivisionError("oops"), 2, "a.py: a fault in kerlint itself: ZeroDivisionError: oops"),
    ],
)
def test_a_failure_costs_one_file(project, monkeypatch, error, code, message):
    def read(path, workspace, read=one_file.read_document):
        if path == "a.py":
            raise error
        return read(path, workspace)

    monkeypatch.setattr(one_file, "read_document", read)
    monkeypatch.delenv("KERLINT_TRACEBACK", raising=False)
    result = project.write({"a.py": FAULTY, "b.py": FAULTY}).run()
    assert result.code == code and "b.py:5:" in result.out
    assert message in result.out + result.err and "Traceback" not in result.err
