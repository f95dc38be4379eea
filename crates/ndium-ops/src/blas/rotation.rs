//! Constructing plane rotations. These work on scalars, in double precision, on the host.

use ndium_core::{Kind, Scalar};

/// The `[c, s, r]` with `[c, s; -conj(s), c] [a; b] = [r; 0]`, for `a` and `b` of one floating-point type.
pub fn rotg(a: Scalar, b: Scalar) -> [Scalar; 3] {
    let (dtype, a, b) = (a.dtype(), a.to_complex(), b.to_complex());
    // The two differ in which sign they give to `r`.
    let (c, s, r) = if dtype.kind() == Kind::Complex {
        let rotation = ndium_blas::rotg(a, b);
        (rotation.c, rotation.s, rotation.r)
    } else {
        let rotation = ndium_blas::rotg(a.re, b.re);
        (rotation.c, rotation.s.into(), rotation.r.into())
    };
    [Scalar::from_f64(dtype.real(), c), Scalar::from_complex(dtype, s), Scalar::from_complex(dtype, r)]
}

/// The matrix that zeroes the second element of `(sqrt(d1) x, sqrt(d2) y)`, and the new `[d1, d2, x]`.
pub fn rotmg([mut d1, mut d2, mut x, y]: [f64; 4]) -> ([[f64; 2]; 2], [f64; 3]) {
    let matrix = ndium_blas::rotmg(&mut d1, &mut d2, &mut x, y).matrix();
    (matrix, [d1, d2, x])
}
