//! Opens the window on the desktop, or says why it cannot.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::wgpu::{Adapter, Backends, DeviceDescriptor, DeviceType, Instance, Limits};
use egui::Ui;
use resvg::{tiny_skia, usvg};

use super::{Window, console};
use crate::shell::places::Places;
use crate::shell::software::{self, Application};

/// Returns when the window has closed. The error says what is missing and how to get it.
pub fn run(prepare: impl FnOnce(&mut Window, &egui::Context)) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("weft")
        .with_icon(icon().unwrap_or_default())
        .with_inner_size([1_500.0, 940.0])
        .with_min_inner_size([640.0, 420.0]);

    // The window libraries panic when a system library is missing. Until the window is up, that is no fault of ours.
    let is_up = Arc::new(AtomicBool::new(false));
    let (usual_hook, reports_panics) = (panic::take_hook(), Arc::clone(&is_up));
    panic::set_hook(Box::new(move |panic| {
        if reports_panics.load(Relaxed) {
            usual_hook(panic);
        }
    }));
    let create = |context: &egui::Context| {
        is_up.store(true, Relaxed);
        console::close_if_own();
        let mut window = Window::new(context, Places::of_user());
        prepare(&mut window, context);
        window
    };
    let open = || match uses_gpu() {
        true => {
            let options = eframe::NativeOptions { viewport, ..Default::default() };
            Ok(eframe::run_native("Weft", options, Box::new(|it| Ok(Box::new(create(&it.egui_ctx)))))?)
        }
        false => software::run(viewport.with_title("Weft"), create),
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(open));
    let was_up = is_up.swap(true, Relaxed);
    match outcome {
        Ok(Ok(())) => Ok(()),
        Err(panic) if was_up => panic::resume_unwind(panic),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(missing_library(cause.unwrap_or("no cause was given")))
        }
        Ok(Err(cause)) if matches!(cause.downcast_ref(), Some(eframe::Error::Wgpu(_))) => Err(format!(
            "the graphics driver does not work ({cause}).
Set WEFT_DRAW=cpu to draw without it."
        )),
        Ok(Err(cause)) if was_up || cause.is::<softbuffer::SoftBufferError>() => Err(format!(
            "the display takes no pictures ({cause}).
Set WEFT_DRAW=gpu to draw through a graphics driver."
        )),
        // winit keeps its errors' kinds private, and starts their text with a place in its source.
        Ok(Err(cause)) if cause.to_string().contains(" librar") => {
            Err(missing_library(cause.to_string().rsplit(": ").next().unwrap_or_default()))
        }
        Ok(Err(_)) => {
            Err("there is no display.\nOn a cluster, log in with `ssh -X`, or open the trace on your own machine."
                .to_owned())
        }
    }
}

/// A software driver counts as no GPU, and so does one that fails when it is opened. `WEFT_DRAW` overrides the choice.
fn uses_gpu() -> bool {
    match std::env::var("WEFT_DRAW").as_deref() {
        Ok("gpu") => true,
        Ok("cpu") => false,
        _ => {
            let adapters = pollster::block_on(Instance::default().enumerate_adapters(Backends::all()));
            let least = DeviceDescriptor { required_limits: Limits::downlevel_webgl2_defaults(), ..Default::default() };
            let opens = |adapter: &Adapter| pollster::block_on(adapter.request_device(&least)).is_ok();
            adapters.iter().any(|adapter| adapter.get_info().device_type != DeviceType::Cpu && opens(adapter))
        }
    }
}

fn icon() -> Option<egui::IconData> {
    let svg = include_str!("../../../assets/desktop/weft.svg");
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &usvg::Resolvers::default()).ok()?;
    let mut pixmap = tiny_skia::Pixmap::new(tree.size().width() as u32, tree.size().height() as u32)?;
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    Some(egui::IconData { width: pixmap.width(), height: pixmap.height(), rgba: pixmap.take_demultiplied() })
}

fn missing_library(cause: &str) -> String {
    format!(
        "a library is missing ({cause}).\nOn Debian or Ubuntu, install libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1; \
         for Wayland, libwayland-client0."
    )
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn on_exit(&mut self) {
        self.close();
    }
}

impl Application for Window {
    fn show(&mut self, ui: &mut Ui) {
        Self::show(self, ui);
    }

    fn close(&mut self) {
        self.figures.finish();
        self.workspaces.close(&mut self.tabs);
    }
}
