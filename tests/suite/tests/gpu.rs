//! The suite on a real GPU. Without one, every case shows as ignored.

fn main() -> std::process::ExitCode {
    ferrokern_suite::run(ferrokern_suite::Target::Gpu)
}
