//! Device addresses that are reserved at once and given memory piece by piece, as a growing
//! allocator does it.

use crate::driver::{DRIVER, call, get};

/// What every GPU maps in.
pub const PIECE_BYTES: usize = 2 << 20;

/// A reserved range on GPU 0. It needs a current context.
#[derive(Debug)]
pub struct PartlyMapped {
    start: u64,
    mapped: Vec<bool>,
}

impl PartlyMapped {
    /// `mapped` says for each piece whether it has memory.
    pub fn new(mapped: &[bool]) -> Self {
        // A `CUmemAllocationProp` for pinned memory on device 0, and a `CUmemAccessDesc` that lets
        // that device read and write.
        let (kind, access) = ([1_u64, 1, 0, 0], [1_u32, 0, 3]);
        let bytes = mapped.len() * PIECE_BYTES;
        let start =
            get!(cuMemAddressReserve(bytes => usize, 0 => usize, 0 => u64, 0 => u64) -> u64);
        let range = Self { start, mapped: mapped.to_vec() };
        for at in range.pieces() {
            let piece =
                get!(cuMemCreate(PIECE_BYTES => usize, &kind => &[u64; 4], 0 => u64) -> u64);
            call!(cuMemMap(at => u64, PIECE_BYTES => usize, 0 => usize, piece => u64, 0 => u64));
            call!(cuMemSetAccess(at => u64, PIECE_BYTES => usize, &access => &[u32; 3], 1 => usize));
            call!(cuMemRelease(piece => u64));
        }
        range
    }

    /// The first address.
    pub fn start(&self) -> *mut u8 {
        std::ptr::without_provenance_mut(self.start as usize)
    }

    fn pieces(&self) -> impl Iterator<Item = u64> {
        let starts = (self.start..).step_by(PIECE_BYTES);
        starts.zip(&self.mapped).filter_map(|(start, &mapped)| mapped.then_some(start))
    }
}

impl Drop for PartlyMapped {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.pieces().for_each(|at| call!(cuMemUnmap(at => u64, PIECE_BYTES => usize)));
            call!(cuMemAddressFree(self.start => u64, self.mapped.len() * PIECE_BYTES => usize));
        }
    }
}
