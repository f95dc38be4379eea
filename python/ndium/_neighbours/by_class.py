"""Gives NumPy's view of an array, or its type, to the functions of other packages that know those only by class.

These packages have no protocol or table to enter, so the functions are wrapped. Without that, pandas would take a
mask for the positions 0 and 1, Polars would ignore a `dtype`, and most of the others would refuse the array.
"""

import functools
import importlib
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from ndium._core import Array, DType, Scalar
from ndium._creation import asarray
from ndium._imports import or_warn

Function: TypeAlias = Callable[..., Any]


def _lent(x: Any) -> Any:
    if isinstance(x, Array):
        return x.to_numpy()
    if isinstance(x, Scalar):
        return asarray(x).to_numpy()[()]
    return x.dtype if type(x) is DType else x


def _lent_within(x: Any) -> Any:
    """A short list or tuple may be of keys, one for each axis or level. A long one is data, and is not searched."""
    if type(x) in (list, tuple) and len(x) <= 32 and Array in map(type, x):
        return type(x)(map(_lent, x))
    return _lent(x)


def _arguments(function: Function) -> Function:
    def wrapped(*arguments: Any, **options: Any) -> Any:
        return function(
            *map(_lent_within, arguments), **{name: _lent_within(x) for name, x in options.items()}
        )

    return wrapped


def _result(function: Function) -> Function:
    return lambda *arguments, **options: _lent_within(function(*arguments, **options))


def _indexers(method: Function) -> Function:
    return lambda self, indexers: method(self, {name: _lent(x) for name, x in indexers.items()})


def _indexable(function: Function) -> Function:
    """xarray's adapter for the standard's arrays cannot index by several arrays at once, as ours can."""
    adapter = importlib.import_module("xarray.core.indexing").NdArrayLikeIndexingAdapter
    return lambda array: adapter(array) if isinstance(array, Array) else function(array)


# Where there is a choice, the function is an inner one. A wrapper around pandas' `__setitem__` would hold another
# reference to the table, and so hide a chained assignment from it.
_WRAPPED: dict[str, dict[str, Callable[[Function], Function]]] = {
    "pandas": {
        # Every key of a table or a series passes through this one.
        "core.common:apply_if_callable": _result,
        "core.common:is_bool_indexer": _arguments,
        "core.dtypes.cast:_maybe_infer_dtype_type": _result,
        "core.groupby.grouper:_convert_grouper": _arguments,
        ":DataFrame._align_for_op": _arguments,
        ":DataFrame.set_index": _arguments,
        ":factorize": _arguments,
        ":to_numeric": _arguments,
        ":to_timedelta": _arguments,
        ":unique": _arguments,
    },
    "polars": dict.fromkeys(
        (
            ":DataFrame.__getitem__",
            ":DataFrame.__init__",
            ":DataFrame.filter",
            ":LazyFrame.filter",
            ":Series.__getitem__",
            ":Series.__init__",
            ":Series.__setitem__",
            ":Series._arithmetic",
            ":Series._comp",
            ":from_numpy",
            ":lit",
            "functions:lit",
        ),
        _arguments,
    ),
    "pyarrow": {":array": _arguments, ":scalar": _arguments},
    "pyarrow.compute": {":take": _arguments},
    # L-BFGS-B hands the gradient to compiled code.
    "scipy.optimize": {"_differentiable_functions:_ScalarGradWrapper.__call__": _result},
    "scipy.sparse.linalg": {
        f":{name}": _arguments
        for name in [
            "aslinearoperator",
            "bicg",
            "bicgstab",
            "cg",
            "cgs",
            "eigs",
            "eigsh",
            "gmres",
            "lgmres",
            "lobpcg",
            "lsmr",
            "lsqr",
            "minres",
            "qmr",
            "svds",
        ]
    },
    "xarray": {
        ":Dataset._validate_interp_indexers": _indexers,
        "core.dtypes:maybe_promote": _arguments,
        "core.indexing:as_indexable": _indexable,
        "core.variable:as_indexable": _indexable,
    },
}


def register(package: ModuleType) -> None:
    # PyArrow makes a function for each of its kernels.
    kernels = [
        name
        for name, x in vars(package).items()
        if type(x) is FunctionType and hasattr(x, "__arrow_compute_function__")
    ]
    for place, wrap in (_WRAPPED[package.__name__] | {f":{name}": _arguments for name in kernels}).items():
        module, path = place.split(":")
        *classes, name = path.split(".")
        with or_warn(package.__name__, f"pass its arrays to {path}"):
            owner = functools.reduce(getattr, [*filter(None, module.split(".")), *classes], package)
            if not hasattr(function := getattr(owner, name), "_takes_ndium"):
                wrapped = functools.wraps(function)(wrap(function))
                vars(wrapped)["_takes_ndium"] = True
                setattr(owner, name, wrapped)
