"""The functions, classes and methods of a file that its top level does not use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from kerlint.frontends.source.evaluate.imports import Modules, forget_settings
from kerlint.frontends.source.modelling.layers import layer_value
from kerlint.frontends.source.modelling.models import unknown_input
from kerlint.frontends.source.speculation import Speculation, is_unused_model_class, keras_bases
from kerlint.frontends.source.values.base import Arguments, resolved
from kerlint.frontends.source.values.classes import Class, Descriptor, Instance
from kerlint.frontends.source.values.constants import is_constant
from kerlint.frontends.source.values.functions import Function, Generator
from kerlint.frontends.source.values.lost import Lost

if TYPE_CHECKING:
    from kerlint.frontends.source.document import Document
    from kerlint.frontends.source.interpreter import Interpreter

Entry: TypeAlias = Callable[[], object]

_WORD = re.compile(r"[^\W\d]\w*")
# Python or a test runner, and Keras, call these with values that matter.
_HOOKS = re.compile(r"__\w+__|setUp|setup_method")
_KERAS_HOOKS = re.compile(r"call|build|compute_\w+|(get|from)_\w*config")
_MAKES_MODEL = re.compile(r"\b(Model|Sequential)\(")
_GLOBAL = re.compile(r"\bglobal ([\w, ]+)")
_ASSIGNED = re.compile(r"\w\.(\w+)\s*[-+*/]?=(?!=)")
_TEST_FILE = re.compile(r"(^|[/\\])(test_[^/\\]*|[^/\\]*_tests?)\.py$")


class Entries:
    """Parameters take their defaults, and are unknown where they have none."""

    def __init__(self, vm: Interpreter, document: Document) -> None:
        self._vm = vm
        self._document = document
        code = "\n".join(cell.code for cell in document.cells)
        self._words = Counter(_WORD.findall(code))
        self._globals = _WORD.findall(" ".join(_GLOBAL.findall(code)))
        self._speculation = vm.speculation = Speculation(document.path)

    def __iter__(self) -> Iterator[Entry]:
        """Each is chosen only once those before it have run, and have perhaps called it."""
        vm = self._vm
        # Any of the functions may be called first, and set a global for the others.
        forget_settings(vm, vm.service(Modules).main.namespace, self._globals)
        tried = set()
        while vm.defined:  # running one may define more
            defined, vm.defined = vm.defined, []
            # One that the file never mentions again comes first: it may call the others.
            defined.sort(key=lambda each: (self._words[each.name] > 1, isinstance(each, Class)))
            for value in defined:
                if isinstance(value, Class):
                    yield from self._of_class(value)
                elif value.node not in tried and self._is_wanted(value):
                    tried.add(value.node)
                    yield partial(self._run, value, None)

    def _of_class(self, of: Class) -> Iterator[Entry]:
        members = [m.function if isinstance(m, Descriptor) else m for m in of.members.values()]
        methods = [m for m in members if isinstance(m, Function) and not _HOOKS.fullmatch(m.name)]
        if keras_bases(of):
            methods = [each for each in methods if not _KERAS_HOOKS.fullmatch(each.name)]
        has_code = any(isinstance(member, Function) for member in members)
        if has_code and of.latest is None and not any(map(self._is_test, methods)):
            yield partial(self._try_out, of)
        for method in sorted(methods, key=lambda each: self._words[each.name] > 1):
            if self._is_wanted(method):
                yield partial(self._run, method, of)

    def _is_test(self, function: Function) -> bool:
        """A script's own `test(model)` evaluates a model; it is not a test runner's."""
        in_suite = function.owner is not None and "test" in function.owner.name.lower()
        named = function.name.startswith("test")
        return named and (in_suite or bool(_TEST_FILE.search(self._document.path)))

    def _is_wanted(self, function: Function) -> bool:
        if function.node in self._vm.called:
            return False
        if function.closure.parent is not None:  # inside another, and so mostly a callback
            return bool(_MAKES_MODEL.search(function.text))
        return not self._is_test(function) or self._makes_model(function)

    def _makes_model(self, test: Function) -> bool:
        """A test's faults show when it is run, so it is followed only for a model that it makes."""
        if _MAKES_MODEL.search(test.text):
            return True
        prepare = test.owner.find("setUp") if test.owner else None
        code = "\n".join(each.text for each in (test, prepare) if isinstance(each, Function))
        variables = test.closure.module.variables
        names = [name for name in dict.fromkeys(_WORD.findall(code)) if name[0].isupper()]
        return any(is_unused_model_class(resolved(variables.get(name))) for name in names)

    def _try_out(self, of: Class) -> object:
        """Make an object of a class, and call it if it is a layer."""
        vm = self._vm
        is_layer = bool(keras_bases(of)) and not is_unused_model_class(of)
        self._speculation.aim = "part" if is_layer else "program"
        with vm.at(of.span):
            instance = vm.call(of, Arguments(made_up=True))
            if is_layer and layer_value(instance) and "call" in of.members:
                return vm.invoke(instance, unknown_input(vm))
        return instance

    def _run(self, function: Function, of: Class | None) -> object:
        vm, is_test = self._vm, self._is_test(function)
        is_part = of is not None and of.latest is not None and bool(keras_bases(of))
        is_part = is_part and not _MAKES_MODEL.search(function.text)
        self._speculation.aim = "test" if is_test else "part" if is_part else "program"
        vm.guard = "sample" if is_test else None
        try:
            given = () if of is None else self._receiver(function, of)
            result = vm.call(function, Arguments(given, made_up=True))
            if isinstance(result, Generator):
                result.yields(vm)
            return result
        finally:
            vm.guard = None

    def _receiver(self, method: Function, of: Class) -> tuple[object, ...]:
        vm, declared = self._vm, of.members.get(method.name)
        if isinstance(declared, Descriptor) and declared.kind != "property":
            return (of,) if declared.kind == "classmethod" else ()
        if of.latest is not None and self._speculation.aim != "test":
            _forget_later_settings(vm, of.latest, method)
            return (of.latest,)
        with vm.at(of.span):
            instance = vm.call(of, Arguments(made_up=True))
        for name in ("setUp", "setup_method"):
            if isinstance(instance, Instance) and (prepare := instance.method(vm, name)):
                vm.invoke(prepare)
        return (instance,)


def _forget_later_settings(vm: Interpreter, instance: Instance, method: Function) -> None:
    """Another method may be called first, and change what `__init__` has set."""
    others = [
        each.text
        for each in instance.of.members.values()
        if isinstance(each, Function) and each is not method and each.name != "__init__"
    ]
    for name in _ASSIGNED.findall("\n".join(others)):
        if name in instance.attributes and is_constant(instance.attributes[name]):
            vm.heap.write(instance.attributes, name, Lost())
