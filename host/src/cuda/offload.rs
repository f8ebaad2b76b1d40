//! Runs calls on host memory on the GPU. Whatever fails, the caller's memory is left as it was.

use super::backup::Backup;
use super::device::{Device, Gpu};
use super::driver::{Direction, Primary, Queue};
use super::paths::Solver;
use super::scratch::Lease;
use super::staging::staging_bytes;
use crate::element::Scalar;
use crate::error::Result;
use crate::mean::{Over, WeightedMean};
use crate::paths::{Failure, Graphs, Product, Progress};
use crate::raw::{Addition, RawMatrix};
use crate::threads::Threads;
use crate::view::Oriented;

/// What the time of arithmetic on a GPU depends on.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    pub multiprocessors: u32,
    pub clock_khz: u32,
    /// How many times faster it is in `f32` than in `f64`.
    pub f64_ratio: u32,
}

pub fn speed(Device(gpu): &Device) -> Speed {
    let &Primary { multiprocessors, clock_khz, f64_ratio, .. } = gpu.primary;
    Speed { multiprocessors, clock_khz, f64_ratio }
}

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

    /// # Safety
    ///
    /// The host matrix may be read, and is not empty.
    unsafe fn upload(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.gpu.transfer(self.queue, Direction::Upload, self.host, self.device) }
    }

    /// # Safety
    ///
    /// The host matrix may be written, and is not empty.
    unsafe fn download(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.gpu.transfer(self.queue, Direction::Download, self.device, self.host) }
    }
}

impl Gpu {
    /// Runs `work` on a stream of its own, and restores `outputs` if it fails. It must take the
    /// backup before it writes to them.
    ///
    /// # Safety
    ///
    /// The outputs are not empty, and may be read and written.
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
/// The inputs may be read, and the outputs read and written.
pub unsafe fn weighted_mean(Device(gpu): &Device, host: &WeightedMean) -> Result<()> {
    let outputs: Vec<_> = [host.out].into_iter().chain(host.counted).collect();
    // SAFETY: as in `add`.
    unsafe {
        gpu.run_or_restore(&outputs, |queue, backup| {
            let mirror = |host| Mirror::new(gpu, queue, host);
            let upload = |input: Oriented| -> Result<_> {
                let mirror = mirror(input.stored)?;
                mirror.upload()?;
                Ok((Oriented { stored: mirror.device, ..input }, mirror))
            };
            let (matrix, weights) = (upload(host.matrix)?, host.weights.map(upload).transpose()?);
            let (out, counted) = (mirror(host.out)?, host.counted.map(mirror).transpose()?);
            let resident = WeightedMean {
                matrix: matrix.0,
                weights: weights.as_ref().map(|weights| weights.0),
                out: out.device,
                counted: counted.as_ref().map(|counted| counted.device),
                ..*host
            };
            backup.take_during(|| gpu.weighted_mean(queue, &resident))?;
            [&out].into_iter().chain(&counted).try_for_each(|output| output.download())
        })
    }
}

/// # Safety
///
/// The factors may be read, and `c` read and written.
pub unsafe fn minplus(Device(gpu): &Device, host: &Product) -> Result<()> {
    if host.c.stored.is_empty() {
        return Ok(());
    }
    // SAFETY: as in `add`.
    unsafe {
        gpu.run_or_restore(&[host.c.stored], |queue, backup| {
            let mirror = |operand: Oriented| Mirror::new(gpu, queue, operand.stored);
            let (a, b, c) = (mirror(host.a)?, mirror(host.b)?, mirror(host.c)?);
            for operand in [&a, &b, &c].into_iter().filter(|operand| !operand.host.is_empty()) {
                operand.upload()?;
            }
            let resident = Product {
                a: Oriented { stored: a.device, ..host.a },
                b: Oriented { stored: b.device, ..host.b },
                c: Oriented { stored: c.device, ..host.c },
            };
            backup.take_during(|| gpu.minplus(queue, &resident))?;
            c.download()
        })
    }
}

/// The most host memory that [`floyd_warshall`] allocates for one graph: a backup of its outputs,
/// and the buffers that they pass through.
pub fn solve_bytes(threads: &Threads, scalar: Scalar, n: usize, predecessors: bool) -> usize {
    let backup = n * n * (scalar.size() + if predecessors { size_of::<i32>() } else { 0 });
    backup + staging_bytes(threads.count(), n * n * scalar.size())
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
