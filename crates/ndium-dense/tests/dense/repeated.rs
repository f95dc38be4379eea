//! Matrices of signs, of small integers and of a few repeated values.
//!
//! Their eigenvalues and singular values are often equal, and rounding then leaves an iteration with gaps of a few
//! units in the last place. Random real elements never do.

use fastrand::Rng;
use ndium_dense::Triangle;

use crate::support::*;
use crate::{eig, eigh, lu, qr, svd};

crate::for_each_type!(signs, small_integers, repeated_values);

/// Enough to fill the lanes of the routines that have them.
const STACK: usize = 25;

/// Makes a matrix of this many rows and columns, which is complex if asked.
type Family = fn([usize; 2], bool, &mut Rng) -> Dense;

fn sign(complex: bool, rng: &mut Rng) -> C {
    [C::ONE, -C::ONE, C::I, -C::I][rng.usize(..if complex { 4 } else { 2 })]
}

fn random_signs([m, n]: [usize; 2], complex: bool, rng: &mut Rng) -> Dense {
    Dense::from_fn(m, n, |_, _| sign(complex, rng))
}

/// Some rows and columns of the smallest of Sylvester's Hadamard matrices that has enough.
fn hadamard([m, n]: [usize; 2], complex: bool, rng: &mut Rng) -> Dense {
    let mut rows: Vec<_> = (0..m.max(n).next_power_of_two()).collect();
    rng.shuffle(&mut rows);
    let (mut cols, signs) = (rows.clone(), random_signs([m, 1], complex, rng));
    // In the same order, a square one is symmetric.
    let is_symmetric = rng.bool();
    if !is_symmetric {
        rng.shuffle(&mut cols);
    }
    Dense::from_fn(m, n, |i, j| {
        (if is_symmetric { C::ONE } else { signs[[i, 0]] })
            * (-1f64).powi((rows[i] & cols[j]).count_ones() as i32)
    })
}

fn integers([m, n]: [usize; 2], complex: bool, rng: &mut Rng) -> Dense {
    let (most, density) = (rng.u8(1..=3), [0.2, 0.5, 1.0][rng.usize(..3)]);
    Dense::from_fn(m, n, |_, _| {
        sign(complex, rng) * f64::from(rng.u8(..=most)) * f64::from(rng.f64() < density)
    })
}

/// A multiple of the identity, and blocks that are each constant.
fn blocks([m, n]: [usize; 2], complex: bool, rng: &mut Rng) -> Dense {
    let (values, shift) = (integers([3, 3], complex, rng), f64::from(rng.u8(..4)));
    let groups: Vec<_> = (0..m.max(n)).map(|_| rng.usize(..3)).collect();
    Dense::from_fn(m, n, |i, j| values[[groups[i], groups[j]]] + shift * f64::from(i == j))
}

/// One or two values, each many times, in a random basis.
fn rotated([m, n]: [usize; 2], complex: bool, rng: &mut Rng) -> Dense {
    let (first, kinds) = (1.0 + rng.f64(), rng.usize(1..=2));
    Dense::from_fn(m, n, |i, j| f64::from(i == j) * (first + (i % kinds) as f64)).rotated(complex, rng)
}

/// Runs every decomposition that fits on this many matrices of the families, with up to `longest` rows and columns.
fn decompose<T: Scalar>(families: &[Family], count: usize, longest: usize, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    for round in 0..count / STACK {
        // Nearly whole Hadamard matrices have the most repeated values.
        let m = if rng.bool() {
            rng.usize(2..=longest)
        } else {
            (4 << rng.u32(..longest.ilog2() - 1)) - rng.usize(..3)
        };
        let n = if rng.bool() { m } else { rng.usize(2..=m) };
        let shape @ [m, n] = if rng.bool() { [m, n] } else { [n, m] };
        let name = |k| format!("{m}x{n}, round {round}, matrix {k}");
        let family = families[round % families.len()];
        let cases: Vec<_> =
            (0..STACK).map(|k| (family(shape, T::COMPLEX, rng).rounded::<T>(), name(k))).collect();
        svd::check::<T>(&cases, rng.bool(), rng);
        qr::check::<T>(&cases, rng.bool(), rng);
        lu::check::<T>(&cases, rng);
        if m == n {
            eigh::check::<T>(&cases, Triangle::Lower, [Layout::RowMajor; 2]);
            for case @ (a, name) in &cases {
                eigh::check::<T>(std::slice::from_ref(case), Triangle::Upper, [Layout::RowMajor; 2]);
                eig::check::<T>(a, Layout::RowMajor, name);
            }
        }
    }
}

fn signs<T: Scalar>() {
    decompose::<T>(&[hadamard, hadamard, random_signs], 1500, 32, 22);
}

fn small_integers<T: Scalar>() {
    decompose::<T>(&[integers], 1000, 12, 23);
}

fn repeated_values<T: Scalar>() {
    decompose::<T>(&[blocks, rotated], 1000, 32, 24);
}

#[test]
#[ignore = "takes minutes"]
fn fifty_thousand_sign_matrices() {
    let families: &[Family] = &[hadamard, hadamard, random_signs];
    decompose::<f64>(families, 50_000, 64, 25);
    decompose::<f32>(families, 5_000, 64, 26);
    decompose::<C>(families, 5_000, 64, 27);
    decompose::<num_complex::Complex32>(families, 5_000, 64, 28);
}
