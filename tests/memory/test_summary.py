import json
import re

import pytest

PROGRAM = """import keras
import numpy as np
from keras import layers


def build(shape, classes=10):
    tower = keras.Sequential([layers.Conv2D(8, 3), layers.GlobalMaxPooling2D()], name="tower")
    left, right = keras.Input(shape, name="left"), keras.Input(shape, name="right")
    joined = layers.Concatenate(name="joined")([tower(left), tower(right)])
    head = layers.Dense(classes, activation="softmax", name="head")
    return keras.Model([left, right], head(joined), name="twins")


if __name__ == "__main__":
    model = build((34, 34, 1))
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit([np.zeros((500, 34, 34, 1))] * 2, np.zeros(500), batch_size=128)
"""
START = "import keras\nfrom keras import layers\n"


def models(project, *words, program=PROGRAM):
    result = project.write({"net.py": program}).run("summary", "--format", "json", *words)
    assert result.code == 0, result.err
    return json.loads(result.out)["models"]


def test_layers_are_listed_as_keras_lists_them(project):
    namespace = {"__name__": "net"}
    exec(PROGRAM, namespace)
    real = namespace["build"]((34, 34, 1))
    twins = models(project, "net.py")[-1]
    assert (twins["name"], twins["path"], twins["line"]) == ("twins", "net.py", 11)
    assert (twins["complete"], twins["params"]) == (True, real.count_params())
    assert [(row["name"], row["type"], row["params"]) for row in twins["layers"]] == [
        (layer.name, type(layer).__name__, layer.count_params()) for layer in real.layers
    ]
    assert twins["layers"][-1]["output_shape"] == list(real.output_shape)


def test_the_batch_is_that_of_fit_unless_one_is_given(project):
    fitted = models(project, "net.py")[-1]
    chosen = models(project, "net.py", "--batch-size", "64")[-1]
    assert (fitted["batch_size"], chosen["batch_size"]) == (128, 64)
    assert fitted["memory"]["activations"] == 2 * chosen["memory"]["activations"]
    assert fitted["memory"]["optimizer"] == 2 * fitted["memory"]["weights"] == 8 * fitted["params"]
    assert fitted["layers"][0]["activation_bytes"] == 128 * 34 * 34 * 4


def test_the_largest_batch_fits_the_device(project):
    largest = models(project, "net.py", "--device-memory", "1GiB")[-1]["max_batch_size"]
    fits, passes = (
        models(project, "net.py", "--batch-size", str(size))[-1]["memory"]["peak"]
        for size in (largest, largest + 1)
    )
    assert fits <= 2**30 < passes
    assert models(project, "net.py", "--device-memory", "T4")[-1]["max_batch_size"] > 10 * largest


def test_a_call_is_evaluated(project):
    twins = models(project, "net.py:build((66, 66, 3), classes=3)")[-1]
    assert (twins["params"], twins["batch_size"]) == (224 + 17 * 3, 32)
    assert twins["layers"][0]["output_shape"] == [None, 66, 66, 3]


def test_the_table_has_a_line_for_each_layer_and_the_peak_by_kind(project):
    out = project.write({"net.py": PROGRAM}).run("summary", "net.py:build((34, 34, 1))").out
    lines = [line.split() for line in out.splitlines()]
    assert ["twins", "(net.py:11)"] in lines
    [tower] = [line for line in lines if line[:2] == ["tower", "Sequential"]]
    assert tower[2:6] == ["7", "(None,", "8)", "80"]
    assert "█" in tower[-1]
    assert "250 parameters. A training step on a batch of 32 needs about" in out
    assert ["optimizer", "(Adam)", "2.0", "KiB", "0%"] in lines
    assert "Assumes Adam" in out
    assert not any(line.endswith(" ") for line in out.splitlines())


def test_what_is_unknown_is_null_or_at_least(project):
    stack = "keras.Input((8,)), layers.Dense(4), elsewhere.Layer(), layers.Dense(2)"
    program = f"{START}import elsewhere\nmodel = keras.Sequential([{stack}])"
    [model] = models(project, "net.py", program=program)
    assert (model["complete"], model["params"], model["max_batch_size"]) == (False, None, None)
    assert (model["memory"]["peak"], model["at_least"]) == (None, True)
    assert model["layers"][0]["params"] == 36
    out = project.run("summary", "net.py").out
    assert "needs at least" in out
    assert "Not followed at net.py:4" in out


def test_names_stay_text_in_a_terminal(project):
    stack = r"keras.Input((8,)), layers.Dense(4, name='[bold]a\x1b[2J:smile:')"
    project.write({"net.py": f"{START}model = keras.Sequential([{stack}])"})
    assert r"[bold]a\x1b[2J:smile:" in project.run("summary", "net.py").out


def test_a_file_with_no_model_says_so(project):
    result = project.write({"net.py": START}).run("summary", "net.py")
    assert (result.code, result.out) == (0, "")
    assert "no model was found" in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.py"], "absent.py: No such file"),
        (["absent.py:build()"], "absent.py: No such file"),
        (["."], "is a folder"),
        (["broken.py"], "broken.py:3"),
        (["net.py:missing()"], "missing"),
        (["net.py:build(("], "build(("),
        (["net.py", "--batch-size", "0"], "batch-size"),
        (["net.py", "--device-memory", "lots"], "lots"),
        (["net.py", "--format", "sarif"], "sarif"),
    ],
)
def test_bad_input_gets_one_line(project, words, cause):
    project.write({"net.py": PROGRAM, "broken.py": START + "model = keras.Sequential(["})
    assert cause in project.refusal("summary", *words)


def test_a_model_of_no_known_size_gets_no_figures(project):
    project.write({"net.py": f"{START}model = keras.Sequential([layers.Dense(3)])"})
    for form in ("text", "html"):
        out = project.run("summary", "net.py", "--format", form).out
        assert "Its sizes are not known" in out
        assert "bytes" not in out.partition("Parameters")[2]


FINE_TUNING = f"""{START}
base = keras.applications.ResNet50(include_top=False, input_shape=(224, 224, 3))
inputs = keras.Input((224, 224, 3))
x = layers.GlobalAveragePooling2D()(base(inputs))
model = keras.Model(inputs, layers.Dense(3, activation="softmax")(x), name="tuned")
model.compile(keras.optimizers.Adam(1e-4), "sparse_categorical_crossentropy")
model.fit(photos(), labels(), batch_size=256)
"""
TAKEN_OVER = FINE_TUNING.replace("base(inputs)", "base.output").replace("(inputs,", "(base.input,")


def text(project, program, *words):
    return project.write({"net.py": program}).run("summary", "net.py", *words).out


@pytest.mark.parametrize("program", [FINE_TUNING, TAKEN_OVER], ids=["nested", "taken over"])
def test_the_answer_comes_first_and_the_base_is_one_row(project, program):
    lines = text(project, program, "--device-memory", "T4").splitlines()
    assert lines[0] == "tuned (net.py:7)"
    assert "A training step on a batch of 256 needs about" in lines[1]
    assert lines[2].startswith("That does not fit in 13.6 GiB")
    [base] = [line for line in lines if "23,587,712" in line]
    assert "ResNet50" in base
    assert len(lines) < 40


def test_all_gives_the_rest_and_json_always_does(project):
    assert "conv3_block2_out" not in text(project, FINE_TUNING)
    everything = text(project, FINE_TUNING, "--all")
    assert everything.startswith("tuned")
    assert "conv3_block2_out" in everything
    names = [model["name"] for model in models(project, "net.py", program=FINE_TUNING)]
    assert names == ["resnet50", "tuned"]


def test_a_long_model_shows_its_costliest_layers(project):
    stack = (
        "keras.Input((8,)), *[layers.Dense(8) for _ in range(60)], layers.Dense(999, name='wide')"
    )
    out = text(project, f"{START}model = keras.Sequential([{stack}])")
    assert len(out.splitlines()) < 40
    assert "wide" in out
    assert "--all adds 45 smaller layers." in out


def test_a_model_that_a_loop_makes_again_is_shown_once(project):
    make = "keras.Sequential([keras.Input((8,)), layers.Dense(4)]).compile('sgd', 'mse')"
    assert text(project, f"{START}for fold in range(3):\n    {make}").count("A training step") == 1


def applied(change, edit):
    """The program with one of the summary's edits made."""
    if "mixed" in change:
        return FINE_TUNING.replace("base =", f"{edit}\nbase =")
    if "frozen" in change:
        return FINE_TUNING.replace("inputs =", "base.trainable = False\ninputs =")
    batch, *steps = re.findall(r"\w+=\d+", edit)
    return FINE_TUNING.replace("batch_size=256", batch).replace("1e-4", ", ".join(["1e-4", *steps]))


def test_each_remedy_has_the_figure_of_the_edited_program(project):
    out = text(project, FINE_TUNING, "--device-memory", "T4")
    remedies = re.findall(r"^ with (.+?) +([\d.]+) GiB +fits +(.+)$", out, re.MULTILINE)
    assert [change.split()[-1] for change, _, _ in remedies[1:3]] == ["precision", "base"]
    assert len(remedies) == 4
    for change, size, edit in remedies:
        peak = models(project, "net.py", program=applied(change, edit))[-1]["memory"]["peak"]
        assert peak / 2**30 == pytest.approx(float(size), abs=0.06), change


def test_a_step_that_fits_gets_no_remedies(project):
    assert "mixed precision" not in text(project, FINE_TUNING, "--device-memory", "H100")


def test_the_backend_is_read_as_keras_reads_it(project, monkeypatch):
    program = f"{START}model = keras.Sequential([keras.Input((9, 3)), layers.LSTM(4)])"
    assert "TensorFlow on a GPU, without XLA, as LSTM turns it off" in text(project, program)
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    assert "JAX on a GPU, with XLA" in text(project, program)


@pytest.mark.parametrize("words", [["net.py", "--"], ["--", "net.py"]])
def test_what_follows_two_dashes_is_the_scripts(project, words):
    assert models(project, *words, "--batch-size", "7", "extra")[-1]["batch_size"] == 128
