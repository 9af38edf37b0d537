"""Whole scripts for Keras 2, on real Keras 3."""

from pathlib import Path

import pytest

from kerlint.frontends.source.syntax.lexing import comments_in

pytestmark = pytest.mark.filterwarnings("ignore")
SCRIPTS = sorted((Path(__file__).parent / "ports").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_fails_before_and_runs_after(script, fixed, project, capsys):
    old = script.read_text(encoding="utf-8")
    with pytest.raises((AttributeError, ImportError, TypeError, ValueError)):
        exec(old, {})
    new = fixed(old, "--unsafe-fixes")
    assert [each.text for each in comments_in(new)] == [each.text for each in comments_in(old)]
    assert project.found("--select", "KL6") == []
    exec(new, {})
    assert capsys.readouterr().out.endswith("done\n")
