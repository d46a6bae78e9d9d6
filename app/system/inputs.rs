//! What a path that the user gives stands for.

use std::path::{Path, PathBuf};

use trace_core::cube::cubex_in;
use trace_core::{Trace, is_trace_name, trace_endings};

/// A Score-P experiment's folder stands for its trace or, if it has none, for its Cube profile. Any other path is
/// returned as it is.
pub fn trace_or_profile(path: PathBuf) -> PathBuf {
    cubex_in(&path).filter(|_| Trace::locate(&path).is_err()).unwrap_or(path)
}

/// The endings that a trace's name can have, for people: `.prv, .otf2, …`. Each can also be compressed.
pub fn endings_in_words() -> String {
    let endings = trace_endings().into_iter().map(|ending| format!(".{ending}"));
    endings.filter(|ending| is_trace_name(Path::new(&format!("a{ending}")))).collect::<Vec<_>>().join(", ")
}

/// How `--help` describes a trace.
pub fn trace_help() -> String {
    format!("A trace ({}; plain or compressed), or a folder that holds one", endings_in_words())
}
