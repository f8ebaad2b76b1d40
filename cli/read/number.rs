//! Numbers as people and programs write them.

use crate::terminal::quoted;
use anyhow::{Result, anyhow, bail, ensure};
use unicode_normalization::UnicodeNormalization;

/// The decimal mark. The other one may group thousands.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// Reads the numbers of one file, which must agree on their decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbers {
    chosen: Option<Mark>,
    seen: Option<Mark>,
}

impl Numbers {
    pub fn new(chosen: Option<Mark>) -> Self {
        Self { chosen, seen: None }
    }

    pub fn read(&mut self, text: &str) -> Result<f64> {
        if let Ok(whole) = text.parse::<i64>() {
            return Ok(whole as f64);
        }
        let uses_points = self.chosen.or(self.seen) == Some(Mark::Point);
        let number = match text.parse::<f64>() {
            Ok(number) if uses_points || !text.contains('.') => number,
            _ => self.read_untidy(text)?,
        };
        // Otherwise 1e999 would silently mean "no edge".
        ensure!(
            number.is_finite() || !text.contains(|c: char| c.is_ascii_digit()),
            "{} is too large for f64",
            quoted(text)
        );
        Ok(number)
    }

    fn read_untidy(&mut self, text: &str) -> Result<f64> {
        ensure!(!text.is_empty(), "a number is missing");
        let plain = plain_spelling(text);
        let read_with = |mark| with_mark(&plain, mark);
        let no_number = || anyhow!("{} is not a number", quoted(text));
        if let Some(mark) = self.chosen {
            return read_with(mark).ok_or_else(no_number);
        }
        let (mark, number) = match (read_with(Mark::Point), read_with(Mark::Comma)) {
            (None, None) => return Err(no_number()),
            (Some(number), _) if !plain.contains(['.', ',']) => return Ok(number),
            (Some(number), None) => (Mark::Point, number),
            (None, Some(number)) => (Mark::Comma, number),
            (Some(_), Some(number)) if self.seen == Some(Mark::Comma) => (Mark::Comma, number),
            (Some(number), Some(_)) if !plain.contains(',') => (Mark::Point, number),
            (Some(_), Some(_)) => {
                bail!(
                    "{} can be read two ways; use --decimal comma or --decimal point",
                    quoted(text)
                )
            }
        };
        ensure!(
            *self.seen.get_or_insert(mark) == mark,
            "{} and an earlier number differ in their decimal mark; use --decimal comma or \
             --decimal point",
            quoted(text)
        );
        Ok(number)
    }
}

/// Whether the text is a number with either decimal mark.
pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() || {
        let plain = plain_spelling(text);
        [Mark::Point, Mark::Comma].into_iter().any(|mark| with_mark(&plain, mark).is_some())
    }
}

/// Undoes typography and Fortran's `1.5D+00`, and drops a comment after the number.
fn plain_spelling(text: &str) -> String {
    let text = text.split_once(" #").map_or(text, |(number, _)| number.trim_end());
    let plain = text.nfkc().collect::<String>().to_lowercase();
    plain.replace('−', "-").replace('∞', "inf").replace("d+", "e+").replace("d-", "e-")
}

fn with_mark(text: &str, mark: Mark) -> Option<f64> {
    let (decimal, grouping) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<_> = whole.split([grouping, ' ', '\'']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        let is_thousand =
            |group: &&str| group.len() == 3 && group.bytes().all(|c| c.is_ascii_digit());
        if !(1..=3).contains(&first.len())
            || first.starts_with('0')
            || !rest.iter().all(is_thousand)
        {
            return None;
        }
    }
    let point = if text.contains(decimal) { "." } else { "" };
    format!("{}{point}{fraction}", groups.concat()).parse().ok()
}

/// A whole number, also when it is written as `12.0` or `1.2e1`.
pub fn whole(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let number: f64 = text.parse().ok()?;
        (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
    })
}

pub fn count(text: &str) -> Result<usize> {
    let count = whole(text).and_then(|number| usize::try_from(number).ok());
    count.ok_or_else(|| anyhow!("{} is not a count", quoted(text)))
}
