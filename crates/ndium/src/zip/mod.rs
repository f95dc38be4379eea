//! Lock-step loops over several arrays.

mod loops;
mod producer;

use std::convert::Infallible;
use std::fmt;
use std::marker::PhantomData;
use std::ops::ControlFlow;

use ndium_core::layout::{AxisSet, Snapshot, expect_broadcast};
use ndium_core::{Layout, Order};
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, memory};
pub use producer::{Indices, Producer};

use self::producer::Unset;
use crate::iter::Packing;
use crate::{Array, ArrayRef, Element, Error, IndexType, OrPanic, View, fail};

/// A loop that takes up to six operands of one shape in lock step, and runs a closure on their items.
///
/// An operand is an array, a view, or parts of one such as its rows: [`Producer`] has the list. Any number can be written.
///
/// ```
/// use ndium::{Zip, array};
///
/// let (mut position, mut speed) = (array![0.0, 1.0], array![0.0, 0.0]);
/// Zip::from(&mut position).and(&mut speed).and(&array![2.0, 4.0]).for_each(|x, v, &force| {
///     *v += force;
///     *x += *v;
/// });
/// assert_eq!(position, array![2.0, 5.0]);
///
/// let points = array![[3.0, 4.0], [0.0, 2.0f64]];
/// assert_eq!(Zip::from(points.rows()).par_map_collect(|point| point.dot(&point).sqrt()), array![5.0, 2.0]);
/// ```
///
/// Folds and searches go in logical C order. The other methods take whatever order suits the memory. Where the operands
/// are consecutive, those run the closure in a loop that is compiled for AVX2 if the processor has it.
#[doc(alias("azip", "par_azip", "nditer"))]
#[must_use = "a `Zip` does nothing until it is given a closure"]
pub struct Zip<Operands> {
    operands: Operands,
    /// What the user called.
    op: &'static str,
}

impl<Operands> fmt::Debug for Zip<Operands> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Zip").finish_non_exhaustive()
    }
}

impl<P: Producer> Zip<(P,)> {
    /// Starts with one operand, whose shape the others must have. It panics if its items are elements that are not on the CPU.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn from(operand: P) -> Self {
        Zip::named("Zip", operand)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn named(op: &'static str, operand: P) -> Self {
        Zip { operands: (operand.checked(op),), op }
    }
}

impl<I: IndexType, P: Producer> Zip<(Indices<I>, P)> {
    /// Starts with the indices of `operand`, and then that. The pattern that takes the index gives its [type](IndexType).
    ///
    /// ```
    /// let mut a = ndium::Array::zeros((2, 2));
    /// ndium::Zip::indexed(&mut a).for_each(|(i, j), x| *x = 10 * i + j);
    /// assert_eq!(a, ndium::array![[0, 1], [10, 11]]);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn indexed(operand: P) -> Self {
        let Zip { operands: (operand,), op } = Zip::from(operand);
        let indices = Indices(Packing::new(op, operand.positions().1.shape()));
        Zip { operands: (indices, operand), op }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn shapes_differ(op: &'static str, number: usize, [first, other]: [Snapshot<'_>; 2]) -> ! {
    let problem = format!("operands 0 and {number} differ in shape");
    fail(Error::shape(op, problem, &[first.shape(), other.shape()]))
}

/// `x` repeated to fill the shape of `model`.
#[inline(always)]
#[track_caller]
fn broadcast<'a, T: Element>(op: &'static str, x: &'a ArrayRef<T>, model: &Layout) -> View<'a, T> {
    #[inline(never)]
    #[track_caller]
    fn repeated<'a, T: Element>(op: &'static str, x: &'a ArrayRef<T>, model: &Layout) -> View<'a, T> {
        expect_broadcast(op, x.shape(), model.shape()).or_panic();
        x.broadcast_to(model.shape())
    }
    if x.raw.layout().has_shape_of(model) { x.view() } else { repeated(op, x, &model.snapshot()) }
}

/// A new array of the dense layout `model`, whose elements `fill` writes.
///
/// # Safety
/// `fill` writes them all, or panics.
#[inline(always)]
#[track_caller]
unsafe fn collect<U: Element>(model: Layout, fill: impl FnOnce(Unset<'_, U>)) -> Array<U> {
    let Some(buffer) = memory::try_allocate(model.len() * size_of::<U>()) else {
        fail(Error::out_of_memory(model.len() * size_of::<U>(), CPU))
    };
    fill(Unset { first: buffer.start(), layout: &model, element: PhantomData });
    // SAFETY: the layout is dense, and the caller vouches for the elements.
    Array::wrap(unsafe { DynArray::from_buffer(buffer, CPU, U::DTYPE, model) })
}

/// A dense layout of the shape of `model`, whose axes are nested as those are.
#[inline(always)]
fn dense_like(model: &Layout) -> Layout {
    #[inline(never)]
    fn general(model: &Layout) -> Layout {
        Layout::for_result(model.shape(), AxisSet::default(), [model].into_iter())
    }
    match (model.as_fixed(), model.as_fixed()) {
        (Some(([len], _)), _) => Layout::fixed([len], [1]),
        (_, Some(([rows, columns], [_, 1]))) => Layout::fixed([rows, columns], [columns.max(1) as isize, 1]),
        _ if model.is_contiguous(Order::C) => model.clone(),
        _ => general(&model.snapshot()),
    }
}

/// Each row is the modules of loops for so many operands and for one more, and a type and a variable for each operand.
macro_rules! methods {
    ($($loops:ident, $more:ident: $($P:ident $p:ident),+;)+) => {$(
        impl<$($P: Producer),+> Zip<($($P,)+)> {
            /// Calls `f` with the items at each position.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn for_each(self, f: impl for<'call> FnMut($($P::Item<'call>),+)) {
                loops::$loops::for_each(self.operands, f)
            }

            /// [`for_each`](Self::for_each) on all threads.
            pub fn par_for_each(self, f: impl for<'call> Fn($($P::Item<'call>),+) + Sync) {
                loops::$loops::par_for_each(self.operands, f)
            }

            /// A new host array of what `f` returns at each position.
            #[doc(alias = "map_assign_into")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn map_collect<U: Element>(self, mut f: impl for<'call> FnMut($($P::Item<'call>),+) -> U) -> Array<U> {
                let (layout, ($($p,)+)) = (dense_like(&self.operands.0.positions().1), self.operands);
                // SAFETY: the loop comes to each position.
                unsafe {
                    collect(layout, #[inline(always)] |out| {
                        loops::$more::for_each(($($p,)+ out), #[inline(always)] |$($p,)+ out| _ = out.write(f($($p),+)))
                    })
                }
            }

            /// [`map_collect`](Self::map_collect) on all threads.
            #[doc(alias = "par_map_assign_into")]
            #[track_caller]
            pub fn par_map_collect<U: Element>(self, f: impl for<'call> Fn($($P::Item<'call>),+) -> U + Sync) -> Array<U> {
                let (layout, ($($p,)+)) = (dense_like(&self.operands.0.positions().1), self.operands);
                // SAFETY: the loop comes to each position.
                unsafe {
                    collect(layout, |out| {
                        loops::$more::par_for_each(($($p,)+ out), #[inline(always)] |$($p,)+ out| _ = out.write(f($($p),+)))
                    })
                }
            }

            /// Combines the items position by position.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn fold<C>(self, start: C, mut f: impl for<'call> FnMut(C, $($P::Item<'call>),+) -> C) -> C {
                let ControlFlow::<Infallible, C>::Continue(result) =
                    self.try_fold(start, #[inline(always)] |state, $($p),+| ControlFlow::Continue(f(state, $($p),+)));
                result
            }

            /// [`fold`](Self::fold), until `f` breaks.
            #[doc(alias = "fold_while")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn try_fold<B, C>(
                self,
                start: C,
                f: impl for<'call> FnMut(C, $($P::Item<'call>),+) -> ControlFlow<B, C>,
            ) -> ControlFlow<B, C> {
                loops::$loops::try_fold(self.operands, start, f)
            }

            /// [`fold`](Self::fold) on all threads: consecutive pieces are folded from `start()`, and their results are
            /// merged in order. The pieces depend only on the length, so the result is repeatable.
            pub fn par_fold<C: Send>(
                self,
                start: impl Fn() -> C + Sync,
                f: impl for<'call> Fn(C, $($P::Item<'call>),+) -> C + Sync,
                merge: impl FnMut(C, C) -> C,
            ) -> C {
                loops::$loops::par_folds(self.operands, &start, f).reduce(merge).unwrap_or_else(&start)
            }

            /// Whether `test` holds at some position. It stops at the first.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn any(self, mut test: impl for<'call> FnMut($($P::Item<'call>),+) -> bool) -> bool {
                let step = self.try_fold((), |(), $($p),+| if test($($p),+) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
                step.is_break()
            }

            /// Whether `test` holds at every position. It stops at the first where it does not.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn all(self, mut test: impl for<'call> FnMut($($P::Item<'call>),+) -> bool) -> bool {
                !self.any(|$($p),+| !test($($p),+))
            }
        }
    )+};
}

methods! {
    one, two: P0 p0;
    two, three: P0 p0, P1 p1;
    three, four: P0 p0, P1 p1, P2 p2;
    four, five: P0 p0, P1 p1, P2 p2, P3 p3;
    five, six: P0 p0, P1 p1, P2 p2, P3 p3, P4 p4;
    six, seven: P0 p0, P1 p1, P2 p2, P3 p3, P4 p4, P5 p5;
}

/// Each row is the number of the next operand, and a type and a variable for each before it.
macro_rules! extensions {
    ($($number:literal: $($P:ident $p:ident),+;)+) => {$(
        impl<$($P: Producer),+> Zip<($($P,)+)> {
            /// Adds an operand. It panics if that has another shape, or its items are elements that are not on the CPU.
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn and<P: Producer>(self, operand: P) -> Zip<($($P,)+ P)> {
                let operand = operand.checked(self.op);
                let layouts = [self.operands.0.positions().1, operand.positions().1];
                if !layouts[0].has_shape_of(&layouts[1]) {
                    shapes_differ(self.op, $number, [layouts[0].snapshot(), layouts[1].snapshot()]);
                }
                let ($($p,)+) = self.operands;
                Zip { operands: ($($p,)+ operand), op: self.op }
            }

            /// Adds an array to read, which is repeated to fill the shape. It panics if it does not broadcast to that.
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn and_broadcast<T: Element>(self, operand: &ArrayRef<T>) -> Zip<($($P,)+ View<'_, T>)> {
                let operand = broadcast(self.op, operand, &self.operands.0.positions().1);
                self.and(operand)
            }
        }
    )+};
}

extensions! {
    1: P0 p0;
    2: P0 p0, P1 p1;
    3: P0 p0, P1 p1, P2 p2;
    4: P0 p0, P1 p1, P2 p2, P3 p3;
    5: P0 p0, P1 p1, P2 p2, P3 p3, P4 p4;
}
