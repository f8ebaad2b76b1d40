//! Runs a launch. Blocks run one after another, and the threads of a block are coroutines.

mod handover;
mod hardware;
mod shared;

use crate::driver::Handle;
use crate::failure::{Failure, Result, require, violation};
use crate::memory::Memory;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use fastrand::Rng;
use ferrokern_kernels::emulated::{Entry, Position};
use hardware::Block;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

const WARP: usize = 32;
const STACK_BYTES: usize = 256 << 10;

/// Mapping a stack costs more than running most threads, so they are kept.
struct Stacks(Vec<DefaultStack>);
// SAFETY: no coroutine is on a stack that is kept here.
unsafe impl Send for Stacks {}
static STACKS: Mutex<Stacks> = Mutex::new(Stacks(Vec::new()));

/// Why a thread stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    Barrier,
    Exchange,
    Exit,
    /// It must never be resumed.
    Fault,
}

type Thread = Coroutine<(), Stop, (), DefaultStack>;

#[derive(Clone)]
pub struct Launch {
    pub entry: &'static Entry,
    pub stream: Handle,
    pub blocks: [u32; 2],
    pub threads: u32,
    pub shared_bytes: u32,
    pub parameter: Vec<u128>,
}

impl Launch {
    /// `seed` picks the order of the blocks, warps and lanes.
    pub fn run(&self, memory: &mut Memory, seed: u64) -> Result {
        let mut rng = Rng::with_seed(seed);
        let stacks = &mut STACKS.lock().unwrap().0;
        let [columns, rows] = self.blocks;
        let mut order: Vec<_> = (0..rows).flat_map(|y| (0..columns).map(move |x| [x, y])).collect();
        rng.shuffle(&mut order);
        let position =
            Position { thread: 0, threads: self.threads, block: [0; 2], blocks: self.blocks };
        hardware::install(Block::new(position, self.shared_bytes, memory), || {
            order.into_iter().try_for_each(|index| {
                let outcome = self.run_block(index, stacks, &mut rng);
                outcome.map_err(|failure| failure.within(format_args!("block {index:?}")))
            })?;
            hardware::with(|block| block.handovers.finish(self.stream))
        })
    }

    fn run_block(&self, index: [u32; 2], stacks: &mut Vec<DefaultStack>, rng: &mut Rng) -> Result {
        hardware::with(|block| block.start(index));
        let (run, parameter) = (self.entry.run, self.parameter.as_ptr().cast::<u8>());
        let spawn = |_| {
            let stack = stacks.pop().unwrap_or_else(|| DefaultStack::new(STACK_BYTES).unwrap());
            Thread::with_stack(stack, move |yielder, ()| {
                hardware::with(|block| block.adopt(yielder));
                // SAFETY: the parameter outlives the thread, and every access to memory is checked.
                unsafe { run(parameter) }
            })
        };
        let mut threads: Vec<Thread> = (0..self.threads).map(spawn).collect();
        let outcome = take_turns(&mut threads, rng);
        for mut thread in threads {
            // SAFETY: kernels own nothing that has to be dropped.
            unsafe { thread.force_reset() };
            stacks.push(thread.into_stack());
        }
        outcome
    }
}

/// Each warp runs as far ahead of the others as it can: all the way to the next barrier.
fn take_turns(threads: &mut [Thread], rng: &mut Rng) -> Result {
    let mut warps: Vec<_> = threads.chunks_mut(WARP).enumerate().collect();
    loop {
        rng.shuffle(&mut warps);
        let mut waiting = 0;
        for (warp, lanes) in &mut warps {
            waiting += usize::from(run_warp(*warp, lanes, rng)? == Stop::Barrier);
        }
        if waiting == 0 {
            return Ok(());
        }
        require!(
            waiting == warps.len(),
            LAUNCH_FAILED,
            "some warps left while others wait at a barrier"
        );
        hardware::with(|block| block.shared.barrier());
    }
}

fn run_warp(warp: usize, lanes: &mut [Thread], rng: &mut Rng) -> Result<Stop> {
    loop {
        let flip = rng.usize(..WARP);
        let (count, mut agreed) = (lanes.len(), None);
        for lane in (0..WARP).map(|lane| lane ^ flip).filter(|&lane| lane < count) {
            let thread = warp * WARP + lane;
            let stop = resume(thread, &mut lanes[lane])
                .map_err(|failure| failure.within(format_args!("thread {thread}")))?;
            let others = *agreed.get_or_insert(stop);
            require!(
                stop == others,
                LAUNCH_FAILED,
                "thread {thread} reaches {stop:?} and others of its warp {others:?}"
            );
        }
        match agreed {
            Some(Stop::Exchange) => {
                require!(count == WARP, LAUNCH_FAILED, "an exchange needs a whole warp");
                hardware::with(|block| block.finish_exchange(warp));
            }
            stop => return Ok(stop.unwrap_or(Stop::Exit)),
        }
    }
}

fn resume(index: usize, thread: &mut Thread) -> Result<Stop> {
    hardware::with(|block| block.position.thread = index as u32);
    match catch_unwind(AssertUnwindSafe(|| thread.resume(()))) {
        Ok(CoroutineResult::Return(())) => Ok(Stop::Exit),
        Ok(CoroutineResult::Yield(Stop::Fault)) | Err(_) => Err(fault()),
        Ok(CoroutineResult::Yield(stop)) => Ok(stop),
    }
}

fn fault() -> Failure {
    hardware::with(|block| block.fault.take())
        .unwrap_or_else(|| violation!(LAUNCH_FAILED, "it panicked"))
}
