"""Softmax and the normalisations."""

from ndium import _core
from ndium._core import Array
from ndium._creation import beside

__all__ = ["batch_norm", "layer_norm", "log_softmax", "rms_norm", "softmax"]


def parameters(x: Array, *vectors: Array | None) -> list[Array | None]:
    """A list has neither a device nor a precision of its own."""
    dtype = x.dtype if isinstance(x, Array) and x.dtype.kind == "f" else None
    return [
        None if part is None else beside(part, x, dtype if isinstance(part, list | tuple) else None)
        for part in vectors
    ]


def softmax(x: Array, /, axis: int = -1) -> Array:
    """`exp(x)` as a share of its sum along `axis`. Large values do not overflow, and `-inf` masks an element.

    >>> softmax([900.0, 900.0, float("-inf")])
    Array([0.5, 0.5, 0. ])
    """
    return _core.softmax(x, axis, False)


def log_softmax(x: Array, /, axis: int = -1) -> Array:
    """The logarithm of `softmax`, which stays finite where that underflows."""
    return _core.softmax(x, axis, True)


def layer_norm(
    x: Array, /, weight: Array | None = None, bias: Array | None = None, eps: float = 1e-5
) -> Array:
    """`(x - mean) / sqrt(variance + eps) * weight + bias`, with the moments of each row along the last axis."""
    return _core.row_norm(x, True, parameters(x, weight, bias), eps)


def rms_norm(x: Array, /, weight: Array | None = None, eps: float = 1e-5) -> Array:
    """`x / sqrt(mean(x**2) + eps) * weight`, with the mean of each row along the last axis."""
    return _core.row_norm(x, False, parameters(x, weight, None), eps)


def batch_norm(
    x: Array,
    /,
    mean: Array | None = None,
    var: Array | None = None,
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
    *,
    axis: int = 1,
) -> Array:
    """The formula of `layer_norm` for each channel along `axis`. Without `mean` and `var`, it takes those of `x`."""
    if (mean is None) != (var is None):
        raise ValueError("batch_norm: give both the mean and the variance, or neither")
    return _core.batch_norm(x, axis, parameters(x, mean, var, weight, bias), eps)
