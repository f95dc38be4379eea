"""Gives NumPy's view of an array, or its type, to the functions of other packages that know those only by class.

These packages have no protocol or table to enter, so the functions are wrapped. Without that, pandas would take a
mask for the positions 0 and 1, Polars would ignore a `dtype`, and most of the others would refuse the array.
"""

import functools
import importlib
import operator
import os
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from ndium._core import Array, DType, Scalar
from ndium._creation import asarray
from ndium._hierarchy import generic
from ndium._imports import or_warn

Function: TypeAlias = Callable[..., Any]


# A longer list or tuple is data, and is not searched.
_MOST_KEYS = 32


def _lent(x: Any, depth: int = 2) -> Any:
    """NumPy's counterpart of `x`, or of what it holds, such as a key for each axis. Without any, it is `x` itself."""
    kind = type(x)
    if kind is Array:
        return x.to_numpy()
    if kind is DType:
        return x.dtype
    if issubclass(kind, Scalar):
        return asarray(x).to_numpy()[()]
    if issubclass(kind, type) and issubclass(x, generic):
        return getattr(sys.modules["numpy"], x.__name__)
    if kind in (list, tuple, dict) and depth and len(x) <= _MOST_KEYS:
        items = list(x.values()) if kind is dict else x
        lent = [_lent(item, depth - 1) for item in items]
        if any(map(operator.is_not, lent, items)):
            return dict(zip(x, lent, strict=True)) if kind is dict else kind(lent)
    return x


def _arguments(function: Function) -> Function:
    def wrapped(*arguments: Any, **options: Any) -> Any:
        return function(*map(_lent, arguments), **{name: _lent(x) for name, x in options.items()})

    return wrapped


def _data(constructor: Function) -> Function:
    """A quicker `_arguments`, for one. pandas copies NumPy's array, but would share ours and see later writes."""

    def wrapped(owner: Any, data: Any = None, *arguments: Any, **options: Any) -> Any:
        return constructor(owner, data.to_numpy() if type(data) is Array else data, *arguments, **options)

    return wrapped


def _result(function: Function) -> Function:
    return lambda *arguments, **options: _lent(function(*arguments, **options))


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
        ":DataFrame.merge": _arguments,
        ":DataFrame.select_dtypes": _arguments,
        ":DataFrame.set_index": _arguments,
        ":Series.__init__": _data,
        ":Index.__new__": _data,
        ":Index.delete": _arguments,
        ":Index.putmask": _arguments,
        ":merge": _arguments,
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
    # L-BFGS-B and Levenberg-Marquardt hand the derivatives to compiled code.
    "scipy.optimize": {
        "_differentiable_functions:_ScalarGradWrapper.__call__": _result,
        "_differentiable_functions:VectorFunction.jac": _result,
    },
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
    "sklearn.model_selection": {":ParameterGrid.__init__": _arguments},
    "xarray": {
        ":Dataset._validate_interp_indexers": _arguments,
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
                wrapped: Any = functools.wraps(function)(wrap(function))
                # A warning is laid at the first frame outside the package, which must still be the caller's.
                inside = os.path.join(os.path.dirname(package.__file__ or ""), "<ndium's wrapper>")
                wrapped.__code__ = wrapped.__code__.replace(co_filename=inside)
                vars(wrapped)["_takes_ndium"] = True
                setattr(owner, name, wrapped)
