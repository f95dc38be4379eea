"""Names for annotations, as in `numpy.typing`. An array's element type is not part of its static type."""

import typing

from ndium._core import Array
from ndium._types import ArrayLike, DTypeLike

__all__ = ["ArrayLike", "DTypeLike", "NDArray"]

_Element = typing.TypeVar("_Element")

if typing.TYPE_CHECKING:
    NDArray: typing.TypeAlias = typing.Annotated[Array, _Element]
else:

    class _NDArray(type):
        def __getitem__(cls, dtype: object) -> type[Array]:
            return Array

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, Array)

    class NDArray(metaclass=_NDArray):
        """An array. `NDArray[float64]` is `Array`."""
