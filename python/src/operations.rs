//! The operations on dense arrays.

use crate::array::{Array, Typed, with_type};
use crate::error::{Failure, Result};
use crate::site::{Site, note};
use crate::watch::Watch;
use ferrokern::{BatchReport, MeanOptions, Method, Over, PathOptions, Weight, cuda};
use pyo3::prelude::*;

/// Returns false, with nothing done, unless the arrays are dense and alike in type and layout.
#[pyfunction]
pub fn add(py: Python<'_>, site: &Site, a: Array, b: Array, out: Array) -> Result<bool> {
    let arrays = [a, b, out];
    let alike = |it: &Array| it.dtype == a.dtype && it.shape == a.shape;
    let is_dense =
        arrays.iter().all(|it| it.is_dense()) || arrays.iter().all(|it| it.transposed().is_dense());
    let can_add = [u8::DTYPE, i32::DTYPE, i64::DTYPE, f32::DTYPE, f64::DTYPE].contains(&a.dtype);
    if !(can_add && is_dense && arrays.iter().all(alike)) {
        return Ok(false);
    }
    py.detach(|| {
        with_type!(a, T in [u8, i32, i64, f32, f64] => {
            if let Some((gpu, stream)) = &site.gpu()? {
                stream.add::<T>(a.device(gpu)?, b.device(gpu)?, out.device_mut(gpu)?)?;
                note(None);
            } else {
                let (first, second) = (a.start::<T>(false, false)?, b.start(false, false)?);
                let sums = out.start(false, true)?;
                // SAFETY: each is a dense array of that many elements.
                note(unsafe { site.context.add_raw(a.len(), first, second, sums) }?);
            }
            Ok(true)
        })
    })
}

/// Copies within device memory.
#[pyfunction]
pub fn copy(py: Python<'_>, site: &Site, source: Array, target: Array) -> Result<()> {
    py.detach(|| {
        let (gpu, stream) = &site.gpu()?.ok_or(Failure::Misuse("a copy needs a stream"))?;
        with_type!(source, T in [i32, f32, f64] => {
            Ok(stream.copy::<T>(source.device(gpu)?, target.device_mut(gpu)?)?)
        })
    })
}

/// Returns false, with nothing done, if it cannot take the matrix's type or layout.
#[pyfunction]
#[pyo3(signature = (site, matrix, axis, out, options = (None, false, None)))]
pub fn mean(
    py: Python<'_>,
    site: &Site,
    matrix: Array,
    axis: Option<u8>,
    mut out: Array,
    options: (Option<Array>, bool, Option<Array>),
) -> Result<bool> {
    let can_take = [u8::DTYPE, u16::DTYPE, i32::DTYPE, f32::DTYPE, f64::DTYPE];
    if !(can_take.contains(&matrix.dtype) && matrix.is_matrix()) {
        return Ok(false);
    }
    let over =
        axis.map_or(Over::All, |axis| if axis == 0 { Over::EachColumn } else { Over::EachRow });
    let (weights, finite_only, mut counted) = options;
    py.detach(|| {
        if let Some((gpu, stream)) = &site.gpu()? {
            let mut options = cuda::MeanOptions::new().finite_only(finite_only);
            if let Some(weights) = weights {
                options = with_type!(weights, W in [i32, f32, f64] => {
                    Ok(options.weights(weights.device::<W>(gpu)?))
                })?;
            }
            if let Some(counted) = counted {
                options = options.counted(counted.device_mut(gpu)?);
            }
            note(None);
            return with_type!(matrix, T in [u8, u16, i32, f32, f64] => {
                stream.mean_with::<T>(matrix.device(gpu)?, over, out.device_mut(gpu)?, options)?;
                Ok(true)
            });
        }
        let mut options = MeanOptions::new().finite_only(finite_only);
        if let Some(weights) = &weights {
            options = with_type!(weights, W in [i32, f32, f64] => {
                Ok(options.weights(weights.host::<W>()?))
            })?;
        }
        if let Some(counted) = &mut counted {
            options = options.counted(counted.slice_mut()?);
        }
        with_type!(matrix, T in [u8, u16, i32, f32, f64] => {
            note(site.context.mean_with::<T>(matrix.host()?, over, out.slice_mut()?, options)?);
            Ok(true)
        })
    })
}

#[pyfunction]
pub fn minplus(py: Python<'_>, site: &Site, a: Array, b: Array, mut c: Array) -> Result<()> {
    py.detach(|| {
        with_type!(a, T in [i32, f32, f64] => {
            if let Some((gpu, stream)) = &site.gpu()? {
                stream.minplus::<T>(a.device(gpu)?, b.device(gpu)?, c.device_mut(gpu)?)?;
                note(None);
            } else {
                note(site.context.minplus::<T>(a.host()?, b.host()?, c.host_mut()?)?);
            }
            Ok(())
        })
    })
}

struct Solve {
    cells: Array,
    /// The number of graphs and of their vertices.
    batch: Option<(usize, usize)>,
    predecessors: Option<Array>,
    method: Method,
}

impl Solve {
    fn run<T: Typed + Weight>(
        mut self,
        site: &Site,
        watch: Option<&Watch>,
    ) -> Result<Option<BatchReport>> {
        if let Some((gpu, stream)) = &site.gpu()? {
            let mut options = cuda::PathOptions::new().method(self.method);
            if let Some(predecessors) = self.predecessors {
                options = options.predecessors(predecessors.device_mut(gpu)?);
            }
            if let Some(watch) = watch {
                options = options.progress(|fraction| watch.report(fraction));
            }
            let cells = self.cells.device_mut::<T>(gpu)?;
            note(None);
            return Ok(match self.batch {
                Some((count, n)) => Some(stream.floyd_warshall_batch(count, n, cells, options)?),
                None => stream.floyd_warshall_with(cells, options).map(|()| None)?,
            });
        }
        let mut options = PathOptions::new().method(self.method);
        if let Some(predecessors) = &mut self.predecessors {
            options = options.predecessors(predecessors.slice_mut()?);
        }
        if let Some(watch) = watch {
            options = options.progress(|fraction| watch.report(fraction));
        }
        let Some((count, n)) = self.batch else {
            note(site.context.floyd_warshall_with::<T>(self.cells.host_mut()?, options)?);
            return Ok(None);
        };
        let cells = self.cells.slice_mut::<T>()?;
        let batch = site.context.floyd_warshall_batch(count, n, cells, options)?;
        note(batch.report().clone());
        Ok(Some(batch))
    }
}

/// Solves in place, and returns the index and the exception of each graph of a batch that failed.
/// `watching` is whether Ctrl-C can stop it, and the progress callback.
#[pyfunction]
#[pyo3(signature = (site, cells, batch, predecessors, method, watching))]
pub fn floyd_warshall<'py>(
    py: Python<'py>,
    site: &Site,
    cells: Array,
    batch: Option<(usize, usize)>,
    predecessors: Option<Array>,
    method: &str,
    watching: (bool, Option<Py<PyAny>>),
) -> Result<Vec<(usize, Bound<'py, PyAny>)>> {
    let solve = Solve { cells, batch, predecessors, method: method.parse()? };
    let report = py.detach(|| {
        Watch::over(watching.1.as_ref(), |watch| {
            let watch = watching.0.then_some(watch);
            with_type!(cells, T in [i32, f32, f64] => solve.run::<T>(site, watch))
        })
    })?;
    let failures = report.iter().flat_map(BatchReport::failures);
    failures.map(|(graph, error)| Ok((graph, Failure::from(error).exception(py)?))).collect()
}
