"""Ending a tree of processes. Only Linux shows those that have left their process group."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36  # from linux/prctl.h


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Unwind, so that clean-up runs, where a signal would end this process on the spot."""
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.getsignal(number) for number in numbers}

    def unwind(number: int, frame: object) -> None:
        for each in numbers:  # a second signal must not cut the clean-up short
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    try:
        for number in numbers:
            if before[number] != signal.SIG_IGN:  # as under nohup
                signal.signal(number, unwind)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def become_root_of_tree() -> None:
    """Adopt orphans, so that they can be found, and get SIGTERM if the parent is killed."""
    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)


def kill_tree(root: int) -> None:
    """`root` leads a session. It goes last, so it may be this very process."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(root)], capture_output=True)
        return
    # All are halted first, or a parent would go on for a moment when its worker dies.
    halted = {os.getpid()}
    if root != os.getpid():
        _send(signal.SIGSTOP, -root)
    while fresh := _descendants(root) - halted:  # again, for those that were starting
        halted |= fresh
        for pid in fresh:
            _send(signal.SIGSTOP, pid)
    for pid in (*(halted - {os.getpid(), root}), -root):
        _send(signal.SIGKILL, pid)


def _send(number: int, pid: int) -> None:
    """A negative id stands for a process group."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def is_running(pid: int) -> bool:
    if sys.platform == "win32":
        listed = subprocess.run(["tasklist", "/FI", f"PID eq {pid}"], capture_output=True)
        return str(pid).encode() in listed.stdout
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return _status(pid)[:1] != [b"Z"]


def describe_exit(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"was killed by signal {-status}"


def _descendants(root: int) -> set[int]:
    pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    # The parent and the session of each.
    links = {pid: {int(s[1]), int(s[3])} for pid in pids if (s := _status(pid))}
    found = {root}
    while more := {pid for pid, ids in links.items() if ids & found} - found:
        found |= more
    return found


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat after the name: state, parent, group, session and so on."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
