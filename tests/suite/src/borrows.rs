//! Safe code cannot free or alias memory that is in use. Each program differs from the first,
//! which compiles, only by its mistake. `device::ordering` covers work that is still in a stream.

macro_rules! program {
    ($name:ident, $attributes:literal, $body:literal) => {
        #[doc = concat!("```", $attributes)]
        /// use ferrokern::{Context, MatMut, MatRef, Over, PathOptions, Result, cuda};
        /// fn check(
        ///     context: &Context,
        ///     stream: &cuda::Stream,
        ///     (mut a, mut b): (cuda::Buffer<i32>, cuda::Buffer<i32>),
        ///     (mut x, mut y): (Vec<i32>, Vec<i32>),
        /// ) -> Result<()> {
        #[doc = $body]
        ///     Ok(())
        /// }
        /// ```
        struct $name;
    };
}

program!(Correct, "", "
    stream.add(&a, &a, &mut b)?;
    stream.copy(a.slice(..2)?, b.slice_mut(1..)?)?;
    let view = a.slice(..)?;
    stream.to_vec(view)?;
    stream.floyd_warshall_with(&mut a, cuda::PathOptions::new().predecessors(&mut b))?;
    let mut writer = a.slice_mut(..)?;
    stream.copy(writer.view(), &mut b)?;
    stream.copy(&b, writer.view_mut())?;
    stream.download(&a, MatMut::new(&mut x, 2, 2)?)?;
    context.mean(MatRef::new(&x, 2, 2)?, Over::All, &mut [0.0])?;
    context.floyd_warshall_with(MatMut::new(&mut x, 2, 2)?, PathOptions::new().predecessors(&mut y))?;
");

program!(OutputIsAnInput, "compile_fail,E0502", "stream.add(&a, &b, &mut b)?;");
program!(CopyOntoItself, "compile_fail,E0502", "stream.copy(a.slice(..2)?, a.slice_mut(1..)?)?;");
program!(WriteThroughAReader, "compile_fail,E0277", "stream.copy(&a, b.slice(..)?)?;");
program!(
    ViewOfAFreedBuffer,
    "compile_fail,E0505",
    "let view = a.slice(..)?; drop(a); stream.to_vec(view)?;"
);
program!(
    ReadWhileLentForWriting,
    "compile_fail,E0502",
    "let mut writer = a.slice_mut(..)?; stream.copy(writer.view(), writer.view_mut())?;"
);
program!(
    WriterUsedTwice,
    "compile_fail,E0382",
    "let writer = a.slice_mut(..)?; let twin = writer; stream.copy(&b, writer)?;"
);
program!(
    DevicePredecessorsInTheMatrix,
    "compile_fail,E0499",
    "stream.floyd_warshall_with(&mut a, cuda::PathOptions::new().predecessors(&mut a))?;"
);
program!(
    HostPredecessorsInTheMatrix,
    "compile_fail,E0499",
    "context.floyd_warshall_with(MatMut::new(&mut x, 2, 2)?, PathOptions::new().predecessors(&mut x))?;"
);
program!(
    HostViewOfAFreedVector,
    "compile_fail,E0505",
    "let view = MatRef::new(&x, 2, 2)?; drop(x); context.mean(view, Over::All, &mut [0.0])?;"
);
program!(
    HostMemoryGivenToAKernel,
    "compile_fail,E0277",
    "stream.copy(MatRef::new(&x, 2, 2)?, &mut b)?;"
);
program!(
    ForeignPointerInSafeCode,
    "compile_fail,E0133",
    "cuda::MatRef::from_raw_parts(&context.device()?, a.as_ptr(), 1, 1, 0)?;"
);
