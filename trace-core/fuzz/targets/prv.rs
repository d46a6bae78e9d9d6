//! A `.prv`, plain or gzipped: imported, and then cut and filtered, which has a reader of its own.

#![no_main]

use trace_core::edit::{self, Tool};
use trace_core_fuzz::{Folder, PCF};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder =
        Folder::with(&[("t.prv", bytes), ("t.pcf", PCF), ("o.xml", include_bytes!("../../tests/files/cutter.xml"))]);
    folder.open_and_ask("t.prv");
    let _ = edit::apply(
        &[Tool::Cutter, Tool::Filter],
        &folder.path("t.prv"),
        &folder.path("o.xml"),
        None,
        &Default::default(),
    );
});
