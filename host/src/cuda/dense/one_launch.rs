//! Solves the graphs that one block can take, with one launch for each shape of block.

use super::batch::Batch;
use super::passes::for_format;
use super::stacks::{Stack, Stacks};
use crate::cuda::plan::batches::Way;
use crate::cuda::scratch::Lease;
use crate::error::{ErrorKind, Result};
use crate::memory::reserve;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::kernel::Handle;
use ferrokern_kernels::paths::rules::Format;
use ferrokern_kernels::paths::semiring::{NonNegativeI32, Signed};
use ferrokern_kernels::paths::tunings::{GraphFitted, GraphFittedF64};
use ferrokern_kernels::paths::{Selection, medium, small};

/// What is left after those launches.
#[derive(Default)]
pub struct Rest {
    /// The graphs that need the general way, in rising order of position.
    pub positions: Vec<usize>,
    /// Whether a graph that may have negative floats was solved with no survey.
    pub has_unsurveyed_signs: bool,
}

pub fn solve(batch: Batch, stacks: &Stacks) -> Result<Rest> {
    let way = |stack: &Stack| Way::of(stack.n, batch.format(), batch.graphs.count);
    let mut launcher = Launcher { batch, stacks, notes: None, rest: Rest::default() };
    for class in stacks.all.chunk_by(|a, b| way(a) == way(b)) {
        let positions = class[0].positions.start..class[class.len() - 1].positions.end;
        let together = Stack { n: class[0].n, positions };
        let is_taken = match way(&together) {
            Way::Fixed(size) => launcher.in_fixed_tiles(&together, size).map(|()| true)?,
            Way::Fitted(side) => launcher.in_fitted_tiles(&together, side).map(|()| true)?,
            Way::Panels(width) => launcher.in_panels(&together, class.len(), width)?,
            Way::Tiles => false,
        };
        if !is_taken {
            reserve(&mut launcher.rest.positions, together.positions.len())?;
            launcher.rest.positions.extend(together.positions);
        }
    }
    let Launcher { notes, mut rest, .. } = launcher;
    if let Some(notes) = notes {
        let header = notes.read::<u64>(2)?;
        rest.has_unsurveyed_signs |= header[0] != 0;
        if let len @ 1.. = header[1] as usize {
            reserve(&mut rest.positions, len)?;
            rest.positions
                .extend(notes.read::<u64>(2 + len)?[2..].iter().map(|&position| position as usize));
            rest.positions.sort_unstable();
        }
    }
    Ok(rest)
}

/// Its methods take graphs of up to the stack's size.
struct Launcher<'a> {
    batch: Batch<'a>,
    stacks: &'a Stacks<'a>,
    /// Whether panels have met a negative weight, then the kernels' list of the graphs that they have left.
    notes: Option<Lease<'a>>,
    rest: Rest,
}

impl Launcher<'_> {
    fn in_fixed_tiles(&mut self, stack: &Stack, size: usize) -> Result<()> {
        let kernels = [
            [SMALL_16_I32, SMALL_16_F32, SMALL_16_F64],
            [SMALL_32_I32, SMALL_32_F32, SMALL_32_F64],
            [SMALL_64_I32, SMALL_64_F32, SMALL_64_F64],
            [SMALL_128_I32, SMALL_128_F32, SMALL_128_F64],
        ];
        self.in_registers(
            stack,
            for_format(self.batch.format(), kernels[size]),
            small::SIZES[size].1,
        )
    }

    fn in_fitted_tiles(&mut self, stack: &Stack, side: u32) -> Result<()> {
        let (kernel, block) = match self.batch.format() {
            Format::I32 => (FITTED_I32, GraphFitted::<NonNegativeI32>::fitted(side)),
            Format::F32 => (FITTED_F32, GraphFitted::<Signed<f32>>::fitted(side)),
            Format::F64 => (FITTED_F64, GraphFittedF64::<Signed<f64>>::fitted(side)),
        };
        self.in_registers(stack, kernel.shrunk(block.threads, block.shared_bytes), block.graphs)
    }

    fn in_registers(
        &mut self,
        stack: &Stack,
        kernel: Handle<small::Params>,
        graphs_in_block: u32,
    ) -> Result<()> {
        let (Batch { queue, .. }, format) = (self.batch, self.batch.format());
        self.rest.has_unsurveyed_signs |= format != Format::I32;
        let mut params = self.params(stack)?;
        let blocks = params.count.div_ceil(graphs_in_block.into()) as u32;
        let packs =
            graphs_in_block == 1 && Way::may_pack(stack.n) && queue.build.has_narrow_arithmetic();
        let solved =
            packs.then(|| self.batch.lease(blocks as usize * size_of::<u32>())).transpose()?;
        if let Some(solved) = &solved {
            params.solved = solved.address;
            // SAFETY: as below, and the flags wait for the queue when they drop.
            unsafe {
                queue.launch(
                    for_format(format, [PACKED_I32, PACKED_F32, PACKED_F64]),
                    (blocks, 1),
                    params,
                )
            }?;
        }
        // SAFETY: the queue has the batch to itself, and the list has room for every graph.
        unsafe { queue.launch(kernel, (blocks, 1), params) }
    }

    /// Returns false if tiles are faster, or the GPU lacks the room. The graphs have so many `sizes`.
    fn in_panels(&mut self, stack: &Stack, sizes: usize, width: usize) -> Result<bool> {
        let kernels = [
            [MEDIUM_384_I32, MEDIUM_384_F32, MEDIUM_192_F64],
            [MEDIUM_768_I32, MEDIUM_768_F32, MEDIUM_384_F64],
        ];
        let kernel = for_format(self.batch.format(), kernels[width]);
        let (primary, count) = (self.batch.gpu.primary, stack.positions.len());
        let resident = (primary.shared_bytes / kernel.spec.shared_bytes).min(2 >> width);
        let blocks = count.min((resident * primary.multiprocessors) as usize);
        if blocks == 0 || !Way::panels_pay(stack.n, count, sizes, primary.multiprocessors) {
            return Ok(false);
        }
        let bytes = blocks * medium::sheet_bytes(stack.n as u32, medium::PITCHES[width]) as usize;
        let sheets = match self.batch.lease(bytes) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Ok(false),
            sheets => sheets?,
        };
        let (graphs, has_negatives) = (self.params(stack)?, self.notes()?);
        let params = medium::Params { graphs, sheets: sheets.address, has_negatives };
        // SAFETY: as in `in_registers`, and the sheets wait for the queue when they drop.
        unsafe { self.batch.queue.launch(kernel, (blocks as u32, 1), params) }.map(|()| true)
    }

    /// The address of the notes, which are made at their first use.
    fn notes(&mut self) -> Result<u64> {
        if let Some(notes) = &self.notes {
            return Ok(notes.address);
        }
        let notes = self.batch.lease((2 + self.batch.graphs.count) * size_of::<u64>())?;
        notes.zero(2 * size_of::<u64>())?;
        Ok(self.notes.insert(notes).address)
    }

    fn params(&mut self, stack: &Stack) -> Result<small::Params> {
        let deferred = self.notes()? + size_of::<u64>() as u64;
        let heaviest = ((self.batch.format().safe_limit() - 1.0) / stack.n as f64).floor();
        let Selection { start, pitch, list, n } = self.stacks.selection(stack);
        let (first, count) = (stack.positions.start as u64, stack.positions.len() as u64);
        Ok(small::Params { start, pitch, list, count, deferred, first, solved: 0, heaviest, n })
    }
}
