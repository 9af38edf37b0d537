"""Reading the error from a log, however it was pasted."""

import textwrap

import pytest

from kerlint.oom.clues import clues_in
from kerlint.oom.log import read_log
from tests.oom.messages import MESSAGES, TRACEBACKS, oom

PASTES = {
    "as printed": lambda text: text,
    "reflowed and quoted": lambda text: textwrap.indent(textwrap.fill(text, 40), "> "),
    "cut at a fixed width": lambda text: "\r\n".join(
        line[start : start + 23]
        for line in text.replace("\x1b", "").replace("[1m", "").replace("[0m", "").split("\n")
        for start in range(0, len(line), 23)
    ),
    "from a web page": lambda text: text.replace("<", "&lt;").replace(" ", "\xa0"),
    "coloured, without escapes": lambda text: text.replace(" ", "[0m [1;31m"),
    "in prose": lambda text: f"メモリが足りません (OOM)。\n\n{text}\n\nDlaczego zabrakło pamięci?",
}


@pytest.mark.parametrize("paste", PASTES)
def test_every_wording(paste):
    for name, (text, expected) in MESSAGES.items():
        failure = read_log(PASTES[paste](text))
        assert {key: getattr(failure, key, "absent") for key in expected} == expected, name


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Epoch 1/3 loss: 0.3\nValueError: Shapes (None, 3) and (None, 4) are incompatible",
        "ResourceExhaustedError: run/events; No space left on device",
        "try:\n    ZOOM = [1, 2]\nexcept MemoryError:\n    pass",
        "Allocation of 188160000 exceeds 10% of free system memory.",
    ],
)
def test_logs_without_the_error(text):
    assert read_log(text) is None


def test_the_exception_is_preferred_to_titles_and_warnings():
    log = "\n".join(
        [oom((1, 2)), MESSAGES["harmless"][0], oom((3, 4), "a/MatMul"), oom((5, 6), "b/MatMul")]
    )
    failure = read_log(log)
    assert (failure.shape, failure.node, failure.others) == ((3, 4), "a/MatMul", 1)


@pytest.mark.parametrize("style", TRACEBACKS)
def test_frames(style):
    earlier = 'Traceback (most recent call last):\n  File "old.py", line 1, in f\nKeyError: 3\n'
    frames = read_log(earlier + TRACEBACKS[style] + oom((2, 2))).frames
    found = [(frame.line, frame.function, frame.code, frame.library) for frame in frames]
    assert found == [(12, "main", "net.fit(x)", False), (9, "fit", "step()", True)]


@pytest.mark.parametrize(
    ("shape", "node", "role", "layer", "batch_size"),
    [
        ((64, 8, 90, 90), "model/conv2d_4/Conv2D", "activation", ("conv2d_4", "Conv2D"), 64),
        ((64, 8, 90, 90), "vgg/block1/Relu", "activation", ("block1", None), 64),
        ((640, 50), "model/dense/Tensordot/MatMul", "activation", ("dense", "Dense"), None),
        ((512, 256, 3, 3), "model/conv2d/Conv2D", None, ("conv2d", "Conv2D"), None),
        (
            (900, 50),
            "dense_1/kernel/Initializer/random_uniform",
            "weight",
            ("dense_1", "Dense"),
            None,
        ),
        ((900, 50), "dense/kernel/Adam/Initializer/zeros", "optimizer", ("dense", "Dense"), None),
        ((900, 50), "adam/Sqrt_5", "optimizer", (None, None), None),
        ((900, 50), "training/Adam/gradients/dense/MatMul_grad/MatMul_1", "gradient", None, None),
        ((64, 8, 90, 90), "gradient_tape/m/max_pooling2d/MaxPoolGrad", "gradient", None, 64),
        ((64, 500), "m/dropout/dropout/random_uniform/RandomUniform", "activation", None, 64),
        ((64, 500), None, None, (None, None), None),
    ],
)
def test_what_the_log_alone_shows(shape, node, role, layer, batch_size):
    clues = clues_in(read_log(oom(shape, node)))
    assert (clues.role, clues.batch_size) == (role, batch_size)
    assert layer in (None, (clues.layer_name, clues.layer_type))
