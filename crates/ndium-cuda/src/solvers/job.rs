//! One call of a solver: its working storage, its launches and its verdict.

use ndium_core::primitive::{Breakdown, Doubt, Matrices, Outcome};
use ndium_core::{Address, Buffer, DType, Error, Result};

use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The text of a file in `kernels/solvers`, after the header that they share.
macro_rules! kernels {
    ($file:literal) => {
        concat!(
            include_str!("../kernels/solvers/matrices.cuh"),
            include_str!(concat!("../kernels/solvers/", $file))
        )
    };
}
pub(super) use kernels;

/// What a kernel takes for a null pointer.
pub const NULL: Address = Address(std::ptr::null_mut());

/// What can be reported of a matrix. Of several findings about one, the first here counts.
#[derive(Clone, Copy)]
pub enum Finding {
    /// cuSOLVER refused an argument.
    Rejected,
    NotFinite,
    #[expect(dead_code, reason = "only kernels choose it")]
    Singular,
    NotDefinite,
    NoConvergence,
    TooLarge,
    /// Nothing is reported.
    Harmless,
}

/// How a kernel shares out its work.
#[derive(Clone, Copy)]
pub enum Share {
    /// A thread for each of this many items in each matrix.
    Threads(usize),
    /// A team for each of `items` in each matrix, whose loops have up to `width` iterations to share.
    Teams { items: usize, width: usize },
}

/// Working storage: dense matrices in Fortran's order. Each is aligned to the size of its elements, as
/// NVIDIA's complex types must be.
pub struct Work {
    _buffer: Buffer,
    pub dtype: DType,
    pub matrices: Matrices,
}

impl Work {
    pub fn shape(&self) -> [usize; 2] {
        self.matrices.shape
    }

    /// Where a matrix starts.
    pub fn at(&self, matrix: usize) -> Address {
        self.matrices.address.offset(self.matrices.step * (matrix * self.dtype.size()) as isize)
    }
}

/// From the strongest down.
const DOUBTS: [Doubt; 3] = [Doubt::Singular, Doubt::Pivot, Doubt::Scale];

type Verdict = [u64; 1 + DOUBTS.len()];

pub struct Job<'a> {
    pub gpu: &'a Gpu,
    /// The operation that an error names.
    pub op: &'static str,
    pub dtype: DType,
    /// The matrices still worked on: all, or those before the first that is known to have failed.
    pub count: usize,
    /// The least `8 * matrix + finding` so far, and then a word for each of [`DOUBTS`], which any finding sets.
    verdict: Buffer,
    /// The word that kernels report to.
    word: usize,
}

impl<'a> Job<'a> {
    /// Runs `solver` on the matrices of `a`, and waits for the verdict, with any [doubts](Self::doubting).
    pub fn run(
        gpu: &'a Gpu,
        op: &'static str,
        dtype: DType,
        a: Matrices,
        solver: impl FnOnce(&mut Job<'a>) -> Result<()>,
    ) -> Result<Outcome<Doubt>> {
        let verdict = gpu.take_filled(size_of::<Verdict>(), u8::MAX)?;
        let mut job = Job { gpu, op, dtype, count: a.count, verdict, word: 0 };
        job.elements(a.shape)?;
        solver(&mut job)?;
        job.outcome()
    }

    fn outcome(&self) -> Result<Outcome<Doubt>> {
        // SAFETY: the buffer holds a verdict.
        let [word, marks @ ..]: Verdict = unsafe { self.gpu.read(self.verdict.start())? };
        if word == u64::MAX {
            return Ok(Ok(marks
                .iter()
                .position(|&mark| mark != u64::MAX)
                .map_or(Doubt::None, |k| DOUBTS[k])));
        }
        use Breakdown::*;
        let why = match (word % 8).checked_sub(Finding::Rejected as u64 + 1) {
            Some(finding) => {
                [NotFinite, Singular, NotPositiveDefinite, NoConvergence, Overflow][finding as usize]
            }
            None => return Err(self.gpu.fault(format_args!("cuSOLVER refused an argument in {}", self.op))),
        };
        Ok(Err(((word / 8) as usize, why)))
    }

    /// Waits for the findings so far, and drops the first matrix that has failed with all after it. So NVIDIA's
    /// libraries never see NaN, and an earlier matrix that fails later is still the one named.
    pub fn screen(&mut self) -> Result<()> {
        if let Err((matrix, _)) = self.outcome()? {
            self.count = matrix;
        }
        Ok(())
    }

    /// Makes `launches` whose findings are no failure, but a reason for `doubt`. With none, they are failures still.
    pub fn doubting(&mut self, doubt: Doubt, launches: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        self.word = DOUBTS.iter().position(|&known| known == doubt).map_or(0, |k| k + 1);
        let result = launches(self);
        self.word = 0;
        result
    }

    /// Whether our own kernels factor matrices of this shape, all at once, rather than a call for each.
    /// The bounds are estimates, not measured on a GPU.
    pub fn is_small(&self, [rows, columns]: [usize; 2]) -> bool {
        rows * columns <= 32 * 32
            || (rows * columns <= 256 * 256 && self.count > rows.min(columns).div_ceil(8))
    }

    /// The elements in a matrix. Our kernels and much of cuSOLVER count them in 32 bits.
    fn elements(&self, [rows, columns]: [usize; 2]) -> Result<usize> {
        const REMEDY: &str =
            "a matrix must have fewer than 2^31 elements there; copy it to the CPU with `to_device`";
        let elements = rows.checked_mul(columns).filter(|&elements| i32::try_from(elements).is_ok());
        elements.ok_or_else(|| Error::unsupported(self.op, self.gpu.device(), REMEDY))
    }

    /// Uninitialised memory, with this many bytes for each matrix.
    pub fn take(&self, bytes: usize) -> Result<Buffer> {
        self.gpu.take(self.count.saturating_mul(bytes))
    }

    /// [`take`](Self::take), with every byte set to `value`.
    pub fn take_filled(&self, bytes: usize, value: u8) -> Result<Buffer> {
        match self.count {
            0 => Ok(Buffer::EMPTY),
            count => self.gpu.take_filled(count.saturating_mul(bytes), value),
        }
    }

    /// Uninitialised working storage.
    pub fn work(&self, dtype: DType, shape: [usize; 2]) -> Result<Work> {
        let elements = self.elements(shape)?;
        let buffer = self.take(elements * dtype.size())?;
        let strides = [1, shape[0] as isize];
        let matrices =
            Matrices { address: buffer.start(), count: self.count, step: elements as isize, shape, strides };
        Ok(Work { _buffer: buffer, dtype, matrices })
    }

    /// An output that the caller gave by its address.
    pub fn output(&self, address: Address, shape: [usize; 2]) -> Matrices {
        let step = (shape[0] * shape[1]) as isize;
        Matrices { address, count: self.count, step, shape, strides: [shape[1] as isize, 1] }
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
        unsafe { self.launch_for(self.dtype, file, name, share, arguments) }
    }

    /// [`launch`](Self::launch) for another type.
    pub unsafe fn launch_for(
        &self,
        dtype: DType,
        file: &'static str,
        name: &'static str,
        share: Share,
        arguments: impl FnOnce(Arguments) -> Arguments,
    ) -> Result<()> {
        let kernel = Kernel { name, file, types: &[("T", dtype)], ..Kernel::default() };
        let (items, team) = match share {
            // With half of a warp idle, a barrier costs more than sharing saves.
            Share::Threads(items) | Share::Teams { items, width: ..=16 } => (items, 1),
            Share::Teams { items, width } => (items, width.next_power_of_two().min(self.gpu.block())),
        };
        let verdict = self.verdict.start().0.addr() + self.word * size_of::<u64>();
        let job = [self.count, verdict, usize::from(team == 1)].map(|word| word as u64);
        let arguments = arguments(Arguments::default().structure(job));
        // SAFETY: the caller's conditions.
        unsafe {
            match team {
                1 => self.gpu.launch(&kernel, self.count * items, arguments),
                _ => self.gpu.launch_blocks(&kernel, self.count * items, team, arguments),
            }
        }
    }
}
