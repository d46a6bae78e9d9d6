//! An OTF2 archive.

#![no_main]

use trace_core_fuzz::{Folder, archive};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Folder::with(&archive::split(bytes)).open_and_ask("t.otf2"));
