//! Drives rustc's NVPTX back end, and ptxas.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use xshell::{Cmd, Shell, cmd};

const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// One build of the PTX.
#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    isa: &'static str,
    /// The GPU for which ptxas checks it.
    assembled_for: &'static str,
}

impl Target {
    /// PTX 8.0 brings the two-lane 16-bit instructions.
    pub const HOPPER: Self = Self { name: "sm_90", isa: "ptx80", assembled_for: "sm_90" };
    /// The oldest GPU that ptxas 13 knows is sm_75.
    pub const PORTABLE: Self = Self { name: "sm_70", isa: "ptx70", assembled_for: "sm_75" };
}

pub struct Toolchain<'a> {
    shell: &'a Shell,
    build_folder: PathBuf,
}

impl<'a> Toolchain<'a> {
    /// Checks that the Rust in use has every part that a kernel build needs.
    pub fn find(shell: &'a Shell, build_folder: PathBuf) -> Result<Self> {
        let host_libraries = PathBuf::from(cmd!(shell, "rustc --print target-libdir").read()?);
        let missing: Vec<_> = [
            ("rust-src", "../../src/rust/library/core"),
            ("llvm-tools", "../bin/llc"),
            ("llvm-bitcode-linker", "../bin/self-contained/llvm-bitcode-linker"),
        ]
        .into_iter()
        .filter(|(_, path)| !host_libraries.join(path).exists())
        .map(|(component, _)| component)
        .collect();
        ensure!(
            missing.is_empty(),
            "this Rust lacks parts that build the kernels. Add them with\n\n    \
             rustup component add {}\n\nor put this one first on PATH:\n\n    \
             micromamba create -p DIR -c conda-forge rust=1.95.0 rust-src=1.95.0",
            missing.join(" ")
        );
        Ok(Self { shell, build_folder })
    }

    fn cargo(&self, verb: &str, folder: &Path, target: Target) -> Cmd<'a> {
        let Target { name, isa, .. } = target;
        // Jump threading would copy barriers into both arms of a branch (rust-lang/rust#137086).
        let flags = format!(
            "-Ctarget-cpu={name} -Ctarget-feature=+{isa} -Zunstable-options -Clinker-flavor=llbc \
             -Clink-self-contained=+linker -Zmir-enable-passes=-JumpThreading"
        );
        let manifest = folder.join("Cargo.toml");
        cmd!(self.shell, "cargo {verb} --release -Zbuild-std=core --target {TRIPLE}")
            .arg("--manifest-path")
            .arg(manifest)
            .env("CARGO_TARGET_DIR", self.build_folder.join(name))
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", flags)
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .quiet()
    }

    /// The PTX of the crate in `folder`, without comments and blank lines.
    pub fn compile(&self, folder: &Path, features: &[&str], target: Target) -> Result<String> {
        let messages = self
            .cargo("rustc", folder, target)
            .args(features)
            .args(["--lib", "--crate-type=cdylib", "--message-format=json-render-diagnostics"])
            .read()?;
        let path = cargo_metadata::Message::parse_stream(messages.as_bytes())
            .filter_map(|message| match message {
                Ok(cargo_metadata::Message::CompilerArtifact(artifact)) => Some(artifact.filenames),
                _ => None,
            })
            .flatten()
            .find(|path| path.extension() == Some("ptx"))
            .context("cargo made no PTX")?;
        let ptx = self.shell.read_file(path)?;
        let code = ptx.lines().map(|line| line.split("//").next().unwrap_or(line).trim_end());
        Ok(code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect())
    }

    /// Runs clippy on the code as the GPU sees it.
    pub fn lint(&self, folder: &Path, features: &[&str], target: Target) -> Result<()> {
        Ok(self.cargo("clippy", folder, target).args(features).args(["--", "-Dwarnings"]).run()?)
    }

    pub fn assemble(&self, ptx: &Path, target: Target) -> Result<()> {
        cmd!(self.shell, "ptxas --version").quiet().ignore_stdout().run().context(
            "ptxas is not on PATH. It needs no GPU, and comes with\n\n    \
             micromamba create -p DIR -c conda-forge cuda-version=13.0 cuda-nvcc-tools\n",
        )?;
        let (gpu, cubin) = (target.assembled_for, self.build_folder.join("checked.cubin"));
        cmd!(self.shell, "ptxas --warning-as-error --gpu-name {gpu} {ptx} --output-file {cubin}")
            .quiet()
            .run()
            .context("ptxas rejects the PTX")
    }
}
