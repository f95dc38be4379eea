//! Streams and events.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::{Out, Status, answer, call};
use crate::driver::{Driver, Handle};
use crate::error::{Error, Result};
use crate::settings;
use crate::stream::{Event, Kind, Mark};

const STREAM_NON_BLOCKING: u32 = 1;
const EVENT_DISABLE_TIMING: u32 = 2;
const EVENT_FLAGS: u32 = 7;

impl Driver {
    fn event(&mut self, handle: Handle) -> Result<&mut Event> {
        self.events.get_mut(&handle).ok_or(Error::InvalidHandle)
    }

    fn record(&mut self, event: Handle, stream: Handle) -> Result {
        let time = Arc::new(OnceLock::new());
        let stamp = Arc::clone(&time);
        self.enqueue(stream, 0, move || {
            stamp.get_or_init(Instant::now);
            Ok(())
        });
        self.event(event)?.record = Some((self.end(stream), time));
        Ok(())
    }

    /// An event's GPU and the point it stands for, if it has been recorded.
    fn recorded(&mut self, handle: Handle) -> Result<Option<(usize, Mark)>> {
        let event = self.event(handle)?;
        Ok(event.record.as_ref().map(|&(mark, _)| (event.gpu, mark)))
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: Out<Handle>, flags: u32) -> Status {
    answer(stream, |driver| match flags {
        0 => Ok(driver.create_stream(driver.current()?, Kind::Blocking)),
        STREAM_NON_BLOCKING => Ok(driver.create_stream(driver.current()?, Kind::NonBlocking)),
        _ => Err(Error::InvalidValue),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamDestroy_v2(stream: Handle) -> Status {
    call(|driver| driver.destroy_stream(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: Handle) -> Status {
    call(|driver| driver.stream(stream).and_then(|stream| driver.synchronize_stream(stream)))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamQuery(stream: Handle) -> Status {
    call(|driver| driver.stream(stream).and_then(|stream| driver.poll(driver.current()?, driver.end(stream))))
}

/// No stream is ever captured here, so the mode is only kept.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuThreadExchangeStreamCaptureMode(mode: *mut u32) -> Status {
    thread_local!(static MODE: Cell<u32> = const { Cell::new(0) });
    call(|_| {
        // SAFETY: the caller gives a mode to exchange, or null.
        let mode = unsafe { mode.as_mut() }.filter(|mode| **mode <= 2).ok_or(Error::InvalidValue)?;
        *mode = MODE.replace(*mode);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Status {
    call(|driver| {
        Error::InvalidValue.unless(flags == 0)?;
        let stream = driver.stream(stream)?;
        if let Some((_, mark)) = driver.recorded(event)? {
            driver.wait(stream, mark);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: Out<Handle>, flags: u32) -> Status {
    answer(event, |driver| {
        Error::InvalidValue.unless(flags & !EVENT_FLAGS == 0)?;
        let (gpu, handle) = (driver.current()?, driver.new_handle());
        driver.events.insert(handle, Event { gpu, timed: flags & EVENT_DISABLE_TIMING == 0, record: None });
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventDestroy_v2(event: Handle) -> Status {
    call(|driver| driver.events.remove(&event).map(drop).ok_or(Error::InvalidHandle))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: Handle, stream: Handle) -> Status {
    call(|driver| {
        let (stream, gpu) = (driver.stream(stream)?, driver.event(event)?.gpu);
        driver.require_current(gpu, "event").and_then(|()| driver.record(event, stream))
    })
}

/// The two calls for whole contexts came with CUDA 12.5.
fn context_for_events(driver: &Driver, context: Handle) -> Result<usize> {
    Error::NotSupported.unless(settings::version()? >= 12050)?;
    driver.context(context).and_then(|gpu| driver.healthy(gpu).map(|()| gpu))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxRecordEvent(context: Handle, event: Handle) -> Status {
    call(|driver| {
        let gpu = context_for_events(driver, context)?;
        Error::InvalidHandle.unless(driver.event(event)?.gpu == gpu)?;
        let (ends, stream) = (driver.ends(gpu), driver.create_stream(gpu, Kind::NonBlocking));
        ends.into_iter().for_each(|mark| driver.wait(stream, mark));
        driver.record(event, stream).and_then(|()| driver.destroy_stream(stream))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxWaitEvent(context: Handle, event: Handle) -> Status {
    call(|driver| {
        let gpu = context_for_events(driver, context)?;
        driver.recorded(event)?.into_iter().for_each(|(_, mark)| driver.wait_everywhere(gpu, mark));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(event: Handle) -> Status {
    call(|driver| driver.recorded(event)?.map_or(Ok(()), |(gpu, mark)| driver.finish(gpu, mark)))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventQuery(event: Handle) -> Status {
    call(|driver| driver.recorded(event)?.map_or(Ok(()), |(gpu, mark)| driver.poll(gpu, mark)))
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
    answer(milliseconds, |driver| {
        let mut time = |handle| match driver.event(handle)? {
            Event { timed: true, record: Some((_, time)), .. } => time.get().copied().ok_or(Error::NotReady),
            _ => Err(Error::InvalidHandle),
        };
        let (start, end) = (time(start)?, time(end)?);
        Ok(1e3 * (end.duration_since(start).as_secs_f32() - start.duration_since(end).as_secs_f32()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
    cuEventElapsedTime_v2(milliseconds, start, end)
}
