"""NumPy's older interface, `RandomState`."""

from collections.abc import Mapping
from typing import Any

from ndium import _core
from ndium._types import DeviceLike
from ndium.random._bits import ALGORITHM, MT19937, BitGenerator
from ndium.random._distributions import Distributions, Size
from ndium.random._seeds import Seed


class RandomState(_core.LegacySource, Distributions):
    """A source of random arrays with NumPy's older methods, such as `rand` and `randint`.

    It keeps the promises of `Generator`, and gives a seed another stream than that does.
    """

    def __init__(self, seed: BitGenerator | Seed = None, *, device: DeviceLike | None = None) -> None:
        self._start(seed if isinstance(seed, BitGenerator) else MT19937(seed), device)

    def seed(self, seed: Seed = None) -> None:
        """Starts again from `seed`, or without one from the operating system's entropy."""
        self._bit_generator._reseed(seed)

    def get_state(self, legacy: bool = True) -> Any:
        """The position for `set_state`: a tuple, or without `legacy` a dict."""
        return (ALGORITHM, self.state, 0, 0, 0.0) if legacy else self._bit_generator.state

    def set_state(self, state: Any) -> None:
        """Goes back to a position that `get_state` gave."""
        if isinstance(state, tuple | list) and len(state) > 1 and state[0] == ALGORITHM:
            self.state = state[1]
        else:
            self._bit_generator.state = state if isinstance(state, Mapping) else {}

    def random_sample(self, size: Size = None) -> Any:
        """Uniformly distributed values in `[0, 1)`."""
        return self.random(size)

    def random_integers(self, low: int, high: int | None = None, size: Size = None) -> Any:
        """Integers from `low` up to and including `high`. A single limit is the upper one, and the lower is 1."""
        return self.randint(1, low + 1, size) if high is None else self.randint(low, high + 1, size)

    def tomaxint(self, size: Size = None) -> Any:
        """Integers from 0 up to and including the greatest int64."""
        return self.randint(0, 2**63, size)
