//! The table of element-wise operations, and the reductions.

use crate::{DType, Kind};

/// Hands the op table to the macro `$consumer`.
///
/// A row gives the variant, its name in messages, its arguments, what type it [`Yields`], its [`TypeRule`], its
/// cost, a CUDA expression, and a Rust expression for each class of element type that it is defined on. The classes
/// are `boolean`, `signed`, `unsigned`, `integer` (both), `real` and `complex`. Half precision is in
/// none: a [`Program`](crate::Program) widens it to `f32`.
///
/// The expressions are compiled by the CPU back end, once per type `T` and SIMD level `I`, and the
/// modules that they name are its. They must not branch or trap, so that they vectorise. A clause
/// `unless CONDITION => EXPRESSION` sends rare arguments to scalar code. In place of an expression,
/// `in NAME` names a loop of `ndium-math`, which holds the costly functions.
///
/// The CUDA expression serves every class, through the overloads in `ndium-cuda/src/kernels/*.cuh`.
///
/// The two `Nudge` rows are what a program makes of `NextAfter` on half precision: they move an `f32` just
/// so far that it rounds to the next value of the narrower type.
///
/// The cost is roughly the time per element, in additions. It decides when threads pay.
#[macro_export]
macro_rules! op_table {
    ($consumer:ident) => {
        $consumer! {
            Negative "negative" (x) -> Same, rule Strict, cost 1, cuda "-wrapping(x)" {
                integer => x.wrapping_neg();
                real | complex => -x;
            }
            Abs "abs" (x) -> Real, rule Identity, cost 1, cuda "magnitude(x)" {
                signed => x.wrapping_abs();
                unsigned => x;
                real => x.abs();
                complex => complex::abs(x), unless complex::is_extreme(x) => x.re.hypot(x.im);
            }
            Square "square" (x) -> Same, rule BoolToInt, cost 1, cuda "wrapping(x) * wrapping(x)" {
                integer => x.wrapping_mul(x);
                real | complex => x * x;
            }
            Conj "conj" (x) -> Same, rule Identity, cost 1, cuda "conjugate(x)" {
                integer | real => x;
                complex => x.conj();
            }
            RealPart "real" (x) -> Real, rule Identity, cost 1, cuda "real_part(x)" {
                real => x;
                complex => x.re;
            }
            ImagPart "imag" (_x) -> Real, rule Zero, cost 1, cuda "imag_part(_x)" {
                real => 0.0;
                complex => _x.im;
            }
            Floor "floor" (x) -> Same, rule Identity, cost 1, cuda "floor(x)" { real => x.floor(); }
            Ceil "ceil" (x) -> Same, rule Identity, cost 1, cuda "ceil(x)" { real => x.ceil(); }
            Trunc "trunc" (x) -> Same, rule Identity, cost 1, cuda "trunc(x)" { real => x.trunc(); }
            Round "round" (x) -> Same, rule Identity, cost 1, cuda "rint(x)" {
                real => x.round_ties_even();
                complex => T::new(x.re.round_ties_even(), x.im.round_ties_even());
            }
            Sign "sign" (x) -> Same, rule Strict, cost 1, cuda "sign(x)" {
                signed => x.signum();
                unsigned => x.min(1);
                real => order::sign(x);
                complex in sign;
            }
            SignBit "signbit" (x) -> Bool, rule ToDouble, cost 1, cuda "signbit(x)" {
                real => x.is_sign_negative();
            }
            Reciprocal "reciprocal" (x) -> Same, rule ToDouble, cost 4, cuda "divide(cast<T>(1), x)" {
                real => x.recip();
                complex => complex::divide(T::ONE, x),
                    unless complex::is_hard_quotient(T::ONE, x) => complex::divide_scaled(T::ONE, x);
            }
            Sqrt "sqrt" (x) -> Same, rule ToFloat, cost 4, cuda "sqrt(x)" {
                real => x.sqrt();
                complex in sqrt;
            }
            Rsqrt "rsqrt" (x) -> Same, rule ToFloat, cost 6, cuda "1 / sqrt(x)" { real => x.sqrt().recip(); }
            Cbrt "cbrt" (x) -> Same, rule ToFloat, cost 16, cuda "cbrt(x)" { real in cbrt; }
            Exp "exp" (x) -> Same, rule ToFloat, cost 4, cuda "exp(x)" { real | complex in exp; }
            Expm1 "expm1" (x) -> Same, rule ToFloat, cost 6, cuda "expm1(x)" { real | complex in expm1; }
            Log "log" (x) -> Same, rule ToFloat, cost 6, cuda "log(x)" { real | complex in log; }
            Log1p "log1p" (x) -> Same, rule ToFloat, cost 8, cuda "log1p(x)" { real | complex in log1p; }
            Log2 "log2" (x) -> Same, rule ToFloat, cost 6, cuda "log2(x)" { real | complex in log2; }
            Log10 "log10" (x) -> Same, rule ToFloat, cost 6, cuda "log10(x)" { real | complex in log10; }
            Sin "sin" (x) -> Same, rule ToFloat, cost 8, cuda "sin(x)" { real | complex in sin; }
            Cos "cos" (x) -> Same, rule ToFloat, cost 8, cuda "cos(x)" { real | complex in cos; }
            Tan "tan" (x) -> Same, rule ToFloat, cost 12, cuda "tan(x)" { real | complex in tan; }
            Asin "asin" (x) -> Same, rule ToFloat, cost 8, cuda "asin(x)" { real | complex in asin; }
            Acos "acos" (x) -> Same, rule ToFloat, cost 8, cuda "acos(x)" { real | complex in acos; }
            Atan "atan" (x) -> Same, rule ToFloat, cost 8, cuda "atan(x)" { real | complex in atan; }
            Sinh "sinh" (x) -> Same, rule ToFloat, cost 6, cuda "sinh(x)" { real | complex in sinh; }
            Cosh "cosh" (x) -> Same, rule ToFloat, cost 6, cuda "cosh(x)" { real | complex in cosh; }
            Tanh "tanh" (x) -> Same, rule ToFloat, cost 6, cuda "tanh(x)" { real | complex in tanh; }
            Asinh "asinh" (x) -> Same, rule ToFloat, cost 16, cuda "asinh(x)" { real | complex in asinh; }
            Acosh "acosh" (x) -> Same, rule ToFloat, cost 16, cuda "acosh(x)" { real | complex in acosh; }
            Atanh "atanh" (x) -> Same, rule ToFloat, cost 12, cuda "atanh(x)" { real | complex in atanh; }
            Erf "erf" (x) -> Same, rule ToDouble, cost 12, cuda "erf(x)" { real in erf; }
            Erfc "erfc" (x) -> Same, rule ToDouble, cost 24, cuda "erfc(f64(x))" { real in erfc; }
            Lgamma "lgamma" (x) -> Same, rule ToDouble, cost 128, cuda "lgamma(f64(x))" { real in lgamma; }
            Digamma "digamma" (x) -> Same, rule ToDouble, cost 128, cuda "special::digamma(x)" { real in digamma; }
            Sigmoid "sigmoid" (x) -> Same, rule ToDouble, cost 6, cuda "gated(T(1), x, T(0))" { real in sigmoid; }
            Silu "silu" (x) -> Same, rule ToDouble, cost 6, cuda "gated(x, x, T(0))" { real in silu; }
            Gelu "gelu" (x) -> Same, rule ToDouble, cost 12, cuda "gelu(x)" { real in gelu; }
            GeluTanh "gelu_tanh" (x) -> Same, rule ToDouble, cost 12, cuda "gelu_tanh(x)" { real in gelu_tanh; }
            Mish "mish" (x) -> Same, rule ToDouble, cost 8, cuda "mish(x)" { real in mish; }
            IsNan "is_nan" (x) -> Bool, rule Zero, cost 1, cuda "x != x" { real | complex => x.is_nan(); }
            IsFinite "is_finite" (x) -> Bool, rule ToDouble, cost 1, cuda "is_finite(x)" {
                real | complex => x.is_finite();
            }
            IsInfinite "is_infinite" (x) -> Bool, rule Zero, cost 1, cuda "is_infinite(x)" {
                real => x.is_infinite();
                complex => x.re.is_infinite() | x.im.is_infinite();
            }
            Exponent "exponent" (x) -> Same, rule ToFloat, cost 8, cuda "exponent_of(x)" {
                real => neighbour::exponent(x.into()) as T;
            }
            CountOnes "count_ones" (x) -> Same, rule BoolToInt, cost 2, cuda "T(__popcll(size_of(x)))" {
                signed => x.unsigned_abs().count_ones() as T;
                unsigned => x.count_ones() as T;
            }
            Not "not" (x) -> Same, rule Strict, cost 1, cuda "invert(x)" { boolean | integer => !x; }

            Add "add" (a, b) -> Same, rule BoolAs(Or), cost 1, cuda "wrapping(a) + wrapping(b)" {
                integer => a.wrapping_add(b);
                real | complex => a + b;
            }
            Subtract "subtract" (a, b) -> Same, rule Strict, cost 1, cuda "wrapping(a) - wrapping(b)" {
                integer => a.wrapping_sub(b);
                real | complex => a - b;
            }
            Multiply "multiply" (a, b) -> Same, rule BoolAs(And), cost 1, cuda "wrapping(a) * wrapping(b)" {
                integer => a.wrapping_mul(b);
                real | complex => a * b;
            }
            Divide "divide" (a, b) -> Same, rule ToDouble, cost 4, cuda "divide(a, b)" {
                integer => if b == 0 { 0 } else { a.wrapping_div(b) };
                real => a / b;
                complex => complex::divide(a, b),
                    unless complex::is_hard_quotient(a, b) => complex::divide_scaled(a, b);
            }
            Rem "rem" (a, b) -> Same, rule BoolToInt, cost 16, cuda "rem(a, b)" {
                integer => a.checked_rem(b).unwrap_or(0);
                real => a % b;
            }
            FloorDivide "floor_divide" (a, b) -> Same, rule BoolToInt, cost 16, cuda "floor_divide(a, b)" {
                signed => division::floor_short(a.into(), b.into()).0 as T,
                    unless division::is_long(a.into(), b.into()) => division::floor_signed(a.into(), b.into()).0 as T;
                unsigned => a.checked_div(b).unwrap_or(0);
                real => division::floor_real(a, b).0;
            }
            Remainder "remainder" (a, b) -> Same, rule BoolToInt, cost 16, cuda "floor_rem(a, b)" {
                signed => division::floor_short(a.into(), b.into()).1 as T,
                    unless division::is_long(a.into(), b.into()) => division::floor_signed(a.into(), b.into()).1 as T;
                unsigned => a.checked_rem(b).unwrap_or(0);
                real => division::floor_real(a, b).1;
            }
            Pow "pow" (a, b) -> Same, rule BoolToInt, cost 32, cuda "power(a, b)" {
                signed => integer::pow_signed(a.into(), b.into()) as T;
                unsigned => integer::pow(a.into(), b.into()) as T;
                real | complex in pow;
            }
            Gcd "gcd" (a, b) -> Same, rule Strict, cost 32, cuda "T(common_divisor(size_of(a), size_of(b)))" {
                signed => integer::gcd(a.unsigned_abs().into(), b.unsigned_abs().into()) as T;
                unsigned => integer::gcd(a.into(), b.into()) as T;
            }
            Ldexp "ldexp" (x, n) -> Same, rule ToFloat, cost 8, cuda "times_power_of_two(x, n)" {
                real => libm::ldexp(x.into(), n as i32) as T;
            }
            Atan2 "atan2" (y, x) -> Same, rule ToFloat, cost 12, cuda "atan2(y, x)" { real in atan2; }
            Hypot "hypot" (a, b) -> Same, rule ToFloat, cost 6, cuda "hypot(a, b)" { real in hypot; }
            LogAddExp "logaddexp" (a, b) -> Same, rule ToFloat, cost 16, cuda "logaddexp(a, b)" {
                real in logaddexp;
            }
            GammaInc "gammainc" (a, x) -> Same, rule ToDouble, cost 1024, cuda "special::gammainc(a, x)" {
                real in gammainc;
            }
            GammaIncC "gammaincc" (a, x) -> Same, rule ToDouble, cost 1024, cuda "special::gammaincc(a, x)" {
                real in gammaincc;
            }
            CopySign "copysign" (a, b) -> Same, rule ToFloat, cost 1, cuda "copysign(a, b)" {
                real => a.copysign(b);
            }
            Heaviside "heaviside" (x, h) -> Same, rule ToFloat, cost 1, cuda "x == 0 ? h : x != x ? x : T(x > 0)" {
                real => if x == 0.0 { h } else if x > 0.0 { 1.0 } else if x < 0.0 { 0.0 } else { x };
            }
            NextAfter "nextafter" (a, b) -> Same, rule ToFloat, cost 2, cuda "nextafter(a, b)" {
                real => neighbour::next(a, b);
            }
            NudgeF16 "nudge_f16" (a, b) -> Same, rule Strict, cost 2, cuda "next_as<f16>(a, b)" {
                real => neighbour::nudge(a, b, neighbour::F16);
            }
            NudgeBF16 "nudge_bf16" (a, b) -> Same, rule Strict, cost 2, cuda "next_as<bf16>(a, b)" {
                real => neighbour::nudge(a, b, neighbour::BF16);
            }
            Minimum "minimum" (a, b) -> Same, rule Strict, cost 1, cuda "minimum(a, b)" {
                boolean | integer | real => order::minimum(a, b);
            }
            Maximum "maximum" (a, b) -> Same, rule Strict, cost 1, cuda "maximum(a, b)" {
                boolean | integer | real => order::maximum(a, b);
            }
            And "and" (a, b) -> Same, rule Strict, cost 1, cuda "a & b" { boolean | integer => a & b; }
            Or "or" (a, b) -> Same, rule Strict, cost 1, cuda "a | b" { boolean | integer => a | b; }
            Xor "xor" (a, b) -> Same, rule Strict, cost 1, cuda "a ^ b" { boolean | integer => a ^ b; }
            ShiftLeft "shift_left" (a, b) -> Same, rule BoolToInt, cost 1, cuda "shift_left(a, b)" {
                integer => a.unbounded_shl(integer::shift(b as u64));
            }
            ShiftRight "shift_right" (a, b) -> Same, rule BoolToInt, cost 1, cuda "shift_right(a, b)" {
                integer => a.unbounded_shr(integer::shift(b as u64));
            }
            Compose "complex" (re, im) -> Complex, rule Strict, cost 1, cuda "Complex<T>{re, im}" {
                real => ndium_core::Complex::new(re, im);
            }
            Equal "equal" (a, b) -> Bool, rule Exact, cost 1, cuda "a == b" {
                boolean | integer | real | complex => a == b;
            }
            NotEqual "not_equal" (a, b) -> Bool, rule Exact, cost 1, cuda "a != b" {
                boolean | integer | real | complex => a != b;
            }
            Less "lt" (a, b) -> Bool, rule Exact, cost 1, cuda "a < b" { boolean | integer | real => a < b; }
            LessEqual "le" (a, b) -> Bool, rule Exact, cost 1, cuda "a <= b" { boolean | integer | real => a <= b; }
            Greater "gt" (a, b) -> Bool, rule Exact, cost 1, cuda "a > b" { boolean | integer | real => a > b; }
            GreaterEqual "ge" (a, b) -> Bool, rule Exact, cost 1, cuda "a >= b" {
                boolean | integer | real => a >= b;
            }

            BetaInc "betainc" (a, b, x) -> Same, rule ToDouble, cost 2048, cuda "special::betainc(a, b, x)" {
                real in betainc;
            }
        }
    };
}

/// How the type of an op's result follows from that of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    /// The arguments' type.
    Same,
    /// `bool`.
    Bool,
    /// The arguments' type, or that of their parts if they are complex.
    Real,
    /// The complex type that holds the arguments' type.
    Complex,
}

/// What a [`Function`](crate::Function) does with types that its op is not defined for, or means something else on.
///
/// These are the Array API standard's rules, and NumPy's where it has none. A statically typed front needs none of
/// them, since it offers an op only for the types that it is defined on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeRule {
    /// They are an error.
    Strict,
    /// On `bool`, it is this op.
    BoolAs(Op),
    /// `bool` becomes `i8`.
    BoolToInt,
    /// Integers and `bool` become the smallest float that holds them.
    ToFloat,
    /// Integers and `bool` become `f64`.
    ToDouble,
    /// Every type becomes `f64`, or a complex number of those.
    AllToDouble,
    /// Every type becomes `bool`.
    AllToBool,
    /// Integers of any two types compare exactly, even where no type holds both.
    Exact,
    /// Integers and `bool` are their own result.
    Identity,
    /// Every type is its own result.
    AllIdentity,
    /// The result for integers and `bool` is zero, or false.
    Zero,
}

#[rustfmt::skip]
macro_rules! class {
    (boolean) => { Kind::Bool };
    (signed) => { Kind::Signed };
    (unsigned) => { Kind::Unsigned };
    (integer) => { Kind::Signed | Kind::Unsigned };
    (real) => { Kind::Float };
    (complex) => { Kind::Complex };
}

macro_rules! define_op {
    ($($op:ident $name:literal ($($argument:ident),+) -> $yields:ident, rule $rule:ident $(($on_bool:ident))?,
        cost $cost:literal, cuda $cuda:literal {
        $($($class:ident)|+ $(in $loop:ident)? $(=> $body:expr $(, unless $rare:expr => $fallback:expr)?)?;)+
    })+) => {
        /// An element-wise operation whose arguments all have one type: a row of [`op_table!`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = concat!("`", $name, "`.")] $op,)+
        }

        impl Op {
            /// Every operation.
            pub const ALL: &[Op] = &[$(Op::$op),+];

            /// The name in messages.
            #[inline]
            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name),+];
                NAMES[self as usize]
            }

            /// The operation of this name.
            pub fn named(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$op),)+
                    _ => None,
                }
            }

            /// What a dynamically typed front does with other types than those that it is defined on.
            #[inline]
            pub const fn rule(self) -> TypeRule {
                match self { $(Op::$op => TypeRule::$rule $((Op::$on_bool))?),+ }
            }

            /// The number of arguments.
            #[inline]
            pub const fn arity(self) -> usize {
                const ARITIES: &[u8] = &[$([$(stringify!($argument)),+].len() as u8),+];
                ARITIES[self as usize] as usize
            }

            /// Roughly the time per element, in additions.
            #[inline]
            pub const fn cost(self) -> usize {
                match self { $(Op::$op => $cost),+ }
            }

            /// The names of the arguments, and the result in CUDA C++, where `T` is their type.
            pub const fn cuda(self) -> (&'static [&'static str], &'static str) {
                match self { $(Op::$op => (&[$(stringify!($argument)),+], $cuda)),+ }
            }

            /// The type of the result, or `None` if the operation is not defined for `dtype`.
            #[inline]
            pub fn result(self, dtype: DType) -> Option<DType> {
                static RESULTS: [[Option<DType>; DType::ALL.len()]; Op::ALL.len()] = [$({
                    let (mut row, mut column) = ([None; DType::ALL.len()], 0);
                    while column < row.len() {
                        row[column] = Op::$op.infer(DType::ALL[column]);
                        column += 1;
                    }
                    row
                }),+];
                RESULTS[self as usize][dtype as usize]
            }

            const fn infer(self, dtype: DType) -> Option<DType> {
                let (defined, yields) = match self {
                    $(Op::$op => (matches!(dtype.kind(), $($(class!($class))|+)|+), Yields::$yields),)+
                };
                match yields {
                    _ if !defined => None,
                    Yields::Same => Some(dtype),
                    Yields::Bool => Some(DType::Bool),
                    Yields::Real => Some(dtype.real()),
                    Yields::Complex => Some(dtype.complex()),
                }
            }
        }
    };
}

op_table!(define_op);
