//! `cargo xtask header`: generates the C header from the `capi` crate.

use anyhow::{Error, Result, ensure};
use xshell::{Shell, cmd};

const HEADER: &str = "capi/include/ferrokern.h";

/// Generate the C header
#[derive(clap::Args)]
pub struct Args {
    /// Write nothing: fail if the committed header is stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(crate::root());
    let header = generate(&shell)?;
    if args.check {
        ensure!(shell.read_file(HEADER)? == header, "{HEADER} is stale: run `cargo xtask header`");
        println!("{HEADER} is current");
    } else {
        shell.write_file(HEADER, header)?;
        println!("wrote {HEADER}");
    }
    Ok(())
}

fn generate(shell: &Shell) -> Result<String> {
    // Macros make one function for each element type, and cbindgen cannot see into them. The
    // target folder is a separate one because RUSTC_BOOTSTRAP makes cargo rebuild dependencies.
    let expand = cmd!(shell, "cargo rustc --quiet --package ferrokern-capi --lib --profile check")
        .args(["--target-dir", "target/header", "--", "-Zunpretty=expanded"])
        .env("RUSTC_BOOTSTRAP", "1");
    let root = shell.current_dir();
    let source = root.join("target/header/expanded.rs");
    shell.write_file(&source, expand.read()?)?;

    let config =
        cbindgen::Config::from_file(root.join("capi/cbindgen.toml")).map_err(Error::msg)?;
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate()?.write(&mut header);
    Ok(String::from_utf8(header)?)
}
