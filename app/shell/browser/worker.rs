//! The worker's half: the whole window, which draws into meshes and runs its jobs between the frames.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Context, Event, RawInput, ViewportCommand};
use serde_json::json;
use trace_core::fs::{self, File};
use wasm_bindgen::prelude::*;

use super::frame::Frame;
use crate::jobs::clock::Stopwatch;
use crate::jobs::turns::{self, Urgency};
use crate::shell::link::Link;
use crate::shell::{Places, Window};
use crate::system::inputs::worth_opening;

/// An analysis starts only when the user has not zoomed or typed for this long, since no frame is drawn until it ends.
const PAUSE: Duration = Duration::from_millis(400);
/// Short turns follow each other for this long, so that all views of a zoom come in one frame.
const BATCH: Duration = Duration::from_millis(25);

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch)]
    fn read(file: u32, offset: f64, buffer: &mut [u8]) -> Result<(), JsValue>;
    fn download(name: &str, bytes: &[u8]);
    fn keep(path: &str, text: Option<String>);
    fn show_progress(share: f64);
    fn set_title(title: &str);
    fn repaint_in(milliseconds: f64);
    fn note_panic(message: &str);
}

struct Host;

impl trace_core::page::Page for Host {
    fn read(&self, file: u32, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let why = "the browser can no longer read it, perhaps because it has changed; drop it on the page again";
        read(file, offset as f64, buffer).map_err(|_| io::Error::other(why))
    }

    fn changed(&self, path: &Path, bytes: Option<&[u8]>) {
        if path.starts_with(fs::KEPT_FOLDER) {
            keep(&path.to_string_lossy(), bytes.map(|bytes| String::from_utf8_lossy(bytes).into_owned()));
        } else if let Some((name, bytes)) = path.file_name().zip(bytes) {
            download(&name.to_string_lossy(), bytes);
        }
    }

    fn show_progress(&self, done: u64, total: u64) {
        show_progress(done as f64 / total.max(1) as f64);
    }
}

/// Gives Weft a file that an earlier visit or another tab has written or, without a text, removed.
#[wasm_bindgen]
pub fn restore(path: &str, text: Option<String>) -> Result<(), JsError> {
    let (path, mut file) = (Path::new(path), File::default());
    match text {
        Some(text) => file.write_all(text.as_bytes()).map(|()| fs::put(path, &file))?,
        None => fs::forget(path),
    }
    Ok(())
}

#[wasm_bindgen]
pub struct App {
    context: Context,
    window: Window,
    last_input: Stopwatch,
    widgets: Option<egui::accesskit::TreeUpdate>,
}

#[wasm_bindgen]
impl App {
    /// `address` is the page's, without its query.
    #[wasm_bindgen(constructor)]
    pub fn new(address: String) -> Self {
        std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
        trace_core::page::set(&Host);
        let context = Context::default();
        context.set_request_repaint_callback(|it| repaint_in(it.delay.as_secs_f64() * 1e3));
        let window = Window::new(&context, Places { page: Some(address), ..Places::of_user() });
        Self { context, window, last_input: Stopwatch::start(), widgets: None }
    }

    /// Takes files of the user's, which the host knows by the numbers from `first` on. They replace those with the same
    /// first part of their paths. Returns those parts.
    pub fn add_files(&self, first: u32, paths: Vec<String>, sizes: Vec<f64>) -> Vec<String> {
        let mut tops: Vec<String> = paths.iter().filter_map(|path| path.split('/').next()).map(str::to_owned).collect();
        tops.sort();
        tops.dedup();
        tops.iter().for_each(|top| fs::forget(Path::new(top)));
        for ((path, size), number) in paths.iter().zip(sizes).zip(first..) {
            fs::put(Path::new(path), &File::of_user(number, size as u64));
        }
        tops
    }

    pub fn open(&mut self, names: Vec<String>) {
        let paths: Vec<PathBuf> = names.iter().map(|name| Path::new(fs::USERS_FOLDER).join(name)).collect();
        worth_opening(paths).into_iter().for_each(|path| self.window.open(path));
        self.context.request_repaint();
    }

    /// The files that the link names have been added.
    pub fn follow(&mut self, query: &str) {
        self.window.follow(Link::parse(query));
        self.context.request_repaint();
    }

    pub fn frame(&mut self, input: &[u8]) -> Result<Vec<u8>, JsError> {
        let input: RawInput = rmp_serde::from_slice(input)?;
        let is_dragging = self.context.input(|input| input.pointer.any_down());
        if input
            .events
            .iter()
            .any(|event| is_dragging || !matches!(event, Event::PointerMoved(_) | Event::MouseMoved(_)))
        {
            self.last_input = Stopwatch::start();
        }
        let mut output = self.context.run_ui(input, |ui| self.window.show(ui));
        for command in output.viewport_output.into_values().flat_map(|viewport| viewport.commands) {
            if let ViewportCommand::Title(title) = command {
                set_title(&title);
            }
        }
        self.widgets = output.platform_output.accesskit_update.take();
        output.platform_output.events.clear();
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        let frame = Frame::new(output.platform_output, self.context.zoom_factor(), output.textures_delta, &primitives);
        Ok(rmp_serde::to_vec_named(&frame)?)
    }

    /// Does some of the work that waits. Returns the milliseconds until there is more, if there will be.
    pub fn work(&mut self) -> Option<f64> {
        let (started, unrest) = (Stopwatch::start(), PAUSE.saturating_sub(self.last_input.elapsed()));
        let has_worked = turns::take(if unrest.is_zero() { Urgency::Analysis } else { Urgency::Job });
        while started.elapsed() < BATCH && turns::take(Urgency::Table) {}
        turns::next_due().map(|due| if has_worked { due } else { due.max(unrest) }.as_secs_f64() * 1e3)
    }

    /// The labels and the places of the last frame's widgets, as JSON, for the tests. The first call turns them on.
    pub fn describe(&self) -> String {
        self.context.enable_accesskit();
        self.widgets.is_none().then(|| self.context.request_repaint());
        let widgets = self.widgets.iter().flat_map(|tree| &tree.nodes).filter_map(|(_, node)| {
            let (text, rect) = (node.label().or(node.value())?, node.bounds()?);
            Some(json!({ "text": text, "rect": [rect.x0, rect.y0, rect.x1, rect.y1] }))
        });
        let is_busy = self.widgets.is_none() || self.window.is_busy();
        json!({ "isBusy": is_busy, "widgets": Vec::from_iter(widgets) }).to_string()
    }
}
