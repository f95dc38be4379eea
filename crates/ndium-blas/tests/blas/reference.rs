//! Plain matrices to check against, and awkward layouts to put them in.
//!
//! Values are small whole numbers, so every order of summation gives the same, exact, answer.

use fastrand::Rng;
use ndium_blas::{Conj, Float, Mat, MatMut, Real, Scalar, Strided, StridedMut, Triangle};
use num_complex::Complex;

pub type Exact = Complex<f64>;

pub const NAN: Exact = Exact::new(f64::NAN, f64::NAN);
pub const ZERO: Exact = Exact::new(0.0, 0.0);
pub const ONE: Exact = Exact::new(1.0, 0.0);

pub fn round<T: Float>(x: Exact) -> T {
    T::from_wide(Scalar::from_parts(Real::of(x.re), Real::of(x.im)))
}

pub fn exact<T: Float>(x: T) -> Exact {
    Exact::new(x.to_wide().re().widen(), x.to_wide().im().widen())
}

pub fn number<T: Float>(rng: &mut Rng) -> Exact {
    exact(round::<T>(Exact::new(rng.i8(-3..=3).into(), rng.i8(-3..=3).into())))
}

/// A value for `alpha` or `beta`, often a special one.
pub fn weight<T: Float>(rng: &mut Rng) -> Exact {
    [ZERO, ONE, number::<T>(rng), number::<T>(rng)][rng.usize(..4)]
}

/// A value for `alpha` that is not zero, so that a large case is not wasted.
pub fn nonzero<T: Float>(rng: &mut Rng) -> Exact {
    Some(weight::<T>(rng)).filter(|&x| x != ZERO).unwrap_or(ONE)
}

pub fn pick<T: Copy, const N: usize>(rng: &mut Rng, options: [T; N]) -> T {
    options[rng.usize(..N)]
}

pub fn is_in(triangle: Triangle, i: usize, j: usize) -> bool {
    if triangle == Triangle::Lower { i >= j } else { i <= j }
}

#[derive(Clone)]
pub struct Plain {
    pub shape: [usize; 2],
    pub values: Vec<Exact>,
}

impl Plain {
    pub fn new([m, n]: [usize; 2], mut value: impl FnMut(usize, usize) -> Exact) -> Self {
        Plain { shape: [m, n], values: (0..m * n).map(|at| value(at / n, at % n)).collect() }
    }

    pub fn random<T: Float>(rng: &mut Rng, shape: [usize; 2]) -> Self {
        Plain::new(shape, |_, _| number::<T>(rng))
    }

    pub fn at(&self, i: usize, j: usize) -> Exact {
        self.values[i * self.shape[1] + j]
    }

    pub fn map(&self, mut value: impl FnMut(usize, usize, Exact) -> Exact) -> Self {
        Plain::new(self.shape, |i, j| value(i, j, self.at(i, j)))
    }

    pub fn t(&self) -> Self {
        Plain::new([self.shape[1], self.shape[0]], |i, j| self.at(j, i))
    }

    pub fn conj(&self, conj: Conj) -> Self {
        self.map(|_, _, x| x.conj_if(conj == Conj::Yes))
    }

    pub fn times(&self, other: &Plain) -> Self {
        let ([m, k], n) = (self.shape, other.shape[1]);
        let mut values = vec![ZERO; m * n];
        for (i, p) in (0..m).flat_map(|i| (0..k).map(move |p| (i, p))) {
            let (factor, row) = (self.at(i, p), &other.values[p * n..][..n]);
            values[i * n..][..n].iter_mut().zip(row).for_each(|(sum, x)| *sum += factor * x);
        }
        Plain { shape: [m, n], values }
    }

    /// `alpha self + beta old`.
    pub fn blend(&self, alpha: Exact, beta: Exact, old: &Plain) -> Self {
        self.map(|i, j, x| alpha * x + beta * old.at(i, j))
    }

    /// NaN throughout if `weight` is zero, to show that the matrix is then not read.
    pub fn unread_if_zero(&self, weight: Exact) -> Self {
        self.map(|_, _, x| if weight == ZERO { NAN } else { x })
    }

    /// NaN outside `triangle`.
    pub fn only(&self, triangle: Triangle) -> Self {
        self.map(|i, j, x| if is_in(triangle, i, j) { x } else { NAN })
    }
}

/// The layouts: by columns and by rows, each dense, padded and far apart; then odd and reversed ones.
pub const LAYOUTS: usize = 10;

/// A matrix in some layout, with a marker in every gap and around it.
pub struct Held<T> {
    data: Vec<T>,
    shape: [usize; 2],
    strides: [isize; 2],
    margin: usize,
}

const MARKER: Exact = Exact::new(12288.0, 0.0);

impl<T: Float> Held<T> {
    pub fn new(rng: &mut Rng, plain: &Plain) -> Self {
        // Most layouts give a vector a stride, and the contiguous one needs its share of cases.
        let layout = if plain.shape[1] == 1 && rng.bool() { 0 } else { rng.usize(..LAYOUTS) };
        Self::in_layout(rng, plain, layout)
    }

    pub fn in_layout(rng: &mut Rng, plain: &Plain, layout: usize) -> Self {
        let [len, lines] =
            if layout.is_multiple_of(2) { plain.shape } else { [plain.shape[1], plain.shape[0]] };
        let (len, mut sign) = (len as isize, || pick(rng, [1, -1]));
        let mut strides = match layout / 2 {
            0 => [1, len],
            1 => [1, len + 3],
            2 => [1, if lines < 1000 { len + 300 } else { len + 1 }],
            3 => [sign(), sign() * (len + 1)],
            _ => [3 * sign(), sign() * (3 * len + 2)],
        };
        strides.rotate_left(layout % 2);
        let reach: usize = (0..2).map(|axis| plain.shape[axis] * strides[axis].unsigned_abs()).sum();
        let margin = rng.usize(16..32);
        let mut held =
            Held { data: vec![round(MARKER); reach + 2 * margin], shape: plain.shape, strides, margin };
        held.fill(|i, j| plain.at(i, j));
        held
    }

    fn fill(&mut self, value: impl Fn(usize, usize) -> Exact) {
        let ([m, n], mut view) = (self.shape, self.view_mut());
        (0..m * n).for_each(|at| view[[at / n, at % n]] = round(value(at / n, at % n)));
    }

    pub fn view(&self) -> Mat<'_, T> {
        Mat::new(&self.data[self.margin..], self.shape, self.strides)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::new(&mut self.data[self.margin..], self.shape, self.strides)
    }

    pub fn vector(&self) -> Strided<'_, T> {
        self.view().col(0)
    }

    pub fn vector_mut(&mut self) -> StridedMut<'_, T> {
        self.view_mut().col(0)
    }

    /// Checks that the matrix is `expected`, rounded once, and that nothing around it was written.
    #[track_caller]
    pub fn check(mut self, expected: &Plain, case: &str) {
        let ([m, n], name) = (self.shape, std::any::type_name::<T>());
        for (i, j) in (0..m * n).map(|at| (at / n, at % n)) {
            let (got, wanted) = (exact(self.view()[[i, j]]), exact(round::<T>(expected.at(i, j))));
            let same = got == wanted || (got.is_nan() && wanted.is_nan());
            assert!(same, "{case}, {name}, {m}x{n} by {:?}: {got} at ({i}, {j}), not {wanted}", self.strides);
        }
        self.fill(|_, _| MARKER);
        assert!(self.data.iter().all(|&x| x == round(MARKER)), "{case}, {name}: wrote outside the view");
    }
}
