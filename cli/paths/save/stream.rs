//! A table that is written a block of rows at a time.

use super::text::Text;
use crate::cell::Cell;
use crate::output::{Draft, Kind};
use anyhow::Result;
use ferrokern_io::write::{Csv, HeatMap, Npy};
use std::borrow::Cow;
use std::fs::File;
use std::io::Write;

pub struct Stream<T> {
    draft: Draft,
    form: Form<T>,
}

enum Form<T> {
    Npy(Npy<File, T>),
    Csv,
    Png(HeatMap),
}

impl<T: Cell> Stream<T> {
    pub fn new<'a>(
        draft: Draft,
        shape: &[usize],
        columns: impl Iterator<Item = Cow<'a, str>>,
    ) -> Result<Self> {
        let form = draft.append(|out| {
            Ok(match draft.kind() {
                Kind::Npy => Form::Npy(Npy::new(out.get_ref().try_clone()?, shape)?),
                Kind::Png => Form::Png(HeatMap::new(shape[0], shape[1])?),
                Kind::Csv => {
                    let mut csv = Csv::new(out);
                    csv.names([Cow::from("")].into_iter().chain(columns))?;
                    csv.finish().map(|()| Form::Csv)?
                }
            })
        })?;
        Ok(Self { draft, form })
    }

    /// `first` is the place of the first row's source.
    pub fn push_numbers(&mut self, text: Text, first: usize, cells: &[T]) -> Result<()> {
        self.push(cells, |out| text.numbers(out, first, cells))
    }

    pub fn push(
        &mut self,
        cells: &[T],
        as_text: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.draft.append(|out| match &mut self.form {
            Form::Npy(npy) => Ok(npy.push(cells)?),
            Form::Png(picture) => Ok(picture.push(cells)?),
            Form::Csv => as_text(out),
        })
    }

    pub fn finish(self) -> Result<Draft> {
        let Self { draft, form } = self;
        draft.append(|out| match form {
            Form::Npy(npy) => Ok(npy.finish()?),
            Form::Png(picture) => Ok(picture.finish(out)?),
            Form::Csv => Ok(()),
        })?;
        Ok(draft)
    }
}
