//! The figures that the commands draw, which need no graphics driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::pictures::{self, Mismatches};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Two ranks with counters of instructions, cycles and cache misses, which no sample has.
const COUNTERS: &str = "#Paraver (01/01/2026 at 00:00):900_ns:0:1:2(1:0,1:0)
1:0:1:1:1:0:400:1
1:0:1:2:1:0:600:1
2:0:1:1:1:400:42000050:1200:42000059:800:42000008:3
1:0:1:1:1:400:900:1
2:0:1:2:1:600:42000050:600:42000059:1200:42000008:24
1:0:1:2:1:600:900:5
2:0:1:1:1:900:42000050:2500:42000059:1000:42000008:20
";

/// A folder with the traces, in which `weft` runs.
struct Studio {
    folder: tempfile::TempDir,
    mismatches: Mismatches,
}

impl Studio {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for traces in ["assets/samples", "tests/series", "tests/traces"] {
            for file in fs::read_dir(Path::new(ROOT).join(traces)).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
            }
        }
        fs::write(folder.path().join("counters.prv"), COUNTERS).unwrap();
        Self { folder, mismatches: Mismatches::default() }
    }

    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weft"));
        command.current_dir(self.folder.path()).env("WEFT_CACHE_DIR", self.folder.path().join("cache"));
        command.args(arguments.split(' ')).output().unwrap()
    }

    fn draw(&self, arguments: &str, file: &str) -> PathBuf {
        let output = self.run(&format!("{arguments} -o {file}"));
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        self.folder.path().join(file)
    }

    /// Compares with `figures/NAME.svg`, under the rules that the harness has for pictures.
    fn compare(&mut self, arguments: &str, name: &str) {
        let new = fs::read_to_string(self.draw(arguments, &format!("{name}.svg"))).unwrap();
        let [file, new_file] = ["svg", "new.svg"].map(|extension| accepted().join(name).with_extension(extension));
        _ = fs::remove_file(&new_file);
        let old = fs::read_to_string(&file).unwrap_or_default();
        if compared_parts(&old) == compared_parts(&new) {
            return;
        }
        if std::env::var("UPDATE_SNAPSHOTS").is_ok_and(|value| ["1", "true", "yes", "on", "force"].contains(&&*value)) {
            return fs::write(file, new).unwrap();
        }
        fs::write(&new_file, new).unwrap();
        let [file, new_file] = [file.display(), new_file.display()];
        self.mismatches.0.push(format!("{new_file} differs from {file}; UPDATE_SNAPSHOTS=1 accepts it"));
    }
}

fn accepted() -> PathBuf {
    Path::new(ROOT).join("tests/window/snapshots/figures")
}

/// Every line on Linux. Other systems round logarithms in their own way, so there it is only the words and numbers.
fn compared_parts(svg: &str) -> Vec<&str> {
    if cfg!(target_os = "linux") {
        return svg.lines().collect();
    }
    svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.rsplit_once('>')?.1)).collect()
}

/// The names come from `weft`, so a new view fails here until its figure is accepted.
#[test]
fn every_view_by_name() {
    let mut studio = Studio::new();
    let refusal = String::from_utf8(studio.run("render waits.prv.gz --view ? -o none.svg").stderr).unwrap();
    let (_, names) = refusal.lines().find_map(|line| line.split_once("one of ")).unwrap();
    assert!(names.contains("mpi-calls, "), "{refusal}");
    for name in names.split(", ") {
        let trace = match name {
            "ipc" | "cache-misses" | "instructions" | "frequency" => "counters.prv",
            "clusters" | "cluster-timeline" => "phases.prv.gz",
            "tasks" | "task-summary" => "tasks.prv",
            "openmp" | "openmp-functions" | "function-groups" => "hybrid.prv.gz",
            "iterations" | "function-summary" => "halo_small.prv.gz",
            "functions" | "user-functions" => "halo_small.prv.gz --from 340ms --to 400ms",
            "gpu" | "gpu-activity" | "find-calls" => "gpu_training.tgz",
            "stacks" => "gpu_training.tgz --from 30ms --to 56ms --ranks 1-2",
            "messages" => "pingpong.prv.gz",
            "profile" | "matrix" | "call-tree" | "findings" | "duration-histogram" => "matmul.prv.gz",
            _ => "waits.prv.gz",
        };
        studio.compare(&format!("render {trace} --view {name} --size 800x400"), name);
    }
}

#[test]
fn options_of_render() {
    let mut studio = Studio::new();
    studio.compare("render matmul.prv.gz --view call-stack:1 --size 520x240", "call-stack");
    let overlays = "render waits.prv.gz --view mpi-calls --hatch-waits --critical-path --ranks 0-2 --size 520x240";
    studio.compare(&format!("{overlays} --dark"), "dark-with-overlays");
    let png = image::open(studio.draw(overlays, "overlays.png")).unwrap().into_rgba8();
    studio.mismatches.0.extend(pictures::compare(&png, &accepted(), "overlays").err());
}

#[test]
fn figures_of_other_commands() {
    let mut studio = Studio::new();
    studio.compare("diff matmul.prv.gz matmul_fixed.prv.gz", "diff");
    studio.compare("replay waits.prv.gz --ideal-network", "replay");
    let runs = [2, 4, 8, 16, 32].map(|ranks| format!("scaling_{ranks}.prv.gz")).join(" ");
    for plot in ["models", "speed-up", "efficiency"] {
        studio.compare(&format!("model {runs} --weak --plot {plot}"), &format!("model-{plot}"));
    }
}
