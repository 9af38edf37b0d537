"""Cross-validation and searches, which fit copies of an estimator that makes a Keras model."""

from collections.abc import Collection

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Value
from ...python.values.dicts import DictValue
from ...python.values.unknowns import UnknownValue
from ..registry import handler

_MODULE = "sklearn.model_selection"


class Wrapper(Value):
    """An estimator around a model."""

    def fit_copy(self, vm: Runtime, x: object, varied: Collection[str]) -> None:
        """The `varied` settings have other values than its own."""
        raise NotImplementedError


@handler(*(f"{_MODULE}.cross_{name}" for name in ("val_score", "val_predict", "validate")))
def _cross_validate(vm: Runtime, given: Arguments) -> object:
    if not isinstance(estimator := given.get(0, "estimator"), Wrapper):
        return vm.unknown_call("a cross-validation", given)
    estimator.fit_copy(vm, given.get(1, "X"), ())
    return UnknownValue(harmless=True)


class _Search(Value):
    def __init__(self, estimator: Wrapper, varied: list[str]) -> None:
        self._estimator, self._varied = estimator, varied

    def attribute(self, vm: Runtime, name: str) -> object:
        return Handler(self._fit) if name == "fit" else UnknownValue(harmless=True)

    def _fit(self, vm: Runtime, given: Arguments) -> object:
        vm.escape(tuple(given.keywords.values()))
        self._estimator.fit_copy(vm, given.get(0, "X"), self._varied)
        return self


@handler(f"{_MODULE}.GridSearchCV", f"{_MODULE}.RandomizedSearchCV")
def _search(vm: Runtime, given: Arguments) -> object:
    estimator = given.get(0, "estimator")
    grid = given.get(1, "param_grid", given.get(None, "param_distributions"))
    if isinstance(estimator, Wrapper) and isinstance(grid, DictValue) and grid.entries.closed:
        vm.escape(grid)
        return _Search(estimator, list(map(str, grid.entries.known)))
    return vm.unknown_call("a search among settings that are not known", given)
