"""Imports. A module of the program's own is followed only once something in it is used."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from astroid import nodes

from kerlint.model.records import dataclass

from ..frames import Namespace
from ..heap import MISSING
from ..values.base import Lazy, Value, resolved
from ..values.classes import Foreign
from ..values.constants import is_constant
from ..values.unknowns import Undefined

if TYPE_CHECKING:
    from ..interpreter import Interpreter
    from ..runtime import Runtime


_BUILTINS = frozenset((*dir(builtins), "exit", "quit")) - {"_"}


class Module(Value):
    def __init__(self, vm: Interpreter, path: str) -> None:
        self._vm, self.path = vm, path
        self.namespace = Namespace(vm.heap.store())
        file = os.path.basename(path)
        self.namespace.variables["__name__"] = file.rpartition(".")[0] or file
        self.namespace.variables["__file__"] = os.path.abspath(path)
        self.started = False
        self._searching: set[str] = set()

    def submodule(self, name: str) -> Module | None:
        path = self._vm.import_path.submodule(self.path, name)
        return self._vm.modules.at(path) if path else None

    def attribute(self, vm: Runtime, name: str) -> object:
        if name in self._searching:  # modules that import each other
            return self.submodule(name) or MISSING
        self.run()
        self._searching.add(name)
        try:
            value = self.namespace.variables.get(name, MISSING)
            if isinstance(value, Lazy):
                return value.resolve()
            if value is MISSING:
                value = self.submodule(name) or _from_stars(self._vm, self.namespace, name)
            if value is MISSING and (fallback := self.namespace.variables.get("__getattr__")):
                value = vm.invoke(resolved(fallback), name)
            return value
        finally:
            self._searching.discard(name)

    def assign_attribute(self, vm: Runtime, name: str, value: object) -> None:
        self.run()
        vm.heap.write(self.namespace.variables, name, value)

    def run(self) -> None:
        if self.started:
            return
        vm, self.started = self._vm, True
        units = vm.trees.of_module(self.path) if self.path.endswith(".py") else []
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
        self.main.started = True
        self.main.namespace.variables["__name__"] = "__main__"

    def at(self, path: str) -> Module:
        if path not in self._by_path:
            self._by_path[path] = Module(self._vm, path)
        return self._by_path[path]

    def find(self, importer: str, name: str, level: int) -> Module | None:
        """The module that `importer` means, if it is the program's own."""
        path = self._vm.import_path.find(importer, name, level)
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

    def source(self) -> Module | None:
        return self.vm.modules.find(self.importer, self.module, self.level)

    def resolve(self) -> object:
        vm = self.vm
        if self._value is MISSING:
            vm.spend(5)
            source = self.source() or vm.plugins.imported("." * self.level + self.module)
            value = source if self.name is None else source.attribute(vm, self.name)
            if value is MISSING:
                return vm.unknown(f"'{self.name}', which was not found in {self.module or '.'}")
            self._value = value
        return self._value


def run_import(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> dict[str, object]:
    """The names that the statement binds."""
    vm.node, path = node, vm.frame.unit.path
    if path == vm.path:
        _run_for_effects(vm, node)
    bound: dict[str, object] = {}
    is_library = vm.import_path.is_library
    if isinstance(node, nodes.Import):
        for name, alias in node.names:
            target = name if alias else name.partition(".")[0]
            if is_library(name):
                vm.plugins.imported(name).note_use(vm, name)
                bound[alias or target] = vm.plugins.imported(target)
            else:
                bound[alias or target] = Imported(vm, path, target, 0, None)
        return bound
    module, level = node.modname or "", node.level or 0
    library = None if level or not is_library(module) else vm.plugins.imported(module)
    for name, alias in node.names:
        if name == "*":
            source = library or Imported(vm, path, module, level, None)
            if library:
                library.note_use(vm, module)
            vm.frame.namespace.module.stars.append(source)
            _overwrite_with_star(vm, source)
        elif library:
            value = bound[alias or name] = library.attribute(vm, name)
            if isinstance(value, Foreign):
                value.note_use(vm, module)
        else:
            bound[alias or name] = Imported(vm, path, module, level, name)
    return bound


def _run_for_effects(vm: Interpreter, node: nodes.Import | nodes.ImportFrom) -> None:
    find, is_library = vm.modules.find, vm.import_path.is_library
    names = [name for name, _ in node.names]
    if isinstance(node, nodes.Import):
        modules = [find(vm.path, name, 0) for name in names if not is_library(name)]
    elif node.level or not is_library(node.modname or ""):
        package = find(vm.path, node.modname or "", node.level or 0)
        modules = [package, *(package.submodule(name) for name in names)] if package else []
    else:
        return
    for module in modules:
        if (
            module
            and not module.started
            and vm.trees.mentions_any(module.path, vm.plugins.setup_functions)
        ):
            module.run()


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
        vm.heap.write(namespace.variables, name, vm.unknown("a setting that other code may change"))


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
        if isinstance(source, Module):
            value = source.attribute(vm, name)
        else:
            value = source.exported(name) if isinstance(source, Foreign) else MISSING
        if value is not MISSING:
            return value
    return MISSING


def unbound(vm: Interpreter, name: str) -> object:
    """A name that no statement has assigned."""
    if name in _BUILTINS:
        return vm.plugins.imported(f"builtins.{name}")
    module = vm.frame.namespace.module
    value = _from_stars(vm, module, name)
    if value is MISSING and not any(_hides_names(vm, star) for star in module.stars):
        value = vm.plugins.undefined(name)
    if value is MISSING:
        return Undefined(name, vm.span)
    if isinstance(value, Foreign):
        value.note_use(vm)
    return value


def _hides_names(vm: Interpreter, star: object) -> bool:
    """It is a module that could not be read, so it may define anything."""
    if isinstance(star, Imported):
        return not isinstance(star.resolve(), Module)
    return star is None
