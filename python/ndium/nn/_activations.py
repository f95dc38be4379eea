"""Activation functions. They work under `fuse`. Integers become `float64`, except in `relu` and `relu6`."""

from typing import Literal

from ndium._core import Array, activate
from ndium._types import Operand

__all__ = [
    "elu",
    "gelu",
    "hard_sigmoid",
    "hard_tanh",
    "leaky_relu",
    "log_sigmoid",
    "mish",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "silu",
    "softplus",
    "softsign",
    "swish",
]


def elu(x: Operand, /, alpha: float = 1.0) -> Array:
    """`x` above zero, and `alpha * (exp(x) - 1)` below."""
    return activate("elu", x, alpha)


def gelu(x: Operand, /, approximate: Literal["none", "tanh"] = "none") -> Array:
    """`x` times the chance that a standard normal value is less than `x`.

    With `approximate="tanh"` it is `x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2`, as in GPT-2.

    >>> f"{gelu(-10.0):.6e}"
    '-7.619853e-23'
    """
    if approximate not in ("none", "tanh"):
        raise ValueError(f"gelu: approximate must be 'none' or 'tanh', not {approximate!r}")
    return activate("gelu" if approximate == "none" else "gelu_tanh", x)


def hard_sigmoid(x: Operand, /) -> Array:
    """`(x + 3) / 6`, clipped to `[0, 1]`."""
    return activate("hard_sigmoid", x)


def hard_tanh(x: Operand, /, min_val: float = -1.0, max_val: float = 1.0) -> Array:
    """`x`, clipped to `[min_val, max_val]`."""
    return activate("hard_tanh", x, min_val, max_val)


def leaky_relu(x: Operand, /, negative_slope: float = 0.01) -> Array:
    """`x` above zero, and `negative_slope * x` below."""
    return activate("leaky_relu", x, negative_slope)


def log_sigmoid(x: Operand, /) -> Array:
    """`log(sigmoid(x))`, which stays accurate where the sigmoid rounds to 0 or 1."""
    return activate("log_sigmoid", x)


def mish(x: Operand, /) -> Array:
    """`x * tanh(softplus(x))`."""
    return activate("mish", x)


def relu(x: Operand, /) -> Array:
    """`maximum(x, 0)`. NaN stays NaN, as in all activations."""
    return activate("relu", x)


def relu6(x: Operand, /) -> Array:
    """`x`, clipped to `[0, 6]`."""
    return activate("relu6", x)


def selu(x: Operand, /) -> Array:
    """`elu`, with the `alpha` and the scale that keep a standard normal input's mean and variance."""
    return activate("selu", x)


def sigmoid(x: Operand, /) -> Array:
    """`1 / (1 + exp(-x))`, the logistic function."""
    return activate("sigmoid", x)


def silu(x: Operand, /) -> Array:
    """`x * sigmoid(x)`. `swish` is another name for it."""
    return activate("silu", x)


def softplus(x: Operand, /) -> Array:
    """`log(1 + exp(x))`, which neither overflows nor loses a tiny result."""
    return activate("softplus", x)


def softsign(x: Operand, /) -> Array:
    """`x / (1 + abs(x))`."""
    return activate("softsign", x)


swish = silu
