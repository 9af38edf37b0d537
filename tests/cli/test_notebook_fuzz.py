"""Mutated notebooks never crash the reader.

For a long run: python -m tests.cli.test_notebook_fuzz SECONDS
"""

import ast
import json
import random

from kerlint.frontends.source.syntax.document import parse_cell
from kerlint.frontends.source.syntax.lexing import comments_in
from kerlint.frontends.source.syntax.parsing import parses
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.finding import Finding
from kerlint.workspace.text import decode
from tests.cli.samples import FAULTY, HEAVY, notebook
from tests.fuzzing import keep_fuzzing

PIECES = [
    *"\n\n\n\r\t\f\0 \\'\"#()[]{},:;=!%?é\xa0\u200b\u2028\ufeff\ud800",
    *("%%time\n", "%%bash\n", "\n%time ", "\n!ls ", "\nx = !a", "\npip install ", "\ncd ", ">>> "),
    *("'''", '"""', "\\\n", "\n    ", "\nif a:\n", "\nelse:", "print ", "f'{", "# noqa", "a" * 50),
]
VALUES = [None, True, 1, 1e400, "", "code", [], [[]], [None], {}, {"cells": [{}]}, [{"cells": 1}]]
KEYS = ["cells", "source", "input", "worksheets", "metadata", "cell_type", "kernelspec", "language"]
ENCODINGS = ["utf-8"] * 6 + ["utf-8-sig", "utf-16", "utf-16-be", "cp1252", "shift_jis"]


def spliced(text, rng):
    for _ in range(rng.choice([0, 1, 1, 2, 8])):
        at = rng.choice([0, rng.randint(0, len(text)), text.find("\n", rng.randint(0, len(text)))])
        piece = rng.choice(PIECES) * rng.choice([1] * 30 + [2, 3, 300])
        text = text[: max(at, 0)] + piece + text[max(at, 0) + rng.choice([0, 0, 1, 9]) :]
    return text


def restructured(value, rng):
    if rng.random() < 0.03:
        return rng.choice(VALUES)
    if isinstance(value, list):
        return [restructured(item, rng) for item in value]
    if isinstance(value, dict):
        keys = (rng.choice(KEYS) if rng.random() < 0.05 else key for key in value)
        return dict(zip(keys, (restructured(each, rng) for each in value.values()), strict=True))
    return value


def mutated_notebook(rng):
    sources = [spliced(rng.choice([FAULTY, HEAVY, ""]), rng) for _ in range(rng.randint(1, 3))]
    document = json.loads(notebook(*sources, kernelspec={"language": "python"}))
    if rng.random() < 0.2:
        document = {"worksheets": [document]}
    if rng.random() < 0.3:
        document = restructured(document, rng)
    text = json.dumps(document, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
    text = spliced(text, rng) if rng.random() < 0.3 else text
    data = bytearray(text.encode(rng.choice(ENCODINGS), "replace"))
    for _ in range(rng.choice([0, 0, 0, 1, 5]) if data else 0):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def read_one(seed):
    """The number of cells that parsed."""
    text = decode(mutated_notebook(random.Random(seed)))
    sources = Sources({"n.ipynb": text})
    document = sources.document("n.ipynb")
    assert all(problem.reason for problem in document.problems), seed
    parsed = 0
    for cell in document.cells:
        assert cell.code.count("\n") == cell.written.count("\n"), seed
        if parses(cell.written):
            assert cell.code == cell.written, seed
        for comment in comments_in(cell.code):
            assert cell.lines[comment.line - 1][comment.column - 1 :] == comment.text, seed
        tree = parse_cell(cell, "n.ipynb")
        parsed += isinstance(tree, ast.Module)
        lines = (
            [node.lineno for node in tree.body]
            if isinstance(tree, ast.Module)
            else [tree.span.line]
        )
        for line in lines:
            assert 1 <= line <= len(cell.lines), seed
            at = Finding("KL001", "", "error", "", "n.ipynb", cell.number, line)
            assert 1 <= sources.file_line(at) <= text.count("\n") + 1, seed
    return parsed


def test_mutated_notebooks():
    assert sum(map(read_one, range(1500))) > 300


if __name__ == "__main__":
    keep_fuzzing(read_one, 2)
