//! Replaces a file only when the new one is complete.

use super::{Kind, Target, signals};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A temporary file beside its destination. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    kind: Kind,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A symbolic link stays, and the file that it points to is written, whether or not it exists yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path.set_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    bail!("it is a loop of symbolic links")
}

impl Draft {
    pub fn new(target: &Target) -> Result<Self> {
        Self::beside(&target.path, target.kind).with_context(|| cannot_write(&target.path))
    }

    fn beside(path: &Path, kind: Kind) -> Result<Self> {
        let path = behind_links(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it is a folder")?;
        let folder = folder.canonicalize()?;
        let old = fs::metadata(&path).ok();
        if let Some(old) = &old {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
        }

        let create =
            |path: &Path| signals::remove_on_signal(path).and_then(|()| File::create_new(path));
        let file = tempfile::Builder::new().prefix(".ferrokern-").make_in(&folder, create)?;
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

type Out<'a> = BufWriter<&'a File>;
