import re

import pytest
from lsprotocol import types

from tests.cli.samples import CLEAN, HEAVY

HINT = r"«[^»]*»"
MODELS = """\
import keras
import numpy as np
from keras import layers, ops

class Block(layers.Layer):
    def __init__(self, width):
        super().__init__()
        self.dense = layers.Dense(width)

    def call(self, x):
        return self.dense(x)«→ (None, 5) | (None, 6)»

image = keras.Input((256, 256, 3))
x = layers.Conv2D(32, 3, padding="same")(image)«→ (None, 256, 256, 32) · 8.0 MiB a sample»
for _ in range(3):
    x = layers.MaxPooling2D()(x)«→ (None, 128, 128, 32) … (None, 32, 32, 32)»
x = ops.reshape(x * 2, (-1, 32, 1024))«→ (None, 32, 1024)»  # rows
x = layers.TimeDistributed(
    layers.Dense(500)
)(x)«→ (None, 32, 500) · 512,500 weights, 2.0 MiB»
x, h = layers.GRU(8, return_state=True)(x)«→ [(None, 8), (None, 8)]»
x = Block(6)(Block(5)(layers.concatenate([x, h])«→ (None, 16)»)«→ (None, 5)»)«→ (None, 6)»
head = keras.Sequential([layers.Dense(7)«→ (None, 7)», layers.Dense(9)«→ (None, 9)»])
model = keras.Model(image, head(x)«→ (None, 9)»)

late = keras.Sequential([layers.Dense(4)«→ (None, 4)»])
late.compile("sgd", "mse")
outer = keras.Sequential([keras.Input((3,)), late, layers.Dense(2)«→ (None, 2)»])
"""


def test_hints_agree_with_keras(editor, tmp_path):
    code = re.sub(HINT, "", MODELS)
    uri = editor.open(tmp_path / "a.py", code)
    assert editor.screen(uri) == MODELS
    details = {line for hint in editor.hints(uri) for line in hint.tooltip.split("\n")}
    made = {}
    exec(code, made)
    for layer in (*made["model"].layers[1:-1], *made["head"].layers, made["outer"].layers[-1]):
        output, count = layer.output, layer.count_params()
        shape = [each.shape for each in output] if isinstance(output, list) else output.shape
        start = f"{type(layer).__name__} gives {shape}" + f", with {count:,} weights" * bool(count)
        assert any(line.startswith(start) for line in details), start


@pytest.mark.parametrize(
    "screen",
    [
        # What is not known is not shown.
        "x = layers.Flatten()(load())",
        "x = layers.Conv2D(8, 3)(keras.Input((size(), 9, 1)))«→ (None, ?, 7, 8)»",
        "x = layers.Conv2D(8, 30)(keras.Input((9, 9, 1)))",
        # Nor are calls that the program does not write.
        "m = keras.Sequential([layers.Dense(2)«→ (None, 2)»])\nm.fit(np.zeros((9, 3)))",
        "class Own(layers.Layer):\n    def call(self, x):\n"
        "        return layers.Dense(2)(keras.ops.ones((1, 3)))«→ (1, 2)»",
        "m = keras.applications.VGG16()«→ (None, 1000) · 138,357,544 weights, 528 MiB»",
    ],
)
def test_other_cases(editor, tmp_path, screen):
    screen = f"import keras, numpy as np\nfrom keras import layers\n{screen}\n"
    assert editor.screen(editor.open(tmp_path / "a.py", re.sub(HINT, "", screen))) == screen


def test_a_hint_says_what_it_assumes(editor, tmp_path):
    text = "import keras\ndef build(units=3):\n    keras.layers.Dense(units)(keras.Input((4,)))\n"
    [hint] = editor.hints(editor.open(tmp_path / "a.py", text))
    assert hint.label == "→ (None, 3)"
    assert "15 weights" in hint.tooltip and "assumes" in hint.tooltip


def test_only_the_range_is_answered(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", HEAVY)
    [hint] = editor.hints(uri, types.Range(types.Position(3, 0), types.Position(4, 0)))
    assert hint.label == "→ (None, 500) · 15,000,500 weights, 57.2 MiB"


def test_hints_stay_while_a_line_does_not_parse(editor, tmp_path):
    uri = editor.open(tmp_path / "a.py", HEAVY)
    before = editor.screen(uri)
    editor.replace(uri, "\nmodel =", "\nx = (\ny\nmodel =")
    editor.replace(uri, "))\n", "))  # note\n")
    assert (
        editor.screen(uri) == before.replace("\nmodel =", "\nx = (\ny\nmodel =")[:-1] + "  # note\n"
    )
    assert [code for code, _ in editor.underlined(uri)] == ["KL001"]
    editor.replace(uri, "500", "50")
    assert re.findall(HINT, editor.screen(uri)) == ["«→ (None, 30000)»"]
    editor.replace(uri, "y\nmodel", ")\nmodel")
    assert "«→ (None, 50) · 1,500,050 weights" in editor.screen(uri)


def test_a_broken_cell_holds_the_hints_of_others_only_while_it_is_edited(editor, tmp_path):
    first, second = editor.open_notebook(
        tmp_path / "n.ipynb", CLEAN, "model.add(keras.layers.Dense(2))"
    )
    before = editor.screen(first), editor.screen(second)
    assert "«→ (None, 2)»" in before[1]
    editor.replace(first, "import keras", "import keras,")
    assert (editor.screen(first).replace("keras,", "keras"), editor.screen(second)) == before
    editor.replace(second, "model.add(keras.layers.Dense(2))", CLEAN.replace("(1", "(7"))
    assert "«→ (None, 1)»" in editor.screen(first) and "«→ (None, 7)»" in editor.screen(second)
