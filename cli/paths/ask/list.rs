//! A list of vertices: names and ranges with commas, or `@FILE`.

use super::sheet::{Row, Sheet, is_word_among_numbers};
use crate::input::Source;
use crate::memory::Memory;
use crate::terminal::quoted;
use anyhow::{Result, bail, ensure};
use ferrokern_io::cells::{is_index, words};
use ferrokern_io::{Names, Options};
use std::ffi::OsString;

/// What a column of vertices is called, the least doubtful first.
const HEADINGS: &str = "vertex vertices node nodes zone zones taz centroid centroids source sources \
    target targets origin origins destination destinations stop stops station stations name names id ids";

#[derive(Clone)]
pub struct List(String);

impl From<String> for List {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl List {
    pub fn file(&self) -> Option<Source> {
        self.0.strip_prefix('@').map(|path| OsString::from(path).into())
    }

    /// In the order given, with any repeats. There is at least one.
    pub fn vertices(&self, names: &Names, options: &Options) -> Result<Vec<u32>> {
        let mut reader = Reader { names, vertices: Vec::new(), memory: Memory::available() };
        match self.file() {
            Some(file) => reader.file(&file, options)?,
            None => reader.name_or_items(&[&self.0], self.0.split(','))?,
        }
        ensure!(!reader.vertices.is_empty(), "the list names no vertex");
        Ok(reader.vertices)
    }
}

struct Reader<'a> {
    names: &'a Names,
    vertices: Vec<u32>,
    memory: Memory,
}

impl Reader<'_> {
    fn file(&mut self, file: &Source, options: &Options) -> Result<()> {
        let names = self.names;
        let is_data = |row: &Row| {
            whole_name(&row.cells, names).or_else(|| names.find(row.cell(0)).ok()).is_some()
        };
        let is_header = |row: &Row| row.cells.iter().any(|cell| heading_rank(cell).is_some());
        let mut sheet = Sheet::read(file, names, options, is_data, is_header, |row| {
            is_word_among_numbers(row, names)
        })?;

        // Blanks may be what parts the cells, and also lie within a heading or a name.
        let is_one_name =
            |row: &Row| row.cells.len() == 1 || whole_name(&row.cells, names).is_some();
        let is_one_column = sheet.rows.iter().all(is_one_name);
        if let Some(header) =
            sheet.header.as_ref().filter(|it| !is_one_column && it.cells.len() > 1)
        {
            let column = column_of_vertices(header, &sheet.rows[0], names);
            return sheet.each(|row| self.item(row.cell(column))).map(drop);
        }
        sheet.header = None;
        let is_one_line = sheet.rows.len() == 1;
        let read = |row: &Row| {
            let cells: Vec<_> = row.filled().collect();
            if is_one_line || is_one_name(row) {
                return self.name_or_items(&cells, cells.iter().copied());
            }
            ensure!(
                cells.len() == 1 || cells.iter().all(|cell| names.find(cell).is_err()),
                "there are several rows and columns; put one name in each row, or add a header \
                 that calls one column \"vertex\""
            );
            self.item(&cells.join(" "))
        };
        sheet.each(read).map(drop)
    }

    /// A name may hold what otherwise parts the items.
    fn name_or_items<'a>(
        &mut self,
        cells: &[impl AsRef<str>],
        items: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        match whole_name(cells, self.names) {
            Some(vertex) => self.vertices.push(vertex),
            None => {
                items.map(str::trim).filter(|it| !it.is_empty()).try_for_each(|it| self.item(it))?
            }
        }
        Ok(())
    }

    fn item(&mut self, item: &str) -> Result<()> {
        let ends = item.split_once(['-', '\u{2013}']).and_then(|(first, last)| {
            Some((first.trim().parse::<u64>().ok()?, last.trim().parse::<u64>().ok()?))
        });
        match (self.names.find(item), ends) {
            (Ok(vertex), _) => self.vertices.push(vertex),
            (_, Some((first, last))) if first <= last => self.range(first, last)?,
            (_, Some(_)) => bail!("the range {} runs backwards", quoted(item)),
            (Err(error), None) => return Err(error.into()),
        }
        Ok(())
    }

    /// Both ends must be vertices. A numbering may have gaps between them.
    fn range(&mut self, first: u64, last: u64) -> Result<()> {
        let find = |number: u64| self.names.find(&number.to_string());
        find(first).and(find(last))?;
        let most = self.vertices.len() as f64 + (last - first).min(self.names.len() as u64) as f64;
        self.memory.check(most * size_of::<u64>() as f64, || "the list".into())?;
        if last - first < self.names.len() as u64 {
            self.vertices.extend((first..=last).filter_map(|number| find(number).ok()));
        } else {
            let numbered = self
                .names
                .iter()
                .zip(0..)
                .filter_map(|(name, vertex)| Some((name.parse().ok()?, vertex)));
            let mut found: Vec<(u64, u32)> =
                numbered.filter(|it| (first..=last).contains(&it.0)).collect();
            found.sort_unstable();
            self.vertices.extend(found.into_iter().map(|(_, vertex)| vertex));
        }
        Ok(())
    }
}

/// The vertex that the cells name together, if they were split at what its name holds.
fn whole_name(cells: &[impl AsRef<str>], names: &Names) -> Option<u32> {
    let cells: Vec<_> = cells.iter().map(AsRef::as_ref).collect();
    [" ", ", ", ","].iter().find_map(|joint| names.find(&cells.join(joint)).ok())
}

/// As in `zone`, `zone_id` or `Node No`.
fn heading_rank(cell: &str) -> Option<usize> {
    let rank = |word: &String| HEADINGS.split_whitespace().position(|heading| heading == word);
    let words = words(cell);
    let is_known =
        |word: &String| rank(word).is_some() || ["no", "nr", "number", "code"].contains(&&**word);
    words.iter().filter_map(rank).min().filter(|_| words.iter().all(is_known))
}

/// Of the columns whose heading suits, the best that starts with a vertex.
fn column_of_vertices(header: &Row, first: &Row, names: &Names) -> usize {
    let columns = (0..header.cells.len()).filter(|&column| !is_index(header.cell(column)));
    let ranked = columns.filter_map(|it| {
        Some((first.vertex(it, names).is_err(), heading_rank(header.cell(it))?, it))
    });
    ranked.min().map_or(0, |(_, _, column)| column)
}
