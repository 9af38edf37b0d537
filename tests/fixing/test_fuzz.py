"""On mutated programs, `--fix` must leave code that parses, and a second run nothing to do.

`python -m tests.fixing.test_fuzz SECONDS` goes on with fresh seeds.
"""

import ast
import random
from pathlib import Path

from kerlint.frontends.source.syntax.parsing import parses
from tests.fuzzing import folder_with, keep_fuzzing, kerlint
from tests.source.test_fuzz import mutated

PORTS = sorted(Path(__file__).with_name("ports").glob("*.py"))
LAYOUTS = [
    ("\n", "\r\n"),
    ("\n", "  # é 😀\n"),
    (", ", ",\n        "),
    (", ", ",  # why\n  "),
    ("(", "( "),
    ("=", " = "),
    ("    ", "\t"),
    (")\n", "); "),
    (".", " \\\n."),
]


def fix_one(seed):
    """Whether anything was fixed."""
    chance = random.Random(seed)
    program = mutated(chance, chance.choice(PORTS).read_text())
    for old, new in chance.sample(LAYOUTS, 3):
        pieces = program.split(old)
        other = pieces[0] + "".join(chance.choice([old, old, new]) + each for each in pieces[1:])
        program = other if parses(other) else program
    if not parses(program):
        return False
    options = ["--unsafe-fixes"] * (seed % 2)
    with folder_with({"a.py": program}):
        _, said = kerlint("--fix", *options)
        assert "left alone" not in said, said
        fixed = Path("a.py").read_bytes().decode()
        ast.parse(fixed)
        assert kerlint("--diff", *options)[0] == ""
    return fixed != program


def test_mutated_programs():
    assert sum(map(fix_one, range(40))) > 20


if __name__ == "__main__":
    keep_fuzzing(fix_one, 20)
