//! Gives the library the driver's name: once it is loaded, `dlopen("libcuda.so.1")` finds it.

fn main() {
    println!("cargo::rustc-link-arg=-Wl,-soname,libcuda.so.1");
    println!("cargo::rerun-if-changed=build.rs");
}
