//! Rows, lanes, chunks and windows, and the iterators over them and over elements.

use std::fmt::Debug;

use fastrand::Rng;
use ndium::{Array, ArrayRef, Index, IntoIndex, View, array, s};
use rayon::prelude::*;

use crate::mistakes::refused;
use crate::support::{self, Sample, describe, elements, for_each_index, with_threads};

/// Takes random steps from both ends of `iter`, and then folds the rest, beside an iterator over `expected`.
fn follows<I, X>(rng: &mut Rng, mut iter: I, read: impl Fn(I::Item) -> X, expected: &[X], context: &str)
where
    I: DoubleEndedIterator + ExactSizeIterator,
    X: PartialEq + Debug + Clone,
{
    let mut model = expected.iter().cloned();
    for _ in 0..rng.usize(..12) {
        let far =
            [0, 1, rng.usize(..expected.len() / 3 + 2), rng.usize(..expected.len() / 8 + 2), usize::MAX];
        let choices = if rng.u8(..20) == 0 { 5 } else { 4 };
        let n = far[rng.usize(..choices)];
        let (got, wanted) = match rng.u8(..4) {
            0 => (iter.next(), model.next()),
            1 => (iter.next_back(), model.next_back()),
            2 => (iter.nth(n), model.nth(n)),
            _ => (iter.nth_back(n), model.nth_back(n)),
        };
        assert_eq!((got.map(&read), iter.len()), (wanted, model.len()), "{context}");
    }
    let mut rest = Vec::new();
    iter.for_each(|item| rest.push(read(item)));
    assert_eq!(rest, model.collect::<Vec<_>>(), "{context}");
}

fn contents(x: &ArrayRef<u32>) -> (Vec<usize>, Vec<u32>) {
    (x.shape().to_vec(), elements(x))
}

/// The slice of `a` for each index of `grid`, which `item` gives along each axis.
fn slices(
    a: &ArrayRef<u32>,
    grid: &[usize],
    item: impl Fn(usize, usize) -> Index,
) -> Vec<(Vec<usize>, Vec<u32>)> {
    let mut all = Vec::new();
    for_each_index(grid, &mut |index| {
        let items: Vec<_> = index.iter().enumerate().map(|(axis, &at)| item(axis, at)).collect();
        all.push(contents(&a.slice(&items)));
    });
    all
}

#[test]
fn elements_skip_and_reverse_in_any_layout() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let shape = support::shape(&mut rng, 400);
        let mut a = support::array(&mut rng, &shape, u32::any);
        let (expected, context) = (elements(&a), describe(&a));
        follows(&mut rng, a.iter(), |x| *x, &expected, &context);
        follows(&mut rng, a.view().into_iter(), |x| x, &expected, &context);
        follows(&mut rng, a.iter_mut(), |x| *x, &expected, &context);
        let other_shape = support::shape(&mut rng, 400);
        let other = support::array(&mut rng, &other_shape, u32::any);
        let (list, last) = (elements(&other), rng.usize(..500));
        let zipped: Vec<_> = expected.iter().zip(&list).zip(0..last).map(|((a, b), c)| (*a, *b, c)).collect();
        follows(&mut rng, a.iter().zip(&other).zip(0..last), |((a, b), c)| (*a, *b, c), &zipped, &context);
        follows(&mut rng, a.iter_mut().zip(&list).zip(0..last), |((a, b), c)| (*a, *b, c), &zipped, &context);
        let mut indexed = Vec::new();
        for_each_index(&shape, &mut |index| indexed.push((index.to_vec(), a[index])));
        follows(&mut rng, a.indexed_iter::<Vec<usize>>(), |(index, x)| (index, *x), &indexed, &context);
    }
}

#[test]
fn parts_are_the_slices_that_they_stand_for() {
    let (mut rng, all) = (Rng::with_seed(2), (..).into_index());
    for _ in 0..600 {
        let shape = support::shape(&mut rng, 300);
        let mut a = support::array(&mut rng, &shape, u32::any);
        let context = describe(&a);
        let sizes: Vec<_> = shape.iter().map(|&extent| rng.usize(1..extent / 2 + 3)).collect();
        let steps: Vec<_> = shape.iter().map(|_| rng.usize(1..4)).collect();
        let blocks = |steps: &[usize]| {
            let count =
                |axis: usize| shape[axis].checked_sub(sizes[axis]).map_or(0, |room| room / steps[axis] + 1);
            let grid: Vec<_> = (0..shape.len()).map(count).collect();
            slices(&a, &grid, |axis, at| (at * steps[axis]..at * steps[axis] + sizes[axis]).into_index())
        };
        let (windows, chunks) = (blocks(&steps), blocks(&sizes));
        follows(&mut rng, a.windows_with_stride(&sizes, &steps), |x| contents(&x), &windows, &context);
        follows(&mut rng, a.exact_chunks(&sizes), |x| contents(&x), &chunks, &context);
        follows(&mut rng, a.exact_chunks_mut(&sizes), |x| contents(&x), &chunks, &context);

        for axis in 0..shape.len() {
            let grid = |along: usize, across: bool| -> Vec<_> {
                (0..shape.len())
                    .map(|i| {
                        if i == axis {
                            along
                        } else if across {
                            shape[i]
                        } else {
                            1
                        }
                    })
                    .collect()
            };
            let lanes = slices(&a, &grid(1, true), |i, at| if i == axis { all } else { at.into_index() });
            follows(&mut rng, a.lanes(axis), |x| contents(&x), &lanes, &context);
            follows(&mut rng, a.sub_arrays([axis]), |x| contents(&x), &lanes, &context);
            follows(&mut rng, a.lanes_mut(axis), |x| contents(&x), &lanes, &context);

            let parts =
                slices(&a, &grid(shape[axis], false), |i, at| if i == axis { at.into_index() } else { all });
            follows(&mut rng, a.axis_iter(axis), |x| contents(&x), &parts, &context);
            follows(&mut rng, a.axis_iter_mut(axis), |x| contents(&x), &parts, &context);
            follows(
                &mut rng,
                (0..shape[axis]).map(|at| a.slice_axis(axis, at)),
                |x| contents(&x),
                &parts,
                &context,
            );

            let size = sizes[axis];
            let piece = |at: usize| (at * size..shape[axis].min((at + 1) * size)).into_index();
            let pieces =
                slices(
                    &a,
                    &grid(shape[axis].div_ceil(size), false),
                    |i, at| if i == axis { piece(at) } else { all },
                );
            follows(&mut rng, a.chunks(axis, size), |x| contents(&x), &pieces, &context);
            follows(&mut rng, a.chunks_mut(axis, size), |x| contents(&x), &pieces, &context);
        }
    }
}

#[test]
fn slices_of_matrices_are_the_same_inline_as_in_general() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..3000 {
        let shape = [rng.usize(..6), rng.usize(..6)];
        let rank = rng.usize(1..3);
        let a = support::array(&mut rng, &shape[..rank], u32::any);
        let mut item = |extent: usize| {
            let [from, to] = [(); 2].map(|()| rng.isize(-(extent as isize)..=extent as isize));
            match rng.u8(..3) {
                0 if from < extent as isize => from.into_index(),
                _ => s![from..to;[1, 1, -1, 2, -3][rng.usize(..5)]][0],
            }
        };
        let mut items: Vec<_> = a.shape().iter().map(|&extent| item(extent)).collect();
        let inline = a.slice(&items);
        // An ellipsis that stands for nothing leaves the slice to the general path.
        items.push(ndium::Ellipsis.into_index());
        let general = a.slice(&items);
        assert_eq!(
            (contents(&inline), inline.strides()),
            (contents(&general), general.strides()),
            "{items:?}"
        );
    }
}

#[test]
fn skipping_does_not_visit_what_it_skips() {
    let one = array![7u8];
    let huge = one.broadcast_to([1 << 25, 1 << 25, 3]);
    let far = (1 << 50) - 1;
    assert_eq!(huge.iter().nth(3 * far), Some(&7));
    assert_eq!(huge.rows().nth(far).unwrap(), array![7, 7, 7]);
    assert_eq!((huge.rows().count(), huge.chunks(0, 1).skip(5).len()), (far + 1, (1 << 25) - 5));
    assert_eq!(huge.indexed_iter().nth_back(3), Some(([(1 << 25) - 1, (1 << 25) - 2, 2], &7)));
}

#[test]
fn parts_keep_a_copy_alive_and_outlive_a_temporary_view() {
    let mut a = array![[1, 2], [3, 4], [5, 6]];
    let rows: Vec<View<'_, i32>> = a.t().reshape([3, 2]).rows().collect();
    assert_eq!(rows, [array![1, 3], array![5, 2], array![4, 6]]);
    let windows = a.t().flatten().windows_with_stride(2, 3);
    assert!(windows.eq([array![1, 3], array![2, 4]]));
    drop(rows);
    let (column, rows) = a.view_mut().split_at(1, 1);
    let (column, rows) = (column.into_iter(), rows.into_rows());
    column.zip(rows).for_each(|(x, row)| *x += row[0]);
    assert_eq!(a, array![[3, 2], [7, 4], [11, 6]]);
}

#[test]
fn rayon_takes_each_item_once_and_in_order() {
    with_threads(3, || {
        let mut rng = Rng::with_seed(4);
        for _ in 0..150 {
            let shape = support::shape(&mut rng, 2000);
            let mut a = support::array(&mut rng, &shape, |rng| rng.u32(..1000));
            let expected = elements(&a);
            assert_eq!(a.par_iter().with_max_len(7).copied().collect::<Vec<_>>(), expected);
            assert_eq!(a.clone().into_par_iter().collect::<Array<u32>>().to_vec(), expected);
            let indexed: Vec<(Vec<usize>, _)> = a.indexed_iter().into_par_iter().with_max_len(5).collect();
            assert!(indexed.into_iter().eq(a.indexed_iter()));
            a.par_iter_mut().with_max_len(3).for_each(|x| *x += 1);
            for axis in 0..shape.len() {
                let lanes: Vec<_> = a.lanes(axis).into_par_iter().with_max_len(2).rev().collect();
                assert!(lanes.into_iter().eq(a.lanes(axis).rev()));
                a.lanes_mut(axis).into_par_iter().with_max_len(2).for_each(|mut lane| lane += 1);
                a.axis_iter_mut(axis).into_par_iter().for_each(|mut part| part += 1);
                a.chunks_mut(axis, 3).into_par_iter().with_max_len(1).for_each(|mut chunk| chunk += 1);
            }
            assert_eq!(
                elements(&a),
                expected.iter().map(|x| x + 1 + 3 * shape.len() as u32).collect::<Vec<_>>()
            );
        }
    });
}

#[test]
fn one_parameter_type_takes_any_writable_array() {
    fn double(x: &mut ArrayRef<i32>) {
        *x *= 2;
        x[0] += 1;
    }
    let (mut v, mut a) = (array![1, 2], array![[1, 2], [3, 4]]);
    double(&mut v);
    a.columns_mut().for_each(|mut column| double(&mut column));
    assert_eq!((v, a), (array![3, 4], array![[3, 5], [6, 8]]));
}

#[test]
fn usize_and_isize_are_elements_and_indices() {
    let (a, order) = (array![10.0, 20.0, 30.0], array![2usize, 0]);
    assert_eq!((a.take(&order, 0), a.take(&array![-1isize], 0)), (array![30.0, 10.0], array![30.0]));
    assert_eq!((a[order[0]], (2 * &order + 1).max(), order.sum(), order.mean()), (30.0, 5, 2, 1.0));
    assert_eq!(a.argsort_descending(0).cast::<usize>(), array![2, 1, 0]);
    assert_eq!((-array![1isize, -2]).sorted(0), array![-1, 2]);
}

#[test]
#[rustfmt::skip]
fn mistakes() {
    let (mut a, cube) = (Array::<f64>::zeros((2, 3)), Array::<f64>::zeros((1, 2, 3)));
    refused!(a.row(2) => beyond("row", 2, 0));
    refused!(a.column_mut(-4) => beyond("column", -4, 1));
    refused!(a.swap((0, 0), (0, 3)) => beyond("swap", 3, 1));
    refused!(cube.row(0) => "row: the array must have two axes, for shape [1, 2, 3]");
    refused!(cube.nrows() => "nrows: the array must have two axes, for shape [1, 2, 3]");
    refused!(cube.dim::<(usize, usize)>() => "dim: the type that is asked for has 2 axes, for shape [1, 2, 3]");
    refused!(a.indexed_iter::<usize>() => "indexed_iter: the type that is asked for has 1 axes, for shape [2, 3]");
    refused!(a.exact_chunks(2) => "exact_chunks: the shape [2] must have a positive number for each axis, for shape [2, 3]");
    refused!(a.row(0).dot(&a.column(0)) => "dot: the vectors differ in length, for shapes [3] and [2]");
    refused!(a.dot(&a) => "dot: the operands must be vectors (`matmul` multiplies matrices), for shapes [2, 3] and [2, 3]");
}

fn beyond(op: &'static str, position: i128, axis: usize) -> String {
    ndium::Error::index(op, position, axis, &[2, 3]).to_string()
}
