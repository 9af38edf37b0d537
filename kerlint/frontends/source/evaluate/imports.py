"""Imports. A module of the program's own is followed only once something in it is used."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.frontends.source import project
from kerlint.frontends.source.frames import Namespace
from kerlint.frontends.source.heap import MISSING
from kerlint.frontends.source.library.external import External, is_library
from kerlint.frontends.source.library.guesses import guess
from kerlint.frontends.source.values.base import Lazy, Value, resolved
from kerlint.frontends.source.values.constants import is_constant
from kerlint.frontends.source.values.lost import Lost, Undefined
from kerlint.model.nodes import Gap

if TYPE_CHECKING:
    from kerlint.frontends.source.interpreter import Interpreter


# They have a Sequential, a Dropout or an Adam of their own.
_OTHER_FRAMEWORKS = ("torch", "fastai", "flax", "mxnet", "paddle", "lasagne", "chainer", "tflearn")


class Module(Value):
    def __init__(self, vm: Interpreter, path: str) -> None:
        self.path = path
        self.namespace = Namespace(vm.heap.store())
        self.namespace.variables["__name__"] = os.path.splitext(os.path.basename(path))[0]
        self.namespace.variables["__file__"] = path
        self.started = False
        self._searching: set[str] = set()

    @property
    def folder(self) -> str | None:
        """Of a package."""
        if os.path.basename(self.path) == "__init__.py":
            return os.path.dirname(self.path)
        return None if self.path.endswith((".py", ".ipynb")) else self.path

    def submodule(self, vm: Interpreter, name: str) -> Module | None:
        path = project.locate(self.folder, name) if self.folder else None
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
        units = project.units_of(self.path) if self.path.endswith(".py") else []
        if units is None:
            self.namespace.stars.append(None)
        for unit in units or ():
            with vm.at_import(unit, self.namespace):
                vm.run_module(unit.statements)


class Modules:
    """The modules of one run."""

    def __init__(self, vm: Interpreter) -> None:
        self._vm = vm
        self._by_path: dict[str, Module] = {}
        self._folders = project.search_path(vm.path)
        self.main = self.at(vm.path)
        self.main.started = True
        self.main.namespace.variables["__name__"] = "__main__"

    def at(self, path: str) -> Module:
        path = os.path.abspath(path)
        if path not in self._by_path:
            self._by_path[path] = Module(self._vm, path)
        return self._by_path[path]

    def extend_path(self, folder: str) -> None:
        """As `sys.path.append`. A script is taken to be run in its own folder, or in this one."""
        for start in (os.path.dirname(self.main.path), os.curdir):
            self._folders.append(os.path.abspath(os.path.join(start, folder)))

    def find(self, importer: str, name: str, level: int) -> Module | None:
        """The module that `importer` means, if it is the program's own."""
        parts, importer = name.split(".") if name else [], os.path.abspath(importer)
        beside = os.path.dirname(importer)
        if level:
            return self._under(os.path.join(beside, *[os.pardir] * (level - 1)), parts)
        bare_folder = None
        for folder in [*self._folders, beside]:
            module = self._under(folder, parts)
            if module and module.path != importer:
                if module.path.endswith(".py"):
                    return module
                bare_folder = bare_folder or module
        return bare_folder

    def _under(self, folder: str, parts: list[str]) -> Module | None:
        if not parts:
            return self.at(project.locate(folder, "__init__") or folder)
        path = project.locate(os.path.join(folder, *parts[:-1]), parts[-1])
        return self.at(path) if path else None


@dataclass(eq=False)
class Imported(Lazy):
    """A name from an import statement, not yet looked for."""

    vm: Interpreter
    importer: str
    module: str
    level: int
    name: str | None
    _value: object = MISSING

    def resolve(self) -> object:
        vm = self.vm
        if self._value is MISSING:
            vm.spend(5)
            module = vm.service(Modules).find(self.importer, self.module, self.level)
            source = module or External("." * self.level + self.module)
            value = source if self.name is None else source.attribute(vm, self.name)
            if value is MISSING:
                return vm.lost(f"'{self.name}', which was not found in {self.module or '.'}")
            self._value = value
        return self._value


def bindings(
    vm: Interpreter, node: nodes.Import | nodes.ImportFrom
) -> Iterator[tuple[str, object]]:
    if vm.frame.unit.path == vm.path:
        _run_for_effects(vm, node)
    for name, alias in node.names:
        if isinstance(node, nodes.Import):
            if is_library(name):
                External(name).note_use(vm, module=name)
            target = name if alias else name.partition(".")[0]
            yield alias or target, _import(vm, target, 0, None)
        elif name == "*":
            source = _import(vm, node.modname or "", node.level or 0, None)
            if isinstance(source, External):
                source.note_use(vm, module=node.modname)
            vm.frame.namespace.module.stars.append(source)
            _overwrite_with_star(vm, source)
        else:
            value = _import(vm, node.modname or "", node.level or 0, name)
            if isinstance(value, External):
                value.note_use(vm, module=node.modname)
            yield alias or name, value


def _run_for_effects(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> None:
    names, level = [name for name, _ in node.names], 0
    if isinstance(node, nodes.ImportFrom):
        package, level = node.modname or "", node.level or 0
        names = [package, *(f"{package}.{name}".lstrip(".") for name in names)]
    for name in names:
        own = level or not is_library(name)
        module = vm.service(Modules).find(vm.path, name, level) if own else None
        if module and not module.started and project.configures_keras(module.path):
            module.run(vm)


def _import(vm: Interpreter, module: str, level: int, name: str | None) -> object:
    if level or not is_library(module):
        return Imported(vm, vm.frame.unit.path, module, level, name)
    return External(module) if name is None else External(module).attribute(vm, name)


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


def unbound(vm: Interpreter, module: Namespace, name: str) -> object:
    """A name that no statement has assigned."""
    is_builtin = hasattr(builtins, name) or name in ("exit", "quit")
    value = External(f"builtins.{name}") if is_builtin else _from_stars(vm, module, name)
    if value is MISSING and not any(_hides_names(vm, star) for star in module.stars):
        value = guess(name) or MISSING
    if value is MISSING:
        return Undefined(Gap(vm.span, f"the name '{name}', which is not defined here"))
    if isinstance(value, External) and not is_builtin:
        value.note_use(vm)
    return value


def _hides_names(vm: Interpreter, star: object) -> bool:
    """It is a module that could not be read, so it may define anything."""
    if isinstance(star, Imported):
        return not isinstance(star.resolve(), Module)
    return star is None
