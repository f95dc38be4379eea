"""Norms and condition numbers."""

from typing import Literal, TypeAlias

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._types import Integers

MatrixOrder: TypeAlias = float | Literal["fro", "nuc"]


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The `ord`-norm over some axes, or all. It neither overflows nor underflows on the way."""
    return _core.vector_norm(x, ord, axis, bool(keepdims))


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: MatrixOrder | None = "fro") -> Array:
    """A norm of each matrix: "fro", "nuc", or plus or minus 1, 2 or inf."""
    norms = _core.matrix_norm(x, "fro" if ord is None else ord)
    return norms[..., None, None] if keepdims else norms


def norm(
    x: Array,
    ord: MatrixOrder | None = None,
    axis: int | tuple[int, int] | None = None,
    keepdims: bool = False,
) -> Array:
    """NumPy's `norm`: that of vectors over one axis, or of matrices over two. By default, the length of all of `x`."""
    if ord is None:
        return _core.vector_norm(x, 2.0, axis, bool(keepdims))
    x = asarray(x)
    axes = tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"norm: order {ord!r} is not defined over {len(axes)} axes")
    norms = _core.matrix_norm(_core.move_axes(x, axes, (-2, -1)), ord)
    return _core.expand_dims(norms, axes) if keepdims else norms


def cond(x: Array, p: MatrixOrder | None = None) -> Array:
    """The norm of the matrix times that of its inverse, or infinity if it has none. The default is the 2-norm."""
    return _core.cond(x, 2 if p is None else p)
