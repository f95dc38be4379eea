//! The loop over a costly function.
//!
//! The function always runs on a whole block: the last few elements are
//! padded. So there is no scalar copy of it, which keeps the build short.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use ndium_host::multiversion;
use ndium_host::scalar::Scalar;
use ndium_host::simd::Isa;

use crate::Real;

/// `kernel(out, a, b, c, len, repeated)` writes `len` results from up to three arguments.
///
/// Each argument is `len` consecutive elements, or a single one if its bit in `repeated` is set.
/// Unused arguments may be any pointer. `out` may be exactly one of the arguments of its own size, and
/// otherwise overlaps none. The other bits of `repeated` are hints about `out`, which the loops here ignore.
pub type Kernel = unsafe fn(*mut u8, *const u8, *const u8, *const u8, usize, u8);

/// Four AVX-512 registers of `f64`.
const BLOCK: usize = 32;

/// A function of one or two numbers. One of one argument is given it twice.
pub trait Function {
    type T: Scalar;
    const ARITY: usize;
    /// What to ask where [`apply`](Self::apply) gives NaN.
    const CAREFUL: Option<Careful<Self::T>> = None;
    /// Whether [`finish`](Self::finish) has anything to do.
    const FINISHES: bool = false;

    fn apply<I: Isa>(a: Self::T, b: Self::T) -> Self::T;

    /// The result, from what `apply` gave for `a`. It runs some blocks behind, which cuts one long chain of
    /// dependent steps into two that the processor can overlap.
    #[inline(always)]
    fn finish(applied: Self::T, _a: Self::T) -> Self::T {
        applied
    }

    /// Whether [`plain`](Self::plain) serves for these arguments.
    #[inline(always)]
    fn is_plain(_: Self::T, _: Self::T) -> bool {
        false
    }

    /// The same bits as `apply`, without the steps that only the edges of the domain need.
    #[inline(always)]
    fn plain<I: Isa>(a: Self::T, b: Self::T) -> Self::T {
        Self::apply::<I>(a, b)
    }
}

type Careful<T> = fn(T, T) -> T;
type Block<T> = [MaybeUninit<T>; BLOCK];

/// An argument: where its first block is, and how many elements further each next one is.
type Source<T> = (*const T, usize);

/// Fills whole blocks. As a reference, `out` is known not to overlap the arguments.
#[inline(always)]
unsafe fn fill<I: Isa, F: Function>(out: &mut [Block<F::T>], a: Source<F::T>, b: Source<F::T>) {
    let lag = if F::FINISHES { 2 } else { 0 };
    for index in 0..out.len() + lag {
        if F::FINISHES && index >= lag {
            for (i, result) in out[index - lag].iter_mut().enumerate() {
                // SAFETY: this block has been filled, from as many elements.
                unsafe { result.write(F::finish(result.assume_init(), *a.0.add((index - lag) * a.1 + i))) };
            }
        }
        let Some(block) = out.get_mut(index) else { continue };
        let (a, b) = (a.0.wrapping_add(index * a.1), b.0.wrapping_add(index * b.1));
        let (mut all_plain, mut any_nan) = (true, false);
        // SAFETY: the caller has a block of each argument for each one of `out`.
        unsafe {
            for i in 0..BLOCK {
                all_plain &= F::is_plain(*a.add(i), *b.add(i));
            }
            if all_plain {
                for (i, result) in block.iter_mut().enumerate() {
                    result.write(F::plain::<I>(*a.add(i), *b.add(i)));
                }
                continue;
            }
            for (i, result) in block.iter_mut().enumerate() {
                any_nan |= result.write(F::apply::<I>(*a.add(i), *b.add(i))).has_nan();
            }
            if let (true, Some(careful)) = (any_nan, F::CAREFUL) {
                mend(block, a, b, careful);
            }
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn mend<T: Scalar>(block: &mut Block<T>, a: *const T, b: *const T, careful: Careful<T>) {
    for (i, result) in block.iter_mut().enumerate() {
        // SAFETY: the caller has filled the block from as many elements of each argument.
        unsafe {
            if result.assume_init().has_nan() {
                result.write(careful(*a.add(i), *b.add(i)));
            }
        }
    }
}

multiversion! {
    fn filler[F][F: Function] = fill(out: &mut [Block<F::T>], a: Source<F::T>, b: Source<F::T>);
}

type Filler<T> = unsafe fn(&mut [Block<T>], Source<T>, Source<T>);

/// Turns the arguments of a [`Kernel`] into whole blocks.
#[inline(never)]
unsafe fn run<T: Scalar>(fill: Filler<T>, out: *mut T, arguments: &[*const u8], len: usize, repeated: u8) {
    /// How many blocks are computed at a time when they cannot go straight to `out`.
    const STAGED: usize = 8;

    if len == 0 {
        return;
    }
    let mut padded = [[MaybeUninit::<T>::uninit(); BLOCK]; 2];
    let mut staged = [[MaybeUninit::<T>::uninit(); BLOCK]; STAGED];
    let mut sources = [(ptr::null(), 0); 2];
    let (whole, last) = (len / BLOCK, len % BLOCK);
    // SAFETY: `out` and each argument that is not repeated have `len` elements. Blocks are written in place only if
    // no argument is there, and the last few elements are read from a padded copy.
    unsafe {
        for (i, &from) in arguments.iter().enumerate() {
            sources[i] = (from.cast::<T>(), BLOCK);
            if repeated >> i & 1 != 0 {
                padded[i].fill(MaybeUninit::new(*from.cast::<T>()));
                sources[i] = (padded[i].as_ptr().cast(), 0);
            }
        }
        let pair = |sources: [Source<T>; 2], block: usize| {
            [0, arguments.len() - 1].map(|i| (sources[i].0.add(block * sources[i].1), sources[i].1))
        };
        if sources.iter().all(|source| source.0 != out) {
            let [a, b] = pair(sources, 0);
            fill(slice::from_raw_parts_mut(out.cast(), whole), a, b);
        } else {
            for start in (0..whole).step_by(STAGED) {
                let ([a, b], count) = (pair(sources, start), STAGED.min(whole - start));
                fill(&mut staged[..count], a, b);
                out.add(start * BLOCK).copy_from_nonoverlapping(staged.as_ptr().cast(), count * BLOCK);
            }
        }
        if last > 0 {
            for i in (0..arguments.len()).filter(|i| repeated >> i & 1 == 0) {
                // Two is at the edge of no domain, so the padding takes no slow path of its own.
                padded[i].fill(MaybeUninit::new(T::real(2.0)));
                padded[i].as_mut_ptr().copy_from_nonoverlapping(sources[i].0.add(whole * BLOCK).cast(), last);
                sources[i] = (padded[i].as_ptr().cast(), 0);
            }
            let [a, b] = pair(sources, 0);
            fill(&mut staged[..1], a, b);
            out.add(whole * BLOCK).copy_from_nonoverlapping(staged.as_ptr().cast(), last);
        }
    }
}

/// The loop over `F`.
pub fn kernel<F: Function>() -> Kernel {
    // SAFETY: a kernel's caller gives `len` elements of `F::T`, or one, for each of the function's arguments.
    |out, a, b, _, len, repeated| unsafe {
        run(filler::<F>(), out.cast(), &[a, b][..F::ARITY], len, repeated)
    }
}

/// A simpler loop for each of some common exponents. The general one must give the same bits for them.
pub trait Shortcuts<T> {
    fn find(exponent: T) -> Option<Kernel>;
}

/// The loop over `Power`, or a shortcut when every exponent is the same.
pub fn power_kernel<Power: Function, S: Shortcuts<Power::T>>() -> Kernel {
    |out, a, b, c, len, repeated| {
        // SAFETY: `b` has one element if it is repeated, and either kernel takes just the arguments that this one was given.
        unsafe {
            let shortcut = if repeated & 2 != 0 && len > 0 { S::find(*b.cast()) } else { None };
            shortcut.unwrap_or(kernel::<Power>())(out, a, b, c, len, repeated);
        }
    }
}

/// A function of `Complex<f32>` that is computed in `Complex<f64>`, and so needs no code of its own.
pub trait Widened {
    const ARITY: usize;
    const DOUBLE: fn() -> Kernel;
}

pub fn widened<F: Widened>() -> Kernel {
    // SAFETY: a kernel's caller gives `len` elements of `Complex<f32>`, or one, for each of the function's arguments.
    |out, a, b, _, len, repeated| unsafe { run_widened(F::DOUBLE(), out, &[a, b][..F::ARITY], len, repeated) }
}

#[inline(never)]
unsafe fn run_widened(kernel: Kernel, out: *mut u8, arguments: &[*const u8], len: usize, repeated: u8) {
    const STEP: usize = 4 * BLOCK;
    let mut wide = [[MaybeUninit::<f64>::uninit(); 2 * STEP]; 3];
    for start in (0..len).step_by(STEP) {
        let count = STEP.min(len - start);
        // SAFETY: `start + count` is within the caller's `len`, and each buffer holds the two parts of `STEP` numbers.
        unsafe {
            for (i, (from, to)) in arguments.iter().zip(&mut wide).enumerate() {
                let (start, count) = if repeated >> i & 1 != 0 { (0, 1) } else { (start, count) };
                for (j, part) in to[..2 * count].iter_mut().enumerate() {
                    part.write(from.cast::<f32>().add(2 * start + j).read().into());
                }
            }
            let [a, b, results] = &mut wide;
            kernel(
                results.as_mut_ptr().cast(),
                a.as_ptr().cast(),
                b.as_ptr().cast(),
                ptr::null(),
                count,
                repeated & 0b111,
            );
            for (j, part) in results[..2 * count].iter().enumerate() {
                out.cast::<f32>().add(2 * start + j).write(part.assume_init() as f32);
            }
        }
    }
}

/// A function of up to three numbers that branches or iterates, and so gains nothing from blocks.
pub trait Stepwise {
    const ARITY: usize;
    const APPLY: fn([f64; 3]) -> f64;
}

pub fn one_by_one<T: Real, F: Stepwise>() -> Kernel {
    |out, a, b, c, len, repeated| {
        for i in 0..len {
            let mut values = [0.0; 3];
            // SAFETY: `i` is below `len`, and a repeated argument is read at its only element.
            unsafe {
                for (j, from) in [a, b, c][..F::ARITY].iter().enumerate() {
                    values[j] =
                        from.cast::<T>().add(if repeated >> j & 1 != 0 { 0 } else { i }).read().widen();
                }
                out.cast::<T>().add(i).write(T::of(F::APPLY(values)));
            }
        }
    }
}
