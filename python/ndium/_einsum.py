"""Einstein summation."""

import operator
import string
from collections.abc import Iterable, Sequence
from typing import Any

from ndium import _core
from ndium._arguments import expect_cast, together
from ndium._core import Array
from ndium._creation import asarray
from ndium._orders import is_fortran
from ndium._types import DTypeLike

__all__ = ["einsum", "einsum_path"]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _spelled(labels: Iterable[Any]) -> str:
    def letter(label: Any) -> str:
        if label is not ... and not 0 <= operator.index(label) < len(_LETTERS):
            raise ValueError(f"einsum: a label is from 0 to {len(_LETTERS) - 1} or `...`, not {label}")
        return "..." if label is ... else _LETTERS[label]

    return "".join(map(letter, labels))


def _parsed(arguments: Sequence[Any]) -> tuple[str, list[Array]]:
    if arguments and isinstance(arguments[0], str):
        return arguments[0], together(*arguments[1:])
    subscripts = ",".join(map(_spelled, arguments[1::2]))
    if len(arguments) % 2:
        subscripts += "->" + _spelled(arguments[-1])
    return subscripts, together(*arguments[:-1:2])


def einsum(
    *operands: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: str = "safe",
    optimize: object = False,
) -> Array:
    """The sum of products that subscripts describe, in either of NumPy's forms.

    The operands are always multiplied two at a time in the cheapest order found, whatever `optimize` is.
    With one operand and nothing to sum, the result is a view.

    >>> einsum("ij,j", [[1, 2], [3, 4]], [1, 10])
    Array([21, 43])
    >>> einsum([[1, 2], [3, 4]], [0, 0], [])
    int64(5)
    """
    subscripts, arrays = _parsed(operands)
    if dtype is not None or out is not None or casting != "safe":
        common = _core.result_type(arrays if out is None else [*arrays, out]) if dtype is None else dtype
        for x in arrays:
            expect_cast(x.dtype, common, casting)
        arrays = [asarray(x, dtype=common) for x in arrays]
    result = _core.einsum(subscripts, arrays)
    if order not in ("K", "k", None):
        is_reversed = (
            all(x.is_contiguous("F") for x in arrays) if order in "Aa" else is_fortran("einsum", order)
        )
        result = _core.to_order(result, "F" if is_reversed else "C") if result.ndim else result
    return _core.deliver(result, out, casting)


def einsum_path(
    *operands: Any, optimize: object = "greedy", einsum_call: bool = False
) -> tuple[list[Any], str]:
    """The order in which `einsum` multiplies, whatever `optimize` is, in NumPy's form and in words.

    Each pair is taken out of the list of operands, and its product is put at the end.
    """
    if einsum_call:
        raise ValueError("einsum_path: `einsum_call` is for NumPy's own use")
    subscripts, arrays = _parsed(operands)
    left, steps = list(range(len(arrays))), list[tuple[int, ...]]()
    for number, pair in enumerate(_core.einsum_path(subscripts, arrays), len(arrays)):
        steps.append(tuple(sorted(map(left.index, pair))))
        left = [*(each for each in left if each not in pair), number]
    return ["einsum_path", *(steps or [(0,)])], f"{subscripts}: {', then '.join(map(str, steps or [(0,)]))}"
