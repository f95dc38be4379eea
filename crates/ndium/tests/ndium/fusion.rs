//! Random formulas, fused and eager.

use fastrand::Rng;
use ndium::{Array, Expr, Float, array, f16};

use crate::small::observed;
use crate::support::{self, Sample, assert_same, elements, with_threads};

/// Grows a pool of formulas from `inputs`, each with its eager value, and compares the last.
fn check<T: Float + Sample>(rng: &mut Rng, inputs: &[Array<T>], steps: usize) {
    let mut pool: Vec<(Expr<'_, T>, Array<T>)> = inputs.iter().map(|x| (x.lazy(), x.clone())).collect();
    for _ in 0..steps {
        let (a, x) = pool[if rng.u8(..4) > 0 { pool.len() - 1 } else { rng.usize(..pool.len()) }].clone();
        let (b, y) = pool[rng.usize(..pool.len())].clone();
        let k = T::small(rng);
        pool.push(match rng.u8(..14) {
            0 | 1 => (a + b, x + y),
            2 => (a - b, x - y),
            3 => (b - a, y - x),
            4 | 5 => (a * b, x * y),
            6 => (a / b, x / y),
            7 => (k * a, k * x),
            8 => (k - a, k - x),
            9 => (a.tanh(), x.tanh()),
            10 => (a.sin() + k, x.sin() + k),
            11 => (a.clone().lt(b.clone()).select(b, a), x.lt(&y).select(&y, &x)),
            12 => (a.gt(k).cast::<u8>().cast::<T>() + b, x.gt(k).cast::<u8>().cast::<T>() + y),
            _ => (a.clone() * a, &x * &x),
        });
    }
    let (fused, eager) = pool.pop().unwrap();
    assert_same(&fused.eval(), eager.shape(), &elements(&eager), &|| {
        format!("{steps} steps of {}", T::DTYPE)
    });
}

fn inputs<T: Float + Sample>(rng: &mut Rng, shape: &[usize], count: usize) -> Vec<Array<T>> {
    let input = |_| {
        let shape = support::narrower(rng, shape);
        support::array(rng, &shape, |rng| <T as ndium::Number>::from_f64(rng.f64() * 3.0 - 1.5))
    };
    (0..count).map(input).collect()
}

#[test]
fn fused_formulas_give_the_bits_of_eager_ones() {
    let mut rng = Rng::with_seed(1);
    for round in 0..300 {
        // The long ones pass the limits of one program.
        let (count, steps) = if round % 10 == 0 { (40, 250) } else { (rng.usize(1..5), rng.usize(1..12)) };
        let shape = support::shape(&mut rng, if count > 5 { 200 } else { 5000 });
        let (single, double) =
            (inputs::<f32>(&mut rng, &shape, count), inputs::<f64>(&mut rng, &shape, count));
        check(&mut rng, &single, steps);
        check(&mut rng, &double, steps);
        // Small operands are planned only when they are observed.
        observed(|| check(&mut rng, &double, steps));
    }
}

#[test]
fn large_formulas_at_any_thread_count() {
    for (seed, threads) in (0..12).zip([1, 2, 5].into_iter().cycle()) {
        with_threads(threads, || {
            let mut rng = Rng::with_seed(seed);
            let shape = support::large_shape(&mut rng, 150_000);
            let inputs = inputs::<f64>(&mut rng, &shape, 3);
            check(&mut rng, &inputs, 7);
        });
    }
}

#[test]
fn formulas_of_any_length() {
    observed(long_formulas);
    long_formulas();
}

fn long_formulas() {
    let terms: Vec<_> = (0..500).map(|i| array![i, 2 * i]).collect();
    assert_eq!(
        terms[1..].iter().fold(terms[0].lazy(), |sum, term| sum + term).eval(),
        array![124_750, 249_500]
    );
    // As a tree this would have 2^62 leaves.
    let one = array![1u64];
    assert_eq!((0..62).fold(one.lazy(), |x, _| x.clone() + x).eval(), array![1 << 62]);
}

#[test]
fn half_precision_stays_wide_between_steps() {
    let x = array![f16::from_f32(300.0)];
    assert_eq!((x.lazy() * &x / &x).eval(), x);
    assert_eq!(&x * &x / &x, array![f16::INFINITY]);
    assert_eq!(((x.lazy() * &x).cast::<f16>() / &x).eval(), array![f16::INFINITY]);
}
