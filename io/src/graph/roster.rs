//! Gathers the vertices of an edge list as they are met.

use super::names::MOST_VERTICES;
use super::{Arcs, Names, spellings};
use crate::error::{Result, ensure};
use crate::memory::{Memory, collect, filled, grow, out_of_memory, push_text};
use crate::number::digits;
use crate::options::Options;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::borrow::Cow;
use std::hash::BuildHasher;

/// A spelling in 16 bytes, so that most compare without a pointer to follow. The last byte tells
/// what it holds: 0 a plain number, 1 to 15 text of that length, and [`LONG`] the start and the length
/// of text that is stored elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64, u64);

const LONG: u64 = 255;

impl Key {
    fn tag(self) -> u64 {
        self.1 >> 56
    }

    fn long(start: usize, length: usize) -> Self {
        Self(start as u64, LONG << 56 | length as u64)
    }

    fn long_text(self, store: &str) -> &str {
        &store[self.0 as usize..][..self.1 as u32 as usize]
    }

    /// Overlapping loads of a fixed size avoid a copy of unknown length.
    #[inline]
    fn short(bytes: &[u8]) -> Self {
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

    fn spelling(self, store: &str) -> Cow<'_, str> {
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

/// The ends of the edges of one block: a tail, its head, the next tail and so on.
#[derive(Default)]
pub struct Mentions {
    keys: Vec<Key>,
    store: String,
}

impl Mentions {
    #[inline]
    pub fn push(&mut self, spelling: &str) -> Result<()> {
        ensure!(!spelling.is_empty(), Invalid, "a vertex is missing");
        let is_plain = spelling.len() == 1 || !spelling.starts_with('0');
        if is_plain && let Some(number) = digits(spelling) {
            self.push_number(number);
        } else if spelling.len() < size_of::<Key>() {
            self.keys.push(Key::short(spelling.as_bytes()));
        } else {
            self.keys.push(Key::long(self.store.len(), spelling.len()));
            self.store.push_str(spelling);
        }
        Ok(())
    }

    #[inline]
    pub fn push_number(&mut self, number: u64) {
        self.keys.push(Key(number, 0));
    }
}

/// While all names are small numbers, the arcs hold those numbers. After that they hold places in a
/// list of spellings, which are compared only at the end, when there are few.
#[derive(Default)]
pub struct Roster {
    has_spellings: bool,
    spellings: Vec<Key>,
    store: String,
    places: HashTable<(Key, u32)>,
    hasher: RandomState,
}

impl Roster {
    /// Appends the mentions to the tails and heads of `arcs`, and empties them.
    pub fn enrol(
        &mut self,
        mentions: &mut Mentions,
        arcs: &mut Arcs,
        memory: Memory,
    ) -> Result<()> {
        let Mentions { keys, store } = mentions;
        grow(&mut arcs.tails, keys.len() / 2)?;
        grow(&mut arcs.heads, keys.len() / 2)?;
        let pairs = keys.as_chunks::<2>().0;
        if !self.has_spellings && keys.iter().fold(0, |any, key| any | key.0 >> 32 | key.1) == 0 {
            arcs.tails.extend(pairs.iter().map(|[tail, _]| tail.0 as u32));
            arcs.heads.extend(pairs.iter().map(|[_, head]| head.0 as u32));
        } else {
            self.spell_out(arcs)?;
            for &[tail, head] in pairs {
                arcs.tails.push(self.place(tail, store)?);
                arcs.heads.push(self.place(head, store)?);
            }
            let bytes = self.store.len() + self.spellings.len() * 4 * size_of::<Key>();
            memory.check(bytes as f64, || format!("{} names", self.spellings.len()))?;
        }
        keys.clear();
        store.clear();
        Ok(())
    }

    fn spell_out(&mut self, arcs: &mut Arcs) -> Result<()> {
        if !std::mem::replace(&mut self.has_spellings, true) {
            for end in arcs.tails.iter_mut().zip(&mut arcs.heads).flat_map(<[_; 2]>::from) {
                *end = self.place(Key((*end).into(), 0), "")?;
            }
        }
        Ok(())
    }

    #[inline]
    fn place(&mut self, key: Key, store: &str) -> Result<u32> {
        let hash = hash_of(&self.hasher, key, store);
        let known = if key.tag() == LONG {
            let text = key.long_text(store);
            self.places.find(hash, |(it, _)| it.1 == key.1 && it.long_text(&self.store) == text)
        } else {
            self.places.find(hash, |(it, _)| *it == key)
        };
        match known {
            Some(&(_, place)) => Ok(place),
            None => self.add(key, hash, store),
        }
    }

    fn add(&mut self, mut key: Key, hash: u64, store: &str) -> Result<u32> {
        let place = self.spellings.len();
        ensure!(place < MOST_VERTICES, TooLarge, "the limit of {MOST_VERTICES} vertices is passed");
        if key.tag() == LONG {
            let text = key.long_text(store);
            key = Key::long(self.store.len(), text.len());
            push_text(&mut self.store, text)?;
        }
        grow(&mut self.spellings, 1)?;
        self.spellings.push(key);
        let rehash = |&(key, _): &(Key, u32)| hash_of(&self.hasher, key, &self.store);
        let bytes = 2 * place * size_of::<(Key, u32)>();
        self.places.try_reserve(1, rehash).map_err(|_| out_of_memory(bytes as f64))?;
        self.places.insert_unique(hash, (key, place as u32), rehash);
        Ok(place as u32)
    }

    /// Names the vertices and renumbers the arcs. Numbered vertices are sorted, so that the rows of a
    /// result come in their order; others stay in the order in which they were met.
    pub fn name(
        mut self,
        arcs: &mut Arcs,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Names> {
        if !self.has_spellings {
            let largest = arcs.tails.iter().chain(&arcs.heads).copied().max().unwrap_or(0) as usize;
            if largest < MOST_VERTICES && largest / 64 <= arcs.tails.len() {
                return rank_by_bitmap(arcs, largest);
            }
            self.spell_out(arcs)?;
        }
        let Self { spellings, store, places, .. } = self;
        drop(places);
        let (names, vertices) = if spellings.iter().all(|key| key.tag() == 0) {
            let mut sorted = collect(spellings.iter().enumerate().map(|(at, key)| (key.0, at)))?;
            sorted.sort_unstable();
            let mut vertices = filled(sorted.len(), 0)?;
            sorted.iter().zip(0..).for_each(|(&(_, place), vertex)| vertices[place] = vertex);
            (Names::numbers(collect(sorted.iter().map(|&(number, _)| number))?), vertices)
        } else {
            let spelling = |place: usize| spellings[place].spelling(&store);
            spellings::name(spellings.len(), spelling, options, notes)?
        };
        if vertices.iter().zip(0..).any(|(&vertex, place)| vertex != place) {
            arcs.renumber(|place| vertices[place as usize]);
        }
        Ok(names)
    }
}

#[inline]
fn hash_of(hasher: &RandomState, key: Key, store: &str) -> u64 {
    if key.tag() == LONG { hasher.hash_one(key.long_text(store)) } else { hasher.hash_one(key) }
}

/// A bit for each number stays in cache where a table of vertices would not.
fn rank_by_bitmap(arcs: &mut Arcs, largest: usize) -> Result<Names> {
    let mut words = filled(largest / 64 + 1, 0_u64)?;
    for ends in [&arcs.tails, &arcs.heads] {
        ends.iter().for_each(|&number| words[number as usize / 64] |= 1 << (number % 64));
    }
    let (mut numbers, mut before) = (Vec::new(), filled(words.len(), 0)?);
    for (index, &word) in words.iter().enumerate() {
        before[index] = numbers.len() as u32;
        grow(&mut numbers, 64)?;
        let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        let bits = rest.take_while(|&rest| rest != 0).map(u64::trailing_zeros);
        numbers.extend(bits.map(|bit| index as u64 * 64 + u64::from(bit)));
    }
    match numbers.first() {
        Some(&first) if first as usize + numbers.len() == largest + 1 => {
            arcs.renumber(|number| number - first as u32);
        }
        _ => arcs.renumber(|number| {
            let index = number as usize / 64;
            before[index] + (words[index] & ((1 << (number % 64)) - 1)).count_ones()
        }),
    }
    Ok(Names::numbers(numbers))
}
