//! Chrome's trace events, as PyTorch's profiler and many others write them. `docs/gpu.md` says what is read.

mod events;
mod json;
mod stream;
#[cfg(test)]
mod tests;
mod threads;

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::stream::{STRETCH_BYTES, Stream};
use self::threads::Threads;
use super::capture::Capture;
use super::{Format, Import};
use crate::model::Outline;
use crate::platform::input::{InputPath, Unpacker};
use crate::platform::progress::Counted;
use crate::platform::text;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Chrome;

impl Format for Chrome {
    fn ending(&self) -> &'static str {
        ".json"
    }

    fn has_a_file_for_each_rank(&self) -> bool {
        true
    }

    fn recognises(&self, head: &[u8]) -> bool {
        let head = text::decode(head).text;
        let has = |keys: &[&str]| keys.iter().any(|key| head.contains(&format!("\"{key}\"")));
        match head.trim_start().bytes().next() {
            Some(b'[') => has(&["ph"]) || has(&["pid"]) && has(&["ts"]),
            Some(b'{') => has(&["traceEvents", "displayTimeUnit", "deviceProperties", "distributedInfo"]),
            _ => false,
        }
    }

    fn read(&self, main: &InputPath, import: &Import) -> Result<Outline> {
        read(main, STRETCH_BYTES, import)
    }
}

fn read(main: &InputPath, stretch_bytes: usize, import: &Import) -> Result<Outline> {
    let (files, mut capture, progress) = (super::files_of_run(&Chrome, main), Capture::default(), import.progress);
    for (place, file) in super::own_files(&files, import) {
        let (path, mut threads) = (file.path(), Threads::new(&mut capture));
        let bytes = file.open().and_then(|it| Unpacker::new(Counted(it, progress))).map_err(Error::io(path))?;
        let bytes = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let (header, warnings) = Stream { path, bytes, stretch_bytes, progress }.read(|events| threads.add(events))?;
        threads.finish(header, place, &super::name_of_process(file, files.len()));
        capture.warnings.extend(warnings);
    }
    let (mut capture, _) = capture.joined(import.peers);
    capture.groups.sort_unstable();
    capture.groups.dedup();
    capture.write("chrome", main.path(), import)
}
