//! Reads the plainest lines in one pass, eight bytes at a time.
//!
//! This is only a short cut. At anything unusual it gives `None`, and the format's own parser reads
//! that line. So it never reports an error, and must accept nothing that the parser reads otherwise.

use crate::options::{DecimalMark, Separator};

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;
/// Up to this many digits make an exact `f64`, so one division rounds a decimal rightly.
const EXACT_DIGITS: usize = 15;
const POWERS: [u64; 17] = {
    let (mut powers, mut at) = ([1; 17], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

/// A vertex as a line spells it.
#[derive(Clone, Copy)]
pub enum Spelling<'a> {
    Number(u64),
    Text(&'a str),
}

/// A place in a line.
pub struct Plain<'a> {
    text: &'a str,
    pub(super) at: usize,
    mark: Option<DecimalMark>,
}

/// Sets the high bit of the first byte that is below `limit`, and of none before it.
#[inline(always)]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS
}

#[inline(always)]
fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ (ONES * u64::from(byte)), 1)
}

/// The value and the number of the digits that a word starts with.
#[inline(always)]
fn leading_digits(word: u64) -> (u64, usize) {
    let values = word ^ (ONES * u64::from(b'0'));
    let others = (values | values.wrapping_add(ONES * (0x80 - 10))) & HIGH_BITS;
    let count = others.trailing_zeros() / 8;
    let values = values.unbounded_shl(64 - 8 * count);
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

impl<'a> Plain<'a> {
    /// A fraction is read only once the decimal mark is settled.
    pub(super) fn new(text: &'a str, at: usize, mark: Option<DecimalMark>) -> Self {
        Self { text, at, mark }
    }

    #[inline(always)]
    fn word(&self, at: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.as_bytes().get(at..)?.first_chunk()?))
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    pub fn literal(&mut self, wanted: &str) -> Option<()> {
        let is_there = self.text.as_bytes().get(self.at..)?.starts_with(wanted.as_bytes());
        is_there.then(|| self.at += wanted.len())
    }

    #[inline(always)]
    pub fn separator(&mut self, separator: Separator) -> Option<()> {
        let byte = self.byte()?;
        let is_tab = separator == Separator::Blank && byte == b'\t';
        (byte == separator.character() as u8 || is_tab).then(|| self.at += 1)
    }

    #[inline(always)]
    pub(super) fn line_end(&mut self) -> Option<()> {
        self.literal("\n").or_else(|| self.literal("\r\n"))
    }

    /// Goes to the first of these two bytes, or to the end of the line.
    #[inline]
    pub fn skip_to(&mut self, a: u8, b: u8) -> Option<()> {
        self.at += memchr::memchr3(a, b, b'\n', self.text.as_bytes().get(self.at..)?)?;
        Some(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<(u64, usize)> {
        let (mut value, mut count) = leading_digits(self.word(self.at)?);
        if count == 8 {
            let (rest, more) = leading_digits(self.word(self.at + 8)?);
            (value, count) = (value * POWERS[more] + rest, count + more);
        }
        self.at += count;
        (1..=EXACT_DIGITS).contains(&count).then_some((value, count))
    }

    /// Digits with no zero before them.
    #[inline(always)]
    pub fn whole(&mut self) -> Option<u64> {
        let first = self.byte()?;
        self.digits().filter(|&(_, count)| first != b'0' || count == 1).map(|(value, _)| value)
    }

    /// The index of a vertex that is counted from 1.
    #[inline(always)]
    pub fn vertex(&mut self, vertices: usize) -> Option<u32> {
        let index = self.whole()?.wrapping_sub(1);
        (index < vertices as u64).then_some(index as u32)
    }

    /// A finite number.
    #[inline(always)]
    pub fn number(&mut self, separator: Separator) -> Option<f64> {
        let start = self.at;
        self.short_number(separator).or_else(|| {
            self.at = start;
            self.long_number()
        })
    }

    #[inline(always)]
    fn short_number(&mut self, separator: Separator) -> Option<f64> {
        let (whole, count) = self.digits()?;
        let has_fraction = match (self.byte()?, self.mark) {
            (b'.', Some(DecimalMark::Point)) => true,
            (b',', Some(DecimalMark::Comma)) => separator != Separator::Comma,
            _ => false,
        };
        let mut number = whole as i64 as f64;
        if has_fraction {
            self.at += 1;
            let (fraction, places) = self.digits().filter(|it| count + it.1 <= EXACT_DIGITS)?;
            number =
                (whole * POWERS[places] + fraction) as i64 as f64 / POWERS[places] as i64 as f64;
        }
        (self.byte()? | 0x20 != b'e').then_some(number)
    }

    fn long_number(&mut self) -> Option<f64> {
        let has_points = self.mark == Some(DecimalMark::Point);
        let is_part = |byte| {
            matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'e' | b'E') || has_points && byte == b'.'
        };
        let rest = self.text.get(self.at..)?;
        let length = rest.bytes().position(|byte| !is_part(byte))?;
        self.at += length;
        rest[..length].parse().ok().filter(|number: &f64| number.is_finite()).map(|it| it + 0.0)
    }

    /// A cell that needs no trimming or unescaping, and cannot start a comment.
    #[inline(always)]
    pub fn cell(&mut self, separator: Separator) -> Option<Spelling<'a>> {
        let start = self.at;
        if let Some(number) = self.whole()
            && self.byte().is_some_and(|next| next < b' ' || next == separator.character() as u8)
        {
            return Some(Spelling::Number(number));
        }
        self.at = start;
        let is_quoted = self.literal("\"").is_some();
        let stop = if is_quoted { b'"' } else { separator.character() as u8 };
        // Between blanks, a no-break space parts cells too.
        let non_ascii = if separator == Separator::Blank { HIGH_BITS } else { 0 };
        let start = self.at;
        loop {
            let word = self.word(self.at)?;
            let stops =
                below(word, b' ') | equal(word, stop) | equal(word | ONES, b'#') | word & non_ascii;
            self.at += stops.trailing_zeros() as usize / 8;
            if stops != 0 {
                break;
            }
        }
        let cell = self.text.get(start..self.at)?;
        let (first, last) = (*cell.as_bytes().first()?, *cell.as_bytes().last()?);
        let is_plain = first.is_ascii_graphic()
            && !matches!(first, b'%' | b'\'' | b'`')
            && last.is_ascii_graphic();
        (is_plain && (!is_quoted || self.literal("\"").is_some())).then_some(Spelling::Text(cell))
    }
}
