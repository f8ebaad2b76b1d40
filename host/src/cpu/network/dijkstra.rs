//! Dijkstra's search as a worker, whose stripes have one lane.

use super::{Deliver, Stripe, Wanted, Worker};
use crate::crew::Pause;
use crate::error::Result;
use crate::network::filled;
use crate::network::pass::{Finding, Pass};
use crate::network::search::{Search, Terrain};

pub(super) struct Dijkstra<'a> {
    pass: &'a Pass<'a>,
    terrain: Terrain<'a>,
    search: Search,
    /// The sum or the predecessor of each node, if the pass looks for those.
    findings: Vec<f64>,
}

impl<'a> Dijkstra<'a> {
    pub fn new(pass: &'a Pass) -> Result<Self> {
        let nodes = pass.graph.pattern.nodes();
        let findings = if let Finding::Distance = pass.finding { 0 } else { nodes };
        Ok(Self {
            pass,
            terrain: Terrain::new(&pass.graph, pass.plan.outward, pass.cutoff)?,
            search: Search::new(nodes)?,
            findings: filled(findings, f64::INFINITY)?,
        })
    }
}

impl Worker for Dijkstra<'_> {
    fn solve(&mut self, anchors: &[u32], wanted: Wanted, deliver: Deliver, _: Pause) -> Result<()> {
        let Self { pass, terrain, search, findings } = self;
        // With many goals, the last is settled near the end anyway.
        let goals =
            if wanted.nodes.len() < search.distances.len() / 2 { wanted.nodes } else { &[] };
        for (first, &anchor) in anchors.iter().enumerate() {
            search.run(terrain, anchor, goals);
            let beyond_start = search.settled[1..].iter();
            let arrivals = beyond_start.map(|&node| (node as usize, search.arrival(terrain, node)));
            match pass.finding {
                Finding::Distance => {
                    deliver(first, Stripe { cells: &mut search.distances, lanes: 1 });
                    continue;
                }
                Finding::Sum(values) => {
                    findings[anchor as usize] = 0.0;
                    for (node, (arc, before)) in arrivals {
                        findings[node] = findings[before as usize] + values[arc as usize];
                    }
                }
                Finding::Predecessor => arrivals
                    .filter(|&(node, _)| search.distances[node] <= pass.cutoff)
                    .for_each(|(node, (_, before))| findings[node] = before.into()),
            }
            deliver(first, Stripe { cells: findings, lanes: 1 });
            search.settled.iter().for_each(|&node| findings[node as usize] = f64::INFINITY);
        }
        Ok(())
    }
}
