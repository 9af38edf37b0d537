"""Follows a program, runs it too, and compares what kerlint says with what is so."""

from textwrap import dedent

import numpy as np

from kerlint.model.data import Range
from kerlint.model.unknown import Unknown
from tests.support import facts_of

PRELUDE = "import numpy as np\nnp.random.seed(0)\n"


def followed(source, keras=3):
    """What is known of the variable `result`."""
    program = f"{PRELUDE}{dedent(source)}\nunseen.fit({{'x': result}}, epochs=1)"
    return facts_of(program, keras).runs[-1].data.x[0]


def feed(source, keras=3):
    """The feed of a `fit` on the variable `result`."""
    return facts_of(f"{PRELUDE}{dedent(source)}\nunseen.fit(result, epochs=1)", keras).runs[-1].data


def executed(source):
    variables = {}
    exec(PRELUDE + dedent(source), variables)
    return variables["result"]


def assert_true_of(array, real):
    """Whatever is stated holds; what is unknown is not checked."""
    real = np.asarray(real.toarray() if hasattr(real, "toarray") else real)
    if not isinstance(array.shape, Unknown):
        assert len(array.shape) == real.ndim
        assert all(
            isinstance(a, Unknown) or a == b for a, b in zip(array.shape, real.shape, strict=True)
        )
    elif not isinstance(array.rows, Unknown):
        assert array.rows == len(real)
    if not isinstance(array.dtype, Unknown):
        assert array.dtype == ("string" if real.dtype.kind in "US" else real.dtype.name)
    if isinstance(array.values, Range) and real.size:
        _assert_range(array.values, float(real.min()), float(real.max()))
    if array.encoding == "one-hot":
        assert set(np.unique(real)) <= {0, 1}
        assert (real.sum(axis=-1) == 1).all()
    elif array.encoding == "multi-label":
        assert set(np.unique(real)) <= {0, 1}
    elif array.encoding == "ids":
        assert (real >= 0).all()
        assert (real % 1 == 0).all()
        if isinstance(array.classes, int):
            assert len(np.unique(real)) <= array.classes


def _assert_range(values, lowest, highest):
    slack = 1e-5 * max(1, abs(lowest), abs(highest))
    assert values.low - slack <= lowest
    assert highest <= values.high + slack
    near = slack + (0.3 * (values.high - values.low) if values.reached else 0)
    assert lowest <= values.attained[0] + near
    assert highest >= values.attained[1] - near


def agree(source):
    """The facts, once they are shown to be true and to give the whole shape."""
    array, real = followed(source), executed(source)
    assert_true_of(array, real)
    assert array.shape == tuple(np.shape(real))
    return array
