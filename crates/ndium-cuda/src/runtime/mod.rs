//! A GPU: its context, its one stream, and what has been loaded on it.
//!
//! All of a GPU's work goes to one stream, from any thread. So it runs in the order in which it was
//! queued, and memory can be released as soon as its last use has been.

mod compiler;
mod disk_cache;
mod idle;
mod launch;
pub(crate) mod libraries;
mod memory;
mod pool;
mod statistics;
mod streams;
mod transfer;

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::panic::RefUnwindSafe;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, ptr};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
pub(crate) use launch::Arguments;
pub use libraries::use_pip_packages_in;
use ndium_core::{Backend, Device, Error, Result};
pub use statistics::Statistics;

use crate::{Execution, Settings};

/// One GPU. It is opened once, and never closed.
pub struct Gpu {
    name: String,
    model: String,
    ordinal: usize,
    /// The compute capability, such as 90.
    pub(crate) architecture: u32,
    capacity: launch::Capacity,
    context: sys::CUcontext,
    pub(crate) stream: sys::CUstream,
    /// What [`Device`] points to.
    this: OnceLock<&'static dyn Backend>,
    settings: Mutex<Settings>,
    counters: statistics::Counters,
    memory: memory::Memory,
    idleness: idle::Idleness,
    staging: transfer::Staging,
    kernels: launch::Loaded,
    pub(crate) cublas: crate::blas::cublas::Cublas,
    pub(crate) plans: crate::fourier::Plans,
    pub(crate) cusolver: crate::solvers::Handle,
}

// SAFETY: the driver's handles may be used from any thread, and the rest is behind locks.
unsafe impl Send for Gpu {}
// SAFETY: as above.
unsafe impl Sync for Gpu {}
impl RefUnwindSafe for Gpu {}

/// A place for each GPU, or why there is none.
static GPUS: OnceLock<Result<Vec<OnceLock<&'static Gpu>>, String>> = OnceLock::new();

/// Calls the driver, and turns a failure into a [`Failure`] that names the call.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match cudarc::driver::sys::$function($($argument),*) {
            cudarc::driver::sys::CUresult::CUDA_SUCCESS => Ok(()),
            status => Err($crate::runtime::Failure { call: stringify!($function), status }),
        }
    };
}
pub(crate) use driver;

/// A driver call that did not succeed.
pub(crate) struct Failure {
    pub call: &'static str,
    pub status: CUresult,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use CUresult::*;
        write!(f, "{} gave {:?}", self.call, self.status)?;
        match self.status {
            CUDA_ERROR_NOT_INITIALIZED => {
                f.write_str("; CUDA cannot be used in a child forked after it started")
            }
            CUDA_ERROR_ILLEGAL_ADDRESS | CUDA_ERROR_MISALIGNED_ADDRESS | CUDA_ERROR_LAUNCH_FAILED => f
                .write_str(
                    "; the GPU is lost to this process, and NDIUM_CUDA_DEBUG=1 shows which launch did it",
                ),
            _ => Ok(()),
        }
    }
}

/// A lock whose data is whole at every point where a panic could leave it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// The driver has started.
unsafe fn attribute(device: sys::CUdevice, attribute: Attribute) -> Result<usize, Failure> {
    let mut value = 0;
    // SAFETY: the call writes only the value.
    unsafe { driver!(cuDeviceGetAttribute(&raw mut value, attribute, device))? };
    Ok(value as usize)
}

/// While it lives, a GPU's context is current on this thread. Other libraries then get their own back.
///
/// A thread that had none keeps the first GPU's, which spares later calls a push and a pop. To CUDA's runtime, and so
/// to other libraries, a thread with no context is on that GPU already.
pub(crate) struct Bound {
    pushed: bool,
    on_this_thread: PhantomData<*const ()>,
}

impl Bound {
    fn to(context: sys::CUcontext, ordinal: usize) -> Result<Bound, Failure> {
        let mut current = ptr::null_mut();
        // SAFETY: the driver is loaded, and the context is retained for ever.
        unsafe {
            driver!(cuCtxGetCurrent(&raw mut current))?;
            if current.is_null() && ordinal == 0 {
                driver!(cuCtxSetCurrent(context))?;
                current = context;
            } else if current != context {
                driver!(cuCtxPushCurrent_v2(context))?;
            }
        }
        Ok(Bound { pushed: current != context, on_this_thread: PhantomData })
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if self.pushed {
            // SAFETY: this thread pushed a context.
            unsafe { sys::cuCtxPopCurrent_v2(&mut ptr::null_mut()) };
        }
    }
}

impl Gpu {
    fn slots() -> Result<&'static [OnceLock<&'static Gpu>], String> {
        let count = || libraries::start_driver().map(|count| (0..count).map(|_| OnceLock::new()).collect());
        GPUS.get_or_init(count).as_deref().map_err(String::clone)
    }

    /// How many GPUs the driver shows. Without a driver, there are none.
    pub fn count() -> usize {
        Gpu::slots().map_or(0, <[_]>::len)
    }

    /// The GPU with this number, or an error that says what is missing.
    pub fn open(ordinal: usize) -> Result<&'static Gpu> {
        static OPENING: Mutex<()> = Mutex::new(());
        let refuse = |reason: String| Error::no_device(&format!("cuda:{ordinal}"), reason);
        let slots = Gpu::slots().map_err(refuse)?;
        let place =
            slots.get(ordinal).ok_or_else(|| refuse(format!("the driver shows {} GPUs", slots.len())))?;
        let _alone = place.get().is_none().then(|| lock(&OPENING));
        if let Some(gpu) = place.get() {
            return Ok(gpu);
        }
        let failed = |failure: Failure| refuse(failure.to_string());
        // SAFETY: the driver has started.
        let (handle, architecture) = unsafe { Gpu::identify(ordinal) }.map_err(failed)?;
        compiler::Compiler::of(architecture).map_err(refuse)?;
        // SAFETY: likewise.
        let gpu = unsafe { Gpu::create(ordinal, handle, architecture) }.map_err(failed)?;
        let gpu: &'static Gpu = Box::leak(Box::new(gpu));
        gpu.this.get_or_init(|| gpu);
        gpu.configure(gpu.settings())?;
        Ok(place.get_or_init(|| gpu))
    }

    /// The driver's handle, and the architecture. This makes no context.
    unsafe fn identify(ordinal: usize) -> Result<(sys::CUdevice, u32), Failure> {
        let mut handle = 0;
        // SAFETY: the caller's conditions, and the call writes only the handle.
        unsafe {
            driver!(cuDeviceGet(&raw mut handle, ordinal as i32))?;
            let major = attribute(handle, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
            let minor = attribute(handle, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            Ok((handle, (10 * major + minor) as u32))
        }
    }

    unsafe fn create(ordinal: usize, handle: sys::CUdevice, architecture: u32) -> Result<Gpu, Failure> {
        static FROM_ENV: LazyLock<Settings> = LazyLock::new(Settings::from_env);
        let (mut context, mut stream, mut model) = (ptr::null_mut(), ptr::null_mut(), [0 as c_char; 256]);
        // SAFETY: each call writes only to the places that it is given, and the name keeps its last zero.
        unsafe {
            driver!(cuDeviceGetName(model.as_mut_ptr(), model.len() as i32 - 1, handle))?;
            // The primary context is the one that PyTorch and CuPy use too.
            driver!(cuDevicePrimaryCtxRetain(&raw mut context, handle))?;
            let _bound = Bound::to(context, ordinal)?;
            driver!(cuStreamCreate(&raw mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
            Ok(Gpu {
                name: format!("cuda:{ordinal}"),
                model: CStr::from_ptr(model.as_ptr()).to_string_lossy().into_owned(),
                ordinal,
                architecture,
                capacity: launch::Capacity {
                    multiprocessors: attribute(handle, Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
                    shared_bytes: attribute(
                        handle,
                        Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                    )?,
                },
                context,
                stream,
                this: OnceLock::new(),
                settings: Mutex::new(*FROM_ENV),
                counters: Default::default(),
                memory: memory::Memory::new(pool::Pool::new(handle, ordinal, stream)?),
                idleness: Default::default(),
                staging: Default::default(),
                kernels: Default::default(),
                cublas: Default::default(),
                plans: Default::default(),
                cusolver: Default::default(),
            })
        }
    }

    /// The GPU behind `device`, if it is one.
    pub fn of(device: Device) -> Option<&'static Gpu> {
        let opened = GPUS.get()?.as_ref().ok()?.iter().filter_map(OnceLock::get);
        opened.copied().find(|gpu| gpu.device() == device)
    }

    fn leaked(&self) -> &'static Gpu {
        // SAFETY: every `Gpu` that can be reached has been leaked.
        unsafe { &*ptr::from_ref(self) }
    }

    /// The handle that arrays hold.
    pub fn device(&self) -> Device {
        Device::new(self.leaked().this.get().expect("it is set when the GPU is opened"))
    }

    /// The driver's number for the GPU.
    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    /// The compute capability, such as 90.
    pub fn architecture(&self) -> u32 {
        self.architecture
    }

    pub(crate) fn label(&self) -> &str {
        &self.name
    }

    /// The product's name.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        *lock(&self.settings)
    }

    /// Changes the settings, for all threads. Arrays that exist stay where they are.
    pub fn configure(&self, settings: Settings) -> Result<()> {
        settings.check()?;
        let _bound = self.bind()?;
        self.memory.pool.retain_up_to(settings.pool_cap).map_err(|failure| self.fault(failure))?;
        *lock(&self.settings) = settings;
        Ok(())
    }

    /// Every call of the driver or of a vendor library needs this first.
    pub(crate) fn bind(&self) -> Result<Bound> {
        Bound::to(self.context, self.ordinal).map_err(|failure| self.fault(failure))
    }

    pub(crate) fn fault(&self, problem: impl fmt::Display) -> Error {
        Error::device_fault(self.device(), problem.to_string())
    }

    /// Runs calls of the driver, with the context bound.
    pub(crate) fn drive<R>(&self, calls: impl FnOnce() -> Result<R, Failure>) -> Result<R> {
        let _bound = self.bind()?;
        calls().map_err(|failure| self.fault(failure))
    }

    /// Waits for all earlier work.
    pub(crate) fn wait(&self) -> Result<()> {
        statistics::add(&self.counters.waits, 1);
        // SAFETY: the stream is this context's.
        self.drive(|| unsafe { driver!(cuStreamSynchronize(self.stream)) })
    }

    /// Follows each launch and each call of a vendor library that queues work.
    pub(crate) fn queued(&self, what: fmt::Arguments<'_>) -> Result<()> {
        statistics::add(&self.counters.launches, 1);
        self.follow_up(what)
    }

    /// Waits for what was just queued, and logs it, if the settings say so.
    fn follow_up(&self, what: fmt::Arguments<'_>) -> Result<()> {
        match self.settings() {
            Settings { debug: true, .. } => {
                let outcome = self.wait();
                eprintln!("ndium: {}: {what}: {}", self.name, if outcome.is_ok() { "ok" } else { "FAILED" });
                outcome.map_err(|error| match error {
                    Error::DeviceFault { problem, .. } => self.fault(format_args!("after {what}, {problem}")),
                    other => other,
                })
            }
            Settings { execution: Execution::Sequential, .. } => self.wait(),
            _ => Ok(()),
        }
    }
}
