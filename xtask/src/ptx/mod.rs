//! `cargo xtask ptx`: compiles Rust kernels to PTX, and checks the result.

mod barriers;
mod inspect;
mod toolchain;

use anyhow::{Result, ensure};
use std::path::PathBuf;
use toolchain::{Target, Toolchain};
use xshell::Shell;

/// Compile the kernels to PTX
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing: fail if the committed PTX is stale, or if ptxas or clippy objects
    #[arg(long, conflicts_with = "kernel_crate")]
    check: bool,
    /// Compile your own kernel crate in this folder instead, for sm_70 and later
    #[arg(long = "crate", value_name = "DIR", requires = "out")]
    kernel_crate: Option<PathBuf>,
    /// Where the PTX of --crate goes
    #[arg(long, value_name = "FILE", requires = "kernel_crate")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let shell = Shell::new()?;
    let root = crate::root();
    let toolchain = Toolchain::find(&shell, root.join("target/ptx"))?;

    if let (Some(folder), Some(out)) = (args.kernel_crate, args.out) {
        let ptx = toolchain.compile(&folder, &[], Target::PORTABLE)?;
        inspect::loadable(&ptx)?;
        return Ok(shell.write_file(out, ptx)?);
    }

    let (folder, features) = (root.join("kernels-gpu"), ["--features", "entries"]);
    for target in [Target::HOPPER, Target::PORTABLE] {
        let name = format!("host/ptx/{}.ptx", target.name);
        let path = root.join(&name);
        let ptx = toolchain.compile(&folder, &features, target)?;
        inspect::loadable(&ptx)?;
        inspect::self_contained(&ptx)?;
        if args.check {
            ensure!(shell.read_file(&path)? == ptx, "{name} is stale: run `cargo xtask ptx`");
            toolchain.assemble(&path, target)?;
            toolchain.lint(&folder, &features, target)?;
            println!("{name} is current");
        } else {
            shell.write_file(&path, ptx)?;
            println!("wrote {name}");
        }
    }
    if args.check {
        let (folder, path) =
            (root.join("examples/custom-kernel/kernel"), root.join("target/ptx/example.ptx"));
        let ptx = toolchain.compile(&folder, &[], Target::PORTABLE)?;
        inspect::loadable(&ptx)?;
        shell.write_file(&path, ptx)?;
        toolchain.assemble(&path, Target::PORTABLE)?;
        toolchain.lint(&folder, &[], Target::PORTABLE)?;
        println!("the example kernel builds");
    }
    Ok(())
}
