//! Small text files, however they were saved.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// The file as text with line feeds, unless it is larger than `most_mib`. A byte order mark picks the encoding;
/// without one it is UTF-8.
pub fn read(path: &Path, most_mib: u64) -> io::Result<String> {
    let (file, most, mut bytes) = (File::open(path)?, most_mib << 20, Vec::new());
    // A pipe does not tell its size.
    if file.metadata()?.len() > most || file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {most_mib} MiB")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The first word of a line and the rest, without the white space around either.
pub fn split_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The number of the line that has a byte, from 1.
pub fn line_at(text: &str, byte: usize) -> usize {
    text.bytes().take(byte).filter(|&it| it == b'\n').count() + 1
}

/// A 64-bit value, signed or not. One past `i64::MAX` wraps around.
pub fn parse_value(word: &str) -> Option<i64> {
    word.parse().ok().or_else(|| word.parse().ok().map(u64::cast_signed))
}

/// The start of some input, safe to quote in a message.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARS: usize = 40;
    let shown: String = text.chars().take(MOST_CHARS).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}
