"""NumPy's orders of elements in memory: "C", "F", "A" for either, and "K" for that of the array itself."""

from ndium import _core
from ndium._core import Array


def axes_in_order(x: Array, order: str | None) -> list[int]:
    """The axes from the slowest to the fastest."""
    axes, letter = list(range(x.ndim)), "C" if order is None else str(order).upper()
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"the order must be 'C', 'F', 'A' or 'K', not {order!r}")
    if letter in "AK" and isinstance(x, Array) and not x.is_contiguous():
        if x.is_contiguous("F"):
            return axes[::-1]
        if letter == "K":
            return sorted(axes, key=lambda axis: -abs(x.strides[axis]))
    return axes[::-1] if letter == "F" else axes


def is_fortran(name: str, order: str | None) -> bool:
    if order not in (None, "C", "F", "c", "f"):
        raise ValueError(f"{name}: the order must be 'C' or 'F', not {order!r}")
    return order in ("F", "f")


def in_order(x: Array, order: str | None) -> Array:
    """A view whose C order is that order of `x`."""
    return x if order == "C" else _core.permute(x, axes_in_order(x, order))


def copied(x: Array, order: str | None) -> Array:
    """A copy that is laid out in that order."""
    if order in ("K", "k", None):
        return _core.asarray(x, None, None, True)
    return _core.to_order(x, "C" if order == "C" or axes_in_order(x, order)[:1] in ([], [0]) else "F")
