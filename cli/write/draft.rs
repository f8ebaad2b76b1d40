//! Replaces a file only when the new one is complete.

use super::{Kind, Target};
use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::fs::{self, Permissions};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// The temporary files that a signal must remove.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_drafts_on_signal() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            // The lock is held to the end, so no draft can appear after the sweep.
            let drafts = drafts();
            for path in drafts.iter() {
                let _ = fs::remove_file(path);
            }
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// A temporary file beside its destination. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    kind: Kind,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Draft {
    pub fn new(target: &Target) -> Result<Self> {
        Self::beside(&target.path, target.kind).with_context(|| cannot_write(&target.path))
    }

    fn beside(path: &Path, kind: Kind) -> Result<Self> {
        // A symbolic link stays, and the file that it points to is replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it is a folder")?;
        let folder = folder.canonicalize()?;
        let old = fs::metadata(&path).ok();
        if let Some(old) = &old {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
        }

        let mut drafts = drafts();
        if drafts.is_empty() {
            remove_drafts_on_signal()?;
        }
        let file = tempfile::Builder::new()
            .prefix(".ferrokern-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&folder)?;
        drafts.push(file.path().to_owned());
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, destination: folder.join(name), kind })
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    pub fn write(&mut self, fill: impl FnOnce(Kind, &mut Out<'_>) -> Result<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, self.file.as_file());
        fill(self.kind, &mut out)
            .and_then(|()| Ok(out.flush().and_then(|()| self.file.as_file().sync_all())?))
            .with_context(|| cannot_write(&self.destination))
    }

    pub fn finish(self) -> Result<()> {
        let moved = self.file.persist(&self.destination).map_err(|failure| failure.error);
        moved.map(drop).with_context(|| cannot_write(&self.destination))
    }
}

type Out<'a> = BufWriter<&'a fs::File>;
