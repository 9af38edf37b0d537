"""What a piece of code mentions, from its tree alone."""

from collections import Counter
from dataclasses import field

from astroid import nodes

from kerlint.model.records import dataclass

_LEAVES = (nodes.Name, nodes.Const)


@dataclass
class Mentions:
    read: Counter[str] = field(default_factory=Counter)  # variables
    attributes: Counter[str] = field(default_factory=Counter)  # that are read
    called: set[str] = field(default_factory=set)  # the last name in `a.b(...)` or `b(...)`
    bound: set[str] = field(default_factory=set)  # variables that are assigned or imported
    declared: set[str] = field(default_factory=set)  # `global` and `nonlocal`
    assigned_attributes: set[str] = field(default_factory=set)


def mentions(*code: nodes.NodeNG) -> Mentions:
    found, pending = Mentions(), list(code)
    for node in pending:
        if type(node) not in _LEAVES:
            pending += node.get_children()
        if type(node) is nodes.Name:
            found.read[node.name] += 1
        elif type(node) is nodes.Attribute:
            found.attributes[node.attrname] += 1
        elif type(node) is nodes.Call:
            found.called.add(last_name(node.func))
        elif type(node) is nodes.AssignName:
            found.bound.add(node.name)
        elif type(node) is nodes.AssignAttr:
            found.assigned_attributes.add(node.attrname)
        elif isinstance(node, (nodes.Global, nodes.Nonlocal)):
            found.declared.update(node.names)
        elif isinstance(node, (nodes.Import, nodes.ImportFrom)):
            found.bound.update(alias or name.partition(".")[0] for name, alias in node.names)
    return found


def last_name(node: nodes.NodeNG) -> str:
    """Of `a.b` or `b`; empty for any other expression."""
    if isinstance(node, nodes.Attribute):
        return str(node.attrname)
    return str(node.name) if isinstance(node, nodes.Name) else ""
