//! Finds faults that rustc lets into PTX without a word.

use super::barriers;
use anyhow::{Result, bail, ensure};

/// Fails on PTX that would not load, or would hang.
pub fn loadable(ptx: &str) -> Result<()> {
    // The driver supplies vprintf.
    let unresolved = |line: &&str| line.starts_with(".extern .func") && !line.contains("vprintf");
    if let Some(line) = ptx.lines().find(unresolved) {
        bail!("the PTX would fail to load, since nothing defines `{line}`");
    }
    for function in ptx.split("\n}\n") {
        let name = function.lines().rfind(|line| line.contains(".entry") || line.contains(".func"));
        ensure!(
            !barriers::duplicated(function),
            "a barrier or shuffle stands in both arms of a branch in `{}`",
            name.unwrap_or_default()
        );
    }
    Ok(())
}

/// Fails unless each kernel stands alone, as the host loads them one by one, and cannot trap.
pub fn self_contained(ptx: &str) -> Result<()> {
    let mut kernel = "the preamble";
    for line in ptx.lines() {
        kernel = line.strip_prefix(".visible .entry ").unwrap_or(kernel);
        let word = line.split_whitespace().find(|word| *word != ".visible").unwrap_or_default();
        let fault = match word {
            "trap;" => "can panic",
            ".func" | "call" | "call.uni" => "has a call that was not inlined",
            ".global" | ".const" => "has a static",
            ".local" => "has an array that did not stay in registers",
            _ => continue,
        };
        bail!("{} {fault}: `{}`", kernel.trim_end_matches('('), line.trim());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(body: &str) -> String {
        format!(".visible .entry K(\n)\n{{\n{}\nret;\n}}\n", body.replace(" | ", "\n"))
    }

    #[test]
    fn only_vprintf_may_be_external() {
        assert!(loadable(".extern .func (.param .b32 r) vprintf\n").is_ok());
        assert!(loadable(".extern .func memcmp\n").unwrap_err().to_string().contains("memcmp"));
    }

    #[test]
    fn a_barrier_in_both_arms_is_found_also_inside_a_loop() {
        let arms = "@%p1 bra ELSE; | bar.sync 0; | bra.uni JOIN; | ELSE: | bar.sync 0; | JOIN:";
        for body in [arms.to_owned(), format!("TOP: | {arms} | @%p2 bra TOP;")] {
            assert!(loadable(&kernel(&body)).unwrap_err().to_string().contains("entry K"));
        }
    }

    #[test]
    fn barriers_in_sequence_in_loops_and_in_one_arm_pass() {
        for body in [
            "@%p1 bra SKIP; | bar.sync 0; | SKIP: | bar.sync 0;",
            "TOP: | @%p1 bra OUT; | bar.sync 0; | bra.uni TOP; | OUT: | bar.sync 0;",
            "@%p1 bra END; | bar.sync 0; | @%p2 bra END; | shfl.sync.bfly.b32 %r1; | END:",
        ] {
            loadable(&kernel(body)).unwrap();
        }
    }

    #[test]
    fn a_trap_is_blamed_on_its_kernel() {
        assert!(self_contained(&kernel("add.s32 %r1, %r2, 1;")).is_ok());
        assert!(
            self_contained(&kernel("trap;")).unwrap_err().to_string().starts_with("K can panic")
        );
    }
}
