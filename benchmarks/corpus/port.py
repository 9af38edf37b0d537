"""Port a copy of the corpus to Keras 3, and show what is left, and what is new.

    python port.py MANIFEST CORPUS COPY

COPY is a new folder. It keeps the ported code, so that `diff -r` shows every edit.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def kerlint(folder, *options):
    # -P keeps a repository's own modules from standing in for kerlint's libraries.
    command = [sys.executable, "-P", "-m", "kerlint", "--keras-version", "3", *options]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "KERLINT_NO_CACHE": "1"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, errors="replace", check=False
    )


def copy_code_and_link_data(source, target):
    if source.lower().endswith((".py", ".ipynb")):
        Path(target).write_bytes(Path(source).read_bytes())
    else:
        os.symlink(os.path.abspath(source), target)


def port(folder):
    """The findings before and after, and whether a second run would change anything."""
    before = json.loads(kerlint(folder, "--format", "json").stdout)["findings"]
    if not any(finding["fix"] for finding in before):
        return before, before, False
    done = kerlint(folder, "--format", "json", "--fix", "--unsafe-fixes")
    for line in done.stderr.splitlines():
        if done.returncode == 2 or "left alone" in line:
            print("refused", folder.name, line, sep="\t")
    again = kerlint(folder, "--diff", "--unsafe-fixes").stdout
    return before, json.loads(done.stdout)["findings"], bool(again)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("manifest", "corpus", "copy"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    with given.manifest.open(encoding="utf-8") as file:
        names = [row["repo"].replace("/", "+") for row in csv.DictReader(file, delimiter="\t")]
    totals = Counter()
    for name in names:
        shutil.copytree(
            given.corpus / name, given.copy / name, copy_function=copy_code_and_link_data
        )
        before, after, unsettled = port(given.copy / name)
        known = Counter((each["path"], each["code"]) for each in before)
        for each in after:
            known[key := (each["path"], each["code"])] -= 1
            if known[key] < 0 or each["code"].startswith("KL6"):
                cell = f"cell {each['cell']}:" if each["cell"] else ""
                place = f"{name}/{each['path']}:{cell}{each['line']}"
                state = f"new {each['severity']}" if known[key] < 0 else "left"
                print(state, each["code"], place, each["message"], sep="\t")
        for label, findings in (("before", before), ("after", after)):
            totals[f"KL6xx {label}"] += sum(each["code"].startswith("KL6") for each in findings)
            totals[f"unparsed {label}"] += sum(each["code"] == "KL001" for each in findings)
        totals["repositories that a second run changes"] += unsettled
    print(", ".join(f"{name}: {count:,}" for name, count in sorted(totals.items())))


if __name__ == "__main__":
    main()
