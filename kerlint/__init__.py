"""A linter for Keras models."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Finding",
    "KerlintError",
    "LintCallback",
    "Summary",
    "check_model",
    "check_paths",
    "check_source",
    "summarize",
]

# Each is imported when it is first used, so that the command starts quickly.
_HOMES = {
    "Finding": "model.finding",
    "KerlintError": "model.errors",
    "LintCallback": "live",
    "Summary": "memory.summary",
    "check_model": "live",
    "check_paths": "api",
    "check_source": "api",
    "load_ipython_extension": "ipython",
    "summarize": "live",
    "unload_ipython_extension": "ipython",
}

if TYPE_CHECKING:
    from kerlint.api import check_paths, check_source
    from kerlint.live import LintCallback, check_model, summarize
    from kerlint.memory.summary import Summary
    from kerlint.model.errors import KerlintError
    from kerlint.model.finding import Finding
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
