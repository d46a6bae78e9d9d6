//! A step's settings, which are TOML.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use trace_core::model::units;

use super::fault::{At, Faults, Lines};
use super::formula::{Condition, Formula};
use super::measures::Kind;
use super::prose::{self, Prose};
use super::question::{Choice, Form, Number, Question, Truth};
use super::{Folder, Secret, Stage, Step, TraceName, Version, ViewName};
use crate::views::paraver::is_cfg;
use crate::views::{preset_named, presets};

const MOST_CFG_BYTES: u64 = 1_000_000;
/// Of traces, of views and of choices in one step.
const MOST_LISTED: usize = 12;

type Text = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    trace: Option<Text>,
    stand_in: Option<Text>,
    stand_in_after: Option<Text>,
    compare: Vec<Text>,
    also_open: Vec<Text>,
    views: Vec<Text>,
    range: Option<Text>,
    ranks: Option<Spanned<toml::Value>>,
    question: Option<Text>,
    number: Option<Text>,
    unit: Option<Text>,
    tolerance: Option<Spanned<toml::Value>>,
    choices: Vec<Spanned<ChoiceEntry>>,
    answer: Option<Text>,
    click: Option<Text>,
    points: Option<Spanned<f64>>,
    hints: Vec<Text>,
    explanation: Option<Text>,
    unlocks: Vec<Secret>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ChoiceTable {
    text: String,
    when: Option<Text>,
    #[serde(default)]
    right: bool,
    reply: Option<String>,
}

/// A text or a table. An untagged enum would lose the line and the cause of a fault.
struct ChoiceEntry(ChoiceTable);

impl<'de> Deserialize<'de> for ChoiceEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrTable;
        impl<'de> Visitor<'de> for TextOrTable {
            type Value = ChoiceTable;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a choice: a text in quotes, or { text = \"…\", when = \"…\" }")
            }

            fn visit_str<E>(self, text: &str) -> Result<ChoiceTable, E> {
                Ok(ChoiceTable { text: text.to_owned(), ..ChoiceTable::default() })
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<ChoiceTable, M::Error> {
                ChoiceTable::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(TextOrTable).map(Self)
    }
}

/// `step` comes with the stage of the step before it.
pub fn apply(text: &At<String>, step: &mut Step, folder: &Folder, faults: &mut Faults) {
    let lines = Lines::of(&text.value, text.line);
    let settings: Settings = match toml::from_str(&text.value) {
        Ok(settings) => settings,
        Err(error) => {
            let line = lines.at(error.span().map_or(0, |span| span.start));
            let is_curly = text.value.lines().nth(line - text.line).is_some_and(has_curly_delimiters);
            let curly = "the line has a word processor's curly quotes; write straight ones (\")";
            // What the step's trace would have been is unknown, and later steps must not be blamed for that.
            step.stage.traces = vec![At { line, value: TraceName::Student(Version::First) }];
            return faults.add(line, if is_curly { curly } else { error.message() });
        }
    };
    let mut reader = Reader { first_line: text.line, lines, folder, faults };
    step.stage = reader.stage(&settings, &step.stage);
    step.question = reader.question(&settings);
    step.unlocks = settings.unlocks;
    let is_of_trace = step.question.as_ref().is_some_and(|question| !question.formulas().is_empty());
    if step.stage.traces.is_empty() && (is_of_trace || step.stage != Stage::default()) {
        faults.add(text.line, "neither this step nor one before it names a trace, like trace = \"matmul\"");
    }
}

/// Within straight quotes, curly ones are only text.
fn has_curly_delimiters(line: &str) -> bool {
    line.split('"').step_by(2).any(|outside| outside.contains(['“', '”', '„', '‘', '’']))
}

/// `3` and `"3"` mean the same.
fn as_text(value: &Spanned<toml::Value>) -> Text {
    let text = match value.get_ref() {
        toml::Value::String(text) => text.clone(),
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        other => other.type_str().to_owned(),
    };
    Spanned::new(value.span(), text)
}

struct Reader<'a> {
    first_line: usize,
    lines: Lines,
    folder: &'a Folder,
    faults: &'a mut Faults,
}

impl Reader<'_> {
    fn read<T>(&mut self, text: &Text, parse: impl FnOnce(&str, &Folder) -> Result<T>) -> Option<At<T>> {
        self.faults.keep(self.lines.at(text.span().start), parse(text.get_ref().trim(), self.folder))
    }

    fn refuse<T>(&mut self, setting: Option<&Spanned<T>>, why: impl fmt::Display) {
        setting.inspect(|setting| self.faults.add(self.lines.at(setting.span().start), why));
    }

    fn prose(&mut self, text: &Text) -> Prose {
        prose::parse(text.get_ref(), self.lines.at(text.span().start), self.folder, self.faults)
    }

    fn stage(&mut self, settings: &Settings, before: &Stage) -> Stage {
        let Settings { trace, compare, also_open, views, range, ranks, .. } = settings;
        let stand_ins = std::array::from_fn(|version| {
            let name = [&settings.stand_in, &settings.stand_in_after][version].as_ref();
            name.and_then(|name| self.read(name, parse_stand_in)).or(before.stand_ins[version].clone())
        });
        let lists = [compare, also_open, views];
        if trace.is_none() && range.is_none() && ranks.is_none() && lists.iter().all(|list| list.is_empty()) {
            return Stage { stand_ins, ..before.clone() };
        }
        for list in lists {
            self.refuse(list.get(MOST_LISTED), format!("the list may have {MOST_LISTED} entries"));
        }
        self.refuse(also_open.first().filter(|_| !compare.is_empty()), "give compare or also_open, and not both");
        let own = match trace {
            // A faulty name is reported once, and not again as a step without a trace.
            Some(name) => {
                self.read(name, TraceName::parse).or(Some(At { line: 0, value: TraceName::Student(Version::First) }))
            }
            None => before.traces.first().cloned(),
        };
        let mut traces: Vec<At<TraceName>> = own.into_iter().collect();
        for name in compare.iter().chain(also_open) {
            let other = self.read(name, TraceName::parse);
            let is_repeated = other.as_ref().is_some_and(|other| traces.contains(other));
            self.refuse(Some(name).filter(|_| is_repeated), "the step opens this trace already");
            traces.extend(other);
        }
        Stage {
            traces,
            compares: !compare.is_empty(),
            stand_ins,
            views: views.iter().filter_map(|name| self.read(name, parse_view)).collect(),
            range: range
                .as_ref()
                .and_then(|it| self.read(it, |it, _| units::parse_range(it).map_err(|it| anyhow!(it)))),
            ranks: ranks.as_ref().and_then(|ranks| self.read(&as_text(ranks), |ranks, _| Ok(ranks.to_owned()))),
        }
    }

    fn question(&mut self, settings: &Settings) -> Option<Question> {
        let Settings { question, number, unit, tolerance, choices, answer, click, hints, explanation, .. } = settings;
        let forms = [number.is_some(), click.is_some(), !choices.is_empty()].into_iter().filter(|&it| it).count();
        if question.is_none() && (forms > 0 || !hints.is_empty() || explanation.is_some()) {
            self.faults.add(self.first_line, "the step has an answer, hints or an explanation, but no question");
        }
        self.refuse(question.as_ref().filter(|_| forms > 1), "a question takes one of number, choices and click");
        self.refuse(unit.as_ref().filter(|_| number.is_none()), "a unit goes with number");
        self.refuse(tolerance.as_ref().filter(|_| number.is_none()), "a tolerance goes with number");
        self.refuse(answer.as_ref().filter(|_| choices.is_empty()), "answer goes with choices; else write number");
        let form = match (number, click) {
            (Some(formula), _) => self.number(formula, settings).map(Form::Number),
            (_, Some(formula)) => self.read(formula, parse_click).map(Form::Click),
            _ if choices.is_empty() => Some(Form::Text),
            _ => Some(self.choices(choices, answer.as_ref())),
        };
        let points = settings.points.as_ref();
        self.refuse(points.filter(|_| question.is_none()), "points go with a question");
        self.refuse(points.filter(|it| !(0.0..=1_000.0).contains(it.get_ref())), "points are from 0 to 1000");
        let question = question.as_ref()?;
        let question = Question {
            points: points.map_or(1.0, |it| *it.get_ref()),
            line: self.lines.at(question.span().start),
            text: self.prose(question),
            hints: hints.iter().map(|hint| self.prose(hint)).collect(),
            explanation: explanation.as_ref().map(|text| self.prose(text)).unwrap_or_default(),
            form: form?,
        };
        self.refuse(points.filter(|_| !question.is_marked()), "only a question that Weft marks can have points");
        Some(question)
    }

    fn number(&mut self, formula: &Text, settings: &Settings) -> Option<Number> {
        let formula = self.read(formula, Formula::parse)?;
        let mut number = self.faults.keep(formula.line, Number::new(formula))?.value;
        settings.unit.as_ref().map(|unit| self.read(unit, |unit, _| number.set_unit(unit)));
        settings.tolerance.as_ref().map(|it| self.read(&as_text(it), |it, _| number.set_tolerance(it)));
        Some(number)
    }

    fn choices(&mut self, entries: &[Spanned<ChoiceEntry>], answer: Option<&Text>) -> Form {
        self.refuse(entries.get(MOST_LISTED), format!("a question may have {MOST_LISTED} choices"));
        self.refuse(entries.first().filter(|_| entries.len() < 2), "a question needs two choices or more");
        let mut choices: Vec<Choice> = Vec::new();
        for entry in entries.iter().take(MOST_LISTED) {
            let ChoiceTable { text, when, right, reply } = &entry.get_ref().0;
            let text = text.trim().to_owned();
            let is_unclear = text.is_empty() || choices.iter().any(|other| other.text == text);
            self.refuse(Some(entry).filter(|_| is_unclear), "each choice needs a text of its own");
            let ways = usize::from(when.is_some()) + usize::from(*right) + usize::from(answer.is_some());
            self.refuse(Some(entry).filter(|_| ways > 1), "a choice is right by one of answer, when and right");
            let truth = match when.as_ref().and_then(|when| self.read(when, Condition::parse)) {
                Some(condition) => Truth::When(condition),
                None if *right => Truth::Right,
                None => Truth::Unsaid,
            };
            choices.push(Choice { text, truth, reply: reply.clone() });
        }
        Form::Choice { choices, answer: answer.and_then(|formula| self.read(formula, parse_name)) }
    }
}

fn parse_stand_in(name: &str, folder: &Folder) -> Result<TraceName> {
    let name = TraceName::parse(name, folder)?;
    ensure!(!matches!(name, TraceName::Student(_)), "a stand-in is a sample, or a file in the lab's folder");
    Ok(name)
}

fn parse_view(name: &str, folder: &Folder) -> Result<ViewName> {
    if is_cfg(Path::new(name)) {
        return folder.small_path(name, MOST_CFG_BYTES).map(ViewName::Cfg);
    }
    preset_named(name).map(|preset| ViewName::Preset(preset.name)).with_context(|| {
        let names: Vec<&str> = presets().map(|preset| preset.name).collect();
        format!("there is no view named \"{name}\"; give a .cfg in the lab's folder, or one of {}", names.join(", "))
    })
}

fn parse_click(text: &str, folder: &Folder) -> Result<Formula> {
    let formula = Formula::parse(text, folder)?;
    ensure!(formula.kind() == Kind::Spots, "click needs a place on the timeline, such as longest_wait");
    ensure!(formula.traces().is_empty(), "a click is on the step's own trace");
    Ok(formula)
}

fn parse_name(text: &str, folder: &Folder) -> Result<Formula> {
    let formula = Formula::parse(text, folder)?;
    let is_named = matches!(formula.kind(), Kind::Names | Kind::Ranks);
    ensure!(is_named, "answer needs a name or a rank, such as top_call; for a number, give each choice a \"when\"");
    Ok(formula)
}
