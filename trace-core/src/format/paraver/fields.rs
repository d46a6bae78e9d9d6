//! Turns a line of colon-separated numbers into integers.

use crate::platform::text::parse_value;

/// How far past a line's end [`split_plain`] may load.
pub const PADDING: usize = 32;

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Reads the line at `start` if it is as tracers write it: numbers of up to 19 digits, single colons and
/// no spaces. Returns where the next line starts. On such a line it equals [`split_any`].
#[inline]
pub fn split_plain(padded: &[u8], start: usize, fields: &mut Vec<i64>) -> Option<usize> {
    fields.clear();
    let mut at = start;
    loop {
        let window: &[u8; PADDING] = padded.get(at..)?.first_chunk()?;
        let (mut value, mut digits) = leading_digits(window, 0);
        for read in [8, 16] {
            if digits == read && window[read].is_ascii_digit() {
                let (low, more) = leading_digits(window, read);
                value = value.wrapping_mul(POWERS_OF_TEN[more]).wrapping_add(low);
                digits += more;
            }
        }
        if !(1..20).contains(&digits) {
            return None;
        }
        fields.push(value as i64);
        at += digits + 1;
        match window[digits] {
            b':' => {}
            b'\n' => return Some(at),
            b'\r' if window[digits + 1] == b'\n' => return Some(at + 1),
            _ => return None,
        }
    }
}

/// The value and number of the digits, up to eight, at `window[at..]`, worked out in one 64-bit word.
#[inline]
fn leading_digits(window: &[u8; PADDING], at: usize) -> (u64, usize) {
    let word = u64::from_le_bytes(std::array::from_fn(|byte| window[at + byte])) ^ 0x3030_3030_3030_3030;
    // A byte is now at most 9 exactly if it was a digit. Adding 0x76 sets the top bit of every other one.
    let not_digits = (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080;
    let digits = not_digits.trailing_zeros() / 8;
    // Drop what follows the digits, then join neighbours: ones into tens, tens into hundreds, and so on.
    let ones = word.wrapping_shl(64 - 8 * digits);
    let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let hundreds = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (hundreds.wrapping_mul(10_000 << 32 | 1) >> 32, digits as usize)
}

/// Reads any line of numbers: signed, 64 bits wide, with spaces around them or a colon after the last.
pub fn split_any(line: &[u8], fields: &mut Vec<i64>) -> Option<()> {
    fields.clear();
    let line = str::from_utf8(line).ok()?.trim();
    for word in line.strip_suffix(':').unwrap_or(line).split(':') {
        fields.push(parse_value(word.trim())?);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_reader_agrees_with_the_general_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let words: Vec<String> =
                (0..random.usize(1..6)).map(|_| (0..random.usize(0..22)).map(|_| random.digit(10)).collect()).collect();
            let mut line = words.join(":").into_bytes();
            if random.u8(..4) == 0 {
                line.insert(random.usize(..=line.len()), random.u8(11..));
            }
            let padded = [&line[..], b"\n", &[b'7'; PADDING]].concat();
            let (mut fast, mut general) = (Vec::new(), Vec::new());
            if let Some(next) = split_plain(&padded, 0, &mut fast) {
                assert_eq!(split_any(&line, &mut general), Some(()));
                assert_eq!((next, fast), (line.len() + 1, general));
                accepted += 1;
            }
        }
        assert!(accepted > 5_000);
    }
}
