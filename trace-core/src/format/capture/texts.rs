//! Texts that occur many times, each kept once under a number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// The empty text has the number 0.
pub struct Texts {
    numbers: FxHashMap<Arc<[u8]>, u32>,
    texts: Vec<Arc<[u8]>>,
    bytes: usize,
}

impl Default for Texts {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), texts: vec![Arc::default()], bytes: 0 }
    }
}

impl Texts {
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        if text.is_empty() { Some(0) } else { self.numbers.get(text).copied() }
    }

    #[inline]
    pub fn number(&mut self, text: &[u8]) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let (text, number): (Arc<[u8]>, _) = (text.into(), self.texts.len() as u32);
            self.bytes += text.len();
            self.numbers.insert(Arc::clone(&text), number);
            self.texts.push(text);
            number
        })
    }

    pub fn get(&self, number: u32) -> &[u8] {
        &self.texts[number as usize]
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.texts.iter().map(|text| &**text)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Adds one argument to a text in the form of [`Program::arguments`](crate::model::Program::arguments).
pub fn push_argument(text: &mut String, key: &str, value: &str) {
    for (part, end) in [(key, '\t'), (value, '\n')] {
        text.extend(part.chars().map(|it| if it.is_control() { ' ' } else { it }).chain([end]));
    }
}

pub fn argument<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('\t'))
}
