//! The exported functions. Each has the signature and the safety contract that `cuda.h` gives it.
#![allow(non_snake_case)]

mod context;
mod copy;
mod device;
mod memory;
mod module;
mod stream;
mod vendor;

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::counts::CALLS;
use crate::driver::Driver;
use crate::error::{self, Error, Result};
use crate::settings::{self, Settings};

/// A `CUresult`.
type Status = u32;

/// A pointer to where a result goes, which may be null.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

static DRIVER: OnceLock<Result<Mutex<Driver>>> = OnceLock::new();

/// Set in the child of a fork that came after `cuInit`, where CUDA cannot be used.
static FORKED: AtomicBool = AtomicBool::new(false);

fn status(result: Result) -> Status {
    result.map_or_else(|error| error as Status, |()| 0)
}

/// Runs the body of an API function with the driver locked.
fn call(body: impl FnOnce(&mut Driver) -> Result) -> Status {
    match DRIVER.get() {
        Some(Ok(driver)) if !FORKED.load(Ordering::Relaxed) => {
            CALLS.set(CALLS.get() + 1);
            status(body(&mut driver.lock().unwrap_or_else(PoisonError::into_inner)))
        }
        _ => Error::NotInitialized as Status,
    }
}

/// As [`call`], for a function with one result.
fn answer<T>(out: Out<T>, body: impl FnOnce(&mut Driver) -> Result<T>) -> Status {
    call(|driver| {
        out.ok_or(Error::InvalidValue)?.write(body(driver)?);
        Ok(())
    })
}

fn put<T>(out: Out<T>, value: T) -> Result {
    out.ok_or(Error::InvalidValue)?.write(value);
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cuInit(flags: u32) -> Status {
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Relaxed);
    }
    if flags != 0 {
        return Error::InvalidValue as Status;
    }
    let driver = DRIVER.get_or_init(|| {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        Driver::new(Settings::from_environment()?).map(Mutex::new)
    });
    driver.as_ref().map_or_else(|&error| error as Status, |_| call(|_| Ok(())))
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: Out<i32>) -> Status {
    status(settings::version().and_then(|found| put(version, found)))
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorName(code: Status, text: Out<*const c_char>) -> Status {
    let found = error::describe(code);
    status(put(text, found.map_or(std::ptr::null(), |(name, _)| name.as_ptr())).and(found.map(drop)))
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(code: Status, text: Out<*const c_char>) -> Status {
    let found = error::describe(code);
    status(put(text, found.map_or(std::ptr::null(), |(_, about)| about.as_ptr())).and(found.map(drop)))
}
