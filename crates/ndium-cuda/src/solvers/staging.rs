//! Copies into working storage and out of it, which choose a part, scale it and check it.

use ndium_core::primitive::Matrices;
use ndium_core::{Address, Buffer, Result};

use super::job::{Job, UNREAD, Work};
use super::teams::{Room, Share, Tiles, kernels};
use super::verdict::Finding;
use crate::kernels::WARP;
use crate::runtime::Arguments;

pub const STAGING: &str = kernels!("staging.cu");

/// Where the elements below, on or above the diagonal come from.
#[derive(Clone, Copy)]
pub enum Fill {
    Copy,
    Unscaled,
    Zero,
    One,
    /// The real part alone.
    Real,
    /// The conjugate of the element across the diagonal.
    Mirror,
}

/// How a power of two is chosen for some elements.
#[derive(Clone, Copy)]
pub enum Rule {
    /// It brings the largest part into `[1, 2)`.
    Normalise,
    /// It gives huge elements room to be summed, or lifts tiny ones clear of underflow. It scales down no
    /// further than it must, which would flush the smallest to zero.
    Headroom,
    /// It lifts tiny elements, if it is applied twice.
    Root,
    /// It puts 1 midway between the largest and the smallest, but leaves half of the range above them.
    Centre,
}

/// Which elements share a power of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lines {
    Rows,
    Columns,
    Whole,
}

/// A power of two for each line of each matrix, found on the GPU.
pub struct Scales {
    exponents: Buffer,
    lines: usize,
    rule: Rule,
}

/// [`Scales`] as a kernel takes them. The default leaves elements as they are.
#[derive(Clone, Copy, Default)]
pub struct Shifts([u64; 5]);

impl Scales {
    fn shifts(&self, sign: i64) -> Shifts {
        let (start, stride) = (self.exponents.start().0.addr(), self.lines > 1);
        Shifts([start as u64, self.lines as u64, stride.into(), self.rule as u64, sign as u64])
    }

    pub fn applied(&self) -> Shifts {
        self.shifts(1)
    }

    pub fn undone(&self) -> Shifts {
        self.shifts(-1)
    }
}

/// Matrices as a solver reads them.
#[derive(Clone, Copy)]
pub struct Source {
    pub stored: Matrices,
    /// Below, on and above the diagonal.
    pub fills: [Fill; 3],
    pub conjugated: bool,
    pub rows: Shifts,
    pub columns: Shifts,
}

impl Source {
    pub fn of(stored: Matrices) -> Source {
        let none = Shifts::default();
        Source { stored, fills: [Fill::Copy; 3], conjugated: false, rows: none, columns: none }
    }

    pub fn identity(shape: [usize; 2]) -> Source {
        Source { fills: [Fill::Zero, Fill::One, Fill::Zero], ..Source::of(Matrices { shape, ..UNREAD }) }
    }
}

fn words(a: Matrices) -> [u64; 6] {
    let Matrices { address, step, shape: [rows, columns], strides: [down, across], .. } = a;
    [address.0.addr() as u64, step as u64, down as u64, across as u64, rows as u64, columns as u64]
}

/// The structures of `matrices.cuh` and `scales.cuh`.
impl Arguments {
    pub(super) fn stack(self, a: Matrices) -> Arguments {
        self.structure(words(a))
    }

    pub(super) fn shifts(self, shifts: Shifts) -> Arguments {
        self.structure(shifts.0)
    }

    pub(super) fn source(self, from: Source) -> Arguments {
        let part = from.fills.into_iter().map(|fill| fill as u64).chain([from.conjugated.into()]);
        self.structure(words(from.stored).into_iter().chain(part).chain(from.rows.0).chain(from.columns.0))
    }
}

impl Job<'_> {
    /// The tiles of matrices of this shape, and teams that each hold one with a shift for each of its lines.
    fn tiled(&self, shape: [usize; 2]) -> (Tiles, Share) {
        let tiles = Tiles::new(shape, [WARP; 2]);
        let [rows, columns] = tiles.shape;
        let room = Room::default().and_matrix(self.dtype, tiles.shape).and(rows + columns, size_of::<i32>());
        (tiles, Share::teams(tiles.count(), rows * columns / 8).with(room))
    }

    /// Scales that are still to be measured.
    fn scales(&self, [rows, columns]: [usize; 2], lines: Lines, rule: Rule) -> Result<Scales> {
        /// Four of these bytes make the kernels' `NO_EXPONENT`.
        const NO_EXPONENT: u8 = 0x80;
        let lines = match lines {
            Lines::Rows => rows,
            Lines::Columns => columns,
            Lines::Whole => 1,
        };
        Ok(Scales { exponents: self.take_filled(lines * size_of::<[i32; 2]>(), NO_EXPONENT)?, lines, rule })
    }

    unsafe fn measure_into(&self, from: Source, [of_rows, of_columns]: [Shifts; 2]) -> Result<()> {
        let (tiles, share) = self.tiled(from.stored.shape);
        // SAFETY: the caller's conditions, and each line has its exponents.
        unsafe {
            self.launch(STAGING, "measure_exponents", share, |arguments| {
                arguments.tiles(tiles).source(from).shifts(of_rows).shifts(of_columns)
            })
        }
    }

    /// The scales that `rule` chooses for `from`, on top of those that it has.
    pub unsafe fn measure(&self, from: Source, lines: Lines, rule: Rule) -> Result<Scales> {
        let (scales, mut to) = (self.scales(from.stored.shape, lines, rule)?, [Shifts::default(); 2]);
        to[usize::from(lines != Lines::Rows)] = scales.applied();
        // SAFETY: the caller's conditions.
        unsafe { self.measure_into(from, to).map(|()| scales) }
    }

    /// The scales for the rows and for the columns that bring the largest part in each line into `[1, 2)`.
    ///
    /// The CPU finds them only when it sees a need. Here, asking would cost a wait.
    pub unsafe fn equilibrate(&self, a: Matrices) -> Result<[Scales; 2]> {
        let (plain, n, scales) =
            (Source::of(a), a.shape[0], |lines| self.scales(a.shape, lines, Rule::Normalise));
        let (rows, columns) = (scales(Lines::Rows)?, scales(Lines::Columns)?);
        // SAFETY: the caller's conditions.
        unsafe {
            self.measure_into(plain, [rows.applied(), columns.applied()])?;
            self.launch(STAGING, "choose_direction", Share::teams(1, n), |arguments| {
                arguments.shifts(rows.applied()).shifts(columns.applied()).size(n)
            })?;
            // If the rows go first, the last pass finds the same for them again.
            let columns =
                self.measure(Source { rows: rows.applied(), ..plain }, Lines::Columns, Rule::Normalise)?;
            let rows =
                self.measure(Source { columns: columns.applied(), ..plain }, Lines::Rows, Rule::Normalise)?;
            Ok([rows, columns])
        }
    }

    /// Fills `to`, and reports a matrix that gets NaN or infinity.
    pub unsafe fn copy(&self, from: Source, to: Matrices, if_not_finite: Finding) -> Result<()> {
        let (tiles, share) = self.tiled(to.shape);
        // SAFETY: the caller's conditions.
        unsafe {
            self.launch(STAGING, "copy_matrices", share, |arguments| {
                arguments.tiles(tiles).source(from).stack(to).size(if_not_finite as usize)
            })
        }
    }

    /// Fills each row of `to` with the row of `from` that `order` names. It has an `i64` for each row of each matrix.
    pub unsafe fn take_rows(&self, from: Matrices, order: Address, to: Matrices) -> Result<()> {
        let (tiles, share) = self.tiled(to.shape);
        // SAFETY: the caller's conditions.
        unsafe {
            self.launch(STAGING, "take_rows", share.with(Room::default()), |arguments| {
                arguments.tiles(tiles).stack(from).address(order).stack(to)
            })
        }
    }

    /// A copy of an input in working storage.
    pub unsafe fn load(&self, from: Source) -> Result<Work> {
        let work = self.work(self.dtype, from.stored.shape)?;
        // SAFETY: the caller's conditions.
        unsafe { self.copy(from, work.matrices, Finding::NotFinite)? };
        Ok(work)
    }

    /// [`load`](Self::load), with the scales that `rule` chooses for each column or for the whole.
    pub unsafe fn load_scaled(&self, from: Source, lines: Lines, rule: Rule) -> Result<(Work, Scales)> {
        // SAFETY: the caller's conditions.
        unsafe {
            let scales = self.measure(from, lines, rule)?;
            Ok((self.load(Source { columns: scales.applied(), ..from })?, scales))
        }
    }

    /// Copies a result to the caller.
    pub unsafe fn store(&self, from: Source, to: Address) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe { self.copy(from, self.output(to, from.stored.shape), Finding::TooLarge) }
    }

    /// Copies a row of indices for each matrix, and adds `change` to them.
    pub unsafe fn renumber(&self, from: Matrices, change: isize, to: Address) -> Result<()> {
        // SAFETY: the caller's conditions.
        unsafe {
            self.launch(STAGING, "renumber", Share::threads(from.shape[1]), |arguments| {
                let from = arguments
                    .address(from.address)
                    .size(from.step as usize)
                    .size(from.strides[1] as usize)
                    .size(from.shape[1]);
                from.size(change as usize).address(to)
            })
        }
    }
}
