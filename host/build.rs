//! Lets a crate that depends on this one link where there is no CUDA toolkit.
//!
//! cust asks the linker for `-lcuda`, although this crate defines each driver function that cust
//! calls. An empty archive answers that request.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CUDA_LIBRARY_PATH");
    if env::var_os("CARGO_FEATURE_CUDA").is_none() || toolkit_answers() {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    fs::write(folder.join("libcuda.a"), "!<arch>\n")?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    Ok(())
}

/// Whether cust will find a toolkit's `libcuda.so`. The empty archive would hide it from another
/// crate of the program that needs it.
fn toolkit_answers() -> bool {
    let named = env::var_os("CUDA_LIBRARY_PATH").unwrap_or_default();
    let mut roots = env::split_paths(&named).chain(["/opt/cuda".into(), "/usr/local/cuda".into()]);
    roots.any(|root| {
        let folders = ["lib64", "targets/x86_64-linux/lib"];
        folders.iter().any(|folder| root.join(folder).join("stubs/libcuda.so").exists())
    })
}
