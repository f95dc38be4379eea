//! Reductions, each over all elements or some axes, of an array or a formula.

use ndium_core::Scalar;
use ndium_core::layout::AxisSet;
use ndium_ops::reduce::{self, Statistic};
use ndium_runtime::{DynArray, DynRef, Formula, transfer};

use crate::{Array, ArrayRef, Axes, Element, Error, Expr, Field, Number, OrPanic, Ordered, Result, fail};

#[inline(always)]
fn over<A: Axes>(statistic: Statistic, x: Result<Formula<'_>>, axes: A) -> Result<DynArray> {
    let x = x?;
    let axes = axes.resolve(statistic.name(), x.shape())?;
    reduce::over(statistic, x, axes, A::KEEP)
}

#[inline(always)]
#[track_caller]
fn over_array<T: Element, U: Element, A: Axes>(statistic: Statistic, x: &ArrayRef<T>, axes: A) -> Array<U> {
    #[inline(never)]
    #[track_caller]
    fn general(statistic: Statistic, x: &DynRef, axes: AxisSet, keep: bool) -> DynArray {
        reduce::over(statistic, x.lazy(), axes, keep).or_panic()
    }
    let axes = axes.resolve(statistic.name(), x.shape()).or_panic();
    if let Some(result) = reduce::over_lines(statistic, x.typed(), axes, A::KEEP) {
        return Array::wrap(result);
    }
    Array::wrap(general(statistic, &x.raw, axes, A::KEEP))
}

/// The result for a whole array. A position or a count is an `i64` in an array, and is given as a `usize` here.
#[inline(always)]
fn whole<W: Element>(value: Scalar) -> W {
    if value.dtype() == W::DTYPE { value.get() } else { Scalar::new(value.get::<i64>() as usize).get() }
}

/// Each row is the docs and example, the two methods with their result types, and the statistic.
macro_rules! reductions {
    ($(impl<T: $bound:ident> {$(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        $(#[alias $aliases:tt])?
        fn $name:ident($($correction:ident)?) -> $whole:ty, $axis_name:ident -> $element:ty = $statistic:ident;
    )+})+) => {$(
        impl<T: $bound> ArrayRef<T> {$(
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use ndium::array;\n", $example, "\n```")]
            $(#[doc(alias $aliases)])?
            #[inline(never)]
            #[track_caller]
            pub fn $name(&self $(, $correction: impl Into<f64>)?) -> $whole {
                whole(reduce::whole(Statistic::$statistic $(($correction.into()))?, self.typed()).or_panic())
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") over some [`Axes`].")]
            #[inline(never)]
            #[track_caller]
            pub fn $axis_name(&self, axes: impl Axes $(, $correction: impl Into<f64>)?) -> Array<$element> {
                let statistic = Statistic::$statistic $(($correction.into()))?;
                over_array(statistic, self, axes)
            }
        )+}

        impl<T: $bound> Expr<'_, T> {$(
            #[doc = concat!("The fused form of [`ArrayRef::", stringify!($name), "`].")]
            #[track_caller]
            pub fn $name(self $(, $correction: impl Into<f64>)?) -> $whole {
                let draft = self.draft.settled();
                if let Some(elements) = draft.elements() {
                    return ArrayRef::<T>::wrap(elements).$name($($correction)?);
                }
                let statistic = Statistic::$statistic $(($correction.into()))?;
                whole(draft.finish().and_then(|x| reduce::whole_formula(statistic, x)).or_panic())
            }

            #[doc = concat!("The fused form of [`ArrayRef::", stringify!($axis_name), "`].")]
            #[track_caller]
            pub fn $axis_name(self, axes: impl Axes $(, $correction: impl Into<f64>)?) -> Array<$element> {
                let draft = self.draft.settled();
                if let Some(elements) = draft.elements() {
                    return ArrayRef::<T>::wrap(elements).$axis_name(axes $(, $correction)?);
                }
                Array::wrap(over(Statistic::$statistic $(($correction.into()))?, draft.finish(), axes).or_panic())
            }
        )+}
    )+};
}

reductions! {
    impl<T: Element> {
        /// The sum. Integers and `bool` widen to 64 bits, and floats are added pairwise along any axis.
        #[example = "let a = array![[200u8, 100], [1, 2]];\n\
                     assert_eq!((a.sum(), a.sum_axis(1)), (303, array![300, 3]));"]
        fn sum() -> T::Sum, sum_axis -> T::Sum = Sum;
        /// The product. Integers and `bool` widen to 64 bits.
        #[example = "assert_eq!(array![2, 3, 4i32].product(), 24);"]
        #[alias("prod")]
        fn product() -> T::Sum, product_axis -> T::Sum = Product;
        /// The mean, which is NaN if there are no elements.
        #[example = "assert_eq!(array![[1, 2], [4, 8]].mean_axis(0), array![2.5, 5.0]);"]
        fn mean() -> T::Mean, mean_axis -> T::Mean = Mean;
        /// The variance: the squared distances from the mean, summed and divided by `len - correction`.
        ///
        /// The correction is 0 for a population and 1 for a sample. If no degree of freedom is left,
        /// the result is NaN. A large mean costs no accuracy.
        #[example = "assert_eq!(array![1e9, 1e9 + 1.0, 1e9 + 2.0f64].var(1), 1.0);"]
        fn var(correction) -> <T::Mean as Field>::Real, var_axis -> <T::Mean as Field>::Real = Var;
        /// The standard deviation: the square root of [`var`](Self::var).
        #[example = "assert_eq!(array![1f32, 5.0].std(0), 2.0);"]
        fn std(correction) -> <T::Mean as Field>::Real, std_axis -> <T::Mean as Field>::Real = Std;
        /// Whether any element is true, or not zero.
        #[example = "assert!(array![1, 5].gt(3).any());"]
        fn any() -> bool, any_axis -> bool = Any;
        /// Whether every element is true, or not zero. With no elements, it is so.
        #[example = "assert_eq!(array![[1, 0], [1, 1]].all_axis(1), array![false, true]);"]
        fn all() -> bool, all_axis -> bool = All;

        /// The number of elements that are not zero. NaN is one.
        #[example = "assert_eq!(array![[1, 0], [2, 3]].count_nonzero_axis(1), array![1, 2]);"]
        fn count_nonzero() -> usize, count_nonzero_axis -> i64 = CountNonzero;
    }

    impl<T: Ordered> {
        /// The least element, or NaN if there is one. It panics if there are no elements.
        #[example = "assert_eq!(array![2, 1, 3].min(), 1);"]
        #[alias("amin")]
        fn min() -> T, min_axis -> T = Min;
        /// The greatest element, or NaN if there is one. It panics if there are no elements.
        #[example = "assert!(array![2.0, f64::NAN, 3.0].max().is_nan());"]
        #[alias("amax")]
        fn max() -> T, max_axis -> T = Max;
        /// The first position of [`min`](Self::min), counted in C order over the axes that are reduced.
        #[example = "assert_eq!(array![[4, 3], [1, 1]].argmin(), 2);"]
        fn argmin() -> usize, argmin_axis -> i64 = ArgMin;
        /// The first position of [`max`](Self::max), counted in C order over the axes that are reduced.
        #[example = "assert_eq!(array![[1, 7, 7], [9, 2, 3]].argmax_axis(1), array![1, 0]);"]
        fn argmax() -> usize, argmax_axis -> i64 = ArgMax;
    }
}

impl<T: Number> ArrayRef<T> {
    /// The sum of the products of two vectors' elements, with no conjugate. For matrices there is [`matmul`](Self::matmul).
    ///
    /// ```
    /// let a = ndium::array![[1, 2], [3, 4]];
    /// assert_eq!(a.row(0).dot(&a.column(1)), 10);
    /// ```
    ///
    /// # Panics
    /// Unless both have one axis, of one length.
    #[doc(alias = "inner")]
    #[inline(never)]
    #[track_caller]
    pub fn dot(&self, other: &ArrayRef<T>) -> T {
        const OP: &str = "dot";
        #[cold]
        fn misfit(shapes: [&[usize]; 2]) -> Error {
            let problem = match shapes {
                [[_], [_]] => "the vectors differ in length",
                _ => "the operands must be vectors (`matmul` multiplies matrices)",
            };
            Error::shape(OP, problem, &shapes)
        }
        if self.ndim() != 1 || !self.raw.layout().has_shape_of(other.raw.layout()) {
            fail(misfit([self.shape(), other.shape()]));
        }
        let product = match T::DTYPE.is_field() {
            true => ndium_ops::blas::dot(OP, T::DTYPE, self.typed(), false, other.typed()),
            false => {
                ndium_ops::contract::vecdot(&self.raw, &other.raw, 0).and_then(|sum| transfer::item(&sum))
            }
        };
        product.map_err(|error| error.during(OP)).or_panic().get()
    }
}
