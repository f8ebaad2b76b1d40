//! The flow on each arc.

use super::{Consumer, Filled};
use crate::cuda::Device;
use crate::cuda::driver::Transfer;
use crate::cuda::network::Launcher;
use crate::cuda::network::launcher::{Uploaded, bytes, laid_out, numbers_at};
use crate::cuda::network::row_lists::RowLists;
use crate::cuda::network::stripes::{Stripes, Wanted};
use crate::cuda::network::weights::DeviceWeights;
use crate::cuda::scratch::Lease;
use crate::error::{Error, Result};
use crate::memory::{collect, filled};
use crate::network::graph::{Graph, Part, Ties};
use crate::network::query::{Ends, Load, Pass, Sent, Trips};
use crate::progress::Progress;
use crate::raw::RawMatrix;
use crate::view::Oriented;
use ferrokern_kernels::LANES;
use ferrokern_kernels::entries::*;
use ferrokern_kernels::network::flows::flood;
use ferrokern_kernels::network::flows::trips::{self, Outcome};
use ferrokern_kernels::network::flows::{Bits, Cell, Paths, collect as collecting, mark};
use ferrokern_kernels::network::last_arcs::Mask;
use ferrokern_kernels::network::{CHUNK, NONE};
use std::ptr;

/// Adds to the flow of each of the topology's arcs.
///
/// # Safety
///
/// Any matrix of the load is host memory that may be read.
pub(crate) unsafe fn add_on_host(
    device: &Device,
    pass: &Pass,
    load: Load,
    flows: &mut [f64],
    progress: &mut Progress,
) -> Result<Vec<Sent>> {
    Launcher::run(device, |launcher| {
        // SAFETY: the caller's promise.
        let (totals, sent) = unsafe { find(launcher, pass, (load, None), progress) }?;
        flows
            .iter_mut()
            .zip(totals.read::<f64>(pass.graph.topology.arcs())?)
            .for_each(|(sum, more)| *sum += more);
        Ok(sent)
    })
}

/// Writes the flow of each arc that the caller gave, and returns their cost on the graph's weights too.
/// The trips are invalid if one is below `least`.
///
/// # Safety
///
/// The load's matrix is device memory that may be read. `out` has an `f64` for each such arc.
pub(in crate::cuda) unsafe fn write(
    launcher: Launcher,
    (pass, graph): (&Pass, &Graph),
    (load, least): (Load, f64),
    out: RawMatrix,
    progress: &mut Progress,
) -> Result<(Vec<Sent>, f64)> {
    let (topology, count) = (&*graph.topology, out.len());
    // SAFETY: the caller's promise.
    let (totals, sent) = unsafe { find(launcher, pass, (load, Some(least)), progress) }?;
    let numbers = launcher.resident((&topology.copies, Part::Numbers), || {
        let mut numbers = collect((0..count as u32).map(|arc| [arc, NONE]))?;
        (0..)
            .zip(topology.origins())
            .for_each(|(arc, &at)| numbers[at as usize / 2][at as usize % 2] = arc);
        launcher.upload([bytes(&numbers)])
    })?;
    let ((weights, _memory), room) =
        (DeviceWeights::of(launcher, graph)?, launcher.reserve([8 * count; 2])?);
    let ([numbers], [flows, costs]) = (numbers.addresses(), room.addresses);
    let params = collecting::FoldParams {
        numbers,
        totals: totals.address,
        weights,
        flows,
        costs,
        count: count as u32,
    };
    // SAFETY: the caller's promise, and the leases have the room.
    unsafe {
        launcher.for_threads(NETWORK_FOLD, count as u64, params)?;
        let cost = Load::checked(graph.scaling.undo(launcher.sum(costs, count)?))?;
        launcher.queue.copy_bytes(
            Transfer::OnDevice,
            numbers_at(flows, count).start,
            out.start,
            8 * count,
        )?;
        Ok((sent, cost))
    }
}

/// The flow on each of the topology's arcs, of which there is at least one.
///
/// # Safety
///
/// Any matrix of the load may be read. It is in device memory if there is a least valid cell.
unsafe fn find<'a>(
    launcher: Launcher<'a>,
    pass: &Pass,
    (load, least): (Load, Option<f64>),
    progress: &mut Progress,
) -> Result<(Lease<'a>, Vec<Sent>)> {
    let (sources, targets) = pass.plan.outward.order(load.anchors, load.others);
    let has_last_arcs = load.ties == Ties::One && pass.hierarchy.is_none();
    let wanted = if has_last_arcs { Wanted::LastArcs } else { Wanted::EveryNode };
    let stripes = &Stripes::new(launcher, pass, Ends { sources, targets }, wanted)?;
    let numbers = match has_last_arcs.then(|| pass.graph.csr(pass.inward())).transpose()? {
        Some(lists) => collect((0..lists.ends.len() as u32).map(|slot| lists.number(slot)))?,
        None => Vec::new(),
    };
    let (starts, counts) = match load.trips {
        Trips::Listed { starts, counts } => (starts, counts),
        _ => (&[][..], &[1.0][..]),
    };
    let places =
        places(&stripes.selection.others, stripes.selection.indices.len(), starts.is_empty())?;
    let arrays =
        launcher.upload([bytes(&places), bytes(starts), bytes(counts), bytes(&numbers)])?;

    let (arcs, anchors) = (pass.graph.topology.arcs(), load.anchors.len());
    let (totals, outcomes) =
        (launcher.lease(8 * arcs)?, launcher.lease(anchors * size_of::<Outcome>())?);
    let ((weights, _memory), lists) =
        (DeviceWeights::of(launcher, &pass.graph)?, RowLists::new(stripes)?);
    totals.zero(8 * arcs)?;
    let results = [totals.address, outcomes.address];
    // SAFETY: the caller's promise, and the leases have the room.
    unsafe {
        stripes.run(
            &Flooder { stripes, load, least, lists, arrays, weights, has_last_arcs, results },
            progress,
        )
    }?;

    let outcomes = outcomes.read::<Outcome>(anchors)?;
    match outcomes.iter().copied().fold(trips::NOTHING, trips::join)[3] {
        trips::INVALID_TRIPS => return Err(Error::invalid("a cell of the demand is invalid")),
        trips::TOO_MANY_PATHS => return Err(Load::too_many_paths()),
        _ => {}
    }
    Ok((
        totals,
        collect(outcomes.into_iter().map(|[made, stranded, first, _]| Sent {
            made,
            stranded,
            first_stranded: first as u32,
        }))?,
    ))
}

/// See [`trips::Trips::places`].
fn places(rows: &[u32], count: usize, may_repeat: bool) -> Result<Vec<[u32; 2]>> {
    let (mut places, mut lasts) =
        (collect(rows.iter().map(|&row| [row, NONE]))?, filled(count, NONE)?);
    for (place, &row) in (0..).zip(rows).filter(|_| may_repeat) {
        let last = std::mem::replace(&mut lasts[row as usize], place);
        if last != NONE {
            (places[last as usize][1], places[place as usize][0]) = (place, NONE);
        }
    }
    Ok(places)
}

struct Flooder<'a> {
    stripes: &'a Stripes<'a>,
    load: Load<'a>,
    least: Option<f64>,
    lists: RowLists<'a>,
    /// The places, the starts and the counts of the trips, and the number of each inward arc.
    arrays: Uploaded<'a, 4>,
    weights: u64,
    has_last_arcs: bool,
    /// The addresses of the totals and of the outcomes.
    results: [u64; 2],
}

impl Flooder<'_> {
    /// The bytes of the cells, the masks, the queues' notes, any trips that come from the host, and the
    /// bits of both lists and of the junctions.
    fn parts(&self, lanes: usize) -> [usize; 7] {
        let topology = &self.stripes.pass.graph.topology;
        let (cells, [slots, rows]) = (topology.nodes() * lanes, self.bit_bytes());
        let masks = lanes.div_ceil(CHUNK as usize) * topology.arcs() * size_of::<Mask>();
        let is_staged = self.least.is_none() && matches!(self.load.trips, Trips::Matrix(_));
        let trips = if is_staged { 8 * lanes * self.load.others.len() } else { 0 };
        let [slots, rows] = [slots * lanes, rows * lanes];
        [cells * size_of::<Cell>(), masks, 8 * cells, trips, slots, slots, rows]
    }

    /// Of one lane, for the slots and for the rows.
    fn bit_bytes(&self) -> [usize; 2] {
        let topology = &self.stripes.pass.graph.topology;
        [topology.arcs(), topology.nodes()].map(Bits::bytes)
    }

    /// # Safety
    ///
    /// `room` has the part for the trips of these anchors.
    unsafe fn trips(&self, filled: Filled, room: u64) -> Result<trips::Trips> {
        let ([places, starts, counts, _], launcher) =
            (self.arrays.addresses, self.stripes.launcher);
        let (least, count) = (self.least.unwrap_or(f64::MIN), self.load.others.len() as u32);
        let ones = trips::Trips { cells: counts, steps: [0; 2], places, starts: 0, least, count };
        let mut matrix = match self.load.trips {
            Trips::Ones => return Ok(ones),
            Trips::Listed { .. } => {
                return Ok(trips::Trips {
                    steps: [0, 8],
                    starts: starts + 4 * filled.first as u64,
                    ..ones
                });
            }
            Trips::Matrix(matrix) => matrix.window(filled.anchors(), ..)?,
        };
        if self.least.is_none() {
            let stored = matrix.stored.dense_at(ptr::without_provenance_mut(room as usize));
            // SAFETY: the caller's promise, and that to `find`.
            unsafe {
                launcher.gpu.transfer(launcher.queue, Transfer::Upload, matrix.stored, stored)
            }?;
            matrix = Oriented { stored, ..matrix };
        }
        let steps = <[usize; 2]>::from(matrix.steps()).map(|bytes| bytes as u64);
        Ok(trips::Trips { cells: matrix.stored.address(), steps, ..ones })
    }
}

impl Consumer for Flooder<'_> {
    fn bytes(&self, lanes: usize) -> usize {
        self.parts(lanes).iter().sum()
    }

    unsafe fn consume(&self, filled: Filled, memory: u64) -> Result<()> {
        let (Filled { first, results: distances, last_arcs }, launcher) =
            (filled, self.stripes.launcher);
        let (topology, lanes) = (&self.stripes.pass.graph.topology, distances.lanes);
        let [cells, masks, notes, room, inward, outward, junctions] =
            laid_out(memory, self.parts(lanes as usize));
        let [slot_pitch, pitch] = self.bit_bytes().map(|bytes| bytes as u64);
        let [inward, outward] =
            self.lists.lists([inward, outward].map(|start| Bits { start, pitch: slot_pitch }));
        let (rows, arcs) = (topology.nodes() as u32, topology.arcs() as u32);
        let (is_tree, junctions) =
            ((self.load.ties == Ties::One).into(), Bits { start: junctions, pitch });
        let paths = Paths { inward, outward, masks, cells, lanes, rows, arcs, is_tree };
        let numbers = if self.has_last_arcs { self.arrays.addresses[3] } else { 0 };
        let marking = mark::Params {
            paths,
            distances,
            weights: self.weights,
            ties: self.lists.ties(),
            last_arcs,
            numbers,
        };
        let ([own_rows, anchors], [totals, outcomes]) =
            (self.stripes.rows_of_anchors(first), self.results);
        let outcomes = outcomes + (first * size_of::<Outcome>()) as u64;
        let flood = if is_tree == 1 { NETWORK_FLOOD_TREES } else { NETWORK_FLOOD };
        // Larger blocks leave fewer lanes to compete for the cache, but need wide rounds. A network that
        // has no hierarchy has short paths, and so has those.
        let threads = match self.stripes.pass.hierarchy {
            Some(_) if is_tree == 1 => 256,
            Some(_) => 512,
            None => 1024,
        };
        // SAFETY: the caller's promise. Once the arcs are marked, the distances make room for the queues.
        unsafe {
            launcher.for_warps(NETWORK_MARK, (rows, lanes), marking)?;
            for lists in [inward, outward] {
                let params = mark::TransposeParams { paths, lists };
                launcher.for_warps(NETWORK_TRANSPOSE, (arcs.div_ceil(LANES), lanes), params)?;
            }
            let (trips, queues) = (self.trips(filled, room)?, distances.start);
            launcher.queue.launch(
                flood.shrunk(threads, flood.spec.shared_bytes),
                (lanes, 1),
                flood::Params {
                    paths,
                    trips,
                    anchors,
                    own_rows,
                    queues,
                    notes,
                    junctions,
                    outcomes,
                },
            )?;
            launcher.queue.launch(
                NETWORK_COLLECT,
                (arcs.div_ceil(LANES), 1),
                collecting::Params { paths, ends: self.lists.ends(), totals },
            )
        }
    }
}
