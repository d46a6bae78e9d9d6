//! The lines of the program around a selection, where its file is at hand.

use std::path::Path;

use egui::{Label, RichText, ScrollArea, Ui};
use trace_core::fs;
use trace_core::query::SourceLine;

use crate::labs::is_lab;

const LINES_AROUND: u32 = 4;

/// A trace can name any file, also a huge one or a device.
const MOST_MIB: u64 = 8;

/// Keeps the excerpt of the last place that was shown.
#[derive(Default)]
pub struct SourceCode {
    place: Option<SourceLine>,
    lines: Vec<(u32, String)>,
}

impl SourceCode {
    pub fn show(&mut self, ui: &mut Ui, place: &SourceLine, trace: &Path) {
        if self.place.as_ref() != Some(place) {
            *self = Self { place: Some(place.clone()), lines: excerpt(place, trace).unwrap_or_default() };
        }
        ScrollArea::horizontal().id_salt("source").show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (number, line) in &self.lines {
                let text = RichText::new(format!("{number:>4} {line}")).monospace().size(11.0);
                ui.add(
                    Label::new(if *number == place.line {
                        text.color(ui.visuals().hyperlink_color)
                    } else {
                        text.weak()
                    })
                    .extend(),
                );
            }
        });
    }
}

/// Traces get copied to other machines, so the file is looked for where it was, and then by its name beside
/// the trace and above it.
fn excerpt(place: &SourceLine, trace: &Path) -> Option<Vec<(u32, String)>> {
    let (recorded, trace) = (Path::new(&place.file), fs::absolute(trace).ok()?);
    let near = trace
        .ancestors()
        .skip(1)
        .take(2)
        .flat_map(|folder| [folder.join(recorded), folder.join(recorded.file_name().unwrap_or_default())]);
    let is_file = |path: &Path| fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
    // A trace that comes with a lab must not lead out of the lab's folder.
    let lab = trace.ancestors().skip(1).find(|folder| is_lab(folder)).and_then(|folder| fs::canonicalize(folder).ok());
    let is_allowed =
        |path: &Path| lab.as_ref().is_none_or(|lab| fs::canonicalize(path).is_ok_and(|it| it.starts_with(lab)));
    let path = near.chain([recorded.to_owned()]).find(|path| is_file(path) && is_allowed(path))?;
    let text = trace_core::text::read(&path, MOST_MIB).ok()?.text;
    let lines = (1..).zip(text.lines()).filter(|(number, _)| place.line.abs_diff(*number) <= LINES_AROUND);
    Some(lines.map(|(number, line)| (number, line.replace('\t', "    ").chars().take(200).collect())).collect())
}
