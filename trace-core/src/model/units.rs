//! Numbers as people read and type them.

use super::{Time, TimeRange};

/// Each unit of time with its nanoseconds, largest first.
const TIME_UNITS: [(&str, i64); 4] = [("s", 1_000_000_000), ("ms", 1_000_000), ("µs", 1_000), ("ns", 1)];

/// The largest unit in which `ns` is at least 1.
pub fn time_unit(ns: Time) -> (&'static str, i64) {
    TIME_UNITS.into_iter().find(|(_, unit)| ns.unsigned_abs() >= unit.unsigned_abs()).unwrap_or(("ns", 1))
}

/// A duration to three or four digits, like `12.3 ms`.
pub fn duration(ns: f64) -> String {
    let (name, unit) = time_unit(ns as Time);
    format!("{} {name}", three_digits(ns / unit as f64))
}

/// A time with every digit that is not zero, like `1.200034 s`.
pub fn exact_time(ns: Time) -> String {
    time_in(ns, time_unit(ns))
}

pub fn time_in(ns: Time, (name, unit): (&str, i64)) -> String {
    let fraction = format!(".{:0width$}", (ns % unit).abs(), width = unit.ilog10() as usize);
    format!("{}{} {name}", ns / unit, fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// A time with just the digits that matter at a scale of `span`.
pub fn time_at_scale(ns: Time, span: Time) -> String {
    let precision = 10_i64.pow((span / 1_000).max(1).ilog10());
    exact_time((ns + precision / 2) / precision * precision)
}

pub fn bytes(bytes: f64) -> String {
    let units = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    let (name, unit) = units.into_iter().find(|(_, unit)| bytes.abs() >= *unit).unwrap_or(("B", 1.0));
    format!("{} {name}", three_digits(bytes / unit))
}

/// A whole number with its thousands set off, like `12,345`.
pub fn count(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1_000), number % 1_000),
    }
}

/// A count to three digits, like `442 M`.
pub fn large_count(number: f64) -> String {
    let prefixes = [("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)];
    let prefix = prefixes.into_iter().find(|it| number >= it.1 * 0.9995);
    prefix.map_or_else(|| three_digits(number), |(name, size)| format!("{} {name}", three_digits(number / size)))
}

/// A count and its noun, like `1 message` or `2 messages`.
pub fn counted(number: u64, noun: &str) -> String {
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { plural })
}

/// A function's name for a sentence or a table. That of a kernel can run to thousands of characters.
pub fn short_name(name: &str) -> String {
    const MOST_CHARACTERS: usize = 80;
    without_middle(name, MOST_CHARACTERS)
}

/// At most `room` characters of a name. Names differ at their ends as often as at their starts.
pub fn without_middle(name: &str, room: usize) -> String {
    let (count, end) = (name.chars().count(), room.saturating_sub(1) / 2);
    let start = name.chars().take(room.saturating_sub(end + 1));
    if count <= room { name.to_owned() } else { start.chain(['…']).chain(name.chars().skip(count - end)).collect() }
}

/// A share from 0 to 1, like `12.34%`. One that is not zero never reads as zero.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.000_05 { "<0.01%".to_owned() } else { format!("{:.2}%", share * 100.0) }
}

/// Like `12%`.
pub fn whole_percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A share by which something grows, like `+1.2%`.
pub fn change(share: f64) -> String {
    format!("{:+.1}%", share * 100.0)
}

/// A whole number as it is, and any other to six digits.
pub fn digits(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value);
    (if value.fract() == 0.0 { value } else { rounded }).to_string()
}

/// Any number, to three or four digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size >= 1e9 || (size > 0.0 && size < 1e-3) => format!("{value:.2e}"),
        size if size >= 1e3 => format!("{}{}", if value < 0.0 { "-" } else { "" }, count(size.round() as u64)),
        _ => three_digits(value),
    }
}

fn three_digits(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|&&limit| value.abs() < limit).count();
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// Reads a time with its unit, like `1.5s` or `200 ms`, without rounding through a float.
pub fn parse_time(text: &str) -> Result<Time, String> {
    let text = text.trim();
    let (amount, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len()));
    let unit_ns: i128 = match unit.trim().to_lowercase().as_str() {
        "ns" => 1,
        // The micro sign and the Greek letter look the same.
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "min" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        "" if amount == "0" => 1,
        _ => return Err(format!("\"{text}\" is not a number and a unit (ns, us, ms, s, min or h), such as 1.5s")),
    };
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let digits = format!("{whole}{fraction}").parse::<i128>().ok();
    let ns = digits.and_then(|digits| Some(digits.checked_mul(unit_ns)? / 10_i128.checked_pow(fraction.len() as u32)?));
    let ns = ns.and_then(|ns| Time::try_from(ns).ok()).filter(|&ns| TimeRange::ALL.contains(ns));
    ns.ok_or_else(|| format!("\"{text}\" is not a time from 0 to 73 years"))
}

/// Reads a bandwidth like `12.5GB/s` or `100 Gbit/s`, as bytes for each second.
pub fn parse_rate(text: &str) -> Result<f64, String> {
    let (amount, unit) = text.split_at(text.find(|it: char| it.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.trim().trim_end_matches("/s");
    let (prefix, bytes) =
        unit.strip_suffix("bit").map(|it| (it, 0.125)).or(unit.strip_suffix('B').map(|it| (it, 1.0))).unzip();
    let power =
        ["", "k", "M", "G", "T"].iter().position(|known| prefix.is_some_and(|it| it.eq_ignore_ascii_case(known)));
    let rate = || Some(amount.trim().parse::<f64>().ok()? * bytes? * 1e3_f64.powi(power? as i32));
    rate()
        .filter(|&rate| rate > 0.0)
        .ok_or_else(|| format!("\"{text}\" is not a bandwidth such as 12.5GB/s or 100Gbit/s"))
}

/// The text that [`parse_range`] reads back exactly.
pub fn exact_range(range: TimeRange) -> String {
    format!("{} to {}", exact_time(range.start), exact_time(range.end))
}

/// Reads two times, like `1s to 1.5s` or `1s..1.5s`.
pub fn parse_range(text: &str) -> Result<TimeRange, String> {
    let halves = ["to", "..", "-", "–"].iter().find_map(|separator| text.split_once(separator));
    let (start, end) = halves.ok_or("a range is two times, such as 1s to 1.5s")?;
    let range = TimeRange::new(parse_time(start)?, parse_time(end)?);
    if range.duration() > 0 { Ok(range) } else { Err("the range must end after it starts".to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_exactly() {
        assert_eq!(parse_time("1.5s"), Ok(1_500_000_000));
        assert_eq!(parse_time(" .2 MS "), Ok(200_000));
        assert_eq!(parse_time("95000000.000000001s"), Ok(95_000_000_000_000_001));
        for bad in ["", "15", "1,5s", "-1s", "1.2.3s", "s", "999999999h"] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_bandwidth_says_whether_it_is_of_bytes_or_bits() {
        assert_eq!([parse_rate("12.5GB/s"), parse_rate("100 Gbit/s")], [Ok(12.5e9), Ok(12.5e9)]);
        assert!(["10", "10Gb/s", "0B/s", "GB/s"].iter().all(|bad| parse_rate(bad).is_err()));
    }

    #[test]
    fn a_copied_range_reads_back_the_same() {
        for (start, end) in [(0, 1), (999, 1_001), (1_000_000, 95_000_000_000_000_001)] {
            let range = TimeRange::new(start, end);
            assert_eq!(parse_range(&exact_range(range)), Ok(range));
        }
    }

    #[test]
    fn numbers_carry_their_units() {
        let texts =
            [duration(12_345_678.0), duration(100.0), bytes(1_500.0), count(1_002_003), percent(1e-9), number(-0.5)];
        assert_eq!(texts, ["12.3 ms", "100 ns", "1.5 kB", "1,002,003", "<0.01%", "-0.5"]);
    }
}
