//! `weft gpu`

use anyhow::{Result, bail};
use trace_core::query::DevicesQuery;

use super::report::{Format, Page};
use super::source::Analysed;
use crate::views::devices::{List, lacks_devices};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// How many kernels and gaps the tables list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    if let Some(why) = lacks_devices(trace.outline()) {
        bail!("{}: {why}", trace.path().display());
    }
    let (found, mut page) = (trace.ask(DevicesQuery(arguments.source.scope(range)))?, Page::default());
    page.table(List::Devices.table(&found).lines());
    page.paragraph([found.judged.sentence()]);
    for table in [List::Kernels, List::Gaps].map(|list| list.table(&found)).iter().filter(|it| it.count > 0) {
        page.table(table.lines().take(usize::from(arguments.top) + 1));
    }
    arguments.format.print_page(&found, page)
}
