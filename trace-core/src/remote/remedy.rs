//! Why no server came up, and what the user can do about it.

use super::protocol::VERSION;
use super::{Address, Ssh};

/// OpenSSH's status for a failure of its own.
const SSH_FAILED: i32 = 255;

/// A POSIX shell's statuses for a program that cannot be run or found.
const CANNOT_RUN: [i32; 2] = [126, 127];

pub fn no_ssh(ssh: &Ssh, cause: &std::io::Error) -> String {
    let program = ssh.command.first().map_or("", String::as_str);
    format!("cannot run {program} ({cause}).\nInstall OpenSSH's client, or name it in WEFT_SSH.")
}

pub fn other_version(version: &str) -> String {
    format!("it has weft {version}, and this is weft {VERSION}.\nInstall the same version on both machines.")
}

/// For an `ssh` that has ended with `status` before the server's greeting.
pub fn no_greeting(address: &Address, ssh: &Ssh, status: Option<i32>, said: &[String]) -> String {
    let has_said = |words: &str| said.iter().any(|line| line.to_lowercase().contains(words));
    let (host, line) = (address.destination(), ssh.remote_line().unwrap_or_default());
    let (what, remedy) = if status == Some(SSH_FAILED) {
        let remedy = if has_said("could not resolve") {
            "Check the host's name. If you meant a file on this machine, there is none of that name.".to_owned()
        } else if has_said("host key") {
            format!("Run `ssh {host}` in a terminal, and check the host's key there.")
        } else if has_said("permission denied") {
            "Check the user's name. Add your key with ssh-add, or start weft in a terminal, where ssh can ask for a password."
                .to_owned()
        } else {
            format!("Check that `ssh {host}` works in a terminal.")
        };
        ("ssh could not connect".to_owned(), remedy)
    } else if has_said("serve: there is no such file or command") {
        ("its weft is too old to serve".to_owned(), format!("Install weft {VERSION} there."))
    } else if status.is_some_and(|it| CANNOT_RUN.contains(&it)) || has_said("command not found") || has_said("execve") {
        let remedy = "Install weft there, or give its path in WEFT_REMOTE_WEFT or as `weft` in remote.toml. \
                      A command that ssh starts often has a shorter PATH than a login.";
        (format!("`{line}` cannot be run there"), remedy.to_owned())
    } else {
        (format!("`{line}` did not answer"), format!("Log in with `ssh {host}`, and try that command there."))
    };
    format!("{what}.{}\n{remedy}", said.iter().map(|line| format!("\n    {line}")).collect::<String>())
}
