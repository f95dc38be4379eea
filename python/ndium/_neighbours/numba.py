"""Makes our arrays and scalars arguments of Numba's functions, through its interface for extensions.

Numba would see only a buffer, which has none of an array's operations. It is given NumPy's view of the elements,
so an array that comes back is NumPy's.
"""

import functools
import importlib
from types import ModuleType
from typing import Any

from ndium._core import Array, Scalar
from ndium._imports import or_warn


@functools.cache
def _enter(numba: ModuleType) -> None:
    numpy, extending = map(importlib.import_module, ("numpy", "numba.extending"))
    plain = numba.types.Array

    class ArrayType(plain):  # type: ignore[valid-type, misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.name: str = f"ndium {self.name}"

    # Numba's cache on disk pickles the types of a function's arguments.
    ArrayType.__qualname__ = "ArrayType"
    globals()["ArrayType"] = ArrayType
    extending.register_model(ArrayType)(extending.models.ArrayModel)

    def type_of_array(x: Array, context: Any) -> Any:
        view = extending.typeof_impl(numpy.asarray(x), context)
        return ArrayType(view.dtype, view.ndim, view.layout, readonly=not view.mutable)

    def unbox(kind: Any, x: Any, context: Any) -> Any:
        api = context.pyapi
        view = api.call_method(x, "to_numpy")
        # The native array takes a reference of its own.
        native = context.unbox(plain(kind.dtype, kind.ndim, kind.layout), view)
        api.decref(view)
        return native

    # A variable may hold first an argument and then one of Numba's own arrays. Both have one layout in memory.
    for pair in ((ArrayType, plain), (plain, ArrayType), (ArrayType, ArrayType)):
        extending.lower_cast(*pair)(lambda context, builder, source, target, value: value)
    extending.unbox(ArrayType)(unbox)
    extending.typeof_impl.register(Array, type_of_array)
    extending.typeof_impl.register(Scalar, lambda x, context: numba.from_dtype(numpy.dtype(x.dtype)))


def register(numba: ModuleType) -> None:
    with or_warn("Numba", "register its arrays"):
        _enter(numba)
