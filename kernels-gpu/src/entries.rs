//! Every kernel, named once. The list makes the PTX entry points, the host's handles and the
//! emulator's table.

use crate::add::Add;
use crate::kernel::{Handle, Kernel, Spec};
use crate::mean::weighted;
use crate::mean::{columns::Columns, finish::Finish, rows::Rows, short_rows::ShortRows};
use crate::network;
use crate::paths::blocked::Blocked;
use crate::paths::medium::{Medium, PITCHES};
use crate::paths::mirror::Mirror;
use crate::paths::narrow::{Pack, Unpack};
use crate::paths::packed::Packed;
use crate::paths::parents::{ListInbound, PickParents};
use crate::paths::product::{MakePanels, Product};
use crate::paths::semiring::{Narrow, NonNegativeF32, NonNegativeI32, Signed};
use crate::paths::tunings::*;
use crate::paths::untangle::Untangle;
use crate::paths::{arcs::ListArcs, convert::Convert, survey::Survey, trees::GrowTrees};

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

        #[cfg(target_arch = "nvptx64")]
        #[allow(non_snake_case)]
        mod ptx {
            use super::*;
            $(
                #[ferrokern_std::kernel]
                unsafe fn $name(params: <$kernel as Kernel>::Params) {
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
    MEAN_WEIGHTED_U8 = weighted::lines::Lines<u8>;
    MEAN_WEIGHTED_U16 = weighted::lines::Lines<u16>;
    MEAN_WEIGHTED_I32 = weighted::lines::Lines<i32>;
    MEAN_WEIGHTED_F32 = weighted::lines::Lines<f32>;
    MEAN_WEIGHTED_F64 = weighted::lines::Lines<f64>;
    MEAN_WEIGHTED_FINISH = weighted::finish::Finish;

    SMALL_16_I32 = Graph16<NonNegativeI32>;
    SMALL_32_I32 = Graph32<NonNegativeI32>;
    SMALL_64_I32 = Graph64<NonNegativeI32>;
    SMALL_128_I32 = Graph128<NonNegativeI32>;
    SMALL_16_F32 = Graph16<Signed<f32>>;
    SMALL_32_F32 = Graph32<Signed<f32>>;
    SMALL_64_F32 = Graph64<Signed<f32>>;
    SMALL_128_F32 = Graph128<Signed<f32>>;
    SMALL_16_F64 = Graph16F64<Signed<f64>>;
    SMALL_32_F64 = Graph32F64<Signed<f64>>;
    SMALL_64_F64 = Graph64F64<Signed<f64>>;
    SMALL_128_F64 = Graph128F64<Signed<f64>>;
    FITTED_I32 = GraphFitted<NonNegativeI32>;
    FITTED_F32 = GraphFitted<Signed<f32>>;
    FITTED_F64 = GraphFittedF64<Signed<f64>>;
    PACKED_I32 = Packed<i32>;
    PACKED_F32 = Packed<f32>;
    PACKED_F64 = Packed<f64>;
    MEDIUM_384_I32 = Medium<NonNegativeI32, NonNegativeI32, 8, { PITCHES[0] }>;
    MEDIUM_768_I32 = Medium<NonNegativeI32, NonNegativeI32, 8, { PITCHES[1] }>;
    MEDIUM_384_F32 = Medium<NonNegativeF32, Signed<f32>, 8, { PITCHES[0] }>;
    MEDIUM_768_F32 = Medium<NonNegativeF32, Signed<f32>, 8, { PITCHES[1] }>;
    MEDIUM_192_F64 = Medium<Signed<f64>, Signed<f64>, 4, { PITCHES[0] }>;
    MEDIUM_384_F64 = Medium<Signed<f64>, Signed<f64>, 4, { PITCHES[1] }>;

    TILE_64_U16 = Blocked<SmallTile<Narrow>>;
    TILE_64_I32 = Blocked<SmallTile<NonNegativeI32>>;
    TILE_64_F32 = Blocked<SmallTile<NonNegativeF32>>;
    TILE_64_SIGNED_F32 = Blocked<SmallTile<Signed<f32>>>;
    TILE_64_F64 = Blocked<SmallTileF64<Signed<f64>>>;
    TILE_128_U16 = Blocked<LargeTileU16<Narrow>>;
    TILE_128_I32 = Blocked<LargeTile<NonNegativeI32>>;
    TILE_128_F32 = Blocked<LargeTile<NonNegativeF32>>;
    TILE_128_SIGNED_F32 = Blocked<LargeTile<Signed<f32>>>;
    TILE_128_F64 = Blocked<LargeTileF64<Signed<f64>>>;

    PRODUCT_64_I32 = Product<SmallTile<NonNegativeI32>>;
    PRODUCT_64_F32 = Product<SmallTile<NonNegativeF32>>;
    PRODUCT_64_SIGNED_F32 = Product<SmallTile<Signed<f32>>>;
    PRODUCT_64_F64 = Product<SmallTileF64<Signed<f64>>>;
    PRODUCT_128_I32 = Product<LargeTile<NonNegativeI32>>;
    PRODUCT_128_F32 = Product<LargeTile<NonNegativeF32>>;
    PRODUCT_128_SIGNED_F32 = Product<LargeTile<Signed<f32>>>;
    PRODUCT_128_F64 = Product<LargeTileF64<Signed<f64>>>;
    MAKE_PANELS_I32 = MakePanels<i32>;
    MAKE_PANELS_F32 = MakePanels<f32>;
    MAKE_PANELS_F64 = MakePanels<f64>;

    SURVEY_I32 = Survey<i32>;
    SURVEY_F32 = Survey<f32>;
    SURVEY_F64 = Survey<f64>;
    MIRROR_16 = Mirror<u16>;
    MIRROR_32 = Mirror<u32>;
    MIRROR_64 = Mirror<u64>;
    PACK_I32 = Pack<i32, 2>;
    PACK_F32 = Pack<f32, 2>;
    PACK_F64 = Pack<f64, 2>;
    PACK_F64_AS_I32 = Pack<f64, 1>;
    UNPACK_I32 = Unpack<i32, 2>;
    UNPACK_F32 = Unpack<f32, 2>;
    UNPACK_F64 = Unpack<f64, 2>;
    UNPACK_F64_AS_I32 = Unpack<f64, 1>;
    LIST_ARCS_I32 = ListArcs<i32>;
    LIST_ARCS_F32 = ListArcs<f32>;
    LIST_ARCS_F64 = ListArcs<f64>;
    LIST_INBOUND_I32 = ListInbound<i32>;
    LIST_INBOUND_F32 = ListInbound<f32>;
    LIST_INBOUND_F64 = ListInbound<f64>;
    PICK_PARENTS_I32 = PickParents<i32>;
    PICK_PARENTS_F32 = PickParents<f32>;
    PICK_PARENTS_F64 = PickParents<f64>;
    UNTANGLE_I32 = Untangle<i32>;
    UNTANGLE_F32 = Untangle<f32>;
    UNTANGLE_F64 = Untangle<f64>;
    GROW_TREES_I32 = GrowTrees<i32>;
    GROW_TREES_F32 = GrowTrees<f32>;
    GROW_TREES_F64 = GrowTrees<f64>;
    CONVERT = Convert;

    NETWORK_CLEAR = network::cells::Clear;
    NETWORK_ZERO = network::cells::Zero;
    NETWORK_SURVEY = network::weigh::Survey;
    NETWORK_SCALE = network::weigh::Scale;
    NETWORK_CLASSIFY = network::round::Classify;
    NETWORK_ROUND = network::round::Round;
    NETWORK_CUSTOMIZE = network::customize::Customize<1>;
    NETWORK_CUSTOMIZE_WITH_TIES = network::customize::Customize<2>;
    NETWORK_CUSTOMIZE_WITH_SUMS = network::customize::Customize<3>;
    NETWORK_LAY_OUT_CORE = network::customize::LayOutCore;
    NETWORK_CLIMB = network::climb::Climb<false>;
    NETWORK_CLIMB_WITH_TIES = network::climb::Climb<true>;
    NETWORK_CROSS = network::cross::Cross<false>;
    NETWORK_CROSS_WITH_TIES = network::cross::Cross<true>;
    NETWORK_SWEEP = network::sweep::Sweep<false>;
    NETWORK_SWEEP_WITH_TIES = network::sweep::Sweep<true>;
    NETWORK_REPEAT = network::repeat::Repeat;
    NETWORK_SEED = network::breadth_first::Seed;
    NETWORK_SPREAD = network::breadth_first::Spread;
    NETWORK_UNPACK = network::breadth_first::Unpack;
    NETWORK_LAST_ARCS = network::last_arcs::LastArcs;
    NETWORK_FIND_TIGHT = network::last_arcs::FindTight;
    NETWORK_SETTLE_TIES = network::ties::Settle;
    NETWORK_START_LEVELS = network::ties::StartLevels;
    NETWORK_SETTLE_LEVEL = network::ties::SettleLevel;
    NETWORK_LINKS = network::last_arcs::Links;
    NETWORK_FOLLOW = network::follow::Follow;
    NETWORK_DELIVER = network::deliver::Deliver;
    NETWORK_DELIVER_TAILS = network::deliver::DeliverTails;
    NETWORK_MASK = network::deliver::Mask;
    NETWORK_SUM_PARTS = network::totals::SumParts;
    NETWORK_JOIN_PARTS = network::totals::JoinParts;
    NETWORK_ACCESS = network::reduce::Access;
    NETWORK_BINS = network::reduce::Bins;
    NETWORK_NEAREST = network::reduce::Nearest;
    NETWORK_MERGE_HEAPS = network::reduce::MergeHeaps;
    NETWORK_ADD_PARTS = network::reduce::AddParts;
    NETWORK_MARK = network::flows::mark::Mark;
    NETWORK_TRANSPOSE = network::flows::mark::Transpose;
    NETWORK_FLOOD = network::flows::flood::Flood<false>;
    NETWORK_FLOOD_TREES = network::flows::flood::Flood<true>;
    NETWORK_COLLECT = network::flows::collect::Collect;
    NETWORK_FOLD = network::flows::collect::Fold;
    NETWORK_GATHER = network::gather::Gather;
}
