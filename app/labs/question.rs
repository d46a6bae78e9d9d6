//! What a step asks, and in which form it takes the answer.

use anyhow::{Context, Result, bail, ensure};

use super::TraceName;
use super::amount::{Dimension, Unit, split_number};
use super::fault::At;
use super::formula::{Condition, Formula};
use super::measures::Kind;
use super::prose::{Block, Prose};

/// The tolerance is this wide because the views round to three digits.
const USUAL_TOLERANCE: Tolerance = Tolerance::Relative(0.02);

#[derive(Clone)]
pub struct Question {
    pub line: usize,
    pub text: Prose,
    pub form: Form,
    /// What a right answer is worth, if the question [is marked](Self::is_marked).
    pub points: f64,
    pub hints: Vec<Prose>,
    /// Shown once it is answered.
    pub explanation: Prose,
}

#[derive(Clone)]
pub enum Form {
    Number(Number),
    /// `answer` gives the text of the right choice.
    Choice {
        choices: Vec<Choice>,
        answer: Option<At<Formula>>,
    },
    Click(At<Formula>),
    Text,
}

#[derive(Clone)]
pub struct Choice {
    pub text: String,
    pub truth: Truth,
    /// What a student is told who chooses it wrongly.
    pub reply: Option<String>,
}

#[derive(Clone)]
pub enum Truth {
    When(At<Condition>),
    Right,
    Unsaid,
}

impl Question {
    pub fn wording(&self) -> String {
        self.text.iter().map(Block::text).collect::<Vec<_>>().join(" ")
    }

    /// Free text and a prediction are neither right nor wrong.
    pub fn is_marked(&self) -> bool {
        match &self.form {
            Form::Choice { choices, answer: None } => choices.iter().any(|it| !matches!(it.truth, Truth::Unsaid)),
            Form::Text => false,
            _ => true,
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match &self.form {
            Form::Number(Number { formula, .. }) | Form::Click(formula) => vec![&formula.value],
            Form::Choice { choices, answer } => {
                let conditions = choices.iter().filter_map(|choice| match &choice.truth {
                    Truth::When(condition) => Some(&condition.value),
                    _ => None,
                });
                conditions.flat_map(Condition::formulas).chain(answer.iter().map(|it| &it.value)).collect()
            }
            Form::Text => Vec::new(),
        }
    }

    /// Those that its formulas name, beyond the step's own.
    pub fn traces(&self) -> Vec<&TraceName> {
        self.formulas().into_iter().flat_map(Formula::traces).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tolerance {
    Relative(f64),
    Absolute(f64),
}

#[derive(Clone)]
pub struct Number {
    pub formula: At<Formula>,
    /// What stands beside the box: a unit, or a word such as `messages`.
    pub label: String,
    /// That of a number which is typed without one.
    unit: Unit,
    tolerance: Tolerance,
}

impl Number {
    pub fn new(formula: At<Formula>) -> Result<Self> {
        let dimension = match formula.value.kind() {
            Kind::Amount(dimension) => dimension,
            Kind::Ranks => Dimension::Count,
            Kind::Names => bail!("this gives a name, so write it as the answer to choices"),
            Kind::Spots => bail!("this gives a place on the timeline, so write it as click"),
        };
        ensure!(formula.value.asks_a_trace(), "a number is measured in the trace, like \"duration\", and not given");
        let label = match dimension {
            Dimension::Time => "ms",
            Dimension::Bytes => "kB",
            Dimension::Share => "%",
            Dimension::Count | Dimension::Plain => "",
        };
        let unit = Unit::named(label).unwrap_or(Unit { dimension, size: 1.0 });
        let tolerance = if dimension == Dimension::Count { Tolerance::Absolute(0.0) } else { USUAL_TOLERANCE };
        Ok(Self { formula, label: label.to_owned(), unit, tolerance })
    }

    pub fn set_unit(&mut self, name: &str) -> Result<()> {
        let dimension = self.unit.dimension;
        let is_bare = matches!(dimension, Dimension::Count | Dimension::Plain);
        let unit = Unit::named(name).or(is_bare.then_some(self.unit)).filter(|unit| unit.dimension.fits(dimension));
        self.unit =
            unit.with_context(|| format!("the answer is {}, and \"{name}\" is no unit of that", dimension.noun()))?;
        self.label = name.to_owned();
        Ok(())
    }

    pub fn set_tolerance(&mut self, text: &str) -> Result<()> {
        let (number, unit) = split_number(text, false)?;
        ensure!(number >= 0.0, "a tolerance cannot be negative");
        self.tolerance =
            if unit == "%" { Tolerance::Relative(number / 100.0) } else { Tolerance::Absolute(self.read(text)?) };
        Ok(())
    }

    /// What a student has typed, in the formula's own unit.
    pub fn read(&self, typed: &str) -> Result<f64> {
        let (typed, dimension) = (typed.trim().to_lowercase(), self.unit.dimension);
        // Views put words before a number, and further numbers after it.
        let before = ["rank", "thread", "about", "average", "~", "≈"];
        let typed = before.iter().find_map(|word| typed.strip_prefix(word)).unwrap_or(&typed);
        let (number, name) = split_number(typed, dimension == Dimension::Count)?;
        let name = name.split([',', '(']).next().unwrap_or(name).trim();
        let unit = match Unit::named(name) {
            _ if name.is_empty() || name == self.label.to_lowercase() => Some(self.unit),
            Some(unit) => Some(unit).filter(|unit| unit.dimension == dimension),
            None if matches!(dimension, Dimension::Count | Dimension::Plain) => Unit::of_word(name, dimension),
            None => None,
        };
        let unit =
            unit.with_context(|| format!("\"{name}\" does not fit, since the answer is {}", dimension.noun()))?;
        Ok(number * unit.size)
    }

    pub fn accepts(&self, given: f64, measured: f64) -> bool {
        let margin = match self.tolerance {
            Tolerance::Relative(share) => share * measured.abs(),
            Tolerance::Absolute(amount) => amount,
        };
        // Some views show whole percentages.
        let is_rounded = self.unit.dimension == Dimension::Share && self.tolerance == USUAL_TOLERANCE;
        let shown = is_rounded.then(|| (measured * 100.0).round() / 100.0);
        // Converting between units can be off in the last digit.
        let is_near = |right: f64, margin: f64| (given - right).abs() <= margin + 1e-12 * right.abs();
        is_near(measured, margin) || shown.is_some_and(|shown| is_near(shown, 0.0))
    }

    pub fn format(&self, value: f64) -> String {
        let word = if Unit::named(&self.label).is_some() { "" } else { &self.label };
        format!("{} {word}", self.unit.dimension.format(value)).trim_end().to_owned()
    }

    /// The typed text, with the unit that it was taken in.
    pub fn with_unit(&self, typed: &str) -> String {
        let is_bare = split_number(typed, true).is_ok_and(|(_, unit)| unit.is_empty());
        format!("{} {}", typed.trim(), if is_bare { &self.label } else { "" }).trim_end().to_owned()
    }
}

#[test]
fn a_number_may_come_in_any_unit_and_counts_within_its_tolerance() {
    let folder = super::Folder::Bundled(&super::BUNDLED[0]);
    let number = |text| Number::new(At { line: 1, value: Formula::parse(text, &folder).unwrap() }).unwrap();
    let mut time = number("duration");
    let passes = |number: &Number, typed, measured| number.accepts(number.read(typed).unwrap(), measured);
    assert!(["973", "0.97 s", "990ms", "973000 µs"].iter().all(|typed| passes(&time, typed, 973e6)));
    assert!(!passes(&time, "0.97", 973e6) && !passes(&time, "1 s", 973e6) && time.read("973 kB").is_err());
    time.set_tolerance("30 ms").unwrap();
    assert!(passes(&time, "1 s", 973e6) && time.set_unit("%").is_err());
    let mut share = number("share(MPI)");
    share.set_tolerance("1").unwrap();
    assert!(passes(&share, "41", 0.405) && !passes(&share, "42%", 0.405));
    assert!(passes(&number("messages"), "2,040", 2_040.0) && !passes(&number("messages"), "2041", 2_040.0));
    assert!(passes(&number("top_sender"), "Rank 3", 3.0));
    let as_shown = ["3.33 threads", "average 3.33 threads", "3.33×", "3.33x"];
    assert!(as_shown.iter().all(|typed| passes(&number("parallelism"), typed, 3.33)));
    assert!(passes(&number("messages"), "2 k messages", 2_000.0) && !passes(&number("messages"), "2 million", 2.0));
    assert!(passes(&number("duration"), "about 68.4 ms, 4%", 68.4e6) && number("parallelism").read("3 ms").is_err());
    assert!(passes(&number("share(MPI)"), "4%", 0.044) && !passes(&number("share(MPI)"), "5%", 0.044));
}
