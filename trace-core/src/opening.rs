//! From a source to a store: found in the cache, or imported.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::format::{Source, SourceKind, otf2, paraver};
use crate::model::Batch;
use crate::store::cache::{Cache, partial_file_in};
use crate::store::{self, Store};
use crate::{Error, Progress, Result};

pub fn open(source: &Source, cache: &Cache, fingerprint: &str, progress: &Progress) -> Result<Store> {
    match source.kind {
        SourceKind::Store => Store::open(&source.path),
        SourceKind::Paraver | SourceKind::Otf2 => cache
            .find(&source.path, fingerprint)
            .map_or_else(|| import_to_cache(source, cache, fingerprint, progress), Ok),
    }
}

pub fn write_portable(source: &Source, output: &Path, progress: &Progress) -> Result<()> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("weft")) {
        return Err(Error::bad_input(output, "the name of a store must end in .weft"));
    }
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let partial = partial_file_in(folder).map_err(Error::io(output))?;
    match source.kind {
        SourceKind::Store => {
            Store::open(&source.path)?.verify()?;
            fs::copy(&source.path, partial.path()).map_err(Error::io(output))?;
        }
        SourceKind::Paraver | SourceKind::Otf2 => import(source, partial.as_file(), output, String::new(), progress)?,
    }
    partial.as_file().sync_all().map_err(Error::io(output))?;
    partial.persist(output).map_err(|failure| Error::io(output)(failure.error))?;
    Ok(())
}

fn import_to_cache(source: &Source, cache: &Cache, fingerprint: &str, progress: &Progress) -> Result<Store> {
    let path: PathBuf = cache.path_for(&source.path);
    let partial = match cache.create_partial() {
        Ok(partial) => partial,
        Err(cause) => return import_uncached(source, &Error::io(&path)(cause), progress),
    };
    import(source, partial.as_file(), &path, fingerprint.to_owned(), progress)?;
    let store = Store::from_file(partial.as_file(), &path)?;
    // Windows refuses to replace a store that another process has open. This one is mapped, and serves anyway.
    let _ = partial.persist(&path);
    cache.trim(&path);
    Ok(store)
}

/// A home folder that is read-only, as on many compute nodes, must not keep a trace from opening.
fn import_uncached(source: &Source, why: &Error, progress: &Progress) -> Result<Store> {
    let folder = std::env::temp_dir();
    let file = tempfile::tempfile().map_err(Error::io(&folder))?;
    import(source, &file, &folder, String::new(), progress)?;
    let mut store = Store::from_file(&file, &folder)?;
    let warning = format!("the trace is not cached ({why}); set WEFT_CACHE_DIR to a folder that you can write to");
    Arc::make_mut(&mut store.outline).warnings.push(warning);
    Ok(store)
}

fn import(source: &Source, file: &fs::File, path: &Path, fingerprint: String, progress: &Progress) -> Result<()> {
    store::import(file, path, fingerprint, |sink| {
        let sink = &|batch: &mut Batch| {
            progress.add_to_sketch(batch);
            sink(batch)
        };
        match source.kind {
            SourceKind::Otf2 => otf2::read(&source.path, sink, progress),
            _ => paraver::read(source, paraver::CHUNK_BYTES, sink, progress),
        }
    })
}
