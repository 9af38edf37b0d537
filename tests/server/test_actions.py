import ast

import pytest

from tests.cli.samples import BUILDER, CALLER, FAULTY, HEAVY

OLD = """\
import keras

a = "🙂" and keras.optimizers.Adam(lr=0.1)
b = keras.layers.LeakyReLU(alpha=0.1)
"""


def test_a_fix(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", OLD)
    fix, ignore = editor.actions(uri, "a =", only=["quickfix"]).values()
    assert fix.is_preferred and ignore.title.endswith("ignore this")
    editor.apply(fix)
    assert editor.texts[uri] == OLD.replace("lr=", "learning_rate=")


def test_a_fix_that_changes_training_says_so_and_is_not_made_with_the_rest(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", FAULTY)
    actions = editor.actions(uri, "softmax")
    [unsafe] = (action for title, action in actions.items() if title.endswith("(unsafe)"))
    assert not unsafe.is_preferred and len(actions) == 2
    editor.apply(unsafe)
    assert editor.texts[uri] == FAULTY.replace("softmax", "sigmoid")


def test_all_safe_fixes_across_cells(editor, tmp_path):
    cells = editor.open_notebook(tmp_path / "n.ipynb", "# Title", *OLD.split("\n\n"), FAULTY)
    [action] = editor.actions(cells[1], "import", only=["source.fixAll"]).values()
    editor.apply(action)
    assert "learning_rate=0.1" in editor.texts[cells[2]] and editor.texts[cells[3]] == FAULTY


@pytest.mark.parametrize(
    ("written", "silenced"),
    [
        ("{}", "{}  # kerlint: ignore[KL101]"),
        ("{}  # 🙂 noqa: E501", "{}  # 🙂 noqa: E501  # kerlint: ignore[KL101]"),
        ("{}  # kerlint: ignore[KL401] why", "{}  # kerlint: ignore[KL401, KL101] why"),
        ("{} \\\n  or 1", "{} \\\n  or 1  # kerlint: ignore[KL101]"),
        ("{}, '''a\nb''', [\n]", "{}, '''a\nb''', [  # kerlint: ignore[KL101]\n]"),
        (
            "{}, '# kerlint: ignore[KL401]'",
            "{}, '# kerlint: ignore[KL401]'  # kerlint: ignore[KL101]",
        ),
    ],
)
def test_ignore_this(editor, tmp_path, written, silenced):
    model = 'm = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, "softmax")])'
    uri = editor.open(tmp_path / "a.py", f"import keras\n{written.format(model)}")
    editor.apply(editor.actions(uri, "softmax")["KL101: ignore this"])
    assert editor.texts[uri] == f"import keras\n{silenced.format(model)}"
    assert ast.parse(editor.texts[uri]) and editor.diagnostics(uri) == []


def test_a_fault_in_an_import_is_ignored_here_and_not_fixed_from_here(editor, tmp_path):
    (tmp_path / "builder.py").write_text(BUILDER)
    uri = editor.open(tmp_path / "train.py", CALLER)
    [action] = editor.actions(uri, "build(1)").values()
    editor.apply(action)
    assert editor.diagnostics(uri) == []


def test_hover_explains_a_rule(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", f"{FAULTY}x = 1  # 🙂🙂 noqa: KL201, hidden-softmax\n")
    assert editor.hover(uri, "Dense").startswith("**KL101 ")
    assert editor.hover(uri, "KL201").startswith("**KL201 ")
    assert "hidden-softmax**" in editor.hover(uri, "hidden")
    assert editor.hover(uri, "noqa") is editor.hover(uri, "Input") is None


def test_hover_prices_a_model_at_the_batch_of_its_fit(editor, tmp_path):
    text = HEAVY.replace("])", '], name="[a](b)<i>")') + "model.fit(x, y, batch_size=100_000)\n"
    uri = editor.open(tmp_path / "a.py", text)
    summary = editor.hover(uri, "model =")
    assert editor.hover(uri, "fit(") == summary and editor.hover(uri, "batch_size") is None
    assert "15,000,500 parameters. A training step on a batch of 100,000" in summary
    assert "(None, 30000)" in summary and "does not fit" in summary
    assert "[a]" not in summary and "<i>" not in summary
