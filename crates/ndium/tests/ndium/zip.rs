//! Lock-step loops.

use std::ops::ControlFlow;

use fastrand::Rng;
use ndium::{Array, Zip, array};

use crate::mistakes::refused;
use crate::support::{self, Sample, assert_same, describe, elements, for_each_index, spread, with_threads};

#[test]
fn six_operands_in_any_layouts_with_two_outputs() {
    with_threads(3, || {
        let mut rng = Rng::with_seed(1);
        for round in 0..400 {
            let shape = support::shape(&mut rng, 2000);
            let (a, b) =
                (support::array(&mut rng, &shape, u8::any), support::array(&mut rng, &shape, u16::any));
            let narrower = support::narrower(&mut rng, &shape);
            let (c, d) =
                (support::array(&mut rng, &narrower, u32::any), support::array(&mut rng, &shape, bool::any));
            let (mut x, mut y) =
                (support::array(&mut rng, &shape, u64::any), support::array(&mut rng, &shape, u8::any));
            let context = [describe(&a), describe(&b), describe(&c), describe(&x), describe(&y)].join(", ");
            let step = |x: &mut u64, y: &mut u8, &a: &u8, &b: &u16, &c: &u32, &d: &bool| {
                *x ^= u64::from(b) << 32 | u64::from(c);
                *y = y.wrapping_add(a | 1);
                if d { *x as i64 } else { i64::from(*y) }
            };

            let (mut new_x, mut new_y) = (elements(&x), elements(&y));
            let (all_a, all_b, all_c, all_d) = (elements(&a), elements(&b), spread(&c, &shape), elements(&d));
            let results: Vec<_> = (0..a.len())
                .map(|i| step(&mut new_x[i], &mut new_y[i], &all_a[i], &all_b[i], &all_c[i], &all_d[i]))
                .collect();

            let zip = Zip::from(&mut x).and(y.view_mut()).and(&a).and(b.view()).and_broadcast(&c).and(&*d);
            match round % 4 {
                0 => zip.for_each(|x, y, a, b, c, d| _ = step(x, y, a, b, c, d)),
                1 => zip.par_for_each(|x, y, a, b, c, d| _ = step(x, y, a, b, c, d)),
                2 => assert_same(&zip.map_collect(step), &shape, &results, &|| context.clone()),
                _ => assert_same(&zip.par_map_collect(step), &shape, &results, &|| context.clone()),
            }
            assert_eq!((elements(&x), elements(&y)), (new_x, new_y), "{context}");
        }
    });
}

#[test]
fn folds_go_in_logical_order_and_indices_come_with_their_elements() {
    with_threads(3, || {
        let mut rng = Rng::with_seed(2);
        for _ in 0..300 {
            let shape = support::shape(&mut rng, 1500);
            let (a, mut b) =
                (support::array(&mut rng, &shape, u32::any), support::array(&mut rng, &shape, u32::any));
            let pairs: Vec<_> = elements(&a).into_iter().zip(elements(&b)).collect();
            let push = |mut all: Vec<_>, &a: &u32, &b: &u32| {
                all.push((a, b));
                all
            };
            assert_eq!(Zip::from(&a).and(&b).fold(Vec::new(), push), pairs);
            assert_eq!(Zip::from(&a).and(&b).par_fold(Vec::new, push, |a, b| [a, b].concat()), pairs);
            let stop = rng.usize(..=pairs.len());
            let found = Zip::from(&a).try_fold(0, |seen, &x| {
                if seen == stop { ControlFlow::Break(x) } else { ControlFlow::Continue(seen + 1) }
            });
            assert_eq!(found.break_value(), pairs.get(stop).map(|pair| pair.0));
            assert_eq!(Zip::from(&a).and(&b).any(|a, b| a == b), pairs.iter().any(|(a, b)| a == b));
            assert_eq!(Zip::from(&a).all(|a| a % 64 != 0), pairs.iter().all(|(a, _)| a % 64 != 0));

            Zip::indexed(&mut b).par_for_each(|index: Vec<usize>, b| *b = a[index]);
            assert_eq!(a, b);
            assert_eq!(Zip::indexed(&b).map_collect(|index: Vec<usize>, _| a[index]), a);
        }
    });
}

#[test]
fn lanes_beside_elements() {
    with_threads(2, || {
        let mut rng = Rng::with_seed(3);
        for _ in 0..300 {
            let shape = support::shape(&mut rng, 600);
            let Some(axis) = (!shape.is_empty()).then(|| rng.usize(..shape.len())) else { continue };
            let mut a = support::array(&mut rng, &shape, |rng| rng.u64(..100));
            let (mut others, mut expected) = (shape.clone(), Vec::new());
            others.remove(axis);
            let digits = |digits: u64, x: u64| digits.wrapping_mul(101).wrapping_add(x);
            for_each_index(&others, &mut |index| {
                let at = |i: usize| a[[&index[..axis], &[i], &index[axis..]].concat()];
                expected.push((0..shape[axis]).map(at).fold(1, digits));
            });
            let context = || describe(&a);
            assert_same(&a.fold_axis(axis, 1, digits), &others, &expected, &context);
            assert_same(&a.map_axis(axis, |lane| lane.fold(1, digits)), &others, &expected, &context);

            let (sums, before) = (a.sum_axis(axis), a.clone());
            Zip::from(a.lanes_mut(axis)).and(&sums).par_for_each(|mut lane, &sum| lane += sum);
            assert_eq!(a, before + sums.expand_dims(axis));
            assert_eq!(
                a.map_axis_mut(axis, |mut lane| {
                    lane.fill(0);
                    true
                }),
                Array::full(&others, true)
            );
            assert!(!a.any());
        }
    });
}

#[test]
fn rows_that_have_been_started_go_on_from_there() {
    let a = array![[1, 2], [3, 4], [5, 6], [7, 8i32]];
    let mut rows = a.rows();
    assert_eq!((rows.next().unwrap()[0], rows.next_back().unwrap()[0]), (1, 7));
    assert_eq!(Zip::from(rows).and(&array![10, 100]).map_collect(|row, k| k * row[1]), array![40, 600]);
}

#[test]
fn constructors_give_each_index_in_order() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let (shape, mut seen, mut expected) = (support::shape(&mut rng, 500), Vec::new(), Vec::new());
        let numbers = Array::from_fn(&shape, |index| {
            seen.push(index.to_vec());
            seen.len()
        });
        for_each_index(&shape, &mut |index| expected.push(index.to_vec()));
        assert_eq!((numbers.to_vec(), seen), ((1..=expected.len()).collect(), expected));
    }
    assert_eq!(Array::from_shape_fn((2, 1, 2), |(i, j, k)| 4 * i + 2 * j + k), array![[[0, 1]], [[4, 5]]]);
}

#[test]
#[rustfmt::skip]
fn mistakes() {
    let (mut a, v, cube) = (Array::<f64>::zeros((2, 3)), Array::<f64>::zeros(3), Array::<f64>::zeros((2, 2, 2)));
    refused!(Zip::from(&mut a).and(&v) => "Zip: operands 0 and 1 differ in shape, for shapes [2, 3] and [3]");
    refused!(Zip::from(&v).and(&v).and(a.rows()) => "Zip: operands 0 and 2 differ in shape, for shapes [3] and [2]");
    refused!(Zip::from(&v).and_broadcast(&a) => "Zip: the second operand does not broadcast to the shape of the first, for shapes [3] and [2, 3]");
    let mut started = cube.rows();
    started.next();
    refused!(Zip::from(started) => "Zip: parts on a grid of several axes have no shape once some have been taken");
}

#[test]
fn chunks_are_operands_from_wherever_they_have_got_to() {
    let (table, mut scaled) = (Array::from_shape_fn((7, 2), |(i, j)| 2 * i + j), Array::zeros((2, 7)));
    Zip::indexed(scaled.chunks_mut(1, 3))
        .and(table.chunks(0, 3))
        .par_for_each(|number: usize, mut to, from| to.assign(from.t() * number));
    assert_eq!(scaled, array![[0, 0, 0, 6, 8, 10, 24], [0, 0, 0, 7, 9, 11, 26]]);
    let mut later = table.chunks(0, 3);
    later.next();
    assert_eq!(Zip::from(later).map_collect(|batch| batch.sum()), array![51, 25]);
    assert_eq!(
        rayon::iter::ParallelIterator::collect::<Array<usize>>(
            rayon::iter::IntoParallelIterator::into_par_iter(table.rows())
        ),
        table
    );
}
