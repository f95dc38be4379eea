//! Loading kernels and launching them.

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use ptx::{FaultKind, Launch, Loader};

use super::device::{DEFAULT_SHARED, MAX_BLOCK, MAX_GRID, MAX_THREADS, max_shared};
use super::{Out, Status, answer, call};
use crate::counts::counts;
use crate::driver::{Driver, Function, Handle, Module};
use crate::error::{Error, Result};
use crate::memory::{View, space};

// The values of `CUfunction_attribute`.
const MAX_THREADS_PER_BLOCK: u32 = 0;
const SHARED_SIZE: u32 = 1;
const LOCAL_SIZE: u32 = 3;
const REGISTERS: u32 = 4;
const PTX_VERSION: u32 = 5;
const BINARY_VERSION: u32 = 6;
const MAX_DYNAMIC_SHARED_SIZE: u32 = 8;

impl Loader for Module {
    fn place(&mut self, size: usize, contents: &[u8]) -> std::result::Result<u64, String> {
        let mut space = space();
        let address = space.allocate(self.gpu, size, true);
        self.variables.push(address);
        let host = space.find(None, address, size)?.host;
        // SAFETY: `find` checked the range, which nothing else knows of yet.
        let bytes = unsafe { std::slice::from_raw_parts_mut(host, size) };
        bytes.fill(0);
        bytes[..contents.len()].copy_from_slice(contents);
        Ok(address)
    }
}

impl Driver {
    fn function(&mut self, handle: Handle) -> Result<&mut Function> {
        self.require_current(self.functions.get(&handle).ok_or(Error::InvalidHandle)?.gpu, "function")?;
        self.functions.get_mut(&handle).ok_or(Error::InvalidHandle)
    }
}

impl Function {
    fn max_threads(&self) -> u32 {
        self.kernel.max_threads.map_or(MAX_THREADS, |bound| bound.min(MAX_THREADS.into()) as u32)
    }

    fn check(&self, grid: [u32; 3], block: [u32; 3], dynamic_shared: usize) -> Result {
        let fits = |shape: [u32; 3], limits: [u32; 3]| {
            shape.iter().zip(limits).all(|(n, max)| (1..=max).contains(n))
        };
        let why = if !fits(grid, MAX_GRID) {
            format!("grid {grid:?} is empty or exceeds {MAX_GRID:?}")
        } else if !fits(block, MAX_BLOCK) || block.iter().product::<u32>() > self.max_threads() {
            format!("block {block:?} is empty, or exceeds {MAX_BLOCK:?} or {} threads", self.max_threads())
        } else if dynamic_shared > self.max_dynamic_shared {
            format!("{dynamic_shared} bytes of dynamic shared memory exceed {}", self.max_dynamic_shared)
        } else {
            return Ok(());
        };
        Err(Error::InvalidValue.because(format!("kernel `{}`: {why}", self.kernel.name)))
    }
}

/// The PTX of an image, and whether the image is a cubin.
///
/// An image comes with no length, so a damaged one may claim bytes that are not mapped. Reading them through the
/// operating system makes that an error.
fn read_image(address: u64) -> Option<(String, bool)> {
    let memory = File::open("/proc/self/mem").expect("the emulator needs /proc");
    let prefix = |length| {
        let mut bytes = vec![0; length];
        memory.read_exact_at(&mut bytes, address).ok().map(|()| bytes)
    };
    if prefix(image::ELF_MAGIC.len())? == image::ELF_MAGIC {
        return Some((image::detach(prefix)?, true));
    }
    let (mut text, mut chunk) = (Vec::new(), [0; 4096]);
    loop {
        let count =
            memory.read_at(&mut chunk, address + text.len() as u64).ok().filter(|&count| count > 0)?;
        let end = chunk[..count].iter().position(|&byte| byte == 0);
        text.extend(&chunk[..end.unwrap_or(count)]);
        if end.is_some() {
            return String::from_utf8(text)
                .ok()
                .filter(|text| text.contains(".version"))
                .map(|text| (text, false));
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleLoadData(module: Out<Handle>, image: u64) -> Status {
    answer(module, |driver| {
        let gpu = driver.current()?;
        Error::InvalidValue.unless(image != 0)?;
        let damaged =
            || Error::InvalidImage.because("the image is damaged, or was compiled outside the emulator");
        let (text, is_cubin) = read_image(image).ok_or_else(damaged)?;
        let mut module = Module { gpu, functions: Default::default(), variables: Vec::new() };
        let parsed = ptx::Module::parse(&text, &mut module).map_err(|why| Error::InvalidPtx.because(why))?;
        let (target, own) = (parsed.target, driver.gpus[gpu].architecture);
        // PTX runs on any later GPU, and machine code only within its major version.
        if target > own || is_cubin && target / 10 != own / 10 {
            return Err(
                Error::NoBinaryForGpu.because(format!("the image is for sm_{target}, the GPU sm_{own}"))
            );
        }
        for kernel in parsed.kernels {
            let (handle, max_dynamic_shared) =
                (driver.new_handle(), DEFAULT_SHARED.saturating_sub(kernel.shared_bytes));
            module.functions.insert(kernel.name.clone(), handle);
            driver.functions.insert(handle, Function { gpu, kernel: Arc::new(kernel), max_dynamic_shared });
        }
        let handle = driver.new_handle();
        driver.modules.insert(handle, module);
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleUnload(module: Handle) -> Status {
    call(|driver| {
        driver.current()?;
        let module = driver.modules.remove(&module).ok_or(Error::InvalidHandle)?;
        let waited = driver.synchronize(module.gpu);
        module.functions.values().for_each(|function| drop(driver.functions.remove(function)));
        module.variables.iter().for_each(|&address| space().free(address));
        waited
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetFunction(
    function: Out<Handle>,
    module: Handle,
    name: *const c_char,
) -> Status {
    answer(function, |driver| {
        let module = driver.modules.get(&module).ok_or(Error::InvalidHandle)?;
        Error::InvalidValue.unless(!name.is_null())?;
        // SAFETY: the caller passes a string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        module.functions.get(&*name).copied().ok_or(Error::NotFound)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetAttribute(value: Out<u32>, attribute: u32, function: Handle) -> Status {
    answer(value, |driver| {
        let architecture = driver.gpus[driver.current()?].architecture;
        let function = driver.function(function)?;
        Ok(match attribute {
            MAX_THREADS_PER_BLOCK => function.max_threads(),
            SHARED_SIZE => function.kernel.shared_bytes as u32,
            LOCAL_SIZE => function.kernel.local_bytes as u32,
            // PTX does not say, so this is a number that limits no block.
            REGISTERS => 32,
            PTX_VERSION | BINARY_VERSION => architecture,
            MAX_DYNAMIC_SHARED_SIZE => function.max_dynamic_shared as u32,
            _ => {
                return Err(
                    Error::InvalidValue.because(format!("function attribute {attribute} is not emulated"))
                );
            }
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(function: Handle, attribute: u32, value: u32) -> Status {
    call(|driver| {
        let limit = max_shared(driver.gpus[driver.current()?].architecture);
        let function = driver.function(function)?;
        let fits = function.kernel.shared_bytes + value as usize <= limit;
        Error::InvalidValue.unless(attribute == MAX_DYNAMIC_SHARED_SIZE && fits)?;
        function.max_dynamic_shared = value as usize;
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared: u32,
    stream: Handle,
    arguments: *const *const u8,
    extra: *const c_void,
) -> Status {
    let (grid, block, dynamic_shared) =
        ([grid_x, grid_y, grid_z], [block_x, block_y, block_z], dynamic_shared as usize);
    call(|driver| {
        let (stream, order) = (driver.stream(stream)?, driver.order);
        let function = driver.function(function)?;
        function.check(grid, block, dynamic_shared)?;
        let (gpu, kernel) = (function.gpu, Arc::clone(&function.kernel));
        Error::NotSupported.unless(extra.is_null())?;
        Error::InvalidValue.unless(!arguments.is_null() || kernel.parameters.is_empty())?;
        let mut parameters = Vec::new();
        for (index, place) in kernel.parameters.iter().enumerate() {
            parameters.resize(place.start, 0);
            // SAFETY: the caller passes a pointer to each of the kernel's arguments.
            parameters.extend(unsafe { std::slice::from_raw_parts(*arguments.add(index), place.len()) });
        }
        let launch = Launch { grid, block, dynamic_shared, parameters, order };
        counts().launches += 1;
        driver.enqueue(stream, 0, move || {
            kernel
                .launch(&launch, &View(gpu))
                .map_err(|fault| {
                    let error = match fault.kind {
                        FaultKind::IllegalAddress => Error::IllegalAddress,
                        FaultKind::Misaligned => Error::MisalignedAddress,
                        FaultKind::Failed => Error::LaunchFailed,
                    };
                    error.because(format!("GPU {gpu}, {}", fault.message))
                })
                .map(|work| counts().add(work))
        });
        Ok(())
    })
}
