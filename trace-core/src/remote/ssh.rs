//! The command that starts `weft serve` on a host.

use super::Address;

/// No terminal, which would change the bytes; none of the ports or commands that the user's configuration has for
/// logins; and an end within a minute if the network goes silent. `ssh` lets the user's own options win, as they come first.
const OPTIONS: [&str; 8] =
    ["-T", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=15"];

/// How to reach `weft` on a host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ssh {
    /// The program here, and its first arguments. It must take OpenSSH's options.
    pub command: Vec<String>,
    /// The name or the path of the program there. It may start with `~/`.
    pub weft: String,
    /// Text for the host's shell that goes before `weft serve`, such as `srun -n 1`.
    pub launcher: String,
}

impl Default for Ssh {
    fn default() -> Self {
        Self { command: vec!["ssh".to_owned()], weft: "weft".to_owned(), launcher: String::new() }
    }
}

impl Ssh {
    /// The trace's path is no part of it: that is sent once the server runs.
    pub(super) fn program_and_arguments(&self, address: &Address) -> Result<(&str, Vec<String>), String> {
        let (program, own) = self.command.split_first().ok_or("the ssh command is empty")?;
        let last = ["--".to_owned(), address.destination().to_string(), self.remote_line()?];
        Ok((program, own.iter().cloned().chain(OPTIONS.map(str::to_owned)).chain(last).collect()))
    }

    pub(super) fn remote_line(&self) -> Result<String, String> {
        let (home, path) = self.weft.strip_prefix("~/").map_or(("", &*self.weft), |rest| ("~/", rest));
        let quoted = shlex::try_quote(path).map_err(|why| format!("the path of weft is of no use: {why}"))?;
        Ok(format!("{} {home}{quoted} serve", self.launcher).trim_start().to_owned())
    }
}
