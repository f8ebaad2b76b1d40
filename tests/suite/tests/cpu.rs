//! The suite on the CPU back end.

fn main() -> std::process::ExitCode {
    ferrokern_suite::run(ferrokern_suite::Target::Cpu)
}
