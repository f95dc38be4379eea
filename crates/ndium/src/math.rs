//! Element-wise methods, each in an eager and a fused form.

use ndium_core::{Op, Scalar};
use ndium_ops::{composite, rounding};
use ndium_runtime::short::rows;
use ndium_runtime::{Formula, elementwise};

use crate::arguments::apply;
use crate::{Array, ArrayRef, Element, Expr, Field, Float, Integer, Number, Operand, OrPanic, Ordered};

/// Each row is a method's docs, its example, its aliases if any, and its name with its other operands. It is computed
/// by an op, or by a function of formulas, whose path is in brackets.
macro_rules! methods {
    ($($(#[doc = $about:literal])* impl<T: $($bound:ident)&+> {$(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        $(#[alias $aliases:tt])?
        fn $name:ident($($other:ident),*) -> $output:ty = $how:tt;
    )+})+) => {$(
        $(#[doc = $about])*
        impl<T: $($bound +)+> ArrayRef<T> {$(
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use {ndium::{Complex, array}, std::f64::consts::*};\n", $example, "\n```")]
            $(#[doc(alias $aliases)])?
            #[track_caller]
            pub fn $name(&self $(, $other: impl Operand<T>)*) -> Array<$output> {
                methods!(@eager $how, $name, self $(, $other)*)
            }
        )+}

        impl<'a, T: $($bound +)+> Expr<'a, T> {$(
            #[doc = concat!("The fused form of [`ArrayRef::", stringify!($name), "`].")]
            $(#[doc(alias $aliases)])?
            pub fn $name(self $(, $other: impl Operand<T> + 'a)*) -> Expr<'a, $output> {
                methods!(@fused $how, self $(, $other)*)
            }
        )+}
    )+};
    (@eager $op:ident, $name:ident, $x:ident) => { Array::wrap(elementwise::unary(Op::$op, &$x.raw).or_panic()) };
    (@eager $op:ident, $name:ident, $x:ident, $other:ident) => { apply::<T, _, rows::$op, _, _>($x, $other) };
    (@eager $how:tt, $name:ident, $x:ident $(, $other:ident)*) => { $x.lazy().$name($($other),*).eval() };
    (@fused $op:ident, $x:ident) => { $x.unary(Op::$op) };
    (@fused $op:ident, $x:ident, $other:ident) => { Expr::<T>::binary::<_, rows::$op>($x, $other) };
    (@fused $op:ident, $x:ident, $second:ident, $third:ident) => {{
        let ($second, $third) = ($second.into_part().into_formula(), $third.into_part().into_formula());
        Expr::wrap($x.into_formula().and_then(|x| x.ternary(Op::$op, $second?, $third?)))
    }};
    (@fused [$function:path], $x:ident) => { Expr::wrap($x.into_formula().and_then($function)) };
    (@fused [$function:path], $x:ident, $other:ident) => {
        Expr::wrap($x.into_formula().and_then(|x| $function(x, $other.into_part().into_formula()?)))
    };
}

methods! {
    impl<T: Element> {
        /// Where the elements are equal. `==` compares whole arrays.
        #[example = "assert_eq!(array![1, 2].equal(2), array![false, true]);"]
        fn equal(other) -> bool = Equal;
        /// Where the elements differ. NaN differs from everything.
        #[example = "assert_eq!(array![1, 2].not_equal(2), array![true, false]);"]
        fn not_equal(other) -> bool = NotEqual;
    }

    impl<T: Ordered> {
        /// Where the elements are less than `other`.
        #[example = "assert_eq!(array![1, 2].lt(2), array![true, false]);"]
        #[alias("less")]
        fn lt(other) -> bool = Less;
        /// Where the elements are at most `other`.
        #[example = "assert_eq!(array![2, 3].le(2), array![true, false]);"]
        #[alias("less_equal")]
        fn le(other) -> bool = LessEqual;
        /// Where the elements are greater than `other`.
        #[example = "assert_eq!(array![2, 3].gt(2), array![false, true]);"]
        #[alias("greater")]
        fn gt(other) -> bool = Greater;
        /// Where the elements are at least `other`.
        #[example = "assert_eq!(array![1, 2].ge(2), array![false, true]);"]
        #[alias("greater_equal")]
        fn ge(other) -> bool = GreaterEqual;
        /// The lesser of each pair, or NaN if either is.
        #[example = "assert_eq!(array![1, 5].minimum(3), array![1, 3]);"]
        fn minimum(other) -> T = Minimum;
        /// The greater of each pair, or NaN if either is.
        #[example = "assert_eq!(array![1, 5].maximum(3), array![3, 5]);"]
        fn maximum(other) -> T = Maximum;
    }

    impl<T: Number> {
        /// The magnitudes. That of the least signed integer wraps to itself.
        #[example = "assert_eq!(array![Complex::new(3.0, -4.0)].abs(), array![5f64]);"]
        #[alias("absolute", "fabs")]
        fn abs() -> T::Abs = Abs;
        /// Each element times itself.
        #[example = "assert_eq!(array![-3, 2].square(), array![9, 4]);"]
        #[alias("pow2")]
        fn square() -> T = Square;
        /// The complex conjugates. A real number is its own.
        #[example = "assert_eq!(array![Complex::new(1.0, 2.0)].conj(), array![Complex::new(1f64, -2.0)]);"]
        #[alias("conjugate")]
        fn conj() -> T = Conj;
        /// The elements to the power `other`. Integers wrap, and their negative powers truncate. Real powers
        /// are within 4 ulp, and exact where the type can hold them.
        #[example = "assert_eq!(array![2.0, 9.0].pow(array![3.0, 0.5]), array![8.0, 3.0]);"]
        #[alias("power", "powf", "powi")]
        fn pow(other) -> T = Pow;
        /// Each element over its magnitude. Unlike with `f64::signum`, that of zero is zero.
        #[example = "assert_eq!(array![-3.0, 0.0, 2.0].sign(), array![-1.0, 0.0, 1.0]);"]
        #[alias("signum")]
        fn sign() -> T = Sign;
    }

    impl<T: Number & Ordered> {
        /// The quotients rounded down, where `/` rounds integers towards zero. An integer over 0 is 0.
        #[example = "assert_eq!(array![7, -7].floor_divide(2), array![3, -4]);"]
        fn floor_divide(other) -> T = FloorDivide;
        /// What [`floor_divide`](Self::floor_divide) leaves. It has the sign of `other`, and `%` that of `self`.
        #[example = "assert_eq!(array![7, -7].remainder(2), array![1, 1]);"]
        #[alias("mod")]
        fn remainder(other) -> T = Remainder;
    }

    /// Real elementary functions are within 2 ulp (4 for `tanh`), and complex ones within 8 in norm. A real
    /// argument outside the real domain gives NaN. On a branch cut, the sign of zero picks the side.
    impl<T: Integer> {
        /// The greatest common divisors of the magnitudes.
        #[example = "assert_eq!(array![12, -9, 0].gcd(6), array![6, 3, 6]);"]
        fn gcd(other) -> T = Gcd;
        /// The least common multiples of the magnitudes, wrapping.
        #[example = "assert_eq!(array![4, -9, 0].lcm(6), array![12, 18, 0]);"]
        fn lcm(other) -> T = [composite::lcm];
        /// The number of ones in each binary magnitude. Unlike with `count_ones`, that of -1 is 1.
        #[example = "assert_eq!(array![7, -1].bitwise_count(), array![3u8, 1]);"]
        #[alias("popcount")]
        fn bitwise_count() -> u8 = [composite::bitwise_count];
    }

    impl<T: Field> {
        /// The real parts.
        #[example = "assert_eq!(array![Complex::new(1f32, 2.0)].real(), array![1.0]);"]
        #[alias("re")]
        fn real() -> T::Real = RealPart;
        /// The imaginary parts, which are zero for a real type.
        #[example = "assert_eq!(array![Complex::new(1f32, 2.0)].imag(), array![2.0]);"]
        #[alias("im")]
        fn imag() -> T::Real = ImagPart;
        /// The angles from the positive real axis, in `[-pi, pi]`.
        #[example = "assert_eq!(array![Complex::new(0f64, 2.0)].angle(), array![FRAC_PI_2]);"]
        #[alias("arg", "phase")]
        fn angle() -> T::Real = [composite::angle];
        /// The elements, with `value` for each that is NaN in either part.
        #[example = "assert_eq!(array![1.0, f64::NAN].replace_nan(0.0), array![1.0, 0.0]);"]
        #[alias("fillna")]
        fn replace_nan(value) -> T = [composite::replace_nan];
        /// Where an element, or either part of it, is NaN.
        #[example = "assert_eq!(array![1.0, f64::NAN].is_nan(), array![false, true]);"]
        #[alias("isnan")]
        fn is_nan() -> bool = IsNan;
        /// Where an element is neither infinite nor NaN.
        #[example = "assert_eq!(array![1.0, f64::NAN].is_finite(), array![true, false]);"]
        #[alias("isfinite")]
        fn is_finite() -> bool = IsFinite;
        /// Where an element, or either part of it, is infinite.
        #[example = "assert_eq!(array![f64::NAN, f64::INFINITY].is_infinite(), array![false, true]);"]
        #[alias("isinf")]
        fn is_infinite() -> bool = IsInfinite;
        /// The nearest whole numbers, part by part. A tie goes to the even one, as in NumPy and unlike in
        /// `f64::round`.
        #[example = "assert_eq!(array![1.5, 2.5, 2.6].round(), array![2.0, 2.0, 3.0]);"]
        #[alias("rint", "round_ties_even")]
        fn round() -> T = Round;
        /// One over each element.
        #[example = "assert_eq!(array![4.0, -0.5].recip(), array![0.25, -2.0]);"]
        #[alias("reciprocal")]
        fn recip() -> T = Reciprocal;
        /// The square roots, correctly rounded if they are real. The branch cut is the negative real axis.
        #[example = "assert_eq!(array![Complex::new(-4f64, 0.0)].sqrt(), array![Complex::new(0.0, 2.0)]);"]
        fn sqrt() -> T = Sqrt;
        /// `e` to the power of each element.
        #[example = "assert_eq!(array![0.0, f64::NEG_INFINITY].exp(), array![1.0, 0.0]);"]
        fn exp() -> T = Exp;
        /// `exp(x) - 1`, which stays accurate near zero. It is NumPy's `expm1`.
        #[example = "assert_eq!(array![1e-30].expm1(), array![1e-30]);"]
        #[alias("exp_m1")]
        fn expm1() -> T = Expm1;
        /// The natural logarithms. The branch cut is the negative real axis.
        #[example = "assert_eq!(array![1.0, 0.0].log(), array![0.0, f64::NEG_INFINITY]);"]
        #[alias("ln")]
        fn log() -> T = Log;
        /// `log(1 + x)`, which stays accurate near zero. It is NumPy's `log1p`.
        #[example = "assert_eq!(array![1e-30].log1p(), array![1e-30]);"]
        #[alias("ln_1p")]
        fn log1p() -> T = Log1p;
        /// The logarithms to base 2.
        #[example = "assert_eq!(array![8.0, 0.5].log2(), array![3.0, -1.0]);"]
        fn log2() -> T = Log2;
        /// The logarithms to base 10.
        #[example = "assert_eq!(array![1000.0, 1.0].log10(), array![3.0, 0.0]);"]
        fn log10() -> T = Log10;
        /// 2 to the power of each element.
        #[example = "assert_eq!(array![3.0, -1.0].exp2(), array![8.0, 0.5]);"]
        fn exp2() -> T = [composite::exp2];
        /// `sin(pi x) / (pi x)`, and 1 at zero.
        #[example = "assert!(array![0.0, 0.5].sinc().all_close(&array![1.0, FRAC_2_PI], 1e-15, 0.0));"]
        fn sinc() -> T = [composite::sinc];
        /// The sines of angles in radians.
        #[example = "assert_eq!(array![0.0, FRAC_PI_2].sin(), array![0.0, 1.0]);"]
        fn sin() -> T = Sin;
        /// The cosines of angles in radians.
        #[example = "assert_eq!(array![0.0, PI].cos(), array![1.0, -1.0]);"]
        fn cos() -> T = Cos;
        /// The tangents of angles in radians.
        #[example = "assert!(array![0.0, FRAC_PI_4].tan().all_close(&array![0.0, 1.0], 1e-15, 0.0));"]
        fn tan() -> T = Tan;
        /// The arcsines, in `[-pi/2, pi/2]`. The branch cuts are the real axis beyond 1 and -1.
        #[example = "assert_eq!(array![0.0, 1.0].asin(), array![0.0, FRAC_PI_2]);"]
        #[alias("arcsin")]
        fn asin() -> T = Asin;
        /// The arccosines, in `[0, pi]`. The branch cuts are the real axis beyond 1 and -1.
        #[example = "assert_eq!(array![1.0, -1.0].acos(), array![0.0, PI]);"]
        #[alias("arccos")]
        fn acos() -> T = Acos;
        /// The arctangents, in `[-pi/2, pi/2]`. The branch cuts are the imaginary axis beyond `i` and `-i`.
        #[example = "assert_eq!(array![0.0, 1.0].atan(), array![0.0, FRAC_PI_4]);"]
        #[alias("arctan")]
        fn atan() -> T = Atan;
        /// The hyperbolic sines.
        #[example = "assert!(array![LN_2].sinh().all_close(&array![0.75], 1e-15, 0.0));"]
        fn sinh() -> T = Sinh;
        /// The hyperbolic cosines.
        #[example = "assert!(array![LN_2].cosh().all_close(&array![1.25], 1e-15, 0.0));"]
        fn cosh() -> T = Cosh;
        /// The hyperbolic tangents.
        #[example = "assert_eq!(array![0.0, -100.0].tanh(), array![0.0, -1.0]);"]
        fn tanh() -> T = Tanh;
        /// The inverse hyperbolic sines. The branch cuts are the imaginary axis beyond `i` and `-i`.
        #[example = "assert!(array![0.75].asinh().all_close(&array![LN_2], 1e-15, 0.0));"]
        #[alias("arcsinh")]
        fn asinh() -> T = Asinh;
        /// The inverse hyperbolic cosines. The branch cut is the real axis below 1.
        #[example = "assert!(array![1.25].acosh().all_close(&array![LN_2], 1e-15, 0.0));"]
        #[alias("arccosh")]
        fn acosh() -> T = Acosh;
        /// The inverse hyperbolic tangents. The branch cuts are the real axis beyond 1 and -1.
        #[example = "assert!(array![0.6].atanh().all_close(&array![LN_2], 1e-15, 0.0));"]
        #[alias("arctanh")]
        fn atanh() -> T = Atanh;
    }

    impl<T: Float> {
        /// The elements rounded down.
        #[example = "assert_eq!(array![1.5, -1.5].floor(), array![1.0, -2.0]);"]
        fn floor() -> T = Floor;
        /// The elements rounded up.
        #[example = "assert_eq!(array![1.5, -1.5].ceil(), array![2.0, -1.0]);"]
        fn ceil() -> T = Ceil;
        /// The elements rounded towards zero.
        #[example = "assert_eq!(array![1.5, -1.5].trunc(), array![1.0, -1.0]);"]
        #[alias("fix")]
        fn trunc() -> T = Trunc;
        /// The lesser of each pair. Unlike [`minimum`](Self::minimum), it is NaN only if both are.
        #[example = "assert_eq!(array![1.0, f64::NAN].fmin(3.0), array![1.0, 3.0]);"]
        fn fmin(other) -> T = [composite::fmin];
        /// The greater of each pair. Unlike [`maximum`](Self::maximum), it is NaN only if both are.
        #[example = "assert_eq!(array![5.0, f64::NAN].fmax(3.0), array![5.0, 3.0]);"]
        fn fmax(other) -> T = [composite::fmax];
        /// Radians as degrees.
        #[example = "assert_eq!(array![PI].to_degrees(), array![180.0]);"]
        #[alias("degrees", "rad2deg")]
        fn to_degrees() -> T = [composite::to_degrees];
        /// Degrees as radians.
        #[example = "assert_eq!(array![180.0].to_radians(), array![PI]);"]
        #[alias("radians", "deg2rad")]
        fn to_radians() -> T = [composite::to_radians];
        /// The error function.
        #[example = "assert!(array![0.0, 1.0].erf().all_close(&array![0.0, 0.8427007929497149], 1e-15, 0.0));"]
        fn erf() -> T = Erf;
        /// `1 - erf(x)`, which stays accurate where that is tiny.
        #[example = "assert!(array![10.0].erfc().all_close(&array![2.088487583762545e-45], 1e-15, 0.0));"]
        fn erfc() -> T = Erfc;
        /// One over the square roots.
        #[example = "assert_eq!(array![4.0, 0.0].rsqrt(), array![0.5, f64::INFINITY]);"]
        fn rsqrt() -> T = Rsqrt;
        /// The real cube roots.
        #[example = "assert_eq!(array![27.0, -8.0].cbrt(), array![3.0, -2.0]);"]
        fn cbrt() -> T = Cbrt;
        /// The logarithm of the magnitude of the gamma function. It is SciPy's `gammaln`.
        #[example = "assert!(array![1.0, 3.0].lgamma().all_close(&array![0.0, LN_2], 1e-15, 0.0));"]
        #[alias("gammaln")]
        fn lgamma() -> T = Lgamma;
        /// The derivative of [`lgamma`](Self::lgamma).
        #[example = "assert!(array![1.0].digamma().all_close(&array![-0.5772156649015329], 1e-15, 0.0));"]
        #[alias("psi")]
        fn digamma() -> T = Digamma;
        /// The regularised lower incomplete gamma function: the chance that a gamma value of shape `self` is
        /// less than `other`.
        #[example = "assert!(array![1.0].gammainc(LN_2).all_close(&array![0.5], 1e-15, 0.0));"]
        fn gammainc(other) -> T = GammaInc;
        /// 1 less [`gammainc`](Self::gammainc), which stays accurate where that is tiny.
        #[example = "assert!(array![1.0].gammaincc(50.0).all_close(&array![-50.0].exp(), 1e-14, 0.0));"]
        fn gammaincc(other) -> T = GammaIncC;
        /// The regularised incomplete beta function: the chance that a beta value of shapes `self` and `b` is less
        /// than `x`.
        #[example = "assert!(array![1.0, 2.0].betainc(1.0, 0.5).all_close(&array![0.5, 0.25], 1e-14, 0.0));"]
        fn betainc(b, x) -> T = BetaInc;
        /// The angles of the points `(other, self)`, in `[-pi, pi]`.
        #[example = "assert_eq!(array![1.0, 0.0].atan2(array![0.0, -1.0]), array![FRAC_PI_2, PI]);"]
        #[alias("arctan2")]
        fn atan2(other) -> T = Atan2;
        /// `sqrt(self^2 + other^2)`, which neither overflows nor underflows on the way.
        #[example = "assert!(array![3e200].hypot(4e200).all_close(&array![5e200], 1e-15, 0.0));"]
        fn hypot(other) -> T = Hypot;
        /// `log(exp(self) + exp(other))`, which neither overflows nor underflows on the way.
        #[example = "assert!(array![1000.0].logaddexp(1000.0).all_close(&array![1000.0 + LN_2], 1e-15, 0.0));"]
        fn logaddexp(other) -> T = LogAddExp;
        /// The magnitudes of the elements with the signs of `other`.
        #[example = "assert_eq!(array![1.0, -2.0].copysign(-0.0), array![-1.0, -2.0]);"]
        fn copysign(other) -> T = CopySign;
        /// The step function: 0 below zero, `at_zero` at it, and 1 above. NaN stays NaN.
        #[example = "assert_eq!(array![-2.0, 0.0, 3.0].heaviside(0.5), array![0.0, 0.5, 1.0]);"]
        fn heaviside(at_zero) -> T = Heaviside;
        /// The next values of this type in the direction of `other`, or `other` where they are equal.
        #[example = "assert_eq!(array![1.0].nextafter(2.0), array![1.0 + f64::EPSILON]);"]
        fn nextafter(other) -> T = NextAfter;
        /// The steps to the next values of this type away from zero.
        #[example = "assert_eq!(array![1.0, -2.0].spacing(), array![f64::EPSILON, -2.0 * f64::EPSILON]);"]
        #[alias("ulp")]
        fn spacing() -> T = [composite::spacing];
        /// The elements times 2 to the power `twos`, which is truncated to a whole number. It rounds at most once.
        #[example = "assert_eq!(array![3.0, 1.0].ldexp(array![2.0, -1.0]), array![12.0, 0.5]);"]
        #[alias("scalbn")]
        fn ldexp(twos) -> T = Ldexp;
        /// The `n` for which `|x| / 2^n` is at least a half and below 1. It is 0 for zero, an infinity or NaN.
        #[example = "assert_eq!(array![12.0, 0.5].exponent(), array![4, 0]);"]
        #[alias("frexp")]
        fn exponent() -> i32 = [composite::exponent];
        /// Each element over 2 to the power of its [`exponent`](ArrayRef::exponent).
        #[example = "assert_eq!(array![12.0, -0.5].mantissa(), array![0.75, -0.5]);"]
        #[alias("frexp")]
        fn mantissa() -> T = [composite::mantissa];
        /// What `trunc` drops, with the element's sign. It is zero for an infinity.
        #[example = "assert_eq!(array![2.5, -1.25].fract(), array![0.5, -0.25]);"]
        #[alias("modf")]
        fn fract() -> T = [composite::fraction];
        /// `log2(2^x + 2^other)`, without overflow or underflow on the way.
        #[example = "assert_eq!(array![2000.0].logaddexp2(2000.0), array![2001.0]);"]
        fn logaddexp2(other) -> T = [composite::logaddexp2];
        /// Where the sign bit is set, as it is in `-0.0`. It is NumPy's `signbit`.
        #[example = "assert_eq!(array![0.0, -0.0].is_sign_negative(), array![false, true]);"]
        #[alias("signbit")]
        fn is_sign_negative() -> bool = SignBit;
    }
}

impl<T: Ordered> ArrayRef<T> {
    /// The elements brought into `[low, high]`, or NaN if any of the three is. It is NumPy's `clip`, so
    /// `high` wins where the limits cross.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![-5, 1, 5].clamp(0, array![2, 2, 3]), array![0, 1, 3]);
    /// ```
    ///
    /// # Panics
    /// If the three do not broadcast together.
    #[doc(alias = "clip")]
    #[track_caller]
    pub fn clamp(&self, low: impl Operand<T>, high: impl Operand<T>) -> Array<T> {
        self.lazy().clamp(low, high).eval()
    }
}

impl<'a, T: Ordered> Expr<'a, T> {
    /// The fused form of [`ArrayRef::clamp`].
    pub fn clamp(self, low: impl Operand<T> + 'a, high: impl Operand<T> + 'a) -> Self {
        self.maximum(low).minimum(high)
    }
}

impl<T: Field> ArrayRef<T> {
    /// Where `|self - other| <= absolute + relative * |other|`, or the two are equal. NaN is close to nothing.
    ///
    /// [`all_close`](Self::all_close) asks this of whole arrays.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![1.0, 1.5].is_close(1.01, 0.1, 0.0), array![true, false]);
    /// ```
    ///
    /// # Panics
    /// If the two do not broadcast together.
    #[doc(alias = "isclose")]
    #[track_caller]
    pub fn is_close(&self, other: impl Operand<T>, relative: f64, absolute: f64) -> Array<bool> {
        self.lazy().is_close(other, relative, absolute).eval()
    }
}

impl<'a, T: Field> Expr<'a, T> {
    /// The fused form of [`ArrayRef::is_close`].
    pub fn is_close(self, other: impl Operand<T> + 'a, relative: f64, absolute: f64) -> Expr<'a, bool> {
        let dtype = T::DTYPE.real().working();
        let [relative, absolute] = [relative, absolute].map(|value| Scalar::from_f64(dtype, value).into());
        let other = other.into_part().into_formula();
        Expr::wrap(
            self.into_formula().and_then(|x| composite::is_close([x, other?], relative, absolute, false)),
        )
    }
}

impl<T: Number> ArrayRef<T> {
    /// The nearest multiples of `10^-decimals`, part by part. A tie goes to the even one, and integers are exact.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![0.125, 3e306].round_to(2), array![0.12, 3e306]);
    /// assert_eq!(array![1_700_000_000_123_456_789i64].round_to(-3), array![1_700_000_000_123_457_000]);
    /// ```
    ///
    /// # Panics
    /// If the nearest multiple of an integer is out of its type's range.
    #[doc(alias = "around")]
    #[track_caller]
    pub fn round_to(&self, decimals: i32) -> Array<T> {
        Array::wrap(
            rounding::to_decimals(self.raw.lazy(), decimals.into()).and_then(Formula::evaluate).or_panic(),
        )
    }
}
