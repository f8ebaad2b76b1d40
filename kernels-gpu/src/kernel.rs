//! What a kernel declares, and what the host needs to launch it.

use core::marker::PhantomData;

/// A kernel: its one parameter, its launch shape and its code.
pub trait Kernel {
    /// A `repr(C)` struct.
    type Params: Copy;
    const THREADS: u32;
    const SHARED_BYTES: u32 = 0;
    /// The cap on registers a thread, which decides how many blocks share a multiprocessor.
    const REGISTERS: u32;
    /// Whether a launch may have fewer warps and less shared memory, as `Params` says.
    const MAY_SHRINK: bool = false;

    /// # Safety
    ///
    /// The launch has `THREADS` threads a block and `SHARED_BYTES` of shared memory, and its grid
    /// and memory are as `Params` says.
    unsafe fn run(params: &Self::Params);
}

/// A kernel as the host sees it.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    /// Its place in [`SPECS`](crate::entries::SPECS).
    pub index: usize,
    pub threads: u32,
    pub shared_bytes: u32,
    pub registers: u32,
}

/// A [`Spec`] that knows its parameter type, since the driver checks no argument.
#[derive(Clone, Copy, Debug)]
pub struct Handle<Params> {
    pub spec: Spec,
    params: PhantomData<Params>,
}

impl<Params> Handle<Params> {
    pub(crate) const fn of<K: Kernel<Params = Params>>(name: &'static str, index: usize) -> Self {
        let (threads, shared_bytes, registers) = (K::THREADS, K::SHARED_BYTES, K::REGISTERS);
        Self { spec: Spec { name, index, threads, shared_bytes, registers }, params: PhantomData }
    }

    /// For a kernel that [may shrink](Kernel::MAY_SHRINK).
    pub const fn shrunk(self, threads: u32, shared_bytes: u32) -> Self {
        Self { spec: Spec { threads, shared_bytes, ..self.spec }, params: PhantomData }
    }
}

/// A kernel as the emulator sees it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: &'static str,
    pub threads: u32,
    pub shared_bytes: u32,
    pub may_shrink: bool,
    pub parameter_bytes: usize,
    /// Runs one thread, given the bytes of the parameter.
    pub run: unsafe fn(*const u8),
}

impl Entry {
    pub const fn of<K: Kernel>(name: &'static str) -> Self {
        Self {
            name,
            threads: K::THREADS,
            shared_bytes: K::SHARED_BYTES,
            may_shrink: K::MAY_SHRINK,
            parameter_bytes: size_of::<K::Params>(),
            // SAFETY: the emulator passes `parameter_bytes` of a launch that the host made.
            run: |params| unsafe { K::run(&params.cast::<K::Params>().read_unaligned()) },
        }
    }
}
