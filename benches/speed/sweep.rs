//! Looks for shapes on which add or mean falls far below the speed of a device copy.

use crate::add::Add;
use crate::gpu::Gpu;
use crate::harness::Bench;
use crate::mean::{EVERY_OVER, Field, Mean, Shape, over_name};
use crate::pattern::{Pattern, probes};
use crate::row::Row;
use crate::timing::{Repeat, median};
use ferrokern::{AddElement, MeanElement, Over};
use ferrokern_test_support::Number;

/// Device memory is read and written in pieces of this many bytes.
const SECTOR: usize = 32;
const FLOOR_PERCENT: f64 = 70.0;
const MOST_LISTED: usize = 20;

const WIDTHS: [usize; 14] =
    [1, 2, 3, 7, 17, 33, 61, 129, 257, 1001, 4099, 16_001, 100_003, 1_000_003];
const HEIGHTS: [usize; 6] = [129, 33, 7, 3, 2, 1];

/// The memory that each point spans.
fn budget(bench: &Bench) -> usize {
    bench.size(1 << 30, 1 << 18)
}

fn copy(gpu: &Gpu, len: usize, repeat: Repeat<'_>) {
    let pattern = Pattern::<u8>::new(4);
    let (from, mut to) = (pattern.on_device(gpu, len), gpu.zeroed(len));
    repeat(&mut || gpu.time_enqueued(|| gpu.stream.copy(&from, &mut to).unwrap()));
    for probe in probes(len, 4096) {
        assert!(gpu.read(&to, probe.clone()).into_iter().eq(probe.map(|at| pattern.at(at))));
    }
}

pub fn copy_row(bench: &mut Bench, gpu: &Gpu) {
    let len = budget(bench);
    let row = Row { bytes: Some(2 * len), ..Row::named("gpu/copy") };
    bench.row_always(row, |repeat| copy(gpu, len, repeat));
}

/// From N x 1 to 1 x N. Each is dense, has rows padded to whole sectors, and has an odd pitch
/// and offset.
fn shapes<T>(budget: usize, over: Over) -> impl Iterator<Item = Shape> {
    let size = size_of::<T>();
    let result = move |each| if over == each { size_of::<f64>() } else { 0 };
    let layouts = move |cols: usize| {
        let mut layouts = vec![(cols, 0), (cols.next_multiple_of(SECTOR / size), 0), (cols + 3, 1)];
        layouts.dedup();
        layouts.into_iter().map(move |(pitch, offset)| Shape { rows: 0, cols, pitch, offset })
    };
    let tall = WIDTHS.into_iter().flat_map(layouts).map(move |shape| Shape {
        rows: budget.saturating_sub(shape.cols * result(Over::EachColumn))
            / (shape.pitch * size + result(Over::EachRow)),
        ..shape
    });
    let wide = HEIGHTS.into_iter().flat_map(move |rows| {
        let cols = (budget / (rows * size + result(Over::EachColumn))) | 1;
        layouts(cols).map(move |shape| Shape { rows, ..shape })
    });
    tall.chain(wide).filter(|shape| shape.rows > 0)
}

/// The bytes of the sectors that hold any element.
fn sector_bytes<T>(shape: Shape) -> usize {
    let size = size_of::<T>();
    let sectors = |start: usize, end: usize| (end * size).div_ceil(SECTOR) - start * size / SECTOR;
    if (shape.pitch - shape.cols) * size < SECTOR {
        return SECTOR * sectors(shape.offset, shape.end());
    }
    // No two rows share a sector, and their alignment repeats.
    let first = |rows: usize| -> usize {
        let starts = (0..rows).map(|row| shape.offset + row * shape.pitch);
        starts.map(|start| sectors(start, start + shape.cols)).sum()
    };
    SECTOR * (shape.rows / SECTOR * first(SECTOR) + first(shape.rows % SECTOR))
}

struct Sweep<'a> {
    bench: &'a mut Bench,
    gpu: &'a Gpu,
    /// Bytes a second.
    copy_rate: f64,
    /// Each point's per cent of that, and its name.
    points: Vec<(f64, String)>,
}

impl Sweep<'_> {
    fn point(&mut self, name: String, bytes: usize, job: impl FnOnce(Repeat<'_>)) {
        let row = Row { bytes: Some(bytes), ..Row::named(name) };
        if let Some(seconds) = self.bench.point(&row, 0.0, job) {
            self.points.push((100.0 * bytes as f64 / seconds / self.copy_rate, row.name));
        }
    }

    fn means<T: Number + MeanElement>(&mut self) {
        let (gpu, budget) = (self.gpu, budget(self.bench));
        // With room for the padding that the widest shapes add to their few rows.
        let (len, outputs) = (budget / size_of::<T>() + 8192, budget / size_of::<f64>() + 1);
        let mut field = None;
        for over in EVERY_OVER {
            let group = format!("sweep/mean/{}/{}", T::NAME, over_name(over));
            for shape @ Shape { rows, cols, pitch, offset } in shapes::<T>(budget, over) {
                let mean = Mean::<T>::new(shape, over);
                let written = (mean.outputs() * size_of::<f64>()).next_multiple_of(SECTOR);
                let name = format!("{group}/{rows}x{cols}/pitch{pitch}+{offset}");
                self.point(name, sector_bytes::<T>(shape) + written, |repeat| {
                    let field = field.get_or_insert_with(|| Field::new(gpu, len, outputs));
                    mean.in_field(gpu, field, repeat, |mean| gpu.time_enqueued(mean));
                });
            }
            self.summarise(&group);
        }
    }

    fn adds<T: Number + AddElement>(&mut self) {
        let (gpu, len) = (self.gpu, (budget(self.bench) / 3 / size_of::<T>()) | 1);
        for offsets in [[0, 0, 0], [1, 1, 1], [1, 2, 3], [0, 7, 0], [0, 0, 13]] {
            let add = Add::<T>::new(len).shifted(offsets);
            let array = |offset| sector_bytes::<T>(Shape { offset, ..Shape::new(1, len, len) });
            let bytes = offsets.into_iter().map(array).sum();
            self.point(add.row("sweep").name, bytes, |repeat| add.on_device(gpu, repeat));
        }
        self.summarise(&format!("sweep/add/{}", T::NAME));
    }

    fn summarise(&self, group: &str) {
        let points = self.points.iter().filter(|(_, name)| name.starts_with(group));
        let percents: Vec<f64> = points.map(|&(percent, _)| percent).collect();
        let Some(worst) = percents.iter().copied().reduce(f64::min) else { return };
        let slow = percents.iter().filter(|&&percent| percent < FLOOR_PERCENT).count();
        let (count, median) = (percents.len(), median(percents));
        println!("{group:23} median {median:3.0}% worst {worst:3.0}%, {slow} of {count} slow");
    }
}

pub fn run(bench: &mut Bench, gpu: &Gpu) {
    let Some(seconds) = bench.seconds_of("gpu/copy") else { return };
    let copy_rate = 2.0 * budget(bench) as f64 / seconds;
    let mut sweep = Sweep { bench, gpu, copy_rate, points: Vec::new() };
    sweep.means::<u8>();
    sweep.means::<u16>();
    sweep.means::<i32>();
    sweep.means::<f32>();
    sweep.means::<f64>();
    sweep.adds::<u8>();
    sweep.adds::<i32>();
    sweep.adds::<i64>();
    sweep.adds::<f32>();
    sweep.adds::<f64>();

    let mut points = sweep.points;
    if points.is_empty() {
        return;
    }
    points.sort_by(|left, right| left.0.total_cmp(&right.0));
    let slow = points.partition_point(|&(percent, _)| percent < FLOOR_PERCENT);
    println!("{slow} of {} shapes are under {FLOOR_PERCENT}% of a copy. The worst:", points.len());
    for (percent, name) in &points[..slow.clamp(1, MOST_LISTED)] {
        println!("{percent:3.0}% {name}");
    }
}
