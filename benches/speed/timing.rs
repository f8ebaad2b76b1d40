//! Takes samples.

use criterion::{Criterion, SamplingMode, Throughput};
use std::time::{Duration, Instant};

/// Makes one call, and returns the seconds that count.
pub type Sample<'a> = &'a mut dyn FnMut() -> f64;

/// A job sets up its data, hands its sample to this, and then checks the last result.
pub type Repeat<'a> = &'a mut dyn FnMut(Sample<'_>);

/// Host time.
pub fn wall_seconds(call: impl FnOnce()) -> f64 {
    let start = Instant::now();
    call();
    start.elapsed().as_secs_f64()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// At least three samples, and more for about `seconds`. The median discards the cold first one.
pub fn sample_for(seconds: f64, sample: Sample<'_>) -> Vec<f64> {
    let mut samples = vec![sample()];
    let start = Instant::now();
    while samples.len() < 3 || start.elapsed().as_secs_f64() < seconds {
        samples.push(sample());
    }
    samples
}

/// Lets criterion sample and report, and returns each sample that it took.
pub fn sample_with_criterion(
    criterion: &mut Criterion,
    name: &str,
    bytes: Option<usize>,
    sample: Sample<'_>,
) -> Vec<f64> {
    const SAMPLES: u32 = 10;
    let mut samples = vec![sample()];
    let once = Duration::from_secs_f64(wall_seconds(|| samples.push(sample())));
    let (group, function) = name.split_once('/').unwrap_or((name, name));
    let mut group = criterion.benchmark_group(group);
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(SAMPLES as usize)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time((once * SAMPLES * 2).max(Duration::from_secs(1)));
    if let Some(bytes) = bytes {
        group.throughput(Throughput::BytesDecimal(bytes as u64));
    }
    group.bench_function(function, |bencher| {
        bencher.iter_custom(|calls| {
            let before = samples.len();
            samples.extend((0..calls).map(|_| sample()));
            Duration::from_secs_f64(samples[before..].iter().sum())
        });
    });
    samples
}
