"""Getting the JSON out of the two file formats."""

import json
import math
import os
import subprocess
import sys
import zipfile
import zlib
from typing import Any

from kerlint.model.errors import KerlintError
from kerlint.model.records import dataclass
from kerlint.model.unknown import UNKNOWN
from kerlint.model.wording import format_bytes

MAX_JSON_BYTES = 32 * 2**20  # NASNetLarge, the largest application, takes about 1 MiB
MAX_DEPTH = 100  # a model takes 4 levels for each one that it is nested in
MAX_HDF5_SECONDS = 20

_HDF5_READER = os.path.join(os.path.dirname(__file__), "hdf5.py")
_WEIGHTS_ONLY = "this file holds only weights; save the whole model with model.save()"


@dataclass(frozen=True)
class Saved:
    model: Any
    training: Any  # the arguments of `compile`, if it was called
    major: int  # of the Keras that wrote it


def open_saved(path: str) -> Saved:
    """The format is told by the content: Keras 2 wrote HDF5 under any name, ".keras" too."""
    try:
        if not os.path.isfile(path) and os.stat(path):
            raise KerlintError("not a regular file")
        with open(path, "rb") as file:
            start = file.read(64)
    except OSError as error:
        raise KerlintError(error.strerror) from error
    if start.startswith(b"PK"):
        return _from_zip(path)
    if start.startswith(b"\x89HDF"):
        return _from_hdf5(path)
    if start.startswith(b"version https://git-lfs"):
        raise KerlintError("this is a Git LFS pointer, not the model; run 'git lfs pull'")
    cause = "neither a zip archive nor HDF5" if start else "empty"
    raise KerlintError(f"not a saved Keras model: the file is {cause}")


def _from_zip(path: str) -> Saved:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if "config.json" not in names:
                if any(".weights." in name for name in names):
                    raise KerlintError(_WEIGHTS_ONLY)
                raise KerlintError("not a saved Keras model: the archive has no config.json")
            model = _member(archive, "config.json")
            metadata = _member(archive, "metadata.json") if "metadata.json" in names else {}
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise KerlintError(f"the archive is damaged or cut short: {error}") from error
    return Saved(model, model.get("compile_config"), _major(metadata.get("keras_version")))


def _member(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    member = archive.getinfo(name)
    _check_size(name, member.file_size)
    # Only these two stop at the size that they are asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise KerlintError(f"{name} is compressed in a way that Keras does not write")
    with archive.open(member) as file:
        return _parse(name, file.read(member.file_size + 1))


def _from_hdf5(path: str) -> Saved:
    command = [sys.executable, "-P", _HDF5_READER, path, str(MAX_JSON_BYTES)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=MAX_HDF5_SECONDS)
    except subprocess.TimeoutExpired:
        cause = f"reading it passed the limit of {MAX_HDF5_SECONDS} seconds"
        raise KerlintError(f"the HDF5 file may be damaged: {cause}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = said if done.returncode == 1 else "the HDF5 library crashed on it"
        raise KerlintError(f"the HDF5 file is damaged or cut short: {cause:.200}")
    found = json.loads(done.stdout.splitlines()[-1])
    if "model_config" not in found:
        raise KerlintError(
            _WEIGHTS_ONLY if found["weights"] else "this HDF5 file holds no Keras model"
        )

    def parsed(name: str) -> dict[str, Any]:
        if isinstance(found[name], int):  # its size stands for a text that is too long
            _check_size(name, found[name])
        return _parse(name, found[name])

    training = parsed("training_config") if "training_config" in found else None
    return Saved(parsed("model_config"), training, _major(found.get("keras_version")))


def _major(version: object) -> int:
    return 2 if str(version).startswith(("1.", "2.")) else 3


def _check_size(name: str, size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise KerlintError(
            f"{name} unpacks to {format_bytes(size)}, past the limit of "
            f"{format_bytes(MAX_JSON_BYTES)}"
        )


def _parse(name: str, text: str | bytes) -> dict[str, Any]:
    try:
        document = json.loads(
            text, parse_int=_integer, parse_float=_real, parse_constant=lambda _: UNKNOWN
        )
        deep = _is_too_deep(document)
    except RecursionError:
        deep = True
    except ValueError as error:
        raise KerlintError(f"{name} is damaged: {error}") from error
    if deep:
        raise KerlintError(f"{name} is nested deeper than the limit of {MAX_DEPTH} levels")
    if not isinstance(document, dict):
        raise KerlintError(f"{name} is damaged: it is not a JSON object")
    return document


def _integer(text: str) -> object:
    """No size is this large, and products of such numbers overflow a float."""
    return int(text) if len(text) < 19 else UNKNOWN


def _real(text: str) -> object:
    number = float(text)
    return number if math.isfinite(number) else UNKNOWN


def _is_too_deep(document: object) -> bool:
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH + 1):
        groups = [each for each in level if isinstance(each, (dict, list))]
        level = [v for each in groups for v in (each.values() if isinstance(each, dict) else each)]
    return bool(groups)
