//! Arrays whose places do not fit in 32 bits.

use ndium::{Array, array, blas, f16, io, memory, s};

/// Its square is a little over 2^32.
const SIDE: usize = 65_537;
const LEN: usize = SIDE * SIDE;
/// The place of the only element that is not zero. Cut to 32 bits, it would be that of another.
const FAR: usize = LEN - 2;

#[test]
#[ignore = "it needs 9 GB of memory, and 5 GB for a temporary file"]
fn places_past_32_bits() {
    memory::set_cache_limit(0);
    let (mut a, far) = (Array::<u8>::zeros(LEN), FAR as i64);
    a[FAR] = 7;
    assert_eq!((a.sum(), a.argmax(), a.slice(s![..;-1])[1]), (7, FAR, 7));
    assert_eq!((a.iter().len(), a.iter().nth_back(1)), (LEN, Some(&7)));
    assert_eq!(a.take(&array![far, far % (1 << 32), -2], 0), array![7, 0, 7]);
    assert_eq!(a.flat_nonzero(), array![far]);
    assert_eq!(a.par_map(|x| x + 1).sum(), LEN as u64 + 7);

    let sorted = a.sorted(0);
    assert_eq!((sorted.argmax(), sorted.searchsorted(&array![7])[0]), (LEN - 1, LEN as i64 - 1));
    drop(sorted);

    let square = a.reshape([SIDE, SIDE]);
    assert_eq!(square.sum_axis(0).flat_nonzero(), array![SIDE as i64 - 2]);
    assert_eq!(square.sum_axis(1).flat_nonzero(), array![SIDE as i64 - 1]);
    assert_eq!(square.matmul(&Array::ones(SIDE)).flat_nonzero(), array![SIDE as i64 - 1]);
    assert_eq!(square.t().to_order(ndium::Order::C).argmax(), (SIDE - 2) * SIDE + SIDE - 1);
    drop(square);

    a += 1;
    a.put_along_axis(&array![far - 1], 3, 0);
    assert_eq!((a.slice(s![-3..]).to_vec(), a.sum()), (vec![3, 8, 1], LEN as u64 + 9));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    io::save(&path, &a).unwrap();
    assert!(io::load(&path).unwrap().into_array::<u8>().unwrap() == a);
    drop(a);

    let mut halves = Array::<f16>::zeros(LEN);
    halves[FAR] = f16::from_f32(3.0);
    blas::scal(f16::from_f32(2.0), &mut halves);
    assert_eq!((blas::iamax(&halves), blas::dot(&halves, &halves).to_f32()), (Some(FAR), 36.0));
}
