//! cuSOLVER's handle, and what all its routines need: workspaces, statuses and `info`.

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use cudarc::cusolver::sys::{self, cudaDataType, cusolverStatus_t as Status};
use ndium_core::{Buffer, DType, Error, Result};

use super::job::Job;
use super::staging::STAGING;
use super::teams::Share;
use super::verdict::Finding;
use crate::Gpu;
use crate::runtime::libraries::{Library, vendor};
use crate::runtime::lock;

pub(super) static CUSOLVER: Library =
    Library::new("cuSOLVER", "nvidia-cusolver", "cusolver", &["nvJitLink", "cusparse", "cublasLt", "cublas"]);

/// A GPU's place for its [`Session`], which is opened on first use and never closed.
#[derive(Default)]
pub(crate) struct Handle(Mutex<Option<Session>>);

/// The handle, on the GPU's stream, and the generic routines' options, at their defaults.
#[derive(Clone, Copy)]
pub struct Session {
    pub handle: sys::cusolverDnHandle_t,
    pub options: sys::cusolverDnParams_t,
}

// SAFETY: cuSOLVER's objects may be used from any thread, one at a time.
unsafe impl Send for Session {}

fn check(gpu: &Gpu, call: &str, status: Status, bytes: usize) -> Result<()> {
    match status {
        Status::CUSOLVER_STATUS_SUCCESS => Ok(()),
        Status::CUSOLVER_STATUS_ALLOC_FAILED => Err(Error::out_of_memory(bytes, gpu.device())),
        _ => Err(gpu.fault(format_args!("cuSOLVER's {call} gave {status:?}"))),
    }
}

impl Session {
    /// The context must be bound.
    fn open(gpu: &Gpu) -> Result<Session> {
        CUSOLVER.load().map_err(|problem| gpu.fault(problem))?;
        let mut new = Session { handle: ptr::null_mut(), options: ptr::null_mut() };
        // SAFETY: the library is there, and each call writes only the place that it is given.
        unsafe {
            check(gpu, "Create", vendor!(CUSOLVER, sys::cusolverDnCreate(&raw mut new.handle)), 0)?;
            check(
                gpu,
                "SetStream",
                vendor!(CUSOLVER, sys::cusolverDnSetStream(new.handle, gpu.stream.cast())),
                0,
            )?;
            check(
                gpu,
                "CreateParams",
                vendor!(CUSOLVER, sys::cusolverDnCreateParams(&raw mut new.options)),
                0,
            )?;
        }
        Ok(new)
    }
}

/// Whether the library has a routine that not every version has. Calling a missing one would panic.
pub fn has(gpu: &Gpu, symbol: &str) -> Result<bool> {
    CUSOLVER.has(symbol).map_err(|problem| gpu.fault(problem))
}

pub fn data_type(dtype: DType) -> cudaDataType {
    match dtype {
        DType::F32 => cudaDataType::CUDA_R_32F,
        DType::F64 => cudaDataType::CUDA_R_64F,
        DType::ComplexF32 => cudaDataType::CUDA_C_32F,
        _ => cudaDataType::CUDA_C_64F,
    }
}

/// What a routine says that it needs. The generic ones count bytes, and the typed ones elements.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub device: usize,
    pub host: usize,
    pub elements: i32,
    /// Whether the device's workspace is to be cleared before each call.
    pub zeros: bool,
}

/// One call of a routine, or the question of what it needs.
pub struct Call {
    pub session: Session,
    /// The first matrix, and how many there are.
    pub matrix: usize,
    pub count: i32,
    /// Whether the routine's `_bufferSize` is to fill in `needs`. If not, the workspaces meet them.
    pub is_query: bool,
    pub needs: Needs,
    pub device: *mut c_void,
    pub host: *mut c_void,
    pub info: *mut i32,
}

impl Job<'_> {
    /// Runs a routine on all the job's matrices, `batch` at a time, and reports those whose `info` is not zero.
    ///
    /// # Safety
    /// `routine` makes one valid call of cuSOLVER, on the matrices that it is told.
    pub unsafe fn cusolver(
        &self,
        name: &str,
        batch: usize,
        if_positive: Finding,
        routine: impl Fn(&mut Call) -> Status,
    ) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let (gpu, info) = (self.gpu, self.take_filled(size_of::<i32>(), 0)?);
        let (_bound, mut place) = (gpu.bind()?, lock(&gpu.cusolver.0));
        let session = match *place {
            Some(session) => session,
            None => *place.insert(Session::open(gpu)?),
        };
        // The first call is the largest, so its workspaces serve them all.
        let mut call = Call {
            session,
            matrix: 0,
            count: batch.min(self.count) as i32,
            is_query: true,
            needs: Needs::default(),
            device: ptr::null_mut(),
            host: ptr::null_mut(),
            info: ptr::null_mut(),
        };
        check(gpu, name, routine(&mut call), 0)?;
        let Needs { device, host, elements, zeros } = call.needs;
        let elements = usize::try_from(elements).map_err(|_| {
            gpu.fault(format_args!("the workspace of cuSOLVER's {name} is too large to count"))
        })?;
        // A null workspace may be refused even where none is needed.
        let bytes = (device + elements * self.dtype.size()).max(1);
        let on_device = gpu.take(bytes)?;
        let on_host =
            Buffer::on_heap(host.max(1), 64).ok_or_else(|| Error::out_of_memory(host, gpu.device()))?;
        (call.is_query, call.device, call.host) =
            (false, on_device.start().0.cast(), on_host.start().0.cast());

        let queued = (0..self.count).step_by(batch).try_for_each(|matrix| {
            (call.matrix, call.count) = (matrix, batch.min(self.count - matrix) as i32);
            call.info = info.start().0.cast::<i32>().wrapping_add(matrix);
            if zeros {
                // SAFETY: the workspace has that many bytes.
                unsafe { gpu.fill(on_device.start(), bytes, 0)? };
            }
            check(gpu, name, routine(&mut call), bytes)?;
            gpu.queued(format_args!("cuSOLVER's {name}"))
        });
        // The host's workspace is not released in the order of the stream.
        queued.and(if host > 0 { gpu.wait() } else { Ok(()) })?;
        drop(place);
        // SAFETY: each matrix has its `info`.
        unsafe {
            self.launch(STAGING, "report_info", Share::threads(1), |arguments| {
                arguments.address(info.start()).size(if_positive as usize)
            })
        }
    }
}
