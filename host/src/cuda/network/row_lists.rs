//! A network's arcs between the rows of a stripe, whatever they weigh.

use super::launcher::bytes;
use super::resident::Held;
use super::selection::Part;
use super::stripes::Stripes;
use crate::error::Result;
use crate::memory::collect;
use crate::network::graph::Csr;
use ferrokern_kernels::network::flows::{Bits, Lists};

/// The rows at the ends of each arc, its tie, and the starts and the arcs of the inward and the
/// outward lists. Loops are in neither.
pub(super) struct RowLists<'a>(Held<'a, 6>);

impl<'a> RowLists<'a> {
    /// The stripes have a row for every node.
    pub fn new(Stripes { launcher, pass, selection, .. }: &Stripes<'a>) -> Result<Self> {
        let (topology, outward) = (&pass.graph.topology, pass.plan.outward);
        let upload = || {
            let (from, to) = topology.ends(outward);
            let row = |&node: &u32| selection.row(pass.index(node));
            let ends = collect(from.iter().zip(&**to).map(|(from, to)| [row(from), row(to)]))?;
            let lists = |side: usize| {
                let arcs = || ends.iter().zip(0..).filter(|(ends, _)| ends[0] != ends[1]);
                let Csr { starts, items } =
                    Csr::sort(topology.nodes(), || arcs().map(|(ends, arc)| (ends[side], arc)))?;
                Result::Ok((
                    starts,
                    collect(items.iter().map(|&arc| [ends[arc as usize][1 - side], arc]))?,
                ))
            };
            let (inward, outward) = (lists(1)?, lists(0)?);
            launcher.upload([
                bytes(&ends),
                bytes(topology.ties()?),
                bytes(&inward.0),
                bytes(&inward.1),
                bytes(&outward.0),
                bytes(&outward.1),
            ])
        };
        launcher.resident((&selection.copies, Part::Arcs(outward)), upload).map(Self)
    }

    pub fn ends(&self) -> u64 {
        self.0.addresses()[0]
    }

    pub fn ties(&self) -> u64 {
        self.0.addresses()[1]
    }

    /// Inward, then outward.
    pub fn lists(&self, used: [Bits; 2]) -> [Lists; 2] {
        let addresses = self.0.addresses();
        [0, 1].map(|side| Lists {
            starts: addresses[2 + 2 * side],
            arcs: addresses[3 + 2 * side],
            used: used[side],
        })
    }
}
