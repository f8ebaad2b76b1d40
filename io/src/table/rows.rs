//! A table: its first rows for a look at the layout, and then all its rows.

use super::attributes::Attributes;
use super::row::{Row, is_comment};
use super::splitter::{Splitter, Syntax};
use crate::error::{Place, Result, ensure};
use crate::number::Numbers;
use crate::options::{Options, Separator};
use crate::text::{Block, Lines, Text, is_filler, scan};
use std::sync::atomic::{AtomicBool, Ordering};

const SAMPLE_ROWS: usize = 32;
/// Of comments above the data, this many of the first are kept, and the last.
const COMMENTS: usize = 64;
const LONGEST_COMMENT: usize = 1 << 16;

pub struct Table {
    /// The first rows that hold something. There is at least one.
    pub sample: Vec<Row>,
    /// The number of rows of bare separators among them.
    pub bare_rows: usize,
    /// The comments above the first row, each with its line.
    pub comments: Vec<(usize, String)>,
    pub(super) syntax: Syntax,
    text: Text,
}

impl Table {
    pub fn new(text: Text, options: &Options) -> Result<Self> {
        let is_row = |line: &&str| !is_filler(line.trim()) && !is_comment(line.trim());
        let first: Vec<_> = text.head().filter(is_row).take(SAMPLE_ROWS).collect();
        let syntax = Attributes::of(&first).map_or_else(
            || Syntax::Separated(options.separator.unwrap_or_else(|| Separator::of(&first))),
            Syntax::Attributes,
        );

        let (mut sample, mut bare_rows, mut row) = (Vec::new(), 0, Row::default());
        let mut lines = text.head();
        let mut splitter = Splitter::new(&syntax, &lines);
        while sample.len() < SAMPLE_ROWS && splitter.next(&mut lines, &mut row)? {
            bare_rows += usize::from(row.is_bare());
            sample.extend((!row.is_bare()).then(|| std::mem::take(&mut row)));
        }
        let is_open = sample.len() < SAMPLE_ROWS && !lines.rest().is_empty();
        ensure!(
            !is_open || !sample.is_empty() && !text.has_ended(),
            Invalid @ lines.number() + 1,
            "a quote is never closed"
        );
        ensure!(
            !sample.is_empty(),
            Invalid,
            "there is no data, only empty lines and comments at most"
        );

        let (mut comments, mut lines) = (Vec::new(), text.head());
        while let Some(line) =
            lines.next().map(str::trim).filter(|_| lines.number() < sample[0].line)
        {
            if is_comment(line)
                && line.len() <= LONGEST_COMMENT
                && !line.trim_matches(['#', '%', '-', '=', ' ']).is_empty()
            {
                comments.truncate(COMMENTS);
                comments.push((lines.number(), line.to_owned()));
            }
        }
        Ok(Self { sample, bare_rows, comments, syntax, text })
    }

    /// Whether an empty cell leaves no trace, so that a short row is a shifted one.
    pub fn is_blank_separated(&self) -> bool {
        matches!(self.syntax, Syntax::Separated(Separator::Blank))
    }

    pub fn has_attributes(&self) -> bool {
        matches!(self.syntax, Syntax::Attributes(_))
    }

    /// The names that the keys of NetworkX's dictionaries give the columns.
    pub fn attribute_header(&self) -> Option<Row> {
        let Syntax::Attributes(attributes) = &self.syntax else { return None };
        Some(attributes.header())
    }

    /// The last comment above the data as a row of `width` names, if it can be one.
    pub fn commented_header(&self, width: usize) -> Option<Row> {
        let (line, comment) = self.comments.last()?;
        let names = format!("{}\n", comment.trim_start_matches(['#', '%']).trim_start_matches(' '));
        let names =
            names.strip_prefix("Columns:").or(names.strip_prefix("columns:")).unwrap_or(&names);
        // NumPy writes the header as it is given, often with another separator than the data's.
        let others = [Separator::Comma, Separator::Tab, Separator::Blank].map(Syntax::Separated);
        [&self.syntax].into_iter().chain(&others).find_map(|syntax| {
            let (mut lines, mut row) = (Lines::new(names.as_bytes(), line - 1), Row::default());
            let is_row = Splitter::new(syntax, &lines).next(&mut lines, &mut row).ok()?;
            (is_row && row.extent() == width && !row.has_number()).then_some(row)
        })
    }

    /// The rows that come after the first `skipped` of the sample.
    pub fn into_body(mut self, skipped: usize) -> Body {
        let mut lines = self.text.head();
        if let Some(last) = self.sample[..skipped].last() {
            let (mut splitter, mut row) = (Splitter::new(&self.syntax, &lines), Row::default());
            while lines.number() < last.line && splitter.next(&mut lines, &mut row).unwrap_or(false)
            {
            }
        }
        self.text.skip_through(lines.number());
        Body { text: self.text, syntax: self.syntax }
    }
}

pub struct Body {
    text: Text,
    syntax: Syntax,
}

impl Body {
    /// Reads each row, bare ones included, into a part, and merges the parts in order. Returns
    /// whether comments lie among the rows.
    pub fn scan<P: Default + Send>(
        self,
        options: &Options,
        read: impl Fn(&Row, &mut Numbers, &mut P) -> Result<()> + Sync,
        merge: impl FnMut(&mut P) -> Result<()> + Send,
    ) -> Result<bool> {
        self.scan_with_short_cut(options, |_, _| (), read, merge)
    }

    /// As [`Self::scan`], but before each row `take_plain` may take some itself.
    pub fn scan_with_short_cut<P: Default + Send>(
        self,
        options: &Options,
        take_plain: impl Fn(&mut Block, &mut P) + Sync,
        read: impl Fn(&Row, &mut Numbers, &mut P) -> Result<()> + Sync,
        merge: impl FnMut(&mut P) -> Result<()> + Send,
    ) -> Result<bool> {
        let has_comments = AtomicBool::new(false);
        let parse = |block: &mut Block, part: &mut P| {
            block.lines.skip_if_blank();
            take_plain(block, part);
            let (mut splitter, mut row) =
                (Splitter::new(&self.syntax, &block.lines), Row::default());
            while splitter.next(&mut block.lines, &mut row)? {
                if !row.is_bare() {
                    block.count_entry()?;
                }
                read(&row, &mut block.numbers, part).on_line(row.line)?;
                take_plain(block, part);
            }
            has_comments.fetch_or(splitter.has_comments, Ordering::Relaxed);
            Ok(())
        };
        scan(self.text, options, None, parse, merge)?;
        Ok(has_comments.into_inner())
    }
}
