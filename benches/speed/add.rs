//! The rows for add.

use crate::gpu::Gpu;
use crate::harness::Bench;
use crate::pattern::{Pattern, probes};
use crate::row::Row;
use crate::timing::{Repeat, wall_seconds};
use ferrokern::{AddElement, Backend, Context};
use ferrokern_test_support::Number;
use serde_json::json;
use std::marker::PhantomData;
use std::ops::Range;

const ALIGNED: [usize; 3] = [0, 0, 0];
const SHIFTED: [usize; 3] = [1, 2, 3];

#[derive(Clone, Copy)]
pub struct Add<T> {
    len: usize,
    /// The elements by which a, b and out start after an aligned address.
    offsets: [usize; 3],
    element: PhantomData<T>,
}

impl<T: Number + AddElement> Add<T> {
    pub fn new(len: usize) -> Self {
        Self { len, offsets: ALIGNED, element: PhantomData }
    }

    pub fn shifted(self, offsets: [usize; 3]) -> Self {
        Self { offsets, ..self }
    }

    pub fn row(self, group: &str) -> Row {
        let Self { len, offsets: offsets @ [a, b, out], .. } = self;
        let shift = if offsets == ALIGNED { String::new() } else { format!("+{a},{b},{out}") };
        Row {
            bytes: Some(3 * len * size_of::<T>()),
            work: Some(json!({ "op": "add", "type": T::NAME, "len": len, "offsets": offsets })),
            ..Row::named(format!("{group}/add/{}/{len}{shift}", T::NAME))
        }
    }

    fn ranges(self) -> [Range<usize>; 3] {
        self.offsets.map(|offset| offset..offset + self.len)
    }

    fn check(self, inputs: &[Pattern<T>; 2], read: impl Fn(Range<usize>) -> Vec<T>) {
        let [a, b, out] = self.offsets;
        for probe in probes(self.len, 1 << 16) {
            for (actual, index) in read(probe.start + out..probe.end + out).into_iter().zip(probe) {
                assert_eq!(
                    actual,
                    inputs[0].at(a + index).plus(inputs[1].at(b + index)),
                    "{index}"
                );
            }
        }
    }

    pub fn on_device(self, gpu: &Gpu, repeat: Repeat<'_>) {
        self.on_device_timed(gpu, repeat, |add| gpu.time_enqueued(add));
    }

    fn on_device_timed(
        self,
        gpu: &Gpu,
        repeat: Repeat<'_>,
        time: impl Fn(&mut dyn FnMut()) -> f64,
    ) {
        let inputs = [1, 2].map(Pattern::new);
        let [in_a, in_b, in_out] = self.ranges();
        let (a, b) = (inputs[0].on_device(gpu, in_a.end), inputs[1].on_device(gpu, in_b.end));
        let (a, b) = (a.slice(in_a).unwrap(), b.slice(in_b).unwrap());
        let mut out = gpu.zeroed(in_out.end);
        let mut sums = out.slice_mut(in_out).unwrap();
        repeat(&mut || time(&mut || gpu.stream.add(a, b, sums.view_mut()).unwrap()));
        self.check(&inputs, |range| gpu.read(&out, range));
    }

    /// Returns the back end that ran.
    pub fn on_host(self, context: &Context, repeat: Repeat<'_>) -> Backend {
        let inputs = [1, 2].map(Pattern::new);
        let [in_a, in_b, in_out] = self.ranges();
        let (a, b) = (inputs[0].on_host(in_a.end), inputs[1].on_host(in_b.end));
        let mut out = vec![T::POISON; in_out.end];
        let (a, b, sums) = (&a[in_a], &b[in_b], &mut out[in_out]);
        let mut ran = Backend::Auto;
        repeat(&mut || wall_seconds(|| ran = context.add(a, b, sums).unwrap().backend()));
        self.check(&inputs, |range| out[range].to_vec());
        ran
    }
}

pub fn gpu_rows(bench: &mut Bench, gpu: &Gpu) {
    fn row<T: Number + AddElement>(bench: &mut Bench, gpu: &Gpu, offsets: [usize; 3], rate: f64) {
        let add = Add::<T>::new(bench.size(1 << 30, 1 << 14) / size_of::<T>()).shifted(offsets);
        bench.row(add.row("gpu").at_least(rate), |repeat| add.on_device(gpu, repeat));
    }
    // The f32 targets are PyTorch's figures.
    row::<f32>(bench, gpu, ALIGNED, 3018.0);
    row::<f32>(bench, gpu, SHIFTED, 2991.0);
    row::<u8>(bench, gpu, ALIGNED, 2900.0);
    row::<i32>(bench, gpu, ALIGNED, 2900.0);
    row::<i64>(bench, gpu, ALIGNED, 2900.0);
    row::<f64>(bench, gpu, ALIGNED, 2900.0);
    bench.row(Row::named("gpu/enqueue/add").within(5e-6), |repeat| {
        Add::<f32>::new(1000).on_device_timed(gpu, repeat, |add| gpu.time_enqueueing(add));
    });
}

pub fn cpu_rows(bench: &mut Bench, cpu: &Context) {
    fn row<T: Number + AddElement>(bench: &mut Bench, cpu: &Context, offsets: [usize; 3]) {
        let add = Add::<T>::new(bench.size(1 << 27, 1 << 11) / size_of::<T>()).shifted(offsets);
        bench.row(add.row("cpu"), |repeat| _ = add.on_host(cpu, repeat));
    }
    row::<f32>(bench, cpu, ALIGNED);
    row::<f32>(bench, cpu, SHIFTED);
    row::<u8>(bench, cpu, ALIGNED);
    row::<f64>(bench, cpu, ALIGNED);
    for len in [1000, 10_000, 100_000, 1_000_000] {
        let add = Add::<f32>::new(len);
        bench.row(add.row("cpu"), |repeat| _ = add.on_host(cpu, repeat));
    }
}
