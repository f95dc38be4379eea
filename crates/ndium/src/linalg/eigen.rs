//! Eigenvalues and eigenvectors.

use ndium_core::primitive::Triangle;
use ndium_ops::linalg as ops;

use crate::{Array, ArrayRef, Field, Result};

/// The eigendecomposition of a Hermitian matrix: `a = vectors * diag(values) * vectors^H`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigh<T: Field> {
    /// The eigenvalues, in ascending order.
    pub values: Array<T::Real>,
    /// The eigenvectors, one in each column. They are orthonormal, in the metric if there is one.
    pub vectors: Array<T>,
}

/// The eigenvalues and eigenvectors of a real symmetric or complex Hermitian matrix.
///
/// Only the lower triangle is read. NaN or infinity in it is an error.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[2.0, 1.0], [1.0, 2.0f64]];
/// let linalg::Eigh { values, vectors, .. } = linalg::eigh(&a)?;
/// assert!(values.all_close(&array![1.0, 3.0], 1e-14, 0.0));
/// assert!(a.matmul(&vectors).all_close(&(&vectors * &values), 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eigh<T: Field>(a: &ArrayRef<T>) -> Result<Eigh<T>> {
    eigh_with(a, EighOptions::default())
}

/// The values of [`eigh`] alone, which take a fraction of the time.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::eigvalsh(&array![[5.0, 0.0], [0.0, -1.0]])?, array![-1.0, 5.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eigvalsh<T: Field>(a: &ArrayRef<T>) -> Result<Array<T::Real>> {
    eigvalsh_with(a, EighOptions::default())
}

/// The choices of [`eigh_with`] and [`eigvalsh_with`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EighOptions<'a, T> {
    /// The triangle that is read, of both matrices. By default it is the lower one.
    pub triangle: Triangle,
    /// A positive definite `b`, for the generalised problem `a v = w b v` with `v^H b v = 1`.
    ///
    /// It is an error if `b` is singular to working precision, or so ill-conditioned that a pair misses its equation
    /// by more than a quarter of the type's digits allow.
    pub metric: Option<&'a ArrayRef<T>>,
}

impl<'a, T: Field> EighOptions<'a, T> {
    /// Sets the triangle.
    pub fn triangle(self, triangle: Triangle) -> Self {
        EighOptions { triangle, ..self }
    }

    /// Sets the metric.
    pub fn metric(self, b: &'a ArrayRef<T>) -> Self {
        EighOptions { metric: Some(b), ..self }
    }

    fn run(self, op: &'static str, a: &ArrayRef<T>, with_vectors: bool) -> Result<ops::Spectrum> {
        match self.metric {
            None => ops::eigh(op, &a.raw, self.triangle, with_vectors),
            Some(b) => ops::eigh_generalised(op, [&a.raw, &b.raw], self.triangle, with_vectors),
        }
    }
}

/// [`eigh`] from either triangle, or of a generalised problem.
///
/// ```
/// use ndium::{array, linalg, linalg::EighOptions};
///
/// let (stiffness, mass) = (array![[8.0, -4.0], [-4.0, 8.0]], array![[4.0, 0.0], [0.0, 4.0f64]]);
/// let modes = linalg::eigh_with(&stiffness, EighOptions::default().metric(&mass))?;
/// assert!(modes.values.all_close(&array![1.0, 3.0], 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eigh_with<T: Field>(a: &ArrayRef<T>, options: EighOptions<'_, T>) -> Result<Eigh<T>> {
    let (values, vectors) = options.run("eigh", a, true)?;
    Ok(Eigh { values: Array::wrap(values), vectors: Array::wrap(vectors.expect("they were asked for")) })
}

/// The values of [`eigh_with`] alone.
///
/// ```
/// use ndium::linalg::{self, EighOptions, Triangle};
///
/// let a = ndium::array![[2.0, 0.0], [f64::NAN, 1.0]];
/// let values = linalg::eigvalsh_with(&a, EighOptions::default().triangle(Triangle::Upper))?;
/// assert_eq!(values.to_vec(), [1.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eigvalsh_with<T: Field>(a: &ArrayRef<T>, options: EighOptions<'_, T>) -> Result<Array<T::Real>> {
    Ok(Array::wrap(options.run("eigvalsh", a, false)?.0))
}

/// The eigenvalues and right eigenvectors of a general matrix: `a * vectors = vectors * diag(values)`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eig<T: Field> {
    /// The eigenvalues, in no order. Those of a real matrix have their conjugates beside them.
    pub values: Array<T::Complex>,
    /// An eigenvector of unit length in each column, with its largest element real and positive.
    pub vectors: Array<T::Complex>,
}

/// The eigenvalues and eigenvectors of a square matrix, which are complex even if it is real.
///
/// The vectors of a defective matrix each have a small residual, but are not independent.
///
/// ```
/// use ndium::{Complex, array, linalg};
///
/// let turn = array![[0.0, -1.0], [1.0, 0.0f64]];
/// let linalg::Eig { values, vectors, .. } = linalg::eig(&turn)?;
/// assert!(values.all_close(&array![Complex::I, -Complex::I], 1e-14, 0.0));
/// assert!(turn.cast().matmul(&vectors).all_close(&(&vectors * &values), 0.0, 1e-14));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eig<T: Field>(a: &ArrayRef<T>) -> Result<Eig<T>> {
    let (values, vectors) = ops::eig("eig", &a.raw, true)?;
    Ok(Eig { values: Array::wrap(values), vectors: Array::wrap(vectors.expect("they were asked for")) })
}

/// The values of [`eig`] alone.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::eigvals(&array![[0.5, 9.0], [0.0, -2.0f64]])?.abs().max(), 2.0);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn eigvals<T: Field>(a: &ArrayRef<T>) -> Result<Array<T::Complex>> {
    Ok(Array::wrap(ops::eig("eigvals", &a.raw, false)?.0))
}
