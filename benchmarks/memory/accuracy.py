"""Compare `kerlint summary --device cpu`, and the common formula, with measured peaks.

    python benchmarks/memory/accuracy.py            # against the recorded peaks; takes seconds
    python benchmarks/memory/accuracy.py --measure  # measure them again, with TensorFlow

The common formula is batch x (input + every layer's output) + weights + gradients + slots.
"""

import argparse
import csv
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from kerlint.frontends.source import read_source
from kerlint.frontends.source.syntax.document import read_document
from kerlint.memory.profile import Profile
from kerlint.model.target import Target

HERE = Path(__file__).parent
SETS = {"models": "measured.tsv", "tuning": "tuning.tsv", "held_out": "held_out.tsv"}


class Case(NamedTuple):
    model: str
    batch: int
    peak: int
    estimate: int
    formula: int
    lower_bound: int

    def error(self, figure):
        return getattr(self, figure) / self.peak - 1


def profile_of(path, batch):
    facts = read_source(read_document(str(path)), Target())
    return Profile(facts, facts.compiles[-1].graph, batch, 2**34, "cpu")


def common_formula(profile):
    estimate, weights = profile.estimate, profile.workload.weights
    outputs = sum(estimate.inputs.values()) + sum(estimate.outputs.values())
    return outputs + estimate.weights + weights.bytes_of(weights.trained) + estimate.optimizer


def measured_peak(path, batch):
    command = [sys.executable, HERE / "measure_peak.py", path, str(batch)]
    return int(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def cases(folder, measure=False):
    with open(HERE / SETS[folder], newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        path, batch = HERE / folder / f"{row['model']}.py", int(row["batch"])
        profile = profile_of(path, batch)
        peak = measured_peak(path, batch) if measure else int(row["peak_bytes"])
        estimate = profile.estimate
        formula = common_formula(profile)
        yield Case(row["model"], batch, peak, estimate.peak, formula, estimate.lower_bound)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--measure", action="store_true", help="do not use the recorded peaks")
    measure = parser.parse_args().measure
    figures = ("estimate", "formula", "lower_bound")
    for folder in SETS:
        print(f"{folder:<22}{'batch':>6}{'peak MB':>9}{'kerlint':>9}{'formula':>9}{'bound':>9}")
        results = []
        for case in cases(folder, measure):
            results.append(case)
            errors = "".join(f"{case.error(figure):>+9.0%}" for figure in figures)
            print(f"{case.model:<22}{case.batch:>6}{case.peak / 1e6:>9,.0f}{errors}", flush=True)
        for name, statistic in (("median error", median), ("worst error", max)):
            sizes = (statistic(abs(case.error(each)) for case in results) for each in figures[:2])
            print(f"{name:<37}{''.join(f'{size:>9.0%}' for size in sizes)}")
        print()


if __name__ == "__main__":
    main()
