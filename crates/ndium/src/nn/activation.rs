//! Activation functions.

use ndium_core::Scalar;
use ndium_ops::nn::activation::Activation;

use crate::{Array, ArrayRef, Element, Expr, Float, Number, Operand, OrPanic, Ordered, View, ViewMut};

/// What an activation can be applied to.
///
/// A borrowed array gives a new one, an owned array is overwritten, and an [`Expr`] gives a longer formula.
///
/// ```
/// use ndium::{array, nn};
///
/// let (x, bias) = (array![[-1.0, 2.0f32]], array![0.5, 0.5]);
/// assert_eq!(nn::relu(&x), array![[0.0, 2.0]]);
/// // One pass over memory.
/// assert_eq!(nn::relu(x.lazy() + &bias).sum(), 2.5);
/// ```
pub trait Activable<T>: Operand<T> {
    /// An [`Expr`] for an `Expr`, and otherwise an [`Array`].
    type Output;

    #[doc(hidden)]
    #[track_caller]
    fn activate(self, activation: Activation) -> Self::Output;
}

macro_rules! borrowed {
    ($($type:ty),+) => {$(
        impl<T: Element> Activable<T> for $type {
            type Output = Array<T>;

            fn activate(self, activation: Activation) -> Array<T> {
                Array::wrap(activation.apply(&self.raw).or_panic())
            }
        }
    )+};
}

borrowed!(&ArrayRef<T>, &Array<T>, &View<'_, T>, &ViewMut<'_, T>, View<'_, T>);

impl<T: Element> Activable<T> for Array<T> {
    type Output = Array<T>;

    fn activate(self, activation: Activation) -> Array<T> {
        Array::wrap(activation.apply_reusing(self.raw).or_panic())
    }
}

impl<T: Element> Activable<T> for Expr<'_, T> {
    type Output = Self;

    fn activate(self, activation: Activation) -> Self {
        Expr::wrap(self.into_formula().and_then(|x| activation.formula(x)))
    }
}

/// Each row is a function's docs, its example, its name with its parameters, its bounds and its variant.
macro_rules! activations {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        fn $name:ident($($parameter:ident),*) for $($bound:ident)&+ = $variant:ident;
    )+) => {$(
        $(#[doc = $doc])+
        ///
        #[doc = concat!("```\n# use ndium::{array, nn};\n", $example, "\n```")]
        #[track_caller]
        pub fn $name<T: $($bound +)+, X: Activable<T>>(x: X $(, $parameter: T)*) -> X::Output {
            x.activate(activations!(@variant $variant $($parameter)*))
        }
    )+};
    (@variant $variant:ident) => { Activation::$variant };
    (@variant $variant:ident $($parameter:ident)+) => {
        Activation::$variant($(Scalar::new($parameter).to_complex().re),+)
    };
}

activations! {
    /// `1 / (1 + exp(-x))`, the logistic function.
    #[example = "assert_eq!(nn::sigmoid(&array![0.0, 1000.0]), array![0.5, 1.0]);"]
    fn sigmoid() for Float = Sigmoid;
    /// The logarithm of [`sigmoid`], which stays accurate where that rounds to 0 or 1.
    #[example = "assert_eq!(nn::log_sigmoid(&array![-1000.0]), array![-1000.0]);"]
    fn log_sigmoid() for Float = LogSigmoid;
    /// `(x + 3) / 6`, brought into `[0, 1]`, as in PyTorch and JAX. ND4J's is `x / 5 + 1 / 2`.
    #[example = "assert_eq!(nn::hard_sigmoid(&array![-4.0, 1.5, 4.0]), array![0.0, 0.75, 1.0]);"]
    fn hard_sigmoid() for Float = HardSigmoid;
    /// `x`, brought into `[low, high]`. The usual limits are -1 and 1, and crossed ones are a mistake.
    #[example = "assert_eq!(nn::hard_tanh(&array![-2.0, 0.5], -1.0, 1.0), array![-1.0, 0.5]);"]
    fn hard_tanh(low, high) for Float = HardTanh;
    /// `max(x, 0)`. NaN stays NaN, as in all activations.
    #[example = "assert_eq!(nn::relu(&array![-1, 2]), array![0, 2]);"]
    fn relu() for Number & Ordered = Relu;
    /// `x`, brought into `[0, 6]`.
    #[example = "assert_eq!(nn::relu6(&array![-1, 2, 7]), array![0, 2, 6]);"]
    fn relu6() for Number & Ordered = Relu6;
    /// `x` above zero, and `slope * x` below. The slope must be finite, and is usually 0.01.
    #[example = "assert_eq!(nn::leaky_relu(&array![-2.0, 3.0], 0.25), array![-0.5, 3.0]);"]
    fn leaky_relu(slope) for Float = LeakyRelu;
    /// `x` above zero, and `alpha * (exp(x) - 1)` below. `alpha` must be finite, and is usually 1.
    #[example = "assert_eq!(nn::elu(&array![-100.0, 3.0], 1.0), array![-1.0, 3.0]);"]
    fn elu(alpha) for Float = Elu;
    /// [`elu`], with the `alpha` and the scale that keep a standard normal input's mean and variance.
    #[example = "assert_eq!(nn::selu(&array![1f32]), array![1.050701]);"]
    fn selu() for Float = Selu;
    /// `x` times the chance that a standard normal value is less than `x`.
    #[example = "assert!(nn::gelu(&array![1.0, -10.0]).all_close(&array![0.84134475, -7.619853e-23], 1e-7, 0.0));"]
    fn gelu() for Float = Gelu;
    /// `x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2`: the approximate [`gelu`] that GPT-2 was trained with.
    #[example = "assert!(nn::gelu_tanh(&array![1.0]).all_close(&array![0.84119199], 1e-7, 0.0));"]
    fn gelu_tanh() for Float = GeluTanh;
    /// `x` times its [`sigmoid`]. It is also called swish.
    #[example = "assert_eq!(nn::silu(&array![0.0, 100.0]), array![0.0, 100.0]);"]
    fn silu() for Float = Silu;
    /// `x` times the `tanh` of its [`softplus`].
    #[example = "assert!(nn::mish(&array![1.0]).all_close(&array![0.86509839], 1e-7, 0.0));"]
    fn mish() for Float = Mish;
    /// `log(1 + exp(x))`, which neither overflows nor loses a tiny result.
    #[example = "assert_eq!(nn::softplus(&array![1000.0]), array![1000.0]);"]
    fn softplus() for Float = Softplus;
    /// `x / (1 + |x|)`.
    #[example = "assert_eq!(nn::softsign(&array![-3.0, f64::INFINITY]), array![-0.75, 1.0]);"]
    fn softsign() for Float = Softsign;
}
