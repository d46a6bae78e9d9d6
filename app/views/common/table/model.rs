//! What a table holds.

use egui::{Align, Color32};
use trace_core::model::units;

/// Room for a number with its unit.
const NUMBER_WIDTH: f32 = 58.0;

pub struct Table<'a> {
    /// The first column. The others shrink to leave it its width.
    pub names: Column,
    pub columns: Vec<Column>,
    pub count: usize,
    pub row: Box<dyn Fn(usize) -> Row<'a> + 'a>,
    /// A sum of all rows. In the window it stays in sight, under the headings.
    pub total: Option<Row<'a>>,
    /// These follow the last row. A figure keeps them when it leaves other rows out.
    pub summaries: Vec<Row<'a>>,
    /// In a sheet, each cell takes clicks, and the columns scroll sideways. Elsewhere whole rows take clicks, and the
    /// names scroll.
    pub is_sheet: bool,
    /// Every row leaves room for the arrow that folds it.
    pub is_tree: bool,
    /// In the window. A figure always has them.
    pub has_headings: bool,
    pub bars: Bars,
    /// The row that the window is to scroll to.
    pub reveals: Option<usize>,
}

/// Where [`Row::share`] is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bars {
    UnderRow,
    BehindName,
    BehindFirstCell,
}

impl<'a> Table<'a> {
    /// With headings, and with whole rows that take clicks.
    pub fn new(
        names: Column,
        columns: impl IntoIterator<Item = Column>,
        count: usize,
        row: impl Fn(usize) -> Row<'a> + 'a,
    ) -> Self {
        Self {
            names,
            columns: columns.into_iter().collect(),
            count,
            row: Box::new(row),
            total: None,
            summaries: Vec::new(),
            is_sheet: false,
            is_tree: false,
            has_headings: true,
            bars: Bars::BehindName,
            reveals: None,
        }
    }

    /// Names with a number or two each. Only a figure shows the `titles`, of which the first is that of the names.
    pub fn list(titles: &[&str], count: usize, row: impl Fn(usize) -> Row<'a> + 'a) -> Self {
        let names = Column::left(titles.first().copied().unwrap_or_default(), 0.0, "");
        let columns = titles.iter().skip(1).map(|&title| Column::right(title, NUMBER_WIDTH, ""));
        Self { has_headings: false, bars: Bars::UnderRow, ..Self::new(names, columns, count, row) }
    }

    /// The headings and then each row, as text.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let header = [&self.names].into_iter().chain(&self.columns).map(|column| column.title.clone()).collect();
        let line = |place: usize| {
            let row = (self.row)(place);
            [units::short_name(&row.name)]
                .into_iter()
                .chain((0..self.columns.len()).map(|it| (row.cell)(it).text))
                .collect()
        };
        [header].into_iter().chain((0..self.count).map(line))
    }

    pub(super) fn has_headings_of_two_lines(&self) -> bool {
        self.columns.iter().any(|column| column.heading.contains('\n'))
    }
}

pub struct Column {
    pub title: String,
    /// The title as it is shown, which may be broken into two lines.
    pub heading: String,
    /// For the tooltip.
    pub about: String,
    /// Names on the left take all the room that the other columns leave. Names on the right stay next to their cells.
    pub align: Align,
    /// In the window. A figure fits each column to its texts.
    pub width: f32,
    /// How narrow it may get, before the table scrolls sideways.
    pub least_width: f32,
    /// Of a line under the heading.
    pub colour: Option<Color32>,
    /// As for a [`Cell`].
    pub is_selected: Option<bool>,
}

impl Column {
    pub fn left(title: impl Into<String>, width: f32, about: &str) -> Self {
        let (title, about, align) = (title.into(), about.to_owned(), Align::Min);
        Self { heading: title.clone(), title, about, align, width, least_width: width, colour: None, is_selected: None }
    }

    pub fn right(title: impl Into<String>, width: f32, about: &str) -> Self {
        Self { align: Align::Max, ..Self::left(title, width, about) }
    }

    /// In a narrow table, text gives up most of its room, and numbers a little.
    pub fn shrinking(self) -> Self {
        let least_width = self.width * if self.align == Align::Max { 0.7 } else { 0.35 };
        self.shrinking_to(least_width)
    }

    pub fn shrinking_to(self, least_width: f32) -> Self {
        Self { least_width, ..self }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ink {
    #[default]
    Plain,
    Weak,
    Marked,
}

impl Ink {
    pub fn marked_if(stands_out: bool) -> Self {
        if stands_out { Self::Marked } else { Self::Plain }
    }
}

pub struct Row<'a> {
    pub name: String,
    pub ink: Ink,
    pub depth: u32,
    /// A transparent one only takes the room.
    pub swatch: Option<Color32>,
    /// The length of the row's bar, from 0 to 1.
    pub share: f64,
    pub is_selected: bool,
    /// Whether it is unfolded, if there are rows beneath it.
    pub is_open: Option<bool>,
    /// For the tooltip, below the whole name.
    pub about: String,
    /// Makes the cell of a column. There can be thousands.
    pub cell: Box<dyn Fn(usize) -> Cell + 'a>,
}

impl<'a> Row<'a> {
    pub fn new(name: impl Into<String>, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        Self::on_demand(name, move |column| cells.get(column).cloned().unwrap_or_default())
    }

    pub fn on_demand(name: impl Into<String>, cell: impl Fn(usize) -> Cell + 'a) -> Self {
        let (ink, depth, swatch, share, is_selected, is_open, about) = Default::default();
        Self { name: name.into(), ink, depth, swatch, share, is_selected, is_open, about, cell: Box::new(cell) }
    }
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub ink: Ink,
    /// The length of a bar behind the text, from 0 to 1.
    pub share: f64,
    /// A small chart in place of a text. Each bar has a least and a most, from 0 to 1.
    pub bars: Vec<[f32; 2]>,
    /// Set if a click can select it.
    pub is_selected: Option<bool>,
    /// For the tooltip, in a sheet.
    pub about: String,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<(String, Ink)> for Cell {
    fn from((text, ink): (String, Ink)) -> Self {
        Self { text, ink, ..Self::default() }
    }
}
