//! A folder that plays the cluster, and a stand-in for `ssh` that runs its command there.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use trace_core::remote::{Address, Ssh};
use trace_core::{Progress, Result, Trace};

pub const WEFT: &str = env!("CARGO_BIN_EXE_weft");

/// As `sshd` does, it hands its last argument to a shell in the home folder. This login is a talkative one.
const STAND_IN: &str = r#"
cd "$(dirname "$0")/home" || exit
echo $$ > ../pid
printf '%s\n' "$@" > ../arguments
for line; do :; done
echo 'Authorised use only' >&2
printf 'Welcome\n\377\000quota: 3%%'
HOME=$PWD WEFT_CACHE_DIR=$PWD/cache exec sh -c "exec $line"
"#;

pub struct Host(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Host {
    pub fn new() -> Self {
        let host = Self(tempfile::tempdir().unwrap());
        ["home", "laptop", "config/weft"].iter().for_each(|folder| fs::create_dir_all(host.path(folder)).unwrap());
        host.write("ssh", STAND_IN);
        host
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Returns the command that runs the script.
    pub fn script(&self, name: &str, text: &str) -> String {
        self.write(name, text);
        format!("sh {}", self.path(name).display())
    }

    /// Copies a sample to `home/STEM.prv.gz`.
    pub fn add_sample(&self, sample: &str, stem: &str) -> PathBuf {
        for suffix in ["pcf", "row", "prv.gz"] {
            let from = format!("{}/assets/samples/{sample}.{suffix}", env!("CARGO_MANIFEST_DIR"));
            fs::copy(from, self.path(&format!("home/{stem}.{suffix}"))).unwrap();
        }
        self.path(&format!("home/{stem}.prv.gz"))
    }

    pub fn ssh(&self) -> Ssh {
        let mut ssh = Ssh::default();
        (ssh.command, ssh.weft) = (vec!["sh".into(), self.path("ssh").display().to_string()], WEFT.into());
        ssh
    }

    pub fn open(&self, path: &str) -> Trace {
        open_with(&self.ssh(), &format!("cluster:{path}"), &Progress::default()).unwrap()
    }

    /// Whether the process that the stand-in became is running.
    pub fn is_serving(&self) -> bool {
        self.signal("-0")
    }

    pub fn signal(&self, signal: &str) -> bool {
        let line = format!("kill {signal} {}", self.read("pid").trim());
        Command::new("sh").args(["-c", &line]).output().unwrap().status.success()
    }

    /// Runs `weft` on the user's own machine, with the stand-in and the built binary unless `variables` say otherwise.
    pub fn run(&self, arguments: &[&str], variables: &[(&str, Option<&str>)]) -> Outcome {
        let mut command = Command::new(WEFT);
        command.args(arguments).current_dir(self.path("laptop"));
        command.env("WEFT_CACHE_DIR", self.path("laptop/cache")).env("XDG_CONFIG_HOME", self.path("config"));
        command.env("WEFT_SSH", self.ssh().command.join(" ")).env("WEFT_REMOTE_WEFT", WEFT);
        for name in ["WEFT_LAUNCHER", "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(name);
        }
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    pub fn printed(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_failed_with(&self, parts: &[&str]) {
        assert!(self.status == 1 && parts.iter().all(|part| self.stderr.contains(part)), "{}", self.stderr);
    }
}

pub fn open_with(ssh: &Ssh, address: &str, progress: &Progress) -> Result<Trace> {
    Trace::open_remote(&Address::parse(address.as_ref()).unwrap(), ssh, |_| {}, progress)
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < Duration::from_secs(120), "it hangs");
        std::thread::sleep(Duration::from_millis(5));
    }
}
