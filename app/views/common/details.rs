//! What the records say about one step, as a tooltip and in full.

use egui::{Button, CollapsingHeader, Grid, Label, RichText, Ui};
use trace_core::model::{Level, Message, Outline, TimeRange, units};
use trace_core::query::{Collective, Link};
use trace_core::signal::Meaning;

use super::amounts::amount;
use super::scene::Selected;
use super::widgets::action_button;
use crate::command::{Action, Command};

const MESSAGES_IN_TOOLTIP: usize = 3;
const MOST_LINKS: usize = 8;

/// A kernel's name can fill a screen.
const MOST_TITLE_CHARACTERS: usize = 200;

/// A name and its value.
type Fact = (&'static str, String);

pub fn show_brief(ui: &mut Ui, selected: &Selected, outline: &Outline) {
    ui.set_max_width(340.0);
    ui.strong(title(selected));
    show_facts(ui, &facts(selected, outline, MESSAGES_IN_TOOLTIP));
}

pub fn show_full(ui: &mut Ui, selected: &Selected, links: &[Link], outline: &Outline, commands: &mut Vec<Command>) {
    let details = &selected.answer;
    ui.label(RichText::new(title(selected)).strong().size(15.0));
    show_facts(ui, &facts(selected, outline, usize::MAX));
    show_links(ui, links, commands);
    if (details.call.is_some() || outline.hands_work_over())
        && ui.button("Why did it wait?").on_hover_text(Action::ToCause.info().about).clicked()
    {
        commands.push(Action::ToCause.into());
    }
    if details.messages.iter().any(|message| message.receiver == selected.answer.row) {
        action_button(ui, Action::ToSender, None, commands);
    }
    if details.messages.iter().any(|message| message.sender == selected.answer.row) {
        action_button(ui, Action::ToReceiver, None, commands);
    }
    for (name, value) in &details.arguments {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(name).weak().size(11.0));
            ui.add(Label::new(value).wrap().selectable(true));
        });
    }
    for counter in &details.counters {
        ui.horizontal_wrapped(|ui| {
            // Extrae follows a counter's name with what it is.
            let name = counter.type_name.split_once(" [").map_or(&*counter.type_name, |it| it.0);
            ui.label(RichText::new(name).weak().size(11.0)).on_hover_text(&counter.type_name);
            ui.add(Label::new(&counter.value_name).selectable(true));
        });
    }
    if !details.events.is_empty() {
        CollapsingHeader::new(format!("{} at its start", units::counted(details.events.len() as u64, "event")))
            .id_salt("events")
            .show(ui, |ui| {
                for event in &details.events {
                    ui.add(Label::new(RichText::new(&event.type_name).weak()).truncate());
                    ui.add(Label::new(&event.value_name).wrap().selectable(true));
                }
            });
    }
}

fn show_links(ui: &mut Ui, links: &[Link], commands: &mut Vec<Command>) {
    for link in links.iter().take(MOST_LINKS) {
        let name = &link.other.name;
        let text = match (link.is_launch, link.is_cause, &link.caller) {
            (true, true, Some(caller)) => format!("Launched in {caller}"),
            (true, true, None) => format!("Launched by {name}"),
            (true, false, _) => format!("Launches {name}"),
            (false, true, _) => format!("Follows from {name}"),
            (false, false, _) => format!("Leads to {name}"),
        };
        let clicked = ui.add(Button::new(text).truncate()).on_hover_text("Go there").clicked();
        commands.extend(clicked.then_some(Command::GoToSlice(link.other.thread, link.other.range)));
    }
    (links.len() > MOST_LINKS).then(|| ui.weak("and more"));
}

fn show_facts(ui: &mut Ui, facts: &[Fact]) {
    Grid::new("facts").num_columns(2).spacing([8.0, 2.0]).min_row_height(0.0).show(ui, |ui| {
        for (name, value) in facts {
            ui.label(RichText::new(*name).weak().size(11.0));
            ui.add(Label::new(value).wrap());
            ui.end_row();
        }
    });
}

fn title(selected: &Selected) -> String {
    let value = selected.answer.value;
    let short = |label: &String| {
        label.char_indices().nth(MOST_TITLE_CHARACTERS).map_or(label.clone(), |(end, _)| format!("{}…", &label[..end]))
    };
    selected.answer.label.as_ref().map(short).unwrap_or_else(|| match selected.query.signal.meaning() {
        // A timeline of amounts is empty where its signal is 0.
        _ if value == 0.0
            && let Some(call) = &selected.answer.call =>
        {
            call.name.clone()
        }
        Meaning::Duration(_) | Meaning::Bytes | Meaning::Bandwidth(_) if value == 0.0 => "None".to_owned(),
        Meaning::Duration(unit) => units::exact_time((value * unit.nanoseconds()).round() as i64),
        Meaning::Bytes => exact_bytes(value as i64),
        Meaning::Bandwidth(_) => amount(&selected.query.signal, value),
        _ => units::digits(value),
    })
}

fn facts(selected: &Selected, outline: &Outline, most_messages: usize) -> Vec<Fact> {
    let (details, level, row) = (&selected.answer, selected.query.signal.level(), selected.answer.row);
    let TimeRange { start, end } = details.slice.unwrap_or(details.range);
    let (name, paravers) = (outline.row_name(level, row), outline.paraver_row_name(level, row));
    let mut facts = vec![
        ("Row", if name == paravers { name } else { format!("{name} ({paravers})") }),
        ("Start", units::exact_time(start)),
        ("Duration", units::exact_time(end - start)),
    ];
    facts.extend(details.ipc.map(|ipc| ("IPC", format!("{ipc:.2}"))));
    if let Some(source) =
        details.source.as_ref().filter(|_| details.call.as_ref().is_none_or(|call| call.callers.is_empty()))
    {
        facts.push(("Source", format!("{}:{}", source.file, source.line)));
    }
    if let Some(call) = &details.call {
        if title(selected) != call.name {
            facts.push(("In", call.name.clone()));
        }
        facts.extend(
            call.callers
                .iter()
                .enumerate()
                .map(|(depth, caller)| (if depth == 0 { "Caller" } else { "" }, caller.clone())),
        );
        facts.extend(call.collective.iter().flat_map(|collective| collective_facts(collective, row, outline)));
    }
    let listed = details.messages.len().min(most_messages);
    facts.extend(details.messages[..listed].iter().map(|message| message_fact(message, row, outline)));
    if details.message_count > listed as u64 {
        facts.push(("", format!("and {} more", units::count(details.message_count - listed as u64))));
    }
    facts
}

fn exact_bytes(bytes: i64) -> String {
    format!("{} B", units::count(bytes.max(0) as u64))
}

fn message_fact(message: &Message, thread: u32, outline: &Outline) -> Fact {
    let (direction, partner) =
        if message.sender == thread { ("To", message.receiver) } else { ("From", message.sender) };
    (
        direction,
        format!("{}, {}, tag {}", outline.row_name(Level::Thread, partner), exact_bytes(message.bytes), message.tag),
    )
}

fn collective_facts(collective: &Collective, thread: u32, outline: &Outline) -> Vec<Fact> {
    let number = collective.communicator.map_or_else(|| "not recorded".to_owned(), |number| format!("number {number}"));
    let mut facts = vec![("Communicator", format!("{number}, {}", units::counted(collective.size.into(), "rank")))];
    facts.extend(collective.root.map(|root| ("Root", outline.row_name(Level::Task, root))));
    if let Some(own) = collective.members.iter().find(|member| member.thread == thread) {
        facts.extend([("Sent", exact_bytes(own.sent_bytes)), ("Received", exact_bytes(own.received_bytes))]);
    }
    let last = collective.members.iter().max_by_key(|member| member.range.start);
    facts.extend(last.map(|member| ("Last to enter", outline.row_name(Level::Thread, member.thread))));
    facts
}
