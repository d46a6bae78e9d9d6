//! Keeps the window smooth while every core is busy: frames come first, then pictures, then analyses.

use std::time::Duration;

use egui::{Context, Id};
use rayon::{ThreadPool, ThreadPoolBuilder};
use thread_priority::{ThreadPriority, ThreadPriorityValue, set_current_thread_priority};

/// On the crate's scale. Both are below normal on every system; on Linux they are a niceness of 7 and 11.
const PICTURES: u8 = 28;
const ANALYSES: u8 = 19;

/// For a thread that works for the window.
pub fn give_way_to_frames() {
    lower_to(PICTURES);
}

/// Has no effect once the shared pool has been used.
pub fn start_shared_pool() {
    _ = ThreadPoolBuilder::new().start_handler(|_| give_way_to_frames()).build_global();
}

/// In the shared pool, a picture would queue behind the long jobs of an analysis.
pub fn analysis_pool() -> Option<ThreadPool> {
    ThreadPoolBuilder::new().start_handler(|_| lower_to(ANALYSES)).build().ok()
}

const DRAWN_IN_SOFTWARE: &str = "drawn in software";

/// Without a GPU, frames take the cores that the work needs.
pub fn note_software_drawing(context: &Context) {
    context.data_mut(|data| data.insert_temp(Id::unique(DRAWN_IN_SOFTWARE), ()));
}

/// Asks for a frame that only shows progress. Without a GPU such frames would slow the work, so they come seldom.
pub fn look_again_in(context: &Context, milliseconds: u64) {
    let is_costly = context.data(|data| data.get_temp::<()>(Id::unique(DRAWN_IN_SOFTWARE))).is_some();
    context.request_repaint_after(Duration::from_millis(milliseconds) * if is_costly { 10 } else { 1 });
}

/// If the system refuses, the work is done all the same.
fn lower_to(value: u8) {
    _ = ThreadPriorityValue::try_from(value).map(|it| set_current_thread_priority(ThreadPriority::Crossplatform(it)));
}

#[cfg(target_os = "linux")]
#[test]
fn work_gives_way_and_the_thread_that_asked_for_it_does_not() {
    let niceness = || {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit(')').next().unwrap().split_whitespace().nth(16).unwrap().parse::<i32>().unwrap()
    };
    let before = niceness();
    let picture = std::thread::spawn(move || {
        give_way_to_frames();
        niceness()
    });
    assert!(picture.join().unwrap() >= 7);
    assert!(analysis_pool().unwrap().install(niceness) >= 11);
    assert_eq!(niceness(), before);
}

#[test]
fn progress_is_drawn_seldom_without_a_gpu() {
    let context = Context::default();
    let delay = || {
        let frame = || {
            let mut output = context.run_ui(egui::RawInput::default(), |ui| look_again_in(ui.ctx(), 50));
            output.textures_delta.clear();
            output.viewport_output[&egui::ViewportId::ROOT].repaint_delay.as_millis()
        };
        // A new context asks for its first frames at once.
        [frame(), frame(), frame()][2]
    };
    assert!((1..=50).contains(&delay()));
    note_software_drawing(&context);
    assert!((400..=500).contains(&delay()));
}
