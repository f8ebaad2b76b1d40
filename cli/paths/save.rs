//! The files that `paths` writes.

use super::Args;
use super::solve::Solution;
use crate::graph::Cell;
use crate::terminal::exact;
use crate::write::{self, Draft, Kind, Target};
use anyhow::{Result, ensure};

/// Opened before the solve, so that a wrong folder costs no time.
pub struct Outputs {
    distances: Option<Draft>,
    predecessors: Option<Draft>,
}

impl Outputs {
    pub fn open(args: &Args) -> Result<Self> {
        let open = |target: &Option<Target>| target.as_ref().map(Draft::new).transpose();
        let (distances, predecessors) = (open(&args.output)?, open(&args.predecessors)?);
        let mut taken = Vec::from_iter(args.file.path().and_then(|path| path.canonicalize().ok()));
        for path in distances.iter().chain(&predecessors).map(Draft::destination) {
            ensure!(
                !taken.iter().any(|other| other == path),
                "{} is named twice; the input and each output need a file of their own",
                path.display()
            );
            taken.push(path.to_owned());
        }
        Ok(Self { distances, predecessors })
    }

    pub fn save<T: Cell>(mut self, solution: &Solution<T>) -> Result<()> {
        let Solution { names, distances, predecessors, .. } = solution;
        let n = names.len();
        let labels: Vec<_> = names.iter().map(|name| write::spreadsheet_text(name)).collect();
        if let Some(draft) = &mut self.distances {
            draft.write(|kind, out| match kind {
                Kind::Npy => write::npy(out, &[n, n], distances),
                Kind::Png => write::heat_map(out, n, distances),
                Kind::Csv => write::labelled_csv(out, &labels, distances, |&cell| {
                    if cell == T::NO_EDGE { "Inf".into() } else { exact(cell) }
                }),
            })?;
        }
        if let Some(draft) = &mut self.predecessors {
            draft.write(|kind, out| match kind {
                Kind::Csv => write::labelled_csv(out, &labels, predecessors, |&vertex| {
                    usize::try_from(vertex).map_or("", |vertex| &labels[vertex])
                }),
                _ => write::npy(out, &[n, n], predecessors),
            })?;
        }
        self.distances.into_iter().chain(self.predecessors).try_for_each(Draft::finish)
    }
}
