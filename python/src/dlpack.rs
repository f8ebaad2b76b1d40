//! Reads what a DLPack capsule says of its array.

use pyo3::exceptions::PyBufferError;
use pyo3::ffi::{PyCapsule_GetPointer, PyCapsule_IsValid};
use pyo3::prelude::*;
use std::ffi::{CStr, c_void};

#[repr(C)]
struct Tensor {
    data: *mut c_void,
    _device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Versioned {
    major: u32,
    _minor: u32,
    _manager_and_deleter: [*mut c_void; 2],
    flags: u64,
    tensor: Tensor,
}

const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

/// The address, the shape, the strides in elements, the type's code, bits and lanes, and whether
/// writing changes the array.
type Description = (usize, Vec<i64>, Option<Vec<i64>>, (u8, u8, u16), bool);

/// The capsule is not consumed: it keeps the array alive, and releases it when it is dropped.
#[pyfunction]
pub fn describe_capsule(capsule: &Bound<'_, PyAny>) -> PyResult<Description> {
    // SAFETY: the first call takes any object, and the second runs only on a capsule of that name.
    let content = |name: &CStr| unsafe {
        (PyCapsule_IsValid(capsule.as_ptr(), name.as_ptr()) != 0)
            .then(|| PyCapsule_GetPointer(capsule.as_ptr(), name.as_ptr()))
    };
    // SAFETY: DLPack fixes what these names hold. Every version starts with its number, and the
    // unversioned struct with its tensor.
    let (tensor, flags) = unsafe {
        match (
            content(c"dltensor_versioned").map(<*mut _>::cast::<Versioned>),
            content(c"dltensor"),
        ) {
            (Some(managed), _) if (*managed).major == 1 => (&(*managed).tensor, (*managed).flags),
            (_, Some(managed)) => (&*managed.cast::<Tensor>(), 0),
            _ => return Err(PyBufferError::new_err("__dlpack__ gave no capsule of DLPack 0 or 1")),
        }
    };
    // SAFETY: a list that is not null has one number for each axis.
    let list = |start: *const i64| unsafe {
        (!start.is_null()).then(|| (0..tensor.ndim as isize).map(|i| *start.offset(i)).collect())
    };
    Ok((
        tensor.data as usize + tensor.byte_offset as usize,
        list(tensor.shape).unwrap_or_default(),
        list(tensor.strides),
        (tensor.code, tensor.bits, tensor.lanes),
        flags & (READ_ONLY | IS_COPIED) == 0,
    ))
}
