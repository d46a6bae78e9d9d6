//! From a source to a store: found in the cache, or imported.

use std::io;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use crate::format::output::{Content, Inputs, Output};
use crate::format::{self, Source, SourceKind, open_store, paraver};
use crate::model::{Batch, Outline, Sink};
use crate::platform::cache::{Cache, CachedStore};
use crate::platform::files::{self, File, folder_of};
use crate::platform::peers::{self, Peers};
use crate::platform::{IN_BROWSER, scratch};
use crate::store::{self, Draft, Store};
use crate::{Error, Progress, Result};

/// Only the first of the `peers` needs the source's `fingerprint`.
pub fn open(source: &Source, cache: &Cache, fingerprint: &str, peers: &Peers, progress: &Progress) -> Result<Store> {
    if matches!(source.kind, SourceKind::Store) {
        let first = peers.is_first().then(|| store_at(source.path())).transpose()?;
        return store::open_on_all(first, source.path(), peers, open_store);
    }
    let (import, path) = (Import { source, fingerprint, peers, progress }, cache.path_for(source.path()));
    let write = |draft: Option<Draft>| {
        peers.is_first().then(|| cache.forget(source.path()));
        import.write(draft, fingerprint)
    };
    match store::cached(cache, &path, slice::from_ref(&path), fingerprint, peers, write, open_store) {
        // A home folder that is over its quota, or read-only as on many compute nodes, must not keep a trace shut.
        Err(Error::Io { path: unwritable, cause }) if unwritable == path && !IN_BROWSER => {
            let why = format!("{}: {cause}", path.parent().unwrap_or(&path).display());
            if peers.is_alone() {
                return import.to_temporary_file(&why);
            }
            let advice = "set WEFT_CACHE_DIR to a folder with room that all nodes can write to";
            Err(Error::bad_input(source.path(), format!("its store cannot be written to the cache ({why}); {advice}")))
        }
        outcome => outcome,
    }
}

fn store_at(path: &Path) -> Result<Store> {
    open_store(&files::open(path).map_err(Error::io(path))?, path)
}

impl CachedStore {
    /// The trace that it was made from, unless the store is damaged.
    pub fn source(&self) -> Option<PathBuf> {
        Source::path_in_fingerprint(&store_at(&self.path).ok()?.fingerprint)
    }
}

pub fn write_portable(source: &Source, output: &Path, peers: &Peers, progress: &Progress) -> Result<()> {
    let is_copy = matches!(source.kind, SourceKind::Store);
    if !peers.is_first() {
        return if is_copy { Ok(()) } else { Import { source, fingerprint: "", peers, progress }.write(None, "") };
    }
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("weft")) {
        return Err(Error::bad_input(output, "the name of a store must end in .weft"));
    }
    let inputs = Inputs::default().with_trace(source.path());
    let mut new = Output::create(output, Content::Store, &inputs)?;
    if is_copy {
        let mut old = files::open(source.path()).map_err(Error::io(source.path()))?;
        io::copy(&mut old, &mut new.file()).map_err(Error::io(output))?;
        open_store(new.file(), source.path())?.verify()?;
    } else {
        let partial =
            new.partial().ok_or_else(|| Error::bad_input(output, "a store cannot go to a pipe or a device"))?;
        let draft = Draft::shared_with(peers, partial, output)?;
        Import { source, fingerprint: &source.fingerprint(), peers, progress }.write(Some(draft), "")?;
    }
    new.finish()
}

struct Import<'a> {
    source: &'a Source,
    /// Of the source before it is read.
    fingerprint: &'a str,
    peers: &'a Peers,
    progress: &'a Progress,
}

impl Import<'_> {
    fn to_temporary_file(&self, why_not_cached: &str) -> Result<Store> {
        const ADVICE: &str = "set WEFT_CACHE_DIR to a writable folder with room, or run `weft cache --clear`";
        let folder = scratch::systems_folder();
        let import =
            |file: File| self.write(Some(Draft::new(&file, &folder)), "").and_then(|()| open_store(&file, &folder));
        let mut store = match scratch::file_in(&folder).map_err(Error::io(&folder)).and_then(import) {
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

    fn write(&self, draft: Option<Draft>, stored_fingerprint: &str) -> Result<()> {
        let (path, alone) = (draft.as_ref().map(|draft| draft.path), &Peers::default());
        store::import(draft, self.peers, stored_fingerprint.to_owned(), |sink| {
            // An archive is unpacked into a file without a name, which only the first process can read.
            let (trace, peers) = match (self.source.kind, path) {
                (SourceKind::Bundle(_), Some(path)) => {
                    self.peers.note_unshared("can import an archive that is not unpacked");
                    (self.unpacked(path)?, alone)
                }
                (SourceKind::Bundle(_), None) => return Ok(Outline::default()),
                _ => (self.source.clone(), self.peers),
            };
            let SourceKind::Imported(format) = trace.kind else {
                return Err(Error::bad_input(trace.path(), "this is no trace to import"));
            };
            self.read(sink, peers, |import| format.read(&trace.file, import))
        })
    }

    /// It is unpacked in the folder of the store's `path`, or in that if it is a folder.
    fn unpacked(&self, path: &Path) -> Result<Source> {
        let folder =
            if files::kind(path).is_ok_and(|kind| kind == files::Kind::Folder) { path } else { folder_of(path) };
        self.source.unpacked(|| Ok((scratch::file_in(folder).map_err(Error::io(path))?, path)), self.progress)
    }

    fn read(
        &self,
        sink: Sink,
        peers: &Peers,
        read: impl FnOnce(&format::Import) -> Result<Outline>,
    ) -> Result<Outline> {
        let sink = &|batch: &mut Batch| {
            self.progress.add_to_sketch(batch, paraver::extrae::state_kind);
            sink(batch)
        };
        let outcome = peers::catch(|| read(&format::Import { sink, progress: self.progress, peers }));
        self.progress.check()?;
        // Otherwise the records are of two files, and an error may be about neither.
        peers.is_first().then(|| self.source.check_unchanged(self.fingerprint)).transpose()?;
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
        // Windows does not replace a file that is open, but it moves one aside.
        &|| fs::rename(&path, folder.path().join("aside")).and_then(|()| fs::rename(&other, &path)),
        &|| fs::remove_file(&path),
    ];
    for (place, change) in changes.into_iter().enumerate() {
        fs::write(&path, lines(200, 1)).unwrap();
        fs::write(&other, lines(200, 2)).unwrap();
        File::options().write(true).open(&other).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let (source, once) = (Source::locate(&path).unwrap(), std::sync::Once::new());
        let import = Import {
            source: &source,
            fingerprint: &source.fingerprint(),
            peers: &Peers::default(),
            progress: &Progress::default(),
        };
        let sink: Sink = &|_| {
            once.call_once(|| change().unwrap());
            Ok(())
        };
        let outcome = import.read(sink, import.peers, |it| paraver::read(&source.file, 200, it));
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
    store::import(Some(Draft::new(partial.file(), &path)), &Peers::default(), earlier.clone(), |_| {
        Ok(Outline { source_unit_ns: 1, ..Outline::default() })
    })
    .unwrap();
    partial.finish().unwrap();
    let states = |fingerprint| {
        open(&source, &cache, fingerprint, &Peers::default(), &Progress::default()).unwrap().outline.counts.states
    };
    assert_eq!([states(&earlier), states(&current)], [0, 1]);
}
