//! A map of vectors with any strides, such as the columns of a matrix.
//!
//! Algorithms that work column by column give each call another length, so no plan would ever be used twice.

use std::mem::MaybeUninit;

use ndium_core::primitive::Map;
use ndium_core::{Address, DType, Operand};
use ndium_host::tuning::short::{LANE_BYTES, STRIDED};

use super::Loop;
use crate::kernels::Lane;
use crate::kernels::strided::{self, Side};

/// Such a map.
pub struct Lanes {
    single: &'static Loop,
    /// The strides are in elements, and are 0 where one value stands for all.
    arguments: [(Address, isize); 2],
    len: usize,
}

/// Room for a piece of one operand, with no gaps.
#[repr(align(64))]
struct Piece([MaybeUninit<u8>; LANE_BYTES]);

impl Lanes {
    /// `map` as such a one, if it is too small to share among threads. The results go to `target`, or to a new vector.
    #[inline(always)]
    pub fn find(map: Map<'_>, inputs: &[&Operand], target: Option<&Operand>) -> Option<Lanes> {
        let ([len], _) = target.or(inputs.first().copied())?.layout.as_fixed()?;
        let lane = |x: &Operand| match x.layout.as_fixed() {
            Some((shape, [stride])) => (shape == [len]).then_some((x.address, stride)),
            None => (x.layout.rank() == 0).then_some((x.address, 0)),
        };
        let (single, arguments, _) = Loop::of(map, inputs, lane, |value| (value, 0))?;
        let suits =
            (1..single.grain as usize).contains(&len) && target.is_none_or(|x| x.dtype == single.result);
        suits.then_some(Lanes { single, arguments, len })
    }

    /// The type and the number of the results.
    #[inline(always)]
    pub fn results(&self) -> (DType, usize) {
        (self.single.result, self.len)
    }

    /// Writes the results, `stride` elements apart.
    ///
    /// # Safety
    /// As for [`Direct::run`](super::Direct::run), with `out` as the target or a new vector.
    #[inline(always)]
    pub unsafe fn run(&self, out: Address, stride: isize) {
        let ([a, b], [size, written]) = (self.arguments, self.single.sizes.map(isize::from));
        let lanes = [(out.0, stride * written), (a.0.0, a.1 * size), (b.0.0, b.1 * size)];
        // Shuffles pack a vector that is reversed, or has every second element, faster than a plain loop reads it.
        let is_packed_quickly = self.len > STRIDED && stride == 1 && a.1.abs().max(b.1.abs()) <= 2;
        // SAFETY: each lane has that many elements.
        unsafe {
            match self.single.spaced {
                Some(spaced) if !is_packed_quickly => spaced(lanes, self.len),
                _ => self.single.run_in_pieces(lanes, self.len),
            }
        }
    }
}

impl Loop {
    /// Runs the kernel on one piece after another, through a packed copy of each operand that has gaps.
    ///
    /// # Safety
    /// The conditions of a [`Spaced`](crate::kernels::Spaced) loop.
    #[inline(never)]
    unsafe fn run_in_pieces(&self, [out, a, b]: [Lane; 3], len: usize) {
        let [size, written] = self.sizes.map(usize::from);
        let mut pieces = [const { Piece([MaybeUninit::uninit(); _]) }; 3];
        let [results, first, second] = pieces.each_mut().map(|piece| piece.0.as_mut_ptr().cast::<u8>());
        let (step, repeated) = (LANE_BYTES / size.max(written), u8::from(a.1 == 0) | u8::from(b.1 == 0) << 1);
        for at in (0..len).step_by(step) {
            let extent = step.min(len - at);
            let start = |(start, stride): Lane| start.wrapping_offset(at as isize * stride);
            // SAFETY: each lane has this piece, and each buffer has room for it.
            unsafe {
                let packed = |lane: Lane, buffer: *mut u8| {
                    if lane.1 == 0 || lane.1 == size as isize {
                        return start(lane);
                    }
                    strided::copy(
                        size,
                        buffer,
                        start(lane),
                        &[Side { extent, to: size as isize, from: lane.1 }],
                    );
                    buffer
                };
                let x = packed(a, first);
                let y = if b == a { x } else { packed(b, second) };
                if out.1 == written as isize {
                    (self.kernel)(start(out), x, y, y, extent, repeated);
                } else {
                    (self.kernel)(results, x, y, y, extent, repeated);
                    strided::copy(
                        written,
                        start(out),
                        results,
                        &[Side { extent, to: out.1, from: written as isize }],
                    );
                }
            }
        }
    }
}
