"""What a finding rests on decides whether, and how, it is reported."""

import pytest

from tests.support import check, facts_of, lint

HEAD = "import os, sys, keras, tensorflow as tf\nfrom keras import layers\n"
COLLAPSES = "keras.Sequential([keras.Input((2, 2, 1)), layers.Conv2D(4, 3)])"
OLD_RATE = "keras.optimizers.Adam(lr=0.1)"


def codes(program, **options):
    return [each.code for each in lint(HEAD + program, **options)]


def test_a_fault_that_needs_a_default_is_a_warning_that_says_so():
    program = "def net(side=2):\n  keras.Sequential([keras.Input((side, 9)), layers.Conv1D(4, 3)])"
    [assumed] = lint(HEAD + program)
    assert (assumed.code, assumed.severity) == ("KL301", "warning")
    assert assumed.message.endswith("(this assumes that net() is called with its defaults)")
    [known] = lint(HEAD + program + "\nnet()")
    assert known.severity == "error"
    assert "assumes" not in known.message


def test_a_fault_beside_a_default_is_an_error():
    [finding] = lint(HEAD + f"def net(verbose=1):\n  return {COLLAPSES}")
    assert finding.severity == "error"
    assert "assumes" not in finding.message


@pytest.mark.parametrize("name", ["units", "n", "classes"])
def test_what_a_parameter_is_called_decides_nothing(name):
    program = f"def build({name}=1):\n  keras.Sequential([layers.Dense({name}, 'softmax')])"
    assert codes(program) == []
    assert codes(program + "\nbuild()") == ["KL101"]


@pytest.mark.parametrize("name", ["layers", "parts"])
def test_a_module_that_is_handed_in_is_an_assumption(name):
    [finding] = lint(
        f"import keras\ndef net({name}):\n  keras.Sequential([{name}.Dense(1, 'softmax')])"
    )
    assert (finding.code, finding.severity) == ("KL101", "warning")


def test_the_data_of_an_own_step_still_gives_the_model_its_sizes():
    program = """
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.steps = layers.LSTM(2)
    def call(self, x):
        return self.steps(x)
    {}
Net().fit(tf.zeros({}))
"""
    own_step = "def train_step(self, data): ..."
    assert codes(program.format("", (8, 3))) == ["KL303"]
    assert codes(program.format(own_step, (8, 3))) == []
    assert facts_of(HEAD + program.format(own_step, (8, 5, 3))).graphs[0].params == 48


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        ("", "keras.__version__ < '3'"),
        ("", "int(tf.version.VERSION.split('.')[1]) < 16"),
        ("a, b = map(int, tf.__version__.split('.')[:2])", "(a, b) < (2, 16)"),
        ("from packaging.version import parse", "parse(keras.__version__) < parse('3')"),
        ("def f():\n  return keras.version().startswith('2')", "f()"),
        ("if keras.__version__[0] == '2':\n  A = True\nelse:\n  A = False", "sys.argv and A"),
        ("try:\n  import tf_keras\n  A = True\nexcept ImportError:\n  A = False", "A"),
        ("class C:\n  def __init__(s): s.a = not hasattr(keras, 'ops')\nc = C()", "c.a"),
        ("", "os.environ.get('TF_KERAS') == '1'"),
    ],
)
def test_a_version_test_excuses_an_old_spelling_and_nothing_else(before, condition):
    assert codes(f"{before}\nif {condition}:\n  {OLD_RATE}\n  {COLLAPSES}") == ["KL301"]


@pytest.mark.parametrize("condition", ["inversion", "legacy_data", "model_version > 2", "is_tf2"])
def test_a_name_makes_no_version_test(condition):
    assert codes(f"if {condition}:\n  {OLD_RATE}") == ["KL601"]


@pytest.mark.parametrize(
    ("body", "handler", "found"),
    [
        (COLLAPSES, "except ValueError:\n  pass", []),
        (COLLAPSES, "except (OSError, ValueError):\n  pass", []),
        (COLLAPSES, "except some_error:\n  pass", []),
        (f"m = {COLLAPSES}", "except Exception:\n  m = smaller()", []),
        (f"m = {COLLAPSES}", "except Exception:\n  m = None", ["KL301"]),
        (COLLAPSES, "except Exception as e:\n  print(e)", ["KL301"]),
        (COLLAPSES, "except ImportError:\n  pass", ["KL301"]),
        (COLLAPSES, "except ValueError:\n  raise", ["KL301"]),
        (COLLAPSES, "except ValueError:\n  sys.exit(1)", ["KL301"]),
        ("m = load()", f"except Exception:\n  m = {COLLAPSES}", ["KL301"]),
        ("from keras.layers.core import Dense", "except:\n  from keras.layers import Dense", []),
        ("keras.backend.set_image_dim_ordering('th')", "except:\n  pass", []),
        ("from keras.layers.core import Dense", "except ValueError:\n  pass", ["KL602"]),
    ],
)
def test_only_a_handler_that_expects_the_failure_excuses_it(body, handler, found):
    assert codes(f"try:\n  {body}\n{handler}") == found


def test_a_call_that_cannot_be_made_is_not_followed():
    program = "def net(units=1):\n  return keras.Sequential([layers.Dense(units, 'softmax')])\n"
    assert codes(program + "net(classes=3)") == []


def test_code_that_an_exit_passes_over_may_use_what_it_names():
    program = """
def main(stop):
    x = keras.Input((3,))
    side = layers.Dense(5)(x)
    keras.Model(x, layers.Dense(2)(x))
    if stop:
        sys.exit()
    {}
main(True)
"""
    assert codes(program.format("keras.Model(x, side)")) == []
    assert codes(program.format("pass")) == ["KL201"]


def test_what_one_arm_sets_the_other_does_not_see():
    check(f"""{HEAD}
if sys.argv[1:]:
    keras.backend.set_image_data_format("channels_first")
    keras.Sequential([keras.Input((9, 9, 1)), layers.Conv2D(4, 3)])  # expect: KL301
else:
    keras.Sequential([keras.Input((1, 9, 9)), layers.Conv2D(4, 3)])  # expect: KL301
keras.Sequential([keras.Input((1, 9, 9)), layers.Conv2D(4, 3)])
""")


@pytest.mark.parametrize(
    "use", ["head(keras.Input(({},)))", "stack.predict(tf.zeros((4, {})))"], ids=["layer", "model"]
)
def test_a_build_in_one_arm_binds_only_that_arm(use):
    made = "head = layers.Dense(2)\nstack = keras.Sequential([head])\n"
    three, five = use.format(3), use.format(5)
    assert codes(f"{made}if sys.argv[1:]:\n  {three}\nelse:\n  {five}") == []
    assert codes(f"{made}if sys.argv[1:]:\n  {three}\n{five}") == []
    if "Input" in use:
        assert codes(f"{made}if sys.argv[1:]:\n  {three}\n  {five}") == ["KL305"]


def test_a_model_that_a_limit_cuts_short_is_not_counted_as_followed():
    program = """
def net(depth):
    x = start = keras.Input((3,))
    for _ in range(depth):
        x = layers.Dense(3, "relu")(x)
    return keras.Model(start, x)
net(2)
"""
    assert list(facts_of(HEAD + program).followed_places().values()) == [True]
    assert list(facts_of(HEAD + program + "net(10**6)").followed_places().values()) == [False]
    assert codes(program + "net(10**6)", select="KL003") == ["KL003"]


def test_a_runaway_statement_is_reported_and_hides_nothing_else():
    program = """
def grow(n):
    return [grow(n + 1) for _ in range(9)]
grow(0)
x = keras.Input((3,))
layers.Dense(5)(x)
keras.Model(x, layers.Dense(2)(x))
"""
    assert codes(program, select=("KL003", "KL201")) == ["KL003", "KL201"]


def test_facts_are_frozen():
    facts = facts_of(HEAD + COLLAPSES)
    with pytest.raises(AttributeError):
        facts.complete = False
    assert not any(isinstance(part, (list, dict, set)) for part in vars(facts).values())
