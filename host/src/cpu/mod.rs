//! The CPU back end.

use crate::element::Scalar;
use crate::error::{Result, try_zeroed};
use crate::mean::Over;
use crate::paths::{Failure, Fault, Graphs, Progress};
use crate::raw::{Addition, RawMatrix};
use crate::threads::Threads;

/// The name of the widest vector instructions that this processor has and the back end uses.
pub(crate) fn instructions() -> &'static str {
    "portable"
}

/// # Safety
///
/// The arrays are live host memory, and nothing else uses `out`.
pub(crate) unsafe fn add(_threads: &Threads, Addition { a, b, out }: Addition) -> Result<()> {
    macro_rules! each {
        ($type:ty, $plus:expr) => {
            for i in 0..out.len() {
                // SAFETY: all three arrays hold `out.len()` elements.
                unsafe {
                    *out.row::<$type>(0).add(i) =
                        $plus(*a.row::<$type>(0).add(i), *b.row::<$type>(0).add(i));
                }
            }
        };
    }
    match out.scalar {
        Scalar::U8 => each!(u8, u8::wrapping_add),
        Scalar::U16 => each!(u16, u16::wrapping_add),
        Scalar::I32 => each!(i32, i32::wrapping_add),
        Scalar::I64 => each!(i64, i64::wrapping_add),
        Scalar::F32 => each!(f32, std::ops::Add::add),
        Scalar::F64 => each!(f64, std::ops::Add::add),
    }
    Ok(())
}

/// # Safety
///
/// The cell is live host memory.
unsafe fn read(matrix: &RawMatrix, row: usize, col: usize) -> f64 {
    // SAFETY: the caller's promise.
    unsafe {
        match matrix.scalar {
            Scalar::U8 => (*matrix.row::<u8>(row).add(col)).into(),
            Scalar::U16 => (*matrix.row::<u16>(row).add(col)).into(),
            Scalar::I32 => (*matrix.row::<i32>(row).add(col)).into(),
            Scalar::I64 => *matrix.row::<i64>(row).add(col) as f64,
            Scalar::F32 => (*matrix.row::<f32>(row).add(col)).into(),
            Scalar::F64 => *matrix.row::<f64>(row).add(col),
        }
    }
}

fn pairwise(start: usize, len: usize, value: &impl Fn(usize) -> f64) -> f64 {
    if len <= 64 {
        return (start..start + len).map(value).sum();
    }
    pairwise(start, len / 2, value) + pairwise(start + len / 2, len - len / 2, value)
}

/// # Safety
///
/// `matrix` is live host memory and not empty; `out` has one cell for each mean.
pub(crate) unsafe fn mean(
    _threads: &Threads,
    matrix: RawMatrix,
    over: Over,
    out: &mut [f64],
) -> Result<()> {
    let len = matrix.len() / out.len();
    for (index, mean) in out.iter_mut().enumerate() {
        let value = |i: usize| {
            let (row, col) = match over {
                Over::All => (i / matrix.cols, i % matrix.cols),
                Over::EachRow => (index, i),
                Over::EachColumn => (i, index),
            };
            // SAFETY: the cell lies within the matrix.
            unsafe { read(&matrix, row, col) }
        };
        *mean = pairwise(0, len, &value) / len as f64;
        if !mean.is_finite() {
            let scale = (1_u64 << 50) as f64;
            *mean = pairwise(0, len, &|i| value(i) / scale) / len as f64 * scale;
        }
    }
    Ok(())
}

/// Solves each graph in place. A graph that fails is left as it was, and after an `Err` all are.
///
/// # Safety
///
/// `graphs` is live host memory that nothing else uses, and not empty.
pub(crate) unsafe fn floyd_warshall(
    _threads: &Threads,
    graphs: Graphs,
    mut predecessors: Option<&mut [i32]>,
    progress: &mut Progress,
) -> Result<Vec<Failure>> {
    let (n, scalar) = (graphs.n, graphs.matrix.scalar);
    let mut all_weights = try_zeroed::<f64>(graphs.matrix.len())?;
    for (i, cell) in all_weights.iter_mut().enumerate() {
        // SAFETY: the cell lies within the matrix.
        let weight = unsafe { read(&graphs.matrix, i / n, i % n) };
        let no_edge = scalar == Scalar::I32 && weight == i32::MAX.into();
        *cell = if no_edge { f64::INFINITY } else { weight + 0.0 };
    }
    let mut all_distances = all_weights.clone();
    let mut failures = Vec::new();
    for (graph, distances) in all_distances.chunks_mut(n * n).enumerate() {
        let report = |k| progress.report((graph * n + k) as f64 / (graphs.count * n) as f64);
        failures.extend(solve(distances, n, scalar, report)?.map(|fault| Failure { graph, fault }));
    }
    progress.report(1.0)?;
    for (graph, distances) in all_distances.chunks(n * n).enumerate() {
        if failures.binary_search_by_key(&graph, |failure| failure.graph).is_ok() {
            continue;
        }
        if let Some(predecessors) = predecessors.as_deref_mut() {
            let cells = graph * n * n..(graph + 1) * n * n;
            for (source, tree) in predecessors[cells.clone()].chunks_mut(n).enumerate() {
                grow_tree(&all_weights[cells.clone()], &distances[source * n..][..n], source, tree);
            }
        }
        let matrix = graphs.graph(graph);
        for (i, &distance) in distances.iter().enumerate() {
            // SAFETY: the cell lies within the matrix.
            unsafe {
                match scalar {
                    Scalar::I32 => *matrix.row::<i32>(i / n).add(i % n) = distance as i32,
                    Scalar::F32 => *matrix.row::<f32>(i / n).add(i % n) = distance as f32,
                    _ => *matrix.row::<f64>(i / n).add(i % n) = distance,
                }
            }
        }
    }
    Ok(failures)
}

fn solve(
    cells: &mut [f64],
    n: usize,
    scalar: Scalar,
    mut report: impl FnMut(usize) -> Result<()>,
) -> Result<Option<Fault>> {
    if let Some(i) = cells.iter().position(|cell| cell.is_nan() || *cell == f64::NEG_INFINITY) {
        return Ok(Some(Fault::InvalidWeight { row: i / n, col: i % n }));
    }
    let huge = cells.iter().any(|cell| cell.is_finite() && cell.abs() > 1e290);
    let scale = if huge { (1_u64 << 40) as f64 } else { 1.0 };
    cells.iter_mut().for_each(|cell| *cell /= scale);
    cells.iter_mut().step_by(n + 1).for_each(|cell| *cell = cell.min(0.0));
    for k in 0..n {
        report(k)?;
        if cells[k * n + k] < 0.0 {
            return Ok(Some(Fault::NegativeCycle { vertex: k }));
        }
        let pivot = cells[k * n..][..n].to_vec();
        for row in cells.chunks_mut(n) {
            let to_pivot = row[k];
            row.iter_mut().zip(&pivot).for_each(|(cell, on)| *cell = cell.min(to_pivot + on));
        }
    }
    let range = match scalar {
        Scalar::I32 => f64::from(i32::MIN)..=f64::from(i32::MAX - 1),
        Scalar::F32 => f64::from(f32::MIN)..=f64::from(f32::MAX),
        _ => f64::MIN..=f64::MAX,
    };
    let overflow = cells.iter().position(|d| d.is_finite() && !range.contains(&(d * scale)));
    cells.iter_mut().for_each(|cell| *cell *= scale);
    Ok(overflow.map(|i| Fault::Overflow { row: i / n, col: i % n }))
}

fn grow_tree(weights: &[f64], distances: &[f64], source: usize, tree: &mut [i32]) {
    let n = tree.len();
    tree.fill(-1);
    let (mut queue, mut allowance) = (vec![source], 0.0);
    loop {
        let (mut next, mut least) = (0, f64::INFINITY);
        while let Some(&k) = queue.get(next) {
            next += 1;
            for j in 0..n {
                if j == source || tree[j] >= 0 || weights[k * n + j].is_infinite() {
                    continue;
                }
                let slack = distances[k] + weights[k * n + j] - distances[j];
                if slack <= allowance {
                    tree[j] = k as i32;
                    queue.push(j);
                } else {
                    least = least.min(slack);
                }
            }
        }
        if queue.len() == distances.iter().filter(|d| d.is_finite()).count() {
            return;
        }
        allowance = 2.0 * least;
    }
}
