//! The XML of the cutter and the filter.

#![no_main]

use trace_core::edit::{self, Tool};
use trace_core_fuzz::{Folder, PCF, PRV};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = Folder::with(&[("t.prv", PRV), ("t.pcf", PCF), ("o.xml", bytes)]);
    for tool in [Tool::Cutter, Tool::Filter] {
        let _ = edit::apply(&[tool], &folder.path("t.prv"), &folder.path("o.xml"), None, &Default::default());
    }
});
