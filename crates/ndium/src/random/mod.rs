//! Random arrays.

mod distributions;

use std::ops::{Bound, RangeBounds};

use ndium_core::Scalar;
use ndium_ops::random::{self, Limit, Request};
use ndium_runtime::{Arg, Target, devices};

use crate::arguments::Part;
#[cfg(feature = "rand")]
pub use crate::interop::rand::Words;
use crate::{Array, ArrayRef, Element, Float, Integer, Operand, OrPanic, Position, Result, Shape, ViewMut};

/// A seeded source of random arrays. It is not for cryptography.
///
/// It runs Philox4x32-10, in which each element is a function of the seed and of its place in the stream. So the
/// values are the same at any number of threads, and will be in later versions. Uniform values, integers,
/// permutations and choices with replacement are the same bits on every device, and the rest agree to rounding.
///
/// ```
/// use ndium::random::Generator;
///
/// let mut rng = Generator::new(42);
/// let weights = rng.normal([100, 100], 0.0, 0.1f32);
/// assert!((weights.std(0) - 0.1).abs() < 0.01);
/// assert_eq!(weights, Generator::new(42).normal([100, 100], 0.0, 0.1));
/// ```
///
/// A parameter that is an [`Operand`] may be an array that broadcasts to the shape. The result is then on its
/// device, and otherwise on the one that constructors use.
///
/// # Panics
/// Each method does if a parameter is outside its domain, and names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator(pub(crate) random::Generator);

impl Generator {
    /// The start of the stream for `seed`.
    #[doc(alias = "default_rng")]
    pub fn new(seed: u64) -> Generator {
        Generator(random::Generator::new(seed))
    }

    /// All that there is to save. Python's generators have the same state.
    ///
    /// ```
    /// use ndium::random::Generator;
    ///
    /// let mut rng = Generator::new(1);
    /// let mut restored = Generator::from_state(rng.state());
    /// assert_eq!(rng.permutation(9), restored.permutation(9));
    /// ```
    pub fn state(&self) -> [u64; 3] {
        self.0.state()
    }

    /// The generator that had this [`state`](Self::state). Any three numbers are a valid one.
    pub fn from_state(state: [u64; 3]) -> Generator {
        Generator(random::Generator::from_state(state))
    }

    /// Generators that are independent of this one and of each other, for threads or workers.
    ///
    /// ```
    /// let mut workers = ndium::random::Generator::new(1).spawn(2);
    /// assert_ne!(workers[0].permutation(20), workers[1].permutation(20));
    /// ```
    #[track_caller]
    pub fn spawn(&mut self, count: usize) -> Vec<Generator> {
        self.0.spawn(count).or_panic().into_iter().map(Generator).collect()
    }

    /// Values spread evenly from `low` up to but never including `high`. Their distance must be positive and finite.
    #[track_caller]
    pub fn uniform<T: Float>(&mut self, shape: impl Shape, low: T, high: T) -> Array<T> {
        let [low, high] = [low, high].map(Scalar::new);
        Array::wrap(self.0.uniform(devices::current(), &shape.extents(), low, high).or_panic())
    }

    /// Normally distributed values with the given mean and standard deviation.
    #[track_caller]
    pub fn normal<T: Float>(&mut self, shape: impl Shape, mean: T, deviation: T) -> Array<T> {
        let [mean, deviation] = [mean, deviation].map(Scalar::new);
        Array::wrap(self.0.normal(devices::current(), &shape.extents(), mean, deviation).or_panic())
    }

    /// Integers spread evenly over a range that is not empty.
    ///
    /// ```
    /// let dice = ndium::random::Generator::new(1).integers(100, 1..=6u8);
    /// assert_eq!((dice.min(), dice.max()), (1, 6));
    /// ```
    #[track_caller]
    pub fn integers<T: Integer>(&mut self, shape: impl Shape, range: impl RangeBounds<T>) -> Array<T> {
        let widen = |value: &T| value.to_i128().expect("no integer is wider");
        let low = match range.start_bound() {
            Bound::Included(low) => widen(low),
            Bound::Excluded(low) => widen(low) + 1,
            Bound::Unbounded => widen(&T::min_value()),
        };
        let (high, endpoint) = match range.end_bound() {
            Bound::Included(high) => (widen(high), true),
            Bound::Excluded(high) => (widen(high), false),
            Bound::Unbounded => (widen(&T::max_value()), true),
        };
        let request = Request { op: "integers", device: devices::current(), shape: &shape.extents() };
        Array::wrap(self.0.integers(request, [low, high].map(Limit::Same), endpoint, T::DTYPE).or_panic())
    }

    /// The numbers below `len` in random order, for [`take`](crate::ArrayRef::take) to shuffle by.
    ///
    /// ```
    /// let order = ndium::random::Generator::new(1).permutation(3);
    /// assert_eq!(ndium::array![10, 20, 30].take(&order, 0).sum(), 60i64);
    /// ```
    #[track_caller]
    pub fn permutation(&mut self, len: usize) -> Array<i64> {
        Array::wrap(self.0.permutation(devices::current(), len).or_panic())
    }

    /// Reorders the positions along `axis` of several arrays alike. They must have one extent along it.
    ///
    /// ```
    /// use ndium::{array, s};
    ///
    /// let (mut x, mut labels) = (array![[0.0, 0.5], [1.0, 1.5], [2.0, 2.5]], array![0u8, 1, 2]);
    /// ndium::random::Generator::new(1).shuffle([&mut x, &mut labels], 0);
    /// assert_eq!(x.slice(s![.., 0]), labels.cast::<f64>());
    /// ```
    #[track_caller]
    pub fn shuffle<const N: usize>(&mut self, arrays: [&mut dyn Shuffled; N], axis: impl Position) {
        self.0.shuffle(arrays.into_iter().map(|array| array.target()).collect(), axis.widen()).or_panic();
    }

    /// A copy of `x` with each lane along `axis` in a random order of its own.
    ///
    /// ```
    /// let rows = ndium::array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(ndium::random::Generator::new(1).permuted(&rows, 1).sum_axis(1), ndium::array![6i64, 15]);
    /// ```
    #[track_caller]
    pub fn permuted<T: Element>(&mut self, x: &ArrayRef<T>, axis: impl Position) -> Array<T> {
        Array::wrap(self.0.permuted(&x.raw, axis.widen()).or_panic())
    }

    /// `count` different numbers below `len`, in random order. The cost goes by `count` alone.
    ///
    /// ```
    /// assert!(ndium::random::Generator::new(1).subset(3, 1 << 40).max() < 1 << 40);
    /// ```
    #[track_caller]
    pub fn subset(&mut self, count: usize, len: usize) -> Array<i64> {
        let request = Request { op: "subset", device: devices::current(), shape: &[count] };
        Array::wrap(self.0.choice(request, len, None, false).or_panic())
    }

    /// Indices into the vector `weights`, each with a chance in proportion to its weight.
    ///
    /// ```
    /// let indices = ndium::random::Generator::new(1).choice(100, &ndium::array![0.0, 3.0, 1.0]);
    /// assert_eq!((indices.min(), indices.max()), (1, 2));
    /// ```
    #[track_caller]
    pub fn choice<T: Float>(&mut self, shape: impl Shape, weights: &ArrayRef<T>) -> Array<i64> {
        let request = Request { op: "choice", device: weights.raw.device(), shape: &shape.extents() };
        Array::wrap(self.0.choice(request, weights.len(), Some(("weights", &weights.raw)), true).or_panic())
    }

    /// [`choice`](Self::choice), with each place drawn from those that are left.
    ///
    /// ```
    /// let weights = ndium::array![0.0, 3.0, 1.0];
    /// assert_eq!(ndium::random::Generator::new(1).choice_without_replacement(2, &weights).sum(), 3i64);
    /// ```
    #[track_caller]
    pub fn choice_without_replacement<T: Float>(
        &mut self,
        count: usize,
        weights: &ArrayRef<T>,
    ) -> Array<i64> {
        let request = Request { op: "choice", device: weights.raw.device(), shape: &[count] };
        Array::wrap(self.0.choice(request, weights.len(), Some(("weights", &weights.raw)), false).or_panic())
    }

    /// How many of the `trials` have each outcome, with chances in proportion to the last axis of `weights`. The
    /// result has `shape`, to which their other axes broadcast, and then that axis.
    ///
    /// ```
    /// let counts = ndium::random::Generator::new(1).multinomial(2, 600, &ndium::Array::<f64>::ones(6));
    /// assert_eq!(counts.sum_axis(1), ndium::array![600i64, 600]);
    /// ```
    #[track_caller]
    pub fn multinomial<T: Float>(
        &mut self,
        shape: impl Shape,
        trials: impl Operand<i64>,
        weights: &ArrayRef<T>,
    ) -> Array<i64> {
        let request = Request { op: "multinomial", device: weights.raw.device(), shape: &shape.extents() };
        let trials = evaluated(trials.into_part()).or_panic();
        Array::wrap(
            self.0.multinomial(request, ("trials", argument(&trials)), ("weights", &weights.raw)).or_panic(),
        )
    }
}

fn evaluated(part: Part<'_>) -> Result<Part<'_>> {
    match part {
        Part::Formula(formula) => formula?.evaluate().map(Part::Owned),
        computed => Ok(computed),
    }
}

fn argument<'a>(part: &'a Part<'_>) -> Arg<'a> {
    match part {
        Part::Borrowed(argument) => *argument,
        Part::View(view) => Arg::Array(view),
        Part::Owned(array) => Arg::Array(array),
        Part::Formula(_) => unreachable!("it has been evaluated"),
    }
}

/// An [`Array`] or a [`ViewMut`] of any element type, for [`Generator::shuffle`].
pub trait Shuffled: sealed::Writable {}

impl<T: Element> Shuffled for Array<T> {}
impl<T: Element> Shuffled for ViewMut<'_, T> {}

mod sealed {
    use super::{Array, Element, Target, ViewMut};

    pub trait Writable {
        fn target(&mut self) -> Target<'_>;
    }

    impl<T: Element> Writable for Array<T> {
        fn target(&mut self) -> Target<'_> {
            self.raw.target()
        }
    }

    impl<T: Element> Writable for ViewMut<'_, T> {
        fn target(&mut self) -> Target<'_> {
            self.raw.target()
        }
    }
}
