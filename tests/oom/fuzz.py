"""Explains mutated logs and notebooks. For a long run: python -m tests.oom.fuzz SECONDS"""

import json
import random
import re
import sys
import time
from itertools import count

from kerlint.oom.diagnosis import Capacity, diagnose
from kerlint.oom.log import read_log
from kerlint.oom.notebook import notebook_cells, read_outputs
from kerlint.report.oom import oom_json, oom_text
from kerlint.workspace.text import decode
from tests.oom.messages import MESSAGES, TRACEBACKS, oom

SEEDS = [
    *(text for text, _ in MESSAGES.values()),
    *TRACEBACKS.values(),
    oom((40, 16, 62, 62), "sequential/conv2d/Relu"),
    oom((15376, 900), "gradient_tape/sequential/dense/MatMul_1"),
]
NUMBERS = ["0", "1", "", "-1", "9" * 19, "9" * 400, "1e9", "٣", "0.0", ",".join(["9" * 19] * 12)]
MARKS = ["\x00", "\x1b[", "\n", "\u2028", "\ud800", "[[", "]]", '"', "(", ",", "/", "_", "File "]
ODD_JSON = [None, 3, "text", [], {}, [None], [[]], {"outputs": 1}, [{"text": {}}]]


def mutate(text, rng):
    start = rng.randrange(len(text) + 1)
    end = min(start + rng.choice([0, 1, 5, 40, 400]), len(text))
    numbers = list(re.finditer(r"\d+", text))
    if numbers and rng.random() < 0.3:
        (start, end), middle = rng.choice(numbers).span(), rng.choice(NUMBERS)
    else:
        other = rng.choice(SEEDS)
        part = other[rng.randrange(len(other)) :]
        middle = rng.choice(["", rng.choice(MARKS), text[start:end] * rng.choice([2, 30]), part])
    return text[:start] + middle + text[end:]


def as_notebook(text, rng):
    def or_odd(value):
        return rng.choice(ODD_JSON) if rng.random() < 0.1 else value

    output = {"ename": or_odd("Error"), "evalue": or_odd(text), "traceback": or_odd([text])}
    return json.dumps({"cells": or_odd([or_odd({"outputs": or_odd([or_odd(output)])})])})


def explain_one(seed, programs):
    """Whether an error was found in it."""
    rng = random.Random(seed)
    text = "\n".join(rng.sample(SEEDS, rng.randint(1, 3)))
    for _ in range(rng.randrange(6)):
        text = mutate(text, rng)
    if rng.random() < 0.2:
        text = as_notebook(text, rng)
        text = mutate(text, rng) if rng.random() < 0.3 else text
    text = decode(text.encode(rng.choice(["utf-8", "utf-16", "cp1251"]), "replace"))
    cells = notebook_cells(text)
    failure = read_outputs(cells) if cells else read_log(text)
    diagnosis = failure and diagnose(failure, programs, Capacity(2**30, "default"))
    json.dumps(oom_json(diagnosis), allow_nan=False)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", oom_text(diagnosis))
    return failure is not None


def sample_programs():
    from kerlint.oom.program import LintedProgram
    from tests.oom.programs import CLASSIFIER, SEQUENCES
    from tests.support import facts_of, lint

    return [
        LintedProgram("program.py", facts_of(each), lint(each)) for each in (CLASSIFIER, SEQUENCES)
    ]


if __name__ == "__main__":
    programs, deadline = sample_programs(), time.monotonic() + float(sys.argv[1])
    for seed in count():
        try:
            explain_one(seed, programs if seed % 2 else [])
        except Exception as error:
            print(f"seed {seed}: {error!r}")
        if time.monotonic() > deadline:
            print(f"{seed + 1:,} inputs")
            break
