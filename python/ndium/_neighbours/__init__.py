"""What other packages need in order to take our arrays. This imports none of them.

`protocols` has what they look for on an array. A package that goes by class instead has a module here, whose
`register` is called once that package has been imported.
"""

import functools
import importlib
from types import ModuleType

from ndium._imports import after_import
from ndium._neighbours import protocols  # noqa: F401

_AWAITED = {
    # The last of the modules in `dask.array` whose tables we enter, and one that every worker imports.
    "dask.array.backends": "dask_chunks",
    "dask.sizeof": "dask_workers",
    "einops._backends": "einops",
    "numba": "numba",
    **dict.fromkeys(
        (
            "pandas",
            "polars",
            "pyarrow",
            "pyarrow.compute",
            "scipy.optimize",
            "scipy.sparse.linalg",
            "sklearn.model_selection",
            "xarray",
        ),
        "by_class",
    ),
    "scipy._lib._array_api_override": "array_api",
    # SciPy and scikit-learn each have a copy.
    **{
        f"{owner}array_api_compat": "array_api"
        for owner in ("", "scipy._lib.", "scipy._external.", "sklearn.externals.")
    },
}


def _register(ours: str, theirs: ModuleType) -> None:
    importlib.import_module(f"{__name__}.{ours}").register(theirs)


for _theirs, _ours in _AWAITED.items():
    after_import(_theirs, functools.partial(_register, _ours))
