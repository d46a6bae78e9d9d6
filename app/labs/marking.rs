//! Works out a question's answer from the traces, and holds a student's against it.

use anyhow::{Result, anyhow};
use trace_core::model::{Level, Time, TimeRange, units};

use super::fault::At;
use super::measures::{Spot, Value};
use super::question::{Form, Question, Truth};
use super::{Stage, Traces};

/// What a student answers.
#[derive(Clone)]
pub enum Given {
    Number(f64),
    Choice(usize),
    Click(Click),
    Text,
}

#[derive(Clone)]
pub struct Click {
    pub thread: u32,
    pub time: Time,
    /// The MPI call that was hit. A wait is part of its call, and the MPI view shows only the call.
    pub call: Option<TimeRange>,
}

pub struct Solution {
    pub in_words: String,
    right: Right,
}

enum Right {
    Value(Value),
    Choices(Vec<usize>),
    Anything,
}

impl Solution {
    /// The error has the line of the formula that failed.
    pub fn find(question: &Question, stage: &Stage, traces: &mut Traces) -> Result<Self, At<anyhow::Error>> {
        let at = |line: usize| move |value: anyhow::Error| At { line, value };
        match &question.form {
            Form::Number(number) => {
                let value = number.formula.value.evaluate(stage, traces).map_err(at(number.formula.line))?;
                let in_words = number.format(value.number().map_err(at(number.formula.line))?);
                Ok(Self { in_words, right: Right::Value(value) })
            }
            Form::Click(formula) => {
                let value = formula.value.evaluate(stage, traces).map_err(at(formula.line))?;
                let in_words = describe(&value, stage, traces).map_err(at(formula.line))?;
                Ok(Self { in_words, right: Right::Value(value) })
            }
            Form::Choice { choices, answer } if question.is_marked() => {
                let named =
                    answer.as_ref().map(|it| it.value.evaluate(stage, traces).map_err(at(it.line))).transpose()?;
                let mut right = Vec::new();
                for (place, choice) in choices.iter().enumerate() {
                    let is_right = match &choice.truth {
                        Truth::When(condition) => condition.value.holds(stage, traces).map_err(at(condition.line))?,
                        Truth::Right => true,
                        Truth::Unsaid => named.as_ref().is_some_and(|value| value.is_called(&choice.text)),
                    };
                    right.extend(is_right.then_some(place));
                }
                if right.is_empty() {
                    let found = named.and_then(|value| describe(&value, stage, traces).ok());
                    let found = found.map_or(String::new(), |found| format!(", which gives {found}"));
                    return Err(at(question.line)(anyhow!("none of the choices fits the trace{found}")));
                }
                let texts: Vec<&str> = right.iter().map(|&place| choices[place].text.as_str()).collect();
                Ok(Self { in_words: texts.join(", or "), right: Right::Choices(right) })
            }
            Form::Choice { .. } => Ok(Self { in_words: "any choice".to_owned(), right: Right::Anything }),
            Form::Text => Ok(Self { in_words: "free text".to_owned(), right: Right::Anything }),
        }
    }

    pub fn accepts(&self, question: &Question, given: &Given) -> bool {
        match (&self.right, given, &question.form) {
            (Right::Value(Value::Numbers(measured)), Given::Number(given), Form::Number(number)) => {
                measured.iter().any(|&measured| number.accepts(*given, measured))
            }
            (Right::Value(Value::Spots(spots)), Given::Click(click), _) => spots.iter().any(|spot| hits(click, spot)),
            (Right::Choices(right), Given::Choice(chosen), _) => right.contains(chosen),
            (right, ..) => matches!(right, Right::Anything),
        }
    }
}

fn hits(click: &Click, spot: &Spot) -> bool {
    let holds_spot = |call: TimeRange| call.intersect(spot.range) == spot.range;
    spot.threads.contains(&click.thread) && (spot.range.contains(click.time) || click.call.is_some_and(holds_spot))
}

fn describe(value: &Value, stage: &Stage, traces: &mut Traces) -> Result<String> {
    Ok(match value {
        Value::Names(names) => names.first().cloned().unwrap_or_default(),
        Value::Numbers(_) => format!("rank {}", value.number()?),
        Value::Spots(spots) => {
            let Some((spot, name)) = spots.first().zip(stage.traces.first()) else { return Ok(String::new()) };
            let row = traces.get(&name.value)?.outline().row_name(Level::Thread, spot.threads.start);
            let [start, length] = [spot.range.start, spot.range.duration()];
            format!("{row}, for {} from {}", units::duration(length as f64), units::time_at_scale(start, length))
        }
    })
}
