//! The function summary and the call tree.

use anyhow::Result;
use trace_core::query::{CallTreeQuery, FunctionTime};

use super::Figure;
use super::table::{Line, Table};
use crate::drawing::palette;
use crate::views::calls::{self, COLUMNS};
use crate::workspace::CallsView;

impl Figure<'_> {
    pub(super) fn calls(&mut self, view: &CallsView) -> Result<String> {
        let (tree, wanted) = (self.trace.ask(CallTreeQuery(self.range))?, view.filter.trim().to_lowercase());
        let times: Vec<(&FunctionTime, u32)> = if view.as_tree && wanted.is_empty() {
            tree.paths.iter().map(|path| (&path.time, path.depth)).collect()
        } else {
            tree.functions.iter().filter(|it| it.name.to_lowercase().contains(&wanted)).map(|it| (it, 0)).collect()
        };
        let most_ns = times.iter().map(|(time, _)| time.inclusive_ns).max().unwrap_or(0).max(1) as f64;
        let line = |place: usize| {
            let (time, depth) = times[place];
            let cells = (0..COLUMNS.len()).map(|column| calls::cell(time, column, most_ns, self.outline));
            Line { depth, swatch: Some(palette::of_name(&time.name)), ..Line::new(&time.name, cells) }
        };
        let table = Table::new("Function", &COLUMNS.map(|(name, _)| name));
        table.draw(&mut self.drawing, self.body, times.len(), line, self.colours);
        Ok("least, mean and most: a rank's inclusive time".to_owned())
    }
}
