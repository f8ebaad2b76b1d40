use ferrokern::{Context, MatMut, MatRef, Over, PathOptions, Result};

fn predecessors_in_the_matrix(context: &Context, mut x: Vec<i32>) -> Result<()> {
    let options = PathOptions::new().predecessors(&mut x);
    context.floyd_warshall_with(MatMut::new(&mut x, 2, 2)?, options).map(drop)
}

fn view_of_a_freed_vector(context: &Context, x: Vec<i32>) -> Result<()> {
    let view = MatRef::new(&x, 2, 2)?;
    drop(x);
    context.mean(view, Over::All, &mut [0.0]).map(drop)
}

fn main() {}
