//! Host arrays as plain memory, for readers to fill.

use std::mem::MaybeUninit;
use std::slice;

use ndium_core::{DType, Layout, Native, Order, Result};
use ndium_host::{interrupt, threads};
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, DynRef};

/// A piece is cleared, read and corrected while it stays in the second cache. Every element size divides it.
const PIECE: usize = 256 << 10;
/// What one thread takes at a time. It is whole huge pages, so that two threads never fault on one.
const SHARE: usize = 4 << 20;

/// What writes each piece of an array, given its offset in bytes.
pub(crate) enum Filler<'a> {
    InOrder(&'a mut dyn FnMut(usize, &mut [u8]) -> Result<()>),
    AnyOrder(&'a (dyn Fn(usize, &mut [u8]) -> Result<()> + Sync)),
}

/// A new array with a dense `layout`, whose bytes are in the other order than the host's if `swapped`.
///
/// Pages are touched only as the filler gets to them, so one that fails early has cost little.
pub(crate) fn filled(dtype: DType, layout: Layout, swapped: bool, filler: Filler<'_>) -> Result<DynArray> {
    let len = layout.len() * dtype.size();
    // SAFETY: the array is returned only once `fill` has written every piece.
    let array = unsafe { DynArray::uninit(CPU, dtype, layout)? };
    // SAFETY: the array is `len` contiguous bytes, which nothing else can reach yet.
    let all = unsafe { slice::from_raw_parts_mut(array.address().0.cast::<MaybeUninit<u8>>(), len) };
    let fill =
        |start, share: &mut [MaybeUninit<u8>], read: &mut dyn FnMut(usize, &mut [u8]) -> Result<()>| {
            share.chunks_mut(PIECE).enumerate().try_for_each(|(i, piece)| {
                interrupt::checkpoint();
                piece.fill(MaybeUninit::new(0));
                // SAFETY: the bytes have just been written.
                let piece = unsafe { slice::from_raw_parts_mut(piece.as_mut_ptr().cast(), piece.len()) };
                read(start + i * PIECE, piece)?;
                if dtype == DType::Bool {
                    piece.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
                } else if swapped {
                    swap(dtype, piece);
                }
                Ok(())
            })
        };
    match filler {
        Filler::InOrder(read) => fill(0, all, read)?,
        Filler::AnyOrder(mut read) if len <= SHARE => fill(0, all, &mut read)?,
        Filler::AnyOrder(read) => {
            let shares = all.chunks_mut(SHARE).enumerate().collect();
            let outcomes = threads::map(shares, &|(i, share)| fill(i * SHARE, share, &mut &read));
            outcomes.into_iter().collect::<Result<()>>()?;
        }
    }
    Ok(array)
}

/// Reverses the bytes of each real number.
pub(crate) fn swap(dtype: DType, bytes: &mut [u8]) {
    macro_rules! each {
        ($word:ty) => {
            for word in bytes.as_chunks_mut().0 {
                *word = <$word>::from_le_bytes(*word).to_be_bytes();
            }
        };
    }
    match dtype.real().size() {
        2 => each!(u16),
        4 => each!(u32),
        8 => each!(u64),
        _ => {}
    }
}

fn is_slice_of<T: Native>(x: &DynRef) -> bool {
    x.device() == CPU && x.dtype() == T::TYPE && x.layout().is_contiguous(Order::C)
}

/// The elements of a contiguous host array of `T`.
pub(crate) fn elements<T: Native>(x: &DynArray) -> &[T] {
    assert!(is_slice_of::<T>(x));
    // SAFETY: that was checked, and an array's elements are aligned and initialised.
    unsafe { slice::from_raw_parts(x.address().0.cast(), x.layout().len()) }
}

/// [`elements`], to write.
pub(crate) fn elements_mut<T: Native>(x: &mut DynArray) -> &mut [T] {
    assert!(is_slice_of::<T>(x));
    // SAFETY: as above, and an array owns its elements alone.
    unsafe { slice::from_raw_parts_mut(x.address().0.cast(), x.layout().len()) }
}
