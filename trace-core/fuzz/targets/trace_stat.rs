//! Scalasca's `trace.stat` beside a sound trace.

#![no_main]

use trace_core::query::ScalascaQuery;
use trace_core_fuzz::{Folder, PRV};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = Folder::with(&[("t.prv", PRV), ("trace.stat", bytes)]);
    folder.open("t.prv").unwrap().ask(ScalascaQuery).unwrap();
});
