//! Copies and fills. As NVIDIA documents, a copy from pageable memory has read it when the call returns, and a
//! copy to pageable memory has written it. With pinned memory, neither holds until the stream gets there.

use super::{Status, call};
use crate::counts::counts;
use crate::driver::{Driver, Handle};
use crate::error::{Error, Result};
use crate::memory::space;

/// Checks that a range lies inside one allocation.
fn check(address: u64, size: usize) -> Result {
    match space().containing(address) {
        Some(allocation) if allocation.holds(address, size) => Ok(()),
        _ => Err(Error::InvalidValue.because(format!("no allocation holds {size} bytes at {address:#x}"))),
    }
}

/// Whether a host range is pinned.
fn is_pinned(address: u64) -> Result<bool> {
    let mut space = space();
    let pinned = space.containing(address).is_some_and(|allocation| allocation.is_pinned());
    if !pinned && (address == 0 || space.issued(address)) {
        return Err(Error::InvalidValue.because(format!("{address:#x} is not host memory")));
    }
    Ok(pinned)
}

/// Runs `body` on the stream that `handle` means, unless there are no bytes to move.
fn transfer(handle: Handle, size: usize, body: impl FnOnce(&mut Driver, Handle) -> Result) -> Status {
    call(|driver| {
        driver.stream(handle).and_then(|stream| if size == 0 { Ok(()) } else { body(driver, stream) })
    })
}

fn copy(driver: &mut Driver, stream: Handle, to: u64, from: u64, size: usize) -> Result {
    check(to, size).and(check(from, size))?;
    if to != from && to.abs_diff(from) < size as u64 {
        return Err(
            Error::InvalidValue.because(format!("the {size} bytes at {from:#x} and at {to:#x} overlap"))
        );
    }
    driver.enqueue(stream, 0, move || {
        let mut space = space();
        // SAFETY: `translate` checked both ranges.
        unsafe { space.translate(None, to, size)?.copy_from(space.translate(None, from, size)?, size) };
        Ok(())
    });
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, size: usize, stream: Handle) -> Status {
    transfer(stream, size, |driver, stream| {
        if is_pinned(from as u64)? {
            return copy(driver, stream, to, from as u64, size);
        }
        check(to, size)?;
        // SAFETY: the caller gives `size` bytes.
        let staged = unsafe { std::slice::from_raw_parts(from, size) }.to_vec();
        driver.enqueue(stream, size, move || {
            // SAFETY: `translate` checked the range.
            unsafe { space().translate(None, to, size)?.copy_from(staged.as_ptr(), size) };
            Ok(())
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, size: usize, stream: Handle) -> Status {
    transfer(stream, size, |driver, stream| {
        if is_pinned(to as u64)? {
            return copy(driver, stream, to as u64, from, size);
        }
        check(from, size)?;
        driver.synchronize_stream(stream)?;
        // SAFETY: the caller gives `size` bytes, and `translate` checked the source.
        unsafe { to.copy_from(space().translate(None, from, size)?, size) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, size: usize, stream: Handle) -> Status {
    transfer(stream, size, |driver, stream| {
        copy(driver, stream, to, from, size).map(|()| counts().add_launch(size, size))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyPeerAsync(
    to: u64,
    to_context: Handle,
    from: u64,
    from_context: Handle,
    size: usize,
    stream: Handle,
) -> Status {
    transfer(stream, size, |driver, stream| {
        for (address, context) in [(to, to_context), (from, from_context)] {
            let gpu = driver.context(context)?;
            if space().containing(address).is_some_and(|found| !found.is_pinned() && found.gpu != gpu) {
                return Err(Error::InvalidValue.because(format!("{address:#x} is not on GPU {gpu}")));
            }
        }
        copy(driver, stream, to, from, size)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(to: u64, byte: u8, size: usize, stream: Handle) -> Status {
    transfer(stream, size, |driver, stream| {
        let gpu = check(to, size).and(driver.current())?;
        counts().add_launch(0, size);
        driver.enqueue(stream, 0, move || {
            // SAFETY: `translate` checked the range.
            unsafe { space().translate(Some(gpu), to, size)?.write_bytes(byte, size) };
            Ok(())
        });
        Ok(())
    })
}
