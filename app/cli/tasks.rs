//! `weft tasks`

use anyhow::{Result, bail};
use trace_core::query::TasksQuery;

use super::report::{Format, Page};
use super::source::Source;
use crate::views::tasks::{dependencies, lacks_tasks, summary, types};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    if let Some(why) = lacks_tasks(trace.outline()) {
        bail!("{}: {why}", trace.path().display());
    }
    let (found, mut page) = (trace.ask(TasksQuery(range))?, Page::default());
    page.paragraph([summary(&found)]);
    [types(&found), dependencies(&found)].iter().filter(|it| it.count > 0).for_each(|table| page.table(table.lines()));
    arguments.format.print_page(&found, page)
}
