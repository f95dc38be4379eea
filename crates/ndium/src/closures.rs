//! Running the user's own code on the elements of host arrays. Each is a short form of a [`Zip`].

use ndium_core::layout::broadcast_shapes;

use crate::mistakes::expect_axis;
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, OrPanic, Position, View, ViewMut, Zip};

/// Both arrays, broadcast together.
#[inline(always)]
#[track_caller]
fn paired<'a, T: Element, U: Element>(
    a: &'a ArrayRef<T>,
    b: &'a ArrayRef<U>,
) -> Zip<(View<'a, T>, View<'a, U>)> {
    #[inline(never)]
    #[track_caller]
    fn widened<'a, T: Element>(a: &'a ArrayRef<T>, other: &[usize]) -> View<'a, T> {
        a.broadcast_to(&broadcast_shapes("zip", &[a.shape(), other]).or_panic()[..])
    }
    let a = if a.raw.layout().has_shape_of(b.raw.layout()) { a.view() } else { widened(a, b.shape()) };
    Zip::named("zip", a).and_broadcast(b)
}

/// Each row is a method's docs, its names on one thread and on all, and the loop and the closure that it comes to.
macro_rules! closure_methods {
    ($(
        $(#[$attribute:meta])+
        fn $name:ident, $parallel:ident<$($generic:ident),*>($($parameter:tt)+) [$f:ident: $($argument:ty),+ => $result:ty]
            $(-> $output:ty)? { $zip:expr; $serial:ident, $shared:ident; $step:expr }
    )+) => {$(
        $(#[$attribute])+
        #[inline]
        #[track_caller]
        pub fn $name<$($generic: Element),*>($($parameter)+, mut $f: impl FnMut($($argument),+) -> $result) $(-> $output)? {
            $zip.$serial($step)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") on all threads.")]
        #[track_caller]
        pub fn $parallel<$($generic: Element),*>($($parameter)+, $f: impl Fn($($argument),+) -> $result + Sync) $(-> $output)? {
            $zip.$shared($step)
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
        #[doc(alias("mapv", "mapv_into", "mapv_into_any"))]
        fn map, par_map<U>(&self) [f: T => U] -> Array<U> {
            Zip::named("map", self); map_collect, par_map_collect; |&x| f(x)
        }

        /// `f` of each pair of elements, with broadcasting. The order of the calls is not specified.
        ///
        /// ```
        /// # use ndium::array;
        /// assert_eq!(array![2f64, 3.0].zip(&array![3, 2], f64::powi), array![8.0, 9.0]);
        /// ```
        fn zip, par_zip<U, V>(&self, other: &ArrayRef<U>) [f: T, U => V] -> Array<V> {
            paired(self, other); map_collect, par_map_collect; |&x, &y| f(x, y)
        }
    }

    /// Combines the elements one by one, in logical C order.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].fold(0, |digits, x| 10 * digits + x), 1234);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn fold<B>(&self, start: B, mut f: impl FnMut(B, T) -> B) -> B {
        self.iter_for("fold").fold(start, |state, &x| f(state, x))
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
        Zip::named("par_fold", self).par_fold(start, |state, &x| f(state, x), merge)
    }

    /// [`fold`](Self::fold) of each lane along `axis`. The result lacks that axis.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].fold_axis(0, 0, |digits, x| 10 * digits + x), ndium::array![13, 24]);
    /// ```
    #[track_caller]
    pub fn fold_axis<B: Element>(
        &self,
        axis: impl Position,
        start: B,
        mut f: impl FnMut(B, T) -> B,
    ) -> Array<B> {
        const OP: &str = "fold_axis";
        self.on_host(OP);
        let axis = expect_axis(OP, axis, self.raw.layout());
        let (step, lanes) = (self.strides()[axis].unsigned_abs(), Zip::from(self.lanes(axis)));
        // Lanes whose elements lie further apart than they do are folded side by side.
        if !self.raw.layout().axes().any(|(extent, stride)| extent > 1 && stride.unsigned_abs() < step) {
            return lanes.map_collect(|lane| lane.fold(start, &mut f));
        }
        let mut folds = lanes.map_collect(|_| start);
        self.axis_iter(axis).for_each(|part| folds.zip_in_place(&part, &mut f));
        folds
    }
}

impl<T: Element> ArrayRef<T> {
    /// `f` of each lane along `axis`, in a host array that lacks that axis. The order of the calls is not specified.
    ///
    /// ```
    /// let a = ndium::array![[1, 5], [4, 2]];
    /// assert_eq!(a.map_axis(1, |row| row.max() - row.min()), ndium::array![4, 2]);
    /// ```
    #[doc(alias = "apply_along_axis")]
    #[inline]
    #[track_caller]
    pub fn map_axis<'a, U: Element>(
        &'a self,
        axis: impl Position,
        f: impl FnMut(View<'a, T>) -> U,
    ) -> Array<U> {
        let axis = expect_axis("map_axis", axis, self.raw.layout());
        Zip::named("map_axis", self.lanes(axis)).map_collect(f)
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
        #[doc(alias("mapv_inplace", "map_inplace"))]
        fn map_in_place, par_map_in_place<>(&mut self) [f: T => T] {
            Zip::named("map_in_place", self); for_each, par_for_each; |x| *x = f(*x)
        }

        /// Replaces each element with `f` of it and of `other`, which is broadcast to this shape.
        #[doc(alias = "zip_mut_with")]
        fn zip_in_place, par_zip_in_place<U>(&mut self, other: &ArrayRef<U>) [f: T, U => T] {
            Zip::named("zip_in_place", self).and_broadcast(other); for_each, par_for_each; |x, &y| *x = f(*x, y)
        }
    }

    /// [`map_axis`](ArrayRef::map_axis), with lanes that `f` may write.
    #[inline]
    #[track_caller]
    pub fn map_axis_mut<'a, U: Element>(&'a mut self, axis: impl Position, f: impl FnMut(ViewMut<'a, T>) -> U) -> Array<U> {
        let axis = expect_axis("map_axis_mut", axis, self.raw.layout());
        Zip::named("map_axis_mut", self.lanes_mut(axis)).map_collect(f)
    }
}
