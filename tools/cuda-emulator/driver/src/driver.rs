//! The state of the machine, behind one lock. Each GPU has one context: its primary one.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ptx::{Kernel, Order};

use crate::error::{Error, Result};
use crate::memory::space;
use crate::pool::Pool;
use crate::settings::Settings;
use crate::stream::{Backlog, Event, Mark, Stream};

/// What the API's opaque pointers hold. None is used twice, so a stale one is an error.
pub type Handle = usize;

/// GPU `n` has the context `FIRST_CONTEXT + n`, and the default pool `FIRST_POOL + n`.
pub const FIRST_CONTEXT: Handle = 0x1000;
pub const FIRST_POOL: Handle = 0x2000;
const FIRST_HANDLE: Handle = 0x3000;

thread_local! {
    /// The GPUs of this thread's stack of contexts. It is never dropped, because the destructors of the program's
    /// own thread-local variables may still call CUDA.
    pub static CONTEXTS: RefCell<ManuallyDrop<Vec<usize>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

pub struct Gpu {
    pub architecture: u32,
    /// How often its context is retained.
    pub retained: usize,
    /// The fault that ruined its context.
    pub fault: Option<Error>,
    /// What `cuCtxWaitEvent` has made its new streams wait for.
    pub barriers: Vec<Mark>,
}

pub struct Module {
    pub gpu: usize,
    pub functions: HashMap<String, Handle>,
    /// The addresses of its variables.
    pub variables: Vec<u64>,
}

pub struct Function {
    pub gpu: usize,
    pub kernel: Arc<Kernel>,
    pub max_dynamic_shared: usize,
}

/// Memory that the program has allocated on a GPU and not yet asked to free.
pub struct Lease {
    pub gpu: usize,
    pub size: usize,
    pub pool: Option<Handle>,
}

pub struct Driver {
    pub gpus: Vec<Gpu>,
    pub memory_size: usize,
    pub has_pools: bool,
    pub order: Order,
    pub streams: BTreeMap<Handle, Stream>,
    pub backlog: Backlog,
    pub events: HashMap<Handle, Event>,
    pub pools: HashMap<Handle, Pool>,
    pub leases: HashMap<u64, Lease>,
    pub modules: HashMap<Handle, Module>,
    pub functions: HashMap<Handle, Function>,
    next_handle: Handle,
}

impl Driver {
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { architectures, memory, has_pools, order } = settings;
        Error::NoDevice.unless(!architectures.is_empty())?;
        Ok(Self {
            pools: (0..architectures.len()).map(|gpu| (FIRST_POOL + gpu, Pool::new(gpu, 0))).collect(),
            gpus: architectures
                .into_iter()
                .map(|architecture| Gpu { architecture, retained: 0, fault: None, barriers: Vec::new() })
                .collect(),
            memory_size: memory,
            has_pools,
            order,
            streams: BTreeMap::new(),
            backlog: Backlog::default(),
            events: HashMap::new(),
            leases: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            next_handle: FIRST_HANDLE,
        })
    }

    pub fn new_handle(&mut self) -> Handle {
        self.next_handle += 16;
        self.next_handle
    }

    pub fn device(&self, ordinal: i32) -> Result<usize> {
        usize::try_from(ordinal).ok().filter(|&gpu| gpu < self.gpus.len()).ok_or(Error::InvalidDevice)
    }

    /// The GPU of a context.
    pub fn context(&self, handle: Handle) -> Result<usize> {
        handle.checked_sub(FIRST_CONTEXT).filter(|&gpu| gpu < self.gpus.len()).ok_or(Error::InvalidContext)
    }

    pub fn healthy(&self, gpu: usize) -> Result {
        self.gpus[gpu].fault.map_or(Ok(()), Err)
    }

    /// The GPU of this thread's context, which must be usable.
    pub fn current(&self) -> Result<usize> {
        let gpu = top_context()
            .ok_or_else(|| Error::InvalidContext.because("this thread has no current context"))?;
        Error::ContextIsDestroyed.unless(self.gpus[gpu].retained > 0)?;
        self.healthy(gpu).map(|()| gpu)
    }

    /// Checks that the context of `gpu`, which owns `what`, is current.
    pub fn require_current(&self, gpu: usize, what: &str) -> Result {
        match self.current()? {
            current if current == gpu => Ok(()),
            other => Err(Error::InvalidHandle
                .because(format!("the {what} is GPU {gpu}'s, and GPU {other} is current"))),
        }
    }

    /// Destroys a context with all that it owns, and so clears its fault.
    pub fn reset(&mut self, gpu: usize) {
        _ = self.synchronize(gpu);
        self.gpus[gpu].fault = None;
        self.streams.retain(|_, stream| stream.gpu != gpu);
        self.events.retain(|_, event| event.gpu != gpu);
        self.modules.retain(|_, module| module.gpu != gpu);
        self.functions.retain(|_, function| function.gpu != gpu);
        self.leases.retain(|_, lease| lease.gpu != gpu);
        self.pools.values_mut().filter(|pool| pool.gpu == gpu).for_each(Pool::empty);
        space().free_all(gpu);
    }
}

/// The GPU of this thread's context.
pub fn top_context() -> Option<usize> {
    CONTEXTS.with_borrow(|stack| stack.last().copied())
}
