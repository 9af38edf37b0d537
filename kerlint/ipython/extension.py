"""kerlint's hooks in one IPython shell."""

from __future__ import annotations

import ast
import inspect
import itertools
import os
import shlex
import sys
import threading
import traceback
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakSet

from IPython.core.error import InputRejected, UsageError
from IPython.display import display

from kerlint.cli.options import FINDING_OPTIONS, add_settings, settings_from
from kerlint.ipython.fits import CellPlaces, FitHook
from kerlint.ipython.history import Execution
from kerlint.ipython.session import Session
from kerlint.model.errors import KerlintError
from kerlint.model.finding import Finding
from kerlint.model.span import Span
from kerlint.model.wording import plural
from kerlint.report.jupyter import findings_table
from kerlint.report.words import one_line
from kerlint.runner.faults import describe_fault
from kerlint.runner.rechecking import warm_up
from kerlint.runner.selection import selected_rules
from kerlint.runner.settings import load_settings


class Stopped(KerlintError, InputRejected):  # type: ignore[misc]
    """What `fail-on` raises."""

    def __init__(self, what: str, findings: list[Finding]) -> None:
        codes = ", ".join(dict.fromkeys(each.code for each in findings))
        super().__init__(f"{what} was stopped by {plural(len(findings), 'finding')}: {codes}")

    def _render_traceback_(self) -> list[str]:
        return [f"kerlint: {self}, as fail-on asks"]


class Extension:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._session = Session(shell.starting_dir, partial(load_settings, {}))
        self._numbers = itertools.count(1)
        self._next_count = shell.execution_count
        self._cells: dict[str, int | None] = {}  # by the name that each is compiled under
        self._running: tuple[Any, Execution] | None = None  # with IPython's own record of it
        self._thread: tuple[int, int] | None = None  # that runs it, with its process
        self._stopped: Stopped | None = None
        self._fitted: dict[Span, WeakSet[Any]] = {}  # the models that each call in it has had
        self._has_caught_up = shell.execution_count == 1 and not any(_inputs(shell))
        self._complaint: str | None = None
        with self._contained():
            warm_up()
        self._fit_hook = FitHook(self._before_fit)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        shell.ast_transformers.append(self)
        shell.register_magic_function(self._configure, magic_name="kerlint")

    def unload(self) -> None:
        self._fit_hook.remove()
        self._shell.events.unregister("pre_run_cell", self._before_cell)
        self._shell.events.unregister("post_run_cell", self._after_cell)
        self._shell.ast_transformers.remove(self)
        del self._shell.magics_manager.magics["line"]["kerlint"]

    def visit(self, tree: ast.AST) -> ast.AST:
        """IPython lets only a transformer of syntax trees keep a cell from running."""
        stopped, self._stopped = self._stopped, None
        if stopped:
            raise stopped
        return tree

    def _configure(self, line: str) -> None:
        """Set kerlint's options for the cells to come: %kerlint --fail-on error --ignore KL401

        It takes those of `kerlint run` that choose rules or describe the machine, --fail-on and
        --no-step. They replace those of an earlier %kerlint, and override [tool.kerlint].
        """
        parser = ArgumentParser("%kerlint", add_help=False, allow_abbrev=False, exit_on_error=False)
        add_settings(parser, *FINDING_OPTIONS, "fail-on", "no-step")
        try:
            options, others = parser.parse_known_args(shlex.split(line, comments=True), Namespace())
            if others:
                raise KerlintError(f"unknown option {others[0]!r}; see %kerlint?")
            selected_rules(settings_from(options))
        except (ArgumentError, KerlintError, ValueError) as error:
            raise UsageError(str(error)) from None
        self._session.reconfigure(partial(settings_from, options))

    def _before_cell(self, info: Any) -> None:
        if self._running:  # a magic such as %%capture runs the rest of its cell as another
            return
        with self._contained():
            execution = self._execution(info.raw_cell, self._next_count, info)
            self._running, self._fitted = (info, execution), {}
            self._thread = os.getpid(), threading.get_ident()
            findings, grave = self._session.check_cell(execution)
            self._show(findings)
            self._stopped = Stopped("the cell", grave) if grave else None

    def _after_cell(self, result: Any) -> None:
        if self._running and result and result.info is not self._running[0]:
            return
        running, self._running, self._thread, self._stopped = self._running, None, None, None
        if result and result.info.store_history and result.execution_count:
            self._next_count = result.execution_count + 1
        with self._contained():
            if running:
                self._remember(running[1], result)
            elif not self._has_caught_up:
                self._has_caught_up = True
                self._catch_up(result)

    def _remember(self, execution: Execution, result: Any) -> None:
        if result and result.success:
            self._session.history.add(execution)
        elif not (result and result.error_before_exec):
            trace = result and result.error_in_exec.__traceback__
            lines = (
                line
                for frame, line in traceback.walk_tb(trace)
                if self._cells.get(frame.f_code.co_filename) == execution.cell.number
            )
            self._session.history.add_failed(execution, next(lines, None))

    def _catch_up(self, result: Any) -> None:
        """Take in the cells up to the one that has loaded the extension, and show their faults."""
        failed = getattr(self._shell.history_manager, "exceptions", {})  # from IPython 9 on
        texts = list(enumerate(_inputs(self._shell)))[1 : -1 if result.info.store_history else None]
        earlier = [(self._execution(text, count), count in failed) for count, text in texts]
        loading = self._execution(result.info.raw_cell, result.execution_count, result.info)
        self._show(self._session.catch_up(earlier, loading))
        self._remember(loading, result)

    def _execution(self, text: str, count: int, info: Any = None) -> Execution:
        execution = Execution.of(text, next(self._numbers), count, getattr(info, "cell_id", None))
        code = getattr(info, "transformed_cell", None) or self._shell.transform_cell(text)
        self._cells[self._shell.compile.get_code_name(text, code, count)] = execution.cell.number
        return execution

    def _before_fit(self, fit: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        # Looking at a model is safe only while nothing else uses Keras.
        thread = self._thread
        if thread != (os.getpid(), threading.get_ident()):
            return
        grave: list[Finding] = []
        self._thread = None  # the trial step calls `fit` too
        try:
            with self._contained():
                grave = self._check_fit(fit, positional, keywords)
        finally:
            self._thread = thread
        if grave:
            raise Stopped("training", grave)

    def _check_fit(
        self, fit: Any, positional: tuple[Any, ...], keywords: dict[str, Any]
    ) -> list[Finding]:
        from kerlint.frontends.built.fitting import Fit

        try:
            arguments = inspect.signature(fit).bind(*positional, **keywords).arguments
        except TypeError:  # which Keras is about to raise
            return []
        model, places = arguments["self"], CellPlaces(self._session.path, self._cells)
        span = places.here()
        # A step costs a compilation, so of a search's many models only the first takes one.
        tries_a_step = span not in self._fitted
        fitted = self._fitted.setdefault(span, WeakSet())
        if model in fitted:  # a loop may call it thousands of times
            return []
        fitted.add(model)
        call = Fit(arguments, span=span)
        findings, grave = self._session.check_fit(model, call, places, tries_a_step)
        self._show(findings)
        if grave:
            del self._fitted[span]
        return grave

    def _show(self, findings: list[Finding]) -> None:
        if findings:
            where = self._session.where
            lines = (one_line(f"{where(each)}: {each.code} {each.message}") for each in findings)
            forms = {"text/plain": "\n".join(lines), "text/html": findings_table(findings, where)}
            display(forms, raw=True)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Bad settings, or a fault of kerlint's own, cost one line, which is not repeated."""
        try:
            yield
        except Exception as error:
            complaint = str(error) if isinstance(error, KerlintError) else describe_fault(error)
            if complaint != self._complaint:
                print(one_line(f"kerlint: {complaint}"), file=sys.stderr)
            self._complaint = complaint


def _inputs(shell: Any) -> list[str]:
    """The text of each cell, by its count."""
    return list(getattr(shell.history_manager, "input_hist_raw", ()))
