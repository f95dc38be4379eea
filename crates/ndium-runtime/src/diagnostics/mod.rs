//! A profile of the calls that a thread dispatches, and a trap for NaN and infinity.
//!
//! Both look on at `dispatch`, so every operation is covered, and runs the code that it runs unobserved.

mod profile;
mod trap;

pub use profile::{Entry, Profile};
pub use trap::Trap;

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::time::Instant;

use ndium_core::layout::AxisSet;
use ndium_core::{Complex, DType, Device, Error, Result, Scalar};

use crate::devices::CPU;
use crate::{DynRef, Formula};

/// What this thread is watching for, outermost first.
#[derive(Default)]
struct Watching {
    profiles: Vec<(u64, Profile)>,
    traps: Vec<(u64, Trap)>,
    /// How many have been started, which gives each a number to be found by.
    started: u64,
}

thread_local! {
    static WATCHING: RefCell<Watching> = RefCell::default();
    /// Whether there is anything to watch for. It is cleared while a call is observed, so that those within it are not.
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread's calls are to be observed.
#[inline(always)]
pub fn is_on() -> bool {
    IS_ON.get()
}

fn refresh() {
    let has_any = |watching: &Watching| !(watching.profiles.is_empty() && watching.traps.is_empty());
    IS_ON.set(WATCHING.try_with(|watching| has_any(&watching.borrow())).unwrap_or(false));
}

/// A profile or a trap that is on for this thread, until it is dropped.
pub struct Scope {
    number: u64,
    thread: PhantomData<*const ()>,
}

impl Scope {
    fn start(add: impl FnOnce(&mut Watching, u64)) -> Scope {
        let number = WATCHING.with_borrow_mut(|watching| {
            watching.started += 1;
            add(watching, watching.started);
            watching.started
        });
        refresh();
        Scope { number, thread: PhantomData }
    }

    /// Starts a profile. A call counts in all those that are on.
    pub fn profile() -> Scope {
        Scope::start(|watching, number| watching.profiles.push((number, Profile::default())))
    }

    /// Sets a trap, in place of any that is set already.
    pub fn trap(trap: Trap) -> Scope {
        Scope::start(|watching, number| watching.traps.push((number, trap)))
    }

    /// What the profile holds so far. For a trap, that is nothing.
    pub fn recorded(&self) -> Profile {
        let find = |watching: &Watching| {
            watching
                .profiles
                .iter()
                .find(|(number, _)| *number == self.number)
                .map(|(_, profile)| profile.sorted())
        };
        WATCHING.with_borrow(find).unwrap_or_default()
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        // If the thread is exiting, there is nothing left to stop.
        let _ = WATCHING.try_with(|watching| {
            let watching = &mut *watching.borrow_mut();
            watching.profiles.retain(|(number, _)| *number != self.number);
            watching.traps.retain(|(number, _)| *number != self.number);
        });
        refresh();
    }
}

/// Runs `work`, which makes NaN or infinity on purpose and deals with it, with no trap set.
#[inline]
pub fn untrapped<R>(work: impl FnOnce() -> R) -> R {
    let _scope = is_on().then(|| Scope::trap(Trap::default().nan(false).infinity(false)));
    work()
}

/// NaN, for a statistic of `x` over `axes` that has too few elements. No call would be blamed for it, so a trap stops here.
pub fn undefined(op: &str, x: &Formula<'_>, axes: AxisSet) -> Result<f64> {
    let kept = x.shape().iter().enumerate().filter(|&(axis, _)| !axes.contains(axis));
    let len = kept.map(|(_, &extent)| extent).product();
    match is_on().then(current_trap).flatten() {
        Some(trap) if trap.stops_at_nan() && len > 0 => {
            Err(Error::trapped(op.into(), "NaN", len, x.dtype().mean(), x.device()))
        }
        _ => Ok(f64::NAN),
    }
}

/// A caller's number, rounded to a floating-point `dtype`. No call would be blamed if that overflows, so a trap stops here.
#[inline]
pub fn rounded(number: Complex<f64>, dtype: DType) -> Result<Scalar> {
    let value = Scalar::from_complex(dtype, number);
    match is_on().then(current_trap).flatten() {
        Some(trap) if trap.stops_at_infinity() && value.to_complex().is_infinite() && number.is_finite() => {
            Err(Error::trapped("cast".into(), "infinity", 1, dtype, CPU))
        }
        _ => Ok(value),
    }
}

/// Whether this thread has set a trap.
pub fn is_trapping() -> bool {
    is_on() && current_trap().is_some()
}

fn current_trap() -> Option<Trap> {
    WATCHING.with_borrow(|watching| watching.traps.last().map(|set| set.1))
}

/// This thread, while it observes one call.
pub(crate) struct Observer {
    device: Device,
    /// When the call began and the device's count of transfers then, if there is a profile.
    start: Option<(Instant, usize)>,
    /// What the trap is to stop at, given what the call reads.
    wanted: trap::Kinds,
}

impl Observer {
    /// Begins to observe a call. If it can make NaN or infinity, it does so from these `inputs` and `scalars`.
    pub fn start(device: Device, inputs: Option<Vec<&DynRef>>, scalars: &[Scalar]) -> Result<Observer> {
        IS_ON.set(false);
        let mut observer = Observer { device, start: None, wanted: Default::default() };
        if let Some((trap, inputs)) = current_trap().zip(inputs) {
            observer.wanted = trap.wanted(&inputs, scalars)?;
        }
        if WATCHING.with_borrow(|watching| !watching.profiles.is_empty()) {
            observer.start = Some(observer.settle().map(|transfers| (Instant::now(), transfers))?);
        }
        Ok(observer)
    }

    /// Records the call, which has moved so many `bytes`, and checks its `outputs` and any `value` that it gave the host.
    pub fn finish(
        self,
        name: impl Fn() -> String,
        bytes: usize,
        outputs: &[&DynRef],
        value: Option<Scalar>,
    ) -> Result<()> {
        if let Some((start, earlier)) = self.start {
            let (transfers, time) = (self.settle()? - earlier, start.elapsed());
            let entry =
                Entry { name: name(), device: self.device.to_string(), calls: 1, time, bytes, transfers };
            WATCHING.with_borrow_mut(|watching| {
                watching.profiles.iter_mut().for_each(|(_, all)| all.add(&entry))
            });
        }
        match self.wanted.first_in(outputs, value)? {
            Some((made, len, dtype)) => Err(Error::trapped(name(), made, len, dtype, self.device)),
            None => Ok(()),
        }
    }

    /// Waits for the device, so that a call's time is its own, and returns its count of transfers.
    fn settle(&self) -> Result<usize> {
        self.device.synchronize().and_then(|()| self.device.transfers())
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        refresh();
    }
}
