//! Plain matrices on the host, in double precision.

use ndium_core::primitive::Triangle;
use ndium_core::{Complex, DType, Order, Result, Scalar};
use ndium_runtime::{DynArray, DynRef, transfer};

use crate::compare::elements;

pub type Number = Complex<f64>;
pub type Stack = Vec<Matrix>;

#[derive(Clone)]
pub struct Matrix {
    pub size: [usize; 2],
    elements: Vec<Number>,
}

/// The matrices in the last two axes.
pub fn stack(x: &DynRef) -> Result<Stack> {
    let ((batch, &size), all) = (x.shape().split_last_chunk().expect("there are two axes"), elements(x)?);
    let matrix = |k: usize| Matrix::from_fn(size, |i, j| all[(k * size[0] + i) * size[1] + j].to_complex());
    Ok((0..batch.iter().product()).map(matrix).collect())
}

/// The vectors in the last axis.
pub fn vectors(x: &DynRef) -> Result<Vec<Vec<Number>>> {
    Ok(stack(&*x.view().expand_dims(-1)?)?.into_iter().map(|column| column.elements).collect())
}

/// A host array. A real one drops the imaginary parts.
pub fn array(dtype: DType, shape: &[usize], matrices: &[Matrix]) -> Result<DynArray> {
    transfer::from_bytes(dtype, shape, Order::C, |bytes| {
        for (to, &z) in bytes.chunks_mut(dtype.size()).zip(matrices.iter().flat_map(|a| &a.elements)) {
            let words = Scalar::from_complex(dtype, z).words().map(u64::to_ne_bytes);
            to.copy_from_slice(&words.as_flattened()[..dtype.size()]);
        }
        Ok(())
    })
}

/// The greatest, or NaN if any is.
fn greatest(sizes: impl Iterator<Item = f64>) -> f64 {
    sizes.fold(0.0, |most, size| if size > most || size.is_nan() { size } else { most })
}

impl Matrix {
    pub fn from_fn<T: Into<Number>>(size: [usize; 2], element: impl Fn(usize, usize) -> T) -> Matrix {
        Matrix {
            size,
            elements: (0..size[0] * size[1]).map(|k| element(k / size[1], k % size[1]).into()).collect(),
        }
    }

    pub fn from_rows<const M: usize, const N: usize>(rows: [[f64; N]; M]) -> Matrix {
        Matrix::from_fn([M, N], |i, j| rows[i][j])
    }

    pub fn identity(n: usize) -> Matrix {
        Matrix::from_fn([n, n], |i, j| f64::from(i == j))
    }

    pub fn diagonal(size: [usize; 2], values: &[Number]) -> Matrix {
        Matrix::from_fn(size, |i, j| if i == j { values[i] } else { Number::ZERO })
    }

    pub fn at(&self, i: usize, j: usize) -> Number {
        self.elements[i * self.size[1] + j]
    }

    pub fn map(&self, change: impl Fn(usize, usize, Number) -> Number) -> Matrix {
        Matrix::from_fn(self.size, |i, j| change(i, j, self.at(i, j)))
    }

    pub fn scaled(&self, factor: f64) -> Matrix {
        self.map(|_, _, z| z * factor)
    }

    pub fn adjoint(&self) -> Matrix {
        Matrix::from_fn([self.size[1], self.size[0]], |i, j| self.at(j, i).conj())
    }

    pub fn times(&self, other: &Matrix) -> Matrix {
        assert_eq!(self.size[1], other.size[0]);
        Matrix::from_fn([self.size[0], other.size[1]], |i, j| {
            (0..self.size[1]).map(|k| self.at(i, k) * other.at(k, j)).sum::<Number>()
        })
    }

    /// One triangle, with `filler` in the other.
    pub fn keeping(&self, triangle: Triangle, filler: f64) -> Matrix {
        self.map(|i, j, z| if i == j || (i > j) == (triangle == Triangle::Lower) { z } else { filler.into() })
    }

    /// The Hermitian matrix that has this triangle.
    pub fn mirrored(&self, triangle: Triangle) -> Matrix {
        self.map(|i, j, z| match i == j {
            true => z.re.into(),
            false if (i > j) == (triangle == Triangle::Lower) => z,
            false => self.at(j, i).conj(),
        })
    }

    /// A Hermitian matrix whose diagonal outweighs the rest, if this one's parts are at most 1.
    pub fn definite(&self) -> Matrix {
        self.mirrored(Triangle::Lower).map(|i, j, z| z + f64::from(i == j) * 2.0 * self.size[0] as f64)
    }

    pub fn largest(&self) -> f64 {
        greatest(self.elements.iter().map(|z| z.l1_norm()))
    }

    pub fn distance(&self, other: &Matrix) -> f64 {
        assert_eq!(self.size, other.size);
        greatest(self.elements.iter().zip(&other.elements).map(|(a, b)| (a - b).l1_norm()))
    }
}
