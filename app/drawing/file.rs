//! Paints a drawing as SVG, and through that as PNG, with no display and no GPU.

use std::fmt::Write;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use egui::{Align, Color32, ColorImage, Rect, Stroke};
use resvg::{tiny_skia, usvg};

use super::{Drawing, Mark};

impl Drawing {
    pub fn to_svg(&self, [width, height]: [u32; 2]) -> Result<String> {
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Ubuntu, sans-serif">"#
        );
        self.write_marks(&mut svg)?;
        Ok(svg + "</svg>\n")
    }

    pub fn to_png(&self, size: [u32; 2]) -> Result<Vec<u8>> {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        let font = usvg::FontdbResolver::new(|| fonts);
        let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.to_svg(size)?, &usvg::Options::default(), &resolvers)?;
        let mut pixmap = tiny_skia::Pixmap::new(size[0], size[1]).context("the image has no size")?;
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
        Ok(pixmap.encode_png()?)
    }

    fn write_marks(&self, svg: &mut String) -> Result<()> {
        for mark in &self.marks {
            match mark {
                Mark::Fill(rect, colour) => writeln!(svg, "<rect {} {}/>", place(*rect), paint("fill", *colour))?,
                Mark::Frame(rect, stroke) => writeln!(svg, "<rect {} {}/>", place(*rect), outline(*stroke))?,
                Mark::Line(points, stroke) => {
                    let points: Vec<String> =
                        points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect();
                    writeln!(svg, r#"<polyline points="{}" {}/>"#, points.join(" "), outline(*stroke))?;
                }
                Mark::Text { at, anchor, text, size, colour } => {
                    let (text_anchor, drop) =
                        (by_align(anchor.x(), ["start", "middle", "end"]), by_align(anchor.y(), [0.9, 0.35, -0.25]));
                    // XML has no way to write control characters.
                    let text = text.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ");
                    let position = format!(r#"x="{}" y="{}" text-anchor="{text_anchor}""#, at.x, at.y + size * drop);
                    let (fill, text) = (paint("fill", *colour), quick_xml::escape::escape(text));
                    writeln!(svg, r#"<text {position} font-size="{size}" {fill}>{text}</text>"#)?;
                }
                Mark::Picture(rect, picture) => {
                    let style = r#"preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#;
                    let data = BASE64_STANDARD.encode(png(&picture.image)?);
                    writeln!(svg, r#"<image {} {style} href="data:image/png;base64,{data}"/>"#, place(*rect))?;
                }
                Mark::Clipped(rect, inner) => {
                    let id = svg.len();
                    writeln!(
                        svg,
                        r#"<clipPath id="c{id}"><rect {}/></clipPath><g clip-path="url(#c{id})">"#,
                        place(*rect)
                    )?;
                    inner.write_marks(svg)?;
                    writeln!(svg, "</g>")?;
                }
            }
        }
        Ok(())
    }
}

fn by_align<T>(align: Align, [min, centre, max]: [T; 3]) -> T {
    match align {
        Align::Min => min,
        Align::Center => centre,
        Align::Max => max,
    }
}

fn place(rect: Rect) -> String {
    format!(r#"x="{}" y="{}" width="{}" height="{}""#, rect.left(), rect.top(), rect.width(), rect.height())
}

fn paint(attribute: &str, colour: Color32) -> String {
    let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
    format!(r##"{attribute}="#{red:02x}{green:02x}{blue:02x}" {attribute}-opacity="{:.2}""##, f32::from(alpha) / 255.0)
}

fn outline(stroke: Stroke) -> String {
    format!(r#"fill="none" {} stroke-width="{}""#, paint("stroke", stroke.color), stroke.width)
}

fn png(image: &ColorImage) -> Result<Vec<u8>> {
    let size = tiny_skia::IntSize::from_wh(image.width() as u32, image.height() as u32);
    let bytes = image.pixels.iter().flat_map(Color32::to_array).collect();
    let pixmap = size.and_then(|size| tiny_skia::Pixmap::from_vec(bytes, size)).context("a picture has no size")?;
    Ok(pixmap.encode_png()?)
}
