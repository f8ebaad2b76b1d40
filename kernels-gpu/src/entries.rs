//! Every kernel, named once. The list makes the PTX entry points, the host's handles and the
//! emulator's table.

use crate::add::Add;
use crate::kernel::{Handle, Kernel, Spec};
use crate::mean::{columns::Columns, finish::Finish, rows::Rows, short_rows::ShortRows};
use crate::paths::blocked::{Blocked, LARGE_SIDE, SMALL_SIDE};
use crate::paths::narrow::{Pack, Unpack};
use crate::paths::parents::{ListInbound, PickParents};
use crate::paths::semiring::{Narrow, NonNegativeF32, NonNegativeI32, Signed};
use crate::paths::{
    arcs::ListArcs, convert::Convert, small::Small, survey::Survey, trees::GrowTrees,
};

macro_rules! entries {
    ($($name:ident = $kernel:ty;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),* }

        $(pub const $name: Handle<<$kernel as Kernel>::Params> =
            Handle::of::<$kernel>(stringify!($name), Index::$name as usize);)*

        pub const SPECS: &[Spec] = &[$($name.spec),*];

        #[cfg(not(target_arch = "nvptx64"))]
        pub const ENTRIES: &[crate::kernel::Entry] =
            &[$(crate::kernel::Entry::of::<$kernel>(stringify!($name))),*];

        #[cfg(all(target_arch = "nvptx64", feature = "entries"))]
        #[allow(non_snake_case)]
        mod ptx {
            use super::*;
            $(
                #[unsafe(no_mangle)]
                unsafe extern "ptx-kernel" fn $name(params: <$kernel as Kernel>::Params) {
                    // SAFETY: the host launches it through its handle.
                    unsafe { <$kernel>::run(&params) }
                }
            )*
        }
    };
}

entries! {
    ADD_U8 = Add<u8>;
    ADD_I32 = Add<i32>;
    ADD_I64 = Add<i64>;
    ADD_F32 = Add<f32>;
    ADD_F64 = Add<f64>;

    MEAN_ROWS_U8 = Rows<u8>;
    MEAN_ROWS_U16 = Rows<u16>;
    MEAN_ROWS_I32 = Rows<i32>;
    MEAN_ROWS_F32 = Rows<f32>;
    MEAN_ROWS_F64 = Rows<f64>;
    MEAN_SHORT_ROWS_U8 = ShortRows<u8>;
    MEAN_SHORT_ROWS_U16 = ShortRows<u16>;
    MEAN_SHORT_ROWS_I32 = ShortRows<i32>;
    MEAN_SHORT_ROWS_F32 = ShortRows<f32>;
    MEAN_SHORT_ROWS_F64 = ShortRows<f64>;
    MEAN_COLUMNS_U8 = Columns<u8>;
    MEAN_COLUMNS_U16 = Columns<u16>;
    MEAN_COLUMNS_I32 = Columns<i32>;
    MEAN_COLUMNS_F32 = Columns<f32>;
    MEAN_COLUMNS_F64 = Columns<f64>;
    MEAN_FINISH_U8 = Finish<u8>;
    MEAN_FINISH_U16 = Finish<u16>;
    MEAN_FINISH_I32 = Finish<i32>;
    MEAN_FINISH_F32 = Finish<f32>;
    MEAN_FINISH_F64 = Finish<f64>;

    // Side, rows and words a thread, registers.
    SMALL_16_I32 = Small<NonNegativeI32, 16, 4, 4, 48>;
    SMALL_32_I32 = Small<NonNegativeI32, 32, 4, 4, 48>;
    SMALL_64_I32 = Small<NonNegativeI32, 64, 8, 8, 128>;
    SMALL_128_I32 = Small<NonNegativeI32, 128, 8, 8, 128>;
    SMALL_16_F32 = Small<Signed<f32>, 16, 4, 4, 48>;
    SMALL_32_F32 = Small<Signed<f32>, 32, 4, 4, 48>;
    SMALL_64_F32 = Small<Signed<f32>, 64, 8, 8, 128>;
    SMALL_128_F32 = Small<Signed<f32>, 128, 8, 8, 128>;
    SMALL_16_F64 = Small<Signed<f64>, 16, 4, 4, 80>;
    SMALL_32_F64 = Small<Signed<f64>, 32, 4, 4, 80>;
    SMALL_64_F64 = Small<Signed<f64>, 64, 8, 4, 128>;
    SMALL_128_F64 = Small<Signed<f64>, 128, 8, 4, 128>;

    // Side, rows and words a thread, lines a stage, pairs unrolled, registers.
    TILE_64_U16 = Blocked<Narrow, SMALL_SIDE, 4, 4, 32, 4, 64>;
    TILE_64_I32 = Blocked<NonNegativeI32, SMALL_SIDE, 4, 4, 32, 4, 64>;
    TILE_64_F32 = Blocked<NonNegativeF32, SMALL_SIDE, 4, 4, 32, 4, 64>;
    TILE_64_SIGNED_F32 = Blocked<Signed<f32>, SMALL_SIDE, 4, 4, 32, 4, 64>;
    TILE_64_F64 = Blocked<Signed<f64>, SMALL_SIDE, 4, 4, 16, 4, 80>;
    TILE_128_U16 = Blocked<Narrow, LARGE_SIDE, 8, 8, 16, 4, 128>;
    TILE_128_I32 = Blocked<NonNegativeI32, LARGE_SIDE, 8, 8, 32, 2, 128>;
    TILE_128_F32 = Blocked<NonNegativeF32, LARGE_SIDE, 8, 8, 32, 2, 128>;
    TILE_128_SIGNED_F32 = Blocked<Signed<f32>, LARGE_SIDE, 8, 8, 32, 2, 128>;
    TILE_128_F64 = Blocked<Signed<f64>, LARGE_SIDE, 8, 4, 8, 4, 128>;

    SURVEY_I32 = Survey<i32>;
    SURVEY_F32 = Survey<f32>;
    SURVEY_F64 = Survey<f64>;
    PACK_I32 = Pack<i32>;
    PACK_F32 = Pack<f32>;
    PACK_F64 = Pack<f64>;
    UNPACK_I32 = Unpack<i32>;
    UNPACK_F32 = Unpack<f32>;
    UNPACK_F64 = Unpack<f64>;
    LIST_ARCS_I32 = ListArcs<i32>;
    LIST_ARCS_F32 = ListArcs<f32>;
    LIST_ARCS_F64 = ListArcs<f64>;
    LIST_INBOUND_I32 = ListInbound<i32>;
    LIST_INBOUND_F32 = ListInbound<f32>;
    LIST_INBOUND_F64 = ListInbound<f64>;
    PICK_PARENTS_I32 = PickParents<i32>;
    PICK_PARENTS_F32 = PickParents<f32>;
    PICK_PARENTS_F64 = PickParents<f64>;
    GROW_TREES_I32 = GrowTrees<i32>;
    GROW_TREES_F32 = GrowTrees<f32>;
    GROW_TREES_F64 = GrowTrees<f64>;
    CONVERT = Convert;
}

/// A trap poisons a context that the process may share, so no kernel has a path to here:
/// `cargo xtask ptx` rejects any PTX with a trap or a call.
#[cfg(all(target_arch = "nvptx64", feature = "entries"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    crate::hardware::target::trap()
}
