//! Every command that writes, against its inputs' files, other traces' files, and a write that fails.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::shell::Shell;

/// Each command, with `IN` for a trace and `OUT` for where it writes, and a name that it accepts there.
const WRITERS: [(&str, &str); 12] = [
    ("import IN -o OUT", "out.weft"),
    ("filter IN -o OUT", "out.filter"),
    ("model IN other.prv --parameters 1,2 --extra-p OUT", "out.txt"),
    ("model IN other.prv --parameters 1,2 -o OUT", "out.svg"),
    ("render IN --view states --size 300x200 -o OUT", "out.svg"),
    ("render IN --view views.cfg --size 300x200 -o OUT", "out.png"),
    ("report IN -o OUT", "out.html"),
    ("replay IN -o OUT", "out.svg"),
    ("diff IN other.prv -o OUT", "out.svg"),
    ("export IN --tables states -o $(dirname OUT)", "states.parquet"),
    ("paramedir IN views.cfg OUT", "out.csv"),
    ("paramedir -c -f IN cutter.xml -o OUT", "out.prv"),
];

/// `run` and `other` as Paraver traces, and an OTF2 archive in `otf2`.
fn shell() -> Shell {
    let (shell, root) = (Shell::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    fs::copy(root.join("trace-core/tests/packed/otf2.tar.gz"), shell.path("otf2.tar.gz")).unwrap();
    shell.output("for e in prv pcf row; do cp run.$e other.$e; done; echo '# own' >>other.pcf");
    shell.output("mkdir otf2 out && tar -xzf otf2.tar.gz -C otf2 --strip-components=1 && chmod -R u+w otf2");
    shell
}

/// Every file but the cache's, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("cache"));
    let read = |path: PathBuf| match path.is_dir() {
        true => contents(&path).into_iter().chain([(path, Vec::new())]).collect(),
        false => BTreeMap::from([(path.clone(), fs::read(path).unwrap_or_default())]),
    };
    paths.flat_map(read).collect()
}

fn command(writer: &str, input: &str, output: &str) -> String {
    format!("weft {}", writer.replace("IN", input).replace("OUT", output))
}

#[test]
fn no_command_harms_an_input_or_another_trace_and_none_leaves_half_a_file() {
    let shell = shell();
    let of_paraver =
        ["run.prv", "run.pcf", "run.row", "other.pcf", "other.row", "matmul.pcf", "views.cfg", "otf2.tar.gz"];
    let of_otf2 = ["otf2/eztrace_log.otf2", "otf2/eztrace_log.def", "otf2/eztrace_log/0.evt", "otf2/eztrace_log/0.def"];
    for (writer, name) in WRITERS {
        let (own, is_cut) = (format!("out/{name}"), name.ends_with(".prv"));
        let mut guarded: Vec<(&str, &str)> = of_paraver.iter().chain(&of_otf2).map(|&file| ("run.prv", file)).collect();
        guarded.extend(if is_cut {
            vec![("run.prv", "cutter.xml")]
        } else {
            of_otf2.map(|file| ("otf2", file)).to_vec()
        });
        guarded.extend((!is_cut).then_some(("run.prv", "other.prv")));
        guarded.extend((name != "out.weft").then_some(("run.prv", "version-1.weft")));
        for (input, file) in guarded {
            // By a link with a name that the command accepts, and by the file's own name.
            shell.output(&format!("ln -sf ../{file} {own}"));
            let before = contents(&shell.path(""));
            let is_by_folder = writer.starts_with("export") || (writer.contains("cfg OUT") && file.ends_with(".cfg"));
            for output in [&*own].into_iter().chain((!is_by_folder).then_some(file)) {
                let script = command(writer, input, output);
                assert!(matches!(shell.run(&script).status.code(), Some(1 | 2)), "{script} with {file}");
                assert!(contents(&shell.path("")) == before, "{script} with {file}");
            }
        }

        // Its own earlier output is replaced, but only by a whole file.
        let script = command(writer, "run.prv", &own);
        shell.output(&format!("rm out/* && {script} && {script}"));
        let before = contents(&shell.path(""));
        shell.expect(&format!("trap '' XFSZ; prlimit --fsize=20 {script}"), 1, &["out/", "too large"]);
        assert!(contents(&shell.path("")) == before, "{script} on a full disk");
        assert!(!shell.run(&format!("prlimit --fsize=20 {script}")).status.success());
        // Where the file system cannot make a file without a name, the next command removes what a kill has left.
        assert!(
            before.iter().all(|(path, bytes)| path.is_dir() || fs::read(path).unwrap() == *bytes),
            "{script} killed"
        );
        shell.output(&script);
        assert!(contents(&shell.path("")).keys().eq(before.keys()), "{script} killed");
    }
}

#[test]
fn a_forgotten_name_costs_no_trace() {
    let shell = shell();
    shell.expect("weft model --extra-p other.prv run.prv matmul.prv.gz", 1, &["other.prv: this is a Paraver trace"]);
    shell.output("cmp other.prv run.prv");
}

#[test]
fn a_cut_replaces_no_labels_but_its_own() {
    let shell = shell();
    let cut = |input: &str, output: &str| format!("weft paramedir -c {input} cutter.xml -o {output}");
    shell.output(&format!("cp other.pcf kept && {} && cmp other.pcf kept", cut("run.prv", "other.cut")));
    shell.output("cmp other.cut.pcf run.pcf");
    shell.expect(&cut("run.prv", "other.prv.gz"), 1, &["other.pcf: this is where other.prv has its names"]);
    // A script may compress its cut, and cut again.
    shell.output(&format!("{0} && gzip c.prv && {0} && rm c.prv.gz", cut("run.prv", "c.prv")));
    // The names of the trace that is replaced do not pass to one without any.
    shell.output(&format!("cp run.prv bare.prv && {} && test ! -e c.pcf -a ! -e c.row", cut("bare.prv", "c.prv")));
}

#[test]
fn links_devices_and_permissions_are_kept() {
    let shell = shell();
    shell.output("echo old >real && chmod 640 real && ln -s real link && weft filter run.prv -o link && test -L link");
    assert_eq!(mode(&shell, "real"), 0o640);
    let filter = fs::read(shell.path("real")).unwrap();
    assert!(shell.output("weft filter run.prv -o /dev/stdout").starts_with(&filter));
    assert!(
        shell.output("echo first >log; weft filter run.prv -o /dev/stdout >>log; cat log").starts_with(b"first\n#")
    );
    shell.expect("chmod 444 real; weft filter run.prv -o real", 1, &["real: the file is read-only"]);
}

fn mode(shell: &Shell, name: &str) -> u32 {
    fs::metadata(shell.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn what_comes_from_a_private_trace_is_private() {
    let shell = shell();
    for (trace_mode, result_mode) in [("644", 0o644), ("600", 0o600)] {
        for (writer, name) in WRITERS {
            let output = format!("out/{name}");
            shell.output(&format!("umask 022; chmod {trace_mode} run.prv; {}", command(writer, "run.prv", &output)));
            assert_eq!(mode(&shell, &output), result_mode, "{writer}");
        }
    }
    assert_eq!(mode(&shell, "cache"), 0o700);
    assert!(shell.list("cache").iter().all(|store| mode(&shell, &format!("cache/{store}")) == 0o600));
}

#[test]
fn text_from_files_steers_neither_a_terminal_nor_a_spreadsheet() {
    let shell = shell();
    shell.write("run.row", "LEVEL THREAD SIZE 3\n=1+1\na\tb\n\x1b[2Jc\n");
    let table = String::from_utf8(shell.output("weft paramedir run.prv views.cfg t >/dev/null; cat t")).unwrap();
    let labels: Vec<&str> = table.lines().skip(1).take(3).filter_map(|line| line.split('\t').next()).collect();
    assert_eq!(labels, ["'=1+1", "a b", " [2Jc"]);

    shell.write("run.pcf", "EVENT_TYPE\n0 60000019 f\nVALUES\n1 \x1b[2J\u{9b}2J\n");
    shell.write("\x1b[2J.prv", "#Paraver (1):9_ns:0:1:1(1:1)\n\x1b[2J\n");
    for script in
        ["weft profile run.prv", "weft profile run.prv --json", "weft info ?[2J.prv", "weft info run.prv ?[2J.prv"]
    {
        let output = shell.run(script);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!said.is_empty() && !said.contains(['\x1b', '\u{9b}']), "{script}: {said:?}");
    }
    let functions = shell.json("weft profile run.prv")["functions"].clone();
    assert!(functions.as_array().unwrap().iter().any(|it| it["name"] == "\x1b[2J\u{9b}2J"));
}

#[test]
fn json_is_printed_for_paths_that_are_not_utf8() {
    let shell = shell();
    shell.output(r#"mkdir "$(printf 'caf\351')" && cp run.prv other.prv caf*/"#);
    for command in
        ["export caf*/run.prv -o caf*", "info caf*/run.prv", "findings caf*/run.prv", "diff caf*/*.prv", "cache"]
    {
        assert!(shell.json(&format!("weft {command}")).is_object(), "{command}");
    }
    assert!(shell.json("weft model caf*/*.prv --parameters 1,2").is_object());
}
