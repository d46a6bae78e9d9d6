//! The lab's panel: where the student is, the step's text and question, and the buttons to move on.

use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, Rect, RichText, Role, ScrollArea};
use egui::{Sense, Ui, WidgetInfo, vec2};

use super::open_lab::{Focus, OpenLab};
use super::prose::{Reader, TEXT_SIZE};
use super::question::{self, Card};
use super::staging::absolute;
use super::style::{colour_of, main_button};
use crate::command::{Action, Command, FileTask, LabCommand, StepCommand};
use crate::drawing::rows::trace_name;
use crate::drawing::theme::Colours;
use crate::labs::{Outcome, Stage, Step, TraceName, Version, ViewName};
use crate::shell::session::Session;
use crate::views::preset_named;
use crate::views::widgets::named;

pub fn show(ui: &mut Ui, open_lab: &mut OpenLab, sessions: &[Session], commands: &mut Vec<Command>) {
    let frame = Frame::new().fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(12, 0));
    let widest = (ui.available_width() * 0.45).max(240.0);
    Panel::left("lab").frame(frame).default_size(340.0).size_range(240.0..=widest).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.add_space(6.0);
        header(ui, open_lab, commands);
        let frame = Frame::new().inner_margin(Margin::symmetric(0, 8));
        Panel::bottom("lab footer").frame(frame).show(ui, |ui| footer(ui, open_lab, commands));
        let area = ScrollArea::vertical().id_salt((&open_lab.lab.title, open_lab.place())).auto_shrink(false);
        area.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            match open_lab.step().is_some() {
                true => step(ui, open_lab, sessions, commands),
                false => closing_page(ui, open_lab, commands),
            }
            ui.add_space(4.0);
            std::mem::take(&mut open_lab.draft.has_grown).then(|| ui.scroll_to_cursor(None));
        });
    });
    // If no answer box took the keyboard, the Next button takes it in the next frame.
    open_lab.focus = open_lab.focus.filter(|&focus| focus == Focus::Answer).map(|_| Focus::Next);
    open_lab.focus.is_some().then(|| ui.ctx().request_repaint());
}

fn header(ui: &mut Ui, open_lab: &OpenLab, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let close = named(ui.add(Button::new(RichText::new("×").size(16.0)).frame(false)), "Close the lab");
            commands.extend(close.on_hover_text("Close the lab").clicked().then(|| LabCommand::Close.into()));
            let count = open_lab.lab.steps.len();
            ui.weak(if open_lab.step().is_some() {
                format!("{} of {count}", open_lab.place() + 1)
            } else {
                "End".into()
            });
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&open_lab.lab.title).weak()).truncate())
            });
        });
    });
    track(ui, open_lab, commands);
}

/// A segment for each step, which leads back to it.
fn track(ui: &mut Ui, open_lab: &OpenLab, commands: &mut Vec<Command>) {
    let (OpenLab { lab, progress, .. }, colours) = (open_lab, Colours::of(ui.visuals()));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 14.0));
    let (width, reach) = (rect.width() / lab.steps.len() as f32, progress.reach(lab));
    for (place, step) in lab.steps.iter().enumerate() {
        let area = Rect::from_min_size(rect.min + vec2(width * place as f32, 0.0), vec2(width, rect.height()));
        let (outcome, is_current) = (progress.record(step).outcome, place == open_lab.place());
        let fill = if is_current && !outcome.is_done() { colours.accent } else { colour_of(outcome, colours) };
        let bar = area.shrink2(vec2((width / 6.0).min(1.5), if is_current { 2.0 } else { 4.5 }));
        ui.painter().rect_filled(bar, 2.0, fill);
        if place <= reach {
            let name = format!("Step {}, {}: {}", place + 1, step.title.value, outcome.in_words());
            let response = ui.interact(area, ui.scope_id().with(("step", place)), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(Role::Link, true, &name));
            let response = response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(name);
            commands.extend(response.clicked().then(|| StepCommand::GoTo(place).into()));
        }
    }
}

fn footer(ui: &mut Ui, open_lab: &mut OpenLab, commands: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        commands.extend(
            ui.add_enabled(open_lab.place() > 0, main_button("Previous")).clicked().then(|| StepCommand::Back.into()),
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_done = |step: &Step| step.question.is_none() || open_lab.progress.record(step).outcome.is_done();
            let (label, command) = match open_lab.step() {
                None => ("Hand in…", LabCommand::Prompt(FileTask::HandIn).into()),
                Some(step) if is_done(step) => ("Next", StepCommand::Next.into()),
                Some(_) => ("Skip", StepCommand::Next.into()),
            };
            // Each has an identity of its own, so that a second Enter on Next does not skip a question.
            let button = ui.push_id(label, |ui| ui.add(main_button(label).selected(label != "Skip"))).inner;
            open_lab.focus.take_if(|focus| *focus == Focus::Next).inspect(|_| button.request_focus());
            commands.extend(button.clicked().then_some::<Command>(command));
        });
    });
    ui.horizontal_wrapped(|ui| {
        let reset = ui.small_button("Reset views").on_hover_text("Set the views up again as the step has them");
        commands.extend(reset.clicked().then(|| StepCommand::ResetViews.into()));
        let sidebar = ui.add(Button::new("List of views").small().selected(open_lab.shows_sidebar));
        let sidebar = sidebar.on_hover_text("Show the list of all views, and the filter of rows");
        commands.extend(sidebar.clicked().then(|| StepCommand::ToggleSidebar.into()));
        ui.label(RichText::new("F6 goes to the answer").size(11.0).weak());
    });
}

fn step(ui: &mut Ui, open_lab: &mut OpenLab, sessions: &[Session], commands: &mut Vec<Command>) {
    let (place, hides_source, lacking_trace) = (open_lab.place(), open_lab.hidden().source, open_lab.lacking_trace());
    let OpenLab { lab, progress, staging, draft, marking, pictures, focus, .. } = open_lab;
    let step = &lab.steps[place];
    let mut reader = Reader { folder: &lab.folder, pictures, hides_source, commands };
    if place == 0 && !lab.introduction.is_empty() {
        ui.push_id("introduction", |ui| reader.show(ui, &lab.introduction));
        ui.separator();
    }
    ui.add(Label::new(RichText::new(&step.title.value).size(19.0).strong()).wrap());
    reader.show(ui, &step.text);
    ui.add_space(2.0);
    let chosen = progress.traces();
    if let Some(version) = lacking_trace {
        // The other version's trace cannot be this one's too.
        let offered = sessions.iter().filter(|session| !chosen.contains(&Some(absolute(&session.path))));
        return choose_trace(ui, step, version, offered, focus, reader.commands);
    }
    if let Some(change) = place.checked_sub(1).and_then(|before| what_changes(&lab.steps[before].stage, &step.stage)) {
        ui.label(RichText::new(change).italics().weak());
    }
    for version in step.students_traces() {
        ui.horizontal_wrapped(|ui| {
            ui.weak(format!("On {}", chosen[version as usize].as_deref().map(trace_name).unwrap_or_default()));
            let change = ui.link("Choose another").on_hover_text("The questions about this trace start again");
            reader.commands.extend(change.clicked().then(|| StepCommand::ChooseTrace(version, None).into()));
        });
    }
    let Some(question) = &step.question else { return };
    let (record, session) = (progress.record(step), staging.session(sessions));
    let card = Card { question, record: &record, draft, session, is_marking: marking.is_some(), focus };
    if question::show(ui, card, &mut reader) {
        progress.edit(step, |record| record.answer = draft.typed.clone());
        commands.push(StepCommand::SaveProgress.into());
    }
}

/// A student who is reading the text would not notice that the views beside it are others now.
fn what_changes(before: &Stage, stage: &Stage) -> Option<String> {
    let title = |view: &ViewName| match view {
        ViewName::Preset(name) => preset_named(name).map_or(*name, |preset| preset.title).to_owned(),
        ViewName::Cfg(path) => trace_name(path),
    };
    let views: Vec<String> = stage.views.iter().map(|view| title(&view.value)).collect();
    let views = if views.is_empty() { "the usual views".to_owned() } else { views.join(", ") };
    let changes = [
        (stage.traces != before.traces, if stage.traces.len() > 1 { "other traces" } else { "another trace" }),
        (stage.views != before.views, &views),
        (stage.range != before.range, "another time"),
        (stage.ranks != before.ranks, "other ranks"),
    ];
    let changes: Vec<&str> = changes.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    (!changes.is_empty()).then(|| format!("This step has switched the window to {}.", changes.join(", and to ")))
}

fn choose_trace<'a>(
    ui: &mut Ui,
    step: &Step,
    version: Version,
    sessions: impl Iterator<Item = &'a Session>,
    focus: &mut Option<Focus>,
    commands: &mut Vec<Command>,
) {
    question::frame(ui, Colours::of(ui.visuals()).accent).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let which = ["a trace of your own", "the trace of your changed program"][version as usize];
        ui.label(RichText::new(format!("This step is about {which}. Open it, and choose it here.")).size(TEXT_SIZE));
        let open = ui.button("Open my trace…");
        let takes_keyboard = focus.take_if(|focus| *focus == Focus::Answer).is_some();
        takes_keyboard.then(|| open.request_focus());
        commands.extend(open.clicked().then(|| Action::OpenDialog.into()));
        for session in sessions {
            let button = ui.add(Button::new(format!("Use {}", session.name())).selected(true).truncate());
            commands.extend(
                button.clicked().then(|| StepCommand::ChooseTrace(version, Some(absolute(&session.path))).into()),
            );
        }
        let stand_in = step.stage.stand_ins[version as usize].as_ref().map(|name| match &name.value {
            TraceName::Sample(name) => format!("I have none: use the sample {name}"),
            _ => "I have none: use the lab's".to_owned(),
        });
        commands.extend(
            stand_in.filter(|label| ui.button(label).clicked()).map(|_| StepCommand::UseStandIn(version).into()),
        );
        takes_keyboard.then(|| ui.scroll_to_cursor(None));
    });
}

fn closing_page(ui: &mut Ui, OpenLab { lab, progress, .. }: &OpenLab, commands: &mut Vec<Command>) {
    ui.label(RichText::new("That is the end").size(19.0).strong());
    ui.label(RichText::new(progress.score(lab)).size(TEXT_SIZE));
    ui.weak("Hand in writes your answers as one web page.");
    ui.spacing_mut().item_spacing.y = 2.0;
    for (place, step) in lab.steps.iter().enumerate() {
        let outcome = progress.record(step).outcome;
        let colours = Colours::of(ui.visuals());
        let colour = if outcome == Outcome::Open { colours.weak_text } else { colour_of(outcome, colours) };
        let entry = Button::selectable(false, format!("{}. {}", place + 1, step.title.value)).truncate();
        let entry =
            entry.right_text(RichText::new(outcome.in_words()).color(colour)).min_size(vec2(ui.available_width(), 0.0));
        commands.extend(ui.add(entry).clicked().then(|| StepCommand::GoTo(place).into()));
    }
}
