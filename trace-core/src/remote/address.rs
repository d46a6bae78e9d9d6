//! `HOST:PATH`, told apart from the name of a local file.

use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};

use crate::platform::{IN_BROWSER, fs};

/// A file on another machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    path: String,
}

impl Address {
    /// Reads `HOST:PATH`, `USER@HOST:PATH` or `[IPV6]:PATH`. A file that exists here, a name with a `/` before its
    /// colon, a drive letter, and a host that `ssh` or a shell could take for more than a name are no addresses.
    pub fn parse(name: &Path) -> Option<Self> {
        let text = name.to_str()?;
        let bracketed = text.find("]:").map(|bracket| bracket + 1).filter(|&end| is_host(&text[..end]));
        let colon = bracketed.or_else(|| text.find(':').filter(|&end| is_host(&text[..end])))?;
        let address = Self { host: text[..colon].to_owned(), path: text[colon + 1..].to_owned() };
        (!IN_BROWSER && !fs::is_taken(name)).then_some(address)
    }

    /// As it was written, with the user if there is one.
    pub fn host(&self) -> &str {
        &self.host
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// `ssh` takes an IPv6 address without its brackets.
    pub(super) fn destination(&self) -> String {
        self.host.replace(['[', ']'], "")
    }

    pub(super) fn with_path(&self, path: String) -> Self {
        Self { host: self.host.clone(), path }
    }

    pub(super) fn to_name(&self) -> PathBuf {
        format!("{}:{}", self.host, self.path).into()
    }
}

/// Strict, because `ssh` itself pastes the user and the host into the shell command of a `ProxyCommand`.
fn is_host(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphanumeric() || it == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-+".contains(it))
    };
    let is_ipv6 = |name: &str| {
        name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).is_some_and(|it| it.parse::<Ipv6Addr>().is_ok())
    };
    let is_drive = text.len() == 1;
    let mut names = text.rsplit('@');
    !is_drive && names.next().is_some_and(|host| is_name(host) || is_ipv6(host)) && names.all(is_name)
}

#[test]
fn only_a_plain_host_before_a_colon_makes_an_address() {
    let parts = |text: &str| Address::parse(Path::new(text)).map(|it| (it.destination(), it.path));
    for (text, host, path) in [
        ("login:run.prv", "login", "run.prv"),
        ("ada@uni.edu@login-1.hpc:/a b/$(c):d]:e", "ada@uni.edu@login-1.hpc", "/a b/$(c):d]:e"),
        ("ada@[::1]:~/run", "ada@::1", "~/run"),
        ("ada@c:", "ada@c", ""),
    ] {
        assert_eq!(parts(text), Some((host.to_owned(), path.to_owned())));
    }
    let drives = [r"C:\runs\a.prv", "c:a.prv", r"\\?\C:\a.prv"];
    let files = ["run.prv", "./at:noon.prv", "/runs/at:noon.prv", ":a", "[x]:a"];
    let tricks = ["-oProxyCommand=x:a", "-v:a", "ada@-v:a", "-v@login:a", "$(x):a", "a b:c", "`x`@login:a", "@login:a"];
    for text in [&drives[..], &files, &tricks].concat() {
        assert_eq!(parts(text), None, "{text}");
    }
}
