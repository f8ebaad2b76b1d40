//! The GPU, and its clock.

use ferrokern::cuda::{Buffer, Device, Stream};
use ferrokern::{Backend, Context, ContextBuilder, Element, Result};
use ferrokern_test_support::driver::{Current, Event};
use std::fmt;
use std::ops::Range;

pub struct Gpu {
    pub context: Context,
    pub device: Device,
    pub stream: Stream,
    start: Event,
    end: Event,
    /// Last, so that it outlives the events.
    _current: Current,
}

impl Gpu {
    pub fn open() -> Result<Self> {
        Self::with(Context::builder())
    }

    pub fn with(settings: ContextBuilder) -> Result<Self> {
        let context = settings.backend(Backend::Cuda).build()?;
        let device = context.device()?;
        let stream = Stream::new(&device)?;
        let _current = Current::primary();
        Ok(Self { context, device, stream, start: Event::timed(), end: Event::timed(), _current })
    }

    /// The seconds between two events on either side of `call`.
    pub fn time(&self, call: impl FnOnce()) -> f64 {
        // SAFETY: `self` owns the stream.
        let record = |event: &Event| unsafe { event.record(self.stream.as_raw()) };
        record(&self.start);
        call();
        record(&self.end);
        self.end.seconds_since(&self.start)
    }

    /// Times the second of two calls that only enqueue, so the GPU never waits for the host.
    pub fn time_enqueued(&self, mut call: impl FnMut()) -> f64 {
        call();
        self.time(call)
    }

    /// The host time of a call that only enqueues.
    pub fn time_enqueueing(&self, mut call: impl FnMut()) -> f64 {
        // Few enough that the driver's queue never fills.
        const CALLS: u32 = 100;
        let seconds = crate::timing::wall_seconds(|| (0..CALLS).for_each(|_| call()));
        self.stream.synchronize().unwrap();
        seconds / f64::from(CALLS)
    }

    pub fn zeroed<T: Element>(&self, len: usize) -> Buffer<T> {
        Buffer::zeroed(&self.device, len).unwrap()
    }

    pub fn read<T: Element>(&self, buffer: &Buffer<T>, range: Range<usize>) -> Vec<T> {
        self.stream.to_vec(buffer.slice(range).unwrap()).unwrap()
    }

    pub fn fill<T: Element>(&self, buffer: &mut Buffer<T>, range: Range<usize>, value: T) {
        let values = vec![value; range.len()];
        self.stream.upload(&values[..], buffer.slice_mut(range).unwrap()).unwrap();
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.device.driver_version();
        let (name, ptx) = (self.device.name(), self.device.ptx_target());
        write!(formatter, "{name}, CUDA {major}.{minor}, PTX for {ptx}")
    }
}
