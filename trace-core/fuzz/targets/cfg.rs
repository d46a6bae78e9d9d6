//! A `.cfg`: loaded, evaluated and saved.

#![no_main]

use std::sync::LazyLock;

use trace_core::Trace;
use trace_core::cfg::{Config, ReportOptions};
use trace_core_fuzz::{Folder, PCF, PRV};

static TRACE: LazyLock<Trace> =
    LazyLock::new(|| Folder::with(&[("t.prv", PRV), ("t.pcf", PCF)]).open("t.prv").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = Folder::with(&[("v.cfg", bytes)]);
    if let Ok(config) = Config::load(&folder.path("v.cfg"), TRACE.outline()) {
        let _ = TRACE.write_report(&config, ReportOptions::default(), &folder.path("out.csv"), &Default::default());
        let _ = config.save(&folder.path("saved.cfg"));
    }
});
