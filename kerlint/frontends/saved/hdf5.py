"""A program that prints, as JSON, the attributes in which an HDF5 file describes its model.

It has a process of its own because the HDF5 library can crash, or never return, on a damaged file.
"""

import json
import sys

import h5py


def describe(path: str, limit: int) -> dict[str, object]:
    # A lock would fail on a checkpoint that training still has open.
    with h5py.File(path, "r", locking=False) as file:
        found: dict[str, object] = {
            "weights": "layer_names" in file.attrs or "layers" in file or "vars" in file
        }
        for name in ("model_config", "training_config", "keras_version"):
            if (value := file.attrs.get(name)) is not None:
                text = value.decode() if isinstance(value, bytes) else str(value)
                found[name] = text if len(text) <= limit else len(text)
    return found


if __name__ == "__main__":
    try:
        print(json.dumps(describe(sys.argv[1], int(sys.argv[2]))))
    except (OSError, RuntimeError, ValueError, TypeError, KeyError, MemoryError) as error:
        sys.exit(str(error))
