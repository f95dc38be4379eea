"""Products, decompositions and Fourier transforms."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gpu_trial.agreement import Values
from gpu_trial.cases.case import Case, Input, case, cupy_scipy, jax, normal

vendor = partial(case, calls_vendor=True)
solver = partial(vendor, limit="", slack=20)
cupy_linalg = cupy_scipy("linalg")


def _probe(matrices: Values) -> Values:
    """Fixed columns. Multiplying factors into them tests every entry, at a fraction of the cost of their product."""
    return np.random.default_rng(0).standard_normal((matrices.shape[-1], 2))


def _of_eigh(values: Values, vectors: Values) -> list[Values]:
    return [values, vectors @ (values[..., None] * (vectors.conj().mT @ _probe(vectors)))]


def _of_qr(q: Values, r: Values) -> list[Values]:
    return [np.abs(np.diagonal(r, axis1=-2, axis2=-1)), q @ (r @ _probe(r)), q.conj().mT @ (q @ _probe(q))]


def _of_svd(u: Values, values: Values, vh: Values) -> list[Values]:
    return [values, u @ (values[..., None] * (vh @ _probe(vh)))]


def _of_eig(values: Values) -> list[Values]:
    return [np.sort(values.real), np.sort(values.imag)]


def _products() -> Iterator[Case]:
    for dtype in ("float32", "float64", "float16", "bfloat16"):
        yield vendor(
            "product: matmul",
            [normal(4096, 4096, dtype=dtype), normal(4096, 4096, dtype=dtype, seed=1)],
            lambda xp, a, b: a @ b,
            cupy=None if dtype == "bfloat16" else lambda xp, a, b: a @ b,
            limit=dtype,
            flops=2 * 4096**3,
            sets_limit=True,
        )
    for shape in ((512, 512), (1024, 64, 64)):
        flops = 2 * int(np.prod(shape)) * shape[-1]
        pair = [normal(*shape), normal(*shape, seed=1)]
        yield vendor(
            "product: a @ b.mT", pair, lambda xp, a, b: a @ b.swapaxes(-1, -2), limit="float32", flops=flops
        )
    yield vendor("product: matrix by vector", [normal(8192, 8192), normal(8192)], lambda xp, a, x: a @ x)
    yield vendor(
        "product: dot",
        [Input("uniform", (1 << 26,), "float32", seed) for seed in (0, 1)],
        lambda xp, a, b: a @ b,
    )


def _solvers() -> Iterator[Case]:
    single, double = "float32", "float64"
    for shape, dtype in (((4096,), double), ((256,), single), ((16384, 8), single), ((512, 64), double)):
        square = (*shape, shape[-1])
        general, positive = Input("general", square, dtype), Input("positive", square, dtype)
        sides = normal(*shape, 4, dtype=dtype)
        yield solver("solver: solve", [general, sides], lambda xp, a, b: xp.linalg.solve(a, b))
        yield solver("solver: inv", [general], lambda xp, a: xp.linalg.inv(a))
        yield solver("solver: Cholesky", [positive], lambda xp, a: xp.linalg.cholesky(a))
        # PyTorch and CuPy form Q a matrix at a time, which takes them seconds for a long batch.
        tall = Input("general", (2048, 8, 8), dtype) if len(shape) == 2 and shape[1] == 8 else general
        yield solver("solver: QR", [tall], lambda xp, a: tuple(xp.linalg.qr(a)), canonical=_of_qr)
    for square, dtype, raced in (
        ((4096, 4096), double, False),
        ((1024, 1024), double, True),
        ((16384, 8, 8), single, True),
        ((1024, 32, 32), single, True),
        ((128, 64, 64), single, True),
    ):
        positive = Input("positive", square, dtype)
        yield solver(
            "solver: eigh",
            [positive],
            lambda xp, a: tuple(xp.linalg.eigh(a)),
            canonical=_of_eigh,
            raced=raced,
        )
    for square, dtype in (((1024, 1024), double), ((1024, 16, 16), single)):
        yield solver(
            "solver: SVD",
            [Input("general", square, dtype)],
            lambda xp, a: tuple(xp.linalg.svd(a, full_matrices=False)),
            canonical=_of_svd,
        )
    large = Input("general", (4096, 4096), double)
    yield solver("solver: singular values", [large], lambda xp, a: xp.linalg.svdvals(a), raced=False)
    yield solver(
        "solver: eig",
        [Input("general", (512, 512), double)],
        lambda xp, a: xp.linalg.eig(a)[0],
        canonical=_of_eig,
        raced=False,
    )
    yield solver(
        "solver: slogdet", [Input("general", (2048, 2048), double)], lambda xp, a: tuple(xp.linalg.slogdet(a))
    )
    yield solver(
        "solver: triangular",
        [Input("positive", (4096, 4096), single), normal(4096, 256)],
        lambda xp, a, b: xp.linalg.solve_triangular(a, b, lower=True),
        torch=lambda xp, a, b: xp.linalg.solve_triangular(a, b, upper=False),
        cupy=lambda xp, a, b: cupy_linalg.solve_triangular(a, b, lower=True),
        jax=lambda xp, a, b: jax.lax.linalg.triangular_solve(a, b, left_side=True, lower=True),
    )


def _transforms() -> Iterator[Case]:
    shape: tuple[int, ...]
    for shape in ((1 << 24,), (16384, 1024)):
        yield vendor("fft: rows", [normal(*shape, dtype="complex64")], lambda xp, x: xp.fft.fft(x))
    for shape, dtype in (((256,) * 3, "complex64"), ((4096,) * 2, "complex64"), ((128,) * 3, "complex128")):
        yield vendor("fft: fftn", [normal(*shape, dtype=dtype)], lambda xp, x: xp.fft.fftn(x))
    for x in (normal(256, 256, 256), normal(4096, 4096)):
        yield vendor("fft: rfftn", [x], lambda xp, x: xp.fft.rfftn(x))
    yield vendor("fft: rfftn and back", [normal(4096, 4096)], lambda xp, x: xp.fft.irfftn(xp.fft.rfftn(x)))


def cases() -> Iterator[Case]:
    yield from _products()
    yield from _solvers()
    yield from _transforms()
