//! Chrome's trace events.

#![no_main]

use trace_core_fuzz::Folder;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Folder::with(&[("t.json", bytes)]).open_and_ask("t.json"));
