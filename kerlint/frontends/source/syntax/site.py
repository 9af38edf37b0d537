"""A place in the program, as the models of libraries see it: they never touch a syntax node."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping

from astroid import nodes

from kerlint.model.copying import replace
from kerlint.model.origin import Origin
from kerlint.model.records import dataclass
from kerlint.model.span import Span

from .tree import Unit


@dataclass(slots=True, eq=False)
class Site:
    """An expression or a definition. Only `syntax` and `python` read `node` and `places`."""

    node: nodes.NodeNG | None  # None for a call that a library makes itself
    unit: Unit
    span: Span
    origin: Origin
    places: Mapping[str | int, nodes.NodeNG]  # of the arguments of the call that is under way
    value_of: Callable[[str], object]  # a variable's, or else its name

    def at(self, node: nodes.NodeNG) -> Site:
        return replace(self, node=node, span=self.unit.span(node, self.span.caller, self.origin))

    def argument(self, *keys: str | int) -> Site | None:
        """The one that is given under any of these positions and keywords."""
        node = next((self.places[key] for key in keys if key in self.places), None)
        node = node.value if isinstance(node, nodes.Keyword) else node
        return None if node is None else self.at(node)

    def argument_span(self, *keys: str | int | None) -> Span:
        """Where an argument stands, with its keyword, or else the call."""
        node = next((self.places[k] for k in keys if k is not None and k in self.places), None)
        return self.unit.span(node, self.span.caller, self.origin) if node else self.span

    @property
    def argument_keys(self) -> Collection[str | int]:
        return self.places.keys()

    @property
    def variable(self) -> str | None:
        return variable_name(self.node)

    @property
    def receiver(self) -> str | None:
        """The variable that a chain of method calls starts from."""
        node = self.node
        while isinstance(node, nodes.Call) and isinstance(node.func, nodes.Attribute):
            node = node.func.expr
        return variable_name(node)

    @property
    def items(self) -> list[Site] | None:
        """Of a list or tuple that is written out."""
        if not isinstance(self.node, (nodes.List, nodes.Tuple)):
            return None
        items = [each for each in self.node.elts if isinstance(each, nodes.NodeNG)]
        return None if nodes.Starred in map(type, items) else list(map(self.at, items))

    @property
    def is_call(self) -> bool:
        return isinstance(self.node, nodes.Call)

    @property
    def is_member_of_call(self) -> bool:
        """As `f().name`."""
        return isinstance(self.node, nodes.Attribute) and isinstance(self.node.expr, nodes.Call)

    @property
    def is_called(self) -> bool:
        return self.node is not None and getattr(self.node.parent, "func", None) is self.node

    def method_call(self, name: str) -> Site | None:
        """The call, if the code goes on with `.name(...)`."""
        member = self.node.parent if self.node else None
        if not isinstance(member, nodes.Attribute) or member.attrname != name:
            return None
        call = member.parent
        return self.at(call) if isinstance(call, nodes.Call) and call.func is member else None

    @property
    def is_quotient(self) -> bool:
        """As `a / b` or `np.ceil(a / b)`, which give a float whatever `a` and `b` are."""
        node = self.node
        if isinstance(node, nodes.Call) and len(node.args) == 1 and not node.keywords:
            module, _, function = (variable_name(node.func) or "").partition(".")
            of_numpy = getattr(self.value_of(module), "name", None) == "numpy"
            node = node.args[0] if of_numpy and function in ("ceil", "floor") else node
        return isinstance(node, nodes.BinOp) and node.op == "/"

    @property
    def key(self) -> Site | None:
        """Of `container[key]`."""
        return self.at(self.node.slice) if isinstance(self.node, nodes.Subscript) else None

    @property
    def is_member(self) -> bool:
        """As `x.name`, and not `getattr` or `hasattr`."""
        return isinstance(self.node, nodes.Attribute)

    @property
    def is_kept(self) -> bool:
        """Its value is assigned, returned, or asked for an attribute."""
        parent = self.node.parent if self.node else None
        return isinstance(parent, (nodes.Assign, nodes.Return, nodes.Attribute))

    @property
    def is_ordered(self) -> bool:
        """It is compared by `<` or its kin."""
        parent = self.node.parent if self.node else None
        return isinstance(parent, nodes.Compare) and all(op[0] in "<>" for op, _ in parent.ops)

    @property
    def unpacked_into(self) -> int | None:
        """The number of targets in `a, b = call()`."""
        statement = self.node.parent if isinstance(self.node, nodes.Call) else None
        targets = self.at(statement.targets[0]).items if type(statement) is nodes.Assign else None
        return len(targets) if targets else None

    @property
    def is_statement(self) -> bool:
        """Whether a call's result is dropped. A notebook shows that of a cell's last expression."""
        statement = self.node.parent if isinstance(self.node, nodes.Call) else None
        if not isinstance(statement, nodes.Expr):
            return False
        return self.span.cell is None or statement is not self.unit.statements[-1]


def variable_name(node: object) -> str | None:
    """`data`, or `self.data`, if the expression is no more than that."""
    if isinstance(node, (nodes.Name, nodes.AssignName)):
        return str(node.name)
    if isinstance(node, (nodes.Attribute, nodes.AssignAttr)) and (of := variable_name(node.expr)):
        return f"{of}.{node.attrname}"
    return None


def fingerprint(site: Site | None) -> object:
    """Equal for two expressions that do the same to the same values."""

    def of(node: nodes.NodeNG | None) -> object:
        if node is None or site is None:
            return None
        if isinstance(node, nodes.Name):
            return site.value_of(node.name)
        if isinstance(node, nodes.Const):
            return nodes.Const, node.value
        parts: Iterable[nodes.NodeNG | None] = node.get_children()
        if isinstance(node, nodes.Slice):
            parts = node.lower, node.upper, node.step
        words = [getattr(node, field, None) for field in ("attrname", "op", "arg")]
        words += [operator for operator, _ in getattr(node, "ops", ())]
        return type(node), *words, *map(of, parts)

    return site and of(site.node)
