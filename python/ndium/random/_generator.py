"""The generator's distributions."""

import math
import operator
from typing import Any, SupportsIndex

from ndium._core import Array
from ndium._creation import asarray
from ndium._selection import take
from ndium._types import ArrayLike, DeviceLike, DTypeLike, Integers
from ndium.exceptions import AxisError
from ndium.random._source import Seed, Source


def _filled(op: str, out: Array | None, values: Array) -> Array:
    if out is None:
        return values
    if (out.shape, out.dtype) != (values.shape, values.dtype):
        raise ValueError(
            f"{op}: out must be {values.shape} of {values.dtype}, not {out.shape} of {out.dtype}"
        )
    out[...] = values
    return out


class Generator(Source):
    """A seeded source of random arrays, which `default_rng` makes. It is not for cryptography.

    The methods are NumPy's, but the stream is ndium's own. It is the same at any number of threads, on every device,
    and in later versions. Parameters broadcast to `size`, or without one to each other. A single value is an array
    with no axes. Threads may share a generator.
    """

    def _sample(
        self, op: str, size: Integers | None, dtype: DTypeLike = "float64", **parameters: Any
    ) -> Array:
        device, values = self._placed(*parameters.values())
        return self._stream.sample(op, list(zip(parameters, values, strict=True)), size, dtype, device)

    def _standard(
        self, op: str, size: Integers | None, dtype: DTypeLike, out: Array | None, **parameters: Any
    ) -> Array:
        size = out.shape if size is None and out is not None else size
        return _filled(op, out, self._sample(op, size, dtype, **parameters))

    def random(
        self, size: Integers | None = None, dtype: DTypeLike = "float64", out: Array | None = None
    ) -> Array:
        """Uniformly distributed values in `[0, 1)`."""
        return self._standard("random", size, dtype, out, low=0.0, high=1.0)

    def uniform(
        self,
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Integers | None = None,
        *,
        dtype: DTypeLike = "float64",
    ) -> Array:
        """Uniform values from `low` up to `high`, which even rounding never gives unless they are equal."""
        return self._sample("uniform", size, dtype, low=low, high=high)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Integers | None = None,
        dtype: DTypeLike = "int64",
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, which comes only with `endpoint`. A single limit is the upper one."""
        device, limits = self._placed(*((0, low) if high is None else (low, high)))
        # A limit such as 1e6 is taken, as in NumPy.
        limits = [int(x) if isinstance(x, float) and x.is_integer() else x for x in limits]
        return self._stream.integers(limits, endpoint, size, dtype, device)

    def standard_normal(
        self, size: Integers | None = None, dtype: DTypeLike = "float64", out: Array | None = None
    ) -> Array:
        """Normal values with mean 0 and standard deviation 1."""
        return self._standard("standard_normal", size, dtype, out, loc=0.0, scale=1.0)

    def normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Integers | None = None,
        *,
        dtype: DTypeLike = "float64",
    ) -> Array:
        """Normal values with mean `loc` and standard deviation `scale`."""
        return self._sample("normal", size, dtype, loc=loc, scale=scale)

    def truncated_normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Integers | None = None,
        *,
        low: ArrayLike = -math.inf,
        high: ArrayLike = math.inf,
        dtype: DTypeLike = "float64",
    ) -> Array:
        """Those values of `normal(loc, scale)` that lie from `low` to `high`.

        The limits are values, not numbers of deviations. An interval far out in a tail costs no more than any other.
        """
        return self._sample("truncated_normal", size, dtype, loc=loc, scale=scale, low=low, high=high)

    def lognormal(
        self,
        mean: ArrayLike = 0.0,
        sigma: ArrayLike = 1.0,
        size: Integers | None = None,
        *,
        dtype: DTypeLike = "float64",
    ) -> Array:
        """Values whose logarithm is `normal(mean, sigma)`."""
        return self._sample("lognormal", size, dtype, mean=mean, sigma=sigma)

    def standard_exponential(
        self, size: Integers | None = None, dtype: DTypeLike = "float64", *, out: Array | None = None
    ) -> Array:
        """Exponentially distributed values with mean 1."""
        return self._standard("standard_exponential", size, dtype, out, scale=1.0)

    def exponential(
        self, scale: ArrayLike = 1.0, size: Integers | None = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Exponentially distributed values with mean `scale`."""
        return self._sample("exponential", size, dtype, scale=scale)

    def standard_gamma(
        self,
        shape: ArrayLike,
        size: Integers | None = None,
        dtype: DTypeLike = "float64",
        out: Array | None = None,
    ) -> Array:
        """Gamma values with scale 1."""
        return self._standard("standard_gamma", size, dtype, out, shape=shape, scale=1.0)

    def gamma(
        self,
        shape: ArrayLike,
        scale: ArrayLike = 1.0,
        size: Integers | None = None,
        *,
        dtype: DTypeLike = "float64",
    ) -> Array:
        """Gamma values, whose mean is `shape * scale`."""
        return self._sample("gamma", size, dtype, shape=shape, scale=scale)

    def beta(
        self, a: ArrayLike, b: ArrayLike, size: Integers | None = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Beta values, whose mean is `a / (a + b)`."""
        return self._sample("beta", size, dtype, a=a, b=b)

    def chisquare(
        self, df: ArrayLike, size: Integers | None = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Chi-square values with `df` degrees of freedom."""
        return self._sample("chisquare", size, dtype, df=df)

    def bernoulli(self, p: ArrayLike = 0.5, size: Integers | None = None) -> Array:
        """Bools that are true with chance `p`."""
        return self._sample("bernoulli", size, p=p)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Integers | None = None) -> Array:
        """How many of `n` trials succeed, when each has chance `p`. `n` is at most 1e15."""
        return self._sample("binomial", size, n=n, p=p)

    def poisson(self, lam: ArrayLike = 1.0, size: Integers | None = None) -> Array:
        """Poisson's counts with mean `lam`, which is at most 1e15."""
        return self._sample("poisson", size, lam=lam)

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Integers | None = None) -> Array:
        """How many of `n` trials have each outcome, whose chances lie along the last axis of `pvals`.

        As in NumPy, the last outcome takes whatever chance the others leave.
        """
        device, (n, pvals) = self._placed(n, pvals)
        given = asarray(pvals, device=None if isinstance(pvals, Array) else device)
        return self._stream.multinomial(n, given, size)

    def choice(
        self,
        a: ArrayLike,
        size: Integers | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """Positions along `axis` of the array `a`, or numbers below the integer `a`.

        Their chances are equal, or those in the vector `p`, which must add up to 1. Without `replace`, each
        is drawn from those that are left. The order is random whatever `shuffle` is.
        """
        device, (a, p_placed) = self._placed(a, 0 if p is None else p)
        weights = None if p is None else p_placed
        if not isinstance(a, Array) or a.ndim == 0:
            return self._stream.choice(
                _count("choice", a), weights, replace, () if size is None else size, device
            )
        indices = self._stream.choice(
            _extent(a, axis), weights, replace, () if size is None else size, device
        )
        return take(a, indices, axis=axis)

    def permutation(self, x: ArrayLike, axis: int = 0) -> Array:
        """A copy of the array `x` with its positions along `axis` in random order, or so the numbers below `x`."""
        device, (x,) = self._placed(x)
        if not isinstance(x, Array) or x.ndim == 0:
            return self._stream.permutation(_count("permutation", x), device)
        return take(x, self._stream.permutation(_extent(x, axis), device), axis=axis)

    def permuted(self, x: ArrayLike, *, axis: int | None = None, out: Array | None = None) -> Array:
        """A copy of `x` with each lane along `axis` in a random order of its own. None mixes all the elements."""
        x = x if isinstance(x, Array) else asarray(x, device=self._device)
        if axis is None:
            return _filled("permuted", out, self.permutation(x.reshape(-1)).reshape(x.shape))
        return _filled("permuted", out, self._stream.permuted(x, axis))

    def shuffle(self, x: Array | list[Any], axis: int = 0) -> None:
        """Puts the positions along `axis` of an array, or the items of a list, in random order, in place."""
        if not isinstance(x, list):
            self.shuffle_together(x, axis=axis)
        elif axis == 0:
            x[:] = [x[index] for index in self._stream.permutation(len(x), "cpu").tolist()]
        else:
            raise ValueError(f"shuffle: a list has only axis 0, not {axis}")

    def shuffle_together(self, *arrays: Array, axis: int = 0) -> None:
        """Shuffles several arrays alike, in place. They must have one extent along `axis`.

        >>> import ndium
        >>> x, labels = ndium.arange(5.0), ndium.arange(5)
        >>> default_rng(0).shuffle_together(x, labels)
        >>> bool((x == labels).all())
        True
        """
        # Shuffling a copy would do nothing, so none is made.
        self._stream.shuffle([asarray(x, copy=False) for x in arrays], axis)


def _count(op: str, number: Any) -> SupportsIndex:
    try:
        return operator.index(number)
    except TypeError:
        raise TypeError(f"{op}: expected an integer or an array with an axis, not {number!r}") from None


def _extent(x: Array, axis: int) -> int:
    if not -x.ndim <= axis < x.ndim:
        raise AxisError(f"axis {axis} is out of range for shape {x.shape}")
    return x.shape[axis]


def default_rng(seed: Seed | Generator = None, *, device: DeviceLike | None = None) -> Generator:
    """A generator for `seed`: an integer, a sequence of them, or None for one from the operating system.

    Its results are on `device`, or on that of the arrays among a method's arguments. A generator is returned as it is.
    """
    if not isinstance(seed, Generator):
        return Generator(seed, device=device)
    if device is not None and seed.device != device:
        raise ValueError(f"default_rng: the generator is for {seed.device}, not {device}")
    return seed
