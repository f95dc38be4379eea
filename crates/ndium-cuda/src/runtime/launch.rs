//! Finding a kernel, compiling it if need be, and launching it.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::{Arc, Mutex};

use cudarc::driver::sys;
use cudarc::driver::sys::CUfunction_attribute::{
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
};
use ndium_core::{Address, Result, Scalar};
use smallvec::SmallVec;

use super::{Failure, Gpu, compiler, disk_cache, driver, lock, statistics};
use crate::kernels::{Kernel, Key, MOST_THREADS};

/// What a GPU has room for.
pub(super) struct Capacity {
    pub multiprocessors: usize,
    pub shared_bytes: usize,
}

/// What has been loaded on a GPU.
#[derive(Default)]
pub(super) struct Loaded {
    functions: Mutex<HashMap<Key, sys::CUfunction>>,
    /// By source. Each has a lock of its own, so that different ones compile side by side.
    modules: Mutex<HashMap<String, Arc<Mutex<Module>>>>,
}

#[derive(Default)]
struct Module(Option<sys::CUmodule>);

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}

/// A kernel's arguments, in order.
///
/// Each starts on a word, of which the driver takes as many bytes as the parameter has. So a word serves
/// any pointer, or any integer that can hold its value.
#[derive(Default)]
pub(crate) struct Arguments {
    words: SmallVec<[u64; 64]>,
    starts: SmallVec<[usize; 16]>,
    shared_bytes: usize,
}

impl Arguments {
    /// Gives each block so many bytes of `dynamic_shared` memory, up to [`Gpu::shared_bytes`] with its static memory.
    pub fn shared(self, shared_bytes: usize) -> Arguments {
        Arguments { shared_bytes, ..self }
    }

    /// A structure whose fields are all sizes.
    pub fn sizes(self, sizes: impl IntoIterator<Item = usize>) -> Arguments {
        self.structure(sizes.into_iter().map(|size| size as u64))
    }

    /// A structure whose fields are all words.
    pub fn structure(mut self, words: impl IntoIterator<Item = u64>) -> Arguments {
        self.starts.push(self.words.len());
        self.words.extend(words);
        self
    }

    pub fn size(self, value: usize) -> Arguments {
        self.structure([value as u64])
    }

    pub fn address(self, address: Address) -> Arguments {
        self.size(address.0.addr())
    }

    /// A parameter of the scalar's type, or `Scalars` of them all.
    pub fn scalars(self, values: &[Scalar]) -> Arguments {
        // C++ has no empty array.
        let padding = values.is_empty().then_some([0; 2]);
        self.structure(values.iter().map(|value| value.words()).chain(padding).flatten())
    }
}

impl Gpu {
    /// The threads in a block: a power of two.
    pub(crate) fn block(&self) -> usize {
        self.block_of(MOST_THREADS)
    }

    /// The threads in a block of a `SIZED_KERNEL`: the power of two that is `wanted`, if the settings allow.
    pub(crate) fn block_of(&self, wanted: usize) -> usize {
        (1 << self.settings().max_block.ilog2()).min(wanted)
    }

    /// How many blocks run at once is a small multiple of this.
    pub(crate) fn multiprocessors(&self) -> usize {
        self.capacity.multiprocessors
    }

    /// The most shared memory that a block can have.
    pub(crate) fn shared_bytes(&self) -> usize {
        self.capacity.shared_bytes
    }

    /// Launches a kernel that visits `items` with `for_each`, so that any number of threads can serve.
    ///
    /// # Safety
    /// The arguments are those of the kernel, and keep it within live memory of this GPU.
    pub(crate) unsafe fn launch(
        &self,
        kernel: &Kernel<'_>,
        items: usize,
        arguments: Arguments,
    ) -> Result<()> {
        let block = self.block();
        // SAFETY: the caller's conditions.
        unsafe { self.launch_blocks(kernel, items.div_ceil(block), block, arguments) }
    }

    /// Launches a kernel that visits `blocks` with `for_each_block`. `block` comes from [`Gpu::block_of`].
    ///
    /// # Safety
    /// As for [`Gpu::launch`].
    pub(crate) unsafe fn launch_blocks(
        &self,
        kernel: &Kernel<'_>,
        blocks: usize,
        block: usize,
        mut arguments: Arguments,
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let _bound = self.bind()?;
        let (function, grid) = (self.function(kernel)?, blocks.min(self.settings().max_grid as usize) as u32);
        let words = arguments.words.as_mut_ptr();
        let mut pointers: SmallVec<[*mut c_void; 16]> =
            arguments.starts.iter().map(|&start| words.wrapping_add(start).cast()).collect();
        // SAFETY: the caller's conditions. The driver copies the arguments before it returns.
        let launched = unsafe {
            driver!(cuLaunchKernel(
                function,
                grid,
                1,
                1,
                block as u32,
                1,
                1,
                arguments.shared_bytes as u32,
                self.stream,
                pointers.as_mut_ptr(),
                ptr::null_mut()
            ))
        };
        launched.map_err(|failure| self.fault(failure))?;
        self.queued(format_args!("{}, grid {grid}, block {block}", kernel.name))
    }

    fn function(&self, kernel: &Kernel<'_>) -> Result<sys::CUfunction> {
        let key = kernel.key();
        if let Some(&function) = lock(&self.kernels.functions).get(&key) {
            return Ok(function);
        }
        let source = kernel.source();
        let place = Arc::clone(lock(&self.kernels.modules).entry(source.clone()).or_default());
        let Module(module) = &mut *lock(&place);
        let module = match *module {
            Some(loaded) => loaded,
            None => *module.insert(self.load(&source)?),
        };
        let (name, mut function) = (CString::new(kernel.name).expect("it is an identifier"), ptr::null_mut());
        // SAFETY: the module is never unloaded, and each call writes only to the place that it is given.
        self.drive(|| unsafe {
            driver!(cuModuleGetFunction(&raw mut function, module, name.as_ptr()))?;
            // Unless it asks, a function may have only 48 KiB.
            let mut fixed = 0;
            driver!(cuFuncGetAttribute(&raw mut fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))?;
            let rest = self.shared_bytes() as i32 - fixed;
            driver!(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, rest))
        })?;
        lock(&self.kernels.functions).insert(key, function);
        Ok(function)
    }

    fn load(&self, source: &str) -> Result<sys::CUmodule> {
        let load = |cubin: &[u8]| -> Result<_, Failure> {
            let mut module = ptr::null_mut();
            // SAFETY: the image is one that NVRTC made.
            unsafe { driver!(cuModuleLoadData(&raw mut module, cubin.as_ptr().cast()))? };
            Ok(module)
        };
        let nvrtc = compiler::Compiler::of(self.architecture).map_err(|problem| self.fault(problem))?;
        let (version, options) = (nvrtc.version, compiler::options(self.architecture));
        let key = format!("NVRTC {version:?} {options:?}\n{source}");
        if let Some(Ok(module)) = disk_cache::read(&key).map(|cubin| load(&cubin)) {
            statistics::add(&self.counters.cache_hits, 1);
            return Ok(module);
        }
        let cubin = nvrtc.compile(source, &options).map_err(|problem| self.fault(problem))?;
        statistics::add(&self.counters.compilations, 1);
        disk_cache::write(&key, &cubin);
        load(&cubin).map_err(|failure| self.fault(failure))
    }
}
