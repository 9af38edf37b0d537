"""The API rules report an error exactly where the real libraries raise."""

import importlib
import inspect

import pytest

from kerlint.catalogue import load_catalogue
from kerlint.rules.api import tables
from tests.rules.api.statements import PREAMBLE, cases
from tests.support import lint

pytestmark = pytest.mark.filterwarnings("ignore")
FAILURES = (AttributeError, ImportError, TypeError, ValueError)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("package", "statement", "code"), list(cases()))
def test_statement(package, statement, code):
    preamble = PREAMBLE.format(package=package)
    found = [(f.code, f.severity) for f in lint(preamble + statement, "KL6")]
    severity = "error" if code.isupper() else "warning"
    assert found == ([] if code == "-" else [(code.upper(), severity)])
    names = {}
    exec(preamble, names)
    if code.isupper():
        with pytest.raises(FAILURES):
            exec(statement, names)
    else:
        exec(statement, names)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("KL601", "not recognized.*lr"),
        ("KL602", "cannot import name 'np_utils'"),
        ("KL603", "KerasTensor cannot be used"),
        ("KL604", r"must end in `\.weights\.h5`"),
        ("KL605", "Could not interpret loss"),
    ],
)
def test_the_catalogues_examples(code, complaint):
    rule = load_catalogue()[code]
    assert [finding.code for finding in lint(rule.bad)] == [code]
    assert lint(rule.good) == []
    with pytest.raises(FAILURES, match=complaint):
        exec(rule.bad, {})
    exec(rule.good, {})


@pytest.mark.parametrize(
    ("package", "root"), [("keras", "keras"), ("tf.keras", "tensorflow.keras")]
)
def test_the_names_of_keras_3_are_on_record(package, root):
    for path, recorded in tables.modules3(package).items():
        module = importlib.import_module(path.replace("keras", root, 1))
        unloaded = {name for name in recorded if f"{path}.{name}" in tables.modules3(package)}
        public = {name for name in dir(module) if name[0] != "_"} - {"src"}
        assert public | unloaded == set(recorded), path


def test_the_names_of_the_last_keras_2_are_on_record():
    import tf_keras

    for module in ("layers", "optimizers", "utils", "backend", "callbacks", "losses"):
        public = {name for name in dir(getattr(tf_keras, module)) if name[0] != "_"}
        recorded = tables.modules2()[f"keras.{module}"]
        assert all(recorded[name] > 15 for name in public)


def test_keras_3_rejects_every_old_keyword_that_is_reported():
    import keras

    checked = 0
    for module in ("layers", "optimizers", "callbacks", "losses", "metrics"):
        for name, made in vars(getattr(keras, module)).items():
            signature = tables.signature3(f"keras.{module}.{name}")
            if not inspect.isclass(made) or not signature or signature.required > 2:
                continue
            required = dict.fromkeys(signature.positional[: signature.required], 2)
            try:
                made(**required)
            except FAILURES:
                continue
            old = tables.keywords2(f"keras.{module}.{name}") or {}
            for keyword in set(old) - set(signature.accepted):
                with pytest.raises(FAILURES):
                    made(**required, **{keyword: 2})
                checked += 1
    assert checked > 1000


@pytest.mark.parametrize("kind", ["activation", "initializer", "optimizer", "regularizer"])
def test_recorded_strings_resolve(kind):
    import keras

    assert all(getattr(keras, f"{kind}s").get(name) is not None for name in tables.names(3, kind))


def test_a_weights_name_is_no_longer_its_first_argument():
    source = """\
import keras
class Scale(keras.layers.Layer):
    def build(self, shape):
        self.factor = self.add_weight("factor", shape=(1,))
    def call(self, x):
        return x * self.factor
Scale()(keras.Input((3,)))
"""
    assert [(finding.code, finding.line) for finding in lint(source, "KL6")] == [("KL601", 4)]
    assert lint(source, "KL6", keras=2) == []
    with pytest.raises(ValueError, match="must be passed as a keyword"):
        exec(source, {})
