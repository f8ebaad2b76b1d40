//! The min-plus product.

use crate::array::Array;
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Tagged, Untyped, fk_array, with_element};
use crate::gpu::Gpu;
use crate::options::{self, Options};
use crate::outcome::{Outcome, Result, fk_error, ran_on_gpu};
use ferrokern::Weight;
use std::ffi::c_void;

/// The options of fk_minplus.
#[repr(C)]
pub struct fk_minplus_options {
    /// sizeof(fk_minplus_options).
    pub size: usize,
    /// The stream of a call on device memory.
    pub stream: *mut c_void,
}

// SAFETY: it holds an integer and a pointer.
unsafe impl Options for fk_minplus_options {
    const FIRST_BYTES: usize = 16;
}

/// The min-plus product: lowers each c[i][j] to the least a[i][k] + b[k][j], and returns when done.
/// The three are all FK_I32, all FK_F32 or all FK_F64, and may be blocks of one larger matrix. No
/// edge, NaN and overflow are as in a solve, and so is the state of `c` after an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_minplus(
    context: *const fk_context,
    a: *const fk_array,
    b: *const fk_array,
    c: *const fk_array,
    options: *const fk_minplus_options,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract.
    unsafe {
        guard(error, || {
            let (a, b, c) =
                (Untyped::read("a", a)?, Untyped::read("b", b)?, Untyped::read("c", c)?);
            let stream = options::read(options)?.stream;
            with_element!(a: i32 | f32 | f64 => multiply(context, stream, a, b.typed()?, c.typed()?))
        })
    }
}

/// # Safety
///
/// The handles are null or live, and so is the memory of each array.
unsafe fn multiply<T: Weight + Tagged>(
    context: *const fk_context,
    stream: *mut c_void,
    a: Array<T>,
    b: Array<T>,
    c: Array<T>,
) -> Result<Outcome> {
    c.check_beside(&a)?;
    c.check_beside(&b)?;
    // SAFETY: the caller's promise, and `c` is apart from the inputs.
    unsafe {
        if !c.is_on_device {
            return Ok(resolve(context)?.minplus(a.input()?, b.input()?, c.output()?)?.into());
        }
        let gpu = Gpu::open(context, stream)?;
        Ok(gpu.stream.minplus(gpu.input(a)?, gpu.input(b)?, gpu.output(c)?).map(ran_on_gpu)?)
    }
}
