//! cuFFT's plans, of which the most recently used are kept.

use std::sync::Mutex;

use cudarc::cufft::sys::{self, cufftHandle, cufftResult as Status, cufftType as Type};
use ndium_core::primitive::Direction;
use ndium_core::{Address, DType, Error, Result};

use super::{Grid, Lens};
use crate::Gpu;
use crate::runtime::libraries::{Library, vendor};
use crate::runtime::lock;

static LIBRARY: Library = Library::new("cuFFT", "nvidia-cufft", "cufft", &["nvJitLink"]);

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

/// The distances, in elements, within a grid and between grids.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spacing {
    pub stride: i64,
    pub distance: i64,
}

/// All that a plan depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    kind: Type,
    lens: Lens,
    count: usize,
    /// For the input and for the output, the extent of the last axis and the spacing.
    sides: [(usize, Spacing); 2],
}

impl Batch {
    pub fn new(grid: &Grid, precision: DType, count: usize, sides: [Spacing; 2]) -> Batch {
        let [single, double] = match grid.direction {
            Direction::Forward | Direction::Inverse => [Type::CUFFT_C2C, Type::CUFFT_Z2Z],
            Direction::FromReal => [Type::CUFFT_R2C, Type::CUFFT_D2Z],
            Direction::ToReal => [Type::CUFFT_C2R, Type::CUFFT_Z2D],
        };
        let (kind, extents) =
            (if precision == DType::F32 { single } else { double }, grid.direction.extents(grid.lens[2]));
        Batch { kind, lens: grid.lens, count, sides: [0, 1].map(|side| (extents[side], sides[side])) }
    }
}

/// Calls cuFFT, and turns a failure into an error that names the call.
macro_rules! cufft {
    ($gpu:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match vendor!(LIBRARY, sys::$function($($argument),*)) {
            Status::CUFFT_SUCCESS => Ok(()),
            // cuFFT does not say how much it wanted.
            Status::CUFFT_ALLOC_FAILED => Err(Error::out_of_memory(0, $gpu.device())),
            status => Err($gpu.fault(format_args!("{} gave {status:?}", stringify!($function)))),
        }
    };
}

impl Gpu {
    /// # Safety
    /// The grids of `batch` lie in live memory at both addresses, which are aligned as complex numbers. They are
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
        self.queued(format_args!("{:?}, {} of {:?}", batch.kind, batch.count, batch.lens))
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
        plans.for_each(|plan| _ = unsafe { vendor!(LIBRARY, sys::cufftDestroy(plan.handle)) });
    }

    fn plan(&self, batch: Batch) -> Result<Plan> {
        let (mut handle, mut work_bytes, mut lens) = (0, 0, batch.lens.map(|len| len as i64));
        let unused = lens[..2].iter().take_while(|&&len| len == 1).count();
        let [(mut before, from), (mut after, to)] =
            batch.sides.map(|(extent, spacing)| ([lens[0], lens[1], extent as i64], spacing));
        // Without the extents, cuFFT takes both sides to have no gaps.
        let is_dense = [(before, from), (after, to)]
            .iter()
            .all(|(extents, spacing)| *spacing == Spacing { stride: 1, distance: extents.iter().product() });
        let [before, after] = [&mut before, &mut after]
            .map(|extents| if is_dense { std::ptr::null_mut() } else { extents[unused..].as_mut_ptr() });
        let lens = &mut lens[unused..];
        // SAFETY: the library is loaded and the context bound. Each array has an element for each axis.
        unsafe {
            cufft!(self, cufftCreate(&raw mut handle))?;
            let mut set_up = || {
                cufft!(self, cufftSetAutoAllocation(handle, 0))?;
                #[rustfmt::skip]
                cufft!(self, cufftMakePlanMany64(
                    handle, lens.len() as i32, lens.as_mut_ptr(), before, from.stride, from.distance,
                    after, to.stride, to.distance, batch.kind, batch.count as i64, &raw mut work_bytes,
                ))?;
                cufft!(self, cufftSetStream(handle, self.stream.cast()))
            };
            set_up().inspect_err(|_| _ = vendor!(LIBRARY, sys::cufftDestroy(handle)))?;
        }
        Ok(Plan { batch, handle, work_bytes })
    }
}
