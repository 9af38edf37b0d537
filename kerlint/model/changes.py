"""What a rule wants changed, in terms that need no syntax. `kerlint.fixing` makes edits of them.

A template is Python in which these fields are filled in:

| `{it}`             | the expression that is changed, which stays as it is written |
| `{0}`, `{1}`       | a copy of each of `parts`                                    |
| `{owner}`          | the object whose method the first of `parts` calls           |
| `{keras.ops.mean}` | that name, spelt as the file can reach it, or with an import |
| `{layer}`          | a new variable of about that name                            |
"""

from kerlint.model.finding import Finding
from kerlint.model.records import dataclass
from kerlint.model.span import Span


@dataclass(frozen=True)
class Change:
    at: Span


@dataclass(frozen=True)
class NameArgument(Change):
    old: str | None  # None for one that is given by position
    new: str


@dataclass(frozen=True)
class DropArgument(Change):
    keyword: str | None


@dataclass(frozen=True)
class AddArgument(Change):
    """To the call at this place."""

    keyword: str
    template: str


@dataclass(frozen=True)
class Rewrite(Change):
    """An expression, or the value of an argument."""

    template: str
    parts: tuple[Span, ...] = ()
    by_value: bool = False  # right only for the value seen, so unsafe if a caller can pass another


@dataclass(frozen=True)
class Substitute(Change):
    """The one string or name in an expression that is `old`, or in the variable that it reads."""

    old: str
    new: str
    shared: bool = False  # wherever the variable gets the word, though it may have other readers
    within: bool = False  # `old` is only a part of the string


@dataclass(frozen=True)
class Respell(Change):
    """Each `old` in a name. If that is one string, so too wherever else the file has it."""

    old: str
    new: str


@dataclass(frozen=True)
class RenameAttribute(Change):
    """Or the method, if the place is a call."""

    old: str
    new: str
    others_have_it: bool = False  # so the line may also serve objects that are not Keras's


@dataclass(frozen=True)
class ReplaceName(Change):
    """A library's dotted name, or the callee if the place is a call."""

    new: str


@dataclass(frozen=True)
class MoveImports(Change):
    """Each keeps the name that it binds, so that no use of it has to change."""

    homes: tuple[tuple[str, str], ...]  # each name or module that is imported, and its new path
    drop_if_unused: tuple[str, ...] = ()


@dataclass(frozen=True)
class RewriteStatement(Change):
    """The one that is no more than this call. An empty template removes it."""

    template: str
    parts: tuple[Span, ...] = ()


@dataclass(frozen=True)
class InsertStatement(Change):
    """Before the one that holds this place."""

    template: str


@dataclass(frozen=True)
class InsertLayer(Change):
    """Before this one, where it is put into a Sequential."""

    template: str
    parts: tuple[Span, ...] = ()


@dataclass(frozen=True)
class PassResult(Change):
    """Give the result of this call to a later one, in place of the argument that it has."""

    taker: Span


@dataclass(frozen=True)
class RenameFile(Change):
    """The file that this argument names, here and wherever the project reads it."""

    paths: tuple[str, ...]  # its values; "*" stands for what is not known
    old_ending: str
    new_ending: str
    loads: tuple[Span, ...]  # the arguments of the calls that are known to read it


@dataclass(frozen=True)
class Remedy:
    """Changes that are made together or not at all. Safe ones keep what the program computes."""

    message: str
    changes: tuple[Change, ...]
    safe: bool

    @property
    def renames_a_file(self) -> bool:
        return isinstance(self.changes[0], RenameFile)

    @property
    def places(self) -> list[Span]:
        others = [span for change in self.changes for span in _other_places(change)]
        return [*(change.at for change in self.changes), *others]


@dataclass(frozen=True)
class Occurrence:
    """A finding at one place. Those of one spelling in a file are reported as one."""

    finding: Finding
    remedy: Remedy | None = None  # until it has become the finding's `fix`


def safe(message: str, *changes: Change) -> Remedy:
    return Remedy(message, changes, safe=True)


def unsafe(message: str, *changes: Change) -> Remedy:
    return Remedy(message, changes, safe=False)


def literal(value: object) -> str:
    """The template that stands for a constant."""
    text = repr(value).replace("{", "{{").replace("}", "}}")
    return text if '"' in text else text.replace("'", '"')


def _other_places(change: Change) -> tuple[Span, ...]:
    if isinstance(change, RenameFile):
        return change.loads
    return (change.taker,) if isinstance(change, PassResult) else ()
