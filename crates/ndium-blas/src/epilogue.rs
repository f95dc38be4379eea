//! What follows the sums of a product: joining complex parts, and `y = alpha * sum + beta * y`.

use ndium_host::vector::{Factor, Vector};

use crate::Scalar;

/// The last step of every product, `y = alpha * sum + beta * y`.
#[derive(Clone, Copy)]
pub(crate) struct Blend<T, V> {
    alpha: Factor<T, V>,
    beta: Factor<T, V>,
    reads: bool,
    adds: bool,
}

impl<T: Scalar, V: Vector<Lane = T::Real>> Blend<T, V> {
    #[inline(always)]
    pub fn new(level: V, alpha: T, beta: T) -> Self {
        Blend {
            alpha: Factor::new(level, alpha, false),
            beta: Factor::new(level, beta, false),
            reads: beta != T::ZERO,
            // A complex product with 1 would turn an infinity into NaN.
            adds: T::COMPLEX && beta == T::ONE,
        }
    }

    /// Whether `y` is needed. With `beta = 0` it must not be read.
    #[inline(always)]
    pub fn reads(self) -> bool {
        self.reads
    }

    #[inline(always)]
    pub fn alone(self, sum: V) -> V {
        self.alpha.apply(sum)
    }

    #[inline(always)]
    pub fn with(self, sum: V, y: V) -> V {
        if self.adds { self.alone(sum) + y } else { self.beta.mul_add(y, self.alone(sum)) }
    }

    /// Updates the first `count` lanes at `y`, or all if there are fewer.
    ///
    /// # Safety
    /// Those lanes must be writable, and initialised unless `beta` is zero.
    #[inline(always)]
    pub unsafe fn store(self, sum: V, y: *mut V::Lane, count: usize) {
        // SAFETY: `sum` proves the level, and the caller vouches for `count` lanes, which are read only if `beta` is
        // not zero.
        unsafe {
            let new = if self.reads { self.with(sum, V::load_partial(y, count)) } else { self.alone(sum) };
            new.store_partial(y, count);
        }
    }
}

/// `beta * old + term` on one element, where `old` is not called if `beta` is zero.
#[inline(always)]
pub(crate) fn blend_one<T: Scalar>(term: T, beta: T, old: impl FnOnce() -> T) -> T {
    match beta {
        _ if beta == T::ZERO => term,
        _ if T::COMPLEX && beta == T::ONE => old() + term,
        _ => beta * old() + term,
    }
}

/// Makes a sum of complex products `a b` from the sums of `a b.re` and of `a b.im`.
///
/// That sum is `re + i im`. Conjugating `b` gives `re - i im`, and conjugating `a` conjugates both
/// terms, so every case is a change of signs after the loop.
#[derive(Clone, Copy)]
pub(crate) struct Signs<V> {
    re_signs: V,
    im_signs: V,
}

impl<V: Vector> Signs<V> {
    #[inline(always)]
    pub fn new<T: Scalar<Real = V::Lane>>(level: V, [conj_a, conj_b]: [bool; 2]) -> Self {
        let signs = [T::ONE.re(), (-T::ONE).re()];
        let (a, b) = (level.filled(signs[usize::from(conj_a)]), level.filled(signs[usize::from(conj_b)]));
        Signs { re_signs: level.filled(signs[0]).alternate(a), im_signs: (-a * b).alternate(b) }
    }

    #[inline(always)]
    pub fn join(self, re: V, im: V) -> V {
        im.swap_pairs().mul_add(self.im_signs, re * self.re_signs)
    }
}
