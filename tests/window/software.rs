//! The window without a GPU, against the same frames through a graphics driver.

use std::sync::{Arc, Mutex};

use egui::{Context, FullOutput, TexturesDelta};
use egui_kittest::{LazyRenderer, TestRenderer};
use image::{Rgba, RgbaImage};
use weft::shell::Raster;

use crate::driver::Driver;
use crate::pictures;

/// It gives the driver's picture, and leaves the other in `painted`.
struct Both {
    driver: LazyRenderer,
    raster: Raster,
    painted: Arc<Mutex<RgbaImage>>,
}

impl TestRenderer for Both {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        let mut own = delta.clone();
        self.raster.set_textures(&mut own);
        self.raster.free_textures(&mut own);
        self.driver.handle_delta(delta);
    }

    fn render(&mut self, context: &Context, output: &FullOutput) -> Result<RgbaImage, String> {
        let picture = self.driver.render(context, output)?;
        let (width, mut pixels) = (picture.width(), vec![0; picture.len() / 4]);
        let primitives = context.tessellate(output.shapes.clone(), output.pixels_per_point);
        self.raster.paint(&mut pixels, width as usize, output.pixels_per_point, &primitives);
        *self.painted.lock().unwrap() = RgbaImage::from_fn(width, picture.height(), |x, y| {
            let [blue, green, red, _] = pixels[(y * width + x) as usize].to_le_bytes();
            Rgba([red, green, blue, u8::MAX])
        });
        Ok(picture)
    }
}

#[test]
fn painting_in_memory_gives_the_drivers_picture() {
    let painted = Arc::default();
    let both = Both { driver: pictures::renderer(), raster: Raster::default(), painted: Arc::clone(&painted) };
    let mut driver = Driver::with_renderer(egui::Theme::Dark, None, both);
    driver.click("waits");
    for scale in [1.0, 1.5] {
        driver.harness.set_pixels_per_point(scale);
        driver.press(egui::Modifiers::COMMAND, egui::Key::K);
        let Some(picture) = driver.picture() else { return };
        let painted = painted.lock().unwrap();
        let differs = |(one, other): &(&Rgba<u8>, &Rgba<u8>)| (0..3).any(|it| one[it].abs_diff(other[it]) > 6);
        // The two may differ about a pixel whose centre lies on the very edge of a shape.
        let differing = picture.pixels().zip(painted.pixels()).filter(differs).count();
        assert!(differing * 2_000 < picture.pixels().len(), "{differing} pixels differ at a scale of {scale}");
    }
}
