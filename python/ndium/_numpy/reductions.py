"""NumPy's reductions, scans and statistics."""

from collections.abc import Callable
from typing import Any

from ndium import _core, _statistics
from ndium._core import Array
from ndium._creation import asarray
from ndium._numpy.table import (
    converted,
    element_type,
    flat_without,
    implements,
    stored,
    unsupported,
    widened,
)


def _without_nan(name: str, x: Array) -> tuple[str, Array]:
    """A sum or product that may skip NaN, as one that does not. A cast to integers would hide the NaNs."""
    if name.startswith("nan") and x.dtype.kind in "fc":
        x = _core.composite("replace_nan", x, name == "nanprod")
    return name.removeprefix("nan"), x


def reduced(
    name: str, x: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, casting: str, correction: float = 0
) -> Any:
    """The reduction `name` with NumPy's arguments. `dtype` is that of the result, and mostly of the elements too."""
    dtype = elements = element_type(dtype)
    if name.endswith(("sum", "prod")):
        if (elements := dtype or widened(x, out)) is not None:
            name, x = _without_nan(name, asarray(x))
    elif name.endswith(("mean", "var", "std")) and (dtype is not None or out is not None):
        x = asarray(x)
        if x.dtype.kind == "c" and not name.endswith("mean"):
            elements = None
        elif dtype is None:
            elements = widened(x, out) if x.dtype.kind in "fc" else None
        elif dtype.kind not in "fc" and name != "mean":
            raise unsupported(f"numpy.{name} with dtype={dtype}")
    result = _core.reduce(name, x, axis, keepdims, elements, correction)
    if out is None and elements is dtype:
        return result
    return stored(converted(result, dtype), out, casting)


def _plain(name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        return reduced(name, a, axis, None, out, keepdims, "same_kind")

    return reduce


def _with_dtype(name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        return reduced(name, a, axis, dtype, out, keepdims, "unsafe")

    return reduce


def _with_correction(name: str) -> Callable[..., Any]:
    def reduce(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: Any = False,
        *,
        correction: float | None = None,
    ) -> Any:
        if correction is not None and ddof:
            raise ValueError("give `ddof` or `correction`, but not both")
        return reduced(name, a, axis, dtype, out, keepdims, "same_kind", correction or ddof)

    return reduce


def _scan(name: str) -> Callable[..., Any]:
    def scan(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
        x, axis = flat_without(axis, a)
        dtype = element_type(dtype) or widened(x, out)
        return stored(_core.cumulative(*_without_nan(name, x), axis, dtype, False), out, "unsafe")

    return scan


for _name in ("any", "all", "count_nonzero"):
    implements(_name)(_plain(_name))
implements("amin")(_plain("min"))
implements("amax")(_plain("max"))
for _signature, _names in (
    (_plain, ("min", "max", "argmin", "argmax")),
    (_with_dtype, ("sum", "prod", "mean")),
    (_with_correction, ("var", "std")),
):
    for _name in (*_names, *(f"nan{name}" for name in _names)):
        implements(_name)(_signature(_name))
for _name in ("sum", "prod"):
    implements(f"cum{_name}")(_scan(_name))
    implements(f"nancum{_name}")(_scan(f"nan{_name}"))
    implements(f"cumulative_{_name}")(getattr(_statistics, f"cumulative_{_name}"))


@implements("ptp")
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    x, keepdims = converted(a, widened(a, out)), bool(keepdims)
    return stored(
        _statistics.max(x, axis=axis, keepdims=keepdims) - _statistics.min(x, axis=axis, keepdims=keepdims),
        out,
    )
