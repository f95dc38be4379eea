//! Handles and options, and the way from a call to the emulator's stream.

use vendor::{Context, Memory};

use crate::lapack::LAPACK;
use crate::operand::{Host, Operand, everywhere};
use crate::{Error, Result, require, status};

pub struct Handle {
    context: Context,
    stream: usize,
}

/// The options of the generic routines. Only the defaults are offered.
pub struct Options(());

/// The handle, if it may be used now.
pub fn checked(handle: Option<&Handle>) -> Result<&Handle> {
    let handle = handle.ok_or(Error::NotInitialized)?;
    require(
        Some(handle.context) == Context::current(),
        "the context in which the handle was made is current",
    )?;
    Ok(handle)
}

/// Where the host holds an operand. If a kernel could not use it, the context faults.
fn translate(memory: &mut Memory, operand: Operand) -> Option<Host> {
    let address = memory.bytes(operand.address as u64, operand.span(), operand.size)?.as_mut_ptr() as usize;
    // SAFETY: the driver keeps the memory until the work returns, and nothing else runs meanwhile.
    Some(unsafe { Host::new(Operand { address, ..operand }) })
}

impl Handle {
    /// Queues `compute` for each of `count` problems. It returns that problem's `info`.
    pub fn submit<const N: usize>(
        &self,
        operands: [Operand; N],
        workspace: Operand,
        info: usize,
        count: i32,
        compute: impl Fn([Host; N], i32) -> i32 + Send + 'static,
    ) -> Result {
        let info = Operand::vector(size_of::<i32>(), info, count);
        let used: Vec<_> = operands.into_iter().chain([workspace, info]).filter(|x| x.span() > 0).collect();
        for (k, a) in used.iter().enumerate() {
            require(a.address != 0, "no operand is null")?;
            let is_apart =
                |b: &Operand| a.address + a.span() <= b.address || b.address + b.span() <= a.address;
            require(used[..k].iter().all(is_apart), "no operands overlap")?;
        }
        let queued = self.context.enqueue(self.stream, move |memory| {
            let operands: Option<Vec<_>> =
                operands.iter().map(|&operand| translate(memory, operand)).collect();
            let (operands, info) = (operands?.try_into().ok()?, translate(memory, info)?);
            translate(memory, workspace)?.spoil(everywhere);
            (0..count).for_each(|k| info.set(k, 0, &compute(operands, k).to_ne_bytes()));
            Some(())
        });
        queued.then_some(()).ok_or(Error::ExecutionFailed)
    }
}

fn create<T>(place: *mut *mut T, value: T) -> Result {
    require(!place.is_null(), "a new object has a place")?;
    // SAFETY: the C caller gave a place for a pointer.
    unsafe { place.write(Box::into_raw(Box::new(value))) };
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cusolverDnCreate(place: *mut *mut Handle) -> i32 {
    status(|| {
        require(LAPACK.is_some(), "LAPACK is installed (apt-get install liblapack3)")
            .or(Err(Error::NotInitialized))?;
        create(place, Handle { context: Context::current().ok_or(Error::NotInitialized)?, stream: 0 })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cusolverDnSetStream(handle: Option<&mut Handle>, stream: usize) -> i32 {
    status(|| handle.map(|handle| handle.stream = stream).ok_or(Error::NotInitialized))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cusolverDnCreateParams(place: *mut *mut Options) -> i32 {
    status(|| create(place, Options(())))
}

/// [`checked`] for a generic routine.
pub fn generic<'a>(handle: Option<&'a Handle>, options: Option<&Options>) -> Result<&'a Handle> {
    require(options.is_some(), "the options were made").and(checked(handle))
}
