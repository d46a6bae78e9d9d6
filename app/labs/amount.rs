//! Numbers with units, as teachers and students type them.

use anyhow::{Result, anyhow, bail};
use trace_core::model::units;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// In nanoseconds.
    Time,
    Bytes,
    /// From 0 to 1.
    Share,
    Count,
    Plain,
}

impl Dimension {
    /// Whether the two can be added and compared.
    pub fn fits(self, other: Self) -> bool {
        self == other || [self, other].iter().all(|it| !matches!(it, Self::Time | Self::Bytes))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Time => "a time",
            Self::Bytes => "a size",
            Self::Share => "a percentage",
            Self::Count | Self::Plain => "a plain number",
        }
    }

    /// As the views write it.
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Time => units::duration(value),
            Self::Bytes => units::bytes(value),
            Self::Share => units::percent(value),
            Self::Count if value >= 0.0 => units::count(value.round() as u64),
            Self::Count | Self::Plain => units::number(value),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    pub size: f64,
}

impl Unit {
    pub fn named(name: &str) -> Option<Self> {
        let (dimension, size) = match name.to_lowercase().as_str() {
            "%" | "percent" => (Dimension::Share, 0.01),
            "seconds" | "sec" => (Dimension::Time, 1e9),
            "b" | "bytes" => (Dimension::Bytes, 1.0),
            "kb" => (Dimension::Bytes, 1e3),
            "mb" => (Dimension::Bytes, 1e6),
            "gb" => (Dimension::Bytes, 1e9),
            "kib" => (Dimension::Bytes, 1_024.0),
            "mib" => (Dimension::Bytes, 1_048_576.0),
            "gib" => (Dimension::Bytes, 1_073_741_824.0),
            name if name.starts_with(char::is_alphabetic) => {
                (Dimension::Time, units::parse_time(&format!("1{name}")).ok()? as f64)
            }
            _ => return None,
        };
        Some(Self { dimension, size })
    }

    /// For what follows a plain number, in small letters: a word such as `threads` only says what is counted.
    pub fn of_word(words: &str, dimension: Dimension) -> Option<Self> {
        let size = match words.split_whitespace().next()? {
            "k" | "thousand" => 1e3,
            "m" | "million" => 1e6,
            "g" | "billion" => 1e9,
            _ => 1.0,
        };
        words.chars().all(|it| it.is_alphabetic() || " ×".contains(it)).then_some(Self { dimension, size })
    }
}

/// The number at the start of the text, and what follows it. In a count, `2,040` can mean only one thing.
pub fn split_number(text: &str, is_count: bool) -> Result<(f64, &str)> {
    let text = text.trim();
    let is_in_number = |it: char| it.is_ascii_digit() || ".,+-−".contains(it);
    let (digits, rest) = text.split_at(text.find(|it| !is_in_number(it)).unwrap_or(text.len()));
    let digits = digits.replace('−', "-");
    let groups: Vec<&str> = digits.split('.').next().unwrap_or_default().split(',').collect();
    let has_thousands = groups.len() > 1 && groups[0] != "0" && groups[1..].iter().all(|group| group.len() == 3);
    let [without_commas, with_point] = ["", "."].map(|instead| digits.replace(',', instead));
    if has_thousands && !is_count && groups.len() == 2 && !digits.contains('.') {
        bail!("{digits} could mean {without_commas} or {with_point}; type one of those");
    }
    let number = if has_thousands { without_commas } else { with_point }.parse::<f64>().ok();
    let number = number.filter(|it| it.is_finite()).ok_or_else(|| anyhow!("\"{text}\" is not a number"))?;
    Ok((number, rest.trim()))
}

#[test]
fn a_comma_is_read_only_where_it_has_one_meaning() {
    let read = |text, is_count| split_number(text, is_count).map_err(|why| why.to_string());
    assert_eq!(read(" 40,5 % ", false), Ok((40.5, "%")));
    assert_eq!(read("0,973s", false), Ok((0.973, "s")));
    assert_eq!(read("2,040", true), Ok((2_040.0, "")));
    assert_eq!(read("1,002.5 ms", false), Ok((1_002.5, "ms")));
    assert_eq!(read("1,566 s", false), Err("1,566 could mean 1566 or 1.566; type one of those".to_owned()));
    assert!(["", "many", "1.2.3", "NaN", "-"].iter().all(|bad| read(bad, false).is_err()));
}
