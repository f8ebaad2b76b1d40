//! A stand-in CUDA driver that runs the kernel source on the CPU.
