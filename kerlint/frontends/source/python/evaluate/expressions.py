"""One function for each kind of expression."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from astroid import nodes

from kerlint.model.origin import Assumption
from kerlint.model.unknown import UNKNOWN, Maybe

from .. import limits
from ..frames import Yield
from ..heap import MISSING
from ..values.base import AbstractSequence, Arguments, Elements, Value
from ..values.classes import Foreign, Instance
from ..values.constants import SCALAR_TYPES, attempt, concatenated, is_scalar
from ..values.dicts import DictValue
from ..values.lists import ListValue, joined
from ..values.primitives import as_tuple
from ..values.unknowns import UnknownInteger, UnknownString, UnknownValue, window
from . import comprehensions, definitions, operators, variables
from .loops import times

if TYPE_CHECKING:
    from ..interpreter import Interpreter


_FULL_WINDOW = Assumption("usual", "the slices of the data are of full length")


def _constant(vm: Interpreter, node: nodes.Const) -> object:
    value = node.value
    kind = type(value)
    if kind is str or kind is bytes:
        return value if len(value) <= limits.STRING_LENGTH else UnknownString("")
    if kind is int:
        return value if value.bit_length() <= limits.INT_BITS else UnknownValue()
    return value if kind in SCALAR_TYPES else UnknownValue()


def _attribute(vm: Interpreter, node: nodes.Attribute) -> object:
    owner = vm.evaluate(node.expr)
    vm.node = node
    if type(owner) is Instance and node.attrname in owner.attributes:
        return owner.attributes[node.attrname]
    if isinstance(owner, Value) and owner.tensors and type(node.expr) is nodes.Call:
        owner.escape(vm)  # the call was made only to look at its result
    elif type(node.expr) is nodes.Name and isinstance(owner, UnknownValue):
        module = vm.plugins.module_behind(vm, owner, node.attrname)
        owner = owner if module is MISSING else module
    value = vm.attribute(owner, node.attrname)
    named_here = isinstance(owner, Foreign) and type(node.parent) is not nodes.Attribute
    if named_here and isinstance(value, Foreign):
        value.note_use(vm)
    return value


def _subscript(vm: Interpreter, node: nodes.Subscript) -> object:
    container, key = vm.evaluate(node.value), vm.evaluate(node.slice)
    vm.node = node
    return vm.item(container, key)


def _slice(vm: Interpreter, node: nodes.Slice) -> slice:
    bounds = (node.lower, node.upper, node.step)
    part = slice(*(None if bound is None else vm.evaluate(bound) for bound in bounds))
    if isinstance(window(part), int) and not vm.assume(_FULL_WINDOW):
        return slice(part.start, UnknownInteger())
    return part


def _call(vm: Interpreter, node: nodes.Call) -> object:
    callee = vm.evaluate(node.func)
    arguments = _arguments(vm, node)
    vm.node = node
    return vm.call(callee, arguments)


def _arguments(vm: Interpreter, node: nodes.Call) -> Arguments:
    positional: list[object] = []
    keywords: dict[str, object] = {}
    places: dict[str | int, nodes.NodeNG] = {}
    complete, starred = True, False
    for each in node.args:
        if type(each) is not nodes.Starred and not starred:
            places[len(positional)] = each
            positional.append(vm.evaluate(each))
            continue
        value = vm.evaluate(each.value if isinstance(each, nodes.Starred) else each)
        spread = AbstractSequence() if starred else vm.elements(value)
        if isinstance(spread, AbstractSequence):  # positions are not known from here on
            vm.escape(value)
            complete, starred = False, True
        else:
            places[len(positional)] = each
            positional.extend(spread)
    for keyword in node.keywords:
        value = vm.evaluate(keyword.value)
        if keyword.arg:
            keywords[keyword.arg], places[keyword.arg] = value, keyword
        elif isinstance(value, DictValue):
            given = {k: v for k, v in value.entries.known.items() if isinstance(k, str)}
            keywords.update(given)
            places.update(dict.fromkeys(given, keyword))
            complete &= value.entries.closed
        else:
            vm.escape(value)
            complete = False
    return Arguments(tuple(positional), keywords, complete, places, starred)


def _display(vm: Interpreter, items: Sequence[nodes.NodeNG]) -> Elements:
    if nodes.Starred not in map(type, items):
        return tuple([vm.evaluate(item) for item in items])
    elements: Elements = ()
    for item in items:
        if isinstance(item, nodes.Starred):
            elements = joined(vm, elements, vm.elements(vm.evaluate(item.value)))
        else:
            elements = joined(vm, elements, (vm.evaluate(item),))
    return elements


def _dict(vm: Interpreter, node: nodes.Dict) -> DictValue:
    result = DictValue(vm)
    items: Any = node.items  # astroid allows for what its inference puts there
    for key, value in items:
        if isinstance(key, nodes.DictUnpack):
            result.absorb(vm, vm.evaluate(value))
        else:
            name, item = vm.evaluate(key), vm.evaluate(value)
            result.assign_item(vm, name, item)
            if isinstance(item, Value):
                item.offered(vm)
    return result


def _formatted(vm: Interpreter, node: nodes.FormattedValue) -> object:
    value = vm.evaluate(node.value)
    layout = "" if node.format_spec is None else vm.evaluate(node.format_spec)
    if is_scalar(value) and isinstance(layout, str) and len(layout) < 5 and node.conversion < 0:
        return attempt(format, value, layout)
    as_it_is = type(value) in (UnknownString, UnknownValue) and layout == "" and node.conversion < 0
    return value if as_it_is else UnknownValue()


def _named(vm: Interpreter, node: nodes.NamedExpr) -> object:
    value = vm.evaluate(node.value)
    variables.assign(vm, node.target, value)
    return value


def _yield(vm: Interpreter, node: nodes.Yield) -> object:
    value = None if node.value is None else vm.evaluate(node.value)
    if not isinstance(node, nodes.YieldFrom):
        _give(vm, node, value, 1)
    else:
        elements = vm.elements(value)
        bag = vm.summarize(elements)
        _give(vm, node, bag.one(), bag.count)
    return UnknownValue()


def _give(vm: Interpreter, node: nodes.NodeNG, value: object, count: Maybe[float]) -> None:
    frame = vm.frame
    if frame.yields is not None:
        count = count if vm.facts.branch is frame.outer_branch else UNKNOWN
        frame.yields.append(Yield(value, times(frame.repeats, count), vm.span_of(node)))


def _unsupported(vm: Interpreter, node: nodes.NodeNG) -> object:
    parts = [vm.evaluate(child) for child in node.get_children()]
    vm.node = node
    return vm.unknown("an expression that is not followed", *parts)


HANDLERS: dict[type, Callable[[Interpreter, Any], object]] = defaultdict(lambda: _unsupported)
HANDLERS.update({
    nodes.Const: _constant,
    nodes.Name: variables.read,
    nodes.Attribute: _attribute,
    nodes.Subscript: _subscript,
    nodes.Slice: _slice,
    nodes.Call: _call,
    nodes.Tuple: lambda vm, node: as_tuple(vm, _display(vm, node.elts)),
    nodes.List: lambda vm, node: ListValue(vm, _display(vm, node.elts)),
    nodes.Set: lambda vm, node: ListValue(vm, _display(vm, node.elts)),
    nodes.Dict: _dict,
    nodes.JoinedStr: lambda vm, node: concatenated([vm.evaluate(each) for each in node.values]),
    nodes.FormattedValue: _formatted,
    nodes.NamedExpr: _named,
    nodes.Yield: _yield,
    nodes.YieldFrom: _yield,
    nodes.Lambda: definitions.anonymous,
    nodes.ListComp: comprehensions.listed,
    nodes.GeneratorExp: comprehensions.listed,
    nodes.DictComp: comprehensions.mapped,
    nodes.SetComp: comprehensions.distinct,
    nodes.BinOp: operators.binary,
    nodes.UnaryOp: operators.unary,
    nodes.BoolOp: operators.boolean,
    nodes.Compare: operators.compare,
    nodes.IfExp: operators.conditional,
})  # fmt: skip
