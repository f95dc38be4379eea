//! Ordering one stream after another, without making the host wait.

use std::ptr;

use cudarc::driver::sys;
use ndium_core::Result;
use ndium_host::interrupt;

use super::{Failure, Gpu, driver, libraries};

/// From this release, an event can stand for all the work of a context, and a whole context can wait for one.
const CONTEXT_EVENTS: i32 = 12050;

/// A point in a stream. The driver keeps it for as long as anything waits for it.
pub(super) struct Event(sys::CUevent);

impl Event {
    /// An event of the current context, which counts as reached until it is recorded.
    pub fn new() -> Result<Event, Failure> {
        let mut event = ptr::null_mut();
        // SAFETY: the call writes only `event`.
        unsafe {
            driver!(cuEventCreate(&raw mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))?
        };
        Ok(Event(event))
    }

    /// # Safety
    /// `stream` is of the event's context.
    pub unsafe fn record(&self, stream: sys::CUstream) -> Result<(), Failure> {
        // SAFETY: the caller's conditions.
        unsafe { driver!(cuEventRecord(self.0, stream)) }
    }

    pub fn wait(&self) -> Result<(), Failure> {
        // SAFETY: the event exists.
        unsafe { driver!(cuEventSynchronize(self.0)) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event exists, and is destroyed once.
        unsafe { sys::cuEventDestroy_v2(self.0) };
    }
}

impl Gpu {
    /// The handle of the GPU's stream, for another library to order its own work against.
    pub fn stream(&self) -> usize {
        self.stream.addr()
    }

    /// Goes before a wait that would be deaf to an interruption, and if one is possible, polls until all work is done.
    ///
    /// Work that is queued runs on after an interruption, so none of it may use host memory that unwinding frees.
    pub(crate) fn watch(&self) -> Result<()> {
        // SAFETY: the stream is this context's. The wait that follows reports any failure.
        let is_busy =
            || Ok(unsafe { sys::cuStreamQuery(self.stream) } == sys::CUresult::CUDA_ERROR_NOT_READY);
        while interrupt::is_possible() && self.drive(is_busy)? {
            interrupt::checkpoint();
            std::thread::yield_now();
        }
        Ok(())
    }

    /// Waits for the work of every stream on this GPU, those of other libraries included.
    pub fn wait_for_every_stream(&self) -> Result<()> {
        // SAFETY: the context is bound.
        self.drive(|| unsafe { driver!(cuCtxSynchronize()) })
    }

    /// Makes this GPU's later work wait for all that any library has given it. It is false if the driver is too old.
    pub fn follow_every_stream(&self) -> Result<bool> {
        // SAFETY: the driver has the call, and the event and the stream are of this context.
        self.with_context_event(|event| unsafe {
            driver!(cuCtxRecordEvent(self.context, event.0))?;
            driver!(cuStreamWaitEvent(self.stream, event.0, 0))
        })
    }

    /// Makes every library's later work on this GPU wait for all of ndium's. It is false if the driver is too old.
    pub fn precede_every_stream(&self) -> Result<bool> {
        // SAFETY: the driver has the call, and the event and the stream are of this context.
        self.with_context_event(|event| unsafe {
            event.record(self.stream)?;
            driver!(cuCtxWaitEvent(self.context, event.0))
        })
    }

    fn with_context_event(&self, order: impl FnOnce(&Event) -> Result<(), Failure>) -> Result<bool> {
        if libraries::driver_version() < CONTEXT_EVENTS {
            return Ok(false);
        }
        self.drive(|| order(&Event::new()?)).map(|()| true)
    }

    /// Makes this GPU's later work wait for all that `stream` has been given.
    ///
    /// # Safety
    /// `stream` is the handle of a stream of this GPU, or 1 or 2 for CUDA's default streams.
    pub unsafe fn follow(&self, stream: usize) -> Result<()> {
        // SAFETY: the caller's conditions.
        self.drive(|| unsafe {
            let event = Event::new()?;
            event.record(ptr::without_provenance_mut(stream))?;
            driver!(cuStreamWaitEvent(self.stream, event.0, 0))
        })
    }

    /// Makes what `stream` of GPU `other` is given from now on wait for all that this GPU has been given.
    ///
    /// # Safety
    /// `stream` is the handle of a stream there, or 1 or 2 for CUDA's default streams.
    pub unsafe fn precede(&self, other: &Gpu, stream: usize) -> Result<()> {
        let _bound = self.bind()?;
        // SAFETY: the caller's conditions.
        unsafe {
            let event =
                self.drive(|| Event::new().and_then(|event| event.record(self.stream).map(|()| event)))?;
            other.drive(|| driver!(cuStreamWaitEvent(ptr::without_provenance_mut(stream), event.0, 0)))
        }
    }
}
