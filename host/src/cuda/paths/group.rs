//! The launches that survey and solve some graphs of a batch together.

use super::{Site, for_weight};
use crate::cuda::plan::paths::{Tiling, pass_blocks};
use crate::cuda::scratch::Lease;
use crate::element::Scalar;
use crate::error::Result;
use crate::paths::Fault;
use crate::paths::method::{Method, Survey, wide_is_lossless, wide_scale};
use ferrokern_kernels::entries::*;
use ferrokern_kernels::kernel::Handle;
use ferrokern_kernels::paths::blocked::{self, LARGE_SIDE};
use ferrokern_kernels::paths::convert::{self, Format};
use ferrokern_kernels::paths::{Findings, Selection, survey};

type Report<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

/// The kernels of one arithmetic, for small and large tiles, and the bytes in its words.
type Arithmetic = ([Handle<blocked::Params>; 2], u32);

const NARROW: Arithmetic = ([TILE_64_U16, TILE_128_U16], 4);
const NON_NEGATIVE_I32: Arithmetic = ([TILE_64_I32, TILE_128_I32], 4);
const NON_NEGATIVE_F32: Arithmetic = ([TILE_64_F32, TILE_128_F32], 4);
const SIGNED_F32: Arithmetic = ([TILE_64_SIGNED_F32, TILE_128_SIGNED_F32], 4);
const SIGNED_F64: Arithmetic = ([TILE_64_F64, TILE_128_F64], 8);

pub struct Group<'a> {
    site: Site<'a>,
    len: usize,
    selection: Selection,
    findings: Lease<'a>,
    /// The indices of the graphs, unless they are consecutive.
    _list: Option<Lease<'a>>,
}

impl<'a> Group<'a> {
    /// `graphs` are distinct indices, and few enough for one grid.
    pub fn new(site: Site<'a>, graphs: &[u64]) -> Result<Self> {
        let consecutive = graphs.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let list = (!consecutive).then(|| site.lease(size_of_val(graphs))).transpose()?;
        list.as_ref().map_or(Ok(()), |list| list.write(graphs))?;
        let first = site.graphs.graph(if consecutive { graphs[0] as usize } else { 0 });
        let selection = Selection {
            start: first.address(),
            pitch: first.pitch as u64,
            list: list.as_ref().map_or(0, |list| list.address),
            n: first.rows as u32,
        };
        let findings = site.lease(graphs.len() * size_of::<Findings>())?;
        Ok(Self { site, len: graphs.len(), selection, findings, _list: list })
    }

    /// Launches a kernel with `blocks` for each graph.
    fn launch<P>(&self, kernel: Handle<P>, blocks: u32, params: P) -> Result<()> {
        // SAFETY: the solver has the graphs to itself, and each caller in this file passes the
        // kernel's own grid, and leases that wait for the queue when they drop.
        unsafe { self.site.queue.launch(kernel, (blocks, self.len as u32), params) }
    }

    /// Runs `work`, and returns what its kernels found in each graph.
    fn find(&self, work: impl FnOnce() -> Result<()>) -> Result<Vec<Findings>> {
        self.findings.zero(self.len * size_of::<Findings>())?;
        work()?;
        Ok(self.findings.read(self.len)?.into_iter().map(Findings::from_words).collect())
    }

    /// The row and column of the cell whose index has this complement, unless that is 0.
    fn cell(&self, complement: u64) -> Option<(usize, usize)> {
        let (index, n) = (!complement as usize, self.site.graphs.n);
        (complement != 0).then(|| (index / n, index % n))
    }

    pub fn survey(&self) -> Result<Vec<Result<Survey, Fault>>> {
        let kernel =
            for_weight(self.site.graphs.matrix.scalar, [SURVEY_I32, SURVEY_F32, SURVEY_F64]);
        let share = self.site.gpu.primary.multiprocessors.div_ceil(self.len as u32);
        let params = survey::Params { graphs: self.selection, findings: self.findings.address };
        let found =
            self.find(|| self.launch(kernel, pass_blocks(self.site.graphs.n, share), params))?;
        let survey = |found: Findings| match self.cell(found.invalid) {
            Some((row, col)) => Err(Fault::InvalidWeight { row, col }),
            None => Ok(Survey {
                largest: f64::from_bits(found.largest),
                smallest: -f64::from_bits(found.deepest),
                whole: found.has_fractions == 0,
                has_gaps: found.has_gaps != 0,
            }),
        };
        Ok(found.into_iter().map(survey).collect())
    }

    /// Solves the graphs by one method. Returns each one's fault, if the method can find any.
    pub fn attempt(&self, method: Method, report: Report<'_>) -> Result<Vec<Option<Fault>>> {
        let (scalar, graphs) = (self.site.graphs.matrix.scalar, self.selection);
        let found = match method {
            Method::Narrow => {
                self.launch(for_weight(scalar, [PACK_I32, PACK_F32, PACK_F64]), graphs.n, graphs)?;
                self.solve(NARROW, graphs, report)?;
                let unpack = for_weight(scalar, [UNPACK_I32, UNPACK_F32, UNPACK_F64]);
                self.launch(unpack, graphs.n, graphs).map(|()| Vec::new())
            }
            Method::NonNegative => {
                let arithmetic =
                    for_weight(scalar, [NON_NEGATIVE_I32, NON_NEGATIVE_F32, SIGNED_F64]);
                self.solve(arithmetic, graphs, report).map(|()| Vec::new())
            }
            Method::Signed if scalar == Scalar::I32 => self.find(|| {
                self.convert((graphs, Format::I32), (graphs, Format::F32), 1.0)?;
                self.solve(SIGNED_F32, graphs, report)?;
                self.convert((graphs, Format::F32), (graphs, Format::I32), 1.0)
            }),
            Method::Signed if scalar == Scalar::F32 => {
                self.find(|| self.solve(SIGNED_F32, graphs, report))
            }
            Method::Signed => self.find(|| self.solve(SIGNED_F64, graphs, report)),
            Method::Wide => self.find(|| self.solve_wide(report)),
        }?;
        let fault = |found: Findings| match found.negative_cycle {
            0 => self.cell(found.overflow).map(|(row, col)| Fault::Overflow { row, col }),
            complement => Some(Fault::NegativeCycle { vertex: !complement as usize }),
        };
        Ok(found.into_iter().map(fault).collect())
    }

    fn solve_wide(&self, report: Report<'_>) -> Result<()> {
        let (scalar, n) = (self.site.graphs.matrix.scalar, self.site.graphs.n);
        let pitch = n * size_of::<f64>();
        let copy = self.site.lease(self.len * n * pitch)?;
        let wide = Selection { start: copy.address, pitch: pitch as u64, list: 0, n: n as u32 };
        let own = (self.selection, for_weight(scalar, [Format::I32, Format::F32, Format::F64]));
        self.convert(own, (wide, Format::F64), wide_scale(scalar))?;
        self.solve(SIGNED_F64, wide, report)?;
        let target = if wide_is_lossless(scalar) { own } else { (wide, Format::F64) };
        self.convert((wide, Format::F64), target, wide_scale(scalar).recip())
    }

    fn convert(
        &self,
        (source, from): (Selection, Format),
        (target, to): (Selection, Format),
        scale: f64,
    ) -> Result<()> {
        let findings = self.findings.address;
        self.launch(
            CONVERT,
            source.n,
            convert::Params { source, target, findings, scale, from, to },
        )
    }

    fn solve(
        &self,
        (kernels, word_bytes): Arithmetic,
        graphs: Selection,
        report: Report<'_>,
    ) -> Result<()> {
        let tiling = Tiling::new(self.site.graphs.n, self.site.gpu.primary.multiprocessors);
        let kernel = kernels[usize::from(tiling.side == LARGE_SIDE)];
        let panels = self.site.lease(self.len * tiling.panel_bytes(word_bytes))?;
        let queue = self.site.queue;
        for (schedule, blocks) in tiling.launches(queue.build.overlaps_launches()) {
            let (panels, findings) = (panels.address, self.findings.address);
            let params = blocked::Params { graphs, panels, findings, schedule };
            // SAFETY: as in `launch`; this kernel waits for the previous launch where it must.
            unsafe { queue.launch_overlapping(kernel, (blocks, self.len as u32), params) }?;
            if schedule.first_block > 0 {
                report(f64::from(schedule.round) / f64::from(schedule.tiles))?;
            }
        }
        Ok(())
    }
}
