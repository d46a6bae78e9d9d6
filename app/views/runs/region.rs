//! The menu in which a run's region of interest is chosen.

use egui::{ComboBox, Ui};
use trace_core::model::units;

use super::OpenRun;
use crate::views::common::widgets::named;
use crate::workspace::Region;

pub const USUAL_REGIONS: [(Region, &str, &str); 3] = [
    (Region::WholeRun, "Whole run", "All but its start-up and its shut-down"),
    (Region::Zoom, "Zoom", "The time that its own timelines show"),
    (Region::Iterations, "Iterations", "From its first iteration to its last"),
];

/// Returns the region as the user has left it. `name` is the run's, for screen readers.
pub fn choose_region(ui: &mut Ui, run: &OpenRun, name: &str) -> Region {
    let mut chosen = run.in_series.region;
    let bookmarks = run
        .bookmarks
        .iter()
        .filter_map(|it| Some((Region::Range(it.range), it.label().filter(|_| it.range.duration() > 0)?)));
    let mut offered: Vec<(Region, String)> =
        USUAL_REGIONS.iter().map(|it| (it.0, it.1.to_owned())).chain(bookmarks).collect();
    // Its bookmark may have been deleted since.
    if let Region::Range(range) = chosen
        && offered.iter().all(|it| it.0 != chosen)
    {
        offered.push((chosen, units::exact_range(range)));
    }
    let shown = offered.iter().find(|it| it.0 == chosen).map_or("", |it| &it.1);
    let menu = ComboBox::from_id_salt(("region", run.source.path())).width(110.0).truncate().selected_text(shown);
    let menu = menu.show_ui(ui, |ui| {
        offered.iter().for_each(|(region, label)| _ = ui.selectable_value(&mut chosen, *region, label))
    });
    named(menu.response, &format!("Region of {name}"))
        .on_hover_text("The part of this run that is set beside the others. Its bookmarks are offered too");
    chosen
}
