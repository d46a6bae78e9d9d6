//! From a source to a store: found in the cache, or imported.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::format::{Sink, Source, SourceKind, otf2, paraver};
use crate::model::{Batch, Outline};
use crate::output::{Content, Inputs, Output, folder_of};
use crate::store::cache::Cache;
use crate::store::{self, Store};
use crate::{Error, Progress, Result};

pub fn open(source: &Source, cache: &Cache, fingerprint: &str, progress: &Progress) -> Result<Store> {
    if source.kind == SourceKind::Store {
        return Store::open(source.path());
    }
    if let Some(store) = cache.find(source.path(), fingerprint) {
        return Ok(store);
    }
    let (import, path) = (Import { source, fingerprint, progress }, cache.path_for(source.path()));
    match import.to_cache(cache, &path) {
        // A home folder that is over its quota, or read-only as on many compute nodes, must not keep a trace shut.
        Err(Error::Io { path: unwritable, cause }) if unwritable == path => {
            import.to_temporary_file(&format!("{}: {cause}", path.parent().unwrap_or(&path).display()))
        }
        outcome => outcome,
    }
}

pub fn write_portable(source: &Source, output: &Path, progress: &Progress) -> Result<()> {
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("weft")) {
        return Err(Error::bad_input(output, "the name of a store must end in .weft"));
    }
    let inputs = Inputs::default().with_trace(source.path());
    let new = Output::create(output, Content::Store, &inputs)?;
    if source.kind == SourceKind::Store {
        let mut old = File::open(source.path()).map_err(Error::io(source.path()))?;
        io::copy(&mut old, &mut new.file()).map_err(Error::io(output))?;
        Store::from_file(new.file(), source.path())?.verify()?;
    } else {
        Import { source, fingerprint: &source.fingerprint(), progress }.write(new.file(), output, "")?;
    }
    new.finish()
}

struct Import<'a> {
    source: &'a Source,
    /// Of the source before it is read.
    fingerprint: &'a str,
    progress: &'a Progress,
}

impl Import<'_> {
    fn to_cache(&self, cache: &Cache, path: &Path) -> Result<Store> {
        let partial = cache.create_partial(path).map_err(Error::io(path))?;
        self.write(partial.file(), path, self.fingerprint)?;
        let store = Store::from_file(partial.file(), path)?;
        // Windows may refuse to replace a store that another process has open. This one is open, and serves anyway.
        let _ = partial.finish();
        cache.trim(path);
        Ok(store)
    }

    fn to_temporary_file(&self, why_not_cached: &str) -> Result<Store> {
        const ADVICE: &str = "set WEFT_CACHE_DIR to a writable folder with room, or run `weft cache --clear`";
        let folder = std::env::temp_dir();
        let import = |file: File| self.write(&file, &folder, "").and_then(|()| Store::from_file(&file, &folder));
        let mut store = match tempfile::tempfile().map_err(Error::io(&folder)).and_then(import) {
            Err(Error::Io { path, cause }) if path == folder => {
                let why = format!(
                    "its store can be written neither to the cache ({why_not_cached}) nor to {} ({cause}); {ADVICE}",
                    folder.display()
                );
                return Err(Error::bad_input(self.source.path(), why));
            }
            outcome => outcome?,
        };
        let warning = format!("the trace is not cached ({why_not_cached}); {ADVICE}");
        Arc::make_mut(&mut store.outline).warnings.push(warning);
        Ok(store)
    }

    /// Errors call the file `path`. An archive is unpacked in its folder, or in it if it is a folder.
    fn write(&self, file: &File, path: &Path, stored_fingerprint: &str) -> Result<()> {
        let folder = if path.is_dir() { path } else { folder_of(path) };
        let scratch = || Ok((tempfile::tempfile_in(folder).map_err(Error::io(path))?, path));
        let trace = self.source.unpacked(scratch, self.progress)?;
        store::import(file, path, stored_fingerprint.to_owned(), |sink| self.read(&trace, paraver::CHUNK_BYTES, sink))
    }

    fn read(&self, trace: &Source, chunk_bytes: usize, sink: Sink) -> Result<Outline> {
        let sink = &|batch: &mut Batch| {
            self.progress.add_to_sketch(batch);
            sink(batch)
        };
        let outcome = match trace.kind {
            SourceKind::Otf2 => otf2::read(&trace.file, sink, self.progress),
            _ => paraver::read(&trace.file, chunk_bytes, sink, self.progress),
        };
        self.progress.check()?;
        // Otherwise the records are of two files, and an error may be about neither.
        self.source.check_unchanged(self.fingerprint)?;
        outcome
    }
}

#[test]
fn a_source_that_changes_between_two_segments_is_refused() {
    use std::fs;
    let lines = |count: u32, state: u32| -> String {
        let records = (100..100 + count).map(|time| format!("1:1:1:1:1:{time}:{}:{state}\n", time + 1));
        ["#Paraver (1):900_ns:0:1:1(1:1)\n".to_owned()].into_iter().chain(records).collect()
    };
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (folder.path().join("t.prv"), folder.path().join("other"));
    let changes: [&(dyn Fn() -> std::io::Result<()> + Sync); 5] = [
        &|| Ok(()),
        &|| fs::write(&path, lines(300, 1)),
        &|| File::options().write(true).open(&path)?.set_len(500),
        &|| fs::rename(&other, &path),
        &|| fs::remove_file(&path),
    ];
    for (place, change) in changes.into_iter().enumerate() {
        fs::write(&path, lines(200, 1)).unwrap();
        fs::write(&other, lines(200, 2)).unwrap();
        File::options().write(true).open(&other).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let (source, once) = (Source::locate(&path).unwrap(), std::sync::Once::new());
        let import = Import { source: &source, fingerprint: &source.fingerprint(), progress: &Progress::default() };
        let outcome = import.read(&source, 200, &|_| {
            once.call_once(|| change().unwrap());
            Ok(())
        });
        let is_refused = outcome.is_err_and(|error| error.to_string().contains("t.prv: it changed while it was read"));
        assert_eq!(is_refused, place > 0, "change {place}");
    }
}

#[test]
fn a_store_from_another_version_of_the_readers_is_not_served() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cache) = (folder.path().join("t.prv"), Cache::at(folder.path().join("cache")));
    std::fs::write(&path, "#Paraver (1):900_ns:0:1:1(1:1)\n1:1:1:1:1:0:9:1\n").unwrap();
    let source = Source::locate(&path).unwrap();
    let (earlier, current) = (source.fingerprint_for("earlier"), source.fingerprint());
    let partial = cache.create_partial(&cache.path_for(&path)).unwrap();
    store::import(partial.file(), &path, earlier.clone(), |_| Ok(Outline { source_unit_ns: 1, ..Outline::default() }))
        .unwrap();
    partial.finish().unwrap();
    let states = |fingerprint| open(&source, &cache, fingerprint, &Progress::default()).unwrap().outline.counts.states;
    assert_eq!([states(&earlier), states(&current)], [0, 1]);
}
