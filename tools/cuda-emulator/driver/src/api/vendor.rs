//! What the emulator adds to the driver's interface, for the stand-ins of NVIDIA's libraries and for tests.

use std::cell::Cell;
use std::ffi::c_void;

use super::{Status, call};
use crate::counts::{CALLS, Counts, WAITS, counts};
use crate::driver::Handle;
use crate::error::{Error, Result};
use crate::memory::space;

thread_local! {
    /// While a callback runs: its GPU, and whether it has faulted.
    static RUNNING: Cell<Option<(usize, Result)>> = const { Cell::new(None) };
}

type Function = unsafe extern "C" fn(data: *mut c_void, run: i32);

/// Calls its function exactly once: to run, or when dropped without running, to free its data.
struct Callback {
    function: Option<Function>,
    data: usize,
}

impl Callback {
    fn invoke(&mut self, run: bool) {
        if let Some(function) = self.function.take() {
            // SAFETY: the caller of `cuemuEnqueue` passed a function that takes this data on any thread.
            unsafe { function(self.data as *mut c_void, run.into()) };
        }
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        self.invoke(false);
    }
}

/// Queues `function(data, 1)` on a stream of the current context, as if it were a kernel. If this call fails, or
/// the context faults first, it calls `function(data, 0)`. The function may call only [`cuemuTranslate`].
#[unsafe(no_mangle)]
unsafe extern "C" fn cuemuEnqueue(stream: Handle, function: Option<Function>, data: *mut c_void) -> Status {
    let mut callback = Callback { function, data: data as usize };
    call(|driver| {
        let (stream, gpu) = (driver.stream(stream)?, driver.current()?);
        Error::InvalidValue.unless(function.is_some())?;
        counts().library_calls += 1;
        driver.enqueue(stream, 0, move || {
            RUNNING.set(Some((gpu, Ok(()))));
            callback.invoke(true);
            RUNNING.take().map_or(Ok(()), |(_, outcome)| outcome)
        });
        Ok(())
    })
}

/// Inside a callback, where the host holds `size` bytes of device or pinned memory, until the callback returns.
/// If a kernel could not use them at this `alignment`, it gives null, and the context faults.
#[unsafe(no_mangle)]
extern "C" fn cuemuTranslate(address: u64, size: usize, alignment: usize) -> *mut u8 {
    let (gpu, outcome) = RUNNING.get().expect("cuemuTranslate is called from a callback");
    let host = if size == 0 {
        Ok(std::ptr::dangling_mut::<u128>().cast())
    } else if address.is_multiple_of(alignment.max(1) as u64) {
        space().translate(Some(gpu), address, size)
    } else {
        Err(Error::MisalignedAddress.because(format!("{address:#x} is not a multiple of {alignment}")))
    };
    RUNNING.set(Some((gpu, outcome.and(host.map(drop)))));
    host.unwrap_or(std::ptr::null_mut())
}

/// Gives the counts since the process began.
#[unsafe(no_mangle)]
extern "C" fn cuemuCounts(out: &mut std::mem::MaybeUninit<Counts>) {
    out.write(Counts { calls: CALLS.get(), waits: WAITS.get(), ..*counts() });
}
