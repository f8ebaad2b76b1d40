//! Sixteen bytes of text, looked at all at once.
//!
//! A search gives a bit for each byte, the first lowest, and all bits above those are set. So its
//! trailing zeros count the bytes before the first find, and are at most [`LANES`].

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8};

pub const LANES: usize = 16;

#[derive(Clone, Copy)]
pub struct Lanes(u8x16);

/// All bits of the last `count` bytes.
#[inline(always)]
fn last(count: usize) -> u8x16 {
    const EDGE: [[u8; LANES]; 2] = [[0; LANES], [255; LANES]];
    let window = EDGE.as_flattened()[count % LANES..].first_chunk();
    u8x16::from_array(window.copied().unwrap_or_default())
}

#[inline(always)]
fn finds(found: u8x16) -> u32 {
    found.to_bitmask() | u32::MAX << LANES
}

#[inline(always)]
fn narrowed(numbers: i32x4) -> i16x8 {
    i16x8::from_i32x8_saturate(cast([numbers; 2]))
}

impl Lanes {
    #[inline(always)]
    pub fn new(bytes: &[u8; LANES]) -> Self {
        Self(u8x16::from_array(*bytes))
    }

    #[inline(always)]
    fn equal(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    #[inline(always)]
    pub fn non_digits(self) -> u32 {
        finds((self.0 - u8x16::splat(b'0')).saturating_add(u8x16::splat(0x80 - 10)))
    }

    #[inline(always)]
    pub fn any_of(self, [a, b, c]: [u8; 3]) -> u32 {
        finds(self.equal(a) | self.equal(b) | self.equal(c))
    }

    /// The number of bytes before `stop`, a control character, a quote, `#` or, if the text must be
    /// ASCII, any other character.
    #[inline(always)]
    pub fn reach(self, stop: u8, is_ascii: bool) -> usize {
        let controls = self.0.min(u8x16::splat(b' ' - 1)).simd_eq(self.0);
        let stops = controls | self.equal(stop) | self.equal(b'"') | self.equal(b'#');
        finds(if is_ascii { stops | self.0 } else { stops }).trailing_zeros() as usize
    }

    /// The first 1 to 15 bytes, and then zeros.
    #[inline(always)]
    pub fn first(self, count: usize) -> [u8; LANES] {
        (self.0 & !last(LANES - count)).to_array()
    }

    /// With up to 15 last bytes from `other`.
    #[inline(always)]
    pub fn with_last(self, count: usize, other: Self) -> Self {
        Self(self.0 ^ (self.0 ^ other.0) & last(count))
    }

    /// The value of up to 15 digits at the end. Neighbours are joined into pairs, fours and eights.
    #[inline(always)]
    pub fn value_of_last(self, count: usize) -> u64 {
        let digits: u16x8 = cast((self.0 - u8x16::splat(b'0')) & last(count));
        let pairs: i16x8 = cast((digits * u16x8::splat(10 << 8 | 1)) >> 8);
        let fours = narrowed(pairs.dot(cast([[100_i16, 1]; 4])));
        let [high, low, ..] = fours.dot(cast([[10_000_i16, 1]; 4])).to_array();
        u64::from(high as u32) * 100_000_000 + u64::from(low as u32)
    }
}
