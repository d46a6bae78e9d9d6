//! `weft findings`

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use trace_core::query::{Advice, Efficiency, Finding, FindingsQuery, Heading, LeftOut, WaitSummaryQuery};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::views::findings::{evidence, ledger};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Analysed,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    from_ns: i64,
    to_ns: i64,
    left_out: &'a [LeftOut],
    healthy: Option<bool>,
    verdict: String,
    /// The nanoseconds of all threads under each heading.
    ledger: Option<BTreeMap<Heading, u64>>,
    efficiency: Option<&'a Efficiency>,
    findings: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    #[serde(flatten)]
    advice: Advice,
    command: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (trace, range) = arguments.source.open()?;
    arguments.source.warn_of_gaps(&trace, range)?;
    let (outline, found) = (trace.outline(), trace.ask(FindingsQuery(arguments.source.scope(range)))?);
    let list = |finding| Listed {
        finding,
        advice: Advice::on(outline, finding),
        command: arguments.source.link(&trace, &evidence::of_finding(outline, finding)),
    };
    let judged = &found.ledger.judged;
    let report = Report {
        from_ns: judged.range.start,
        to_ns: judged.range.end,
        left_out: &judged.left_out,
        ledger: found
            .efficiency
            .as_ref()
            .map(|_| found.ledger.entries.iter().map(|it| (it.heading, it.total_ns)).collect()),
        healthy: found.is_healthy,
        verdict: found.verdict(),
        efficiency: found.efficiency.as_ref(),
        findings: found.findings.iter().map(list).collect(),
    };
    let mut page = Page::default();
    let basis = found.efficiency.as_ref().map(|_| [ledger::in_words(&found.ledger), judged.sentence()]);
    let inference = trace.ask(WaitSummaryQuery(range))?.inference_in_words();
    page.paragraph([report.verdict.clone()].into_iter().chain(basis.into_iter().flatten()).chain(inference));
    for (Listed { finding, advice, command }, number) in report.findings.iter().zip(1..) {
        let title = format!("{number}. {} ({})", advice.title, found.gain_in_words(finding));
        page.paragraph([
            title,
            format!("   {}", advice.what),
            format!("   Try: {}", advice.remedy),
            format!("   {command}"),
        ]);
    }
    arguments.format.print_page(&report, page)
}
