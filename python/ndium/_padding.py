"""Arrays with margins."""

from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._arguments import along, axis_index
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._iteration import ndindex
from ndium._manipulation import ordered_like
from ndium._quantiles import median
from ndium._ranges import linspace
from ndium._types import ArrayLike

__all__ = ["pad"]

_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": lambda x, axis: x.max(axis, keepdims=True),
    "mean": lambda x, axis: x.mean(axis, keepdims=True),
    "median": lambda x, axis: median(x, axis, keepdims=True),
    "minimum": lambda x, axis: x.min(axis, keepdims=True),
}
# The option that each mode takes, and its default.
_OPTIONS: dict[str, tuple[str, Any]] = {
    "constant": ("constant_values", 0),
    "linear_ramp": ("end_values", 0),
    **dict.fromkeys(("reflect", "symmetric"), ("reflect_type", "even")),
    **dict.fromkeys(_STATISTICS, ("stat_length", None)),
    **dict.fromkeys(("edge", "empty", "wrap"), ("", 0)),
}


def _pairs(name: str, value: Any, rank: int) -> list[list[Any]]:
    """One value, or a pair for before and after, or such a pair for each axis, as the last of those."""
    given = asarray(value)
    if (
        given.ndim > 2
        or given.shape[-1:] not in ((), (1,), (2,))
        or given.shape[:-1] not in ((), (1,), (rank,))
    ):
        raise ValueError(f"pad: {name} of shape {given.shape} are not pairs for {rank} axes")
    return list(_core.broadcast_to(given, (rank or 1, 2)).tolist()[:rank])


def _widths(pad_width: Any, rank: int) -> list[list[int]]:
    if type(pad_width) is int:
        return [[pad_width] * 2] * rank
    if isinstance(pad_width, dict):
        named = {axis_index(axis, rank, "pad"): _widths(width, 1)[0] for axis, width in pad_width.items()}
        return [named.get(axis, [0, 0]) for axis in range(rank)]
    if (dtype := asarray(pad_width).dtype).kind not in "iu":
        raise TypeError(f"pad: the widths must be integers, not {dtype}")
    return _pairs("widths", pad_width, rank)


def _reflect_oddly(lines: Array, length: int, skipped: int) -> None:
    """Fills what follows the first `length` positions with their image, turned about the last of them."""
    filled, period = length, length - skipped
    while filled < len(lines):
        count = min(period or len(lines), len(lines) - filled)
        edge = lines[filled - 1 : filled]
        image = lines[filled - skipped - count : filled - skipped][::-1] if period else edge
        lines[filled : filled + count] = 2 * edge - image if period else edge
        filled += count


def _fill(lines: Array, length: int, mode: str, setting: Any) -> None:
    """Fills what follows the first `length` positions along the first axis."""
    margin = lines[length:]
    if mode == "constant":
        margin[...] = beside(setting, lines, lines.dtype)
    elif length == 0:
        raise ValueError(f"pad: an empty axis can only be padded with a constant, and not by {mode!r}")
    elif mode == "linear_ramp":
        edge = lines[length - 1 : length]
        margin[::-1] = linspace(setting, edge, len(margin), False, dtype=lines.dtype)[:, 0]
    elif mode in _STATISTICS:
        count = length if setting is None else min(round(setting), length)
        if count < 0 or (count == 0 and mode in ("maximum", "minimum")):
            raise ValueError(f"pad: a stat_length of {setting} gives no {mode}")
        found = _STATISTICS[mode](lines[length - count : length], 0)
        margin[...] = _core.unary("round", found) if lines.dtype.kind in "iu" else found
    else:
        _reflect_oddly(lines, length, int(mode == "reflect"))


def pad(
    array: ArrayLike, pad_width: Any, mode: str | Callable[..., object] = "constant", **kwargs: Any
) -> Array:
    """A copy with margins. `pad_width` is one width, a pair for before and after, or such a pair for each axis.

    The modes are "constant" with `constant_values`; "edge"; "wrap"; "reflect" and "symmetric" with `reflect_type`;
    "linear_ramp" with `end_values`; "maximum", "minimum", "mean" and "median" with `stat_length`; and "empty".
    A function is called with each padded lane, its two widths, its axis and the options, and writes the margins.

    >>> pad([1, 2, 3], (2, 1), "reflect")
    Array([3, 2, 1, 2, 3, 2])
    """
    x = asarray(array)
    return ordered_like(_padded(x, _widths(pad_width, x.ndim), mode, kwargs), x)


def _padded(x: Array, widths: list[list[int]], mode: Any, kwargs: dict[str, Any]) -> Array:
    zero = zeros((), dtype=x.dtype)
    if callable(mode):
        whole = _core.pad(x, widths, "constant", zero)
        for axis, pair in enumerate(widths):
            lanes = _core.move_axes(whole, axis, -1)
            for index in ndindex(lanes.shape[:-1]):
                mode(lanes[index], tuple(pair), axis, kwargs)
        return whole
    if not isinstance(mode, str) or mode not in _OPTIONS:
        raise ValueError(f"pad: the mode is one of {', '.join(_OPTIONS)}, not {mode!r}")
    option, setting = _OPTIONS[mode]
    if unknown := kwargs.keys() - {option}:
        raise ValueError(f"pad: the mode {mode!r} takes no {', '.join(sorted(unknown))}")
    setting = kwargs.get(option, setting)
    if option == "reflect_type" and setting not in ("even", "odd"):
        raise ValueError(f"pad: reflect_type is 'even' or 'odd', not {setting!r}")
    if mode in ("edge", "wrap") or (option == "reflect_type" and setting == "even"):
        return _core.pad(x, widths, mode, zero)
    if mode in ("constant", "empty") and (value := asarray(setting, dtype=x.dtype)).ndim == 0:
        return _core.pad(x, widths, "constant", value)
    whole = _core.pad(x, widths, "constant", zero)
    is_shared = setting is None or option == "reflect_type"
    settings = [[setting] * 2] * x.ndim if is_shared else _pairs(option, setting, x.ndim)
    middle = [slice(before, before + extent) for (before, _), extent in zip(widths, x.shape, strict=True)]
    for axis, (before, after) in enumerate(widths):
        # The margins of the earlier axes are extended too, and those of the later ones are yet to come.
        lines = _core.move_axes(whole[*along(axis, slice(None))[:-1], *middle[axis + 1 :]], axis, 0)
        for part, each in zip((lines[::-1][after:], lines[before:]), settings[axis], strict=True):
            if len(part) > x.shape[axis]:
                _fill(part, x.shape[axis], mode, each)
    return whole
