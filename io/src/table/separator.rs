//! Tells what separates the cells from the first lines.

use crate::number::is_number;
use crate::options::Separator;

/// The bytes of a line that are looked at.
const ENOUGH: usize = 1 << 16;

impl Separator {
    #[inline(always)]
    pub(crate) fn character(self) -> char {
        // In the order of the variants. A match would jump at every cell.
        b",;\t "[self as usize].into()
    }

    /// The separator that most lines have. A tie goes to the one that is rarer inside a cell.
    pub(crate) fn of(lines: &[&str]) -> Self {
        let is_cut = lines.iter().any(|line| line.len() > ENOUGH);
        let lines = outside_quotes(lines);
        let votes = |separator: Self| lines.iter().filter(|line| separator.splits(line)).count();
        let best =
            [Self::Comma, Self::Semicolon, Self::Tab].into_iter().max_by_key(|&it| votes(it));
        // An empty corner shows the separator, whatever the names after it hold.
        if votes(Self::Comma) == lines.len() && lines.first().is_some_and(|it| it.starts_with(','))
        {
            return Self::Comma;
        }
        // Titles can outnumber the rows of a short table.
        let is_used = |separator: &Self| {
            2 * votes(*separator) > lines.len()
                || lines.last().is_some_and(|line| separator.splits(line))
        };
        match best.filter(is_used) {
            Some(Self::Tab) if !is_cut && tabs_only_align(&lines) => Self::Blank,
            best => best.unwrap_or(Self::Blank),
        }
    }

    fn splits(self, line: &str) -> bool {
        line.contains(self.character()) && !(self == Self::Comma && has_only_decimal_commas(line))
    }
}

/// The lines with each quoted part as one letter, and without comments at their ends.
fn outside_quotes(lines: &[&str]) -> Vec<String> {
    let starts: Vec<_> =
        lines.iter().map(|line| &line[..line.floor_char_boundary(ENOUGH)]).collect();
    let text = starts.join("\n");
    let parts: Vec<_> = text.split('"').collect();
    let is_quoted = |index: usize| index % 2 == 1 && index + 1 < parts.len();
    let text: String =
        (0..parts.len()).map(|it| if is_quoted(it) { "q" } else { parts[it] }).collect();
    text.lines()
        .map(|line| line.split_once(" # ").map_or(line, |(cells, _)| cells).into())
        .collect()
}

/// As in `Alba Brae 1,5`.
fn has_only_decimal_commas(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_decimal = |word: &str| word.ends_with(|c: char| c.is_ascii_digit()) && is_number(word);
    words.clone().count() >= 3 && words.all(|word| !word.contains(',') || is_decimal(word))
}

/// Whether tabs are mixed with spaces, or repeated to line the columns up.
fn tabs_only_align(lines: &[String]) -> bool {
    let rows = || lines.iter().filter(|line| line.contains('\t'));
    let is_even = |width: fn(&String) -> usize| rows().map(width).min() == rows().map(width).max();
    let holds_numbers =
        |cell: &str| cell.split_whitespace().count() > 1 && cell.split_whitespace().all(is_number);
    let is_pair_and_weight = |line: &String| {
        line.split_once('\t')
            .is_some_and(|(ends, weight)| ends.split_whitespace().count() == 2 && is_number(weight))
    };
    rows().all(is_pair_and_weight)
        || rows().flat_map(|line| line.split('\t')).any(holds_numbers)
        || (!is_even(|line| line.split('\t').count())
            && is_even(|line| line.split_whitespace().count()))
}
