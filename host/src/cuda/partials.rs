//! Room for the partial sums of a mean, which may neither allocate nor wait in the steady state.

use super::driver::{Allocation, Event, Queue, StreamHandle};
use super::plan::mean::PARTIALS_BYTES;
use crate::error::Result;
use crate::threads::lock;
use std::sync::Mutex;

/// With more streams than this, they take turns on the GPU.
const SLOTS: usize = 8;

/// The slots, least recently used first.
#[derive(Default)]
pub struct Partials(Mutex<Vec<Slot>>);

struct Slot {
    memory: Allocation,
    last_stream: StreamHandle,
    /// The end of the last work that used it.
    released: Event,
}

impl Partials {
    /// Gives `enqueue` the address of `bytes` that its work on `queue` has to itself.
    pub fn lend(
        &self,
        queue: &Queue,
        bytes: usize,
        enqueue: impl FnOnce(u64) -> Result<()>,
    ) -> Result<()> {
        // A graph may be launched at any time, also after the slots are gone.
        if queue.is_capturing()? {
            return queue.with_graph_memory(bytes, enqueue);
        }
        let mut slots = lock(&self.0);
        let own = slots.iter().position(|slot| slot.last_stream == queue.stream);
        let reused = own.or((slots.len() == SLOTS).then_some(0)).map(|index| slots.remove(index));
        let slot = match reused.filter(|slot| slot.memory.bytes >= bytes) {
            Some(slot) => slot,
            None => Slot {
                memory: queue.bound.allocate(bytes.max(PARTIALS_BYTES))?,
                last_stream: queue.stream,
                released: queue.bound.new_event()?,
            },
        };
        // Even an equal handle may be another stream by now. On an error the slot is dropped.
        queue.wait_for(&slot.released)?;
        enqueue(slot.memory.address)?;
        queue.bound.record(&slot.released, queue.stream)?;
        slots.push(Slot { last_stream: queue.stream, ..slot });
        Ok(())
    }
}
