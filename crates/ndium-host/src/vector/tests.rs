use super::{MOST_LANES, Mask, Registers, Vector};
use crate::simd::Baseline;

/// Compares every operation with the same one on each lane.
///
/// # Safety
/// The processor must have the register's level.
unsafe fn check<V: Vector<Lane: From<i16> + Into<f64>>>() {
    let n = V::LANES;
    let make = |value: &dyn Fn(i16) -> i16| {
        let values: Vec<V::Lane> = (0..n as i16).map(|i| value(i).into()).collect();
        // SAFETY: there are `LANES` values.
        unsafe { V::load(values.as_ptr()) }
    };
    let lanes = |v: V| {
        let mut values = vec![V::Lane::default(); n];
        // SAFETY: there is room for `LANES` values.
        unsafe { v.store(values.as_mut_ptr()) };
        values.into_iter().map(Into::into).collect::<Vec<f64>>()
    };
    let same = |v: V, value: &dyn Fn(i16) -> i16| assert_eq!(lanes(v), lanes(make(value)));
    let (x, y) = (make(&|i| i + 1), make(&|i| 1 - 2 * i));
    same((x + y) * x - -y, &|i| (2 - i) * (i + 1) + 1 - 2 * i);
    same(x.mul_add(x, y), &|i| i * i + 2);
    same(x.neg_mul_add(x, y), &|i| -i * i - 4 * i);
    same((y * y).sqrt() + y.abs() * x / x, &|i| 2 * (1 - 2 * i).abs());
    same(x.max(y) - x.min(y), &|i| 3 * i);
    same(x.copysign(y), &|i| if i == 0 { 1 } else { -i - 1 });
    same(V::select(x.eq(y), -x, y), &|i| if i == 0 { -1 } else { 1 - 2 * i });
    same(x.swap_pairs(), &|i| (i ^ 1) + 1);
    same(x.alternate(y), &|i| if i % 2 == 0 { i + 1 } else { 1 - 2 * i });
    assert_eq!((x.sum().into(), x.largest().into()), ((n * (n + 1) / 2) as f64, n as f64));
    assert_eq!((x.le(y).bits(), (x.lt(y) | x.gt(y)).bits()), (1, (1 << n) - 2));
    assert!(!(!x.ge(y)).any() && !(x.is_nan() & x.eq(x)).any() && !(!(-x).sqrt().is_nan()).any());

    let mut rows: [V; MOST_LANES] = std::array::from_fn(|r| make(&|i| 100 * r as i16 + i));
    V::transpose(&mut rows);
    (0..n).for_each(|r| same(rows[r], &|i| 100 * i + r as i16));

    for (start, end) in (0..=n).flat_map(|start| (0..=n).map(move |end| (start, end))) {
        let inside = |i: i16| (start..end).contains(&(i as usize));
        let mut memory = vec![V::Lane::default(); n + 1];
        let unaligned = memory.as_mut_ptr().wrapping_byte_add(size_of::<V::Lane>() / 2);
        // SAFETY: `memory` holds a whole register from there.
        unsafe {
            make(&|_| -7).store(unaligned);
            same(V::load_masked(unaligned, V::span(start..end)), &|i| -7 * i16::from(inside(i)));
            same(V::load_partial(unaligned, end), &|i| -7 * i16::from((i as usize) < end));
            x.store_masked(unaligned, V::span(start..end));
            same(V::load(unaligned), &|i| if inside(i) { i + 1 } else { -7 });
            make(&|_| -7).store(unaligned);
            x.store_partial(unaligned, end);
            same(V::load(unaligned), &|i| if (i as usize) < end { i + 1 } else { -7 });
        }
    }
}

#[test]
fn every_register_agrees_with_its_lanes() {
    unsafe fn both<I: Registers>() {
        // SAFETY: the caller has detected level `I`, to which both registers belong.
        unsafe {
            check::<I::F32>();
            check::<I::F64>();
        }
    }
    // SAFETY: every processor has the baseline, and arrays.
    unsafe {
        both::<Baseline>();
        check::<super::portable::F32x4>();
        check::<super::portable::F64x2>();
    }
    #[cfg(target_arch = "x86_64")]
    // SAFETY: each level is detected before it is used.
    unsafe {
        use crate::simd::{Avx2, Avx512, Level};
        if Level::detect() >= Level::Avx2 {
            both::<Avx2>();
        }
        if Level::detect() >= Level::Avx512 {
            both::<Avx512>();
        }
    }
}

#[test]
fn squares_of_every_size_of_element_are_transposed() {
    #[inline(always)]
    fn check<I: Registers, T: Copy + PartialEq + From<u8>>() -> bool {
        let (from, mut to): ([T; 256], _) = (std::array::from_fn(|i| (i as u8).into()), [T::from(0); 256]);
        let (edge, stride) = (super::transpose::edge::<I, T>(), 16 * size_of::<T>() as isize);
        // SAFETY: `multiversion!` has checked the level, and no square is larger than these of 16 by 16.
        unsafe {
            super::transpose::square::<I, T>(to.as_mut_ptr().cast(), stride, from.as_ptr().cast(), stride)
        };
        (0..256).all(|k| {
            to[k] == if k / 16 < edge && k % 16 < edge { from[k % 16 * 16 + k / 16] } else { 0.into() }
        })
    }
    crate::multiversion! { fn kernel[T][T: Copy + PartialEq + From<u8>] = check() -> bool; }
    for kernel in [kernel::<u8>(), kernel::<u16>(), kernel::<u32>(), kernel::<u64>(), kernel::<u128>()] {
        // SAFETY: `check` is a safe function.
        assert!(unsafe { kernel() });
    }
}
