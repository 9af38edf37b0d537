"""Time kerlint beside flake8, pyflakes and ruff, each as a whole process.

    python benchmarks/speed.py CORPUS [--repeats N]

CORPUS holds the repositories of corpus/repositories.tsv; their .py files are linted. Times are
medians, with the tools taking turns. Needs Linux or macOS.
"""

import argparse
import compileall
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import kerlint
from kerlint.runner.discovery import ALWAYS_SKIPPED

KERLINT = ["kerlint", "check", "--jobs", "2"]
COMMANDS = {
    "kerlint": [*KERLINT, "--no-cache"],
    "cached": KERLINT,
    "changed": KERLINT,
    # Without the option, flake8's time would include kerlint's own plugin.
    "flake8": ["flake8", "--isolated", "--extend-ignore", "KL", "--jobs", "2"],
    "pyflakes": ["pyflakes"],
    "ruff": ["ruff", "check", "--isolated", "--no-cache"],
}
MANIFEST = Path(__file__).parent / "corpus" / "repositories.tsv"
MODEL = Path(__file__).parent / "memory" / "models" / "unet.py"
EDITED = "edited.py"
NO_KERAS = Path(shutil.__file__).with_name("fnmatch.py")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # resident, in the largest process


def run_once(name: str, path: Path) -> Cost:
    tool, *options = COMMANDS[name]
    command = [Path(sys.executable).with_name(tool), *options, "." if path.is_dir() else path.name]
    folder, nowhere = path if path.is_dir() else path.parent, subprocess.DEVNULL
    if name == "changed":
        with open(path / EDITED, "a") as script:
            script.write("print(1)\n")
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=nowhere, stderr=nowhere)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if tool == "kerlint" and process.returncode not in (0, 1):
        sys.exit(f"kerlint failed on {path}, so its time would mean nothing")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure(names: list[str], path: Path, repeats: int) -> dict[str, Cost]:
    if "cached" in names:
        run_once("cached", path)
    turns = [{name: run_once(name, path) for name in names} for _ in range(repeats)]
    return {name: typical([turn[name] for turn in turns]) for name in names}


def typical(costs: list[Cost]) -> Cost:
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.megabytes for cost in costs))


def copy_scripts(corpus: Path, folder: Path, sorts: tuple[str, ...]) -> Path:
    """So that every tool sees the same files, whatever it would ignore or take for settings."""
    with open(MANIFEST) as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["sort"] in sorts]
    scripts = (e for row in rows for e in (corpus / row["repo"].replace("/", "+")).rglob("*.py"))
    for script in filter(Path.is_file, scripts):
        parts = script.relative_to(corpus).parts
        copy = folder.joinpath(*(f"{part}_" if part in ALWAYS_SKIPPED else part for part in parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(script, copy)
    return folder


def many_files(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"model_{number}.py").write_text(f"{MODEL.read_text()}\nNUMBER = {number}\n")
    return folder


def many_layers(file: Path, count: int) -> Path:
    lines = ["import keras", "x = inputs = keras.Input((64,))"]
    lines += ["x = keras.layers.Dense(64, activation='relu')(x)"] * count
    lines += ["model = keras.Model(inputs, x)", "model.compile('adam', 'mse')", "model.fit(a, b)"]
    file.write_text("\n".join(lines))
    return file


def count(folder: Path) -> str:
    return f"{sum(1 for _ in folder.rglob('*.py')):,} files"


def compare(work: str, path: Path, repeats: int, aims: dict[str, float]) -> None:
    """A row for each of kerlint's runs that has an aim."""
    others = ["flake8", "pyflakes", "ruff"]
    costs = measure([*aims, *others], path, repeats)
    for name, aim in aims.items():
        cost, first = costs[name], name == "kerlint"
        times = [f"{costs[each].seconds:.2f} s" if first else "" for each in others]
        label = {"kerlint": work, "cached": "- cached", "changed": "- cached, one script changed"}
        ratio = f"{cost.seconds / costs['flake8'].seconds:.3f}"
        cells = [
            label[name],
            f"{cost.seconds:.2f} s",
            *times,
            ratio,
            aim,
            f"{cost.megabytes:.0f} MB",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def growth(work: str, small: Path, large: Path, repeats: int) -> None:
    before, after = (
        measure(["kerlint"], each, repeats)["kerlint"].seconds for each in (small, large)
    )
    print(f"| {work} | {before:.2f} s | {after:.2f} s | {after / before:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="for folders; one file gets 21")
    arguments = parser.parse_args()
    corpus, repeats = arguments.corpus, arguments.repeats
    if not corpus.is_dir():
        parser.error(f"{corpus} is not a folder")
    # As pip did for the other tools; an editable install may have no bytecode.
    compileall.compile_dir(Path(kerlint.__file__).parent, quiet=1)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print("| Work | kerlint | flake8 | pyflakes | ruff | Ratio to flake8 | Aim | Memory |")
        print("|---" + "|--:" * 7 + "|")
        for work, aim, file in (("A file with no Keras", 0.8, NO_KERAS), ("One model", 1.5, MODEL)):
            copy = Path(shutil.copyfile(file, scratch / f"sample_{file.name}"))
            compare(work, copy, 21, {"kerlint": aim, "cached": 0.7})
        wild = copy_scripts(corpus, scratch / "wild", ("wild",))
        compare(f"`wild`, {count(wild)}", wild, repeats, {"kerlint": 0.5, "cached": 0.05})
        whole = copy_scripts(corpus, scratch / "whole", ("wild", "expert"))
        work, aims = (
            f"The corpus, {count(whole)}",
            {"kerlint": 1.0, "cached": 0.05, "changed": 0.06},
        )
        shutil.copyfile(MODEL, whole / EDITED)
        compare(work, whole, repeats, aims)

        print("\n| Ten times the work | Before | After | Ratio |\n|---|--:|--:|--:|")
        folders = [many_files(scratch / f"files_{size}", size) for size in (200, 2000)]
        growth("200 to 2,000 files", *folders, repeats)
        models = [many_layers(scratch / f"layers_{size}.py", size) for size in (500, 5000)]
        growth("500 to 5,000 layers", *models, repeats)


if __name__ == "__main__":
    main()
