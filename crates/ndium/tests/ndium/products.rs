//! `matmul` with random batches and layouts, against three loops.

use fastrand::Rng;
use ndium::{Array, Complex, Number, array};

use crate::support::{self, Sample, describe, elements, for_types, spread, with_threads};

/// Small whole entries make every sum exact, so only the last rounding to the type is left.
fn check<T: Number + Sample>(rng: &mut Rng, batch: &[usize], [m, k, n]: [usize; 3]) {
    let mut batches = [batch.to_vec(), support::narrower(rng, batch)];
    rng.shuffle(&mut batches);
    let a = support::array(rng, &[&batches[0][..], &[m, k]].concat(), T::small);
    let b = support::array(rng, &[&batches[1][..], &[k, n]].concat(), T::small);
    let widen = |x: &Array<T>, shape: [usize; 2]| {
        spread(x, &[batch, &shape].concat()).into_iter().map(T::complex).collect::<Vec<_>>()
    };
    let (left, right, c) = (widen(&a, [m, k]), widen(&b, [k, n]), a.matmul(&b));

    assert_eq!(c.shape(), [batch, &[m, n]].concat());
    let entry = |at: usize| {
        (0..k)
            .map(|p| left[at / n * k + p] * right[(at / (m * n) * k + p) * n + at % n])
            .sum::<Complex<f64>>()
    };
    let exact: Array<Complex<f64>> = (0..c.len()).map(entry).collect();
    let expected = if T::DTYPE.is_integer() { exact.cast::<i64>().cast::<T>() } else { exact.cast() };
    assert!(elements(&c) == expected.to_vec(), "{} times {}", describe(&a), describe(&b));
}

#[test]
fn every_type_batch_and_layout() {
    let mut rng = Rng::with_seed(1);
    for_types!([integer, half, real, complex], T => {
        for _ in 0..40 {
            let batch = support::shape(&mut rng, 12);
            let sizes = [(); 3].map(|()| [0, 1, 1, 2, 3, 4, 8, 17, 33][rng.usize(..9)]);
            check::<T>(&mut rng, &batch, sizes);
        }
        with_threads(3, || check::<T>(&mut rng, &[], [130, 150, 70]));
    });
}

#[test]
fn vectors_lose_their_added_axis() {
    let (v, stack) = (array![1, 2], array![[[1, 0], [0, 1]], [[0, 1], [1, 1]], [[2, 0], [0, 2]]]);
    assert_eq!(v.matmul(&v), Array::full([], 5));
    assert_eq!(v.matmul(&stack), array![[1, 2], [2, 3], [2, 4]]);
    assert_eq!(stack.matmul(&array![1, -1]), array![[1, -1], [-1, 0], [2, -2]]);
    assert!(
        v.try_matmul(&Array::full([], 1)).is_err() && stack.try_matmul(&Array::zeros([2, 2, 2])).is_err()
    );
}

#[test]
fn a_product_of_bools_tells_which_paths_exist() {
    let edges = array![[false, true, true], [false, false, true], [false, false, false]];
    assert_eq!(
        edges.matmul(&edges),
        array![[false, false, true], [false, false, false], [false, false, false]]
    );
    // 256 paths would be none in a count of one byte.
    assert!(Array::full(256, true).matmul(&Array::full(256, true)).item());
    assert!(edges.try_matmul(&array![true]).is_err());
}
