//! One shortest path, by one search.

use super::call::Call;
use super::faults::Extent;
use crate::context::Context;
use crate::element::Weight;
use crate::error::Result;
use crate::method::Method;
use crate::network::graph::Graph;
use crate::network::pattern::Way;
use crate::network::problem::Problem;
use crate::network::search::{Search, Terrain};
use crate::network::{Network, Query};
use crate::paths::Progress;
use std::sync::Arc;

/// A shortest path, from [`Context::route`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route<T> {
    /// The sum of its arcs' weights.
    pub distance: T,
    /// Its vertices, with both ends.
    pub vertices: Vec<u32>,
    /// Its arcs, by their places in the lists that the network was made from.
    pub arcs: Vec<u32>,
}

impl Context {
    /// A shortest path from one vertex to another, or `None` if there is none. It runs on the CPU.
    pub fn route<T: Weight>(
        &self,
        network: &Network<T>,
        from: u32,
        to: u32,
    ) -> Result<Option<Route<T>>> {
        Ok(route(self, &network.graph, from, to)?.map(|Route { distance, vertices, arcs }| Route {
            distance: T::from_distance(distance),
            vertices,
            arcs,
        }))
    }
}

fn route(context: &Context, graph: &Arc<Graph>, from: u32, to: u32) -> Result<Option<Route<f64>>> {
    let (sources, targets) = ([from], [to]);
    let query = Query::new().sources(&sources).targets(&targets).method(Method::Dijkstra);
    let problem = Problem::new(graph, query.asked)?;
    let call = Call::on_cpu(&context.0.threads);
    call.rule_out_faults(&problem, Extent::Pairs, &mut Progress::default())?;

    let terrain = Terrain::new(graph, Way::Leaving, f64::INFINITY)?;
    let mut node = if from == to { from } else { graph.pattern.node(to, Way::Entering) };
    let mut search = Search::new(graph.pattern.nodes())?;
    search.run(&terrain, from, &[node]);
    let distance = search.distances[node as usize];
    if distance == f64::INFINITY {
        return Ok(None);
    }
    let mut route = Route { distance, vertices: vec![to], arcs: Vec::new() };
    while node != from {
        let arc;
        (arc, node) = search.arrival(&terrain, node);
        route.vertices.push(node);
        route.arcs.push(arc);
    }
    route.vertices.reverse();
    route.arcs.reverse();
    Ok(Some(route))
}
