//! `weft COMMAND HOST:PATH`, and what it says when that fails.

use std::fs;

use crate::host::{Host, WEFT};

/// A name that would run a command, or fall apart, in any shell that saw it.
pub const HOSTILE: &str = "a b 'c\" $(touch hit) `touch hit`;*";

fn with_sample() -> Host {
    let host = Host::new();
    host.add_sample("matmul", "t");
    host
}

#[test]
fn reports_and_pictures_equal_the_local_ones() {
    let host = with_sample();
    for command in ["profile", "efficiency"] {
        let [remote, local] = ["ada@cluster:t.prv.gz", "../home/t.prv.gz"].map(|it| host.run(&[command, it], &[]));
        assert_eq!(remote.printed(), local.printed());
    }
    assert!(host.read("arguments").ends_with(&format!("--\nada@cluster\n{WEFT} serve\n")));
    let [remote, local] = ["cluster:t.prv.gz", "../home/t.prv.gz"].map(|trace| {
        host.run(&["render", trace, "--view", "mpi-calls", "-o", "t.png"], &[]).printed();
        fs::read(host.path("laptop/t.png")).unwrap()
    });
    assert!(remote == local);
    // With no display, the window's command says what the trace holds.
    assert!(host.run(&["cluster:t.prv.gz"], &[]).stdout.contains("paraver"));
}

#[test]
fn no_shell_sees_a_path_or_a_host() {
    let host = Host::new();
    host.add_sample("matmul", HOSTILE);
    std::os::unix::fs::symlink(WEFT, host.path(&format!("home/{HOSTILE}"))).unwrap();
    let weft = format!("~/{HOSTILE}");
    let outcome = host.run(&["profile", &format!("cluster:~/{HOSTILE}.prv.gz")], &[("WEFT_REMOTE_WEFT", Some(&weft))]);
    assert!(outcome.printed().contains("MPI_Recv") && !host.path("home/hit").exists());

    fs::remove_file(host.path("pid")).unwrap();
    for name in ["-oProxyCommand=true:t.prv", "$(true):t.prv", "C:t.prv"] {
        host.run(&["info", "--", name], &[]).assert_failed_with(&[name, "No such file"]);
    }
    host.write("laptop/at:noon.prv", "#Paraver (1):1000_ns:0:1:1(2:1)\n1:0:1:1:1:0:1000:1\n");
    host.run(&["info", "at:noon.prv"], &[]).printed();
    assert!(!host.path("pid").exists(), "ssh was run");
}

#[test]
#[cfg(target_os = "linux")]
fn settings_name_the_programs_and_a_launcher_that_passes_whole_lines() {
    let host = with_sample();
    let srun = host.script("srun", "echo \"$1\" > ../job; shift; \"$@\" | LC_ALL=C grep -a --line-buffered ''");
    let ssh = host.ssh().command.join(" ");
    let every = format!("['*']\nssh = '{ssh}'\nweft = '{WEFT}'\nlauncher = 'false'\n");
    host.write("config/weft/remote.toml", &format!("{every}[cluster]\nlauncher = '{srun} -n1'\n"));
    let run = |launcher| {
        let variables = [("WEFT_SSH", None), ("WEFT_REMOTE_WEFT", None), ("WEFT_LAUNCHER", launcher)];
        host.run(&["profile", "ada@cluster:t.prv.gz"], &variables)
    };
    assert!(run(None).printed().contains("MPI_Recv"));
    assert_eq!(host.read("job"), "-n1\n");
    let other = format!("{srun} -c8");
    run(Some(&other)).printed();
    assert_eq!(host.read("job"), "-c8\n");
    host.write("config/weft/remote.toml", "[cluster]\nlanucher = 'srun'\n");
    run(None).assert_failed_with(&["remote.toml", "line 2", "unknown field `lanucher`"]);
}

#[test]
fn each_way_of_failing_to_connect_has_its_cause_and_a_remedy() {
    let host = with_sample();
    let fails = |variable: &str, value: &str, parts: &[&str]| {
        host.run(&["info", "cluster:t.prv.gz"], &[(variable, Some(value))]).assert_failed_with(parts);
    };
    fails("WEFT_SSH", "no-such-ssh", &["cluster: cannot run no-such-ssh", "Install OpenSSH"]);
    fails("WEFT_SSH", "ssh 'x", &["open quote"]);
    fails("WEFT_SSH", "", &["the ssh command is empty"]);
    let unknown = host.script("unknown", "echo 'ssh: Could not resolve hostname cluster' >&2; exit 255");
    fails("WEFT_SSH", &unknown, &["Could not resolve hostname cluster", "If you meant a file on this machine"]);
    fails("WEFT_REMOTE_WEFT", "no-such-weft", &["no-such-weft", "not found", "Install weft there"]);
    let refused = host.script("refused", "echo 'srun: error: invalid partition' >&2; exit 1");
    fails("WEFT_LAUNCHER", &refused, &["invalid partition", "did not answer"]);
    fails("WEFT_LAUNCHER", "yes", &["did not answer"]);
    let newer = host.script("newer", "echo 'weft serves here, version 9.1.0 (protocol 7)'; cat");
    let ours = concat!("this is weft ", env!("CARGO_PKG_VERSION"));
    fails("WEFT_LAUNCHER", &newer, &["it has weft 9.1.0 (protocol 7)", ours, "Install the same version"]);
    let noisy = host.script("noisy", "\"$@\" < /dev/null; echo 'You have new mail'; cat > /dev/null");
    fails("WEFT_LAUNCHER", &noisy, &["the connection to cluster is lost", "does something else print"]);
}

#[test]
fn what_the_host_cannot_do_is_refused_with_the_reason() {
    let host = with_sample();
    let fails = |arguments: &[&str], part: &str| host.run(arguments, &[]).assert_failed_with(&["cluster:", part]);
    fails(&["info", "cluster:gone.prv"], "gone.prv: No such file");
    fails(&["import", "cluster:t.prv.gz", "-o", "t.weft"], "run this command there");
    host.write("laptop/w.cfg", "window_name Calls\nwindow_filter_module evt_type 1 50000001\n");
    fails(&["paramedir", "cluster:t.prv.gz", "w.cfg"], "run this command there");
}

#[test]
fn the_server_ends_with_its_input_and_says_what_is_wrong_with_a_frame() {
    let serve = |input: &[u8]| assert_cmd::Command::new(WEFT).arg("serve").write_stdin(input).output().unwrap();
    let idle = serve(b"");
    assert!(idle.status.success() && idle.stdout.starts_with(b"weft serves here, version "));
    for (input, why) in [(&b"GET / HTTP/1.1"[..], "limit of 256 MiB"), (b"\x02\0\0\0ab\n", "damaged")] {
        let output = serve(input);
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(why), "{output:?}");
    }
}

#[test]
fn a_workspace_or_a_lab_alone_never_starts_ssh() {
    let (host, render) = (with_sample(), ["render", "w.weftspace", "--view", "mpi-calls", "-o", "t.svg"]);
    for (origin, refusal) in [("file", "t.prv.gz"), ("remote", "add --trace cluster:t.prv.gz")] {
        let trace = format!(r#"{{"origin": {{"{origin}": "cluster:t.prv.gz"}}}}"#);
        host.write("laptop/w.weftspace", &format!(r#"{{"weft_workspace": 1, "traces": [{trace}]}}"#));
        host.run(&render, &[]).assert_failed_with(&[refusal]);
        host.run(&["w.weftspace"], &[]).assert_failed_with(&["window cannot open"]);
    }
    host.write("laptop/lab.md", "# Lab\n## Step\n```step\ntrace = \"cluster:t.prv.gz\"\n```\n");
    host.run(&["lab", "check", "."], &[]).assert_failed_with(&["not within the lab's folder"]);
    assert!(!host.path("arguments").exists());
    host.run(&[&render[..], &["--trace", "cluster:t.prv.gz"]].concat(), &[]).printed();
    assert!(host.path("arguments").exists() && host.path("laptop/t.svg").exists());
}

#[test]
#[cfg(not(feature = "mpi"))]
fn a_build_without_mpi_says_once_how_to_get_it_and_does_not_run_in_each_process() {
    let host = Host::new();
    for [own, all] in [["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"], ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"]] {
        let run = |process, processes, alone| {
            host.run(&["--version"], &[(own, Some(process)), (all, Some(processes)), ("WEFT_ALONE", alone)])
        };
        run("0", "4", None).assert_failed_with(&["started as 4 processes", "--features mpi", "WEFT_ALONE=1"]);
        let other = run("3", "4", None);
        assert_eq!((other.status, other.stdout + &other.stderr), (0, String::new()));
        assert!([run("0", "1", None), run("3", "4", Some("1"))].into_iter().all(|it| it.printed().starts_with("weft")));
    }
}
