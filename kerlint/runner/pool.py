"""Work on many files in several processes, where the death of one costs one file."""

from __future__ import annotations

import multiprocessing
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_AT_ONCE = 12  # files in one message to a worker


def run_pool(
    work: Callable[[str], T], paths: Sequence[str], jobs: int, lost: Callable[[str, str], T]
) -> Iterator[T]:
    """The result for each path, in any order. `lost` makes one from a path and how its worker died.

    Each worker has a run of neighbouring files, as they import the same modules. One that is done
    takes over half of the longest run left.
    """
    size = len(paths)
    runs = [deque(paths[size * job // jobs : size * (job + 1) // jobs]) for job in range(jobs)]
    workers: list[_Worker] = []
    suspects: set[str] = set()  # a worker died with these, so each now goes alone

    def hand_out(worker: _Worker) -> None:
        run = worker.run
        if not run:
            longest = max(runs, key=len)
            run.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        count = 1 if run and run[0] in suspects else min(_MOST_AT_ONCE, -(-len(run) // 16))
        worker.give([run.popleft() for _ in range(count)])

    def start(run: deque[str]) -> None:
        workers.append(_Worker(work, run, [each.connection for each in workers]))
        hand_out(workers[-1])

    def replace(worker: _Worker) -> list[T]:
        ending, given = worker.stop(), worker.given
        if len(given) > 1:
            suspects.update(given)
            worker.run.extendleft(reversed(given))
        workers.remove(worker)
        start(worker.run)
        return [lost(given[0], ending)] if len(given) == 1 else []

    try:
        for run in runs:
            start(run)
        while busy := [worker for worker in workers if worker.given]:
            ready = wait([worker.connection for worker in busy])
            for worker in (each for each in busy if each.connection in ready):
                try:
                    results = worker.connection.recv()
                except (EOFError, OSError):
                    results = replace(worker)
                else:
                    hand_out(worker)
                yield from results
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[str], object], run: deque[str], others: list[Any]) -> None:
        # A fork is much quicker, and is safe only on Linux and without threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.connection, far_end = context.Pipe()
        inherited = [self.connection, *others] if forks else []
        self.run = run
        self.given: list[str] = []
        self._process = context.Process(target=_serve, args=(work, far_end, inherited), daemon=True)
        self._process.start()
        far_end.close()

    def give(self, paths: list[str]) -> None:
        self.given = paths
        with suppress(OSError):  # its death shows when its answer is awaited
            self.connection.send(paths)

    def stop(self) -> str:
        """Kill the process, and say how it ended."""
        self._process.kill()
        self._process.join()
        self.connection.close()
        code = self._process.exitcode
        return f"signal {-code}" if code < 0 else f"exit code {code}"


def _serve(work: Callable[[str], object], connection: Connection, inherited: list[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops the workers
    for other in inherited:  # or a worker would never notice that the parent has gone
        other.close()
    with suppress(EOFError, OSError):
        while paths := connection.recv():
            connection.send([work(path) for path in paths])
