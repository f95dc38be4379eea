//! How a solver's work is laid out on the GPU: its route, its teams of threads, and their shared memory.

use ndium_core::{DType, Result};

use super::job::Job;
use crate::kernels::{Kernel, WARP};
use crate::runtime::Arguments;

/// The text of some files in `kernels/solvers`, after the headers that all of them need.
macro_rules! kernels {
    ($($file:literal),+) => {
        concat!(
            include_str!("../kernels/solvers/team.cuh"),
            include_str!("../kernels/solvers/matrices.cuh"),
            include_str!("../kernels/solvers/scales.cuh"),
            $(include_str!(concat!("../kernels/solvers/", $file))),+
        )
    };
}
pub(super) use kernels;

/// What the teams' reductions take of a block's shared memory, at most.
const FIXED_BYTES: usize = 2 << 10;
/// Teams within a warp share a block of this many threads, if it needs no more than so much shared memory.
const SHARED_BLOCK: (usize, usize) = (128, 48 << 10);

/// Who factors the matrices of a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// A team has a whole matrix in its shared memory.
    Resident,
    /// A team has so many columns there at a time, and then all the GPU updates the rest of every matrix.
    Panels(usize),
    /// NVIDIA's libraries, with a call for each matrix.
    Library,
}

/// The bytes of shared memory that a team needs. A kernel's `Room` makes the same requests.
#[derive(Clone, Copy, Default)]
pub struct Room(usize);

impl Room {
    /// With `len` more values of this size.
    pub fn and(self, len: usize, size: usize) -> Room {
        Room(self.0.saturating_add(len.saturating_mul(size)).saturating_add(7) & !7)
    }

    pub fn and_matrix(self, dtype: DType, [rows, columns]: [usize; 2]) -> Room {
        self.and((rows | 1).saturating_mul(columns), dtype.size())
    }
}

/// How a kernel shares out its work: a team for each of `items` in each matrix.
#[derive(Clone, Copy)]
pub struct Share {
    items: usize,
    /// The threads that a team could keep busy.
    width: usize,
    room: Room,
}

impl Share {
    pub fn threads(items: usize) -> Share {
        Share::teams(items, 1)
    }

    pub fn teams(items: usize, width: usize) -> Share {
        Share { items, width, room: Room::default() }
    }

    /// Teams that each walk along a line of `len` elements.
    pub fn lines(items: usize, len: usize) -> Share {
        Share::teams(items, len / 8)
    }

    pub fn with(self, room: Room) -> Share {
        Share { room, ..self }
    }
}

/// A matrix cut into tiles, as `Tiles` in `matrices.cuh`.
#[derive(Clone, Copy)]
pub struct Tiles {
    pub shape: [usize; 2],
    counts: [usize; 2],
}

impl Tiles {
    pub fn new(matrix: [usize; 2], most: [usize; 2]) -> Tiles {
        let shape = [0, 1].map(|axis| matrix[axis].min(most[axis]).max(1));
        Tiles { shape, counts: [0, 1].map(|axis| matrix[axis].div_ceil(shape[axis])) }
    }

    pub fn count(self) -> usize {
        self.counts[0] * self.counts[1]
    }
}

impl Arguments {
    pub(super) fn tiles(self, tiles: Tiles) -> Arguments {
        self.sizes(tiles.shape.into_iter().chain(tiles.counts))
    }
}

impl Job<'_> {
    pub fn fits(&self, room: Room) -> bool {
        room.0 <= self.gpu.shared_bytes() - FIXED_BYTES
    }

    /// Whether a team can hold a matrix with a few values for each line, and half as much again for right sides.
    pub fn holds(&self, shape @ [rows, columns]: [usize; 2]) -> bool {
        let own =
            Room::default().and_matrix(self.dtype, shape).and(rows + columns, 8).and(rows.min(columns), 32);
        self.fits(own.and(own.0 / 2, 1).and(rows, self.dtype.size()))
    }

    /// The bounds follow the threads in a block, so a small `max_block` takes small matrices down every route.
    pub fn route(&self, shape @ [rows, columns]: [usize; 2]) -> Route {
        let block = self.gpu.block();
        if rows * columns <= (block / 2).pow(2) && self.holds(shape) {
            Route::Resident
        } else {
            self.route_in_parts(shape)
        }
    }

    /// The route for matrices that are not to be resident. Panels pay once a batch has a matrix for every 128 rows or
    /// so, since NVIDIA's routines then spend longer on their own panels, one matrix after another.
    pub fn route_in_parts(&self, [rows, columns]: [usize; 2]) -> Route {
        let block = self.gpu.block();
        let width =
            [8, 16, 32].map(|share| block / share).into_iter().find(|&width| self.holds([rows, width]));
        width
            .filter(|_| rows.max(columns).div_ceil(block / 2) <= self.count)
            .map_or(Route::Library, Route::Panels)
    }

    /// Teams that each work on so many `elements` in their room. Fewer threads waste less on each step's bookkeeping,
    /// and more of them hide latency when the GPU is not full.
    pub fn resident(&self, items: usize, elements: usize, room: Room) -> Share {
        let busy = 512 * self.gpu.multiprocessors();
        let each = (self.count.saturating_mul(items * elements) / busy).clamp(8, 32);
        Share::teams(items, elements / each).with(room)
    }

    /// Teams that each hold a matrix of shape `fixed` and a strip of the columns of one of shape `sides`.
    pub fn strips(&self, fixed: [usize; 2], sides @ [rows, _]: [usize; 2]) -> (Tiles, Share) {
        let room =
            |width| Room::default().and_matrix(self.dtype, fixed).and_matrix(self.dtype, [rows, width]);
        let width = (1..=WARP.ilog2()).rev().map(|bits| 1 << bits).find(|&width| self.fits(room(width)));
        let strips = Tiles::new(sides, [rows, width.unwrap_or(1)]);
        let width = strips.shape[1];
        (strips, self.resident(strips.count(), rows * (fixed[1] + width), room(width)))
    }

    /// Launches a kernel of `file` for the job's type. `arguments` adds those after its `Job`.
    pub unsafe fn launch(
        &self,
        file: &'static str,
        name: &'static str,
        share: Share,
        arguments: impl FnOnce(Arguments) -> Arguments,
    ) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { self.launch_with(&[], file, name, share, arguments) }
    }

    /// [`launch`](Self::launch) for a kernel that has constants.
    pub unsafe fn launch_with(
        &self,
        constants: &[(&'static str, usize)],
        file: &'static str,
        name: &'static str,
        Share { items, width, room: Room(bytes) }: Share,
        arguments: impl FnOnce(Arguments) -> Arguments,
    ) -> Result<()> {
        let kernel = Kernel { name, file, types: &[("T", self.dtype)], constants, program: None };
        let block = self.gpu.block();
        let team = width.next_power_of_two().min(block);
        // Rooms that are an odd number of a team's accesses apart put the teams of a warp in different banks. The spare
        // word lets a room start where an 8-byte value cannot.
        let access = team.min(WARP) * self.dtype.size();
        let room = if bytes == 0 { 0 } else { ((bytes + 4).div_ceil(access) | 1) * access };
        let teams = match team > WARP {
            true => 1,
            false => {
                (SHARED_BLOCK.0.min(block) / team).min(1 << (SHARED_BLOCK.1 / room.max(1)).max(1).ilog2())
            }
        };
        let job = [self.count, self.verdict.for_kernel(), team.ilog2() as usize, room];
        let arguments = arguments(Arguments::default().sizes(job).shared(teams * room));
        // SAFETY: the caller's conditions.
        unsafe {
            self.gpu.launch_blocks(&kernel, (self.count * items).div_ceil(teams), teams * team, arguments)
        }
    }
}
