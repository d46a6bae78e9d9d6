//! A folder in which shell commands run, with `weft` on the path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub struct Shell(tempfile::TempDir);

impl Shell {
    /// It has the files of `trace-core/tests/files`, and the `matmul` sample.
    pub fn new() -> Self {
        let (shell, root) = (Self(tempfile::tempdir().unwrap()), Path::new(env!("CARGO_MANIFEST_DIR")));
        let files = fs::read_dir(root.join("trace-core/tests/files")).unwrap().map(|entry| entry.unwrap().path());
        for file in files.chain([root.join("assets/samples/matmul.prv.gz")]) {
            fs::copy(&file, shell.0.path().join(file.file_name().unwrap())).unwrap();
        }
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn run(&self, script: &str) -> Output {
        let programs = Path::new(env!("CARGO_BIN_EXE_weft")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", &format!("ulimit -c 0; {script}")]).current_dir(self.0.path());
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        command.env("WEFT_CACHE_DIR", self.path("cache")).env("RAYON_NUM_THREADS", "2").output().unwrap()
    }

    #[track_caller]
    pub fn output(&self, script: &str) -> Vec<u8> {
        let output = self.run(script);
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_slice(&self.output(&format!("{script} --json"))).unwrap()
    }

    /// Asserts the exit status, and that standard error has all the `words`.
    #[track_caller]
    pub fn expect(&self, script: &str, status: i32, words: &[&str]) -> Vec<u8> {
        let output = self.run(script);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{script}: {stderr}");
        assert!(words.iter().all(|word| stderr.contains(word)), "{script}: {stderr}");
        output.stdout
    }
}
