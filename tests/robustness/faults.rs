//! Imports that are killed, run out of room, race each other, or lose their source.

use std::fs;

use crate::shell::Shell;

const PROFILE: &str = "weft profile matmul.prv.gz --json";

#[test]
fn a_kill_anywhere_in_an_import_leaves_nothing_for_long() {
    let shell = Shell::new();
    let right = shell.output("weft profile run.prv --json");
    let size = shell.json("weft cache")["bytes"].as_u64().unwrap();
    // The system kills a process that writes past this limit, in the header, a block, the index or the trailer.
    for bytes in (0..size).step_by(size as usize / 12).chain([size - 24, size - 1]) {
        shell.output("rm cache/*");
        assert_eq!(shell.run(&format!("exec prlimit --fsize={bytes} weft import run.prv")).status.code(), None);
        assert!(shell.list("cache").iter().all(|left| left.ends_with(".weft-partial")));
        assert_eq!(shell.output("weft profile run.prv --json"), right);
        assert!(matches!(&shell.list("cache")[..], [store] if store.ends_with(".cache.weft")));
    }
}

#[test]
fn a_kill_keeps_the_portable_store_that_was_to_be_replaced() {
    let shell = Shell::new();
    shell.output("mkdir out && cp version-1.weft out/t.weft");
    assert_eq!(shell.run("exec prlimit --fsize=999 weft import matmul.prv.gz -o out/t.weft").status.code(), None);
    shell.output("cmp version-1.weft out/t.weft && weft import matmul.prv.gz -o out/t.weft");
    assert_eq!(shell.list("out"), ["t.weft"]);
}

#[test]
fn a_cache_that_is_full_or_read_only_costs_only_a_warning() {
    let shell = Shell::new();
    let right = shell.output(PROFILE);
    // The mounts are the command's own, and end with it.
    let within = |mount: &str| format!("unshare --map-root-user --mount sh -c 'mount {mount} cache && {PROFILE}'");
    if !shell.run("unshare --map-root-user --mount mount -t tmpfs none cache").status.success() {
        assert!(std::env::var_os("CI").is_none(), "this test needs `unshare --map-root-user --mount` to work");
        return eprintln!("skipped: this system lets no process have mounts of its own");
    }
    let full = shell.expect(&within("-t tmpfs -o size=8k none"), 0, &["not cached", "No space left", "WEFT_CACHE_DIR"]);
    let read_only = shell.expect(&within("-t tmpfs -o ro none"), 0, &["not cached", "Read-only file system"]);
    let stocked = shell.run(&within("-o bind,ro cache"));
    assert_eq!([full, read_only, stocked.stdout], [&right[..]; 3]);
    assert_eq!(stocked.stderr, b"");
}

#[test]
fn with_no_room_anywhere_the_error_names_both_places() {
    let shell = Shell::new();
    // With the signal ignored, the write fails as on a full disk.
    let script = format!("mkdir scratch; trap '' XFSZ; TMPDIR=scratch prlimit --fsize=5000 {PROFILE}");
    shell.expect(&script, 1, &["matmul.prv.gz: its store can be written neither to the cache", "scratch", "too large"]);
    assert_eq!([shell.list("cache"), shell.list("scratch")], [[""; 0]; 2]);
}

#[test]
fn imports_of_one_trace_at_once_agree_and_leave_one_store() {
    let shell = Shell::new();
    let answers: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..6).map(|_| scope.spawn(|| shell.run(PROFILE))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    let right = shell.output(PROFILE);
    assert!(answers.iter().all(|answer| answer.stdout == right && answer.stderr.is_empty()));
    assert_eq!(shell.list("cache").len(), 1);
}

/// The import stops at its `.pcf`, which is a pipe, while `meanwhile` runs.
fn import_around(meanwhile: &str) -> String {
    format!("rm run.pcf; mkfifo run.pcf; weft import run.prv & exec 3>run.pcf; {meanwhile}; exec 3>&-; wait $!")
}

#[test]
fn an_import_that_is_under_way_survives_another_and_a_clearing() {
    let shell = Shell::new();
    shell.output(&import_around("weft import matmul.prv.gz && weft cache --clear"));
    assert!(matches!(&shell.list("cache")[..], [store] if store.starts_with("run.prv-")));
}

#[test]
fn a_source_that_changes_during_its_import_is_not_cached() {
    for change in [
        "echo 1:1:1:1:1:900:950:1 >>run.prv",
        "truncate -s 300 run.prv",
        "cp -p other.prv new && mv new run.prv",
        "cp -p other.prv run.prv",
    ] {
        let shell = Shell::new();
        shell.write("other.prv", fs::read_to_string(shell.path("run.prv")).unwrap().replace(":64:7", ":32:7"));
        shell.output("touch -r run.prv other.prv");
        shell.expect(&import_around(change), 1, &["run.prv: it changed while it was read"]);
        assert_eq!(shell.list("cache"), [""; 0], "{change}");
    }
}

#[test]
fn a_pipe_is_refused_and_not_taken_for_an_empty_trace() {
    Shell::new().expect("cat run.prv | weft info /dev/stdin", 1, &["/dev/stdin: this is a pipe"]);
}
