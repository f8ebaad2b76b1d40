//! NumPy's `.npy` files, in either order and of either endianness.

use super::zeros::Zeros;
use crate::array::{Array, Cells, shape_text};
use crate::graph::{Cell, Graph, Names, Network, Rules};
use crate::memory::{Memory, reserve};
use anyhow::{Context, Result, anyhow, bail};
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use std::io::{self, BufReader, Read};

struct Npy {
    file: NpyFile<BufReader<Box<dyn Read>>>,
    shape: Vec<usize>,
    is_column_major: bool,
}

impl Npy {
    fn open(reader: Box<dyn Read>) -> Result<Self> {
        let reader = BufReader::with_capacity(1 << 16, reader);
        let file = NpyFile::new(reader).ok().context("the .npy header is damaged or cut short")?;
        let shape = file.shape().iter().map(|&side| side as usize).collect();
        Ok(Self { is_column_major: file.order() == Order::Fortran, shape, file })
    }

    fn element_type(&self) -> Option<(TypeChar, u64)> {
        let DType::Plain(plain) = self.file.dtype() else { return None };
        Some((plain.type_char(), plain.size_field()))
    }

    fn unknown_type(&self) -> anyhow::Error {
        anyhow!(
            "the elements are {}; use bool, an integer type, float32 or float64",
            self.file.dtype().descr()
        )
    }

    /// The elements in the order of the file.
    fn elements<S: Deserialize>(self) -> Result<impl Iterator<Item = Result<S>>> {
        Ok(self.file.data()?.map(|element| element.map_err(cut_short)))
    }

    /// The elements in row-major order.
    fn into_vec<S, T>(self, memory: Memory) -> Result<Vec<T>>
    where
        S: Deserialize,
        T: Copy + TryFrom<S>,
    {
        let (shape, is_column_major) = (self.shape.clone(), self.is_column_major);
        let len = shape.iter().map(|&side| side as f64).product::<f64>();
        let bytes = len * size_of::<T>() as f64 * if is_column_major { 2.0 } else { 1.0 };
        memory.check(bytes, || format!("an array of {}", shape_text(&shape)))?;
        let mut cells = Vec::new();
        reserve(&mut cells, len as usize)?;
        for element in self.elements::<S>()? {
            cells.push(T::try_from(element?).ok().context("an element is too large for int64")?);
        }
        if !is_column_major || cells.is_empty() {
            return Ok(cells);
        }
        // The last axis is the fastest in the result, and the slowest in the file.
        let stored_at = |index: usize| {
            let step = |(rest, at), &side: &usize| (rest / side, at * side + rest % side);
            shape.iter().rev().fold((index, 0), step).1
        };
        let mut reordered = Vec::new();
        reserve(&mut reordered, cells.len())?;
        reordered.extend((0..cells.len()).map(|index| cells[stored_at(index)]));
        Ok(reordered)
    }

    fn into_graph<S: Deserialize, T: Cell>(
        self,
        weight: fn(S) -> f64,
        rules: &Rules,
    ) -> Result<Graph<T>> {
        let n = match self.shape[..] {
            [rows, columns] if rows == columns => rows,
            _ => bail!("a graph needs a square matrix, but this is {}", shape_text(&self.shape)),
        };
        rules.check_size(n, 0)?;
        let mut graph =
            Graph::new(Network { names: Names::counted(0, n), ..Network::default() }, rules)?;
        let (mut zeros, is_column_major) = (Zeros::default(), self.is_column_major);
        let places = (0..n).flat_map(|outer| (0..n).map(move |inner| (outer, inner)));
        for ((outer, inner), element) in places.zip(self.elements()?) {
            let (row, column) = if is_column_major { (inner, outer) } else { (outer, inner) };
            let number = weight(element?);
            zeros.see(row, column, number);
            let place = || format!("row {row}, column {column}");
            if let Some(weight) = rules.weight(number).with_context(place)? {
                graph.link(row, column, weight);
            }
        }
        graph.notes.extend(zeros.note(rules));
        Ok(graph)
    }
}

fn cut_short(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => anyhow!("the file ends before its array does"),
        _ => error.into(),
    }
}

pub fn read_array(reader: Box<dyn Read>, memory: Memory) -> Result<Array> {
    let npy = Npy::open(reader)?;
    let shape = npy.shape.clone();
    let cells = match npy.element_type() {
        Some((TypeChar::Bool, 1)) => Cells::U8(npy.into_vec::<bool, _>(memory)?),
        Some((TypeChar::Uint, 1)) => Cells::U8(npy.into_vec::<u8, _>(memory)?),
        Some((TypeChar::Uint, 2)) => Cells::U16(npy.into_vec::<u16, _>(memory)?),
        Some((TypeChar::Uint, 4)) => Cells::I64(npy.into_vec::<u32, _>(memory)?),
        Some((TypeChar::Uint, 8)) => Cells::I64(npy.into_vec::<u64, _>(memory)?),
        Some((TypeChar::Int, 1)) => Cells::I32(npy.into_vec::<i8, _>(memory)?),
        Some((TypeChar::Int, 2)) => Cells::I32(npy.into_vec::<i16, _>(memory)?),
        Some((TypeChar::Int, 4)) => Cells::I32(npy.into_vec::<i32, _>(memory)?),
        Some((TypeChar::Int, 8)) => Cells::I64(npy.into_vec::<i64, _>(memory)?),
        Some((TypeChar::Float, 4)) => Cells::F32(npy.into_vec::<f32, _>(memory)?),
        Some((TypeChar::Float, 8)) => Cells::F64(npy.into_vec::<f64, _>(memory)?),
        _ => return Err(npy.unknown_type()),
    };
    Ok(Array { shape, cells, row_names: Vec::new(), column_names: Vec::new(), note: None })
}

/// Infinity is no edge. So are `False`, and the largest `int32` or `int64`.
pub fn read_graph<T: Cell>(reader: Box<dyn Read>, rules: &Rules) -> Result<Graph<T>> {
    fn edge_if(is_edge: bool, weight: f64) -> f64 {
        if is_edge { weight } else { f64::INFINITY }
    }
    let npy = Npy::open(reader)?;
    match npy.element_type() {
        Some((TypeChar::Bool, 1)) => npy.into_graph(|it| edge_if(it, 1.0), rules),
        Some((TypeChar::Uint, 1)) => npy.into_graph(u8::into, rules),
        Some((TypeChar::Uint, 2)) => npy.into_graph(u16::into, rules),
        Some((TypeChar::Uint, 4)) => npy.into_graph(u32::into, rules),
        Some((TypeChar::Uint, 8)) => npy.into_graph(|it: u64| it as f64, rules),
        Some((TypeChar::Int, 1)) => npy.into_graph(i8::into, rules),
        Some((TypeChar::Int, 2)) => npy.into_graph(i16::into, rules),
        Some((TypeChar::Int, 4)) => {
            npy.into_graph(|it: i32| edge_if(it < i32::MAX, it.into()), rules)
        }
        Some((TypeChar::Int, 8)) => {
            npy.into_graph(|it: i64| edge_if(it < i64::MAX, it as f64), rules)
        }
        Some((TypeChar::Float, 4)) => npy.into_graph(f32::into, rules),
        Some((TypeChar::Float, 8)) => npy.into_graph(f64::into, rules),
        _ => Err(npy.unknown_type()),
    }
}
