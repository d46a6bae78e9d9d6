//! The lines that a reader had to skip, summed up by cause.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::platform::text::{decode, excerpt};

#[derive(Debug, Serialize, Deserialize)]
struct Skipped {
    cause: Cow<'static, str>,
    first_line: u64,
    example: String,
    count: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Damage(Vec<Skipped>);

impl Damage {
    /// Notes one skipped line. Lines count from 1, and come in order.
    #[cold]
    pub fn skip(&mut self, line: u64, cause: &'static str, text: &[u8]) {
        match self.0.iter_mut().find(|skipped| skipped.cause == cause) {
            Some(skipped) => skipped.count += 1,
            None => {
                let example = excerpt(decode(text).text.trim());
                self.0.push(Skipped { cause: cause.into(), first_line: line, example, count: 1 });
            }
        }
    }

    /// Adds the damage of a later part of the file, which has `lines_before` lines before it.
    pub fn absorb(&mut self, later: Self, lines_before: u64) {
        for more in later.0 {
            match self.0.iter_mut().find(|skipped| skipped.cause == more.cause) {
                Some(skipped) => skipped.count += more.count,
                None => self.0.push(Skipped { first_line: more.first_line + lines_before, ..more }),
            }
        }
    }

    pub fn warnings(&self, file_name: &str) -> Vec<String> {
        let describe = |Skipped { cause, first_line, example, count }: &Skipped| {
            let skipped =
                if *count == 1 { "1 record skipped".to_owned() } else { format!("{count} such records skipped") };
            format!("{file_name}, line {first_line}: {cause} ({example}); {skipped}")
        };
        self.0.iter().map(describe).collect()
    }
}
