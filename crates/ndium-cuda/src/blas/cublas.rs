//! cuBLAS's handle, and its forms of our arguments.

use std::ptr;
use std::sync::Mutex;

use cudarc::cublas::sys::{self, cublasHandle_t, cublasStatus_t as Status};
use ndium_core::primitive::{Diagonal, Side, Triangle};
use ndium_core::{Error, Result, Scalar};

use crate::Gpu;
use crate::runtime::libraries::{Library, OLDEST_MAJOR, vendor};
use crate::runtime::lock;

/// The copy of cuBLAS that ndium calls. A product loads it.
pub static LIBRARY: Library = Library::new("cuBLAS", "nvidia-cublas", "cublas", &["cublasLt"]);

/// A GPU's handle, once it has been needed. It keeps the small workspace that cuBLAS allocates with it.
#[derive(Default)]
pub struct Cublas(Mutex<Option<cublasHandle_t>>);

/// Calls whichever of four functions is for `dtype`, with the handle before the arguments.
macro_rules! typed {
    ($gpu:expr, $dtype:expr, [$f32:ident, $f64:ident, $c32:ident, $c64:ident], $($argument:tt)+) => {
        match $dtype {
            ndium_core::DType::F32 => $crate::blas::cublas::call!($gpu, $f32($($argument)+)),
            ndium_core::DType::F64 => $crate::blas::cublas::call!($gpu, $f64($($argument)+)),
            ndium_core::DType::ComplexF32 => $crate::blas::cublas::call!($gpu, $c32($($argument)+)),
            _ => $crate::blas::cublas::call!($gpu, $c64($($argument)+)),
        }
    };
}

/// Calls a function that queues work, with the handle before the arguments.
macro_rules! call {
    ($gpu:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $gpu.cublas(stringify!($function), |handle| {
            $crate::vendor!($crate::blas::cublas::LIBRARY, cudarc::cublas::sys::$function(handle, $($argument),*))
        })
    };
}
pub(crate) use {call, typed};

impl Gpu {
    /// Makes one call of cuBLAS that queues work.
    pub(crate) fn cublas(&self, name: &str, call: impl FnOnce(cublasHandle_t) -> Status) -> Result<()> {
        let _bound = self.bind()?;
        let mut place = lock(&self.cublas.0);
        let handle = match *place {
            Some(handle) => handle,
            None => *place.insert(self.open_cublas()?),
        };
        self.check_cublas(name, call(handle))?;
        drop(place);
        self.queued(format_args!("{name}"))
    }

    fn check_cublas(&self, name: &str, status: Status) -> Result<()> {
        match status {
            Status::CUBLAS_STATUS_SUCCESS => Ok(()),
            // cuBLAS does not say how much it wanted.
            Status::CUBLAS_STATUS_ALLOC_FAILED => Err(Error::out_of_memory(0, self.device())),
            _ => Err(self.fault(format_args!("{name} gave {status:?}"))),
        }
    }

    /// A new handle reads scalars from the host, and uses neither atomics nor TF32.
    fn open_cublas(&self) -> Result<cublasHandle_t> {
        LIBRARY.load().map_err(|problem| self.fault(problem))?;
        let (mut handle, mut version) = (ptr::null_mut(), 0);
        // SAFETY: the library is loaded and the context bound. Each call writes only to the place that it is given.
        unsafe {
            if vendor!(LIBRARY, sys::cublasCreate_v2(&raw mut handle)) != Status::CUBLAS_STATUS_SUCCESS {
                // Our pool may be holding the memory that it needs.
                self.trim()?;
                self.check_cublas("cublasCreate", vendor!(LIBRARY, sys::cublasCreate_v2(&raw mut handle)))?;
            }
            let mut set_up = || {
                self.check_cublas(
                    "cublasGetVersion",
                    vendor!(LIBRARY, sys::cublasGetVersion_v2(handle, &raw mut version)),
                )?;
                if version / 10_000 < OLDEST_MAJOR {
                    return Err(self.fault(format_args!(
                        "cuBLAS is version {version}, and ndium needs {OLDEST_MAJOR} or later"
                    )));
                }
                self.check_cublas(
                    "cublasSetStream",
                    vendor!(LIBRARY, sys::cublasSetStream_v2(handle, self.stream.cast())),
                )?;
                // Otherwise the partial sums of a half-precision product may be rounded to half precision.
                let mode = sys::cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
                self.check_cublas("cublasSetMathMode", vendor!(LIBRARY, sys::cublasSetMathMode(handle, mode)))
            };
            set_up().map(|()| handle).inspect_err(|_| _ = vendor!(LIBRARY, sys::cublasDestroy_v2(handle)))
        }
    }
}

/// A scalar in the working type, aligned as CUDA's double complex. A routine that wants a real number finds the
/// real part first.
#[repr(C, align(16))]
pub struct Coefficient([u64; 2]);

impl Coefficient {
    pub fn new(value: Scalar, conjugate: bool) -> Coefficient {
        let z = value.to_complex();
        Coefficient(
            Scalar::from_complex(value.dtype().working(), if conjugate { z.conj() } else { z }).words(),
        )
    }

    pub fn pointer<T>(&self) -> *const T {
        ptr::from_ref(self).cast()
    }
}

/// cuBLAS conjugates only what it transposes.
pub fn operation(transposed: bool, conjugated: bool) -> sys::cublasOperation_t {
    match (transposed, conjugated) {
        (false, _) => sys::cublasOperation_t::CUBLAS_OP_N,
        (true, false) => sys::cublasOperation_t::CUBLAS_OP_T,
        (true, true) => sys::cublasOperation_t::CUBLAS_OP_C,
    }
}

/// Where `triangle` is, after its matrix is transposed or not.
pub fn fill(triangle: Triangle, transposed: bool) -> sys::cublasFillMode_t {
    match (triangle == Triangle::Lower) != transposed {
        true => sys::cublasFillMode_t::CUBLAS_FILL_MODE_LOWER,
        false => sys::cublasFillMode_t::CUBLAS_FILL_MODE_UPPER,
    }
}

/// Where the factor on `side` stands, after the product is transposed or not.
pub fn side(side: Side, transposed: bool) -> sys::cublasSideMode_t {
    match (side == Side::Left) != transposed {
        true => sys::cublasSideMode_t::CUBLAS_SIDE_LEFT,
        false => sys::cublasSideMode_t::CUBLAS_SIDE_RIGHT,
    }
}

pub fn diagonal(diagonal: Diagonal) -> sys::cublasDiagType_t {
    match diagonal {
        Diagonal::Stored => sys::cublasDiagType_t::CUBLAS_DIAG_NON_UNIT,
        Diagonal::Unit => sys::cublasDiagType_t::CUBLAS_DIAG_UNIT,
    }
}
