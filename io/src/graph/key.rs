//! A vertex's spelling in 16 bytes, so that most compare without a pointer to follow.

use std::borrow::Cow;

/// The last byte tells what it holds: 0 a plain number, 1 to 15 text of that length, and [`LONG`]
/// the start, the length and a hash of text that is stored elsewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Key([u64; 2]);

const LONG: u8 = 255;
/// Enough for the longest line with the longest quote.
const LENGTH_BITS: u32 = 27;

impl Key {
    pub const LONGEST: usize = (1 << LENGTH_BITS) - 1;

    #[inline(always)]
    fn of_halves(low: u64, high: u64) -> Self {
        Self([low.to_le(), high.to_le()])
    }

    #[inline(always)]
    pub fn halves(self) -> [u64; 2] {
        self.0.map(u64::from_le)
    }

    #[inline(always)]
    pub fn number(number: u64) -> Self {
        Self::of_halves(number, 0)
    }

    /// Text of 1 to 15 bytes, which zeros follow.
    #[inline(always)]
    pub fn padded(bytes: [u8; 16], length: usize) -> Self {
        let [low, high] = Self(bytemuck::cast(bytes)).halves();
        Self::of_halves(low, high | (length as u64) << 56)
    }

    pub fn short(text: &str) -> Self {
        let mut bytes = [0; 16];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self::padded(bytes, text.len())
    }

    #[inline]
    pub fn long(start: usize, length: usize, hash: u64) -> Self {
        let high = u64::from(LONG) << 56 | hash << (8 + LENGTH_BITS) >> 8 | length as u64;
        Self::of_halves(start as u64, high)
    }

    /// The same long text at another start.
    pub fn moved(self, start: usize) -> Self {
        Self::of_halves(start as u64, self.halves()[1])
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.halves()[1] == 0
    }

    #[inline(always)]
    pub fn is_long(self) -> bool {
        self.halves()[1] >> 56 == u64::from(LONG)
    }

    #[inline]
    pub fn long_text(self, store: &str) -> &str {
        let [start, high] = self.halves().map(|half| half as usize);
        &store[start..start + (high & Self::LONGEST)]
    }

    #[inline]
    pub fn spelling<'a>(&'a self, store: &'a str) -> Cow<'a, str> {
        let bytes = bytemuck::bytes_of(&self.0);
        match bytes[15] {
            0 => self.halves()[0].to_string().into(),
            LONG => self.long_text(store).into(),
            length => str::from_utf8(&bytes[..length.into()]).unwrap_or_default().into(),
        }
    }
}
