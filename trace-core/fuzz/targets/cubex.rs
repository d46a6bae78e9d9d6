//! A `.cubex`, with every metric read.

#![no_main]

use trace_core::Progress;
use trace_core::cube::{Profile, Scope};
use trace_core::runs::Run;
use trace_core_fuzz::Folder;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = Folder::with(&[("p.cubex", bytes)]);
    let Ok(profile) = Profile::open(&folder.path("p.cubex"), &Progress::default()) else { return };
    let _ = (profile.totals(&Progress::default()), profile.functions(), Run::of_profile(&profile));
    for values in (0..profile.metrics().len()).filter_map(|metric| profile.own_values(metric).ok()) {
        for scope in [Scope::Inclusive, Scope::Exclusive] {
            let _ = (values.of_call_path(0, scope), values.by_system_node(&[0], scope));
        }
    }
});
