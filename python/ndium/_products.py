"""Products of vectors and matrices."""

from collections.abc import Callable, Sequence
from typing import Any

from ndium import _core
from ndium._arguments import expect_cast, integers, together
from ndium._core import Array
from ndium._creation import asarray
from ndium._elementwise import multiply
from ndium._quick import quick
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = [
    "dot",
    "matmul",
    "matvec",
    "outer",
    "vecdot",
    "vecmat",
]


def _product(
    product: Callable[[Array, Array], Array],
    x1: ArrayLike,
    x2: ArrayLike,
    out: Any,
    axes: Sequence[Integers] | None,
    casting: str,
    order: str | None,
    dtype: DTypeLike | None,
) -> Array:
    """`axes` says where each operand and the result have the axes that `product` has last."""
    operands = together(x1, x2)
    if dtype is not None or casting != "same_kind":
        common = _core.result_type(operands) if dtype is None else dtype
        for x in operands:
            expect_cast(x.dtype, common, casting)
        operands = [asarray(x, common) for x in operands]
    if axes is None:
        result = product(*operands)
    else:
        *given, made = map(integers, [*axes, ()][:3])
        result = product(
            *(_core.move_axes(x, own, range(-len(own), 0)) for x, own in zip(operands, given, strict=True))
        )
        result = _core.move_axes(result, range(-len(made), 0), made) if made else result
    if out is None:
        return result if order in ("K", None) or not result.ndim else asarray(result, order=order)
    return _core.deliver(result, out, casting)


def _refuse(name: str, axis: int | None, keepdims: bool, signature: None) -> None:
    if axis is not None or keepdims or signature is not None:
        raise TypeError(f"{name}: there is no `axis`, `keepdims` or `signature`; give `axes` or `dtype`")


@quick
def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Any = None,
    *,
    axes: Sequence[Integers] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
    casting: str = "same_kind",
    order: str | None = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: None = None,
) -> Array:
    """`x1 @ x2`: the product of the matrices in the last two axes. The other axes broadcast.

    A vector is a row on the left and a column on the right, and the result then lacks that axis.
    """
    _refuse("matmul", axis, keepdims, signature)
    return _product(_core.matmul, x1, x2, out, axes, casting, order, dtype)


def _stacked(name: str, matrices: Array, vectors: Array) -> Array:
    if matrices.ndim < 2 or vectors.ndim < 1:
        raise ValueError(
            f"{name}: shapes {matrices.shape} and {vectors.shape} are not of matrices and vectors"
        )
    return (
        _core.matmul(matrices, vectors)
        if vectors.ndim == 1
        else _core.matmul(matrices, vectors[..., None])[..., 0]
    )


def matvec(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Any = None,
    *,
    axes: Sequence[Integers] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
    casting: str = "same_kind",
    order: str | None = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: None = None,
) -> Array:
    """The products of the matrices in the last two axes of `x1` with the vectors in the last of `x2`."""
    _refuse("matvec", axis, keepdims, signature)
    return _product(lambda a, x: _stacked("matvec", a, x), x1, x2, out, axes, casting, order, dtype)


def vecmat(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Any = None,
    *,
    axes: Sequence[Integers] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
    casting: str = "same_kind",
    order: str | None = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: None = None,
) -> Array:
    """The products of the conjugated vectors in the last axis of `x1` with the matrices in the last two of `x2`."""
    _refuse("vecmat", axis, keepdims, signature)
    return _product(lambda x, a: _stacked("vecmat", a.mT, x.conj()), x1, x2, out, axes, casting, order, dtype)


def vecdot(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Any = None,
    *,
    axes: Sequence[Integers] | None = None,
    axis: int | None = -1,
    keepdims: bool = False,
    casting: str = "same_kind",
    order: str | None = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: None = None,
) -> Array:
    """The dot products of the vectors along `axis`, with those of `x1` conjugated. The other axes broadcast."""
    _refuse("vecdot", None, False, signature)
    along = -1 if axis is None else axis

    def product(a: Array, b: Array) -> Array:
        result = _core.vecdot(a, b, along)
        return _core.expand_dims(result, along) if keepdims else result

    return _product(product, x1, x2, out, axes, casting, order, dtype)


@quick
def dot(a: ArrayLike, b: ArrayLike, out: Any = None) -> Array:
    """The sum of products over the last axis of `a` and the last but one of `b`, or its only one.

    That is `a @ b` for vectors and matrices, and `a * b` if either is a number.
    """
    x, y = together(a, b)
    result = (
        x * y
        if x.ndim == 0 or y.ndim == 0
        else _core.matmul(x, y)
        if y.ndim <= 2
        else _core.tensordot(x, y, -1, -2)
    )
    if out is not None and (given := asarray(out).dtype) != result.dtype:
        raise ValueError(f"dot: `out` must be of {result.dtype}, not {given}")
    return _core.deliver(result, out)


@quick
def outer(a: ArrayLike, b: ArrayLike, out: Any = None) -> Array:
    """The matrix of the product of each element of `a` with each of `b`. Both are flattened."""
    x, y = together(a, b)
    return multiply(x.reshape(x.size, 1), y.reshape(y.size), out)
