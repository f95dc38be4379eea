"""Products of vectors and of tensors."""

from collections.abc import Sequence
from typing import Any

from ndium import _core
from ndium._arguments import axis_index, together
from ndium._core import Array
from ndium._creation import zeros
from ndium._manipulation import concat, flattened
from ndium._types import ArrayLike, Integers

__all__ = ["cross", "inner", "kron", "tensordot", "vdot"]


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Integers] = 2) -> Array:
    """The sum of products over the last `axes` axes of `a` and the first of `b`, or over two lists of axes."""
    x, y = together(a, b)
    count: Any = axes
    if getattr(axes, "ndim", isinstance(axes, Sequence)):
        own, theirs = count
        return _core.tensordot(x, y, own, theirs)
    if count < 0:
        raise ValueError(f"tensordot: the number of axes cannot be negative, but it is {axes}")
    return _core.tensordot(x, y, range(-count, 0), range(count))


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The dot product of the flattened arrays, with the first conjugated."""
    x, y = map(flattened, together(a, b))
    return x.conj() @ y


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sum of products over the last axis of each."""
    x, y = together(a, b)
    if x.ndim == 0 or y.ndim == 0:
        return x * y
    return x @ y.T if y.ndim <= 2 else _core.tensordot(x, y, -1, -1)


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """The Kronecker product: a block that is `b` times each element of `a`."""
    x, y = together(a, b)
    rank = max(x.ndim, y.ndim)
    outer, within = ((1,) * (rank - each.ndim) + each.shape for each in (x, y))
    blocks = x.reshape([n for extent in outer for n in (extent, 1)])
    product = blocks * y.reshape([n for extent in within for n in (1, extent)])
    return product.reshape([m * n for m, n in zip(outer, within, strict=True)]) if rank else product


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross products of the vectors along `axisa` and `axisb`, along `axisc`. `axis` stands for all three.

    A vector of two elements lies in the plane, and two such give only the third component.
    """
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = together(a, b)
    x = _core.move_axes(x, axis_index(axisa, x.ndim, "axisa"), -1)
    y = _core.move_axes(y, axis_index(axisb, y.ndim, "axisb"), -1)
    if not {x.shape[-1], y.shape[-1]} <= {2, 3}:
        raise ValueError(f"cross: the vectors must have 2 or 3 elements, not {x.shape[-1]} and {y.shape[-1]}")
    if x.shape[-1] == y.shape[-1] == 2:
        return x[..., 0] * y[..., 1] - x[..., 1] * y[..., 0]
    x, y = (
        v
        if v.shape[-1] == 3
        else concat([v, zeros((*v.shape[:-1], 1), dtype=v.dtype, device=v.device)], axis=-1)
        for v in (x, y)
    )
    product = _core.cross(x, y, -1)
    return _core.move_axes(product, -1, axis_index(axisc, product.ndim, "axisc"))
