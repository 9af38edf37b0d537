"""Which cells are worth the cost of reading all those before them again."""

import ast
import builtins

from kerlint.frontends.source.syntax.prefilter import mentions_keras
from kerlint.ipython.history import Execution
from kerlint.ipython.statements import DEFINITIONS, IMPORTS, bound_by, first_line, names_in
from kerlint.workspace.imports import is_library

_HAS_RULES = ("keras", "tensorflow", "tf_keras", "sklearn")


class Relevance:
    """One that it passes over by mistake has its findings shown under a later cell."""

    def __init__(self) -> None:
        self._suspects: set[str] = set()  # the names that may lead to Keras, "*" for all
        self._harmless = set(vars(builtins))  # and the other libraries

    def holds_for(self, execution: Execution) -> bool:
        """Every cell has to be asked about, in the order of running."""
        lines, holds = execution.cell.lines, False
        for statement in execution.statements or ():
            code = "\n".join(lines[first_line(statement) - 1 : statement.end_lineno])
            if self._is_suspect(statement) or mentions_keras(code):
                # It may put a model into any list or object that it names.
                self._suspects |= bound_by(statement) | (names_in(statement) - self._harmless)
                if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                    self._suspects.add("*")
                holds = True
            elif isinstance(statement, IMPORTS):
                self._harmless |= bound_by(statement)
        return holds

    def _is_suspect(self, statement: ast.stmt) -> bool:
        nodes = list(ast.walk(statement))
        modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [e.name for node in nodes if isinstance(node, ast.Import) for e in node.names]
        return (
            any(name.startswith(_HAS_RULES) or not is_library(name) for name in modules)
            or any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in nodes)
            or not self._suspects.isdisjoint({"*", *names_in(statement)})
        )
