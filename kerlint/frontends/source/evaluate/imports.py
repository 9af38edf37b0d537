"""Imports. A module of the program's own is followed only once something in it is used."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source.frames import Namespace
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.libraries import is_library
from kerlint.frontends.source.library.external import External, external
from kerlint.frontends.source.library.guesses import guess
from kerlint.frontends.source.values.base import Lazy, Value, resolved
from kerlint.frontends.source.values.constants import is_constant
from kerlint.frontends.source.values.lost import Lost, Undefined

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


# They have a Sequential, a Dropout or an Adam of their own.
_OTHER_FRAMEWORKS = ("torch", "fastai", "flax", "mxnet", "paddle", "lasagne", "chainer", "tflearn")

_BUILTINS = frozenset((*dir(builtins), "exit", "quit")) - {"_"}


class Module(Value):
    def __init__(self, vm: Interpreter, path: str) -> None:
        self.path = path
        self.namespace = Namespace(vm.heap.store())
        above, _, file = path.rpartition(os.sep)
        self.namespace.variables["__name__"] = file.rpartition(".")[0] or file
        self.namespace.variables["__file__"] = path
        self.started = False
        self._searching: set[str] = set()
        self.folder = None if file.endswith((".py", ".ipynb")) else path  # of a package
        if file == "__init__.py":
            self.folder = above

    def submodule(self, vm: Interpreter, name: str) -> Module | None:
        path = vm.project.locate(self.folder, name) if self.folder else None
        return vm.service(Modules).at(path) if path else None

    def attribute(self, vm: Interpreter, name: str) -> object:
        if name in self._searching:  # modules that import each other
            return self.submodule(vm, name) or MISSING
        self.run(vm)
        self._searching.add(name)
        try:
            value = self.namespace.variables.get(name, MISSING)
            if isinstance(value, Lazy):
                return value.resolve()
            if value is MISSING:
                value = self.submodule(vm, name) or _from_stars(vm, self.namespace, name)
            if value is MISSING and (fallback := self.namespace.variables.get("__getattr__")):
                value = vm.invoke(resolved(fallback), name)
            return value
        finally:
            self._searching.discard(name)

    def assign_attribute(self, vm: Interpreter, name: str, value: object) -> None:
        self.run(vm)
        vm.heap.write(self.namespace.variables, name, value)

    def run(self, vm: Interpreter) -> None:
        if self.started:
            return
        self.started = True
        units = vm.project.units_of(self.path) if self.path.endswith(".py") else []
        if units is None:
            self.namespace.stars.append(None)
        for unit in units or ():
            vm.at_import(unit, self.namespace, partial(vm.run_module, unit.statements))


class Modules:
    """The modules of one run."""

    def __init__(self, vm: Interpreter) -> None:
        self._vm = vm
        self._by_path: dict[str, Module] = {}
        self.main = self.at(os.path.abspath(vm.path))
        self._folders = list(vm.project.search_path(os.path.dirname(self.main.path)))
        self.main.started = True
        self.main.namespace.variables["__name__"] = "__main__"

    def at(self, path: str) -> Module:
        if path not in self._by_path:
            self._by_path[path] = Module(self._vm, path)
        return self._by_path[path]

    def extend_path(self, folder: str) -> None:
        """As `sys.path.append`. A script is taken to be run in its own folder, or in this one."""
        for start in (os.path.dirname(self.main.path), os.curdir):
            self._folders.append(os.path.abspath(os.path.join(start, folder)))

    def is_library(self, module: str) -> bool:
        """A project's own package called `keras` stands in the way of the library."""
        root = module.partition(".")[0]
        return is_library(root) and not (root in ("keras", "tf_keras") and self._holds_own(root))

    def _holds_own(self, name: str) -> bool:
        """A folder of exercises may have that name too, and then has none of Keras's modules."""
        locate, beside = self._vm.project.locate, os.path.dirname(self.main.path)
        return any(
            locate(folder, f"{name}.__init__")
            and any(locate(folder, f"{name}.{part}") for part in ("layers", "models", "src"))
            for folder in (*self._folders, beside)
        )

    def find(self, importer: str, name: str, level: int) -> Module | None:
        """The module that `importer` means, if it is the program's own."""
        locate = self._vm.project.locate
        beside, importer = self._vm.project.place_of(importer)
        if level:
            folder = os.path.abspath(os.path.join(beside, *[os.pardir] * (level - 1)))
            path = locate(folder, name) if name else locate(folder, "__init__") or folder
            return self.at(path) if path else None
        bare_folder = None
        for folder in (*self._folders, beside):
            path = locate(folder, name)
            if path and path != importer:
                if path.endswith(".py"):
                    return self.at(path)
                bare_folder = bare_folder or path
        return self.at(bare_folder) if bare_folder else None


@dataclass(eq=False)
class Imported(Lazy):
    """A name from an import statement, not yet looked for."""

    vm: Interpreter
    importer: str
    module: str
    level: int
    name: str | None
    _value: object = MISSING

    def source(self) -> Module | None:
        return self.vm.service(Modules).find(self.importer, self.module, self.level)

    def resolve(self) -> object:
        vm = self.vm
        if self._value is MISSING:
            vm.spend(5)
            source = self.source() or external("." * self.level + self.module)
            value = source if self.name is None else source.attribute(vm, self.name)
            if value is MISSING:
                return vm.lost(f"'{self.name}', which was not found in {self.module or '.'}")
            self._value = value
        return self._value


def run_import(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> dict[str, object]:
    """The names that the statement binds."""
    vm.node, path = node, vm.frame.unit.path
    if path == vm.path:
        _run_for_effects(vm, node)
    bound: dict[str, object] = {}
    is_library = vm.service(Modules).is_library
    if isinstance(node, nodes.Import):
        for name, alias in node.names:
            target = name if alias else name.partition(".")[0]
            if is_library(name):
                external(name).note_use(vm, name)
                bound[alias or target] = external(target)
            else:
                bound[alias or target] = Imported(vm, path, target, 0, None)
        return bound
    module, level = node.modname or "", node.level or 0
    library = None if level or not is_library(module) else external(module)
    for name, alias in node.names:
        if name == "*":
            source = library or Imported(vm, path, module, level, None)
            if library:
                library.note_use(vm, module)
            vm.frame.namespace.module.stars.append(source)
            _overwrite_with_star(vm, source)
        elif library:
            value = bound[alias or name] = library.attribute(vm, name)
            if type(value) is External and value.package:
                value.note_use(vm, module)
        else:
            bound[alias or name] = Imported(vm, path, module, level, name)
    return bound


def _run_for_effects(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> None:
    find, is_library = vm.service(Modules).find, vm.service(Modules).is_library
    names = [name for name, _ in node.names]
    if isinstance(node, nodes.Import):
        modules = [find(vm.path, name, 0) for name in names if not is_library(name)]
    elif node.level or not is_library(node.modname or ""):
        package = find(vm.path, node.modname or "", node.level or 0)
        modules = [package, *(package.submodule(vm, name) for name in names)] if package else []
    else:
        return
    for module in modules:
        if module and not module.started and vm.project.configures_keras(module.path):
            module.run(vm)


def _settings(namespace: Namespace) -> list[str]:
    variables = namespace.variables
    return [name for name in variables if is_constant(variables[name]) and name[:2] != "__"]


def forget_settings(
    vm: Interpreter, namespace: Namespace, names: Iterable[str] | None = None
) -> None:
    """Code that is not followed may assign these of a module's constants, or any."""
    for name in set(_settings(namespace)).intersection(
        namespace.variables if names is None else names
    ):
        vm.heap.write(namespace.variables, name, vm.lost("a setting that other code may change"))


def _overwrite_with_star(vm: Interpreter, source: object) -> None:
    """Settings that a file gives itself and then imports with * are the imported ones."""
    namespace = vm.frame.namespace
    if not isinstance(source, Imported) or not (settings := _settings(namespace)):
        return
    module = source.resolve()
    if not isinstance(module, Module):
        forget_settings(vm, namespace)
        return
    for name in settings:
        if (value := module.attribute(vm, name)) is not MISSING:
            vm.heap.write(namespace.variables, name, value)


def _from_stars(vm: Interpreter, namespace: Namespace, name: str) -> object:
    for star in reversed(namespace.stars):
        source = resolved(star)
        if isinstance(source, External) and source.name.startswith(_OTHER_FRAMEWORKS):
            return Lost(harmless=True)
        if isinstance(source, Module):
            value = source.attribute(vm, name)
        else:
            value = source.exported(name) if isinstance(source, External) else MISSING
        if value is not MISSING:
            return value
    return MISSING


def unbound(vm: Interpreter, name: str) -> object:
    """A name that no statement has assigned."""
    if name in _BUILTINS:
        return external(f"builtins.{name}")
    module = vm.frame.namespace.module
    value = _from_stars(vm, module, name)
    if value is MISSING and not any(_hides_names(vm, star) for star in module.stars):
        value = guess(name) or MISSING
    if value is MISSING:
        return Undefined(name, vm.span)
    if isinstance(value, External):
        value.note_use(vm)
    return value


def _hides_names(vm: Interpreter, star: object) -> bool:
    """It is a module that could not be read, so it may define anything."""
    if isinstance(star, Imported):
        return not isinstance(star.resolve(), Module)
    return star is None
