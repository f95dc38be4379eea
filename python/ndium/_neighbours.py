"""Tells other packages what our objects are, where they go by class and would misread them. This imports none."""

import functools
from types import ModuleType
from typing import Any

from ndium._core import Array, Scalar
from ndium._imports import after_import, or_warn


def _register_masks(common: ModuleType) -> None:
    """pandas takes only NumPy's arrays and its own for masks, and any other's Booleans for the positions 0 and 1."""
    with or_warn("pandas", "register its masks"):
        theirs = common.is_bool_indexer
        vars(common)["is_bool_indexer"] = lambda key: (
            key.dtype.kind == "b" if type(key) is Array else theirs(key)
        )


def _register_scalars(helpers: ModuleType) -> None:
    """array-api-compat would take our scalars for NumPy's, from whose classes they derive."""
    with or_warn("array-api-compat", "register its scalars"):
        theirs = helpers._cls_to_namespace

        @functools.lru_cache(100)
        def namespace(kind: type, *options: Any) -> Any:
            return theirs(
                Array if issubclass(kind, Scalar) and not issubclass(kind, float) else kind, *options
            )

        vars(helpers)["_cls_to_namespace"] = namespace


after_import("pandas.core.common", _register_masks)
# SciPy and scikit-learn each have a copy.
for _owner in ("", "scipy._lib.", "scipy._external.", "sklearn.externals."):
    after_import(f"{_owner}array_api_compat.common._helpers", _register_scalars)
