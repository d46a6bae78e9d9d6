//! Draws the window, and compares the picture with the one that was accepted.

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use eframe::egui_wgpu::{RenderState, Renderer, RendererOptions, WgpuSetupExisting};
use eframe::wgpu::{Adapter, Backend, Backends, Instance, TextureFormat};
use egui::mutex::RwLock;
use egui::{Align2, Color32, Event, FontId, vec2};
use egui_kittest::wgpu::WgpuTestRenderer;
use egui_kittest::{Harness, LazyRenderer, SnapshotOptions, try_image_snapshot_options};
use image::RgbaImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::driver::Driver;

/// How far a pixel's colour may be off, as a squared distance: four of the 255 steps of grey. That allows for rounding
/// in another version of Mesa, and for a letter's place in the font's texture. No pixel may be further off.
const THRESHOLD: f32 = 10.0;

/// One device serves all tests, since it is slow to start.
static DEVICE: LazyLock<Option<WgpuSetupExisting>> = LazyLock::new(|| {
    let instance = Instance::default();
    let adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    let adapter = adapters.into_iter().min_by_key(|adapter| !is_lavapipe(adapter))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Some(WgpuSetupExisting { instance, adapter, device, queue })
});

/// Mesa's software driver for Vulkan, which drew the accepted pictures.
fn is_lavapipe(adapter: &Adapter) -> bool {
    let info = adapter.get_info();
    info.backend == Backend::Vulkan && info.name.starts_with("llvmpipe")
}

/// It needs a driver only once a picture is taken.
pub fn renderer() -> LazyRenderer {
    LazyRenderer::new(|| {
        let WgpuSetupExisting { instance, adapter, device, queue } = DEVICE.clone().unwrap();
        let (target_format, available_adapters) = (TextureFormat::Rgba8Unorm, Vec::new());
        let renderer = Arc::new(RwLock::new(Renderer::new(&device, target_format, RendererOptions::PREDICTABLE)));
        let state = RenderState { adapter, available_adapters, instance, device, queue, target_format, renderer };
        WgpuTestRenderer::from_render_state(state)
    })
}

fn can_draw(what: &str) -> bool {
    if DEVICE.is_none() {
        assert!(std::env::var_os("CI").is_none(), "there is no graphics driver; install mesa-vulkan-drivers");
        eprintln!("skipped {what}: there is no graphics driver");
    }
    DEVICE.is_some()
}

fn options(folder: &Path) -> SnapshotOptions {
    SnapshotOptions::new().output_path(folder).threshold(THRESHOLD).max_failed_pixels(0)
}

/// Compares with `folder/NAME.png` or, if `UPDATE_SNAPSHOTS` is set, replaces that where it differs.
pub fn compare(picture: &RgbaImage, folder: &Path, name: &str) -> Result<(), String> {
    let file = folder.join(format!("{name}.png"));
    let accepted = fs::read(&file).ok();
    try_image_snapshot_options(picture, name, &options(folder)).map_err(|error| error.to_string())?;
    if fs::read(&file).ok() != accepted {
        // The harness writes quickly, in several times the bytes, and every accepted picture stays in git for good.
        let encoder =
            PngEncoder::new_with_quality(fs::File::create(&file).unwrap(), CompressionType::Best, FilterType::NoFilter);
        picture.write_with_encoder(encoder).unwrap();
        ["old.png", "diff.png"].into_iter().for_each(|extension| _ = fs::remove_file(file.with_extension(extension)));
    }
    Ok(())
}

impl Driver {
    /// The window's pixels, without the pointer, if there is a driver to draw them.
    pub fn picture(&mut self) -> Option<RgbaImage> {
        self.send([Event::PointerGone]);
        can_draw("a picture").then(|| self.harness.render().unwrap())
    }

    /// Compares the window with `folder/NAME.png`. The test goes on to its other pictures, and fails at its end.
    pub fn snapshot_in(&mut self, folder: &Path, name: &str) {
        let Some(picture) = self.picture() else { return };
        for place in [self.folder.path().file_name().unwrap().to_str().unwrap(), env!("CARGO_MANIFEST_DIR")] {
            let shown = self.widgets().into_iter().find(|(text, _)| text.contains(place));
            assert_eq!(shown, None, "{name} shows a path, which is another on each machine");
        }
        if DEVICE.as_ref().is_some_and(|device| is_lavapipe(&device.adapter)) {
            return self.mismatches.0.extend(compare(&picture, folder, name).err());
        }
        let is_installable = cfg!(target_os = "linux");
        assert!(
            !is_installable || std::env::var_os("CI").is_none(),
            "there is no lavapipe; install mesa-vulkan-drivers"
        );
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        picture.save(&file).unwrap();
        eprintln!("skipped comparing {}: it was not drawn by Mesa's lavapipe", file.display());
    }
}

/// What has differed in a test so far. It fails the test when it is dropped.
#[derive(Default)]
pub struct Mismatches(pub Vec<String>);

impl Drop for Mismatches {
    fn drop(&mut self) {
        assert!(self.0.is_empty() || std::thread::panicking(), "{}", self.0.join("\n"));
    }
}

/// Whether a picture would fail against another, or replace it.
pub fn differ(accepted: &RgbaImage, new: &RgbaImage) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("accepted.png");
    accepted.save(&file).unwrap();
    let before = fs::read(&file).unwrap();
    compare(new, folder.path(), "accepted").is_err() || fs::read(&file).unwrap() != before
}

#[test]
fn one_changed_character_of_small_faint_text_is_caught_and_rounding_is_not() {
    if !can_draw("the test of the tolerance") {
        return;
    }
    let write = |ui: &mut egui::Ui, text: &mut String| {
        let (painter, whole) = (ui.ctx().debug_painter(), ui.ctx().content_rect());
        painter.rect_filled(whole, 0.0, Color32::from_gray(244));
        painter.text(
            whole.left_center(),
            Align2::LEFT_CENTER,
            text,
            FontId::proportional(9.0),
            Color32::from_gray(160),
        );
    };
    let builder = Harness::builder().with_size(vec2(32.0, 16.0)).renderer(renderer());
    let mut harness = builder.build_ui_state(write, String::new());
    let characters = "0123456789.,il";
    let draw = |character| {
        *harness.state_mut() = format!("12{character}");
        harness.step();
        (character, harness.render().unwrap())
    };
    let pictures: Vec<(char, RgbaImage)> = characters.chars().map(draw).collect();
    for (place, (one, accepted)) in pictures.iter().enumerate() {
        for (other, new) in &pictures[..place] {
            assert!(differ(accepted, new), "{other} passes for {one}");
        }
        assert!(!differ(accepted, &image::imageops::brighten(accepted, 4)));
    }
}
