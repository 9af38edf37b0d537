"""Sits in each Python process of a run: diverts its saves, and stops it at its first training."""

from __future__ import annotations

import atexit
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from kerlint.frontends.built.errors import reason_of
from kerlint.frontends.built.imports import after_import
from kerlint.frontends.built.patching import around, wrap
from kerlint.frontends.built.places import Places
from kerlint.frontends.built.saves import Saves
from kerlint.model.lazy import lazy
from kerlint.runner.script import processes
from kerlint.runner.script.children import guard_children
from kerlint.runner.script.job import Result, Scratch

if TYPE_CHECKING:
    from kerlint.runner.script.inspection import Inspection


@cache
def watcher_for(folder: str) -> Watcher:
    watcher = Watcher(Scratch(Path(folder)))
    watcher.install()
    return watcher


class Watcher:
    def __init__(self, scratch: Scratch) -> None:
        self.job = scratch.read_job()
        self._scratch = scratch
        self._places = Places(self.job.script, self.job.home)
        self._main_pid: int | None = None
        self._has_hooks = False
        self._stopping = False
        self._first_to_stop = threading.RLock()  # several threads may train

    def install(self) -> None:
        Saves(str(self._scratch.saves)).install()
        guard_children(str(self._scratch.site), self._refuse)
        for name in ("keras", "tf_keras", "tensorflow", "torch"):
            after_import(name, self._watch)
        after_import("multiprocessing.process", self._watch_workers)
        atexit.register(lambda: self._end_worker(getattr(sys, "last_value", None)))

    def become_main(self) -> None:
        self._main_pid = os.getpid()
        signal.signal(signal.SIGTERM, self._terminated)
        processes.become_root_of_tree()

    def end_script(self, error: BaseException | None) -> NoReturn:
        if not self._is_main:  # a fork that ran to the end of the script
            self._end_worker(error)
            os._exit(int(error is not None))
        if error is not None and not isinstance(error, SystemExit):
            self._print(error)
        self._stop(lambda: self._inspected(self._ending(error), error))

    @property
    def _is_main(self) -> bool:
        return os.getpid() == self._main_pid

    @lazy
    def _inspection(self) -> Inspection:
        """Made late, as it imports NumPy, which the script may want to configure first."""
        from kerlint.runner.script.inspection import Inspection

        self._has_hooks = True
        return Inspection(self.job, self._places, self._stop, self._report)

    def _watch(self, library: Any) -> None:
        if hasattr(library, "__version__"):  # and not a file of the user's with that name
            self._inspection.watch(library)

    def _watch_workers(self, module: Any) -> None:
        """Those of `multiprocessing` catch their errors, and exit past `atexit`."""

        def run(original: Callable[[], None]) -> None:
            try:
                original()
            except BaseException as error:
                self._end_worker(error)
                raise
            self._end_worker(None)

        def bootstrap(original: Any, process: Any, /, *positional: Any, **keywords: Any) -> Any:
            process.run = around(process.run, run)
            return original(process, *positional, **keywords)

        wrap(module.BaseProcess, "_bootstrap", bootstrap)

    def _end_worker(self, error: BaseException | None) -> None:
        if self._has_hooks and self._inspection.has_made_layers:
            self._report(self._inspected(self._ending(error), error))

    def _ending(self, error: BaseException | None) -> Result:
        if isinstance(error, SystemExit) and error.code not in (None, 0):
            status = f"status {error.code}" if isinstance(error.code, int) else repr(error.code)
            return Result(notice=f"exited with {status} before any fit", failed=True)
        if error is None or isinstance(error, SystemExit):
            return Result(notice="ended without calling fit")
        name, _, reason = reason_of(error).partition(": ")
        at = self._places.raised_at(error)
        where = f" at {at.path}:{f'cell {at.cell}:' if at.cell else ''}{at.line}" if at else ""
        notice = f"raised {name}{where} before any fit: {reason}".removesuffix(": ")
        return Result(notice=notice, failed=True)

    def _print(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if self._places.is_own(frame.filename)]
        with suppress(Exception):  # the script may have closed or replaced it
            sys.stderr.writelines(traceback.format_list(own))
            sys.stderr.writelines(traceback.format_exception_only(error))

    def _inspected(self, result: Result, error: BaseException | None = None) -> Result:
        return self._inspection.at_end(result, error) if self._has_hooks else result

    def _refuse(self, command: str) -> NoReturn:
        notice = f"was stopped before it ran {command!r}, as kerlint cannot watch such a Python"
        self._stop(lambda: self._inspected(Result("stopped", notice, failed=True)))

    def _terminated(self, number: int, frame: object) -> None:
        """By the timeout, or by the death of the supervisor."""
        if not self._is_main:  # a fork has inherited the handler
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if not processes.is_running(self.job.supervisor):
            self._clean_up()
        if self._stopping:
            self._kill_tree()
        self._stop(
            lambda: self._inspected(Result(notice="got SIGTERM before any fit", failed=True))
        )

    def _stop(self, inspect: Callable[[], Result]) -> NoReturn:
        """Report, and wait to be killed. Unwinding would let the script, or its parent, go on."""
        if self._first_to_stop.acquire(blocking=False):
            self._stopping = True
            result = inspect()
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):
                    stream.flush()
            self._report(result)
        while processes.is_running(self.job.supervisor) and self._scratch.folder.exists():
            time.sleep(0.1)
        self._clean_up()

    def _report(self, result: Result) -> None:
        with suppress(FileNotFoundError):  # this process has outlived the run
            self._scratch.write_result(replace(result, pid=os.getpid(), is_main=self._is_main))

    def _clean_up(self) -> NoReturn:
        """In the place of a supervisor that was killed."""
        shutil.rmtree(self._scratch.folder, ignore_errors=True)
        self._kill_tree()

    def _kill_tree(self) -> NoReturn:
        if self._is_main:
            processes.kill_tree(os.getpid())
        os._exit(1)
