"""Where the trail is lost, kerlint says so and stays silent."""

import pytest

from kerlint.model.unknown import Unknown
from tests.support import check, facts_of

HEAD = "import keras, pytest\nfrom keras import layers\n"


@pytest.mark.parametrize(
    ("middle", "reason"),
    [
        ("x = mystery(x)", "mystery"),
        ("for _ in range(depth()): x = layers.Dense(4)(x)", "loop"),
        ("import addons; x = addons.Norm()(x)", "addons.Norm"),
        ("x = keras.models.load_model('m.keras')(x)", "loaded from a file"),
    ],
)
def test_a_gap_has_its_line_and_reason(middle, reason):
    (graph,) = facts_of(
        f"{HEAD}x = inputs = keras.Input((3,))\n{middle}\nkeras.Model(inputs, layers.Dense(2)(x))"
    ).graphs
    assert not graph.followed
    assert isinstance(graph.params, Unknown)
    assert graph.gaps[0].span.line == 4
    assert reason in graph.gaps[0].reason


def test_unknown_sizes_are_no_gap():
    (graph,) = facts_of(HEAD + "keras.Sequential([keras.Input((n,)), layers.Dense(m)])").graphs
    assert graph.followed


def test_layers_under_an_unknown_condition_leave_the_count_unknown():
    (graph,) = facts_of(
        HEAD + "m = keras.Sequential([keras.Input((3,))])\n"
        "if deep: m.add(layers.Dense(3))\n"
        "m.add(layers.Dense(2))"
    ).graphs
    assert isinstance(graph.params, Unknown)
    assert graph.outputs[0].shape == (None, 2)


def test_a_fault_beyond_a_gap_or_wholly_in_one_arm_is_found():
    check(f"""{HEAD}
m = keras.Sequential([keras.Input((3,))])
for width in widths():
    m.add(layers.Dense(width, "relu"))
m.add(layers.Dense(1, "softmax"))  # expect: KL101
if wanted():
    keras.Sequential([keras.Input((3,)), layers.LSTM(2)])  # expect: KL303
""")


@pytest.mark.parametrize(
    "program",
    [
        "x = keras.Input((8, 3))\n"
        "if flat: y = layers.Conv1D(2, 3)(x)\nelse: y = layers.Conv2D(2, 3)(x)",
        "try:\n  layers.LSTM(2)(keras.Input((3,)))\nexcept ValueError:\n  pass",
        "with pytest.raises(ValueError):\n  layers.LSTM(2)(keras.Input((3,)))",
        "def build(n):\n  return keras.Sequential([keras.Input((3,)), layers.Dense(n, 'softmax')])",
        "m = keras.Sequential([keras.Input((3,)), layers.Dense(1, 'sigmoid')])\n"
        "if many: m.compile('adam', 'categorical_crossentropy')\n"
        "else: m.compile('adam', 'binary_crossentropy')",
        "if two: m = keras.Sequential([keras.Input((3,)), layers.Dense(1, 'sigmoid')])\n"
        "else: m = keras.Sequential([keras.Input((3,)), layers.Dense(5, 'softmax')])\n"
        "if not two: m.compile('adam', 'categorical_crossentropy')",
        "N = 1\ndef setup(n):\n  global N\n  N = n\n"
        "def build():\n  keras.Sequential([keras.Input((3,)), layers.Dense(N, 'softmax')])",
        "m = keras.Sequential([keras.Input((3,)), layers.Dense(2)])\n"
        "p = m.predict_proba(x) if hasattr(m, 'predict_proba') else m.predict(x)",
        "from keras.layers import *\nfrom torch.nn import *\nDropout(p=0.3)",
        "import tensorflow.compat.v1 as tf\nclass Old(layers.Layer):\n"
        "  @tf.keras.utils.track_tf1_style_variables\n"
        "  def call(self, x): return tf.layers.dense(x, 2, name='d')",
        "def build(classes=1):\n  keras.Sequential([layers.Dense(classes, 'softmax')])",
        "x = keras.Input((8, 3))\nn = layers.Conv1D(2, 3)(x).shape[1]\n"
        "keras.Model(x, layers.Dense(n)(x))",
        "def mixed(y, p): return keras.losses.binary_crossentropy(y, p) + dice(y, p)\n"
        "keras.Sequential([keras.Input((3,)), layers.Dense(5, 'softmax')]).compile('adam', mixed)",
        "OLD = keras.__version__[0] == '2'\ndef save(m):\n  if not OLD: return\n  m.save('d')\n"
        "save(keras.Sequential([layers.Dense(2)]))",
        "class T:\n  def __init__(s): s.n = 1\n  def load(s, rows): s.n = len(rows)\n"
        "  def build(s): return keras.Sequential([layers.Dense(s.n, 'softmax')])",
        "x = keras.Input((3,))\nprint(layers.Dense(5)(x))\nkeras.Model(x, layers.Dense(2)(x))",
        "class ShapeTest(TestCase):\n  def test_any(self):\n"
        "    keras.Sequential([keras.Input((3,)), layers.Dense(1, 'softmax')])",
    ],
)
def test_doubtful_and_deliberate_faults_are_silent(program):
    check(HEAD + program)


def test_a_loss_that_only_wraps_one_of_keras_is_that_loss():
    check(f"""{HEAD}
def loss(labels, scores):
    return keras.losses.sparse_categorical_crossentropy(labels, scores)

m = keras.Sequential([keras.Input((3,)), layers.Dense(5)])  # expect: KL105
m.compile("adam", loss)
""")


def test_a_try_hides_only_what_it_would_catch():
    check(f"""{HEAD}
try:
    keras.Sequential([keras.Input((3,)), layers.Dense(1, "softmax")])  # expect: KL101
except Exception:
    pass
try:
    keras.Sequential([keras.Input((3,)), layers.LSTM(2)])  # expect: KL303
except KeyboardInterrupt:
    pass
""")


def test_code_that_nobody_calls_is_followed():
    check(f"""{HEAD}
def build(features):
    return keras.Sequential([keras.Input((features,)), layers.Dense(1, "softmax")])  # expect: KL101

class LeNet:
    @staticmethod
    def build(side, layers):
        return keras.Sequential([layers.Dense(1, "softmax")])  # expect: KL101

def main():
    def create():
        return keras.Sequential([layers.Dense(1, "softmax")])  # expect: KL101
    search(create)

class Agent:
    def __init__(self, actions):
        self.outputs = 1
    def make_network(self):
        return keras.Sequential([layers.Dense(self.outputs, "softmax")])  # expect: KL101
""")
