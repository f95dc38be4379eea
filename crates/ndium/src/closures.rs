//! Running the user's own code on the elements of host arrays.

#![expect(clippy::redundant_closure, reason = "one closure serves for both `FnMut` and `Fn`")]

use ndium_host::threads;
use ndium_runtime::walk::{self, Row, Visitor};

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, OrPanic, ViewMut};

/// Writes `f` of a row's two inputs to its output.
///
/// # Safety
/// The row has these element types. With `IN_PLACE`, its first input is its output.
#[inline(always)]
unsafe fn apply<A: Copy, B: Copy, C, const IN_PLACE: bool>(row: Row, mut f: impl FnMut(A, B) -> C) {
    // Showing the compiler that the two are one spares its vector loop a test that would fail.
    let [a, b, c] = if IN_PLACE { [row.starts[2], row.starts[1], row.starts[2]] } else { row.starts };
    let mut run = |[a_step, b_step, c_step]: [isize; 3]| {
        for i in 0..row.len as isize {
            // SAFETY: element `i` of each row exists.
            unsafe {
                let value =
                    f(a.offset(i * a_step).cast::<A>().read(), b.offset(i * b_step).cast::<B>().read());
                c.offset(i * c_step).cast::<C>().write(value);
            }
        }
    };
    let [a_size, b_size, c_size] = [size_of::<A>(), size_of::<B>(), size_of::<C>()].map(|size| size as isize);
    if row.strides[0] == a_size && (b_size == 0 || row.strides[1] == b_size) && row.strides[2] == c_size {
        run([a_size, b_size, c_size]);
    } else {
        run(row.strides);
    }
}

/// Each row is a method's docs, and its names on one thread and on all.
macro_rules! closure_methods {
    ($(
        $(#[doc = $doc:literal])+
        fn $name:ident, $parallel:ident<$($generic:ident),*>($($parameter:tt)+) [$($argument:ty),+ => $result:ty]
            $(-> $output:ty)? {
            let $visitor:ident = |$f:ident, $row:ident| $visit:expr;
            $body:expr
        }
    )+) => {$(
        $(#[doc = $doc])+
        #[track_caller]
        pub fn $name<$($generic: Element),*>($($parameter)+, mut $f: impl FnMut($($argument),+) -> $result) $(-> $output)? {
            // SAFETY: each row of the table says why.
            let $visitor = Visitor::Serial(&mut |$row| unsafe { $visit });
            $body
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") on all threads.")]
        #[track_caller]
        pub fn $parallel<$($generic: Element),*>($($parameter)+, $f: impl Fn($($argument),+) -> $result + Sync) $(-> $output)? {
            // SAFETY: each row of the table says why.
            let $visitor = Visitor::Parallel(&|$row| unsafe { $visit });
            $body
        }
    )+};
}

/// These panic if an array is not on the CPU. Formulas from [`lazy`](Self::lazy) run on any device.
impl<T: Element> ArrayRef<T> {
    closure_methods! {
        /// `f` of each element. The order of the calls is not specified.
        ///
        /// ```
        /// assert_eq!(ndium::array![1u8, 7].map(u8::count_ones), ndium::array![1, 3]);
        /// ```
        fn map, par_map<U>(&self) [T => U] -> Array<U> {
            // SAFETY: the rows are of `T` and `U`, and every output is written.
            let visitor = |f, row| apply::<T, (), U, false>(row, |x, ()| f(x));
            // SAFETY: as above.
            Array::wrap(unsafe { walk::collect("map", [&self.raw; 2], U::DTYPE, visitor) }.or_panic())
        }

        /// `f` of each pair of elements, with broadcasting. The order of the calls is not specified.
        ///
        /// ```
        /// # use ndium::array;
        /// assert_eq!(array![2f64, 3.0].zip(&array![3, 2], f64::powi), array![8.0, 9.0]);
        /// ```
        fn zip, par_zip<U, V>(&self, other: &ArrayRef<U>) [T, U => V] -> Array<V> {
            // SAFETY: the rows are of `T`, `U` and `V`, and every output is written.
            let visitor = |f, row| apply::<T, U, V, false>(row, |x, y| f(x, y));
            // SAFETY: as above.
            Array::wrap(unsafe { walk::collect("zip", [&self.raw, &other.raw], V::DTYPE, visitor) }.or_panic())
        }
    }

    /// Combines the elements one by one, in logical C order.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].fold(0, |digits, x| 10 * digits + x), 1234);
    /// ```
    #[track_caller]
    pub fn fold<B>(&self, start: B, f: impl FnMut(B, T) -> B) -> B {
        self.iter_over("fold", 0..self.len()).copied().fold(start, f)
    }

    /// [`fold`](Self::fold) on all threads: consecutive pieces are folded from `start()`, and their
    /// results are merged in order. The pieces depend only on the length, so the result is repeatable.
    ///
    /// ```
    /// let a = ndium::Array::arange(0u32, 1000, 1);
    /// assert_eq!(a.par_fold(|| 0, |count, x| count + x % 2, |a, b| a + b), 500);
    /// ```
    #[track_caller]
    pub fn par_fold<B: Send>(
        &self,
        start: impl Fn() -> B + Sync,
        f: impl Fn(B, T) -> B + Sync,
        merge: impl FnMut(B, B) -> B,
    ) -> B {
        const MOST_PIECES: usize = 256;
        self.raw.host_address("par_fold").or_panic();
        let step = self.len().div_ceil(MOST_PIECES).max(1);
        let results = threads::map((0..self.len()).step_by(step).collect(), &|first| {
            self.iter_over("par_fold", first..self.len().min(first + step)).copied().fold(start(), &f)
        });
        results.into_iter().reduce(merge).unwrap_or_else(start)
    }
}

impl_writable! {
    closure_methods! {
        /// Replaces each element with `f` of it. It panics if the array is not on the CPU.
        ///
        /// ```
        /// let mut a = ndium::array![1u8, 200];
        /// a.map_in_place(|x| x.saturating_mul(2));
        /// assert_eq!(a, ndium::array![2, 255]);
        /// ```
        fn map_in_place, par_map_in_place<>(&mut self) [T => T] {
            // SAFETY: the rows are of `T`, and the first input is the target.
            let visitor = |f, row| apply::<T, (), T, true>(row, |x, ()| f(x));
            walk::update("map_in_place", [None, None], self.raw.target(), visitor).or_panic()
        }

        /// Replaces each element with `f` of it and of `other`, which is broadcast to this shape.
        fn zip_in_place, par_zip_in_place<U>(&mut self, other: &ArrayRef<U>) [T, U => T] {
            // SAFETY: the rows are of `T`, `U` and `T`, and the first input is the target.
            let visitor = |f, row| apply::<T, U, T, true>(row, |x, y| f(x, y));
            walk::update("zip_in_place", [None, Some(&other.raw)], self.raw.target(), visitor).or_panic()
        }
    }
}
