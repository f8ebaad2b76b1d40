//! Runs calls on host memory on the GPU. Whatever fails, the caller's memory is left as it was.

use super::backup::Backup;
use super::device::{Device, Gpu};
use super::driver::{Direction, Queue};
use super::paths::Solver;
use super::scratch::Lease;
use crate::error::Result;

use crate::mean::Over;
use crate::paths::{Failure, Graphs, Progress};
use crate::raw::{Addition, RawMatrix};

/// A host matrix and its place on the device.
struct Mirror<'a> {
    host: RawMatrix,
    device: RawMatrix,
    gpu: &'a Gpu,
    queue: &'a Queue,
    _memory: Lease<'a>,
}

impl<'a> Mirror<'a> {
    fn new(gpu: &'a Gpu, queue: &'a Queue, host: RawMatrix) -> Result<Self> {
        let memory = gpu.scratch.lease(queue, host.dense_bytes())?;
        Ok(Self { host, device: memory.matrix(host), gpu, queue, _memory: memory })
    }

    unsafe fn upload(&self) -> Result<()> {
        // SAFETY: the caller may read the host matrix.
        unsafe { self.gpu.transfer(self.queue, Direction::Upload, self.host, self.device) }
    }

    unsafe fn download(&self) -> Result<()> {
        // SAFETY: the caller may write the host matrix.
        unsafe { self.gpu.transfer(self.queue, Direction::Download, self.device, self.host) }
    }
}

impl Gpu {
    /// Runs `work` on a stream of its own, and restores `outputs` if it fails. It must take the
    /// backup before it writes to them.
    unsafe fn run_or_restore<T>(
        &self,
        outputs: &[RawMatrix],
        work: impl FnOnce(&Queue, &Backup<'_>) -> Result<T>,
    ) -> Result<T> {
        // SAFETY: the caller lends the outputs.
        let backup = unsafe { Backup::new(&self.threads, outputs) };
        self.run(|queue| work(queue, &backup)).inspect_err(|_| backup.restore(..))
    }
}

/// # Safety
///
/// The inputs may be read, and the output written.
pub unsafe fn add(Device(gpu): &Device, host: Addition) -> Result<()> {
    if host.out.is_empty() {
        return Ok(());
    }
    // SAFETY: the caller's promise, and the mirrors outlive their work.
    unsafe {
        gpu.run_or_restore(&[host.out], |queue, backup| {
            let (mut a, b) = (Mirror::new(gpu, queue, host.a)?, Mirror::new(gpu, queue, host.b)?);
            a.upload()?;
            b.upload()?;
            backup.take_during(|| gpu.add(queue, Addition::new(a.device, b.device, a.device)?))?;
            a.host = host.out;
            a.download()
        })
    }
}

/// # Safety
///
/// The matrix may be read and is not empty, and `out` has the length of its means.
pub unsafe fn mean(
    Device(gpu): &Device,
    matrix: RawMatrix,
    over: Over,
    out: &mut [f64],
) -> Result<()> {
    let out = RawMatrix::of_slice(&raw mut *out);
    // SAFETY: as in `add`.
    unsafe {
        gpu.run_or_restore(&[out], |queue, backup| {
            let (matrix, out) = (Mirror::new(gpu, queue, matrix)?, Mirror::new(gpu, queue, out)?);
            matrix.upload()?;
            backup.take_during(|| gpu.mean(queue, matrix.device, over, out.device.address()))?;
            out.download()
        })
    }
}

/// # Safety
///
/// The graphs may be read and written and are not empty, and there is a predecessor for each cell.
pub unsafe fn floyd_warshall(
    Device(gpu): &Device,
    graphs: Graphs,
    predecessors: Option<&mut [i32]>,
    progress: &mut Progress<'_>,
) -> Result<Vec<Failure>> {
    let Graphs { matrix, count, n } = graphs;
    let predecessors = predecessors.map(|cells| {
        let cells = RawMatrix::of_slice(&raw mut *cells);
        RawMatrix { scalar: cells.scalar, ..matrix }.dense_at(cells.start)
    });
    let outputs: Vec<_> = [matrix].into_iter().chain(predecessors).collect();
    // SAFETY: as in `add`.
    unsafe {
        gpu.run_or_restore(&outputs, |queue, backup| {
            let mirrors = outputs.iter().map(|&host| Mirror::new(gpu, queue, host));
            let mirrors = mirrors.collect::<Result<Vec<_>>>()?;
            let resident = Graphs { matrix: mirrors[0].device, ..graphs };
            let predecessors = mirrors.get(1).map(|mirror| mirror.device.address());
            let solver = Solver::new(gpu, queue, resident, predecessors)?;
            mirrors[0].upload()?;
            let failures = backup.take_during(|| solver.solve(progress))?;
            if failures.len() < count {
                mirrors.iter().try_for_each(|mirror| mirror.download())?;
                for &Failure { graph, .. } in &failures {
                    backup.restore(graph * n..(graph + 1) * n);
                }
            }
            Ok(failures)
        })
    }
}
