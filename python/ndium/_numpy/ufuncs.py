"""NumPy's and SciPy's universal functions, as ours of the same names."""

import functools
import sys
from typing import Any

from ndium import _elementwise, _products
from ndium._creation import asarray
from ndium._numpy.fallback import on_host
from ndium._numpy.table import is_plain
from ndium.exceptions import ElementTypeError
from ndium.nn import sigmoid

_NUMPY = {name: getattr(module, name) for module in (_elementwise, _products) for name in module.__all__}
_SCIPY = {name: _NUMPY[name] for name in ("betainc", "erf", "erfc", "gammainc", "gammaincc", "gammaln")}
_SCIPY |= {"expit": sigmoid, "psi": _elementwise.digamma}


@functools.lru_cache(512)
def find(ufunc: Any, method: str) -> Any:
    """Our function for a ufunc's method, or None.

    Any library can make a ufunc of any name, so that alone does not say.
    """
    name = ufunc.__name__
    for module, table in (("numpy", _NUMPY), ("scipy.special", _SCIPY)):
        if getattr(sys.modules.get(module), name, None) is ufunc and (ours := table.get(name)):
            return ours if method == "__call__" else getattr(ours, method, None)
    return None


@functools.lru_cache(128)
def _has_own_rules(kind: type) -> bool:
    return hasattr(kind, "__array_ufunc__") and not is_plain(kind)


def _as_it_is(ufunc: Any, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return on_host(
        f"{ufunc.__name__}.{method}".removesuffix(".__call__"), getattr(ufunc, method), inputs, options
    )


def array_ufunc(self: Any, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    """Runs a ufunc on ndium's kernels, or failing that as it is, on the host's memory."""
    for x in (*inputs, *options.get("out", ()), options.get("where")) if options else inputs:
        kind: type = type(x)
        if _has_own_rules(kind):
            return NotImplemented
    function = find(ufunc, method)
    if function is None or "signature" in options or (function is sigmoid and options):
        return _as_it_is(ufunc, method, inputs, options)
    try:
        result = function(*inputs, **options)
    except ElementTypeError:
        return _as_it_is(ufunc, method, inputs, options)
    if (
        function is _elementwise.reciprocal
        and not options
        and (own := asarray(inputs[0]).dtype).kind in "biu"
    ):
        # Who calls NumPy's expects its type, and Dask has noted that already.
        return result.astype("int8" if own.kind == "b" else own)
    return result
