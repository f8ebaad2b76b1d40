//! Checks a caller's device pointer. A kernel that left its memory would poison the context for
//! the whole process.

use super::context::Bound;
use super::status::call;
use crate::error::{Error, Result};
use crate::raw::RawMatrix;
use cust::sys::{CUmemorytype, CUpointer_attribute as Attribute};
use std::ffi::c_void;
use std::io;

/// Whether there is memory behind a device address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backing {
    Present,
    /// What is allocated during a capture gets its memory when the graph is launched. Until then
    /// it cannot be told from a stray address, so only captured work may use it.
    Absent,
}

/// All are 0 for an address that the driver does not know.
#[derive(Default)]
struct Attributes {
    kind: u32,
    managed: u32,
    ordinal: i32,
    mapped: u32,
    /// The addresses that the allocation has reserved. Some may have no memory behind them.
    first: u64,
    bytes: usize,
}

impl Bound {
    /// Checks that a matrix, which is not empty, lies in one allocation on this GPU.
    pub fn check_resident(&self, matrix: &RawMatrix) -> Result<Backing> {
        let (address, needed) = (matrix.address(), matrix.span() as u64);
        let Attributes { kind, managed, ordinal, mapped, first, bytes } = attributes(address)?;
        let refuse = |fault: &str| Err(Error::invalid(format!("the pointer {address:#x} {fault}")));
        let mut room = (first + bytes as u64).saturating_sub(address);
        if managed == 0 {
            if kind == 0 && is_unreadable_on_host(matrix.start) {
                return Ok(Backing::Absent);
            } else if kind != CUmemorytype::CU_MEMORYTYPE_DEVICE as u32 {
                return refuse("is not device memory");
            } else if ordinal as usize != self.primary.ordinal {
                return refuse(&format!(
                    "is on GPU {ordinal}, not on GPU {}",
                    self.primary.ordinal
                ));
            }
            match self.mapping_end(address)? {
                Some(end) => room = self.mapped_room(matrix, end, room)?,
                None if mapped == 0 => return Ok(Backing::Absent),
                // The driver need not list the mappings of another context.
                None => {}
            }
        }
        if needed > room {
            return refuse(&format!(
                "has {room} bytes left in its allocation, but {needed} are needed"
            ));
        }
        Ok(Backing::Present)
    }

    /// Whether a matrix in host memory lies in one page-locked allocation.
    pub fn is_page_locked(&self, matrix: &RawMatrix) -> Result<bool> {
        let Attributes { kind, managed, first, bytes, .. } = attributes(matrix.address())?;
        let is_inside = matrix.address() + matrix.span() as u64 <= first + bytes as u64;
        Ok(kind == CUmemorytype::CU_MEMORYTYPE_HOST as u32 && managed == 0 && is_inside)
    }

    /// The bytes before the first element that has no memory, or else `reserved`. A growing
    /// allocator, such as PyTorch's, maps many pieces side by side; the first ends at `end`.
    fn mapped_room(&self, matrix: &RawMatrix, mut end: u64, reserved: u64) -> Result<u64> {
        let (start, pitch) = (matrix.address(), matrix.pitch as u64);
        loop {
            let mut offset = end - start;
            if offset % pitch >= matrix.row_bytes() as u64 {
                offset = offset.next_multiple_of(pitch);
            }
            if offset >= reserved.min(matrix.span() as u64) {
                return Ok(reserved);
            }
            let Some(next) = self.mapping_end(start + offset)? else { return Ok(offset) };
            end = next;
        }
    }

    /// Where the piece of memory that holds `address` ends, if one does.
    fn mapping_end(&self, address: u64) -> Result<Option<u64>> {
        const INVALID_VALUE: i32 = 1;
        const NOT_FOUND: i32 = 500;
        let (mut first, mut bytes) = (0, 0);
        // SAFETY: the pointers are to locals.
        match unsafe { call!(cuMemGetAddressRange_v2(&mut first, &mut bytes, address)) } {
            Ok(()) => Ok(Some(first + bytes as u64).filter(|&end| end > address)),
            Err(error) if matches!(error.driver_code(), Some(INVALID_VALUE | NOT_FOUND)) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn attributes(address: u64) -> Result<Attributes> {
    let mut found = Attributes::default();
    let mut names = [
        Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        Attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED,
        Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        Attribute::CU_POINTER_ATTRIBUTE_MAPPED,
        Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    ];
    let mut values: [*mut c_void; 6] = [
        (&raw mut found.kind).cast(),
        (&raw mut found.managed).cast(),
        (&raw mut found.ordinal).cast(),
        (&raw mut found.mapped).cast(),
        (&raw mut found.first).cast(),
        (&raw mut found.bytes).cast(),
    ];
    // SAFETY: each value is a local of its attribute's type.
    unsafe { call!(cuPointerGetAttributes(6, names.as_mut_ptr(), values.as_mut_ptr(), address)) }?;
    Ok(found)
}

/// Tells an address that may yet become device memory from host memory, which the driver does not
/// know either.
fn is_unreadable_on_host(start: *mut u8) -> bool {
    let mut byte = 0_u8;
    let [into, from] =
        [&raw mut byte, start].map(|at| libc::iovec { iov_base: at.cast(), iov_len: 1 });
    // SAFETY: the system checks `from`, and writes at most the one byte.
    let read = unsafe { libc::process_vm_readv(libc::getpid(), &into, 1, &from, 1, 0) };
    read < 0 && io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)
}
