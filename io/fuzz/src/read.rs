//! Any bytes give an error or a sound result, never a panic, a hang or a huge allocation.

#![no_main]

#[path = "../../tests/reading/sound.rs"]
mod sound;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The last bytes choose the options, so that a sample file is a seed as it stands.
    match bytes.split_last_chunk() {
        Some((file, &[0, a, b])) => sound::check(file, u16::from_le_bytes([a, b])),
        _ => sound::check(bytes, 0),
    }
});
