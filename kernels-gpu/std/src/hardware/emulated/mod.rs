//! The hardware layer on a CPU: each primitive asks the machine that runs the launch.
//! What is unsafe here has the conditions of its twin on the GPU.

pub mod memory;

use super::{Register, Scope, Shuffle};
use crate::UVec3;
use core::cell::Cell;
use core::panic::Location;
use core::ptr::NonNull;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU32, AtomicU64};

/// How a thread uses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Atomic,
}

/// What a thread does about the launches that may overlap its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    /// It waits for the previous launch.
    AwaitPrevious,
    /// It passes on the writes that it has seen.
    Fence,
    /// It lets the next launch start.
    ReleaseNext,
}

pub type Place = &'static Location<'static>;

/// What stands in for a GPU. Each call is made by the thread that it is running.
pub trait Machine {
    fn register(&self, register: Register) -> UVec3;
    fn lane(&self) -> u32;
    /// Waits for every thread of the block, and counts their votes.
    fn barrier(&self, place: Place, vote: bool) -> u32;
    /// Waits for the lanes of `mask`, and returns the value of the lane `source`.
    fn shuffle(&self, mask: u32, value: u32, source: u32) -> u32;
    /// Waits for the lanes of `mask`, and returns those that vote true.
    fn ballot(&self, mask: u32, vote: bool) -> u32;
    fn active_lanes(&self, place: Place) -> u32;
    fn dynamic_shared(&self) -> *mut u8;
    /// Where `bytes` of the block's shared memory are. They must be aligned to their size.
    fn shared(&self, offset: u32, bytes: usize, access: Access) -> *mut u8;
    /// Where `bytes` of device memory are. They must be aligned to their size.
    fn global(&self, address: u64, bytes: usize, access: Access) -> *mut u8;
    /// Starts a copy of 16 bytes to shared memory, which may land as late as the wait below.
    fn start_copy(&self, offset: u32, address: u64);
    fn await_copies(&self);
    fn handover(&self, step: Handover);
}

std::thread_local! {
    static RUNNING: Cell<Option<NonNull<dyn Machine>>> = const { Cell::new(None) };
}

/// Lets `machine` answer the primitives that `run` calls.
pub fn with_machine<R>(machine: &dyn Machine, run: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonNull<dyn Machine>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            RUNNING.set(self.0);
        }
    }
    // SAFETY: only the lifetime changes, and the pointer is taken away before that ends.
    let machine = unsafe { core::mem::transmute::<&dyn Machine, NonNull<dyn Machine>>(machine) };
    let _restore = Restore(RUNNING.replace(Some(machine)));
    run()
}

#[inline(never)]
fn machine<'a>() -> &'a dyn Machine {
    let running =
        RUNNING.get().expect("device code runs on the CPU only in ferrokern_test::launch");
    // SAFETY: `with_machine` borrows it, and callers keep it for one call.
    unsafe { running.as_ref() }
}

#[inline(never)]
pub fn register(register: Register) -> UVec3 {
    machine().register(register)
}

pub fn lane() -> u32 {
    machine().lane()
}

#[track_caller]
pub fn active_lanes() -> u32 {
    machine().active_lanes(Location::caller())
}

#[track_caller]
pub fn barrier() {
    counting_barrier(false);
}

#[track_caller]
pub fn counting_barrier(vote: bool) -> u32 {
    machine().barrier(Location::caller(), vote)
}

pub unsafe fn shuffle(kind: Shuffle, mask: u32, value: u32, operand: u32, width: u32) -> u32 {
    assert!(width.is_power_of_two() && width <= 32, "a shuffle cannot have a width of {width}");
    let lane = lane();
    machine().shuffle(mask, value, kind.source(lane, operand, width).unwrap_or(lane))
}

pub unsafe fn ballot(mask: u32, vote: bool) -> u32 {
    machine().ballot(mask, vote)
}

pub unsafe fn sync_lanes(mask: u32) {
    machine().ballot(mask, false);
}

pub fn fence(_: Scope) {
    core::sync::atomic::fence(SeqCst);
}

pub fn sleep(_nanoseconds: u32) {}

pub fn dynamic_shared() -> *mut u8 {
    machine().dynamic_shared()
}

pub fn atomic_add_f32(place: &AtomicU32, value: f32) -> f32 {
    f32::from_bits(place.update(Relaxed, Relaxed, |bits| (f32::from_bits(bits) + value).to_bits()))
}

pub fn atomic_add_f64(place: &AtomicU64, value: f64) -> f64 {
    f64::from_bits(place.update(Relaxed, Relaxed, |bits| (f64::from_bits(bits) + value).to_bits()))
}

pub mod launches {
    use super::{Handover, machine};

    pub fn await_previous() {
        machine().handover(Handover::AwaitPrevious);
    }

    pub fn fence() {
        machine().handover(Handover::Fence);
    }

    pub fn release_next() {
        machine().handover(Handover::ReleaseNext);
    }
}

#[inline(always)]
pub fn add_min_halves(best: u32, a: u32, b: u32) -> u32 {
    super::add_min_halves_portably(best, a, b)
}

#[inline(always)]
pub fn divide(number: f64, by: f64) -> f64 {
    number / by
}

#[inline(always)]
pub fn hidden(number: u32) -> u32 {
    number
}

#[inline(always)]
pub fn high_halves(upper: u32, lower: u32) -> u32 {
    (upper & 0xFFFF_0000) | lower >> 16
}

#[inline(always)]
pub fn spread_half(word: u32, half: u32) -> u32 {
    (word >> (16 * half) & 0xFFFF) * 0x1_0001
}
