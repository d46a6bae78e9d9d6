//! Paints a drawing as SVG, and through that as PNG, with no display and no GPU.

use std::fmt::Write;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use egui::{Align, Color32, ColorImage, Rect, Stroke};
use resvg::{tiny_skia, usvg};

use super::patches::patches;
use super::{Drawing, Mark, Picture, STRIPE_PERIOD_PX, STRIPE_PX};

/// The window's font, and then those that are about as narrow.
const FONTS: &str = "Ubuntu, Helvetica, Arial, 'Liberation Sans', sans-serif";

type WritePicture = fn(&mut String, Rect, &Picture) -> Result<()>;

impl Drawing {
    /// It holds only shapes and text.
    pub fn to_svg(&self, size: [u32; 2]) -> Result<String> {
        self.write_svg(size, write_shapes)
    }

    pub fn to_png(&self, size: [u32; 2], scale: u32) -> Result<Vec<u8>> {
        Ok(self.to_pixmap(size, scale)?.encode_png()?)
    }

    pub fn to_image(&self, size: [u32; 2], scale: u32) -> Result<ColorImage> {
        let size_px = size.map(|side| (side * scale) as usize);
        Ok(ColorImage::from_rgba_premultiplied(size_px, self.to_pixmap(size, scale)?.data()))
    }

    fn to_pixmap(&self, size: [u32; 2], scale: u32) -> Result<tiny_skia::Pixmap> {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        let font = usvg::FontdbResolver::new(|| fonts);
        let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.write_svg(size, write_bitmap)?, &usvg::Options::default(), &resolvers)?;
        let mut pixmap = tiny_skia::Pixmap::new(size[0] * scale, size[1] * scale).context("the image has no size")?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut pixmap.as_mut());
        Ok(pixmap)
    }

    fn write_svg(&self, [width, height]: [u32; 2], write_picture: WritePicture) -> Result<String> {
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}">"#
        );
        self.write_marks(&mut svg, write_picture)?;
        Ok(svg + "</svg>\n")
    }

    fn write_marks(&self, svg: &mut String, write_picture: WritePicture) -> Result<()> {
        for mark in &self.marks {
            match mark {
                Mark::Fill(rect, colour) => writeln!(svg, "<rect {} {}/>", place(*rect), paint("fill", *colour))?,
                Mark::Rounded(rect, radius, colour) => {
                    writeln!(svg, r#"<rect {} rx="{radius}" {}/>"#, place(*rect), paint("fill", *colour))?;
                }
                Mark::Frame(rect, stroke) => writeln!(svg, "<rect {} {}/>", place(*rect), outline(*stroke))?,
                Mark::Line(points, stroke) => {
                    let points: Vec<String> =
                        points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect();
                    writeln!(svg, r#"<polyline points="{}" {}/>"#, points.join(" "), outline(*stroke))?;
                }
                Mark::Text { text, .. } if text.is_empty() => {}
                Mark::Text { at, anchor, text, size, colour } => {
                    let (text_anchor, drop) =
                        (by_align(anchor.x(), ["start", "middle", "end"]), by_align(anchor.y(), [0.9, 0.35, -0.25]));
                    // XML has no way to write control characters.
                    let text = text.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ");
                    let position = format!(r#"x="{}" y="{}" text-anchor="{text_anchor}""#, at.x, at.y + size * drop);
                    let (fill, text) = (paint("fill", *colour), quick_xml::escape::escape(text));
                    writeln!(svg, r#"<text {position} font-size="{size}" {fill}>{text}</text>"#)?;
                }
                Mark::Picture(rect, picture) => write_picture(svg, *rect, picture)?,
                Mark::Clipped(rect, inner) => {
                    let id = svg.len();
                    writeln!(
                        svg,
                        r#"<clipPath id="c{id}"><rect {}/></clipPath><g clip-path="url(#c{id})">"#,
                        place(*rect)
                    )?;
                    inner.write_marks(svg, write_picture)?;
                    writeln!(svg, "</g>")?;
                }
            }
        }
        Ok(())
    }
}

/// Only on the way to a PNG.
fn write_bitmap(svg: &mut String, rect: Rect, picture: &Picture) -> Result<()> {
    let style = r#"preserveAspectRatio="none" image-rendering="optimizeSpeed""#;
    let data = BASE64_STANDARD.encode(png(&picture.image)?);
    Ok(writeln!(svg, r#"<image {} {style} href="data:image/png;base64,{data}"/>"#, place(rect))?)
}

fn write_shapes(svg: &mut String, rect: Rect, picture: &Picture) -> Result<()> {
    let [across, down] = picture.image.size.map(|side| 2.0 * side.max(1) as f32);
    let matrix = format!("{} 0 0 {} {} {}", rect.width() / across, rect.height() / down, rect.left(), rect.top());
    writeln!(svg, r#"<g transform="matrix({matrix})" shape-rendering="crispEdges">"#)?;
    let id = svg.len();
    if picture.unstriped.is_some() {
        let [stripe, period] = [STRIPE_PX, STRIPE_PERIOD_PX].map(|pixels| 2 * pixels);
        let tile = format!(r#"width="{period}" height="{period}" patternUnits="userSpaceOnUse""#);
        let stripe = format!(r#"<rect width="{stripe}" height="{period}"/>"#);
        writeln!(svg, r#"<pattern id="p{id}" {tile} patternTransform="skewX(-45)">{stripe}</pattern>"#)?;
    }
    for patch in patches(picture.unstriped.as_ref().unwrap_or(&picture.image)) {
        let fill = match picture.unstriped {
            Some(_) => format!(r#"fill="url(#p{id})" fill-opacity="{:.2}""#, f32::from(patch.colour.a()) / 255.0),
            None => paint("fill", patch.colour),
        };
        writeln!(svg, r#"<path {fill} d="{}"/>"#, patch.outline())?;
    }
    Ok(writeln!(svg, "</g>")?)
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
    let solid = format!(r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##);
    if alpha == u8::MAX { solid } else { format!(r#"{solid} {attribute}-opacity="{:.2}""#, f32::from(alpha) / 255.0) }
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
