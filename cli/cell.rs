//! The types that graphs are solved in.

use crate::terminal::exact;

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default)]
pub enum Precision {
    #[default]
    F64,
    F32,
    I32,
}

pub trait Cell:
    ferrokern::Weight + ferrokern_io::Weight + ferrokern_io::write::Element + Into<f64>
{
    /// Converts a number that the type can hold.
    fn from_weight(weight: f64) -> Self;

    /// The distance, or `None` for unreachable.
    fn finite(self) -> Option<f64> {
        (self != Self::NO_EDGE).then(|| self.into())
    }

    /// The number as it prints: widening 0.1 from `f32` would add digits that mean nothing.
    fn as_printed(self) -> f64 {
        exact(self).parse().unwrap_or(self.into())
    }
}

macro_rules! cells {
    ($($type:ty)*) => {$(
        impl Cell for $type {
            fn from_weight(weight: f64) -> Self {
                weight as Self
            }
        }
    )*};
}

cells!(f64 f32 i32);
