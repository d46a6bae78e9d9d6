//! Where the views sit: timelines above one another, and tables side by side below them.

use std::collections::BTreeMap;

use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};

use super::view::{Placement, ViewId, ViewSetup};

/// More timelines than this, above one another, would be too low to read on a laptop.
const MOST_STACKED: usize = 4;
/// The height of a timeline that is added, against the shares of the other rows.
const TIMELINE_SHARE: f32 = 1.3;

#[derive(Clone, Debug)]
pub struct Dock {
    pub tree: Tree<ViewId>,
    /// New views become tabs, whatever their kind.
    pub is_tabbed: bool,
}

impl Default for Dock {
    fn default() -> Self {
        Self { tree: Tree::empty(egui::Id::unique("dock")), is_tabbed: false }
    }
}

impl Dock {
    pub const TAB_HEIGHT: f32 = 22.0;

    pub fn arranged(views: &BTreeMap<ViewId, ViewSetup>) -> Self {
        let mut tiles = Tiles::default();
        let mut column: Vec<(Vec<TileId>, f32)> = Vec::new();
        let mut tables: Vec<(Vec<TileId>, f32)> = Vec::new();
        for (&id, view) in views {
            let pane = tiles.insert_pane(id);
            let (line, joins_first, share) = match view.options.placement() {
                Placement::TopTabs => (&mut column, true, 1.5),
                Placement::Row => (&mut column, false, 0.9),
                Placement::LowRow => (&mut column, false, 0.6),
                Placement::TableTabs => (&mut tables, true, 1.6),
                Placement::BesideTables => (&mut tables, false, 1.0),
            };
            match line.first_mut().filter(|_| joins_first) {
                Some((tabs, _)) => tabs.push(pane),
                None => line.push((vec![pane], share)),
            }
        }
        let [mut column, tables]: [Vec<(TileId, f32)>; 2] = [column, tables]
            .map(|line| line.into_iter().map(|(panes, share)| (tiles.insert_tab_tile(panes), share)).collect());
        if !tables.is_empty() {
            column.push((insert_line(&mut tiles, LinearDir::Horizontal, &tables), 1.7));
        }
        let root = insert_line(&mut tiles, LinearDir::Vertical, &column);
        Self::of_tiles(root, tiles)
    }

    pub fn of_tiles(root: TileId, tiles: Tiles<ViewId>) -> Self {
        Self { tree: Tree::new(egui::Id::unique("dock"), root, tiles), is_tabbed: false }
    }

    pub fn tabbed(views: impl Iterator<Item = ViewId>) -> Self {
        Self { tree: Tree::new_tabs(egui::Id::unique("dock"), views.collect()), is_tabbed: true }
    }

    /// Docks that are on screen together need different egui ids, which `number` gives them.
    pub fn copy(&self, number: usize) -> Self {
        let (id, tiles) = (egui::Id::unique(("dock", number)), self.tree.tiles.clone());
        Self { tree: self.tree.root.map_or_else(|| Tree::empty(id), |root| Tree::new(id, root, tiles)), ..*self }
    }

    /// A view that runs in time goes below the others that do or, once they are crowded, in a tab beside the lowest.
    /// A table joins the tabs of the first table.
    pub fn insert(&mut self, id: ViewId, runs_in_time: bool, other_runs_in_time: impl Fn(ViewId) -> bool) {
        let (timelines, tables): (Vec<ViewId>, Vec<ViewId>) =
            self.in_sight().into_iter().partition(|&it| other_runs_in_time(it));
        let tree = &mut self.tree;
        let neighbour = if self.is_tabbed {
            timelines.first().or(tables.first())
        } else if runs_in_time {
            timelines.last().filter(|_| timelines.len() >= MOST_STACKED)
        } else {
            tables.first()
        };
        let tabs = neighbour.and_then(|view| tree.tiles.parent_of(tree.tiles.find_pane(view)?));
        let pane = tree.tiles.insert_pane(id);
        // The lowest row may have been made for a curve.
        if let Some((tabs, root)) = tabs.filter(|_| runs_in_time).zip(tree.root)
            && let Some(Tile::Container(Container::Linear(column))) = tree.tiles.get_mut(root)
            && column.children.contains(&tabs)
        {
            column.shares.set_share(tabs, column.shares[tabs].max(TIMELINE_SHARE));
        }
        if let Some(Tile::Container(Container::Tabs(tabs))) = tabs.and_then(|tabs| tree.tiles.get_mut(tabs)) {
            tabs.add_child(pane);
            return tabs.set_active(pane);
        }
        let ancestors = |view| std::iter::successors(tree.tiles.find_pane(view), |&tile| tree.tiles.parent_of(tile));
        let holders: Vec<TileId> = tables.iter().flat_map(ancestors).collect();
        let tabs = tree.tiles.insert_tab_tile(vec![pane]);
        match tree.root.and_then(|root| tree.tiles.get_mut(root)) {
            Some(Tile::Container(Container::Linear(column))) if column.dir == LinearDir::Vertical => {
                let above_tables = column.children.iter().position(|child| holders.contains(child));
                column.children.insert(above_tables.unwrap_or(column.children.len()), tabs);
                column.shares.set_share(tabs, TIMELINE_SHARE);
            }
            _ => {
                let mut children: Vec<TileId> = tree.root.into_iter().collect();
                children.insert(if holders.is_empty() { children.len() } else { 0 }, tabs);
                tree.root = Some(tree.tiles.insert_vertical_tile(children));
            }
        }
    }

    /// Makes the tables beside a view into tabs behind it, and gives their row more height.
    pub fn widen(&mut self, id: ViewId) -> Option<()> {
        let tiles = &mut self.tree.tiles;
        let tabs = tiles.parent_of(tiles.find_pane(&id)?)?;
        let mut row = tabs;
        if let Some(Container::Linear(line)) = tiles.get_container(tiles.parent_of(tabs)?)
            && line.dir == LinearDir::Horizontal
        {
            row = tiles.parent_of(tabs)?;
            let others = line.children.iter().filter(|&&other| other != tabs).filter_map(|&it| tiles.get_container(it));
            let panes: Vec<TileId> = others.flat_map(Container::children_vec).collect();
            panes.into_iter().for_each(|pane| self.tree.move_tile_to_container(pane, tabs, 0, false));
            self.bring_to_front(id);
        }
        let column = self.tree.tiles.parent_of(row)?;
        if let Some(Tile::Container(Container::Linear(column))) = self.tree.tiles.get_mut(column) {
            column.shares.set_share(row, column.shares[row].max(2.4));
        }
        Some(())
    }

    /// Gives a view a row of its own, right under the top one.
    pub fn put_second(&mut self, id: ViewId) -> Option<()> {
        let (pane, root) = (self.tree.tiles.find_pane(&id)?, self.tree.root?);
        let is_column =
            matches!(self.tree.tiles.get_container(root)?, Container::Linear(it) if it.dir == LinearDir::Vertical);
        let tabs = is_column.then(|| self.tree.tiles.insert_tab_tile(Vec::new()))?;
        self.tree.move_tile_to_container(pane, tabs, 0, false);
        self.tree.move_tile_to_container(tabs, root, 1, false);
        if let Some(Tile::Container(Container::Linear(column))) = self.tree.tiles.get_mut(root) {
            column.shares.set_share(tabs, column.shares[column.children[0]]);
        }
        self.bring_to_front(id);
        Some(())
    }

    pub fn remove(&mut self, id: ViewId) {
        if let Some(tile) = self.tree.tiles.find_pane(&id) {
            self.tree.remove_recursively(tile);
        }
    }

    pub fn bring_to_front(&mut self, id: ViewId) {
        self.tree.make_active(|_, tile| matches!(tile, Tile::Pane(pane) if *pane == id));
    }

    /// The height at which each view in sight has room to be read. With less, the dock scrolls.
    pub fn least_height(&self, views: &BTreeMap<ViewId, ViewSetup>) -> f32 {
        self.tree.root.map_or(0.0, |root| self.least_height_of(root, views))
    }

    fn least_height_of(&self, tile: TileId, views: &BTreeMap<ViewId, ViewSetup>) -> f32 {
        let of = |tile: &TileId| self.least_height_of(*tile, views);
        match self.tree.tiles.get(tile) {
            Some(Tile::Pane(id)) => match views.get(id).map(|view| view.options.placement()) {
                Some(Placement::LowRow) => 30.0,
                Some(Placement::TopTabs | Placement::Row) => 70.0,
                _ => 130.0,
            },
            Some(Tile::Container(Container::Tabs(tabs))) => Self::TAB_HEIGHT + tabs.active.as_ref().map_or(0.0, of),
            Some(Tile::Container(Container::Linear(column))) if column.dir == LinearDir::Vertical => {
                let shares: f32 = column.children.iter().map(|&child| column.shares[child]).sum();
                let needed =
                    column.children.iter().map(|child| of(child) * shares / column.shares[*child]).fold(0.0, f32::max);
                // A view that the user has made very low is not meant to be read.
                needed.min(1.3 * column.children.iter().map(of).sum::<f32>())
            }
            Some(Tile::Container(others)) => others.children().map(of).fold(0.0, f32::max),
            None => 0.0,
        }
    }

    /// All views, from the top left.
    pub fn in_order(&self) -> Vec<ViewId> {
        let (mut views, mut waiting): (Vec<ViewId>, Vec<TileId>) = (Vec::new(), self.tree.root.into_iter().collect());
        while let Some(id) = waiting.pop() {
            views.extend(self.tree.tiles.get_pane(&id));
            waiting.extend(self.tree.tiles.get_container(id).into_iter().flat_map(Container::children_vec).rev());
        }
        views
    }

    /// The views that are not behind another tab, from the top.
    pub fn in_sight(&self) -> Vec<ViewId> {
        self.tree.active_tiles().iter().filter_map(|tile| self.tree.tiles.get_pane(tile).copied()).collect()
    }
}

fn insert_line(tiles: &mut Tiles<ViewId>, direction: LinearDir, children: &[(TileId, f32)]) -> TileId {
    let mut line = Linear::new(direction, children.iter().map(|(child, _)| *child).collect());
    children.iter().for_each(|&(child, share)| line.shares.set_share(child, share));
    tiles.insert_container(line)
}
