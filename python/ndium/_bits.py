"""The bits and the digits of integers."""

import operator
import string

from ndium import _core
from ndium._arguments import flat_without
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._types import ArrayLike

__all__ = ["base_repr", "binary_repr", "packbits", "unpackbits"]


def _place_values(name: str, bitorder: str, x: Array) -> Array:
    if bitorder not in ("big", "little"):
        raise ValueError(f"{name}: the order is 'big' or 'little', not {bitorder!r}")
    return beside([1 << bit for bit in range(8)][:: 1 if bitorder == "little" else -1], x, "uint8")


def _lengthened(x: Array, length: int) -> Array:
    """With zeros after the end of the last axis."""
    widths = [(0, 0)] * (x.ndim - 1) + [(0, length - x.shape[-1])]
    return _core.pad(x, widths, "constant", zeros((), dtype=x.dtype)) if length > x.shape[-1] else x


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: str = "big") -> Array:
    """Each eight elements along `axis` as the bits of a uint8, which are 1 where they are not zero."""
    x, axis = flat_without(axis, a)
    if x.dtype.kind not in "biu":
        raise TypeError(f"packbits: expected integers or bools, not {x.dtype}")
    bits = _core.move_axes(asarray(x, dtype=bool), axis, -1)
    count = (bits.shape[-1] + 7) // 8
    groups = _lengthened(bits, 8 * count).reshape(*bits.shape[:-1], count, 8)
    packed = (groups * _place_values("packbits", bitorder, x)).sum(-1, dtype="uint8")
    return _core.move_axes(packed, -1, axis)


def unpackbits(
    a: ArrayLike, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Array:
    """The bits of each uint8, along `axis`. `count` is how many to keep, or if negative how many to leave off."""
    x, axis = flat_without(axis, a)
    if x.dtype != "uint8":
        raise TypeError(f"unpackbits: expected uint8, not {x.dtype}")
    packed = _core.move_axes(x, axis, -1)
    bits = asarray((packed[..., None] & _place_values("unpackbits", bitorder, x)) != 0, dtype="uint8")
    bits = bits.reshape(*packed.shape[:-1], 8 * packed.shape[-1])
    if count is not None:
        if count < -bits.shape[-1]:
            raise ValueError(f"unpackbits: {-count} bits cannot be left off {bits.shape[-1]}")
        bits = _lengthened(bits, count)[..., :count]
    return _core.move_axes(bits, -1, axis)


def binary_repr(num: int, width: int | None = None) -> str:
    """An integer in binary. With a `width`, a negative one is in two's complement."""
    num = operator.index(num)
    if width is None:
        return f"{num:b}"
    if width < (needed := (~num).bit_length() + 1 if num < 0 else num.bit_length()):
        raise ValueError(f"binary_repr: {num} needs a width of {needed}, not {width}")
    return f"{num % (1 << width):0{width}b}"


def base_repr(number: int, base: int = 2, padding: int = 0) -> str:
    """An integer in a base from 2 to 36, after `padding` zeros."""
    if not 2 <= base <= 36:
        raise ValueError(f"base_repr: the base must be from 2 to 36, not {base}")
    rest, digits = abs(int(number)), ""
    while rest:
        rest, digit = divmod(rest, base)
        digits = (string.digits + string.ascii_uppercase)[digit] + digits
    return "-" * bool(number < 0) + ("0" * padding + digits or "0")
