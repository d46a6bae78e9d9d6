//! The one way to print. Names and messages quote files, and what those hold must not steer the terminal.

use std::fmt::Display;
use std::io::{self, Write};

/// Prints to standard output.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", plain(text))
}

/// Prints to standard error. If that is closed, there is nobody to tell.
pub fn say(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", plain(text));
}

pub fn error(text: impl Display) {
    say(format_args!("error: {text:#}"));
}

pub fn warn(text: impl Display) {
    say(format_args!("warning: {text:#}"));
}

pub fn note(text: impl Display) {
    say(format_args!("note: {text}"));
}

/// Every control character but a line feed is spelt out as JSON spells it, so that JSON keeps its meaning.
pub fn plain(text: impl Display) -> String {
    let mut plain = String::new();
    for letter in text.to_string().chars() {
        match letter.is_control() && letter != '\n' {
            true => plain += &format!("\\u{:04x}", u32::from(letter)),
            false => plain.push(letter),
        }
    }
    plain
}
