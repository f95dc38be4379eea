"""NumPy's convolution of vectors. `ndium.signal` has SciPy's, for any number of axes."""

from collections.abc import Callable

from ndium import _core, signal
from ndium._arguments import together
from ndium._core import Array
from ndium._dtypes import result_type
from ndium._types import ArrayLike

__all__ = ["convolve", "correlate"]


def _vectors(name: str, a: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
    a, v = together(a, v)
    if a.ndim > 1 or v.ndim > 1:
        raise ValueError(f"{name}: shapes {a.shape} and {v.shape} are not vectors; use `signal.{name}`")
    return a.reshape(-1), v.reshape(-1)


def _summed(function: Callable[..., Array], a: Array, v: Array, mode: signal.Mode) -> Array:
    if (kind := result_type(a, v).kind) == "b":
        return function(a.astype(int), v, mode) != 0
    # Transforms would give floats other errors than NumPy's, but give integers none.
    return function(a, v, mode, "auto" if kind in "iu" else "direct")


def convolve(a: ArrayLike, v: ArrayLike, mode: signal.Mode = "full") -> Array:
    """The convolution of two vectors. Floats are summed directly. With "same", it is as long as the longer."""
    a, v = sorted(_vectors("convolve", a, v), key=len, reverse=True)
    return _summed(signal.convolve, a, v, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: signal.Mode = "valid") -> Array:
    """The cross-correlation of two vectors. Floats are summed directly. With "same", it is as long as the longer."""
    a, v = _vectors("correlate", a, v)
    if len(a) < len(v):
        return _core.flip(_summed(signal.correlate, v, a, mode), 0).conj()
    return _summed(signal.correlate, a, v, mode)
