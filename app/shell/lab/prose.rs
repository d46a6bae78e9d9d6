//! Shows a lab's Markdown.

use std::collections::HashMap;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Button, ColorImage, FontId, Frame, Image, Label, RichText, ScrollArea, TextFormat, TextureHandle, Ui};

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
            let code = Label::new(RichText::new(block.text().trim_end()).monospace()).extend();
            let frame = Frame::new().fill(colours.canvas).stroke((1.0, colours.line)).corner_radius(4).inner_margin(6);
            frame.show(ui, |ui| {
                ScrollArea::horizontal().id_salt(place).auto_shrink([false, true]).show(ui, |ui| ui.add(code))
            });
        } else if !block.spans.is_empty() {
            let mut job = LayoutJob::default();
            block.spans.iter().for_each(|span| job.append(&span.text, 0.0, format(span, &block.kind, colours)));
            ui.add(Label::new(job).wrap());
        }
        block.links.iter().for_each(|link| self.link(ui, &link.value));
    }

    fn link(&mut self, ui: &mut Ui, link: &Link) {
        match link {
            Link::Web(address) => {
                let button = ui.add(Button::new(format!("Copy {address}")).truncate()).on_hover_text(address);
                button.clicked().then(|| ui.ctx().copy_text(address.clone()));
            }
            Link::File(name) => {
                let button = ui.add_enabled(!self.hides_source, Button::new(format!("Read {name}")).truncate());
                if button.on_disabled_hover_text("The lab keeps the source for a later step").clicked() {
                    self.commands.push(StepCommand::ReadFile(Arc::clone(name)).into());
                }
            }
            Link::Image(name) => {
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

/// The fonts have no bold, so what is strong takes the accent's colour.
fn format(span: &Span, kind: &Kind, colours: Colours) -> TextFormat {
    let size = if *kind == Kind::Heading { TEXT_SIZE + 2.0 } else { TEXT_SIZE };
    TextFormat {
        font_id: if span.is_code { FontId::monospace(size - 1.5) } else { FontId::proportional(size) },
        color: if span.is_strong { colours.accent } else { colours.text },
        italics: span.is_emphasised,
        line_height: Some((size * 1.35).round()),
        ..TextFormat::default()
    }
}
