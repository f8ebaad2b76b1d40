//! The primitives that the kernels' hardware layer asks for. None is inlined: the kernels are
//! unrolled, and would take minutes to compile.

use super::handover::Handovers;
use super::shared::Shared;
use super::{Stop, WARP};
use crate::failure::{Failure, Result, require};
use crate::memory::Memory;
use corosensei::Yielder;
use ferrokern_kernels::emulated::{Access, Handover, Position};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The block that is running.
pub struct Block<'a> {
    pub position: Position,
    pub shared: Shared,
    pub fault: Option<Failure>,
    pub handovers: Handovers,
    memory: &'a mut Memory,
    yielders: Vec<*const Yielder<(), Stop>>,
    /// For each thread, the offset and the data of the copies that have not landed.
    copies: Vec<Vec<(u32, u128)>>,
    offered: [u32; WARP],
    exchanged: [u32; WARP],
}

/// The driver's lock lets one launch run at a time.
static RUNNING: AtomicPtr<Block> = AtomicPtr::new(null_mut());

pub fn install<R>(mut block: Block, run: impl FnOnce() -> R) -> R {
    RUNNING.store((&raw mut block).cast(), Relaxed);
    let outcome = run();
    RUNNING.store(null_mut(), Relaxed);
    outcome
}

/// `action` must not switch threads.
#[inline]
pub fn with<R>(action: impl FnOnce(&mut Block) -> R) -> R {
    // SAFETY: kernels run only inside `install`, and no two actions overlap.
    action(unsafe { &mut *RUNNING.load(Relaxed) })
}

impl<'a> Block<'a> {
    pub fn new(position: Position, shared_bytes: u32, memory: &'a mut Memory) -> Self {
        let threads = position.threads as usize;
        Self {
            position,
            shared: Shared::new(shared_bytes as usize),
            fault: None,
            handovers: Handovers::default(),
            memory,
            yielders: vec![null(); threads],
            copies: vec![Vec::new(); threads],
            offered: [0; WARP],
            exchanged: [0; WARP],
        }
    }

    pub fn start(&mut self, index: [u32; 2]) {
        self.position.block = index;
        self.shared.reset();
        self.handovers.start_block(self.position.threads);
        self.copies.iter_mut().for_each(Vec::clear);
    }

    /// Notes how to suspend the running thread.
    pub fn adopt(&mut self, yielder: &Yielder<(), Stop>) {
        self.yielders[self.position.thread as usize] = yielder;
    }

    pub fn finish_exchange(&mut self, warp: usize) {
        self.exchanged = self.offered;
        self.shared.warp_barrier(warp);
    }

    #[inline]
    fn global(&mut self, address: u64, bytes: usize) -> Result<*mut u8> {
        require!(
            address & (bytes as u64 - 1) == 0,
            MISALIGNED_ADDRESS,
            "{bytes} bytes at {address:#x} are misaligned"
        );
        self.memory.resolve(address, bytes)
    }

    fn store_shared(&mut self, offset: u32, value: u128) -> Result {
        let place = self.shared.access(self.position.thread, offset, 16, Access::Write)?;
        // SAFETY: the place is in bounds and aligned.
        unsafe { place.cast::<u128>().write(value) };
        Ok(())
    }
}

fn suspend(stop: Stop) {
    let yielder = with(|block| block.yielders[block.position.thread as usize]);
    // SAFETY: it is the running thread's own, and lives as long as the thread.
    unsafe { &*yielder }.suspend(stop);
}

/// A violation ends the thread.
#[inline]
fn checked<R>(action: impl FnOnce(&mut Block) -> Result<R>) -> R {
    with(action).unwrap_or_else(|failure| {
        with(|block| block.fault = Some(failure));
        suspend(Stop::Fault);
        unreachable!("a thread was resumed after a fault")
    })
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_position() -> Position {
    with(|block| block.position)
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_barrier() {
    suspend(Stop::Barrier);
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_exchange(value: u32) -> [u32; WARP] {
    with(|block| block.offered[block.position.thread as usize % WARP] = value);
    suspend(Stop::Exchange);
    with(|block| block.exchanged)
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_shared(offset: u32, bytes: usize, access: Access) -> *mut u8 {
    checked(|block| block.shared.access(block.position.thread, offset, bytes, access))
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_global(address: u64, bytes: usize, access: Access) -> *mut u8 {
    checked(|block| {
        block.global(address, bytes).map_err(|it| it.within(format_args!("{access:?}")))
    })
}

/// The copy may land at any time, so its target counts as written both now and at the wait, and
/// holds junk in between.
#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_copy_async(offset: u32, address: u64) {
    checked(|block| {
        // SAFETY: the source is in bounds and aligned.
        let data = unsafe { block.global(address, 16)?.cast::<u128>().read() };
        block.copies[block.position.thread as usize].push((offset, data));
        block.store_shared(offset, u128::from_ne_bytes([0x01; 16]))
    });
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_await_copies() {
    checked(|block| {
        while let Some((offset, data)) = block.copies[block.position.thread as usize].pop() {
            block.store_shared(offset, data)?;
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ferrokern_emulator_handover(step: Handover) {
    with(|block| block.handovers.note(block.position.thread, step));
}
