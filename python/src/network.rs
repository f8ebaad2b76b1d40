//! A network of any weight type.

use crate::array::{Array, Typed};
use crate::error::{Failure, Result};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

pub type Vertices<'py> = PyReadonlyArray1<'py, u32>;

#[pyclass(frozen, module = "ferrokern._native")]
pub struct Network(pub AnyNetwork);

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
        match &$any.0 {$(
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

/// Evaluates `$make` with the weights as a slice of their own type.
macro_rules! build {
    ($weights:ident => $make:expr) => {
        match $weights.dtype {
            i32::DTYPE => $weights.slice().and_then(|$weights| Ok(AnyNetwork::I32($make?))),
            f32::DTYPE => $weights.slice().and_then(|$weights| Ok(AnyNetwork::F32($make?))),
            f64::DTYPE => $weights.slice().and_then(|$weights| Ok(AnyNetwork::F64($make?))),
            _ => Err(Failure::Misuse("the weights have the wrong element type")),
        }
        .map(Network)
    };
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
        py.detach(
            || build!(weights => ferrokern::Network::from_arcs(vertices, tails, heads, weights)),
        )
    }

    #[staticmethod]
    fn from_csr(
        py: Python<'_>,
        offsets: PyReadonlyArray1<'_, usize>,
        heads: Vertices<'_>,
        weights: Array,
    ) -> Result<Self> {
        let (offsets, heads) = (offsets.as_slice()?, heads.as_slice()?);
        py.detach(|| build!(weights => ferrokern::Network::from_csr(offsets, heads, weights)))
    }

    fn with_weights(&self, py: Python<'_>, weights: Array) -> Result<Self> {
        py.detach(
            || with_network!(self, it, wrap => Ok(Self(wrap(it.with_weights(weights.slice()?)?)))),
        )
    }

    fn with_no_through(&self, py: Python<'_>, vertices: Vertices<'_>) -> Result<Self> {
        let vertices = vertices.as_slice()?;
        py.detach(|| with_network!(self, it, wrap => Ok(Self(wrap(it.with_no_through(vertices)?)))))
    }
}
