//! How long each method takes on a network, in seconds.
//!
//! The counts of nanoseconds are fitted to the rows of the network benchmark with each method forced.

use super::contraction::Shape;
use super::dense::DenseWork;
use super::job::{Extent, Job};
use super::machine::Machine;
use super::rates::*;
use crate::backend::Place;
use crate::method::Method;
use crate::network::graph::{Direction, Reach, Ties};
use crate::network::hierarchy::Depth;
use ferrokern_kernels::network::CHUNK;

#[derive(Clone, Copy, Debug)]
pub(super) struct Model {
    pub job: Job,
    pub machine: Machine,
}

impl Model {
    /// The nodes and the arcs.
    fn size(&self) -> (f64, f64) {
        (self.job.nodes as f64, self.job.arcs as f64)
    }

    /// What a relaxation costs beside one of distances alone.
    fn layers(&self) -> f64 {
        self.job.layers as f64
    }

    /// The levels or the sweeps of a stripe whose paths have so many arcs.
    pub fn passes(method: Method, hops: f64) -> f64 {
        if method == Method::BreadthFirst { 1.5 * hops + 2.0 } else { 0.6 * hops + 3.0 }
    }

    /// One search, which settles `share` of the nodes.
    pub fn search(&self, share: f64) -> f64 {
        let (nodes, arcs) = self.size();
        let (per_node, per_arc) =
            if self.job.has_equal_weights { (22.0, 2.5) } else { (55.0, 5.0) };
        // Few of the arcs in a long list find a shorter way, and they are read in order.
        let first_arcs = arcs.min(16.0 * nodes);
        let in_cache = per_node * nodes + per_arc * first_arcs + 1.5 * (arcs - first_arcs);
        share * in_cache * (share * nodes / CACHED_NODES).max(1.0).powf(0.25) * NANO
    }

    pub fn quick_trial(&self) -> f64 {
        let (nodes, arcs) = self.size();
        (15.0 * nodes + 1.5 * arcs) * NANO
    }

    pub fn dijkstra(&self, share: f64) -> f64 {
        let (Extent { anchors, cells, .. }, search) = (self.job.extent, self.search(share));
        let delivery = self.job.delivery.search_seconds * cells;
        let upload = if self.machine.has_result_on_device { self.link_seconds() } else { 0.0 };
        let ties = if self.follows_paths() { 1.5 } else { 1.0 };
        let work = anchors * search * ties + delivery;
        // Each further thread must be woken, and its search starts on fresh pages.
        let sharing = CPU_SHARING_SECONDS + 20.0 * NANO * share * self.job.nodes as f64;
        work.min(work / self.threads(1) + sharing) + upload
    }

    pub fn breadth_first(&self, place: Place, reach: Reach) -> f64 {
        let ((nodes, arcs), Extent { anchors, others, .. }) = (self.size(), self.job.extent);
        let levels = Self::passes(Method::BreadthFirst, reach.hops as f64);
        self.sorting()
            + match place {
                Place::Cpu => {
                    let search = levels * (1.2 * arcs + 8.0 * nodes) * NANO;
                    let cell =
                        if self.follows_paths() { 1.5 * nodes + 0.4 * arcs } else { 0.6 * others };
                    self.on_cpu(
                        (BIT_LANES, nodes),
                        self.groups(BIT_LANES) * search + anchors * cell * NANO,
                    )
                }
                Place::Gpu => {
                    let level = (arcs + 3.0 * nodes) * anchors.max(CHUNK.into())
                        / 8.0
                        / self.gpu_rate(GPU_CACHE_RATE);
                    let latency = LAUNCH_SECONDS + reach.degree as f64 * GPU_ARC_SECONDS / 8.0;
                    let search = levels * (level + (nodes * anchors / 64e6).ceil() * latency);
                    self.on_gpu(
                        self.arcs_upload()
                            + search
                            + self.sums_on_gpu(nodes * anchors, arcs / nodes, levels)
                            + self.flood(reach.hops as f64),
                    )
                }
            }
    }

    pub fn sweeps(&self, place: Place, reach: Reach) -> f64 {
        let ((nodes, arcs), anchors, layers) =
            (self.size(), self.job.extent.anchors, self.layers());
        let passes = Self::passes(Method::Sweeps, reach.hops as f64);
        self.sorting()
            + match place {
                Place::Cpu => {
                    // It takes the nodes in order, and so follows a path until that turns.
                    let passes = passes.min(reach.turns as f64 + 3.0);
                    let pass = layers * ROW_SECONDS * (1.2 * arcs + 6.0 * nodes);
                    self.on_cpu((LANES, nodes), self.groups(LANES) * passes * pass)
                }
                Place::Gpu => {
                    let bytes = 8.0 * (arcs + 2.0 * nodes) * anchors.max(32.0);
                    let launches = (nodes * anchors / 2e6).ceil().min(anchors / 32.0 + 1.0);
                    let pass = bytes / self.gpu_rate(GPU_CACHE_RATE) + launches * LAUNCH_SECONDS;
                    let sweeps = passes * (1.1 * pass + reach.degree as f64 * GPU_ARC_SECONDS);
                    self.on_gpu(
                        self.arcs_upload()
                            + sweeps
                            + self.sums_on_gpu(nodes * anchors, arcs / nodes, passes)
                            + self.flood(reach.hops as f64),
                    )
                }
            }
    }

    fn arcs_upload(&self) -> f64 {
        self.job.extent.blocks * 2.0 * NANO * self.job.arcs as f64
    }

    /// A pass from the sources needs the arcs by their heads, an order that they seldom come in.
    fn sorting(&self) -> f64 {
        let is_from_sources = self.job.extent.outward == Direction::Leaving;
        if is_from_sources { 9.0 * NANO * self.job.arcs as f64 } else { 0.0 }
    }

    /// The whole job on a hierarchy that ends in this shape, less `paid` of its preparation.
    pub fn with_new_hierarchy(&self, place: Place, shape: &Shape, paid: f64) -> f64 {
        let metric = self.customization(place, shape) + self.core(place, shape);
        let setup = self.contraction(shape) + self.upload(place, shape) + metric;
        (setup - paid).max(0.0) + self.query(place, shape)
    }

    pub fn contraction(&self, shape: &Shape) -> f64 {
        let (nodes, arcs) = self.size();
        // Twins share most of their pairs.
        let work = (60.0 * nodes + 12.0 * arcs + 60.0 * shape.fill) * NANO
            + 0.2 * PAIR_SECONDS * shape.squares;
        // Its rounds are short and wait for memory, so they gain little from many threads.
        let gain = effective_threads(self.machine.threads as f64).sqrt();
        work.min(work / gain + shape.rounds * CPU_SHARING_SECONDS) + 25.0 * NANO * nodes
    }

    /// The time of some work that the threads share in so many steps.
    fn shared(&self, work: f64, steps: f64) -> f64 {
        work.min(
            work / effective_threads(self.machine.threads as f64)
                + steps * CPU_SHARING_SECONDS / 4.0,
        )
    }

    /// That of a hierarchy.
    pub fn upload(&self, place: Place, shape: &Shape) -> f64 {
        let slots = shape.fill + shape.core * shape.core_degree / 2.0;
        f64::from(place == Place::Gpu) * (28.0 * self.job.nodes as f64 + 24.0 * slots)
            / STAGED_LINK_RATE
    }

    pub fn customization(&self, place: Place, shape: &Shape) -> f64 {
        let ((nodes, arcs), layers) = (self.size(), self.layers());
        match place {
            Place::Cpu => {
                let lists = (20.0 * nodes + 4.0 * arcs + 10.0 * shape.fill) * NANO;
                layers * self.shared(0.25 * PAIR_SECONDS * shape.squares + lists, 2.0)
            }
            Place::Gpu => {
                let bytes = 1000.0 * shape.fill + 150.0 * shape.squares;
                let levels = 2.0 * shape.rounds * LAUNCH_SECONDS;
                layers * 8.0 * arcs / STAGED_LINK_RATE
                    + bytes / self.gpu_rate(GPU_MEMORY_RATE)
                    + levels
            }
        }
    }

    pub fn core(&self, place: Place, shape: &Shape) -> f64 {
        let cells = shape.core * shape.core;
        let sums = match place {
            Place::Cpu if !self.follows_paths() => 0.0,
            Place::Cpu => cells * (15.0 + 0.1 * shape.core_degree) * NANO / self.threads(LANES),
            Place::Gpu => self.sums_on_gpu(cells, shape.core_degree, shape.core.sqrt() / 2.0),
        };
        let solve = DenseWork::in_place(shape.core, size_of::<f64>()).seconds(place, &self.machine);
        solve + sums
    }

    /// If paths are followed: finding the last arc of each cell's path, and following those back.
    fn sums_on_gpu(&self, cells: f64, degree: f64, hops: f64) -> f64 {
        let bytes = cells * (5.0 * degree + 12.0 * hops + 60.0);
        f64::from(self.follows_paths()) * bytes / self.gpu_rate(GPU_CACHE_RATE)
    }

    /// If the solve runs backwards: a GPU takes each anchor over all arcs, in a round for each hop.
    fn flood(&self, hops: f64) -> f64 {
        if self.job.backward.is_none() {
            return 0.0;
        }
        let ((nodes, arcs), anchors) = (self.size(), self.job.extent.anchors);
        let waves = (nodes * anchors / 3e7).max(anchors / 1000.0).ceil();
        let bytes = anchors * (400.0 * nodes + 80.0 * arcs);
        let seconds = bytes / self.gpu_rate(GPU_CACHE_RATE) + waves * hops * LAUNCH_SECONDS;
        seconds + 30.0 * NANO * arcs
    }

    fn follows_paths(&self) -> bool {
        self.job.layers > 1 || self.job.backward.is_some()
    }

    /// The job on a hierarchy that has its metric.
    pub fn query(&self, place: Place, shape: &Shape) -> f64 {
        self.walks(place, shape).min(self.phast(place, shape))
    }

    /// One pair at a time.
    pub fn walks(&self, place: Place, shape: &Shape) -> f64 {
        if place == Place::Gpu || !self.job.extent.is_pairs || self.job.backward.is_some() {
            return f64::INFINITY;
        }
        self.shared(self.job.extent.cells * self.walk(shape), 1.0)
    }

    /// Both climbs, and the way across the core, follow the square of its degree.
    fn walk(&self, shape: &Shape) -> f64 {
        let top_degree = if shape.core > 0.0 { shape.core_degree } else { shape.squares.cbrt() };
        let steps = if shape.fill > 0.0 { top_degree.powi(2) } else { 0.0 };
        0.3 * MICRO + self.layers() * 4.0 * NANO * steps
    }

    /// The climb, the product and the sweep.
    pub fn phast(&self, place: Place, shape: &Shape) -> f64 {
        let Extent { anchors, others, blocks, .. } = self.job.extent;
        let (nodes, layers) = (self.job.nodes as f64, self.layers());
        let share = self.swept_share();
        let (rows, arcs) = (others.min(nodes).max(share * share * nodes), share * shape.fill);
        let access_nodes = if shape.fill > 0.0 { shape.core_degree } else { 1.0 };
        let product = share.sqrt() * shape.core * access_nodes;
        match place {
            Place::Cpu => {
                let unpacking = match self.job.backward {
                    None => 0.0,
                    Some(Ties::One) => 5.0 * NANO * shape.fill,
                    Some(Ties::Split) => 0.7 * PAIR_SECONDS * shape.squares,
                };
                let stripe =
                    self.stripe_layers() * (ROW_SECONDS * (arcs + 0.8 * product + 4.0 * rows));
                let gain = self.pruning_gain(place, shape).max(0.0);
                let selection = blocks * (20.0 * rows + 3.0 * arcs) * NANO;
                let all = self.on_cpu((LANES, rows), self.groups(LANES) * stripe) + selection;
                // The smallest stripe visits all that a walk does, once to select it and once to sweep it.
                (all + unpacking - gain).max(2.0 * self.walk(shape))
            }
            Place::Gpu => {
                let bytes = 8.0 * layers * anchors * (2.0 * rows + 0.4 * arcs + 0.6 * product);
                let launches = (rows * anchors / 1.3e8).ceil() * 2.0 * shape.rounds;
                let selection = blocks * (25.0 * rows + 2.0 * arcs) * NANO;
                // A network is about as wide as its core's degree, and so this long.
                let flood = self.flood(nodes / shape.core_degree.max(1.0));
                self.on_gpu(
                    selection
                        + bytes / self.gpu_rate(GPU_MEMORY_RATE)
                        + launches * LAUNCH_SECONDS
                        + flood,
                )
            }
        }
    }

    /// The time that dropping half the shortcuts saves, less its own. A GPU sweeps too fast to gain.
    pub fn pruning_gain(&self, place: Place, shape: &Shape) -> f64 {
        // A backward solve has no core, so its climb takes as many of the top shortcuts again.
        let share = self.swept_share() * if self.job.backward.is_some() { 2.0 } else { 1.0 };
        let dropped = 0.5 * self.stripe_layers() * share.min(1.0) * shape.fill;
        let saved = self.groups(LANES) * ROW_SECONDS * dropped / self.threads(LANES);
        let spent = 0.4 * PAIR_SECONDS * shape.squares + 25.0 * NANO * shape.fill;
        if place == Place::Cpu { saved - spent } else { 0.0 }
    }

    /// The work of a stripe on the CPU, where that of distances alone is 1.
    fn stripe_layers(&self) -> f64 {
        match self.job.backward {
            None => self.layers(),
            Some(Ties::One) => 3.0,
            Some(Ties::Split) => 4.0,
        }
    }

    /// A few nodes lead up to a far larger share of the shortcuts.
    fn swept_share(&self) -> f64 {
        (self.job.extent.others / self.job.nodes as f64).min(1.0).powf(0.4)
    }

    /// Removing a node of degree d takes d² pairs, and saves 3 c² relaxations in a core of c.
    pub fn depth(&self, place: Place) -> Depth {
        let pair = if place == Place::Gpu { GPU_PAIR_SECONDS } else { PAIR_SECONDS };
        Depth::Ratio((pair * self.machine.dense_rate(place) / 3.0).sqrt().ceil() as usize)
    }

    fn groups(&self, lanes: usize) -> f64 {
        (self.job.extent.anchors / lanes as f64).ceil()
    }

    fn threads(&self, lanes: usize) -> f64 {
        effective_threads(self.groups(lanes).clamp(1.0, self.machine.threads as f64))
    }

    /// In stripes of so many lanes and rows.
    fn on_cpu(&self, (lanes, rows): (usize, f64), thread_seconds: f64) -> f64 {
        let (arcs, Job { delivery, extent, .. }) = (self.job.arcs as f64, self.job);
        let last_arcs =
            if delivery.needs_last_arcs { self.groups(LANES) * 3.0 * arcs } else { 0.0 };
        let delivery = delivery.stripe_seconds * extent.cells + last_arcs * NANO;
        let fresh_pages = 20.0 * rows;
        (delivery + thread_seconds) / self.threads(lanes) + fresh_pages * NANO
    }

    fn on_gpu(&self, seconds: f64) -> f64 {
        let Extent { cells, blocks, .. } = self.job.extent;
        // The last bits of flows follow the back end, which therefore must not follow earlier calls.
        let start = match self.job.backward {
            Some(_) if self.machine.may_use_cpu => START_SECONDS,
            _ => self.machine.start_seconds(Place::Gpu),
        };
        let stays = self.machine.has_result_on_device || !self.job.delivery.downloads_cells;
        let download = if stays { 0.0 } else { self.link_seconds() };
        start
            + blocks * GPU_PASS_SECONDS
            + seconds
            + 8.0 * cells / self.gpu_rate(GPU_MEMORY_RATE)
            + download
    }

    fn gpu_rate(&self, on_h100: f64) -> f64 {
        on_h100 * self.machine.gpu.map_or(1.0, |gpu| gpu.size())
    }

    fn link_seconds(&self) -> f64 {
        let bytes = 8.0 * self.job.extent.cells;
        let rate = THREAD_LINK_RATE
            * effective_threads(self.machine.threads.min(MOST_LINK_THREADS) as f64);
        bytes / rate + bytes.min(STAGED_FROM_BYTES as f64) / DRIVER_LINK_RATE
    }
}

/// Beyond two, threads wait for memory and for fresh pages.
fn effective_threads(threads: f64) -> f64 {
    threads.min(2.0 * (threads / 2.0).powf(0.6))
}
