"""Following one file into the others."""

import pytest

from kerlint.frontends.source.syntax import tree

# Helpers that take many steps and build nothing.
CHORES = """
def chore(n):
    total = 0
    for i in range(100):
        total += i * n
    return total

def chores():
    for n in range(9):
        chore(n)
    chore(1), chore(2), chore(3), chore(4), chore(5), chore(6), chore(7), chore(8)
"""
DEEP = """import keras

def build(units):
    x = inputs = keras.Input((8,))
    for _ in range(400):
        x = block(x)
    return keras.Model(inputs, head(x, units))

def block(x):
    return keras.layers.Dense(8, activation="relu")(x)

def head(x, units):
    return keras.layers.Dense(units, activation="softmax")(x)
"""


@pytest.mark.parametrize("notes", ["", "#" * 250_000, "# model.fit(x)\n" * 20_000], ids=len)
def test_a_package_is_followed_all_the_way_whatever_else_it_holds(project, notes):
    show = "from lib import net, chores\nchores.chores()\nnet.build(3)\nnet.build(1)"
    package = {"__init__": "", "net": DEEP, "chores": f"import torch\n{CHORES}", "notes": notes}
    project.write({f"lib/{name}.py": text for name, text in package.items()} | {"show.py": show})
    assert project.found("show.py") == [("lib/net.py", 13, "KL101")]


def test_imports_are_found_from_a_named_folder_as_from_the_working_directory(project, tmp_path):
    (tmp_path / "other/scripts").mkdir(parents=True)
    (tmp_path / "other/nets.py").write_text(DEEP)
    (tmp_path / "other/scripts/train.py").write_text("import nets\nnets.build(1)")
    assert project.found("../other") == [("../other/nets.py", 13, "KL101")]


@pytest.mark.parametrize(
    "shim",
    [
        "from keras import layers, ops",
        "from keras import *",
        "from keras import layers\nfrom . import star as ops",
        "from keras import layers\nfrom . import passing as ops",
        "from keras import layers\nfrom . import chosen as ops",
        "import keras, tensorflow as tf\nlayers = keras.layers\n"
        "ops = keras.ops if hasattr(keras, 'ops') else tf",
        "try:\n    from keras import layers, ops\nexcept:\n    import tensorflow as ops",
        "import keras\nlayers = keras.layers\nclass Ops:\n"
        "    def __getattr__(self, name):\n        return getattr(keras.ops, name)\nops = Ops()",
    ],
)
def test_a_packages_own_shim_over_keras_is_followed(project, shim):
    chosen = """import keras
if keras.version().startswith("3."):
    from keras.ops import *
else:
    from tensorflow import *
"""
    train = """import keras
from shim import layers, ops
x = keras.Input((6, 4))
keras.Model(x, layers.LSTM(2)(ops.reshape(x, (-1, 24))))
"""
    passing = "import keras\ndef __getattr__(name):\n    return getattr(keras.ops, name)"
    modules = {"__init__": shim, "star": "from keras.ops import *", "passing": passing}
    project.write({f"shim/{name}.py": text for name, text in modules.items()})
    project.write({"shim/chosen.py": chosen, "train.py": train})
    assert project.found("train.py") == [("train.py", 4, "KL303")]


def test_a_folder_of_exercises_called_keras_is_not_the_project(project):
    project.write({"keras/__init__.py": "", "keras/first.py": DEEP + "build(1)"})
    assert project.found() == [("keras/first.py", 13, "KL101")]


@pytest.mark.parametrize(
    ("change", "units"),
    [
        ("global UNITS\n    UNITS = 10", "setup.UNITS"),
        ("OPTIONS['units'] = 10", "setup.OPTIONS['units']"),
        ("OPTIONS.update(units=10)", "setup.OPTIONS['units']"),
        ("config.UNITS = 10", "config.UNITS"),
        ("setattr(config, 'UNITS', 10)", "config.UNITS"),
        ("config.widen()", "config.UNITS"),
        ("Experiment()", "config.UNITS"),
    ],
)
@pytest.mark.parametrize("changed", [True, False])
def test_what_a_helper_in_another_file_changes_is_seen(project, change, units, changed):
    setup = f"""import config
UNITS, OPTIONS = 1, {{"units": 1}}
{CHORES}
class Experiment:
    def __init__(self):
        config.widen()

def adjust():
    {change if changed else "pass"}

def prepare():
    chores()
    adjust()
"""
    train = f"""import keras, config, setup
setup.prepare()
keras.Sequential([keras.Input((3,)), keras.layers.Dense({units}, "softmax")])
"""
    config = "UNITS = 1\ndef widen():\n    global UNITS\n    UNITS = 10"
    project.write({"config.py": config, "setup.py": setup, "train.py": train})
    assert project.found("train.py") == ([] if changed else [("train.py", 3, "KL101")])


@pytest.mark.parametrize(
    "loop",
    [
        "for i in range(40):\n            x = self.blocks[i](x)",
        "for i, block in enumerate(self.blocks):\n            x = block(x)",
    ],
)
def test_a_long_stack_of_blocks_is_unrolled_however_the_loop_is_written(project, loop):
    program = f"""import keras

class Block(keras.layers.Layer):
    def call(self, x):
        return x{" + x" * 40}

class Stack(keras.Model):
    def __init__(self):
        super().__init__()
        self.blocks = [Block() for _ in range(40)]

    def call(self, x):
        {loop}
        return x
"""
    assert project.write({"a.py": program}).report()["models"] == {"followed": 1, "partial": 0}


def test_a_def_in_an_imported_class_overrides_an_earlier_attribute(project):
    sizes = "class Sizes:\n    units = 1\n    @property\n    def units(self):\n        return 10"
    train = "import sizes\nSequential([Dense(sizes.Sizes().units, 'softmax')])"
    assert project.write({"sizes.py": sizes, "train.py": train}).found() == []


LIBRARY = {
    "lib/__init__.py": "",
    "lib/body.py": """import keras

class Body(keras.Model):
    def __init__(self, depth):
        x = inputs = keras.Input((8,))
        for _ in range(depth):
            x = keras.layers.Dense(8, activation="relu")(x)
        super().__init__(inputs, x)
""",
    "lib/task.py": """import keras
from lib.body import Body

class Task(keras.Model):
    def __init__(self, body):
        super().__init__(body.input, keras.layers.Dense(1, "sigmoid")(body(body.input)))
""",
}
BODY_TEST = "from lib.body import Body\n\ndef test_it():\n    Body(2)\n"
TASK_TEST = """from lib.body import Body
from lib.task import Task

def test_it():
    Task(Body(2))
"""


@pytest.mark.parametrize(
    ("tests", "followed"),
    [
        ({}, 0),
        ({"lib/body_test.py": BODY_TEST}, 1),
        ({"tests/test_everything.py": TASK_TEST}, 2),
        ({"lib/body_test.py": BODY_TEST, "lib/task_test.py": TASK_TEST}, 2),
    ],
)
def test_tests_give_model_classes_their_sizes(project, tests, followed):
    report = project.write(LIBRARY | tests).report()
    assert (report["findings"], report["models"]["followed"]) == ([], followed)


def test_a_layer_is_tried_with_its_dropout_on(project):
    layer = """import keras

class DropPath(keras.layers.Layer):
    def __init__(self, drop_rate=0.0):
        super().__init__()
        self.rate = drop_rate

    def call(self, x):
        return x * keras.ops.random.uniform((1,)) if self.rate else x
"""
    assert project.write({"a.py": layer}).found() == [("a.py", 9, "KL602")]


def test_a_module_of_a_package_is_parsed_once(project, monkeypatch):
    parsed, parse = [], tree.parse_cell
    monkeypatch.setattr(tree, "parse_cell", lambda *given: parsed.append(given[1]) or parse(*given))
    users = {f"use_{n}.py": "import keras\nfrom pack.shared import N\nprint(N)" for n in range(3)}
    project.write(users | {"pack/__init__.py": "", "pack/shared.py": "import keras\nN = 17"})
    project.run("--jobs", "1")
    assert sum(path.endswith("shared.py") for path in parsed) == 1
