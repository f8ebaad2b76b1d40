//! Finds a pair of vertices that is listed twice.

use super::Arcs;
use crate::error::Result;
use crate::memory::{filled, grow};

/// The lowest pair that two arcs join. In a symmetric matrix, (i, j) and (j, i) are one pair.
pub fn find_duplicate(arcs: &Arcs, is_symmetric: bool) -> Result<Option<(u32, u32)>> {
    let keys = || {
        arcs.tails.iter().zip(&arcs.heads).map(move |(&tail, &head)| {
            let (tail, head) =
                if is_symmetric { (tail.max(head), tail.min(head)) } else { (tail, head) };
            u64::from(tail) << 32 | u64::from(head)
        })
    };
    // Most files are in order of rows or of columns.
    let rises = |turn| keys().map(|key| key.rotate_left(turn)).is_sorted_by(|a, b| a < b);
    if rises(0) || rises(32) {
        return Ok(None);
    }

    // Sorting all keys would take as long as parsing them, so sort only those that share a hash.
    // Each word has 32 places, with a bit for "taken" and a bit for "shared".
    let words = arcs.len() / 4 + 1;
    let place = |key: u64| {
        let hash = (key ^ key >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (((u128::from(hash) * words as u128) >> 64) as usize, 1 << (hash >> 27 & 31))
    };
    let mut places = filled(words, [0_u32; 2])?;
    for (word, bit) in keys().map(place) {
        let [taken, shared] = places[word];
        places[word] = [taken | bit, shared | taken & bit];
    }
    let mut suspects = Vec::new();
    let (mut batch, mut keys) = ([0; 1024], keys().peekable());
    while keys.peek().is_some() {
        // With no branch on what was loaded, the loads overlap.
        let mut kept = 0;
        for key in keys.by_ref().take(batch.len()) {
            let (word, bit) = place(key);
            batch[kept] = key;
            kept += usize::from(places[word][1] & bit != 0);
        }
        grow(&mut suspects, kept)?;
        suspects.extend_from_slice(&batch[..kept]);
    }
    suspects.sort_unstable();
    let twice = suspects.windows(2).find(|pair| pair[0] == pair[1]);
    Ok(twice.map(|pair| ((pair[0] >> 32) as u32, pair[0] as u32)))
}
