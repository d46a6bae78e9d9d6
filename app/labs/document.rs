//! Reads `lab.md`: `#` gives the title, each `##` starts a step, and a block fenced as `step` holds its settings.

use anyhow::Result;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Tag, TagEnd};

use super::fault::{At, Faults, Lines};
use super::folder::DOCUMENT;
use super::prose::{self, Writer};
use super::{Folder, Lab, Secret, Step, ViewName, fingerprint, settings};

const MOST_STEPS: usize = 100;

/// What stands under one heading.
#[derive(Default)]
struct Section {
    title: At<String>,
    text: Writer,
    settings: Option<At<String>>,
}

pub fn read(folder: Folder, faults: &mut Faults) -> Result<Lab> {
    let text = folder.text(DOCUMENT)?;
    let (version, (opening, sections)) = (fingerprint(&text), split(&text, &folder, faults));
    if opening.title.value.is_empty() {
        faults.add(1, "a lab starts with its title, like \"# Wait states\"");
    }
    if let Some(settings) = &opening.settings {
        faults.add(settings.line - 1, "settings belong to a step, which starts with a line like \"## First look\"");
    } else if sections.is_empty() {
        faults.add(1, "the lab has no steps; each starts with a line like \"## First look\"");
    }
    if let Some(beyond) = sections.get(MOST_STEPS) {
        faults.add(beyond.title.line, format!("a lab may have {MOST_STEPS} steps"));
    }
    let mut steps: Vec<Step> = Vec::new();
    for Section { title, text, settings } in sections.into_iter().take(MOST_STEPS) {
        // Progress is saved under the titles, so that it survives a teacher's adding a step.
        if title.value.is_empty() || steps.iter().any(|step| step.title == title) {
            faults.add(title.line, "each step needs a title of its own");
        }
        let stage = steps.last().map(|step| step.stage.clone()).unwrap_or_default();
        let mut step = Step { title, text: text.finish(), stage, question: None, unlocks: Vec::new() };
        settings.inspect(|text| settings::apply(text, &mut step, &folder, faults));
        steps.push(step);
    }
    refuse_hidden_views(&steps, faults);
    Ok(Lab { folder, version, title: opening.title.value, introduction: opening.text.finish(), steps })
}

fn split(text: &str, folder: &Folder, faults: &mut Faults) -> (Section, Vec<Section>) {
    let (lines, mut events) = (Lines::of(text, 1), prose::parser(text).into_offset_iter());
    let (mut opening, mut steps) = (Section::default(), Vec::new());
    while let Some((event, span)) = events.next() {
        let line = lines.at(span.start);
        let mut rest_of_block = || -> String {
            let is_end = |event: &Event| matches!(event, Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock));
            let words = |event| match event {
                Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.to_string()),
                _ => None,
            };
            events.by_ref().map(|(event, _)| event).take_while(|event| !is_end(event)).filter_map(words).collect()
        };
        match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) if opening.title.value.is_empty() => {
                opening.title = At { line, value: rest_of_block() }
            }
            Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) => {
                steps.push(Section { title: At { line, value: rest_of_block() }, ..Section::default() })
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) if label.eq_ignore_ascii_case("step") => {
                let settings = At { line: line + 1, value: rest_of_block() };
                if steps.last_mut().unwrap_or(&mut opening).settings.replace(settings).is_some() {
                    faults.add(line, "a step has one block of settings; start the next step with \"## \"");
                }
            }
            event => _ = faults.keep(line, steps.last_mut().unwrap_or(&mut opening).text.take(event, line, folder)),
        }
    }
    (opening, steps)
}

fn refuse_hidden_views(steps: &[Step], faults: &mut Faults) {
    let Some(last) = steps.iter().rposition(|step| step.unlocks.contains(&Secret::Findings)) else { return };
    let views = steps[..=last].iter().flat_map(|step| &step.stage.views);
    for view in views.filter(|view| view.value == ViewName::Preset("findings")) {
        faults.add(view.line, format!("the findings are hidden until \"{}\" is done", steps[last].title.value));
    }
}
