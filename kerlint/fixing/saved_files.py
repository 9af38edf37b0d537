"""Giving a saved file another ending: where it is saved, and wherever the project names it."""

import ast
import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from kerlint.frontends.source.syntax.bindings import last_name, variable
from kerlint.frontends.source.syntax.sources import Sources
from kerlint.model.changes import Remedy, RenameFile
from kerlint.model.finding import Edit, Fix

from .changes import edits_for
from .editor import Unfixable, require
from .edits import as_fix
from .file_names import FileNames, String, as_pattern, may_name, pattern
from .name_index import NameIndex

_WEIGHTS = ".weights.h5"
_HDF5 = (".h5", ".hdf5", ".hdf", ".keras")
# They read a SavedModel or a TensorFlow checkpoint, which the renamed file is not.
_TENSORFLOW_READERS = frozenset({
    "saved_model", "from_saved_model", "TFSMLayer", "latest_checkpoint", "load_checkpoint",
    "list_variables", "load_variable", "restore",
})  # fmt: skip
_FOLDER_FUNCTIONS = ("makedirs", "mkdir", "listdir", "walk", "rmtree", "copytree", "make_archive")


class Project:
    """The files of one run. Only those that may name a saved file are parsed."""

    def __init__(self, paths: Sequence[str], sources: Sources) -> None:
        self.sources = sources
        self.names_in = cache(lambda path: FileNames(sources.document(path)))
        self.index = NameIndex(paths, sources)

    def fix_for(self, remedy: Remedy) -> Fix | None:
        """For a remedy whose first change renames a file."""
        rename, *others = remedy.changes
        assert isinstance(rename, RenameFile)
        try:
            edits = [*_Renaming(self, rename).edits()]
            edits += edits_for(others, self.names_in(rename.at.path).editor)
        except Unfixable:
            return None
        return as_fix(remedy.message, remedy.safe, edits)


class _Renaming:
    def __init__(self, project: Project, change: RenameFile) -> None:
        self._project, self._change, self._old = project, change, change.old_ending
        self._home = change.at.path or ""
        self._paths = list(map(as_pattern, change.paths))
        self._weights = change.new_ending == _WEIGHTS
        self._chosen: dict[String, FileNames] = {}

    def edits(self) -> Iterator[Edit]:
        change, project = self._change, self._project
        traced = []
        for at in (change.at, *change.loads):
            names = project.names_in(at.path)
            value = names.editor.value(at)
            traced.append(found := list(filter(self._fits, self._endings(names, value))))
            self._chosen |= dict.fromkeys(found, names)
            require(self._old or not any(self._is_a_folder(names, e) for e in names.trail(value)))
        for path in dict.fromkeys([self._home, *project.index.naming(self._paths, self._old)]):
            self._choose_in(project.names_in(path))
        # A name that comes from another module can be found only by being spelt out there.
        require(all(traced) or (self._old and any(map(self._is_telling, self._chosen))))
        for names in set(self._chosen.values()):
            self._check_readers(names)
        for string, names in self._chosen.items():
            yield names.with_ending(string, self._old, change.new_ending)

    def _endings(self, names: FileNames, value: ast.expr) -> list[String]:
        """Where there is no ending to replace, the new one goes after all that is filled in."""
        found = names.endings(value)
        filled: list[String] = [each for each in found if isinstance(each, ast.JoinedStr)]
        return filled[:1] if filled and not self._old else found

    def _choose_in(self, names: FileNames) -> None:
        loads = [string for role, _, string in names.uses if self._reads(role)]
        others = {string for role, _, string in names.uses if self._is_of_another_kind(role)}
        named = [
            each
            for each in (names.ending_in(self._old) if self._old else loads)
            if self._names_it(names, each) and (each in loads or each not in others)
        ]
        if named and (names.outline.path == self._home or self._is_shared_with(names, named)):
            self._chosen |= dict.fromkeys(named, names)

    def _is_shared_with(self, names: FileNames, named: list[String]) -> bool:
        """Many scripts call their file "model.h5", and each means its own."""
        if self._writes(names):
            return False
        folder, home = os.path.dirname(names.outline.path), os.path.dirname(self._home)
        if folder == home or any(self._leads_to_it(folder, each) for each in named):
            return True
        nested = Path(folder).is_relative_to(home) or Path(home).is_relative_to(folder)
        if not nested and not any("/" in pattern(each) for each in named):
            return False
        others = self._project.index.ending_in(self._old)
        beside = [path for path in others if os.path.dirname(path) == folder]
        has_one = any(self._project.sources.exists(os.path.join(folder, pattern(s))) for s in named)
        return not has_one and not any(self._writes(self._project.names_in(p)) for p in beside)

    def _writes(self, names: FileNames) -> bool:
        writers = (string for role, _, string in names.uses if not role.startswith("loads"))
        return any(self._names_it(names, string) for string in writers)

    def _check_readers(self, names: FileNames) -> None:
        for role, call, string in names.uses:
            if string in self._chosen:
                by_name = any(keyword.arg == "by_name" for keyword in call.keywords)
                require(not by_name and not self._is_of_another_kind(role))
        if not self._old.endswith(_HDF5):
            require(_TENSORFLOW_READERS.isdisjoint(map(last_name, names.outline.nodes)))

    def _reads(self, role: str) -> bool:
        return role == "loads weights" or (role == "loads model" and not self._weights)

    def _is_of_another_kind(self, role: str) -> bool:
        return not self._reads(role) and role != f"saves {'weights' if self._weights else 'model'}"

    def _has_old_ending(self, path: str) -> bool:
        return path.endswith(self._old) and not path.endswith(self._change.new_ending)

    def _fits(self, string: String) -> bool:
        written = pattern(string)
        return self._has_old_ending(written) and any(
            may_name(f"*{written}", path) or may_name(written, path) for path in self._paths
        )

    def _names_it(self, names: FileNames, string: String) -> bool:
        """On its own evidence, as against a string that is known to reach the save."""
        written = pattern(string)
        if not self._has_old_ending(written):
            return False
        telling = [path for path in self._paths if self._has_a_stem(path)]
        if self._is_telling(string) and any(may_name(written, path) for path in telling):
            return True
        return self._leads_to_it(os.path.dirname(names.outline.path), string)

    def _leads_to_it(self, folder: str, string: String) -> bool:
        """If each script is run in its own folder."""
        home = as_pattern(os.path.dirname(self._home))
        there = posixpath.normpath(posixpath.join(as_pattern(folder), pattern(string)))
        known = [path for path in self._paths if "*" not in path]
        return any(posixpath.normpath(posixpath.join(home, path)) == there for path in known)

    def _is_telling(self, string: String) -> bool:
        return self._has_a_stem(pattern(string))

    def _has_a_stem(self, path: str) -> bool:
        return any(map(str.isalnum, path.removesuffix(self._old)))

    def _is_a_folder(self, names: FileNames, node: ast.expr) -> bool:
        """Whether the variable is also given to something that needs a folder."""
        for read in names.editor.bindings.read[variable(node) or ""]:
            holder = names.outline.parent(read)
            if isinstance(holder, ast.BinOp) and holder.left is read:
                return True
            if isinstance(holder, ast.Call) and read in holder.args:
                name = last_name(holder.func)
                if name in _FOLDER_FUNCTIONS or (name == "join" and read is not holder.args[-1]):
                    return True
        return False
