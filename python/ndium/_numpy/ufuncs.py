"""NumPy's and SciPy's universal functions."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ndium import _core, _elementwise, _products, _scatter, _statistics
from ndium._core import Array, DType
from ndium._creation import asarray, beside
from ndium._numpy.reductions import reduced
from ndium._numpy.table import (
    WEAK,
    broadcast_into,
    converted,
    element_type,
    first_array,
    is_plain,
    numpy,
    operand,
    stored,
    unsupported,
    widened,
)
from ndium.nn import sigmoid

_OTHER_NAMES = {
    "absolute": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
}


def _reciprocal(x: Any) -> Array:
    """Dask works out a result's type with NumPy, so that of integers must be integers."""
    return asarray(_elementwise.reciprocal(x), dtype=x.dtype if x.dtype.kind != "b" else "int8")


# An element-wise function of ours serves NumPy's ufunc of the same name, if there is one.
_NUMPY: dict[str, Callable[..., Any]] = {
    **{name: getattr(_elementwise, name) for name in _elementwise.__all__},
    **{name: getattr(_elementwise, ours) for name, ours in _OTHER_NAMES.items()},
    **{name: partial(_core.unary, name) for name in ("conjugate", "fabs", "rint")},
    **{name: partial(_core.composite, name) for name in ("degrees", "exp2", "fmax", "fmin", "radians")},
    "deg2rad": partial(_core.composite, "radians"),
    "divmod": lambda a, b: (_elementwise.floor_divide(a, b), _elementwise.remainder(a, b)),
    "float_power": partial(_core.binary, "float_power"),
    "matmul": _products.matmul,
    "rad2deg": partial(_core.composite, "degrees"),
    "reciprocal": _reciprocal,
    "vecdot": _products.vecdot,
}
_SCIPY: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(_elementwise, name)
        for name in ("betainc", "erf", "erfc", "gammainc", "gammaincc", "gammaln")
    },
    "expit": sigmoid,
    "psi": _elementwise.digamma,
}
_REDUCE: dict[str, Callable[..., Any]] = {
    "add": partial(reduced, "sum"),
    "fmax": partial(reduced, "nanmax"),
    "fmin": partial(reduced, "nanmin"),
    "logical_and": partial(reduced, "all"),
    "logical_or": partial(reduced, "any"),
    "maximum": partial(reduced, "max"),
    "minimum": partial(reduced, "min"),
    "multiply": partial(reduced, "prod"),
}
_ACCUMULATE: dict[str, Callable[..., Array]] = {
    "add": _statistics.cumulative_sum,
    "maximum": _statistics.cumulative_max,
    "minimum": _statistics.cumulative_min,
    "multiply": _statistics.cumulative_prod,
}
_AT: dict[str, Callable[..., None]] = {
    "add": _scatter.scatter_add,
    "maximum": _scatter.scatter_max,
    "minimum": _scatter.scatter_min,
    "multiply": _scatter.scatter_multiply,
}
_METHODS: dict[str, dict[str, Callable[..., Any]]] = {
    "__call__": _NUMPY,
    "outer": _NUMPY,
    "reduce": _REDUCE,
    "accumulate": _ACCUMULATE,
    "at": _AT,
}
_ELEMENTWISE_OPTIONS = {"out", "dtype", "where", "casting", "subok"}
_OPTIONS = {
    "__call__": _ELEMENTWISE_OPTIONS,
    "outer": _ELEMENTWISE_OPTIONS,
    "reduce": {"out", "dtype", "axis", "keepdims"},
    "accumulate": {"out", "dtype", "axis"},
    "at": set(),
}


def find(ufunc: Any, method: str) -> Callable[..., Any] | None:
    """Any library can make a ufunc of any name, so the name alone does not say what it is."""
    name = ufunc.__name__
    if getattr(sys.modules["numpy"], name, None) is ufunc:
        return _METHODS.get(method, {}).get(name)
    if method == "__call__" and getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
        return _SCIPY.get(name)
    return None


def _in_loop(ufunc: Any, inputs: Any, dtype: DType | None, casting: str) -> Any:
    """The inputs in the types that NumPy would compute in. It raises TypeError if `casting` allows none."""
    model = first_array(*inputs)
    inputs = [operand(x, model) for x in inputs]
    given = [type(x) if type(x) in WEAK else numpy().dtype(x.dtype) for x in inputs]
    wanted = (
        {} if dtype is None else {"signature": (None,) * ufunc.nin + (numpy().dtype(dtype),) * ufunc.nout}
    )
    loop = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout), casting=casting, **wanted)
    # `dtype` is that of the result. A comparison's says nothing about its inputs.
    if dtype is None or all(types.endswith(("?", "O")) for types in ufunc.types):
        return inputs
    return [beside(x, model, element_type(to)) for x, to in zip(inputs, loop, strict=False)]


def array_ufunc(self: Any, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    """Runs a ufunc on ndium's kernels, or raises TypeError."""
    outs = options.get("out") or (None,) * ufunc.nout
    for kind in map(type, (*inputs, *outs, options.get("where"))):
        if hasattr(kind, "__array_ufunc__") and not is_plain(kind):
            return NotImplemented
    function = find(ufunc, method)
    if function is None or not options.keys() <= _OPTIONS[method]:
        name = f"the ufunc {ufunc.__name__}" + ("" if method == "__call__" else f".{method}")
        raise unsupported(f"{name} with {sorted(options.keys() - _OPTIONS[method])}" if function else name)
    if method == "at":
        return function(asarray(inputs[0], copy=False), *inputs[1:])
    dtype = element_type(options.get("dtype"))
    if method == "reduce":
        return function(inputs[0], options.get("axis", 0), dtype, outs[0], options.get("keepdims"), "unsafe")
    if method == "accumulate":
        if ufunc.__name__ in ("add", "multiply"):
            dtype = dtype or widened(inputs[0], outs[0])
        result = function(converted(inputs[0], dtype), axis=options.get("axis", 0))
        return stored(converted(result, dtype), outs[0], "unsafe")
    if method == "outer":
        a, b = map(asarray, inputs)
        inputs = _core.reshape(a, a.shape + (1,) * b.ndim, None), b
    casting = options.get("casting", "same_kind")
    if dtype is not None or casting not in ("same_kind", "unsafe"):
        inputs = _in_loop(ufunc, inputs, dtype, casting)
    results = function(*inputs)
    # A product such as `matmul` has a signature, and is not element-wise.
    store = stored if ufunc.signature else partial(broadcast_into, where=options.get("where", True))
    results = [
        store(result if dtype is None else converted(result, dtype), out, casting)
        for result, out in zip(results if ufunc.nout > 1 else [results], outs, strict=True)
    ]
    return tuple(results) if ufunc.nout > 1 else results[0]
