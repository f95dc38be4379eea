"""The race. A target is the wanted ratio of the fastest peer's time to ndium's; the type is f64 unless named."""

from typing import Any

import numpy as np
from case import F32, Case, M, csv_file, laplacian, module, positive_definite, uniform
from limits import Arithmetic, Traffic

SQUARE = (4096, 4096)
READ_SQUARE = Traffic(1, 8 * 4096**2)


def scale_in_place(xp: Any, a: Any) -> Any:
    a *= 1.0000001
    return a


def numpy_softmax(xp: Any, a: Any) -> Any:
    e = xp.exp(a - a.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(xp: Any, a: Any) -> Any:
    return (a - a.mean(axis=-1, keepdims=True)) / xp.sqrt(a.var(axis=-1, keepdims=True) + 1e-5)


def distances(xp: Any, a: Any, b: Any) -> Any:
    return xp.sqrt(xp.sum(a * a, axis=1)[:, None] + xp.sum(b * b, axis=1) - 2 * (a @ b.T))


def pca(xp: Any, x: Any) -> Any:
    centred = x - xp.mean(x, axis=0)
    values, vectors = xp.linalg.eigh(centred.T @ centred / (x.shape[0] - 1))
    return values, centred @ vectors[:, -16:]


def training_step(xp: Any, x: Any, w1: Any, w2: Any, labels: Any) -> Any:
    hidden = xp.tanh(x @ w1 * 0.05)
    e = xp.exp(hidden @ w2 * 0.05)
    error = e / xp.sum(e, axis=1, keepdims=True) - labels
    return w1 - 0.01 * (x.T @ (error @ w2.T * (1 - hidden * hidden))), w2 - 0.01 * (hidden.T @ error)


def nearest_centre(xp: Any, x: Any, centres: Any) -> Any:
    return xp.argmin(xp.sum(centres * centres, axis=1) - 2 * (x @ centres.T), axis=1)


def stencil(xp: Any, u: Any) -> Any:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def conjugate_gradient(xp: Any, a: Any, b: Any) -> Any:
    x, r, p = xp.zeros_like(b), b, b
    for _ in range(20):
        q, before = a @ p, r @ r
        step = before / (p @ q)
        x, r = x + step * p, r - step * q
        p = r + (r @ r) / before * p
    return x


def add(xp: Any, a: Any, b: Any) -> Any:
    return a + b


def matmul(xp: Any, a: Any, b: Any) -> Any:
    return a @ b


def solve(xp: Any, a: Any, b: Any) -> Any:
    return xp.linalg.solve(a, b)


# fmt: off
CASES = [
    Case("map a+b 16", 2, uniform(16, 16), add),
    Case("map a+b 1e4", 1.1, uniform(10**4, 10**4), add),
    Case("map a+b 1e6", 1.2, uniform(M, M), add, numexpr="a+b", limit=Traffic(2, 8 * M, "new")),
    Case("map a+b 1.6e7", 1.6, uniform(16 * M, 16 * M), add, numexpr="a+b", limit=Traffic(2, 128 * M, "new")),
    Case("map scale in place f32 784x1000", 1.1, uniform((784, 1000), dtype="f4"), scale_in_place,
         jax=None, tolerance=F32, limit=Traffic(1, 4 * 784_000, "first")),
    Case("map a+b.T 4096^2", 4, uniform(SQUARE, SQUARE), lambda xp, a, b: a + b.T,
         limit=Traffic(2, 8 * 4096**2, "new")),
    Case("map transposed copy 4096^2", 4, uniform(SQUARE), lambda xp, a: xp.reshape(a.T, (-1,)),
         limit=Traffic(1, 8 * 4096**2, "new")),
    Case("map broadcast 1e6x3 + 3", 1.5, uniform((M, 3), 3), add, numexpr="a+b", limit=Traffic(1, 24 * M, "new")),
    Case("map u8 to f32 / 255 60000x784", 2, uniform((60000, 784), dtype="u1", low=0, high=255),
         lambda xp, a: xp.astype(a, xp.float32) / 255, torch=lambda xp, a: a / 255, fused=True, tolerance=F32),
    Case("map fused 2a+3bc-d 1.6e7", 2, uniform(*[16 * M] * 4), lambda xp, a, b, c, d: 2 * a + 3 * b * c - d,
         numexpr="2*a+3*b*c-d", fused=True, limit=Traffic(4, 128 * M, "new")),
    Case("map where 1e6", 1.3, uniform(M, M), lambda xp, a, b: xp.where(a > 0, a, b),
         numexpr="where(a>0,a,b)", fused=True, limit=Traffic(2, 8 * M, "new")),
    Case("math exp f32 1e6", 1.2, uniform(M, dtype="f4", low=-5, high=5), lambda xp, a: xp.exp(a), tolerance=F32),
    Case("math tanh f32 1e6", 1, uniform(M, dtype="f4", low=-5, high=5), lambda xp, a: xp.tanh(a), tolerance=F32),
    Case("math exp 1e6", 1.3, uniform(M, low=-5, high=5), lambda xp, a: xp.exp(a)),
    Case("math log 1e6", 1.5, uniform(M, low=0.01, high=10), lambda xp, a: xp.log(a)),
    Case("math sin 1e6", 1.2, uniform(M, low=-5, high=5), lambda xp, a: xp.sin(a)),
    Case("reduce sum 100", 5, uniform(100), lambda xp, a: xp.sum(a)),
    Case("reduce sum 4096^2", 1.1, uniform(SQUARE), lambda xp, a: xp.sum(a), limit=READ_SQUARE),
    Case("reduce sum axis 0 4096^2", 2, uniform(SQUARE), lambda xp, a: xp.sum(a, axis=0), limit=READ_SQUARE),
    Case("reduce sum axis 0 1e6x3", 6, uniform((M, 3)), lambda xp, a: xp.sum(a, axis=0), limit=Traffic(1, 24 * M)),
    Case("reduce sum axis 1 1e6x3", 4, uniform((M, 3)), lambda xp, a: xp.sum(a, axis=1)),
    Case("reduce var 4096^2", 2, uniform(SQUARE), lambda xp, a: xp.var(a), limit=READ_SQUARE),
    Case("reduce argmax 4096^2", 1.8, uniform(SQUARE), lambda xp, a: xp.argmax(a), limit=READ_SQUARE),
    Case("reduce cumulative sum 1e6", 1.5, uniform(M), lambda xp, a: xp.cumulative_sum(a),
         torch=lambda xp, a: xp.cumsum(a, 0)),
    Case("order sort 1e6", 1.5, uniform(M), lambda xp, a: xp.sort(a), torch=None, jax=None),
    Case("order argsort 1e6", 2, uniform(M), lambda xp, a: xp.argsort(a), jax=None),
    Case("order mask select 4e6", 4, uniform(4 * M), lambda xp, a: a[a > 0], jax=None),
    Case("order take rows 60000x784 f32", 1.5,
         lambda rng: [*uniform((60000, 784), dtype="f4")(rng), rng.permutation(60000)], lambda xp, a, i: a[i],
         limit=Traffic(1, 4 * 60000 * 784, "new")),
    Case("blas dot 1e6", 1, uniform(M, M), matmul, limit=Traffic(2, 8 * M)),
    Case("blas axpy 1e6", 1, uniform(M, M), numpy=lambda xp, x, y: module("scipy.linalg.blas").daxpy(x, y, a=0.5),
         torch=lambda xp, x, y: y.add_(x, alpha=0.5), ndium=lambda xp, x, y: (xp.blas.axpy(0.5, x, y), y)[1],
         limit=Traffic(2, 8 * M, "first")),
    Case("blas gemv 4096", 1, uniform(SQUARE, 4096), matmul, limit=READ_SQUARE),
    Case("blas matmul 8", 3, uniform((8, 8), (8, 8)), matmul),
    Case("blas matmul f32 128", 1.3, uniform((128, 128), (128, 128), dtype="f4"), matmul, tolerance=F32,
         limit=Arithmetic(128**3, 4)),
    Case("blas matmul f32 128x784x1000", 1.05, uniform((128, 784), (784, 1000), dtype="f4"), matmul, tolerance=F32,
         limit=Arithmetic(128 * 784 * 1000, 4)),
    Case("blas matmul f32 2048", 1.05, uniform((2048, 2048), (2048, 2048), dtype="f4"), matmul, tolerance=F32,
         limit=Arithmetic(2048**3, 4)),
    Case("blas matmul 1024", 1.05, uniform((1024, 1024), (1024, 1024)), matmul, limit=Arithmetic(1024**3)),
    Case("blas matmul c64 1024", 1.05, uniform((1024, 1024), (1024, 1024), dtype="c8"), matmul, tolerance=F32,
         limit=Arithmetic(4 * 1024**3, 4)),
    Case("blas matmul f16 512", 1, uniform((512, 512), (512, 512), dtype="f2"), matmul, torch=None, tolerance=3e-3,
         limit=Arithmetic(512**3, 4)),
    Case("blas a.T@a 100000x64", 2, uniform((100000, 64)), lambda xp, a: a.T @ a,
         limit=Arithmetic(100000 * 64 * 65 / 2)),
    Case("blas batched matmul f32 1000x16x16", 2.5, uniform(*[(1000, 16, 16)] * 2, dtype="f4"), matmul, tolerance=F32,
         limit=Arithmetic(1000 * 16**3, 4)),
    Case("lapack eigh 16", 1.3, positive_definite(16), lambda xp, a: xp.linalg.eigh(a)),
    Case("lapack eigh 784", 1.1, positive_definite(784), lambda xp, a: xp.linalg.eigh(a)),
    Case("lapack svd 512", 1, uniform((512, 512)), lambda xp, a: xp.linalg.svd(a), judge=lambda u, s, vh: s),
    Case("lapack qr 1024", 1.2, uniform((1024, 1024)), lambda xp, a: xp.linalg.qr(a), judge=lambda q, r: abs(r)),
    Case("lapack cholesky 128", 2, positive_definite(128), lambda xp, a: xp.linalg.cholesky(a)),
    Case("lapack solve 1024", 1, positive_definite(1024, right_sides=1), solve, limit=Arithmetic(1024**3 / 3)),
    Case("lapack batched solve 10000x4x4", 10, positive_definite(10000, 4, right_sides=1), solve),
    Case("lapack batched eigh 10000x3x3", 10, positive_definite(10000, 3), lambda xp, a: xp.linalg.eigh(a)),
    Case("sparse matvec 1e6", 1, laplacian(1000), matmul, jax=None),
    Case("sparse matmul 1e6 x 32", 2.5, laplacian(1000, 32), matmul, jax=None),
    Case("fft c128 2^20", 1.5, uniform(2**20, dtype="c16"), lambda xp, a: xp.fft.fft(a),
         numpy=lambda xp, a: module("scipy.fft").fft(a, workers=-1)),
    Case("fft real rows f32 4096x1024", 1, uniform((4096, 1024), dtype="f4"), lambda xp, a: xp.fft.rfft(a),
         numpy=lambda xp, a: module("scipy.fft").rfft(a, workers=-1), tolerance=F32),
    Case("nn softmax f32 4096x1024", 1.5, uniform((4096, 1024), dtype="f4"), numpy_softmax, tolerance=F32,
         torch=lambda xp, a: xp.softmax(a, -1), ndium=lambda xp, a: xp.nn.softmax(a, axis=-1),
         limit=Traffic(1, 4 * 4096 * 1024, "new")),
    Case("nn layer norm f32 4096x1024", 1.2, uniform((4096, 1024), dtype="f4"), layer_norm, tolerance=F32,
         torch=lambda xp, a: xp.nn.functional.layer_norm(a, (1024,)), ndium=lambda xp, a: xp.nn.layer_norm(a, eps=1e-5),
         limit=Traffic(1, 4 * 4096 * 1024, "new")),
    Case("nn all-pairs distance f32 2000x2000x64", 1.3, uniform((2000, 64), (2000, 64), dtype="f4"), distances,
         torch=lambda xp, a, b: xp.cdist(a, b), ndium=lambda xp, a, b: xp.cdist(a, b), tolerance=F32,
         limit=Arithmetic(2000 * 2000 * 64, 4)),
    Case("random normal 4e6", 3, lambda rng: [], lambda xp: xp.random.default_rng(0).standard_normal(4 * M),
         torch=lambda xp: xp.randn(4 * M, dtype=xp.float64), jax=None, judge=np.std, tolerance=5e-3),
    Case("file csv 50 MB", 1.2, csv_file(400000, 10), lambda xp, path: xp.loadtxt(path, delimiter=","),
         torch=None, jax=None, polars=lambda pl, path: pl.read_csv(path, has_header=False).to_numpy()),
    Case("program pca f32 20000x784", 1.3, uniform((20000, 784), dtype="f4"), pca, tolerance=F32,
         limit=Arithmetic(20000 * 784 * (785 / 2 + 16), 4)),
    Case("program training step f32 784-1000-10", 1.2,
         uniform((128, 784), (784, 1000), (1000, 10), (128, 10), dtype="f4"), training_step, tolerance=F32,
         limit=Arithmetic(128 * 1000 * (2 * 784 + 3 * 10), 4)),
    Case("program nearest centre 200000x16x32", 1.2, uniform((200000, 16), (32, 16)), nearest_centre),
    Case("program stencil 2048^2", 1.5, uniform((2048, 2048)), stencil,
         ndium=lambda xp, u: xp.fuse(lambda a, b, c, d: 0.25 * (a + b + c + d))(
             u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]), limit=Traffic(1, 8 * 2046**2, "new")),
    Case("program conjugate gradient 500^2", 1.3, laplacian(500), conjugate_gradient, jax=None),
]
# fmt: on
