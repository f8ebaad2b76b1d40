//! Numbered lines of text, with any kind of line end.

use anyhow::{Context, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

pub fn on_line(number: usize) -> String {
    format!("line {number}")
}

pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    /// Lines that were looked at but not yet taken.
    waiting: VecDeque<String>,
    current: String,
    number: usize,
    after_carriage_return: bool,
}

impl Lines {
    pub fn new(bytes: Box<dyn Read>) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(text)),
            waiting: VecDeque::new(),
            current: String::new(),
            number: 0,
            after_carriage_return: false,
        }
    }

    /// The number, from 1, of the line last taken.
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn take(&mut self) -> Result<Option<&str>> {
        let spare = std::mem::take(&mut self.current);
        let line =
            if self.waiting.is_empty() { self.read(spare)? } else { self.waiting.pop_front() };
        let Some(line) = line else { return Ok(None) };
        (self.current, self.number) = (line, self.number + 1);
        Ok(Some(&self.current))
    }

    /// Looks at the coming lines, up to the `count`th that `counts`, and leaves them to be taken.
    pub fn peek(&mut self, count: usize, counts: impl Fn(&str) -> bool) -> Result<Vec<&str>> {
        let mut found = self.waiting.iter().filter(|line| counts(line)).count();
        while found < count
            && let Some(line) = self.read(String::new())?
        {
            found += usize::from(counts(&line));
            self.waiting.push_back(line);
        }
        Ok(self.waiting.iter().map(String::as_str).collect())
    }

    /// Gives `read` each trimmed line that holds something, until it returns a value. Its errors
    /// gain the line's number.
    pub fn find<T>(
        &mut self,
        mut read: impl FnMut(&str) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        while let Some(line) = self.take()? {
            let line = line.trim();
            if !is_filler(line)
                && let Some(found) = read(line).with_context(|| on_line(self.number))?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// As [`Self::find`], for all the remaining lines.
    pub fn for_each(&mut self, mut read: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.find(|line| read(line).map(|()| None::<()>)).map(drop)
    }

    /// Reads a line into the allocation of `spare`.
    fn read(&mut self, spare: String) -> Result<Option<String>> {
        let mut line = spare.into_bytes();
        line.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                if line.is_empty() {
                    return Ok(None);
                }
                break;
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                break;
            }
        }
        String::from_utf8(line).map(Some).map_err(|_| {
            anyhow!("this is not UTF-8 text; save it as UTF-8, or unpack it if it is compressed")
                .context(on_line(self.number + self.waiting.len() + 1))
        })
    }
}

/// Whether a trimmed line is empty, or the fence of text that was copied from Markdown.
pub fn is_filler(line: &str) -> bool {
    line.is_empty() || line.starts_with("```")
}
