//! Reductions over random axes of random layouts, against plain loops.

use fastrand::Rng;
use ndium::{Array, ArrayRef, Complex, Element, Keep, Ordered, array, f16, random::Generator, s};

use crate::support::{self, Sample, assert_same, describe, elements, for_types, with_threads};

/// An array, some of its axes, and for each result the elements that go into it in C order.
struct Case<T> {
    x: Array<T>,
    axes: Vec<usize>,
    shape: Vec<usize>,
    groups: Vec<Vec<T>>,
}

impl<T: Sample> Case<T> {
    fn new(rng: &mut Rng, shape: &[usize], draw: fn(&mut Rng) -> T) -> Case<T> {
        let x = support::array(rng, shape, draw);
        let (axes, kept): (Vec<_>, Vec<_>) = (0..shape.len()).partition(|_| rng.bool());
        let mut groups = vec![Vec::new(); kept.iter().map(|&axis| shape[axis]).product()];
        support::for_each_index(shape, &mut |index| {
            groups[kept.iter().fold(0, |place, &axis| place * shape[axis] + index[axis])].push(x[index]);
        });
        Case { x, axes, shape: kept.iter().map(|&axis| shape[axis]).collect(), groups }
    }

    #[track_caller]
    fn check<U: Sample>(&self, got: Array<U>, reference: impl Fn(&[T]) -> U) {
        let expected: Vec<_> = self.groups.iter().map(|group| reference(group)).collect();
        assert_same(&got, &self.shape, &expected, &|| {
            format!("axes {:?} of {}", self.axes, describe(&self.x))
        });
    }

    #[track_caller]
    fn check_near<U: Sample>(
        &self,
        got: Array<U>,
        tolerance: f64,
        reference: impl Fn(&[Complex<f64>]) -> Complex<f64>,
    ) {
        assert_eq!(got.shape(), self.shape);
        for (got, group) in elements(&got).into_iter().zip(&self.groups) {
            let expected = reference(&group.iter().map(|x| x.complex()).collect::<Vec<_>>());
            let near = (got.complex() - expected).norm() <= tolerance * expected.norm().max(1.0);
            let both_nan = got.complex().is_nan() && expected.is_nan();
            assert!(
                near || both_nan,
                "{got:?}, not {expected}: axes {:?} of {}",
                self.axes,
                describe(&self.x)
            );
        }
    }
}

fn cases<T: Sample>(draw: fn(&mut Rng) -> T, check: fn(&Case<T>)) {
    let mut rng = Rng::with_seed(T::DTYPE as u64);
    for _ in 0..60 {
        let shape = support::shape(&mut rng, 6000);
        check(&Case::new(&mut rng, &shape, draw));
    }
    let shape = support::large_shape(&mut rng, 200_000);
    with_threads(3, || check(&Case::new(&mut rng, &shape, draw)));
}

#[test]
fn integer_sums_and_products_widen_and_wrap() {
    for_types!([boolean, integer], T => {
        type Wide = <T as Element>::Sum;
        cases(T::any, |case| {
            let Case { x, axes, .. } = case;
            case.check(x.sum_axis(axes), |group| group.iter().fold(0, |sum: Wide, &x| sum.wrapping_add(x.into())));
            case.check(x.product_axis(axes), |group| group.iter().fold(1, |all: Wide, &x| all.wrapping_mul(x.into())));
            assert_eq!(x.sum(), x.sum_axis(axes).sum());
        });
    });
}

/// Small whole numbers add exactly in any order, and units multiply so.
#[test]
fn float_sums_and_products() {
    for_types!([real, complex], T => {
        cases(T::small, |case| {
            case.check_near(case.x.sum_axis(&case.axes), 0.0, |group| group.iter().sum());
            case.check_near((case.x.lazy() + &case.x).sum_axis(&case.axes), 0.0, |group| 2.0 * group.iter().sum::<Complex<f64>>());
            assert_eq!(case.x.sum().complex(), case.groups.iter().flatten().map(|x| x.complex()).sum());
        });
    });
    for_types!([half, real, complex], T => {
        cases(|rng| <T as ndium::Number>::from_f64(if rng.bool() { 1.0 } else { -1.0 }), |case| {
            case.check_near(case.x.product_axis(&case.axes), 0.0, |group| group.iter().product());
        });
    });
    assert_eq!(array![Complex::new(0.0, 2.0), Complex::new(1.0, 1f32)].product(), Complex::new(-2.0, 2.0));
}

#[test]
fn moments() {
    fn mean(group: &[Complex<f64>]) -> Complex<f64> {
        group.iter().sum::<Complex<f64>>() / group.len() as f64
    }
    fn variance(group: &[Complex<f64>], correction: usize) -> f64 {
        let centre = mean(group);
        group.iter().map(|x| (x - centre).norm_sqr()).sum::<f64>()
            / group.len().saturating_sub(correction) as f64
    }
    for_types!([all], T => {
        cases(T::small, |case| {
            let tolerance = match T::DTYPE.mean().real().size() { 2 => 5e-3, 4 => 2e-6, _ => 1e-11 };
            case.check_near(case.x.mean_axis(&case.axes), tolerance, mean);
            case.check_near(case.x.var_axis(&case.axes, 1), tolerance, |group| variance(group, 1).into());
            case.check_near(case.x.std_axis(&case.axes, 0), tolerance, |group| variance(group, 0).sqrt().into());
        });
    });
}

/// On the host, a long row is converted a block at a time, and a very long one is shared among threads.
#[test]
fn variances_of_converted_rows_are_those_of_converted_copies() {
    let mut rng = Rng::with_seed(2);
    for shape in [[5, 32], [3, 1024], [3, 1025], [2, 5000], [1, 300_001]] {
        for_types!([boolean, integer], T => {
            let x = Array::from_fn(shape, |_| T::any(&mut rng));
            assert_eq!(x.var_axis(1, 1), x.cast::<f64>().var_axis(1, 1));
            assert_eq!(x.t().var(0), x.cast::<f64>().t().var(0));
        });
        let x = Generator::new(3).normal(shape, 40.0, 3f32).cast::<f16>();
        assert_eq!(x.var_axis(1, 0), x.cast::<f32>().var_axis(1, 0).cast::<f16>());
        let z = Array::from_fn(shape, |_| Complex::new(rng.f64() + 1e6, rng.f64() * 3.0));
        let (re, im) = (z.map(|z| z.re), z.map(|z| z.im));
        assert!(z.var_axis(1, 0).all_close(&(re.var_axis(1, 0) + im.var_axis(1, 0)), 1e-15, 0.0));
        assert_eq!(im.lazy().exp().var_axis(1, 0), im.exp().var_axis(1, 0));
    }
}

#[test]
fn complex_sums_keep_their_parts_apart_at_every_length() {
    for len in (0..=70).chain([1023, 1024, 4099]) {
        let z = Array::from_fn([3, len], |at| Complex::new(at[1] as f32, -(at[0] as f32)));
        let expected = |row: usize| Complex::new((0..len).sum::<usize>() as f32, -((row * len) as f32));
        assert_eq!(elements(&z.sum_axis(1)), [0, 1, 2].map(expected), "rows of {len}");
    }
}

/// The first NaN, or else the first element that none is beyond.
fn first_extreme<T: Ordered>(group: &[T], beyond: fn(&T, &T) -> bool) -> usize {
    let nan = group.iter().position(|x| x.partial_cmp(x).is_none());
    nan.unwrap_or_else(|| {
        (0..group.len()).fold(0, |best, i| if beyond(&group[i], &group[best]) { i } else { best })
    })
}

#[test]
fn extremes_and_their_places() {
    fn check<T: Sample + Ordered>(case: &Case<T>) {
        let Case { x, axes, .. } = case;
        if x.is_empty() {
            return;
        }
        case.check(x.argmin_axis(axes), |group| first_extreme(group, T::lt) as i64);
        case.check(x.argmax_axis(axes), |group| first_extreme(group, T::gt) as i64);
        for (got, beyond) in [(x.min_axis(axes), T::lt as fn(&T, &T) -> bool), (x.max_axis(axes), T::gt)] {
            for (got, group) in elements(&got).into_iter().zip(&case.groups) {
                // Which of two zeros comes out is not specified.
                let expected = group[first_extreme(group, beyond)];
                assert!(got == expected || got.same(expected), "{got:?}, not {expected:?}: {}", describe(x));
            }
        }
        assert_eq!(
            (x.argmin(), x.argmax()),
            (first_extreme(&elements(x), T::lt), first_extreme(&elements(x), T::gt))
        );
    }
    for_types!([boolean, integer, half, real], T => {
        cases(T::any, check);
        // With edges this rare, the extreme is seldom near the start.
        cases(|rng| if rng.u16(..3000) == 0 { T::any(rng) } else { T::small(rng) }, check);
    });
    let lowest = Array::full([3, 5000], f64::NEG_INFINITY);
    assert_eq!((lowest.argmax(), lowest.argmax_axis(0).max()), (0, 0));
}

/// Short rows are turned a whole tile at a time, which takes the most working memory.
#[test]
fn places_of_extremes_in_whole_tiles_of_short_rows() {
    for len in 1..=70 {
        let x = Generator::new(len as u64).normal([9000 / len, len], 0.0, 1f64);
        let expected: Vec<_> =
            elements(&x).chunks(len).map(|row| first_extreme(row, f64::lt) as i64).collect();
        assert_eq!(elements(&x.argmin_axis(1)), expected, "rows of {len}");
    }
}

/// Short rows are taken several at a time, by rules that depend on their length. Bytes have many ties.
#[test]
fn extremes_of_many_short_rows_of_bytes() {
    let mut rng = Rng::with_seed(3);
    for len in 1..=70 {
        let x = Array::from_fn([80_000 / len, len], |_| rng.u8(..));
        let rows: Vec<_> = elements(&x).chunks(len).map(|row| *row.iter().max().unwrap()).collect();
        assert_eq!(elements(&x.max_axis(1)), rows, "rows of {len}");
        let columns: Vec<_> = elements(&x.t())
            .chunks(x.shape()[0])
            .map(|column| first_extreme(column, u8::gt) as i64)
            .collect();
        assert_eq!(elements(&x.argmax_axis(0)), columns, "rows of {len}");
    }
}

/// Short rows are grouped, and the last ones may be left over.
#[test]
fn places_of_extremes_in_the_last_of_many_short_rows() {
    for len in 1..=70 {
        let rows = 700 + len;
        let winner = |column: usize| rows - 1 - column % 11;
        let x = Array::from_fn([rows, len], |at| f64::from(at[0] >= winner(at[1])));
        let expected: Vec<_> = (0..len).map(|column| winner(column) as i64).collect();
        assert_eq!(elements(&x.argmax_axis(0)), expected, "rows of {len}");
    }
}

#[test]
fn any_and_all() {
    for_types!([all], T => {
        for draw in [|rng: &mut Rng| if rng.u8(..40) == 0 { T::any(rng) } else { T::default() }, T::any] {
            cases(draw, |case| {
                case.check(case.x.any_axis(&case.axes), |group| group.iter().any(|&x| x != T::default()));
                case.check(case.x.all_axis(&case.axes), |group| group.iter().all(|&x| x != T::default()));
            });
        }
    });
}

#[test]
fn results_are_the_same_bits_at_any_thread_count() {
    let mut rng = Rng::with_seed(1);
    let fixed = [vec![3_000_001], vec![700_001, 3], vec![3, 700_001], vec![1500, 1100]];
    for shape in fixed.into_iter().chain((0..6).map(|_| support::large_shape(&mut rng, 900_000))) {
        let x = Generator::new(1).normal(&shape, 1.0, 100f32);
        let all = |x: &ArrayRef<f32>| {
            (x.sum(), x.sum_axis(0), x.sum_axis(-1), x.var_axis(0, 0), x.lazy().sin().sum(), x.argmax_axis(0))
        };
        let alone = with_threads(1, || all(&x));
        for threads in [2, 3, 7] {
            assert!(with_threads(threads, || all(&x)) == alone, "{threads} threads on {shape:?}");
        }
    }
}

#[test]
fn sums_stay_accurate_along_every_axis() {
    let (n, tenth) = (1 << 22, 0.1f32);
    let x = Array::full([n, 3], tenth);
    let wide = Array::full([n / 64, 100], tenth);
    let sums = [
        (x.sum(), 3 * n),
        (x.sum_axis(0)[1], n),
        (x.slice(s![.., 0]).sum(), n),
        (x.t().lazy().abs().sum_axis(1)[2], n),
        (wide.sum_axis(0)[99], n / 64),
        (wide.slice(s![.., ..60]).sum(), n / 64 * 60),
        (array![tenth].broadcast_to([n]).sum(), n),
    ];
    for (case, (sum, count)) in sums.into_iter().enumerate() {
        let error = (f64::from(sum) / (f64::from(tenth) * count as f64) - 1.0).abs();
        assert!(error < 2e-6, "case {case} is off by {error:e}");
    }
    assert_eq!(Array::full(60_000, f16::ONE).sum(), f16::from_f32(60_000.0));
    assert_eq!(Array::full(200_000, f16::from_f32(100.0)).mean(), f16::from_f32(100.0));
}

#[test]
fn variance_survives_a_mean_that_cannot_be_held() {
    let x = Array::from_fn([100_000, 2], |at| 1.6e7f32 + (at[0] % 2) as f32);
    assert!(x.var_axis(0, 0).all_close(&array![0.25, 0.25], 1e-4, 0.0), "{:?}", x.var_axis(0, 0));
    assert!((x.var(0) - 0.25).abs() < 1e-4);
    assert!(Array::full(1_000_003, 0.1f32).std(0) < 1e-10);
    assert!(!Array::full(7, 1e30f32).var(0).is_nan());
    assert_eq!(array![3e38f32, -3e38, 3e38].var(0), f32::INFINITY);
}

#[test]
fn empty_and_degenerate_reductions() {
    let empty = Array::<f64>::zeros([0, 2]);
    assert_eq!((empty.sum(), empty.product(), empty.any(), empty.all()), (0.0, 1.0, false, true));
    assert!(empty.mean().is_nan() && empty.var(0).is_nan() && array![1.0f64].var(1).is_nan());
    assert_eq!(empty.max_axis(Keep(1)).shape(), [0, 1]);
    let scalar = Array::full([], 3u8);
    assert_eq!((scalar.sum(), scalar.argmax(), scalar.sum_axis(..)), (3, 0, Array::full([], 3)));
    assert_eq!(array![1, 2].broadcast_to([1000, 2]).sum_axis(0), array![1000i64, 2000]);
}
