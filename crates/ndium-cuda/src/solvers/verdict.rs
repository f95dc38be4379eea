//! What the kernels of one solver find, gathered in a few words on the GPU.

use std::cell::Cell;

use ndium_core::primitive::{Breakdown, Doubt, Outcome};
use ndium_core::{Buffer, Result};

use crate::Gpu;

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

/// The first flags are these, from the strongest down.
const DOUBTS: [Doubt; 3] = [Doubt::Singular, Doubt::Pivot, Doubt::Scale];

/// The other flags, which ask the host for more work.
#[derive(Clone, Copy)]
pub enum Flag {
    /// Partial pivoting let some factors grow too much.
    Growth = DOUBTS.len() as isize,
    /// Some pivot is to be examined.
    Suspect,
}

/// The least `8 * matrix + finding` so far, and then a word for each flag. All start as [`NOTHING`].
type Words = [u64; 2 + Flag::Suspect as usize];
const NOTHING: u64 = u64::MAX;

pub struct Verdict<'a> {
    gpu: &'a Gpu,
    words: Buffer,
    /// What they were when last read, unless a kernel has had them since.
    known: Cell<Option<Words>>,
}

impl Verdict<'_> {
    pub fn new(gpu: &Gpu) -> Result<Verdict<'_>> {
        Ok(Verdict { gpu, words: gpu.take_filled(size_of::<Words>(), u8::MAX)?, known: Cell::new(None) })
    }

    /// The address that a kernel reports to.
    pub fn for_kernel(&self) -> usize {
        self.known.set(None);
        self.words.start().0.addr()
    }

    /// Waits for the findings so far.
    fn read(&self) -> Result<Words> {
        // SAFETY: the buffer holds the words.
        let words = self.known.get().map_or_else(|| unsafe { self.gpu.read(self.words.start()) }, Ok)?;
        self.known.set(Some(words));
        Ok(words)
    }

    pub fn has(&self, flag: Flag) -> Result<bool> {
        Ok(self.read()?[1 + flag as usize] != NOTHING)
    }

    pub fn outcome(&self, op: &'static str) -> Result<Outcome<Doubt>> {
        let [word, flags @ ..] = self.read()?;
        if word == NOTHING {
            let raised = DOUBTS.into_iter().zip(flags).find(|&(_, flag)| flag != NOTHING);
            return Ok(Ok(raised.map_or(Doubt::None, |(doubt, _)| doubt)));
        }
        use Breakdown::*;
        let why = match (word % 8).checked_sub(Finding::Rejected as u64 + 1) {
            Some(finding) => {
                [NotFinite, Singular, NotPositiveDefinite, NoConvergence, Overflow][finding as usize]
            }
            None => return Err(self.gpu.fault(format_args!("cuSOLVER refused an argument in {op}"))),
        };
        Ok(Err(((word / 8) as usize, why)))
    }
}
