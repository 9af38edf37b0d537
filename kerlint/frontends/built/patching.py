"""Replacing attributes of other libraries, for a while or for the rest of the process."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any


def around(original: Any, advice: Callable[..., Any]) -> Callable[..., Any]:
    """A function that calls `advice` with the original and its own arguments."""

    @wraps(original)
    def wrapper(*positional: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True  # from IPython
        return advice(original, *positional, **keywords)

    # Keras 2 has AutoGraph rewrite what it traces, and would rewrite kerlint with it.
    wrapper.autograph_info__ = None  # type: ignore[attr-defined]
    with suppress(ValueError):  # Keras reads signatures in a way that does not follow `wraps`
        wrapper.__signature__ = inspect.signature(original)  # type: ignore[attr-defined]
    return wrapper


def wrap(owner: object, name: str, advice: Callable[..., Any]) -> None:
    setattr(owner, name, around(getattr(owner, name), advice))


@contextmanager
def patched(owner: object, name: str, replacement: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        setattr(owner, name, original)
