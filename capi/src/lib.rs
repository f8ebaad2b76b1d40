//! ferrokern as a C library.
