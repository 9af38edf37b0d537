"""What the fuzzers share: going on with fresh seeds, and running the command in a new folder."""

import io
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from kerlint.cli import main


def keep_fuzzing(try_one, most_seconds):
    """For as many seconds as the command line gives. Each place that fails is printed once."""

    def too_slow(*_):
        raise TimeoutError

    os.environ["KERLINT_TRACEBACK"] = "1"
    signal.signal(signal.SIGVTALRM, too_slow)
    first = seed = random.randrange(10**12)
    end, seen = time.monotonic() + float(sys.argv[1]), set()
    while time.monotonic() < end:
        signal.setitimer(signal.ITIMER_VIRTUAL, most_seconds)
        try:
            try_one(seed)
        except Exception as error:
            places = [f"{f.filename}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
            if (failure := (places[-1], str(error)[-80:])) not in seen:
                seen.add(failure)
                print(f"seed {seed}: {repr(error)[-400:]}", *places[-3:], flush=True)
        seed += 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"tried {seed - first:,} seeds")


@contextmanager
def folder_with(files):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, content in files.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        yield


def kerlint(*words):
    """What the command prints. It must not fail."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = main(["--no-cache", *words])
    assert code in (0, 1), err.getvalue()
    return out.buffer.getvalue().decode(), err.getvalue()
