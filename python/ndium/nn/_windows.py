"""Convolution and pooling.

Images are `(batch, channels, *extents)`, with any number of extents. A size, a stride or a dilation is one number
for all the extents, or one for each. So is padding, where each may be a pair for before and after. Padding may also be
"valid" for none, or "same" for as much as gives `extent / stride` results, rounded up.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from ndium import _core
from ndium._core import Array
from ndium._creation import beside
from ndium._types import Integers, Moves
from ndium.nn._normalisation import parameters

__all__ = ["avg_pool", "col2im", "conv", "im2col", "max_pool"]

Padding: TypeAlias = int | Sequence[int | Sequence[int]] | Literal["same", "valid"]


def _moves(stride: Integers | None, dilation: Integers, padding: Padding) -> Moves:
    if isinstance(padding, str):
        if padding not in ("same", "valid"):
            raise ValueError(f'padding is a width, "same" or "valid", not {padding!r}')
        widths: list[Sequence[int]] | None = None if padding == "same" else []
    else:
        each: Sequence[Any] = padding if isinstance(padding, list | tuple) else [padding]
        widths = [width if isinstance(width, Sequence) else (width, width) for width in each]
    return () if stride is None else stride, dilation, widths


def conv(
    x: Array,
    weight: Array,
    /,
    bias: Array | None = None,
    stride: Integers = 1,
    padding: Padding = 0,
    dilation: Integers = 1,
    groups: int = 1,
) -> Array:
    """Images of `(batch, channels, *extents)` convolved with filters of `(outputs, channels / groups, *size)`.

    It is PyTorch's `conv1d`, `conv2d` and `conv3d` in one, so the filters are not reversed. Padding may also be a
    pair for each extent, for before and after. Scratch memory does not grow with the images.

    >>> conv([[[1, 2, 3]]], [[[1, 10]]])
    Array([[[21, 32]]])
    """
    return _core.conv(x, beside(weight, x), parameters(x, bias)[0], groups, _moves(stride, dilation, padding))


def max_pool(
    x: Array,
    /,
    kernel_size: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    dilation: Integers = 1,
) -> Array:
    """The greatest element in each position of a window, or NaN if there is one. The stride defaults to the size."""
    return _core.max_pool(x, kernel_size, _moves(stride, dilation, padding))


def avg_pool(
    x: Array,
    /,
    kernel_size: Integers,
    stride: Integers | None = None,
    padding: Padding = 0,
    dilation: Integers = 1,
    *,
    count_include_pad: bool = True,
) -> Array:
    """The mean in each position of a window. The stride defaults to the size."""
    return _core.avg_pool(x, kernel_size, _moves(stride, dilation, padding), not count_include_pad)


def im2col(
    x: Array, /, kernel_size: Integers, stride: Integers = 1, padding: Padding = 0, dilation: Integers = 1
) -> Array:
    """Each window's elements as a column: `(batch, channels * size, positions)`, like PyTorch's `unfold`."""
    return _core.im2col(x, kernel_size, _moves(stride, dilation, padding))


def col2im(
    columns: Array,
    /,
    output_size: Integers,
    kernel_size: Integers,
    stride: Integers = 1,
    padding: Padding = 0,
    dilation: Integers = 1,
) -> Array:
    """The transpose of `im2col`: images of these extents, in which each element is the sum of its copies."""
    return _core.col2im(columns, output_size, kernel_size, _moves(stride, dilation, padding))
