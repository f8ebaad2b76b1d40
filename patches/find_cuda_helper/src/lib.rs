//! Replaces the crate that `cust`'s build script calls to find a CUDA toolkit.

/// Asks for no toolkit and no `-lcuda`: ferrokern binds the driver at run time.
pub fn include_cuda() {}
