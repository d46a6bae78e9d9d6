//! The card with a step's question, the means to answer it, and what came of that.

use egui::{Color32, Frame, Key, Response, RichText, TextEdit, Ui};

use super::answering::selection;
use super::open_lab::{Draft, Focus};
use super::prose::{Reader, TEXT_SIZE};
use super::style::{colour_of, main_button};
use crate::command::StepCommand;
use crate::drawing::theme::Colours;
use crate::labs::{Form, Outcome, Question, Record};
use crate::shell::session::Session;
use crate::views::widgets::named;

const MOST_CHARACTERS: usize = 10_000;

pub struct Card<'a> {
    pub question: &'a Question,
    pub record: &'a Record,
    pub draft: &'a mut Draft,
    /// That of the step's trace.
    pub session: Option<&'a Session>,
    pub is_marking: bool,
    pub focus: &'a mut Option<Focus>,
}

pub fn frame(ui: &Ui, outline: Color32) -> Frame {
    Frame::new().fill(Colours::of(ui.visuals()).canvas).stroke((1.0, outline)).corner_radius(6).inner_margin(10)
}

/// Returns whether a free text has changed.
pub fn show(ui: &mut Ui, mut card: Card, reader: &mut Reader) -> bool {
    let (question, outcome, colours) = (card.question, card.record.outcome, Colours::of(ui.visuals()));
    let outline = if outcome.is_done() { colour_of(outcome, colours) } else { colours.accent };
    let contents = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        // The boxes must stand out from the card.
        ui.visuals_mut().extreme_bg_color = colours.panel;
        ui.visuals_mut().widgets.inactive.bg_stroke = (1.0, colours.line).into();
        ui.push_id("question", |ui| reader.show(ui, &question.text));
        // Free text can be improved until it is handed in.
        let is_essay = matches!(question.form, Form::Text);
        let input = (!outcome.is_done() || is_essay).then(|| input(ui, &mut card)).flatten();
        let first = if outcome.is_done() {
            verdict(ui, &card, reader);
            input.clone()
        } else {
            let is_entered = |it: &Response| it.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let entered = input.as_ref().filter(|it| is_entered(it));
            // The box keeps the keyboard, so that a wrong number can be typed again at once.
            entered.inspect(|input| input.request_focus());
            let check = buttons(ui, &card, reader);
            reader.commands.extend((entered.is_some() || check.clicked()).then(|| StepCommand::Submit.into()));
            remarks(ui, &card, reader);
            input.clone().or(Some(check))
        };
        if let Some(first) = first.filter(|_| card.focus.take_if(|focus| *focus == Focus::Answer).is_some()) {
            first.request_focus();
            first.scroll_to_me(None);
        }
        is_essay && input.is_some_and(|input| input.changed())
    };
    frame(ui, outline).show(ui, contents).inner
}

/// Returns the widget that takes the keyboard, if there is one.
fn input(ui: &mut Ui, Card { question, draft, session, .. }: &mut Card) -> Option<Response> {
    let font = egui::FontId::proportional(TEXT_SIZE);
    match &question.form {
        Form::Number(number) => {
            let edit = TextEdit::singleline(&mut draft.typed).font(font).char_limit(40).desired_width(120.0);
            let row = |ui: &mut Ui| {
                let edit = named(ui.add(edit.hint_text("a number").margin(5)), "Your answer");
                ui.label(RichText::new(&number.label).size(TEXT_SIZE));
                edit
            };
            Some(ui.horizontal(row).inner)
        }
        Form::Text => {
            let edit = TextEdit::multiline(&mut draft.typed).font(font).char_limit(MOST_CHARACTERS).desired_rows(4);
            Some(named(ui.add(edit.desired_width(f32::INFINITY).hint_text("In your own words")), "Your answer"))
        }
        Form::Choice { choices, .. } => {
            let radio = |(place, text): (usize, &String)| {
                ui.radio_value(&mut draft.chosen, Some(place), RichText::new(text).size(TEXT_SIZE))
            };
            let radios: Vec<Response> = choices.iter().map(|choice| &choice.text).enumerate().map(radio).collect();
            radios.into_iter().next()
        }
        Form::Click(_) => {
            match session.and_then(selection) {
                Some((_, in_words)) => ui.label(RichText::new(format!("Selected: {in_words}")).size(TEXT_SIZE)),
                None => ui.weak("Click it on a timeline, and then check."),
            };
            None
        }
    }
}

/// Returns the one that submits the answer.
fn buttons(ui: &mut Ui, Card { question, record, is_marking, .. }: &Card, reader: &mut Reader) -> Response {
    let row = |ui: &mut Ui| {
        let check = ui.add(main_button(if question.is_marked() { "Check" } else { "Keep" }).selected(true));
        if record.hints_taken < question.hints.len() {
            let label = if record.hints_taken == 0 { "Hint" } else { "Another hint" };
            reader.commands.extend(ui.button(label).clicked().then(|| StepCommand::Hint.into()));
        }
        if !record.wrong_answers.is_empty() {
            let show = ui.push_id("show", |ui| ui.button("Show the answer")).inner;
            let show = show.on_hover_text("The page that you hand in will say so");
            reader.commands.extend(show.clicked().then(|| StepCommand::ShowAnswer.into()));
        }
        is_marking.then(|| ui.weak("Asking the trace…"));
        check
    };
    ui.horizontal_wrapped(row).inner
}

fn remarks(ui: &mut Ui, Card { question, record, draft, .. }: &Card, reader: &mut Reader) {
    if let Some(objection) = &draft.objection {
        let colour = colour_of(Outcome::Skipped, Colours::of(ui.visuals()));
        ui.label(RichText::new(objection).size(TEXT_SIZE).color(colour));
    }
    for (place, hint) in question.hints.iter().take(record.hints_taken).enumerate() {
        ui.separator();
        ui.push_id(("hint", place), |ui| reader.show(ui, hint));
    }
}

fn verdict(ui: &mut Ui, Card { question, record, .. }: &Card, reader: &mut Reader) {
    let text = match (record.outcome, &question.form) {
        (Outcome::Right, Form::Choice { .. }) => format!("Right: {}", record.answer),
        (Outcome::Right, _) => format!("Right: {}", record.solution),
        (Outcome::Shown, _) => format!("The answer: {}", record.solution),
        (_, Form::Text) => "Kept. You can still change it.".to_owned(),
        _ => format!("Kept: {}", record.answer),
    };
    ui.label(RichText::new(text).size(TEXT_SIZE).color(colour_of(record.outcome, Colours::of(ui.visuals()))));
    ui.push_id("explanation", |ui| reader.show(ui, &question.explanation));
}
