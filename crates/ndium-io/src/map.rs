//! Arrays that stay in their file, and are paged in as they are used.

use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use ndium_core::{Address, DType, Error, Result};
use ndium_runtime::DynView;
use ndium_runtime::devices::CPU;

use crate::archive::{self, Member, Metadata};
use crate::format::Format;
use crate::source::{Source, Stored};
use crate::{Input, npy, safetensors};

/// A mapped .npy or safetensors file.
pub struct Mapping {
    input: Input,
    memory: Arc<Mmap>,
    entries: Vec<(String, Member<Stored>)>,
    /// Whether the arrays have names. A .npy file has one array, with an empty name.
    pub is_archive: bool,
    /// The text beside the arrays.
    pub metadata: Metadata,
}

impl Mapping {
    /// Maps the file and reads its header. With `members`, it keeps only the arrays of those names.
    ///
    /// # Safety
    /// Nothing changes or shortens the file while the mapping, or a view from it, lives.
    pub unsafe fn open(path: &Path, members: Option<&[String]>) -> Result<Mapping> {
        let input = Input::open(path)?;
        let (Some(file), format @ (Format::Npy | Format::Safetensors)) = (input.file(), Format::of(&input)?)
        else {
            return Err(
                input.refuse(0, "only an uncompressed .npy or safetensors file can be mapped; load this one")
            );
        };
        let is_archive = format == Format::Safetensors;
        let (entries, metadata) = if is_archive {
            let directory = safetensors::directory(&input)?;
            (directory.tensors, directory.metadata)
        } else {
            (vec![(String::new(), Ok(npy::locate(&mut Source::at(&input, 0))??))], Metadata::new())
        };
        let entries = archive::choose(entries, members, |entry| &entry.0)?;
        // SAFETY: the caller's condition.
        let memory = unsafe { Mmap::map(file) }.map_err(|cause| Error::io(path, cause))?;
        Ok(Mapping { input, memory: Arc::new(memory), entries, is_archive, metadata })
    }

    /// The arrays' names, in the file's order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.0)
    }

    /// The array at this place among the names.
    fn stored(&self, index: usize) -> Member<&Stored> {
        self.entries[index].1.as_ref().map_err(Error::clone)
    }

    /// Its element type.
    pub fn dtype(&self, index: usize) -> Member<DType> {
        self.stored(index).map(|stored| stored.dtype)
    }

    /// Whether its elements can be used where they lie: aligned, in the host's byte order, and valid.
    pub fn is_in_place(&self, index: usize) -> bool {
        self.stored(index).is_ok_and(|stored| {
            let (size, bytes) =
                (stored.dtype.real().size(), &self.memory[stored.at as usize..][..stored.bytes()]);
            match stored.dtype {
                DType::Bool => bytes.iter().fold(0, |bits, byte| bits | byte) <= 1,
                _ => size == 1 || (!stored.swapped && bytes.as_ptr().addr().is_multiple_of(size)),
            }
        })
    }

    /// A view of it: of the file if it is in place, and otherwise of a corrected copy.
    pub fn view(&self, index: usize) -> Result<DynView<'static>> {
        let stored = self.stored(index)?;
        if stored.layout.is_empty() || !self.is_in_place(index) {
            return Ok(stored.read(&self.input)?.into_view());
        }
        let address = Address(self.memory[stored.at as usize..].as_ptr().cast_mut());
        // SAFETY: the elements were just found within the mapping, aligned and valid. The view keeps the
        // mapping alive, and `open` was promised that the file stays as it is.
        Ok(unsafe {
            DynView::foreign(CPU, address, stored.dtype, stored.layout.clone(), self.memory.clone())
        })
    }
}
