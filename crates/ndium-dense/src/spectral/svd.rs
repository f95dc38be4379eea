//! The singular value decomposition.

use ndium_blas::{Mat, MatMut, Scalar, StridedMut, Triangle};
use ndium_host::options::Band;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::is_tall;

use super::{reduce, sorted, write_values, write_vectors};
use crate::condensed::bidiagonal;
use crate::factor::householder::{Action, Reflectors};
use crate::factor::qr;
use crate::failure::Outcome;
use crate::kernels::{copy, scale};
use crate::load;
use crate::padded::{Block, Matrix};
use crate::scaling::normaliser;

/// Writes the values, descending, and `U` and `V^H`, whose shapes say whether they are thin or full.
pub fn svd<T: Scalar>(
    a: Mat<T>,
    values: StridedMut<T::Real>,
    vectors: Option<(MatMut<T>, MatMut<T>)>,
) -> Outcome {
    let [m, n] = a.shape();
    if m < n {
        return svd(a.t(), values, vectors.map(|(u, vh)| (vh.t(), u.t())));
    }
    assert_eq!(values.len(), n);
    if let Some((u, _)) = &vectors {
        assert!([n, m].contains(&u.shape()[1]), "`u` is neither thin nor full");
    }
    let (mut a, largest) = load::general(a)?;
    let (mut a, factor) = (a.block(), normaliser::<T>(largest));
    scale(&mut a, factor, false);
    let mut sides = match &vectors {
        Some((u, _)) => Some([Matrix::identity(m, u.shape()[1])?, Matrix::stale(n, n)?]),
        None => None,
    };
    if is_tall([m, n]) {
        let mut taus = Scratch::stale(n)?;
        qr::factor(a.reborrow(), &mut taus)?;
        let mut r = Matrix::stale(n, n)?;
        copy(a.view(0..n, 0..n), r.block().mat_mut(), Band::of(Triangle::Upper));
        let inner = sides.as_mut().map(|[u, v]| (u.block(), v.block()));
        decompose(r.block(), factor, values, inner)?;
        if let Some([u, _]) = &mut sides {
            Reflectors { packed: &a, taus: &taus, offset: 0 }.act(Action::Apply, u.block())?;
        }
    } else if n > 0 {
        decompose(a, factor, values, sides.as_mut().map(|[u, v]| (u.block(), v.block())))?;
    }
    if let (Some([mut left, mut right]), Some((u, vh))) = (sides, vectors) {
        scale(&mut right.block(), 1.0, true);
        copy(left.block().mat(), u, Band::ALL);
        copy(right.block().mat().t(), vh, Band::ALL);
    }
    Ok(())
}

/// `u` starts as part of an identity. If it is taller than `a`, only a square at its top left is changed.
fn decompose<T: Scalar>(
    mut a: Block<T>,
    factor: f64,
    values: StridedMut<T::Real>,
    sides: Option<(Block<T>, Block<T>)>,
) -> Outcome {
    let (m, n) = (a.rows(), a.cols());
    let (mut d, mut e) = (Scratch::stale(n)?, Scratch::stale(n - 1)?);
    let (mut left_taus, mut right_taus) = (Scratch::stale(n)?, Scratch::stale(n - 1)?);
    let mut right = Matrix::zeros(n, n)?;
    let mut right = right.block();
    reduce::bidiagonal(&mut a, &mut right, [&mut d, &mut e], [&mut left_taus, &mut right_taus])?;

    let Some((mut u, mut v)) = sides else {
        bidiagonal::values(&mut d, &mut e)?;
        return write_values(&d, &sorted(&d, true)?, factor, values);
    };
    let real = bidiagonal::vectors(&mut d, &mut e)?;
    let order = sorted(&d, true)?;
    write_values(&d, &order, factor, values)?;
    for (mut real, side) in real.into_iter().zip([&mut u, &mut v]) {
        write_vectors(&real.block(), &order, side);
    }
    let cols = u.cols().min(m);
    Reflectors { packed: &a, taus: &left_taus, offset: 0 }.act(Action::Apply, u.top(m).columns(0..cols))?;
    Reflectors { packed: &right, taus: &right_taus, offset: 1 }.act(Action::Apply, v)
}
