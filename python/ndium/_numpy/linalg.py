"""NumPy's products, `numpy.linalg` and `numpy.fft`."""

from collections.abc import Callable
from typing import Any

from ndium import fft, linalg
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._numpy.table import (
    broadcast_into,
    implements,
    stored,
    unsupported,
)

_ALIKE = """cholesky cond cross det diagonal eig eigvals inv lstsq matmul matrix_norm matrix_power norm outer
    slogdet solve svdvals tensordot trace vecdot vector_norm"""
for _name in _ALIKE.split():
    implements(f"linalg.{_name}")(getattr(linalg, _name))
implements("linalg.eigh")(lambda a, UPLO="L": linalg.eigh(a, UPLO=UPLO))
implements("linalg.eigvalsh")(lambda a, UPLO="L": linalg.eigvalsh(a, UPLO=UPLO))


@implements("dot")
def dot(a: Any, b: Any, out: Any = None) -> Any:
    result = beside(a, b).dot(beside(b, a))
    if out is not None and (dtype := asarray(out).dtype) != result.dtype:
        raise ValueError(f"dot: `out` must have the type of the result, {result.dtype}, not {dtype}")
    return stored(result, out)


@implements("outer")
def outer(a: Any, b: Any, out: Any = None) -> Any:
    return broadcast_into(linalg.outer(beside(a, b).reshape(-1), beside(b, a).reshape(-1)), out)


@implements("linalg.qr")
def qr(a: Array, mode: Any = "reduced") -> Any:
    if mode == "raw":
        raise unsupported("numpy.linalg.qr with mode='raw'")
    return linalg.QR(a).r() if mode == "r" else linalg.qr(a, mode=mode)


@implements("linalg.svd")
def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    return linalg.svd(a, full_matrices=full_matrices) if compute_uv else linalg.svdvals(a)


@implements("linalg.pinv")
def pinv(a: Array, rcond: Any = 1e-15, **options: Any) -> Array:
    if options.keys() - {"rtol"}:
        raise unsupported(f"numpy.linalg.pinv with {sorted(options)}")
    return linalg.pinv(a, rtol=options.get("rtol", 1e-15 if rcond is None else rcond))


@implements("linalg.matrix_rank")
def matrix_rank(A: Array, tol: Any = None, *, rtol: Any = None) -> Array:
    if A.ndim < 2:
        return A.any().astype("int64")
    if tol is None:
        return linalg.matrix_rank(A, rtol=rtol)
    return (linalg.svdvals(A) > beside(tol, A)[..., None]).sum(axis=-1)


def _along(function: Callable[..., Array]) -> Callable[..., Any]:
    def transform(a: Array, n: int | None = None, axis: int = -1, norm: Any = None, out: Any = None) -> Any:
        return stored(function(a, n=n, axis=axis, norm=norm or "backward"), out)

    return transform


def _over(function: Callable[..., Array], usual_axes: tuple[int, int] | None) -> Callable[..., Any]:
    def transform(a: Array, s: Any = None, axes: Any = usual_axes, norm: Any = None, out: Any = None) -> Any:
        return stored(function(a, s=s, axes=axes, norm=norm or "backward"), out)

    return transform


for _name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    implements(f"fft.{_name}")(_along(getattr(fft, _name)))
for _name in ("fft", "ifft", "rfft", "irfft"):
    implements(f"fft.{_name}n")(_over(getattr(fft, f"{_name}n"), None))
    implements(f"fft.{_name}2")(_over(getattr(fft, f"{_name}n"), (-2, -1)))
implements("fft.fftshift")(lambda x, axes=None: fft.fftshift(x, axes=axes))
implements("fft.ifftshift")(lambda x, axes=None: fft.ifftshift(x, axes=axes))
