//! The loops over one to seven operands, which are compiled with the user's closure.

use std::ops::ControlFlow;

use ndium_core::layout::Snapshot;
use ndium_core::{Layout, Order};
use ndium_host::threads;
use ndium_runtime::walk::{Loop, Nest, Plane};

use super::producer::{Producer, Run};
use crate::wide;

/// What is left of some loops: a plane, and the loops that give any others.
pub(super) struct Course<const N: usize> {
    plane: Plane<N>,
    rest: Option<Box<Nest>>,
}

#[inline(never)]
fn nest_of(layouts: &[Snapshot<'_>], in_order: bool) -> Box<Nest> {
    Nest::new(&layouts.iter().map(|layout| &**layout).collect::<ndium_core::layout::PerAxis<_>>(), in_order)
}

/// `std::array::from_fn`, whose closure the compiler does not always inline.
#[inline(always)]
fn each<T: Copy, const N: usize>(start: T, mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut all = [start; N];
    for (i, slot) in all.iter_mut().enumerate() {
        *slot = element(i);
    }
    all
}

impl<const N: usize> Course<N> {
    /// All the positions of `layouts`, which have one shape. Those of vectors and matrices are found inline.
    #[inline(always)]
    fn whole(layouts: [&Layout; N], in_order: bool) -> Self {
        let all = |test: fn(&Layout) -> bool| layouts.iter().fold(true, |all, layout| all & test(layout));
        let along = |axis: usize| Loop {
            extent: layouts[0].shape()[axis],
            strides: each(0, |i| layouts[i].strides()[axis]),
        };
        let plane = |rows, row| Course { plane: Plane { offsets: [0; N], rows, row }, rest: None };
        if all(|layout| layout.rank() == 1) {
            plane(Loop::ONCE, along(0))
        } else if all(|layout| layout.is_contiguous(Order::C))
            || !in_order && all(|layout| layout.is_contiguous(Order::F))
        {
            plane(Loop::ONCE, Loop { extent: layouts[0].len(), strides: [1; N] })
        } else if all(|layout| layout.rank() == 2)
            && (in_order || all(|layout| layout.strides()[1].unsigned_abs() <= 1))
        {
            plane(along(0), along(1))
        } else {
            Course::of(nest_of(&layouts.map(Layout::snapshot), in_order))
        }
    }

    #[inline(always)]
    fn of(nest: Box<Nest>) -> Self {
        let none = Loop { extent: 0, strides: [0; N] };
        Course { plane: Plane { offsets: [0; N], rows: none, row: none }, rest: Some(nest) }
    }

    /// Shows `visit` each row: where it starts, and its loop.
    #[inline(always)]
    fn try_fold<B, C>(
        self,
        mut state: C,
        mut visit: impl FnMut(C, [isize; N], Loop<N>) -> ControlFlow<B, C>,
    ) -> ControlFlow<B, C> {
        let Course { mut plane, mut rest } = self;
        loop {
            for row in 0..plane.rows.extent as isize {
                state = visit(state, each(0, |i| plane.offsets[i] + row * plane.rows.strides[i]), plane.row)?;
            }
            match rest.as_deref_mut().and_then(Iterator::next) {
                Some(next) => plane = next.narrowed(),
                None => return ControlFlow::Continue(state),
            }
        }
    }
}

/// Shows `run` pieces of `size` of the loops' positions on all threads, each with its number.
fn share<const N: usize>(nest: &Nest, size: usize, run: &(dyn Fn(usize, Course<N>) + Sync)) {
    threads::for_each(nest.left.len().div_ceil(size), &|number| {
        let mut piece = Box::new(nest.clone());
        piece.left = number * size..nest.left.end.min((number + 1) * size);
        run(number, Course::of(piece));
    });
}

/// The most pieces of a fold on all threads.
const PIECES: usize = 256;

/// Each row is a module for so many operands, with a type, a variable and a number for each.
macro_rules! loops {
    ($($module:ident $N:literal: $($P:ident $p:ident $i:tt),+;)+) => {$(
        /// The operands have been checked, and have one shape. Those that can be written are used by nothing else.
        #[allow(dead_code, reason = "the last is only for a result beside six operands")]
        pub(super) mod $module {
            use super::*;

            #[inline(always)]
            fn course<$($P: Producer),+>(operands: &($($P,)+), in_order: bool) -> Course<$N> {
                Course::whole([$(&operands.$i.positions().1),+], in_order)
            }

            /// # Safety
            /// The course is of these operands, and nothing else takes its positions.
            #[inline(always)]
            unsafe fn follow<$($P: Producer,)+ B, C>(
                operands: &($($P,)+),
                course: Course<$N>,
                state: C,
                mut step: impl for<'call> FnMut(C, $($P::Item<'call>),+) -> ControlFlow<B, C>,
            ) -> ControlFlow<B, C> {
                $(let $p = (operands.$i.kit(), operands.$i.positions().0);)+
                course.try_fold(state, #[inline(always)] |mut state, offsets, row| {
                    for at in 0..row.extent as isize {
                        // SAFETY: each position comes once.
                        state = unsafe { step(state, $($P::item($p.0, $p.1.wrapping_offset(offsets[$i] + at * row.strides[$i]))),+) }?;
                    }
                    ControlFlow::Continue(state)
                })
            }

            wide::define! {
                /// # Safety
                /// The runs are `len` positions of the operands, which nothing else takes.
                #[allow(clippy::too_many_arguments, reason = "only as an argument does a slice tell what it cannot overlap")]
                unsafe fn consecutive[$($P: Producer),+](
                    $($p: $P::Run<'_>,)+
                    kits: ($($P::Kit,)+),
                    len: usize,
                    step: &mut impl for<'call> FnMut($($P::Item<'call>),+),
                ) {
                    $(let $p = $p.first();)+
                    for at in 0..len {
                        // SAFETY: the caller's conditions.
                        unsafe { step($($P::item(kits.$i, $p.wrapping_add(at))),+) };
                    }
                }
            }

            /// # Safety
            /// As for [`follow`].
            #[inline(always)]
            unsafe fn visit<$($P: Producer),+>(
                operands: &($($P,)+),
                course: Course<$N>,
                mut step: impl for<'call> FnMut($($P::Item<'call>),+),
            ) {
                $(let $p = (operands.$i.kit(), operands.$i.positions().0);)+
                let _: ControlFlow<(), ()> = course.try_fold((), #[inline(always)] |(), offsets, row| {
                    $(let $p = ($p.0, $p.1.wrapping_offset(offsets[$i]));)+
                    // SAFETY: each position comes once.
                    unsafe {
                        if const { $($P::VECTORISES)&&+ } && $(row.strides[$i] == 1)&&+ && wide::suits(row.extent) {
                            consecutive::<$($P),+>($(Run::new($p.1, row.extent),)+ ($($p.0,)+), row.extent, &mut step);
                        } else {
                            for at in 0..row.extent as isize {
                                step($($P::item($p.0, $p.1.wrapping_offset(at * row.strides[$i]))),+);
                            }
                        }
                    }
                    ControlFlow::Continue(())
                });
            }

            #[inline(always)]
            pub fn try_fold<$($P: Producer,)+ B, C>(
                operands: ($($P,)+),
                state: C,
                step: impl for<'call> FnMut(C, $($P::Item<'call>),+) -> ControlFlow<B, C>,
            ) -> ControlFlow<B, C> {
                // SAFETY: the operands are given up.
                unsafe { follow(&operands, course(&operands, true), state, step) }
            }

            #[inline(always)]
            pub fn for_each<$($P: Producer),+>(operands: ($($P,)+), step: impl for<'call> FnMut($($P::Item<'call>),+)) {
                // SAFETY: the operands are given up.
                unsafe { visit(&operands, course(&operands, false), step) }
            }

            pub fn par_for_each<$($P: Producer),+>(operands: ($($P,)+), step: impl for<'call> Fn($($P::Item<'call>),+) + Sync) {
                let nest = nest_of(&[$(operands.$i.positions().1.snapshot()),+], false);
                // Nothing is known of the closure's cost, but whoever asks for threads has a slow one.
                let size = nest.left.len().div_ceil(32 * threads::count()).max(1);
                // SAFETY: the operands are given up, and the pieces have no position in common.
                share(&nest, size, &|_, course| unsafe { visit(&operands, course, #[inline(always)] |$($p),+| step($($p),+)) });
            }

            /// The folds of consecutive pieces, which depend only on the length.
            pub fn par_folds<$($P: Producer,)+ C: Send>(
                operands: ($($P,)+),
                start: impl Fn() -> C + Sync,
                step: impl for<'call> Fn(C, $($P::Item<'call>),+) -> C + Sync,
            ) -> impl Iterator<Item = C> {
                let nest = nest_of(&[$(operands.$i.positions().1.snapshot()),+], true);
                let results: Vec<_> = (0..PIECES).map(|_| std::sync::Mutex::new(None)).collect();
                share(&nest, nest.left.len().div_ceil(PIECES).max(1), &|number, course| {
                    // SAFETY: the operands are given up, and the pieces have no position in common.
                    let ControlFlow::<std::convert::Infallible, C>::Continue(result) = unsafe {
                        follow(&operands, course, start(), |state, $($p),+| ControlFlow::Continue(step(state, $($p),+)))
                    };
                    *results[number].lock().expect("each piece has a lock of its own") = Some(result);
                });
                results.into_iter().filter_map(|result| result.into_inner().expect("no piece has panicked"))
            }
        }
    )+};
}

loops! {
    one 1: P0 p0 0;
    two 2: P0 p0 0, P1 p1 1;
    three 3: P0 p0 0, P1 p1 1, P2 p2 2;
    four 4: P0 p0 0, P1 p1 1, P2 p2 2, P3 p3 3;
    five 5: P0 p0 0, P1 p1 1, P2 p2 2, P3 p3 3, P4 p4 4;
    six 6: P0 p0 0, P1 p1 1, P2 p2 2, P3 p3 3, P4 p4 4, P5 p5 5;
    seven 7: P0 p0 0, P1 p1 1, P2 p2 2, P3 p3 3, P4 p4 4, P5 p5 5, P6 p6 6;
}
