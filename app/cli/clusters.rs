//! `weft clusters`

use anyhow::{Context, Result};
use trace_core::model::units;
use trace_core::query::ClustersQuery;

use super::report::{Format, Page};
use super::source::Source;
use crate::views::clusters::table;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let found =
        trace.ask(ClustersQuery(arguments.source.scope(range))).with_context(|| trace.path().display().to_string())?;
    let mut page = Page::default();
    let [start, end] = [found.range.start, found.range.end].map(|time| units::duration(time as f64));
    page.paragraph([format!("{} From {start} to {end}.", table::summary(&found))]);
    page.table(table::of(&found, |_| false).lines());
    arguments.format.print_page(&found, page)
}
