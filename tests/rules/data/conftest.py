import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _beside_tables(tmp_path, monkeypatch):
    """`beans.csv` is sorted by 'kind', which 'variety' spells out; 'age' has 12 empty cells."""
    random, kind = np.random.default_rng(0), np.repeat([0, 1, 2], 40)
    table = pd.DataFrame({
        "area": random.normal(size=120).round(2),
        "price": random.uniform(2_000, 9_000, 120).round(2),
        "age": np.where(np.arange(120) % 10 == 0, np.nan, random.integers(1, 9, 120)),
        "farm": random.permutation(np.arange(120) % 40 * 3),
        "ripe": random.choice(["yes", "no", "Yes"], 120),
        "variety": np.array(["sira", "cali", "horoz"])[kind],
        "kind": kind,
    })  # fmt: skip
    table.to_csv(tmp_path / "beans.csv", index=False)
    monkeypatch.chdir(tmp_path)
