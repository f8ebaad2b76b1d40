//! `cargo xtask install`: builds the C library and the command, and lays them out under a prefix.
//! No installed file names the prefix, so the folder can be moved.

use anyhow::{Context, Result, ensure};
use cargo_metadata::MetadataCommand;
use std::fs;
use std::path::{self, Path, PathBuf};
use xshell::{Shell, cmd};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// As `capi/build.rs` sets it.
const SONAME: &str = "libferrokern.so.0";

/// Text files of `capi/`, and the folders that they go to.
const TEXTS: [(&str, &[&str]); 3] = [
    ("include", &["include/ferrokern.h", "include/ferrokern.hpp"]),
    ("lib/pkgconfig", &["install/ferrokern.pc", "install/ferrokern-static.pc"]),
    (
        "lib/cmake/ferrokern",
        &["install/ferrokern-config.cmake", "install/ferrokern-config-version.cmake"],
    ),
];

/// Install the C library, its bindings and the command
#[derive(clap::Args)]
pub struct Args {
    /// The folder that gets bin, include, lib and share
    #[arg(long, value_name = "DIR")]
    prefix: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the C library can be installed on Linux only");
    let prefix = Prefix(path::absolute(&args.prefix)?);
    let shell = Shell::new()?;
    // A prefix that cannot be written shows before the long build.
    shell.create_dir(&prefix.0)?;
    shell.change_dir(crate::root().join("capi"));

    cmd!(shell, "cargo build --release --package ferrokern-capi --package ferrokern-cli").run()?;
    let metadata = MetadataCommand::new().current_dir(shell.current_dir()).no_deps().exec()?;
    let built = metadata.target_directory.into_std_path_buf().join("release");
    let archive = seal_archive(&shell, &built)?;

    let shared = format!("libferrokern.so.{VERSION}");
    prefix.copy("bin/ferrokern", &built.join("ferrokern"))?;
    prefix.copy(format!("lib/{shared}"), &built.join("libferrokern_capi.so"))?;
    prefix.link(format!("lib/{SONAME}"), &shared)?;
    prefix.link("lib/libferrokern.so", SONAME)?;
    prefix.copy("lib/libferrokern.a", &archive)?;
    prefix.write("include/ferrokern.f90", &with_includes(&shell, "ferrokern.f90")?)?;

    let text = |folder: &str, file: &Path| {
        let name = file.file_name().context("a file has a name")?;
        let text = shell.read_file(file)?.replace("@VERSION@", VERSION);
        prefix.write(Path::new(folder).join(name), &text)
    };
    for (folder, files) in TEXTS {
        files.iter().try_for_each(|file| text(folder, file.as_ref()))?;
    }
    for file in shell.read_dir("include/ferrokern")? {
        text("include/ferrokern", &file)?;
    }
    for file in shell.read_dir("go")? {
        if !file.to_string_lossy().ends_with("_test.go") {
            text("share/ferrokern/go", &file)?;
        }
    }
    println!("installed ferrokern {VERSION} in {}", prefix.0.display());
    Ok(())
}

/// Links rustc's archive into one object whose only global symbols are the C API. Left global,
/// the driver forwarders would capture a program's own `cu*` calls, and `std` would clash with any
/// other Rust library.
fn seal_archive(shell: &Shell, built: &Path) -> Result<PathBuf> {
    let _inside = shell.push_dir(built);
    let exported =
        cmd!(shell, "nm --dynamic --defined-only --format=posix libferrokern_capi.so").read()?;
    let names = || exported.lines().filter_map(|line| line.split(' ').next());
    let roots = names().map(|name| format!("--undefined={name}"));
    let globals = names().map(|name| format!("--keep-global-symbol={name}"));

    // A final link that met a section group twice would drop ours, with its now local symbols.
    cmd!(shell, "ld -r --gc-sections --force-group-allocation {roots...}")
        .args(["libferrokern_capi.a", "-o", "ferrokern.o"])
        .quiet()
        .run()?;
    cmd!(shell, "objcopy --strip-unneeded -R .llvmbc -R .llvmcmd {globals...} ferrokern.o")
        .quiet()
        .run()?;
    cmd!(shell, "ar crsD libferrokern.a ferrokern.o").quiet().run()?;
    Ok(built.join("libferrokern.a"))
}

/// A Fortran source with its `include` lines replaced, so that a user has one file to compile.
fn with_includes(shell: &Shell, name: &str) -> Result<String> {
    let mut whole = String::new();
    for line in shell.read_file(Path::new("fortran").join(name))?.lines() {
        match line.trim().strip_prefix("include '").and_then(|rest| rest.strip_suffix('\'')) {
            Some(included) => whole += &with_includes(shell, included)?,
            None => whole.extend([line, "\n"]),
        }
    }
    Ok(whole)
}

struct Prefix(PathBuf);

impl Prefix {
    fn copy(&self, name: impl AsRef<Path>, from: &Path) -> Result<()> {
        self.place(name, |to| fs::copy(from, to).map(drop))
    }

    fn write(&self, name: impl AsRef<Path>, text: &str) -> Result<()> {
        self.place(name, |to| fs::write(to, text))
    }

    fn link(&self, name: impl AsRef<Path>, target: &str) -> Result<()> {
        #[expect(deprecated, reason = "its replacement exists on Unix only")]
        self.place(name, |to| fs::soft_link(target, to))
    }

    /// Makes a file beside its place and renames it, so that programs running the old one go on.
    fn place(
        &self,
        name: impl AsRef<Path>,
        make: impl FnOnce(&Path) -> std::io::Result<()>,
    ) -> Result<()> {
        let path = self.0.join(name);
        let staged = path.with_added_extension(std::process::id().to_string());
        fs::create_dir_all(path.parent().unwrap_or(&self.0))
            .and_then(|()| make(&staged))
            .and_then(|()| fs::rename(&staged, &path))
            .with_context(|| format!("cannot install {}", path.display()))
    }
}
