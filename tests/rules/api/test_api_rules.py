import pytest

from kerlint.model.target import Target
from tests.support import check, lint


def messages(source, keras=3):
    return [finding.message for finding in lint(source, "KL6", keras)]


def test_a_pasted_snippet_gets_a_finding_on_each_keyword():
    rate, decay = lint("opt = Adam(lr=1e-3, decay=1e-3 / 200)", "KL6")
    assert (rate.code, rate.severity, rate.column) == ("KL601", "error", 12)
    assert (decay.code, decay.severity, decay.column) == ("KL601", "warning", 21)
    assert rate.message.endswith("write learning_rate=0.001")


@pytest.mark.parametrize(
    ("statement", "first_release_that_objects"),
    [
        ("keras.optimizers.Adam(lr=0.1)", 13),
        ("keras.optimizers.Adam(decay=0.1)", 13),
        ("keras.layers.Conv2D(4, 3, border_mode='same')", 6),
        ("keras.Sequential().predict_classes(x)", 6),
        ("from keras.layers.core import Dense", 13),
        ("from keras.layers import Merge", 2),
    ],
)
def test_keras_2_is_any_release_unless_one_is_pinned(statement, first_release_that_objects):
    source = f"import keras\n{statement}"
    assert not messages(source, 2)
    assert not messages(source, Target(2, (2, first_release_that_objects - 1)))
    assert len(messages(source, Target(2, (2, first_release_that_objects)))) == 1


def test_what_no_keras_2_took():
    check(
        """
        from keras.models import Graph, Sequential  # expect: KL602
        from keras.layers import Dense, Conv2d  # expect: KL602
        from keras import ops
        model = Sequential([Dense(4, activation="sofmax")])  # expect: KL605
        model.fit(x, y, nb_epoch=2, show_accuracy=True)  # expect: KL601
        model.save("folder")
        """,
        "KL6",
        keras=2,
    )


def test_repeats_are_related_places():
    findings = check(
        """
        from keras import backend as K
        from keras.layers.core import Dense, Dropout  # expect: KL602
        from keras.layers.core import Flatten
        Dense(4, init="uniform")  # expect: KL601
        Dense(5, init="normal")
        Dense(6, activation="rleu")  # expect: KL605
        K.mean(a)  # expect: KL602
        K.sum(a)
        keras.Sequential().save("encoder")  # expect: KL604
        keras.Sequential().save("decoder")
        """,
        "KL6",
    )
    repeated = next(finding for finding in findings if finding.code == "KL601")
    assert [place.line for place in repeated.related] == [6]


@pytest.mark.parametrize(
    "source",
    [
        """
        try:
            from keras.utils import np_utils
        except ImportError:
            from keras import utils as np_utils
        np_utils.to_categorical([1])
        """,
        """
        try:
            from keras.layers import Layer
        except ImportError:
            from keras.engine.topology import Layer
        """,
        """
        import keras
        if keras.__version__ < "3":
            from keras.engine import Layer
            keras.optimizers.Adam(lr=0.1)
        """,
        """
        from keras import backend as K
        if hasattr(K, "set_session"):
            K.set_session(None)
        """,
        """
        import keras
        keras.layers.Mine = keras.layers.Dense
        keras.layers.Mine(3)
        """,
        """
        from keras import backend as K
        K.reshape = lambda x, shape, axis: x
        K.reshape(a, (2, 3), -1)
        """,
        """
        from keras.layers import Conv2D
        def padded_conv(*args, **kwargs):
            return Conv2D(*args, padding="same", **kwargs)
        """,
        """
        import os
        os.environ["TF_USE_LEGACY_KERAS"] = "1"
        import tensorflow as tf
        tf.keras.optimizers.legacy.Adam(lr=0.1)
        """,
        """
        from keras.models import *
        from keras.layers import *
        from keras.optimizers import *
        model = Sequential([Input((3,)), Dense(2)])
        """,
        "import keras; keras(activation='relu')",
        "from tensorflow.python.keras.layers.core import Dense",
        "from keras.src.layers.core.dense import Dense",
        "from tensorflow.keras.preprocessing.image import ImageDataGenerator",
        "from tensorflow.keras import backend as K; K.mean(x)",
        """
        import keras
        keras.utils.get_custom_objects().update({"relu2": abs})
        keras.layers.Dense(4, activation="relu2")
        """,
        """
        import keras
        keras.utils.get_custom_objects()[input()] = abs
        keras.layers.Dense(4, activation="relu2")
        """,
        """
        import keras
        with keras.utils.custom_object_scope({"relu2": abs}):
            keras.layers.Dense(4, activation="relu2")
        """,
        "import keras; keras.layers.Dense(4, activation='package>relu')",
        "import keras; keras.layers.Dense(4, activation='snake_wave')",
        "import keras; keras.layers.Conv2D(4, **settings)",
        "import keras; keras.callbacks.ModelCheckpoint(f'{name}.h5', save_weights_only=True)",
        "import keras; keras.callbacks.ModelCheckpoint('a.hdf5', **settings)",
        """
        import keras
        class Pair(keras.Model):
            def compile(self, first_optimizer):
                super().compile()
            def predict_classes(self, x):
                return x
        model = Pair()
        model.compile(first_optimizer="adma")
        model.predict_classes(x)
        """,
    ],
)
def test_look_alikes_stay_silent(source):
    assert messages(source) == []


@pytest.mark.parametrize(
    ("statement", "edit"),
    [
        ("from keras.layers.core import Dense", "use keras.layers.Dense"),
        ("from keras.engine.topology import Layer", "use keras.layers.Layer"),
        ("from keras.utils.np_utils import to_categorical", "use keras.utils.to_categorical"),
        (
            "from keras.preprocessing.text import Tokenizer",
            "use tensorflow.keras.preprocessing.text.Tokenizer",
        ),
        ("keras.layers.Conv2d", "did you mean Conv2D?"),
        ("tf.reduce_mean(keras.Input((3,)))", "use keras.ops.mean"),
        ("keras.Sequential().save_weights('run/a.h5')", "write 'run/a.weights.h5'"),
        ("keras.Sequential().compile(batch_size=8)", "give it to fit"),
        ("keras.Sequential().compile(learning_rate=0.1)", "give it to the optimizer"),
        ("keras.Sequential().fit(x, epoch=8)", "did you mean epochs?"),
        ("keras.layers.Dense(4, 'Relu')", "did you mean 'relu'?"),
        ("keras.Input(shape=(784))", "write (784,)"),
        ("keras.applications.VGG16(classes=10)", "pass include_top=False and add your own Dense"),
    ],
)
def test_the_message_gives_the_edit(statement, edit):
    [message] = messages(f"import keras, tensorflow as tf\n{statement}")
    assert message.endswith(edit)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ops.math.normalize", "ops.normalize"),
        ("image.crop_images", "ops.image.crop_images"),
        ("ops.random.uniform", "random.uniform"),
    ],
)
def test_a_misplaced_op_is_sent_to_the_ops(written, meant):
    (finding,) = lint(f"import keras\nkeras.{written}(x)", "KL602")
    assert finding.message.endswith(f"use keras.{meant}")


@pytest.mark.parametrize(
    ("call", "edit"),
    [
        ("Convolution2D(8, 3, 3, border_mode='same')", "and the kernel size as (3, 3)"),
        ("Conv2D(8, (3, 3), border_mode='same')", "write padding='same'"),
        ("Dense(8, dropout=0.2)", "add a Dropout layer instead"),
    ],
)
def test_the_edit_leaves_the_layer_that_was_meant(call, edit):
    (error,) = [f for f in lint(f"import keras\nkeras.layers.{call}") if f.severity == "error"]
    assert error.message.endswith(edit)
