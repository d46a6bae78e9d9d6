//! Several processes under Open MPI's `mpirun`, on shared memory and loopback.

use std::fs;
use std::process::{Command, Output};

use trace_core::query::{ClockViolationsQuery, TimelineQuery};
use trace_core::remote::Ssh;
use trace_core::{Error, Progress, Trace};

use crate::every_query::{Expected, picture};
use crate::host::{Host, WEFT, open_with, wait_until};

const MPIRUN: &str = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca oob_tcp_if_include lo \
                      --mca btl self,vader,tcp --mca btl_tcp_if_include lo";

const CPU_VIEW: &str = "window_name CPUs\nwindow_type single\nwindow_id 1\nwindow_level cpu\n";

/// Two ranks that wait for each other's message, as Nsight Systems exports them.
const WRITE_EXPORTS: &str = r#"
import os, sqlite3
os.mkdir("nsight")
for rank in 0, 1:
    process, call, start = 5 << 24, 2 + rank, [990, 920][rank]
    sqlite3.connect(f"nsight/{rank}.sqlite").executescript(f"""
        CREATE TABLE StringIds (id, value);
        INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel'), (2, 'MPI_Send'), (3, 'MPI_Recv'), (4, 'scale{rank}');
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (300, 310, {process} + 5, 2, 1);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, deviceId, streamId, correlationId, demangledName);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (350, 900, {process}, 0, 7, 2, 4);
        CREATE TABLE MPI_RANKS (globalTid, rank);
        INSERT INTO MPI_RANKS VALUES ({process} + 5, {rank});
        CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, tag, remoteRank, size);
        INSERT INTO MPI_P2P_EVENTS VALUES ({start}, 995, {process} + 5, {call}, 77, 4, 1 - {rank}, 8);""")
"#;

impl Host {
    /// There is none without Open MPI.
    fn with_mpi() -> Option<Self> {
        let version = Command::new("mpirun").arg("--version").output();
        if !version.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("Open MPI")) {
            assert!(std::env::var_os("CI").is_none(), "there is no mpirun; install openmpi-bin");
            eprintln!("skipped: there is no mpirun of Open MPI");
            return None;
        }
        Some(Self::new())
    }

    fn shell(&self, line: &str) -> Output {
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.path("home")).env("WEFT_CACHE_DIR", self.path("home/cache"));
        command.env("WEFT", WEFT).env("MPIRUN", MPIRUN).env("REPOSITORY", env!("CARGO_MANIFEST_DIR")).output().unwrap()
    }

    #[track_caller]
    fn prints(&self, line: &str) -> String {
        let output = self.shell(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// With an empty cache, so that the job imports it.
    fn serve(&self, launcher: &str, name: &str) -> Trace {
        let _ = fs::remove_dir_all(self.path("home/cache"));
        let ssh = Ssh { launcher: launcher.to_owned(), ..self.ssh() };
        open_with(&ssh, &format!("cluster:{name}"), &Progress::default()).unwrap()
    }

    /// The sample `waits` as plain text, with so many comments that it has three ranges of bytes, and a bad last line.
    fn add_long_file(&self) {
        self.add_sample("waits", "long");
        let text = self.prints("gzip -dc long.prv.gz && rm long.prv.gz");
        let comment = format!("\n#{}\n", "-".repeat((40 << 20) / text.lines().count()));
        self.write("home/long.prv", &(text.replace('\n', &comment) + "1:no record\n"));
    }
}

fn assert_jobs_answer_alike(host: &Host, name: &str) {
    let progress = &Progress::default();
    let alone = Trace::open_cached_in(&host.path("home").join(name), &host.path("laptop/cache"), progress).unwrap();
    let is_skewed = alone.ask(ClockViolationsQuery).unwrap() > 0;
    let aligned = is_skewed.then(|| Expected::of(&alone.with_aligned_clocks(progress).unwrap()));
    let expected = Expected::of(&alone);
    for processes in [1, 2, 3, 7] {
        let (trace, context) =
            (host.serve(&format!("{MPIRUN} -n {processes}"), name), format!("{name} on {processes}"));
        expected.assert_of(&trace, &context);
        aligned.iter().for_each(|it| it.assert_of(&trace.with_aligned_clocks(progress).unwrap(), &context));
        drop(trace);
        wait_until(|| !host.is_serving());
    }
}

#[test]
fn every_query_on_paraver_traces_gets_the_answer_of_one_process() {
    let Some(host) = Host::with_mpi() else { return };
    host.add_long_file();
    host.add_sample("hybrid", "hybrid");
    ["long.prv", "hybrid.prv.gz"].into_iter().for_each(|name| assert_jobs_answer_alike(&host, name));
}

#[test]
fn so_does_every_query_on_the_other_formats() {
    let Some(host) = Host::with_mpi() else { return };
    host.write("home/write.py", WRITE_EXPORTS);
    host.prints(
        r#"tar xzf "$REPOSITORY/trace-core/tests/packed/otf2.tar.gz" && python3 write.py &&
           mkdir json && tar xzf "$REPOSITORY/assets/samples/gpu_training.tgz" -C json"#,
    );
    ["waits_eztrace", "json", "nsight"].into_iter().for_each(|name| assert_jobs_answer_alike(&host, name));
}

#[test]
fn a_command_prints_once_and_its_store_opens_anywhere() {
    let Some(host) = Host::with_mpi() else { return };
    host.add_long_file();
    for command in ["info long.prv", "findings long.prv", "waits long.prv", "profile long.prv --json", "--version"] {
        let shared = host.prints(&format!("rm -rf cache; $MPIRUN -n 3 $WEFT {command}"));
        let lines = |text: &str| Vec::from_iter(text.lines().filter(|it| !it.contains("tore")).map(str::to_owned));
        assert_eq!(lines(&shared), lines(&host.prints(&format!("rm -rf cache; $WEFT {command}"))));
    }
    let right = host
        .prints("$WEFT efficiency long.prv; $WEFT export long.prv -o alone > /dev/null; cksum < alone/waits.parquet");
    host.prints("$MPIRUN -n 3 $WEFT import long.prv -o all.weft && rm long.*");
    for launcher in ["", "$MPIRUN -n 2"] {
        let export = format!("{launcher} $WEFT export all.weft -o shared > /dev/null; cksum < shared/waits.parquet");
        assert_eq!(host.prints(&format!("{launcher} $WEFT efficiency all.weft; {export}")), right);
    }
}

#[test]
fn work_that_is_not_shared_says_so_once() {
    let Some(host) = Host::with_mpi() else { return };
    host.add_long_file();
    host.add_sample("hybrid", "t");
    host.write("home/cpus.cfg", CPU_VIEW);
    for (command, notes) in [
        ("findings long.prv", ""),
        ("import t.prv.gz", "can import a file that is compressed"),
        ("export t.prv.gz -o tables", "writes the files"),
        ("render t.prv.gz --view parallelism -o t.svg", ""),
        ("render t.prv.gz --view cpus.cfg -o t.svg", "holds a view of nodes"),
    ] {
        let said = host.prints(&format!("$MPIRUN -n 3 $WEFT {command} 2>&1"));
        let count = said.matches(&format!("note: only one of the 3 processes {notes}")).count();
        assert_eq!(count, usize::from(!notes.is_empty()), "{said}");
    }
}

#[test]
fn it_says_so_on_the_laptop_too() {
    let Some(host) = Host::with_mpi() else { return };
    host.add_sample("hybrid", "t");
    host.write("laptop/cpus.cfg", CPU_VIEW);
    let launcher = format!("{MPIRUN} -n 3");
    let arguments = ["render", "cluster:t.prv.gz", "--view", "cpus.cfg", "-o", "t.svg"];
    let said = host.run(&arguments, &[("WEFT_LAUNCHER", Some(&launcher))]).stderr;
    for work in ["can import a file that is compressed", "holds a view of nodes"] {
        assert_eq!(said.matches(&format!("note: only one of the 3 processes {work}")).count(), 1, "{said}");
    }
    let for_the_window = host.serve(&launcher, "t.prv.gz").watch().unshared_work();
    assert!(matches!(&for_the_window[..], [sentence] if sentence.contains("is compressed")), "{for_the_window:?}");
}

#[test]
fn a_failure_on_any_process_is_told_once_and_leaves_no_store() {
    let Some(host) = Host::with_mpi() else { return };
    host.add_long_file();
    // Shared memory is a file too, so these processes talk over loopback.
    let last_is_limited = host.script(
        "limited",
        r#"[ "$OMPI_COMM_WORLD_RANK" != 2 ] || { trap '' XFSZ; ulimit -f 1; }; OMPI_MCA_btl=self,tcp exec "$WEFT" "$@""#,
    );
    let failures = [
        ("$WEFT info missing.prv".to_owned(), "missing.prv"),
        ("$WEFT info --no-such-flag".to_owned(), "--no-such-flag"),
        (format!("{last_is_limited} import long.prv -o all.weft"), "(on process 2 of"),
    ];
    for (command, cause) in failures {
        let output = host.shell(&format!("$MPIRUN -n 3 {command}"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.matches("error:").count() == 1 && said.contains(cause), "{said}");
    }
    assert_eq!(host.prints("ls -A | grep weft; true"), "");
}

#[test]
fn a_large_picture_comes_whole_and_a_killed_helper_ends_the_connection() {
    let Some(host) = Host::with_mpi() else { return };
    let path = host.add_sample("matmul", "t");
    let noting = host.script("noting", r#"echo $$ > "pid$OMPI_COMM_WORLD_RANK"; exec "$@""#);
    let trace = host.serve(&format!("{MPIRUN} -n 2 {noting}"), "t.prv.gz");
    let alone = Trace::open_cached_in(&path, &host.path("laptop/cache"), &Progress::default()).unwrap();
    // Half of it is more than one message of MPI takes.
    let large = TimelineQuery { size: [4_000, 2_400], ..picture(&alone) };
    assert!(trace.ask(large.clone()).unwrap() == alone.ask(large).unwrap());
    host.prints("kill -9 $(cat pid1)");
    let error = trace.ask(picture(&alone)).unwrap_err();
    assert!(matches!(&error, Error::Disconnected { why, .. } if why.contains("signal 9")), "{error}");
    assert!(!error.to_string().contains("---"), "{error}");
    wait_until(|| !host.is_serving());
}
