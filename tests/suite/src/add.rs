//! add.

use crate::case::{assert_invalid, assert_same_bits, for_all};
use crate::rig::{Memory, Rig};
use ferrokern::{AddElement, Result, cuda};
use ferrokern_test_support::{Number, random_values};
use std::ptr::{null, null_mut};

cases! {
    InBothMemories: lengths_at_each_boundary<u8, i32, i64, f32, f64>;
    InBothMemories: three_alignments<u8, i32, i64, f32, f64>;
    InBothMemories: any_length_and_offsets<u8, i32, i64, f32, f64>;
    InBothMemories: long_arrays<u8, f64>;
    InBothMemories: integers_wrap;
    InBothMemories: special_floats<f32, f64>;
    InBothMemories: output_is_an_input_or_apart_from_it;
    InBothMemories: nothing_at_a_null_pointer;
    InBothMemories: unequal_lengths_are_refused;
}

/// Adds arrays that start at `offsets` in their allocations, into a third and in place.
pub fn check<T: Number + AddElement>(rig: &Rig, len: usize, offsets: [usize; 3], seed: u64) {
    trying!("{len} {} at offsets {offsets:?}", T::NAME);
    let [at_a, at_b, at_out] = offsets;
    let mut a = random_values::<T>(at_a + len, seed);
    let b = random_values::<T>(at_b + len, seed + 1);
    let mut out = vec![T::POISON; at_out + len + 17];
    let sums: Vec<T> = a[at_a..].iter().zip(&b[at_b..]).map(|(&a, &b)| a.plus(b)).collect();
    let expected_a = [&a[..at_a], &sums].concat();
    let expected_out = [&out[..at_out], &sums, &out[..17]].concat();
    if rig.memory == Memory::Host {
        let report = rig.context().add(&a[at_a..], &b[at_b..], &mut out[at_out..][..len]).unwrap();
        assert!(len == 0 || report.backend() == rig.backend());
        rig.context().add_assign(&mut a[at_a..], &b[at_b..]).unwrap();
    } else {
        let stream = rig.stream();
        let (mut on_a, on_b, mut on_out) = (rig.buffer(&a), rig.buffer(&b), rig.buffer(&out));
        let b = on_b.slice(at_b..).unwrap();
        stream
            .add(on_a.slice(at_a..).unwrap(), b, on_out.slice_mut(at_out..at_out + len).unwrap())
            .unwrap();
        stream.add_assign(on_a.slice_mut(at_a..).unwrap(), b).unwrap();
        (a, out) = (stream.to_vec(&on_a).unwrap(), stream.to_vec(&on_out).unwrap());
    }
    assert_same_bits(&out, &expected_out, "add");
    assert_same_bits(&a, &expected_a, "add_assign");
}

fn add<T: AddElement>(rig: &Rig, a: &[T], b: &[T], len: usize) -> Result<Vec<T>> {
    let mut out = vec![T::default(); len];
    if rig.memory == Memory::Host {
        return rig.context().add(a, b, &mut out).map(|_| out);
    }
    let (stream, mut out) = (rig.stream(), rig.buffer(&out));
    stream.add(&rig.buffer(a), &rig.buffer(b), &mut out)?;
    stream.to_vec(&out)
}

fn lengths_at_each_boundary<T: Number + AddElement>(rig: &Rig) {
    for boundary in [1, 2, 4, 8, 16, 32, 256, 512, 1024, 2048, 4096, 16384] {
        for len in boundary - 1..=boundary + 1 {
            check::<T>(rig, len, [0; 3], len as u64);
        }
    }
}

fn three_alignments<T: Number + AddElement>(rig: &Rig) {
    let lanes = 16 / size_of::<T>();
    // Every pair of offsets occurs for every two of the arrays.
    for (a, b) in (0..lanes).flat_map(|a| (0..lanes).map(move |b| (a, b))) {
        check::<T>(rig, 301, [a, b, (a + b) % lanes], 1);
    }
    for offset in 0..lanes {
        check::<T>(rig, 301, [offset; 3], 2);
        check::<T>(rig, 2, [offset, 0, lanes - 1], 3);
    }
}

fn any_length_and_offsets<T: Number + AddElement>(rig: &Rig) {
    let inputs = (0..20_000_usize, [0..40_usize, 0..40, 0..40], 0..1000_u64);
    for_all(24, inputs, |(len, offsets, seed)| check::<T>(rig, len, offsets, seed));
}

/// Long enough for several threads on the CPU, and several chunks of a copy to the device.
fn long_arrays<T: Number + AddElement>(rig: &Rig) {
    check::<T>(rig, rig.sized(9_000_003, 30_000_003) / size_of::<T>(), [1, 2, 3], 4);
}

fn integers_wrap(rig: &Rig) {
    assert_eq!(add(rig, &[255_u8; 40], &[3; 40], 40).unwrap(), [2; 40]);
    assert_eq!(add(rig, &[i32::MAX, i32::MIN], &[1, -1], 2).unwrap(), [i32::MIN, i32::MAX]);
    assert_eq!(add(rig, &[i64::MAX, 0xFFFF_FFFF], &[1, 1], 2).unwrap(), [i64::MIN, 1 << 32]);
}

fn special_floats<T: Number + AddElement>(rig: &Rig) {
    let (infinity, subnormal) = (f64::INFINITY, T::EPSILON * 4.0 / T::HIGHEST);
    let a = [infinity, T::HIGHEST, -0.0, subnormal, infinity, f64::NAN].map(T::of);
    let b = [1.0, T::HIGHEST, -0.0, subnormal, -infinity, 1.0].map(T::of);
    let sums = add(rig, &a, &b, 6).unwrap();
    assert_same_bits(&sums[..4], &[infinity, infinity, -0.0, 2.0 * subnormal].map(T::of), "add");
    assert!(sums[3].to_f64() > 0.0 && sums[4..].iter().all(|sum| sum.to_f64().is_nan()));
}

/// # Safety
///
/// Each pointer is to `len` elements in the rig's kind of memory, or `len` is one that is refused.
unsafe fn add_raw(
    rig: &Rig,
    len: usize,
    a: *const i32,
    b: *const i32,
    out: *mut i32,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if rig.memory == Memory::Host {
            return rig.context().add_raw(len, a, b, out).map(drop);
        }
        let (device, stream) = (rig.device(), rig.stream());
        let input = |start| cuda::MatRef::from_raw_parts(&device, start, 1, len, 0);
        stream.add(input(a)?, input(b)?, cuda::MatMut::from_raw_parts(&device, out, 1, len, 0)?)?;
        stream.synchronize()
    }
}

fn output_is_an_input_or_apart_from_it(rig: &Rig) {
    let add_within = |[a, b, out]: [usize; 3]| {
        let mut values = vec![1, 2, 3, 10, 20, 30];
        let buffer = (rig.memory == Memory::Device).then(|| rig.buffer(&values));
        let start = buffer.as_ref().map_or(values.as_mut_ptr(), cuda::Buffer::as_ptr);
        let at = |offset| start.wrapping_add(offset);
        // SAFETY: no offset is over 3.
        let result = unsafe { add_raw(rig, 3, at(a), at(b), at(out)) };
        (result, buffer.map_or(values, |buffer| rig.stream().to_vec(&buffer).unwrap()))
    };
    assert_eq!(add_within([0, 3, 0]).1, [11, 22, 33, 10, 20, 30]);
    assert_eq!(add_within([0, 3, 3]).1, [1, 2, 3, 11, 22, 33]);
    assert_eq!(add_within([0, 0, 0]).1, [2, 4, 6, 10, 20, 30]);
    for shifted in [[0, 0, 1], [1, 1, 0], [3, 1, 3]] {
        let (result, values) = add_within(shifted);
        assert_invalid(result, "overlap");
        assert_eq!(values, [1, 2, 3, 10, 20, 30]);
    }
}

fn nothing_at_a_null_pointer(rig: &Rig) {
    // SAFETY: each length is zero or refused.
    let add_null = |len| unsafe { add_raw(rig, len, null(), null(), null_mut()) };
    add_null(0).unwrap();
    assert_invalid(add_null(1), "null");
    assert_invalid(add_null(usize::MAX), "larger than any memory");
    check::<i32>(rig, 5, [0; 3], 0);
}

fn unequal_lengths_are_refused(rig: &Rig) {
    assert_invalid(add(rig, &[1, 2], &[1, 2, 3], 2), "length");
    assert_invalid(add(rig, &[1, 2], &[1, 2], 3), "length");
}
