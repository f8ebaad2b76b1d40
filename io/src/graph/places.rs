//! Gives each different spelling a place in a list.

use super::names::MOST_VERTICES;
use crate::error::{Result, ensure};
use crate::memory::{filled, grow, push_text};
use foldhash::fast::RandomState;
use std::borrow::Cow;
use std::hash::BuildHasher;

/// A spelling in 16 bytes, so that most compare without a pointer to follow. The last byte tells
/// what it holds: 0 a plain number, 1 to 15 text of that length, and [`LONG`] the start and the length
/// of text that is stored elsewhere.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key(pub u64, pub u64);

const LONG: u64 = 255;

impl Key {
    pub fn tag(self) -> u64 {
        self.1 >> 56
    }

    pub fn long(start: usize, length: usize) -> Self {
        Self(start as u64, LONG << 56 | length as u64)
    }

    pub fn long_text(self, store: &str) -> &str {
        &store[self.0 as usize..][..self.1 as u32 as usize]
    }

    /// Overlapping loads of a fixed size avoid a copy of unknown length.
    #[inline]
    pub fn short(bytes: &[u8]) -> Self {
        let length = bytes.len();
        let (low, high) = match (bytes.first_chunk(), bytes.last_chunk()) {
            (Some(&first), Some(&last)) => {
                (u64::from_le_bytes(first), u64::from_le_bytes(last) >> 8 >> (8 * (15 - length)))
            }
            _ => match (bytes.first_chunk(), bytes.last_chunk()) {
                (Some(&first), Some(&last)) => {
                    let [first, last] = [first, last].map(|it| u64::from(u32::from_le_bytes(it)));
                    (first | last << (8 * (length - 4)), 0)
                }
                _ => (bytes.iter().rfold(0, |low, &byte| low << 8 | u64::from(byte)), 0),
            },
        };
        Self(low, high | (length as u64) << 56)
    }

    pub fn spelling(self, store: &str) -> Cow<'_, str> {
        match self.tag() {
            0 => self.0.to_string().into(),
            LONG => self.long_text(store).into(),
            length => {
                let bytes = (u128::from(self.1) << 64 | u128::from(self.0)).to_le_bytes();
                String::from_utf8_lossy(&bytes[..length as usize]).into_owned().into()
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    key: Key,
    hash: u32,
    /// Counted from 1; 0 is an empty slot.
    place: u32,
}

/// A hash table that is asked many keys at once. With a million names nearly every look-up misses
/// the cache, and a general table would wait for each miss in turn.
#[derive(Default)]
pub struct Places {
    spellings: Vec<Key>,
    /// The text of the long spellings.
    store: String,
    /// A power of two of them, at most half full.
    slots: Vec<Slot>,
    hasher: RandomState,
}

impl Places {
    pub const BATCH: usize = 128;

    pub fn bytes(&self) -> usize {
        self.store.len() + size_of_val(&self.spellings[..]) + size_of_val(&self.slots[..])
    }

    /// The place of each of up to [`Self::BATCH`] keys, whose long spellings lie in `store`.
    pub fn of(&mut self, keys: &[Key], store: &str) -> Result<[u32; Self::BATCH]> {
        self.make_room()?;
        let (mask, mut found) = (self.slots.len() - 1, [0; Self::BATCH]);
        for (hash, &key) in found.iter_mut().zip(keys) {
            *hash = match key.tag() {
                LONG => self.hasher.hash_one(key.long_text(store)),
                _ => self.hasher.hash_one(u128::from(key.1) << 64 | u128::from(key.0)),
            } as u32;
        }
        // Nothing depends on these loads, so their misses overlap.
        let touch = |sum, &hash: &u32| {
            let at = hash as usize & mask;
            sum ^ self.slots[at].key.0 ^ u64::from(self.slots[(at + 1) & mask].place)
        };
        std::hint::black_box(found[..keys.len()].iter().fold(0, touch));

        for (found, &key) in found.iter_mut().zip(keys) {
            let (hash, mut at) = (*found, *found as usize & mask);
            *found = loop {
                let slot = &self.slots[at];
                if slot.place == 0 {
                    break self.add(key, hash, at, store)?;
                }
                let is_same = || match key.tag() {
                    LONG => slot.key.long_text(&self.store) == key.long_text(store),
                    _ => slot.key.0 == key.0,
                };
                if slot.hash == hash && slot.key.1 == key.1 && is_same() {
                    break slot.place - 1;
                }
                at = (at + 1) & mask;
            };
        }
        Ok(found)
    }

    fn add(&mut self, mut key: Key, hash: u32, at: usize, store: &str) -> Result<u32> {
        let place = self.spellings.len();
        ensure!(place < MOST_VERTICES, TooLarge, "the limit of {MOST_VERTICES} vertices is passed");
        if key.tag() == LONG {
            let text = key.long_text(store);
            key = Key::long(self.store.len(), text.len());
            push_text(&mut self.store, text)?;
        }
        grow(&mut self.spellings, 1)?;
        self.spellings.push(key);
        self.slots[at] = Slot { key, hash, place: place as u32 + 1 };
        Ok(place as u32)
    }

    fn make_room(&mut self) -> Result<()> {
        let needed = 2 * (self.spellings.len() + Self::BATCH);
        if needed > self.slots.len() {
            let mut slots = filled(needed.next_power_of_two(), Slot::default())?;
            let mask = slots.len() - 1;
            for &slot in self.slots.iter().filter(|slot| slot.place != 0) {
                let mut at = slot.hash as usize & mask;
                while slots[at].place != 0 {
                    at = (at + 1) & mask;
                }
                slots[at] = slot;
            }
            self.slots = slots;
        }
        Ok(())
    }

    /// The spellings in the order of their places, and the text of the long ones.
    pub fn into_spellings(self) -> (Vec<Key>, String) {
        (self.spellings, self.store)
    }
}
