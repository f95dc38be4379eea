//! The distributions whose parameters may be arrays.

use ndium_core::DType;
use ndium_ops::random::{Distribution, Request};
use ndium_runtime::{Arg, DynArray, devices};

use super::{Generator, argument, evaluated};
use crate::arguments::Part;
use crate::{Array, ArrayRef, Float, Operand, OrPanic, Result, Shape};

/// Each row is a method's docs, its example, its name with its parameters, its elements and its distribution.
macro_rules! distributions {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        fn $name:ident($($parameter:ident: $type:ty),+) -> $output:ty = $distribution:ident;
    )+) => {
        impl Generator {$(
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use ndium::array;\n# let mut rng = ndium::random::Generator::new(1);\n", $example, "\n```")]
            #[track_caller]
            pub fn $name<T: Float>(&mut self, shape: impl Shape, $($parameter: impl Operand<$type>),+) -> Array<$output> {
                let parameters = vec![$((stringify!($parameter), $parameter.into_part())),+];
                let values = self.sample(stringify!($name), Distribution::$distribution, &shape.extents(), parameters, T::DTYPE);
                Array::wrap(values.or_panic())
            }
        )+}
    };
}

distributions! {
    /// Normal values that lie from `low` to `high`, either of which may be infinite. The mean and the standard
    /// deviation are those before truncation. An interval far out in a tail costs no more than any other.
    #[example = "assert!(rng.truncated_normal(1000, 0.0, 0.02, -0.04, 0.04f32).abs().max() <= 0.04);"]
    fn truncated_normal(mean: T, deviation: T, low: T, high: T) -> T = TruncatedNormal;
    /// Values whose logarithm is normal, with the given mean and standard deviation.
    #[example = "assert!(rng.log_normal(1000, 0.0, 1f64).log().mean().abs() < 0.1);"]
    fn log_normal(mean: T, deviation: T) -> T = LogNormal;
    /// Exponentially distributed values, whose mean is `scale`.
    #[example = "assert!((rng.exponential(10_000, 2f64).mean() - 2.0).abs() < 0.1);"]
    fn exponential(scale: T) -> T = Exponential;
    /// Gamma values with the shape parameter `alpha`. Their mean is `alpha * scale`.
    #[example = "assert!(rng.gamma([10_000, 2], array![0.5, 4.0], 2f64).mean_axis(0).all_close(&array![1.0, 8.0], 0.05, 0.0));"]
    fn gamma(alpha: T, scale: T) -> T = Gamma;
    /// Beta values, whose mean is `a / (a + b)`.
    #[example = "assert!((rng.beta(10_000, 1.0, 3f64).mean() - 0.25).abs() < 0.01);"]
    fn beta(a: T, b: T) -> T = Beta;
    /// Chi-square values, with the given degrees of freedom.
    #[example = "assert!((rng.chi_square(10_000, 3f64).mean() - 3.0).abs() < 0.1);"]
    fn chi_square(freedom: T) -> T = ChiSquare;
    /// Values that are `true` with the given chance.
    #[example = "assert_eq!(rng.bernoulli(2, array![0.0, 1.0]), array![false, true]);"]
    fn bernoulli(chance: T) -> bool = Bernoulli;
    /// How many of at most `10^15` trials succeed, when each has the given chance.
    #[example = "assert!((rng.binomial(10_000, 20, 0.25).mean() - 5.0).abs() < 0.1);"]
    fn binomial(trials: i64, chance: T) -> i64 = Binomial;
    /// Poisson's counts, with a mean of at most `10^15`.
    #[example = "assert!((rng.poisson(10_000, 3.0).mean() - 3.0).abs() < 0.1);"]
    fn poisson(mean: T) -> i64 = Poisson;
    /// Laplace's double exponential distribution.
    #[example = "assert!((rng.laplace(10_000, 0.0, 2f64).abs().mean() - 2.0).abs() < 0.1);"]
    fn laplace(location: T, scale: T) -> T = Laplace;
    /// The logistic distribution.
    #[example = "assert!((rng.logistic(10_000, 3.0, 1f64).mean() - 3.0).abs() < 0.1);"]
    fn logistic(location: T, scale: T) -> T = Logistic;
    /// Gumbel's distribution of maxima.
    #[example = "assert!((rng.gumbel(10_000, 0.0, 1f64).mean() - 0.577).abs() < 0.05);"]
    fn gumbel(mode: T, scale: T) -> T = Gumbel;
    /// Rayleigh's distribution: the length of a pair of normal values with the deviation `scale`.
    #[example = "assert!((rng.rayleigh(10_000, 1f64).square().mean() - 2.0).abs() < 0.1);"]
    fn rayleigh(scale: T) -> T = Rayleigh;
    /// Weibull's distribution with scale 1: exponential values to the power `1 / exponent`.
    #[example = "assert!((rng.weibull(10_000, 2f64).square().mean() - 1.0).abs() < 0.05);"]
    fn weibull(exponent: T) -> T = Weibull;
    /// Pareto's distribution of the second kind, which starts at 0. The first kind is 1 more.
    #[example = "assert!((rng.pareto(10_000, 5f64).mean() - 0.25).abs() < 0.02);"]
    fn pareto(exponent: T) -> T = Pareto;
    /// Values in `[0, 1]` whose distribution function is `x` to the power `exponent`.
    #[example = "assert!((rng.power(10_000, 3f64).mean() - 0.75).abs() < 0.01);"]
    fn power(exponent: T) -> T = Power;
    /// Values whose density rises straight from `left` to `mode`, and falls to `right`.
    #[example = "assert!((rng.triangular(10_000, 0.0, 1.0, 5f64).mean() - 2.0).abs() < 0.05);"]
    fn triangular(left: T, mode: T, right: T) -> T = Triangular;
    /// Student's t distribution.
    #[example = "assert!((rng.student_t(10_000, 10f64).square().mean() - 1.25).abs() < 0.1);"]
    fn student_t(degrees: T) -> T = StudentT;
    /// The F distribution, with the degrees of freedom of its numerator and its denominator.
    #[example = "assert!((rng.f(10_000, 5.0, 10f64).mean() - 1.25).abs() < 0.05);"]
    fn f(numerator: T, denominator: T) -> T = F;
    /// Noncentral chi-square values, whose mean is the sum of the parameters.
    #[example = "assert!((rng.noncentral_chi_square(10_000, 3.0, 2f64).mean() - 5.0).abs() < 0.2);"]
    fn noncentral_chi_square(degrees: T, noncentrality: T) -> T = NoncentralChiSquare;
    /// The F distribution with a noncentral numerator.
    #[example = "assert!((rng.noncentral_f(10_000, 5.0, 10.0, 5f64).mean() - 2.5).abs() < 0.1);"]
    fn noncentral_f(numerator: T, denominator: T, noncentrality: T) -> T = NoncentralF;
    /// Wald's, or the inverse Gaussian, distribution. Its variance is `mean^3 / scale`.
    #[example = "assert!((rng.wald(10_000, 2.0, 8f64).mean() - 2.0).abs() < 0.05);"]
    fn wald(mean: T, scale: T) -> T = Wald;
    /// Von Mises's angles, from -π to π.
    #[example = "assert!((rng.von_mises(10_000, 1.0, 100f64).mean() - 1.0).abs() < 0.01);"]
    fn von_mises(mode: T, concentration: T) -> T = VonMises;
    /// How many trials it takes to succeed once.
    #[example = "assert!((rng.geometric(10_000, 0.25).mean() - 4.0).abs() < 0.2);"]
    fn geometric(chance: T) -> i64 = Geometric;
    /// How many trials fail before this many succeed.
    #[example = "assert!((rng.negative_binomial(10_000, 3.0, 0.5).mean() - 3.0).abs() < 0.1);"]
    fn negative_binomial(successes: T, chance: T) -> i64 = NegativeBinomial;
    /// The logarithmic series, where the chance of `k` is in proportion to `ratio^k / k`.
    #[example = "assert!((rng.log_series(10_000, 0.5).mean() - 1.443).abs() < 0.05);"]
    fn log_series(ratio: T) -> i64 = LogSeries;
    /// Zipf's distribution, where the chance of `k` is in proportion to `k^-exponent`. It is cut off at `2^63`.
    #[example = "assert!((rng.zipf(10_000, 5.0).mean() - 1.044).abs() < 0.02);"]
    fn zipf(exponent: T) -> i64 = Zipf;
}

impl Generator {
    /// Cauchy's distribution, whose quartiles are -1 and 1.
    ///
    /// ```
    /// let values = ndium::random::Generator::new(1).cauchy::<f64>(10_000);
    /// assert!((values.atan().abs().mean() - 0.785).abs() < 0.02);
    /// ```
    #[track_caller]
    pub fn cauchy<T: Float>(&mut self, shape: impl Shape) -> Array<T> {
        Array::wrap(
            self.sample("cauchy", Distribution::Cauchy, &shape.extents(), Vec::new(), T::DTYPE).or_panic(),
        )
    }

    /// How many good items are in a `sample` that is taken without replacement. There are at most `10^9` of each kind.
    ///
    /// ```
    /// let aces = ndium::random::Generator::new(1).hypergeometric(10_000, 4, 48, 13);
    /// assert!((aces.mean() - 1.0).abs() < 0.05);
    /// ```
    #[track_caller]
    pub fn hypergeometric(
        &mut self,
        shape: impl Shape,
        good: impl Operand<i64>,
        bad: impl Operand<i64>,
        sample: impl Operand<i64>,
    ) -> Array<i64> {
        let parameters =
            vec![("good", good.into_part()), ("bad", bad.into_part()), ("sample", sample.into_part())];
        let values = self.sample(
            "hypergeometric",
            Distribution::Hypergeometric,
            &shape.extents(),
            parameters,
            DType::F64,
        );
        Array::wrap(values.or_panic())
    }

    /// How many of each kind are in such a sample, along a last axis. There are `counts` of each.
    ///
    /// ```
    /// let suits = ndium::random::Generator::new(1).multivariate_hypergeometric(2, &ndium::array![13i64, 13, 13, 13], 5);
    /// assert_eq!(suits.sum_axis(1), ndium::array![5i64, 5]);
    /// ```
    #[track_caller]
    pub fn multivariate_hypergeometric(
        &mut self,
        shape: impl Shape,
        counts: &ArrayRef<i64>,
        sample: u64,
    ) -> Array<i64> {
        let request = Request {
            op: "multivariate_hypergeometric",
            device: counts.raw.device(),
            shape: &shape.extents(),
        };
        Array::wrap(
            self.0
                .multivariate_hypergeometric(request, ("counts", &counts.raw), ("sample", sample))
                .or_panic(),
        )
    }

    /// Dirichlet's vectors, along a last axis. Each adds up to 1, and their mean is in proportion to `alpha`.
    ///
    /// ```
    /// let shares = ndium::random::Generator::new(1).dirichlet(10_000, &ndium::array![1.0, 3.0]);
    /// assert!(shares.mean_axis(0).all_close(&ndium::array![0.25, 0.75], 0.0, 0.01));
    /// ```
    #[track_caller]
    pub fn dirichlet<T: Float>(&mut self, shape: impl Shape, alpha: &ArrayRef<T>) -> Array<T> {
        let request = Request { op: "dirichlet", device: alpha.raw.device(), shape: &shape.extents() };
        Array::wrap(self.0.dirichlet(request, ("alpha", &alpha.raw), T::DTYPE).or_panic())
    }

    /// Normal vectors, along a last axis. The covariance is symmetric and positive semidefinite, and may be singular.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let covariance = array![[2.0, 1.0], [1.0, 1.0]];
    /// let x = ndium::random::Generator::new(1).multivariate_normal(10_000, &array![0.0, 0.0], &covariance);
    /// assert!((x.t().matmul(&x) / 10_000.0).all_close(&covariance, 0.0, 0.1));
    /// ```
    #[cfg(feature = "linalg")]
    #[track_caller]
    pub fn multivariate_normal<T: Float>(
        &mut self,
        shape: impl Shape,
        mean: &ArrayRef<T>,
        covariance: &ArrayRef<T>,
    ) -> Array<T> {
        const OP: &str = "multivariate_normal";
        let tolerance = T::epsilon().sqrt().to_f64().expect("it is a float");
        let root = ndium_ops::random::CovarianceRoot::new(OP, &covariance.raw, false, tolerance).or_panic();
        let request = Request { op: OP, device: mean.raw.device(), shape: &shape.extents() };
        let values = match root.is_valid {
            true => self.0.multivariate_normal(request, &mean.raw, &root, T::DTYPE),
            false => {
                Err(crate::Error::argument(OP, "the covariance is not symmetric and positive semidefinite"))
            }
        };
        Array::wrap(values.or_panic())
    }

    fn sample(
        &mut self,
        op: &'static str,
        distribution: Distribution,
        shape: &[usize],
        parameters: Vec<(&str, Part<'_>)>,
        dtype: DType,
    ) -> Result<DynArray> {
        let parts = parameters.into_iter().map(|(name, part)| Ok((name, evaluated(part)?)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let parameters: Vec<_> = parts.iter().map(|(name, part)| (*name, argument(part))).collect();
        let device = parameters.iter().find_map(|(_, parameter)| match parameter {
            Arg::Array(values) => Some(values.device()),
            Arg::Scalar(_) => None,
        });
        let request = Request { op, device: device.unwrap_or_else(devices::current), shape };
        self.0.sample(request, distribution, &parameters, dtype)
    }
}
