//! Each operation, for each element type, against a plain loop.

use crate::cell::Cell;
use anyhow::{Context as _, Result, bail, ensure};
use ferrokern::{
    AddElement, Context, MatMut, MatRef, MeanElement, Over, PathOptions, shortest_path,
};
use std::ops::Add;

type Check = (&'static str, fn(&Context) -> Result<()>);

macro_rules! for_types {
    ($check:ident: $($type:ident)*) => { &[$((stringify!($type), $check::<$type>)),*] };
}

pub const ALL: [(&str, &[Check]); 4] = [
    ("add", for_types!(add: u8 i32 i64 f32 f64)),
    ("mean", for_types!(mean: u8 u16 i32 f32 f64)),
    ("paths", for_types!(paths: i32 f32 f64)),
    ("batches", for_types!(batch: i32 f32 f64)),
];

/// Numbers below 128 with no short period, so that a wrong index shows.
fn scattered(index: usize) -> u8 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ (mixed >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 57) as u8
}

fn values<T: From<u8>>(indices: std::ops::Range<usize>) -> Vec<T> {
    indices.map(|index| scattered(index).into()).collect()
}

fn compare<T: Copy + std::fmt::Debug>(
    found: &[T],
    expected: &[T],
    agree: fn(T, T) -> bool,
) -> Result<()> {
    match found.iter().zip(expected).position(|(&found, &expected)| !agree(found, expected)) {
        Some(at) => bail!("element {at} is {:?}, but should be {:?}", found[at], expected[at]),
        None => Ok(()),
    }
}

fn add<T: AddElement + From<u8> + Add<Output = T>>(context: &Context) -> Result<()> {
    const LEN: usize = 10_007;
    let (a, b) = (values::<T>(0..LEN), values::<T>(LEN..2 * LEN));
    let mut sums = vec![T::default(); LEN];
    context.add(&a, &b, &mut sums)?;
    let expected: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| a + b).collect();
    compare(&sums, &expected, |a, b| a == b)
}

fn mean<T: MeanElement + From<u8> + Into<f64>>(context: &Context) -> Result<()> {
    for (rows, cols) in [(301, 13), (37, 1201)] {
        let pitch = cols + 3;
        let cells = values::<T>(0..rows * pitch);
        let mean_of = |rows: std::ops::Range<usize>, cols: std::ops::Range<usize>| {
            let count = (rows.len() * cols.len()) as f64;
            let block = rows.flat_map(|row| &cells[row * pitch..][cols.clone()]);
            block.map(|&cell| cell.into()).sum::<f64>() / count
        };
        for (over, expected) in [
            (Over::All, vec![mean_of(0..rows, 0..cols)]),
            (Over::EachRow, (0..rows).map(|row| mean_of(row..row + 1, 0..cols)).collect()),
            (Over::EachColumn, (0..cols).map(|col| mean_of(0..rows, col..col + 1)).collect()),
        ] {
            let mut means = vec![0.0; expected.len()];
            context.mean(
                MatRef::with_pitch(&cells, rows, cols, pitch * size_of::<T>())?,
                over,
                &mut means,
            )?;
            compare(&means, &expected, |found, expected| {
                (found - expected).abs() <= 1e-12 * expected
            })
            .with_context(|| format!("{over:?} of {rows} x {cols}"))?;
        }
    }
    Ok(())
}

/// Small, large and negative weights take different kernels. All their sums are exact in `f32`.
const WEIGHTS: [(&str, f64, f64); 3] =
    [("small", 1.0, 0.0), ("large", 101.0, 0.0), ("negative", 1.0, 1.0)];

/// One arc in 16 exists. Tilting by the heights of its ends cannot make a cycle negative.
fn graph(n: usize, seed: usize, scale: f64, tilt: f64) -> Vec<f64> {
    let weight = |cell: usize| {
        let slope = f64::from(scattered(cell / n)) - f64::from(scattered(cell % n));
        let [chance, length] = [0, 1].map(|draw| scattered(2 * (seed * n * n + cell) + draw));
        if chance < 8 { f64::from(length) * scale + slope * tilt } else { f64::INFINITY }
    };
    (0..n * n).map(weight).collect()
}

fn triple_loop(mut distances: Vec<f64>, n: usize) -> Vec<f64> {
    distances.iter_mut().step_by(n + 1).for_each(|cell| *cell = 0.0);
    for k in 0..n {
        for i in 0..n {
            for j in 0..n {
                let through = distances[i * n + k] + distances[k * n + j];
                distances[i * n + j] = distances[i * n + j].min(through);
            }
        }
    }
    distances
}

fn cells<T: Cell>(weights: &[f64]) -> Vec<T> {
    // Casting saturates, so infinity becomes `i32::MAX`.
    weights.iter().map(|&weight| T::from_weight(weight)).collect()
}

fn paths<T: Cell>(context: &Context) -> Result<()> {
    // More than one tile.
    const N: usize = 150;
    for (kind, scale, tilt) in WEIGHTS {
        let weights = graph(N, 0, scale, tilt);
        let expected = triple_loop(weights.clone(), N);
        let (mut distances, mut predecessors) = (cells::<T>(&weights), vec![0; N * N]);
        let options = PathOptions::new().predecessors(&mut predecessors);
        context.floyd_warshall_with(MatMut::new(&mut distances, N, N)?, options)?;
        compare(&distances, &cells(&expected), |a, b| a == b)
            .with_context(|| format!("{kind} weights"))?;
        for (cell, &distance) in expected.iter().enumerate() {
            let (from, to) = (cell / N, cell % N);
            let length = shortest_path(&predecessors, N, from, to)?.map_or(f64::INFINITY, |path| {
                path.windows(2).map(|arc| weights[arc[0] * N + arc[1]]).sum()
            });
            ensure!(
                length == distance,
                "{kind} weights: the path from {from} to {to} is not a shortest one"
            );
        }
    }
    Ok(())
}

fn batch<T: Cell>(context: &Context) -> Result<()> {
    for n in [15, 60] {
        let graphs =
            WEIGHTS.iter().zip(1..).map(|(&(_, scale, tilt), seed)| graph(n, seed, scale, tilt));
        let expected: Vec<_> = graphs.clone().flat_map(|weights| triple_loop(weights, n)).collect();
        let mut distances = cells::<T>(&graphs.flatten().collect::<Vec<_>>());
        let report =
            context.floyd_warshall_batch(WEIGHTS.len(), n, &mut distances, PathOptions::new())?;
        if let Some((_, error)) = report.failures().next() {
            return Err(error.into());
        }
        compare(&distances, &cells(&expected), |a, b| a == b)
            .with_context(|| format!("{n} vertices"))?;
    }
    Ok(())
}
