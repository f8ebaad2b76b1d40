//! What `paths` prints.

use super::solve::Solution;
use crate::cell::Cell;
use crate::reading;
use crate::terminal::{field, rounded};
use anyhow::Result;
use ferrokern::shortest_path;
use serde_json::json;
use std::borrow::Cow;

pub struct Summary<'a, T> {
    solution: &'a Solution<T>,
    unreachable_pairs: usize,
    distance_sum: f64,
    diameter: f64,
    route: Option<Route<'a>>,
}

struct Route<'a> {
    from: Cow<'a, str>,
    to: Cow<'a, str>,
    distance: Option<f64>,
    path: Option<Vec<Cow<'a, str>>>,
}

impl<'a> Route<'a> {
    fn new<T: Cell>(solution: &'a Solution<T>, from: usize, to: usize) -> Result<Self> {
        let Solution { names, distances, predecessors, .. } = solution;
        let path = shortest_path(predecessors, names.len(), from, to)?;
        let name = |vertex| names.get(vertex).unwrap_or_default();
        Ok(Self {
            from: name(from),
            to: name(to),
            distance: path.as_ref().map(|_| distances[from * names.len() + to].as_printed()),
            path: path.map(|path| path.into_iter().map(name).collect()),
        })
    }
}

impl<'a, T: Cell> Summary<'a, T> {
    pub fn new(solution: &'a Solution<T>, ends: Option<(usize, usize)>) -> Result<Self> {
        let (mut unreachable_pairs, mut distance_sum, mut diameter) = (0, 0.0, T::default());
        for row in solution.distances.chunks(solution.names.len()) {
            // Summing by rows keeps the rounding error in proportion to n, not n squared.
            let mut row_sum = 0.0;
            for &distance in row {
                if distance == T::NO_EDGE {
                    unreachable_pairs += 1;
                } else {
                    row_sum += distance.into();
                    diameter = if distance > diameter { distance } else { diameter };
                }
            }
            distance_sum += row_sum;
        }
        let route = ends.map(|(from, to)| Route::new(solution, from, to)).transpose()?;
        let diameter = diameter.as_printed();
        Ok(Self { solution, unreachable_pairs, distance_sum, diameter, route })
    }

    pub fn json(&self) -> String {
        let mut object = json!({
            "vertices": self.solution.names.len(),
            "edges": self.solution.edges,
            "unreachable_pairs": self.unreachable_pairs,
            "distance_sum": self.distance_sum,
            "diameter": self.diameter,
            "backend": self.solution.backend.to_string(),
            "seconds": self.solution.seconds,
            "read": reading::json(&self.solution.reading),
        });
        if let Some(route) = &self.route {
            object["distance"] = json!(route.distance);
            object["path"] = json!(route.path);
        }
        object.to_string()
    }

    pub fn lines(&self) -> Vec<String> {
        let Solution { names, reading, edges, backend, seconds, .. } = self.solution;
        let mut lines = reading::lines(reading);
        lines.extend([
            field("vertices", format_args!("{} ({names})", names.len())),
            field("edges", edges),
            field("unreachable pairs", self.unreachable_pairs),
            field("distance sum", rounded(self.distance_sum)),
            field("diameter", rounded(self.diameter)),
            field("solved on", format_args!("{backend} in {seconds:.3} s")),
        ]);
        match &self.route {
            Some(Route { distance: Some(distance), path: Some(path), .. }) => {
                lines.push(field("distance", rounded(*distance)));
                lines.push(field("path", path.join(" -> ")));
            }
            Some(Route { from, to, .. }) => {
                lines.push(field("path", format_args!("none from {from} to {to}")));
            }
            None => {}
        }
        lines
    }
}
