"""The same kinds of work in other shapes, types and layouts."""

from functools import partial
from typing import Any

import numpy as np
from case import F32, Case, M, csv_file, laplacian, module, positive_definite, uniform
from cases import add, conjugate_gradient, distances, layer_norm, matmul, numpy_softmax, pca, solve

# No case has a target of its own: this is the wanted mean.
MEAN = 1.4

single = partial(uniform, dtype="f4")


def add_in_place(xp: Any, a: Any, b: Any) -> Any:
    a += b
    return a


def standardise(xp: Any, x: Any) -> Any:
    centred = x - xp.mean(x, axis=0)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=0))


def attention(xp: Any, q: Any, k: Any, v: Any) -> Any:
    scores = q @ k.mT * 0.125
    e = xp.exp(scores - xp.mean(scores, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True) @ v


def logistic_gradient(xp: Any, x: Any, w: Any, y: Any) -> Any:
    return x.T @ (1 / (1 + xp.exp(-(x @ w))) - y)


# fmt: off
CASES = [
    Case("map a*b f32 37", MEAN, single(37, 37), lambda xp, a, b: a * b, tolerance=F32),
    Case("map a+b f32 301x777", MEAN, single((301, 777), (301, 777)), add, numexpr="a+b", tolerance=F32),
    Case("map a+b i16 5e6", MEAN, uniform(5 * M, 5 * M, dtype="i2", low=-999, high=999), add),
    Case("map a+=b 2.5e6", MEAN, uniform(2_500_000, 2_500_000), add_in_place, jax=None),
    Case("map a*b c64 7e5", MEAN, uniform(700_000, 700_000, dtype="c8"), lambda xp, a, b: a * b, tolerance=F32),
    Case("map column + matrix f32 90000x21", MEAN, single((90000, 1), (90000, 21)), add, tolerance=F32),
    Case("map image - mean f32 1080x1920x3", MEAN, single((1080, 1920, 3), 3), lambda xp, a, b: a - b, tolerance=F32),
    Case("map every other column 3000x3000", MEAN, uniform((3000, 3000)), lambda xp, a: a[:, ::2] - a[:, 1::2]),
    Case("map channels first f32 64x224x224x3", MEAN, single((64, 224, 224, 3)),
         lambda xp, a: xp.reshape(xp.moveaxis(a, 3, 1), (-1,)), tolerance=F32),
    Case("map join 300000x9 and x4", MEAN, uniform((300000, 9), (300000, 4)),
         lambda xp, a, b: xp.concat((a, b), axis=1)),
    Case("map fused Adam f32 5e6", MEAN, single(*[5 * M] * 3, low=0.1),
         lambda xp, a, b, c: a - 0.01 * b / (xp.sqrt(c) + 1e-8),
         numexpr="a-0.01*b/(sqrt(c)+1e-8)", fused=True, tolerance=F32),
    Case("math log f32 3e5", MEAN, single(300_000, low=0.01, high=99), lambda xp, a: xp.log(a), tolerance=F32),
    Case("math cos f32 2e6", MEAN, single(2 * M, low=-50, high=50), lambda xp, a: xp.cos(a), tolerance=F32),
    Case("math tanh 4e5", MEAN, uniform(400_000, low=-4, high=4), lambda xp, a: xp.tanh(a)),
    Case("math a**1.7 5e5", MEAN, uniform(500_000, low=0.1, high=9), lambda xp, a: a**1.7),
    Case("reduce mean f32 1000", MEAN, single(1000, low=0), lambda xp, a: xp.mean(a), tolerance=F32),
    Case("reduce sum u8 3000x5000", MEAN, uniform((3000, 5000), dtype="u1", low=0, high=255), lambda xp, a: xp.sum(a)),
    Case("reduce sum axis 1 f32 200x300x50", MEAN, single((200, 300, 50)),
         lambda xp, a: xp.sum(a, axis=1), tolerance=F32),
    Case("reduce max axis 1 f32 250000x10", MEAN, single((250000, 10)), lambda xp, a: xp.max(a, axis=1),
         torch=lambda xp, a: xp.amax(a, 1)),
    Case("reduce argmin axis 0 f32 9000x700", MEAN, single((9000, 700)), lambda xp, a: xp.argmin(a, axis=0)),
    Case("reduce std axis 0 70000x54", MEAN, uniform((70000, 54)), lambda xp, a: xp.std(a, axis=0)),
    Case("reduce var axis 1 f32 12000x768", MEAN, single((12000, 768)), lambda xp, a: xp.var(a, axis=1), tolerance=F32),
    Case("reduce cumulative sum axis 0 f32 5000x600", MEAN, single((5000, 600)),
         lambda xp, a: xp.cumulative_sum(a, axis=0),
         torch=lambda xp, a: xp.cumsum(a, 0), tolerance=F32),
    Case("order sort f32 rows 3000x500", MEAN, single((3000, 500)),
         lambda xp, a: xp.sort(a, axis=-1), torch=None, jax=None),
    Case("order argsort i32 3e5", MEAN, uniform(300_000, dtype="i4", low=-1e9, high=1e9),
         lambda xp, a: xp.argsort(a, stable=True), jax=None),
    Case("order mask rows 400000x6", MEAN, uniform((400000, 6)), lambda xp, a: a[a[:, 0] > 0.3], jax=None),
    Case("order take 2e6 of 5e5 f32", MEAN, lambda rng: [*single(500_000)(rng), rng.integers(0, 500_000, 2 * M)],
         lambda xp, a, i: a[i]),
    Case("blas dot f32 70000", MEAN, single(70000, 70000, low=0), matmul, tolerance=F32),
    Case("blas vector times f32 1500x2500", MEAN, single(1500, (1500, 2500)), matmul, tolerance=F32),
    Case("blas matmul 23", MEAN, uniform((23, 23), (23, 23)), matmul),
    Case("blas matmul 333x555x111", MEAN, uniform((333, 555), (555, 111)), matmul),
    Case("blas a@b.T f32 1500x700x900", MEAN, single((1500, 700), (900, 700)), lambda xp, a, b: a @ b.T, tolerance=F32),
    Case("blas points f32 400000x3x3", MEAN, single((400000, 3), (3, 3)), matmul, tolerance=F32),
    Case("blas matmul c128 300", MEAN, uniform((300, 300), (300, 300), dtype="c16"), matmul),
    Case("blas batched matmul 5000x7x9x5", MEAN, uniform((5000, 7, 9), (5000, 9, 5)), matmul),
    Case("lapack eigh 250", MEAN, positive_definite(250), lambda xp, a: xp.linalg.eigh(a)),
    Case("lapack singular values 2000x150", MEAN, uniform((2000, 150)), lambda xp, a: xp.linalg.svdvals(a)),
    Case("lapack qr 5000x90", MEAN, uniform((5000, 90)), lambda xp, a: xp.linalg.qr(a), judge=lambda q, r: abs(r)),
    Case("lapack cholesky 1500", MEAN, positive_definite(1500), lambda xp, a: xp.linalg.cholesky(a)),
    Case("lapack solve 300, 40 sides", MEAN, positive_definite(300, right_sides=40), solve),
    Case("lapack batched inv 3000x6x6", MEAN, positive_definite(3000, 6), lambda xp, a: xp.linalg.inv(a)),
    Case("sparse matvec 1.2e5", MEAN, laplacian(350), matmul, jax=None),
    Case("sparse matmul 2.5e5 x 7", MEAN, laplacian(500, 7), matmul, jax=None),
    Case("fft real 441000", MEAN, uniform(441_000), lambda xp, a: xp.fft.rfft(a),
         numpy=lambda xp, a: module("scipy.fft").rfft(a, workers=-1)),
    Case("fft 2-D c64 600x800", MEAN, uniform((600, 800), dtype="c8"), lambda xp, a: xp.fft.fftn(a),
         numpy=lambda xp, a: module("scipy.fft").fftn(a, workers=-1), tolerance=F32),
    Case("nn softmax f32 64x12x197x197", MEAN, single((64, 12, 197, 197)), numpy_softmax, tolerance=F32,
         torch=lambda xp, a: xp.softmax(a, -1), ndium=lambda xp, a: xp.nn.softmax(a, axis=-1)),
    Case("nn layer norm f32 6000x384", MEAN, single((6000, 384)), layer_norm, tolerance=F32,
         torch=lambda xp, a: xp.nn.functional.layer_norm(a, (384,)), ndium=lambda xp, a: xp.nn.layer_norm(a, eps=1e-5)),
    Case("nn all-pairs distance 3000x500x11", MEAN, uniform((3000, 11), (500, 11)), distances,
         torch=lambda xp, a, b: xp.cdist(a, b), ndium=lambda xp, a, b: xp.cdist(a, b)),
    Case("random uniform 1.5e6", MEAN, lambda rng: [], lambda xp: xp.random.default_rng(0).random(1_500_000),
         torch=lambda xp: xp.rand(1_500_000, dtype=xp.float64), jax=None, judge=np.std, tolerance=5e-3),
    Case("file csv 12000x120", MEAN, csv_file(12000, 120), lambda xp, path: xp.loadtxt(path, delimiter=","),
         torch=None, jax=None, polars=lambda pl, path: pl.read_csv(path, has_header=False).to_numpy()),
    Case("program standardise f32 100000x30", MEAN, single((100000, 30)), standardise, tolerance=F32),
    Case("program attention f32 12x300x64", MEAN, single(*[(12, 300, 64)] * 3), attention, tolerance=F32),
    Case("program logistic gradient 50000x45", MEAN, uniform((50000, 45), 45, 50000), logistic_gradient),
    Case("program pca 6000x200", MEAN, uniform((6000, 200)), pca),
    Case("program conjugate gradient 170^2", MEAN, laplacian(170), conjugate_gradient, jax=None),
]
# fmt: on
