//! Checked access to every state space.

use super::races::{Races, Touch};
use super::warp::Warp;
use super::{Fault, FaultKind, Launch, Order, Work};
use crate::kernel::*;

/// One allocation, as a kernel addresses it and as the host holds it.
#[derive(Clone, Copy)]
pub struct Region {
    /// Its device address.
    pub start: u64,
    /// Its size in bytes.
    pub size: usize,
    /// Its bytes.
    pub host: *mut u8,
}

impl Region {
    const EMPTY: Self = Self { start: 0, size: 0, host: std::ptr::null_mut() };

    /// Where the host holds the `size` bytes at `address`, if they are all inside.
    #[inline]
    pub fn locate(&self, address: u64, size: usize) -> Option<*mut u8> {
        let offset = address.wrapping_sub(self.start) as usize;
        (offset < self.size && size <= self.size - offset).then(|| self.host.wrapping_add(offset))
    }
}

/// The device memory that a kernel may use.
///
/// # Safety
///
/// A region that `find` returns must stay valid to read and write for as long as `self` is borrowed.
pub unsafe trait GlobalMemory {
    /// The allocation that holds all `size` bytes at `address`, or why the kernel may not touch them.
    fn find(&self, address: u64, size: usize) -> Result<Region, String>;
}

pub struct Memory<'a> {
    pub races: Races,
    pub work: Work,
    global: &'a dyn GlobalMemory,
    /// The allocations used lately, latest first.
    recent: [Region; 8],
    shared: Vec<u8>,
    parameters: &'a [u8],
    local_bytes: usize,
    order: Order,
}

/// # Safety
///
/// `from` must be valid to read for the width of `t`.
#[inline(always)]
unsafe fn read(from: *const u8, t: Integer) -> u64 {
    // SAFETY: the caller's promise.
    t.extend(unsafe {
        match t.bits {
            32 => from.cast::<u32>().read_unaligned().into(),
            64 => from.cast::<u64>().read_unaligned(),
            16 => from.cast::<u16>().read_unaligned().into(),
            _ => from.read().into(),
        }
    })
}

/// # Safety
///
/// `to` must be valid to write for the width of `t`.
#[inline(always)]
unsafe fn write(to: *mut u8, t: Integer, value: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match t.bits {
            32 => to.cast::<u32>().write_unaligned(value as u32),
            64 => to.cast::<u64>().write_unaligned(value),
            16 => to.cast::<u16>().write_unaligned(value as u16),
            _ => to.write(value as u8),
        }
    }
}

fn address(warp: &Warp, access: &Access, lane: usize) -> u64 {
    let address = warp.registers[access.base][lane].wrapping_add(access.offset);
    // These addresses may be held in 32-bit registers.
    if matches!(access.space, Space::Shared | Space::Private) { address as u32 as u64 } else { address }
}

impl<'a> Memory<'a> {
    pub fn new(kernel: &Kernel, launch: &'a Launch, threads: usize, global: &'a dyn GlobalMemory) -> Self {
        let shared = match launch.dynamic_shared {
            0 => kernel.shared_bytes,
            dynamic => kernel.dynamic_shared_offset + dynamic,
        };
        Self {
            races: Races::new(shared, kernel.shared_grain, threads),
            work: Work::default(),
            global,
            recent: [Region::EMPTY; 8],
            shared: vec![0; shared],
            parameters: &launch.parameters,
            local_bytes: kernel.local_bytes,
            order: launch.order,
        }
    }

    pub fn load(
        &mut self,
        warp: &mut Warp,
        access: &Access,
        results: &[Slot],
        active: Mask,
    ) -> Result<(), Fault> {
        let (t, broadcast) = (access.element, access.uniform && active == Mask::MAX);
        let active = if broadcast { 1 } else { active };
        self.work.read += self.count(warp, access, results.len(), active);
        for lane in self.order.lanes(active) {
            let from = self.locate(warp, access, lane, t.bytes() * results.len(), Touch::Read)?;
            for (i, &result) in results.iter().enumerate() {
                // SAFETY: `locate` checked the whole vector.
                warp.registers[result][lane] = unsafe { read(from.add(i * t.bytes()), t) };
            }
        }
        if broadcast {
            results.iter().for_each(|&result| warp.registers[result] = [warp.registers[result][0]; LANES]);
        }
        Ok(())
    }

    pub fn store(
        &mut self,
        warp: &mut Warp,
        access: &Access,
        values: &[Slot],
        active: Mask,
    ) -> Result<(), Fault> {
        let t = access.element;
        self.work.written += self.count(warp, access, values.len(), active);
        for lane in self.order.lanes(active) {
            let touch = if self.holds(warp, access, values, lane) { Touch::Rewrite } else { Touch::Write };
            let to = self.locate(warp, access, lane, t.bytes() * values.len(), touch)?;
            for (i, &value) in values.iter().enumerate() {
                // SAFETY: `locate` checked the whole vector, for writing.
                unsafe { write(to.add(i * t.bytes()), t, warp.registers[value][lane]) };
            }
        }
        Ok(())
    }

    pub fn atomic(
        &mut self,
        warp: &mut Warp,
        access: &Access,
        old: Slot,
        operands: [Slot; 2],
        combine: &Combine,
        active: Mask,
    ) -> Result<(), Fault> {
        let (t, bytes) = (access.element, self.count(warp, access, 1, active));
        self.work.read += bytes;
        self.work.written += bytes;
        for lane in self.order.lanes(active) {
            let at = self.locate(warp, access, lane, t.bytes(), Touch::Atomic)?;
            let [b, c] = operands.map(|slot| warp.registers[slot][lane]);
            // SAFETY: `locate` checked the element, for writing.
            warp.registers[old][lane] = unsafe {
                let a = read(at, t);
                write(at, t, combine(a, b, c));
                a
            };
        }
        Ok(())
    }

    /// Counts what of an access to vectors of `len` is to global memory, and returns its bytes.
    #[inline]
    fn count(&mut self, warp: &Warp, access: &Access, len: usize, active: Mask) -> u64 {
        if matches!(access.space, Space::Shared | Space::Private) {
            return 0;
        }
        let is_global = |address: &u64| {
            ![SHARED_WINDOW, LOCAL_WINDOW, PARAMETER_WINDOW].contains(&(address - address % WINDOW))
        };
        let addresses = Order::Forward.lanes(active).map(|lane| address(warp, access, lane));
        self.work.access(addresses.filter(is_global), access.element.bytes() * len)
    }

    /// Whether a store is to shared memory that already holds its values.
    #[inline]
    fn holds(&self, warp: &Warp, access: &Access, values: &[Slot], lane: usize) -> bool {
        let (t, offset) = (access.element, address(warp, access, lane).wrapping_sub(SHARED_WINDOW) as usize);
        let Some(bytes) = self.shared.get(offset..offset.wrapping_add(t.bytes() * values.len())) else {
            return false;
        };
        values.iter().enumerate().all(|(i, &value)| {
            // SAFETY: `bytes` spans the whole vector.
            unsafe { read(bytes.as_ptr().add(i * t.bytes()), t) == t.extend(warp.registers[value][lane]) }
        })
    }

    /// Where the host holds the `size` bytes that a lane addresses. They are writable unless `touch` reads.
    #[inline(always)]
    fn locate(
        &mut self,
        warp: &mut Warp,
        access: &Access,
        lane: usize,
        size: usize,
        touch: Touch,
    ) -> Result<*mut u8, Fault> {
        let (address, thread) = (address(warp, access, lane), warp.first_thread + lane);
        let fault = |kind, why: String| fault(kind, thread, size, address, why);
        if address & (size as u64 - 1) != 0 {
            return Err(fault(FaultKind::Misaligned, "misaligned".into()));
        }
        let offset = (address % WINDOW) as usize;
        let within = |space: &str, limit: usize| match offset + size <= limit {
            true => Ok(offset),
            false => Err(fault(FaultKind::IllegalAddress, beyond(space, offset, limit))),
        };
        match (access.space, address - offset as u64) {
            (Space::Shared | Space::Generic, SHARED_WINDOW) => {
                within("shared memory", self.shared.len())?;
                self.races
                    .touch(offset..offset + size, thread, touch)
                    .map_err(|why| fault(FaultKind::Failed, why))?;
                Ok(self.shared[offset..].as_mut_ptr())
            }
            (Space::Private | Space::Generic, LOCAL_WINDOW) => Ok(warp.local
                [lane * self.local_bytes + within("local memory", self.local_bytes)?..]
                .as_mut_ptr()),
            (Space::Private | Space::Generic, PARAMETER_WINDOW) if touch == Touch::Read => {
                Ok(self.parameters[within("parameters", self.parameters.len())?..].as_ptr().cast_mut())
            }
            (Space::Global | Space::Generic, _) => match self.recent[0].locate(address, size) {
                Some(host) => Ok(host),
                None => {
                    self.locate_global(address, size).map_err(|why| fault(FaultKind::IllegalAddress, why))
                }
            },
            _ => Err(fault(FaultKind::IllegalAddress, "outside its state space".into())),
        }
    }

    #[inline(never)]
    fn locate_global(&mut self, address: u64, size: usize) -> Result<*mut u8, String> {
        match self.recent.iter().position(|region| region.locate(address, size).is_some()) {
            Some(index) => self.recent.swap(0, index),
            None => {
                self.recent.rotate_right(1);
                self.recent[0] = self.global.find(address, size)?;
            }
        }
        self.recent[0].locate(address, size).ok_or_else(|| "out of bounds".into())
    }
}

#[cold]
fn beyond(space: &str, offset: usize, limit: usize) -> String {
    format!("out of bounds, at offset {offset} of {limit} bytes of {space}")
}

#[cold]
fn fault(kind: FaultKind, thread: usize, size: usize, address: u64, why: String) -> Fault {
    Fault { kind, message: format!("thread {thread}, {size} bytes at {address:#x}: {why}") }
}
