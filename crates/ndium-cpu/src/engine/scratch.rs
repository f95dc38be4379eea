//! Working memory for one task.

use std::mem::MaybeUninit;

use ndium_host::scratch::Scratch;

#[repr(align(64))]
struct CacheLine(#[allow(dead_code, reason = "only its size is used")] [u8; 64]);

/// Enough for a register and a little more. Each further page of a stack frame costs every call a probe.
const STACK_LINES: usize = 80;

/// It follows the memory that is lent. There is mostly room to spare, so not even a sanitizer would see an overrun.
const GUARD: u64 = 0x9e37_79b9_7f4a_7c15;

/// Runs `work` with `bytes` of uninitialised memory that starts on a cache line.
#[inline(always)]
pub fn with_scratch(bytes: usize, work: impl FnOnce(*mut u8)) {
    let lines = bytes.div_ceil(size_of::<CacheLine>()) + 1;
    let (mut stack, mut pooled) = (MaybeUninit::<[CacheLine; STACK_LINES]>::uninit(), None);
    let start: *mut CacheLine = match lines {
        ..=STACK_LINES => stack.as_mut_ptr().cast(),
        _ => pooled.insert(Scratch::<u8>::or_panic(lines * size_of::<CacheLine>())).as_mut_ptr().cast(),
    };
    let guard = start.wrapping_add(lines - 1).cast::<u64>();
    // SAFETY: the guard is in the last line, which is not lent.
    unsafe { guard.write_volatile(GUARD) };
    work(start.cast());
    // SAFETY: the guard was written above, in memory that is still held.
    assert!(unsafe { guard.read_volatile() } == GUARD, "a kernel overran its working memory");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "overran"]
    fn an_overrun_is_noticed() {
        // SAFETY: the byte is the guard's first.
        with_scratch(128, |start| unsafe { start.write_bytes(0, 129) });
    }
}
