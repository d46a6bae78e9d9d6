//! A `.weft`: as it is if it starts as one, and otherwise with right checksums put on it.

#![no_main]

use trace_core_fuzz::{Folder, store};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = if bytes.starts_with(b"WEFT") { bytes.to_vec() } else { store::seal(bytes) };
    Folder::with(&[("t.weft", &file)]).open_and_ask("t.weft");
});
