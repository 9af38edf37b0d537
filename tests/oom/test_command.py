"""`kerlint oom`, from a log and source to what it prints."""

import io
import json
import re
import traceback
from pathlib import Path

import pytest

from kerlint.cli import main
from kerlint.cli import oom as command
from tests.oom.fuzz import explain_one, sample_programs
from tests.oom.messages import MESSAGES, oom
from tests.oom.programs import CLASSIFIER, SEQUENCES, SLICES, line_of

WIDE = (17298, 900)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def explain(capsys):
    def run(log, source=None, *options, name="error.log"):
        Path(name).write_bytes(log if isinstance(log, bytes) else log.encode())
        if source:
            Path("train.py").write_text(source)
        status = main(["oom", name, *["train.py"] * bool(source), "--format", "json", *options])
        printed = capsys.readouterr()
        result = json.loads(printed.out)
        assert (status, printed.err) == (int(bool(result["findings"])), "")
        return result

    return run


def codes(result):
    return [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("shape", "node", "mark", "role", "batch_size"),
    [
        ((40, 62, 62, 16), "sequential/conv2d/Relu", "first", "activation", 40),
        ((40, 16, 62, 62), "sequential_7/conv2d_12/Conv2D", "first", "activation", 40),
        ((40, 16, 62, 62), None, "first", "activation", 40),
        ((40, 16, 62, 62), "gradient_tape/m/max_pooling2d/MaxPoolGrad", "pool", "gradient", 40),
        ((40, 24, 31, 31), "sequential/conv2d_2/Conv2D", "third", "activation", 40),
        ((40, 31, 3, 31, 24), "sequential/up_sampling2d/Repeat/Tile", "up", "activation", 40),
        ((40, 24, 93, 93), "sequential/thin_1/Conv2D", "thin", "activation", 40),
        (
            (40, 3, 64, 64),
            "m/conv2d/Conv2D-0-TransposeNHWCToNCHW-LayoutOptimizer",
            "first",
            "data",
            40,
        ),
        ((40, 900), "sequential/dense/MatMul", "wide", "activation", 40),
        (WIDE, None, "wide", "weight", None),
        (WIDE, "dense_1/kernel/Initializer/random_uniform/RandomUniform", "wide", "weight", None),
        (WIDE, "training/Adam/mul_23", "wide", "optimizer", None),
        (WIDE, "gradient_tape/sequential/dense/MatMul_1", "wide", "gradient", None),
        ((24, 16, 3, 3), "sequential/conv2d_1/Conv2D", "second", "weight", None),
    ],
)
def test_tensors_of_an_image_model(explain, shape, node, mark, role, batch_size):
    result = explain(oom(shape, node), CLASSIFIER)
    assert (result["layer"]["path"], result["layer"]["line"]) == (
        "train.py",
        line_of(CLASSIFIER, mark),
    )
    assert (result["role"], result["batch_size"], result["alternatives"]) == (role, batch_size, [])


@pytest.mark.parametrize(
    ("shape", "node", "mark", "batch_size"),
    [
        ((50000, 48), "adam/UnsortedSegmentSum", "table", None),
        ((9, 40, 1, 700), "functional/conv1d/convolution", "conv", 9),
        ((9, 6, 700, 700), "functional/multi_head_attention/softmax/Softmax", "attention", 9),
        ((9, 132), "functional/lstm/while/lstm_cell/MatMul", "lstm", 9),
        ((700, 9, 33), "functional/lstm/CudnnRNN", "lstm", 9),
        ((6300, 50001), "functional/dense/Tensordot/MatMul", "words", 9),
        ((6300, 50001), "sparse_categorical_crossentropy/SparseSoftmaxCrossEntropy", "words", 9),
    ],
)
def test_folded_and_inner_tensors(explain, shape, node, mark, batch_size):
    result = explain(oom(shape, node), SEQUENCES)
    assert (result["layer"]["line"], result["batch_size"]) == (line_of(SEQUENCES, mark), batch_size)


def test_an_ambiguous_match_lists_the_others(explain):
    result = explain(oom((40, 24, 31, 31)), CLASSIFIER)
    lines = [each["line"] for each in (result["layer"], *result["alternatives"])]
    assert lines == [line_of(CLASSIFIER, "second"), line_of(CLASSIFIER, "third")]
    assert "ambiguous" in result["explanation"]


def test_standalone_keras_counts_layers_from_one(explain):
    result = explain(oom((40, 24, 31, 31), "conv2d_2/convolution"), CLASSIFIER)
    assert result["layer"]["line"] == line_of(CLASSIFIER, "second")


def test_a_tensor_of_another_program_is_not_matched(explain):
    result = explain(oom((40, 77, 62, 62), "model/conv2d/Conv2D"), CLASSIFIER)
    assert (result["layer"]["line"], result["max_batch_size"], codes(result)) == (None, None, [])
    assert "No model" in result["explanation"]


def test_a_size_alone_is_matched_at_the_batch_of_the_source(explain):
    result = explain(f"Out of memory allocating {30000 * 93 * 93 * 24 * 4} bytes.", CLASSIFIER)
    assert (result["layer"]["line"], result["batch_size"]) == (line_of(CLASSIFIER, "up"), 30000)


def test_the_batch_that_fits_is_that_of_summary(explain, capsys):
    result = explain(oom((30000, 16, 62, 62)), CLASSIFIER, "--device-memory", "8GiB")
    main(["summary", "train.py", "--format", "json", "--device-memory", "8GiB"])
    (model,) = json.loads(capsys.readouterr().out)["models"]
    assert 0 < result["max_batch_size"] == model["max_batch_size"] < 30000
    assert codes(result) == ["KL402"]


def test_the_log_may_give_the_device_memory(explain):
    log = oom((30000, 16, 62, 62))
    card = "Created device /job:localhost/replica:0/task:0/device:GPU:0 with 2048 MB memory\n"
    stated = explain(log, CLASSIFIER, "--device-memory", "2GiB")
    assert explain(card + log, CLASSIFIER)["max_batch_size"] == stated["max_batch_size"]


def test_no_batch_is_promised_when_the_failed_one_should_have_fitted(explain):
    result = explain(oom((40, 16, 62, 62)), CLASSIFIER)
    assert result["max_batch_size"] is None
    assert "something else holds it" in result["explanation"]


def test_a_weight_is_blamed_on_flatten(explain):
    result = explain(oom(WIDE, "adam/Sqrt_2"), CLASSIFIER, "--device-memory", "128MiB")
    assert (codes(result), result["max_batch_size"]) == (["KL401"], 0)
    assert "a smaller batch will not help" in result["explanation"]


def test_steps_per_epoch_is_blamed_for_a_batch_of_all_rows(explain):
    source = CLASSIFIER.replace("batch_size=30000", "steps_per_epoch=3")
    result = explain(oom((90000, 16, 62, 62), "conv2d_1/convolution"), source)
    assert (result["bytes"], result["batch_size"], codes(result)) == (22141440000, 90000, ["KL403"])


def test_a_generator_is_blamed_though_the_model_is_not_shown(explain):
    result = explain(oom((600, 48, 300, 300), "functional_3/conv2d/Conv2D"), SLICES)
    assert (result["batch_size"], result["layer"]["type"], codes(result)) == (
        600,
        "Conv2D",
        ["KL404"],
    )


def test_the_quoted_call_picks_one_of_several_programs(capsys):
    Path("a.py").write_text(SLICES)
    Path("b.py").write_text(SLICES.replace("epochs=2", "epochs=7"))
    frame = "Cell In[9], line 1\n----> 1 net.fit(source, steps_per_epoch=10, epochs=7)\n"
    Path("error.log").write_text(frame + oom((600, 48, 300, 300), "model/conv2d/Conv2D"))
    main(["oom", "error.log", ".", "--format", "json"])
    assert [each["path"] for each in json.loads(capsys.readouterr().out)["findings"]] == ["b.py"]


def test_an_array_is_blamed_on_the_finding_of_its_size(explain):
    source = (
        "import keras, numpy as np\ny = keras.utils.to_categorical(np.arange(200000), 100000)\n"
    )
    result = explain(MESSAGES["NumPy"][0], source)
    assert (result["role"], result["batch_size"], codes(result)) == ("data", None, ["KL406"])


def test_the_traceback_alone_points_at_the_arguments_of_from_generator(explain):
    frames = [("feed.py", 31, "make"), ("site-packages/ops.py", 4, "from_generator")]
    frames.append(("site-packages/ops.py", 8, "convert_n_to_tensor"))
    lines = [f'  File "{path}", line {line}, in {name}\n    go()' for path, line, name in frames]
    result = explain("\n".join(["Traceback (most recent call last):", *lines, "MemoryError"]))
    (finding,) = result["findings"]
    assert (finding["code"], finding["path"], finding["line"]) == ("KL405", "feed.py", 31)
    assert result["role"] == "data"


@pytest.mark.parametrize("version", [3, 4])
def test_a_notebook_is_its_own_source(explain, version):
    error = {"ename": "Error", "evalue": "", "traceback": ["\x1b[31m", oom((40, 16, 62, 62))]}
    key = "source" if version == 4 else "input"
    cells = [
        {"cell_type": "markdown", "source": oom((1, 1), "quoted/in/prose")},
        {"cell_type": "code", key: CLASSIFIER, "outputs": [{"text": ["Epoch 1\n"]}, error]},
    ]
    notebook = {"cells": cells} if version == 4 else {"worksheets": [{"cells": cells}]}
    layer = explain(json.dumps(notebook), name="run.ipynb")["layer"]
    assert (layer["path"], layer["cell"], layer["line"]) == ("run.ipynb", 2, 6)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1251"])
def test_encodings(explain, encoding):
    log = "Память кончилась:\r\n" + oom((40, 16, 62, 62), "m/conv2d/Relu")
    assert explain(log.encode(encoding)) == explain(log)


@pytest.mark.parametrize("log", ["", "all went well", MESSAGES["harmless"][0]])
def test_a_log_without_the_error(explain, log):
    result = explain(log)
    assert "holds no out-of-memory error" in result.pop("explanation")
    assert not any(result.values())


def test_text_from_stdin(monkeypatch, capsys):
    log = oom((30000, 16, 62, 62), "sequential/conv2d/Relu")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log.encode())))
    Path("train.py").write_text(CLASSIFIER)
    assert main(["oom", "-", "."]) == 1
    error, tensor, cause, fix = capsys.readouterr().out.splitlines()
    assert error == (
        "Error:  GPU memory ran out when asked for 6.9 GiB (7,380,480,000 bytes), "
        "for a tensor of shape (30000, 16, 62, 62) and type float32."
    )
    assert tensor == (
        "Tensor: The output of Conv2D conv2d at train.py:6, with the channels first, as a GPU "
        "lays it out. The batch is 30,000, at 240 KiB a sample in this tensor."
    )
    assert cause.startswith("Cause:  train.py:18:")
    assert fix.startswith("Fix:    A step at a batch of 30,000 needs about")


def test_bad_input_is_named(monkeypatch, capsys):
    monkeypatch.setattr(command, "MAX_LOG_BYTES", 2**20)
    Path("long.log").write_text("epoch\n" * 2**18)
    Path("error.log").write_text(oom((2, 2)))
    assert [main(["oom", *words]) for words in (["long.log"], ["absent.log"])] == [2, 2]
    assert main(["oom", "error.log", "absent.py"]) == 2
    printed = capsys.readouterr()
    assert "(2, 2)" in printed.out
    assert all(part in printed.err for part in ("limit of 1 MiB", "absent.log", "absent.py"))


@pytest.mark.parametrize(
    ("code", "role", "batch_size"),
    [
        ("keras.Sequential([keras.Input((2**26,)), layers.Dense(2**24)])", "weight", None),
        (
            "net = keras.Sequential([keras.Input((2, 2**19, 1)), layers.UpSampling2D((2**29, 1))])"
            "; net.predict(np.zeros((3, 2, 2**19, 1)), verbose=0)",
            "activation",
            3,
        ),
        ("np.zeros((2**26, 2**24), 'float32')", "data", None),
    ],
)
def test_real_messages(explain, code, role, batch_size):
    """Each asks for more than an address space holds, so it fails at once on any machine."""
    source = f"import keras, numpy as np\nfrom keras import layers\n{code}\n"
    with pytest.raises(Exception) as raised:
        exec(compile(source, "train.py", "exec"), {})
    result = explain("".join(traceback.format_exception(raised.value)), source)
    assert (result["role"], result["batch_size"]) == (role, batch_size)
    assert result["bytes"] >= 2**52
    assert role == "data" or result["layer"]["line"] == 3


def test_mutated_logs():
    programs = sample_programs()
    found = [explain_one(seed, programs if seed % 2 else []) for seed in range(400)]
    assert sum(found) > 200


@pytest.mark.parametrize("outer", ["<module>", "main"])
def test_a_debugger_lists_the_innermost_frame_first(explain, outer):
    log = f"""Exception has occurred: MemoryError
Unable to allocate 7.3 TiB for an array with shape (2000000, 500000) and data type float64
  File "C:\\work\\train.py", line 5, in prepare
    labels = to_categorical(labels)
  File "C:\\work\\train.py", line 12, in {outer}
    prepare(table)
"""
    explanation = explain(log)["explanation"]
    assert "train.py:5: labels = to_categorical(labels)" in explanation
    assert "sparse_categorical_crossentropy" in explanation


FOLDS = """import keras
from keras import layers

for fold in range(12):
    model = keras.Sequential([keras.Input((9000,)), layers.Dense(9000), layers.Dense(1)])
    model.compile("adam", "mse")
    model.fit(load(), batch_size=4)
"""


def test_a_model_that_a_loop_makes_again_has_one_line_and_the_loop_as_its_cause(explain):
    result = explain(oom((9000, 9000), "training_7/Adam/mul_1"), FOLDS)
    assert (result["layer"]["line"], result["alternatives"]) == (5, [])
    assert codes(result) == ["KL408"]


WORDS = """import keras
import numpy as np
from keras import layers

keras.config.set_dtype_policy("mixed_bfloat16")
model = keras.Sequential([
    keras.Input((500,), dtype="int32"),
    layers.Embedding(9001, 64),
    layers.Dense(9001, name="logits"),
])
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
model.fit(np.zeros((96, 500)), np.zeros((96, 500)), batch_size=24)
"""


@pytest.mark.parametrize(("size", "part"), [("208.00", "The output"), ("414.00", "float32 copy")])
def test_pytorch_asks_for_the_logits_in_either_precision_and_rounds_up(explain, size, part):
    result = explain(f"OutOfMemoryError: CUDA out of memory. Tried to allocate {size} MiB.", WORDS)
    assert (result["layer"]["name"], result["batch_size"]) == ("logits", 24)
    assert part in result["explanation"]


@pytest.mark.parametrize("device", ["GPU", "CPU"])
def test_one_answer_gives_one_size_for_a_step(explain, device):
    log = oom((24, 500, 9001), dtype="bfloat16").replace("GPU", device)
    result = explain(log, WORDS, "--device-memory", "200MiB")
    assert codes(result) == ["KL402"]
    assert len(set(re.findall(r"needs (?:about|at least) [\d.]+ .iB", result["explanation"]))) == 1
