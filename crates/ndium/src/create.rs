//! The constructors of [`Array`].

use std::mem::MaybeUninit;
use std::ops::DerefMut;

use ndium_core::Scalar;
use ndium_core::layout::MAX_RANK;
use ndium_ops::{Real, create, ranges};
use ndium_runtime::{DynArray, devices, short, transfer};

use crate::{
    Array, ArrayRef, Device, Element, Field, IndexType, Number, OrPanic, Order, Ordered, Result, Shape, wide,
};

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
    const RANK: usize;
    const LEN: usize;
    fn extent(axis: usize) -> usize;
    fn element(&self, number: usize) -> Self::Element;
}

impl<T: Element> Nested for T {
    type Element = T;
    const RANK: usize = 0;
    const LEN: usize = 1;

    #[inline(always)]
    fn extent(_: usize) -> usize {
        1
    }

    #[inline(always)]
    fn element(&self, _: usize) -> T {
        *self
    }
}

impl<Inner: Nested, const N: usize> Nested for [Inner; N] {
    type Element = Inner::Element;
    const RANK: usize = Inner::RANK + 1;
    const LEN: usize = Inner::LEN * N;

    #[inline(always)]
    fn extent(axis: usize) -> usize {
        if axis == 0 { N } else { Inner::extent(axis - 1) }
    }

    #[inline(always)]
    fn element(&self, number: usize) -> Self::Element {
        self[number / Inner::LEN.max(1)].element(number % Inner::LEN.max(1))
    }
}

/// What [`array!`] calls.
#[inline]
#[track_caller]
pub fn from_nested<N: Nested>(nested: N) -> Array<N::Element> {
    let mut shape = [0; MAX_RANK + 1];
    let shape = &mut shape[..N::RANK.min(MAX_RANK + 1)];
    (0..shape.len()).for_each(|axis| shape[axis] = N::extent(axis));
    let fill = |out: &mut [MaybeUninit<_>]| {
        (0..N::LEN).for_each(|number| _ = out[number].write(nested.element(number)))
    };
    // SAFETY: the shape has so many elements.
    unsafe { Array::filled("array", shape, fill) }
}

wide::define! {
    /// Writes `element` of `index` with each position along its last axis.
    unsafe fn fill_wide[T, I: DerefMut<Target = [usize]>](
        row: &mut [MaybeUninit<T>],
        mut index: I,
        element: &mut impl FnMut(&[usize]) -> T,
    ) {
        fill_row(row, &mut index, element)
    }
}

#[inline(always)]
fn fill_row<T>(row: &mut [MaybeUninit<T>], index: &mut [usize], element: &mut impl FnMut(&[usize]) -> T) {
    for (position, place) in row.iter_mut().enumerate() {
        if let Some(last) = index.last_mut() {
            *last = position;
        }
        place.write(element(index));
    }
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
        Array::repeated("zeros", devices::current(), &shape.extents(), T::default())
    }

    /// Zeros on `device`, or an error if the shape is too large or memory runs out.
    pub fn zeros_on(device: Device, shape: impl Shape) -> Result<Array<T>> {
        create::full("zeros", device.into(), &shape.extents(), Order::C, Scalar::zero(T::DTYPE))
            .map(Array::wrap)
    }

    /// Zeros with the shape and the device of `model`.
    #[track_caller]
    pub fn zeros_like(model: &ArrayRef<T>) -> Array<T> {
        Array::repeated("zeros", model.raw.device(), model.shape(), T::default())
    }

    /// `value` in the shape of `model`, on its device.
    ///
    /// ```
    /// # use ndium::{Array, array};
    /// assert_eq!(Array::full_like(&array![1.0, 2.0], true), array![true, true]);
    /// ```
    #[track_caller]
    pub fn full_like<U: Element>(model: &ArrayRef<U>, value: T) -> Array<T> {
        Array::repeated("full_like", model.raw.device(), model.shape(), value)
    }

    /// Ones, or `true`.
    #[track_caller]
    pub fn ones(shape: impl Shape) -> Array<T> {
        Array::repeated("ones", devices::current(), &shape.extents(), Scalar::one(T::DTYPE).get())
    }

    /// `value` everywhere. With the shape `[]`, that is an array of one element and no axes.
    #[doc(alias = "from_elem")]
    #[track_caller]
    pub fn full(shape: impl Shape, value: T) -> Array<T> {
        Array::repeated("full", devices::current(), &shape.extents(), value)
    }

    #[inline(always)]
    #[track_caller]
    fn repeated(op: &'static str, device: ndium_core::Device, shape: &[usize], value: T) -> Array<T> {
        if device == devices::CPU
            && let Some(array) = short::full(shape, value)
        {
            return Array::wrap(array);
        }
        Array::wrap(create::full(op, device, shape, Order::C, Scalar::new(value)).or_panic())
    }

    /// The `n` by `n` identity matrix.
    ///
    /// ```
    /// assert_eq!(ndium::Array::eye(2), ndium::array![[1.0, 0.0], [0.0, 1.0]]);
    /// ```
    #[doc(alias = "identity")]
    #[track_caller]
    pub fn eye(n: usize) -> Array<T> {
        let few = if devices::current() == devices::CPU { short::full(&[n, n], T::default()) } else { None };
        let Some(mut matrix) = few.map(Array::wrap) else { return Array::eye_at([n, n], 0) };
        (0..n).for_each(|i| matrix[[i, i]] = Scalar::one(T::DTYPE).get());
        matrix
    }

    /// A matrix of any shape with ones on the diagonal that lies `offset` above the main one.
    ///
    /// ```
    /// assert_eq!(ndium::Array::<u8>::eye_at([2, 3], 1), ndium::array![[0, 1, 0], [0, 0, 1]]);
    /// ```
    #[track_caller]
    pub fn eye_at(shape: impl Shape, offset: isize) -> Array<T> {
        Array::wrap(create::eye(devices::current(), T::DTYPE, &shape.extents(), offset as i128).or_panic())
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
        Array::placed(DynArray::from_vec(elements, &shape.extents())?)
    }

    /// Calls `element` with each index, in C order.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// assert_eq!(Array::from_fn([2, 2], |at| (10 * at[0] + at[1]) as u8), array![[0, 1], [10, 11]]);
    /// ```
    #[doc(alias("fromfunction", "from_shape_simple_fn"))]
    #[inline]
    #[track_caller]
    pub fn from_fn(shape: impl Shape, mut element: impl FnMut(&[usize]) -> T) -> Array<T> {
        let (mut index, shape) = (shape.to_list(), shape.extents());
        index.fill(0);
        let fill = |mut rest: &mut [MaybeUninit<T>]| {
            while !rest.is_empty() {
                let row;
                (row, rest) = rest.split_at_mut(shape.last().copied().unwrap_or(1));
                if wide::suits(row.len()) {
                    // SAFETY: the processor can run it.
                    unsafe { fill_wide(row, index.clone(), &mut element) };
                } else {
                    fill_row(row, &mut index, &mut element);
                }
                for axis in (0..shape.len().saturating_sub(1)).rev() {
                    index[axis] = if index[axis] + 1 < shape[axis] { index[axis] + 1 } else { 0 };
                    if index[axis] != 0 {
                        break;
                    }
                }
            }
        };
        // SAFETY: the rows are all of the elements.
        unsafe { Array::filled("from_fn", &shape, fill) }
    }

    /// [`from_fn`](Self::from_fn), with each index in the type that the shape is given in.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// assert_eq!(Array::from_shape_fn((2, 2), |(i, j)| 10 * i + j), array![[0, 1], [10, 11]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn from_shape_fn<I: IndexType>(shape: I, mut element: impl FnMut(I) -> T) -> Array<T> {
        Array::from_fn(shape, |index| element(I::from_fn(index.len(), |axis| index[axis])))
    }

    /// A new array whose elements `fill` writes on the host, in C order.
    ///
    /// # Safety
    /// `fill` writes them all, or panics.
    #[inline(always)]
    #[track_caller]
    unsafe fn filled(
        op: &'static str,
        shape: &[usize],
        fill: impl FnOnce(&mut [MaybeUninit<T>]),
    ) -> Array<T> {
        #[cold]
        #[track_caller]
        fn moved<T: Element>(raw: DynArray) -> Array<T> {
            Array::placed(raw).or_panic()
        }
        // SAFETY: the caller's condition.
        let raw = unsafe { short::filled(op, shape, fill) }.or_panic();
        if devices::current() == devices::CPU { Array::wrap(raw) } else { moved(raw) }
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
        Array::wrap(ranges::arange(devices::current(), bounds, Some(T::DTYPE), T::DTYPE).or_panic())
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

/// An array with one axis and no elements.
impl<T: Element> Default for Array<T> {
    fn default() -> Array<T> {
        Array::zeros(0)
    }
}
