//! Shows the views in their tabs and splits.

use egui::scroll_area::{ScrollBarVisibility, ScrollSource};
use egui::style::ScrollStyle;
use egui::{Color32, Id, Rangef, Rect, ScrollArea, Stroke, Style, Ui, UiBuilder, Visuals, WidgetText, vec2};
use egui_tiles::{Behavior, SimplificationOptions, TabState, Tabs, TileId, Tiles, UiResponse};

use crate::command::{Action, Command};
use crate::views::panes::Panes;
use crate::views::widgets::action_button;
use crate::views::{Scene, figure_menu, glossary};
use crate::workspace::{Dock, ViewId};

pub const SCROLL_BAR_WIDTH: f32 = 8.0;
const ARROW_WIDTH: f32 = 36.0;

pub fn show(ui: &mut Ui, dock: &mut Dock, active: Option<ViewId>, panes: &mut Panes, scene: &mut Scene) {
    if scene.workspace.views.is_empty() {
        let counts = scene.outline.counts;
        let is_empty = counts.states + counts.events + counts.messages == 0;
        let text = if is_empty {
            "This trace has a header and no records."
        } else {
            "No view is open. Choose one in the Analyse menu."
        };
        ui.centered_and_justified(|ui| ui.weak(text));
    } else {
        let height = dock.least_height(&scene.workspace.views);
        let mut host = Host::new(dock, active, panes, scene);
        if height <= ui.available_height() {
            return dock.tree.ui(&mut host, ui);
        }
        scrolling(ui, |ui| {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
            let was_active = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(host.dock), active));
            (host.visible, host.reveals) = (ui.clip_rect(), active.filter(|_| active != was_active));
            dock.tree.ui(&mut host, &mut ui.new_child(UiBuilder::new().max_rect(rect)));
            host.revealed.inspect(|&rect| ui.scroll_to_rect(rect, None));
        });
    }
}

/// Only the tabs, for views that are shown elsewhere.
pub fn show_tabs(ui: &mut Ui, dock: &mut Dock, panes: &mut Panes, scene: &mut Scene) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), Dock::TAB_HEIGHT));
    let mut host = Host { has_only_tabs: true, ..Host::new(dock, None, panes, scene) };
    dock.tree.ui(&mut host, &mut ui.new_child(UiBuilder::new().max_rect(rect)));
}

/// Only by its bar, since the wheel zooms.
pub fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let bar = ScrollStyle {
        bar_width: SCROLL_BAR_WIDTH,
        bar_inner_margin: 0.0,
        foreground_color: true,
        ..ScrollStyle::solid()
    };
    let usual = std::mem::replace(&mut ui.spacing_mut().scroll, bar);
    let area = ScrollArea::vertical()
        .id_salt("views")
        .scroll_source(ScrollSource::SCROLL_BAR)
        .animated(false)
        .content_margin(0);
    area.scroll_bar_visibility(ScrollBarVisibility::AlwaysVisible).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().scroll = usual;
        contents(ui);
    });
}

struct Host<'a, 'b> {
    dock: Id,
    /// Of the tab bar that is being shown: the tab in front, and the room between its arrows.
    front: Option<TileId>,
    room: Rangef,
    /// The view that keys act on.
    active: Option<ViewId>,
    /// The view that the dock is to scroll to.
    reveals: Option<ViewId>,
    revealed: Option<Rect>,
    /// The part of a dock that scrolls which is in sight.
    visible: Rect,
    has_only_tabs: bool,
    panes: &'a mut Panes,
    scene: &'a mut Scene<'b>,
}

impl<'a, 'b> Host<'a, 'b> {
    fn new(dock: &Dock, active: Option<ViewId>, panes: &'a mut Panes, scene: &'a mut Scene<'b>) -> Self {
        Self {
            dock: dock.tree.id(),
            front: None,
            room: Rangef::NOTHING,
            active,
            reveals: None,
            revealed: None,
            visible: Rect::EVERYTHING,
            has_only_tabs: false,
            panes,
            scene,
        }
    }

    /// Notes how far the bar must scroll to show a tab that has just come to the front. Its arrows take a few frames
    /// to settle.
    fn keep_in_sight(&self, tile: TileId, tab: &egui::Response) {
        let frames_in_front = tab.ctx.data_mut(|data| {
            let frames: &mut u8 = data.get_temp_mut_or_default(tab.id.with("frames in front"));
            *frames = if self.front == Some(tile) { frames.saturating_add(1) } else { 0 };
            *frames
        });
        if (1..=4).contains(&frames_in_front) {
            let hidden = (tab.rect.right() - self.room.max).max(0.0) - (self.room.min - tab.rect.left()).max(0.0);
            tab.ctx.data_mut(|data| data.insert_temp(self.dock.with(tile), hidden));
            tab.ctx.request_repaint();
        }
    }
}

impl Behavior<ViewId> for Host<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, id: &mut ViewId) -> UiResponse {
        if let Some(view) = self.scene.workspace.views.get(id).filter(|_| !self.has_only_tabs) {
            ui.shrink_clip_rect(self.visible);
            // A view also becomes the active one by being pointed at, and must then stay where it is.
            if self.reveals == Some(*id) && !ui.rect_contains_pointer(ui.max_rect()) {
                self.revealed = Some(ui.max_rect().with_min_y(ui.max_rect().top() - Dock::TAB_HEIGHT));
            }
            ui.spacing_mut().item_spacing.y = 3.0;
            self.panes.show(ui, *id, view, self.scene);
        }
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, id: &ViewId) -> WidgetText {
        let view = self.scene.workspace.views.get(id);
        view.map_or(String::new(), |view| {
            format!("{}{}", view.title, if view.own_zoom.is_some() { " (unlinked)" } else { "" })
        })
        .into()
    }

    fn top_bar_right_ui(&mut self, tiles: &Tiles<ViewId>, ui: &mut Ui, _: TileId, tabs: &Tabs, offset: &mut f32) {
        self.front = tabs.active;
        *offset += tabs
            .active
            .and_then(|tile| ui.data_mut(|data| data.remove_temp::<f32>(self.dock.with(tile))))
            .unwrap_or(0.0);
        let id = tabs.active.and_then(|tile| tiles.get_pane(&tile));
        if let Some((&id, view)) = id.and_then(|id| self.scene.workspace.views.get_key_value(id)) {
            ui.add_space(4.0);
            ui.spacing_mut().item_spacing.x = 5.0;
            glossary::button(ui, view.options.topic(), self.scene.commands);
            self.panes.show_caption(ui, id, view, self.scene);
        }
        self.room = ui.available_rect_before_wrap().x_range().shrink(ARROW_WIDTH);
    }

    fn is_tile_draggable(&self, _: &Tiles<ViewId>, _: TileId) -> bool {
        !self.has_only_tabs
    }

    fn is_tab_closable(&self, tiles: &Tiles<ViewId>, tile: TileId) -> bool {
        tiles.get_pane(&tile).is_some()
    }

    fn on_tab_close(&mut self, tiles: &mut Tiles<ViewId>, tile: TileId) -> bool {
        self.scene.commands.extend(tiles.get_pane(&tile).map(|&id| Command::CloseView(id)));
        false
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<ViewId>, tile: TileId, tab: egui::Response) -> egui::Response {
        if let Some(&id) = tiles.get_pane(&tile) {
            tab.context_menu(|ui| {
                figure_menu::entries(ui, id, self.scene.commands);
                action_button(ui, Action::Maximise, Some(id), self.scene.commands);
                action_button(ui, Action::CloneView, Some(id), self.scene.commands);
                action_button(ui, Action::CloseView, Some(id), self.scene.commands);
            });
            self.scene.commands.extend(tab.double_clicked().then_some(Command::Act(Action::Maximise, Some(id))));
            self.keep_in_sight(tile, &tab);
        }
        tab
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        Dock::TAB_HEIGHT
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.scene.colours.panel
    }

    fn tab_bg_color(&self, _: &Visuals, _: &Tiles<ViewId>, _: TileId, state: &TabState) -> Color32 {
        if state.active { self.scene.colours.canvas } else { Color32::TRANSPARENT }
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<ViewId>, _: TileId, state: &TabState) -> Stroke {
        if state.active { Stroke::new(1.0, self.scene.colours.line) } else { Stroke::NONE }
    }

    fn tab_text_color(&self, _: &Visuals, tiles: &Tiles<ViewId>, tile: TileId, state: &TabState) -> Color32 {
        match state.active {
            true if self.active.is_some() && tiles.get_pane(&tile) == self.active.as_ref() => self.scene.colours.accent,
            true => self.scene.colours.text,
            false => self.scene.colours.weak_text,
        }
    }
}
