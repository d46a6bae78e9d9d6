//! The `weft` binary.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    weft::cli::run()
}

/// The page's scripts call `shell::browser`, which this only links in.
#[cfg(target_arch = "wasm32")]
fn main() {
    use weft as _;
}
