//! The file of `--pairs`: a source and a target in each row.

use super::selection::Selection;
use super::sheet::{Row, Sheet, is_word_among_numbers};
use crate::input::Source;
use anyhow::{Result, ensure};
use ferrokern_io::cells::known_ends;
use ferrokern_io::{Names, Options};

pub fn read(file: &Source, names: &Names, options: &Options) -> Result<Selection> {
    let sheet = Sheet::read(
        file,
        names,
        options,
        |row| row.filled().filter(|cell| names.find(cell).is_ok()).count() >= 2,
        |row| known_ends(&row.cells).is_some(),
        |row| is_word_among_numbers(row, names) || row.filled().count() == 1,
    )?;
    let ends = sheet.header.as_ref().and_then(|header| known_ends(&header.cells));
    let read = |row: &Row| {
        ensure!(
            ends.is_some() || row.cells.len() == 2,
            "a pair is two cells, but the row has {}; a header with \"from\" and \"to\" picks them \
             among more",
            row.cells.len()
        );
        let [from, to] = ends.unwrap_or([0, 1]);
        Ok((row.vertex(from, names)?, row.vertex(to, names)?))
    };
    let (sources, targets) = sheet.each(read)?.into_iter().unzip();
    Ok(Selection::pairs(sources, targets))
}
