//! Element-wise work, reductions and `matmul`, beside ndarray, faer and hand-written loops.

use std::hint::black_box as hide;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use ndarray::{Array1, Array2, Axis, Zip};
use ndium::random::Generator;
use ndium::{Array, Float, Order, s};
use ndium_bench::{Race, entrant};

fn main() {
    let mut race = Race::from_arguments();
    arithmetic(&mut race);
    fusion(&mut race);
    layouts(&mut race);
    functions(&mut race);
    reductions(&mut race);
    closures(&mut race);
    products::<f32>(&mut race);
    products::<f64>(&mut race);
    race.finish();
}

/// The same values in `[-1, 1)`, for ndium and for ndarray.
fn vector<T: Float>(seed: u64, len: usize) -> (Array<T>, Array1<T>) {
    let ours = Generator::new(seed).uniform(len, -T::one(), T::one());
    let theirs = Array1::from(ours.to_vec());
    (ours, theirs)
}

fn matrix<T: Float>(seed: u64, rows: usize, columns: usize) -> (Array<T>, Array2<T>) {
    let (ours, theirs) = vector(seed, rows * columns);
    (
        ours.into_shape([rows, columns]),
        theirs.into_shape_with_order((rows, columns)).expect("the length fits"),
    )
}

/// A case against ndarray alone.
macro_rules! versus {
    ($race:ident, $name:expr, $target:expr, $ours:expr, $theirs:expr) => {
        $race.case(&$name, $target, [entrant("ndium", || $ours), entrant("ndarray", || $theirs)])
    };
}

fn arithmetic(race: &mut Race) {
    for (len, target) in
        [(16, Some(1.0 / 1.3)), (1_000, None), (10_000, None), (100_000, None), (10_000_000, None)]
    {
        let ((mut a, mut x), (b, y)) = (vector::<f64>(1, len), vector(2, len));
        versus!(race, format!("a + b, {len}"), target, hide(&a) + hide(&b), hide(&x) + hide(&y));
        versus!(race, format!("a += b, {len}"), None, *hide(&mut a) += hide(&b), *hide(&mut x) += hide(&y));
    }
}

fn fusion(race: &mut Race) {
    for len in [1_000, 100_000, 1_000_000, 16_000_000] {
        let name = format!("fused 2a + 3bc - d, {len}");
        if !race.wants(&name) {
            continue;
        }
        let [(a, w), (b, x), (c, y), (d, z)] = [1, 2, 3, 4].map(|seed| vector::<f64>(seed, len));
        // The loop writes to memory that it already has, which spares it the cost of fresh pages.
        let mut out = Array1::zeros(len);
        let by_hand = || {
            let inputs = Zip::from(hide(&mut out)).and(&w).and(&x).and(&y).and(&z);
            inputs.for_each(|out, a, b, c, d| *out = 2.0 * a + 3.0 * b * c - d);
        };
        let fused = || (2.0 * a.lazy() + 3.0 * b.lazy() * &c - &d).eval();
        let target = (len >= 100_000).then_some(1.0 / 1.2);
        race.case(&name, target, [entrant("ndium", fused), entrant("hand-fused loop", by_hand)]);
    }
}

fn layouts(race: &mut Race) {
    for n in [100, 1000, 4096] {
        let ((a, x), (b, y)) = (matrix::<f64>(1, n, n), matrix(2, n, n));
        versus!(race, format!("a + b.t(), {n}^2"), (n == 4096).then_some(4.0), &a + b.t(), &x + &y.t());
        versus!(
            race,
            format!("transposed copy, {n}^2"),
            None,
            a.t().to_order(Order::C),
            x.t().as_standard_layout().into_owned()
        );
        let (ours, theirs) = (a.slice(s![.., ..;2]), x.slice(ndarray::s![.., ..;2]));
        versus!(race, format!("stepped * 2, {n}^2"), None, &ours * 2.0, &theirs * 2.0);
    }
    for (rows, columns) in [(32, 10), (1_000_000, 3), (10_000, 100)] {
        let ((a, x), (row, y), (column, z)) =
            (matrix::<f64>(1, rows, columns), vector(2, columns), matrix(3, rows, 1));
        versus!(race, format!("a + row, {rows}x{columns}"), None, &a + &row, &x + &y);
        versus!(race, format!("a + column, {rows}x{columns}"), None, &a + &column, &x + &z);
    }
}

fn functions(race: &mut Race) {
    fn of_type<T: Float>(race: &mut Race, exp_target: Option<f64>) {
        let (a, x) = vector::<T>(1, 1_000_000);
        let (positive, y) = (a.abs(), x.mapv(T::abs));
        let name = |function: &str| format!("{function} {}, 1000000", T::DTYPE);
        versus!(race, name("exp"), exp_target, a.exp(), x.mapv(T::exp));
        versus!(race, name("log"), None, positive.log(), y.mapv(T::ln));
        versus!(race, name("tanh"), None, a.tanh(), x.mapv(T::tanh));
        versus!(race, name("sin"), None, a.sin(), x.mapv(T::sin));
        versus!(race, name("cast to u8"), None, a.cast::<u8>(), x.mapv(|x| x.to_f64().unwrap_or(0.0) as u8));
        versus!(
            race,
            name("relu"),
            None,
            a.lazy().gt(T::zero()).select(&a, T::zero()).eval(),
            x.mapv(|x| x.max(T::zero()))
        );
    }
    of_type::<f32>(race, Some(4.0));
    of_type::<f64>(race, None);
}

fn reductions(race: &mut Race) {
    let greatest = |a: &f64, b: &f64| a.max(*b);
    for (rows, columns) in [(32, 10), (1_000_000, 3), (100_000, 10), (300, 300), (4096, 4096)] {
        let (a, x) = matrix::<f64>(1, rows, columns);
        let name = |what: &str| format!("{what}, {rows}x{columns}");
        let target = (columns == 3).then_some(4.0);
        versus!(race, name("sum"), None, hide(&a).sum(), hide(&x).sum());
        versus!(race, name("sum axis 0"), target, a.sum_axis(0), x.sum_axis(Axis(0)));
        versus!(race, name("sum axis 1"), target, a.sum_axis(1), x.sum_axis(Axis(1)));
        versus!(race, name("max axis 1"), None, a.max_axis(1), x.fold_axis(Axis(1), f64::MIN, greatest));
        versus!(race, name("var"), None, a.var(0), x.var(0.0));
        let argmax =
            |row: ndarray::ArrayView1<'_, f64>| (0..row.len()).max_by(|&i, &j| row[i].total_cmp(&row[j]));
        versus!(race, name("argmax axis 1"), None, a.argmax_axis(1), x.map_axis(Axis(1), argmax));
    }
}

fn closures(race: &mut Race) {
    let (a, x) = matrix::<f64>(1, 300, 300);
    versus!(race, "map, 300^2", None, a.map(|x| x * x + 1.0), x.mapv(|x| x * x + 1.0));
    versus!(
        race,
        "iter, 300^2",
        None,
        a.iter().filter(|x| **x > 0.0).count(),
        x.iter().filter(|x| **x > 0.0).count()
    );
    // A function of two arrays, as a user would write it.
    macro_rules! by_index {
        ($type:ty, $from:ident) => {{
            #[inline(never)]
            fn double(to: &mut $type, from: &$type, n: usize) {
                for i in 0..n {
                    for j in 0..n {
                        to[[i, j]] = 2.0 * from[[i, j]];
                    }
                }
            }
            let (mut to, from) = ($from.clone(), &$from);
            move || double(hide(&mut to), hide(from), hide(300))
        }};
    }
    let entrants =
        [entrant("ndium", by_index!(Array<f64>, a)), entrant("ndarray", by_index!(Array2<f64>, x))];
    race.case("b[[i, j]] = 2 a[[i, j]], 300^2", None, entrants);
    versus!(race, "slice", None, hide(&a).slice(s![1..-1, ..;2]), hide(&x).slice(ndarray::s![1.., ..;2]));
}

fn products<T: Float + faer::traits::ComplexField>(race: &mut Race) {
    for n in [32, 48, 64, 100, 128, 256, 512, 1024, 2048] {
        let name = format!("matmul {}, {n}", T::DTYPE);
        if !race.wants(&name) {
            continue;
        }
        let ((a, _), (b, _)) = (matrix::<T>(1, n, n), matrix::<T>(2, n, n));
        // faer gets its own aligned, column-major matrices, and an output that it need not allocate.
        let (x, y) = (Mat::from_fn(n, n, |i, j| a[[i, j]]), Mat::from_fn(n, n, |i, j| b[[i, j]]));
        let faer = |name, par| {
            let (x, y, mut z) = (&x, &y, Mat::<T>::zeros(n, n));
            entrant(name, move || matmul(&mut z, Accum::Replace, x, y, T::from_f64(1.0), par))
        };
        let ours = entrant("ndium", || a.matmul(&b));
        race.case(&name, Some(0.95), [ours, faer("faer", Par::Seq), faer("threaded", Par::rayon(0))]);
    }
}
