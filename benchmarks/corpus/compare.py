"""Show the findings that are gained and lost on the corpus between two commits.

    python compare.py MANIFEST CORPUS OLD [NEW]

OLD and NEW are commits of this repository; without NEW, the working tree is taken. The reports of
a commit are kept in CORPUS/.reports, so that a second comparison with it costs nothing.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def git(*arguments):
    return subprocess.check_output(["git", "-C", ROOT, *arguments])


def lint(code, corpus, rows):
    """The report on each repository, from the kerlint in the folder `code`."""
    reports = {}
    for row in rows:
        name = row["repo"].replace("/", "+")
        # -P keeps a repository's own modules from standing in for kerlint's libraries.
        command = [sys.executable, "-P", "-m", "kerlint", "check", "--format", "json"]
        command += ["--keras-version", row["keras"], "--extend-select", "KL1,KL2,KL3,KL4,KL5", "."]
        environment = os.environ | {"PYTHONPATH": str(code), "KERLINT_NO_CACHE": "1"}
        done = subprocess.run(
            command, cwd=corpus / name, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode not in (0, 1):
            print(f"{name} failed: {done.stderr.strip()}", file=sys.stderr)
        reports[name] = json.loads(done.stdout) | {"failed": done.returncode not in (0, 1)}
    return reports


def reports_of(commit, manifest, corpus):
    with manifest.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    digest = git("rev-parse", commit).decode().strip() if commit else "working-tree"
    kept = corpus / ".reports" / f"{manifest.stem}-{digest}.json"
    if commit and kept.exists():
        return json.loads(kept.read_text())
    with tempfile.TemporaryDirectory() as checkout:
        if commit:
            archive = git("archive", digest, "kerlint", "rules.yaml")
            subprocess.run(["tar", "-x", "-C", checkout], input=archive, check=True)
        reports = lint(checkout if commit else ROOT, corpus, rows)
    kept.parent.mkdir(exist_ok=True)
    kept.write_text(json.dumps(reports))
    return reports


def findings(reports):
    """What each says, by its place and code."""
    return {
        (f"{name}/{f['path']}", f["cell"] or 0, f["line"] or 0, f["column"] or 0, f["code"]): (
            f"{f['severity']}: {f['message']}"
        )
        for name, report in reports.items()
        for f in report["findings"]
    }


def totals(reports):
    counts = Counter()
    for report in reports.values():
        counts.update(report["models"], findings=len(report["findings"]), failed=report["failed"])
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    given = parser.parse_args()
    before, after = (reports_of(c, given.manifest, given.corpus) for c in (given.old, given.new))
    old, new = findings(before), findings(after)
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            path, cell, line, _, code = key
            change = "gained" if key not in old else "lost" if key not in new else "changed"
            place = f"{path}:{f'cell {cell}:' if cell else ''}{line}"
            print(change, code, place, new.get(key) or old[key], sep="\t")
    for name, report in after.items():
        if report["models"] != before[name]["models"]:
            print("models", name, before[name]["models"], report["models"], sep="\t")
    print(f"before: {totals(before)}\nafter:  {totals(after)}")


if __name__ == "__main__":
    main()
