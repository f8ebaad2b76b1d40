//! What can be asked of a network.

use crate::array::Array;
use crate::error::{Failure, Result};
use crate::network::{Network, Vertices, with_network};
use crate::site::{Site, note};
use crate::watch::Watch;
use ferrokern::Method;
use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

#[pyclass(frozen, module = "ferrokern._native")]
pub struct Query {
    network: Py<Network>,
    sources: Option<Vec<u32>>,
    targets: Option<Vec<u32>>,
    limit: f64,
    method: Method,
    progress: Option<Py<PyAny>>,
}

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// For each source the reached targets, the sum and the largest; then the figures of the demand.
type Statistics<'py> =
    (Column<'py, i64>, Column<'py, f64>, Column<'py, f64>, Option<(f64, f64, f64)>);

impl Query {
    /// Runs `work` without the GIL, and lets Ctrl-C stop it.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        along: &[Array],
        work: impl FnOnce(&Network, ferrokern::Query<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| {
            Watch::over(self.progress.as_ref(), |watch| {
                let mut query = ferrokern::Query::new().method(self.method);
                if let Some(sources) = &self.sources {
                    query = query.sources(sources);
                }
                if let Some(targets) = &self.targets {
                    query = query.targets(targets);
                }
                if self.limit != f64::INFINITY {
                    query = query.limit(self.limit);
                }
                for values in along {
                    query = query.along(values.slice()?);
                }
                work(self.network.get(), query.progress(|fraction| watch.report(fraction)))
            })
        })
    }
}

#[pymethods]
impl Query {
    #[new]
    #[pyo3(signature = (network, sources, targets, limit, method, progress))]
    fn new(
        network: Py<Network>,
        sources: Option<Vertices<'_>>,
        targets: Option<Vertices<'_>>,
        limit: f64,
        method: &str,
        progress: Option<Py<PyAny>>,
    ) -> Result<Self> {
        let [sources, targets] = [sources, targets].map(|list| list.map(|list| list.to_vec()));
        let (sources, targets) = (sources.transpose()?, targets.transpose()?);
        let vertices = with_network!(network.get(), it => it.vertices());
        let largest = [&sources, &targets].map(|list| list.as_ref()?.iter().copied().max());
        if largest.into_iter().flatten().any(|vertex| vertex as usize >= vertices) {
            return Err(Failure::Misuse("a source or a target is no vertex"));
        }
        Ok(Self { network, sources, targets, limit, method: method.parse()?, progress })
    }

    fn distances(
        &self,
        py: Python<'_>,
        site: &Site,
        mut out: Array,
        along: Vec<Array>,
        mut sums: Vec<Array>,
    ) -> Result<()> {
        let report = self.run(py, &along, |network, query| {
            if let Some((gpu, stream)) = &site.gpu()? {
                let sums = sums.iter().map(|sums| sums.device_mut(gpu));
                let sums = &mut sums.collect::<Result<Vec<_>>>()?;
                return with_network!(network, it => {
                    Ok(stream.distances_along(it, query, out.device_mut(gpu)?, sums)?)
                });
            }
            let sums = &mut sums.iter_mut().map(Array::host_mut).collect::<Result<Vec<_>>>()?;
            with_network!(network, it => {
                Ok(site.context.distances_along(it, query, out.host_mut()?, sums)?)
            })
        });
        report.map(note)
    }

    fn predecessors(&self, py: Python<'_>, site: &Site, mut out: Array) -> Result<()> {
        let report = self.run(py, &[], |network, query| {
            with_network!(network, it => Ok(match &site.gpu()? {
                Some((gpu, stream)) => stream.predecessors(it, query, out.device_mut(gpu)?)?,
                None => site.context.predecessors(it, query, out.host_mut()?)?,
            }))
        });
        report.map(note)
    }

    fn pairs(
        &self,
        py: Python<'_>,
        site: &Site,
        mut out: Array,
        along: Vec<Array>,
        mut sums: Vec<Array>,
    ) -> Result<()> {
        let report = self.run(py, &along, |network, query| {
            let sums = &mut sums.iter_mut().map(Array::slice_mut).collect::<Result<Vec<_>>>()?;
            with_network!(network, it => {
                Ok(site.context.pair_distances(it, query, out.slice_mut()?, sums)?)
            })
        });
        report.map(note)
    }

    /// The offsets, the columns and the distances.
    fn within<'py>(&self, py: Python<'py>, site: &Site) -> Result<Bound<'py, PyAny>> {
        with_network!(self.network.get(), it => {
            let found = self.run(py, &[], |_, query| Ok(site.context.within(it, query)?))?;
            note(found.report);
            let offsets = found.offsets.into_pyarray(py);
            let columns = found.columns.into_pyarray(py);
            Ok((offsets, columns, found.distances.into_pyarray(py)).into_bound_py_any(py)?)
        })
    }

    #[pyo3(signature = (site, demand))]
    fn statistics<'py>(
        &self,
        py: Python<'py>,
        site: &Site,
        demand: Option<Array>,
    ) -> Result<Statistics<'py>> {
        let found = self.run(py, &[], |network, query| {
            let demand = demand.as_ref().map(Array::host).transpose()?;
            with_network!(network, it => Ok(site.context.statistics(it, query, demand)?))
        })?;
        note(found.report);
        Ok((
            PyArray1::from_iter(py, found.sources.iter().map(|source| source.reached as i64)),
            PyArray1::from_iter(py, found.sources.iter().map(|source| source.sum)),
            PyArray1::from_iter(py, found.sources.iter().map(|source| source.largest)),
            found.demand.map(|demand| (demand.total, demand.unreachable, demand.weighted_mean)),
        ))
    }
}

/// The distance, the vertices and the arcs, or `None`.
#[pyfunction]
pub fn route<'py>(
    py: Python<'py>,
    site: &Site,
    network: &Network,
    source: u32,
    target: u32,
) -> Result<Bound<'py, PyAny>> {
    with_network!(network, it => {
        let route = py.detach(|| site.context.route(it, source, target))?;
        Ok(route.map(|route| (route.distance, route.vertices, route.arcs)).into_bound_py_any(py)?)
    })
}
