"""Compare `kerlint summary`, and the common formula, with recorded measurements.

    python benchmarks/memory/accuracy.py                # takes seconds
    python benchmarks/memory/accuracy.py --measure      # measure the CPU's peaks again
    python benchmarks/memory/accuracy.py --measure-gpu  # and the GPU's, with JAX and PyTorch

The common formula is batch x (input + every layer's output) + weights + gradients + slots.
"First" is the estimate that was recorded before the model was measured.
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
SETS = {"held_out": "held_out.tsv", "tuning": "tuning.tsv", "models": "measured.tsv"}
FIGURES = {"estimate": "kerlint", "first": "first", "formula": "formula", "lower_bound": "bound"}


class Case(NamedTuple):
    model: str
    batch: int
    peak: int
    estimate: int
    first: int | None
    formula: int
    lower_bound: int

    def error(self, figure):
        return getattr(self, figure) / self.peak - 1


def profile_of(path, batch, device="cpu", backend="tensorflow", memory=2**34):
    facts = read_source(read_document(str(path)), Target())
    return Profile(facts, facts.compiles[-1].graph, batch, memory, device, backend)


def common_formula(profile):
    estimate, weights = profile.estimate, profile.workload.weights
    outputs = sum(estimate.inputs.values()) + sum(estimate.outputs.values())
    return outputs + estimate.weights + weights.bytes_of(weights.trained) + estimate.optimizer


def rows_of(table):
    with open(HERE / table, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def measured(script, *arguments):
    command = [sys.executable, HERE / script, *arguments]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return int(done.stdout.split()[-1])


def case_of(row, profile, peak):
    estimate, first = profile.estimate, int(row.get("predicted_bytes") or 0) or None
    figures = estimate.peak, first, common_formula(profile), estimate.lower_bound
    return Case(Path(row["model"]).name, estimate.batch_size, peak, *figures)


def cases(folder, measure=False):
    """On a CPU."""
    for row in rows_of(SETS[folder]):
        path, batch = HERE / folder / f"{row['model']}.py", row["batch"]
        peak = measured("measure_peak.py", path, batch) if measure else int(row["peak_bytes"])
        yield case_of(row, profile_of(path, int(batch)), peak)


def gpu_cases(backend, folders=tuple(SETS), measure=False):
    for row in rows_of("gpu.tsv"):
        if row["backend"] != backend or not row["model"].startswith(folders):
            continue
        path, batch, peak = HERE / f"{row['model']}.py", row["batch"], row["peak_bytes"]
        if measure:
            peak = measured("measure_gpu.py", f"--backend={backend}", f"{path}:{batch}")
        if peak:  # a row may have only its estimate so far
            yield case_of(row, profile_of(path, int(batch), "gpu", backend), int(peak))


def report(title, results):
    print(f"{title:<32}{'batch':>7}{'peak MB':>9}", *(f"{name:>8}" for name in FIGURES.values()))
    errors = {figure: [] for figure in FIGURES}
    for case in results:
        known = {f: case.error(f) for f in FIGURES if getattr(case, f) is not None}
        for figure, error in known.items():
            errors[figure].append(abs(error))
        cells = (f"{known[figure]:>+8.0%}" if figure in known else " " * 8 for figure in FIGURES)
        print(f"{case.model:<32}{case.batch:>7}{case.peak / 1e6:>9,.0f}", *cells, flush=True)
    del errors["lower_bound"]
    for name, statistic in (("median error", median), ("worst error", max)):
        cells = (f"{statistic(sizes):>8.1%}" if sizes else " " * 8 for sizes in errors.values())
        print(f"{name:<48}", *cells)
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--measure", action="store_true", help="measure on this CPU")
    parser.add_argument("--measure-gpu", action="store_true", help="measure on this GPU")
    options = parser.parse_args()
    for folder in SETS:
        report(f"CPU, {folder}", cases(folder, options.measure))
    for folders in (("held_out",), ("tuning", "models")):
        report(f"GPU, JAX, {' and '.join(folders)}", gpu_cases("jax", folders, options.measure_gpu))
    report("GPU, PyTorch, models", gpu_cases("torch", measure=options.measure_gpu))


if __name__ == "__main__":
    main()
