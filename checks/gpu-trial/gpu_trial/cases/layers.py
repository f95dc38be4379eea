"""The layers of neural networks, and distances."""

from collections.abc import Iterator
from typing import Any

from gpu_trial.cases.case import Case, F, case, jax, normal, scaled, uniform

EPSILON = 1e-5


def softmax(xp: Any, x: Any) -> Any:
    """For CuPy, which has no layers."""
    powers = xp.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _layer_norm(xp: Any, x: Any, weight: Any, bias: Any) -> Any:
    wide = x.astype(xp.float32, copy=False)
    centred = wide - wide.mean(axis=-1, keepdims=True)
    scale = 1 / xp.sqrt((centred * centred).mean(axis=-1, keepdims=True) + EPSILON)
    return (centred * scale * weight + bias).astype(x.dtype, copy=False)


def _rms_norm(xp: Any, x: Any, weight: Any) -> Any:
    wide = x.astype(xp.float32, copy=False)
    scale = 1 / xp.sqrt((wide * wide).mean(axis=-1, keepdims=True) + EPSILON)
    return (wide * scale * weight).astype(x.dtype, copy=False)


def _cdist_by_product(xp: Any, a: Any, b: Any) -> Any:
    return xp.sqrt(xp.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * (a @ b.T), 0))


def _city_block(xp: Any, a: Any, b: Any) -> Any:
    return xp.abs(a[:, None] - b).sum(axis=-1)


def cases() -> Iterator[Case]:
    for x in (
        normal(16384, 4096),
        normal(1 << 19, 128),
        normal(64, 50257),
        normal(16384, 4096, dtype="float16"),
    ):
        yield case(
            "layer: softmax",
            [x],
            lambda xp, x: xp.nn.softmax(x),
            torch=lambda xp, x: xp.softmax(x, -1),
            cupy=softmax,
            jax=lambda xp, x: jax.nn.softmax(x),
        )
    yield case(
        "layer: log softmax",
        [normal(1024, 50257)],
        lambda xp, x: xp.nn.log_softmax(x),
        torch=lambda xp, x: xp.log_softmax(x, -1),
        cupy=lambda xp, x: xp.log(softmax(xp, x)),
        jax=lambda xp, x: jax.nn.log_softmax(x),
    )
    for rows, width, dtype in ((1 << 16, 768, "float32"), (16384, 4096, "float16")):
        inputs = [normal(rows, width, dtype=dtype), uniform(width, dtype=dtype), normal(width, dtype=dtype)]
        yield case(
            "layer: layer norm",
            inputs,
            lambda xp, x, weight, bias: xp.nn.layer_norm(x, weight, bias, EPSILON),
            torch=lambda xp, x, weight, bias: F.layer_norm(x, weight.shape, weight, bias, EPSILON),
            cupy=_layer_norm,
            jax=_layer_norm,
        )
        yield case(
            "layer: RMS norm",
            inputs[:2],
            lambda xp, x, weight: xp.nn.rms_norm(x, weight, EPSILON),
            torch=lambda xp, x, weight: F.rms_norm(x, weight.shape, weight, EPSILON),
            cupy=_rms_norm,
            jax=_rms_norm,
        )
    yield case(
        "layer: GELU",
        [normal(16384, 4096)],
        lambda xp, x: xp.nn.gelu(x),
        torch=lambda xp, x: F.gelu(x),
        cupy=None,
        jax=lambda xp, x: jax.nn.gelu(x, approximate=False),
    )
    for images, filters, stride, dtype in (
        ((32, 64, 56, 56), (64, 64, 3, 3), 1, "float32"),
        ((32, 3, 224, 224), (64, 3, 7, 7), 2, "float32"),
        ((32, 256, 14, 14), (256, 256, 3, 3), 1, "float16"),
    ):
        margin, (batch, _, side, _), (outputs, channels, size, _) = filters[-1] // 2, images, filters
        yield case(
            f"layer: conv {size}x{size}",
            [normal(*images, dtype=dtype), normal(*filters, dtype=dtype, seed=1)],
            lambda xp, x, w, s=stride, p=margin: xp.nn.conv(x, w, stride=s, padding=p),
            torch=lambda xp, x, w, s=stride, p=margin: F.conv2d(x, w, stride=s, padding=p),
            cupy=None,
            jax=lambda xp, x, w, s=stride, p=margin: jax.lax.conv(x, w, (s, s), [(p, p)] * 2),
            limit=dtype,
            flops=2 * batch * outputs * channels * (size * side // stride) ** 2,
            calls_vendor=True,
        )
    yield case(
        "layer: max pool",
        [normal(32, 64, 112, 112)],
        lambda xp, x: xp.nn.max_pool(x, 2),
        torch=lambda xp, x: F.max_pool2d(x, 2),
        cupy=None,
        jax=lambda xp, x: jax.lax.reduce_window(x, -xp.inf, jax.lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID"),
        exact=True,
    )
    yield case(
        "signal: convolve with 65 taps",
        [normal(1 << 22), normal(65, seed=1)],
        lambda xp, x, taps: xp.convolve(x, taps, mode="valid"),
        torch=lambda xp, x, taps: F.conv1d(x[None, None], taps.flip(0)[None, None])[0, 0],
        calls_vendor=True,
    )
    for width in (3, 128):
        points = [normal(4096, width), normal(4096, width, seed=1)]
        by_differences = scaled(width) == 3
        yield case(
            "distance: Euclidean",
            points,
            lambda xp, a, b: xp.cdist(a, b),
            torch=lambda xp, a, b: xp.cdist(a, b),
            cupy=_cdist_by_product,
            jax=(lambda xp, a, b: xp.linalg.norm(a[:, None] - b, axis=-1))
            if by_differences
            else _cdist_by_product,
            calls_vendor=True,
        )
    yield case(
        "distance: city block",
        [normal(2048, 64), normal(2048, 64, seed=1)],
        lambda xp, a, b: xp.cdist(a, b, "cityblock"),
        torch=lambda xp, a, b: xp.cdist(a, b, p=1),
        cupy=_city_block,
        jax=_city_block,
        limit="",
    )
