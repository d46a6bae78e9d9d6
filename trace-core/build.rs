//! Gives the readers and the whole engine versions that change with their source, so that nothing in the cache outlives a fix.

#![allow(clippy::disallowed_methods)]

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// All that decides what a store holds.
const READERS: [&str; 5] = ["src/format", "src/model", "src/platform/input", "src/platform/text.rs", "src/store"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    for (name, sources) in [("WEFT_READER_VERSION", &READERS[..]), ("WEFT_ENGINE_VERSION", &["src"])] {
        let mut hasher = DefaultHasher::new();
        sources.iter().try_for_each(|source| hash(Path::new(source), &mut hasher))?;
        println!("cargo::rustc-env={name}={:016x}", hasher.finish());
    }
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries: Vec<PathBuf> = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}
