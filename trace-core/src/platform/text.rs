//! Bytes to text on the way in, and text that stays text on the way out.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::fs::File;

/// Decoded bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    /// Whether some bytes were not of the encoding. Each is U+FFFD in the text.
    pub is_damaged: bool,
}

/// The one way from bytes to text. A byte order mark picks the encoding; without one it is UTF-8.
pub fn decode(bytes: &[u8]) -> Text {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    Text { text: text.into_owned(), is_damaged }
}

/// A file as text with line feeds. One that is larger than `most_mib` is refused before it is read.
pub fn read(path: &Path, most_mib: u64) -> io::Result<Text> {
    let file = File::open(path)?;
    check_size(file.metadata()?.len(), most_mib)?;
    read_from(file, most_mib)
}

/// Like [`read`], for a pipe or packed bytes, which do not tell their size.
pub(crate) fn read_from(input: impl Read, most_mib: u64) -> io::Result<Text> {
    let Text { text, is_damaged } = decode(&read_bytes(input, most_mib)?);
    Ok(Text { text: text.replace("\r\n", "\n").replace('\r', "\n"), is_damaged })
}

pub(crate) fn read_bytes(input: impl Read, most_mib: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take((most_mib << 20) + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, most_mib).map(|()| bytes)
}

pub(crate) fn check_size(bytes: u64, most_mib: u64) -> io::Result<()> {
    if bytes > most_mib << 20 {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {most_mib} MiB")));
    }
    Ok(())
}

/// Two names that differ only in bytes that could not be decoded look alike, so each gets its number. That goes before
/// any long form in square brackets, which views leave out.
pub(crate) fn tell_apart(name: &str, number: impl std::fmt::Display) -> String {
    if !name.contains(char::REPLACEMENT_CHARACTER) {
        return name.to_owned();
    }
    let (short, long) = name.split_at(name.find(" [").unwrap_or(name.len()));
    format!("{short} #{number}{long}")
}

/// The warning that goes with [`tell_apart`].
pub(crate) fn not_utf8(place: &str) -> String {
    format!("{place}: some names are not UTF-8; they show with \u{fffd}, and a number tells them apart")
}

/// Text on one line, which cannot steer a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A label for a cell of a table, which no spreadsheet splits or runs as a formula.
pub fn table_cell(label: &str) -> String {
    let is_ignored = |it: char| it == '"' || it.is_whitespace();
    let label = one_line(label);
    let is_number = label.replace(',', "").parse::<f64>().is_ok();
    let mut cell = String::new();
    // A spreadsheet may take a comma or a semicolon for the separator, so a formula can start after those too.
    for (place, part) in label.split_inclusive([',', ';']).enumerate() {
        let signs: &[char] = if place == 0 && !is_number { &['=', '@', '+', '-'] } else { &['=', '@'] };
        if part.trim_start_matches(is_ignored).starts_with(signs) {
            cell.push('\'');
        }
        cell.push_str(part);
    }
    cell
}

/// The first word of a line and the rest, without the white space around either.
pub(crate) fn split_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The number of the line that has a byte, from 1.
pub(crate) fn line_at(text: &str, byte: usize) -> usize {
    text.bytes().take(byte).filter(|&it| it == b'\n').count() + 1
}

/// A 64-bit value, signed or not. One past `i64::MAX` wraps around.
pub(crate) fn parse_value(word: &str) -> Option<i64> {
    word.parse().ok().or_else(|| word.parse().ok().map(u64::cast_signed))
}

/// The start of some input, safe to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_CHARS: usize = 40;
    let shown: String = text.chars().take(MOST_CHARS).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

/// Quoted for a command that the user pastes into the shell of this system.
pub fn shell_word(word: &str) -> String {
    if cfg!(windows) { windows_word(word) } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}

/// PowerShell and `cmd` share the double quotes. Where PowerShell would look inside them, its own quotes are used.
fn windows_word(word: &str) -> String {
    const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
    if word.contains(['$', '`', '"', '“', '”', '„']) {
        format!(
            "'{}'",
            SINGLE_QUOTES.iter().fold(word.to_owned(), |it, &quote| it.replace(quote, &format!("{quote}{quote}")))
        )
    } else if word.starts_with(|it| it != '@') && word.chars().all(|it| it.is_alphanumeric() || r"\/:._-@".contains(it))
    {
        word.to_owned()
    } else {
        format!("\"{word}\"")
    }
}

#[test]
fn words_are_quoted_for_the_shells_of_windows() {
    assert_eq!(["1@2ms", "@a"].map(windows_word), ["1@2ms", r#""@a""#]);
    let words = [r"C:\runs\é.prv", r"my runs\a&b.prv", "0-3,8", "it's $(x)", ""];
    assert_eq!(
        words.map(windows_word),
        [r"C:\runs\é.prv", r#""my runs\a&b.prv""#, r#""0-3,8""#, "'it''s $(x)'", r#""""#]
    );
}

#[test]
fn a_cell_is_never_a_formula_and_a_number_stays_one() {
    let cells = ["=1+1", " @x", "\"=x\"", "-x", "a,=x", "a\tb\x1b[0m", "-1,000.50", "[-5.00..0.00)", "f<1,-1>"];
    let safe = ["'=1+1", "' @x", "'\"=x\"", "'-x", "a,'=x", "a b [0m", "-1,000.50", "[-5.00..0.00)", "f<1,-1>"];
    assert_eq!(cells.map(table_cell), safe);
}
