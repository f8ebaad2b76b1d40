//! The suite on the CUDA back end, with the kernel source running on the CPU.

fn main() -> std::process::ExitCode {
    ferrokern_suite::run(ferrokern_suite::Target::Emulated)
}
