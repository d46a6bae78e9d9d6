//! A signal with a lane for each row: states, MPI calls, useful duration.

mod emphasis;
mod fetch;
mod figure;
mod gutter;
mod layout;
mod options;
mod pane;
mod presets;
mod scale;
mod waits;

use egui::Ui;

use super::common::asker::Fetched;
use super::common::figure::Figure;
use super::common::preset::Preset;
use super::common::scene::Scene;
use super::common::sight::Sight;
use super::common::view::View;
use crate::workspace::ViewId;

pub use self::fetch::Slots;
pub use self::options::{Paint, TimelineView};
pub use self::pane::TimelinePane;
pub use self::presets::{call_stack_timeline, event_timeline};

impl View for TimelineView {
    const NAME: &'static str = "timeline";
    const PRESETS: &'static [Preset] = presets::PRESETS;
    type Pane = TimelinePane;

    fn show(&mut self, pane: &mut TimelinePane, ui: &mut Ui, id: ViewId, scene: &mut Scene) -> Fetched<()> {
        pane.show(ui, id, self, scene)
    }

    fn figure(&self, pane: &mut TimelinePane, sight: &mut Sight, figure: &mut Figure) -> Fetched<String> {
        figure::draw(self, &mut pane.slots, sight, figure)
    }

    fn caption(&mut self, pane: &TimelinePane, ui: &mut Ui, id: ViewId, scene: &mut Scene) {
        pane.show_caption(ui, id, self, scene);
    }
}
