//! Gathers the vertices of an edge list as they are met.

use super::{Names, Network, Rules};
use crate::read::whole;
use crate::terminal::quoted;
use anyhow::{Result, ensure};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

/// Each spelling once. Spellings are compared only at the end, when there are few.
#[derive(Default)]
pub struct Roster {
    spellings: IndexSet<Box<str>, RandomState>,
    /// The index of each short spelling again, under a key that compares without a pointer to follow.
    short: foldhash::HashMap<u128, usize>,
}

/// The bytes after a leading 1, which tells lengths apart.
fn short_key(spelling: &str) -> Option<u128> {
    let key = || spelling.bytes().fold(1, |key, byte| key << 8 | u128::from(byte));
    (spelling.len() < size_of::<u128>()).then(key)
}

impl Roster {
    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    pub fn contains(&self, spelling: &str) -> bool {
        self.spellings.contains(spelling)
    }

    pub fn enrol(&mut self, spelling: &str) -> Result<usize> {
        let key = short_key(spelling);
        let known = match &key {
            Some(key) => self.short.get(key).copied(),
            None => self.spellings.get_index_of(spelling),
        };
        if let Some(index) = known {
            return Ok(index);
        }
        ensure!(!spelling.is_empty(), "a vertex is missing");

        let (index, _) = self.spellings.insert_full(spelling.into());
        self.short.extend(key.map(|key| (key, index)));
        Ok(index)
    }

    /// Names the network's vertices and renumbers its arcs. Numbered vertices are sorted, so that
    /// the rows of a result come in their order; others stay in the order in which they were met.
    pub fn name(&self, network: &mut Network, rules: &Rules) {
        let is_numbered = self.spellings.iter().all(|spelling| spelling.parse::<f64>().is_ok());
        let mut spellings: Vec<_> = self.spellings.iter().enumerate().collect();
        if is_numbered {
            let value = |spelling: &str| (spelling.parse().unwrap_or(f64::NAN), whole(spelling));
            spellings.sort_by(|(_, a), (_, b)| {
                let (a, b) = (value(a), value(b));
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            });
        }

        let mut names = IndexMap::new();
        let mut vertices = vec![0; spellings.len()];
        for (index, spelling) in spellings {
            // A program that holds its table as floats writes vertex 7 as 7.0 or 7.000e+00.
            let number =
                whole(spelling).filter(|_| is_numbered && spelling.contains(['.', 'e', 'E']));
            let name = number.map_or_else(|| Names::normalized(spelling), |it| it.to_string());
            let key = if rules.meaning.merge_similar_names {
                Names::likeness(&name)
            } else {
                name.clone()
            };
            let entry = names.entry(key);
            vertices[index] = entry.index() as u32;
            entry.or_insert(name);
        }
        for arc in &mut network.arcs {
            (arc.from, arc.to) = (vertices[arc.from as usize], vertices[arc.to as usize]);
        }
        network.names = names.into_values().collect();
        network.notes.extend(note_on_similar(&network.names));
    }
}

fn note_on_similar(names: &Names) -> Option<String> {
    let mut seen = IndexMap::new();
    names.iter().find_map(|name| {
        let (earlier, name) = (quoted(seen.insert(Names::likeness(name), name)?), quoted(name));
        Some(format!("{earlier} and {name} are two vertices; --merge-similar-names makes them one"))
    })
}
