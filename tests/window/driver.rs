//! Drives the real window without a display.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Theme, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, TestRenderer};
use trace_core::model::TimeRange;
use weft::shell::{Places, Window};

use crate::pictures::{self, Mismatches};

pub struct Driver {
    pub harness: Harness<'static, Window>,
    pub folder: tempfile::TempDir,
    pub mismatches: Mismatches,
}

impl Driver {
    pub fn new(theme: Theme) -> Self {
        Self::with_settings_in(theme, None)
    }

    /// Without a folder, it has settings of its own.
    pub fn with_settings_in(theme: Theme, settings: Option<&Path>) -> Self {
        Self::with_renderer(theme, settings, pictures::renderer())
    }

    pub fn with_renderer(theme: Theme, settings: Option<&Path>, renderer: impl TestRenderer + 'static) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let places = Places {
            page: None,
            cache_folder: folder.path().join("cache"),
            settings_file: Some(settings.unwrap_or(folder.path()).join("settings.json")),
            notes_folder: Some(settings.unwrap_or(folder.path()).join("notes")),
        };
        let builder = Harness::builder().with_size(vec2(1366.0, 768.0)).with_step_dt(0.05).with_render_cursor(false);
        let harness = builder.renderer(renderer).build_eframe(|creation| Window::new(&creation.egui_ctx, places));
        harness.ctx.set_theme(theme);
        let mut driver = Self { harness, folder, mismatches: Mismatches::default() };
        driver.settle();
        driver
    }

    pub fn with_sample(name: &str) -> Self {
        let mut driver = Self::new(Theme::Light);
        driver.click(name);
        driver
    }

    pub fn open(&mut self, path: &Path) {
        self.harness.state_mut().open(path.to_owned());
        self.settle();
    }

    /// Takes the first thing that the search box finds.
    pub fn search(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.type_and_enter(text);
    }

    /// Runs frames until every answer has come and has been drawn.
    pub fn settle(&mut self) {
        let mut quiet_frames = 0;
        self.wait_until(|driver| {
            quiet_frames = if driver.harness.state().is_busy() || driver.harness.ctx.has_requested_repaint() {
                0
            } else {
                quiet_frames + 1
            };
            quiet_frames > 4
        });
    }

    pub fn wait_until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(120), "the window hangs");
            self.harness.step();
            // Frames without a pause would take the cores from the work.
            std::thread::sleep(Duration::from_millis(if self.harness.state().is_busy() { 10 } else { 1 }));
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.count(text) > 0
    }

    pub fn count(&self, text: &str) -> usize {
        self.harness.query_all_by_label_contains(text).count()
    }

    /// The labels that hold `part`.
    pub fn texts(&self, part: &str) -> Vec<String> {
        self.harness.query_all_by_label_contains(part).filter_map(|node| node.value()).collect()
    }

    /// Clicks the last widget whose label starts so, which is the one on top if a menu is open.
    pub fn click(&mut self, label: &str) {
        let starts_so =
            |node: &egui_kittest::kittest::AccessKitNode| node.label().is_some_and(|it| it.starts_with(label));
        let exact = self.harness.query_all_by_label(label).last();
        let node =
            exact.or_else(|| self.harness.query_all_by(starts_so).last()).unwrap_or_else(|| panic!("no {label:?}"));
        node.click();
        self.settle();
    }

    pub fn rect(&self, label: &str) -> Rect {
        self.harness.get_all_by_label(label).next().unwrap().rect()
    }

    /// From top to bottom.
    pub fn rects(&self, label: &str) -> Vec<Rect> {
        let mut rects: Vec<Rect> = self.harness.get_all_by_label(label).map(|node| node.rect()).collect();
        rects.sort_by(|one, other| one.top().total_cmp(&other.top()));
        rects
    }

    /// The names of the widgets, as opposed to the texts, that hold `part`.
    pub fn labels(&self, part: &str) -> Vec<String> {
        self.harness.query_all_by_label_contains(part).filter_map(|node| node.accesskit_node().label()).collect()
    }

    /// The point that is `x` and `y` of the way across and down a view's plot.
    pub fn point(&self, view: &str, x: f32, y: f32) -> Pos2 {
        self.rect(&format!("{view} plot")).lerp_inside(vec2(x, y))
    }

    pub fn hover(&mut self, at: Pos2) {
        self.send([Event::PointerMoved(at)]);
    }

    pub fn click_at(&mut self, pos: Pos2, button: PointerButton) {
        let press = |pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.send([Event::PointerMoved(pos), press(true), press(false)]);
    }

    pub fn choose_in_menu(&mut self, view: &str, entry: &str) {
        self.click_at(self.point(view, 0.5, 0.5), PointerButton::Secondary);
        self.click(entry);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) {
        let press = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        let [start, middle, end] = [from, from.lerp(to, 0.5), to].map(Event::PointerMoved);
        let [hold, release] = [modifiers, Modifiers::NONE].map(Event::ModifiersChanged);
        self.send([hold, start, press(from, true), middle, end, press(to, false), release]);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn type_and_enter(&mut self, text: &str) {
        self.send([Event::Text(text.to_owned())]);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.harness.event(event);
            self.harness.step();
        }
        self.settle();
    }

    pub fn time(&self, view: &str) -> TimeRange {
        self.harness.state().in_sight(view).unwrap().0
    }

    pub fn lanes(&self, view: &str) -> Range<usize> {
        self.harness.state().in_sight(view).unwrap().1
    }

    /// The text and the place of every widget.
    pub fn widgets(&self) -> Vec<(String, Option<egui::accesskit::Rect>)> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        nodes.map(|node| (node.label().into_iter().chain(node.value()).collect(), node.bounding_box())).collect()
    }
}

/// Asserts that `range` is from `start` to `end` of the way through `whole`, to within a pixel or two.
#[track_caller]
pub fn assert_part(range: TimeRange, whole: TimeRange, [start, end]: [f64; 2]) {
    let share = |time: i64| (time - whole.start) as f64 / whole.duration() as f64;
    let found = [share(range.start), share(range.end)];
    assert!((found[0] - start).abs() < 0.004 && (found[1] - end).abs() < 0.004, "{found:?} is not {start} to {end}");
}
