"""Arrays and the sources of batches: what the interpreter and `modelling` ask about the data.

The other modules here model one library, or one part of it, each.
"""

from kerlint.frontends.source.library.data.describing import array_of
from kerlint.frontends.source.library.data.feeds import feeds_of
from kerlint.frontends.source.library.data.results import result_of
from kerlint.frontends.source.library.data.unknowns import arithmetic_on_unknown, method_of_unknown

__all__ = ["arithmetic_on_unknown", "array_of", "feeds_of", "method_of_unknown", "result_of"]
