//! The page's half: sends the input to the worker, and paints the last frame that came back.

use std::sync::Arc;

use eframe::{WebGlContextOption, WebOptions, WebRunner};
use egui::epaint::Mesh;
use egui::{Context, PlatformOutput, RawInput, Rect, TextureId, Ui};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;

use super::frame::Frame;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn send_input(input: &[u8]);
}

#[wasm_bindgen]
pub struct Canvas(WebRunner);

#[wasm_bindgen]
impl Canvas {
    pub async fn start(element: web_sys::HtmlCanvasElement) -> Result<Canvas, JsValue> {
        let options =
            WebOptions { webgl_context_option: WebGlContextOption::WebGl2, dithering: false, ..Default::default() };
        let create = |it: &eframe::CreationContext| -> Box<dyn eframe::App> {
            it.egui_ctx.options_mut(|options| options.zoom_with_keyboard = false);
            Box::new(Painter { context: it.egui_ctx.clone(), ..Painter::default() })
        };
        let runner = WebRunner::new();
        runner.start(element, options, Box::new(move |it| Ok(create(it)))).await?;
        Ok(Self(runner))
    }

    pub fn show(&self, frame: &[u8]) -> Result<(), JsError> {
        let frame = rmp_serde::from_slice(frame)?;
        self.0.app_mut::<Painter>().into_iter().next().map(|mut painter| painter.take(frame)).unwrap_or_default();
        Ok(())
    }

    /// Asks the worker for a frame, although there is no input.
    pub fn wake(&self) {
        if let Some(mut painter) = self.0.app_mut::<Painter>() {
            painter.is_woken = true;
            painter.send();
        }
    }
}

#[derive(Default)]
struct Painter {
    context: Context,
    /// All that has happened since the last was sent.
    input: RawInput,
    /// The size in points and the pixels for each, as they were last sent.
    sent_screen: Option<(Rect, Option<f32>)>,
    is_woken: bool,
    /// The worker owes a frame. Meanwhile the input gathers, so that it never falls behind.
    is_waiting: bool,
    output: PlatformOutput,
    meshes: Vec<(Rect, Arc<Mesh>)>,
    /// From the worker's numbers to the page's.
    textures: FxHashMap<TextureId, TextureId>,
    freed: Vec<TextureId>,
}

impl Painter {
    fn send(&mut self) {
        let screen = self.input.screen_rect.map(|rect| (rect, self.input.viewport().native_pixels_per_point));
        let has_news = self.is_woken || !self.input.events.is_empty() || screen != self.sent_screen;
        if has_news && !self.is_waiting && screen.is_some() {
            self.input.time = Some(eframe::web::now_sec());
            send_input(&rmp_serde::to_vec_named(&self.input).unwrap_or_default());
            self.input.events.clear();
            (self.sent_screen, self.is_woken, self.is_waiting) = (screen, false, true);
        }
    }

    fn take(&mut self, mut frame: Frame) {
        let manager = self.context.tex_manager();
        // The frame before this one was the last to use them.
        let freed = std::mem::replace(&mut self.freed, frame.freed);
        freed.iter().filter_map(|id| self.textures.remove(id)).for_each(|own| manager.write().free(own));
        for (id, change) in frame.textures.iter().map(|texture| (texture.id, texture.unpack())) {
            match self.textures.get(&id) {
                Some(&own) => manager.write().set(own, change),
                None => {
                    _ = self.textures.insert(id, manager.write().alloc(String::new(), change.image, change.options))
                }
            }
        }
        let own = |mesh: Mesh| Some(Arc::new(Mesh { texture_id: *self.textures.get(&mesh.texture_id)?, ..mesh }));
        self.meshes = frame.meshes.iter().filter_map(|it| Some((it.clip, own(it.unpack())?))).collect();
        frame.output.commands.splice(..0, self.output.commands.drain(..));
        (self.output, self.is_waiting) = (frame.output, false);
        self.context.set_zoom_factor(frame.zoom_factor);
        self.context.request_repaint();
        self.send();
    }
}

impl eframe::App for Painter {
    fn raw_input_hook(&mut self, _: &Context, input: &mut RawInput) {
        // The page's own egui would animate for the events, and has nothing to show for them.
        let events = std::mem::take(&mut input.events);
        self.input.append(RawInput { events, ..input.clone() });
        self.send();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let painter = ui.ctx().layer_painter(egui::LayerId::background());
        self.meshes.iter().for_each(|(clip, mesh)| _ = painter.with_clip_rect(*clip).add(Arc::clone(mesh)));
        ui.ctx().output_mut(|output| {
            (output.cursor_icon, output.ime) = (self.output.cursor_icon, self.output.ime);
            output.commands.append(&mut self.output.commands);
        });
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }
}
