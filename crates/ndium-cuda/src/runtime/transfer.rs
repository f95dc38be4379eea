//! Copies to and from the host, and between GPUs.
//!
//! The bus reaches only pinned memory, so a copy passes through two pinned slots: while one travels, the
//! host fills or empties the other.

use std::sync::Mutex;

use ndium_core::{Address, Result};

use super::memory::{pin, raw};
use super::streams::Event;
use super::{Failure, Gpu, driver, lock, statistics};

const SLOT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Staging {
    /// The next slot to use comes first.
    slots: Mutex<Vec<Slot>>,
    /// Pinned words that are not in use by [`Gpu::raises_flag`].
    flags: Mutex<Vec<Address>>,
}

struct Slot {
    start: Address,
    /// When the last copy that uses the slot is done.
    done: Event,
}

impl Gpu {
    fn with_slots(&self, bytes: usize, copy: impl FnOnce(&mut [Slot]) -> Result<(), Failure>) -> Result<()> {
        statistics::add(&self.counters.transferred_bytes, bytes);
        self.drive(|| {
            let mut slots = lock(&self.staging.slots);
            while slots.len() < 2 {
                slots.push(Slot { done: Event::new()?, start: pin(SLOT_BYTES)? });
            }
            copy(&mut slots)
        })
    }

    /// # Safety
    /// The conditions of `Backend::upload`.
    pub(crate) unsafe fn copy_in(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        statistics::add(&self.counters.uploads, 1);
        self.with_slots(bytes, |slots| {
            for offset in (0..bytes).step_by(SLOT_BYTES) {
                let (slot, len) = (&slots[0], SLOT_BYTES.min(bytes - offset));
                slot.done.wait()?;
                // SAFETY: the piece is within both ends, and nothing else is using the slot.
                unsafe {
                    slot.start.0.copy_from_nonoverlapping(from.add(offset), len);
                    driver!(cuMemcpyHtoDAsync_v2(
                        raw(to) + offset as u64,
                        slot.start.0.cast(),
                        len,
                        self.stream
                    ))?;
                    slot.done.record(self.stream)?;
                }
                slots.swap(0, 1);
            }
            Ok(())
        })?;
        self.follow_up(format_args!("an upload of {bytes} bytes"))
    }

    /// # Safety
    /// The conditions of `Backend::download`.
    pub(crate) unsafe fn copy_out(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        statistics::add(&self.counters.downloads, 1);
        self.watch()?;
        let (pieces, len) =
            (bytes.div_ceil(SLOT_BYTES), |piece: usize| SLOT_BYTES.min(bytes - piece * SLOT_BYTES));
        // SAFETY: each piece is within both ends. The stream orders it after earlier uses of its slot.
        self.with_slots(bytes, |slots| unsafe {
            for piece in 0..=pieces {
                if piece < pieces {
                    let (slot, source) = (&slots[piece % 2], raw(from) + (piece * SLOT_BYTES) as u64);
                    driver!(cuMemcpyDtoHAsync_v2(slot.start.0.cast(), source, len(piece), self.stream))?;
                    slot.done.record(self.stream)?;
                }
                if let Some(arrived) = piece.checked_sub(1) {
                    slots[arrived % 2].done.wait()?;
                    to.add(arrived * SLOT_BYTES)
                        .copy_from_nonoverlapping(slots[arrived % 2].start.0, len(arrived));
                }
            }
            Ok(())
        })
    }

    /// The value at `from`, after all earlier work.
    ///
    /// # Safety
    /// That is a valid `T` on this GPU.
    pub(crate) unsafe fn read<T: Default>(&self, from: Address) -> Result<T> {
        let mut value = T::default();
        // SAFETY: the caller's conditions.
        unsafe { self.copy_out(from, (&raw mut value).cast(), size_of::<T>())? };
        Ok(value)
    }

    /// Copies from another GPU, in the order of both GPUs' work, and without waiting.
    ///
    /// # Safety
    /// `from` has `bytes` to read on `source`, and `to` as many to write here.
    pub unsafe fn copy_from_peer(
        &self,
        source: &Gpu,
        from: Address,
        to: Address,
        bytes: usize,
    ) -> Result<()> {
        statistics::add(&self.counters.peer_copies, 1);
        statistics::add(&self.counters.transferred_bytes, bytes);
        // SAFETY: the caller's conditions, and each stream is its GPU's.
        unsafe {
            source.precede(self, self.stream())?;
            self.drive(|| {
                driver!(cuMemcpyPeerAsync(
                    raw(to),
                    self.context,
                    raw(from),
                    source.context,
                    bytes,
                    self.stream
                ))
            })?;
            // The source may be overwritten or released next.
            self.precede(source, source.stream())?;
        }
        self.queued(format_args!("a copy from {}", source.name))
    }

    /// Whether the work that `launch` queues writes to the `u32` that it is given. This waits for that work.
    ///
    /// The word is in pinned memory, so nothing crosses the bus unless it is written.
    pub(crate) fn raises_flag(&self, launch: impl FnOnce(Address) -> Result<()>) -> Result<bool> {
        let flag =
            self.drive(|| lock(&self.staging.flags).pop().map_or_else(|| pin(size_of::<u32>()), Ok))?;
        // SAFETY: the word is ours, and no kernel is using it before the launch or after the wait.
        let raised = unsafe {
            flag.0.cast::<u32>().write_volatile(0);
            launch(flag)?;
            self.watch()?;
            self.wait()?;
            flag.0.cast::<u32>().read_volatile() != 0
        };
        lock(&self.staging.flags).push(flag);
        Ok(raised)
    }
}
