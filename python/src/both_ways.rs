//! The arcs of an undirected graph, from a sparse matrix that may hold each edge only once.

use crate::error::{Failure, Result};
use pyo3::exceptions::PyMemoryError;

/// Compressed sparse rows. The library uses arcs in this order as they are, and sorts others.
pub struct Rows {
    pub offsets: Vec<usize>,
    pub heads: Vec<u32>,
    pub weights: Vec<f64>,
}

const BATCH: usize = 256;

fn zeros<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(len).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
    list.resize(len, T::default());
    Ok(list)
}

/// Each row has its own entries, and then those of its column.
pub fn both_ways(offsets: &[usize], heads: &[u32], weights: &[f64]) -> Result<Rows> {
    let vertices = offsets.len().saturating_sub(1);
    let is_sound = offsets.is_sorted()
        && (offsets.first(), offsets.last()) == (Some(&0), Some(&heads.len()))
        && heads.len() == weights.len()
        && heads.iter().copied().max().is_none_or(|head| (head as usize) < vertices);
    if !is_sound {
        return Err(Failure::Misuse("the sparse matrix has indices or offsets out of range"));
    }
    let arcs = 2 * heads.len();
    let mut both =
        Rows { offsets: zeros(vertices + 1)?, heads: zeros(arcs)?, weights: zeros(arcs)? };

    // This counts each row's ways back, then points at the next of them, and so ends at its end.
    let next = &mut both.offsets[1..];
    heads.iter().for_each(|&head| next[head as usize] += 1);
    let mut start = 0;
    for (own, next) in offsets.windows(2).map(|pair| pair[0]..pair[1]).zip(&mut *next) {
        let end = start + own.len();
        both.heads[start..end].copy_from_slice(&heads[own.clone()]);
        both.weights[start..end].copy_from_slice(&weights[own]);
        start = end + std::mem::replace(next, end);
    }

    let (mut slots, mut tail) = ([0; BATCH], 0);
    for (first, heads) in (0..).step_by(BATCH).zip(heads.chunks(BATCH)) {
        for (slot, &head) in slots.iter_mut().zip(heads) {
            *slot = next[head as usize];
            next[head as usize] += 1;
        }
        // The cache misses of loads overlap, where those of the stores would come one by one.
        let slots = &slots[..heads.len()];
        let touch =
            |any, &slot: &usize| any ^ u64::from(both.heads[slot]) ^ both.weights[slot].to_bits();
        std::hint::black_box(slots.iter().fold(0, touch));
        for (entry, &slot) in (first..).zip(slots) {
            while offsets[tail + 1] <= entry {
                tail += 1;
            }
            (both.heads[slot], both.weights[slot]) = (tail as u32, weights[entry]);
        }
    }
    Ok(both)
}
