"""Makes each part of a program unknown in turn, and checks that kerlint then says no more."""

import ast
import builtins
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from kerlint.catalogue import load_catalogue
from kerlint.model.data import Range
from kerlint.model.target import Target
from kerlint.model.unknown import Unknown
from kerlint.rules import run_rules
from kerlint.rules.context import Machine
from tests.support import facts_of

# The interpreter has three kinds of unknown: any value, a name from another package, and a number.
PRELUDE = "import elsewhere\n"
ANY_VALUE = "elsewhere.value()"
FOREIGN_NAME = "elsewhere.NAME_{}"
WHOLE_NUMBER = "len(elsewhere.value())"
SECOND_BLANKINGS = 3
SEED = "blank"

ANY_SIZE = object()  # in a known result: nothing is asked of this axis


@dataclass(frozen=True)
class Probe:
    """Code that uses the variable `result`, and a way to read from the facts what it is."""

    code: str
    read: Callable


@dataclass(frozen=True)
class Program:
    text: str
    probe: Probe
    keras: int = 3
    writes: bool = False  # to arrays, in place: with a variable blanked, it would write elsewhere
    more: tuple[str, ...] = ()  # further blankings of it


def without_unused(given, statements):
    """The statements, after only those lines of `given` that they need."""
    kept, needed = [], _names(ast.parse(statements), ast.Load)
    for statement in reversed(ast.parse(given).body):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            bound = {(alias.asname or alias.name) for alias in statement.names}
        else:
            bound = _names(statement, ast.Store)
        if bound & needed:
            kept.insert(0, ast.unparse(statement))
            needed |= _names(statement, ast.Load)
    return "\n".join([*kept, statements])


def _names(tree, context):
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is context}


def blankings(program, chance, keep_variables=False):
    """Programs that differ from this one by a single thing that is not known.

    In the last statement, each value is replaced by each kind of unknown. The statements before
    it are shared by many programs, so there `chance` picks one kind.
    """
    tree, lines = ast.parse(program), program.split("\n")
    variables = _names(tree, ast.Store) | {n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)}
    kept = variables if keep_variables else set()
    foreign = FOREIGN_NAME.format(program.count("elsewhere"))  # not one that is in use

    def replaced(node, text):
        before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
        after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
        return "\n".join(before) + text + "\n".join(after)

    def blanks(parent):
        if isinstance(parent, ast.Call) and _is_blank(parent.func):
            return  # it stands for a blank itself
        hides = isinstance(parent, ast.Call) and "elsewhere" not in _names(parent, ast.Load)
        if hides and not _names(parent, ast.Load) & kept:
            yield parent, list(map(ast.unparse, _with_hidden(parent)))
        for node in _inputs(parent, variables):
            whole = [WHOLE_NUMBER] if type(getattr(node, "value", None)) is int else []
            if not _names(node, ast.Load) & kept and not _is_blank(node):
                yield node, [ANY_VALUE, foreign, *whole]

    for parent in ast.walk(tree):
        for node, texts in blanks(parent):
            if node.lineno < tree.body[-1].lineno and texts:
                texts = [chance.choice(texts)]
            yield from (replaced(node, text) for text in texts)


def _is_blank(node):
    return _names(node, ast.Load) - {"len"} == {"elsewhere"}


def _inputs(parent, variables):
    """Its children that are values: not targets, modules or the functions that are called."""
    if isinstance(parent, ast.JoinedStr | ast.Expr | ast.ClassDef):
        return
    for field, child in ast.iter_fields(parent):
        for node in child if isinstance(child, list) else [child]:
            if not isinstance(node, ast.expr) or isinstance(node, ast.Starred) or field == "func":
                continue
            root = node
            while isinstance(root, ast.Attribute):
                root = root.value
            of_library = isinstance(root, ast.Name) and root.id not in variables
            owner = field == "value" and isinstance(parent, ast.Attribute | ast.Subscript)
            if not (of_library and owner) and type(getattr(node, "ctx", None)) is not ast.Store:
                yield node


def _with_hidden(call):
    """The call with arguments that come from `*` or `**`, and so may be any or none."""
    if getattr(call.func, "id", "") in vars(builtins):
        return
    unknown = ast.parse(ANY_VALUE, mode="eval").body
    for hidden in (None, *call.keywords):
        seen = [keyword for keyword in call.keywords if keyword is not hidden]
        yield ast.Call(call.func, call.args, [*seen, ast.keyword(None, unknown)])
    if call.args:
        yield ast.Call(call.func, [*call.args[:-1], ast.Starred(unknown)], call.keywords)


def says_no_more(blanked, known):
    """Whether each part of a result is as it was, or is unknown."""
    if isinstance(blanked, Unknown) or known is ANY_SIZE:
        return True
    if isinstance(blanked, Range) and isinstance(known, Range):
        (least, most), (known_least, known_most) = blanked.attained, known.attained
        wider = blanked.low <= known.low and known.high <= blanked.high
        return wider and least >= known_least and most <= known_most
    if isinstance(blanked, dict):
        parts = known if isinstance(known, dict) else {}
        return all(says_no_more(part, parts.get(key, Unknown())) for key, part in blanked.items())
    if isinstance(blanked, tuple):
        if not isinstance(known, tuple) or len(blanked) != len(known):
            return False
        return all(map(says_no_more, blanked, known))
    return blanked == known


@dataclass(frozen=True)
class Outcome:
    text: str
    result: object
    refusals: Counter
    findings: Counter

    def follows_from(self, known):
        if self.refusals - known.refusals or self.findings - known.findings:
            return False
        # A call that fails has no result to compare with.
        return bool(known.refusals) or says_no_more(self.result, known.result)


def outcome(program, text):
    facts = facts_of(f"{PRELUDE}{text}\n{program.probe.code}", program.keras)
    rules = [rule for rule in load_catalogue().values() if rule.level != "advice"]
    findings = run_rules(facts, rules, Target(program.keras), Machine())
    refusals = Counter(fault.kind for fault in facts.faults)
    return Outcome(text, program.probe.read(facts), refusals, Counter(f.code for f in findings))


def comparisons(program):
    """Pairs of outcomes, of which the second was found with one more thing unknown.

    Each input is blanked in turn; then one of those programs, by a seeded choice, some more.
    """
    known, chance = outcome(program, program.text), random.Random(SEED + program.text)
    texts = [*dict.fromkeys(blankings(program.text, chance, program.writes)), *program.more]
    blanked = [outcome(program, text) for text in texts]
    yield from ((known, each) for each in blanked)
    first = chance.choice(blanked)
    texts = list(blankings(first.text, chance, program.writes))
    for text in chance.sample(texts, min(len(texts), SECOND_BLANKINGS)):
        yield first, outcome(program, text)
