"""Loops that grow an array by joining to it, as in `a = concatenate([a, b])`."""

from collections.abc import Sequence

from astroid import nodes

from kerlint.model.records import dataclass

from .site import Site, variable_name


@dataclass(frozen=True)
class Accumulation:
    carried: int  # which of the two operands goes from round to round
    regular: bool  # nothing leaves the loop or skips a round
    guarded: bool  # the join is under a condition, so the first round may start the array


def accumulation(join: Site, operands: Sequence[Site]) -> Accumulation | None:
    statement, names = _as_assigned(join, [each.variable for each in operands])
    if not isinstance(statement, nodes.Assign) or len(names) != 2:
        return None
    name = variable_name(statement.targets[0])
    if name is None or name not in names:
        return None
    inner: nodes.NodeNG = statement
    for outer in statement.node_ancestors():
        if isinstance(outer, (nodes.FunctionDef, nodes.Module)):
            break
        block = outer.child_sequence(inner)
        if any(_assigns(each, name) for each in block[: block.index(inner)]):
            break
        if isinstance(outer, (nodes.For, nodes.While)):
            if isinstance(outer, nodes.For) and _assigns(outer.target, name):
                break
            jumps = outer.nodes_of_class((nodes.Yield, nodes.Break, nodes.Continue))
            direct = join.node is not None and isinstance(
                join.node.parent, (nodes.Assign, nodes.Return)
            )
            guarded = statement not in outer.body or not direct
            return Accumulation(names.index(name), not any(jumps), guarded)
        inner = outer
    return None


def _as_assigned(join: Site, names: list[str | None]) -> tuple[object, list[str | None]]:
    """The statement and its operands; for a helper that only returns the join, its caller's."""
    statement, caller = join.node.statement() if join.node else None, join.span.caller
    helper = statement.parent if isinstance(statement, nodes.Return) else None
    if not (caller and isinstance(helper, nodes.FunctionDef)) or helper.body[1:]:
        return statement, names
    for each in helper.root().nodes_of_class(nodes.Assign):
        call = each.value
        here = call.lineno == caller.line
        if here and isinstance(call, nodes.Call) and variable_name(call.func) == helper.name:
            given = dict(zip(map(variable_name, helper.args.args or ()), call.args, strict=False))
            return each, [variable_name(given.get(name)) for name in names]
    return statement, names


def _assigns(node: nodes.NodeNG, name: str) -> bool:
    if isinstance(node, nodes.If):
        return False  # the first round's start
    targets = node.nodes_of_class((nodes.AssignName, nodes.AssignAttr))
    return any(variable_name(target) == name for target in targets)
