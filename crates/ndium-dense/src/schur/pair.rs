//! Diagonal blocks of order two.

use ndium_blas::Scalar;
use num_complex::Complex64;

use crate::kernels::{ShortReflector, Similarity};
use crate::padded::Block;
use crate::scaling::normaliser;

pub struct Pair {
    /// The second is the nearer to the last diagonal element. Of conjugates, the first has the positive part.
    pub values: [Complex64; 2],
    /// An eigenvector for the first value, with parts below 8.
    pub vector: [Complex64; 2],
}

impl Pair {
    /// The eigenvalues of the block that starts at `[k, k]`.
    pub fn at<T: Scalar>(h: &Block<T>, k: usize) -> Pair {
        let block = [h[[k, k]], h[[k, k + 1]], h[[k + 1, k]], h[[k + 1, k + 1]]];
        let factor = normaliser::<f64>(block.iter().map(|x| x.size()).sum());
        let [a, b, c, d] = block.map(|x| x.complex() * factor);
        let half_gap = (a - d) * 0.5;
        let discriminant = half_gap * half_gap + b * c;
        let root = square_root(discriminant);
        let (values, offset) = if !T::COMPLEX && discriminant.re < 0.0 {
            let value = Complex64::new(0.5 * (a.re + d.re), root.im.abs());
            ([value, value.conj()], Complex64::new(half_gap.re, value.im))
        } else {
            // The root is added so that nothing cancels, and the other value comes from their product.
            let offset = if (half_gap.conj() * root).re < 0.0 { half_gap - root } else { half_gap + root };
            let other = if offset == Complex64::ZERO { offset } else { (b * c).divide(offset) };
            ([a + other, d - other], offset)
        };
        Pair { values: values.map(|value| value * (1.0 / factor)), vector: [offset, c] }
    }
}

/// One of the two square roots, without the trigonometry of the polar form.
fn square_root(z: Complex64) -> Complex64 {
    let modulus = if z.im == 0.0 { z.re.abs() } else { z.norm() };
    let larger = (0.5 * (modulus + z.re.abs())).sqrt();
    let smaller = if larger == 0.0 { 0.0 } else { 0.5 * z.im / larger };
    if z.re >= 0.0 { Complex64::new(larger, smaller) } else { Complex64::new(smaller, larger) }
}

/// Makes the block at `[k, k]` triangular, unless it is real with complex eigenvalues.
pub fn split<T: Scalar>(schur: &mut Similarity<T>, k: usize) {
    let Pair { values, vector } = Pair::at(&schur.h, k);
    if T::COMPLEX || values[0].im == 0.0 {
        let factor = normaliser::<f64>(vector[0].l1_norm() + vector[1].l1_norm());
        let [x, y] = vector.map(|x| T::from_complex(x * factor));
        schur.apply(&ShortReflector::new([x, y, T::ZERO], 2).0, k, k..k + 2);
        let h = &mut schur.h;
        (h[[k, k]], h[[k + 1, k]], h[[k + 1, k + 1]]) =
            (T::from_complex(values[0]), T::ZERO, T::from_complex(values[1]));
    }
}
