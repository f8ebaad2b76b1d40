//! Loads each kernel on its first use.

use super::status::{call, last_failure};
use crate::cuda::ptx::Build;
use crate::error::Result;
use crate::threads::lock;
use cust::module::{Module, ModuleJitOption};
use cust::sys::{CUfunction, CUfunction_attribute};
use ferrokern_kernels::entries::SPECS;
use ferrokern_kernels::kernel::Spec;
use std::sync::{Mutex, OnceLock};

/// A kernel has a module to itself, so that the driver compiles only what runs, and each with its
/// own cap on registers.
#[derive(Debug)]
pub struct Kernels {
    loaded: [[OnceLock<(Module, CUfunction)>; SPECS.len()]; Build::COUNT],
    /// Keeps threads from compiling one kernel side by side.
    loading: Mutex<()>,
}

impl Default for Kernels {
    fn default() -> Self {
        let loaded = [const { [const { OnceLock::new() }; SPECS.len()] }; Build::COUNT];
        Self { loaded, loading: Mutex::new(()) }
    }
}

impl Kernels {
    /// The context that these kernels belong to must be current. Its GPU gives a block at most
    /// `most_shared` bytes.
    pub fn function(&self, build: Build, spec: &Spec, most_shared: u32) -> Result<CUfunction> {
        let slot = &self.loaded[build as usize][spec.index];
        if let Some(&(_, function)) = slot.get() {
            return Ok(function);
        }
        let _alone = lock(&self.loading);
        if let Some(&(_, function)) = slot.get() {
            return Ok(function);
        }
        let options = [ModuleJitOption::MaxRegisters(spec.registers)];
        let module = Module::from_ptx(build.module(spec.name)?, &options)
            .map_err(|_| last_failure("cuModuleLoadDataEx"))?;
        let function = module
            .get_function(spec.name)
            .map_err(|_| last_failure("cuModuleGetFunction"))?
            .to_raw();
        let shared_bytes = SPECS[spec.index].shared_bytes.min(most_shared);
        if shared_bytes > 48 << 10 {
            let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function's module is loaded.
            unsafe { call!(cuFuncSetAttribute(function, limit, shared_bytes as i32)) }?;
        }
        Ok(slot.get_or_init(|| (module, function)).1)
    }
}
