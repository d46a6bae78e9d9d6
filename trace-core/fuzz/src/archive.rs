//! The files of an OTF2 archive as one input: each is its name, a line feed and its bytes, with a mark between them.

const MARK: &[u8] = b"\n=FILE=";
const MOST_FILES: usize = 32;

pub fn join(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    files.iter().map(|(name, bytes)| [name.as_bytes(), b"\n", bytes].concat()).collect::<Vec<_>>().join(MARK)
}

/// Only names that an archive called `t` can have, so that no input writes anywhere else.
pub fn split(input: &[u8]) -> Vec<(&str, &[u8])> {
    let ends = memchr::memmem::find_iter(input, MARK).chain([input.len()]);
    let parts = ends.scan(0, |start, end| input.get(std::mem::replace(start, end + MARK.len())..end));
    parts.filter_map(named).take(MOST_FILES).collect()
}

fn named(part: &[u8]) -> Option<(&str, &[u8])> {
    let (name, bytes) = part.split_at(memchr::memchr(b'\n', part)?);
    let name = str::from_utf8(name).ok()?;
    let location = name.strip_prefix("t/").and_then(|it| it.strip_suffix(".evt").or(it.strip_suffix(".def")));
    let is_of_location = location.is_some_and(|id| id.len() <= 20 && id.parse::<u64>().is_ok());
    (is_of_location || ["t.otf2", "t.def"].contains(&name)).then_some((name, &bytes[1..]))
}
