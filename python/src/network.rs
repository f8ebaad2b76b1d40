//! A network of any weight type.

use crate::array::{Array, Typed, with_type};
use crate::both_ways::{Rows, both_ways};
use crate::error::Result;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

pub type Vertices<'py> = PyReadonlyArray1<'py, u32>;

#[pyclass(frozen, module = "ferrokern._native")]
pub struct Network {
    pub any: AnyNetwork,
    /// The number and the weight of each loop, which the library does not keep.
    loops: Vec<(usize, f64)>,
}

pub enum AnyNetwork {
    I32(ferrokern::Network<i32>),
    F32(ferrokern::Network<f32>),
    F64(ferrokern::Network<f64>),
}

/// Evaluates `$body` with the network in its own type. `$wrap` undoes that.
macro_rules! with_network {
    ($any:expr, $network:ident $(, $wrap:ident)? => $body:expr) => {
        with_network!(@each $any, $network, $body, I32 F32 F64; ($($wrap)?))
    };
    (@each $any:expr, $network:ident, $body:expr, $($variant:ident)*; $wrap:tt) => {
        match &$any.any {$(
            $crate::network::AnyNetwork::$variant($network) => {
                with_network!(@name $variant $wrap);
                $body
            }
        )*}
    };
    (@name $variant:ident ()) => {};
    (@name $variant:ident ($wrap:ident)) => {
        let $wrap = $crate::network::AnyNetwork::$variant;
    };
}
pub(crate) use with_network;

/// The loops among the arcs. Most networks have none, and a fold is vectorised where a search is not.
fn loops<'a>(tails: &'a [u32], heads: &'a [u32]) -> impl Iterator<Item = usize> {
    const RUN: usize = 256;
    let has_loop = |(tails, heads): (&[u32], &[u32])| {
        tails.iter().zip(heads).fold(false, |any, (tail, head)| any | (tail == head))
    };
    let runs = tails.chunks(RUN).zip(heads.chunks(RUN)).map(has_loop).enumerate();
    let arcs =
        runs.filter(|run| run.1).flat_map(|(run, _)| run * RUN..tails.len().min((run + 1) * RUN));
    arcs.filter(|&arc| tails[arc] == heads[arc])
}

impl Network {
    /// `weights` are those that `any` was made with.
    fn new(any: AnyNetwork, loops: impl Iterator<Item = usize>, weights: Array) -> Result<Self> {
        fn weighed<T: Typed + Into<f64>>(
            loops: impl Iterator<Item = usize>,
            weights: &[T],
        ) -> Vec<(usize, f64)> {
            loops.map(|arc| (arc, weights[arc].into())).collect()
        }
        with_type!(weights, T in [i32, f32, f64] => {
            Ok(Self { any, loops: weighed(loops, weights.slice::<T>()?) })
        })
    }
}

#[pymethods]
impl Network {
    #[staticmethod]
    fn from_arcs(
        py: Python<'_>,
        vertices: usize,
        tails: Vertices<'_>,
        heads: Vertices<'_>,
        weights: Array,
    ) -> Result<Self> {
        let (tails, heads) = (tails.as_slice()?, heads.as_slice()?);
        py.detach(|| {
            use ferrokern::Network as Of;
            let any = match weights.dtype {
                i32::DTYPE => {
                    AnyNetwork::I32(Of::from_arcs(vertices, tails, heads, weights.slice()?)?)
                }
                f32::DTYPE => {
                    AnyNetwork::F32(Of::from_arcs(vertices, tails, heads, weights.slice()?)?)
                }
                _ => AnyNetwork::F64(Of::from_arcs(vertices, tails, heads, weights.slice()?)?),
            };
            Self::new(any, loops(tails, heads), weights)
        })
    }

    /// For queries alone: it does not note its loops.
    #[staticmethod]
    fn from_csr(
        py: Python<'_>,
        offsets: PyReadonlyArray1<'_, usize>,
        heads: Vertices<'_>,
        weights: Array,
        is_directed: bool,
    ) -> Result<Self> {
        let (offsets, heads) = (offsets.as_slice()?, heads.as_slice()?);
        py.detach(|| {
            let weights = weights.slice()?;
            let network = if is_directed {
                ferrokern::Network::from_csr(offsets, heads, weights)
            } else {
                let Rows { offsets, heads, weights } = both_ways(offsets, heads, weights)?;
                ferrokern::Network::from_csr(&offsets, &heads, &weights)
            };
            Ok(Self { any: AnyNetwork::F64(network?), loops: Vec::new() })
        })
    }

    fn with_weights(&self, py: Python<'_>, weights: Array) -> Result<Self> {
        py.detach(|| {
            let any = with_network!(self, it, wrap => wrap(it.with_weights(weights.slice()?)?));
            Self::new(any, self.loops.iter().map(|&(arc, _)| arc), weights)
        })
    }

    fn with_no_through(&self, py: Python<'_>, vertices: Vertices<'_>) -> Result<Self> {
        let vertices = vertices.as_slice()?;
        py.detach(|| {
            let any = with_network!(self, it, wrap => wrap(it.with_no_through(vertices)?));
            Ok(Self { any, loops: self.loops.clone() })
        })
    }

    /// Fills the lists with as many of the first arcs as they hold. No edge weighs infinity or, in a
    /// loop, what it was given as.
    fn copy_arcs(
        &self,
        tails: &Bound<'_, PyArray1<u32>>,
        heads: &Bound<'_, PyArray1<u32>>,
        mut weights: Array,
    ) -> Result<()> {
        let (mut tails, mut heads) = (tails.readwrite(), heads.readwrite());
        let (ends, weights) =
            (tails.as_slice_mut()?.iter_mut().zip(heads.as_slice_mut()?), weights.slice_mut()?);
        let count = weights.len();
        let slots = ends.zip(&mut *weights);
        with_network!(self, it => {
            slots.zip(it.stored_arcs()).for_each(|(((a, b), c), arc)| (*a, *b, *c) = arc);
        });
        for &(arc, weight) in self.loops.iter().filter(|it| it.0 < count) {
            weights[arc] = weight;
        }
        Ok(())
    }
}
