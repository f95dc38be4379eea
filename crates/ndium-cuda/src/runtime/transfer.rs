//! Copies to and from the host, and between GPUs.
//!
//! The bus reaches only pinned memory. A large copy whose host end is pinned goes directly. Any other passes through a
//! ring of pinned slots: while some pieces travel, the host's threads fill or empty another.

use std::ffi::c_void;
use std::sync::Mutex;

use cudarc::driver::sys::{CUmemorytype, CUpointer_attribute as Attribute};
use ndium_core::{Address, Result};
use ndium_host::partition::chunks;
use ndium_host::{interrupt, threads};

use super::memory::{pin, raw};
use super::streams::Event;
use super::{Failure, Gpu, driver, lock, statistics};

const SLOTS: usize = 4;
const SLOT_BYTES: usize = 8 << 20;
/// Up to this size, a copy costs more in latency than in bandwidth.
const SMALL_BYTES: usize = 64 << 10;
/// The least that a thread copies, and the least that is a piece of its own.
const GRAIN_BYTES: usize = 128 << 10;
const LEAST_PIECE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Staging {
    ring: Mutex<Ring>,
    /// Pinned blocks of [`SMALL_BYTES`] that are not in use by [`Gpu::with_mailbox`].
    mailboxes: Mutex<Vec<Address>>,
}

#[derive(Default)]
struct Ring {
    /// The one that uploads are filling comes first.
    slots: Vec<Slot>,
    /// The bytes of that one that they have taken.
    filled: usize,
}

struct Slot {
    start: Address,
    /// When the last copy that uses the slot is done. For the one being filled, it is not yet recorded.
    done: Event,
}

/// Cuts a copy into some eight pieces or more, since nothing overlaps the first and the last.
fn piece_bytes(bytes: usize) -> usize {
    (bytes / 8).next_multiple_of(GRAIN_BYTES).clamp(LEAST_PIECE_BYTES, SLOT_BYTES)
}

/// A copy on the host, on enough threads to keep up with the bus. It is never interrupted, since the ring is locked.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
unsafe fn copy_on_host(from: *const u8, to: *mut u8, bytes: usize) {
    let (from, to) = (Address(from.cast_mut()), Address(to));
    let copy = |part: std::ops::Range<usize>| {
        let [from, to] = [from, to].map(|end| end.offset(part.start as isize).0);
        // SAFETY: the caller's conditions, and the parts are disjoint.
        unsafe { to.copy_from_nonoverlapping(from, part.len()) }
    };
    interrupt::uninterrupted(|| threads::for_each_range(bytes, GRAIN_BYTES, &copy));
}

impl Gpu {
    fn with_ring(&self, copy: impl FnOnce(&mut Ring) -> Result<(), Failure>) -> Result<()> {
        self.drive(|| {
            let mut ring = lock(&self.staging.ring);
            while ring.slots.len() < SLOTS {
                ring.slots.push(Slot { done: Event::new()?, start: pin(SLOT_BYTES)? });
            }
            copy(&mut ring)
        })
    }

    /// Lets `queue` give the GPU work that writes to a small pinned block, waits for it, and lets `read` look.
    ///
    /// After a failure or an interruption the block is not used again, since that work may still be to come.
    fn with_mailbox<R>(
        &self,
        queue: impl FnOnce(Address) -> Result<()>,
        wait: impl FnOnce() -> Result<()>,
        read: impl FnOnce(Address) -> R,
    ) -> Result<R> {
        let spare = lock(&self.staging.mailboxes).pop();
        let mailbox = spare.map_or_else(|| self.drive(|| pin(SMALL_BYTES)), Ok)?;
        queue(mailbox)?;
        self.watch()?;
        wait()?;
        let found = read(mailbox);
        lock(&self.staging.mailboxes).push(mailbox);
        Ok(found)
    }

    /// Whether a copy is worth making directly, and these bytes of the host's lie in one pinned allocation.
    fn is_direct(&self, start: *const u8, bytes: usize) -> Result<bool> {
        if bytes < LEAST_PIECE_BYTES {
            return Ok(false);
        }
        let (start, mut kind, mut first, mut size) = (start.addr() as u64, 0u32, 0u64, 0usize);
        let mut attributes = [
            Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        let mut places: [*mut c_void; 3] =
            [(&raw mut kind).cast(), (&raw mut first).cast(), (&raw mut size).cast()];
        // SAFETY: each place has its attribute's type. For memory that the driver does not know, the call gives zeros.
        self.drive(|| unsafe {
            driver!(cuPointerGetAttributes(3, attributes.as_mut_ptr(), places.as_mut_ptr(), start))
        })?;
        Ok(kind == CUmemorytype::CU_MEMORYTYPE_HOST as u32
            && first <= start
            && start - first + bytes as u64 <= size as u64)
    }

    /// The wait that ends a copy. It is deaf to interruptions, and is not counted.
    fn finish_copy(&self) -> Result<()> {
        // SAFETY: the stream is this context's.
        self.drive(|| unsafe { driver!(cuStreamSynchronize(self.stream)) })
    }

    /// Small uploads lie side by side in a slot, so each is one call of the driver and none waits.
    ///
    /// # Safety
    /// The conditions of `Backend::upload`.
    pub(crate) unsafe fn copy_in(&self, from: *const u8, to: Address, bytes: usize) -> Result<()> {
        statistics::add(&self.counters.uploads, 1);
        statistics::add(&self.counters.transferred_bytes, bytes);
        // SAFETY: the caller's conditions. No queued copy uses the part of a slot beyond `filled`.
        unsafe {
            let send = |from: *const u8, offset: usize, len| {
                driver!(cuMemcpyHtoDAsync_v2(raw(to) + offset as u64, from.cast(), len, self.stream))
            };
            if self.is_direct(from, bytes)? {
                self.watch()?;
                self.drive(|| send(from, 0, bytes))?;
                self.finish_copy()?;
            } else {
                self.with_ring(|Ring { slots, filled }| {
                    for piece in chunks(0..bytes, piece_bytes(bytes)) {
                        if *filled + piece.len() > SLOT_BYTES {
                            slots[0].done.record(self.stream)?;
                            slots[1].done.wait()?;
                            slots.rotate_left(1);
                            *filled = 0;
                        }
                        let staged = slots[0].start.0.add(*filled);
                        *filled += piece.len().next_multiple_of(256);
                        copy_on_host(from.add(piece.start), staged, piece.len());
                        send(staged, piece.start, piece.len())?;
                    }
                    Ok(())
                })?;
            }
        }
        self.follow_up(format_args!("an upload of {bytes} bytes"))
    }

    /// # Safety
    /// The conditions of `Backend::download`.
    pub(crate) unsafe fn copy_out(&self, from: Address, to: *mut u8, bytes: usize) -> Result<()> {
        statistics::add(&self.counters.downloads, 1);
        statistics::add(&self.counters.transferred_bytes, bytes);
        // SAFETY: the caller's conditions. The stream orders a piece after the earlier uses of its slot.
        unsafe {
            let fetch = |to: *mut u8, offset: usize, len| {
                driver!(cuMemcpyDtoHAsync_v2(to.cast(), raw(from) + offset as u64, len, self.stream))
            };
            if bytes <= SMALL_BYTES {
                return self.with_mailbox(
                    |mailbox| self.drive(|| fetch(mailbox.0, 0, bytes)),
                    || self.finish_copy(),
                    |mailbox| to.copy_from_nonoverlapping(mailbox.0, bytes),
                );
            }
            self.watch()?;
            if self.is_direct(to, bytes)? {
                self.drive(|| fetch(to, 0, bytes))?;
                return self.finish_copy();
            }
            self.with_ring(|Ring { slots, .. }| {
                let pieces = chunks(0..bytes, piece_bytes(bytes)).zip(slots.iter().cycle());
                let mut unsent = pieces.clone().map(|(piece, slot)| {
                    fetch(slot.start.0, piece.start, piece.len()).and_then(|()| slot.done.record(self.stream))
                });
                unsent.by_ref().take(SLOTS).collect::<Result<(), _>>()?;
                for (piece, slot) in pieces {
                    slot.done.wait()?;
                    copy_on_host(slot.start.0, to.add(piece.start), piece.len());
                    unsent.next().transpose()?;
                }
                Ok(())
            })
        }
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
        // SAFETY: the word is ours, and no kernel is using it before the launch or after the wait.
        unsafe {
            let queue = |flag: Address| {
                flag.0.cast::<u32>().write_volatile(0);
                launch(flag)
            };
            self.with_mailbox(queue, || self.wait(), |flag| flag.0.cast::<u32>().read_volatile() != 0)
        }
    }
}
