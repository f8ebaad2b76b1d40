use ferrokern::Result;
use ferrokern::cuda::{Buffer, PathOptions, Stream};

fn output_is_an_input(stream: &Stream, a: Buffer<i32>, mut b: Buffer<i32>) -> Result<()> {
    stream.add(&a, &b, &mut b)
}

fn copy_onto_itself(stream: &Stream, mut a: Buffer<i32>) -> Result<()> {
    stream.copy(a.slice(..2)?, a.slice_mut(1..)?)
}

fn view_of_a_freed_buffer(stream: &Stream, a: Buffer<i32>) -> Result<()> {
    let view = a.slice(..)?;
    drop(a);
    stream.to_vec(view).map(drop)
}

fn read_while_lent_for_writing(stream: &Stream, mut a: Buffer<i32>) -> Result<()> {
    let mut writer = a.slice_mut(..)?;
    stream.copy(writer.view(), writer.view_mut())
}

fn writer_used_twice(stream: &Stream, mut a: Buffer<i32>, b: Buffer<i32>) -> Result<()> {
    let writer = a.slice_mut(..)?;
    let _twin = writer;
    stream.copy(&b, writer)
}

fn predecessors_in_the_matrix(stream: &Stream, mut a: Buffer<i32>) -> Result<()> {
    stream.floyd_warshall_with(&mut a, PathOptions::new().predecessors(&mut a))
}

fn main() {}
