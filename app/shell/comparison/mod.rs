//! All open traces above one another, with the same views, scales and zoom, and their difference below.
//!
//! Each session puts its own workspace aside for one that the others copy. The run under the pointer leads: commands
//! go to it as they would alone, and then the others follow.

mod link;

use egui::{CentralPanel, Frame, Panel, Rangef, RichText, Ui, UiBuilder, vec2};
use trace_core::model::{Level, TimeRange, units};

use super::panels::dock;
use super::session::{Part, Session};
use crate::command::{Action, Command};
use crate::drawing::axes::RULER_HEIGHT;
use crate::views::Scales;
use crate::views::difference::DifferenceView;
use crate::views::runs::choose_region;
use crate::views::tools::OpenTool;
use crate::views::widgets::{choice, toolbar};
use crate::workspace::settings::Settings;
use crate::workspace::{AnyOptions, Dock, Link, LinkBy, Role, Viewport};

const LEAST_RUN_HEIGHT: f32 = 84.0;
const BAR_HEIGHT: f32 = Dock::TAB_HEIGHT + RULER_HEIGHT;

pub struct Comparison {
    pub link: Link,
    scales: Scales,
    pub difference: OpenTool,
    /// The leader, its zoom and every run's alignment, when the others last followed.
    followed: Option<(usize, Viewport, Vec<link::Alignment>)>,
}

impl Comparison {
    /// `leader` is the place in `sessions` of the run that commands go to.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        sessions: &mut [Session],
        leader: usize,
        settings: &Settings,
        commands: &mut Vec<Command>,
    ) {
        let remarks = self.follow(sessions, leader, ui.input(|input| input.time));
        let mut legends = Vec::new();
        for (tab, session) in sessions.iter().enumerate() {
            for mut section in session.legends() {
                (section.title, section.tab) = (session.name(), Some(tab));
                legends.push(section);
            }
        }
        sessions[leader].show(ui, settings, Part::Panels(&legends), commands);
        let frame = Frame::new().fill(ui.visuals().panel_fill);
        Panel::top("link").frame(frame).show(ui, |ui| {
            toolbar(ui, |ui| {
                self.link.edit(ui, &sessions[leader]);
                ui.add_space(12.0);
                commands.extend(ui.button("Stop comparing").clicked().then_some(Action::Compare.into()));
            })
        });
        let changes = Panel::bottom("changes")
            .frame(frame)
            .resizable(true)
            .default_size(ui.available_height() * if sessions.len() > 3 { 0.28 } else { 0.36 });
        changes.show(ui, |ui| {
            self.difference.show(ui, &sessions.iter().map(Session::as_run).collect::<Vec<_>>(), commands)
        });
        let scrolls = sessions.len() as f32 * LEAST_RUN_HEIGHT > ui.available_height() - BAR_HEIGHT;
        let (mut ruler_x, margin) = (Rangef::NOTHING, if scrolls { dock::SCROLL_BAR_WIDTH } else { 0.0 });
        Panel::top("shared tabs").frame(frame).show_separator_line(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let ruler_x = (self.link.by == LinkBy::Time).then_some(&mut ruler_x);
            sessions[leader].show(ui, settings, Part::Bar { margin, ruler_x }, commands);
        });
        let mut show_run = |ui: &mut Ui, place: usize, session: &mut Session| {
            show_heading(ui, session, place == leader, remarks[place].as_deref());
            let mut own = Vec::new();
            session.show(ui, settings, Part::Views { scales: &mut self.scales, ruler_x }, &mut own);
            let is_engaged = ui.ctx().dragged_id().is_some() || ui.ctx().text_edit_focused();
            if place == leader {
                commands.append(&mut own);
            } else if ui.rect_contains_pointer(ui.max_rect()) && !is_engaged {
                commands.push(Command::SwitchTo(place));
                commands.append(&mut own);
            }
        };
        CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            let height = (ui.available_height() / sessions.len() as f32).floor().max(LEAST_RUN_HEIGHT);
            let mut show_runs = |ui: &mut Ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (place, session) in sessions.iter_mut().enumerate() {
                    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
                    if ui.is_rect_visible(rect) {
                        show_run(&mut ui.new_child(UiBuilder::new().id_salt(place).max_rect(rect)), place, session);
                    }
                }
            };
            if scrolls { dock::scrolling(ui, show_runs) } else { show_runs(ui) }
        });
        if self.scales.next_frame() {
            ui.ctx().request_repaint();
        }
    }
}

fn show_heading(ui: &mut Ui, session: &mut Session, leads: bool, remark: Option<&str>) {
    toolbar(ui, |ui| {
        let name = RichText::new(session.name()).strong();
        ui.label(if leads { name.color(ui.visuals().hyperlink_color) } else { name })
            .on_hover_text(session.path.display().to_string());
        let size = units::counted(session.outline.hierarchy.rows(Level::Task).into(), "process");
        ui.weak(format!("  {size}, {}  ", units::duration(session.outline.duration as f64)));
        let about = "Its side of the difference. Several runs on one side are repeats";
        choice(
            ui,
            &mut session.compared.role,
            &[(Role::Before, "Before", about), (Role::After, "After", about), (Role::Neither, "Neither", about)],
        );
        ui.add_space(8.0);
        session.in_series.region = choose_region(ui, &session.as_run(), &session.name());
        remark.map(|remark| ui.colored_label(ui.visuals().warn_fg_color, remark));
    });
}

impl Comparison {
    pub fn new(link: Link, difference: Option<AnyOptions>) -> Self {
        let difference = OpenTool::new(difference.unwrap_or_else(|| DifferenceView::default().into()));
        Self { link, scales: Scales::default(), difference, followed: None }
    }

    /// Gives the others the leader's views and zoom. Returns, for each run, why it is not lined up.
    fn follow(&mut self, sessions: &mut [Session], leader: usize, clock_s: f64) -> Vec<Option<String>> {
        // A trace that has just been opened leads, but takes its views from the others.
        let model = if sessions[leader].compared.own_workspace.is_some() { leader } else { 0 };
        sessions.iter_mut().for_each(Session::enter_comparison);
        let found: Vec<_> = sessions.iter_mut().map(|session| self.link.align(session)).collect();
        let alignments: Vec<link::Alignment> =
            found.iter().map(|it| it.clone().unwrap_or(link::Alignment::ABSOLUTE)).collect();
        let runs =
            sessions.iter().zip(&alignments).map(|(session, it)| it.map(session.outline.range(), alignments[model]));
        let all = runs.reduce(TimeRange::union).unwrap_or_default();
        let led = sessions[model].workspace.clone();
        let (named, has_call_paths) = (led.named(sessions[model].names()), led.has_call_paths());
        let is_relinked = self.followed.as_ref().is_none_or(|(.., old)| *old != alignments);
        let showed_all = [led.horizon, sessions[model].outline.range()].contains(&led.zoom.viewport().time);
        let viewport = if is_relinked && showed_all { led.zoom.viewport().with_time(all) } else { led.zoom.viewport() };
        let has_moved = is_relinked
            || self.followed.as_ref().is_some_and(|old| old.0 == model && old.1 != viewport)
            || self
                .followed
                .as_ref()
                .is_some_and(|old| old.0 != model && old.2[old.0].map(old.1.time, alignments[model]) != viewport.time);
        for (place, session) in sessions.iter_mut().enumerate() {
            if place != model {
                session.workspace.copy_views(&led, place);
                has_call_paths.then(|| session.ask_for_call_paths());
                session.renumber(&named);
            }
            let workspace = &mut session.workspace;
            workspace.horizon = alignments[model].map(all, alignments[place]);
            if has_moved {
                let mapped = viewport.with_time(alignments[model].map(viewport.time, alignments[place]));
                workspace.zoom.set(mapped, workspace.horizon, Some(clock_s));
            }
        }
        self.followed = Some((model, sessions[model].workspace.zoom.viewport(), alignments));
        found.into_iter().map(Result::err).collect()
    }
}
