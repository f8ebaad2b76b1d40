//! The hardware layer on a CPU: each primitive asks an emulator, which only the tests link.

/// Where the running thread is in its launch. Blocks are one-dimensional and grids have two
/// dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The thread's index in its block.
    pub thread: u32,
    /// Threads in a block.
    pub threads: u32,
    /// The block's index in x and y.
    pub block: [u32; 2],
    /// Blocks in x and y.
    pub blocks: [u32; 2],
}

/// How a thread uses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic read-modify-write.
    Atomic,
}

unsafe extern "Rust" {
    safe fn ferrokern_emulator_position() -> Position;
    /// Waits for every thread of the block.
    safe fn ferrokern_emulator_barrier();
    /// Waits for all 32 lanes of the warp, and returns the value that each one gave.
    safe fn ferrokern_emulator_exchange(value: u32) -> [u32; 32];
    /// Where `bytes` of the block's shared memory are. They must be aligned to their size.
    safe fn ferrokern_emulator_shared(offset: u32, bytes: usize, access: Access) -> *mut u8;
    /// Where `bytes` of device memory are. They must be aligned to their size.
    safe fn ferrokern_emulator_global(address: u64, bytes: usize, access: Access) -> *mut u8;
    /// Starts a copy of 16 bytes to shared memory, which may land as late as the wait below.
    safe fn ferrokern_emulator_copy_async(offset: u32, address: u64);
    /// Waits for every copy that this thread has started.
    safe fn ferrokern_emulator_await_copies();
}
