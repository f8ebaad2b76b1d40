//! Removes unfinished files when a signal ends the process.
//!
//! The handler does the work itself, so that it needs no thread.

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::low_level::{emulate_default_handler, register};
use std::ffi::{CString, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

/// A list that only grows, so that a handler can walk it with no lock.
struct Unfinished {
    path: CString,
    next: OnceLock<Box<Unfinished>>,
}

static FIRST: OnceLock<Box<Unfinished>> = OnceLock::new();

pub fn remove_on_signal(path: &Path) -> io::Result<()> {
    if FIRST.get().is_none() {
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ] {
            // `nohup` ignores SIGHUP so that the command outlives its terminal.
            if matches!(signal, SIGINT | SIGTERM) || !is_ignored(signal) {
                // SAFETY: the handler only loads atomics and makes async-signal-safe calls.
                unsafe { register(signal, move || clean_up_and_end(signal)) }?;
            }
        }
    }
    let path = CString::new(path.as_os_str().as_bytes())?;
    let (mut place, mut new) = (&FIRST, Box::new(Unfinished { path, next: OnceLock::new() }));
    while let Err(refused) = place.set(new) {
        (place, new) = (&place.wait().next, refused);
    }
    Ok(())
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes the old one.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    }
}

fn clean_up_and_end(signal: c_int) {
    for file in std::iter::successors(FIRST.get(), |file| file.next.get()) {
        // SAFETY: the path ends in NUL and is never freed.
        unsafe { libc::unlink(file.path.as_ptr()) };
    }
    let _ = emulate_default_handler(signal);
}
