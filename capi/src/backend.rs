//! The back ends, by their C names.

use ferrokern::Backend;

/// Where calls on host memory run.
#[repr(C)]
pub enum fk_backend {
    /// As the environment variable FERROKERN_BACKEND says (auto, cpu or cuda), or else auto.
    FK_BACKEND_DEFAULT,
    /// Whichever is faster for the call, and the CPU if the GPU fails.
    FK_BACKEND_AUTO,
    /// The CPU.
    FK_BACKEND_CPU,
    /// The GPU. It never falls back: it fails and says why.
    FK_BACKEND_CUDA,
}

impl From<Backend> for fk_backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Cpu => Self::FK_BACKEND_CPU,
            Backend::Cuda => Self::FK_BACKEND_CUDA,
            _ => Self::FK_BACKEND_AUTO,
        }
    }
}
