//! Captured work, and what it keeps alive.

use crate::work::Work;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Graph {
    pub work: Vec<Work>,
    pub objects: Vec<Arc<UserObject>>,
    /// Whether it has memory nodes.
    pub allocates: bool,
}

/// Something of the caller's. Drop it outside the driver's lock, since that runs the caller's code.
pub struct UserObject {
    pub destroy: extern "C" fn(usize),
    pub argument: usize,
}

impl Drop for UserObject {
    fn drop(&mut self) {
        (self.destroy)(self.argument);
    }
}
