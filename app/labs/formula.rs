//! The small language of answers, like `duration / duration(trace = matmul_fixed) > 2`.

use std::cmp::Ordering;

use anyhow::{Context, Result, anyhow, bail, ensure};
use trace_core::model::{TimeRange, units};

use super::amount::{Dimension, Unit, split_number};
use super::measures::{self, Arguments, Kind, Measure, Scope, Value};
use super::{Folder, Stage, TraceName, Traces};

/// This also bounds the parser's recursion.
const MOST_CHARACTERS: usize = 400;

#[derive(Clone)]
pub enum Formula {
    Measured {
        measure: &'static Measure,
        arguments: Arguments,
        trace: Option<TraceName>,
    },
    Constant(f64, Dimension),
    /// The right side of `top_call = MPI_Recv`.
    Name(String),
    Operation {
        operator: char,
        sides: Box<[Formula; 2]>,
        dimension: Dimension,
    },
}

impl Formula {
    pub fn parse(text: &str, folder: &Folder) -> Result<Self> {
        let text = text.trim();
        ensure!(text.len() <= MOST_CHARACTERS, "a formula may have {MOST_CHARACTERS} characters");
        ensure!(!text.is_empty(), "a measure or a number is missing from the formula");
        ensure!(text.matches('(').count() == text.matches(')').count(), "the brackets of \"{text}\" do not pair up");
        ensure!(split_outside_brackets(text, "<>=").is_none(), "a comparison belongs in a choice's \"when\"");
        let operation = split_outside_brackets(text, "+-").or_else(|| split_outside_brackets(text, "*/"));
        if let Some((left, operator, right)) = operation {
            return Self::operation(operator, [Self::parse(left, folder)?, Self::parse(right, folder)?]);
        }
        if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return Self::parse(inner, folder);
        }
        if text.starts_with(char::is_alphabetic) {
            return Self::measured(text, folder);
        }
        match split_number(text, false)? {
            (number, "") => Ok(Self::Constant(number, Dimension::Plain)),
            (number, name) => {
                let unit = Unit::named(name).with_context(|| format!("\"{name}\" is no unit"))?;
                Ok(Self::Constant(number * unit.size, unit.dimension))
            }
        }
    }

    fn operation(operator: char, sides: [Self; 2]) -> Result<Self> {
        let [Kind::Amount(left), Kind::Amount(right)] = sides.each_ref().map(Self::kind) else {
            bail!("{operator} needs a number on each side");
        };
        let is_bare = |dimension: Dimension| dimension.fits(Dimension::Plain);
        let dimension = match operator {
            '+' | '-' if left.fits(right) => left,
            '/' if left.fits(right) => Dimension::Plain,
            '*' if is_bare(left) && is_bare(right) => Dimension::Plain,
            '*' | '/' if is_bare(right) => left,
            '*' if is_bare(left) => right,
            _ => bail!("{} {operator} {} has no unit that an answer can have", left.noun(), right.noun()),
        };
        Ok(Self::Operation { operator, sides: Box::new(sides), dimension })
    }

    fn measured(text: &str, folder: &Folder) -> Result<Self> {
        let (name, listed) = text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""));
        let measure = measures::named(name.trim())?;
        let (name, mut arguments, mut trace) = (measure.name, Arguments::default(), None);
        for argument in listed.split(',').map(str::trim).filter(|argument| !argument.is_empty()) {
            let (key, value) = argument.split_once('=').unwrap_or((measures::SUBJECT, argument));
            let (key, value) = (key.trim(), value.trim().trim_matches(['\'', '"']));
            let rank = || value.parse().map(Some).map_err(|_| anyhow!("{key} is a number from 0, and not \"{value}\""));
            match key {
                "trace" => trace = Some(TraceName::parse(value, folder)?),
                "range" => arguments.range = Some(units::parse_range(value).map_err(|why| anyhow!(why))?),
                _ if !measure.keys.contains(&key) => {
                    let keys = [measure.keys, &["range", "trace"]].concat().join(", ");
                    bail!("{name} does not take \"{argument}\"; it takes {keys}")
                }
                "rank" => arguments.rank = rank()?,
                "sender" => arguments.sender = rank()?,
                "receiver" => arguments.receiver = rank()?,
                _ if arguments.subject.is_empty() => arguments.subject = value.to_owned(),
                _ => bail!("{name} takes one name, and \"{value}\" is a second"),
            }
        }
        Ok(Self::Measured { measure, arguments, trace })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Measured { measure, .. } => measure.kind,
            Self::Constant(_, dimension) | Self::Operation { dimension, .. } => Kind::Amount(*dimension),
            Self::Name(_) => Kind::Names,
        }
    }

    pub fn asks_a_trace(&self) -> bool {
        match self {
            Self::Operation { sides, .. } => sides.iter().any(Self::asks_a_trace),
            _ => matches!(self, Self::Measured { .. }),
        }
    }

    /// Those that it names, beyond the step's own.
    pub fn traces(&self) -> Vec<&TraceName> {
        match self {
            Self::Measured { trace, .. } => trace.iter().collect(),
            Self::Operation { sides, .. } => sides.iter().flat_map(Self::traces).collect(),
            _ => Vec::new(),
        }
    }

    /// A measure is of the stage's trace and range, unless it names others.
    pub fn evaluate(&self, stage: &Stage, traces: &mut Traces) -> Result<Value> {
        match self {
            Self::Constant(number, _) => Ok(Value::Numbers(vec![*number])),
            Self::Name(name) => Ok(Value::Names(vec![name.clone()])),
            Self::Measured { measure, arguments, trace } => {
                let name = trace.as_ref().or(stage.traces.first().map(|name| &name.value));
                let trace = traces.get(name.context("the step has no trace")?)?;
                let wanted = arguments.range.or(stage.range.as_ref().map(|range| range.value));
                let range = wanted.unwrap_or(TimeRange::ALL).intersect(trace.outline().range());
                let file = trace.path().file_name().unwrap_or_default().to_string_lossy();
                ensure!(range.duration() > 0, "{file} ends at {}", units::exact_time(trace.outline().duration));
                let scope = Scope { trace: &trace, range, arguments };
                (measure.take)(&scope).with_context(|| format!("{} of {file}", measure.name))
            }
            Self::Operation { operator, sides, .. } => {
                let left = sides[0].evaluate(stage, traces)?.number()?;
                let right = sides[1].evaluate(stage, traces)?.number()?;
                let result = match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => left / right,
                };
                ensure!(result.is_finite(), "the formula divides by something that is zero");
                Ok(result.into())
            }
        }
    }
}

/// Comparisons that must all hold.
#[derive(Clone)]
pub struct Condition(Vec<(Formula, Ordering, Formula)>);

impl Condition {
    pub fn parse(text: &str, folder: &Folder) -> Result<Self> {
        ensure!(text.len() <= MOST_CHARACTERS, "a condition may have {MOST_CHARACTERS} characters");
        ensure!(!["<=", ">=", "==", "!="].iter().any(|it| text.contains(it)), "compare with one of <, > and =");
        let comparison = |text: &str| {
            let parts = split_outside_brackets(text, "<>=");
            let (left, sign, right) = parts.context("a condition compares with <, > or =, like \"duration > 1s\"")?;
            let left = Formula::parse(left, folder)?;
            let right = match left.kind() {
                Kind::Names => Formula::Name(right.trim().trim_matches(['\'', '"']).to_owned()),
                _ => Formula::parse(right, folder)?,
            };
            match (left.kind(), right.kind()) {
                (Kind::Amount(one), Kind::Amount(other)) => {
                    ensure!(one.fits(other), "{} cannot be compared with {}", one.noun(), other.noun())
                }
                (Kind::Ranks, Kind::Ranks | Kind::Amount(Dimension::Plain | Dimension::Count)) => {}
                (Kind::Names, _) if sign == '=' => {}
                _ => bail!("these two cannot be compared with {sign}"),
            }
            // In ASCII, `<`, `=` and `>` come in this order, as less, equal and greater do.
            Ok((left, sign.cmp(&'='), right))
        };
        text.split(" and ").map(comparison).collect::<Result<_>>().map(Self)
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.0.iter().flat_map(|(left, _, right)| [left, right])
    }

    /// Every comparison is evaluated, so that `weft lab check` runs every query.
    pub fn holds(&self, stage: &Stage, traces: &mut Traces) -> Result<bool> {
        let mut all_hold = true;
        for (left, order, right) in &self.0 {
            all_hold &= match (left.evaluate(stage, traces)?, right.evaluate(stage, traces)?) {
                (Value::Numbers(left), Value::Numbers(right)) => {
                    left.iter().any(|one| right.iter().any(|other| one.partial_cmp(other) == Some(*order)))
                }
                (left, Value::Names(right)) => right.iter().any(|name| left.is_called(name)),
                _ => false,
            };
        }
        Ok(all_hold)
    }
}

/// Splits at the last of the signs that is outside all brackets.
fn split_outside_brackets<'a>(text: &'a str, signs: &str) -> Option<(&'a str, char, &'a str)> {
    let mut depth = 0;
    let (offset, sign) = text.char_indices().rev().find(|&(_, character)| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0 && signs.contains(character)
    })?;
    Some((&text[..offset], sign, &text[offset + 1..]))
}

#[test]
fn operators_bind_as_in_arithmetic_and_keep_their_units() {
    let folder = Folder::Bundled(&super::BUNDLED[0]);
    let mut traces =
        Traces { cache_folder: Default::default(), students: Default::default(), open: Default::default() };
    let mut holds = |text| Condition::parse(text, &folder)?.holds(&Stage::default(), &mut traces);
    assert!(holds("10 - 4 - 3 = 3 and 1 + 2 * 3 = 7 and (1s + 500ms) / 3s = 50%").unwrap());
    assert!(!holds("1 < 2 and 2 kB > 1 MB").unwrap());
    for bad in ["1s > 1", "1s * 1s > 1", "1 / 0 > 1", "1 >", "(1 > 2", ")1( > 2", "1 >= 1", "top_call > MPI_Send"] {
        assert!(holds(bad).is_err(), "{bad}");
    }
}
