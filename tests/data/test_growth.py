"""A batch that a helper grows for its caller's loop."""

from tests.support import check

PROGRAM = """
def attach(item, batch):
    return np.concatenate([batch, item])  {}

def batches(files):
    while True:
        x = np.empty((0, 3))
        for number in range(20):
            x = attach(np.load(files[number]), {})
        yield x, x

Sequential([Dense(3, input_dim=3)]).fit(batches(files), steps_per_epoch=10)
"""


def test_the_helper_gets_its_own_result_back():
    (finding,) = check(PROGRAM.format("# expect: KL404", "x"), "KL404")
    assert "joins 20 items" in finding.message


def test_the_helper_joins_two_fresh_arrays():
    check(PROGRAM.format("", "np.load('header.npy')"), "KL404")
