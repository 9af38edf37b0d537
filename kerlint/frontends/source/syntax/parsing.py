"""Parsing Python, and naming the cause when that fails."""

import ast
import re
import sys
import warnings

_STARTS_INDENTED = re.compile(r"(?:[ \t\f]*+(?:#[^\n]*+)?\n)*+[ \t]+[^\s#]")

_PYTHON_2_MESSAGES = ("Missing parentheses in call", "parameters cannot be parenthesized")
_PYTHON_2_LINE = (
    r"""(?:^|[:;])\s*(?:print|exec)\s+[\w"'\[]|^\s*except\s[^:]*,\s*[a-z_]\w*\s*:"""
    r"""|^\s*raise\s+[\w.]+\s*,|\w\s*<>\s*\w|\bur["']|\b\d+L\b|[=(+]\s*`[^`]+`|[ (=]0[0-7]{3}\b"""
)
_NEWER_SYNTAX = (
    ((3, 12), r"^\s*type\s+\w+\s*[\[=]", "a `type` statement"),
    ((3, 12), r"^\s*(?:async\s+)?(?:def|class)\s+\w+\s*\[", "a list of type parameters"),
    ((3, 12), r"""\b[fF][rR]?(["'])(?:(?!\1).)*\{[^{}]*(?:\1|\\)[^{}]*\}""", "this f-string"),
    ((3, 13), r"^\s*(?:async\s+)?(?:def|class|type)\s+\w+\s*\[[^\]]*=", "a type's default"),
    ((3, 14), r"""(?<![\w"'\\%])t["']""", "a template string"),
    ((3, 14), r"^\s*except\*?\s[^:(]*,", "`except` with several types and no brackets"),
    ((3, 15), r"^\s*lazy\s+(?:import|from)\s", "a lazy import"),
)
_LONGEST_LINE_SEARCHED = 500


def parse(code: str) -> ast.Module:
    """As `ast.parse`, but code may start indented, as it does when pasted.

    Raises `SyntaxError` only, with a message that names the cause.
    """
    if (zero := code.find("\0")) >= 0:
        line = code.count("\n", 0, zero) + 1
        raise _error("the file holds null bytes, so it is damaged or is not text", line, 1)
    indented = bool(_STARTS_INDENTED.match(code))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"if 1:\n{code}" if indented else code)
    except SyntaxError as error:
        line = max((error.lineno or 1) - indented, 1)
        message = _shifted(error.msg) if indented else error.msg
        raise _error(_cause(message, code, line), line, max(error.offset or 1, 1)) from None
    except (RecursionError, MemoryError):
        raise _error("an expression is too long or nested too deeply to parse", 1, 1) from None
    except ValueError as error:
        raise _error(f"the text cannot be parsed: {error}", 1, 1) from None
    if indented and isinstance(wrapper := tree.body[0], ast.If):
        tree.body[:1] = wrapper.body
        ast.increment_lineno(tree, -1)
    return tree


def parses(code: str) -> bool:
    try:
        parse(code)
    except SyntaxError:
        return False
    return True


def _error(message: str, line: int, column: int) -> SyntaxError:
    return SyntaxError(message, (None, line, column, None))


def _shifted(message: str) -> str:
    return re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) - 1), message)


def _cause(message: str, code: str, line: int) -> str:
    text = "".join(code.split("\n", line)[line - 1 : line])[:_LONGEST_LINE_SEARCHED]
    if text.startswith(("<<<<<<< ", "=======", ">>>>>>> ")):
        return "a merge conflict is not resolved"
    if any(sign in message for sign in _PYTHON_2_MESSAGES) or re.search(_PYTHON_2_LINE, text):
        return f"this is Python 2 ({message.partition('. Did')[0]}); port it to Python 3"
    running = sys.version_info[:2]
    for version, pattern, what in reversed(_NEWER_SYNTAX):
        if running < version and re.search(pattern, text):
            needed = "Python {}.{}".format(*version)
            return (
                f"{what} is syntax of {needed}, newer than the Python {running[0]}.{running[1]} "
                f"that runs kerlint; install kerlint on {needed} or later"
            )
    if message.startswith("too many"):
        return f"the code is nested too deeply to parse: {message}"
    return f"syntax error: {message}"
