"""A layer that a Sequential lists twice, against real Keras 2 and 3."""

import pytest

from tests.support import lint

PROGRAM = """\
import {package} as keras
steady = keras.layers.BatchNormalization()
tower = keras.Sequential([{first}steady, keras.layers.Dense(22, "relu"), steady])
tower(keras.Input((13,)))
"""


def test_keras_2_runs_it_once_if_no_input_is_declared():
    program = PROGRAM.format(package="tf_keras", first="")
    assert lint(program) == []
    exec(program, {})


@pytest.mark.parametrize(
    ("package", "first"), [("keras", ""), ("tf_keras", "keras.Input((13,)), ")]
)
def test_otherwise_it_runs_twice(package, first):
    program = PROGRAM.format(package=package, first=first)
    assert [each.code for each in lint(program)] == ["KL305"]
    with pytest.raises(ValueError, match=r"incompatible|must be equal"):
        exec(program, {})
