//! Gives each different spelling a place in a list.

use super::Key;
use super::names::MOST_VERTICES;
use crate::error::{Result, ensure};
use crate::memory::{advise_huge_pages, grow, out_of_memory, push_text};
use bytemuck::{Pod, Zeroable};
use foldhash::fast::RandomState;
use memmap2::MmapMut;
use std::hash::BuildHasher;

const KEYS_IN_BUCKET: usize = 3;
/// A key's memory is asked for this many keys before its turn.
const AHEAD: usize = 32;

/// One line of the cache, whose keys are compared without a branch.
#[derive(Clone, Copy)]
#[repr(C)]
struct Bucket {
    keys: [Key; KEYS_IN_BUCKET],
    places: [u32; KEYS_IN_BUCKET],
    filled: u32,
}

// SAFETY: it is integers, with no padding.
unsafe impl Zeroable for Bucket {}
// SAFETY: as above.
unsafe impl Pod for Bucket {}

impl Bucket {
    /// The first entry whose key is wanted.
    #[inline(always)]
    fn find(&self, is_wanted: impl Fn(Key) -> bool) -> Option<usize> {
        let [a, b, c] = self.keys.map(|key| u32::from(is_wanted(key)));
        let entry = (a | b << 1 | c << 2).trailing_zeros();
        (entry < self.filled).then_some(entry as usize)
    }

    /// Returns whether there was room.
    fn push(&mut self, key: Key, place: u32) -> bool {
        let entry = self.filled as usize;
        if entry < KEYS_IN_BUCKET {
            (self.keys[entry], self.places[entry]) = (key, place);
            self.filled += 1;
        }
        entry < KEYS_IN_BUCKET
    }
}

/// A hash table that is asked many keys at once. With a million names nearly every look-up misses
/// the cache, and a general table would wait for each miss in turn.
#[derive(Default)]
pub struct Places {
    spellings: Spellings,
    /// A power of two of buckets, at most half full.
    pages: Option<MmapMut>,
    hasher: RandomState,
}

#[derive(Default)]
struct Spellings {
    keys: Vec<Key>,
    /// The text of the long ones.
    store: String,
}

impl Places {
    pub const BATCH: usize = 1024;

    pub fn bytes(&self) -> usize {
        let Spellings { keys, store } = &self.spellings;
        store.len() + size_of_val(&keys[..]) + size_of_val(self.buckets())
    }

    fn buckets(&self) -> &[Bucket] {
        self.pages.as_deref().map_or(&[], bytemuck::cast_slice)
    }

    /// The place of each of up to [`Self::BATCH`] keys, whose long spellings lie in `store`.
    pub fn of(&mut self, keys: &[Key], store: &str) -> Result<[u32; Self::BATCH]> {
        self.make_room(keys.len())?;
        let buckets: &mut [Bucket] =
            self.pages.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut);
        let (mask, spellings) = (buckets.len().wrapping_sub(1), &mut self.spellings);
        let (table, hasher) = (buckets.as_ptr(), self.hasher.clone());
        let home_of = |key| {
            let home = hash(&hasher, key) & mask;
            prefetch(table.wrapping_add(home));
            home as u32
        };
        // Each is the key's first bucket until its place is found.
        let mut found = [0; Self::BATCH];
        found.iter_mut().zip(keys).take(AHEAD).for_each(|(home, &key)| *home = home_of(key));

        let keys = &keys[..keys.len().min(Self::BATCH)];
        for (index, &key) in keys.iter().enumerate() {
            if let Some(&later) = keys.get(index + AHEAD) {
                found[index + AHEAD] = home_of(later);
            }
            if !store.is_empty()
                && let Some(&later) = keys.get(index + AHEAD / 2)
            {
                spellings.prefetch_text(&buckets[found[index + AHEAD / 2] as usize], later);
            }
            // The first step leads to the line that the processor fetches along with the home.
            let (home, mut step) = (found[index] as usize, 0);
            found[index] = loop {
                let bucket = &mut buckets[home ^ step];
                let entry = if key.is_long() {
                    spellings.find_long(bucket, key, store)
                } else {
                    bucket.find(|other| other == key)
                };
                if let Some(entry) = entry {
                    break bucket.places[entry];
                }
                if (bucket.filled as usize) < KEYS_IN_BUCKET {
                    break spellings.add(bucket, key, store)?;
                }
                step += 1;
            };
        }
        Ok(found)
    }

    fn make_room(&mut self, more: usize) -> Result<()> {
        let needed = (2 * (self.spellings.keys.len() + more)).div_ceil(KEYS_IN_BUCKET);
        if needed <= self.buckets().len() {
            return Ok(());
        }
        let count = needed.next_power_of_two();
        let bytes = count * size_of::<Bucket>();
        let mut pages = MmapMut::map_anon(bytes).map_err(|_| out_of_memory(bytes as f64))?;
        advise_huge_pages(pages.as_ptr(), bytes);
        let buckets: &mut [Bucket] = bytemuck::cast_slice_mut(&mut pages);
        for old in self.buckets() {
            for (&key, &place) in old.keys.iter().zip(&old.places).take(old.filled as usize) {
                let (home, mut step) = (hash(&self.hasher, key) & (count - 1), 0);
                while !buckets[home ^ step].push(key, place) {
                    step += 1;
                }
            }
        }
        self.pages = Some(pages);
        Ok(())
    }

    /// The spellings in the order of their places, and the text of the long ones.
    pub fn into_spellings(self) -> (Vec<Key>, String) {
        (self.spellings.keys, self.spellings.store)
    }
}

impl Spellings {
    #[inline(always)]
    fn prefetch_text(&self, bucket: &Bucket, key: Key) {
        if let Some(entry) = bucket.find(|other| other.halves()[1] == key.halves()[1]) {
            prefetch(self.store.as_ptr().wrapping_add(bucket.keys[entry].halves()[0] as usize));
        }
    }

    #[inline(never)]
    fn find_long(&self, bucket: &Bucket, key: Key, store: &str) -> Option<usize> {
        bucket.keys.iter().position(|other| {
            other.halves()[1] == key.halves()[1]
                && other.long_text(&self.store) == key.long_text(store)
        })
    }

    #[inline(never)]
    fn add(&mut self, bucket: &mut Bucket, mut key: Key, store: &str) -> Result<u32> {
        let place = self.keys.len();
        ensure!(place < MOST_VERTICES, TooLarge, "the limit of {MOST_VERTICES} vertices is passed");
        if key.is_long() {
            let text = key.long_text(store);
            key = key.moved(self.store.len());
            push_text(&mut self.store, text)?;
        }
        grow(&mut self.keys, 1)?;
        self.keys.push(key);
        bucket.push(key, place as u32);
        Ok(place as u32)
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, key: Key) -> usize {
    let [low, high] = key.halves();
    let low = if key.is_long() { 0 } else { low };
    hasher.hash_one(u128::from(high) << 64 | u128::from(low)) as usize
}

#[inline(always)]
fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is a hint that faults at no address, and is part of every x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
}
