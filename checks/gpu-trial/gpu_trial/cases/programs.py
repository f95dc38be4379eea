"""Whole programs. JAX compiles each as one, and ndium and CuPy fuse what their users would."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from gpu_trial.cases.case import Case, F, Input, case, integers, jax, normal, uniform
from gpu_trial.cases.layers import softmax

program = partial(case, limit="", calls_vendor=True)


@cache
def _fused(xp: Any, function: Callable[..., Any]) -> Any:
    def bound(*arrays: Any) -> Any:
        return function(xp, *arrays)

    return xp.fuse(bound) if xp.__name__ in ("ndium", "cupy") else bound


def _softmax(xp: Any, x: Any) -> Any:
    match xp.__name__:
        case "ndium":
            return xp.nn.softmax(x)
        case "torch":
            return xp.softmax(x, -1)
    return softmax(xp, x)


def _descend(xp: Any, weights: Any, gradient: Any) -> Any:
    return weights - 0.5 * gradient


def _training_step(xp: Any, x: Any, targets: Any, w1: Any, w2: Any) -> Any:
    """One step of gradient descent on a network with one hidden layer. Its activation is smooth, so that rounding
    cannot switch a unit off in one library and on in another."""
    hidden = xp.tanh(x @ w1 / math.sqrt(len(w1)))
    errors = (_softmax(xp, hidden @ w2 / math.sqrt(len(w2))) - targets) / len(x)
    back = errors @ w2.T * (1 - hidden * hidden)
    return _fused(xp, _descend)(w1, x.T @ back), _fused(xp, _descend)(w2, hidden.T @ errors)


def _k_means(xp: Any, noise: Any, centres: Any, labels: Any) -> Any:
    """Five rounds on points that lie close about their centres, so that none is near a boundary."""
    points, k = centres[labels] + 0.05 * noise, len(centres)
    for _ in range(5):
        nearest = xp.argmin((centres * centres).sum(axis=1) - 2 * (points @ centres.T), axis=1)
        match xp.__name__:
            case "ndium":
                sums, counts = xp.segment_sum(points, nearest, k), xp.bincount(nearest, minlength=k)
            case "torch":
                sums, counts = (
                    xp.zeros_like(centres).index_add_(0, nearest, points),
                    nearest.bincount(minlength=k),
                )
            case "jax.numpy":
                sums, counts = jax.ops.segment_sum(points, nearest, k), xp.bincount(nearest, length=k)
            case _:
                sums, counts = xp.zeros_like(centres), xp.bincount(nearest, minlength=k)
                xp.add.at(sums, nearest, points)
        centres = sums / (counts if xp.__name__ == "torch" else counts.astype(sums.dtype))[:, None]
    return centres


def _mean_of_four(xp: Any, north: Any, south: Any, west: Any, east: Any) -> Any:
    return 0.25 * (north + south + west + east)


def _stencil(xp: Any, u: Any) -> Any:
    """Ten Jacobi sweeps of Laplace's equation."""
    u = u + 0
    for _ in range(10):
        inner = _fused(xp, _mean_of_four)(u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:])
        if xp.__name__ == "jax.numpy":
            u = u.at[1:-1, 1:-1].set(inner)
        else:
            u[1:-1, 1:-1] = inner
    return u


def _black_scholes(xp: Any, price: Any, strike: Any, years: Any) -> Any:
    """The value of a call, with the normal distribution as Abramowitz and Stegun approximate it."""

    def distribution(d: Any) -> Any:
        k = 1 / (1 + 0.2316419 * xp.abs(d))
        series = k * (
            0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429)))
        )
        tail = 0.3989422804014327 * xp.exp(-0.5 * d * d) * series
        return xp.where(d > 0, 1 - tail, tail)

    rate, volatility = 0.02, 0.3
    spread = volatility * xp.sqrt(years)
    d = (xp.log(price / strike) + (rate + volatility**2 / 2) * years) / spread
    return price * distribution(d) - strike * xp.exp(-rate * years) * distribution(d - spread)


def _attention(xp: Any, q: Any, k: Any, v: Any) -> Any:
    return _softmax(xp, (q / math.sqrt(q.shape[-1])) @ k.swapaxes(-1, -2)) @ v


def _conjugate_gradient(xp: Any, a: Any, b: Any) -> Any:
    """Eight iterations, with no test for the end, so that nothing is read by the host."""
    x, residual, direction, size = 0 * b, b, b, b @ b
    for _ in range(8):
        image = a @ direction
        step = size / (direction @ image)
        x, residual = x + step * direction, residual - step * image
        size, before = residual @ residual, size
        direction = residual + size / before * direction
    return x


def _pull(xp: Any, x: Any, y: Any, z: Any, x0: Any, y0: Any, z0: Any) -> Any:
    dx, dy, dz = x - x0, y - y0, z - z0
    squares = dx * dx + dy * dy + dz * dz + 0.01
    return xp.sum(dx / (squares * xp.sqrt(squares)), axis=1)


def _accelerations(xp: Any, x: Any, y: Any, z: Any) -> Any:
    """Of equal masses under softened gravity, along the first axis."""
    return _fused(xp, _pull)(x, y, z, x[:, None], y[:, None], z[:, None])


def cases() -> Iterator[Case]:
    for batch, width in ((128, 256), (8192, 2048)):
        inputs = [
            normal(batch, 784),
            uniform(batch, 10),
            normal(784, width, seed=1),
            normal(width, 10, seed=2),
        ]
        yield program("program: training step", inputs, _training_step)
    inputs = [normal(1 << 20, 32), normal(64, 32, seed=1), integers(1 << 20, below=64)]
    yield program("program: k-means", inputs, _k_means, slack=10)
    yield program("program: stencil", [normal(4096, 4096)], _stencil, calls_vendor=False)
    inputs = [uniform(1 << 24, seed=seed) for seed in range(3)]
    yield case("program: Black-Scholes", inputs, _black_scholes, fused=True)
    yield program(
        "program: attention",
        [normal(4, 8, 1024, 64, seed=seed) for seed in range(3)],
        _attention,
        torch=lambda xp, q, k, v: F.scaled_dot_product_attention(q, k, v),
    )
    inputs = [Input("positive", (4096, 4096), "float64"), normal(4096, dtype="float64")]
    yield program("program: conjugate gradient", inputs, _conjugate_gradient)
    inputs = [normal(8192, seed=seed) for seed in range(3)]
    yield program("program: n bodies", inputs, _accelerations, calls_vendor=False)
