//! `weft serve`: the far end of `weft HOST:PATH`.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};

use super::bad_usage;

pub fn run() -> Result<()> {
    if io::stdin().is_terminal() {
        return Err(bad_usage(
            "`weft HOST:PATH` on your own machine starts this through ssh; it is not for a terminal",
        ));
    }
    trace_core::serve(io::stdin().lock(), io::stdout()).context("serving over standard input and output")
}
