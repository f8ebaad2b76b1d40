//! Printing from device code.

use crate::hardware::target;
use core::ffi::CStr;
use core::fmt::{self, Write};

/// Prints a line from device code, formatted as by `std::println!`.
///
/// The line appears on the process's standard output when the host next synchronises, and is cut
/// after 255 bytes. Formatting is slow and takes much PTX, so this is for debugging.
#[macro_export]
macro_rules! println {
    ($($arguments:tt)*) => {
        $crate::print_line(::core::format_args!($($arguments)*))
    };
}

struct Line {
    bytes: [u8; 256],
    len: usize,
}

impl Write for Line {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // The last byte stays zero, to end the C string.
        for (slot, byte) in self.bytes[..255].iter_mut().skip(self.len).zip(text.bytes()) {
            *slot = byte;
            self.len += 1;
        }
        Ok(())
    }
}

#[inline]
#[doc(hidden)]
pub fn print_line(arguments: fmt::Arguments<'_>) {
    let mut line = Line { bytes: [0; 256], len: 0 };
    // Only a `Display` of the caller's can fail, and what it wrote is still worth showing.
    let _ = line.write_fmt(arguments);
    if let Ok(text) = CStr::from_bytes_until_nul(&line.bytes) {
        target::print(text);
    }
}
