//! What a stream can be asked to do.

use crate::driver::{Driver, Handle};
use crate::failure::{Result, require};
use crate::kernel::Launch;
use crate::memory::Memory;
use crate::queues::Mark;
use std::time::Instant;

#[derive(Clone)]
pub enum Work {
    Copy(Transfer),
    Fill { address: u64, value: u8, bytes: usize },
    Launch { function: Handle, launch: Launch },
    Wait(Mark),
    Stamp { event: Handle, record: u64 },
    Free { address: u64 },
}

#[derive(Clone)]
pub enum Place {
    Device(u64),
    Pinned(usize),
    /// Only for the length of the call that names it.
    Pageable(usize),
    /// What pageable memory held at the time of the call.
    Staged(Vec<u8>),
}

#[derive(Clone)]
pub struct Transfer {
    pub from: Place,
    pub from_pitch: usize,
    pub to: Place,
    pub to_pitch: usize,
    pub row_bytes: usize,
    pub rows: usize,
}

impl Place {
    fn resolve(&mut self, memory: &mut Memory, bytes: usize) -> Result<*mut u8> {
        match self {
            Self::Device(address) => memory.resolve(*address, bytes),
            Self::Pinned(address) => memory.resolve_pinned(*address, bytes),
            Self::Pageable(address) => Ok(*address as *mut u8),
            Self::Staged(staged) => Ok(staged.as_mut_ptr()),
        }
    }
}

impl Transfer {
    /// Reads the source now, and leaves the write for later.
    pub fn staged(self, memory: &mut Memory) -> Result<Self> {
        let stage = Place::Staged(vec![0; self.rows * self.row_bytes]);
        let mut first = Self { to: stage, to_pitch: self.row_bytes, ..self.clone() };
        first.run(memory)?;
        Ok(Self { from: first.to, from_pitch: self.row_bytes, ..self })
    }

    /// Finds the first row of the source and of the destination.
    pub fn resolve(&mut self, memory: &mut Memory) -> Result<(*const u8, *mut u8)> {
        let span = |pitch| (self.rows - 1) * pitch + self.row_bytes;
        let from = self.from.resolve(memory, span(self.from_pitch))?;
        Ok((from, self.to.resolve(memory, span(self.to_pitch))?))
    }

    fn run(&mut self, memory: &mut Memory) -> Result {
        let (from, to) = self.resolve(memory)?;
        for row in 0..self.rows {
            let from = from.wrapping_add(row * self.from_pitch);
            let to = to.wrapping_add(row * self.to_pitch);
            let apart = from.addr().abs_diff(to.addr()) >= self.row_bytes;
            require!(apart, INVALID_VALUE, "the two sides of a copy overlap");
            // SAFETY: both spans were checked, except in pageable memory, which the caller vouches for.
            unsafe { to.copy_from_nonoverlapping(from, self.row_bytes) };
        }
        Ok(())
    }
}

impl Driver {
    pub fn run(&mut self, work: Work) -> Result {
        match work {
            Work::Copy(mut transfer) => {
                transfer.run(&mut self.memory).map_err(|it| it.within("a queued copy"))?
            }
            Work::Fill { address, value, bytes } => {
                let start =
                    self.memory.resolve(address, bytes).map_err(|it| it.within("a queued fill"))?;
                // SAFETY: the bytes lie in a live allocation.
                unsafe { start.write_bytes(value, bytes) };
            }
            Work::Launch { function, launch } => {
                let name = launch.entry.name;
                require!(
                    self.functions.contains_key(&function),
                    INVALID_HANDLE,
                    "{name} was unloaded with a launch still queued"
                );
                let count = self.launches.entry(name).or_default();
                *count += 1;
                launch.run(&mut self.memory, *count).map_err(|it| it.within(name))?;
            }
            Work::Wait(mark) => self.run_until(mark)?,
            Work::Stamp { event, record } => {
                if let Some(event) = self.events.get_mut(&event).filter(|it| it.record == record) {
                    event.time = Some(Instant::now());
                }
            }
            Work::Free { address } => self.memory.free(address)?,
        }
        Ok(())
    }
}
