"""Each Python that a script starts is watched, and none outlives the run."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kerlint.runner.script.processes import is_running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a POSIX shell")

TREE = """
import os, subprocess, sys, time
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
children = [subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)]
orphan = subprocess.check_output("setsid sleep 600 >/dev/null & echo $!", shell=True, text=True)
print(os.getpid(), *(child.pid for child in children), orphan, end="", flush=True)
time.sleep(600)
"""


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.1)
    return False


@pytest.mark.parametrize(
    ("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129), ("SIGINT", 130), ("SIGKILL", -9)]
)
def test_a_signal_ends_the_whole_tree_and_removes_the_scratch_folder(tmp_path, name, status):
    (tmp_path / "train.py").write_text(TREE)
    (temporary := tmp_path / "tmp").mkdir()
    number = getattr(signal, name)
    with subprocess.Popen(
        [sys.executable, "-m", "kerlint", "run", tmp_path / "train.py"],
        env={**os.environ, "TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        # The tests may run where the signal is ignored.
        preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL),
    ) as kerlint:
        pids = list(map(int, kerlint.stderr.readline().split()))
        assert len(pids) == 4 and all(map(is_running, pids)) and any(temporary.iterdir())
        kerlint.send_signal(number)
        assert kerlint.wait() == status
    assert eventually(lambda: not any(map(is_running, pids)))
    assert not any(temporary.iterdir())


def test_a_python_is_watched_however_it_is_started(run, tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "sitecustomize.py").write_text("import builtins; builtins.ran = True")
    (tmp_path / "child.py").write_text(
        "import builtins, sys\n"
        "print(sys.argv[1], 'kerlint' in sys.modules, hasattr(builtins, 'ran'))"
    )
    status, _, err = run(
        """
        import os, subprocess, sys
        subprocess.run([sys.executable, "child.py", "bare"], env={})
        os.system(f"PYTHONPATH=own {sys.executable} child.py shell")
        os.environ["PYTHONPATH"] = "own"
        os.spawnl(os.P_WAIT, sys.executable, sys.executable, "child.py", "set")
        del os.environ["PYTHONPATH"]
        subprocess.run([sys.executable, "child.py", "deleted"])
        subprocess.run([sys.executable, "-I", "child.py", "isolated"])
        """
    )
    *children, notice, _ = err.splitlines()
    assert children == ["bare True False", "shell True True", "set True True", "deleted True False"]
    assert status == 2
    assert f"was stopped before it ran '{Path(sys.executable).name} -I'" in notice


def test_a_python_that_cannot_load_kerlint_may_not_import_keras(run, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "pickle.py").write_text("raise ImportError('no pickle here')")
    status, _, err = run(
        """
        import subprocess, sys
        code = "print('harmless', flush=True); import keras; print('trained')"
        subprocess.run([sys.executable, "-c", code], env={"PYTHONPATH": "broken"})
        print("trained")
        """
    )
    assert status == 2
    assert "harmless" in err and "trained" not in err
    assert f"a Python that cannot load kerlint: {sys.executable}: no pickle here" in err


def test_the_script_is_not_over_while_its_threads_run(run):
    _, _, err = run("import threading; threading.Timer(0.3, print, ['from a thread']).start()")
    assert err.startswith("from a thread\nkerlint: train.py ended without calling fit")
