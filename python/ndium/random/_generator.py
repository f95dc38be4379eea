"""NumPy's `Generator`. Saved pickles name this module."""

import math
from typing import Any, Literal, Self, SupportsIndex

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import float64
from ndium._types import ArrayLike, DeviceLike, DTypeLike
from ndium.random._bits import PCG64, BitGenerator
from ndium.random._distributions import Distributions, Size
from ndium.random._seeds import Seed


class Generator(_core.ModernSource, Distributions):
    """A seeded source of random arrays, which `default_rng` makes. It is not for cryptography.

    The methods are NumPy's, but the stream is ndium's own. It is the same at any number of threads, on every device,
    and in later versions. Parameters broadcast to `size`, or without one to each other. A single value is one of
    Python's numbers, or on a GPU a scalar. Threads may share a generator.
    """

    def __init__(
        self, bit_generator: BitGenerator | Seed = None, *, device: DeviceLike | None = None
    ) -> None:
        self._start(
            bit_generator if isinstance(bit_generator, BitGenerator) else PCG64(bit_generator), device
        )

    @property
    def bit_generator(self) -> BitGenerator:
        """The position in the stream, which this generator moves."""
        return self._bit_generator

    def spawn(self, n_children: SupportsIndex) -> list[Self]:
        """Generators that are independent of this one and of each other, for threads or workers."""
        return [type(self)(bits, device=self.device) for bits in self._bit_generator.spawn(n_children)]

    def truncated_normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        *,
        low: ArrayLike = -math.inf,
        high: ArrayLike = math.inf,
        dtype: DTypeLike = float64,
    ) -> Any:
        """Those values of `normal(loc, scale)` that lie from `low` to `high`.

        The limits are values, not numbers of deviations. An interval far out in a tail costs no more than any other.
        """
        return self._sample("truncated_normal", size, dtype, loc, scale, low, high)

    def bernoulli(self, p: ArrayLike = 0.5, size: Size = None) -> Any:
        """Bools that are true with chance `p`."""
        return self._sample("bernoulli", size, float64, p)

    def multivariate_hypergeometric(
        self,
        colors: ArrayLike,
        nsample: int,
        size: Size = None,
        method: Literal["marginals", "count"] = "marginals",
    ) -> Array:
        """How many of each kind are among `nsample` items that are taken without replacement.

        `colors` has the number of items of each kind. Either `method` gives the draws of "marginals".
        """
        if method not in ("marginals", "count"):
            raise ValueError(
                f"multivariate_hypergeometric: method must be 'marginals' or 'count', not {method!r}"
            )
        return self._multivariate_hypergeometric(self._arrays(colors)[0], nsample, size)

    def permuted(self, x: ArrayLike, *, axis: int | None = None, out: Array | None = None) -> Array:
        """A copy of `x` with each lane along `axis` in a random order of its own. None mixes all the elements."""
        (x,) = self._arrays(x)
        target = x if out is None else asarray(out, copy=False)
        if (target.shape, target.dtype) != (x.shape, x.dtype):
            raise ValueError(
                f"permuted: out must be {x.shape} of {x.dtype}, not {target.shape} of {target.dtype}"
            )
        mixed: Array = (
            self.permutation(x.reshape(-1)).reshape(x.shape) if axis is None else self._permuted(x, axis)
        )
        if out is None:
            return mixed
        target[...] = mixed
        return out


def default_rng(
    seed: Seed | BitGenerator | Distributions = None, *, device: DeviceLike | None = None
) -> Generator:
    """A generator for `seed`: an integer, a sequence of them, or None for one from the operating system.

    Its results are on `device`, or on that of the arrays among a method's arguments. A generator is returned as it
    is. Given a bit generator or a `RandomState`, the result shares its stream.
    """
    if not isinstance(seed, Distributions):
        return Generator(seed, device=device)
    if device is not None and seed.device != device:
        raise ValueError(f"default_rng: the generator is for {seed.device}, not {device}")
    return seed if isinstance(seed, Generator) else Generator(seed._bit_generator, device=seed.device)
