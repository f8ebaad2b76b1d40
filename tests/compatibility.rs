//! A program that uses the whole Rust API of release 0.1. A change that breaks it breaks users:
//! add to it, and never edit what is here.

use ferrokern::cuda::{self, Buffer, Device, Matrix, Stream};
use ferrokern::{
    AddElement, Backend, BatchReport, Context, ContextBuilder, Element, Error, ErrorKind, MatMut,
    MatRef, MeanElement, Over, PathOptions, Report, Result, Weight, shortest_path,
};
use ferrokern_test_support::emulator;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::ControlFlow;

const X: f32 = <f32 as Weight>::NO_EDGE;
const WEIGHTS: [f32; 9] = [0.0, 4.0, 9.0, X, 0.0, 3.0, X, X, 0.0];
const DISTANCES: [f32; 9] = [0.0, 4.0, 7.0, X, 0.0, 3.0, X, X, 0.0];

/// The traits that each type promises.
const _: fn() = || {
    fn shared<T: Send + Sync + Debug>() {}
    fn handle<T: Send + Sync + Debug + Clone + 'static>() {}
    fn choice<T: Send + Sync + Debug + Copy + Eq + Hash>() {}
    fn element<T: Element + Copy + Default + PartialOrd + Display>() {}
    fn add<T: AddElement>() {}
    fn mean<T: MeanElement>() {}
    fn weight<T: Weight>() {}
    fn error<T: std::error::Error>() {}
    fn printed<T: Display>() {}
    fn copied<T: Copy>() {}
    let _ = [handle::<Context>, handle::<ContextBuilder>, handle::<Device>, handle::<Error>];
    let _ = [handle::<Report>, handle::<BatchReport>, error::<Error>];
    let _ = [choice::<Backend>, choice::<ErrorKind>, choice::<Over>];
    let _ = [shared::<MatRef<u8>>, shared::<MatMut<u8>>, shared::<Stream>, shared::<Buffer<u8>>];
    let _ = [shared::<Matrix<u8>>, shared::<cuda::MatRef<u8>>, shared::<cuda::MatMut<u8>>];
    let _ = [copied::<MatRef<u8>>, copied::<cuda::MatRef<u8>>];
    let _ = [printed::<Backend>, printed::<Matrix<u8>>, printed::<cuda::MatRef<u8>>];
    let _ = [add::<u8>, add::<i32>, add::<i64>, add::<f32>, add::<f64>, element::<u16>];
    let _ = [mean::<u8>, mean::<u16>, mean::<i32>, mean::<f32>, mean::<f64>];
    let _ = [weight::<i32>, weight::<f32>, weight::<f64>];
    use ErrorKind::{
        Cancelled, Driver, InvalidInput, NegativeCycle, OutOfMemory, Overflow, Unavailable,
    };
    let _ = [InvalidInput, Unavailable, OutOfMemory, NegativeCycle, Overflow, Cancelled, Driver];
};

fn context() -> Result<Context> {
    emulator::load();
    Context::builder().backend("cpu".parse()?).device(0).threads(2).portable_ptx(true).build()
}

#[test]
fn settings() -> Result<()> {
    assert!(!context()?.cpu_instructions().is_empty() && Context::new().is_ok());
    assert_eq!([Backend::default(), "cuda".parse()?], [Backend::Auto, Backend::Cuda]);
    let device: Device = context()?.device()?;
    assert_eq!((device.name(), device.ptx_target()), ("ferrokern emulator", "sm_70"));
    assert_eq!([device.compute_capability(), device.driver_version()], [(9_u32, 0_u32), (13, 0)]);
    let (free, total): (usize, usize) = device.memory()?;
    assert!(free <= total);
    device.synchronize()
}

#[test]
fn add_and_mean_on_host_memory() -> Result<()> {
    let (context, mut cells) = (context()?, [0; 6]);
    let report: Report = context.add(&[1, 2, 3, 4, 5, 6], &[1; 6], &mut cells)?;
    assert!(report.backend() == Backend::Cpu && report.fallback_reason().is_none());
    context.add_assign(&mut cells, &[-1; 6])?;
    let start = cells.as_mut_ptr();
    // SAFETY: `cells` has six elements, and nothing else uses it.
    let mut matrix = unsafe {
        context.add_raw(6, start, start, start)?;
        assert_eq!(MatRef::from_raw_parts(start, 2, 3, 0)?.cols(), 3);
        MatMut::from_raw_parts(start, 2, 3, 12)?
    };
    let corner = matrix.view_mut().transpose().window(1.., ..=0)?;
    assert_eq!((corner.rows(), corner.cols()), (2, 1));
    let mut means = [0.0; 5];
    context.mean(corner.view(), Over::All, &mut means[..1])?;
    context.mean(
        MatRef::new(&cells, 2, 3)?.window(.., 1..)?,
        Over::EachColumn,
        &mut means[1..3],
    )?;
    context.mean(MatRef::with_pitch(&cells, 2, 2, 16)?, Over::EachRow, &mut means[3..])?;
    assert_eq!(means, [5.0, 7.0, 9.0, 3.0, 11.0]);
    assert_eq!(
        [MatRef::from(&cells[..]).transpose().rows(), MatMut::from(&mut cells[..]).cols()],
        [6; 2]
    );
    Ok(())
}

#[test]
fn paths_on_host_memory() -> Result<()> {
    let (context, mut cells, mut trees, mut done) = (context()?, WEIGHTS, [0; 9], 0.0);
    let options = PathOptions::new().predecessors(&mut trees).progress(|fraction: f64| {
        done = fraction;
        ControlFlow::Continue(())
    });
    context.floyd_warshall_with(MatMut::new(&mut cells, 3, 3)?, options)?;
    assert_eq!((cells, done), (DISTANCES, 1.0));
    assert_eq!(shortest_path(&trees, 3, 0, 2)?, Some(vec![0, 1, 2]));

    let error: Error = context.floyd_warshall(MatMut::with_pitch(&mut [-1], 1, 1, 4)?).unwrap_err();
    let details = (error.kind(), error.vertex(), error.cell(), error.driver_code());
    assert_eq!(details, (ErrorKind::NegativeCycle, Some(0), None, None));

    let batch = context.floyd_warshall_batch(2, 1, &mut [1.0, f64::NAN], PathOptions::default())?;
    let failures: Vec<_> = batch.failures().map(|(graph, error)| (graph, error.cell())).collect();
    assert_eq!((batch.report().backend(), failures), (Backend::Cpu, vec![(1, Some((0, 0)))]));
    Ok(())
}

#[test]
fn add_and_mean_on_device_memory() -> Result<()> {
    let device = context()?.device()?;
    let owner = Stream::new(&device)?;
    // SAFETY: `owner` outlives it.
    let stream = unsafe { Stream::from_raw(&device, owner.as_raw()) };
    let (terms, mut sums) =
        (Buffer::from_slice(&device, &[1, 2, 3, 4])?, Buffer::zeroed(&device, 4)?);
    assert!(sums.len() == 4 && !sums.is_empty());
    stream.add(&terms, &terms, &mut sums)?;
    stream.add_assign(sums.slice_mut(2..)?, terms.slice(..2)?)?;
    // SAFETY: each buffer has four elements, and outlives the work.
    let (square, mut same) = unsafe {
        stream.add(
            &terms,
            &sums,
            cuda::MatMut::from_raw_parts(&device, sums.as_ptr(), 1, 4, 0)?,
        )?;
        let square = cuda::MatRef::from_raw_parts(&device, sums.as_ptr(), 2, 2, 0)?;
        (square, cuda::MatMut::from_raw_parts(&device, terms.as_ptr(), 1, 4, 0)?.reshape(2, 2, 8)?)
    };
    stream.copy(square, same.view_mut().window(.., ..)?)?;
    assert_eq!([square.rows(), square.cols(), same.rows(), same.cols()], [2; 4]);
    let mut means = Buffer::zeroed(&device, 2)?;
    stream.mean(same.view().reshape(2, 2, 0)?.window(.., ..)?, Over::EachRow, &mut means)?;
    stream.synchronize()?;
    assert_eq!(stream.to_vec(&means)?, [4.5, 12.0]);
    Ok(())
}

#[test]
fn paths_on_device_memory() -> Result<()> {
    let device = context()?.device()?;
    let (stream, mut matrix) = (Stream::new(&device)?, Matrix::<f32>::zeroed(&device, 3, 3)?);
    assert!((matrix.rows(), matrix.cols()) == (3, 3) && matrix.pitch_bytes() >= 12);
    assert!(!matrix.as_ptr().is_null());
    stream.upload(MatRef::new(&WEIGHTS, 3, 3)?, &mut matrix)?;
    let mut trees = Buffer::zeroed(&device, 9)?;
    let options =
        cuda::PathOptions::new().predecessors(&mut trees).progress(|_| ControlFlow::Continue(()));
    stream.floyd_warshall_with(matrix.view_mut(), options)?;
    stream.floyd_warshall(&mut matrix)?;
    let mut cells = [0.0; 9];
    stream.download(matrix.view(), MatMut::new(&mut cells, 3, 3)?)?;
    assert_eq!(cells, DISTANCES);
    assert_eq!(stream.to_vec(&trees)?[..3], [-1, 0, 1]);

    let mut loops = Buffer::from_slice(&device, &[1, -1])?;
    let batch: BatchReport =
        stream.floyd_warshall_batch(2, 1, &mut loops, cuda::PathOptions::default())?;
    assert_eq!(batch.failures().map(|(graph, _)| graph).collect::<Vec<_>>(), [1]);
    Ok(())
}
