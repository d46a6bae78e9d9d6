//! `weft messages`

use anyhow::Result;
use serde::Serialize;
use trace_core::model::{Level, Outline, units};
use trace_core::query::{MessageFit, MessageSize, MessageTimes, Messages, MessagesQuery};

use super::report::{Format, Page};
use super::source::{Analysed, with_last_instant};
use crate::system::terminal;
use crate::views::messages::words;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    /// How many outliers, call sites and pairs of ranks the table lists
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    from_ns: i64,
    to_ns: i64,
    #[serde(flatten)]
    messages: &'a Messages,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    let (outline, top) = (trace.outline(), usize::from(arguments.top));
    let messages = &trace.ask(MessagesQuery(with_last_instant(&trace, range)))?;
    if messages.untimed > 0 {
        terminal::warn(words::untimed(messages.untimed));
    }
    let mut page = Page::default();
    page.paragraph([if messages.count == 0 { words::why_empty(messages, outline) } else { words::summary(messages) }]);
    messages.times.iter().for_each(|times| add_times(&mut page, times));
    if !messages.protocol_changes.is_empty() {
        page.paragraph(messages.protocol_changes.iter().map(words::change));
    }
    add_tiny(&mut page, messages, outline, top);
    for slow in messages.outliers.iter().take(top) {
        let message = &slow.message;
        let sentence = format!(
            "{}: {} took {} instead of {}.",
            words::route(outline, Level::Thread, message.sender, message.receiver),
            units::bytes(message.bytes as f64),
            units::duration(message.transfer.duration() as f64),
            units::duration(slow.usual_ns)
        );
        page.paragraph([
            sentence,
            format!("    {}", arguments.source.link(&trace, &words::place_of(outline, message))),
        ]);
    }
    arguments.format.print_page(&Report { from_ns: range.start, to_ns: range.end, messages }, page)
}

fn add_table<const N: usize>(page: &mut Page, header: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) {
    if rows.len() > 0 {
        page.table([header.map(str::to_owned)].into_iter().chain(rows));
    }
}

fn add_times(page: &mut Page, times: &MessageTimes) {
    let size = |size: &MessageSize| {
        let [low, median, high, slowest] =
            [size.lower_quartile_ns, size.median_ns, size.upper_quartile_ns, size.slowest_ns as f64]
                .map(units::duration);
        [words::sizes(size.least_bytes, size.most_bytes), units::count(size.count), low, median, high, slowest]
    };
    let header = [times.locality.title(), "Messages", "Lower quartile", "Median", "Upper quartile", "Slowest"];
    add_table(page, header, times.sizes.iter().map(size));
    let fit = |fit: &MessageFit| {
        [words::sizes(fit.least_bytes, fit.most_bytes), units::duration(fit.latency_ns), words::bandwidth(fit)]
    };
    add_table(page, ["Fit for", "Latency", "Bandwidth"], times.fits.iter().map(fit));
}

fn add_tiny(page: &mut Page, messages: &Messages, outline: &Outline, top: usize) {
    let sites = messages.tiny_sites.iter().take(top);
    let tiny = format!("Up to {} B", Messages::TINY_BYTES);
    add_table(
        page,
        ["Sent from", &tiny, "Empty", "Time in calls"],
        sites.map(|it| [it.name.clone(), units::count(it.count), units::count(it.empty), units::duration(it.call_ns)]),
    );
    let pairs = messages.empty_pairs.iter().take(top);
    let rows = pairs.map(|it| [words::route(outline, Level::Task, it.sender, it.receiver), units::count(it.count)]);
    add_table(page, ["Pair", "Empty"], rows);
}
