from tests.built import zoo
from tests.saved import fuzz


def test_mutants_are_read_or_refused(keras, tmp_path):
    files = fuzz.originals(tmp_path, [keras], [zoo.sequential, zoo.nested_and_shared])
    read = [fuzz.attempt(seed, files, tmp_path / "mutant.keras") for seed in range(100)]
    assert 10 < sum(read) < 100
