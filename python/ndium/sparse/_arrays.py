"""The sparse matrix classes."""

import importlib
from typing import Any, ClassVar, Self

from ndium import _core
from ndium._core import Array, Device, DType, SparseMatrix
from ndium._creation import asarray, zeros
from ndium._types import DeviceLike, DTypeLike


def wrap(raw: SparseMatrix) -> "sparray":
    """The object of the class for this format."""
    wrapped = object.__new__({"coo": coo_array, "csr": csr_array, "csc": csc_array}[raw.format])
    wrapped._raw = raw
    return wrapped


def issparse(x: object, /) -> bool:
    """Whether `x` is one of ndium's sparse matrices."""
    return isinstance(x, sparray)


def as_sparse(x: Any) -> "sparray":
    """`x`, which may be SciPy's or dense, as a sparse matrix."""
    if isinstance(x, sparray):
        return x
    return {"csr": csr_array, "csc": csc_array}.get(getattr(x, "format", ""), coo_array)(x)


def is_any_sparse(x: object) -> bool:
    return isinstance(x, sparray) or hasattr(x, "tocoo")


def _indices(x: Any, device: Device) -> Array:
    """What was written in Python goes to `device`, and an empty list has no type of its own."""
    indices = x if isinstance(x, Array) else asarray(x, device=device)
    return indices if indices.size else indices.astype("int64")


def _extent(indices: Array) -> int:
    if indices.size == 0:
        raise ValueError("without any entry, the shape must be given")
    return int(indices.max()) + 1


def _from_parts(
    format: str, parts: tuple[Any, ...], shape: tuple[int, int] | None, values: Array
) -> SparseMatrix:
    if values.dtype.kind == "b":
        # A truth that is given twice is still one.
        counts = _from_parts(format, parts, shape, values.astype("float64"))
        return counts.with_values(counts.values().astype("bool").astype("float64"))
    if len(parts) == 2:
        rows, columns = (_indices(x, values.device) for x in parts[1])
        return SparseMatrix.from_triplets(
            format, shape or (_extent(rows), _extent(columns)), rows, columns, values
        )
    if len(parts) != 3 or format == "coo":
        raise TypeError(
            f"{format}_array: expected (data, (row, col)), or for CSR and CSC (data, indices, indptr)"
        )
    indices, starts = (_indices(x, values.device) for x in parts[1:])
    extents = shape or (starts.size - 1, _extent(indices))[:: 1 if format == "csr" else -1]
    return SparseMatrix.from_compressed(format, extents, starts, indices, values)


def _from_scipy(x: Any) -> SparseMatrix:
    if len(x.shape) != 2:
        raise ValueError(f"a sparse matrix has two axes, but the shape is {x.shape}")
    if x.format in ("csr", "csc"):
        # SciPy lets the arrays be longer than the pointers say.
        return _from_parts(x.format, (None, x.indices[: x.nnz], x.indptr), x.shape, asarray(x.data[: x.nnz]))
    x = x.tocoo()
    return _from_parts("coo", (None, (x.row, x.col)), x.shape, asarray(x.data))


class sparray:
    """The base of `coo_array`, `csr_array` and `csc_array`, each of which is made from one of:

    - `(data, (row, col))`, in any order, where values at one position add up;
    - `(data, indices, indptr)`, for CSR and CSC;
    - a shape, for no entries;
    - a dense matrix, or a sparse one of ndium's or SciPy's.

    The arguments are copied and checked. Integers become float64. A matrix never changes, so its parts are
    read-only. `*` is element-wise, and a sparse result has the format of the first operand.
    """

    __slots__ = ("_raw",)
    _raw: SparseMatrix
    format: ClassVar[str]
    ndim = 2
    # NumPy's operators then leave the work to these.
    __array_ufunc__ = None

    def __init__(
        self,
        arg1: Any,
        /,
        shape: tuple[int, int] | None = None,
        dtype: DTypeLike | None = None,
        *,
        device: DeviceLike | None = None,
    ) -> None:
        if (
            isinstance(arg1, tuple)
            and len(arg1) == 2
            and all(isinstance(n, int) or getattr(n, "ndim", 1) == 0 for n in arg1)
        ):
            none = zeros(0, dtype="int64")
            raw = _from_parts(self.format, (None, (none, none)), arg1, zeros(0))
        elif isinstance(arg1, tuple) and arg1:
            raw = _from_parts(self.format, arg1, shape, asarray(arg1[0], dtype=dtype))
        elif is_any_sparse(arg1):
            raw = (arg1._raw if isinstance(arg1, sparray) else _from_scipy(arg1)).to_format(self.format)
        else:
            raw = SparseMatrix.from_dense(self.format, asarray(arg1, dtype=dtype))
        if shape is not None and tuple(shape) != raw.shape:
            raise ValueError(
                f"{self.format}_array: the shape is {raw.shape}, not the {tuple(shape)} that was given"
            )
        self._raw = raw.cast(dtype or raw.dtype).to_device(device or raw.device)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self._raw.shape

    @property
    def dtype(self) -> DType:
        """The type of the values."""
        return self._raw.dtype

    @property
    def device(self) -> Device:
        """Where the matrix is."""
        return self._raw.device

    @property
    def nnz(self) -> int:
        """The number of stored entries, zeros included."""
        return self.data.size

    @property
    def data(self) -> Array:
        """The stored values."""
        return self._raw.values()

    @property
    def T(self) -> "sparray":
        """The transpose, which costs nothing: CSR becomes CSC, and the reverse."""
        return wrap(self._raw.transposed())

    def transpose(self) -> "sparray":
        """The same as `T`."""
        return self.T

    def asformat(self, format: str) -> "sparray":
        """The matrix as "coo", "csr" or "csc"."""
        return wrap(self._raw.to_format(format))

    def tocoo(self) -> "coo_array":
        """The matrix as COO."""
        return coo_array(self)

    def tocsr(self) -> "csr_array":
        """The matrix as CSR."""
        return csr_array(self)

    def tocsc(self) -> "csc_array":
        """The matrix as CSC."""
        return csc_array(self)

    def toarray(self) -> Array:
        """The matrix as a dense array."""
        return self._raw.to_dense()

    def to_scipy(self) -> Any:
        """A copy as SciPy's array of this format. Half precision is widened to float32."""
        host = self.to_device("cpu").astype(_core.result_type([self.dtype, "float32"]))
        array = importlib.import_module("numpy").array
        data, *rest = host._parts()
        structure = [tuple(map(array, rest[0]))] if self.format == "coo" else map(array, rest)
        return getattr(importlib.import_module("scipy.sparse"), f"{self.format}_array")(
            (array(data), *structure), shape=self.shape
        )

    def _parts(self) -> tuple[Any, ...]:
        """The first argument of the constructor."""
        if self.format == "coo":
            return self.data, (self._raw.coordinates(False), self._raw.coordinates(True))
        return self.data, self._raw.coordinates(self.format == "csr"), self._raw.starts()

    def to_device(self, device: DeviceLike, /) -> "sparray":
        """The matrix on `device`, copied only if it is elsewhere."""
        return wrap(self._raw.to_device(device))

    def astype(self, dtype: DTypeLike) -> "sparray":
        """The matrix with another floating-point type."""
        return wrap(self._raw.cast(dtype))

    def with_data(self, data: Array) -> "sparray":
        """A matrix with the same positions, and a copy of these values."""
        return wrap(self._raw.with_values(data))

    def pruned(self) -> "sparray":
        """The matrix without its stored zeros."""
        return wrap(self._raw.pruned())

    def conj(self) -> "sparray":
        """The complex conjugate."""
        return self.with_data(self.data.conj())

    def diagonal(self, k: int = 0) -> Array:
        """The diagonal that lies `k` above the main one."""
        return self._raw.diagonal(k)

    def sum(self, axis: int | None = None) -> Array:
        """The sum of all elements, or the sums along an axis."""
        return self.data.sum() if axis is None else self._raw.sum_along(axis)

    def _combine(self, name: str, other: Any) -> "sparray":
        other = as_sparse(other)
        dtype = _core.result_type([self.dtype, other.dtype])
        return wrap(self._raw.cast(dtype).combine(name, other._raw.cast(dtype)))

    def _beside(self, dense: Any) -> tuple[SparseMatrix, Array]:
        """Both in their common type. A number goes to the matrix's device."""
        raw = self._raw
        if type(dense) is Array and dense.dtype is raw.dtype:
            return raw, dense
        dtype = _core.result_type([raw.dtype, dense])
        array = asarray(dense, dtype=dtype)
        return raw.cast(dtype), array if isinstance(dense, Array) or array.ndim else array.to_device(
            raw.device
        )

    def multiply(self, other: Any) -> "sparray":
        """The element-wise product with a number, a sparse matrix, or a dense array that broadcasts."""
        if is_any_sparse(other):
            return self._combine("multiply", other)
        raw, dense = self._beside(other)
        return wrap(raw.scaled(dense, False))

    __mul__ = __rmul__ = multiply

    def __truediv__(self, other: Any) -> "sparray":
        if is_any_sparse(other):
            return NotImplemented
        raw, dense = self._beside(other)
        return wrap(raw.scaled(dense, True))

    def __matmul__(self, other: Any) -> Any:
        if type(other) is not Array and is_any_sparse(other):
            return self._combine("matmul", other)
        raw, dense = self._beside(other)
        return raw.matmul(dense)

    def __rmatmul__(self, other: Any) -> Any:
        if is_any_sparse(other):
            return as_sparse(other) @ self
        raw, dense = self._beside(other)
        return raw.left_matmul(dense)

    def __add__(self, other: Any) -> Any:
        if is_any_sparse(other):
            return self._combine("add", other)
        if asarray(other).ndim > 0:
            return self.toarray() + other
        if other != 0:
            raise TypeError("adding a number to a sparse matrix would fill it; use `toarray` first")
        return self

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if is_any_sparse(other):
            return self._combine("subtract", other)
        return self.toarray() - other if asarray(other).ndim > 0 else self + other

    def __rsub__(self, other: Any) -> Any:
        if not is_any_sparse(other) and asarray(other).ndim > 0:
            return asarray(other) - self.toarray()
        return -self + other

    def __neg__(self) -> "sparray":
        return self.with_data(-self.data)

    def __abs__(self) -> "sparray":
        return self.with_data(abs(self.data))

    def _choose(self, key: Any, axis: int) -> "sparray":
        if isinstance(key, slice):
            chosen = range(self.shape[axis])[key]
            if len(chosen) == self.shape[axis] and chosen.step == 1:
                return self
            low, high = (min(chosen[0], chosen[-1]), max(chosen[0], chosen[-1]) + 1) if chosen else (0, 0)
            return wrap(self._raw.slice(low, high, chosen.step, axis))
        positions = _indices(key, self.device)
        if positions.dtype.kind == "b":
            if positions.shape != (self.shape[axis],):
                raise IndexError(
                    f"a mask of shape {positions.shape} does not fit axis {axis} of {self.shape}"
                )
            positions = positions.nonzero()[0]
        return wrap(self._raw.take(positions if positions.ndim else positions[None], axis))

    def __getitem__(self, key: Any) -> Any:
        """Rows and columns, by a slice, a position, a list or a mask. A position gives a dense result."""
        keys = (
            (*key, slice(None))[:2] if isinstance(key, tuple) and len(key) in (1, 2) else (key, slice(None))
        )
        ranks = [None if isinstance(k, slice) else asarray(k).ndim for k in keys]
        if (isinstance(key, tuple) and len(key) not in (1, 2)) or ranks == [1, 1]:
            raise IndexError(
                "a sparse matrix takes two indices, of which at most one is a list; write a[rows][:, columns]"
            )
        # A choice along the compressed axis costs only its own entries, and leaves the other less to do.
        first = int(self.format == "csc")
        chosen = self._choose(keys[first], first)._choose(keys[1 - first], 1 - first)
        return (
            chosen.toarray()[tuple(0 if rank == 0 else slice(None) for rank in ranks)]
            if 0 in ranks
            else chosen
        )

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise TypeError("a sparse matrix is not converted or compared by itself; use `toarray`")

    def __array__(self, *_: Any, **__: Any) -> Any:
        # SciPy's operators convert what they do not know, so its matrix on the left of ours ends here too.
        raise TypeError(
            "a sparse matrix is not converted by itself; use `toarray`, or beside SciPy's matrices `to_scipy`"
        )

    __bool__ = __eq__ = __ne__ = __iter__ = _refuse

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self._parts(), self.shape)

    def __repr__(self) -> str:
        location = "" if self.device == "cpu" else f", device='{self.device}'"
        return f"{self.format}_array(shape={self.shape}, nnz={self.nnz}, dtype={self.dtype}{location})"


class coo_array(sparray):
    """A sparse matrix with a row and a column for each value. Its memory follows the entries, whatever the shape."""

    __slots__ = ()
    format = "coo"

    @property
    def row(self) -> Array:
        """The row of each value."""
        return self._raw.coordinates(False)

    @property
    def col(self) -> Array:
        """The column of each value."""
        return self._raw.coordinates(True)

    @property
    def coords(self) -> tuple[Array, Array]:
        """`row` and `col`."""
        return self.row, self.col


class _compressed(sparray):
    __slots__ = ()

    @property
    def indices(self) -> Array:
        """The column of each value in CSR, or its row in CSC."""
        return self._raw.coordinates(self.format == "csr")

    @property
    def indptr(self) -> Any:
        """The first entry of each row in CSR or column in CSC, and then the number of entries."""
        return self._raw.starts()


class csr_array(_compressed):
    """A sparse matrix in compressed rows. See `sparray`."""

    __slots__ = ()
    format = "csr"


class csc_array(_compressed):
    """A sparse matrix in compressed columns. See `sparray`."""

    __slots__ = ()
    format = "csc"
