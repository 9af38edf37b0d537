"""Questions about the code around a call that its values cannot answer.

The answers rest on the form of the tree and on which variable is which, never on its name.
"""

from collections.abc import Callable, Iterable, Sequence

from astroid import nodes

from kerlint.model.span import Span

from .site import Site, fingerprint, variable_name

_NEARBY = 4  # statements
_MEANS = ("mean", "average", "nanmean", "reduce_mean")  # as the libraries call them


def _sources(node: nodes.NodeNG | None) -> list[nodes.NodeNG]:
    """The argument itself, or all that is assigned to it if it is a variable."""
    if node is None:
        return []
    name = variable_name(node)
    everywhere = node.root().nodes_of_class((nodes.AssignName, nodes.AssignAttr)) if name else ()
    bindings = [each for each in everywhere if variable_name(each) == name]
    if isinstance(node, nodes.Name) and bindings:
        home = _home(node, bindings)
        bindings = [each for each in bindings if _home(each, bindings) is home]
    return list(map(_bound_by, bindings)) or [node]


def _home(variable: nodes.NodeNG, bindings: Sequence[nodes.NodeNG]) -> nodes.NodeNG:
    """The scope that a variable belongs to, given all that bind its name in the file."""
    scope, name = variable.scope(), variable_name(variable)
    while scope.parent:
        declared = scope.nodes_of_class((nodes.Global, nodes.Nonlocal))
        outer = any(name in each.names and each.scope() is scope for each in declared)
        if not outer and any(each.scope() is scope for each in bindings):
            break
        scope = scope.parent.scope()
    return scope


def _bound_by(target: nodes.NodeNG) -> nodes.NodeNG:
    """A parameter, or a part of a tuple, stands for itself."""
    if isinstance(target.parent, nodes.Assign):
        return target.parent.value
    return target.parent if isinstance(target.parent, nodes.AugAssign) else target


def _operators(expressions: Iterable[nodes.NodeNG]) -> set[str]:
    return {each.op for part in expressions for each in part.nodes_of_class(nodes.BinOp)}


def is_quotient(site: Site | None) -> bool:
    """Whether the argument is a division, or a variable that is assigned one."""
    return bool(_operators(_sources(site.node if site else None)) & {"/", "//"})


def is_in_condition(site: Site) -> bool:
    """Whether the expression is part of the test of an `if` statement."""
    node = site.node
    statement = node.statement() if node else None
    if node is None or not isinstance(statement, nodes.If):
        return False
    return statement.test is node or bool(statement.test.parent_of(node))


def _measured(node: nodes.NodeNG) -> nodes.NodeNG | None:
    """The `x` of `len(x)` or of `x.shape[0]`."""
    if isinstance(node, nodes.Call) and variable_name(node.func) == "len":
        return next(iter(node.args), None)
    if isinstance(node, nodes.Subscript) and isinstance(shape := node.value, nodes.Attribute):
        first = isinstance(node.slice, nodes.Const) and node.slice.value == 0
        return shape.expr if first and shape.attrname == "shape" else None
    return None


def measured_by(site: Site | None) -> list[Site]:
    """What the argument is the length of; nothing unless it is always a length."""
    measured = list(map(_measured, _sources(site.node if site else None)))
    return [] if None in measured else [site.at(each) for each in measured if site and each]


def _has_length(node: nodes.NodeNG) -> bool:
    """Whether a length goes into the expression, directly or through a variable."""
    variables = node.nodes_of_class((nodes.Name, nodes.Attribute))
    parts = [node, *(source for variable in variables for source in _sources(variable))]
    kinds = (nodes.Call, nodes.Subscript)
    return any(_measured(each) for part in parts for each in part.nodes_of_class(kinds))


def divides_a_number(definition: Site) -> bool:
    """Whether a function, or its class, has `a // b` where `a` is no length."""
    function = definition.node
    assert function is not None
    scope = function.parent if isinstance(function.parent, nodes.ClassDef) else function
    divisions = (each for each in scope.nodes_of_class(nodes.BinOp) if each.op == "//")
    return not all(_has_length(each.left) for each in divisions)


def loops_once_over(definition: Site, holds_data: Callable[[str], bool]) -> bool:
    """Whether a generator has a single loop around its `yield`, which goes through the data."""

    def is_one_pass(node: nodes.NodeNG) -> bool:
        if isinstance(node, nodes.Name):
            return holds_data(node.name)
        if not isinstance(node, nodes.Call):
            return False
        called = variable_name(node.func)
        if called == "range":  # a product, such as of epochs and a length, makes several passes
            bounds = [source for bound in node.args[:2] for source in _sources(bound)]
            counted = len(node.args) == 3 or any(map(_has_length, node.args))
            return counted and "*" not in _operators(bounds)
        return called in ("zip", "enumerate") and any(map(is_one_pass, node.args))

    function = definition.node
    if function is None or any(function.nodes_of_class((nodes.While, nodes.YieldFrom))):
        return False
    loops = [f for f in function.nodes_of_class(nodes.For) if any(f.nodes_of_class(nodes.Yield))]
    return len(loops) == 1 and is_one_pass(loops[0].iter)


def shape_declarations(site: Site | None) -> list[Span]:
    """Each `input_shape=x.shape` since the variable `x` was last assigned."""
    if site is None or (node := site.node) is None or (name := site.variable) is None:
        return []
    declared: list[nodes.NodeNG] = []
    for each in node.scope().nodes_of_class((nodes.Keyword, nodes.AssignName, nodes.AssignAttr)):
        if each is node.parent or each.fromlineno > node.fromlineno:
            break
        if not isinstance(each, nodes.Keyword):
            declared = [] if variable_name(each) in (name, f"{name}.shape") else declared
        elif each.arg in ("input_shape", "shape") and variable_name(each.value) == f"{name}.shape":
            declared += [each] if each.value.scope() is node.scope() else []
    return [site.at(each).span for each in declared]


def is_only_averaged(site: Site) -> bool:
    """Whether the current result goes, scaled at most, into means over all its axes."""

    def is_averaged(node: nodes.NodeNG, through_variable: bool) -> bool:
        parent = node.parent
        if isinstance(parent, nodes.Attribute):
            call = parent.parent
            bare = isinstance(call, nodes.Call) and not (call.args or call.keywords)
            return bare and parent.attrname in _MEANS
        if isinstance(parent, nodes.Call):
            called = (variable_name(parent.func) or "").rpartition(".")[2]
            return called in _MEANS and parent.args == [node] and not parent.keywords
        if isinstance(parent, nodes.BinOp):
            other = parent.right if node is parent.left else parent.left
            scales = parent.op == "*" or (parent.op == "/" and node is parent.left)
            constant = scales and isinstance(other, nodes.Const)
            return constant and is_averaged(parent, through_variable)
        if isinstance(parent, nodes.Assign) and through_variable:
            names = list(map(variable_name, parent.targets))
            everywhere = parent.scope().nodes_of_class((nodes.Name, nodes.Attribute))
            reads = [each for each in everywhere if variable_name(each) in names]
            return None not in names and bool(reads) and all(is_averaged(r, False) for r in reads)
        return False

    return site.node is not None and is_averaged(site.node, through_variable=True)


def is_only_read(site: Site, attribute: str) -> bool:
    """Whether the current expression is that attribute, and is not called."""
    node = site.node
    if not isinstance(node, nodes.Attribute) or node.attrname != attribute:
        return False
    return getattr(node.parent, "func", None) is not node


def columns_read(site: Site) -> int:
    """How many columns the statements next to `table[:, a:b]` show that table to have."""
    if not isinstance(site.node, nodes.Subscript):
        return 0
    table, statement, count = fingerprint(site.at(site.node.value)), site.node.statement(), 0
    for _ in range(_NEARBY):
        for other in statement.nodes_of_class(nodes.Subscript):
            parts = other.slice.elts if isinstance(other.slice, nodes.Tuple) else ()
            if len(parts) == 2 and fingerprint(site.at(other.value)) == table:
                first = parts[1].lower if isinstance(parts[1], nodes.Slice) else parts[1]
                if isinstance(first, nodes.Const) and isinstance(first.value, int):
                    count = max(count, first.value + 1)
        following = statement.next_sibling()
        if not isinstance(following, nodes.Assign):
            break
        statement = following
    return count


def starts_with_one(site: Site) -> bool:
    """Whether the last argument of the call is like `(1,) + image.shape` or `(1, *image.shape)`."""
    shape = site.node.args[-1] if isinstance(site.node, nodes.Call) and site.node.args else None
    start = shape.left if isinstance(shape, nodes.BinOp) and shape.op == "+" else shape
    first = start.elts[:1] if isinstance(start, (nodes.Tuple, nodes.List)) else []
    return any(isinstance(each, nodes.Const) and each.value == 1 for each in first)


def is_keyed_by_text(site: Site | None) -> bool:
    """As `table["kind"]`."""
    key = site.node.slice if site and isinstance(site.node, nodes.Subscript) else None
    return isinstance(key, nodes.Const) and isinstance(key.value, str)


def is_guarded(site: Site) -> bool:
    around = site.node.node_ancestors() if site.node else ()
    return any(isinstance(each, (nodes.If, nodes.Try)) for each in around)


def computes(site: Site) -> bool:
    """Whether there is arithmetic or a choice in it."""
    kinds = (nodes.BinOp, nodes.If, nodes.IfExp)
    return site.node is not None and any(site.node.nodes_of_class(kinds))


def reads_variable(site: Site, name: str) -> bool:
    """Whether its script or cell uses the variable, other than to look at it or assign it anew."""
    pending = list(site.unit.statements)
    for node in pending:
        callee = node.func if isinstance(node, nodes.Call) else None
        owner = callee.expr if isinstance(callee, nodes.Attribute) else node
        if isinstance(owner, nodes.Name) and owner.name == name:
            return True
        looks = isinstance(node, nodes.Attribute) and variable_name(node.expr) == name
        renews = isinstance(node, nodes.Assign) and set(map(variable_name, node.targets)) == {name}
        if not (looks or renews or variable_name(callee) == "len"):
            pending += node.get_children()
    return False


def assigns_attribute(site: Site, name: str) -> bool:
    """Whether its script or cell gives any object an attribute of that name."""
    assigned = site.node.root().nodes_of_class(nodes.AssignAttr) if site.node else ()
    return any(each.attrname == name for each in assigned)


def hands_keywords_up(definition: Site) -> bool:
    """Whether all that a constructor does with its `**kwargs` is `super().__init__(**kwargs)`."""
    function = definition.node
    assert isinstance(function, nodes.FunctionDef)
    uses = [
        each for each in function.nodes_of_class(nodes.Name) if each.name == function.args.kwarg
    ]
    keyword = uses[0].parent if len(uses) == 1 else None
    if not isinstance(keyword, nodes.Keyword) or keyword.arg or is_guarded(definition.at(keyword)):
        return False
    return getattr(getattr(keyword.parent, "func", None), "attrname", None) == "__init__"
