//! A user's program, which .ci/install.sh builds outside the checkout.

use ferrokern::{Context, MatMut};

fn main() -> ferrokern::Result<()> {
    const X: f64 = f64::INFINITY;
    let mut distances = [0.0, 4.0, 9.0, X, 0.0, 3.0, X, X, 0.0];
    let report = Context::new()?.floyd_warshall(MatMut::new(&mut distances, 3, 3)?)?;
    println!("{} on {}", distances[2], report.backend());
    Ok(())
}
