import subprocess
import sys
from textwrap import dedent

import pytest

from kerlint.frontends.source import read_source
from kerlint.frontends.source.syntax.document import document_from_text, read_document
from kerlint.model.errors import KerlintError
from kerlint.model.target import Target
from tests.support import facts_of, lint


@pytest.mark.parametrize(
    ("imports", "prefix"),
    [
        ("import keras as k", "k.layers."),
        ("import tensorflow as tf", "tf.keras.layers."),
        ("import tensorflow.compat.v1 as tf", "tf.keras.layers."),
        ("from tf_keras import layers as L", "L."),
        ("from keras.layers import *", ""),
        ("from keras.layers.core import Dense", ""),
        ("from tensorflow.python.keras.layers import Dense", ""),
        ("from keras.src.layers.core.dense import Dense", ""),
        ("", ""),
        ("", "layers."),
    ],
)
def test_every_spelling_is_the_same_layer(imports, prefix):
    facts = facts_of(f"{imports}\nSequential([{prefix}Dense(4, input_dim=3)])")
    assert facts.graphs[0].params == 16


def test_keras_1_arguments():
    facts = facts_of("""
        from keras.layers import Convolution2D, Dense, Flatten
        from keras.models import Sequential
        from keras import backend as K
        K.set_image_dim_ordering("th")
        Sequential([
            Convolution2D(4, 3, 3, border_mode="same", input_shape=(1, 8, 8)),
            Flatten(),
            Dense(output_dim=2),
        ])
    """)
    assert facts.graphs[0].params == 4 * 9 + 4 + 4 * 64 * 2 + 2


def test_keras_1_merge_of_models():
    facts = facts_of("""
        from keras.layers import Dense, Merge
        from keras.models import Sequential
        left, right = (Sequential([Dense(n, input_dim=3)]) for n in (4, 2))
        Sequential([Merge([left, right], mode="concat"), Dense(1)])
    """)
    assert facts.graphs[-1].params == 16 + 8 + 7


@pytest.mark.parametrize(
    ("step", "params"),
    [
        ("keras.layers.MaxoutDense(5, nb_feature=3)(x)", 3 * 4 * 5 + 3 * 5),
        ("keras.layers.Highway()(x)", 2 * (4 * 4 + 4)),
        ("tf.compat.v1.layers.dense(x, 3, activation=tf.nn.relu)", 4 * 3 + 3),
        ("tfa.layers.InstanceNormalization()(x)", 2 * 4),
    ],
)
def test_layers_of_the_past(step, params):
    imports = "import keras, tensorflow as tf, tensorflow_addons as tfa"
    facts = facts_of(f"{imports}\nx = keras.Input((4,))\nkeras.Model(x, {step})", keras=2)
    assert facts.graphs[0].params == params


def test_arguments_from_before_keras_1_give_no_shape_fault():
    assert not facts_of("Sequential([MaxoutDense(8, 4), BatchNormalization((4,))])", keras=2).faults


def test_an_unknown_star_import_may_define_any_name():
    assert not facts_of("from mine import *\nSequential([Dense(1, 'softmax')])").graphs


@pytest.fixture
def project(tmp_path, monkeypatch):
    def follow(files, main="train.py"):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(dedent(text))
        return read_source(read_document(main), Target())

    monkeypatch.chdir(tmp_path)
    return follow


def test_first_party_imports_are_followed(project):
    facts = project({
        "nets/__init__.py": "from .small import build\nfrom nets.sizes import *",
        "nets/sizes.py": "import nets\nWIDTH = 5",
        "nets/small.py": """
            import keras
            from . import sizes
            def build(n):
                return keras.Sequential([keras.Input((n,)), keras.layers.Dense(sizes.WIDTH)])
            if __name__ == "__main__":
                build(99)
        """,
        "keras/__init__.py": "raise SystemExit",
        "runs/train.py": "import nets\nfrom nets import WIDTH\nnets.build(WIDTH + 1)",
    }, "runs/train.py")  # fmt: skip
    (graph,) = facts.graphs
    assert graph.params == 35
    assert graph.span.path.endswith("small.py")
    assert [caller.line for caller in graph.span.callers] == [3]


def test_an_import_may_be_there_only_to_set_keras_up(project):
    facts = project({
        "setup_keras.py": "import keras\nkeras.backend.set_image_data_format('channels_first')",
        "train.py": "import setup_keras\nSequential([Conv1D(2, 3, input_shape=(1, 8))])",
    })  # fmt: skip
    assert facts.graphs[0].outputs[0].shape == (None, 2, 6)


def test_a_function_that_the_program_replaces_is_the_programs():
    facts = facts_of("""
        from keras import backend as K
        K.flatten = lambda x: K.reshape(x, (-1, 6))
        Sequential([Lambda(lambda x: K.flatten(x), input_shape=(2, 3)), Dense(1)])
    """)
    assert facts.graphs[0].params == 7


def test_a_folder_added_to_the_path_is_searched(project):
    facts = project({
        "lib/sizes.py": "WIDTH = 5",
        "train.py": """
            import os, sys
            sys.path.append(os.path.join(os.path.dirname(__file__), "lib"))
            from sizes import WIDTH
            Sequential([Dense(WIDTH, input_dim=1)])
        """,
    })  # fmt: skip
    assert facts.graphs[0].params == 10


def test_modules_that_import_each_other_or_do_not_parse_give_unknowns(project):
    facts = project({
        "a.py": "from b import N\nfrom b import *",
        "b.py": "from a import N\nfrom a import *",
        "broken.py": "def (",
        "train.py": """
            import keras
            from a import N, M
            from broken import K
            keras.Sequential([keras.layers.Dense(n) for n in (N, M, K)])
        """,
    })  # fmt: skip
    assert facts.graphs[0].followed


def test_a_call_can_be_given_from_outside():
    document = document_from_text(
        "def net(n, units=1): return Sequential([Dense(units, input_dim=n)])\nnet(9)", "m.py"
    )
    (graph,) = read_source(document, Target(), "net(2, units=3)").graphs
    assert graph.params == 9
    with pytest.raises(KerlintError, match="does not define 'other'"):
        read_source(document, Target(), "other(1)")


def test_columns_count_characters():
    (finding,) = lint("é = 'ü'; Sequential([Dense(1, 'softmax', input_dim=2)])")
    assert finding.column == len("é = 'ü'; Sequential([") + 1


def test_nothing_is_imported_run_or_inferred(tmp_path):
    (tmp_path / "helper.py").write_text("open('ran', 'w')\nN = 1")
    (tmp_path / "train.py").write_text(
        "import helper, keras\nbase = keras.applications.VGG16()\nbase.trainable = helper.N"
    )
    probe = """
import sys, astroid, kerlint
before = set(astroid.MANAGER.astroid_cache)
kerlint.check_paths(["train.py"])
assert set(astroid.MANAGER.astroid_cache) == before
assert not {"keras", "tensorflow", "numpy", "helper"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", probe], cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()
