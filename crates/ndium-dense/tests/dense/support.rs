//! Test matrices, layouts and plain reference arithmetic, all in `Complex<f64>`.

use std::ops::{Index, IndexMut};

use fastrand::Rng;
pub use ndium_blas::Scalar;
use ndium_blas::{MatMut, Real, Stack, StackMut};
pub use ndium_dense::Breakdown::*;
pub use num_complex::Complex64 as C;

/// Declares a test for each element type.
#[macro_export]
macro_rules! for_each_type {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn f32() { super::$name::<f32>() }
            #[test]
            fn f64() { super::$name::<f64>() }
            #[test]
            fn c32() { super::$name::<num_complex::Complex32>() }
            #[test]
            fn c64() { super::$name::<num_complex::Complex64>() }
        }
    )*};
}

pub fn eps<T: Scalar>() -> f64 {
    T::Real::EPSILON.widen()
}

/// The largest scale tested. The smallest is its inverse.
pub fn huge<T: Scalar>() -> f64 {
    if eps::<T>() < 1e-10 { 1e200 } else { 1e25 }
}

pub fn narrow<T: Scalar>(z: C) -> T {
    T::from_parts(T::Real::of(z.re), T::Real::of(z.im))
}

pub fn widen<T: Scalar>(x: T) -> C {
    C::new(x.re().widen(), x.im().widen())
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    pub rows: usize,
    pub cols: usize,
    pub data: Vec<C>,
}

impl Index<[usize; 2]> for Dense {
    type Output = C;
    fn index(&self, [i, j]: [usize; 2]) -> &C {
        &self.data[i * self.cols + j]
    }
}

impl IndexMut<[usize; 2]> for Dense {
    fn index_mut(&mut self, [i, j]: [usize; 2]) -> &mut C {
        &mut self.data[i * self.cols + j]
    }
}

impl Dense {
    pub fn from_fn<V: Into<C>>(rows: usize, cols: usize, mut f: impl FnMut(usize, usize) -> V) -> Self {
        Dense { rows, cols, data: (0..rows * cols).map(|k| f(k / cols, k % cols).into()).collect() }
    }

    pub fn of<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::from_fn(rows.len(), N, |i, j| rows[i][j])
    }

    pub fn identity(n: usize) -> Self {
        Self::from_fn(n, n, |i, j| f64::from(i == j))
    }

    pub fn random(rows: usize, cols: usize, complex: bool, rng: &mut Rng) -> Self {
        Self::from_fn(rows, cols, |_, _| C::new(rng.f64() - 0.5, if complex { rng.f64() - 0.5 } else { 0.0 }))
    }

    pub fn map(&self, f: impl Fn(usize, usize, C) -> C) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| f(i, j, self[[i, j]]))
    }

    pub fn scaled(&self, factor: f64) -> Self {
        self.map(|_, _, x| x * factor)
    }

    pub fn rounded<T: Scalar>(&self) -> Self {
        self.map(|_, _, x| widen(narrow::<T>(x)))
    }

    pub fn corner(&self, rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |i, j| self[[i, j]])
    }

    pub fn adjoint(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[[j, i]].conj())
    }

    pub fn times(&self, other: &Dense) -> Self {
        assert_eq!(self.cols, other.rows);
        let mut product = Self::from_fn(self.rows, other.cols, |_, _| 0.0);
        for i in 0..self.rows {
            let row = &mut product.data[i * other.cols..][..other.cols];
            for (&a, b) in
                self.data[i * self.cols..][..self.cols].iter().zip(other.data.chunks(other.cols.max(1)))
            {
                row.iter_mut().zip(b).for_each(|(c, b)| *c += a * b);
            }
        }
        product
    }

    /// Multiplies column `j` by `values[j]`.
    pub fn times_diagonal(&self, values: &[C]) -> Self {
        self.map(|_, j, x| x * values[j])
    }

    /// The Frobenius norm, which is NaN if any element is not finite.
    pub fn norm(&self) -> f64 {
        let largest = self.data.iter().fold(f64::MIN_POSITIVE, |largest, x| x.l1_norm().max(largest));
        self.data.iter().map(|x| (x / largest).norm_sqr()).sum::<f64>().sqrt() * largest
    }

    pub fn distance(&self, other: &Dense) -> f64 {
        assert_eq!([self.rows, self.cols], [other.rows, other.cols]);
        self.map(|i, j, x| x - other[[i, j]]).norm()
    }

    /// A unitary similarity, by three random reflections.
    pub fn rotated(&self, complex: bool, rng: &mut Rng) -> Self {
        (0..6)
            .fold((self.clone(), self.clone()), |(a, last), step| {
                let v = if step % 2 == 0 || a.rows != a.cols {
                    Self::random(a.rows, 1, complex, rng)
                } else {
                    last
                };
                let dots = v.adjoint().times(&a).scaled(2.0 / v.norm().powi(2));
                (a.map(|i, j, x| x - v[[i, 0]] * dots[[0, j]]).adjoint(), v)
            })
            .0
    }
}

/// Asserts that `error` is a few roundings of `size`, with the growth in `n` that stable methods show.
///
/// Roundings usually add up like a random walk. In a constant matrix they all lean one way, and grow as `n`
/// does: LAPACK's QR of the 300x300 matrix of ones is off by 140 roundings.
#[track_caller]
pub fn assert_small<T: Scalar>(error: f64, size: f64, n: usize, case: &str) {
    let walk = 4.0 * (n as f64).sqrt();
    let bound = (8.0 + if case.starts_with("Ones") { walk.max(n as f64) } else { walk }) * eps::<T>() * size;
    assert!(error <= bound, "{case}: error {error:e} exceeds {bound:e}");
}

#[track_caller]
pub fn assert_orthonormal<T: Scalar>(q: &Dense, case: &str) {
    let error = q.adjoint().times(q).distance(&Dense::identity(q.cols));
    assert_small::<T>(error, (q.cols as f64).sqrt(), q.rows, &format!("{case}, orthogonality"));
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Random,
    Graded,
    ReverseGraded,
    LowRank,
    Ones,
    Zero,
    Clustered,
    Defective,
    /// Copies of Wilkinson's tridiagonal matrix, weakly joined: tight clusters of eigenvalues.
    Glued,
    Sparse,
    /// A cyclic shift, on which the QR iteration's usual shifts make no progress.
    Cycle,
}

impl Kind {
    pub const ALL: [Kind; 11] = {
        use Kind::*;
        [Random, Graded, ReverseGraded, LowRank, Ones, Zero, Clustered, Defective, Glued, Sparse, Cycle]
    };

    pub fn make<T: Scalar>(self, m: usize, n: usize, rng: &mut Rng) -> Dense {
        let random = Dense::random(m, n, T::COMPLEX, rng);
        let grade = |k: usize| eps::<T>().powf(1.5 * k as f64 / (m + n) as f64);
        match self {
            Kind::Random => random,
            Kind::Graded => random.map(|i, j, x| x * grade(i + j)),
            Kind::ReverseGraded => random.map(|i, j, x| x * grade(m + n - i - j)),
            Kind::LowRank => {
                let rank = m.min(n).div_ceil(3);
                let factor = Dense::random(m.max(n), rank, T::COMPLEX, rng);
                factor.corner(m, rank).times(&factor.corner(n, rank).adjoint())
            }
            Kind::Ones => Dense::from_fn(m, n, |_, _| 1.0),
            Kind::Zero => Dense::from_fn(m, n, |_, _| 0.0),
            Kind::Clustered => {
                let value = |i: usize| (1 + i % 3) as f64 + i as f64 * eps::<T>();
                Dense::from_fn(m, n, |i, j| if i == j { value(i) } else { 0.0 }).rotated(T::COMPLEX, rng)
            }
            Kind::Defective => {
                Dense::from_fn(m, n, |i, j| f64::from(j == i || j == i + 1)).rotated(T::COMPLEX, rng)
            }
            Kind::Glued => Dense::from_fn(m, n, |i, j| match i.abs_diff(j) {
                0 => (i % 21).abs_diff(10) as f64,
                1 if i.max(j) % 21 == 0 => eps::<T>().sqrt(),
                1 => 1.0,
                _ => 0.0,
            }),
            Kind::Sparse => {
                Dense::from_fn(m, n, |_, _| if rng.usize(..n) < 2 { f64::from(rng.i8(-2..=2)) } else { 0.0 })
            }
            Kind::Cycle => Dense::from_fn(m, n, |i, j| f64::from(i == (j + 1) % m)),
        }
    }
}

/// One stack of every kind and of the three scales, which a routine must treat apart.
pub fn mixed_stack<T: Scalar>(m: usize, n: usize, rng: &mut Rng) -> Vec<(Dense, String)> {
    let scales = [1.0, huge::<T>(), 1.0 / huge::<T>()];
    let mut cases = Vec::new();
    for kind in Kind::ALL {
        // Large matrices take turns at the scales, to keep the tests quick.
        let scales = if m * n > 1600 { &scales[rng.usize(..3)..][..1] } else { &scales[..] };
        for &scale in scales {
            cases.push((
                kind.make::<T>(m, n, rng).scaled(scale).rounded::<T>(),
                format!("{kind:?} {m}x{n} * {scale:e}"),
            ));
        }
    }
    cases
}

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    RowMajor,
    ColumnMajor,
    /// Gaps everywhere, and the stack and its rows in reverse.
    Odd,
}

impl Layout {
    pub const ALL: [Layout; 3] = [Layout::RowMajor, Layout::ColumnMajor, Layout::Odd];

    pub fn any(rng: &mut Rng) -> Layout {
        Self::ALL[rng.usize(..3)]
    }
}

/// A stack in memory. Whatever is not set, gaps included, is NaN.
pub struct Stored<T> {
    data: Vec<T>,
    shape: [usize; 3],
    strides: [isize; 3],
    origin: usize,
}

impl<T: Scalar> Stored<T> {
    pub fn blank(count: usize, [m, n]: [usize; 2], layout: Layout) -> Self {
        let (rows, cols) = (m.max(1) as isize, n.max(1) as isize);
        let strides = match layout {
            Layout::RowMajor => [rows * cols, cols, 1],
            Layout::ColumnMajor => [rows * cols, 1, rows],
            Layout::Odd => [-(rows * (2 * cols + 1) + 3), -(2 * cols + 1), 2],
        };
        let shape = [count, m, n];
        let origin =
            (0..3).map(|axis| shape[axis].saturating_sub(1) * (-strides[axis]).max(0) as usize).sum();
        let data = vec![narrow(C::new(f64::NAN, f64::NAN)); count.max(1) * strides[0].unsigned_abs()];
        Stored { data, shape, strides, origin }
    }

    pub fn new<'a>(matrices: impl IntoIterator<Item = &'a Dense>, layout: Layout) -> Self {
        let matrices: Vec<_> = matrices.into_iter().collect();
        let mut stored = Self::blank(matrices.len(), [matrices[0].rows, matrices[0].cols], layout);
        for (k, a) in matrices.iter().enumerate() {
            for (place, &x) in a.data.iter().enumerate() {
                let at = stored.offset([k, place / a.cols, place % a.cols]);
                stored.data[at] = narrow(x);
            }
        }
        stored
    }

    /// Room for a vector of `len` for each of `count` matrices.
    pub fn vectors(count: usize, len: usize, layout: Layout) -> Self {
        Self::blank(1, [count, len], layout)
    }

    fn offset(&self, index: [usize; 3]) -> usize {
        self.origin.wrapping_add_signed((0..3).map(|axis| index[axis] as isize * self.strides[axis]).sum())
    }

    pub fn stack(&self) -> Stack<'_, T> {
        Stack::new(&self.data, self.shape, self.strides)
    }

    pub fn stack_mut(&mut self) -> StackMut<'_, T> {
        StackMut::new(&mut self.data, self.shape, self.strides)
    }

    pub fn rows_mut(&mut self) -> MatMut<'_, T> {
        self.stack_mut().get(0)
    }

    pub fn get(&self, k: usize) -> Dense {
        Dense::from_fn(self.shape[1], self.shape[2], |i, j| widen(self.data[self.offset([k, i, j])]))
    }

    pub fn row(&self, k: usize) -> Vec<C> {
        (0..self.shape[2]).map(|j| widen(self.data[self.offset([0, k, j])])).collect()
    }
}

pub fn single<T: Scalar>(a: &Dense) -> Stored<T> {
    Stored::new([a], Layout::RowMajor)
}

/// Shapes for the rectangular decompositions: empty, small, blocked, tall and wide.
pub const SHAPES: [[usize; 2]; 20] = [
    [0, 0],
    [0, 3],
    [3, 0],
    [1, 1],
    [1, 5],
    [5, 1],
    [2, 2],
    [3, 3],
    [7, 4],
    [4, 7],
    [16, 16],
    [17, 17],
    [25, 25],
    [33, 40],
    [50, 49],
    [130, 19],
    [19, 130],
    [113, 113],
    [171, 60],
    [90, 150],
];
