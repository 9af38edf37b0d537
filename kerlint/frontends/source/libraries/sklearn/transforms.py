"""What each of scikit-learn's scalers, encoders and imputers makes of an array."""

import math
from collections.abc import Callable
from typing import TypeAlias

from kerlint.model.columns import Column
from kerlint.model.copying import replace
from kerlint.model.data import Array, Encoding, Range, Scaling
from kerlint.model.origin import Assumption
from kerlint.model.records import dataclass
from kerlint.model.shape import Dim, Shape
from kerlint.model.unknown import UNKNOWN, Maybe

from ...python.runtime import Runtime
from ...python.values.base import Arguments
from ..arrays import algebra, columns, indexing
from ..arrays.arguments import dtype_of, size_of
from ..arrays.describing import items_of
from ..arrays.samples import class_ids
from ..pandas.dummies import marks

_FEW_ROWS = 10
_AROUND_ZERO = Range(-math.inf, math.inf, False, seen=(-1e-3, 1e-3))


@dataclass(frozen=True)
class Job:
    vm: Runtime
    name: str
    settings: Arguments
    fitted: Array
    given: Array
    same: bool  # it transforms the very data that it was fitted to

    @property
    def table(self) -> Shape:
        shape = self.given.shape
        return shape if isinstance(shape, tuple) and len(shape) == 2 else (self.given.rows, UNKNOWN)

    @property
    def pairs(self) -> list[tuple[Column, Column]]:
        """Each column as it was fitted and as it is given, where all are known."""
        ours, theirs = self.fitted.columns, self.given.columns
        known = self.fitted.aligned and self.given.aligned and len(ours) == len(theirs)
        return list(zip(ours, theirs, strict=True)) if known else []

    @property
    def classes(self) -> Maybe[int]:
        return self.ids.classes

    @property
    def ids(self) -> Array:
        return class_ids(self.fitted, self.given, self.vm.span)


Transform: TypeAlias = Callable[[Job], Array]


def _scaled(job: Job, values: Maybe[Range] = UNKNOWN) -> Array:
    given, span = job.given, job.vm.span
    constant = any(_may_be_constant(each, given.rows) for each in given.columns)
    if constant or indexing.is_blank(given) or given.rows == 1:
        values = algebra.bound(values)
    marked = given.encoding in ("ids", "pixels")
    result = Array(
        job.table,
        given.dtype if given.dtype in ("float32", UNKNOWN) else "float64",
        values if job.same else UNKNOWN,
        given.encoding if given.encoding in ("continuous", "pixels") else UNKNOWN,
        given.classes if given.encoding == "ids" else UNKNOWN,
        span,
        (*given.scalings, Scaling(job.name, span)) if marked else (),
        mixed=given.mixed,
        order=given.order,
    )
    if len(given.columns) == 1 and given.aligned:  # its range is the array's
        alone = replace(columns.of_array(result), origin=given.columns[0].origin)
        return replace(result, columns=(_as_scaled(given.columns[0], alone),))
    bare = Column(dtype=result.dtype, values=algebra.bound(result.values))
    return replace(result, columns=tuple(_as_scaled(each, bare) for each in given.columns))


def _may_be_constant(column: Column, rows: Dim) -> bool:
    """Data of which nothing is known is taken to vary, unless it has only a few rows."""
    if not isinstance(column.values, Range):
        return column.file is not None or rows in range(_FEW_ROWS)
    return column.values.attained[0] >= column.values.attained[1]


def _as_scaled(column: Column, like: Column) -> Column:
    """NaN passes through a scaler."""
    gaps = column.non_finite if column.non_finite and column.non_finite.kind == "NaN" else None
    return replace(like, name=column.name, file=column.file, origin=column.origin, non_finite=gaps)


def _min_max(job: Job) -> Array:
    ends = items_of(job.vm, job.settings.get(0, "feature_range", (0, 1)))
    if ends is None or len(ends) != 2:
        return _scaled(job)
    result = _scaled(job, Range(min(ends), max(ends)))
    if ends == (0, 1) and algebra.exact_ends(job.fitted) == (0, 1):
        return algebra.cast(job.given, result.dtype)
    return result


def _standard(job: Job) -> Array:
    return _scaled(
        job, _AROUND_ZERO if job.settings.get(None, "with_mean", True) is True else UNKNOWN
    )


def _within_one(job: Job) -> Array:
    result = _scaled(job, Range(-1, 1, reached=False))
    return algebra.plain(result) if job.name == "Normalizer" else result  # which mixes the columns


def _one_hot(job: Job) -> Array:
    plain = (
        not {"drop", "categories", "max_categories", "min_frequency"} & job.settings.keywords.keys()
    )
    dtype = dtype_of(job.settings.get(None, "dtype"), "float64")
    if job.table[1] == 1 and plain and job.settings.complete and not job.settings.positional:
        return algebra.one_hot(job.ids, job.classes, dtype, job.vm.span)
    drop = job.settings.get(None, "drop")
    known = job.settings.keywords.keys() <= {
        "drop",
        "dtype",
        "sparse",
        "sparse_output",
        "handle_unknown",
    }
    result = Array((job.table[0], UNKNOWN), span=job.vm.span, mixed=job.given.mixed)
    if not known or job.settings.positional or drop not in (None, "first", "if_binary"):
        return result
    kept: list[Column] = []
    for model, column in job.pairs:
        sized = replace(column, classes=model.classes, dtype=UNKNOWN)
        found = None if model.non_finite else marks(sized, model.levels, dtype)
        if found is None:
            return result
        kept += found[drop == "first" or (drop == "if_binary" and len(found) == 2) :]
    return (
        algebra.restated(replace(result, shape=(job.table[0], len(kept)), dtype=dtype), kept)
        if kept
        else result
    )


def _ordinal(job: Job) -> Array:
    result = Array(job.table, span=job.vm.span, mixed=job.given.mixed)
    if job.settings.values or not job.pairs:
        return result
    kept = [columns.numbered(column, model.levels, math.nan) for model, column in job.pairs]
    kept = [replace(each, dtype="float64") for each in kept]
    return algebra.restated(replace(result, dtype="float64"), kept)


def _imputed(job: Job) -> Array:
    """A column that has no value at all is dropped, so the width is known only with the columns."""
    if not job.pairs or job.settings.get(None, "add_indicator", False) is not False:
        return Array((job.table[0], UNKNOWN), span=job.vm.span, mixed=job.given.mixed)
    kept = [columns.changed(column) for _, column in job.pairs]
    return algebra.restated(Array(job.table, span=job.vm.span, mixed=job.given.mixed), kept)


def _binarized(job: Job) -> Array:
    classes = job.classes
    if job.settings.values or not isinstance(classes, int):
        return Array((job.given.rows, UNKNOWN), span=job.vm.span)
    if classes <= 2:
        return algebra.reshaped(job.ids, (job.given.rows, 1))
    return algebra.one_hot(job.ids, classes, "int64", job.vm.span)


def _multi_label(job: Job) -> Array:
    encoding: Maybe[Encoding] = "one-hot"
    if job.table[1] != 1:
        several = job.vm.assume(Assumption("usual", "some samples have several labels"))
        encoding = "multi-label" if several else UNKNOWN
    return Array((job.given.rows, UNKNOWN), "int64", algebra.UNIT, encoding, span=job.vm.span)


def _projected(job: Job) -> Array:
    shape = (job.given.rows, size_of(job.settings.get(0, "n_components")))
    return Array(shape, encoding="continuous", span=job.vm.span, mixed=job.given.mixed)


TRANSFORMS: dict[str, Transform] = {
    "preprocessing.MinMaxScaler": _min_max,
    "preprocessing.StandardScaler": _standard,
    "preprocessing.MaxAbsScaler": _within_one,
    "preprocessing.Normalizer": _within_one,
    "preprocessing.RobustScaler": _scaled,
    "preprocessing.QuantileTransformer": _scaled,
    "preprocessing.PowerTransformer": _scaled,
    "preprocessing.LabelEncoder": lambda job: job.ids,
    "preprocessing.OneHotEncoder": _one_hot,
    "preprocessing.LabelBinarizer": _binarized,
    "preprocessing.MultiLabelBinarizer": _multi_label,
    "preprocessing.OrdinalEncoder": _ordinal,
    "impute.SimpleImputer": _imputed,
    "impute.KNNImputer": _imputed,
    "decomposition.PCA": _projected,
    "decomposition.TruncatedSVD": _projected,
}
