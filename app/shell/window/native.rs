//! Opens the window on the desktop, or says why it cannot.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::wgpu::DeviceType;
use resvg::{tiny_skia, usvg};

use super::Window;
use crate::jobs::priority;
use crate::shell::places::Places;

/// Returns when the window has closed. The error says what is missing and how to get it.
pub fn run(prepare: impl FnOnce(&mut Window, &egui::Context)) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("weft")
        .with_icon(icon().unwrap_or_default())
        .with_inner_size([1_500.0, 940.0])
        .with_min_inner_size([640.0, 420.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };

    // The window libraries panic when a system library is missing. Until the window is up, that is no fault of ours.
    let is_up = Arc::new(AtomicBool::new(false));
    let (usual_hook, reports_panics) = (panic::take_hook(), Arc::clone(&is_up));
    panic::set_hook(Box::new(move |panic| {
        if reports_panics.load(Relaxed) {
            usual_hook(panic);
        }
    }));
    let create: eframe::AppCreator = Box::new(|creation| {
        is_up.store(true, Relaxed);
        if creation.wgpu_render_state.as_ref().is_some_and(|it| it.adapter.get_info().device_type == DeviceType::Cpu) {
            priority::note_software_drawing(&creation.egui_ctx);
        }
        let mut window = Window::new(&creation.egui_ctx, Places::of_user());
        prepare(&mut window, &creation.egui_ctx);
        Ok(Box::new(window))
    });
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("Weft", options, create)));
    let was_up = is_up.swap(true, Relaxed);
    match outcome {
        Ok(Ok(())) => Ok(()),
        Err(panic) if was_up => panic::resume_unwind(panic),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(missing_library(cause.unwrap_or("no cause was given")))
        }
        Ok(Err(eframe::Error::Wgpu(cause))) => Err(format!(
            "no graphics driver works ({cause}).\nOn Debian or Ubuntu, install libvulkan1 and mesa-vulkan-drivers; they work without a GPU."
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

fn icon() -> Option<egui::IconData> {
    let svg = include_str!("../../../assets/desktop/weft.svg");
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &usvg::Resolvers::default()).ok()?;
    let mut pixmap = tiny_skia::Pixmap::new(tree.size().width() as u32, tree.size().height() as u32)?;
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    Some(egui::IconData { width: pixmap.width(), height: pixmap.height(), rgba: pixmap.take_demultiplied() })
}

fn missing_library(cause: &str) -> String {
    format!(
        "a library is missing ({cause}).\nOn Debian or Ubuntu, install libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1."
    )
}
