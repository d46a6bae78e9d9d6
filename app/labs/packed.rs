//! A lab as one `.zip`, which is unpacked into the cache.

use std::hash::{Hash, Hasher};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHasher;
use trace_core::fs::{self, File};
use trace_core::model::units;
use trace_core::output::Output;
use zip::ZipArchive;

use super::folder::{DOCUMENT, MOST_ENTRIES};

const MOST_BYTES: u64 = 500_000_000;

type Archive = ZipArchive<BufReader<File>>;

fn open(path: &Path) -> Option<Archive> {
    let is_zip = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && fs::is_file(path);
    ZipArchive::new(BufReader::new(is_zip.then(|| File::open(path).ok())??)).ok()
}

/// The members that are no folders and are not hidden, each with its place in the archive.
fn members(archive: &Archive) -> Vec<(usize, String)> {
    // Some programs on Windows write its own separator.
    let names =
        archive.file_names().enumerate().filter_map(|(place, name)| Some((place, name.ok()?.replace('\\', "/"))));
    let is_hidden = |part: &str| part.is_empty() || part.starts_with('.') || part.contains(':') || part == "__MACOSX";
    let plain = names.map(|(place, name)| (place, name.strip_prefix("./").unwrap_or(&name).to_owned()));
    plain.filter(|(_, name)| !name.split('/').any(is_hidden)).collect()
}

/// What the names of the lab's files start with: people pack its folder, or the files in it.
fn prefix(members: &[(usize, String)]) -> Option<&str> {
    let prefixes = members.iter().filter_map(|(_, name)| name.strip_suffix(DOCUMENT));
    prefixes.filter(|it| it.is_empty() || it.ends_with('/')).min_by_key(|it| it.matches('/').count())
}

pub fn holds_lab(path: &Path) -> bool {
    open(path).is_some_and(|archive| prefix(&members(&archive)).is_some())
}

/// Returns the lab's folder. Its name follows from the contents, so a changed lab gets another.
pub fn unpack(path: &Path, cache_folder: &Path) -> Result<PathBuf> {
    let mut archive = open(path).context("this is no zip archive")?;
    let all = members(&archive);
    let prefix = prefix(&all).context("there is no lab.md in it")?;
    let mut members: Vec<_> =
        all.iter().filter_map(|(place, name)| Some((*place, name.strip_prefix(prefix)?))).collect();
    ensure!(members.len() <= MOST_ENTRIES, "a lab may have {MOST_ENTRIES} files");
    let (mut hasher, mut bytes) = (FxHasher::default(), 0_u64);
    for &(place, name) in &members {
        let member = archive.by_index_raw(place)?;
        ensure!(!member.is_symlink(), "{name} is a link, which could lead out of the lab; pack a copy of the file");
        (name, member.crc32(), member.size()).hash(&mut hasher);
        bytes = bytes.saturating_add(member.size());
    }
    let [size, most] = [bytes, MOST_BYTES].map(|bytes| units::bytes(bytes as f64));
    ensure!(
        bytes <= MOST_BYTES,
        "it unpacks to {size}, and may to {most}; compress its traces, or give it as a folder"
    );
    let folder = cache_folder.join("labs").join(format!("{:016x}", hasher.finish()));
    if !fs::is_file(&folder.join(DOCUMENT)) {
        // The document comes last, and so says that all is there.
        members.sort_by_key(|&(_, name)| name == DOCUMENT);
        for (place, name) in members {
            let (member, mut bytes) = (archive.by_index(place).with_context(|| name.to_owned())?, Vec::new());
            let size = member.size();
            member.take(size + 1).read_to_end(&mut bytes).with_context(|| format!("{name} is damaged"))?;
            ensure!(bytes.len() as u64 == size, "{name} is cut off or has the wrong size");
            Output::write_private(&folder.join(name), bytes)?;
        }
    }
    Ok(folder)
}
