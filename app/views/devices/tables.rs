//! The three tables, for the window, for figures and for `weft gpu`.

use trace_core::model::{Time, units};
use trace_core::query::{Devices, Gap, Idleness, WorkKind};

use super::List;
use crate::views::common::table::{Cell, Column, Row, Table};
use crate::workspace::Place;

const WIDTH: f32 = 74.0;

impl List {
    pub fn table(self, found: &Devices) -> Table<'_> {
        match self {
            Self::Devices => devices(found),
            Self::Kernels => kernels(found),
            Self::Gaps => gaps(found),
        }
    }
}

/// The wait that explains a gap is that of the stream which ends it.
pub fn place_of(gap: &Gap) -> Place {
    Place::of_wait(gap.thread, gap.range.start)
}

fn time(time: Time) -> String {
    units::duration(time as f64)
}

fn numbers(columns: &[(&str, &str)]) -> Vec<Column> {
    columns.iter().map(|&(title, about)| Column::right(title, WIDTH, about).shrinking()).collect()
}

fn devices(found: &Devices) -> Table<'_> {
    let columns = numbers(&[
        ("Span", "From the first kernel or copy to the last"),
        ("Compute", "A kernel runs that is no collective"),
        ("Collectives", "A kernel of NCCL or RCCL runs. That includes its waiting for other ranks"),
        ("Overlap", "The share of the collectives' time in which another kernel runs too"),
        ("Copies", "Data is copied or filled"),
        ("Idle", "No stream has work. The next three columns say why"),
        ("For host", Idleness::Host.words()),
        ("Between", Idleness::BetweenKernels.words()),
        ("Other", Idleness::Other.words()),
    ]);
    Table::new(Column::left("GPU", 90.0, ""), columns, found.devices.len(), |place| {
        let it = &found.devices[place];
        let part = |ns: Time| Cell { share: ns as f64 / it.span_ns.max(1) as f64, ..time(ns).into() };
        let overlap = (it.communication_ns > 0)
            .then(|| units::whole_percent(it.overlapped_ns as f64 / it.communication_ns as f64));
        let first = [
            time(it.span_ns).into(),
            part(it.compute_ns),
            part(it.communication_ns),
            overlap.unwrap_or_default().into(),
        ];
        let rest =
            [it.copy_ns, it.idle_ns, it.idle_for_host_ns, it.idle_between_kernels_ns, it.idle_otherwise_ns].map(part);
        let about = format!("{}.\nClick for its longest gap", units::counted(it.operations, "operation"));
        Row { about, ..Row::new(&it.name, first.into_iter().chain(rest)) }
    })
}

fn kernels(found: &Devices) -> Table<'_> {
    let all: f64 = found.kernels.iter().map(|it| it.total_ns as f64).sum();
    let columns = numbers(&[
        ("Kind", ""),
        ("Calls", ""),
        ("Time", "Over all GPUs"),
        ("Share", "Of the time of all kernels and copies"),
        ("Mean", ""),
        ("Longest", ""),
    ]);
    Table::new(Column::left("Kernel", 160.0, ""), columns, found.kernels.len(), move |place| {
        let (it, total) = (&found.kernels[place], found.kernels[place].total_ns as f64);
        let kind = match it.kind {
            WorkKind::Compute => "compute",
            WorkKind::Communication => "collective",
            WorkKind::Copy => "copy",
            WorkKind::Other => "other",
        };
        let (share, mean) = (total / all.max(1.0), units::duration(total / it.calls as f64));
        let cells = [
            kind.to_owned(),
            units::count(it.calls),
            units::duration(total),
            units::percent(share),
            mean,
            time(it.longest.1.duration()),
        ];
        Row { share, about: "Click to show it wherever it runs".to_owned(), ..Row::new(&it.name, cells) }
    })
}

fn gaps(found: &Devices) -> Table<'_> {
    let columns =
        [Column::left("GPU", 90.0, "").shrinking()].into_iter().chain(numbers(&[("Start", ""), ("Length", "")]));
    Table::new(Column::left("Why it idles", 160.0, ""), columns, found.gaps.len(), |place| {
        let it = &found.gaps[place];
        let why = it.host_function.as_ref().map_or(it.why.words().to_owned(), |name| format!("The host is in {name}"));
        let start = units::time_at_scale(it.range.start, found.judged.range.duration());
        let share = it.range.duration() as f64 / found.gaps[0].range.duration() as f64;
        let row = Row::new(why, [found.devices[it.device].name.clone(), start, time(it.range.duration())]);
        Row { share, about: "Click to follow it to its cause".to_owned(), ..row }
    })
}
