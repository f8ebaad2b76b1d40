//! Parses the body of a text on several threads, with the result that one thread would give.
//!
//! Each thread takes a block of lines and parses it into a part of its own. The parts are merged in
//! order. A block is parsed on a guess of what came before: the decimal mark, the number of entries,
//! and that no quote is open. Where the guess was wrong it is parsed again.

use super::queue::Queue;
use super::{Lines, MIB, Plain, Text, check_gap, is_blank, is_filler};
use crate::error::{Place, Result, bail, ensure};
use crate::memory::append;
use crate::number::Numbers;
use crate::options::Options;
use crate::threads::{Threads, lock};
use std::sync::Mutex;

/// A block and its part stay in the second-level cache.
const BLOCK_BYTES: usize = 1 << 18;
const LONGEST_QUOTE: usize = 4 * MIB;

/// The number of entries that a header promises, and the header's line.
#[derive(Clone, Copy)]
pub struct Promise {
    pub entries: usize,
    pub line: usize,
}

/// What a parser is given. Lines that it leaves come again at the start of the next block.
pub struct Block<'a> {
    pub lines: Lines<'a>,
    pub numbers: Numbers,
    entries: usize,
    promise: Option<Promise>,
}

impl<'a> Block<'a> {
    /// Takes entries by the short cut for as long as they are plain.
    #[inline(always)]
    pub fn take_plain<T>(
        &mut self,
        read: impl Fn(&mut Plain<'a>) -> Option<T>,
        keep: impl FnMut(T),
    ) {
        let room = self.promise.map_or(usize::MAX, |it| it.entries - self.entries);
        self.entries += self.lines.take_plain(room, self.numbers.mark(), read, keep);
    }

    /// Counts the line last taken as an entry.
    #[inline]
    pub fn count_entry(&mut self) -> Result<()> {
        if let Some(Promise { entries, line }) = self.promise {
            ensure!(
                self.entries < entries,
                Invalid @ self.lines.number(),
                "this entry is beyond the {entries} that line {line} promises"
            );
        }
        self.entries += 1;
        Ok(())
    }

    /// The next trimmed line that is no comment.
    #[inline]
    pub fn next_entry(&mut self, comments: &[u8]) -> Result<Option<&'a str>> {
        while let Some(line) = self.lines.next().map(str::trim) {
            if line.bytes().next().is_some_and(|first| comments.contains(&first)) {
                continue;
            }
            self.lines.check_decoded()?;
            if !is_filler(line) {
                return self.count_entry().map(|()| Some(line));
            }
        }
        Ok(None)
    }

    /// Gives `read` each trimmed line that is no comment.
    pub fn for_each_entry(
        &mut self,
        comments: &[u8],
        mut read: impl FnMut(&str, &mut Numbers) -> Result<()>,
    ) -> Result<()> {
        self.lines.skip_if_blank();
        while let Some(line) = self.next_entry(comments)? {
            read(line, &mut self.numbers).on_line(self.lines.number())?;
        }
        Ok(())
    }
}

/// What the blocks so far have settled.
#[derive(Clone, Copy)]
struct Progress {
    numbers: Numbers,
    entries: usize,
}

struct Input {
    text: Text,
    blocks_taken: usize,
}

/// Lines that a block leaves, and the number of lines before them.
type Unfinished = (Vec<u8>, usize);

/// The numbers' form after a block, its entries, and what it leaves.
type Outcome = Result<(Numbers, usize, Unfinished)>;

struct Parsed<P> {
    bytes: Vec<u8>,
    lines_before: usize,
    guess: Progress,
    part: P,
    outcome: Outcome,
}

struct Output<M> {
    merge: M,
    /// The row that the last block did not finish.
    unfinished: Unfinished,
    bytes_since_entry: usize,
}

struct Scan<F, M, P> {
    parse: F,
    promise: Option<Promise>,
    input: Mutex<Input>,
    progress: Mutex<Progress>,
    queue: Queue<Result<Parsed<P>>>,
    output: Mutex<Output<M>>,
    /// The memory of merged blocks, to be used again.
    spare: Mutex<Vec<(Vec<u8>, P)>>,
}

/// Calls `parse` on blocks in any order, and `merge` on their parts in the order of the text.
/// `merge` must leave the part empty.
pub fn scan<P: Default + Send>(
    text: Text,
    options: &Options,
    promise: Option<Promise>,
    parse: impl Fn(&mut Block, &mut P) -> Result<()> + Sync,
    merge: impl FnMut(&mut P) -> Result<()> + Send,
) -> Result<()> {
    let scan = Scan {
        parse,
        promise,
        input: Mutex::new(Input { text, blocks_taken: 0 }),
        progress: Mutex::new(Progress { numbers: Numbers::new(options.decimal), entries: 0 }),
        queue: Queue::new(),
        output: Mutex::new(Output { merge, unfinished: (Vec::new(), 0), bytes_since_entry: 0 }),
        spare: Mutex::default(),
    };
    // A small file starts no thread, and the first block of a large one settles the guesses.
    if scan.step() {
        Threads(options.threads).run(|| scan.queue.feed(|| scan.step()));
    }
    scan.finish()
}

impl<F, M, P> Scan<F, M, P>
where
    F: Fn(&mut Block, &mut P) -> Result<()>,
    M: FnMut(&mut P) -> Result<()>,
    P: Default,
{
    /// Reads and parses one block, and merges all whose turn has come. Returns whether there may be
    /// more.
    fn step(&self) -> bool {
        let (mut bytes, mut part) = lock(&self.spare).pop().unwrap_or_default();
        let mut input = lock(&self.input);
        let taken = input.text.take_block(BLOCK_BYTES, &mut bytes);
        input.text.has_ended |= taken.is_err();
        let (has_more, turn, size) = (!input.text.has_ended, input.blocks_taken, bytes.len());
        input.blocks_taken += 1;
        drop(input);

        let parsed = taken.map(|lines_before| {
            let guess = *lock(&self.progress);
            let outcome = self.parse(&bytes, lines_before, guess, &mut part);
            Parsed { bytes, lines_before, guess, part, outcome }
        });
        self.queue.add(turn, size, parsed, |parsed| self.merge(parsed?)) && has_more
    }

    fn parse(&self, bytes: &[u8], lines_before: usize, start: Progress, part: &mut P) -> Outcome {
        let (lines, Progress { numbers, entries }) = (Lines::new(bytes, lines_before), start);
        let mut block = Block { lines, numbers, entries, promise: self.promise };
        (self.parse)(&mut block, part)?;
        let left = (block.lines.rest().to_vec(), block.lines.number());
        Ok((block.numbers, block.entries - entries, left))
    }

    fn merge(&self, parsed: Parsed<P>) -> Result<()> {
        let Parsed { mut bytes, lines_before, guess, mut part, mut outcome } = parsed;
        let mut output = lock(&self.output);
        let truth = *lock(&self.progress);
        let fits = |entries| self.promise.is_none_or(|it| truth.entries + entries <= it.entries);
        let (mut joined, before) = std::mem::take(&mut output.unfinished);
        let size = bytes.len();
        if !joined.is_empty() {
            append(&mut joined, &mut bytes)?;
            part = P::default();
            outcome = self.parse(&joined, before, truth, &mut part);
        } else if guess.numbers != truth.numbers || !outcome.as_ref().is_ok_and(|it| fits(it.1)) {
            part = P::default();
            outcome = self.parse(&bytes, lines_before, truth, &mut part);
        }
        let (numbers, entries, unfinished) = outcome?;
        ensure!(
            unfinished.0.len() <= LONGEST_QUOTE,
            TooLarge @ unfinished.1 + 1,
            "a quote is never closed within the limit of {} MiB",
            LONGEST_QUOTE / MIB
        );
        output.bytes_since_entry = if entries == 0 { output.bytes_since_entry + size } else { 0 };
        check_gap(output.bytes_since_entry).on_line(unfinished.1)?;
        output.unfinished = unfinished;
        *lock(&self.progress) = Progress { numbers, entries: truth.entries + entries };
        (output.merge)(&mut part)?;
        lock(&self.spare).push((bytes, part));
        Ok(())
    }

    fn finish(self) -> Result<()> {
        self.queue.outcome()?;
        let (unfinished, lines_before) = &lock(&self.output).unfinished;
        ensure!(is_blank(unfinished), Invalid @ lines_before + 1, "a quote is never closed");
        let found = lock(&self.progress).entries;
        if let Some(Promise { entries, line }) = self.promise.filter(|it| found < it.entries) {
            bail!(
                Invalid @ line,
                "the header promises {entries} entries, but the file ends after {found}, at line {}",
                lock(&self.input).text.lines_taken
            );
        }
        Ok(())
    }
}
