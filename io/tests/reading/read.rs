//! Reads bytes, and describes the outcome in a form that is easy to compare.

use ferrokern_io::{Error, Graph, Options, Result, Source, read_graph};
use std::io::{Cursor, Write};

pub fn source(name: &str, bytes: impl AsRef<[u8]>) -> Source {
    Source::stream(name, Cursor::new(bytes.as_ref().to_vec()))
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn strings(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

pub fn read(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut Options)) -> Result<Graph> {
    read_graph(source("file", bytes), &options(change))
}

/// The arcs as `tail>head:weight`, in their order.
pub fn describe(graph: &Graph) -> String {
    let name = |vertex: &u32| graph.names().get(*vertex as usize).unwrap();
    let arcs = graph.tails().iter().zip(graph.heads()).zip(graph.weights());
    let arcs = arcs.map(|((tail, head), weight)| format!("{}>{}:{weight}", name(tail), name(head)));
    arcs.collect::<Vec<_>>().join(" ")
}

/// The arcs of a file that is read with nothing to remark.
#[track_caller]
pub fn arcs_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut Options)) -> String {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let graph = read(&bytes, change).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(graph.reading().notes, [""; 0], "{text}");
    describe(&graph)
}

#[track_caller]
pub fn arcs(bytes: impl AsRef<[u8]>) -> String {
    arcs_with(bytes, |_| ())
}

/// The arcs of a file that is read with a note.
#[track_caller]
pub fn noted(bytes: impl AsRef<[u8]>, words: &str) -> String {
    let graph = read(bytes, |_| ()).unwrap();
    assert!(graph.reading().notes.concat().contains(words), "{:?}", graph.reading());
    describe(&graph)
}

#[track_caller]
pub fn fails<T: std::fmt::Debug>(outcome: Result<T>, pieces: &[&str]) -> Error {
    let error = outcome.unwrap_err();
    assert!(pieces.iter().all(|piece| error.to_string().contains(piece)), "{pieces:?} in {error}");
    error
}

#[track_caller]
pub fn refused(bytes: impl AsRef<[u8]>, pieces: &[&str]) -> Error {
    fails(read(bytes, |_| ()), pieces)
}

pub fn npy<T: ferrokern_io::write::Element>(shape: &[usize], cells: &[T]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut file = ferrokern_io::write::Npy::new(&mut bytes, shape).unwrap();
    file.push(cells).unwrap();
    file.finish().unwrap();
    bytes
}

pub fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A sparse matrix of 3 x 3, as SciPy saves it.
pub fn npz(layout: &str, [a, b]: [(&str, &[i32]); 2], data: &[f64]) -> Vec<u8> {
    let header = "{'descr': '|S3', 'fortran_order': False, 'shape': (), }\n";
    let format =
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), layout.as_bytes()];
    zip(&[
        (&format!("{}.npy", a.0), npy(&[a.1.len()], a.1)),
        (&format!("{}.npy", b.0), npy(&[b.1.len()], b.1)),
        ("format.npy", format.concat()),
        ("shape.npy", npy(&[2], &[3_i64, 3])),
        ("data.npy", npy(&[data.len()], data)),
    ])
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}
