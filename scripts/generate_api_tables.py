"""Write the tables of what Keras 2 and Keras 3 accept, for the KL6xx rules.

    python scripts/generate_api_tables.py FOLDER

Each minor release of Keras 3 and the last Keras 2 (tf-keras) are asked directly. Older releases are
read from their wheels. What is not installed is kept in FOLDER, and fetched with pip if need be.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import keras
import tf_keras
from api_tables import keras3, live
from api_tables.wheels import Wheel
from keras.src.utils.naming import to_snake_case

TABLES = Path(__file__).resolve().parent.parent / "kerlint/rules/api/recorded"
RELEASES = """
2.0.7 2.1.6 2.2.5 2.3.1 2.6.0 2.7.0 2.8.0 2.9.0 2.10.0 2.11.0 2.12.0 2.13.1 2.14.0 2.15.0
"""
# The last of each minor release before the installed one.
EARLIER_KERAS_3 = """
3.0.5 3.1.1 3.2.1 3.3.3 3.4.1 3.5.0 3.6.0 3.7.0 3.8.0 3.9.2 3.10.0 3.11.3 3.12.4 3.13.2 3.14.1
3.15.1
"""
FIRST_WITH_TENSORFLOW = (2, 6)  # from here on, the wheel is `tf.keras` too, of the same release
KINDS = {
    "loss": "losses",
    "metric": "metrics",
    "activation": "activations",
    "initializer": "initializers",
    "optimizer": "optimizers",
    "regularizer": "regularizers",
    "constraint": "constraints",
}
SHORT_NAMES = "acc accuracy ce crossentropy bce cce kld mae mape mse msle normal uniform one zero"
NEVER = 99  # the minor release in which a name that every Keras 2 kept is gone
# Keras 2 handed these on to the backend's `function`, where the source of `compile` hides them.
SESSION_KEYWORDS = {"options", "run_metadata", "fetches", "feed_dict", "mode"}


def pip(*words):
    subprocess.run([sys.executable, "-m", "pip", *words, "--no-deps"], check=True)


def wheels_in(folder):
    for release in RELEASES.split():
        pattern = f"[Kk]eras-{release}-*.whl"
        if not any(folder.glob(pattern)):
            pip("download", "--only-binary=:all:", "--dest", folder, f"keras=={release}")
        yield Wheel(next(folder.glob(pattern)))


def earlier_keras3(folder, release, candidates):
    """Its table. It runs in a process of its own, on the TensorFlow that is installed."""
    home = folder / f"keras-{release}"
    if not home.exists():
        pip("install", "--target", home, f"keras=={release}", "dm-tree")
    paths = os.pathsep.join(map(str, [home, Path(__file__).resolve().parent]))
    described = subprocess.check_output(
        [sys.executable, "-m", keras3.__name__],
        input=json.dumps(sorted(candidates)),
        env=os.environ | {"PYTHONPATH": paths},
        text=True,
    )
    return json.loads(described)


def differences(latest, earlier):
    """For each part of the table, the entries to replace; `None` for those to remove."""
    return {
        part: {
            key: earlier[part].get(key)
            for key in entries.keys() | earlier[part].keys()
            if entries.get(key) != earlier[part].get(key)
        }
        for part, entries in latest.items()
    }


def candidate_names(*all_members):
    modules = (*KINDS.values(), "layers")
    paths = [path.split(".") for members in all_members for path in members]
    names = {path[2] for path in paths if len(path) == 3 and path[1] in modules}
    names |= {*SHORT_NAMES.split(), *SHORT_NAMES.upper().split()}
    return names | set(map(to_snake_case, names)) | set(map(str.lower, names))


def gone_in(wheels, offered_by, kept):
    """For each item, the first minor release that is known to lack it for good."""
    gone = {}
    for wheel, later in zip(wheels, [*wheels[1:], None], strict=True):
        gone |= dict.fromkeys(offered_by(wheel), later.release[1] if later else NEVER)
    return dict(sorted((gone | dict.fromkeys(kept, NEVER)).items()))


def keras2_keywords(wheels, calls):
    table = {}
    for path, call in calls.items():
        name = path[6:] if path.startswith("keras.Model.") else path.rpartition(".")[2]
        checks_kwargs = path.split(".")[1] in ("layers", "optimizers", "Model")
        functions = [function for wheel in wheels for function in wheel.functions(name)]
        if checks_kwargs or not any(function.args.kwarg for function in functions):
            kept = {*call["positional"], *call["keywords"]}
            # Decorators of Keras 2 took these, for DTensor.
            kept |= {name.replace("_initializer", "_layout") for name in kept} | {"mesh"}
            kept |= SESSION_KEYWORDS if name == "Model.compile" else set()
            table[path] = gone_in(wheels, lambda wheel, name=name: wheel.keywords(name), kept)
    return table


def absences(wheels, modules, offered_by):
    """The minor releases in which a module lacks a name that is not gone for good."""
    absent = defaultdict(list)
    for wheel in wheels:
        offered, minor = set(offered_by(wheel)), wheel.release[1]
        for module in {path.rpartition(".")[0] for path in offered}.intersection(modules):
            if wheel.makes_names(module):
                continue
            for name, gone in modules[module].items():
                if f"{module}.{name}" not in offered and minor < gone:
                    absent[f"{module}.{name}"].append(minor)
    return absent


def keras2_table(wheels, members, candidates):
    modules = defaultdict(dict)
    for path, gone in gone_in(wheels, Wheel.paths, members).items():
        module, _, name = path.rpartition(".")
        modules[module][name] = gone
    recent = [wheel for wheel in wheels if wheel.release >= FIRST_WITH_TENSORFLOW]
    for wheel in recent:
        for module in filter(wheel.makes_names, modules):
            later = wheel.release[1] + 1
            modules[module] = {name: max(gone, later) for name, gone in modules[module].items()}
    names = live.accepted_names(tf_keras, candidates)
    for kind, module in KINDS.items():
        names[kind] |= {name for w in wheels[:4] for name in w.names(f"keras.{module}")}
    names["metric"] |= {"acc", "accuracy", "ce", "crossentropy"}  # `compile` resolves these
    methods = gone_in(wheels, lambda w: [m.name for m in w.methods("Sequential")], [])
    return {
        "modules": modules,
        "absent": {
            "keras": absences(recent, modules, Wheel.own_paths),
            "tf.keras": absences(recent, modules, Wheel.tensorflow_paths),
        },
        "model": methods | dict.fromkeys(live.model_methods(tf_keras), NEVER),
        "keywords": keras2_keywords(wheels, live.signatures(tf_keras, members)),
        "names": {kind: sorted(found) for kind, found in names.items()},
    }


def main(folder):
    wheels = list(wheels_in(folder))
    old = live.members_of(tf_keras)
    candidates = candidate_names(live.members_of(keras), old)
    os.chdir(tempfile.mkdtemp())  # a probe may write a file
    latest = keras3.table(candidates)
    tables = {
        "keras3": latest,
        "keras3_earlier": {
            release.split(".")[1]: differences(latest, earlier_keras3(folder, release, candidates))
            for release in EARLIER_KERAS_3.split()
        },
        "keras2": keras2_table(wheels, old, candidates),
    }
    for name, table in tables.items():
        text = json.dumps(table, separators=(",", ":"), sort_keys=True)
        (TABLES / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
