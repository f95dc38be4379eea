"""Einstein summation."""

import operator
import string
from collections.abc import Iterable
from typing import Any

from ndium import _core
from ndium._core import Array, Scalar
from ndium._creation import beside

__all__ = ["einsum"]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _spelled(labels: Iterable[Any]) -> str:
    def letter(label: Any) -> str:
        if label is not ... and not 0 <= operator.index(label) < len(_LETTERS):
            raise ValueError(f"einsum: a label is from 0 to {len(_LETTERS) - 1} or `...`, not {label}")
        return "..." if label is ... else _LETTERS[label]

    return "".join(map(letter, labels))


def einsum(*arguments: Any, optimize: object = True) -> Array:
    """The sum of products that subscripts describe, in either of NumPy's forms.

    The operands are always multiplied two at a time in the cheapest order found, whatever `optimize` is.
    With one operand and nothing to sum, the result is a view.

    >>> einsum("ij,j", [[1, 2], [3, 4]], [1, 10])
    Array([21, 43])
    >>> einsum([[1, 2], [3, 4]], [0, 0], [])
    int64(5)
    """
    if arguments and isinstance(arguments[0], str):
        subscripts, operands = arguments[0], arguments[1:]
    else:
        operands, subscripts = arguments[:-1:2], ",".join(map(_spelled, arguments[1::2]))
        if len(arguments) % 2:
            subscripts += "->" + _spelled(arguments[-1])
    model = next((x for x in operands if isinstance(x, Array | Scalar)), None)
    if model is not None:
        # A Python number has no precision of its own.
        operands = tuple(
            beside(
                x, model, _core.result_type([model, x]) if type(x) in (bool, int, float, complex) else None
            )
            for x in operands
        )
    return _core.einsum(subscripts, operands)
