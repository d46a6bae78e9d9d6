//! The tar file around a profile. It is read here because some releases of Cube write wrong checksums, which tar
//! libraries refuse.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::platform::files::{self, File};
use crate::platform::input::{Packing, Unpacker};
use crate::platform::progress::Counted;
use crate::platform::scratch;
use crate::platform::text;
use crate::{Error, Progress};

const BLOCK: u64 = 512;
const MAX_MEMBERS: usize = 100_000;
const MAX_UNPACKED_GIB: u64 = 16;

pub struct Archive {
    file: Mutex<File>,
    members: FxHashMap<String, Member>,
}

#[derive(Clone, Copy)]
struct Member {
    start: u64,
    size: u64,
}

impl Archive {
    pub fn open(path: &Path, progress: &Progress) -> crate::Result<Self> {
        let mut file = files::open(path).map_err(Error::io(path))?;
        let mut magic = [0; 6];
        if file.read_exact(&mut magic).is_ok() && Packing::of(&magic).is_some() {
            file = unpack(&file, path, progress)?;
        }
        let members = list(&mut file).map_err(Error::io(path))?;
        Ok(Self { file: Mutex::new(file), members })
    }

    pub fn size(&self, name: &str) -> Option<u64> {
        self.members.get(name).map(|member| member.size)
    }

    pub fn read(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, String> {
        let member = self.members.get(name).ok_or_else(|| format!("the archive has no {name}"))?;
        if member.size > max_bytes {
            return Err(format!("{name} has {} bytes, where at most {max_bytes} can be", member.size));
        }
        let mut bytes = vec![0; member.size as usize];
        let mut file = self.file.lock();
        let read = file.seek(SeekFrom::Start(member.start)).and_then(|_| file.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(|cause| format!("{name}: {cause}"))
    }
}

/// Into a temporary file without a name, so that metrics can be read in any order.
fn unpack(mut packed: &File, path: &Path, progress: &Progress) -> crate::Result<File> {
    const STEP_MIB: u64 = 16;
    let folder = scratch::folder();
    let mut unpacked = scratch::file().map_err(Error::io(&folder))?;
    progress.start(packed.metadata().map_err(Error::io(path))?.len());
    packed.rewind().map_err(Error::io(path))?;
    let mut decoder = Unpacker::without_limit(Counted(packed, progress)).map_err(Error::io(path))?;
    for _ in 0..MAX_UNPACKED_GIB * 1024 / STEP_MIB {
        progress.check()?;
        let copied = io::copy(&mut decoder.by_ref().take(STEP_MIB << 20), &mut unpacked)
            .map_err(|cause| Error::bad_input(path, format!("unpacking it in {}: {cause}", folder.display())))?;
        if copied == 0 {
            return Ok(unpacked);
        }
    }
    Err(Error::bad_input(path, format!("it unpacks to more than {MAX_UNPACKED_GIB} GiB; unpack it first")))
}

fn list(file: &mut File) -> io::Result<FxHashMap<String, Member>> {
    let length = file.metadata()?.len();
    let mut members = FxHashMap::default();
    let mut at = 0;
    for _ in 0..=MAX_MEMBERS {
        let mut header = [0; BLOCK as usize];
        if at + BLOCK <= length {
            file.seek(SeekFrom::Start(at))?;
            file.read_exact(&mut header)?;
        }
        if header[0] == 0 && at > 0 {
            return Ok(members);
        }
        let name = text::decode(until_nul(&header[..100])).text;
        let size = size_field(&header[124..136])
            .ok_or_else(|| io::Error::other(format!("byte {at}: there is no tar header, as a Cube 4 profile has")))?;
        let start = at + BLOCK;
        if size > length - start {
            return Err(io::Error::other(format!("it is cut short at byte {length}, within {name:?}")));
        }
        members.insert(name.trim_start_matches("./").to_owned(), Member { start, size });
        at = start + size.next_multiple_of(BLOCK);
    }
    Err(io::Error::other(format!("it holds more than {MAX_MEMBERS} files")))
}

/// Octal digits or, after a mark, a binary number.
fn size_field(field: &[u8]) -> Option<u64> {
    match field {
        [0x80, 0, 0, 0, binary @ ..] => binary.try_into().ok().map(u64::from_be_bytes),
        _ => u64::from_str_radix(text::decode(until_nul(field)).text.trim(), 8).ok(),
    }
}

fn until_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or_default()
}
