"""NumPy's `reshape`, `concatenate`, `where` and `clip`."""

from typing import Any

from ndium import _core, _manipulation, _searching
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import result_type
from ndium._numpy.table import broadcast_into, converted, element_type, expect_cast, implements, stored


@implements("reshape")
def reshape(a: Array, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    if order in ("K", "k"):
        raise ValueError("reshape: the order cannot be 'K'")
    if order not in ("F", "f") and _manipulation.axes_in_order(a, order) == list(range(a.ndim)):
        return _core.reshape(a, shape, copy)
    return _core.reshape(a.T, asarray(shape).reshape(-1).tolist()[::-1], copy).T


def _parts(arrays: Any, dtype: Any, casting: str, out: Any) -> list[Array]:
    if out is not None:
        if dtype is not None:
            raise TypeError("give `out` or `dtype`, but not both")
        dtype = asarray(out).dtype
    parts, target = [asarray(x) for x in arrays], element_type(dtype)
    if target is not None or casting in ("no", "equiv"):
        for part in parts:
            expect_cast(part.dtype, target or _core.result_type(parts), casting)
    return [converted(part, target) for part in parts]


@implements("concatenate")
def concatenate(
    arrays: Any, /, axis: int | None = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Any:
    return stored(_manipulation.concat(_parts(arrays, dtype, casting, out), axis=axis), out, casting)


@implements("where")
def where(condition: Any, /, *choices: Any) -> Any:
    if not choices:
        return _searching.nonzero(condition)
    if len(choices) != 2:
        raise ValueError("where: give both of the choices, or neither")
    return _searching.where(condition, *choices)


@implements("clip")
def clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    bounds = [min if a_min is None else a_min, max if a_max is None else a_max]
    # NumPy promotes all three, where the standard keeps the type of the first.
    dtype = result_type(a, *(bound for bound in bounds if bound is not None))
    return broadcast_into(_searching.clip(asarray(a, dtype=dtype), *bounds), out)
