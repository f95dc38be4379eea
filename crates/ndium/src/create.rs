//! The constructors of [`Array`].

use ndium_core::Scalar;
use ndium_ops::{Real, create, ranges};
use ndium_runtime::{DynArray, devices, transfer};

use crate::{Array, ArrayRef, Device, Element, Field, Number, OrPanic, Order, Ordered, Result, Shape};

/// An [`Array`] of the given elements, with one axis for each level of brackets.
///
/// ```
/// let a = ndium::array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!((a.shape(), a[[1, 0]]), (&[2, 3][..], 4));
/// ```
///
/// Rows of different lengths do not compile:
///
/// ```compile_fail,E0308
/// ndium::array![[1, 2, 3], [4, 5]];
/// ```
#[macro_export]
macro_rules! array {
    () => { $crate::Array::zeros([0]) };
    ($($element:expr),+ $(,)?) => { $crate::macro_support::from_nested([$($element),+]) };
}

/// An element, or Rust arrays of them nested to any depth.
pub trait Nested {
    type Element: Element;
    fn shape(shape: &mut Vec<usize>);
    fn flatten(&self, elements: &mut Vec<Self::Element>);
}

impl<T: Element> Nested for T {
    type Element = T;

    fn shape(_: &mut Vec<usize>) {}

    fn flatten(&self, elements: &mut Vec<T>) {
        elements.push(*self);
    }
}

impl<Inner: Nested, const N: usize> Nested for [Inner; N] {
    type Element = Inner::Element;

    fn shape(shape: &mut Vec<usize>) {
        shape.push(N);
        Inner::shape(shape);
    }

    fn flatten(&self, elements: &mut Vec<Self::Element>) {
        self.iter().for_each(|inner| inner.flatten(elements));
    }
}

/// What [`array!`] calls.
#[track_caller]
pub fn from_nested<N: Nested>(nested: N) -> Array<N::Element> {
    let mut shape = Vec::new();
    N::shape(&mut shape);
    let mut elements = Vec::with_capacity(shape.iter().product());
    nested.flatten(&mut elements);
    Array::from_vec(elements, shape).or_panic()
}

/// A new array is in C order, and on the CPU unless made inside [`with_device`](crate::with_device).
impl<T: Element> Array<T> {
    /// Zeros, or `false`.
    ///
    /// ```
    /// assert_eq!(ndium::Array::zeros([2, 1]), ndium::array![[0u8], [0]]);
    /// ```
    #[doc(alias = "empty")]
    #[track_caller]
    pub fn zeros(shape: impl Shape) -> Array<T> {
        Array::zeros_on(devices::current().into(), shape).or_panic()
    }

    /// Zeros on `device`, or an error if the shape is too large or memory runs out.
    pub fn zeros_on(device: Device, shape: impl Shape) -> Result<Array<T>> {
        create::full("zeros", device.into(), shape.extents(), Order::C, Scalar::zero(T::DTYPE))
            .map(Array::wrap)
    }

    /// Zeros with the shape and the device of `model`.
    #[track_caller]
    pub fn zeros_like(model: &ArrayRef<T>) -> Array<T> {
        Array::zeros_on(model.device(), model.shape()).or_panic()
    }

    /// `value` in the shape of `model`, on its device.
    ///
    /// ```
    /// # use ndium::{Array, array};
    /// assert_eq!(Array::full_like(&array![1.0, 2.0], true), array![true, true]);
    /// ```
    #[track_caller]
    pub fn full_like<U: Element>(model: &ArrayRef<U>, value: T) -> Array<T> {
        let (device, value) = (model.raw.device(), Scalar::new(value));
        Array::wrap(create::full("full_like", device, model.shape(), Order::C, value).or_panic())
    }

    /// Ones, or `true`.
    #[track_caller]
    pub fn ones(shape: impl Shape) -> Array<T> {
        let one = Scalar::one(T::DTYPE);
        Array::wrap(create::full("ones", devices::current(), shape.extents(), Order::C, one).or_panic())
    }

    /// `value` everywhere. With the shape `[]`, that is an array of one element and no axes.
    #[doc(alias = "from_elem")]
    #[track_caller]
    pub fn full(shape: impl Shape, value: T) -> Array<T> {
        Array::wrap(
            create::full("full", devices::current(), shape.extents(), Order::C, Scalar::new(value))
                .or_panic(),
        )
    }

    /// The `n` by `n` identity matrix.
    ///
    /// ```
    /// assert_eq!(ndium::Array::eye(2), ndium::array![[1.0, 0.0], [0.0, 1.0]]);
    /// ```
    #[doc(alias = "identity")]
    #[track_caller]
    pub fn eye(n: usize) -> Array<T> {
        Array::wrap(create::eye(devices::current(), T::DTYPE, &[n, n], 0).or_panic())
    }

    /// A matrix of any shape with ones on the diagonal that lies `offset` above the main one.
    ///
    /// ```
    /// assert_eq!(ndium::Array::<u8>::eye_at([2, 3], 1), ndium::array![[0, 1, 0], [0, 0, 1]]);
    /// ```
    #[track_caller]
    pub fn eye_at(shape: impl Shape, offset: isize) -> Array<T> {
        Array::wrap(create::eye(devices::current(), T::DTYPE, shape.extents(), offset as i128).or_panic())
    }

    /// Takes over `elements`, in C order, or gives an error if they do not exactly fill `shape`.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// assert_eq!(Array::from_vec(vec![1, 2, 3, 4], [2, 2])?, array![[1, 2], [3, 4]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[doc(alias = "from_shape_vec")]
    pub fn from_vec(elements: Vec<T>, shape: impl Shape) -> Result<Array<T>> {
        Array::placed(DynArray::from_vec(elements, shape.extents())?)
    }

    /// Calls `element` with each index, in C order.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// assert_eq!(Array::from_fn([2, 2], |at| (10 * at[0] + at[1]) as u8), array![[0, 1], [10, 11]]);
    /// ```
    #[doc(alias("fromfunction", "from_shape_fn"))]
    #[track_caller]
    pub fn from_fn(shape: impl Shape, mut element: impl FnMut(&[usize]) -> T) -> Array<T> {
        let shape = shape.extents();
        let zeros = create::full("from_fn", devices::CPU, shape, Order::C, Scalar::zero(T::DTYPE));
        let mut array = Array::wrap(zeros.or_panic());
        let mut index = vec![0; shape.len()];
        array.iter_mut().for_each(|place| {
            *place = element(&index);
            for (position, &extent) in index.iter_mut().zip(shape).rev() {
                *position = if *position + 1 < extent { *position + 1 } else { 0 };
                if *position != 0 {
                    break;
                }
            }
        });
        Array::placed(array.raw).or_panic()
    }

    /// Moves a new host array to where constructors put theirs.
    pub(crate) fn placed(raw: DynArray) -> Result<Array<T>> {
        transfer::into_device(raw, devices::current()).map(Array::wrap)
    }
}

impl<T: Number + Ordered> Array<T> {
    /// `start`, `start + step` and so on, up to but not including `stop`.
    ///
    /// With a fractional step, rounding decides whether a value just short of `stop` is in. Prefer
    /// [`linspace`](Self::linspace) there.
    ///
    /// ```
    /// assert_eq!(ndium::Array::arange(5, 0, -2), ndium::array![5, 3, 1]);
    /// ```
    ///
    /// # Panics
    /// If `step` is zero, or an argument is not finite.
    #[doc(alias = "range")]
    #[track_caller]
    pub fn arange(start: T, stop: T, step: T) -> Array<T> {
        let bounds = [start, stop, step].map(|bound| Scalar::new(bound).into());
        Array::wrap(ranges::arange(devices::current(), bounds, T::DTYPE, T::DTYPE).or_panic())
    }
}

impl<T: Field> Array<T> {
    /// `len` evenly spaced values, of which the first is exactly `start` and the last exactly `stop`.
    ///
    /// ```
    /// assert_eq!(ndium::Array::linspace(0.0, 1.0, 3), ndium::array![0.0, 0.5, 1.0]);
    /// ```
    #[track_caller]
    pub fn linspace(start: T, stop: T, len: usize) -> Array<T> {
        Array::spaced([start, stop], len, true)
    }

    /// [`linspace`](Self::linspace) that ends one step before `stop`, as suits a period.
    ///
    /// ```
    /// assert_eq!(ndium::Array::linspace_open(0.0, 1.0, 4), ndium::array![0.0, 0.25, 0.5, 0.75]);
    /// ```
    #[track_caller]
    pub fn linspace_open(start: T, stop: T, len: usize) -> Array<T> {
        Array::spaced([start, stop], len, false)
    }

    #[track_caller]
    fn spaced(ends: [T; 2], len: usize, endpoint: bool) -> Array<T> {
        let ends = ends.map(|end| Scalar::new(end).to_complex()).map(|end| [end.re, end.im].map(Real::Float));
        Array::wrap(ranges::linspace(devices::current(), T::DTYPE, ends, len, endpoint).or_panic())
    }
}

/// An array with one axis.
impl<T: Element> From<Vec<T>> for Array<T> {
    #[track_caller]
    fn from(elements: Vec<T>) -> Array<T> {
        let len = elements.len();
        Array::from_vec(elements, len).or_panic()
    }
}

/// An array with one axis.
impl<T: Element> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Array<T> {
        Vec::from_iter(elements).into()
    }
}

/// An array with one axis and no elements.
impl<T: Element> Default for Array<T> {
    fn default() -> Array<T> {
        Array::zeros(0)
    }
}
