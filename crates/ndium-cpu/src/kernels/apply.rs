//! The element-wise loop over a cheap function. `ndium-math` has that over a costly one.

use std::mem::MaybeUninit;

use ndium_host::simd::Isa;
use ndium_host::{multiversion, streaming};
pub use ndium_math::Kernel;

use super::ChunkOrder;

/// Set beside a [`Kernel`]'s `repeated` bits, this lets it store past the caches. The caller must then
/// [finish](streaming::finish) before anything uses the results.
pub const STREAM: u8 = 1 << 7;

/// A function of three arguments, of which those it does not need are `()`.
pub trait Function {
    type A: Lane;
    type B: Lane;
    type C: Lane;
    type Out: Lane;

    /// Whether it has a vector form. Without one, a loop over chunks would only be unrolled, at a cost in code.
    const VECTORISES: bool = true;

    /// The result for arguments that are not rare.
    fn apply<I: Isa>(a: Self::A, b: Self::B, c: Self::C) -> Self::Out;

    #[inline(always)]
    fn is_rare(_: Self::A, _: Self::B) -> bool {
        false
    }

    /// The result for rare arguments. It runs one element at a time.
    fn apply_rare(_: Self::A, _: Self::B) -> Self::Out {
        unreachable!("no argument is rare")
    }
}

/// A value that kernels read from memory.
pub trait Lane: Copy + 'static {
    /// Whether it is so often a scalar second argument that this repays a loop of its own.
    const OFTEN_SCALAR: bool = false;

    /// # Safety
    /// `from` is aligned, and readable for one value.
    #[inline(always)]
    unsafe fn load(from: *const Self) -> Self {
        // SAFETY: the caller's conditions.
        unsafe { from.read() }
    }
}

impl Lane for bool {
    /// Foreign memory can hold any byte, and only 0 and 1 are a valid `bool`.
    #[inline(always)]
    unsafe fn load(from: *const bool) -> bool {
        // SAFETY: the caller's conditions.
        unsafe { from.cast::<u8>().read() != 0 }
    }
}

impl Lane for () {
    #[inline(always)]
    unsafe fn load(_: *const ()) {}
}

impl Lane for f32 {
    const OFTEN_SCALAR: bool = true;
}

impl Lane for f64 {
    const OFTEN_SCALAR: bool = true;
}

macro_rules! plain_lanes {
    ($($type:ty),+) => { $(impl Lane for $type {})+ };
}

plain_lanes!(i8, i16, i32, i64, u8, u16, u32, u64, ndium_core::f16, ndium_core::bf16);
plain_lanes!(ndium_core::Complex<f32>, ndium_core::Complex<f64>, [u32; 2], [u64; 2]);

/// Room for the elements that the loop takes in one iteration.
#[repr(align(64))]
struct Chunk<T>([MaybeUninit<T>; 64]);

impl<T> Chunk<T> {
    const UNSET: Self = Chunk([const { MaybeUninit::uninit() }; _]);
}

/// An argument being read chunk by chunk.
trait Argument<T>: Copy {
    /// Element `i` of the chunk that starts with element `at`.
    ///
    /// # Safety
    /// `i` is within the chunk, and both are within the argument.
    unsafe fn get(self, at: usize, i: usize) -> T;
}

/// A repeated value, which stays in a register.
#[derive(Clone, Copy)]
struct Held<T>(T);

impl<T: Lane> Argument<T> for Held<T> {
    #[inline(always)]
    unsafe fn get(self, _: usize, _: usize) -> T {
        self.0
    }
}

/// Consecutive elements, or a repeated one.
///
/// A repeated value is spread over one chunk, which the reader never leaves. That costs a load from
/// the first cache, and lets one compiled loop serve every mix of arrays and scalars.
#[derive(Clone, Copy)]
struct Reader<T> {
    start: *const T,
    /// The bits of an index that move the reader: all or none.
    mask: usize,
}

impl<T: Lane> Reader<T> {
    #[inline(always)]
    unsafe fn new(from: *const u8, repeated: bool, spread: &mut [MaybeUninit<T>]) -> Self {
        if repeated {
            // SAFETY: a repeated argument is one element.
            spread.fill(MaybeUninit::new(unsafe { T::load(from.cast()) }));
            // Seeing the zero, the compiler makes a second loop, which for complex products is far slower.
            Reader { start: spread.as_ptr().cast(), mask: opaque(0) }
        } else {
            Reader { start: from.cast(), mask: usize::MAX }
        }
    }
}

impl<T: Lane> Argument<T> for Reader<T> {
    #[inline(always)]
    unsafe fn get(self, at: usize, i: usize) -> T {
        // SAFETY: the caller's conditions.
        unsafe { T::load(self.start.wrapping_add(at & self.mask).wrapping_add(i)) }
    }
}

#[inline(always)]
pub(super) unsafe fn apply<I: Isa, F: Function>(
    out: *mut u8,
    a: *const u8,
    b: *const u8,
    c: *const u8,
    len: usize,
    repeated: u8,
) {
    let width = const { width::<F>() };
    let output = Output { start: out.cast(), len, streams: repeated & STREAM != 0 };
    let mut spread = (Chunk::<F::A>::UNSET, Chunk::<F::B>::UNSET, Chunk::<F::C>::UNSET);
    // SAFETY: the conditions of `Kernel` and `STREAM`.
    unsafe {
        let a = Reader::new(a, repeated & 1 != 0, &mut spread.0.0[..width]);
        let c = Reader::new(c, repeated & 4 != 0, &mut spread.2.0[..width]);
        if const { F::B::OFTEN_SCALAR && size_of::<F::C>() == 0 } && repeated & 2 != 0 {
            return fill::<I, F>(output, a, Held(F::B::load(b.cast())), c);
        }
        let b = Reader::new(b, repeated & 2 != 0, &mut spread.1.0[..width]);
        if const { F::VECTORISES } {
            fill::<I, F>(output, a, b, c)
        } else {
            one_by_one::<I, F>(out.cast(), a, b, c, 0, len)
        }
    }
}

/// Room for `len` results.
struct Output<T> {
    start: *mut T,
    len: usize,
    streams: bool,
}

/// A chunk's results are all computed before any is stored. The compiler would otherwise guard the
/// vector loop with a test for overlap, and an operation in place would fail it.
///
/// What whole chunks leave over is covered by one more, which overlaps the last of them. It is computed first and stored
/// last, so that in place both read the old values.
#[inline(always)]
unsafe fn fill<I: Isa, F: Function>(
    Output { start, len, streams }: Output<F::Out>,
    a: Reader<F::A>,
    b: impl Argument<F::B>,
    c: Reader<F::C>,
) {
    let width = const { width::<F>() };
    if len < width {
        // SAFETY: each argument has `len` elements.
        return unsafe { one_by_one::<I, F>(start, a, b, c, 0, len) };
    }
    // A chunk is streamed if its address has none of these bits.
    let forbidden = if streams { streaming::LINE - 1 } else { usize::MAX };
    let mut order = ChunkOrder::new(len / width, width, size_of::<F::A>().max(size_of::<F::Out>()));
    let (mut held, is_ragged) = (Chunk::<F::Out>::UNSET, !len.is_multiple_of(width));
    let held = held.0.as_mut_ptr().cast::<F::Out>();
    // SAFETY: the chunks cover `len` elements of each argument, and `held` has room for one.
    unsafe {
        let (mut at, mut to, mut bits) =
            if is_ragged { (len - width, held, usize::MAX) } else { (order.next(), start, forbidden) };
        let mut chunk = usize::from(!is_ragged);
        loop {
            let mut results = Chunk::<F::Out>::UNSET.0;
            let mut any_rare = false;
            for (i, result) in results[..width].iter_mut().enumerate() {
                result.write(F::apply::<I>(a.get(at, i), b.get(at, i), c.get(at, i)));
                any_rare |= F::is_rare(a.get(at, i), b.get(at, i));
            }
            let bytes = width * size_of::<F::Out>();
            if any_rare {
                one_by_one::<I, F>(to, a, b, c, at, at + width);
            } else if streaming::EXISTS && bytes >= streaming::LINE && to.addr() & bits == 0 {
                streaming::copy::<I>(results.as_ptr().cast(), to.cast(), bytes);
            } else {
                to.copy_from_nonoverlapping(results.as_ptr().cast(), width);
            }
            if chunk == len / width {
                break;
            }
            // A Zen 5 fetches far enough ahead by itself, and a store at one place stalls loads at the other.
            at = if I::VECTOR_BYTES < 64 { order.next() } else { chunk * width };
            // Seeing the first turn differ, the compiler would make it a second copy of the loop's body.
            (to, bits, chunk) = (start.add(at), forbidden, opaque(chunk + 1));
        }
        if is_ragged {
            start.add(len - width).copy_from_nonoverlapping(held, width);
        }
    }
}

/// The elements in a chunk: at least one AVX-512 register's worth, if there are vectors.
const fn width<F: Function>() -> usize {
    match size_of::<F::A>() | size_of::<F::B>() | size_of::<F::Out>() {
        _ if !F::VECTORISES => 1,
        1 => 64,
        2..8 => 32,
        _ => 16,
    }
}

/// Writes the results for `at..end`, the first of them to `out`.
#[inline(always)]
unsafe fn one_by_one<I: Isa, F: Function>(
    out: *mut F::Out,
    a: Reader<F::A>,
    b: impl Argument<F::B>,
    c: Reader<F::C>,
    mut at: usize,
    end: usize,
) {
    let out = out.wrapping_sub(at);
    while at < end {
        // SAFETY: the caller has `end` elements of each.
        unsafe {
            let (a, b, c) = (a.get(at, 0), b.get(at, 0), c.get(at, 0));
            out.wrapping_add(at).write(if F::is_rare(a, b) {
                F::apply_rare(a, b)
            } else {
                F::apply::<I>(a, b, c)
            });
        }
        at = opaque(at + 1);
    }
}

/// Hides a number from the optimiser, at no cost. Mostly it is a loop's counter: unrolling and vectorising a
/// few leftover elements in each of a thousand kernels would double the build time and gain nothing.
#[inline(always)]
pub(super) fn opaque(#[allow(unused_mut)] mut number: usize) -> usize {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags));
    }
    number
}

multiversion! {
    /// The loop over `F`.
    pub fn kernel[F][F: Function] =
        apply(out: *mut u8, a: *const u8, b: *const u8, c: *const u8, len: usize, repeated: u8);
}
