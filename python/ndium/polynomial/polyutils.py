"""Helpers for coefficients and domains."""

from collections.abc import Iterable
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._types import ArrayLike

__all__ = ["as_series", "getdomain", "mapdomain", "mapparms", "trimcoef", "trimseq"]


def together(*values: Any) -> list[Array]:
    """Arrays on the device of the first that has one."""
    model = next((x for x in values if isinstance(x, Array)), None)
    return [beside(x, model) for x in values]


def inexact(*values: Any) -> list[Array]:
    """Arrays of one floating-point type, in which integers count as float64."""
    arrays = together(*values)
    dtype = _core.result_type([x.dtype if x.dtype.kind in "fc" else "float64" for x in arrays])
    return [asarray(x, dtype=dtype) for x in arrays]


def trimseq(seq: Any) -> Any:
    """`seq` without its trailing zeros, though never empty."""
    items = seq.tolist() if hasattr(seq, "tolist") else seq
    return seq[: next((i for i in range(len(items) - 1, 0, -1) if items[i] != 0), 0) + 1]


def as_series(alist: Iterable[ArrayLike], trim: bool = True) -> list[Array]:
    """Copies of the coefficients of several series, in one floating-point type, and with `trim` no trailing zeros."""
    series = inexact(*alist)
    for c in series:
        if c.ndim > 1 or not c.size:
            raise ValueError(f"the coefficients must be a vector that is not empty, not of shape {c.shape}")
    return [trimseq(c.flatten()) if trim else c.flatten() for c in series]


def trimcoef(c: ArrayLike, tol: float = 0) -> Array:
    """The series without those trailing coefficients that are at most `tol` in size."""
    if tol < 0:
        raise ValueError(f"tol cannot be negative, but it is {tol}")
    (terms,) = as_series([c])
    (kept,) = _core.nonzero(~(abs(terms) <= tol))
    return terms[: int(kept[-1]) + 1] if len(kept) else terms[:1] * 0


def getdomain(x: ArrayLike) -> Array:
    """The least and the greatest of `x`, or for complex numbers the corners of the rectangle around them."""
    (points,) = as_series([x], trim=False)
    if points.dtype.kind == "c":
        return getdomain(points.real) + 1j * getdomain(points.imag)
    return asarray([points.min().item(), points.max().item()], dtype=points.dtype, device=points.device)


def mapparms(old: Any, new: Any) -> tuple[Any, Any]:
    """The offset and the scale of the line that takes the interval `old` to `new`."""
    width = old[1] - old[0]
    return (old[1] * new[0] - old[0] * new[1]) / width, (new[1] - new[0]) / width


def mapdomain(x: Any, old: Any, new: Any) -> Any:
    """The points `x`, moved by the line that takes the interval `old` to `new`."""
    offset, scale = mapparms(old, new)
    return offset + scale * (asarray(x) if isinstance(x, list | tuple | range) else x)
