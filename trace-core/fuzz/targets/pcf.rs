//! A `.pcf` beside a sound trace.

#![no_main]

use trace_core_fuzz::{Folder, PRV};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Folder::with(&[("t.prv", PRV), ("t.pcf", bytes)]).open_and_ask("t.prv"));
