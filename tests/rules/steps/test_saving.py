"""KL606, and models that are followed through `save` and `load_model`."""

import json
from pathlib import Path

import pytest

import kerlint
from kerlint.cli import main
from tests.rules.steps.oracle import codes, fails, failure, findings, run, whole, works

OWN = """
def own(t, p=0.0):
    return tf.abs(t - p)
def gelu(p):
    return p
class Plain(layers.Layer):
    def call(self, x):
        return x
class Gap(keras.losses.Loss):
    def call(self, t, p):
        return t - p
def compiled(loss="huber", **options):
    model = stack()
    model.compile("sgd", loss, run_eagerly=True, **options)
    return model
def again(model, path="m.keras", **options):
    model.save(path)
    return keras.models.load_model(path, **options)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def agree(program, version=3):
    """It is linted first, so that it finds no file of the real run."""
    found = findings(program, version)
    assert [(f.code, f.severity) for f in found] == [("KL606", "error")] * bool(
        failure(program, version)
    ), found
    return found


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("path", ["m.keras", "m.h5"])
@pytest.mark.parametrize(
    "model",
    [
        "stack(Plain())",
        "stack(Plain()), custom_objects={'Plain': Plain}",
        "stack(layers.Dense(2, own))",
        "compiled(own)",
        "compiled(own), compile=False",
        "compiled(Gap())",
        "compiled(metrics=[own]), custom_objects={'mine': own}",
    ],
)
def test_custom_objects(model, path, version):
    agree(f"{OWN}again({model}, path={path!r})", version)


@pytest.mark.parametrize(
    "program",
    [
        "again(compiled(own), 'm.h5').evaluate(x, y, verbose=0)",
        "again(stack(layers.Lambda(own)))",
        "again(stack(layers.Dense(2, gelu)))",
        "again(stack(layers.Lambda(lambda p: p)))",
        "again(stack(layers.Dense(2, 'tanh', kernel_regularizer=own)))",
        "again(stack(keras.Sequential([Plain()])))",
        "def made():\n    def inner(t, p):\n        return t - p\n    return inner\n"
        "again(compiled(made()), custom_objects={'made': made})",
        "again(stack(Plain()), custom_objects={'Plain': Plain})\n"
        "keras.models.load_model('m.keras')",
        "best = keras.callbacks.ModelCheckpoint('m.keras')\n"
        "fit(stack(), own, callbacks=[best]); keras.saving.load_model('m.keras')",
        "keras.saving.save_model(compiled(own), './m.keras'); keras.saving.load_model('m.keras')",
        "import os\nhere = os.getcwd()\ncompiled(own).save(os.path.join(here, 'm.keras'))\n"
        "keras.models.load_model(f'{here}/m.keras')",
        "from pathlib import Path\nagain(compiled(own), str(Path('.') / 'm.keras'))",
        "stack().save('m.keras'); keras.models.load_model('m.h5')",
        "stack().save('m.keras'); stack(last=layers.Dense(2)).load_weights('m.keras')",
        "stack().save('m.h5'); keras.Sequential([layers.Dense(1)]).load_weights('m.h5')",
        "tf.saved_model.save(tf.Module(), 'served'); keras.models.load_model('served')",
        "class Own(Gap):\n    def __init__(self):\n        super().__init__()\n"
        "again(compiled(Own()), custom_objects={'Own': Own})",
        "class Own(layers.Layer):\n    def __init__(self, **more):\n"
        "        super().__init__(**more)\n    def call(self, x):\n        return x\n"
        "    def get_config(self):\n        return {**super().get_config(), 'n': 1}\n"
        "again(stack(Own()), custom_objects={'Own': Own})",
        "stack().save_weights('m.weights.h5'); stack().load_weights('m.h5')",
        "stack().save_weights('m.weights.h5'); keras.models.load_model('m.weights.h5')",
    ],
)
def test_loads_that_fail(program):
    assert agree(OWN + program)


@pytest.mark.parametrize(
    "program",
    [
        "compiled(own).save('m.keras')",
        "with keras.saving.custom_object_scope({'Plain': Plain}):\n    again(stack(Plain()))",
        "keras.utils.get_custom_objects().update(Plain=Plain); again(stack(Plain()))",
        "keras.saving.register_keras_serializable(name='other')(own); again(compiled(own))",
        "again(stack(layers.Lambda(lambda p: p)), safe_mode=False)",
        "compiled(own).save('m.keras'); again(compiled())",
        "class Wide(Plain):\n    def __init__(self, n):\n        super().__init__()\n"
        "        self.w = self.add_weight(shape=(n,))\n"
        "    def load_own_variables(self, store):\n        pass\n"
        "stack(Wide(2)).save_weights('m.weights.h5'); stack(Wide(3)).load_weights('m.weights.h5')",
        "stack().save('folder', zipped=False); keras.models.load_model('folder')",
        "stack().save('m.keras'); model = keras.Sequential([layers.Dense(1)])\n"
        "model(x); model.load_weights('m.keras')",
        "stack().save('m.keras')\n"
        "stack(last=layers.Dense(2)).load_weights('m.keras', skip_mismatch=True)",
        "stack().save('m.keras'); stack().save('m.h5'); keras.models.load_model('m.h5')",
        "compiled(own).save('m.keras'); stack().load_weights('m.keras')",
        "class Outer(layers.Layer):\n    def __init__(self, **more):\n"
        "        super().__init__(**more)\n        self.inner = Plain()\n"
        "    def call(self, x):\n        return self.inner(x)\n"
        "again(stack(Outer()), custom_objects={'Outer': Outer})",
    ],
)
def test_loads_that_work(program):
    works(OWN + program)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("parameters", "config"),
    [
        ("n", None),
        ("n, **more", None),
        ("n", "{**super().get_config(), 'n': self.n}"),
        ("n", "{'n': self.n}"),
        ("n, **more", "super().get_config()"),
        ("n=1, **more", "super().get_config()"),
    ],
)
def test_a_constructor_and_its_config(parameters, config, version):
    program = (
        f"{OWN}class Own(Plain):\n    def __init__(self, {parameters}):\n"
        "        super().__init__()\n        self.n = n\n"
        + (f"    def get_config(self):\n        return {config}\n" if config else "")
        + "again(stack(Own(2)), custom_objects={'Own': Own})"
    )
    for finding in agree(program, version):
        assert "def __init__" in whole(program).split("\n")[finding.line - 1]


def test_keras_2_takes_its_own_function_of_the_same_name():
    works(f"{OWN}again(stack(layers.Dense(2, gelu)), 'm.h5')", 2)


def test_a_savedmodel_of_keras_2_revives_layers_but_not_a_loss():
    assert not agree(f"{OWN}again(stack(Plain()), 'a')", 2)
    assert agree(f"{OWN}again(compiled(own), 'b')", 2)


def test_a_name_with_no_ending_is_reported_once():
    assert [f.severity for f in findings("keras.models.load_model('served')")] == ["warning"]
    assert codes("stack().save('served'); keras.models.load_model('served')") == ["KL604"]


def test_a_load_in_another_run_is_a_warning():
    program = """
def train():
    def own(t, p):
        return t - p
    model = stack()
    fit(model, own)
    model.save("m.keras")
def serve():
    return keras.models.load_model("m.keras")
"""
    (finding,) = findings(program)
    assert (finding.code, finding.severity) == ("KL606", "warning")


def test_what_is_saved_is_followed_when_it_is_loaded():
    saved = f"{OWN}model = stack(layers.Dense(4, 'relu', name='hidden'))\nloaded = again(model)\n"
    fails(saved + "loaded.predict(x[:, :2], verbose=0)", "KL305", "shape")
    assert codes(saved + "loaded.predict(x).argmax(1)") == ["KL111"]
    works(
        saved + "assert len(loaded.layers) == 2\nloaded.trainable = False\nfit(model)\n"
        "top = layers.Dense(1)(loaded.get_layer('hidden').output)\n"
        "fit(keras.Model(loaded.inputs, top))"
    )
    assert codes(saved + "loaded.add(layers.Dense(3)); loaded.predict(x).argmax(1)") == []


@pytest.mark.parametrize("path", ["m.keras", "m.h5"])
def test_a_file_that_is_there_is_followed(path, capsys):
    run(f"stack(layers.Dense(4, 'relu')).save({path!r})")
    Path("use.py").write_text(whole(f"keras.models.load_model({path!r}).predict(x[:, :2])"))
    (finding,) = kerlint.check_paths("use.py")
    assert finding.code == "KL305"
    assert f"the model in {path} takes (None, 3)" in finding.message
    main(["summary", "--format", "json", "use.py"])
    assert 21 in [model["params"] for model in json.loads(capsys.readouterr().out)["models"]]


def test_a_file_that_is_there_needs_its_custom_objects():
    run(f"{OWN}stack(Plain()).save('m.keras')")
    fails(f"{OWN}keras.models.load_model('m.keras')", "KL606", "Plain")
    assert [f.severity for f in findings("keras.models.load_model('m.keras')")] == ["warning"]
    assert codes("keras.models.load_model('m.keras', custom_objects=mine())") == []


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"version https://git-lfs"])
def test_a_file_that_cannot_be_read_is_an_unknown_model(content):
    Path("m.keras").write_bytes(content)
    assert codes("keras.models.load_model('m.keras').fit_generator(x)") == ["KL602"]


def test_a_file_that_the_program_copies_into_place_is_there():
    program = "import shutil\nstack().save('m.h5')\n%s\nkeras.models.load_model('m.keras')"
    assert codes(program % "") == ["KL606"]
    assert codes(program % "shutil.copy('earlier.keras', 'm.keras')") == []
