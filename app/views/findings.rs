//! What is wrong with the time in sight, the worst first.

use egui::{Frame, Label, RichText, ScrollArea, Sense, Ui};
use trace_core::query::{Finding, Findings, FindingsQuery};

use super::{Scene, show_placeholder};
use crate::advice::{self, Advice};
use crate::command::Command;
use crate::drawing::units;
use crate::jobs::worker::Slot;
use crate::sentences;
use crate::workspace::{ViewId, lacks_parallel_calls};

/// A trace with more events is analysed only when the user asks, since that takes gigabytes of scratch files.
const MOST_EVENTS_UNASKED: u64 = 100_000_000;

#[derive(Default)]
pub struct FindingsPane {
    findings: Slot<FindingsQuery>,
    has_asked_for_pictures: bool,
    has_started: bool,
    /// The one whose text is shown.
    open: usize,
}

impl FindingsPane {
    pub fn show(&mut self, ui: &mut Ui, view: Option<ViewId>, scene: &mut Scene) {
        if let Some(why) = lacks_parallel_calls(scene.outline) {
            return drop(ui.weak(format!("There is nothing to judge: {why}.")));
        }
        // The views ask for their first pictures later in the first frame, and those go first.
        let is_due = scene.outline.counts.events <= MOST_EVENTS_UNASKED;
        self.has_started |= view.is_some()
            || (is_due && self.has_asked_for_pictures && !scene.worker.is_busy())
            || (!is_due && !self.has_started && ui.button("Analyse the run").clicked());
        self.has_asked_for_pictures = true;
        if !self.has_started || !scene.shows_analysed(ui, ui.available_rect_before_wrap()) {
            return;
        }
        let range = scene.range_for_lists(view);
        let Some(found) = self.findings.ask_when_idle(scene.worker, FindingsQuery(range)) else {
            return show_placeholder(ui, ui.available_rect_before_wrap(), self.findings.error());
        };
        ScrollArea::vertical().id_salt("findings").auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            let [from, to] = [found.answer.range.start, found.answer.range.end]
                .map(|time| units::time_at_scale(time, range.duration()));
            ui.label(advice::verdict(&found.answer))
                .on_hover_text(format!("From {from} to {to}. MPI's start-up and shut-down are left out"));
            show_doubts(ui, scene);
            for (place, finding) in found.answer.findings.iter().enumerate() {
                if card(ui, finding, &found.answer, place == self.open, scene) {
                    self.open = place;
                }
            }
        });
    }
}

/// What may make the findings wrong.
fn show_doubts(ui: &mut Ui, scene: &mut Scene) {
    let Some(whole) = scene.analysis.latest() else { return };
    let (gaps, colour) = (whole.answer.unanalysed, ui.visuals().warn_fg_color);
    if whole.answer.clock_violations > 0 {
        ui.colored_label(colour, "The clocks disagree.")
            .on_hover_text(sentences::violations(whole.answer.clock_violations));
        crate::views::widgets::action_button(ui, crate::command::Action::AlignClocks, None, scene.commands);
    }
    if gaps.receives_ns.saturating_add(gaps.collectives_ns) > whole.answer.time_ns / 50 {
        ui.colored_label(colour, "Some waiting cannot be analysed.")
            .on_hover_text(sentences::unanalysed(&gaps).join(".\n"));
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
            ui.colored_label(scene.colours.accent, advice::gain(finding, found))
                .on_hover_text("The time to be won, and its share of the run");
            shows
        };
        let shows = ui.horizontal(row).inner;
        scene.commands.extend(shows.then(|| Command::Visit(advice::evidence(scene.outline, finding))));
        if is_open {
            ui.label(RichText::new(what).size(12.0));
            ui.label(RichText::new(format!("Try: {remedy}")).size(12.0).weak());
        }
        heading.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() || shows
    };
    frame.show(ui, contents).inner
}
