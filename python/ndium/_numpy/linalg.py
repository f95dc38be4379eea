"""NumPy's products, `numpy.linalg` and `numpy.fft`."""

from typing import Any

from ndium import linalg
from ndium._creation import asarray, beside
from ndium._numpy.table import (
    broadcast_into,
    implements,
    stored,
)


@implements("dot")
def dot(a: Any, b: Any, out: Any = None) -> Any:
    result = beside(a, b).dot(beside(b, a))
    if out is not None and (dtype := asarray(out).dtype) != result.dtype:
        raise ValueError(f"dot: `out` must have the type of the result, {result.dtype}, not {dtype}")
    return stored(result, out)


@implements("outer")
def outer(a: Any, b: Any, out: Any = None) -> Any:
    return broadcast_into(linalg.outer(beside(a, b).reshape(-1), beside(b, a).reshape(-1)), out)
