//! Shows one trace: its views, with the panels around them.

use egui::{Event, Panel, Rangef, Ui, UiBuilder, vec2};
use trace_core::query::LinksQuery;

use super::{Part, Session};
use crate::command::Command;
use crate::drawing::axes::{RULER_HEIGHT, TimeAxis, plot_area};
use crate::drawing::palette::Palette;
use crate::drawing::theme::Colours;
use crate::shell::panels::legends::{self, Section};
use crate::shell::panels::{Hidden, dock, sidebar, status_bar, trail_bar};
use crate::views::Scene;
use crate::views::common::gestures::show_ruler;
use crate::views::findings::FindingsView;
use crate::views::overview::Overview;
use crate::workspace::settings::Settings;
use crate::workspace::{Dock, ViewId};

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

    fn views_in_sight(&self) -> Vec<ViewId> {
        self.maximised.map_or_else(|| self.workspace.dock.in_sight(), |id| vec![id])
    }

    pub fn legends(&self) -> Vec<Section> {
        legends::sections(&self.views_in_sight(), &self.panes, &self.workspace, &self.outline)
    }

    fn report_saved_parts(&mut self, commands: &mut Vec<Command>) {
        self.saving.retain(|slot| {
            let done = slot.latest().map(|saved| Command::Tell("Saved", saved.query.output.display().to_string()));
            done.or_else(|| slot.error().map(Command::Report)).map(|outcome| commands.push(outcome)).is_none()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, mut part: Part, commands: &mut Vec<Command>) {
        let (has_panels, has_views) =
            (matches!(part, Part::Whole | Part::Panels(_)), matches!(part, Part::Whole | Part::Views { .. }));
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
        let (in_sight, own_legends) =
            (self.views_in_sight(), if matches!(part, Part::Whole) { self.legends() } else { Vec::new() });
        let mut dock = std::mem::take(&mut self.workspace.dock);
        let legends = if let Part::Panels(legends) = part { legends } else { &own_legends };
        let (scales, ruler_x, bar) = match &mut part {
            Part::Views { scales, ruler_x } => (Some(&mut **scales), *ruler_x, None),
            Part::Bar { margin, ruler_x } => (None, Rangef::NOTHING, Some((*margin, ruler_x.take()))),
            _ => (None, Rangef::NOTHING, None),
        };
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
            ruler_x,
            scales,
            commands,
        };
        // In a comparison, each run has its own connection.
        if has_views {
            self.source_bar.show(ui, scene.commands);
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
                    self.inspector.show(ui, legends, self.hidden, &mut scene, |ui, place| {
                        self.source_code.show(ui, place, &self.path)
                    });
                },
            );
        }
        if let (Some((margin, ruler_x)), [id]) = (bar, &in_sight[..]) {
            dock::show_tabs(ui, &mut dock, &mut self.panes, &mut scene);
            let runs_in_time = self.workspace.views.get(id).is_some_and(|view| view.options.runs_in_time());
            ruler_x.filter(|_| runs_in_time).into_iter().for_each(|x| *x = show_shared_ruler(ui, margin, &mut scene));
        }
        if has_views {
            ui.painter().rect_filled(ui.available_rect_before_wrap(), 0.0, colours.panel);
            // It is no panel, since that would paint past the end of a comparison's runs.
            let ui = &mut ui.new_child(UiBuilder::new().id_salt("views").max_rect(ui.available_rect_before_wrap()));
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut alone = self.maximised.map(|id| Dock::tabbed([id].into_iter()).copy(usize::MAX));
            let dock = alone.as_mut().unwrap_or(&mut dock);
            if has_panels {
                let is_crowded = dock.least_height(&self.workspace.views) > ui.available_height() - Overview::HEIGHT;
                self.overview.show(ui, if is_crowded { dock::SCROLL_BAR_WIDTH } else { 0.0 }, &mut scene);
            }
            match in_sight[..] {
                [id] if !has_panels && let Some(view) = self.workspace.views.get(&id) => {
                    let ui = &mut ui.new_child(UiBuilder::new().id_salt(id).max_rect(ui.available_rect_before_wrap()));
                    ui.shrink_clip_rect(ui.max_rect());
                    self.panes.show(ui, id, view, &mut scene);
                }
                _ => dock::show(ui, dock, self.active_view, &mut self.panes, &mut scene),
            }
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

/// Returns where it is.
fn show_shared_ruler(ui: &mut Ui, margin: f32, scene: &mut Scene) -> Rangef {
    let rect = plot_area(ui.allocate_space(vec2(ui.available_width() - margin, RULER_HEIGHT)).1);
    show_ruler(ui, rect, TimeAxis { range: scene.workspace.zoom.viewport().time, x: rect.x_range() }, scene);
    rect.x_range()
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
