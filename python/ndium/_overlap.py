"""Whether two arrays have memory in common."""

import math
from collections.abc import Iterator

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._types import ArrayLike
from ndium.exceptions import TooHardError

__all__ = ["may_share_memory", "shares_memory"]

# A stride, and how many times it may be taken.
_Term = tuple[int, int]


def _terms(x: Array) -> list[_Term]:
    return [(abs(stride), extent - 1) for stride, extent in zip(x.strides, x.shape, strict=True) if stride]


def _first_byte(x: Array) -> int:
    backwards = (
        stride * (extent - 1) for stride, extent in zip(x.strides, x.shape, strict=True) if stride < 0
    )
    return _core.address_of(x) + sum(backwards)


def _merged(terms: list[_Term]) -> list[_Term]:
    """Ascending terms with the same sums. A stride joins a lesser one whose multiples leave no gap up to it."""
    merged: list[_Term] = []
    for stride, count in sorted(terms):
        for i, (lesser, times) in enumerate(merged):
            if stride % lesser == 0 and (times + 1) * lesser >= stride:
                merged[i] = lesser, times + count * (stride // lesser)
                break
        else:
            merged.append((stride, count))
    return merged


def _attempts(terms: list[_Term], total: int) -> Iterator[bool]:
    """For each candidate that is tried, whether the terms sum to `total`."""
    (stride, count), rest = terms[0], terms[1:]
    if not rest:
        yield total % stride == 0 and 0 <= total <= stride * count
        return
    reach, divisor = sum(each * times for each, times in rest), math.gcd(*(each for each, _ in rest))
    if total % (common := math.gcd(stride, divisor)):
        return
    # What is left must be within the reach of the other terms, and a multiple of their common divisor.
    period, least = divisor // common, max(0, -((reach - total) // stride))
    first = total // common * pow(stride // common, -1, period)
    for times in range(least + (first - least) % period, min(count, total // stride) + 1, period):
        yield False
        yield from _attempts(rest, total - stride * times)


def shares_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = -1) -> bool:
    """Whether the two have a byte in common. It raises TooHardError after `max_work` candidates, if that is positive.

    With 0 it is `may_share_memory`.
    """
    x, y = asarray(a), asarray(b)
    if max_work < -1:
        raise ValueError(f"shares_memory: max_work must be -1 or more, not {max_work}")
    if not (is_possible := _core.may_share_memory(x, y)) or max_work == 0:
        return is_possible
    # A step forwards from the first byte of one meets a step backwards from the last byte of the other.
    last = _first_byte(y) + sum(stride * count for stride, count in _terms(y)) + y.itemsize - 1
    within, *steps = _merged([(1, x.itemsize + y.itemsize - 2), *_terms(x), *_terms(y)])
    for work, is_found in enumerate(_attempts([within, *steps[::-1]], last - _first_byte(x))):
        if is_found:
            return True
        if 0 < max_work <= work:
            raise TooHardError(f"shares_memory: {max_work} candidates did not settle it")
    return False


def may_share_memory(a: ArrayLike, b: ArrayLike, /, max_work: int = 0) -> bool:
    """Whether writing to one array might change the other. It errs towards True, and less so with more `max_work`."""
    try:
        return shares_memory(a, b, max_work or 0)
    except TooHardError:
        return True
