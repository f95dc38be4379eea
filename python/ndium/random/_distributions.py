"""The distributions that `Generator` and `RandomState` share. The commonest are native, in their base."""

import warnings
from typing import Any, Literal

from ndium._core import Array
from ndium._dtypes import float64
from ndium._types import ArrayLike, DTypeLike, Integers
from ndium.random._source import Source

Size = Integers | None


class Distributions(Source):
    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike = float64, method: str = "zig", out: Array | None = None
    ) -> Any:
        """Exponentially distributed values with mean 1. Either `method` gives those of inversion."""
        if method not in ("zig", "inv"):
            raise ValueError(f"standard_exponential: method must be 'zig' or 'inv', not {method!r}")
        return self._fill("standard_exponential", size, dtype, out, 1.0)

    def standard_gamma(
        self, shape: ArrayLike, size: Size = None, dtype: DTypeLike = float64, out: Array | None = None
    ) -> Any:
        """Gamma values with scale 1."""
        return self._fill("standard_gamma", size, dtype, out, shape, 1.0)

    def lognormal(
        self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Values whose logarithm is `normal(mean, sigma)`."""
        return self._sample("lognormal", size, dtype, mean, sigma)

    def gamma(
        self, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Gamma values, whose mean is `shape * scale`."""
        return self._sample("gamma", size, dtype, shape, scale)

    def beta(self, a: ArrayLike, b: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Beta values, whose mean is `a / (a + b)`."""
        return self._sample("beta", size, dtype, a, b)

    def chisquare(self, df: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Chi-square values with `df` degrees of freedom."""
        return self._sample("chisquare", size, dtype, df)

    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Sums of the squares of `df` normal values, whose means' squares add up to `nonc`."""
        return self._sample("noncentral_chisquare", size, dtype, df, nonc)

    def f(self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Ratios of two chi-square values, each over its degrees of freedom."""
        return self._sample("f", size, dtype, dfnum, dfden)

    def noncentral_f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        nonc: ArrayLike,
        size: Size = None,
        *,
        dtype: DTypeLike = float64,
    ) -> Any:
        """`f` with a noncentral numerator."""
        return self._sample("noncentral_f", size, dtype, dfnum, dfden, nonc)

    def standard_t(self, df: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Student's t values with `df` degrees of freedom."""
        return self._sample("standard_t", size, dtype, df)

    def standard_cauchy(self, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Cauchy values with median 0 and quartiles of -1 and 1."""
        return self._sample("standard_cauchy", size, dtype)

    def laplace(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Values at an exponential distance to either side of `loc`."""
        return self._sample("laplace", size, dtype, loc, scale)

    def logistic(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Values whose distribution function is the sigmoid of `(x - loc) / scale`."""
        return self._sample("logistic", size, dtype, loc, scale)

    def gumbel(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Gumbel's values for a maximum, with mode `loc`."""
        return self._sample("gumbel", size, dtype, loc, scale)

    def rayleigh(self, scale: ArrayLike = 1.0, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """The lengths of pairs of `normal(0, scale)` values."""
        return self._sample("rayleigh", size, dtype, scale)

    def weibull(self, a: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Weibull values with shape `a` and scale 1."""
        return self._sample("weibull", size, dtype, a)

    def pareto(self, a: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Lomax's values with shape `a`. They start at 0, so add 1 for Pareto's own."""
        return self._sample("pareto", size, dtype, a)

    def power(self, a: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64) -> Any:
        """Values from 0 to 1 whose distribution function is `x ** a`."""
        return self._sample("power", size, dtype, a)

    def triangular(
        self,
        left: ArrayLike,
        mode: ArrayLike,
        right: ArrayLike,
        size: Size = None,
        *,
        dtype: DTypeLike = float64,
    ) -> Any:
        """Values whose density rises in a line from `left` to `mode`, and falls to `right`."""
        return self._sample("triangular", size, dtype, left, mode, right)

    def wald(
        self, mean: ArrayLike, scale: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Inverse Gaussian values, whose variance is `mean ** 3 / scale`."""
        return self._sample("wald", size, dtype, mean, scale)

    def vonmises(
        self, mu: ArrayLike, kappa: ArrayLike, size: Size = None, *, dtype: DTypeLike = float64
    ) -> Any:
        """Angles from -pi to pi around `mu`, with the concentration `kappa`."""
        return self._sample("vonmises", size, dtype, mu, kappa)

    def binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Any:
        """How many of `n` trials succeed, when each has chance `p`. `n` is at most 1e15."""
        return self._sample("binomial", size, float64, n, p)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None) -> Any:
        """Poisson's counts with mean `lam`, which is at most 1e15."""
        return self._sample("poisson", size, float64, lam)

    def geometric(self, p: ArrayLike, size: Size = None) -> Any:
        """How many trials it takes to succeed once, when each has chance `p`."""
        return self._sample("geometric", size, float64, p)

    def negative_binomial(self, n: ArrayLike, p: ArrayLike, size: Size = None) -> Any:
        """How many trials fail before `n` succeed, when each has chance `p`."""
        return self._sample("negative_binomial", size, float64, n, p)

    def hypergeometric(self, ngood: ArrayLike, nbad: ArrayLike, nsample: ArrayLike, size: Size = None) -> Any:
        """How many good items are among `nsample` that are taken without replacement. Each kind has at most 1e9."""
        return self._sample("hypergeometric", size, float64, ngood, nbad, nsample)

    def logseries(self, p: ArrayLike, size: Size = None) -> Any:
        """Counts from 1 up, with chances in proportion to `p ** k / k`."""
        return self._sample("logseries", size, float64, p)

    def zipf(self, a: ArrayLike, size: Size = None) -> Any:
        """Counts from 1 up, with chances in proportion to `k ** -a`."""
        return self._sample("zipf", size, float64, a)

    def multinomial(self, n: ArrayLike, pvals: ArrayLike, size: Size = None) -> Array:
        """How many of `n` trials have each outcome, whose chances lie along the last axis of `pvals`.

        As in NumPy, the last outcome takes whatever chance the others leave.
        """
        return self._multinomial(n, pvals, size)

    def dirichlet(self, alpha: ArrayLike, size: Size = None) -> Array:
        """Vectors that add up to 1, along a new last axis. Their mean is `alpha / sum(alpha)`."""
        return self._dirichlet(self._arrays(alpha)[0], size)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
    ) -> Array:
        """Normal vectors with this mean and covariance, along a new last axis.

        `check_valid` says what happens if `cov` is not symmetric and positive semidefinite within `tol`. "svd" and
        "eigh" both use its symmetric root. "cholesky" is faster, and needs it to be definite.
        """
        op = "multivariate_normal"
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f"{op}: check_valid must be 'warn', 'raise' or 'ignore', not {check_valid!r}")
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError(f"{op}: method must be 'svd', 'eigh' or 'cholesky', not {method!r}")

        def complain() -> None:
            problem = f"{op}: the covariance is not symmetric positive-semidefinite"
            if check_valid == "raise":
                raise ValueError(problem)
            if check_valid == "warn":
                warnings.warn(problem, RuntimeWarning, stacklevel=3)

        return self._multivariate_normal(self._arrays(mean, cov), size, (method == "cholesky", tol), complain)
