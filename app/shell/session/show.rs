//! Shows one trace: its views, with the panels around them.

use egui::{CentralPanel, Event, Panel, Rangef, Ui};
use trace_core::query::LinksQuery;

use super::{Part, Session};
use crate::command::Command;
use crate::drawing::palette::Palette;
use crate::drawing::theme::Colours;
use crate::shell::panels::{Hidden, dock, sidebar, status_bar, trail_bar};
use crate::views::Scene;
use crate::views::findings::FindingsView;
use crate::workspace::ViewId;
use crate::workspace::settings::Settings;

impl Session {
    /// Runs before each frame, so a view of the findings is never drawn, whichever way it was opened.
    pub fn hide(&mut self, hidden: Hidden) {
        self.hidden = hidden;
        let views = self
            .workspace
            .views
            .iter()
            .filter(|(_, view)| hidden.findings && view.options.get::<FindingsView>().is_some());
        let ids: Vec<ViewId> = views.map(|(&id, _)| id).collect();
        ids.into_iter().for_each(|id| self.apply(Command::CloseView(id), 0.0));
    }

    fn report_saved_parts(&mut self, commands: &mut Vec<Command>) {
        self.saving.retain(|slot| {
            let done = slot.latest().map(|saved| Command::Tell("Saved", saved.query.output.display().to_string()));
            done.or_else(|| slot.error().map(Command::Report)).map(|outcome| commands.push(outcome)).is_none()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, part: Part, commands: &mut Vec<Command>) {
        let (has_panels, has_views) = (!matches!(part, Part::Views(_)), !matches!(part, Part::Panels));
        self.report_saved_parts(commands);
        self.poll_trail(commands);
        if let Some(call) = self.finding.take_if(|slot| slot.latest().is_some()).and_then(|slot| slot.latest()?.answer)
        {
            self.go_to_call(call);
        }
        self.selected = self.selection.clone().and_then(|query| self.details.ask(&self.worker, query));
        let slice =
            self.selected.as_ref().and_then(|it| Some(LinksQuery { thread: it.answer.row, range: it.answer.slice? }));
        let links = slice.and_then(|query| self.links.ask_exactly(&self.worker, query));
        let in_sight = self.workspace.dock.in_sight();
        let mut dock = std::mem::take(&mut self.workspace.dock);
        let colours = Colours::of(ui.visuals());
        let mut scene = Scene {
            outline: &self.outline,
            worker: &self.worker,
            workspace: &self.workspace,
            layouts: &mut self.layouts,
            colours,
            palette: Palette { theme: colours, trace_colours: settings.trace_colours.then_some(&self.outline.labels) },
            selected: self.selected.clone(),
            links: links.as_ref().map_or(&[], |it| &it.answer),
            measured: self.measured,
            trail: self.detour.as_ref().and_then(|detour| detour.trail.as_ref()),
            detour: self.detour.as_ref(),
            analysis: &mut self.analysis,
            pointer: self.pointer,
            next_pointer: None,
            ruler_x: Rangef::NOTHING,
            scales: if let Part::Views(scales) = part { Some(scales) } else { None },
            commands,
        };
        // In a comparison, each run has its own connection.
        if has_views {
            self.reload_bar.show(ui, scene.commands);
        }
        if has_panels {
            show_bars(ui, &mut scene);
        }
        if has_panels && !settings.hides_side_panels {
            // In a narrow window, the views keep over half of the width.
            let width = ui.available_width();
            if !self.hidden.sidebar {
                let sidebar =
                    Panel::left("views").default_size(186.0).size_range(120.0..=(width * 0.2).clamp(150.0, 360.0));
                sidebar.show(ui, |ui| sidebar::show(ui, &in_sight, self.hidden, &mut scene));
            }
            Panel::right("inspector").default_size(256.0).size_range(160.0..=(width * 0.25).clamp(200.0, 480.0)).show(
                ui,
                |ui| {
                    self.inspector.show(ui, &in_sight, &self.panes, self.hidden, &mut scene, |ui, place| {
                        self.source_code.show(ui, place, &self.path)
                    });
                },
            );
        }
        if has_views {
            CentralPanel::no_frame().frame(egui::Frame::new().fill(colours.panel)).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                has_panels.then(|| self.overview.show(ui, &mut scene));
                dock::show(ui, &mut dock, self.active_view, &mut self.panes, &mut scene);
            });
            let pointer = scene.next_pointer;
            if pointer != self.pointer {
                ui.ctx().request_repaint();
            }
            self.pointer = pointer;
            if ui.input(|input| input.events.iter().any(is_of_pointer)) {
                self.active_view = pointer.map(|pointer| pointer.view).or(self.active_view);
            }
        }
        self.workspace.dock = dock;
    }
}

fn is_of_pointer(event: &Event) -> bool {
    matches!(event, Event::PointerMoved(_) | Event::PointerButton { .. } | Event::MouseWheel { .. })
}

fn show_bars(ui: &mut Ui, scene: &mut Scene) {
    if let Some(trail) = scene.trail {
        let fill = scene.colours.panel.blend(scene.colours.accent.gamma_multiply(0.14));
        let frame = egui::Frame::new().fill(fill).inner_margin(egui::Margin::symmetric(10, 2));
        Panel::top("trail").frame(frame).exact_size(42.0).show(ui, |ui| trail_bar::show(ui, trail, scene));
    }
    Panel::bottom("status").show(ui, |ui| status_bar::show(ui, scene));
}
