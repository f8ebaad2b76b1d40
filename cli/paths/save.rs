//! The files that `paths` writes.

use super::Args;
use super::solve::Solution;
use crate::cell::Cell;
use crate::output::{self, Draft, Kind, Target};
use anyhow::{Result, ensure};
use ferrokern_io::write::{Csv, HeatMap};
use std::borrow::Cow;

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
        let header = || [Cow::from("")].into_iter().chain(names.iter());
        if let Some(draft) = &mut self.distances {
            draft.write(|kind, out| match kind {
                Kind::Npy => output::npy(out, &[n, n], distances),
                Kind::Png => {
                    let mut picture = HeatMap::new(n, n)?;
                    picture.push(distances)?;
                    Ok(picture.finish(out)?)
                }
                Kind::Csv => {
                    let mut csv = Csv::new(out);
                    csv.names(header())?;
                    names
                        .iter()
                        .zip(distances.chunks(n))
                        .try_for_each(|(name, row)| csv.row([name], row))?;
                    Ok(csv.finish()?)
                }
            })?;
        }
        if let Some(draft) = &mut self.predecessors {
            let name = |&vertex: &i32| {
                usize::try_from(vertex).ok().and_then(|it| names.get(it)).unwrap_or_default()
            };
            draft.write(|kind, out| match kind {
                Kind::Csv => {
                    let mut csv = Csv::new(out);
                    csv.names(header())?;
                    for (source, row) in names.iter().zip(predecessors.chunks(n)) {
                        csv.names([source].into_iter().chain(row.iter().map(name)))?;
                    }
                    Ok(csv.finish()?)
                }
                _ => output::npy(out, &[n, n], predecessors),
            })?;
        }
        self.distances.into_iter().chain(self.predecessors).try_for_each(Draft::finish)
    }
}
