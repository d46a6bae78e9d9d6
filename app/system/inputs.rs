//! What a path that the user gives stands for.

use std::path::{Path, PathBuf};

use trace_core::cube::cubex_in;
use trace_core::{Trace, is_trace_name, trace_endings};

/// A Score-P experiment's folder stands for its trace or, if it has none, for its Cube profile. Any other path is
/// returned as it is.
pub fn trace_or_profile(path: PathBuf) -> PathBuf {
    cubex_in(&path).filter(|_| Trace::locate(&path).is_err()).unwrap_or(path)
}

/// Of files that are dropped together, those that are not only parts of another. A workspace opens its own traces.
pub fn worth_opening(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let ends_in = |path: &Path, ending: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let inner_ends_in = |path: &Path, ending| ends_in(path, ending) || ends_in(&path.with_extension(""), ending);
    let anchors: Vec<PathBuf> = paths.iter().filter(|it| ends_in(it, "otf2")).map(|it| it.with_extension("")).collect();
    let has_workspace = paths.iter().any(|path| ends_in(path, "weftspace"));
    let is_whole = |path: &PathBuf| match has_workspace {
        true => ends_in(path, "weftspace"),
        false => !["pcf", "row", "def"].iter().any(|it| inner_ends_in(path, it)) && !anchors.contains(path),
    };
    if paths.iter().any(is_whole) {
        paths.retain(is_whole);
    }
    // A configuration opens on the trace before it.
    paths.sort_by_key(|path| ends_in(path, "cfg"));
    paths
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

#[test]
fn the_parts_of_a_dropped_trace_are_not_opened_by_themselves() {
    let opened = |names: &str| worth_opening(names.split(' ').map(PathBuf::from).collect());
    assert_eq!(
        opened("v.cfg a.pcf.gz a.prv.gz a.ROW t t.def t.otf2"),
        ["a.prv.gz", "t.otf2", "v.cfg"].map(PathBuf::from)
    );
    assert_eq!(opened("a.prv w.weftspace"), [PathBuf::from("w.weftspace")]);
    assert_eq!(opened("a.pcf"), [PathBuf::from("a.pcf")]);
}
