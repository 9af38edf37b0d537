"""Sending what a script saves to a scratch folder, in which its later loads find it."""

from __future__ import annotations

import inspect
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from types import ModuleType
from typing import Any

from kerlint.frontends.built.imports import after_import
from kerlint.frontends.built.patching import wrap

# By the module that defines them, so that every alias is covered. No release has them all.
_SAVERS = {
    "keras.src.saving.saving_api": "save_model save_weights",
    "keras.src.saving.saving_lib": "save_model save_weights_only",
    "keras.src.saving.file_editor": "KerasFileEditor.save",
    "keras.src.models.model": "Model.export",
    "keras.src.export.saved_model_export_archive": "BaseSavedModelExportArchive.write_out",
    "keras.src.export.xla_saved_model_archive": "XLASavedModelArchive.write_out",
    "keras.src.callbacks.orbax_checkpoint": "OrbaxCheckpoint.__init__",
    "tf_keras.src.saving.saving_api": "save_model save_weights",
    "tf_keras.src.saving.legacy.save": "save_model save_weights",
    "keras_hub.src.models.backbone": "Backbone.save_lora_weights",
    "keras_hub.src.utils.preset_utils": "get_preset_saver",
    "keras_hub.src.utils.transformers.export.hf_exporter": (
        "export_backbone export_tokenizer export_to_safetensors"
    ),
    "tensorflow.python.keras.engine.training": "Model.save_weights",
    "tensorflow.python.keras.saving.save": "save_model",
    "tensorflow.python.saved_model.save": "save",
    "tensorflow.python.checkpoint.checkpoint": "Checkpoint.save Checkpoint.write",
    "tensorflow.python.training.saver": "Saver.save",
    "torch.serialization": "save",
}
_LOADERS = {
    "keras.src.saving.saving_api": "load_model load_weights",
    "keras.src.saving.saving_lib": "load_model load_weights_only",
    "keras.src.saving.file_editor": "KerasFileEditor.__init__",
    "tf_keras.src.saving.saving_api": "load_model load_weights",
    "keras_hub.src.models.backbone": "Backbone.load_lora_weights",
    "keras_hub.src.utils.preset_utils": "get_preset_loader",
    "tensorflow.python.keras.engine.training": "Model.load_weights",
    "tensorflow.python.keras.saving.save": "load_model",
    "tensorflow.python.saved_model.load": "load",
    "tensorflow.python.checkpoint.checkpoint": "Checkpoint.read Checkpoint.restore",
    "tensorflow.python.checkpoint.checkpoint_management": "latest_checkpoint",
    "tensorflow.python.training.saver": "Saver.restore",
    "torch.serialization": "load",
}
_PATH_PARAMETERS = (
    *("filepath", "file_prefix", "save_path", "path", "f"),
    *("directory", "export_dir", "checkpoint_dir", "preset"),
)
# A folder that holds one of these was saved, and is not just on the way to something that was.
_FOLDER_MARKS = ("saved_model.pb", "config.json", "checkpoint")

# A saver may call others, on temporary files that it reads back by other means.
_is_saving = ContextVar("is_saving", default=False)


class Saves:
    """`/data/model.keras` is kept as `<folder>/data/model.keras`, which all processes share."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def install(self) -> None:
        for table, advice in ((_SAVERS, self._save), (_LOADERS, self._load)):
            for module, names in table.items():
                after_import(module, partial(_wrap_each, names.split(), advice))
        for module, name, advice in (
            ("keras_tuner.src.engine.base_tuner", "BaseTuner.__init__", self._make_tuner),
            (
                "tensorflow.python.checkpoint.checkpoint_management",
                "CheckpointManager.save",
                self._save_managed,
            ),
        ):
            after_import(module, partial(_wrap_each, [name], advice))
        # What scripts do with a file that they have just saved.
        _wrap_each(["stat"], self._stat, os)
        _wrap_each(["remove", "unlink"], self._remove, os)
        _wrap_each(["rename", "replace"], self._transfer, os)
        _wrap_each(["copy", "copy2", "copyfile", "copytree", "move"], self._transfer, shutil)

    def _stand_in(self, path: Any) -> str:
        full = os.path.abspath(os.fsdecode(path))
        if not full.startswith(self._folder + os.sep):
            drive, rest = os.path.splitdrive(full)
            full = os.path.join(self._folder, drive.strip(":\\/"), rest.lstrip(os.sep))
        # As the prefix of a checkpoint, "weights/" is not "weights".
        return os.path.join(full, "") if os.fsdecode(path).endswith(("/", os.sep)) else full

    def _for_writing(self, path: Any) -> Any:
        if not _is_path(path):
            return path
        stand_in = self._stand_in(path)
        os.makedirs(stand_in if os.path.isdir(path) else os.path.dirname(stand_in), exist_ok=True)
        if os.path.islink(stand_in):  # to a file of the user's; see `_make_tuner`
            os.unlink(stand_in)
        return stand_in

    def _for_reading(self, path: Any) -> Any:
        if not _is_path(path):
            return path
        stand_in = self._stand_in(path)
        marks = (os.path.join(stand_in, name) for name in _FOLDER_MARKS)
        is_saved = any(map(os.path.isfile, (stand_in, f"{stand_in}.index", *marks)))
        return stand_in if is_saved else path

    def _save(self, save: Any, /, *positional: Any, **keywords: Any) -> Any:
        if _is_saving.get():
            return save(*positional, **keywords)
        token = _is_saving.set(True)
        try:
            return _call_with_path(save, positional, keywords, self._for_writing)
        finally:
            _is_saving.reset(token)

    def _load(self, load: Any, /, *positional: Any, **keywords: Any) -> Any:
        return _call_with_path(load, positional, keywords, self._for_reading)

    def _save_managed(self, save: Any, manager: Any, /, *positional: Any, **keywords: Any) -> Any:
        """Until it saves, a `CheckpointManager` has to see the checkpoints that the user has."""
        manager._directory = self._stand_in(manager._directory)
        manager._checkpoint_prefix = self._for_writing(manager._checkpoint_prefix)
        manager._max_to_keep = None  # or it would delete them
        return save(manager, *positional, **keywords)

    def _make_tuner(self, construct: Any, /, *positional: Any, **keywords: Any) -> None:
        """KerasTuner works on a copy of its project, which it rewrites and may delete."""
        call = inspect.signature(construct).bind(*positional, **keywords)
        directory = str(call.arguments.get("directory") or ".")
        name = call.arguments.get("project_name") or "untitled_project"
        project = os.path.join(directory, name)
        copy = self._stand_in(project)
        if os.path.isdir(project) and not os.path.exists(copy):
            shutil.copytree(os.path.abspath(project), copy, copy_function=_copy_or_link)
        call.arguments["directory"], call.arguments["project_name"] = os.path.split(copy)
        construct(*call.args, **call.kwargs)

    def _stat(self, stat: Any, path: Any, **options: Any) -> Any:
        try:
            return stat(path, **options)
        except FileNotFoundError:
            with suppress(OSError):
                return stat(self._stand_in(path), **options)
            raise

    def _remove(self, remove: Any, path: Any, *, dir_fd: int | None = None) -> None:
        is_saved = dir_fd is None and os.path.isfile(self._stand_in(path))
        remove(self._stand_in(path) if is_saved else path, dir_fd=dir_fd)

    def _transfer(self, move: Any, src: Any, dst: Any, *positional: Any, **keywords: Any) -> Any:
        """A copy of a saved file is saved too. The names of the parameters are the library's."""
        source = self._for_reading(src)
        target = dst if source is src else self._for_writing(dst)
        return move(source, target, *positional, **keywords)


def _is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def _wrap_each(names: list[str], advice: Callable[..., Any], module: ModuleType) -> None:
    for name in names:
        cls, _, function = name.rpartition(".")
        owner = getattr(module, cls, None) if cls else module
        if owner is not None and hasattr(owner, function):
            wrap(owner, function, advice)


def _call_with_path(function: Any, positional: Any, keywords: Any, change: Any) -> Any:
    call = inspect.signature(function).bind(*positional, **keywords)
    for name in call.arguments.keys() & _PATH_PARAMETERS:
        call.arguments[name] = change(call.arguments[name])
    return function(*call.args, **call.kwargs)


def _copy_or_link(source: str, target: str) -> None:
    """Checkpoints are large, and only read."""
    if source.endswith(".json") or os.name == "nt":
        with open(source, "rb") as original, open(target, "wb") as copy:
            shutil.copyfileobj(original, copy)
    else:
        os.symlink(source, target)
