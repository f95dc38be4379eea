//! Views give the right elements, and refuse to be unsound.

use std::panic::catch_unwind;

use ndium_host::options::Triangle;
use ndium_host::view::*;

#[test]
fn parts_of_a_matrix() {
    let data: Vec<i32> = (0..12).collect();
    let a = Mat::row_major(&data, [3, 4]);
    let list = |x: Strided<'_, i32>| x.iter().copied().collect::<Vec<_>>();
    assert_eq!(list(a.t().row(1)), [1, 5, 9]);
    assert_eq!(list(a.block(1.., 1..3).col(1).reversed()), [10, 6]);
    assert_eq!(list(a.reverse_cols().diagonal()), [3, 6, 9]);
    assert_eq!(a.split(1, 3).map(|block| block[[0, 0]]), [0, 3, 4, 7]);
    assert_eq!(Stack::new(&data, [3, 2, 2], [-4, 1, 2]).get(0)[[1, 1]], 11);
}

#[test]
fn views_that_would_be_unsound_are_refused() {
    let refused = |message: &str, make: fn(&mut [i32])| {
        let payload = catch_unwind(|| make(&mut [0; 6])).expect_err(message);
        assert!(payload.downcast_ref::<String>().is_some_and(|text| text.contains(message)), "{message}");
    };
    refused("does not fit", |data| _ = Mat::new(data, [2, 3], [4, 1]));
    refused("does not fit", |data| _ = Mat::new(data, [usize::MAX, 3], [isize::MIN, 1]));
    refused("does not fit", |data| _ = MatMut::col_major(data, [usize::MAX, 2]));
    refused("overlap", |data| _ = MatMut::new(data, [2, 3], [2, 1]));
    refused("overlap", |data| _ = StridedMut::new(data, 2, 0));
    refused("overlap", |data| _ = StackMut::new(data, [2, 1, 2], [1, 1, 1]));
    refused("outside", |data| _ = Mat::row_major(data, [2, 3]).block(..3, ..));
    refused("outside", |data| _ = Mat::row_major(data, [2, 3])[[0, 3]]);
    refused("outside", |data| _ = Strided::from(&*data)[usize::MAX]);
    refused("not a packed triangle", |data| _ = Stored::packed(Strided::from(&*data), 4, Triangle::Upper));
}
