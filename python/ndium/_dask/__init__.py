"""Makes our arrays chunks of `dask.array`, whenever that is imported. This never starts its import."""

from ndium._dask.chunks import register_chunks
from ndium._dask.workers import register_sizeof
from ndium._imports import after_import

# The last of the modules in `dask.array` whose tables we enter, and one that every worker imports.
after_import("dask.array.backends", register_chunks)
after_import("dask.sizeof", register_sizeof)
