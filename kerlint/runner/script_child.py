"""The child process of `kerlint run`. It runs the script, and ends at the first `fit`."""

from __future__ import annotations

import os
import pickle
import runpy
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from kerlint.frontends.built.places import Places
from kerlint.model.errors import KerlintError
from kerlint.runner.script import Job, Result

if TYPE_CHECKING:
    from kerlint.frontends.built.fitting import Fit
    from kerlint.frontends.built.recorder import Recorder


class Child:
    def __init__(self, folder: Path) -> None:
        self._folder, self._home, self._pid = folder, os.getcwd(), os.getpid()
        self._job: Job = pickle.loads((folder / "job").read_bytes())
        self._places = Places(self._job.script)
        self._recorders: list[Recorder] = []
        self._stopping = False

    def run(self) -> NoReturn:
        script = os.path.abspath(self._job.script)
        sys.argv = [self._job.script, *self._job.arguments]
        sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
        # The script may choose a backend before it imports Keras, so that is left to it.
        sys.meta_path.insert(0, _AfterImport(("keras", "tf_keras"), self._watch))
        signal.signal(signal.SIGTERM, self._time_is_up)
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as exit:
            if exit.code not in (None, 0):
                status = f"status {exit.code}" if isinstance(exit.code, int) else repr(exit.code)
                self._finish(Result(notice=f"exited with {status} before any fit", failed=True))
        except BaseException as error:
            self._finish(Result(notice=self._describe(error), failed=True), error=error)
        self._finish(Result(notice="ended without calling fit"))

    def _watch(self, keras: ModuleType) -> None:
        from kerlint.frontends.built.dialect import dialect_for
        from kerlint.frontends.built.recorder import Recorder

        recorder = Recorder(dialect_for(keras), self._places, self._stop)
        try:
            recorder.install()
        except KerlintError as error:
            self._finish(Result(fault=str(error)))
        self._recorders.append(recorder)

    def _describe(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if self._places.path(frame.filename)]
        sys.stderr.writelines(
            [*traceback.format_list(own), *traceback.format_exception_only(error)]
        )
        where = f" at {self._places.path(own[-1].filename)}:{own[-1].lineno}" if own else ""
        text = str(error).strip().partition("\n")[0]
        return f"raised {type(error).__name__}{where} before any fit: {text:.200}".removesuffix(
            ": "
        )

    def _time_is_up(self, number: int, frame: object) -> None:
        if not self._stopping:
            self._finish(Result(notice="reached no fit", failed=True))
        os._exit(1)

    def _stop(self, recorder: Recorder, model: Any, fit: Fit | None) -> NoReturn:
        self._recorders = [recorder]
        if fit is None:
            self._finish(Result(notice="was stopped at the first step of its own training loop"))
        self._stopping = True
        # Reading the data runs the user's code, which may hang or take all the memory.
        self._write(self._inspected(Result(notice="gave no first batch"), model, None, None))
        self._finish(Result(), model, fit)

    def _finish(
        self,
        result: Result,
        model: Any = None,
        fit: Fit | None = None,
        error: BaseException | None = None,
    ) -> NoReturn:
        """Nothing is unwound: a `finally` might save the untrained model over a trained one."""
        self._stopping = True
        if os.getpid() == self._pid:
            self._write(replace(self._inspected(result, model, fit, error), final=True))
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # the script may have closed or replaced it
                stream.flush()
        os._exit(0)

    def _inspected(
        self, result: Result, model: Any, fit: Fit | None, error: BaseException | None
    ) -> Result:
        from kerlint.runner.analysis import findings_for
        from kerlint.runner.faults import describe_fault

        try:
            for recorder in (each for each in self._recorders if each.has_seen_layers):
                facts = recorder.facts(model, fit, error)
                target = recorder.dialect.target
                with chdir(self._home):
                    found = findings_for(facts, self._job.settings, target)
                followed = sum(graph.followed for graph in facts.graphs)
                result = replace(
                    result,
                    findings=[*result.findings, *found],
                    release=target.release,
                    followed=result.followed + followed,
                    partial=result.partial + len(facts.graphs) - followed,
                )
        except KerlintError as problem:
            return replace(result, fault=f"{self._job.script}: {problem}")
        except Exception as fault:
            return replace(result, fault=f"{self._job.script}: {describe_fault(fault)}")
        return result

    def _write(self, result: Result) -> None:
        (self._folder / "draft").write_bytes(pickle.dumps(result))
        (self._folder / "draft").replace(self._folder / "result")


class _AfterImport:
    """An import hook that calls a function with each of some packages, once it is loaded."""

    def __init__(self, names: Sequence[str], then: Callable[[ModuleType], None]) -> None:
        self._names, self._then = names, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._names else None
        if spec is not None and spec.origin is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_then(module: ModuleType) -> None:
                execute(module)
                if hasattr(module, "Model"):  # and not a file of the user's with that name
                    self._then(module)

            loader.exec_module = execute_then
        return spec


if __name__ == "__main__":
    Child(Path(sys.argv[1])).run()
