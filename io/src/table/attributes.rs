//! The edge lists of NetworkX, whose rows end in a Python dictionary: `1 2 {'weight': 4}`.

use super::row::Row;
use crate::error::{Result, bail, quoted};

const WEIGHT: &str = "weight";
const MOST_KEYS: usize = 256;

/// The keys that become columns, after those of the two ends.
#[derive(Clone)]
pub struct Attributes {
    keys: Vec<String>,
}

impl Attributes {
    /// `None` unless the lines have dictionaries.
    pub fn of(lines: &[&str]) -> Option<Self> {
        let mut keys: Vec<String> = Vec::new();
        for line in lines {
            let (_, dictionary) = line.trim_end().strip_suffix('}')?.split_once('{')?;
            for item in items(dictionary) {
                let (key, _) = key_and_value(item)?;
                if keys.len() < MOST_KEYS && !keys.iter().any(|known| known == key) {
                    keys.push(key.into());
                }
            }
        }
        // A weight may come after the first lines.
        if keys.is_empty() {
            keys.push(WEIGHT.into());
        }
        (!lines.is_empty()).then_some(Self { keys })
    }

    pub fn header(&self) -> Row {
        Row::of(0, ["source", "target"].into_iter().chain(self.keys.iter().map(String::as_str)))
    }

    pub fn split(&self, line: &str, row: &mut Row) -> Result<()> {
        let parts = line.trim_end().strip_suffix('}').and_then(|line| line.split_once('{'));
        let Some((ends, dictionary)) = parts.and_then(|(ends, rest)| Some((two_ends(ends)?, rest)))
        else {
            bail!(Invalid, "expected \"FROM TO {{...}}\", but found {}", quoted(line));
        };
        ends.into_iter().for_each(|end| row.push(end));
        // NetworkX takes an edge without a weight to weigh 1.
        self.keys.iter().for_each(|key| row.push(if key == WEIGHT { "1" } else { "" }));
        for item in items(dictionary) {
            let Some((key, value)) = key_and_value(item) else {
                bail!(Invalid, "expected \"'KEY': VALUE\", but found {}", quoted(item));
            };
            match self.keys.iter().position(|known| known == key) {
                Some(place) => {
                    row.push(value);
                    row.spans.swap_remove(2 + place);
                }
                None if key == WEIGHT => {
                    bail!(
                        Ambiguous,
                        "this edge has a weight, but the first have none; give all one"
                    )
                }
                None => {}
            }
        }
        Ok(())
    }
}

/// The vertices before a dictionary. They may be tuples, as in `(0, 1) (0, 2)`.
fn two_ends(text: &str) -> Option<[&str; 2]> {
    let text = text.trim_end_matches(' ');
    let (text, separator) = match text.strip_suffix([',', ';', '\t']) {
        Some(before) => (before, *text.as_bytes().last()?),
        None => (text, b' '),
    };
    let mut ends = split_outside_brackets(text, separator, false).filter(|end| !end.is_empty());
    let found = [ends.next()?, ends.next()?];
    ends.next().is_none().then_some(found)
}

fn items(dictionary: &str) -> impl Iterator<Item = &str> {
    split_outside_brackets(dictionary, b',', true).filter(|item| !item.is_empty())
}

/// The trimmed pieces between the separators that lie outside brackets and, if asked, strings.
fn split_outside_brackets(
    text: &str,
    separator: u8,
    has_strings: bool,
) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut depth, mut quote, mut is_escaped) = (rest?, 0, None, false);
        let end = text.bytes().position(|byte| {
            match (quote, byte) {
                _ if std::mem::take(&mut is_escaped) => {}
                (Some(_), b'\\') => is_escaped = true,
                (Some(open), _) => quote = (byte != open).then_some(open),
                (None, b'\'' | b'"') if has_strings => quote = Some(byte),
                (None, b'(' | b'[' | b'{') => depth += 1,
                (None, b')' | b']' | b'}') => depth -= 1,
                (None, _) => return byte == separator && depth <= 0,
            }
            false
        });
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    })
}

fn key_and_value(item: &str) -> Option<(&str, &str)> {
    let colon = split_outside_brackets(item, b':', true).next()?.len();
    let value = item[colon..].trim_ascii_start().strip_prefix(':')?.trim_ascii();
    // NumPy's numbers print as np.float64(4.5).
    let number = value.strip_prefix("np.").and_then(|it| it.strip_suffix(')')?.split_once('('));
    let value = number.map_or(value, |(_, number)| number);
    Some((item[..colon].trim_matches(['\'', '"']), value.trim_matches(['\'', '"'])))
}
