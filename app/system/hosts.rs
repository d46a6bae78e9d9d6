//! How to reach the hosts of remote traces: `remote.toml`, and the environment variables that override it.
//!
//! It is a file of its own because people write it, while the window writes over `settings.json`.

use std::collections::BTreeMap;
use std::env;
use std::io::ErrorKind;
use std::path::Path;

use serde::Deserialize;
use trace_core::fs;
use trace_core::remote::{Address, Ssh};
use trace_core::{Error, Progress, Result, Trace};

use super::terminal;

const FILE: &str = "remote.toml";
const MOST_MIB: u64 = 1;

/// The name of the table whose keys hold for every host.
const EVERY_HOST: &str = "*";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Host {
    ssh: Option<String>,
    weft: Option<String>,
    launcher: Option<String>,
}

/// Opens a trace here, or at `HOST:PATH`. `remote.toml` lies beside `settings_file`.
pub fn open_trace(
    path: &Path,
    cache_folder: &Path,
    settings_file: Option<&Path>,
    progress: &Progress,
) -> Result<Trace> {
    let Some(address) = Address::parse(path) else { return Trace::open_cached_in(path, cache_folder, progress) };
    let hosts = settings_file.map(|file| read(&file.with_file_name(FILE))).transpose()?.unwrap_or_default();
    Trace::open_remote(&address, &ssh_to(address.host(), &hosts)?, |sentence| terminal::note(sentence), progress)
}

/// Whether there may be something to open. Only its host can say more of a remote file.
pub fn may_exist(path: &Path) -> bool {
    fs::exists(path) || Address::parse(path).is_some()
}

fn read(file: &Path) -> Result<BTreeMap<String, Host>> {
    match trace_core::text::read(file, MOST_MIB) {
        Ok(read) => {
            toml::from_str(&read.text).map_err(|why| Error::BadInput { path: file.into(), why: why.to_string() })
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(BTreeMap::new()),
        Err(cause) => Err(Error::Io { path: file.into(), cause }),
    }
}

fn ssh_to(host: &str, hosts: &BTreeMap<String, Host>) -> Result<Ssh> {
    let names = [host, host.rsplit('@').next().unwrap_or(host), EVERY_HOST];
    let setting = |variable: &str, key: fn(&Host) -> &Option<String>| {
        env::var(variable).ok().or_else(|| names.iter().find_map(|&name| key(hosts.get(name)?).clone()))
    };
    let mut ssh = Ssh::default();
    if let Some(line) = setting("WEFT_SSH", |host| &host.ssh) {
        let unclosed =
            || Error::Remote { host: host.into(), why: format!("the ssh command has an open quote: {line}") };
        ssh.command = shlex::split(&line).ok_or_else(unclosed)?;
    }
    ssh.weft = setting("WEFT_REMOTE_WEFT", |host| &host.weft).unwrap_or(ssh.weft);
    ssh.launcher = setting("WEFT_LAUNCHER", |host| &host.launcher).unwrap_or(ssh.launcher);
    Ok(ssh)
}
