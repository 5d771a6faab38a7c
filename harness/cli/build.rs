fn main() {
    // `include_dir!` does not tell cargo which folders it embeds.
    for folder in ["targets", "generators", "experiments/nx", "docs", "examples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // The versions that the fuzzer loads find libFuzzer's hooks in it.
    let exports = ["__sanitizer_cov_*", "__sancov_*", "__wrap_*", "memcmp", "bcmp"];
    let exports = exports.map(|symbol| format!("--export-dynamic-symbol={symbol}"));
    let wrappers = ["__wrap___sanitizer_cov_trace_pc", "__wrap_abort", "__wrap_exit"];
    let needed = ["__sanitizer_cov_8bit_counters_init", "memcmp", "bcmp"].into_iter().chain(wrappers);
    for flag in exports.into_iter().chain(needed.map(|symbol| format!("--undefined={symbol}"))) {
        println!("cargo::rustc-link-arg-bins=-Wl,{flag}");
    }
}
