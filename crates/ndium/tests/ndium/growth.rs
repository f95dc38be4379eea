//! Arrays that grow, and the standard traits that build and compare them.

use std::collections::HashSet;

use fastrand::Rng;
use ndium::{Array, Complex, Error, array, concat};

use crate::support::{self, Sample};

#[test]
fn appending_is_joining() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let shape = support::shape(&mut rng, 200);
        let mut a = support::array(&mut rng, &shape, i16::any);
        let (mut expected, mut axis) = (a.clone(), 0);
        for _ in 0..if shape.is_empty() { 0 } else { 10 } {
            if rng.u8(..4) == 0 {
                axis = rng.usize(..shape.len());
            }
            let mut shape = a.shape().to_vec();
            shape[axis] = rng.usize(..3);
            let more = support::array(&mut rng, &shape, i16::any);
            match shape[axis] {
                1 => a.push(axis, more.squeeze(axis)).unwrap(),
                _ => a.append(axis, &more).unwrap(),
            }
            a.reserve(axis, rng.usize(..3)).unwrap();
            expected = concat(&[&expected, &more], axis);
            assert_eq!(a, expected);
        }
        assert_eq!(a.into_vec(), expected.to_vec());
    }
}

#[test]
fn rows_and_columns_move_a_logarithmic_number_of_times() {
    let (mut rows, mut columns, mut moves) = (Array::zeros((0, 3)), Array::zeros((3, 0)), 0);
    for i in 0..5000 {
        let before = [&rows, &columns].map(|x| x.as_ptr().unwrap());
        rows.push_row(array![i, -i, 1]).unwrap();
        columns.push_column(rows.row(-1)).unwrap();
        moves += usize::from(before != [&rows, &columns].map(|x| x.as_ptr().unwrap()));
    }
    assert!(moves <= 2 * 13, "{moves}");
    assert_eq!((rows.t(), rows.row(4321)), (columns.view(), array![4321, -4321, 1].view()));
}

#[test]
fn a_refusal_leaves_the_array_as_it_was() {
    let mut a = array![[1, 2], [3, 4]];
    let error = a.push_row(array![1, 2, 3]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "push_row: the second shape must be the first without axis 0, for shapes [2, 2] and [3]"
    );
    assert!(a.append(1, array![[1, 2]]).is_err() && a.append(2, array![[1, 2]]).is_err());
    assert!(
        matches!(a.reserve(0, 1 << 50), Err(Error::OutOfMemory { .. })) && a.reserve(0, usize::MAX).is_err()
    );
    assert_eq!(a, array![[1, 2], [3, 4]]);
}

#[test]
fn arrays_are_collected_summed_and_multiplied() {
    let a = array![[1, 2], [3, 4], [5, 6]];
    assert_eq!(a.rows().filter(|row| row[0] != 3).collect::<Array<_>>(), array![[1, 2], [5, 6]]);
    assert_eq!(a.columns().map(|column| 2 * column).collect::<Array<_>>(), 2 * a.t());
    assert_eq!((a.rows().sum::<Array<_>>(), a.rows().product::<Array<_>>()), (array![9, 12], array![15, 48]));
    assert_eq!([a.clone(), array![10, 20]].iter().sum::<Array<_>>(), &a + array![10, 20]);
    assert_eq!(a.rows().take(0).sum::<Array<_>>() + &a, a);
    assert_eq!(a.rows().take(0).collect::<Array<_>>().shape(), [0]);
}

#[test]
fn equal_arrays_hash_alike_in_any_layout() {
    let a = array![[1, 2], [3, 4]];
    let variants =
        [a.clone(), a.to_order(ndium::Order::F), a.t().to_owned(), a.flatten().to_owned(), a.clone()];
    assert_eq!(HashSet::from(variants).len(), 3);
}

#[test]
fn exponents_are_spelled_as_rust_does() {
    let a = array![[1500.0, -0.25], [f64::NAN, 1e-300]];
    assert_eq!(format!("{a:e}"), "[[  1.5e3 -2.5e-1]\n [    NaN  1e-300]]");
    assert_eq!(format!("{:.2E}", a.row(0)), "[  1.50E3 -2.50E-1]");
    assert_eq!(
        format!("{:e} {:e}", array![1200], array![Complex::new(0.1f32, -20.0)]),
        "[1.2e3] [1e-1-2e1j]"
    );
}
