//! `weft findings`

use anyhow::Result;
use serde::Serialize;
use trace_core::query::{Efficiency, Finding, FindingsQuery};

use super::report::{Format, Page};
use super::source::Analysed;
use crate::advice::{self, Advice};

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
    healthy: bool,
    verdict: String,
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
    let (outline, found) = (trace.outline(), trace.ask(FindingsQuery(range))?);
    let list = |finding| Listed {
        finding,
        advice: Advice::on(outline, finding),
        command: arguments.source.link(&advice::evidence(outline, finding)),
    };
    let report = Report {
        from_ns: found.range.start,
        to_ns: found.range.end,
        healthy: found.is_healthy,
        verdict: advice::verdict(&found),
        efficiency: found.efficiency.as_ref(),
        findings: found.findings.iter().map(list).collect(),
    };
    let mut page = Page::default();
    page.paragraph([&report.verdict]);
    for (Listed { finding, advice, command }, number) in report.findings.iter().zip(1..) {
        let title = format!("{number}. {} ({})", advice.title, advice::gain(finding, &found));
        page.paragraph([
            title,
            format!("   {}", advice.what),
            format!("   Try: {}", advice.remedy),
            format!("   {command}"),
        ]);
    }
    arguments.format.print_page(&report, page)
}
