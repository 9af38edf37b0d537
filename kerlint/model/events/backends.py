"""How a program picks its backend."""

from kerlint.model.facts import Event
from kerlint.model.records import dataclass
from kerlint.model.span import Span


@dataclass(eq=False)
class BackendSetLate(Event):
    """`KERAS_BACKEND` is given another value after Keras has read it."""

    wanted: str
    chosen: str | None  # before the import; None if the program had left it unset
    span: Span
    imported: str  # "keras", "tensorflow"
    import_span: Span
