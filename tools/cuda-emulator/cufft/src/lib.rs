//! A stand-in for `libcufft.so`: batches of transforms over one to three axes, in a work area that the caller provides.
//!
//! Each export has the signature and the safety contract that `cufft.h` gives it. It checks its arguments at once,
//! and says on standard error what is wrong with them. The work runs later, on the plan's stream.
#![allow(non_snake_case, unsafe_code)]

mod batch;

use std::sync::{Arc, Mutex, PoisonError};

use vendor::{Context, Type};

use crate::batch::{Batch, Side};

/// A `cufftResult` other than success.
#[derive(Clone, Copy)]
enum Error {
    InvalidPlan = 1,
    InvalidType = 3,
    InvalidValue = 4,
    ExecFailed = 6,
    SetupFailed = 7,
    InvalidSize = 8,
    NoWorkspace = 13,
}

type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    fn unless(self, condition: bool, reason: &str) -> Result {
        if !condition {
            eprintln!("cuda-emulator: cuFFT: {reason}");
        }
        condition.then_some(()).ok_or(self)
    }
}

struct Plan {
    context: Context,
    stream: usize,
    allocates: bool,
    work_area: u64,
    /// Queued work holds it weakly, and so finds out if the plan is destroyed first.
    batch: Option<Arc<Batch>>,
}

/// A handle is a place in this list, which is never used again.
static PLANS: Mutex<Vec<Option<Plan>>> = Mutex::new(Vec::new());

fn with_plans(body: impl FnOnce(&mut Vec<Option<Plan>>) -> Result) -> u32 {
    body(&mut PLANS.lock().unwrap_or_else(PoisonError::into_inner)).map_or_else(|error| error as u32, |()| 0)
}

fn with_plan(handle: i32, body: impl FnOnce(&mut Plan) -> Result) -> u32 {
    with_plans(|plans| {
        body(plans.get_mut(handle as usize).and_then(Option::as_mut).ok_or(Error::InvalidPlan)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftCreate(handle: Option<&mut i32>) -> u32 {
    with_plans(|plans| {
        let context = Context::current().ok_or(Error::SetupFailed)?;
        *handle.ok_or(Error::InvalidValue)? = plans.len() as i32;
        plans.push(Some(Plan { context, stream: 0, allocates: true, work_area: 0, batch: None }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftDestroy(handle: i32) -> u32 {
    with_plans(|plans| {
        plans.get_mut(handle as usize).and_then(Option::take).map(drop).ok_or(Error::InvalidPlan)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftSetAutoAllocation(handle: i32, allocates: i32) -> u32 {
    with_plan(handle, |plan| {
        plan.allocates = allocates != 0;
        Error::InvalidPlan.unless(plan.batch.is_none(), "the plan has been made already")
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftSetStream(handle: i32, stream: usize) -> u32 {
    with_plan(handle, |plan| {
        plan.stream = stream;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftSetWorkArea(handle: i32, address: u64) -> u32 {
    with_plan(handle, |plan| {
        plan.work_area = address;
        Error::InvalidValue.unless(address != 0, "the work area is null")
    })
}

/// The types of the input and of the output, from a `cufftType`.
fn types(kind: u32) -> Result<[Type; 2]> {
    match kind {
        0x29 => Ok([Type::C32; 2]),
        0x2a => Ok([Type::F32, Type::C32]),
        0x2c => Ok([Type::C32, Type::F32]),
        0x69 => Ok([Type::C64; 2]),
        0x6a => Ok([Type::F64, Type::C64]),
        0x6c => Ok([Type::C64, Type::F64]),
        _ => Err(Error::InvalidType),
    }
}

#[unsafe(no_mangle)]
#[rustfmt::skip]
unsafe extern "C" fn cufftMakePlanMany64(
    handle: i32, rank: i32, n: *const i64, inembed: *const i64, istride: i64, idist: i64,
    onembed: *const i64, ostride: i64, odist: i64, kind: u32, count: i64, work_bytes: Option<&mut usize>,
) -> u32 {
    with_plan(handle, |plan| {
        Error::InvalidPlan.unless(plan.batch.is_none(), "the plan has been made already")?;
        Error::InvalidSize.unless((1..=3).contains(&rank), "the rank is not 1, 2 or 3")?;
        // SAFETY: an array that is given has an element for each axis.
        let [lens, inembed, onembed] = [n, inembed, onembed]
            .map(|array| (!array.is_null()).then(|| unsafe { std::slice::from_raw_parts(array, rank as usize) }));
        let (lens, [from, to]) = (lens.ok_or(Error::InvalidValue)?, types(kind)?);
        Error::InvalidSize.unless(lens.iter().all(|&len| len > 0) && count > 0, "a size is not positive")?;
        let sizes = |values: &[i64]| Vec::from_iter(values.iter().map(|&value| value as usize));
        let side = |of: Type, other: Type, embed: Option<&[i64]>, stride: i64, distance: i64| {
            let mut extents = lens.to_vec();
            if other == other.real() {
                extents[lens.len() - 1] = lens[lens.len() - 1] / 2 + 1;
            }
            // Without the extents of the storage, the spacing is ignored.
            let (embed, stride, distance) = match embed.filter(|_| inembed.and(onembed).is_some()) {
                Some(embed) => (embed, stride, distance),
                None => (&extents[..], 1, extents.iter().product()),
            };
            let fits = embed.iter().zip(&extents).all(|(embed, extent)| embed >= extent);
            Error::InvalidValue.unless(fits, "an axis is longer than its storage")?;
            Error::InvalidValue.unless(stride > 0 && distance > 0, "a stride or a distance is not positive")?;
            Ok(Side::new(of, &sizes(&extents), &sizes(embed), stride as usize, distance as usize))
        };
        let (input, output) = (side(from, to, inembed, istride, idist)?, side(to, from, onembed, ostride, odist)?);
        let batch = Batch { lens: sizes(lens), count: count as usize, input, output };
        *work_bytes.ok_or(Error::InvalidValue)? = batch.work_bytes();
        plan.batch = Some(Arc::new(batch));
        Ok(())
    })
}

fn execute(handle: i32, types: [Type; 2], from: u64, to: u64, sign: i32) -> u32 {
    with_plan(handle, |plan| {
        let batch = plan.batch.as_ref().ok_or(Error::InvalidPlan)?;
        Error::InvalidType
            .unless([batch.input.of, batch.output.of] == types, "the plan is for other types")?;
        Error::InvalidValue.unless(sign.abs() == 1, "the direction is neither -1 nor 1")?;
        let alignment = 2 * types[0].real().size() as u64;
        Error::InvalidValue
            .unless((from | to).is_multiple_of(alignment), "an address is not aligned as a complex number")?;
        Error::InvalidValue
            .unless(from != to || batch.input == batch.output, "in place, the two layouts differ")?;
        let work_area = (!plan.allocates && batch.work_bytes() > 0).then_some(plan.work_area);
        Error::NoWorkspace.unless(work_area != Some(0), "the plan has no work area")?;
        let batch = Arc::downgrade(batch);
        let queued = plan.context.enqueue(plan.stream, move |memory| match batch.upgrade() {
            Some(batch) => batch.run(memory, from, to, work_area, sign.into()),
            None => {
                eprintln!("cuda-emulator: cuFFT: a plan was destroyed before its work ran");
                memory.bytes(0, 1, 1).map(drop)
            }
        });
        Error::ExecFailed.unless(queued, "the plan's context is not current, or has failed")
    })
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecC2C(handle: i32, from: u64, to: u64, sign: i32) -> u32 {
    execute(handle, [Type::C32; 2], from, to, sign)
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecZ2Z(handle: i32, from: u64, to: u64, sign: i32) -> u32 {
    execute(handle, [Type::C64; 2], from, to, sign)
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecR2C(handle: i32, from: u64, to: u64) -> u32 {
    execute(handle, [Type::F32, Type::C32], from, to, -1)
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecD2Z(handle: i32, from: u64, to: u64) -> u32 {
    execute(handle, [Type::F64, Type::C64], from, to, -1)
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecC2R(handle: i32, from: u64, to: u64) -> u32 {
    execute(handle, [Type::C32, Type::F32], from, to, 1)
}

#[unsafe(no_mangle)]
extern "C" fn cufftExecZ2D(handle: i32, from: u64, to: u64) -> u32 {
    execute(handle, [Type::C64, Type::F64], from, to, 1)
}
