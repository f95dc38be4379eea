"""Has pandas take our scalars for numbers, whenever that is imported. This never starts its import.

pandas knows a number by its class alone, and keeps any other as an object: a column of our Booleans would sum to True,
and NaN would not be missing. Deriving our classes from NumPy's would mend that, but then the array API's users, such
as scikit-learn, would take them for NumPy's. So the functions that infer a column's type get NumPy's scalars instead.
"""

import functools
import numbers
import sys
from collections.abc import Callable
from typing import Any

from ndium._core import Scalar
from ndium._imports import after_import, or_warn
from ndium._numpy.table import numpy


def _number(x: object) -> object:
    """NumPy's scalar in place of one of ours."""
    return numpy().asarray(x.to_device("cpu"))[()] if isinstance(x, Scalar) else x


def _has_ours(objects: Any) -> bool:
    """Whether a scalar of ours comes before any text or other object that settles the column's type."""
    for x in objects:
        if isinstance(x, Scalar):
            return True
        if x is not None and not isinstance(x, numbers.Number | numpy().bool):
            return False
    return False


def _retyping(make: Callable[..., Any], infer: Callable[..., Any]) -> Callable[..., Any]:
    """`make`, which gives a column, with a second chance to `infer` the type of one that holds our scalars."""

    @functools.wraps(make)
    def retyping(*arguments: Any, **options: Any) -> Any:
        column = make(*arguments, **options)
        if column.dtype != object or not options.get("convert", True) or not _has_ours(column):
            return column
        objects = numpy().fromiter(map(_number, column), object, len(column))
        return infer(objects, **options) if make is infer else infer(objects)

    return retyping


def _register() -> None:
    with or_warn("pandas", "register its scalars as numbers"):
        lib, cast = sys.modules["pandas._libs.lib"], sys.modules["pandas.core.dtypes.cast"]
        of_many, of_one = lib.maybe_convert_objects, cast.infer_dtype_from_scalar
        for name in ("maybe_convert_objects", "map_infer", "map_infer_mask"):
            setattr(lib, name, _retyping(getattr(lib, name), of_many))
        for module in (cast, sys.modules["pandas.core.frame"]):
            vars(module)["infer_dtype_from_scalar"] = functools.wraps(of_one)(lambda x: of_one(_number(x)))


after_import("pandas", _register)
