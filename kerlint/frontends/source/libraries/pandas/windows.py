"""Values that are worked out from neighbouring rows. Rows that have too few of those get NaN."""

from __future__ import annotations

from kerlint.model.columns import NonFinite
from kerlint.model.copying import replace
from kerlint.model.records import dataclass

from ...python.runtime import Runtime
from ...python.values.base import Arguments, Handler, Value
from ...python.values.unknowns import UnknownValue
from . import frames
from .contents import changed
from .methods import method, methods
from .tables import Table


def _with_gaps(vm: Runtime, table: Table, count: int, name: str) -> Table:
    gaps = NonFinite(count, at_least=True, cause=f"{name} leaves them", span=vm.span)
    result = table.like(vm, frames.with_other_values(table.array))
    return changed(vm, result, lambda each: replace(each, non_finite=gaps)) if count else result


@methods({name: name for name in ("shift", "diff", "pct_change")})
def _lagged(name: str, vm: Runtime, table: Table, given: Arguments) -> object:
    periods = given.get(1, "periods", 1)
    plain = given.complete and given.keywords.keys() <= {"periods"} and not given.positional[2:]
    if not plain or type(periods) is not int:
        return UnknownValue(harmless=True)
    return _with_gaps(vm, table, abs(periods), name)


@method("rolling")
def _rolling(vm: Runtime, table: Table, window: object) -> object:
    if not table.is_series or type(window) is not int or window < 1:
        return UnknownValue(harmless=True)
    return _Rolling(table, window)


@dataclass(eq=False)
class _Rolling(Value):
    series: Table
    size: int

    def attribute(self, vm: Runtime, name: str) -> object:
        if name not in ("mean", "sum", "std", "var", "min", "max", "median"):
            return UnknownValue(harmless=True)
        return Handler(lambda vm, given: _with_gaps(vm, self.series, self.size - 1, "rolling"))
