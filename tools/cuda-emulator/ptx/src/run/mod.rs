//! Running a grid: blocks one after another, and each block's warps in turn from barrier to barrier.

mod collective;
#[allow(unsafe_code)]
mod memory;
mod races;
mod traffic;
mod warp;

use crate::kernel::{Kernel, LANES, Mask, Operation};
use memory::Memory;
pub use memory::{GlobalMemory, Region};
pub use traffic::Work;
use warp::Warp;

/// What registers and local memory hold before they are written: a NaN in every floating-point type.
const GARBAGE: u64 = 0xfffb_fffb_fffb_fffb;

/// The order in which blocks, warps and lanes run. A correct kernel does not depend on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Lowest index first.
    Forward,
    /// Highest index first.
    Reverse,
}

impl Order {
    fn range(self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).map(move |i| if self == Self::Forward { i } else { count - 1 - i })
    }

    fn lanes(self, mask: Mask) -> impl Iterator<Item = usize> {
        let (mut left, flip) =
            if self == Self::Forward { (mask, 0) } else { (mask.reverse_bits(), LANES - 1) };
        std::iter::from_fn(move || {
            let lane = (left != 0).then_some(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some((lane ^ flip) % LANES)
        })
    }
}

/// The shape and arguments of one launch.
pub struct Launch {
    /// Blocks in each dimension.
    pub grid: [u32; 3],
    /// Threads of a block in each dimension.
    pub block: [u32; 3],
    /// Bytes of dynamic shared memory.
    pub dynamic_shared: usize,
    /// The arguments, laid out as [`Kernel::parameters`] says.
    pub parameters: Vec<u8>,
    /// The order to run in.
    pub order: Order,
}

/// The ways a kernel can go wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// An access outside the memory it may use.
    IllegalAddress,
    /// An access that is not aligned to its size.
    Misaligned,
    /// A trap, or what hardware leaves undefined: a race, or a barrier that not every thread reaches.
    Failed,
}

/// Why a kernel stopped.
#[derive(Debug)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// Where, and with which values.
    pub message: String,
}

impl Fault {
    #[cold]
    fn failed(message: String) -> Self {
        Self { kind: FaultKind::Failed, message }
    }

    #[cold]
    fn within(self, place: String) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// The coordinates of item `index` of a grid or block.
fn coordinates(index: usize, shape: [u32; 3]) -> [u64; 3] {
    let (index, [x, y, _]) = (index as u64, shape.map(u64::from));
    [index % x, index / x % y, index / x / y]
}

struct Grid<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    memory: Memory<'a>,
    /// Each thread's coordinates, by warp and dimension.
    thread_ids: Vec<[[u64; LANES]; 3]>,
    /// Warps that have finished. Without barriers, one serves the whole grid and stays in cache.
    spare: Vec<Warp>,
}

impl Kernel {
    /// Runs the kernel to its end or its first fault.
    pub fn launch(&self, launch: &Launch, global: &dyn GlobalMemory) -> Result<Work, Fault> {
        let count = |shape: [u32; 3]| shape.iter().map(|&n| n as usize).product::<usize>();
        let threads = count(launch.block);
        let mut thread_ids = vec![[[0; LANES]; 3]; threads.div_ceil(LANES)];
        for thread in 0..threads {
            for (ids, id) in thread_ids[thread / LANES].iter_mut().zip(coordinates(thread, launch.block)) {
                ids[thread % LANES] = id;
            }
        }
        let memory = Memory::new(self, launch, threads, global);
        let mut grid = Grid { kernel: self, launch, memory, thread_ids, spare: Vec::new() };
        for block in launch.order.range(count(launch.grid)) {
            let block = coordinates(block, launch.grid);
            let place = || format!("kernel `{}`, block {block:?}", self.name);
            grid.run_block(block, threads).map_err(|fault| fault.within(place()))?;
        }
        Ok(grid.memory.work)
    }
}

impl Grid<'_> {
    fn run_block(&mut self, block: [u64; 3], threads: usize) -> Result<(), Fault> {
        self.memory.races.start_block();
        let mut waiting = Vec::new();
        for index in self.launch.order.range(self.thread_ids.len()) {
            let mut warp = self.spare.pop().unwrap_or_else(|| Warp::new(self.kernel, self.launch));
            warp.start(index, (threads - index * LANES).min(LANES), &self.thread_ids[index], block);
            self.advance(warp, &mut waiting)?;
        }
        while !waiting.is_empty() {
            self.release(&mut waiting, threads)?;
            for warp in std::mem::take(&mut waiting) {
                self.advance(warp, &mut waiting)?;
            }
        }
        Ok(())
    }

    /// Runs a warp to a barrier or its end.
    fn advance(&mut self, mut warp: Warp, waiting: &mut Vec<Warp>) -> Result<(), Fault> {
        self.memory.work.instructions += warp.run(self.kernel, &mut self.memory)?;
        if warp.at_barrier.is_empty() {
            self.spare.push(warp)
        } else {
            waiting.push(warp)
        }
        Ok(())
    }

    /// Lets the block past the barrier, which every thread must have reached.
    fn release(&mut self, warps: &mut [Warp], threads: usize) -> Result<(), Fault> {
        let at = warps[0].at_barrier[0].at;
        let groups = warps.iter().flat_map(|warp| &warp.at_barrier).filter(|group| group.at == at);
        let arrived: u32 = groups.map(|group| group.lanes.count_ones()).sum();
        if arrived as usize != threads {
            let message =
                format!("divergent barrier: {arrived} of {threads} threads reach it (instruction {at})");
            return Err(Fault::failed(message));
        }
        if let Operation::Barrier(Some((vote, result, predicate))) = self.kernel.code[at].operation {
            let ayes = warps.iter().map(|warp| (warp.ballot(predicate) & warp.present).count_ones()).sum();
            let outcome = vote.of(ayes, arrived);
            warps.iter_mut().for_each(|warp| warp.registers[result] = [outcome; LANES]);
        }
        self.memory.races.block_barrier();
        warps.iter_mut().for_each(Warp::pass_barrier);
        Ok(())
    }
}
