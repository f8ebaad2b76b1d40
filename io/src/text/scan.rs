//! Parses the body of a text on several threads, with the result that one thread would give.
//!
//! Each thread takes a block of lines, parses it into a part of its own, waits for the blocks before
//! it, and merges its part. A block is parsed on a guess of what came before: the decimal mark, the
//! number of entries, and that no quote is open. Where the guess was wrong it is parsed again.

use super::{Lines, MIB, Plain, Text, check_gap, is_blank, is_filler};
use crate::error::{Error, Place, Result, bail, ensure};
use crate::memory::append;
use crate::number::Numbers;
use crate::options::Options;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A block and its part stay in the second-level cache.
const BLOCK_BYTES: usize = 1 << 18;
const LONGEST_QUOTE: usize = 4 * MIB;
/// Reading and merging are serial, so more threads would only wait.
const MOST_THREADS: usize = 16;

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

struct Output<M> {
    merge: M,
    blocks_merged: usize,
    /// The lines of a row that the last block did not finish, and the number of lines before them.
    unfinished: (Vec<u8>, usize),
    bytes_since_entry: usize,
}

struct Scan<F, M> {
    parse: F,
    promise: Option<Promise>,
    input: Mutex<Input>,
    progress: Mutex<Progress>,
    output: Mutex<Output<M>>,
    turn: Condvar,
    failure: Mutex<Option<Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `parse` on blocks in any order, and `merge` on their parts in the order of the text.
/// `merge` must leave the part empty.
pub fn scan<P: Default>(
    text: Text,
    options: &Options,
    promise: Option<Promise>,
    parse: impl Fn(&mut Block, &mut P) -> Result<()> + Sync,
    merge: impl FnMut(&mut P) -> Result<()> + Send,
) -> Result<()> {
    let unfinished = (Vec::new(), 0);
    let scan = Scan {
        parse,
        promise,
        input: Mutex::new(Input { text, blocks_taken: 0 }),
        progress: Mutex::new(Progress { numbers: Numbers::new(options.decimal), entries: 0 }),
        output: Mutex::new(Output { merge, blocks_merged: 0, unfinished, bytes_since_entry: 0 }),
        turn: Condvar::new(),
        failure: Mutex::new(None),
    };
    let work = || {
        let (mut bytes, mut part) = (Vec::new(), P::default());
        while scan.step(&mut bytes, &mut part) {}
    };
    // A small file starts no thread, and the first block of a large one settles the guesses.
    if scan.step(&mut Vec::new(), &mut P::default()) {
        let threads = match options.threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            chosen => chosen,
        };
        thread::scope(|scope| {
            for _ in 1..threads.min(MOST_THREADS) {
                // Where no thread can start, this one does all the work.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }
    scan.finish()
}

/// Passes the turn on when dropped, so that not even a panic leaves other threads waiting.
struct Turn<'a, M> {
    output: &'a Mutex<Output<M>>,
    changed: &'a Condvar,
    block: usize,
}

impl<M> Turn<'_, M> {
    fn wait(&self) -> MutexGuard<'_, Output<M>> {
        let is_early = |output: &mut Output<M>| output.blocks_merged < self.block;
        let mut output = lock(self.output);
        while is_early(&mut output) {
            output = self.changed.wait(output).unwrap_or_else(PoisonError::into_inner);
        }
        output
    }
}

impl<M> Drop for Turn<'_, M> {
    fn drop(&mut self) {
        self.wait().blocks_merged += 1;
        self.changed.notify_all();
    }
}

impl<F, M> Scan<F, M> {
    /// Reads, parses and merges one block. Returns whether there may be more.
    fn step<P: Default>(&self, bytes: &mut Vec<u8>, part: &mut P) -> bool
    where
        F: Fn(&mut Block, &mut P) -> Result<()>,
        M: FnMut(&mut P) -> Result<()>,
    {
        let mut input = lock(&self.input);
        if lock(&self.failure).is_some() {
            return false;
        }
        let taken = input.text.take_block(BLOCK_BYTES, bytes);
        input.text.has_ended |= taken.is_err();
        let has_more = !input.text.has_ended;
        let turn = Turn { output: &self.output, changed: &self.turn, block: input.blocks_taken };
        input.blocks_taken += 1;
        drop(input);

        let outcome = taken.and_then(|before| self.parse_and_merge(bytes, before, part, &turn));
        if let Err(error) = outcome {
            let _in_order = turn.wait();
            lock(&self.failure).get_or_insert(error);
            return false;
        }
        has_more
    }

    fn parse_and_merge<P: Default>(
        &self,
        bytes: &mut Vec<u8>,
        lines_before: usize,
        part: &mut P,
        turn: &Turn<M>,
    ) -> Result<()>
    where
        F: Fn(&mut Block, &mut P) -> Result<()>,
        M: FnMut(&mut P) -> Result<()>,
    {
        let parse = |bytes: &[u8], lines_before, Progress { numbers, entries }, part: &mut P| {
            let lines = Lines::new(bytes, lines_before);
            let mut block = Block { lines, numbers, entries, promise: self.promise };
            (self.parse)(&mut block, part)?;
            let left = (block.lines.rest().to_vec(), block.lines.number());
            Ok((block.numbers, block.entries - entries, left))
        };
        let guess = *lock(&self.progress);
        let mut outcome: Result<_> = parse(bytes, lines_before, guess, part);

        let mut output = turn.wait();
        if lock(&self.failure).is_some() {
            return Ok(());
        }
        let truth = *lock(&self.progress);
        let fits = |entries| self.promise.is_none_or(|it| truth.entries + entries <= it.entries);
        let (mut joined, before) = std::mem::take(&mut output.unfinished);
        let size = bytes.len();
        if !joined.is_empty() {
            append(&mut joined, bytes)?;
            *part = P::default();
            outcome = parse(&joined, before, truth, part);
        } else if guess.numbers != truth.numbers || !outcome.as_ref().is_ok_and(|it| fits(it.1)) {
            *part = P::default();
            outcome = parse(bytes, lines_before, truth, part);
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
        (output.merge)(part)
    }

    fn finish(self) -> Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err)?;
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
