//! The binary, run as a script would run it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use resvg::tiny_skia::Pixmap;
use serde_json::{Value, json};

struct Shell(tempfile::TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Shell {
    /// A folder with the `matmul` samples in it, and no display.
    fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        for name in ["matmul.prv.gz", "matmul.pcf", "matmul_fixed.prv.gz", "matmul_fixed.pcf"] {
            fs::copy(format!("{}/assets/samples/{name}", env!("CARGO_MANIFEST_DIR")), shell.path(name)).unwrap();
        }
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
        command.current_dir(self.0.path()).env("WEFT_CACHE_DIR", self.path("cache")).args(arguments.split(' '));
        let output =
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn json(&self, arguments: &str) -> Value {
        let outcome = self.run(&format!("{arguments} --json"));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }
}

#[test]
fn info_counts_the_records_also_of_a_part_and_of_a_store() {
    let shell = Shell::new();
    let whole = shell.json("info matmul.prv.gz");
    let keys = ["format", "duration_ns", "processes", "states", "events", "messages", "message_bytes", "warnings"];
    assert_eq!(
        json!(keys.map(|key| &whole[key])),
        json!(["paraver", 973_043_377, 16, 8_383, 16_854, 2_040, 1_958_400, []])
    );

    let parts = ["--to 400ms", "--from 0.4s"].map(|range| shell.json(&format!("info matmul.prv.gz {range}")));
    for key in ["duration_ns", "states", "events", "messages"] {
        assert_eq!(json!(parts[0][key].as_u64().unwrap() + parts[1][key].as_u64().unwrap()), whole[key], "{key}");
    }
    assert_eq!(shell.run("import matmul.prv.gz -o m.weft").status, 0);
    assert_eq!(shell.json("profile m.weft"), shell.json("profile matmul.prv.gz"));
}

#[test]
fn profile_lists_the_costliest_call_first() {
    let shell = Shell::new();
    let first = &shell.json("profile matmul.prv.gz")["functions"][0];
    assert_eq!((&first["name"], &first["calls"]), (&json!("MPI_Recv"), &json!(2_040)));
    let table = shell.run("profile matmul.prv.gz --from 50ms --to 100ms").stdout;
    assert_eq!(
        table.lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>().join(" "),
        "MPI_Recv 15 750 ms 750 ms 93.75%"
    );
}

#[test]
fn render_draws_every_view_at_the_size_asked_for() {
    let shell = Shell::new();
    let colours = [
        ("mpi-calls", [213, 94, 0]),
        ("states", [0, 114, 178]),
        ("parallelism", [0, 114, 178]),
        ("matrix", [253, 231, 37]),
    ];
    for (view, colour) in colours.into_iter().chain([("useful-duration", [253, 231, 37])]) {
        let outcome = shell.run(&format!("render matmul.prv.gz --view {view} --size 640x400 -o v.png"));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        let image = Pixmap::load_png(shell.path("v.png")).unwrap();
        assert_eq!((image.width(), image.height()), (640, 400));
        let pixels = image.pixels().iter().filter(|pixel| [pixel.red(), pixel.green(), pixel.blue()] == colour);
        assert!(pixels.count() > 100, "{view}");
    }
}

#[test]
fn every_view_is_an_svg_of_shapes_and_text() {
    let shell = Shell::new();
    let workspace = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/workspaces/version-1.weftspace");
    fs::copy(workspace, shell.path("w.weftspace")).unwrap();
    for (arguments, text) in [
        ("matmul.prv.gz --view mpi-calls --hatch-waits --critical-path", "MPI_Recv 40.52%"),
        ("matmul.prv.gz --view useful-duration --dark", "Rank 15"),
        ("matmul.prv.gz --view parallelism", "16 threads"),
        ("matmul.prv.gz --view call-stack:1", "Depth 0"),
        ("matmul.prv.gz --view profile", "Avg / Max"),
        ("matmul.prv.gz --view matrix", "123 kB"),
        ("matmul.prv.gz --view duration-histogram", "colour: Time"),
        ("matmul.prv.gz --view call-tree", "Inclusive"),
        ("matmul.prv.gz --view waits", "Late sender"),
        ("matmul.prv.gz --view findings", "serialises its workers"),
        ("matmul.prv.gz --view efficiency", "Load balance"),
        ("matmul.prv.gz --view what-if", "Network: ideal"),
        ("w.weftspace --view matrix", "halo_small"),
    ] {
        let outcome = shell.run(&format!("render {arguments} -o v.svg"));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        let svg = fs::read_to_string(shell.path("v.svg")).unwrap();
        assert!(svg.contains(text) && !svg.contains("<image") && !svg.contains("data:"), "{arguments}");
    }
    let unknown = shell.run("render w.weftspace --view nothing -o v.svg");
    assert!(unknown.status == 2 && unknown.stderr.contains("only \"MPI calls\""), "{}", unknown.stderr);
    assert_eq!(shell.run("render matmul.prv.gz --view matrix --size 8000x400 --scale 2 -o v.png").status, 2);
}

#[test]
fn the_size_of_an_svg_follows_its_pixels_and_not_the_trace() {
    let shell = Shell::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut bytes = |states: u64, size: &str| {
        let (step, name) = (1_000_000_000 / states, format!("{states}.prv"));
        let mut text = "#Paraver (1):1000000000_ns:0:1:4(1:1,1:1,1:1,1:1)\n".to_owned();
        for (start, task) in (0..states).flat_map(|place| (1..=4).map(move |task| (place * step, task))) {
            let (end, other) = (start + step, task % 4 + 1);
            text += &format!("1:0:1:{task}:1:{start}:{end}:{}\n", random.u32(1..4));
            text += &format!("3:0:1:{task}:1:{start}:{start}:0:1:{other}:1:{end}:{end}:8:0\n");
        }
        fs::write(shell.path(&name), text).unwrap();
        assert_eq!(shell.run(&format!("render {name} --view states --size {size} -o v.svg")).status, 0);
        fs::metadata(shell.path("v.svg")).unwrap().len()
    };
    let [small, long, wide] = [bytes(5_000, "500x300"), bytes(100_000, "500x300"), bytes(5_000, "1500x300")];
    assert!(long < small * 5 / 4 && wide > small * 2 && small < 500 * 300, "{small} {long} {wide}");
}

#[test]
fn messages_finds_the_eager_limit_and_draws_it() {
    let shell = Shell::new();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traces/pingpong.prv.gz"), shell.path("p.prv.gz")).unwrap();
    let report = shell.json("messages p.prv.gz");
    assert_eq!((&report["count"], &report["protocol_changes"][0]["bytes"]), (&json!(1_800), &json!(4_903)));
    assert_eq!(shell.json("messages p.prv.gz --to 2ms")["protocol_changes"], json!([]));
    assert!(shell.run("messages p.prv.gz").stdout.contains("--ranks 0-1"));
    assert!(shell.run("messages matmul_fixed.prv.gz").stdout.contains("has no point-to-point messages"));
    shell.run("render p.prv.gz --view messages -o m.svg");
    assert!(fs::read_to_string(shell.path("m.svg")).unwrap().contains("3.68 kB to 4.9 kB"));
}

#[test]
fn iterations_come_from_marks_or_calls_or_are_said_to_be_missing() {
    let shell = Shell::new();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/samples/halo_small.prv.gz"), shell.path("h.prv.gz")).unwrap();
    for (flags, source) in [("", json!({"marks": 1000})), (" --ignore-marks", json!("period"))] {
        let report = shell.json(&format!("iterations h.prv.gz --metric bytes{flags}"));
        assert_eq!((&report["source"], &report["iterations"][24]["mean"]), (&source, &json!(8_192.0)));
    }
    assert!(shell.run("iterations h.prv.gz --from 400ms").stdout.contains(" of 25 iterations"));
    assert!(shell.run("iterations matmul_fixed.prv.gz").stdout.contains("the MPI calls have no period"));
    assert_eq!(["--marks 5", "--metric nope"].map(|it| shell.run(&format!("iterations h.prv.gz {it}")).status), [1, 2]);
    shell.run("render h.prv.gz --view iterations -o i.svg");
    assert!(fs::read_to_string(shell.path("i.svg")).unwrap().contains("Rank 3"));
}

#[test]
fn the_matrix_of_a_trace_without_messages_shows_its_collectives() {
    let shell = Shell::new();
    shell.run("render matmul_fixed.prv.gz --view matrix -o m.svg");
    let svg = fs::read_to_string(shell.path("m.svg")).unwrap();
    assert!(svg.contains("Collectives") && svg.contains("139 kB") && !svg.contains("No "));
}

#[test]
fn a_name_from_a_trace_stays_text() {
    let shell = Shell::new();
    fs::write(shell.path("t.prv"), "#Paraver (1):9_ns:0:1:1(1:1)\n2:0:1:1:1:0:50000001:1\n").unwrap();
    fs::write(shell.path("t.pcf"), "EVENT_TYPE\n0 50000001 MPI\nVALUES\n1 <b>&\u{1b}[31m\n").unwrap();
    assert_eq!(shell.run("render t.prv --view mpi-calls -o t.png").status, 0);
    shell.run("render t.prv --view mpi-calls -o t.svg");
    assert!(fs::read_to_string(shell.path("t.svg")).unwrap().contains("&lt;b&gt;&amp; [31m"));
    assert!(shell.run("profile t.prv").stdout.contains("<b>& [31m"));
}

const CALLS_CFG: &str = "window_name Calls\nwindow_selected_functions { 2, { {thread, Last Evt Val}, {evt_type, =} } }\n\
                         window_filter_module evt_type 1 50000002\n";

#[test]
fn paramedir_writes_paravers_files_under_paravers_names() {
    let shell = Shell::new();
    fs::write(shell.path("calls.cfg"), CALLS_CFG).unwrap();
    fs::write(
        shell.path("table.cfg"),
        format!("{CALLS_CFG}< NEW ANALYZER2D >\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.Statistic: # Bursts\n"),
    )
    .unwrap();
    fs::write(shell.path("absent.cfg"), CALLS_CFG.replace("50000002", "123")).unwrap();
    let outcome = shell.run("paramedir matmul.prv.gz calls.cfg table.cfg counts absent.cfg nothing -npr");
    assert!(
        outcome.status == 0 && outcome.stdout.contains("none of the events") && !shell.path("nothing.csv").exists()
    );
    assert!(fs::read_to_string(shell.path("calls.csv")).unwrap().starts_with("1.1.1\t0.00\t"));
    assert!(
        fs::read_to_string(shell.path("counts"))
            .unwrap()
            .starts_with("\tMPI_Barrier\t\nTHREAD 1.1.1\t1.0000000000\t\n")
    );

    shell.run("paramedir -m -tu matmul.prv.gz calls.cfg rows");
    assert!(fs::read_to_string(shell.path("rows.csv_00016")).unwrap().starts_with("0\t"));
    assert_eq!(shell.run("render matmul.prv.gz --view table.cfg -o t.png").status, 0);
}

#[test]
fn under_the_name_paramedir_it_is_that_tool_and_cuts() {
    let shell = Shell::new();
    let linked = shell.path(&format!("paramedir{}", std::env::consts::EXE_SUFFIX));
    fs::hard_link(env!("CARGO_BIN_EXE_weft"), &linked)
        .or_else(|_| fs::copy(env!("CARGO_BIN_EXE_weft"), &linked).map(drop))
        .unwrap();
    let times = "<by_time>1</by_time><minimum_time>100000000</minimum_time><maximum_time>300000000</maximum_time>";
    fs::write(
        shell.path("cut.xml"),
        format!(
            "<config><cutter>{times}<original_time>0</original_time><break_states>1</break_states></cutter></config>"
        ),
    )
    .unwrap();
    Command::new(linked)
        .current_dir(shell.0.path())
        .args(["--cutter", "matmul.prv.gz", "cut.xml", "--output-name", "cut.prv"])
        .assert()
        .success();
    assert_eq!(shell.json("info cut.prv")["duration_ns"], 200_000_000);
}

#[test]
fn bench_reports_its_times_in_order() {
    let report = Shell::new().json("bench matmul.prv.gz");
    let times = ["zoom_p50_ms", "zoom_p95_ms", "zoom_max_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(times.is_sorted() && report["first_picture_ms"].is_f64() && report["pictures"] == 200);
}

#[test]
fn bench_times_the_frames_of_the_window() {
    let report = Shell::new().json("bench matmul.prv.gz --window");
    let times = ["frame_p50_ms", "frame_p95_ms", "frame_max_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(times.is_sorted() && times[0] > 0.0 && report["all_views_ms"].is_f64() && report["frames"] == 600);
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let shell = Shell::new();
    let cases = [
        ("info missing.prv", 1, "missing.prv"),
        ("bench missing.prv --window", 1, "missing.prv"),
        ("info .", 1, "the folder holds 2 traces"),
        ("info matmul.prv.gz --from 5s", 1, "the trace ends at 973.043377 ms"),
        ("inof", 1, "inof: there is no such file or command"),
        ("info matmul.prv.gz --from 5", 2, "such as 1.5s"),
        ("info matmul.prv.gz --from 2ms --to 1ms", 2, "--to must be later"),
        ("render matmul.prv.gz --view nope -o x.png", 2, "mpi-calls, states"),
        ("render matmul.prv.gz --view states -o matmul.prv.gz", 2, ".png or .svg"),
    ];
    for (arguments, status, message) in cases {
        let outcome = shell.run(arguments);
        assert!(
            outcome.status == status && outcome.stderr.contains(message),
            "{arguments}: {} {}",
            outcome.status,
            outcome.stderr
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_prints_the_summary_and_what_to_do() {
    let outcome = Shell::new().run("--sample matmul");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.contains("8,383"));
    assert!(
        outcome.stderr.contains("there is no display")
            && outcome.stderr.contains("weft render")
            && !outcome.stderr.contains("panic")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_display_without_its_libraries_names_the_packages() {
    let shell = Shell::new();
    // The loader finds this first, and it has none of Wayland's functions. A file that is no library would be passed
    // over, and X11's libraries may be loaded by their full paths.
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let libc = maps.split_whitespace().find(|word| word.contains("/libc.so") || word.contains("/libc-")).unwrap();
    for name in ["libwayland-client.so.0", "libwayland-client.so"] {
        std::os::unix::fs::symlink(libc, shell.path(name)).unwrap();
    }
    let _display = std::os::unix::net::UnixListener::bind(shell.path("display")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
    command.env_clear().env("WEFT_DRAW", "cpu").env("WAYLAND_DISPLAY", shell.path("display"));
    let output = command.env("LD_LIBRARY_PATH", shell.path("")).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("a library is missing") && stderr.contains("libwayland-client0"), "{stderr}");
}

#[test]
fn diff_fails_above_its_limit_with_a_status_of_its_own() {
    let shell = Shell::new();
    let slower = "diff matmul_fixed.prv.gz matmul.prv.gz";
    let statuses = ["5%", "500%", "5"].map(|limit| shell.run(&format!("{slower} --fail-above {limit}")).status);
    assert_eq!(statuses, [3, 0, 2]);
    assert!(shell.run(slower).stdout.starts_with("Slower, +"));
    assert!(shell.run("diff matmul.prv.gz matmul.prv.gz --fail-above 0%").stdout.contains("may be noise"));
}

#[test]
fn the_report_stands_alone_and_keeps_the_traces_text_as_text() {
    let shell = Shell::new();
    let pcf = fs::read_to_string(shell.path("matmul.pcf")).unwrap().replace("matmul.c:", "<script>alert(1)</script>:");
    fs::write(shell.path("matmul.pcf"), pcf).unwrap();
    assert_eq!(shell.run("report matmul.prv.gz -o r.html").status, 0);
    let page = fs::read_to_string(shell.path("r.html")).unwrap();
    assert!(page.contains("is a master") && page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(page.matches("src=").count(), page.matches("src=\"data:image/svg+xml").count());
}

#[test]
fn replay_names_the_functions_when_one_is_mistyped_and_waits_lists_commands() {
    let shell = Shell::new();
    let mistyped = shell.run("replay matmul.prv.gz --balance solve");
    assert!(mistyped.status == 1 && mistyped.stderr.contains("computation before MPI_Ssend"), "{}", mistyped.stderr);
    let ideal: Value = serde_json::from_str(&shell.run("replay matmul.prv.gz --ideal-network --json").stdout).unwrap();
    assert!(ideal["predicted_ns"].as_i64() < ideal["recorded_ns"].as_i64());
    let waits: Value = serde_json::from_str(&shell.run("waits matmul.prv.gz --json").stdout).unwrap();
    let command = waits["worst"][0]["command"].as_str().unwrap();
    // With no display, a command that is understood gets as far as the window.
    assert!(shell.run(command.strip_prefix("weft ").unwrap()).stderr.contains("the window cannot open"), "{command}");
}
