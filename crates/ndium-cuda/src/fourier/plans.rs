//! cuFFT's plans, of which the most recently used are kept.

use std::sync::Mutex;

use cudarc::cufft::sys::{self, cufftHandle, cufftResult as Status, cufftType as Type};
use ndium_core::primitive::{Direction, Transform};
use ndium_core::{Address, DType, Error, Result};

use crate::Gpu;
use crate::runtime::libraries::Library;
use crate::runtime::lock;

static LIBRARY: Library =
    Library::new("cuFFT", "nvidia-cufft", &["nvJitLink", "cufft"], sys::is_culib_present);

/// A plan holds tables on the GPU, outside our pool. Its work area, which is far larger, is taken for each call.
const MOST_PLANS: usize = 32;

/// The most recently used comes last.
#[derive(Default)]
pub struct Plans(Mutex<Vec<Plan>>);

struct Plan {
    batch: Batch,
    handle: cufftHandle,
    work_bytes: usize,
}

/// The distances, in elements, within a line and between lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spacing {
    pub stride: i64,
    pub distance: i64,
}

/// All that a plan depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    kind: Type,
    len: usize,
    lines: usize,
    /// For the input and for the output.
    sides: [(usize, Spacing); 2],
}

impl Batch {
    pub fn new(transform: &Transform, precision: DType, lines: usize, sides: [Spacing; 2]) -> Batch {
        let [single, double] = match transform.direction {
            Direction::Forward | Direction::Inverse => [Type::CUFFT_C2C, Type::CUFFT_Z2Z],
            Direction::FromReal => [Type::CUFFT_R2C, Type::CUFFT_D2Z],
            Direction::ToReal => [Type::CUFFT_C2R, Type::CUFFT_Z2D],
        };
        let (kind, extents) = (
            if precision == DType::F32 { single } else { double },
            transform.direction.extents(transform.len),
        );
        Batch { kind, len: transform.len, lines, sides: [0, 1].map(|side| (extents[side], sides[side])) }
    }
}

/// Calls cuFFT, and turns a failure into an error that names the call.
macro_rules! cufft {
    ($gpu:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match sys::$function($($argument),*) {
            Status::CUFFT_SUCCESS => Ok(()),
            // cuFFT does not say how much it wanted.
            Status::CUFFT_ALLOC_FAILED => Err(Error::out_of_memory(0, $gpu.device())),
            status => Err($gpu.fault(format_args!("{} gave {status:?}", stringify!($function)))),
        }
    };
}

impl Gpu {
    /// # Safety
    /// The lines of `batch` lie in live memory at both addresses, which are aligned as complex numbers. They are
    /// disjoint, or from complex to complex the same.
    pub(super) unsafe fn execute(
        &self,
        batch: Batch,
        inverse: bool,
        from: Address,
        to: Address,
    ) -> Result<()> {
        let _bound = self.bind()?;
        // The lock also keeps another thread from changing the work area before the transform is queued.
        let mut plans = lock(&self.plans.0);
        let plan = match plans.iter().rposition(|plan| plan.batch == batch) {
            Some(place) => plans.remove(place),
            None => self.plan_among(&mut plans, batch)?,
        };
        let Plan { handle, work_bytes, .. } = plan;
        plans.push(plan);
        let (work, sign, from, to) = (self.take(work_bytes)?, if inverse { 1 } else { -1 }, from.0, to.0);
        // SAFETY: the caller's conditions. The stream orders the work area's release after its use.
        unsafe {
            if work_bytes > 0 {
                cufft!(self, cufftSetWorkArea(handle, work.start().0.cast()))?;
            }
            match batch.kind {
                Type::CUFFT_C2C => cufft!(self, cufftExecC2C(handle, from.cast(), to.cast(), sign)),
                Type::CUFFT_Z2Z => cufft!(self, cufftExecZ2Z(handle, from.cast(), to.cast(), sign)),
                Type::CUFFT_R2C => cufft!(self, cufftExecR2C(handle, from.cast(), to.cast())),
                Type::CUFFT_D2Z => cufft!(self, cufftExecD2Z(handle, from.cast(), to.cast())),
                Type::CUFFT_C2R => cufft!(self, cufftExecC2R(handle, from.cast(), to.cast())),
                Type::CUFFT_Z2D => cufft!(self, cufftExecZ2D(handle, from.cast(), to.cast())),
            }?;
        }
        drop(plans);
        self.queued(format_args!("{:?}, {} lines of {}", batch.kind, batch.lines, batch.len))
    }

    /// A new plan, for which room is made among `plans`.
    fn plan_among(&self, plans: &mut Vec<Plan>, batch: Batch) -> Result<Plan> {
        LIBRARY.load().map_err(|problem| self.fault(problem))?;
        if plans.len() == MOST_PLANS {
            // Queued work may still use a plan's tables. Dropping several at once makes the wait rare.
            self.wait()?;
            self.destroy(plans.drain(..MOST_PLANS / 4));
        }
        self.plan(batch).or_else(|_| {
            // cuFFT reports a lack of memory under several names, and our pool or other plans may be holding it.
            self.trim()?;
            self.destroy(plans.drain(..));
            self.plan(batch)
        })
    }

    fn destroy(&self, plans: impl Iterator<Item = Plan>) {
        // SAFETY: each plan exists, and its work is done.
        plans.for_each(|plan| _ = unsafe { sys::cufftDestroy(plan.handle) });
    }

    fn plan(&self, batch: Batch) -> Result<Plan> {
        let (mut handle, mut work_bytes, mut len) = (0, 0, batch.len as i64);
        // Without these extents, cuFFT would ignore the spacing.
        let [(mut before, from), (mut after, to)] =
            batch.sides.map(|(extent, spacing)| (extent as i64, spacing));
        // SAFETY: the library is loaded and the context bound. The rank is 1, so each array has one element.
        unsafe {
            cufft!(self, cufftCreate(&raw mut handle))?;
            let mut set_up = || {
                cufft!(self, cufftSetAutoAllocation(handle, 0))?;
                #[rustfmt::skip]
                cufft!(self, cufftMakePlanMany64(
                    handle, 1, &raw mut len, &raw mut before, from.stride, from.distance,
                    &raw mut after, to.stride, to.distance, batch.kind, batch.lines as i64, &raw mut work_bytes,
                ))?;
                cufft!(self, cufftSetStream(handle, self.stream.cast()))
            };
            set_up().inspect_err(|_| _ = sys::cufftDestroy(handle))?;
        }
        Ok(Plan { batch, handle, work_bytes })
    }
}
