//! Workspaces and labs, which may come from anyone.

use crate::shell::Shell;

#[test]
fn a_huge_file_is_refused_by_its_size() {
    let shell = Shell::new();
    shell.output("mkdir -p lab config/weft; truncate -s 20G w.weftspace lab/lab.md config/weft/remote.toml");
    // Reading one would take more memory than this.
    let limited = "ulimit -v 4000000; XDG_CONFIG_HOME=$PWD/config WEFT_SSH=false weft";
    shell.expect(&format!("{limited} render w.weftspace --view matrix -o v.svg"), 1, &["w.weftspace", "16 MiB"]);
    shell.expect(&format!("{limited} w.weftspace"), 1, &["w.weftspace", "16 MiB"]);
    shell.expect(&format!("{limited} lab check lab"), 1, &["lab.md", "may have"]);
    shell.expect(&format!("{limited} info cluster:t.prv"), 1, &["remote.toml", "1 MiB"]);
}

#[test]
fn no_escape_reaches_the_terminal() {
    let (shell, escape) = (Shell::new(), r"\u001b]0;TITLE\u0007");
    let workspaces = [
        format!(r#"{{"origin": {{"file": "{escape}x.prv"}}}}"#),
        format!(r#"{{"origin": {{"remote": "host:{escape}"}}}}"#),
        format!(r#"{{"origin": {{"sample": "{escape}"}}}}"#),
        format!(r#"{{"origin": {{"sample": "matmul"}}, "{escape}": 1}}"#),
    ];
    let assert_is_text = |script: &str| {
        let output = shell.run(script);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("TITLE") && !printed.contains(['\x1b', '\x07']), "{printed:?}");
    };
    for trace in workspaces {
        shell.write("w.weftspace", format!(r#"{{"weft_workspace": 1, "traces": [{trace}]}}"#));
        assert_is_text("weft render w.weftspace --view matrix -o v.svg");
    }
    let settings = [format!("trace = \"{escape}.prv\""), format!("\"{escape}\" = 1"), "trace = \"matmul\"".to_owned()];
    for setting in settings {
        shell.write("lab.md", format!("# Lab\n## Step \x1b]0;TITLE\x07\n```step\n{setting}\n```\n"));
        assert_is_text("weft lab check .");
    }
}
