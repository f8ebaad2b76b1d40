//! The short cut through the plainest rows of an edge list.

use super::Table;
use super::columns::Columns;
use super::splitter::Syntax;
use crate::options::Separator;
use crate::text::{Plain, Spelling};

/// The two ends, and the number in the weight's column if there is one.
type Edge<'a> = ([Spelling<'a>; 2], Option<f64>);

pub enum PlainRows {
    Separated {
        separator: Separator,
        width: usize,
        ends: [usize; 2],
        weight: Option<usize>,
    },
    /// The text between the ends and the number of a dictionary with one key.
    Attribute(String),
}

impl PlainRows {
    /// `None` if the rows hold more than an edge's ends and weight that must be read.
    pub fn new(table: &Table, columns: &Columns) -> Option<Self> {
        let Columns { width, ends, weight, .. } = *columns;
        let are_apart = ends[0] != ends[1] && weight.is_none_or(|it| !ends.contains(&it));
        if !are_apart || !columns.values.is_empty() || columns.direction.is_some() {
            return None;
        }
        match table.syntax {
            Syntax::Separated(separator) => {
                Some(Self::Separated { separator, width, ends, weight })
            }
            Syntax::Attributes(_) => (width == 3 && ends == [0, 1] && weight == Some(2))
                .then(|| Self::Attribute(format!(" {{'{}': ", columns.name(2)))),
        }
    }

    #[inline(always)]
    pub fn read<'a>(&self, line: &mut Plain<'a>) -> Option<Edge<'a>> {
        match *self {
            Self::Separated { separator, width, ends, weight } => {
                let mut edge = ([Spelling::Number(0); 2], None);
                for column in 0..width {
                    if column > 0 {
                        line.separator(separator)?;
                    }
                    if Some(column) == weight {
                        edge.1 = Some(line.number(separator)?);
                    } else {
                        let cell = line.cell(separator)?;
                        if column == ends[0] {
                            edge.0[0] = cell;
                        } else if column == ends[1] {
                            edge.0[1] = cell;
                        }
                    }
                }
                Some(edge)
            }
            Self::Attribute(ref opening) => {
                // Brackets and quotes mean something else here than in a table.
                let is_word = |cell: &Spelling| match cell {
                    Spelling::Number(_) => true,
                    Spelling::Text(text) => {
                        text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
                    }
                };
                let end = |line: &mut Plain<'a>| {
                    line.literal("\"")
                        .is_none()
                        .then(|| line.cell(Separator::Blank))?
                        .filter(is_word)
                };
                let tail = end(line)?;
                line.literal(" ")?;
                let ends = [tail, end(line)?];
                if line.literal(opening).is_none() {
                    return line
                        .literal(" {}")
                        .filter(|()| opening == " {'weight': ")
                        .map(|()| (ends, Some(1.0)));
                }
                let weight = line.number(Separator::Comma)?;
                line.literal("}").map(|()| (ends, Some(weight)))
            }
        }
    }
}
