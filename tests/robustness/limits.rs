//! Files past the limits in `docs/traces.md`, under a cap on memory that obeying them would break.

use std::fs;

use crate::cubex::tar;
use crate::shell::Shell;

const HEADER: &str = "#Paraver (1):9_ns:0:1:1(1:1)\n";

impl Shell {
    #[track_caller]
    fn capped(&self, mib: u64, arguments: &str, status: i32, words: &[&str]) {
        self.expect(&format!("prlimit --data={} weft {arguments}", mib << 20), status, words);
    }

    /// A gzip of `start` and then 8 GiB of `line`.
    fn bomb(&self, start: &str, line: &str) -> Vec<u8> {
        self.write("start", start);
        self.write("piece", line.repeat((1 << 20) / line.len()));
        [self.output("gzip <start"), self.output("gzip <piece").repeat(8 << 10)].concat()
    }
}

#[test]
fn a_header_that_claims_billions_allocates_nothing() {
    let shell = Shell::new();
    for (claim, what) in [
        ("0:1:1(4000000000:1)", "threads"),
        ("0:1:2(4000000:1,4000000:1)", "threads"),
        ("0:1:4000000000(1:1)", "tasks"),
        ("0:4000000000:1(1:1)", "applications"),
        ("4000000000:1:1(1:1)", "nodes"),
        ("1(4000000000):1:1(1:1)", "CPUs"),
    ] {
        shell.write("t.prv", format!("#Paraver (1):9_ns:{claim}\n"));
        shell.capped(48, "info t.prv", 1, &[&format!("t.prv: line 1: the header has more {what} than the limit")]);
    }
}

#[test]
fn a_line_without_an_end_is_not_kept() {
    let shell = Shell::new();
    shell.output("truncate -s 8G t.prv");
    shell.capped(256, "info t.prv", 1, &["t.prv: a line is longer than 64 MiB"]);
    shell.write("t.prv", HEADER);
    shell.output("truncate -s 300M t.prv && printf '\\n1:1:1:1:1:0:9:1\\n' >>t.prv");
    shell.capped(256, "info t.prv", 0, &["t.prv, line 2: a line is longer than 64 MiB"]);
    assert_eq!(shell.json("weft info t.prv")["states"], 1);
}

#[test]
fn a_gzip_that_expands_like_no_trace_is_refused() {
    let shell = Shell::new();
    shell.write("t.prv.gz", shell.bomb(HEADER, "1:1:1:1:1:0:9:1\n"));
    shell.capped(512, "info t.prv.gz", 1, &["t.prv.gz: it expands more than the limit of 250 times"]);
    assert_eq!(shell.list("cache"), [""; 0]);
    shell.write("p.cubex", tar(&[("anchor.xml".to_owned(), shell.bomb("<cube>", " "))]));
    shell.capped(256, "profile p.cubex", 1, &["p.cubex: anchor.xml: it expands more than the limit"]);
}

#[test]
fn huge_text_files_are_not_read() {
    let shell = Shell::new();
    shell.output("truncate -s 8G run.pcf run.row trace.stat views.cfg cutter.xml");
    let labels = ["run.pcf: it is larger than the limit of 256 MiB", "run.row: it is larger than the limit of 256 MiB"];
    shell.capped(64, "info run.prv", 0, &labels);
    shell.capped(64, "waits run.prv", 0, &["trace.stat: it is larger than the limit of 4 MiB"]);
    shell.capped(64, "paramedir run.prv views.cfg", 1, &["views.cfg: it is larger than the limit of 64 MiB"]);
    shell.capped(64, "paramedir -c run.prv cutter.xml", 1, &["cutter.xml: it is larger than the limit of 4 MiB"]);
}

#[test]
fn deep_nesting_is_refused() {
    let shell = Shell::new();
    shell.write("o.xml", format!("<config>{}", "<a>".repeat(1_000_000)));
    shell.capped(64, "paramedir -c run.prv o.xml", 1, &["o.xml: line 1: elements are nested past the limit of 32"]);

    let doubled =
        |id| format!("window_name w\nwindow_type composed\nwindow_operation add\nwindow_identifiers {id} {id}\n");
    shell.write("v.cfg", format!("window_name w\n{}", (1..64).map(doubled).collect::<String>()));
    shell.capped(64, "paramedir run.prv v.cfg", 1, &["v.cfg: line 30", "more than 500 functions"]);
    shell.write("v.cfg", "window_name w\n".repeat(1_000_000));
    shell.capped(64, "paramedir run.prv v.cfg", 1, &["v.cfg: line 1001", "than the limit of 1000"]);
}

#[test]
fn a_profile_with_a_huge_member_is_refused() {
    let shell = Shell::new();
    let mut archive = tar(&[("anchor.xml".to_owned(), Vec::new())]);
    archive[124..135].copy_from_slice(format!("{:011o}", 4_u64 << 30).as_bytes());
    shell.write("p.cubex", archive);
    shell.capped(48, "profile p.cubex", 1, &["p.cubex: it is cut short at byte 512"]);
    shell.output("truncate -s 5G p.cubex");
    shell.capped(48, "profile p.cubex", 1, &["p.cubex: anchor.xml has 4294967296 bytes"]);
}

#[test]
fn an_archive_that_claims_billions_allocates_nothing() {
    let shell = Shell::new();
    let anchor = |chunk: u64| [&b"\x03BOTF2\0\x01\x01\x03\0\0"[..], &chunk.to_le_bytes().repeat(2), &[1, 1]].concat();
    shell.write("t.otf2", anchor(1 << 40));
    shell.capped(48, "info t.otf2", 1, &["t.otf2: a chunk has 1099511627776 bytes"]);

    shell.write("t.otf2", anchor(1 << 20));
    let record = |kind: u8, fields: &[u8]| [&[kind, 255][..], &(fields.len() as u64).to_le_bytes(), fields].concat();
    let definitions = |records: &[Vec<u8>]| [&b"\x03B"[..], &[0; 16], &records.concat(), &[2]].concat();
    shell.write("t.def", definitions(&[record(18, &[0, 0, 5, 4, 0, 0, 0, 240])]));
    shell.capped(48, "info t.otf2", 1, &["t.def: at byte 18, a record is malformed"]);

    // One location, a group of 65,536 ranks, and 20,000 communicators that share it.
    let group = [&[0, 0, 5, 3, 0, 0, 1][..], &[0; 1 << 16], &[5, 4, 0]].concat();
    let communicators = (0..20_000_u16).map(|id| record(22, &[2, id as u8, (id >> 8) as u8, 0, 0]));
    let records: Vec<_> = [record(14, &[0, 0, 1, 0, 0]), record(18, &group)].into_iter().chain(communicators).collect();
    shell.write("t.def", definitions(&records));
    shell.capped(48, "info t.otf2", 1, &["t.def: its communicators have 1310720000 members"]);
}

#[test]
fn a_store_that_claims_billions_allocates_nothing() {
    let shell = Shell::new();
    let whole = fs::read(shell.path("version-1.weft")).unwrap();
    let trailer = whole.len() - 24;
    let offset = |at: usize| u64::from_le_bytes(whole[at..at + 8].try_into().unwrap()) as usize;
    let (directory, contents) = (offset(trailer), offset(trailer + 8));
    // The first block's records, stored size and unpacked size, and the unpacked size of the contents.
    for place in [directory + 40, directory + 44, directory + 48, contents] {
        for claim in [1 << 25, u32::MAX] {
            let mut forged = whole.clone();
            forged[place..place + 4].copy_from_slice(&claim.to_le_bytes());
            // A gzip's last eight bytes start with the same CRC-32 as a store uses.
            shell.write("index", &forged[directory..trailer]);
            forged[trailer + 16..][..4].copy_from_slice(&shell.output("gzip <index | tail -c 8")[..4]);
            shell.write("t.weft", forged);
            shell.capped(48, "profile t.weft", 1, &["t.weft: the store is damaged", "is past"]);
        }
    }
}
