//! Steps through JSON without building anything. Profilers write control characters, stray backslashes and bytes that
//! are no UTF-8 into their strings, which a library's parser would refuse.

use std::borrow::Cow;

use crate::model::Time;

/// Values nest no deeper than this.
const MOST_DEPTH: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bytes end first.
    Unfinished,
    Broken,
}

pub type Scanned<T> = Result<T, Fault>;

#[derive(Clone)]
pub struct Scanner<'a> {
    bytes: &'a [u8],
    pub place: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, place: 0 }
    }

    /// The next byte that is no white space. It is not taken.
    #[inline(always)]
    pub fn peek(&mut self) -> Scanned<u8> {
        loop {
            match *self.bytes.get(self.place).ok_or(Fault::Unfinished)? {
                ..=b' ' => self.place += 1,
                byte => return Ok(byte),
            }
        }
    }

    #[inline(always)]
    pub fn takes(&mut self, byte: u8) -> Scanned<bool> {
        let is_there = self.peek()? == byte;
        self.place += usize::from(is_there);
        Ok(is_there)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Scanned<()> {
        if self.takes(byte)? { Ok(()) } else { Err(Fault::Broken) }
    }

    /// What is between its quotes.
    #[inline(always)]
    fn string(&mut self) -> Scanned<&'a [u8]> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        self.expect(b'"')?;
        let start = self.place;
        loop {
            // Most strings are too short to pay for a call of `memchr`.
            if let Some(&word) = self.bytes.get(self.place..).and_then(|rest| rest.first_chunk::<8>()) {
                let zeros = |byte: u8| {
                    let others = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
                    others.wrapping_sub(ONES) & !others & (ONES << 7)
                };
                let found = zeros(b'"') | zeros(b'\\');
                self.place += found.trailing_zeros() as usize / 8;
                if found == 0 {
                    continue;
                }
            }
            let byte = *self.bytes.get(self.place).ok_or(Fault::Unfinished)?;
            self.place += 1 + usize::from(byte == b'\\');
            if byte == b'"' {
                return Ok(&self.bytes[start..self.place - 1]);
            }
        }
    }

    /// The key of an object's next member, after its brace or the member before. `None` is its end.
    #[inline(always)]
    pub fn key(&mut self, is_first: bool) -> Scanned<Option<&'a [u8]>> {
        if self.takes(b'}')? {
            return Ok(None);
        }
        if !is_first {
            self.expect(b',')?;
            if self.takes(b'}')? {
                return Ok(None);
            }
        }
        let key = self.string()?;
        self.expect(b':').map(|()| Some(key))
    }

    /// Any value, as it is written.
    #[inline(always)]
    pub fn value(&mut self) -> Scanned<&'a [u8]> {
        let (first, start) = (self.peek()?, self.place);
        match first {
            b'"' => _ = self.string()?,
            b'{' | b'[' => self.skip_nested()?,
            _ => {
                let length =
                    self.bytes[start..].iter().position(|it| matches!(it, b',' | b'}' | b']' | b'"' | b':' | ..=b' '));
                self.place += Some(length.ok_or(Fault::Unfinished)?).filter(|&it| it > 0).ok_or(Fault::Broken)?;
            }
        }
        Ok(&self.bytes[start..self.place])
    }

    fn skip_nested(&mut self) -> Scanned<()> {
        let mut depth = 0;
        loop {
            match self.peek()? {
                b'"' => {
                    self.string()?;
                    // Anything else shows that a quote within it was not escaped.
                    if !matches!(self.peek()?, b',' | b':' | b'}' | b']') {
                        return Err(Fault::Broken);
                    }
                    continue;
                }
                b'{' | b'[' if depth == MOST_DEPTH => return Err(Fault::Broken),
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.place += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Visits each key of an object, and `visit` takes the value.
    #[inline(always)]
    pub fn object(&mut self, mut visit: impl FnMut(&'a [u8], &mut Self) -> Scanned<()>) -> Scanned<()> {
        self.expect(b'{')?;
        let mut is_first = true;
        while let Some(key) = self.key(std::mem::take(&mut is_first))? {
            visit(key, self)?;
        }
        Ok(())
    }
}

/// A string without its quotes, and any other value as it is. Writers differ in which they use for numbers.
#[inline(always)]
pub fn bare(value: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = value { inner } else { value }
}

/// What is between a string's quotes, with its escapes resolved if they are sound.
pub fn unescaped(inner: &[u8]) -> Cow<'_, str> {
    let raw = String::from_utf8_lossy(inner);
    let resolved = raw.contains('\\').then(|| serde_json::from_str::<String>(&format!("\"{raw}\"")).ok()).flatten();
    resolved.map_or(raw, Cow::Owned)
}

#[inline]
pub fn integer(value: &[u8]) -> Option<i64> {
    str::from_utf8(bare(value)).ok()?.parse().ok()
}

/// From a decimal number of microseconds. A time since 1970 has more digits than a double holds.
#[inline]
pub fn nanoseconds(value: &[u8]) -> Option<Time> {
    const MOST: Time = Time::MAX / 2;
    let value = bare(value);
    let (whole, fraction) = value.split_at(value.iter().position(|it| !it.is_ascii_digit()).unwrap_or(value.len()));
    let time = match fraction {
        [] | [b'.', ..] if (1..=16).contains(&whole.len()) && fraction.iter().skip(1).all(u8::is_ascii_digit) => {
            let decimal = |place: usize| fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
            let whole = whole.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
            (whole * 1_000 + decimal(1) * 100 + decimal(2) * 10 + decimal(3) + u64::from(decimal(4) >= 5))
                .try_into()
                .ok()?
        }
        _ => (str::from_utf8(value).ok()?.parse::<f64>().ok().filter(|it| it.is_finite())? * 1e3).round() as Time,
    };
    (-MOST..=MOST).contains(&time).then_some(time)
}
