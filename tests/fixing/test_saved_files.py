"""A saved file gets its new ending wherever the project names it, or nowhere."""

# ruff: noqa: E501 - each line of a table is one program

import re

import pytest

pytestmark = pytest.mark.filterwarnings("ignore")

FIX = ("--fix", "--unsafe-fixes")
HEAD = "import os\nimport keras\nm = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])\n"
SAVE, LOAD = f"{HEAD}m.save_weights('best.h5')\n", f"{HEAD}m.load_weights('best.h5')\n"
CHECKPOINT = "m.compile('sgd', 'mse')\nx = keras.ops.ones((2, 3))\nm.fit(x, x[:, :2], verbose=0, callbacks=[keras.callbacks.ModelCheckpoint({})])\n"


def marked(code):
    """`<old|new>` stands for a part that the fix changes."""
    return (re.sub(r"<([^<|]*)\|([^>]*)>", side, code) for side in (r"\1", r"\2"))


@pytest.mark.parametrize(
    "code",
    [
        "path = os.path.join('.', 'a<.h5|.weights.h5>')\nm.save_weights(path)\nm.load_weights(path)",
        "m.save_weights('a<.h5|.weights.h5>')\nassert os.path.exists('./a<.h5|.weights.h5>'), 'no a.h5'",
        "name = 'a'\nm.save(name + '.h5')\nm.save_weights(name + '_w<.h5|.weights.h5>')\nm.load_weights(f'{name}_w<.h5|.weights.h5>')",
        "for n in range(2): m.save_weights('e%d<.h5|.weights.h5>' % n)\nm.load_weights('e1<.h5|.weights.h5>')",
        "m.save('a.h5')\nkeras.models.load_model('a.h5')\nm.save_weights('b<.h5|.weights.h5>')",
        "def keep(path='a<.ckpt|.weights.h5>'): m.save_weights(path)\nkeep()\nkeep('b<.ckpt|.weights.h5>')\nm.load_weights('b<.ckpt|.weights.h5>')",
        "class Agent:\n    def __init__(self): self.file = 'a<.h5|.weights.h5>'\n    def keep(self): m.save_weights(self.file)\nAgent().keep()",
        "class Agent:\n    def save(self, name): m.save_weights(name)\n    def load(self, name): m.load_weights(name)\nAgent().save('a<.h5|.weights.h5>')\nAgent().load('a<.h5|.weights.h5>')",
        "<|os.makedirs('out', exist_ok=True)\n>m.save('out/net</|.keras>')\nnet = keras.models.load_model('out/net<|.keras>')\nprint('net')",
        CHECKPOINT.format("'w-{epoch:02d}<.hdf5|.keras>'") + "keras.models.load_model('w-01<.hdf5|.keras>')",
        CHECKPOINT.format("filepath='ckpt_{epoch}<|.weights.h5>', save_weights_only=True") + "m.load_weights('ckpt_1<|.weights.h5>')",
    ],
    ids=lambda code: code[-40:],
)  # fmt: skip
def test_the_save_and_its_loads_run(fixed, code):
    old, new = marked(f"{HEAD}{code}\n")
    with pytest.raises(ValueError):
        exec(old, {})
    assert fixed(old) == old
    assert fixed(old, "--unsafe-fixes") == new
    exec(new, {})


@pytest.mark.parametrize(
    "code",
    [
        "m.save_weights('a.h5')\nm.load_weights('a.h5', by_name=True)",
        "m.save_weights('a.h5')\nm.load_weights('a.h5')  # noqa: KL604",
        "m.save_weights('a.h5')\nif keras.__version__ < '3':\n    m.load_weights('a.h5')",
        "import tensorflow as tf\nm.save('net')\ntf.saved_model.load('net')",
        "import tensorflow as tf\nm.save_weights('run/a.ckpt')\nm.load_weights(tf.train.latest_checkpoint('run'))",
        "out = 'net'\nm.save(out)\nopen(os.path.join(out, 'notes'))",
        "p = 'a.hdf5'\nkeras.callbacks.ModelCheckpoint(p)\nm.save_weights(p)",
    ],
)
def test_a_name_stays_if_something_would_break(fixed, project, code):
    assert fixed(f"{HEAD}{code}\n", "--unsafe-fixes") == f"{HEAD}{code}\n"
    assert project.found("--select", "KL604")


def renamed(project):
    files = sorted(project.root.rglob("*.py"))
    return [f.relative_to(project.root).as_posix() for f in files if ".weights.h5" in f.read_text()]


def test_loads_in_other_files_follow_unless_they_have_a_file_of_their_own(project):
    project.write({"a/train.py": SAVE, "a/predict.py": LOAD, "serve.py": LOAD})
    project.write({"a/settings.py": "WEIGHTS = 'best.h5'\n"})
    project.write({"b/demo.py": LOAD, "b/best.h5": "weights", "d/demo.py": LOAD})
    project.write({"a/old/demo.py": LOAD, "a/old/best.h5": "weights"})
    project.write({"c/train.py": f"{HEAD}m.save('best.h5')\n", "c/predict.py": LOAD})
    project.write({"a/whole.py": f"{HEAD}keras.models.load_model('best.h5')\n"})
    project.write({"a/other.py": LOAD.replace("best.h5", "old/best.h5")})
    assert project.run(*FIX).code == 0
    assert renamed(project) == ["a/predict.py", "a/settings.py", "a/train.py", "serve.py"]


def test_a_name_is_changed_in_the_module_that_spells_it_if_that_was_named(project):
    train = f"{HEAD}import config\nm.save_weights(config.BEST)\nm.load_weights(config.BEST)\n"
    project.write({"config.py": "BEST = 'out/best.h5'\n", "train.py": train})
    assert project.run(*FIX, "train.py").code == 1
    assert renamed(project) == []
    assert project.run(*FIX).code == 0
    assert renamed(project) == ["config.py"]


def test_a_save_is_not_renamed_if_its_load_cannot_be(project):
    project.write({"train.py": SAVE, "predict.py": LOAD})
    (project.root / "predict.py").chmod(0o444)
    done = project.run(*FIX)
    assert (done.code, renamed(project)) == (1, [])
    assert "predict.py is left alone: it is read-only" in done.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("saved", "loaded"), [("'模型.h5'",) * 2, ("'run_1.h5'", "'run_%d.h5' % n")]
)
def test_a_load_in_another_file_is_found_however_it_is_written(project, encoding, saved, loaded):
    load = f"{HEAD}# 读取训练好的模型的权重\nm.load_weights({loaded})\n"
    project.write({"a.py": f"{HEAD}m.save_weights({saved})\n", "b.py": load.encode(encoding)})
    project.run(*FIX)
    assert (project.root / "b.py").read_text(encoding) == load.replace(".h5", ".weights.h5")
