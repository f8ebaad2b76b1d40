use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A size from 1 to 2^bits, with every magnitude equally likely.
fn size(bits: u32) -> impl Strategy<Value = usize> {
    (0..=bits).prop_flat_map(|bits| (1_usize << bits).div_ceil(2)..=1 << bits)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        max_global_rejects: 100_000,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Shapes too large for any test to allocate: up to 512 GiB.
    #[test]
    fn every_plan_keeps_to_the_limits_of_the_kernels(
        rows in size(38),
        cols in size(38),
        padding in 0..70_usize,
        wide in any::<bool>(),
        over in prop::sample::select(vec![Over::All, Over::EachRow, Over::EachColumn]),
        multiprocessors in 1..400_u32,
    ) {
        let size = if wide { 8 } else { 1 };
        let pitch = (cols + padding) * size;
        prop_assume!(rows.saturating_mul(pitch) <= 1 << 39);
        let matrix = match wide {
            true => RawMatrix::new(std::ptr::dangling::<f64>(), rows, cols, pitch),
            false => RawMatrix::new(std::ptr::dangling::<u8>(), rows, cols, pitch),
        };
        let plan = Plan::new(matrix.unwrap(), over, 8, multiprocessors);

        prop_assert!(plan.partial_bytes() <= PARTIALS_BYTES.max((rows * pitch) >> 13));
        let (wide, high) = (u64::from(plan.grid.0), u64::from(plan.grid.1));
        prop_assert!((1..1 << 31).contains(&wide) && (1..=MAX_GRID_HEIGHT).contains(&high));
        match plan.pass {
            Pass::ShortRows(pass) => prop_assert!(wide * short_rows::ROWS_PER_BLOCK >= pass.rows),
            Pass::Rows(pass) => {
                let segments = u64::from(pass.segments);
                prop_assert!(segments * u64::from(pass.segment_bytes) >= pass.row_bytes);
                prop_assert!(wide * u64::from(THREADS / pass.group) >= pass.rows * segments);
            }
            Pass::Columns(pass) => {
                prop_assert!(wide * u64::from(pass.across) * VECTOR_BYTES >= pass.row_bytes);
                prop_assert!(high * pass.slice_rows >= pass.rows);
                prop_assert!(pass.slice_rows <= u64::from(THREADS / pass.across) * MAX_THREAD_ROWS);
            }
        }
    }
}
