"""The main process of a run. It runs the script, module or notebook as Python or Jupyter would."""

from __future__ import annotations

import os
import runpy
import sys
import threading
from typing import NoReturn

from kerlint.runner.script.job import Job
from kerlint.runner.script.watcher import watcher_for


def main(folder: str) -> NoReturn:
    watcher = watcher_for(folder)
    watcher.become_main()
    try:
        _run(watcher.job)
    except BaseException as error:
        watcher.end_script(error)
    _wait_for_helpers()
    watcher.end_script(None)


def _run(job: Job) -> None:
    script = os.path.abspath(job.script)
    sys.argv = [job.script, *job.arguments]
    try:
        if job.module:
            sys.path.insert(0, os.getcwd())
            runpy.run_module(job.module, run_name="__main__", alter_sys=True)
        elif script.lower().endswith(".ipynb"):
            from kerlint.runner.script.notebook import run_notebook

            run_notebook(script)
        else:
            sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
            runpy.run_path(script, run_name="__main__")
    except SystemExit as exit:
        if exit.code not in (None, 0):
            raise


def _wait_for_helpers() -> None:
    """As Python does before it exits. The training may be in one of them."""
    threading._shutdown()  # type: ignore[attr-defined]
    if multiprocessing := sys.modules.get("multiprocessing"):
        for process in multiprocessing.active_children():
            if not process.daemon:
                process.join()


if __name__ == "__main__":
    main(sys.argv[1])
