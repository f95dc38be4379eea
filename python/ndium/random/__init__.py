"""Random arrays, with NumPy's names. The streams are ndium's own, so a seed does not give NumPy's values.

>>> from ndium.random import default_rng
>>> default_rng(42).integers(1, 7, size=5)
Array([3, 3, 6, 2, 6])

The functions of this module draw from one `RandomState`, which `seed` sets.

>>> seed(0)
>>> randn(2, 3).shape
(2, 3)
"""

import typing as _typing

from ndium._imports import after_import as _after_import
from ndium.random._bits import (
    MT19937 as MT19937,
    PCG64 as PCG64,
    PCG64DXSM as PCG64DXSM,
    SFC64 as SFC64,
    BitGenerator as BitGenerator,
    Philox as Philox,
)
from ndium.random._generator import Generator as Generator, default_rng as default_rng
from ndium.random._legacy import RandomState as RandomState
from ndium.random._seeds import Seed as _Seed, SeedSequence as SeedSequence

_rand = RandomState()

beta = _rand.beta
binomial = _rand.binomial
bytes = _rand.bytes
chisquare = _rand.chisquare
choice = _rand.choice
dirichlet = _rand.dirichlet
exponential = _rand.exponential
f = _rand.f
gamma = _rand.gamma
geometric = _rand.geometric
get_state = _rand.get_state
gumbel = _rand.gumbel
hypergeometric = _rand.hypergeometric
laplace = _rand.laplace
logistic = _rand.logistic
lognormal = _rand.lognormal
logseries = _rand.logseries
multinomial = _rand.multinomial
multivariate_normal = _rand.multivariate_normal
negative_binomial = _rand.negative_binomial
noncentral_chisquare = _rand.noncentral_chisquare
noncentral_f = _rand.noncentral_f
normal = _rand.normal
pareto = _rand.pareto
permutation = _rand.permutation
poisson = _rand.poisson
power = _rand.power
rand = _rand.rand
randint = _rand.randint
randn = _rand.randn
random = _rand.random
random_integers = _rand.random_integers
random_sample = _rand.random_sample
rayleigh = _rand.rayleigh
set_state = _rand.set_state
shuffle = _rand.shuffle
standard_cauchy = _rand.standard_cauchy
standard_exponential = _rand.standard_exponential
standard_gamma = _rand.standard_gamma
standard_normal = _rand.standard_normal
standard_t = _rand.standard_t
triangular = _rand.triangular
uniform = _rand.uniform
vonmises = _rand.vonmises
wald = _rand.wald
weibull = _rand.weibull
zipf = _rand.zipf
ranf = sample = random_sample

if not _typing.TYPE_CHECKING:
    __all__ = sorted(name for name in dir() if not name.startswith("_"))


def seed(seed: _Seed = None) -> None:
    """Starts this module's functions again from `seed`, or without one from the operating system's entropy.

    NumPy's are seeded too, now or once it is imported, since pandas, SciPy and scikit-learn draw from those.
    """
    _rand.seed(seed)
    theirs = seed if seed is None or (isinstance(seed, int) and seed < 2**32) else _rand.state[0] % 2**32
    _after_import("numpy.random", lambda module: module.seed(theirs))
