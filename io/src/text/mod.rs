//! A stream of text: a look at its start, then its header line by line, then its body in blocks.

mod lanes;
mod lines;
mod plain;
mod queue;
mod scan;

pub use lines::{Lines, is_filler};
pub use plain::{Plain, Spelling};
pub use scan::{Block, Promise, scan};

use crate::error::{Place, Result, ensure, error, quoted};
use crate::memory::grow;
use crate::source::Bytes;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{ErrorKind, Read};

const MIB: usize = 1 << 20;
/// A row of a matrix of 100,000 vertices has about 2 MiB.
const LONGEST_LINE: usize = 64 * MIB;
const LONGEST_HEADER: usize = 64 * MIB;
/// Blank lines and comments take no memory, but an endless run of them must end too.
const LONGEST_GAP: usize = 256 * MIB;
/// The lines of data in the head, unless they are very long or very far apart.
const HEAD_LINES: usize = 48;
const READ_BYTES: usize = 1 << 16;

pub struct Text {
    reader: Bytes,
    buffer: Vec<u8>,
    /// The whole lines that are not yet taken lie at `start..end` of the buffer.
    start: usize,
    end: usize,
    lines_taken: usize,
    has_ended: bool,
}

impl Text {
    pub fn new(bytes: Bytes, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map(|label| {
            Encoding::for_label_no_replacement(label.replace("latin-", "latin").as_bytes())
                .ok_or_else(|| error!(Invalid, "{} is no known encoding", quoted(label)))
        });
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding.transpose()?.filter(|&encoding| encoding != UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        let (reader, buffer) = (Box::new(decoder), Vec::new());
        let mut text = Self { reader, buffer, start: 0, end: 0, lines_taken: 0, has_ended: false };
        text.fill_head()?;
        Ok(text)
    }

    /// The first lines that are not yet taken, for a look at the layout.
    pub fn head(&self) -> Lines<'_> {
        Lines::new(self.waiting(), self.lines_taken)
    }

    /// Whether the head is all that is left.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn lines_taken(&self) -> usize {
        self.lines_taken
    }

    /// Takes the lines of the head up to this number.
    pub fn skip_through(&mut self, line: usize) {
        let mut head = self.head();
        while head.number() < line && head.next().is_some() {}
        (self.start, self.lines_taken) = (self.end - head.rest().len(), head.number());
    }

    /// Gives `read` each trimmed line that holds something, and its number, until it returns a value.
    pub fn find<T>(
        &mut self,
        mut read: impl FnMut(&str, usize) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut passed = 0;
        loop {
            let (mut head, mut found) = (self.head(), None);
            while found.is_none()
                && let Some(line) = head.next().map(str::trim)
            {
                if !is_filler(line) {
                    found = read(line, head.number()).on_line(head.number())?;
                }
            }
            passed += self.waiting().len();
            (self.start, self.lines_taken) = (self.end - head.rest().len(), head.number());
            if found.is_some() || self.has_ended {
                return Ok(found);
            }
            check_header(passed)?;
            self.fill()?;
        }
    }

    fn waiting(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    fn take_waiting(&mut self) {
        self.lines_taken += memchr::memchr_iter(b'\n', self.waiting()).count();
        self.start = self.end;
    }

    /// Reads until the head shows the layout.
    pub fn fill_head(&mut self) -> Result<()> {
        let (mut seen, mut dropped, mut data_lines, mut data_bytes) = (0, 0, 0, 0);
        loop {
            let fresh = &self.waiting()[seen..];
            let is_fresh_blank = is_blank(fresh);
            if is_fresh_blank {
                if seen == 0 && fresh.len() >= READ_BYTES / 2 {
                    dropped += fresh.len();
                    self.take_waiting();
                    check_gap(dropped).on_line(self.lines_taken)?;
                }
            } else {
                for line in Lines::new(fresh, 0).filter(|line| holds_data(line)) {
                    // DIMACS comments may run long, but these lines may also be rows of a table.
                    let is_doubtful = matches!(line.split_whitespace().next(), Some("c" | "C"));
                    data_lines += usize::from(!is_doubtful || seen > MIB);
                    data_bytes += line.len();
                }
            }
            let held = self.waiting().len();
            seen = if seen == 0 && is_fresh_blank { 0 } else { held };
            let is_long = data_lines >= 3 && held > 4 * MIB || held > LONGEST_HEADER;
            let is_sparse = data_lines >= 2 && held - data_bytes > 4 * MIB;
            if self.has_ended || data_lines >= HEAD_LINES || data_lines > 0 && is_long || is_sparse
            {
                return Ok(());
            }
            check_header(held)?;
            self.fill()?;
        }
    }

    /// Moves about `size` bytes of whole lines into `block`, and returns the number of lines before.
    fn take_block(&mut self, size: usize, block: &mut Vec<u8>) -> Result<usize> {
        while self.waiting().len() < size && !self.has_ended {
            self.fill()?;
        }
        let lines_before = self.lines_taken;
        self.buffer.drain(..self.start);
        (self.start, self.end) = (0, self.end - self.start);
        // The buffer becomes the block, so that only its unfinished line is copied.
        block.clear();
        grow(block, self.buffer.len() - self.end)?;
        block.extend_from_slice(&self.buffer[self.end..]);
        self.take_waiting();
        self.buffer.truncate(self.end);
        std::mem::swap(&mut self.buffer, block);
        (self.start, self.end) = (0, 0);
        Ok(lines_before)
    }

    /// Reads once, and gives every line that is whole a line feed at its end.
    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..self.start);
        (self.start, self.end) = (0, self.end - self.start);
        let old = self.buffer.len();
        ensure!(
            old - self.end <= LONGEST_LINE,
            TooLarge @ self.lines_taken + memchr::memchr_iter(b'\n', self.waiting()).count() + 1,
            "the line is longer than the limit of {} MiB",
            LONGEST_LINE / MIB
        );
        grow(&mut self.buffer, READ_BYTES)?;
        self.buffer.resize(old + READ_BYTES, 0);
        let count = loop {
            match self.reader.read(&mut self.buffer[old..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => break outcome?,
            }
        };
        self.buffer.truncate(old + count);
        self.has_ended = count == 0;
        if self.has_ended && old > self.end {
            self.buffer.push(b'\n');
        }

        // A carriage return ends a line by itself once it is known that no line feed follows.
        let fresh = old.saturating_sub(1);
        if memchr::memchr(b'\r', &self.buffer[fresh..]).is_some() {
            let bytes = &self.buffer[fresh..];
            let is_alone = |(&byte, &next): (&u8, &u8)| (byte == b'\r') & (next != b'\n');
            if bytes.iter().zip(&bytes[1..]).fold(false, |any, pair| any | is_alone(pair)) {
                for at in fresh..self.buffer.len() - 1 {
                    if is_alone((&self.buffer[at], &self.buffer[at + 1])) {
                        self.buffer[at] = b'\n';
                    }
                }
            }
        }
        if let Some(last) = memchr::memrchr(b'\n', &self.buffer[fresh..]) {
            self.end = fresh + last + 1;
        }
        Ok(())
    }
}

/// Tabs do not count: they may be the empty cells of a matrix.
fn is_blank(bytes: &[u8]) -> bool {
    let is_blank = |all, &byte: &u8| all & ((byte == b'\n') | (byte == b'\r') | (byte == b' '));
    bytes.chunks(256).all(|chunk| chunk.iter().fold(true, is_blank))
}

/// Whether a line is neither empty nor a comment of any format.
fn holds_data(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
    !is_filler(line) && !line.starts_with(['#', '%', '~'])
}

fn check_header(bytes: usize) -> Result<()> {
    let limit = LONGEST_HEADER / MIB;
    ensure!(
        bytes <= LONGEST_HEADER,
        TooLarge,
        "the header is longer than the limit of {limit} MiB"
    );
    Ok(())
}

fn check_gap(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= LONGEST_GAP,
        TooLarge,
        "the blank lines and comments in a row are longer than the limit of {} MiB",
        LONGEST_GAP / MIB
    );
    Ok(())
}
