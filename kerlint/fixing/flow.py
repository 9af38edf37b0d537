"""Where the value of a variable comes from, as far as the text of one file shows.

An edit holds for every run of a line, and the interpreter has seen only some of them.
"""

import ast
from collections.abc import Iterator

from kerlint.frontends.source.syntax.bindings import Bindings, last_name, variable
from kerlint.frontends.source.syntax.outline import Outline
from kerlint.model.lazy import lazy


class Flow:
    def __init__(self, outline: Outline, bindings: Bindings) -> None:
        self._outline, self._bindings = outline, bindings

    @lazy
    def calls(self) -> list[ast.Call]:
        return [node for node in self._outline.nodes if isinstance(node, ast.Call)]

    def origins(self, node: ast.expr) -> list[ast.AST]:
        """What it may be, through any variables. A parameter stands for the callers elsewhere."""
        pending: list[ast.AST] = [node]
        seen, found = set(pending), []
        while pending:
            last = pending.pop()
            if sources := list(self.sources(last)):
                pending += (each for each in sources if each not in seen)
                seen.update(sources)
            else:
                found.append(last)
        return found

    def sources(self, node: ast.AST) -> Iterator[ast.AST]:
        """One step back: the expressions that give it a value, or else the bindings that do."""
        if isinstance(node, ast.IfExp):
            yield from (node.body, node.orelse)
        elif isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            for binding in self._reaching(node):
                looped = getattr(self._outline.parent(binding), "iter", None)
                if isinstance(looped, (ast.List, ast.Tuple)):
                    yield from looped.elts
                elif isinstance(binding, ast.arg):
                    yield from (binding, *self._passed(binding))
                elif not isinstance(binding, ast.alias):
                    yield self._bindings.value(binding) or binding

    def function(self, node: ast.AST) -> ast.FunctionDef | None:
        """The innermost one that holds the node."""
        return next((f for f in self._outline.around(node) if isinstance(f, ast.FunctionDef)), None)

    def _reaching(self, read: ast.expr) -> list[ast.AST]:
        """The last assignment, if it surely runs before the read, or else all in the scope."""
        outline, name = self._outline, variable(read) or ""
        bound, here = self._bindings.bound[name], outline.statement(read)
        local = [each for each in bound if self.function(each) is self.function(read)]
        statements = {each: outline.statement(each) for each in local}
        earlier = [each for each in local if outline.order(statements[each]) < outline.order(here)]
        if earlier:
            last = max(earlier, key=lambda each: outline.order(statements[each]))
            statement = statements[last]
            if isinstance(statement, ast.Assign) and (
                isinstance(outline.parent(statement), ast.Module)
                or not set(outline.block(statement)).isdisjoint(outline.around(read))
            ):
                return [last]
        if "." in name:
            return bound
        return local or [each for each in bound if self.function(each) is None]

    def _passed(self, parameter: ast.arg) -> Iterator[ast.expr]:
        """Its default, and what the calls in this file give for it."""
        function = self.function(parameter)
        if function is None or parameter not in function.args.args:
            return
        names = [each.arg for each in function.args.args if each.arg != "self"]
        given = [dict(zip(reversed(names), reversed(function.args.defaults), strict=False))]
        for call in self.calls:
            if last_name(call.func) == function.name:
                keywords = {each.arg or "": each.value for each in call.keywords}
                given.append(dict(zip(names, call.args, strict=False)) | keywords)
        yield from (each[parameter.arg] for each in given if parameter.arg in each)
