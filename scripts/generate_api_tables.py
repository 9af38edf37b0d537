"""Write the tables of what Keras 2 and Keras 3 accept, for the KL6xx rules.

    python scripts/generate_api_tables.py FOLDER

Keras 3 and the last Keras 2 (tf-keras) are asked directly. Older releases are read from their
wheels, which are kept in FOLDER and fetched with pip if they are not there.
"""

import gzip
import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import keras
import tf_keras
from api_tables import live
from api_tables.wheels import Wheel
from keras._tf_keras import keras as tensorflow_keras
from keras.src.utils.naming import to_snake_case

TABLES = Path(__file__).resolve().parent.parent / "kerlint/rules/api/recorded"
RELEASES = "2.0.7 2.1.6 2.2.5 2.3.1 2.6.0 2.8.0 2.9.0 2.10.0 2.11.0 2.12.0 2.13.1 2.15.0"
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


def wheels_in(folder):
    for release in RELEASES.split():
        pattern = f"[Kk]eras-{release}-*.whl"
        if not any(folder.glob(pattern)):
            download = ["download", "--no-deps", "--only-binary=:all:", "--dest", str(folder)]
            subprocess.run(
                [sys.executable, "-m", "pip", *download, f"keras=={release}"], check=True
            )
        yield Wheel(next(folder.glob(pattern)))


def by_module(paths):
    modules = defaultdict(list)
    for path in sorted(paths):
        module, _, name = path.rpartition(".")
        modules[module].append(name)
    return modules


def signatures(root, members):
    found = {}
    methods = {f"keras.Model.{name}": m for name, m in live.model_methods(root).items()}
    for path, value in (members | methods).items():
        can_be_called = inspect.isclass(value) or inspect.isroutine(value)
        if can_be_called and (description := live.describe(root, path, value)):
            found[path] = description
    return found


def candidate_names(*all_members):
    modules = (*KINDS.values(), "layers")
    paths = [path.split(".") for members in all_members for path in members]
    names = {path[2] for path in paths if len(path) == 3 and path[1] in modules}
    names |= {*SHORT_NAMES.split(), *SHORT_NAMES.upper().split()}
    return names | set(map(to_snake_case, names)) | set(map(str.lower, names))


def keras3_table(own, through_tensorflow, candidates):
    return {
        "modules": by_module(own),
        "tensorflow_modules": by_module(through_tensorflow),
        "model": [name for name in dir(keras.Sequential()) if name[0] != "_"],
        "calls": signatures(keras, through_tensorflow | own),
        "names": {k: sorted(v) for k, v in live.accepted_names(keras, candidates).items()},
    }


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


def keras2_table(wheels, members, candidates):
    modules = defaultdict(dict)
    for path, gone in gone_in(wheels, Wheel.paths, members).items():
        module, _, name = path.rpartition(".")
        modules[module][name] = gone
    names = live.accepted_names(tf_keras, candidates)
    for kind, module in KINDS.items():
        names[kind] |= {name for w in wheels[:4] for name in w.names(f"keras.{module}")}
    names["metric"] |= {"acc", "accuracy", "ce", "crossentropy"}  # `compile` resolves these
    methods = gone_in(wheels, lambda w: [m.name for m in w.methods("Sequential")], [])
    return {
        "modules": modules,
        "model": methods | dict.fromkeys(live.model_methods(tf_keras), NEVER),
        "keywords": keras2_keywords(wheels, signatures(tf_keras, members)),
        "names": {kind: sorted(found) for kind, found in names.items()},
    }


def main(folder):
    wheels = list(wheels_in(folder))
    own, through_tensorflow = map(live.members_of, (keras, tensorflow_keras))
    old = live.members_of(tf_keras)
    candidates = candidate_names(own, old)
    os.chdir(tempfile.mkdtemp())  # a probe may write a file
    tables = {
        "keras3": keras3_table(own, through_tensorflow, candidates),
        "keras2": keras2_table(wheels, old, candidates),
    }
    for name, table in tables.items():
        text = json.dumps(table, separators=(",", ":"), sort_keys=True)
        (TABLES / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
