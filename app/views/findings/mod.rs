//! What is wrong with the time in sight, the worst first.

pub mod evidence;
pub mod ledger;

use egui::{CursorIcon, Frame, Label, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};
use serde::{Deserialize, Serialize};
use trace_core::model::units;
use trace_core::query::{Advice, Finding, Findings, FindingsQuery, Ledger, Scope};

use super::common::asker::{Fetched, Reply};
use super::common::figure::{Figure, LINE_HEIGHT, MARGIN, wrapped};
use super::common::preset::{Preset, Section, lacks_parallel_work};
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::{Pane, View};
use super::common::widgets::action_button;
use crate::command::{Action, Command};
use crate::drawing::Drawing;
use crate::jobs::worker::Slot;
use crate::workspace::{Options, Topic, ViewId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingsView;

impl Options for FindingsView {
    fn topic(&self) -> Topic {
        Topic::Diagnosis
    }

    fn is_analysis(&self) -> bool {
        true
    }
}

impl View for FindingsView {
    const NAME: &'static str = "findings";
    const PRESETS: &'static [Preset] = &[Preset {
        name: "findings",
        title: "Findings",
        about: "What is wrong with the time in sight, ranked by the time to be won",
        section: Section::Analyses,
        lacks: lacks_parallel_work,
        options: |_| Self.into(),
    }];
    type Pane = FindingsPane;

    fn show(&mut self, pane: &mut FindingsPane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        Frame::new().inner_margin(8).show(ui, |ui| pane.show(ui, Some(id), scene));
        Ok(())
    }

    fn figure(&self, pane: &mut FindingsPane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        let (found, colours) = (&pane.fetch(sight)?.answer, figure.colours);
        if found.efficiency.is_some() {
            let top_left = figure.body.left_top() + vec2(0.0, MARGIN);
            figure.body.min.y +=
                ledger::draw(&mut figure.drawing, top_left, figure.body.width(), &found.ledger, colours).1
                    + 2.0 * MARGIN;
        }
        figure.paragraph(&found.verdict(), colours.text);
        figure.paragraph(&found.ledger.judged.sentence(), colours.weak_text);
        for (place, finding) in found.findings.iter().enumerate() {
            let Advice { title, what, remedy } = Advice::on(sight.outline, finding);
            let texts = [
                (format!("{}. {title} · {}", place + 1, found.gain_in_words(finding)), colours.accent),
                (what, colours.text),
                (format!("Try: {remedy}"), colours.weak_text),
            ];
            let lines: usize = texts.iter().map(|(text, _)| wrapped(text, figure.body.width()).len()).sum();
            // One line is kept for the note on those that follow.
            if (lines + 1) as f32 * LINE_HEIGHT + 2.0 * MARGIN > figure.body.height() {
                let left_out = units::counted((found.findings.len() - place) as u64, "finding");
                figure.paragraph(&format!("No room for {left_out}"), colours.weak_text);
                break;
            }
            let y = figure.body.top() + MARGIN - 0.5;
            figure.drawing.line([pos2(figure.body.left(), y), pos2(figure.body.right(), y)], 1.0, colours.line);
            figure.body.min.y += 2.0 * MARGIN;
            texts.iter().for_each(|(text, colour)| figure.paragraph(text, *colour));
        }
        Ok("ranked by the time to be won".to_owned())
    }
}

/// The inspector has one too, which belongs to no view.
#[derive(Default)]
pub struct FindingsPane {
    findings: Slot<FindingsQuery>,
    has_asked_for_pictures: bool,
    has_started: bool,
    /// The one whose text is shown.
    open: usize,
}

impl Pane for FindingsPane {}

impl FindingsPane {
    fn fetch(&mut self, sight: &Sight) -> Fetched<Reply<FindingsQuery>> {
        sight.asker.ask_when_idle(&mut self.findings, FindingsQuery(Scope::Within(sight.range())))
    }

    pub fn show(&mut self, ui: &mut Ui, view: Option<ViewId>, scene: &mut Scene) {
        if let Some(why) = lacks_parallel_work(scene.outline) {
            return drop(ui.weak(format!("There is nothing to judge: {why}.")));
        }
        // The first pictures go before the analysis. The views ask for them after this, so it waits one frame.
        self.has_started |= view.is_some() || (self.has_asked_for_pictures && !scene.worker.is_busy());
        self.has_asked_for_pictures = true;
        if !self.has_started || !scene.shows_analysed(ui, ui.available_rect_before_wrap()) {
            return;
        }
        let found = match self.fetch(&scene.sight(view)) {
            Ok(found) => found,
            Err(no_answer) => return no_answer.show(ui, ui.available_rect_before_wrap()),
        };
        ScrollArea::vertical().id_salt("findings").auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            found.answer.efficiency.is_some().then(|| show_ledger(ui, &found.answer.ledger, scene));
            ui.label(found.answer.verdict());
            ui.label(RichText::new(found.answer.ledger.judged.sentence()).size(11.0).weak());
            show_doubts(ui, scene);
            for (place, finding) in found.answer.findings.iter().enumerate() {
                if card(ui, finding, &found.answer, place == self.open, scene) {
                    self.open = place;
                }
            }
        });
    }
}

/// Each part of the bar and of its key leads to its evidence.
fn show_ledger(ui: &mut Ui, books: &Ledger, scene: &mut Scene) {
    let (mut drawing, width) = (Drawing::default(), ui.available_width());
    let (parts, height) = ledger::draw(&mut drawing, ui.cursor().left_top(), width, books, scene.colours);
    ui.allocate_space(vec2(width, height));
    drawing.paint(ui.painter());
    for ledger::Part { heading, in_bar, in_key } in parts {
        let (label, id) = (ledger::label(books, heading), ui.scope_id().with(heading.title()));
        let mut response = ui.interact(in_bar, id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{} in the ledger", heading.title())));
        if let Some(rect) = in_key {
            let named = ui.interact(rect, id.with("key"), Sense::click());
            named.widget_info(|| WidgetInfo::labeled(Role::Link, true, &label));
            response = if response.hovered() { response } else { named };
        }
        let time = units::duration(books.mean_ns(heading));
        let about = format!(
            "{label}: {time} of the mean thread.
{}.
Click to see it",
            heading.about()
        );
        if response.on_hover_text(about).on_hover_cursor(CursorIcon::PointingHand).clicked() {
            scene.commands.push(Command::Visit(evidence::of_heading(scene.outline, books, heading)));
        }
    }
}

/// What the findings rest on, beyond the records, and what may make them wrong.
fn show_doubts(ui: &mut Ui, scene: &mut Scene) {
    let Some(whole) = scene.analysis.latest() else { return };
    let (whole, colour) = (&whole.answer, ui.visuals().warn_fg_color);
    let note = |ui: &mut Ui, text: String| ui.label(RichText::new(text).size(11.0).weak());
    if let Some(correction) = &scene.outline.clock_correction {
        note(
            ui,
            format!("The clocks differ, and are corrected by up to {}.", units::duration(correction.largest_ns as f64)),
        );
        let button =
            ui.small_button("Show recorded times").on_hover_text("Go back to the times as the tracer wrote them");
        scene.commands.extend(button.clicked().then(|| Action::AlignClocks.into()));
    } else if whole.clock_violations > 0 {
        ui.colored_label(colour, "The clocks disagree.").on_hover_text(whole.violations_in_words());
        action_button(ui, Action::AlignClocks, None, scene.commands);
    }
    whole.inference_in_words().map(|sentence| note(ui, sentence));
    let gaps = whole.gaps_in_words();
    if !gaps.is_empty() {
        ui.colored_label(colour, "Some waiting cannot be analysed.").on_hover_text(gaps.join(
            ".
",
        ));
    }
}

/// Returns whether it is clicked.
fn card(ui: &mut Ui, finding: &Finding, found: &Findings, is_open: bool, scene: &mut Scene) -> bool {
    let Advice { title, what, remedy } = Advice::on(scene.outline, finding);
    let stroke = (1.0, if is_open { scene.colours.accent } else { scene.colours.line });
    let frame = Frame::new().fill(scene.colours.canvas).stroke(stroke).corner_radius(5).inner_margin(6);
    let contents = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        let heading = ui.add(Label::new(RichText::new(&title).strong()).sense(Sense::click()));
        let row = |ui: &mut Ui| {
            let shows = ui.button("Show").on_hover_text("Go to the evidence").clicked();
            ui.colored_label(scene.colours.accent, found.gain_in_words(finding))
                .on_hover_text("The time to be won, and its share of the run");
            shows
        };
        let shows = ui.horizontal(row).inner;
        scene.commands.extend(shows.then(|| Command::Visit(evidence::of_finding(scene.outline, finding))));
        if is_open {
            ui.label(RichText::new(what).size(12.0));
            ui.label(RichText::new(format!("Try: {remedy}")).size(12.0).weak());
        }
        heading.on_hover_cursor(CursorIcon::PointingHand).clicked() || shows
    };
    frame.show(ui, contents).inner
}
