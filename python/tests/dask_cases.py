"""Computations on Dask arrays. Each is run once on NumPy's chunks and once on ours.

`x` and `y` are 24 x 10 in uneven chunks, `n` has integers, `h` has holes of NaN, `v` is a vector, and `t` is tall.
"""

import dask.array as da
import ndium as xp
import numpy as np

ELEMENTWISE = [
    "da.exp(x) * 2 + y / 3 - 1",
    "da.where(x > y, x, -y) ** 2",
    "np.hypot(x, y) + np.sin(x)",
    "(n // 3 + n % 3) << 1",
    "da.clip(x, -0.5, y.max())",
    "x.astype('f4') + 1",
    "x.astype('f4') * np.float64(2)",
    "(x + 1j * y).conj().imag",
    "da.angle(x + 1j * y)",
    "da.round(x, 2)",
    "da.isclose(x, x + 1e-9) & ~da.isnan(h)",
    "da.nan_to_num(h)",
    "x - x.mean(axis=0)",
    "x / x.std()",
    "x + np.arange(10)",
    "da.ones((24, 10), chunks=7) + x",
    "x + x[0].compute()",
    "x[0].compute() - x",
    "np.maximum(x[0].compute(), x)",
    "da.divmod(n, 4)[1]",
    "da.isin(n, [1, 2])",
    "da.digitize(x, np.array([-1.0, 0, 1]))",
    "x.view('i8')",
    "x.map_blocks(leaky)",
    "da.select([x > 0, y > 0], [x, y])",
    "da.choose(n % 2, [x, y])",
    "da.sinc(x)",
    "da.zeros_like(x) + da.full_like(x, 2)",
]
REDUCTIONS = [
    *(f"x.{name}()" for name in ("sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax")),
    *(f"x.{name}(axis=0, split_every=2)" for name in ("sum", "mean", "std", "min", "argmax")),
    *(f"da.nan{name}(h, axis=1)" for name in ("sum", "prod", "mean", "var", "std", "min", "max", "argmax")),
    "x.var(axis=1, ddof=1, keepdims=True)",
    "da.nanvar(h)",
    "n.sum(axis=1)",
    "n.mean()",
    "n.var(axis=0)",
    "x.astype('f4').sum(dtype='f8')",
    "(x + 1j * y).var(axis=0)",
    "(x + 1j * y).std()",
    "(x > 2).any(axis=0)",
    "(x > -9).all()",
    "da.moment(x, 3, axis=0)",
    "da.count_nonzero(n)",
    "da.median(x, axis=0)",
    "da.quantile(x, [0.25, 0.5], axis=1)",
    "da.average(x, axis=0, weights=abs(y))",
    "da.topk(x, 3, axis=0)",
    "da.argtopk(x, 3, axis=0)",
    "da.bincount(n.ravel(), minlength=9)",
    "da.histogram(x, bins=5, range=(-2, 2))[0]",
    "da.linalg.norm(x, axis=1)",
    "da.coarsen(np.sum, t, {0: 4})",
    "da.trace(x)",
    "da.percentile(x.ravel(), [30, 60])",
    "da.unique(n)",
]
SCANS = [
    "x.cumsum(axis=0)",
    "x.cumprod(axis=1)",
    "n.cumsum(axis=1)",
    "da.cumsum(x)",
    "da.nancumsum(h, axis=0)",
    "da.diff(x, axis=0)",
    "da.gradient(x, axis=0)",
    "x.cumsum(axis=0, method='blelloch')",
]
MOVES = [
    "da.apply_along_axis(np.sort, 0, x)",
    "x.map_blocks(np.unwrap)",
    "x.rechunk((5, 3), method='tasks')",
    "x.rechunk(-1)",
    "x.T.reshape(5, 2, 24)",
    "x.ravel()",
    "x[3:20:2, ::-1]",
    "x[[20, 1, 9, 9]]",
    "x[5, 5]",
    "x[x > 0]",
    "x[n[:, 0]]",
    "x.vindex[[1, 20], [2, 9]]",
    "assigned(x, np.s_[2:9, 1], 5.0)",
    "assigned(x, x > 0, 0)",
    "da.concatenate([x, y], axis=1)",
    "da.stack([x, y])",
    "da.block([[x, y], [y, x]])",
    "da.roll(x, 3, axis=0)",
    "da.repeat(x, 2, axis=0)",
    "da.broadcast_to(v, (3, 10))",
    "da.tril(x)",
    "da.diag(v)",
    "da.diagonal(x)",
    "da.pad(x, 2, mode='reflect')",
    "da.pad(x, 2)",
    "x.map_overlap(lambda b: b + np.roll(b, 1, 0), depth=1, boundary='periodic')",
    "x.map_overlap(lambda b: b + np.roll(b, 1, 0), depth=1, boundary=0)",
    "da.lib.stride_tricks.sliding_window_view(v, 3)",
]
PRODUCTS = [
    "x @ y.T",
    "x.T @ x",
    "x @ v",
    "x.dot(v)",
    "x @ np.ones((10, 2))",
    "v.compute() @ x.T",
    "da.tensordot(x, y, axes=2)",
    "da.einsum('ij,kj->ik', x, y)",
    "da.outer(v, v)",
    "da.cov(t.T)",
    "da.fft.fft(t, axis=1)",
    "da.fft.irfft(da.fft.rfft(t))",
]
# The signs of a QR decomposition are free.
DECOMPOSITIONS = [
    "abs(da.linalg.qr(t)[0])",
    "abs(da.linalg.qr(t)[1])",
    "da.matmul(*da.linalg.qr(t))",
    "abs(da.linalg.qr(t.rechunk((12, -1)))[1])",
    "abs(da.linalg.sfqr(t.T)[1])",
    *(f"da.linalg.svd(t)[{part}]" for part in range(3)),
    "da.linalg.svd(t.T)[1]",
    "da.linalg.svd(t.rechunk(-1))[2]",
    "da.linalg.svd_compressed(t, 6, seed=0)[1]",
]
ALL = [*ELEMENTWISE, *REDUCTIONS, *SCANS, *MOVES, *PRODUCTS, *DECOMPOSITIONS]


def assigned(x, key, value):
    x = x.copy()
    x[key] = value
    return x


def leaky(block):
    return np.where(block > 0, block, block / 8)


def names(convert):
    """What the cases refer to, with chunks that `convert` makes of NumPy's arrays."""
    rng = np.random.default_rng(0)
    holes = rng.normal(size=(24, 10))
    holes[::3, 1::4] = np.nan
    arrays = {
        "x": (rng.normal(size=(24, 10)), (9, 6)),
        "y": (rng.normal(size=(24, 10)), (12, 6)),
        "n": (rng.integers(0, 9, (24, 10)), (9, 6)),
        "h": (holes, (9, 6)),
        "v": (rng.normal(size=10), 4),
        "t": (rng.normal(size=(120, 6)), (40, 6)),
    }
    made = {name: da.from_array(convert(values), chunks) for name, (values, chunks) in arrays.items()}
    return made | {
        "da": da,
        "np": np,
        "assigned": assigned,
        "leaky": xp.fuse(leaky) if convert is xp.asarray else leaky,
    }
