//! Time stamps, half precision, and the ends of each type's range.

use ndium::{Array, Complex, array, f16};

const STAMP: i64 = 1_700_000_000_123_456_789;

#[test]
fn a_product_is_that_of_its_significands_and_exponents() {
    let mut rng = fastrand::Rng::with_seed(15);
    for _ in 0..300 {
        // Each factor has its inverse somewhere, so the product is the one that is left over.
        let mut factors: Vec<f64> = (0..rng.usize(..600)).map(|_| 2f64.powi(rng.i32(-1000..1000))).collect();
        factors.extend(factors.clone().iter().map(|factor| factor.recip()).chain([-3.0]));
        rng.shuffle(&mut factors);
        let x = Array::from(factors);
        assert_eq!(x.product(), -3.0);
        assert_eq!(x.cast::<Complex<f64>>().product(), Complex::new(-3.0, 0.0));
        let columns = x.expand_dims(1).broadcast_to([x.len(), 9]).to_owned();
        assert_eq!(columns.product_axis(0), Array::full(9, -3.0));
    }
    assert_eq!(Array::arange(0.0, 304.0, 1.0).product(), 0.0);
}

#[test]
fn sums_are_finite_where_the_plain_loop_s_are() {
    let mut rng = fastrand::Rng::with_seed(15);
    for _ in 0..100 {
        // A walk among -top, 0 and top.
        let top = 2f32.powi(127);
        let mut walk = vec![0.0];
        for i in 0..rng.usize(1..20_000) {
            walk.push(if walk[i] == 0.0 { [-top, top][rng.usize(..2)] } else { 0.0 });
        }
        let steps: Array<f32> = walk.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert_eq!(steps.sum(), walk[walk.len() - 1]);
        assert_eq!(steps.cumulative_sum(0).to_vec(), walk[1..]);
    }
}

#[test]
fn time_stamps_keep_their_last_digits() {
    let stamps = Array::arange(STAMP, STAMP + 5, 2);
    assert_eq!(stamps.var(1), 4.0);
    assert_eq!(stamps.histogram(3, None).counts.sum(), 3);
    assert_eq!(stamps.round_to(-1), Array::full(3, STAMP + 1));
}

#[test]
fn ranges_reach_the_ends_of_their_type() {
    let top = 2f64.powi(1023);
    assert_eq!(Array::arange(-top, top, top / 2.0), array![-top, -top / 2.0, 0.0, top / 2.0]);
    let [zero, one, step] = [0.0, 1.0, 2f32.powi(-14)].map(f16::from_f32);
    assert!(Array::arange(zero, one, step).max() < one);
    assert_eq!(array![f16::from_f32(100.5)].round_to(3), array![f16::from_f32(100.5)]);
}

#[test]
#[should_panic = "round: 130 is out of range for i8"]
fn an_integer_is_not_rounded_out_of_its_type() {
    array![126i8].round_to(-1);
}
