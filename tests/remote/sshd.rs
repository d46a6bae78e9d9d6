//! OpenSSH at both ends, on the loopback address, with keys and settings that the test makes.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};

use trace_core::{Error, Progress, Trace};

use crate::commands::HOSTILE;
use crate::every_query::picture;
use crate::host::{Host, WEFT, open_with, wait_until};

const SSHD: &str = "/usr/sbin/sshd";

struct Daemon(Child);

impl Daemon {
    fn start(host: &Host) -> Self {
        for key in ["host_key", "key", "wrong_key"] {
            let made =
                Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(host.path(key)).status();
            assert!(made.unwrap().success());
        }
        // Started by root, sshd insists on this empty folder, which its service would make.
        let _ = fs::create_dir("/run/sshd");
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = host.path("").display().to_string();
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {folder}host_key\nAuthorizedKeysFile {folder}key.pub\n\
             PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n\
             PermitUserRC no\nBanner {folder}banner\nSetEnv HOME={folder}home WEFT_CACHE_DIR={folder}home/cache\n"
        );
        // A terminal and a command for logins are common in users' settings, and must not get in the way.
        let client = format!(
            "HostName 127.0.0.1\nPort {port}\nHostKeyAlias cluster\nUserKnownHostsFile {folder}known_hosts\n\
             GlobalKnownHostsFile /dev/null\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n\
             RequestTTY force\nRemoteCommand tmux\n"
        );
        host.write("sshd_config", &server);
        host.write("ssh_config", &client);
        host.write("banner", "Authorised use only\n");
        host.write("known_hosts", &format!("cluster {}", host.read("host_key.pub")));
        let mut command = Command::new(SSHD);
        command.arg("-D").arg("-f").arg(host.path("sshd_config")).arg("-E").arg(host.path("log"));
        let mut daemon = Self(command.spawn().unwrap());
        wait_until(|| {
            assert!(daemon.0.try_wait().unwrap().is_none(), "{}", host.read("log"));
            host.read("log").contains("Server listening")
        });
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_real_sshd_serves_a_trace_and_its_failures_are_explained() {
    if !Path::new(SSHD).exists() {
        assert!(std::env::var_os("CI").is_none(), "there is no {SSHD}; install openssh-server");
        return eprintln!("skipped: there is no {SSHD}");
    }
    let host = Host::new();
    let (daemon, file) = (Daemon::start(&host), host.add_sample("matmul", HOSTILE));
    let ssh_with = |key: &str| format!("ssh -F {} -i {}", host.path("ssh_config").display(), host.path(key).display());
    let address = format!("cluster:~/{HOSTILE}.prv.gz");
    let profile = |key: &str, weft: &str| {
        host.run(&["profile", &address], &[("WEFT_SSH", Some(&ssh_with(key))), ("WEFT_REMOTE_WEFT", Some(weft))])
    };
    assert_eq!(profile("key", WEFT).printed(), host.run(&["profile", file.to_str().unwrap()], &[]).printed());
    profile("wrong_key", WEFT).assert_failed_with(&["Permission denied", "ssh-add"]);
    profile("key", "no-such-weft").assert_failed_with(&["no-such-weft", "not found", "Install weft there"]);

    let (mut ssh, progress) = (host.ssh(), &Progress::default());
    ssh.command = ssh_with("key").split(' ').map(str::to_owned).collect();
    ssh.launcher = host.script("launcher", &format!("echo $$ > {}; exec \"$@\"", host.path("pid").display()));
    let local = Trace::open_cached_in(&file, &host.path("laptop/cache"), progress).unwrap();
    let remote = open_with(&ssh, &address, progress).unwrap();
    assert!(host.signal("-KILL"));
    assert!(matches!(remote.ask(picture(&local)), Err(Error::Disconnected { .. })));
    let again = open_with(&ssh, remote.path().to_str().unwrap(), progress).unwrap();
    assert!(again.ask(picture(&local)).unwrap() == local.ask(picture(&local)).unwrap());
    drop(again);
    wait_until(|| !host.is_serving());

    host.write("known_hosts", "");
    profile("key", WEFT).assert_failed_with(&["Host key verification failed", "check the host's key"]);
    drop(daemon);
    profile("key", WEFT).assert_failed_with(&["Connection refused", "Check that `ssh cluster` works"]);
}
