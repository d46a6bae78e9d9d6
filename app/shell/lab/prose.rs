//! Shows a lab's Markdown.

use std::collections::HashMap;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Button, Color32, ColorImage, FontId, Frame, Grid, Image, Label, RichText, ScrollArea};
use egui::{TextFormat, TextWrapMode, TextureHandle, Ui, vec2};

use crate::command::{Command, StepCommand};
use crate::drawing::theme::Colours;
use crate::labs::Folder;
use crate::labs::prose::{self, Block, Kind, Link, Span};

pub const TEXT_SIZE: f32 = 14.0;
const INDENT: f32 = 18.0;

/// The images of the lab that have been in sight, or why they cannot be shown.
pub type Pictures = HashMap<Arc<str>, Result<TextureHandle, String>>;

/// What showing a text needs, beyond the text.
pub struct Reader<'a> {
    pub folder: &'a Folder,
    pub pictures: &'a mut Pictures,
    pub hides_source: bool,
    pub commands: &'a mut Vec<Command>,
}

impl Reader<'_> {
    pub fn show(&mut self, ui: &mut Ui, blocks: &[Block]) {
        for (place, block) in blocks.iter().enumerate() {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let start = ui.cursor().left();
                if let Kind::Item(marker) = &block.kind {
                    ui.add_space(INDENT * block.depth.clamp(1, 4) as f32 - INDENT);
                    let format = format(&Span::default(), &block.kind, Colours::of(ui.visuals()));
                    ui.label(LayoutJob::single_section(marker.clone(), format));
                }
                ui.add_space((start + INDENT * block.depth.min(4) as f32 - ui.cursor().left()).max(0.0));
                ui.vertical(|ui| self.block(ui, place, block));
            });
        }
    }

    fn block(&mut self, ui: &mut Ui, place: usize, block: &Block) {
        let colours = Colours::of(ui.visuals());
        if block.kind == Kind::Code {
            let code = Label::new(RichText::new(block.text().trim_end()).monospace()).wrap();
            let frame = Frame::new().fill(colours.canvas).stroke((1.0, colours.line)).corner_radius(4).inner_margin(6);
            frame.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.add(code)
            });
        } else if block.kind == Kind::Table {
            ScrollArea::horizontal().id_salt(place).show(ui, |ui| table(ui, &block.lines));
        } else if !block.spans.is_empty() {
            paragraph(ui, &block.spans, &block.kind, ui.available_width());
        }
        if !block.links.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                block.links.iter().for_each(|link| self.link(ui, &link.value));
            });
        }
    }

    fn link(&mut self, ui: &mut Ui, link: &Link) {
        match link {
            Link::Web(address) => {
                start_line(ui);
                let button = ui.add(Button::new(format!("Copy {address}")).truncate()).on_hover_text(address);
                button.clicked().then(|| ui.ctx().copy_text(address.clone()));
            }
            Link::File(name) => {
                let button = ui.add_enabled(
                    !self.hides_source,
                    Button::new(format!("Read {name}")).wrap_mode(TextWrapMode::Extend),
                );
                if button.on_disabled_hover_text("The lab keeps the source for a later step").clicked() {
                    self.commands.push(StepCommand::ReadFile(Arc::clone(name)).into());
                }
            }
            Link::Image(name) => {
                start_line(ui);
                let load = || {
                    let pixmap = prose::image(self.folder, name)?;
                    let size = [pixmap.width(), pixmap.height()].map(|side| side as usize);
                    let image = ColorImage::from_rgba_premultiplied(size, pixmap.data());
                    anyhow::Ok(ui.ctx().load_texture(&**name, image, Default::default()))
                };
                match self.pictures.entry(Arc::clone(name)).or_insert_with(|| load().map_err(|why| format!("{why:#}")))
                {
                    Ok(texture) => ui.add(Image::new(&*texture).max_width(ui.available_width()).alt_text(&**name)),
                    Err(why) => {
                        ui.colored_label(ui.visuals().warn_fg_color, format!("An image cannot be shown: {why}"))
                    }
                };
            }
        }
    }
}

/// For what may be as wide as the panel.
fn start_line(ui: &mut Ui) {
    (ui.cursor().left() > ui.max_rect().left()).then(|| ui.end_row());
}

fn table(ui: &mut Ui, lines: &[Vec<Vec<Span>>]) {
    const GAP: f32 = 12.0;
    let columns = lines.first().map_or(1, Vec::len) as f32;
    let widest = (ui.available_width() / columns - GAP).max(90.0);
    Grid::new("table").striped(true).spacing([GAP, 3.0]).show(ui, |ui| {
        for (place, line) in lines.iter().enumerate() {
            for cell in line {
                let spans = cell.iter().map(|span| Span { is_strong: span.is_strong || place == 0, ..span.clone() });
                paragraph(ui, &spans.collect::<Vec<_>>(), &Kind::Table, widest);
            }
            ui.end_row();
        }
    });
}

/// The fonts have no bold, so what is strong is painted a second time, a little to the right.
fn paragraph(ui: &mut Ui, spans: &[Span], kind: &Kind, width: f32) {
    let colours = Colours::of(ui.visuals());
    let lay_out = |ui: &Ui, only_strong: bool| {
        let mut job = LayoutJob::default();
        job.wrap.max_width = width;
        for span in spans {
            let color = if only_strong && !span.is_strong { Color32::TRANSPARENT } else { colours.text };
            job.append(&span.text, 0.0, TextFormat { color, ..format(span, kind, colours) });
        }
        ui.painter().layout_job(job)
    };
    let corner = ui.add(Label::new(lay_out(ui, false))).rect.min;
    if spans.iter().any(|span| span.is_strong) {
        ui.painter().galley(corner + vec2(1.0 / ui.pixels_per_point(), 0.0), lay_out(ui, true), colours.text);
    }
}

fn format(span: &Span, kind: &Kind, colours: Colours) -> TextFormat {
    let size = if *kind == Kind::Heading { TEXT_SIZE + 2.0 } else { TEXT_SIZE };
    TextFormat {
        font_id: if span.is_code { FontId::monospace(size - 1.5) } else { FontId::proportional(size) },
        color: colours.text,
        italics: span.is_emphasised,
        line_height: Some((size * 1.35).round()),
        ..TextFormat::default()
    }
}
