//! What the numbers of functions and call paths in stored views stand for. The name counts, and the number only ties
//! it to the views.

use serde::{Deserialize, Serialize};

use crate::workspace::saved::number::Number;
use crate::workspace::saved::signal::StoredSignal;
use crate::workspace::{Named, Numbering};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StoredName {
    Value { number: Number, name: String, of: StoredSignal },
    CallPath { number: u32, functions: Vec<String> },
    Computation { number: u32, name: String },
}

impl StoredName {
    pub fn of(Named { numbering, number, name }: Named) -> Self {
        match numbering {
            Numbering::Values(of) => {
                Self::Value { number: Number(number), name: name.concat(), of: StoredSignal::of(&of) }
            }
            Numbering::CallPath => Self::CallPath { number: number as u32, functions: name },
            Numbering::Computation => Self::Computation { number: number as u32, name: name.concat() },
        }
    }

    pub fn named(&self) -> Named {
        let (numbering, number, name) = match self.clone() {
            Self::Value { number, name, of } => (Numbering::Values(of.signal()), number.0, vec![name]),
            Self::CallPath { number, functions } => (Numbering::CallPath, number.into(), functions),
            Self::Computation { number, name } => (Numbering::Computation, number.into(), vec![name]),
        };
        Named { numbering, number, name }
    }
}
