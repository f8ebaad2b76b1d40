//! A picture of a distance matrix.

use crate::graph::Cell;
use anyhow::Result;
use std::io::Write;

/// A smaller matrix is enlarged by a whole factor, and a larger one averaged down.
const SMALLEST_SIDE: usize = 512;
const LARGEST_SIDE: usize = 2048;
const UNREACHABLE: [u8; 3] = [200; 3];

/// Row `i` shows the distances from vertex `i`: purple is near, yellow is far, grey is unreachable.
pub fn heat_map<T: Cell>(out: impl Write, n: usize, distances: &[T]) -> Result<()> {
    let side = (n * SMALLEST_SIDE.div_ceil(n)).min(LARGEST_SIDE);
    let span = |pixel: usize| {
        let first = pixel * n / side;
        first..((pixel + 1) * n / side).max(first + 1)
    };
    let mean_at = |pixel: usize| {
        let block = span(pixel / side).flat_map(|row| &distances[row * n..][span(pixel % side)]);
        let finite = block.filter_map(|cell| cell.finite());
        let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), cell| (sum + cell, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    let means: Vec<_> = (0..side * side).map(mean_at).collect();
    let nearest = means.iter().flatten().copied().fold(0.0, f64::min);
    let farthest = means.iter().flatten().copied().fold(0.0, f64::max);
    let range = (farthest - nearest).max(f64::MIN_POSITIVE);
    let colour = |mean: f64| colorous::VIRIDIS.eval_continuous((mean - nearest) / range);
    let pixels: Vec<_> = means
        .iter()
        .flat_map(|mean| mean.map_or(UNREACHABLE, |it| colour(it).into_array()))
        .collect();

    let mut encoder = png::Encoder::new(out, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}
