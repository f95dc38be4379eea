//! A position in a random stream that threads share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use ndium_host::fork;
use ndium_ops::random::{Generator, Request};
use ndium_runtime::DynArray;
use pyo3::prelude::*;

use crate::arguments::Integer;
use crate::array::Array;
use crate::errors::Result;
use crate::gil::{UNKNOWN, compute, size_on};

/// A position in a stream. Threads take turns at it, and none holds it while it waits for the GIL.
#[pyclass(module = "ndium._core", frozen)]
pub struct Stream {
    /// The generator's state after the last draw that ended. A draw changes only the last of the three.
    state: [AtomicU64; 3],
    /// How many draws have begun and not ended. It changes only with the GIL, so while it is 0, the GIL is lock enough.
    busy: AtomicUsize,
    /// The lock that a draw holds, and the generation of the process that made it. A forked child makes another,
    /// since it lacks the thread that may hold its parent's. The outer lock is held only with the GIL, as a fork is.
    turn: Mutex<(usize, Arc<Mutex<()>>)>,
}

impl Stream {
    #[inline(always)]
    fn generator(&self) -> Generator {
        let [key, id, block] = &self.state;
        Generator::from_state([key.load(Relaxed), id.load(Relaxed), block.load(Relaxed)])
    }

    /// Runs a short `draw` with the GIL and no other lock, unless another thread is drawing.
    #[inline(always)]
    pub fn if_idle<R>(&self, _: Python<'_>, draw: impl FnOnce(&mut Generator) -> Option<R>) -> Option<R> {
        let mut generator = (self.busy.load(Relaxed) == 0).then(|| self.generator())?;
        let value = draw(&mut generator)?;
        self.state[2].store(generator.state()[2], Relaxed);
        Some(value)
    }

    /// Runs `work` of this `size` on the generator.
    pub fn with<R>(
        &self,
        py: Python<'_>,
        size: usize,
        work: impl FnOnce(&mut Generator) -> ndium_core::Result<R> + Send,
    ) -> Result<R> {
        let turn = {
            let mut turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            if turn.0 != fork::generation() {
                *turn = (fork::generation(), Arc::default());
            }
            turn.1.clone()
        };
        // Waiting for another thread's draw must not hold up the rest.
        let size = if turn.try_lock().is_ok() { size } else { UNKNOWN };
        // After a panic, or a fork in another thread's draw, the count stays up. That only turns the shortcut off.
        self.busy.fetch_add(1, Relaxed);
        let outcome = compute(py, size, || {
            let _alone = turn.lock().unwrap_or_else(PoisonError::into_inner);
            let mut generator = self.generator();
            let outcome = work(&mut generator);
            self.state.iter().zip(generator.state()).for_each(|(word, new)| word.store(new, Relaxed));
            outcome
        });
        self.busy.fetch_sub(1, Relaxed);
        outcome
    }

    /// [`with`](Self::with), for a draw whose cost goes by its shape.
    pub fn fill(
        &self,
        py: Python<'_>,
        request: Request<'_>,
        draw: impl FnOnce(&mut Generator, Request<'_>) -> ndium_core::Result<DynArray> + Send,
    ) -> Result<Array> {
        /// Roughly how many passes over its elements a draw is worth.
        const COST: usize = 16;
        let size = request.shape.iter().fold(COST, |size, &extent| size.saturating_mul(extent));
        self.with(py, size_on(request.device, size), |rng| draw(rng, request)).map(Array::from)
    }
}

#[pymethods]
impl Stream {
    #[new]
    fn new(state: [u64; 3]) -> Stream {
        let turn = Mutex::new((fork::generation(), Arc::default()));
        Stream { state: state.map(AtomicU64::new), busy: AtomicUsize::new(0), turn }
    }

    fn state(&self, py: Python<'_>) -> Result<[u64; 3]> {
        self.with(py, 0, |rng| Ok(rng.state()))
    }

    fn restore(&self, py: Python<'_>, state: [u64; 3]) -> Result<()> {
        self.with(py, 0, |rng| {
            *rng = Generator::from_state(state);
            Ok(())
        })
    }

    /// The states of children.
    fn spawn(&self, py: Python<'_>, count: Integer) -> Result<Vec<[u64; 3]>> {
        let count = count.size("spawn")?;
        Ok(self.with(py, count, |rng| rng.spawn(count))?.iter().map(Generator::state).collect())
    }

    /// At least `count` words of 64 bits, on the host.
    fn words(&self, py: Python<'_>, count: Integer) -> Result<Array> {
        let blocks = count.size("bits")?.div_ceil(2);
        self.with(py, blocks, |rng| DynArray::from_vec(rng.blocks("bits", blocks)?, &[2 * blocks]))
            .map(Array::from)
    }
}
