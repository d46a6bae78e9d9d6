//! Small text files, however they were saved.

use std::path::Path;
use std::{fs, io};

/// The file as text. A byte order mark picks the encoding; without one it is UTF-8.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// The first word of a line and the rest, without the white space around either.
pub fn split_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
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
