//! Two-sided Householder reductions. Each leaves its reflectors below the diagonal, as LAPACK does.
//!
//! In all three, a step owes the matrix two terms of rank one. It pays them to the next column, which
//! gives the next reflector, and the [`Sweep`] for that reflector pays the rest.

use ndium_blas::Scalar;

use crate::failure::Outcome;
use crate::kernels::{Sweep, Term, add_scaled, combine, dot, make_reflector};
use crate::padded::{Block, Matrix, line_start};

/// Subtracts `terms` from column `j`, from the line that holds `row` down.
fn settle<T: Scalar>(a: &mut Block<T>, row: usize, j: usize, terms: [Term<T>; 2]) {
    let top = line_start::<T>(row);
    for Term { factor, left, right } in terms {
        add_scaled(&mut a.col_mut(j)[top..], -factor * right[j].conj(), &left[top..]);
    }
}

/// `Q^H A Q` is real and tridiagonal, for a Hermitian `A` given by its lower triangle.
pub fn tridiagonal<T: Scalar>(a: &mut Block<T>, d: &mut [f64], e: &mut [f64], taus: &mut [T]) -> Outcome {
    let n = a.cols();
    for j in 0..n {
        for i in line_start::<T>(j)..j {
            a[[i, j]] = a[[j, i]].conj();
        }
    }
    let mut vectors = Matrix::zeros(n, 5)?;
    let [mut v, mut last_v, mut w, mut last_w, dots] = vectors.vectors();
    for k in 0..n {
        let terms =
            [[&*last_v, last_w], [last_w, last_v]].map(|[left, right]| Term { factor: T::ONE, left, right });
        settle(a, k, k, terms);
        d[k] = a[[k, k]].complex().re;
        if k + 1 == n {
            break;
        }
        let tau = make_reflector(a.col_mut(k), k + 1, v);
        (taus[k], e[k], dots[k]) = (tau, a[[k + 1, k]].complex().re, T::ZERO);
        Sweep { matrix: a, row: k + 1, col: k + 1, v, dots }.hermitian(terms, w)?;

        // H^H A H = A - v w^H - w v^H, where w = tau A v - (|tau|^2 v^H A v / 2) v.
        let top = line_start::<T>(k + 1);
        add_scaled(&mut w[top..], T::ONE, &dots[top..]);
        let curvature = dot(&v[top..], &w[top..]).complex().re;
        combine(tau, &mut w[top..], T::real(-0.5 * tau.square() * curvature), &v[top..]);
        (v, last_v, w, last_w) = (last_v, v, last_w, w);
    }
    Ok(())
}

/// `Q^H A Q` is zero below its first subdiagonal.
#[allow(clippy::needless_range_loop)]
pub fn hessenberg<T: Scalar>(a: &mut Block<T>, taus: &mut [T]) -> Outcome {
    let n = a.cols();
    let mut vectors = Matrix::zeros(n, 6)?;
    let [mut v, mut last_v, mut x, mut last_x, mut y, mut last_y] = vectors.vectors();
    let mut tau = T::ZERO;
    for k in 0..n {
        let terms = [
            Term { factor: tau.conj(), left: last_v, right: last_x },
            Term { factor: T::ONE, left: last_y, right: last_v },
        ];
        settle(a, 0, k, terms);
        if k + 1 == n {
            break;
        }
        tau = make_reflector(a.col_mut(k), k + 1, v);
        taus[k] = tau;
        Sweep { matrix: a, row: 0, col: k + 1, v, dots: x }.general(terms, y)?;

        // H^H A H = A - conj(tau) v x^H - y v^H, where x = A^H v and y = tau H^H A v.
        let curvature = dot(v, y);
        combine(tau, y, -curvature.times(tau.square()), v);
        (v, last_v, x, last_x, y, last_y) = (last_v, v, last_x, x, last_y, y);
    }
    Ok(())
}

/// `Q^H A P` is real and upper bidiagonal, for an `A` that is not wide. The reflectors of `P` go into the
/// columns of `right`, below the subdiagonal.
pub fn bidiagonal<T: Scalar>(
    a: &mut Block<T>,
    right: &mut Block<T>,
    [d, e]: [&mut [f64]; 2],
    [left_taus, right_taus]: [&mut [T]; 2],
) -> Outcome {
    let (n, span) = (a.cols(), right.span());
    let mut vectors = Matrix::zeros(a.rows(), 7)?;
    let [mut u, mut last_u, mut x, mut last_x, mut y, mut last_y, v] = vectors.vectors();
    let mut tau = T::ZERO;
    for k in 0..n {
        let terms = [
            Term { factor: tau.conj(), left: last_u, right: last_x },
            Term { factor: T::ONE, left: last_y, right: v },
        ];
        settle(a, k, k, terms);
        tau = make_reflector(a.col_mut(k), k, u);
        (left_taus[k], d[k]) = (tau, a[[k, k]].complex().re);
        if k + 1 == n {
            break;
        }
        let row = right.col_mut(k);
        Sweep { matrix: a, row: k, col: k + 1, v: u, dots: x }.bidiagonal(terms, y, tau, row)?;
        let alpha = row[k + 1];
        let right_tau = make_reflector(row, k + 1, v);
        let beta = row[k + 1];
        (right_taus[k], e[k]) = (right_tau, beta.complex().re);

        // The sweep gave y = A row, and v = (row - beta axis) / (alpha - beta), so A v needs no second pass,
        // unless the row is so small that the products underflowed.
        let (top, y_part) = (line_start::<T>(k), &mut y[line_start::<T>(k)..]);
        if right_tau == T::ZERO {
            y_part.fill(T::ZERO);
        } else if beta.size() >= T::SMALL {
            let inverse = T::ONE.divide(alpha - beta);
            combine(inverse, y_part, -beta * inverse, &a.col(k + 1)[top..]);
        } else {
            y_part.fill(T::ZERO);
            (k + 1..n).for_each(|j| add_scaled(y_part, v[j], &a.col(j)[top..]));
        }
        // H^H A G = A - conj(tau) u x^H - y v^H, where x = A^H u and y = right_tau H^H A v.
        let overlap = dot(&x[top..span], &v[top..span]);
        combine(right_tau, y_part, -right_tau * tau.conj() * overlap, &u[top..]);
        (u, last_u, x, last_x, y, last_y) = (last_u, u, last_x, x, last_y, y);
    }
    Ok(())
}

/// Leaves just the Hessenberg matrix.
pub fn clear_reflectors<T: Scalar>(a: &mut Block<T>) {
    (2..a.cols()).for_each(|i| a.col_mut(i - 2)[i..].fill(T::ZERO));
}
