//! Tabs and splits, in a form that does not depend on the docking library.

use egui_tiles::{Container, Linear, LinearDir, TileId, Tiles};
use serde::{Deserialize, Serialize};

use crate::workspace::ViewId;
use crate::workspace::saved::is_default;

const SHARES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;

/// It is one of `view`, `tabs`, `row` and `column`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tile {
    /// Its size within its row or column, relative to its neighbours' shares.
    #[serde(default, skip_serializing_if = "is_default")]
    share: Option<f32>,
    /// A place in the list of views.
    #[serde(default, skip_serializing_if = "is_default")]
    view: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    tabs: Vec<Self>,
    /// The place in `tabs` of the one in sight.
    #[serde(default, skip_serializing_if = "is_default")]
    front: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    row: Vec<Self>,
    #[serde(default, skip_serializing_if = "is_default")]
    column: Vec<Self>,
}

impl Tile {
    /// Nothing, if it holds none of `views`.
    pub fn of(tiles: &Tiles<ViewId>, id: TileId, views: &[ViewId]) -> Option<Self> {
        let container = match tiles.get(id)? {
            egui_tiles::Tile::Pane(view) => {
                return Some(Self { view: Some(views.iter().position(|it| it == view)?), ..Self::default() });
            }
            egui_tiles::Tile::Container(container) => container,
        };
        let children = container.children().filter_map(|&child| Some((child, Self::of(tiles, child, views)?)));
        let (ids, mut children): (Vec<TileId>, Vec<Self>) = children.unzip();
        if let Container::Linear(line) = container {
            let share = |id: TileId| line.shares[id].max(*SHARES.start()).min(*SHARES.end());
            children.iter_mut().zip(&ids).for_each(|(child, &id)| child.share = Some(share(id)));
        }
        (!ids.is_empty()).then(|| match container {
            Container::Tabs(tabs) => {
                let front = ids.iter().position(|&id| Some(id) == tabs.active).unwrap_or(0);
                Self { tabs: children, front, ..Self::default() }
            }
            Container::Linear(Linear { dir: LinearDir::Vertical, .. }) => Self { column: children, ..Self::default() },
            _ => Self { row: children, ..Self::default() },
        })
    }

    /// Ticks the views off in `is_placed`. The error starts with the way to the tile that is wrong.
    pub fn check(&self, is_placed: &mut [bool]) -> Result<(), String> {
        let lists = [("tabs", &self.tabs), ("row", &self.row), ("column", &self.column)];
        if lists.iter().filter(|(_, list)| !list.is_empty()).count() + usize::from(self.view.is_some()) != 1 {
            return Err(": a tile must have one of \"view\", \"tabs\", \"row\" and \"column\"".to_owned());
        }
        if let Some(share) = self.share.filter(|share| !SHARES.contains(share)) {
            return Err(format!(": the share {share} is not from {} to {}", SHARES.start(), SHARES.end()));
        }
        if self.front >= self.tabs.len().max(1) {
            return Err(format!(": \"front\" is {}, but the {} tabs count from 0", self.front, self.tabs.len()));
        }
        if let Some(view) = self.view {
            match is_placed.get(view) {
                None => return Err(format!(": \"view\" is {view}, but the {} views count from 0", is_placed.len())),
                Some(true) => return Err(format!(": view {view} has a place already")),
                Some(false) => is_placed[view] = true,
            }
        }
        for (name, list) in lists {
            for (place, child) in list.iter().enumerate() {
                child.check(is_placed).map_err(|why| format!(".{name}[{place}]{why}"))?;
            }
        }
        Ok(())
    }

    /// A view's place in the list becomes its id.
    pub fn insert_into(&self, tiles: &mut Tiles<ViewId>) -> TileId {
        if let Some(view) = self.view {
            return tiles.insert_pane(ViewId(view as u32));
        }
        let children = || self.tabs.iter().chain(&self.row).chain(&self.column);
        let ids: Vec<TileId> = children().map(|child| child.insert_into(tiles)).collect();
        if !self.tabs.is_empty() {
            return tiles.insert_container(egui_tiles::Tabs { active: ids.get(self.front).copied(), children: ids });
        }
        let mut line = Linear::new(if self.row.is_empty() { LinearDir::Vertical } else { LinearDir::Horizontal }, ids);
        for (child, &id) in children().zip(&line.children) {
            line.shares.set_share(id, child.share.unwrap_or(1.0));
        }
        tiles.insert_container(line)
    }
}
