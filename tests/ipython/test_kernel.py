import re

import pytest

from tests.cli.samples import BUILDER
from tests.ipython.kernel import Kernel

IMPORTS = "import keras, numpy as np\nfrom keras import layers"
FAULTY = 'model = keras.Sequential([keras.Input((4,)), "🙂" and layers.Dense(1, "softmax")])'
CLEAN = FAULTY.replace("softmax", "sigmoid")
# `eval` hides the data from a reading of the source.
WIDE_DATA = 'x, y = eval("np.ones((8, 5)), np.arange(8) % 2")'
COMPILE = 'model.compile("sgd", "binary_crossentropy", run_eagerly=True)'
FIT = "model.fit(x, y, verbose=0)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("notebooks")


@pytest.fixture(scope="module")
def _kernel(folder):
    kernel = Kernel(folder)
    kernel.run("%load_ext kerlint")  # before Keras is imported, as most people will
    yield kernel
    kernel.stop()


@pytest.fixture
def run(_kernel, folder):
    """All tests share one kernel. Each has the extension loaded afresh."""
    assert _kernel.run(IMPORTS).error == ""
    yield _kernel.run
    (folder / "pyproject.toml").unlink(missing_ok=True)
    _kernel.run("%unload_ext kerlint")
    _kernel.run("%reset -f")
    assert _kernel.run("%load_ext kerlint").shown == []


def test_fit_is_checked_on_its_real_data_once(run):
    assert run(f"{CLEAN}\n{COMPILE}\n{WIDE_DATA}").shown == []
    output = run(f"for _ in range(3):\n    try: {FIT}\n    except ValueError: print('Keras')")
    assert output.codes == ["KL305"] and re.match(r"In\[\d+\]:2: .*\(8, 5\)", output.shown[0])
    assert output.stdout == "Keras\n" * 3


def test_a_finding_is_shown_once_under_its_cell_which_still_runs(run):
    assert run("units = 1").shown == []
    output = run("\n\n" + FAULTY.replace("(1,", "(units,") + "\nprint('ran')", cell="a")
    assert (output.codes, output.stdout, output.error) == (["KL101"], "ran\n", "")
    assert "<table" in output.html and "&quot;sigmoid&quot;" in output.html
    assert run(f"{COMPILE}\nx, y = np.ones((8, 4)), np.arange(8) % 2").shown == []
    assert run(FIT).shown == []
    # Running a cell again clears its output.
    assert run(FAULTY, cell="a").codes == ["KL101"]
    assert run(CLEAN, cell="a").shown == run(f"{COMPILE}\n{FIT}").shown == []


def test_what_later_cells_may_use_is_not_called_unused(run):
    assert (
        run(
            "i = keras.Input((4,))\nh = layers.Dense(3, 'relu')(i)\nlost = layers.Dense(5)(h)"
        ).shown
        == []
    )
    assert run("stop = keras.callbacks.EarlyStopping('loss')").shown == []
    assert run("model = keras.Model(i, layers.Dense(1, 'sigmoid')(h))").shown == []
    output = run(
        f"{COMPILE}\nmodel.fit(np.ones((8, 4)), np.arange(8) % 2, callbacks=[stop], verbose=0)"
    )
    assert output.codes == ["KL201"] and "Dense(5)" in output.shown[0]


def test_a_cell_that_failed_counts_up_to_where_it_did(run):
    assert "ZeroDivision" in run("units = 1\n1 / 0\nunits = 2").error
    assert "SyntaxError" in (output := run("units = = 3")).error and output.shown == []
    assert run(FAULTY.replace("(1,", "(units,")).codes == ["KL101"]
    assert "ZeroDivision" in run("for units in (1, 2):\n    1 / (2 - units)").error
    assert run(FAULTY.replace("(1,", "(units,")).shown == []


def test_a_model_is_followed_into_cells_that_do_not_name_it(run):
    run("held = {}\ndef predict(width):\n    return model(np.ones((2, width)))")
    assert run(f"{CLEAN}\nheld['a'] = model").shown == []
    assert run("held['a'](np.ones((2, 5)))").codes == run("predict(6)").codes == ["KL305"]
    run(f"{COMPILE}\n{WIDE_DATA}")
    assert run(f"exec({FIT!r})").codes == ["KL305"]


def test_magics_imports_and_comments(run, folder):
    (folder / "builder.py").write_text(BUILDER)
    assert run(f"%%time\n{FAULTY}").codes == ["KL101"]
    assert run(f"{FAULTY}  # kerlint: ignore[KL101]").shown == []
    assert run(f"{COMPILE}\nmodel.fit(np.ones((8, 4)), np.arange(8) % 2, verbose=0)").shown == []
    [line] = run("from builder import build\nother = build(1)").shown
    assert line.startswith("builder.py:4:")


def test_data_is_read_where_the_kernel_was_when_it_read_it(run, folder):
    (folder / "other").mkdir()
    (folder / "table.csv").write_text("1,2,3,4\n" * 8)
    (folder / "other/table.csv").write_text("1,2,3,4,5\n" * 8)
    run(f"{CLEAN}\nimport os\nx = np.loadtxt('table.csv', delimiter=',')\nos.chdir('other')")
    assert run("model(x)").shown == []
    assert run("model(np.loadtxt('table.csv', delimiter=','))").codes == ["KL305"]
    run("os.chdir('..')")


def test_cells_from_before_it_was_loaded_count(run):
    run("%unload_ext kerlint")
    assert run(FAULTY).shown == []
    assert run("%load_ext kerlint").codes == ["KL101"]
    assert run("model(np.ones((2, 5)))").codes == ["KL305"]


def test_fail_on_stops_a_cell_and_a_fit(run, folder):
    assert run("%kerlint --fail-on error").stderr == ""
    output = run(f"print('ran')\n{FAULTY}")
    assert (output.codes, output.stdout) == (["KL101"], "")
    assert output.error == "kerlint: the cell was stopped by 1 finding: KL101, as fail-on asks"
    output = run(f"{CLEAN}\n{COMPILE}\n{WIDE_DATA}\nprint('ran')\n{FIT}")
    assert (output.codes, output.stdout) == (["KL305"], "ran\n")
    assert output.error.startswith("kerlint: training was stopped")

    assert "did you mean" in run("%kerlint --ignore KL199").stderr
    run("%kerlint")
    assert run(FAULTY).error == ""
    (folder / "pyproject.toml").write_text('[tool.kerlint]\nfail-on = "error"')
    assert "stopped" in run(FAULTY).error


def test_bad_settings_and_its_own_faults_cost_one_line(run, folder):
    (folder / "pyproject.toml").write_text("[tool.kerlint]\nignor = []")
    output = run(f"{CLEAN}\n1 + 1")
    assert output.result == "2" and re.fullmatch(r"kerlint: .*'ignor'.*\n", output.stderr)
    assert run(CLEAN).stderr == ""
    (folder / "pyproject.toml").unlink()

    run("import kerlint.runner.rechecking as broken\nkept = broken.lint_document")
    run("broken.lint_document = None")
    output = run("broken.lint_document = kept\n1 + 1")
    assert output.result == "2"
    assert re.fullmatch(r"kerlint: a fault in kerlint itself: TypeError.*\n", output.stderr)
    assert run(FAULTY).codes == ["KL101"]


def test_training_is_the_same_without_it_and_unloading_leaves_nothing(run):
    training = """
import random, tensorflow as tf
keras.utils.set_random_seed(1)
hidden = [layers.Dense(3), layers.BatchNormalization(), layers.Dropout(0.5)]
model = keras.Sequential([*hidden, layers.Dense(1)])
model.compile("adam", "mse", run_eagerly=True)
x, y = np.random.rand(2, 16, 1).astype("float32")
first = model.fit(x, y, batch_size=8, verbose=0)
second = model.fit(tf.data.Dataset.from_tensor_slices((x, y)).shuffle(16).batch(8), verbose=0)
print(first.history, second.history, [each.tolist() for each in model.get_weights()])
print(random.random(), np.random.rand(), tf.random.uniform(()), keras.random.uniform(()))
"""
    hooks = """
shell = get_ipython()
every = [keras.Model.fit.__code__, shell.events.callbacks, shell.ast_transformers]
"kerlint" in repr([*every, *shell.magics_manager.magics["line"]])
"""
    watched = run(training)
    assert (watched.error, watched.shown, run(hooks).result) == ("", [], "True")
    run("%unload_ext kerlint")
    assert run(training).stdout == watched.stdout
    assert run(hooks).result == "False" and run(FAULTY).shown == []
    run(CLEAN)


def test_findings_and_summaries_display_as_tables_and_the_graph(run):
    run("import kerlint, pickle\n" + FAULTY.replace('"softmax"', '"softmax", name="<b>$x$"'))
    findings, summary = run("kerlint.check_model(model)"), run("kerlint.summarize(model)")
    assert findings.result.startswith("[Finding(") and "KL101" in findings.html
    assert summary.result.startswith("Summary(")
    assert all(part in summary.html for part in ("<svg", "<table", "KL101", "&lt;b&gt;$x$"))
    assert "<b>$" not in summary.html
    run("s = kerlint.summarize(model)")
    copied = "isinstance(s, kerlint.Summary), pickle.loads(pickle.dumps(s)) == s"
    assert run(copied).result == "(True, True)"
