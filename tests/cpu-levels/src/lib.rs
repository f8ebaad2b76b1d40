//! A running test cannot declare itself skipped, so this decides while it is compiled.

use proc_macro::TokenStream;

/// `#[needs(avx2)]` ignores a test if the processor that compiles it lacks those instructions.
/// On one that has them, the same binary runs it with `--include-ignored`.
#[proc_macro_attribute]
pub fn needs(level: TokenStream, test: TokenStream) -> TokenStream {
    let is_present = match level.to_string().as_str() {
        #[cfg(target_arch = "x86_64")]
        "sse4_2" => is_x86_feature_detected!("sse4.2"),
        #[cfg(target_arch = "x86_64")]
        "avx2" => is_x86_feature_detected!("avx2"),
        // The back end takes AVX-512 from Ice Lake and Zen 4 on, the first to have both of these.
        #[cfg(target_arch = "x86_64")]
        "avx512" => is_x86_feature_detected!("avx512vbmi2") && is_x86_feature_detected!("gfni"),
        _ => false,
    };
    if is_present {
        return test;
    }
    let ignore = format!("#[ignore = \"this processor has no {level}\"]");
    TokenStream::from_iter([ignore.parse().expect("it is an attribute"), test])
}
