"""KL002: a comment that silences nothing.

It is a fact about the other rules' findings, across all files, so `kerlint.runner.suppression`
reports it.
"""

from collections.abc import Iterable

from kerlint.rules.context import Context, Hit


def check(context: Context) -> Iterable[Hit]:
    return ()
